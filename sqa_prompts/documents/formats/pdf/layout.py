"""Arrange the words of a PDF page by their direction, in rows and ruled tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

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
        rules = frame.rects(lines)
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
