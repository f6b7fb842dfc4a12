"""Join lines into paragraphs, and find the running headers and footers among them.

Plain text and PDF store only a layout, so both of their readers use this.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sqa_prompts.documents.cues import (
    BULLETS,
    ends_mid_phrase,
    has_modal,
    heads_list,
    marker_of,
    opens_item,
    pattern,
    starts_with_quantity,
)
from sqa_prompts.documents.document import (
    GUESSED,
    PAGE_TURN,
    Block,
)

_EDGE = 4  # lines at the top or bottom of a page that may be a header or footer
_O_AS_BULLET = re.compile(r"^o(?:\s{2,}|\s(?=[A-Z]))")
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


def paragraphs(lines: Iterable[Line]) -> Iterator[Block]:
    """Join lines into blocks. A footnote comes after the paragraph that it interrupts."""
    held: list[Line] = []
    footnotes: list[list[Line]] = []
    for line in lines:
        line.text = _O_AS_BULLET.sub("- ", line.text)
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
    is_after_list = line.first or held[0].text[0] in BULLETS  # whose items have no full stop
    if is_after_list and line.text[0].isupper() and heads_list(line.text):
        return not ends_mid_phrase(last.text)
    closed = last.text.rstrip("\"”')").endswith((".", ":", "!", "?"))
    goes_on = line.text[0].islower() and not closed and not marker_of(line.text)
    # A paragraph does not end in a short lower-case word, as in "... from the".
    if re.search(r"\s[a-zæøåäöü]{2,3}$", last.text) and not marker_of(line.text):
        is_title = line.first and line.level and not last.level  # but a slide may end in "10 kg"
        goes_on = goes_on or not is_title or ends_mid_phrase(last.text)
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
    goes_on |= (
        line.text.startswith(("__", "---")) and has_modal(last.text) and not closed
    )  # a blank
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
