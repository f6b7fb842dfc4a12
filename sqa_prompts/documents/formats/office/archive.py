"""Open the ZIP archive of an office file, and read its parts within the limits."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from rcd_io.errors import InputError
from rcd_io.limits import PACKING_RATIO, WORKBOOK_BYTES, refuse_above
from sqa_prompts.documents.document import TAGS, UNPACKED_BYTES
from sqa_prompts.documents.formats.tree import Element
from sqa_prompts.documents.formats.xml import parse_xml

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)
_MAIN_PARTS = {
    r"word/document\d?\.xml": ".docx",
    r"xl/workbook\.xml": ".xlsx",
    r"ppt/presentation\.xml": ".pptx",
}
_MEDIA_TYPES = {b"opendocument.text": ".odt", b"opendocument.spreadsheet": ".ods"}


@dataclass
class Used:
    """What has been unpacked from a file and from those inside it. A part counts each time."""

    size: int = 0
    tags: int = 0


class Archive:
    """The parts of an office file. Their names match in either case."""

    def __init__(self, archive: zipfile.ZipFile, used: Used) -> None:
        self._archive, self.used = archive, used
        self._entries = {e.filename.replace("\\", "/").lower(): e for e in archive.infolist()}
        self._links: dict[str, dict[str, tuple[str, str]]] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def matching(self, pattern: str) -> list[str]:
        return [name for name in self._entries if re.fullmatch(pattern, name)]

    def size(self, name: str) -> int:
        """Return the unpacked size of a part, or 0 if it is missing."""
        return self._entries[name.lower()].file_size if name in self else 0

    def read(self, name: str) -> bytes:
        """Return a part, or nothing if it is missing."""
        if not (size := self.size(name)):
            return b""
        entry = self._entries[name.lower()]
        refuse_above(size, UNPACKED_BYTES, "bytes when unpacked")
        if size > 1_000_000:
            ratio = size // max(entry.compress_size, 1)
            refuse_above(ratio, PACKING_RATIO, "times its packed size when unpacked")
        self.used.size += size
        refuse_above(self.used.size, WORKBOOK_BYTES, "bytes when unpacked")
        with self._archive.open(entry) as part:
            return part.read(size)

    def open(self, name: str) -> BinaryIO:
        """Open a picture. The caller must limit how much of it is read."""
        return self._archive.open(self._entries[name.lower()])  # type: ignore[return-value]

    def xml(self, name: str) -> Element | None:
        """Return an XML part without namespaces, which differ between versions of a format.

        An attribute that refers to another part gets an "r" before its name: `r:id` is "rid".
        """
        if not (raw := self.read(name)):
            return None
        self.used.tags += raw.count(b"<")
        refuse_above(self.used.tags, TAGS, "tags")
        root = parse_xml(raw)
        for element in root.iter("*"):
            element.tag = element.tag.rpartition("}")[2]
            if attributes := element.items():
                element.attrib.clear()
                for key, text in attributes:
                    space, _, key = key.rpartition("}")
                    if not key.startswith("rsid"):
                        element.set(f"r{key}" if space.endswith("relationships") else key, text)
        return root

    def link(self, part: str, name: str | None) -> str:
        """Return the part that a relationship of `part` points to, or "" if it is elsewhere."""
        return self._relationships(part).get(name or "", ("", ""))[1]

    def linked(self, part: str, kind: str) -> list[str]:
        """Return the parts that `part` has relationships of this kind with, such as "styles"."""
        return [target for own, target in self._relationships(part).values() if own == kind]

    def _relationships(self, part: str) -> dict[str, tuple[str, str]]:
        if part not in self._links:
            folder, name = posixpath.split(part)
            root = self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
            links = self._links[part] = {}
            for link in () if root is None else root:
                target = posixpath.join("/", folder, unquote(link.get("Target", "")))
                if link.get("TargetMode") != "External":
                    kind = link.get("Type", "").rpartition("/")[2]
                    links[link.get("Id")] = kind, posixpath.normpath(target).lstrip("/")
        return self._links[part]

    def main_part(self, suffix: str) -> str:
        """Return the name of the main part of a ".docx", ".xlsx" or ".pptx" file, or ""."""
        pattern = next(pattern for pattern, own in _MAIN_PARTS.items() if own == suffix)
        return next(iter(self.matching(pattern)), "")


@contextmanager
def open_archive(file: Path | BinaryIO, what: str, used: Used | None = None) -> Iterator[Archive]:
    """Give the file's parts. `what` names the format in the message about a broken file."""
    try:
        with zipfile.ZipFile(file) as archive:
            yield Archive(archive, used or Used())
    except RecursionError:
        raise
    except ZIP_ERRORS:
        raise InputError(f"broken, or not {what}") from None


def packed_suffix(path: Path) -> str | None:
    """Return the usual extension of the office file in a ZIP archive, or None if it holds none."""
    try:
        with open_archive(path, "an archive") as archive:
            media_type = archive.read("mimetype")
            found = [suffix for name, suffix in _MEDIA_TYPES.items() if name in media_type]
            found += [suffix for suffix in _MAIN_PARTS.values() if archive.main_part(suffix)]
    except InputError:
        return None
    return found[0] if found else None
