"""Rows written for a person to open in a spreadsheet. No text becomes a formula."""

import csv
import errno
import io
import json
import math
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from rcd_io.errors import InputError
from rcd_io.files import atomic_file
from rcd_io.tables import escaped

# A table as an xlsx workbook that is laid out for reading and ticking.

_WIDEST = 48  # characters
_WRAPPED, _TO_FILL = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF6D5")


def write_workbook(table: Sequence[Sequence[Any]], path: Path, ticked: Collection[str]) -> None:
    workbook = Workbook()
    sheet = workbook.active
    for number, values in enumerate(zip(*table, strict=True), 1):
        texts = [_storable(value) for value in values]
        for row, text in enumerate(texts, 1):
            cell = sheet.cell(row, number, text or None)
            # The type stops "=1+1" now, and the format stops it when the cell is edited.
            cell.data_type, cell.number_format, cell.alignment = "s", "@", _WRAPPED
            if values[0] in ticked:
                cell.fill = _TO_FILL
        head = sheet.cell(1, number)
        head.font, letter = Font(bold=True), head.column_letter
        sheet.column_dimensions[letter].width = min(max(map(len, texts)) + 4, _WIDEST)
        if values[0] in ticked:
            sheet.add_data_validation(choice := DataValidation("list", '"yes,no"'))
            choice.add(f"{letter}2:{letter}{len(table)}")
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    with atomic_file(path) as file:
        # In memory first: a zip file that meets a full disk prints a traceback when collected.
        try:
            workbook.save(packed := io.BytesIO())
        except SerialisationError as error:  # "IO_ENOSPC", from a sheet's temporary file
            code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
            raise OSError(code, os.strerror(code), str(path)) from error
        file.write(packed.getbuffer())


def _storable(value: Any) -> str:
    text = "" if value is None else str(value).encode(errors="replace").decode()
    text = ILLEGAL_CHARACTERS_RE.sub(" ", text).replace("\ufffe", " ").replace("\uffff", " ")
    # A typed cell needs no apostrophe, but the reader would take one of the text's own for it.
    return escaped(text) if text.startswith("'") else text


def require_sheet_name(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv", ".jsonl") or path.is_dir():
        raise InputError(f"{path}: name a file that ends in .xlsx, .csv or .jsonl")


def write_sheet(rows: Sequence[Mapping[str, Any]], path: Path, ticked: Collection[str]) -> None:
    """The format follows the ending. The columns named in `ticked` take a yes or a no."""
    require_sheet_name(path)
    if path.suffix.lower() == ".jsonl":
        with atomic_file(path) as file:
            file.writelines(json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in rows)
        return
    table = [list(rows[0]), *([*map(_flat, row.values())] for row in rows)]
    if path.suffix.lower() == ".csv":
        write_csv(table, path)
    else:
        pass

        write_workbook(table, path, ticked)


def write_csv(rows: Iterable[list[Any]], path: Path) -> None:
    with atomic_file(path) as file:
        # Excel needs the byte-order mark; the quotes keep a semicolon from starting a cell.
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([*map(_cell, row)] for row in rows)
        text.detach()


def _flat(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        is_plain = len(value) == 1 and not value[0].lstrip().startswith("[")
        return value[0] if is_plain else json.dumps(value, ensure_ascii=False)
    return value


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), 6)
    return escaped(value.encode(errors="replace").decode()) if isinstance(value, str) else value
