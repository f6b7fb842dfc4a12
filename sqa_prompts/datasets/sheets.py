"""Rows written for a person to open in a spreadsheet. No text becomes a formula."""

import csv
import io
import json
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rcd_io.atomic import atomic_file
from rcd_io.cells import escaped
from rcd_io.errors import InputError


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
        from sqa_prompts.datasets.workbook import write_workbook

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
