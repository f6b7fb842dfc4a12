"""Turn the rows and tables of a PDF's pages into blocks, in reading order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from sqa_prompts.documents.cues import marker_of
from sqa_prompts.documents.document import GUESSED, PAGE_TURN, Block, Box, Content
from sqa_prompts.documents.formats import tables
from sqa_prompts.documents.formats.lines import Line, paragraphs
from sqa_prompts.documents.formats.pdf.columns import columns_of, page_columns, without_side_notes
from sqa_prompts.documents.formats.pdf.layout import Page
from sqa_prompts.documents.formats.pdf.sheet import Row, around, rows_of, text_of
from sqa_prompts.documents.formats.pdf.tables import Grid, aligned_tables
from sqa_prompts.documents.formats.pdf.words import in_reading_order

_FOOTNOTE = re.compile(r"(?:\d{1,3}\)?|[*†]) ?[^\W\d]")
_SAMPLE = 24  # pages from which the line spacing is taken


@dataclass(frozen=True)
class _BodyFont:
    """The type size and line spacing of the document's ordinary text."""

    size: float
    leading: float  # distance between baselines, as a multiple of `size`


class _Table(NamedTuple):
    """The part of a table that is on one page: rows of cells of lines."""

    page: int
    rows: list[list[list[Line]]]


def body_size(pages: list[Page]) -> float:
    """Return the commonest type size."""
    sizes = Counter(word.size for page in pages for row in page.rows for word in row)
    rounded: Counter[float] = Counter()
    for size, count in sizes.items():
        rounded[round(size, 1)] += count
    return rounded.most_common(1)[0][0] if sizes else 10


def content_of(pages: list[Page]) -> Content:
    """Return the blocks and printed lines. An aside follows the other blocks of its page."""
    running = [page for page in pages if not page.aside]
    writer = _Writer(_BodyFont(body_size(running), _leading(running)))
    blocks = writer.blocks(running)
    asides: dict[int, list[Block]] = defaultdict(list)
    for page in pages:
        if page.aside:
            asides[page.number] += writer.blocks([page])
    content = writer.content
    waiting = sorted(asides, reverse=True)
    for at, block in enumerate(blocks):
        # It must not come between a lead-in or a table's header and what they introduce.
        is_free = not (
            block.lead_in or block.tied or (at and blocks[at - 1].text.endswith((":", ";")))
        )
        while waiting and is_free and waiting[-1] < (block.page or 0):
            content.blocks += asides[waiting.pop()]
        content.blocks.append(block)
    content.blocks += [block for number in reversed(waiting) for block in asides[number]]
    content.lines.sort(key=lambda line: line[1].page)
    return content


def _leading(pages: list[Page]) -> float:
    steps = Counter(
        round((below[0].base - row[0].base) / row[0].size, 1)
        for page in pages[:: len(pages) // _SAMPLE + 1]
        for column in columns_of(page.rows)
        for row, below in pairwise(column)
        if below[0].text[0].islower() and not marker_of(text_of(below))
    )
    return steps.most_common(1)[0][0] if steps else 1.2


class _Writer:
    """Makes blocks, and records in `content` where their lines are and which came from OCR."""

    def __init__(self, body: _BodyFont) -> None:
        self.body, self.content = body, Content([])

    def blocks(self, pages: list[Page]) -> list[Block]:
        blocks: list[Block] = []
        flow = (part for page in pages for part in self._flow(page))
        for is_text, parts in groupby(flow, key=lambda part: isinstance(part, Line)):
            if is_text:
                blocks += paragraphs(part for part in parts if isinstance(part, Line))
            else:
                found = _join_table([part for part in parts if isinstance(part, _Table)])
                blocks += tables.table_blocks(found, blocks[-1] if blocks else None)
        return blocks

    def _flow(self, page: Page) -> Iterator[Line | _Table]:
        """Yield a page's lines and tables in reading order."""
        top = float("-inf")
        for grid in [*page.grids, None]:
            bottom = grid.top if grid else float("inf")
            above = [row for row in page.rows if top <= row[0].base < bottom]
            for column in page_columns(above, page.height) if above else ():
                yield from self._column(column, page, has_footnotes=not (grid or page.aside))
            if grid:
                yield self._table(grid, page)
            top = bottom

    def _column(self, rows: list[Row], page: Page, has_footnotes: bool) -> Iterator[Line | _Table]:
        for part in aligned_tables(rows, self.body.leading):
            if isinstance(part, Grid):
                yield self._table(part, page)
                continue
            pieces = list(without_side_notes(part, self.body.size))
            for at, piece in enumerate(pieces):
                measured = piece if len(pieces) > 1 else rows
                left = min(row[0].left for row in measured)
                right = max(row[-1].right for row in measured)
                notes = _footnotes_start(piece, self.body) if has_footnotes else None
                lines = list(self._lines(piece, page, left, right, notes))
                if at and lines:
                    lines[0].first, lines[0].spaced = False, True
                yield from lines

    def _table(self, grid: Grid, page: Page) -> _Table:
        rows = [
            [list(self._lines(rows_of(words), page, box.left, box.right - 5)) for box, words in row]
            for row in grid.rows
        ]
        return _Table(page.number, rows)

    def _lines(
        self, rows: list[Row], page: Page, left: float, right: float, notes: int | None = None
    ) -> Iterator[Line]:
        """Measure each row within the column from `left` to `right`. Footnotes start at `notes`."""
        body, above, first, spaced = self.body, None, True, False
        for at, row in enumerate(rows):
            main = max(row, key=lambda word: len(word.text))
            # OCR places a line less exactly.
            slack = 0.4 if main.recognised else 0.25
            spaced |= above is not None and main.base - above > (body.leading + slack) * main.size
            above = main.base
            if not (live := [word for word in row if not word.struck]):
                continue  # it still fills its place, so the lines around it may be one paragraph
            text = text_of(in_reading_order(live))
            indent = round((row[0].left - left) / body.size) * 2
            line = Line(text, page.number, indent, (right - row[-1].right) / (main.size / 2))
            line.first, line.spaced, line.footnote = (
                first,
                spaced,
                notes is not None and at >= notes,
            )
            bold = all(word.style.bold for word in live if any(map(str.isalpha, word.text)))
            if (bold and any(word.style.bold for word in live)) or main.size > 1.12 * body.size:
                line.level = GUESSED + max(0, 200 - 2 * round(main.size))
            self._record(text, live, page)
            yield line
            first = spaced = False

    def _record(self, text: str, row: Row, page: Page) -> None:
        _, _, width, height = page.sheet.area
        area = around([row[0].shown(), row[-1].shown()]) if row[1:] else row[0].shown()
        sides = (area.left / width, area.top / height, area.right / width, area.bottom / height)
        box = Box(
            page.number, *[round(side, 4) if 0 < side < 1 else float(side > 0) for side in sides]
        )
        self.content.lines.append((text, box))
        if any(word.recognised for word in row):
            self.content.ocr.add(page.number)


def _footnotes_start(rows: list[Row], body: _BodyFont) -> int:
    """Return the index of the first footnote in the small type at the bottom of a column."""
    start = len(rows)
    while start and max(word.size for word in rows[start - 1]) < 0.93 * body.size:
        start -= 1
    marks = (at for at in range(start, len(rows)) if _opens_footnote(rows[at]))
    return next(marks, len(rows)) if start else len(rows)


def _opens_footnote(row: Row) -> bool:
    """Return whether the row starts with a footnote mark.

    "(1)" starts an item of small print instead, unless it is smaller than the rest of the row.
    """
    text, size = text_of(row), max(word.size for word in row)
    raised = any(word.size < 0.85 * size for word in row[:2])
    return bool(_FOOTNOTE.match(text) or (raised and re.match(r"[(\[]? ?\d", text)))


def _join_table(parts: list[_Table]) -> list[tables.Row]:
    """Join a table's parts from several pages. Drop repeated headers, and rejoin split rows."""
    rows: list[tables.Row] = []
    for index, (page, cells) in enumerate(parts):
        found = [[list(paragraphs(lines)) for lines in row] for row in cells]
        for block in (block for row in found for cell in row for block in cell):
            block.prominent, block.level = False, 0
        texts = [list(map(tables.cell_text, row)) for row in rows[:3]]
        while index and found and list(map(tables.cell_text, found[0])) in texts:
            found.pop(0)
        new_page = index > 0 and page != parts[index - 1].page
        if new_page and found and rows and _continues_row(found[0], rows[-1]):
            for cell, rest in zip(rows[-1], found.pop(0), strict=True):
                if cell and rest and not cell[-1].ends_sentence and not marker_of(rest[0].text):
                    cell[-1].text += PAGE_TURN + rest.pop(0).text
                cell += rest
        rows += found
    return rows


def _continues_row(row: tables.Row, above: tables.Row) -> bool:
    """Return whether the first row on a page is the rest of the last row on the previous page."""
    if len(row) != len(above):
        return False
    cut = any(
        a and b and not a[-1].ends_sentence and b[0].text[0].islower() and a[-1].words > 5
        for a, b in zip(above, row, strict=True)
    )
    return not row[0] or (cut and not any(map(str.isdigit, tables.cell_text(row[0])[:8])))
