"""Rows of CSV or TSV, whichever separator the file uses."""

import csv
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import TextIO

from rcd_io import limits
from rcd_io.cells import text_or_error
from rcd_io.errors import InputError
from rcd_io.row import Row
from rcd_io.source import numbered_lines, too_long
from rcd_io.table import find_header, table_rows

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
