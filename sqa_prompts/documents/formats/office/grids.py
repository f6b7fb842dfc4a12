"""Tables with merged cells, and the sheets of a spreadsheet.

A sheet is a grid with titles, notes and tables anywhere on it. `Sheets` finds the tables and
their headers. In a register, each row is a rule, and its ID is the clause number.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above
from rcd_io.records import count_expected
from rcd_io.text import read_packaged
from sqa_prompts.documents.cues import states_force
from sqa_prompts.documents.document import BLOCKS, Block, Content
from sqa_prompts.documents.formats.office.omissions import Omissions
from sqa_prompts.documents.formats.tables import (
    Row,
    cell_text,
    heads_register,
    is_prose,
    register_blocks,
    table_blocks,
)

_REPEATED_WORDS = 10  # a longer merged cell is read once
_NAME_WORDS = 8
_TABLES_ACROSS = 8
_GRID_CELLS = 2_000_000  # of one table, empty ones included
_SHEET_LEVEL, _TITLE_LEVEL = 1, 2


@dataclass
class Placed:
    """A cell and the columns that it covers."""

    blocks: list[Block]
    left: int
    width: int = 1
    continues: bool = False  # it is merged with the cell above, and its own blocks are not shown
    struck: str = ""  # its text, if all of it is struck through

    @property
    def text(self) -> str:
        return cell_text(self.blocks)


Line = list[Placed]  # the cells of a row, from left to right


def merged_table(lines: list[Line], before: Block | None) -> Iterator[Block]:
    """Yield the blocks of a table in a text or on a slide. `before` is the block above it."""
    lines = [line for line in _filled_down(lines) if _shown(line) and _is_live(line)]
    while len(lines) > 2 and len(lines[0]) == 1 and _names_columns(lines[1]):
        yield from (title := lines.pop(0)[0].blocks)
        before = title[-1] if title else before
    if lines:
        # Word often splits its grid finely. The row with the most cells has the real columns.
        columns = [cell.left + cell.width / 2 for cell in max(lines, key=len)]
        yield from table_blocks(_rows(lines, columns), before)


def _filled_down(lines: list[Line]) -> list[Line]:
    """Repeat short merged cells in the rows below them, so that each row can be read alone."""
    above: dict[int, Placed] = {}
    for line in lines:
        for cell in line:
            if cell.continues:
                source = above.get(cell.left, cell)
                cell.blocks = source.blocks if source is cell else _repeated(source)
        above = {cell.left: cell for cell in line}
    return lines


def _repeated(cell: Placed) -> list[Block]:
    is_short = sum(block.words for block in cell.blocks) < _REPEATED_WORDS
    return [block.part(0) for block in cell.blocks] if is_short else []


def _rows(lines: list[Line], columns: list[float]) -> list[Row]:
    """Return rows with one cell for each of the `columns`. A header of two rows becomes one."""
    refuse_above(len(lines) * len(columns), _GRID_CELLS, "cells in a table")
    named = {at for cell in lines[0] if cell.text for at in _covered(cell, columns)}
    rows = [_spread(line, columns, named) for line in lines]
    if len(rows) > 2 and _is_upper_header(lines[0], lines[1], lines[2], columns):
        names = [dict.fromkeys(map(cell_text, pair)) for pair in zip(*rows[:2], strict=True)]
        first = next(block for cell in rows[0] for block in cell)
        rows[:2] = [[[replace(first, text=" ".join(filter(None, name)))] for name in names]]
    return rows


def _covered(cell: Placed, columns: list[float]) -> range:
    return range(bisect_right(columns, cell.left), bisect_right(columns, cell.left + cell.width))


def _spread(line: Line, columns: list[float], named: set[int]) -> Row:
    """Return a row's cells by column. A merged value stands in each column that has a name."""
    if len(line) == len(columns):
        return [cell.blocks for cell in line]
    row: Row = [[] for _ in columns]
    repeats = sum(bool(c.text) for c in line) > 1 and not is_prose([c.blocks for c in line])
    for cell in line:
        first, *rest = _covered(cell, columns) or [max(bisect_right(columns, cell.left) - 1, 0)]
        row[first] += cell.blocks
        for at in rest if repeats else ():
            row[at] += _repeated(cell) if at in named else []
    return row


def _is_upper_header(upper: Line, lower: Line, body: Line, columns: list[float]) -> bool:
    """Return whether `upper` groups columns that `lower` names: "Limit" above "Min" and "Max"."""
    groups = [cell for cell in upper if cell.text and len(_covered(cell, columns)) > 1]
    own = [cell for cell in lower if cell.text and not cell.continues]
    if not groups or len(upper) < 2 or len(own) < 2 or is_prose([c.blocks for c in upper + own]):
        return False
    if _names_columns(lower) and is_prose([cell.blocks for cell in body]):
        return True
    grouped = {at for group in groups for at in _covered(group, columns)}
    named = {at for cell in upper if cell.text for at in _covered(cell, columns)} - grouped
    return not any(named.intersection(_covered(cell, columns)) for cell in own)


# Spreadsheets.


class Sheets:
    """Collects the blocks of a spreadsheet's sheets."""

    def __init__(self) -> None:
        self.omissions = Omissions()
        self._sheets: list[tuple[str, list[Block]]] = []
        self._datasets: list[str] = []
        self._cells = 0

    def count(self, cells: int) -> None:
        """Count cells as they are read, so that a sheet past the limit is refused early."""
        self._cells += cells
        refuse_above(self._cells, BLOCKS, "cells")

    def add(self, name: str, lines: Iterable[Line], beside: Iterable[Block] = ()) -> None:
        """Add a sheet. An empty line stands for any empty rows. `beside` is its drawn text."""
        lines = _filled_down(list(lines))
        if any(_is_dataset_header(line) for line in lines[:100]):
            self._datasets.append(name)
        elif blocks := [
            *chain.from_iterable(map(_sheet_blocks, _side_by_side(lines))),
            *beside,
        ]:
            self._sheets.append((name, blocks))

    def content(self) -> Content:
        cause = "has the columns of a question dataset; if it holds rules, rename 'Question'"
        if self._datasets and not self._sheets:
            raise InputError(cause)
        blocks = []
        for name, own in self._sheets:
            if len(self._sheets) > 1:  # a name like "Sheet1" or "2024" is not a heading
                is_title = re.match(r"[^\W\d]", name) and not re.fullmatch(r"[^\W\d]+ ?\d+", name)
                blocks.append(Block(name if is_title else "", "heading", level=_SHEET_LEVEL))
            blocks += own
        unread = [(None, f"sheet {name!r} {cause}") for name in self._datasets]
        first = self._sheets[0][1][0] if self._sheets else None
        title = first.text if first and first.kind == "heading" else ""
        return Content(blocks, title, [*unread, *self.omissions.report(blocks)])


def _is_dataset_header(line: Line) -> bool:
    names, columns = [cell.text for cell in line], read_packaged(__file__, "datasets.yaml")
    return bool(count_expected(names, columns["asked"]) and count_expected(names, columns["given"]))


def _is_live(line: Line) -> bool:
    """Return False if a row's rule is struck through, even if its ID and status are not."""
    if not (struck := [cell.struck for cell in line if cell.struck]):
        return True
    left = [cell.text for cell in line if cell.text]
    if any(len(text.split()) > 2 and states_force(text) for text in left):
        return True
    is_main = len("".join(struck)) > len("".join(left))
    return not (is_main or any(len(text.split()) > 2 and states_force(text) for text in struck))


def _shown(line: Line) -> Line:
    """Return the filled cells of a row, or none if it only has merged cells from above."""
    filled = [cell for cell in line if cell.text]
    return filled if any(not cell.continues for cell in filled) else []


def _side_by_side(lines: list[Line]) -> Iterator[list[Line]]:
    """Cut a sheet at each empty column that has a table on both sides, and yield the live rows."""
    filled = [[cell for cell in line if cell.text or cell.struck] for line in lines]
    spans = sorted({(c.left, c.left + c.width) for line in filled if len(line) > 1 for c in line})
    reached = list(accumulate((end for _, end in spans), max))
    gaps = [start for (start, _), end in zip(spans[1:], reached, strict=False) if start > end]
    for gap in gaps[:_TABLES_ACROSS]:
        left = [[cell for cell in line if cell.left < gap] for line in filled]
        right = [[cell for cell in line if cell.left >= gap] for line in filled]
        if _are_two_tables(left, right):
            yield [_shown(line) for line in left if _is_live(line)]
            filled = right
    yield [_shown(line) for line in filled if _is_live(line)]


def _are_two_tables(left: list[Line], right: list[Line]) -> bool:
    """Return False where an empty column only spaces out the columns of one table."""
    tops = [next((at for at, line in enumerate(s) if len(line) > 1), None) for s in (left, right)]
    if (
        tops[0] is None
        or tops[1] is None
        or not all(sum(len(line) > 1 for line in s) > 1 for s in (left, right))
    ):
        return False
    own, other = left[tops[1]], right[tops[1]]
    if len(own) > 1 and _names_columns(own):
        return not {cell.text for cell in own}.isdisjoint(cell.text for cell in other)
    return _is_bold(other) and not (len(own) > 1 and _is_bold(own)) and _names_columns(other)


def _sheet_blocks(lines: list[Line]) -> Iterator[Block]:
    """Cut a sheet into tables, each with the titles and notes above it."""
    table: list[Line] = []
    loose: list[Line] = []  # rows of one cell since the table's last row
    apart = True
    for line in lines:
        if len(line) < 2:
            loose += [line] if line else []
            apart = True
            continue
        if not table or _starts_table(line, table, apart):
            yield from chain(_table(table), _titles_and_notes(loose, above_table=True))
            table, loose = [], []
        table += [*loose, line]
        loose, apart = [], False
    yield from chain(_table(table), _titles_and_notes(loose, above_table=False))


def _names_columns(line: Line) -> bool:
    texts = [text for cell in line if (text := cell.text)]
    are_names = all(len(text.split()) <= _NAME_WORDS and not text.endswith(":") for text in texts)
    has_values = any(re.fullmatch(r"\S*\d\S*", text) for text in texts[:2])
    return (
        len(texts) > 1 and are_names and not has_values and not is_prose([c.blocks for c in line])
    )


def _starts_table(line: Line, table: list[Line], apart: bool) -> bool:
    """Return whether a row is the header of a new table. `apart` says that a gap is above it."""
    first = table[0]
    has_ids = heads_register([cell.blocks for cell in line])
    if not (has_ids or _names_columns(line)):
        return False
    if [cell.text for cell in line] == [cell.text for cell in first]:
        return True
    is_grouped = len(table) == 1 and any(cell.width > 1 for cell in first) and not apart
    if is_grouped and _names_columns(first):
        return False
    if len(table) < 12 and _is_below_details(line, table, has_ids):
        return True
    if not apart:
        return False
    if _is_bold(line) or _is_bold(first):
        return _is_bold(line) and not (len(table) > 1 and _is_bold(table[-1]))
    return not any(map(_names_columns, table[1:][-5:]))


def _is_below_details(line: Line, table: list[Line], has_ids: bool) -> bool:
    """Return whether the rows so far are details of the document, such as "Owner | HSE"."""
    if len(line) > 2 and all(len(above) <= 2 for above in table):
        return True
    rows = [[cell.blocks for cell in above] for above in table]
    is_wider = len(line) > max(map(len, table))
    stands_out = has_ids or (_is_bold(line) and not _is_bold(table[0])) or is_wider
    return (
        stands_out
        and not any(map(is_prose, rows))
        and not (_names_columns(table[0]) and not has_ids)
    )


def _is_bold(line: Line) -> bool:
    return all(block.prominent for cell in line for block in cell.blocks)


def _titles_and_notes(lines: list[Line], *, above_table: bool) -> Iterator[Block]:
    """Yield rows of one cell. A few words are a title if they stand out, or head a table."""
    heads_table = above_table and not any(line[0].text.endswith(":") for line in lines)
    for at, [cell] in enumerate(lines):
        first, *rest = cell.blocks
        is_short = not rest and first.ends_bare and first.words <= 12
        stands_out = (
            first.prominent or cell.width > 1 or (heads_table and at in (0, len(lines) - 1))
        )
        if is_short and stands_out and not states_force(first.text):
            first = replace(
                first, kind="heading", level=_TITLE_LEVEL + bool(at and at == len(lines) - 1)
            )
        yield from (first, *rest)


def _table(lines: list[Line]) -> Iterator[Block]:
    if lines:
        columns = sorted({cell.left + 0.5 for line in lines if len(line) > 1 for cell in line})
        yield from register_blocks(_rows(lines, columns))


def cell_blocks(text: str, bold: bool) -> list[Block]:
    """Return the blocks of a spreadsheet's cell."""
    parts = re.split(r"\n\s*\n|(?<=[.:;!?])[ \t]*\n", text)
    return [Block(part.strip(), prominent=bold) for part in parts if part.strip()]
