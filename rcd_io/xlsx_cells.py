"""A sheet's cells as its user sees them."""

import datetime
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import iterparse

from openpyxl.utils import range_boundaries

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.row import FailedCell, is_empty

_PADDED = re.compile(r"(0+)(?:\.(0+))?")
_ESCAPED_BREAK = re.compile(r"(?:_x000D_|\r)\n?")


def sheet_records(sheet: Any, name: str, *, strict: bool = True) -> Iterator[tuple[str, list[Any]]]:
    """The rows that are not empty. If `strict`, fill merged cells and check the formulas."""
    place = f"{name}, sheet {sheet.title!r}"
    merges = _merges(sheet, place) if strict else {}
    merged: dict[int, tuple[int, Any]] = {}  # column: last row, value
    sheet.reset_dimensions()  # some writers declare a size that cuts the table short
    seen = characters = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        seen += len(cells) + len(merged) + 1
        limits.refuse_above(seen, limits.CELLS, "cells", place)
        limits.refuse_above(number, limits.SHEET_ROWS, "rows", place)
        filled = {column: cell for column, cell in enumerate(cells) if cell.value is not None}
        # A workbook stores a text once, however many cells show it.
        characters += sum(len(str(cell.value)) for cell in filled.values())
        limits.refuse_above(characters, limits.HELD_BYTES, "characters", place)
        shown = {column: _shown(cell) for column, cell in filled.items()}
        if all(map(is_empty, shown.values())):
            continue
        values = [*map(shown.get, range(max(shown) + 1))]
        merged = {column: span for column, span in merged.items() if span[0] >= number}
        for column, (_, value) in merged.items():
            values += [None] * (column + 1 - len(values))
            values[column] = value
        for column, last in merges.get(number, ()):
            if column < len(values):
                merged[column] = last, values[column]
        yield f"{place}, row {number}", values


def _merges(sheet: Any, place: str) -> dict[int, list[tuple[int, int]]]:
    """Cells merged downwards, as first row: (column, last row).

    A streamed sheet shows neither these nor formulas without a result: both look empty.
    """
    merges: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as xml:
        for _, element in iterparse(xml):
            tag = element.tag.rpartition("}")[2]
            if tag == "c" and element.find("{*}f") is not None:
                if not element.findtext("{*}v") and element.get("t") != "str":
                    raise InputError(
                        f"{place}, cell {element.get('r')}: a formula with no saved result; "
                        "open the file in a spreadsheet program and save it"
                    )
            elif tag == "mergeCell":
                column, first, _, last = range_boundaries(element.get("ref"))
                merges.setdefault(first, []).append((column - 1, last))
            elif tag == "row":
                element.clear()
    return merges


def _shown(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "e" and value:
        return FailedCell(value)
    if isinstance(value, str):
        return _ESCAPED_BREAK.sub("\n", value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return value
    if cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    if padded := _PADDED.fullmatch(cell.number_format):
        decimals = len(padded[2] or "")
        text = f"{value:0{len(padded[0])}.{decimals}f}"
        if float(text) == value and text != str(value):
            return text
    # A spreadsheet keeps 15 digits, and every number as a float.
    return int(value) if value == int(value) else float(f"{value:.15g}")
