"""Read plain text, wrapped or not. Form feeds separate its pages."""

import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise, starmap
from pathlib import Path

from rcd_io.limits import refuse_above, refuse_long_sentence
from rcd_io.text import read_text
from sqa_prompts.documents.cues import (
    ends_mid_phrase,
    has_modal,
    marker_of,
    pattern,
)
from sqa_prompts.documents.document import (
    BLOCKS,
    CHARACTERS,
    GUESSED,
    PAGES,
    Block,
    Content,
)
from sqa_prompts.documents.formats.lines import Line, paragraphs, running_lines
from sqa_prompts.documents.formats.tables import table_blocks
from sqa_prompts.documents.formats.text_margins import without_margins, without_page_numbers
from sqa_prompts.documents.formats.text_tables import find_tables, is_drawing

_UNDERLINE = re.compile(r"([=\-~*_])\1{2,}")
_PARAGRAPH_END = re.compile(r"\n *+\n\s*+")
_OVERSTRUCK = re.compile(".\b(?!_)|\b_")  # bold and underlined letters, as nroff prints them
_WIDEST = 130  # text with longer lines is not wrapped
_NARROW = 60  # nor is text with shorter lines, unless its words show that it is
_DRAWN = "a figure or chart that is drawn in characters"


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
    pages = _pages(_OVERSTRUCK.sub("", text) if "\b" in text else text)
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
    if not _UNDERLINE.fullmatch(text):
        return False
    if text[0] == "_":
        return not (ends_mid_phrase(above) or (above and below.lstrip()[:1].islower()))
    return not (text[0] == "-" and has_modal(above) and _goes_on(above, below))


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
