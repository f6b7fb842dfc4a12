"""Rows of the one sheet in a workbook that holds the table."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from typing import Any, BinaryIO

import openpyxl

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.row import Row
from rcd_io.table import Header, find_header, table_rows
from rcd_io.xlsx_cells import sheet_records
from rcd_io.xlsx_parts import measure_workbook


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
