"""What CSV and spreadsheets share: finding the header, and naming the cells under it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rcd_io.cells import unescaped
from rcd_io.errors import InputError
from rcd_io.row import Row, count_expected, fold, is_empty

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
