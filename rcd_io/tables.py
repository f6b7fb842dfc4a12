"""Reading CSV and TSV, and what they share with workbooks: the header and text in cells."""

import ast
import csv
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TextIO

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.files import numbered_lines
from rcd_io.records import ErrorCell, Row, count_expected, fold, is_empty, parse_json

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # for a file of one column: nobody types this character
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t ]*$', re.IGNORECASE)  # as Excel reads it
# Databases and scripts write TSV with no quoting, so a cell may start with a quotation.
_CELL_WITH_QUOTATION = re.compile(r'(?<![^\t])"[^"\t\n]++"(?![ ]*+(?:[\t\n]|\Z)|")[^\t\n]++')
_MARKDOWN_RULE = re.compile(r"\s*(?::?-{3,}:?|:-+:?|-+:)\s*")  # the row under a table's header

_ERROR = re.compile(r"#(?:N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)\Z")
_FORMULA = re.compile(rf"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠]|{_ERROR.pattern})")

# A passage may start with "[4.2]". A list of passages starts with a quote or an object.
_LIST_START = re.compile(r"""\s*\[\s*(["'“{]|\]\s*$)""")
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_LIST_OF_STRINGS = re.compile(rf"\[\s*+(?:(?:{_STRING})(?:\s*+,\s*+|\s++|(?=\])))++\]")
_MAX_PYTHON_LIST = 1_000_000  # characters

Cells = Sequence[Any]


def csv_rows(text: TextIO, name: str, expect: Collection[str]) -> Iterator[Row]:
    """Yield the rows under the header. `expect` holds column names that identify the header."""
    # The csv module has one limit for the whole process, and it is too low for a long passage.
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))
    if found := _separator_and_header_line(text, name, expect):
        yield from table_rows(_even_records(text, name, *found))


def csv_cells(text: TextIO, name: str) -> Iterator[list[str]]:
    """Yield the cells of each record of a file that may have any header, titles and notes.

    The separator is the one that cuts the most records into the same number of cells.
    """
    _, first = next(numbered_lines(text, name), (0, ""))
    declared = _SEPARATOR_LINE.match(first)
    start, candidates = 2 if declared else 1, [(0, 1, _NO_SEPARATOR)]
    for separator in declared[1] if declared else reversed(SEPARATORS):
        sample = islice(_records(text, name, separator, start, strict=False), limits.HEADER_ROWS)
        widths = [len(cells) for _, cells in sample]
        count, width = max(((widths.count(n), n) for n in widths if n > 1), default=(0, 0))
        # In a file of one column, only some sentences have a comma.
        if count > 1 and widths[-count:].count(1) < count / 4 + (width > 2):
            candidates.append((count, width, separator))
    _, width, separator = max(candidates, key=lambda each: each[0])
    last = start
    for line, cells in _records(text, name, separator, start, strict=True):
        if "".join(cells[width:]).strip():
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells where other lines have {width}; "
                f"put text that holds {separator!r} in double quotes"
            )
        if line > last:
            yield []
        last = line + 1 + "".join(cells).count("\n")
        if not all(map(_MARKDOWN_RULE.fullmatch, filter(None, cells))):
            yield [_unescaped(cell) for cell in cells]


def _separator_and_header_line(
    text: TextIO, name: str, expect: Collection[str]
) -> tuple[str, int] | None:
    """Return the separator that gives the best header, and that header's line number.

    The header decides, not the data: sentences are full of commas, which mislead CSV sniffers.
    """
    _, first = next(numbered_lines(text, name), (0, ""))
    declared = _SEPARATOR_LINE.match(first)
    candidates = []
    for separator in declared[1] if declared else SEPARATORS:
        sample: list[tuple[int, list[str]]] = []
        records = _records(text, name, separator, 2 if declared else 1, strict=False)
        try:
            for line, cells in islice(records, limits.HEADER_ROWS):
                sample.append((line, [cell[: limits.NAME_CHARACTERS + 1] for cell in cells]))
        except InputError:
            # A later error may come from the wrong separator. If not, it is raised again later.
            if not sample:
                raise
        if header := find_header([cells for _, cells in sample], expect):
            line, names = sample[header.position]
            rank = (header.expected, len(names) > 1, -line, len(names))
            candidates.append((rank, separator if len(names) > 1 else _NO_SEPARATOR, line))
    return max(candidates, key=lambda each: each[0])[1:] if candidates else None


def _even_records(
    text: TextIO, name: str, separator: str, start: int
) -> Iterator[tuple[str, list[str]]]:
    """Yield `(where, cells)`. A row of another length is refused, as its cells have moved."""
    header: list[str] = []
    width = 0
    for line, cells in _records(text, name, separator, start, strict=True):
        if not header:
            header = cells
            named = max(column for column, cell in enumerate(header, 1) if cell.strip())
        elif cells != header:
            # The first row sets the width, since some programs end only the rows, or only the
            # header, with a separator.
            if not width and len(cells) >= named and not "".join(cells[len(header) :]).strip():
                width, first = len(cells), line
            if len(cells) != width:
                model = f"line {first} has {width}" if width else f"the header has {named}"
                raise InputError(
                    f"{name}, line {line}: {len(cells)} cell(s) where {model}; "
                    f"put text that holds {separator!r} or a line break in double quotes"
                )
        yield f"{name}, line {line}", [ErrorCell(c) if _ERROR.match(c) else c for c in cells]


def _records(
    text: TextIO, name: str, separator: str, start: int, *, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield the non-empty records from line `start` on, each with its first line's number."""
    first, characters = start, 0

    def lines() -> Iterator[str]:
        nonlocal characters
        for number, line in islice(numbered_lines(text, name), start - 1, None):
            if not strict and number == first > limits.ROW_LINES:
                return  # the search for the header does not read a million empty rows
            characters += len(line)
            if characters > limits.ROW_CHARACTERS:
                raise limits.too_long(f"{name}, line {first}")
            if number - first >= limits.ROW_LINES:
                raise InputError(
                    f"{name}, line {first}: a double quote is not closed "
                    f"within {limits.ROW_LINES:,} lines"
                )
            if separator == "\t" and number == first:
                line = _CELL_WITH_QUOTATION.sub(lambda m: '"' + m[0].replace('"', '""') + '"', line)
            yield line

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


# The header, in CSV and in workbooks


class Header(NamedTuple):
    position: int  # its index among the records
    expected: int  # how many of the expected names it has
    width: int  # how many of its cells are filled


def find_header(records: Sequence[Cells], expect: Collection[str]) -> Header | None:
    """Return the first record with the most expected names. A title of one cell loses a tie."""
    rows = [
        Header(position, count_expected(cells, expect), width)
        for position, cells in enumerate(records)
        if (width := sum(not is_empty(cell) for cell in cells))
    ]
    return max(rows, key=lambda row: (row.expected, row.width > 1), default=None)


def table_rows(records: Iterator[tuple[str, Cells]]) -> Iterator[Row]:
    """Yield a Row for each `(where, cells)` after the first, which is the header."""
    names = _column_names(*next(records))
    # Columns before the first name are a margin or a data frame's index.
    margin = next(column for column, name in enumerate(names) if name)
    for where, cells in records:
        fields = dict.fromkeys(filter(None, names))
        for column, cell in enumerate(cells[margin:], margin):
            if column < len(names) and names[column]:
                fields[names[column]] = _unescaped(cell)
            elif not is_empty(cell):
                raise InputError(
                    f"{where}: {str(cell)[:40]!r} stands in column {column + 1}, "
                    "which has no name in the header"
                )
        repeats_header = all(str(cell).strip() == name.strip() for name, cell in fields.items())
        is_rule = all(_MARKDOWN_RULE.fullmatch(str(cell)) for cell in fields.values())
        if not (repeats_header or is_rule):
            yield Row(where, fields)


def _column_names(where: str, cells: Cells) -> list[str]:
    names = ["" if is_empty(cell) else _unescaped(str(cell)) for cell in cells]
    seen = set()
    for name in filter(None, names):
        key = fold(name) or name
        if key in seen:
            raise InputError(f"{where}: duplicate column {name.strip()!r}")
        seen.add(key)
    return names


# Text in cells


def escaped(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula or an error."""
    return f"'{text}" if _FORMULA.match(text) else text


def _unescaped(cell: Any) -> Any:
    is_escaped = isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell)
    return cell[1:] if is_escaped else cell


def unpacked(value: Any, what: str) -> Any:
    """Parse a list that JSON, pandas or NumPy wrote into a cell. Return other values unchanged."""
    if not (isinstance(value, str) and _LIST_START.match(value)):
        return value
    try:
        return parse_json(value, what)
    except InputError:
        if len(value) > _MAX_PYTHON_LIST or (found := _python_list(value.strip())) is None:
            raise
        return found


def _python_list(cell: str) -> list[Any] | None:
    if _LIST_OF_STRINGS.fullmatch(cell):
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
