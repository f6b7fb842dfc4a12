"""A table as an xlsx workbook that is laid out for reading and ticking."""

import errno
import io
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from rcd_io.atomic import atomic_file
from rcd_io.cells import escaped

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
