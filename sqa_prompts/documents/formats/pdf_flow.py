"""A PDF's rows and grids as lines and tables, in reading order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from sqa_prompts.documents.block import GUESSED, PAGE_TURN
from sqa_prompts.documents.formats import tables
from sqa_prompts.documents.formats.lines import Line, paragraphs
from sqa_prompts.documents.formats.pdf_aligned import aligned_tables
from sqa_prompts.documents.formats.pdf_columns import Row, columns_of, rows_of, text_of
from sqa_prompts.documents.formats.pdf_tables import Grid
from sqa_prompts.documents.markers import marker_of

_FOOTNOTE = re.compile(r"(?:\d{1,3}\)?|[*†]) ?[^\W\d]")


@dataclass(frozen=True)
class _Body:
    size: float
    leading: float  # from one baseline to the next, in sizes


def body_type(rows: list[list[Row]]) -> _Body:
    sizes = Counter(round(word.size, 1) for page in rows for row in page for word in row)
    size = sizes.most_common(1)[0][0] if sizes else 10
    steps = Counter(
        round((below[0].base - row[0].base) / row[0].size, 1)
        for page in rows
        for column in columns_of(page)
        for row, below in pairwise(column)
        if below[0].text[0].islower() and not marker_of(text_of(below))
    )
    return _Body(size, steps.most_common(1)[0][0] if steps else 1.2)


def page_flow(
    page: int, rows: list[Row], grids: list[Grid], body: _Body
) -> Iterator[Line | tuple[int, Grid]]:
    top = float("-inf")
    for grid in [*grids, None]:
        bottom = grid.top if grid else float("inf")
        above = [row for row in rows if top <= row[0].base < bottom]
        for column in columns_of(above) if above else ():
            left = min(row[0].left for row in column)
            right = max(row[-1].right for row in column)
            for part in aligned_tables(column, body.leading):
                if isinstance(part, Grid):
                    yield page, part
                else:
                    lines = list(_lines(part, page, left, right, body))
                    for line in lines[_footnotes(part, body) :] if not grid else ():
                        line.footnote = True
                    yield from lines
        if grid:
            yield page, grid
        top = bottom


def _footnotes(rows: list[Row], body: _Body) -> int:
    """Where the small type at the foot of a column begins, if that is with a footnote's mark."""
    start = len(rows)
    while start and max(word.size for word in rows[start - 1]) < 0.93 * body.size:
        start -= 1
    marks = (at for at in range(start, len(rows)) if _opens_footnote(rows[at]))
    return next(marks, len(rows)) if start else len(rows)


def _opens_footnote(row: Row) -> bool:
    """A mark such as "(1)" opens an item of small print instead, unless it is set smaller still."""
    text, size = text_of(row), max(word.size for word in row)
    raised = any(word.size < 0.85 * size for word in row[:2])
    return bool(_FOOTNOTE.match(text) or (raised and re.match(r"[(\[]? ?\d", text)))


def _lines(rows: list[Row], page: int, left: float, right: float, body: _Body) -> Iterator[Line]:
    above = None
    for row in rows:
        main = max(row, key=lambda word: len(word.text))
        letter = main.size / 2
        line = Line(
            text_of(row),
            page,
            round((row[0].left - left) / body.size) * 2,
            (right - row[-1].right) / letter,
        )
        line.first = above is None
        line.spaced = above is not None and main.base - above > (body.leading + 0.25) * main.size
        bold = all(word.bold for word in row if any(map(str.isalpha, word.text)))
        if (bold and any(word.bold for word in row)) or main.size > 1.12 * body.size:
            line.level = GUESSED + max(0, 200 - 2 * round(main.size))
        yield line
        above = main.base


def whole_table(parts: list[tuple[int, Grid]], body: _Body) -> list[tables.Row]:
    """One table from its parts on several pages, less the repeated header, with cut rows mended."""
    rows: list[tables.Row] = []
    for index, (page, grid) in enumerate(parts):
        found = [
            [
                list(paragraphs(_lines(rows_of(words), page, box.left, box.right - 5, body)))
                for box, words in row
            ]
            for row in grid.rows
        ]
        for block in (block for row in found for cell in row for block in cell):
            block.prominent, block.level = False, 0
        texts = [list(map(tables.text_of, row)) for row in rows[:3]]
        while index and found and list(map(tables.text_of, found[0])) in texts:
            found.pop(0)
        if (
            index
            and found
            and rows
            and page != parts[index - 1][0]
            and _is_rest(found[0], rows[-1])
        ):
            for cell, rest in zip(rows[-1], found.pop(0), strict=True):
                if cell and rest and not cell[-1].ends_sentence and not marker_of(rest[0].text):
                    cell[-1].text += PAGE_TURN + rest.pop(0).text
                cell += rest
        rows += found
    return rows


def _is_rest(row: tables.Row, above: tables.Row) -> bool:
    if len(row) != len(above):
        return False
    cut = any(
        a and b and not a[-1].ends_sentence and b[0].text[0].islower() and a[-1].words > 5
        for a, b in zip(above, row, strict=True)
    )
    return not row[0] or (cut and not any(map(str.isdigit, tables.text_of(row[0])[:8])))
