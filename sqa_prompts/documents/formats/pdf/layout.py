"""Arrange the words of a PDF page by their direction, and in rows and columns."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from statistics import median

from sqa_prompts.documents.cues import marker_of
from sqa_prompts.documents.formats.pdf.sheet import (
    Frame,
    Rect,
    Row,
    Sheet,
    Word,
    around,
    rows_of,
    text_of,
)
from sqa_prompts.documents.formats.pdf.tables import Grid, ruled_tables
from sqa_prompts.documents.formats.pdf.words import join_letters

_GUTTER = 1.2  # ems; the least gap between short columns


@dataclass
class Page:
    """The text of a sheet that runs in one direction, or a comment or figure on it."""

    sheet: Sheet
    frame: Frame
    words: list[Word]
    rows: list[Row]  # of the same words, until tables and running headers are taken out
    rules: list[Rect]
    aside: bool = False  # it does not continue the text before it
    grids: list[Grid] = field(default_factory=list)

    @property
    def number(self) -> int:
        return self.sheet.number

    @property
    def height(self) -> float:
        return self.frame.height

    @property
    def direction(self) -> int:
        """The direction on the paper, which stays the same for a header when the page is turned."""
        return (self.frame.direction + self.sheet.rotation) % 360

    def remove(self, words: set[Word]) -> None:
        self.words = [word for word in self.words if word not in words]
        self.rows = rows_of(self.words)


def pages_of(sheet: Sheet) -> list[Page]:
    """Return the parts of a sheet, the upright one first."""
    parts = defaultdict(list)
    for word in sheet.words:
        parts[word.aside, word.frame.direction].append(word)
    pages = []
    for (aside, direction), words in sorted(parts.items(), key=lambda part: part[0]):
        frame, rows = Frame(sheet.area, direction), list(map(join_letters, rows_of(words)))
        lines = [] if direction % 90 else sheet.rules + sheet.white_rules
        rules = [frame.forth.rect(*line) for line in lines]
        joined = [word for row in rows for word in row]
        pages.append(Page(sheet, frame, joined, rows, rules, bool(aside)))
    return pages


def take_tables(pages: list[Page]) -> None:
    """Move the words of one sheet's ruled tables into grids, with text that is turned in a cell."""
    for page in pages:
        others = [p for p in pages if p is not page and not (p.aside or p.frame.direction % 90)]
        for grid in ruled_tables(page.rules, page.words):
            turned = [] if page.aside else list(_turned_cells(grid, page.frame, others))
            if sum(len(inside) for *_, inside in turned) > 3 * len(grid.words):
                continue  # the table itself is turned
            for cell, words, inside in turned:
                words.append(_as_upright(inside, cell, page.frame))
            for other in others if turned else ():
                other.remove({word for *_, inside in turned for word in inside})
            page.grids.append(grid)
        if page.grids:
            page.remove({word for grid in page.grids for word in grid.words})


def _turned_cells(grid: Grid, frame: Frame, others: list[Page]) -> Iterator[tuple[Rect, Row, Row]]:
    """Yield each empty cell, its list of words, and the words of another direction that it has."""
    for other in others:
        middles = {word: frame.forth.point(*word.shown().middle) for word in other.words}
        for cell, words in (cell for row in grid.rows for cell in row if not cell[1]):
            if inside := [word for word, middle in middles.items() if cell.contains(*middle)]:
                yield cell, words, inside


def _as_upright(words: list[Word], cell: Rect, frame: Frame) -> Word:
    """Return the turned text of a cell as one upright word."""
    area = frame.forth.rect(*around(word.shown() for word in words))
    live = [word for word in words if not word.struck] or words
    text, base = " ".join(map(text_of, rows_of(live))), min(area.middle[1], cell.bottom)
    return replace(live[0], text=text, left=area.left, right=area.right, base=base, frame=frame)


# Columns.


def columns_of(rows: list[Row], splits: int = 2) -> Iterator[list[Row]]:
    """Split the rows into text columns, in reading order. Full-width rows stay whole."""
    gutter = _gutter(rows) if splits else None
    if gutter is None:
        yield from _short_columns(rows)
        return
    whole: list[Row] = []
    for crossing, grouped in groupby(rows, key=lambda row: _crosses(row, gutter)):
        band = list(grouped)
        words = [word for row in band for word in row]
        sides = [rows_of([w for w in words if (w.left < gutter) == left]) for left in (True, False)]
        if crossing or not all(sum(len(row) > 3 for row in side) > 1 for side in sides):
            whole += band
            continue
        if whole:
            yield from _short_columns(whole)
        whole = []
        for side in sides:
            yield from columns_of(side, splits - 1)
    if whole:
        yield from _short_columns(whole)


def _crosses(row: Row, x: float) -> bool:
    return any(word.left - 0.3 * word.size < x < word.right + 0.3 * word.size for word in row)


def _gutter(rows: list[Row]) -> float | None:
    """Return an x near the middle that has full lines of prose on both sides and few across it."""
    if len(rows) < 3:
        return None
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    starts = [b.left for row in rows for a, b in pairwise(row) if b.left - a.right > 0.8 * b.size]
    starts += [row[0].left for row in rows]
    middle = [round(x) for x in starts if 0.3 < (x - left) / (right - left + 1) < 0.7]
    size = median(word.size for row in rows for word in row)
    best, most = None, 0
    for start in sorted(set(middle), key=middle.count, reverse=True)[:6]:
        x = start - 0.5 * size
        clear = [row for row in rows if not _crosses(row, x)]
        lefts = sum(_fills([w for w in row if w.left < x], x - left) for row in clear)
        rights = sum(
            _fills([w for w in row if w.left > x], min(right - x, x - left)) for row in clear
        )
        if lefts >= max(3, len(clear) / 5) and rights >= 2 and lefts + rights > most:
            best, most = x, lefts + rights
    return best


def _fills(words: Row, width: float) -> bool:
    return len(words) > 3 and sum(word.right - word.left for word in words) > 0.55 * width


def runs_on(row: Row, below: Row) -> bool:
    """Return whether a sentence seems to go on from one row to the next."""
    is_open = not row[-1].text.endswith((".", ":", ";", "!", "?"))
    return is_open and below[0].text[0].islower() and not marker_of(text_of(below[:2]))


def _short_columns(rows: list[Row]) -> Iterator[list[Row]]:
    """Split off paragraphs that stand side by side for only a few lines."""
    start = at = 0
    while at < len(rows) - 1:
        end, sides = _side_by_side(rows, at)
        if not sides:
            at += 1
            continue
        if at > start:
            yield rows[start:at]
        for left, right in _pairs(*sides):
            yield left
            yield from _short_columns(right)
        start = at = end
    if start < len(rows):
        yield rows[start:]


def _side_by_side(rows: list[Row], top: int) -> tuple[int, list[list[Row]]]:
    """Return the end of the columns that start at this row, and the rows on their two sides."""
    row = rows[top]
    gaps = (
        at for at in range(1, len(row)) if row[at].left - row[at - 1].right > _GUTTER * row[at].size
    )
    cuts = [0, *gaps, len(row)]
    if len(cuts) < 3:
        return top, []
    # A number or a bullet is set off from its text by a gap too.
    cuts = [
        at
        for before, at in pairwise(cuts)
        if at - before > 1 or not marker_of(f"{row[before].text} x")
    ]
    texts = (row[a:b] for a, b in pairwise([0, *cuts]))
    if len(cuts) < 2 or min(sum(word.text[0].isalpha() for word in text) for text in texts) < 3:
        return top, []
    size, x = row[0].size, row[cuts[0]].left - 0.5 * row[0].size
    end = top + 1
    while end < len(rows) and not _crosses(rows[end], x):
        step = rows[end][0].base - rows[end - 1][0].base
        if step > (2.8 if rows[end][-1].left > x else 1.7) * size:
            break
        end += 1
    words = [word for row in rows[top:end] for word in row]
    sides = [rows_of(w for w in words if (w.left < x) == left) for left in (True, False)]
    wraps = [any(runs_on(a, b) and len(a) > 2 for a, b in pairwise(side)) for side in sides]
    ends = [side[-1][-1].text.endswith(".") for side in sides]
    # If only the right side wraps, the left may be its label, which belongs on the same line.
    is_prose = wraps[0] or (wraps[1] and ends[0]) or (all(ends) and min(map(len, sides)) > 1)
    return end, sides if is_prose and (wraps[1] or ends[1] or len(sides[1]) > 1) else []


def _pairs(left: list[Row], right: list[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
    """Cut two columns where both start a paragraph after a gap: they are then a table's rows."""
    if runs_on(left[-1], right[0]) or marker_of(text_of(left[0])):
        yield left, right
        return
    level = {round(row[0].base): at for at, row in enumerate(right)}
    cuts = [(0, 0)]
    for at, row in enumerate(left[1:], 1):
        if other := level.get(round(row[0].base)):
            above = max(left[at - 1][0].base, right[other - 1][0].base)
            if row[0].base - above > 1.7 * row[0].size and not runs_on(left[at - 1], row):
                cuts.append((at, other))
    for (a, c), (b, d) in pairwise([*cuts, (len(left), len(right))]):
        yield left[a:b], right[c:d]
