"""Read plain text, wrapped or not. Form feeds separate its pages.

Plain text and PDF store only a layout, so the PDF reader shares two parts of this module:
`paragraphs`, which joins lines, and `running_lines`, which finds running headers and footers.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise, starmap
from pathlib import Path

from rcd_io.limits import refuse_above, refuse_long_sentence
from rcd_io.text import read_text
from sqa_prompts.documents.cues import (
    ends_mid_phrase,
    marker_of,
    opens_item,
    pattern,
    starts_with_quantity,
)
from sqa_prompts.documents.document import (
    BLOCKS,
    CHARACTERS,
    GUESSED,
    PAGE_TURN,
    PAGES,
    Block,
    Content,
)
from sqa_prompts.documents.formats.tables import table_blocks
from sqa_prompts.documents.formats.text_margins import without_margins, without_page_numbers
from sqa_prompts.documents.formats.text_tables import find_tables, is_drawing

_UNDERLINE = re.compile(r"([=\-~*_])\1{2,}")
_PARAGRAPH_END = re.compile(r"\n *+\n\s*+")
_WIDEST = 130  # text with longer lines is not wrapped
_NARROW = 60  # nor is text with shorter lines, unless its words show that it is
_DRAWN = "a figure or chart that is drawn in characters"
_EDGE = 4  # lines at the top or bottom of a page that may be a header or footer
_PAGE_NUMBER = re.compile(
    r"[\[\s/–—-]{0,3}(?:[A-Z\d]{1,2}-)?(?:\d{1,4}|[ivx]{1,5})(?: ?/ ?\d{1,4})?[\s\]–—-]{0,3}"
)


@dataclass
class Line:
    """A line of text with its position on the page."""

    text: str
    page: int | None
    indent: float  # in characters, from the column's edge
    room: float  # characters that would have fitted after it
    spaced: bool = False  # has extra space above it
    first: bool = False  # first on its page or column, so the space above it means nothing
    level: int = 0  # the heading level, if it is bold, large or underlined
    footnote: bool = False


def read_plain(path: Path) -> Content:
    """Read a plain text file."""
    return parse_plain(read_text(path))


def parse_plain(text: str) -> Content:
    """Return the content of a plain text, with the pages whose drawings have words in them."""
    blocks, drawings = _text_blocks(text)
    pages = dict.fromkeys(each.page for each in drawings if _has_words(each.text))
    return Content(blocks, _title(blocks), [(page, _DRAWN) for page in pages])


def preformatted(text: str) -> list[Block]:
    """Return preformatted text as one code block, or as paragraphs if it is prose or a table."""
    tokens = re.sub(r"[-=_+|\u2500-\u257f]{3,}|(?<!\S)[\d|│]+(?!\S)", " ", text).split()
    plain = sum(token.strip(".,;:()").isalpha() for token in tokens)
    is_prose = len(tokens) > 5 and plain > 0.75 * len(tokens) and pattern("modals").search(text)
    if not re.search(r"[{}]|^\s?(?:#|//)", text, re.MULTILINE) and (
        is_prose or any(table.drawn for table in find_tables(text.split("\n")))
    ):
        return _text_blocks(text)[0]
    return [Block(text, "code")] if text.strip() else []


def refuse_large(text: str) -> None:
    """Check the limits before parsing, which takes a hundred times as long."""
    refuse_above(text.count("\n"), 10 * BLOCKS, "lines")
    refuse_above(len(text), CHARACTERS, "characters")
    ends = sum(1 for _ in islice(_PARAGRAPH_END.finditer(text), BLOCKS + 1))
    refuse_above(ends, BLOCKS, "paragraphs")
    refuse_long_sentence(text)


def _text_blocks(text: str) -> tuple[list[Block], list[Block]]:
    """Return the blocks of a text, and apart from them its drawings."""
    refuse_large(text)
    refuse_above(text.count("\f"), PAGES, "pages")
    pages = _pages(text)
    widths = _Widths([row.expandtabs().rstrip() for page in pages for row in page])
    underlines: dict[str, int] = {}  # the heading level of each character, in order of first use
    blocks: list[Block] = []
    drawings: list[Block] = []
    lines: list[Line] = []

    def end_prose() -> None:
        for block in paragraphs(lines):
            (drawings if is_drawing(block.text) else blocks).append(block)
        lines.clear()

    for number, rows in enumerate(pages, 1):
        page, done = number if len(pages) > 1 else None, 0
        for table in find_tables(rows):
            lines += _lines(rows[done : table.start], page, widths, underlines)
            end_prose()
            cells = [[_cell_blocks(cell, page) for cell in row] for row in table.rows]
            blocks += table_blocks(cells, blocks[-1] if blocks else None)
            done = table.end
        lines += _lines(rows[done:], page, widths, underlines)
    end_prose()
    for at, block in enumerate(blocks):
        # A short line at the margin above indented text is a heading.
        over_indented = at + 1 < len(blocks) and block.indent == 0 < blocks[at + 1].indent
        if over_indented and block.words < 7 and block.ends_bare:
            block.prominent = not marker_of(blocks[at + 1].text)
        lesser = block.indent > 0 and not marker_of(block.text)
        block.level = block.level or GUESSED + 2 * int(block.indent) + lesser
    _mark_footnotes(blocks)
    return blocks, drawings


def _pages(text: str) -> list[list[str]]:
    """Return each page's rows, without line numbers, headers and footers."""
    pages = [[row.rstrip(" \xa0") for row in page.split("\n")] for page in text.split("\f")]
    rows = iter(without_margins([row for page in pages for row in page]))
    pages = [[row if row.strip() else "" for row in islice(rows, len(page))] for page in pages]
    if len(pages) == 1:
        return _single_spaced([without_page_numbers(pages[0])])
    filled = [[at for at, row in enumerate(page) if row] for page in pages]
    texts = [
        [(page[at].expandtabs().strip(), 0) for at in own]
        for page, own in zip(pages, filled, strict=True)
    ]
    for page, own, running in zip(pages, filled, running_lines(texts), strict=True):
        body = [at for index, at in enumerate(own) if index not in running]
        for at in (own[index] for index in running):
            # A rule that recurs next to the text of its page is part of that text.
            beside = body and min(abs(at - body[0]), abs(at - body[-1])) <= 2
            if not (beside and page[at].endswith(".") and pattern("binding").search(page[at])):
                page[at] = ""
    return _single_spaced(pages)


def _single_spaced(pages: list[list[str]]) -> list[list[str]]:
    """Remove the blank row after each row, if sentences run across them."""
    rows = [row for page in pages for row in page]
    triples = zip(rows, rows[1:], rows[2:], strict=False)
    broken = sum(not blank and _goes_on(row, below) for row, blank, below in triples)
    touching = sum(bool(row and below) for row, below in pairwise(rows))
    if broken <= max(touching, sum(map(bool, rows)) / 5):
        return pages
    return [[row for above, row in pairwise(["", *page]) if row or not above] for page in pages]


class _Widths:
    """The column at which a text is wrapped."""

    def __init__(self, rows: list[str]) -> None:
        lengths = sorted(len(row) for row in rows if row)
        longest = lengths[len(lengths) * 95 // 100] if lengths else 0
        # Short lines may be a list, unless sentences go on from one to the next.
        is_wrapped = sum(starmap(_goes_on, pairwise(rows))) > len(lengths) / 8
        self.usual = longest if is_wrapped else max(longest, _NARROW)

    def of(self, rows: list[str]) -> int:
        """Return the width of a run of rows, which may be wrapped narrower than the rest."""
        is_wrapped = any(starmap(_goes_on, pairwise(rows)))
        own = max(map(len, rows))
        return own if is_wrapped and own < 0.7 * self.usual else self.usual


def _goes_on(row: str, below: str) -> bool:
    """Return whether the words show that a sentence continues on the row below."""
    below = below.strip()
    if not (row and below) or row.endswith((".", ":", ";", "!", "?")):
        return False
    starts_lower = below[0].islower() and len(row.split()) > 1
    return not marker_of(below) and (starts_lower or ends_mid_phrase(row))


def _lines(
    rows: list[str], page: int | None, widths: _Widths, underlines: dict[str, int]
) -> Iterator[Line]:
    rows = [row.expandtabs().rstrip() for row in rows]
    last, first = "", True  # the latest row that has text
    for run in (list(group) for filled, group in groupby(rows, bool) if filled):
        width = widths.of(run)
        spaced = True
        for row, below in zip(run, [*run[1:], ""], strict=True):
            text = row.strip()
            if _is_underline(text, last if not spaced else "", below):
                spaced = True
                continue
            room = width - len(row)
            if below and room > len(below.split()[0]) + 2:  # as much as it would be in wide text
                room = room * max(_NARROW, width) // width
            line = Line(text, page, len(row) - len(row.lstrip()), room, spaced, first)
            line.spaced |= width > _WIDEST and not (text[0].islower() or _goes_on(last, row))
            rule = below.strip()
            is_own = line.spaced or not _goes_on(last, row)  # and not the last line in a box
            if is_own and _is_underline(rule, row, "") and abs(len(rule) - len(text)) < 4:
                line.level = underlines.setdefault(rule[0], len(underlines) + 1)
            yield line
            last, spaced, first = row, False, False


def _is_underline(text: str, above: str, below: str) -> bool:
    """Return whether a row is a line, and not a blank to fill in that a sentence runs across."""
    in_sentence = ends_mid_phrase(above) or (bool(above) and below.lstrip()[:1].islower())
    return bool(_UNDERLINE.fullmatch(text)) and not (text[0] == "_" and in_sentence)


def _cell_blocks(cell: str, page: int | None) -> list[Block]:
    return [Block(cell, page=page)] if cell else []


def _has_words(text: str) -> bool:
    return len(re.findall(r"[^\W\d_]{3,}", text)) > 2


def _mark_footnotes(blocks: list[Block]) -> None:
    """Mark "[3] It is ..." and the text indented under it, if earlier text refers to "[3]"."""
    called: set[str] = set()
    note: Block | None = None
    for block in blocks:
        mark = re.match(r"\[\d{1,3}\](?=\s)", block.text)
        if mark and mark[0] in called and block.level >= GUESSED:
            note = block
        elif note and block.indent <= note.indent:
            note = None
        if note:
            block.informative = block.footnote = True
        called.update(re.findall(r"(?<=[.,;:] )\[\d{1,3}\]", " ".join(block.text.split())))


def _title(blocks: list[Block]) -> str:
    """Return the first line that is centred or underlined, or else a short first line."""
    for block in blocks[:8]:
        if 1 < block.words < 20 and block.ends_bare and (4 < block.indent < 35 or block.level == 1):
            return block.text
    first = blocks[0] if blocks else None
    return (
        first.text
        if first and first.words < 20 and first.ends_bare and not marker_of(first.text)
        else ""
    )


# Lines to paragraphs.


def paragraphs(lines: Iterable[Line]) -> Iterator[Block]:
    """Join lines into blocks. A footnote comes after the paragraph that it interrupts."""
    held: list[Line] = []
    footnotes: list[list[Line]] = []
    for line in lines:
        line.text = re.sub(r"^o(?:\s{2,}|\s(?=[A-Z]))", "- ", line.text)  # "o" used as a bullet
        if line.footnote:
            if not footnotes or (not line.text[0].isalpha() and footnotes[-1][-1].room > 3):
                footnotes.append([])
            footnotes[-1].append(line)
            continue
        if held and _starts_paragraph(held, line):
            yield from map(_block, [held, *footnotes])
            held, footnotes = [], []
        held.append(line)
    yield from map(_block, filter(None, [held, *footnotes]))


def _starts_paragraph(held: list[Line], line: Line) -> bool:
    """Return whether `line` starts a new paragraph after the lines `held`."""
    last = held[-1]
    if line.page != last.page and line.page != (last.page or 0) + 1:
        return True
    closed = last.text.rstrip("\"”')").endswith((".", ":", "!", "?"))
    goes_on = line.text[0].islower() and not closed and not marker_of(line.text)
    # A paragraph does not end in a short lower-case word, as in "... from the".
    goes_on = goes_on or bool(
        re.search(r"\s[a-zæøåäöü]{2,3}$", last.text) and not marker_of(line.text)
    )
    if line.level != last.level:
        return not goes_on or (line.spaced and not line.first) or last.room > 20
    if line.spaced and not line.first:
        return True
    if opens_item(line.text, last.text, held[0].text, last.room > 16) or (
        line.level and marker_of(line.text)
    ):
        return True
    if line.level:
        return line.first
    if ends_mid_phrase(last.text) or (not closed and starts_with_quantity(line.text)):
        return False
    short = last.room > len(line.text.split()[0]) + 2
    if line.first:
        number = marker_of(line.text)
        rest = number.title(line.text) if number else ""
        opens = number is not None and (rest[:1].isupper() or (not rest and line.room > 16))
        return closed or opens or ((short or last.text.endswith("|")) and not goes_on)
    if short and closed:
        return (
            last.text.endswith(":")
            or last.room > 16
            or line.indent != last.indent
            or len(held) == 1
        )
    if closed and len(held) > 1 and abs(line.indent - last.indent) > 1:
        return True
    return short and last.room > 16 and not goes_on and not last.text.endswith((",", "-"))


def _block(lines: list[Line]) -> Block:
    text = [lines[0].text]
    for before, line in pairwise(lines):
        text += ["\n" if line.page == before.page else PAGE_TURN, line.text]
    indent = lines[0].indent if marker_of(text[0]) else min(line.indent for line in lines)
    level = min(line.level for line in lines)
    if level >= GUESSED and not marker_of(text[0]):
        level += 1  # an unnumbered heading ranks below a numbered one in the same type
    return Block(
        "".join(text),
        page=lines[0].page,
        indent=indent,
        level=level,
        prominent=level > 0,
        informative=lines[0].footnote,
        footnote=lines[0].footnote,
    )


# Running headers and footers.


def running_lines(pages: Sequence[Sequence[tuple[str, int]]]) -> list[set[int]]:
    """Return the indices of each page's header and footer lines.

    A page is a list of (text, height on the page). Two or more spaces separate the fields of a
    line, one of which may change from chapter to chapter.
    """
    seen: Counter[tuple[str, int]] = Counter()
    counted: Counter[tuple[int, int]] = Counter()
    for number, page in enumerate(pages):
        edges = [*page[:_EDGE], *page[-_EDGE:]]
        keys = {(key, height) for text, height in edges for key in page_keys(text, number)}
        seen.update({(key, height + near) for key, height in keys for near in (-1, 0, 1)})
        for text, height in (*page[:1], *page[-1:]):
            if (count := _page_number(text, -1)) is not None:
                counted.update((count - number, height + near) for near in (-1, 0, 1))
    least = max(2, min(sum(map(bool, pages)) // 4, 6))
    rules: dict[str, int] = {}

    def is_running(text: str, height: int, number: int, outermost: bool) -> bool:
        if outermost and _PAGE_NUMBER.fullmatch(pattern("page_words").sub("/", text)):
            return True
        counts = (_page_number(text, side) for side in (0, -1)) if outermost else ()
        if any(n is not None and counted[n - number, height] >= max(least, 3) for n in counts):
            return True
        if pattern("binding").search(text) and rules.setdefault(text, number) == number:
            return False  # a rule that every page repeats is kept once
        # A clause number is not a page number, even if "Article 4" starts page 4, and so on.
        marker = marker_of(text)
        is_clause = marker and marker.kind in ("clause", "item", "dotted", "annex")
        return any(
            seen[key, height] >= least for key in ([text] if is_clause else page_keys(text, number))
        )

    dropped: list[set[int]] = [set() for _ in pages]
    for number, page in enumerate(pages):
        for order in (range(len(page)), range(len(page) - 1, -1, -1)):
            for step, index in enumerate(order[:_EDGE]):
                if not is_running(*page[index], number, outermost=step == 0):
                    break
                dropped[number].add(index)
    return dropped


def _page_number(text: str, side: int) -> int | None:
    """Return the number in the first (0) or last (-1) field, if the other fields are a title."""
    fields = re.split(r"\s{2,}", text[:300])
    count = fields.pop(side)
    title = " ".join(fields)
    is_title = re.search(r"[^\W\d]{3}", title) and not pattern("binding").search(title)
    named = (marker := marker_of(" ".join(text.split()))) and marker.end >= len(title) + 2
    is_count = count.isdecimal() and len(count) < 5
    return int(count) if is_count and is_title and not (side and named) else None


def page_keys(text: str, page: int) -> set[str]:
    """Return the forms of a header or footer that would be equal on every page.

    In each form, at most one number is replaced by its difference from the page number.
    """
    text = re.sub(r"\b[ivx]+$|^[ivx]+\b", "#", text[:300])
    forms = [text]
    for match in re.finditer(r"\d{1,5}", text):
        forms.append(f"{text[: match.start()]}<{int(match[0]) - page}>{text[match.end() :]}")
    keys = set()
    for fields in (re.split(r"\s{2,}", form) for form in forms):
        keys.add(" ".join(fields))
        outer = (fields[0], fields[-1]) if fields[1:] else ()
        keys.update(
            f"|{f}"
            for f in outer
            if len(f) > 3 and not f[0].islower() and f[-1] != "." and not marker_of(f)
        )
    return keys
