"""Reading the rows of an Excel workbook, with values as the spreadsheet shows them.

This uses openpyxl because it gives each cell's number format and error value. python-calamine is
faster, but it reads 85% as 0.85, 007 as 7, and #N/A as an empty cell.
"""

import datetime
import os
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import IO, Any, BinaryIO
from xml.etree.ElementTree import iterparse
from xml.parsers import expat

import openpyxl
from openpyxl.utils import range_boundaries

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.records import ErrorCell, Row, is_empty
from rcd_io.tables import Header, find_header, table_rows

_ZERO_PADDED = re.compile(r"(0+)(?:\.(0+))?")  # number formats such as 000 and 0.00
_CARRIAGE_RETURN = re.compile(r"(?:_x000D_|\r)\n?")
# openpyxl loads the parts with these root tags whole, at about 100 times the cost of a cell
# for each element. It streams or ignores all other parts.
_LOADED_WHOLE = ("styleSheet", "workbook", "Types", "Relationships")


def xlsx_rows(file: BinaryIO, name: str, expect: Collection[str]) -> Iterator[Row]:
    """Yield the rows of the visible sheet whose header has the most names from `expect`."""
    try:
        _check_size(file, name)
        with warnings.catch_warnings(action="ignore"):  # about styles that openpyxl lacks
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            if found := _find_table(book, name, expect):
                sheet, header = found
                yield from table_rows(islice(_records(sheet, name), header.position, None))
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parsers and openpyxl share no error class
        raise InputError(
            f"{name}: not a readable xlsx workbook ({error.__cause__ or error}); "
            "save it as CSV, JSONL or xlsx"
        ) from error


def _find_table(book: Any, name: str, expect: Collection[str]) -> tuple[Any, Header] | None:
    """Return the sheet with the best header, and that header. A tie is refused."""
    tables = []
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        records = islice(_records(sheet, name, sample=True), limits.HEADER_ROWS + 1)
        sample = [cells for _, cells in records]
        header = find_header(sample[: limits.HEADER_ROWS], expect)
        if header and header.position + 1 < len(sample):
            rank = (header.expected, header.width > 1 if header.expected else header.width)
            tables.append((rank, sheet, header))
    tables.sort(key=lambda table: table[0], reverse=True)
    if len(tables) > 1 and tables[0][0] == tables[1][0]:
        raise InputError(
            f"{name}: sheets {tables[0][1].title!r} and {tables[1][1].title!r} both hold a table; "
            "hide or remove the one that is not meant"
        )
    return tables[0][1:] if tables else None


def _records(sheet: Any, name: str, *, sample: bool = False) -> Iterator[tuple[str, list[Any]]]:
    """Yield `(where, values)` for each non-empty row, with merged cells repeated downwards.

    A `sample` skips the pass over the whole sheet that finds merged cells and checks formulas.
    """
    place = f"{name}, sheet {sheet.title!r}"
    merges = {} if sample else _scan_merges_and_formulas(sheet, place)
    merged: dict[int, tuple[int, Any]] = {}  # column: (last row, value)
    sheet.reset_dimensions()  # some writers declare a size that is smaller than the table
    seen = characters = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        seen += len(cells) + len(merged) + 1
        limits.refuse_above(seen, limits.CELLS, "cells", place)
        limits.refuse_above(number, limits.SHEET_ROWS, "rows", place)
        filled = {column: cell for column, cell in enumerate(cells) if cell.value is not None}
        # A workbook stores a repeated text once, so the file's size does not bound this sum.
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


def _scan_merges_and_formulas(sheet: Any, place: str) -> dict[int, list[tuple[int, int]]]:
    """Return merged ranges as {first row: [(column, last row)]}. Refuse uncomputed formulas.

    This reads the XML, because openpyxl's read-only mode shows both as empty cells.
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
    """Return a cell's value as its author typed it: 14 and not 14.0, "85%" and not 0.85."""
    value = cell.value
    if cell.data_type == "e" and value:
        return ErrorCell(value)
    if isinstance(value, str):
        return _CARRIAGE_RETURN.sub("\n", value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return value
    if cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    if padded := _ZERO_PADDED.fullmatch(cell.number_format):
        decimals = len(padded[2] or "")
        text = f"{value:0{len(padded[0])}.{decimals}f}"
        if float(text) == value and text != str(value):
            return text
    # A spreadsheet stores every number as a float, and shows 15 digits of it.
    return int(value) if value == int(value) else float(f"{value:.15g}")


def _check_size(file: BinaryIO, name: str) -> None:
    """Refuse a workbook that could exhaust memory, before openpyxl loads it."""
    plausible = max(limits.ROW_CHARACTERS, file.seek(0, os.SEEK_END) * limits.PACKING_RATIO)
    with zipfile.ZipFile(file) as archive:
        # The sizes can be trusted, since zipfile never unpacks more than an entry declares.
        size = sum(entry.file_size for entry in archive.infolist())
        if size > min(plausible, limits.WORKBOOK_BYTES):
            raise InputError(f"{name}: unpacks to {size:,} bytes, past the limit; save it as CSV")
        elements = 0
        for entry in archive.infolist():
            with archive.open(entry) as part:
                elements = _count_elements(part, elements, name)


def _count_elements(part: IO[bytes], before: int, name: str) -> int:
    """Return `before` plus the number of XML elements in `part`, within the limits."""
    count, depth, cells = before, 0, 0
    is_loaded_whole = False

    def start(tag: str, _: Any) -> None:
        nonlocal count, depth, cells, is_loaded_whole
        tag = tag.rpartition(":")[2]
        if not depth:
            is_loaded_whole = tag in _LOADED_WHOLE
        count, depth = count + 1, depth + 1
        cells = 0 if depth < 4 else cells + (depth == 4 and tag == "c")  # in the current row
        if is_loaded_whole:
            limits.refuse_above(count - before, limits.STYLE_ELEMENTS, "styles or names", name)
        limits.refuse_above(count, limits.WORKBOOK_ELEMENTS, "XML elements", name)
        limits.refuse_above(cells, limits.COLUMNS, "columns", name)
        if depth > limits.DEPTH:
            raise limits.too_deep(name)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def entity(*_: Any) -> None:
        raise InputError(f"{name}: declares XML entities, which are not expanded")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = entity
    with suppress(expat.ExpatError):  # a picture, or broken XML that openpyxl reports if needed
        while chunk := part.read(1 << 20):
            parser.Parse(chunk)
    return count
