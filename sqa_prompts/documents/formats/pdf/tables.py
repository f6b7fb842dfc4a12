"""Find the tables on a PDF page.

`ruled_tables` finds them by their lines, and `aligned_tables` finds tables without lines by the
white space between their columns. A "wall" is the x coordinate of a column's edge.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from sqa_prompts.documents.cues import ends_mid_phrase, marker_of
from sqa_prompts.documents.formats.pdf.sheet import Rect, Row, Word, rows_of, text_of

_NEAR = 3.0  # points; lines that are closer count as one
_MAX_RULES = 400  # in each direction; a page with more is a chart
_LABEL_WORDS = 10  # a shorter cell that spans rows is repeated in each
_MIN_ROWS = 3
_HEADER_WORDS = 5  # at most, for each column

_Cells = list[tuple[Rect, list[Word]]]
_Gap = tuple[float, float]


@dataclass
class Grid:
    """The rows of a table on one page. Each cell is a box with its words."""

    top: float
    bottom: float
    rows: list[_Cells]

    @property
    def words(self) -> list[Word]:
        return [word for row in self.rows for _, words in row for word in words]


# Tables with ruled lines. `across` has [y, left, right] lines, and `down` has [x, top, bottom].


def ruled_tables(rules: list[Rect], words: list[Word]) -> list[Grid]:
    """Return the tables that these lines make, with the words that are in them."""
    flat = [r for r in rules if r.right - r.left > r.bottom - r.top]
    tall = [r for r in rules if r.right - r.left <= r.bottom - r.top]
    across = _join_lines([(r.top + r.bottom) / 2, r.left, r.right] for r in flat)
    down = _join_lines([(r.left + r.right) / 2, r.top, r.bottom] for r in tall)
    if max(len(across), len(down)) > _MAX_RULES:
        return []
    heights = _row_edges(across, down)
    ordered = sorted(words, key=lambda word: word.base - word.size / 3) if down else []
    middles = [word.base - word.size / 3 for word in ordered]
    grids: list[Grid] = []
    tall_cells: list[tuple[list[Word], list[Word]]] = []  # a cell, and its slot in a later row
    above: _Cells = []
    for top, bottom in pairwise(heights):
        walls = _walls(across, down, top, bottom)
        goes_on = bool(grids) and top - grids[-1].bottom < 6
        if goes_on and len(walls) > 1:
            walls = _with_outer_walls(walls, above)
        # A frame around the page with a line between its columns is not a table.
        is_frame = bottom - top > 500 and len(heights) < 4 and len(walls) < 4
        if bottom - top < 5 or len(walls) < (2 if goes_on else 3) or is_frame:
            continue
        within = ordered[bisect(middles, top) : bisect(middles, bottom)]
        gaps = (max(walls[0] - w.right, w.left - walls[-1]) / w.size for w in within)
        if not goes_on and bottom - top < 30 and any(0 < gap < 0.9 for gap in gaps):
            continue  # boxes around the values in a sentence
        row = [(Rect(left, top, right, bottom), list[Word]()) for left, right in pairwise(walls)]
        open_cells = _spanning_cells(row, above if goes_on else [], across)
        tall_cells += [(words, row[at][1]) for at, words in open_cells.items()]
        above = [(box, open_cells.get(at, words)) for at, (box, words) in enumerate(row)]
        for word in within:
            if 0 < (column := bisect(walls, (word.left + word.right) / 2)) < len(walls):
                above[column - 1][1].append(word)
        if not goes_on:
            grids.append(Grid(top, bottom, []))
        grids[-1].rows.append(row)
        grids[-1].bottom = bottom
    for words, place in tall_cells:
        place += words if len(words) < _LABEL_WORDS else []
    for grid in grids:
        grid.rows = [line for row in grid.rows for line in _unruled_rows(row)]
    return [grid for grid in grids if grid.words]


def _unruled_rows(row: _Cells) -> list[_Cells]:
    """Split a row whose lines are rows: each starts with a name, and has a value in one column."""
    cells = [rows_of(words) for _, words in row] if len({w.base for w in row[0][1]}) > 1 else [[]]
    if len(names := cells[0]) < 2 or any(line[0].text[0].islower() for line in names):
        return [row]
    has_values = any(len(lines) == len(names) and all(map(_is_value, lines)) for lines in cells[1:])
    bases = [line[0].base - 0.4 * line[0].size for line in names]
    lines = [line for lines in cells for line in lines]
    is_wrapped = any(ends_mid_phrase(line[-1].text) or line[0].text.islower() for line in lines)
    if not has_values or is_wrapped or any(len(lines) > len(names) for lines in cells):
        return [row]
    split = [[(box, list[Word]()) for box, _ in row] for _ in names]
    for column, own in enumerate(cells):
        for line in own:
            split[max(bisect(bases, line[0].base) - 1, 0)][column][1].extend(line)
    return split


def _is_value(line: Row) -> bool:
    """Return whether a line is a number, perhaps with a unit."""
    return len(line) < 4 and bool(re.fullmatch(r"[-−<>≤≥$€£]?\d+(?:[.,]\d+)*%?", line[0].text))


def _join_lines(pieces: Iterable[list[float]]) -> list[list[float]]:
    """Join [position, start, end] segments that are on the same line and touch."""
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


def _row_edges(across: list[list[float]], down: list[list[float]]) -> list[int]:
    """Return the y coordinates of the row boundaries, ignoring tables inside cells."""

    def is_within_cell(left: float, right: float, y: float) -> bool:
        walls = [x for x, top, bottom in down if top + _NEAR < y < bottom - _NEAR]
        return bool(walls) and min(walls) < left - _NEAR and max(walls) > right + _NEAR

    rules = {
        y for y, left, right in across if right - left > 30 and not is_within_cell(left, right, y)
    }
    ends = {y for x, *span in down for y in span if not is_within_cell(x, x, y)}
    return sorted(set(map(round, rules | ends)))


def _walls(
    across: list[list[float]], down: list[list[float]], top: float, bottom: float
) -> list[float]:
    """Return a row's walls. If it has no outer ones, its horizontal lines give its width."""
    walls = sorted(x for x, start, end in down if start <= top + _NEAR and end >= bottom - _NEAR)
    rules = [ends for y, *ends in across if min(abs(y - top), abs(y - bottom)) < _NEAR]
    ends = [x for a, b in rules if walls and a - _NEAR <= walls[0] <= b + _NEAR for x in (a, b)]
    if not ends:
        return []
    left, right = min(ends), max(ends)
    return [left] * (left < walls[0] - 10) + walls + [right] * (right > walls[-1] + 10)


def _with_outer_walls(walls: list[float], above: _Cells) -> list[float]:
    """Add the outer walls of the row above.

    In a table without a frame, a row's lines end at the inner walls if its outer cells span rows.
    """
    edges = [above[0][0].left, *(box.right for box, _ in above)]
    if not all(any(abs(wall - edge) < _NEAR for edge in edges) for wall in walls):
        return walls
    left, right = edges[0], edges[-1]
    return [left] * (left < walls[0] - 10) + walls + [right] * (right > walls[-1] + 10)


def _spanning_cells(row: _Cells, above: _Cells, across: list[list[float]]) -> dict[int, list[Word]]:
    """Return the words of each cell above that no line separates from this row, by column."""
    rules = [ends for y, *ends in across if abs(y - row[0][0].top) < _NEAR]
    ruled = [any(a < (box.left + box.right) / 2 < b for a, b in rules) for box, _ in row]
    return {
        at: words
        for at, (box, _) in enumerate(row)
        for over, words in above
        if any(ruled) and not ruled[at]
        if abs(over.left - box.left) < _NEAR and abs(over.right - box.right) < _NEAR
    }


# Tables without ruled lines.


def aligned_tables(rows: list[Row], leading: float) -> Iterator[list[Row] | Grid]:
    """Yield the rows in order, with each table as a Grid."""
    start = at = 0
    while at < len(rows):
        walls, end = _extent(rows, at)
        if end - at < _MIN_ROWS:
            at += 1
            continue
        if at > start:
            yield rows[start:at]
        yield _grid(rows[at:end], walls, leading)
        start = at = end
    if start < len(rows):
        yield rows[start:]


def heads_table(rows: list[Row], at: int) -> bool:
    """Return whether row `at` is the header of an unruled table of three or more columns."""
    walls, end = _extent(rows, at)
    return len(walls) > 1 and end - at >= _MIN_ROWS


def _extent(rows: list[Row], top: int) -> tuple[list[float], int]:
    """Return the walls below a header row, and the index after the last row that fits them."""
    header = rows[top]
    gaps = [(a.right, b.left) for a, b in pairwise(header) if b.left - a.right > 1.1 * b.size]
    titles = sum(word.text[0].isalpha() for word in header)
    if not gaps or titles <= len(gaps) or len(header) > _HEADER_WORDS * (len(gaps) + 1):
        return [], top
    if len(gaps) == 1 and marker_of(text_of(header)):
        return [], top
    walls, end = [], top
    for at in range(top + 1, len(rows)):
        gaps = [_narrowed(gap, rows[at]) for gap in gaps]
        far = rows[at][0].base - rows[at - 1][0].base > 3 * header[0].size
        if far or any(right - left < 0.6 * header[0].size for left, right in gaps):
            break
        if rows[at][-1].left > gaps[0][0]:
            if len(gaps) == 1 and not _is_value_pair(rows[at], gaps[0][1] - 1):
                break
            walls, end = [right - 1 for _, right in gaps], at + 1
    return walls, end


def _is_value_pair(row: Row, wall: float) -> bool:
    """Return whether a row has a short name and a quantity. Two other columns may be a list."""
    value = [word.text for word in row if word.left > wall]
    is_short = 0 < len(value) < min(len(row), _HEADER_WORDS) and len(row) <= 2 * _HEADER_WORDS
    return is_short and any(map(str.isdigit, "".join(value[:2])))


def _narrowed(gap: _Gap, row: Row) -> _Gap:
    """Return the widest part of a gap that the row's words leave free."""
    left, right = gap
    edges = [
        x
        for word in row
        if word.right > left and word.left < right
        for x in (word.left, word.right)
    ]
    free = zip([left, *edges[1::2]], [*edges[::2], right], strict=True)
    return max(free, key=lambda part: part[1] - part[0])


def _grid(rows: list[Row], walls: list[float], leading: float) -> Grid:
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    grid = Grid(rows[0][0].base, rows[-1][0].base, [])
    boxes = [Rect(a, grid.top, b, grid.bottom) for a, b in pairwise([left, *walls, right + 5])]
    steps = [(below[0].base - row[0].base) / row[0].size for row, below in pairwise(rows)]
    padded = max(steps) > min(min(steps), leading) + 0.25
    for row, step in zip(rows, [leading + 1, *steps], strict=True):
        keyed = row[0].left < walls[0] and not row[0].text[0].islower()
        if not grid.rows or (step > min(min(steps), leading) + 0.25 if padded else keyed):
            grid.rows.append([(box, list[Word]()) for box in boxes])
        for word in row:
            grid.rows[-1][bisect(walls, word.left)][1].append(word)
    return grid
