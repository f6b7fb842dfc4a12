"""Reading the rows of an Excel workbook, with values as they were typed."""

import datetime
import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import dropwhile, islice
from typing import Any, BinaryIO

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.records import Row, fold, is_empty
from rcd_io.tables import find_header, table_rows
from rcd_io.workbook import Cell, Sheet, open_workbook

log = logging.getLogger(__name__)

_ZERO_PADDED = re.compile(r"(0+)(?:\.(0+))?")  # number formats such as 000 and 0.00


def xlsx_rows(file: BinaryIO, name: str, expect: Collection[str]) -> Iterator[Row]:
    """Yield the live rows of the visible sheet whose header has the most names from `expect`."""
    with open_workbook(file, name) as sheets:
        if found := _find_table(sheets, name, expect):
            yield from table_rows(_records(*found, expect))


def _find_table(
    sheets: list[Sheet], name: str, expect: Collection[str]
) -> tuple[Sheet, int] | None:
    """Return the sheet with the best header, and that header's row. A tie is refused."""
    tables = []
    for sheet in sheets:
        sample = list(islice(_filled_rows(sheet), limits.HEADER_ROWS + 1))
        header = find_header([_values(cells) for _, cells in sample[: limits.HEADER_ROWS]], expect)
        if header and header.position + 1 < len(sample):
            rank = (header.expected, header.width > 1 if header.expected else header.width)
            tables.append((rank, sheet, sample[header.position][0]))
    tables.sort(key=lambda table: table[0], reverse=True)
    if len(tables) > 1 and tables[0][0] == tables[1][0]:
        raise InputError(
            f"{name}: sheets {tables[0][1].title!r} and {tables[1][1].title!r} both hold a table; "
            "hide or remove the one that is not meant"
        )
    return tables[0][1:] if tables else None


def _filled_rows(sheet: Sheet) -> Iterator[tuple[int, dict[int, Cell]]]:
    for number, cells in sheet.rows():
        if filled := {at: c for at, c in cells.items() if c.struck or not is_empty(c.value)}:
            yield number, filled


def _records(sheet: Sheet, header: int, expect: Collection[str]) -> Iterator[tuple[str, list[Any]]]:
    """Yield `(where, values)` for the header and each live row below it.

    A row is not live if its main cell is struck through: the one under the first name in `expect`
    that the header has. Nor is a column whose name is struck through.
    """
    _scan(sheet)
    rows = _with_merged_cells(sheet, dropwhile(lambda row: row[0] < header, _filled_rows(sheet)))
    _, names = next(rows)
    columns = {fold(str(cell.value)): at for at, cell in names.items() if not cell.struck}
    main = next((columns[fold(name)] for name in expect if fold(name) in columns), -1)
    yield f"{sheet.place}, row {header}", _values(names)
    struck = []
    for number, cells in rows:
        cells = {at: cell for at, cell in cells.items() if not (at in names and names[at].struck)}
        if (main in cells and cells[main].struck) or all(cell.struck for cell in cells.values()):
            struck += [number] if cells else []
        else:
            yield f"{sheet.place}, row {number}", _values(cells)
    if struck:
        listed = ", ".join(map(str, struck[:10])) + (", ..." if struck[10:] else "")
        log.warning("%s: left out the struck-through row(s) %s", sheet.place, listed)


def _scan(sheet: Sheet) -> None:
    """Scan the sheet, and refuse it if what it shows cannot be told from the file."""
    sheet.scan()
    if sheet.uncomputed:
        raise InputError(
            f"{sheet.place}, cell {sheet.uncomputed[0]}: a formula with no saved result; "
            "open the file in a spreadsheet program and save it"
        )
    if sheet.undecided:
        raise InputError(
            f"{sheet.place}: cannot tell which cells the conditional format "
            f"{sheet.undecided[0][:60]!r} strikes through; delete those rows and remove the format"
        )


def _with_merged_cells(
    sheet: Sheet, rows: Iterator[tuple[int, dict[int, Cell]]]
) -> Iterator[tuple[int, dict[int, Cell]]]:
    """Repeat each merged cell in the rows below it."""
    starting = defaultdict(list)
    for area in sheet.merged:
        starting[area.top].append(area)
    merged: dict[int, tuple[int, Cell]] = {}  # column: (last row, cell)
    seen = 0
    for number, cells in rows:
        merged = {column: span for column, span in merged.items() if span[0] >= number}
        seen += max(merged, default=0)
        limits.refuse_above(seen, limits.CELLS, "cells", sheet.place)
        cells |= {column: cell for column, (_, cell) in merged.items()}
        for area in starting.get(number, ()):
            if area.left in cells:
                merged[area.left] = area.bottom, cells[area.left]
        yield number, cells


def _values(cells: dict[int, Cell]) -> list[Any]:
    shown = {column: _shown(cell) for column, cell in cells.items()}
    return [*map(shown.get, range(max(shown) + 1))]


def _shown(cell: Cell) -> Any:
    """Return a cell's value as its author typed it: 14 and not 14.0, "85%" and not 0.85."""
    value = cell.value
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00")
    if cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    if padded := _ZERO_PADDED.fullmatch(cell.number_format):
        decimals = len(padded[2] or "")
        text = f"{value:0{len(padded[0])}.{decimals}f}"
        if float(text) == value and text != str(value):
            return text
    # A spreadsheet stores every number as a float, and shows 15 digits of it.
    return int(value) if value == int(value) else float(f"{value:.15g}")
