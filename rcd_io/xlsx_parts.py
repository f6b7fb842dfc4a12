"""A workbook's XML, measured before it is built so that no file can exhaust memory."""

import os
import zipfile
from contextlib import suppress
from typing import IO, Any, BinaryIO
from xml.parsers import expat

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.source import too_deep

# These are built whole, at a hundred times the cost of a cell. All else is streamed or unread.
_BUILT = ("styleSheet", "workbook", "Types", "Relationships")


def measure_workbook(file: BinaryIO, name: str) -> None:
    plausible = max(limits.ROW_CHARACTERS, file.seek(0, os.SEEK_END) * limits.PACKING_RATIO)
    with zipfile.ZipFile(file) as archive:
        # The sizes can be trusted, since zipfile never unpacks more than an entry declares.
        size = sum(entry.file_size for entry in archive.infolist())
        if size > min(plausible, limits.WORKBOOK_BYTES):
            raise InputError(f"{name}: unpacks to {size:,} bytes, past the limit; save it as CSV")
        _refuse_other_archives(archive.namelist(), name)
        elements = 0
        for entry in archive.infolist():
            with archive.open(entry) as part:
                elements = _count_elements(part, elements, name)


def _refuse_other_archives(entries: list[str], name: str) -> None:
    if any(entry.startswith("word/") for entry in entries):
        kind = "a Word document"
    elif "xl/workbook.bin" in entries:
        kind = "a binary .xlsb workbook"
    elif "[Content_Types].xml" not in entries:
        kind = "an OpenDocument file" if "mimetype" in entries else "a zip archive"
    else:
        return
    raise InputError(f"{name}: this is {kind}; save it as CSV, JSONL or plain xlsx")


def _count_elements(part: IO[bytes], count: int, name: str) -> int:
    """`count` and the elements of this part."""
    most, what = limits.WORKBOOK_ELEMENTS, (limits.WORKBOOK_ELEMENTS, "XML elements")
    depth = cells = 0

    def start(tag: str, _: Any) -> None:
        nonlocal count, depth, cells, most, what
        tag = tag.rpartition(":")[2]
        if not depth and tag in _BUILT and count + limits.STYLE_ELEMENTS < most:
            most, what = count + limits.STYLE_ELEMENTS, (limits.STYLE_ELEMENTS, "styles or names")
        count, depth = count + 1, depth + 1
        cells = 0 if depth < 4 else cells + (depth == 4 and tag == "c")
        if count > most:
            limits.refuse_above(count, *what, name)
        if cells > limits.COLUMNS:
            limits.refuse_above(cells, limits.COLUMNS, "columns", name)
        if depth > limits.DEPTH:
            raise too_deep(name)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def entity(*_: Any) -> None:
        raise InputError(f"{name}: declares XML entities, which are not expanded")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = entity
    with suppress(expat.ExpatError):  # a picture; broken XML is met again if it is needed
        while chunk := part.read(1 << 20):
            parser.Parse(chunk)
    return count
