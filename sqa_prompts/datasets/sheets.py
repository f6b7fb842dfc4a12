"""Writing rows as xlsx, CSV or JSONL for a person to review. No text becomes a formula."""

import csv
import errno
import io
import json
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from rcd_io.files import atomic_file
from rcd_io.tables import escaped

_MAX_COLUMN_WIDTH = 48  # characters
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_sheet(rows: Sequence[Mapping[str, Any]], path: Path, ticked: Collection[str]) -> None:
    """Write `rows` in the format of the suffix. In xlsx, the `ticked` columns offer yes and no."""
    require_sheet_name(path)
    if path.suffix.lower() == ".jsonl":
        with atomic_file(path) as file:
            file.writelines(json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in rows)
        return
    table = [list(rows[0]), *([*map(_flattened, row.values())] for row in rows)]
    if path.suffix.lower() == ".csv":
        write_csv(table, path)
    else:
        _write_xlsx(table, path, ticked)


def require_sheet_name(path: Path) -> None:
    """Raise InputError unless `write_sheet` can write a file of this name."""
    if path.suffix.lower() not in (".xlsx", ".csv", ".jsonl") or path.is_dir():
        raise InputError(f"{path}: name a file that ends in .xlsx, .csv or .jsonl")


def write_csv(rows: Iterable[list[Any]], path: Path) -> None:
    """Write a CSV file that Excel opens correctly."""
    with atomic_file(path) as file:
        # Excel needs the byte-order mark. The quotes keep a semicolon from starting a new cell.
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([*map(_csv_cell, row)] for row in rows)
        text.detach()


def _write_xlsx(table: Sequence[Sequence[Any]], path: Path, ticked: Collection[str]) -> None:
    # These are slow to import, and most commands write no workbook.
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    wrapped, yellow = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF6D5")
    workbook = Workbook()
    sheet = workbook.active
    for number, values in enumerate(zip(*table, strict=True), 1):
        texts = [_xlsx_cell(value) for value in values]
        for row, text in enumerate(texts, 1):
            cell = sheet.cell(row, number, text or None)
            # The type keeps "=1+1" as text now, and the format does so after the cell is edited.
            cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
            if values[0] in ticked:
                cell.fill = yellow
        head = sheet.cell(1, number)
        head.font, letter = Font(bold=True), head.column_letter
        sheet.column_dimensions[letter].width = min(max(map(len, texts)) + 4, _MAX_COLUMN_WIDTH)
        if values[0] in ticked:
            sheet.add_data_validation(choice := DataValidation("list", '"yes,no"'))
            choice.add(f"{letter}2:{letter}{len(table)}")
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    with atomic_file(path) as file:
        # Save to memory first: a zip file that meets a full disk prints a traceback when freed.
        try:
            workbook.save(packed := io.BytesIO())
        except SerialisationError as error:  # "IO_ENOSPC", from a sheet's temporary file
            code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
            raise OSError(code, os.strerror(code), str(path)) from error
        file.write(packed.getbuffer())


def _flattened(value: Any) -> Any:
    """Return a flag or a list as text that `load_dataset` reads back."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        is_plain = len(value) == 1 and not value[0].lstrip().startswith("[")
        return value[0] if is_plain else json.dumps(value, ensure_ascii=False)
    return value


def _csv_cell(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), 6)
    return escaped(value.encode(errors="replace").decode()) if isinstance(value, str) else value


def _xlsx_cell(value: Any) -> str:
    text = "" if value is None else str(value).encode(errors="replace").decode()
    text = _NOT_IN_XML.sub(" ", text)
    # A text cell needs no escape, but the reader would remove the text's own apostrophe in "'=1".
    return escaped(text) if text.startswith("'") else text
