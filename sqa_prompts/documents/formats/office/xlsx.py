"""Read Excel workbooks, CSV and TSV as documents, with the values that a person sees."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rcd_io.conditions import Area
from rcd_io.files import as_text
from rcd_io.records import ErrorCell
from rcd_io.tables import csv_cells
from rcd_io.workbook import Cell, Sheet, open_workbook
from sqa_prompts.documents.document import Block, Content
from sqa_prompts.documents.formats.office.archive import Archive, open_archive
from sqa_prompts.documents.formats.office.drawings import Drawings
from sqa_prompts.documents.formats.office.grids import Line, Placed, Sheets, cell_blocks
from sqa_prompts.documents.formats.office.number_formats import displayed
from sqa_prompts.documents.formats.office.omissions import MARK


def read_xlsx(path: Path) -> Content:
    """Read the visible sheets of an XLSX file."""
    sheets = Sheets()
    with (
        path.open("rb") as file,
        open_archive(path, "an Excel workbook") as archive,
        open_workbook(file, "") as visible,
    ):
        for sheet in visible:
            sheet.scan()
            sheets.count(sheet.filled)
            where = f"on sheet {sheet.title!r}"
            for cell in sheet.uncomputed:
                sheets.omissions.add(None, "a formula with no saved result", f"in {cell} {where}")
            for _ in sheet.undecided:
                what = "a conditional format that may strike rows through"
                sheets.omissions.add(None, what, where)
            if (sheet.hidden_rows or sheet.hidden_columns) and _is_folded(sheet, archive):
                sheets.omissions.add(None, f"cells hidden by a filter or a closed group {where}")
            lines = list(_lines(sheet, sheets))
            sheets.add(sheet.title, lines, _drawn_text(sheet, archive, sheets))
    return sheets.content()


def _is_folded(sheet: Sheet, archive: Archive) -> bool:
    """Return whether cells may be hidden only for the moment, and so may still be live."""
    tables = archive.linked(sheet.part, "table")
    return sheet.folded or any(b"filterColumn" in archive.read(table) for table in tables)


def _lines(sheet: Sheet, sheets: Sheets) -> Iterator[Line]:
    """Yield the visible cells of each visible row."""
    starting: dict[int, dict[int, Area]] = defaultdict(dict)
    for area in sheet.merged:
        starting[area.top][area.left] = area
    merged: dict[int, tuple[Area, Cell]] = {}  # by column
    unseen: set[int] = set()  # the merged cells whose rows have all been hidden so far
    last = 0
    for number, cells in sheet.rows():
        merged = {at: span for at, span in merged.items() if span[0].bottom >= number}
        for at, area in starting.get(number, {}).items():
            if at in cells:
                merged[at] = area, cells[at]
                unseen.add(at)
        if number > last + 1:
            yield []
        last = number
        sheets.count(len(merged.keys() - cells.keys()))
        if number in sheet.hidden_rows:
            continue
        line: Line = []
        for at in sorted(cells.keys() | merged.keys()):
            area, cell = merged[at] if at in merged else (Area(number, number, at, at), cells[at])
            is_covered = bool(line) and at < line[-1].left + line[-1].width
            if is_covered or sheet.hidden_columns.issuperset(range(at, area.right + 1)):
                continue
            text = "" if cell.value is None else displayed(cell.value, cell.number_format)
            if isinstance(cell.value, ErrorCell):
                where = f"in row {number} on sheet {sheet.title!r}"
                sheets.omissions.add(None, "a cell that shows an error", where)
                text = MARK
            continues = at in merged and at not in unseen
            text, struck = ("", text) if cell.white and not sheet.tinted else (text, cell.struck)
            blocks = cell_blocks(text, cell.bold)
            line.append(Placed(blocks, at, area.right - at + 1, continues, struck))
        unseen.clear()
        yield line


def _drawn_text(sheet: Sheet, archive: Archive, sheets: Sheets) -> list[Block]:
    """Return the text of a sheet's text boxes and diagrams, and name its pictures and objects."""
    blocks, where = [], f"on sheet {sheet.title!r}"
    for part in archive.linked(sheet.part, "drawing"):
        if (root := archive.xml(part)) is not None:
            blocks += Drawings(archive, part, sheets.omissions, where=where).read(root)
    for _ in archive.linked(sheet.part, "oleObject") + archive.linked(sheet.part, "package"):
        sheets.omissions.add(None, "an embedded object", where)
    return blocks


def read_csv(path: Path) -> Content:
    """Read a CSV or TSV file as one sheet."""
    sheets, lines = Sheets(), []
    with path.open("rb") as file, as_text(file, str(path)) as text:
        for cells in csv_cells(text, str(path)):
            filled = [(at, cell) for at, cell in enumerate(cells) if cell.strip()]
            sheets.count(len(filled))
            lines.append([Placed(cell_blocks(cell, False), at) for at, cell in filled])
    sheets.add(path.stem, lines)
    return sheets.content()
