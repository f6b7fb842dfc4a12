"""Rows of the one sheet in a workbook that holds the table."""

import ast
import csv
import datetime
import os
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from typing import IO, Any, BinaryIO, NamedTuple, TextIO
from xml.etree.ElementTree import iterparse
from xml.parsers import expat

import openpyxl
from openpyxl.utils import range_boundaries

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.files import numbered_lines, too_deep, too_long
from rcd_io.records import FailedCell, Row, count_expected, fold, is_empty, parse_json

# What a table can hold only as text: lists, errors, and text that looks like a formula.

_ERROR = r"#(?:N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)\Z"
_ACTIVE = rf"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠]|{_ERROR})"
_IS_ERROR, _IS_ACTIVE = re.compile(_ERROR), re.compile(_ACTIVE)
# A passage may well start with "[4.2]"; a list of passages starts with a quote or an object.
_LIST_START = re.compile(r"""\s*\[\s*(["'“{]|\]\s*$)""")
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_STRINGS = re.compile(rf"\[\s*+(?:(?:{_STRING})(?:\s*+,\s*+|\s++|(?=\])))++\]")
_LONGEST_PYTHON_LIST = 1_000_000


def escaped(text: str) -> str:
    """With an apostrophe before what a spreadsheet would not take for text."""
    return f"'{text}" if _IS_ACTIVE.match(text) else text


def unescaped(cell: Any) -> Any:
    """The reverse of `escaped`."""
    is_escaped = isinstance(cell, str) and cell.startswith("'") and _IS_ACTIVE.match(cell)
    return cell[1:] if is_escaped else cell


def text_or_error(cell: str) -> str:
    """CSV keeps no types, so a failed formula is known by its spelling."""
    return FailedCell(cell) if _IS_ERROR.match(cell) else cell


def unpacked(value: Any, what: str) -> Any:
    """The list that a cell spells out, as JSON, pandas or NumPy do; any other value as it is."""
    if not (isinstance(value, str) and _LIST_START.match(value)):
        return value
    try:
        return parse_json(value, what)
    except InputError:
        if len(value) > _LONGEST_PYTHON_LIST or (found := _python_list(value.strip())) is None:
            raise
        return found


def _python_list(cell: str) -> list[Any] | None:
    if _STRINGS.fullmatch(cell):
        # NumPy leaves the commas out, and Python would then join the items.
        cell = f"[{','.join(re.findall(_STRING, cell))}]"
    elif not cell[1:].lstrip().startswith("{"):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(cell)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
    return value if isinstance(value, list) else None


# What CSV and spreadsheets share: finding the header, and naming the cells under it.

Cells = Sequence[Any]
_RULE = re.compile(r"\s*(?::?-{3,}:?|:-+:?|-+:)\s*")  # under the header of a Markdown table


class Header(NamedTuple):
    position: int
    expected: int  # how many of the expected names it holds
    width: int  # how many of its cells are filled


def find_header(records: Sequence[Cells], expect: Collection[str]) -> Header | None:
    """The first row with an expected name, else the first that is more than a title."""
    rows = [
        Header(position, count_expected(cells, expect), width)
        for position, cells in enumerate(records)
        if (width := sum(not is_empty(cell) for cell in cells))
    ]
    named = [row for row in rows if row.expected]
    return max(named or rows, key=lambda row: (row.expected, row.width > 1), default=None)


def table_rows(records: Iterable[tuple[str, Cells]]) -> Iterator[Row]:
    """Rows from `(where, cells)`, of which the first is the header."""
    records = iter(records)
    names = _names(*next(records))
    # Columns before the first name are a margin or a data frame's index.
    margin = next(column for column, name in enumerate(names) if name)
    for where, cells in records:
        fields = dict.fromkeys(filter(None, names))
        for column, cell in enumerate(cells[margin:], margin):
            if column < len(names) and names[column]:
                fields[names[column]] = unescaped(cell)
            elif not is_empty(cell):
                raise InputError(
                    f"{where}: {str(cell)[:40]!r} stands in column {column + 1}, "
                    "which has no name in the header"
                )
        repeats_header = all(str(cell).strip() == name.strip() for name, cell in fields.items())
        if not (repeats_header or all(_RULE.fullmatch(str(cell)) for cell in fields.values())):
            yield Row(where, fields)


def _names(where: str, cells: Cells) -> list[str]:
    names = ["" if is_empty(cell) else unescaped(str(cell)) for cell in cells]
    seen = set()
    for name in filter(None, names):
        key = fold(name) or name
        if key in seen:
            raise InputError(f"{where}: duplicate column {name.strip()!r}")
        seen.add(key)
    return names


# Rows of CSV or TSV, whichever separator the file uses.

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"  # a separator that no one types
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t ]*$', re.IGNORECASE)
# Databases and scripts write TSV with no quoting, so a cell may open with a quotation.
_QUOTATION = re.compile(r'(?<![^\t])"[^"\t\n]++"(?![ ]*+(?:[\t\n]|\Z)|")[^\t\n]++')


def csv_rows(text: TextIO, name: str, expect: Collection[str]) -> Iterator[Row]:
    # The module's own limit is one for the whole process, and too low for a long passage.
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))
    layout = _layout(text, name, expect)
    if layout:
        yield from table_rows(_even_records(text, name, *layout))


def _layout(text: TextIO, name: str, expect: Collection[str]) -> tuple[str, int] | None:
    """The separator that gives the best header, and that header's line."""
    _, first = next(numbered_lines(text, name), (0, ""))
    declared = _SEPARATOR_LINE.match(first)
    layouts = []
    for separator in declared[1] if declared else _SEPARATORS:
        sample: list[tuple[int, list[str]]] = []
        records = _records(text, name, separator, 2 if declared else 1, strict=False)
        try:
            for line, cells in islice(records, limits.HEADER_ROWS):
                sample.append((line, [cell[: limits.NAME_CHARACTERS + 1] for cell in cells]))
        except InputError:
            # Further down, a fault may be the wrong separator's; if not, it is met again.
            if not sample:
                raise
        if header := find_header([cells for _, cells in sample], expect):
            line, names = sample[header.position]
            even = sum(len(cells) == len(names) for _, cells in sample[header.position :])
            rank = (header.expected, len(names) > 1, even, len(names))
            layouts.append((rank, separator if len(names) > 1 else _ONE_COLUMN, line))
    return max(layouts, key=lambda layout: layout[0])[1:] if layouts else None


def _even_records(
    text: TextIO, name: str, separator: str, start: int
) -> Iterator[tuple[str, list[str]]]:
    """Refuse ragged rows: a stray separator or line break has moved their cells."""
    header: list[str] = []
    width = 0
    for line, cells in _records(text, name, separator, start, strict=True):
        if not header:
            header = cells
        elif cells != header:
            named = max(column for column, cell in enumerate(header, 1) if cell.strip())
            # Some programs end every row with a separator, or only the header.
            if not width and len(cells) >= named and not "".join(cells[len(header) :]).strip():
                width, first = len(cells), line
            if len(cells) != width:
                model = f"line {first} has {width}" if width else f"the header has {named}"
                raise InputError(
                    f"{name}, line {line}: {len(cells)} cell(s) where {model}; "
                    f"put text that holds {separator!r} or a line break in double quotes"
                )
        yield f"{name}, line {line}", [*map(text_or_error, cells)]


def _records(
    text: TextIO, name: str, separator: str, start: int, *, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """The records from line `start` that are not empty, each with its first line."""
    first, characters = start, 0

    def lines() -> Iterator[str]:
        nonlocal characters
        for number, line in islice(numbered_lines(text, name), start - 1, None):
            if not strict and number == first > limits.ROW_LINES:
                return  # a sample need not wade through a million empty rows
            characters += len(line)
            if characters > limits.ROW_CHARACTERS:
                raise too_long(f"{name}, line {first}")
            if number - first >= limits.ROW_LINES:
                raise InputError(
                    f"{name}, line {first}: a double quote is not closed "
                    f"within {limits.ROW_LINES:,} lines"
                )
            yield _QUOTATION.sub(_quoted, line) if separator == "\t" and number == first else line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if len(cells) > limits.COLUMNS:
                limits.refuse_above(len(cells), limits.COLUMNS, "columns", f"{name}, line {first}")
            if "".join(cells).strip():
                yield first, cells
            first, characters = start + reader.line_num, 0
    except csv.Error:
        raise InputError(
            f"{name}, line {first}: a double quote is not closed where its cell ends; "
            'write a quote inside a cell as ""'
        ) from None


def _quoted(cell: re.Match[str]) -> str:
    return '"' + cell[0].replace('"', '""') + '"'


# A sheet's cells as its user sees them.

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


# A workbook's XML, measured before it is built so that no file can exhaust memory.

# These are built whole, at a hundred times the cost of a cell. All else is streamed or unread.
_BUILT = ("styleSheet", "workbook", "Types", "Relationships")


def measure_workbook(file: BinaryIO, name: str) -> None:
    plausible = max(limits.ROW_CHARACTERS, file.seek(0, os.SEEK_END) * limits.PACKING_RATIO)
    with zipfile.ZipFile(file) as archive:
        # The sizes can be trusted, since zipfile never unpacks more than an entry declares.
        size = sum(entry.file_size for entry in archive.infolist())
        if size > min(plausible, limits.WORKBOOK_BYTES):
            raise InputError(f"{name}: unpacks to {size:,} bytes, past the limit; save it as CSV")
        _refuse_other_archives(archive.namelist(), name)
        elements = 0
        for entry in archive.infolist():
            with archive.open(entry) as part:
                elements = _count_elements(part, elements, name)


def _refuse_other_archives(entries: list[str], name: str) -> None:
    if any(entry.startswith("word/") for entry in entries):
        kind = "a Word document"
    elif "xl/workbook.bin" in entries:
        kind = "a binary .xlsb workbook"
    elif "[Content_Types].xml" not in entries:
        kind = "an OpenDocument file" if "mimetype" in entries else "a zip archive"
    else:
        return
    raise InputError(f"{name}: this is {kind}; save it as CSV, JSONL or plain xlsx")


def _count_elements(part: IO[bytes], count: int, name: str) -> int:
    """`count` and the elements of this part."""
    most, what = limits.WORKBOOK_ELEMENTS, (limits.WORKBOOK_ELEMENTS, "XML elements")
    depth = cells = 0

    def start(tag: str, _: Any) -> None:
        nonlocal count, depth, cells, most, what
        tag = tag.rpartition(":")[2]
        if not depth and tag in _BUILT and count + limits.STYLE_ELEMENTS < most:
            most, what = count + limits.STYLE_ELEMENTS, (limits.STYLE_ELEMENTS, "styles or names")
        count, depth = count + 1, depth + 1
        cells = 0 if depth < 4 else cells + (depth == 4 and tag == "c")
        if count > most:
            limits.refuse_above(count, *what, name)
        if cells > limits.COLUMNS:
            limits.refuse_above(cells, limits.COLUMNS, "columns", name)
        if depth > limits.DEPTH:
            raise too_deep(name)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def entity(*_: Any) -> None:
        raise InputError(f"{name}: declares XML entities, which are not expanded")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = entity
    with suppress(expat.ExpatError):  # a picture; broken XML is met again if it is needed
        while chunk := part.read(1 << 20):
            parser.Parse(chunk)
    return count


def xlsx_rows(file: BinaryIO, name: str, expect: Collection[str]) -> Iterator[Row]:
    try:
        with closing(_open(file, name)) as workbook:
            if found := _table(workbook, name, expect):
                sheet, header = found
                yield from table_rows(islice(sheet_records(sheet, name), header.position, None))
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parsers and openpyxl share no error class
        reason = error.__cause__ or error
        raise InputError(f"{name}: not a readable xlsx workbook: {reason}") from error


def _open(file: BinaryIO, name: str) -> Any:
    measure_workbook(file, name)
    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        return openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)


def _table(workbook: Any, name: str, expect: Collection[str]) -> tuple[Any, Header] | None:
    tables = []
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        records = islice(sheet_records(sheet, name, strict=False), limits.HEADER_ROWS + 1)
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
