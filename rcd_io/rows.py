"""The one reader of files that hold rows."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.files import as_text, open_bytes
from rcd_io.records import Row, is_empty, json_line_rows
from rcd_io.tables import csv_rows
from rcd_io.text import whole_text

__all__ = ["Row", "read_rows"]

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "rich text (RTF)",
    b"SQLite f": "an SQLite database",
}
_JSON_LINES = (".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{\]])')


def read_rows(
    path: str | os.PathLike[str], *, expect: Collection[str] = (), streamed: bool = False
) -> Iterator[Row]:
    """The rows of a JSONL, JSON, YAML, CSV, TSV or xlsx file, without the empty ones.

    `expect` holds column names, any of which tells the header from a title above it, the table
    from a cover sheet, and a lone row from an object that holds the rows.
    With `streamed`, the caller keeps no rows, so the file may be far larger.
    """
    name, rows, cells = str(path), 0, 0
    with open_bytes(Path(path), limits.STREAMED_BYTES if streamed else limits.HELD_BYTES) as file:
        for row in _rows(file, name, Path(path).suffix.lower(), expect):
            if not all(map(is_empty, row.fields.values())):
                rows, cells = rows + 1, cells + len(row.fields)
                if not streamed:
                    limits.refuse_above(rows, limits.HELD_ROWS, "rows", name)
                    limits.refuse_above(cells, limits.CELLS, "cells", name)
                yield row
    if not rows:
        raise InputError(f"{path}: holds no rows")


def _rows(file: BinaryIO, name: str, suffix: str, expect: Collection[str]) -> Iterator[Row]:
    magic = file.read(8)
    file.seek(0)
    for start, kind in _OTHER_FORMATS.items():
        if magic.startswith(start):
            raise InputError(f"{name}: this is {kind}; save it as CSV, JSONL or plain xlsx")
    if magic.startswith(b"PK\x03\x04"):
        from rcd_io.tables import xlsx_rows

        yield from xlsx_rows(file, name, expect)
    elif suffix in (".yaml", ".yml"):
        from rcd_io.records import yaml_rows

        yield from yaml_rows(whole_text(file, name), name, expect)
    else:
        with as_text(file, name) as text:
            yield from _text_rows(text, name, suffix, expect)


def _text_rows(text: TextIO, name: str, suffix: str, expect: Collection[str]) -> Iterator[Row]:
    head = text.read(4096)
    if head.lstrip().startswith("```"):
        raise InputError(f"{name}: remove the Markdown fence (```) around the rows")
    if suffix not in (".json", *_JSON_LINES) and not _JSON_START.match(head):
        return csv_rows(text, name, expect)
    # Each kind of JSON is often saved under the other's name.
    if suffix in _JSON_LINES and not head.lstrip().startswith(("[", "{\n")):
        return json_line_rows(text, name)
    from rcd_io.records import json_rows

    return json_rows(text, name, expect)
