"""The cells of an Excel workbook, without what is struck through. Rows and documents share it.

This uses openpyxl because it gives each cell's font, number format and error value. python-calamine
is faster, but it reads 85% as 0.85, #N/A as an empty cell, and struck text as live.
"""

import io
import os
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import IO, Any, BinaryIO, NamedTuple
from xml.etree.ElementTree import Element, iterparse
from xml.parsers import expat

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from rcd_io import limits
from rcd_io.conditions import Area, Condition, read_condition
from rcd_io.errors import InputError
from rcd_io.records import ErrorCell
from rcd_io.runs import Run, in_font, join

# openpyxl loads the parts with these root tags whole, at about 100 times the cost of a cell
# for each element. It streams or ignores all other parts.
_LOADED_WHOLE = ("styleSheet", "workbook", "Types", "Relationships")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/")
_STALE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_SHIFTS = {"superscript": 1, "subscript": -1}
_CONDITIONS = 1_000  # conditional formats that strike text, in one sheet


class Cell(NamedTuple):
    value: Any  # None if all of it is struck through
    number_format: str = "General"
    bold: bool = False
    struck: str = ""  # the cell's text, if all of it is struck through
    white: bool = False  # in white type, with no fill of its own


class Sheet:
    """A visible sheet. Rows count from 1, and columns from 0."""

    def __init__(self, source: Any, name: str, is_stale: bool) -> None:
        self._source, self._is_stale = source, is_stale
        self.title: str = source.title
        self.part: str = source._worksheet_path
        self.place = f"{name}{', ' if name else ''}sheet {self.title!r}"
        # `scan` sets the rest.
        self.filled = 0  # cells
        self.merged: list[Area] = []
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.folded = False  # a filter or a closed group may be what hides them
        self.tinted = False  # a table's style, a condition or a picture may colour its cells
        self.uncomputed: list[str] = []  # cells whose formula has no saved result
        self.undecided: list[str] = []  # conditions for striking text that cannot be evaluated
        self._conditions: list[Condition] = []

    def scan(self) -> None:
        """Read what openpyxl's read-only mode leaves out. Most of it is stored after the cells."""
        number = 0
        with self._source._get_source() as xml:
            for _, element in iterparse(xml):
                tag = element.tag.rpartition("}")[2]
                self.tinted |= tag in ("tablePart", "conditionalFormatting", "picture")
                if tag == "c":
                    self.filled += len(element) > 0
                    self._check_formula(element)
                elif tag in ("row", "col"):
                    number = int(float(element.get("r", number + (tag == "row"))))
                    self._note_hidden(element, number if tag == "row" else None)
                    element.clear()
                elif tag == "mergeCell":
                    self.merged.append(_area(element.get("ref")))
                elif tag == "filterColumn":
                    self.folded = True
                elif tag == "conditionalFormatting":
                    self._note_conditions(element)

    def _check_formula(self, cell: Element) -> None:
        if cell.find("{*}f") is not None:
            saved = cell.findtext("{*}v")
            # Libraries that cannot compute save nothing, or a 0 and a request to compute again.
            if (not saved and cell.get("t") != "str") or (saved == "0" and self._is_stale):
                self.uncomputed.append(cell.get("r", ""))

    def _note_hidden(self, line: Element, row: int | None) -> None:
        size = line.get("ht" if row else "width", "1")
        if line.get("hidden") in ("1", "true") or not float(size):
            self.folded |= line.get("outlineLevel", "0") != "0"
            if row:
                self.hidden_rows.add(row)
            elif (first := int(line.get("min", 1)) - 1) not in self.hidden_columns:
                last = min(int(line.get("max", 1)), limits.COLUMNS)
                self.hidden_columns.update(range(max(first, 0), last))

    def _note_conditions(self, formatting: Element) -> None:
        styles = self._source.parent._differential_styles.styles
        for rule in formatting.iterfind("{*}cfRule"):
            if rule.get("dxfId") is None:  # Excel 2010's form, for conditions on other sheets
                strike = rule.find("{*}dxf/{*}font/{*}strike")
                if strike is not None and strike.get("val") not in ("0", "false"):
                    self.undecided.append(rule.findtext("{*}f", ""))
            elif getattr(styles[int(rule.attrib["dxfId"])].font, "strike", False):
                areas = [_area(each) for each in formatting.get("sqref", "").split()]
                formula = rule.findtext("{*}formula", "")
                if condition := read_condition(rule.attrib, formula, areas):
                    self._conditions += [condition._replace(area=area) for area in areas]
                else:
                    self.undecided.append(formula or rule.get("type", ""))
        limits.refuse_above(len(self._conditions), _CONDITIONS, "conditional formats", self.place)

    def rows(self) -> Iterator[tuple[int, dict[int, Cell]]]:
        """Yield each row's number, and its filled cells by column. Hidden ones are included."""
        book, seen, characters = self._source.parent, 0, 0
        uncomputed = defaultdict(set)
        for area in map(_area, filter(None, self.uncomputed)):
            uncomputed[area.top].add(area.left)
        with self._source._get_source() as xml:
            # `iter_rows` would drop the fonts of text that is stored in the sheet itself.
            parser = WorkSheetParser(
                xml,
                self._source._shared_strings,
                data_only=True,
                epoch=book.epoch,
                date_formats=book._date_formats,
                timedelta_formats=book._timedelta_formats,
                rich_text=True,
            )
            for number, stored in parser.parse():
                parser.row_dimensions.clear()
                seen += max((each["column"] for each in stored), default=0) + 1
                limits.refuse_above(seen, limits.CELLS, "cells", self.place)
                limits.refuse_above(number, limits.SHEET_ROWS, "rows", self.place)
                filled = {
                    each["column"] - 1: ReadOnlyCell(self._source, **each)
                    for each in stored
                    if each["value"] is not None
                    and each["column"] - 1 not in uncomputed.get(number, ())
                }
                # A workbook stores a repeated text once, so the file's size does not bound this.
                characters += sum(len(str(cell.value)) for cell in filled.values())
                limits.refuse_above(characters, limits.HELD_BYTES, "characters", self.place)
                if filled:
                    yield number, self._live_cells(number, filled)

    def _live_cells(self, number: int, filled: dict[int, Any]) -> dict[int, Cell]:
        values = {column: cell.value for column, cell in filled.items()}
        conditions = [c for c in self._conditions if c.area.top <= number <= c.area.bottom]
        return {
            column: _live(cell, any(each.holds(values, column) for each in conditions))
            for column, cell in filled.items()
        }


def _area(reference: str | None) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area(
        top or 1, bottom or limits.SHEET_ROWS, (left or 1) - 1, (right or limits.COLUMNS) - 1
    )


def _live(cell: Any, is_struck: bool) -> Cell:
    """Return a cell without its struck text. A run with a font of its own ignores the cell's."""
    value, font, border = cell.value, cell.font, cell.border
    is_crossed = border.diagonalUp and border.diagonalDown  # one diagonal only divides a header
    is_struck |= bool(is_crossed and getattr(border.diagonal, "style", None))
    if cell.data_type == "e":
        value = ErrorCell(value)
    if cell.data_type == "s":
        runs = []
        for part in value if isinstance(value, CellRichText) else [value]:
            own = font if isinstance(part, str) else part.font
            name = font.name if own is font else own.rFont
            text = re.sub(r"\r\n?", "\n", unescape(str(part)))
            if not (own.strike or is_struck):
                shift = _SHIFTS.get(own.vertAlign, 0)
                runs.append(Run(in_font(text, name), shift=shift, underlined=bool(own.u)))
        value = join(runs)
        # Authors often miss the full stop when they select the text to strike.
        is_struck = not re.search(r"[^\s.,;:]", value) and value != str(cell.value)
    elif font.strike:
        is_struck = True
    if is_struck:
        return Cell(None, struck=str(cell.value).strip())
    is_plain = not isinstance(cell.value, CellRichText) and "[" not in cell.number_format
    is_white = is_plain and _is_white(font.color) and not getattr(cell.fill, "fill_type", True)
    return Cell(value, cell.number_format, bool(font.b), white=is_white)


def _is_white(colour: Any) -> bool:
    if colour is None or colour.tint:
        return False
    return (
        colour.value == 0 if colour.type == "theme" else str(colour.value)[2:].upper() == "FFFFFF"
    )


@contextmanager
def open_workbook(file: BinaryIO, name: str) -> Iterator[list[Sheet]]:
    """Give the visible sheets. Any failure in reading them becomes an InputError."""
    try:
        _check_size(file, name)
        with zipfile.ZipFile(file) as archive:
            has_main = "xl/workbook.xml" in archive.namelist()
            main = archive.read("xl/workbook.xml") if has_main else b""
            usual = _from_strict(archive) if _STRICT.search(main) else file
        with warnings.catch_warnings(action="ignore"):  # about styles that openpyxl lacks
            book = openpyxl.load_workbook(
                usual, read_only=True, data_only=True, keep_links=False, rich_text=True
            )
        with closing(book):
            # openpyxl skips a sheet whose part is missing.
            if len(book.sheetnames) < len(re.findall(rb"<(?:\w+:)?sheet\s[^>]*:id=", main)):
                raise InputError(f"{name}: broken: a sheet is missing from the file")
            shown = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            yield [Sheet(sheet, name, bool(_STALE.search(main))) for sheet in shown]
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parsers and openpyxl share no error class
        raise InputError(
            f"{name}: not a readable xlsx workbook ({error.__cause__ or error}); "
            "save it as CSV, JSONL or xlsx"
        ) from error


def _from_strict(archive: zipfile.ZipFile) -> BinaryIO:
    """Copy a Strict Open XML workbook with the usual namespaces, the only ones openpyxl knows."""
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as usual:
        for name in archive.namelist():
            part = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name))
            usual.writestr(name, part.replace(b' conformance="strict"', b""))
    return copy


def _check_size(file: BinaryIO, name: str) -> None:
    """Refuse a workbook that could exhaust memory, before openpyxl loads it."""
    plausible = max(limits.ROW_CHARACTERS, file.seek(0, os.SEEK_END) * limits.PACKING_RATIO)
    with zipfile.ZipFile(file) as archive:
        # The sizes can be trusted, since zipfile never unpacks more than an entry declares.
        size = sum(entry.file_size for entry in archive.infolist())
        if size > min(plausible, limits.WORKBOOK_BYTES):
            raise InputError(f"{name}: unpacks to {size:,} bytes, past the limit; save it as CSV")
        elements = 0
        for entry in archive.infolist():
            with archive.open(entry) as part:
                elements = _count_elements(part, elements, name)


def _count_elements(part: IO[bytes], before: int, name: str) -> int:
    """Return `before` plus the number of XML elements in `part`, within the limits."""
    count, depth, cells = before, 0, 0
    is_loaded_whole = False

    def start(tag: str, _: Any) -> None:
        nonlocal count, depth, cells, is_loaded_whole
        tag = tag.rpartition(":")[2]
        if not depth:
            is_loaded_whole = tag in _LOADED_WHOLE
        count, depth = count + 1, depth + 1
        cells = 0 if depth < 4 else cells + (depth == 4 and tag == "c")  # in the current row
        if is_loaded_whole:
            limits.refuse_above(count - before, limits.STYLE_ELEMENTS, "styles or names", name)
        limits.refuse_above(count, limits.WORKBOOK_ELEMENTS, "XML elements", name)
        limits.refuse_above(cells, limits.COLUMNS, "columns", name)
        if depth > limits.DEPTH:
            raise limits.too_deep(name)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def entity(*_: Any) -> None:
        raise InputError(f"{name}: declares XML entities, which are not expanded")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = entity
    with suppress(expat.ExpatError):  # a picture, or broken XML that openpyxl reports if needed
        while chunk := part.read(1 << 20):
            parser.Parse(chunk)
    return count
