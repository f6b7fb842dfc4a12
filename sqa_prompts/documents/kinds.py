"""A file's format: by its first bytes where they tell, as names are often wrong."""

import re
import zipfile
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.names import name_of

FORMATS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".txt", ".text", ""), "text"),
    ".pdf": "pdf",
    ".docx": "docx",
    ".xml": "xml",
}
_SAVE_AS = "save it as PDF, DOCX, HTML, XML, Markdown or text"
_WEB_PAGE = re.compile(rb"(?:<\?xml[^>]*>\s*)?(?:<!doctype html|<html[\s>])", re.IGNORECASE)


def kind_of(path: Path) -> str:
    """The name of the module under `formats` that reads it."""
    with path.open("rb") as file:
        start = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    # The end of "Rules v1.2" is no suffix.
    named = "text" if path.suffix[1:].isdecimal() else FORMATS.get(path.suffix.lower())
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith(b"PK\x03\x04") and _is_word(path):
        return "docx"
    if start.startswith(b"{\\rtf"):
        raise InputError(f"RTF files are not read; {_SAVE_AS}")
    if _WEB_PAGE.match(start):
        # Read as the document, a login page would pass for a rulebook with no rules.
        if named in ("pdf", "docx"):
            raise InputError("a web page under another name; download it again, or name it .html")
        return "xml" if named == "xml" else "html"
    if named == "text" and start.startswith(b"<?xml"):
        return "xml"
    if not named:
        raise InputError(f"{name_of(path.suffix)} files are not read; {_SAVE_AS}")
    return named


def _is_word(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("word/document") for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return False
