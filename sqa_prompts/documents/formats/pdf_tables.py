"""Ruled tables on a PDF's page."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from sqa_prompts.documents.formats.pdf_page import Page, Word
from sqa_prompts.documents.formats.pdf_shapes import Box

_NEAR = 3.0  # points
_MOST_RULES = 400  # each way; more are a chart
_LABEL_WORDS = 10  # a shorter cell that spans rows is repeated in each
_Cells = list[tuple[Box, list[Word]]]


@dataclass
class Grid:
    """A table's rows on one page; a cell is its box and its words."""

    top: float
    bottom: float
    rows: list[_Cells]


def take_tables(page: Page) -> list[Grid]:
    """The page's tables, whose words are taken out of `page.words`."""
    flat = [r for r in page.shapes.rules if r.right - r.left > r.bottom - r.top]
    tall = [r for r in page.shapes.rules if r.right - r.left <= r.bottom - r.top]
    across = _joined([(r.top + r.bottom) / 2, r.left, r.right] for r in flat)
    down = _joined([(r.left + r.right) / 2, r.top, r.bottom] for r in tall)
    if max(len(across), len(down)) > _MOST_RULES:
        return []
    heights = _row_edges(across, down)
    grids: list[Grid] = []
    tall_cells: list[tuple[list[Word], list[Word]]] = []  # a cell, and its place in a later row
    above: _Cells = []
    for top, bottom in pairwise(heights):
        walls = _walls(across, down, top, bottom)
        goes_on = bool(grids) and top - grids[-1].bottom < 6
        if goes_on and len(walls) > 1:
            walls = _with_outer_walls(walls, above)
        # A frame round the page with a line between its columns is no table.
        is_frame = bottom - top > 500 and len(heights) < 4 and len(walls) < 4
        if bottom - top < 5 or len(walls) < (2 if goes_on else 3) or is_frame:
            continue
        row = [(Box(left, top, right, bottom), list[Word]()) for left, right in pairwise(walls)]
        open_cells = _open_cells(row, above if goes_on else [], across)
        tall_cells += [(words, row[at][1]) for at, words in open_cells.items()]
        above = [(box, open_cells.get(at, words)) for at, (box, words) in enumerate(row)]
        outside: list[Word] = []
        for word in page.words:
            column = bisect(walls, (word.left + word.right) / 2)
            inside = top < word.base - word.size / 3 <= bottom and 0 < column < len(walls)
            (above[column - 1][1] if inside else outside).append(word)
        page.words = outside
        if not goes_on:
            grids.append(Grid(top, bottom, []))
        grids[-1].rows.append(row)
        grids[-1].bottom = bottom
    for words, place in tall_cells:
        place += words if len(words) < _LABEL_WORDS else []
    return [grid for grid in grids if any(words for row in grid.rows for _, words in row)]


def _with_outer_walls(walls: list[float], above: _Cells) -> list[float]:
    """With no frame, a row's rules may end at its inner walls, where its outer cells span rows."""
    edges = [above[0][0].left, *(box.right for box, _ in above)]
    if not all(any(abs(wall - edge) < _NEAR for edge in edges) for wall in walls):
        return walls
    left, right = edges[0], edges[-1]
    return [left] * (left < walls[0] - 10) + walls + [right] * (right > walls[-1] + 10)


def _open_cells(row: _Cells, above: _Cells, across: list[list[float]]) -> dict[int, list[Word]]:
    """The columns in which no rule parts this row from the cell above, with that cell's words."""
    rules = [ends for y, *ends in across if abs(y - row[0][0].top) < _NEAR]
    ruled = [any(a < (box.left + box.right) / 2 < b for a, b in rules) for box, _ in row]
    return {
        at: words
        for at, (box, _) in enumerate(row)
        for over, words in above
        if any(ruled) and not ruled[at]
        if abs(over.left - box.left) < _NEAR and abs(over.right - box.right) < _NEAR
    }


def _walls(
    across: list[list[float]], down: list[list[float]], top: float, bottom: float
) -> list[float]:
    """Where a row's cells begin and end. With no outer walls, its rules show how wide it is."""
    walls = sorted(x for x, start, end in down if start <= top + _NEAR and end >= bottom - _NEAR)
    rules = [ends for y, *ends in across if min(abs(y - top), abs(y - bottom)) < _NEAR]
    ends = [x for a, b in rules if walls and a - _NEAR <= walls[0] <= b + _NEAR for x in (a, b)]
    if not ends:
        return []
    left, right = min(ends), max(ends)
    return [left] * (left < walls[0] - 10) + walls + [right] * (right > walls[-1] + 10)


def _row_edges(across: list[list[float]], down: list[list[float]]) -> list[int]:
    """The heights at which rows begin and end; a table within a cell makes none."""

    def is_within_cell(left: float, right: float, y: float) -> bool:
        walls = [x for x, top, bottom in down if top + _NEAR < y < bottom - _NEAR]
        return bool(walls) and min(walls) < left - _NEAR and max(walls) > right + _NEAR

    rules = {
        y for y, left, right in across if right - left > 30 and not is_within_cell(left, right, y)
    }
    ends = {y for x, *span in down for y in span if not is_within_cell(x, x, y)}
    return sorted(set(map(round, rules | ends)))


def _joined(pieces: Iterable[list[float]]) -> list[list[float]]:
    """Pieces of (place, start, end) on one line, joined where they touch."""
    snapped, place = [], float("-inf")
    for at, start, end in sorted(pieces):
        place = at if at - place > _NEAR else place
        snapped.append([place, start, end])
    lines: list[list[float]] = []
    for at, start, end in sorted(snapped):
        if lines and lines[-1][0] == at and start <= lines[-1][2] + _NEAR:
            lines[-1][2] = max(lines[-1][2], end)
        else:
            lines.append([at, start, end])
    return [line for line in lines if line[2] - line[1] > 5]
