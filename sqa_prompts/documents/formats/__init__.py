"""The format readers: each turns a file into blocks.

A reader is a function from a path to a `Content`, listed in `_READERS`. It returns the text that a
person sees, in reading order, with automatic numbers written out and without hidden text, running
headers or footers. It reports what the file says about each block (see `Block`), names the pages
that it cannot read, and raises InputError if the file is broken or exceeds a limit.

Clause numbers, lead-ins and force are worked out later, in the same way for all formats. From the
rest of `documents`, readers import only `document` and `cues`. They share `tables` (rows of cells
to blocks), `tree` (HTML and XML elements to blocks) and `lines` (lines to paragraphs).
"""

import re
from collections.abc import Callable
from pathlib import Path

from rcd_io.errors import InputError, name_of
from rcd_io.limits import refuse_above, refuse_long_sentence
from sqa_prompts.documents.document import BLOCKS, CHARACTERS, PACKED_BYTES, TEXT_BYTES, Content
from sqa_prompts.documents.formats.html import read_html, read_mhtml
from sqa_prompts.documents.formats.markdown import read_markdown
from sqa_prompts.documents.formats.office.archive import packed_suffix
from sqa_prompts.documents.formats.office.docx import read_docx
from sqa_prompts.documents.formats.office.odf import read_odf
from sqa_prompts.documents.formats.office.pptx import read_pptx
from sqa_prompts.documents.formats.office.xlsx import read_csv, read_xlsx
from sqa_prompts.documents.formats.pages import is_image
from sqa_prompts.documents.formats.pdf import read_image, read_pdf
from sqa_prompts.documents.formats.text import read_plain
from sqa_prompts.documents.formats.xml import markup_suffix, read_xml

_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
_READERS: dict[str, Callable[[Path], Content]] = {
    ".pdf": read_pdf,
    ".docx": read_docx,
    ".xlsx": read_xlsx,
    ".pptx": read_pptx,
    ".odt": read_odf,
    ".ods": read_odf,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".html": read_html,
    ".htm": read_html,
    ".xhtml": read_html,
    ".mhtml": read_mhtml,
    ".mht": read_mhtml,
    ".xml": read_xml,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".txt": read_plain,
    ".text": read_plain,
    "": read_plain,
    **dict.fromkeys(_IMAGES, read_image),
}
_PACKED = (*_IMAGES, ".pdf", ".docx", ".xlsx", ".pptx", ".odt", ".ods")
# The container of Office 97-2003, in which later versions also put a file that has a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OLD_OFFICE = {".doc": "DOCX", ".dot": "DOCX", ".xls": "XLSX", ".ppt": "PPTX", ".pps": "PPTX"}
_WEB_PAGE = re.compile(rb"(?:<\?xml[^>]*>\s*)?(?:<!doctype html|<html[\s>])", re.IGNORECASE)
# MIME headers. Confluence's "Export to Word" writes such a file, and names it .doc.
_SAVED_PAGE = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*content-type:\s*multipart/related", re.I)
_SAVE_AS = "save it as PDF, DOCX, XLSX, PPTX, ODT, HTML, XML, Markdown or text"


def read_content(path: Path) -> Content:
    """Read a file with the reader for its format, and enforce the limits on size."""
    size = path.stat().st_size
    if path.is_dir():
        raise InputError("a folder that cannot be read as a document")
    if not path.is_file():
        raise InputError("not a regular file")
    suffix = _true_suffix(path)
    if suffix not in _READERS:
        raise InputError(f"{name_of(path.suffix)} files are not read; {_SAVE_AS}")
    if not size:
        raise InputError("the file is empty")
    refuse_above(size, PACKED_BYTES if suffix in _PACKED else TEXT_BYTES, "bytes")
    content = _READERS[suffix](path)
    refuse_above(len(content.blocks), BLOCKS, "paragraphs")
    refuse_above(sum(len(block.text) for block in content.blocks), CHARACTERS, "characters")
    for block in content.blocks:
        if block.kind != "code":
            refuse_long_sentence(block.text)
    return content


def _true_suffix(path: Path) -> str:
    """Return the extension that the file's first bytes show, or else the one that it has."""
    with path.open("rb") as file:
        start = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    suffix = "" if path.suffix[1:].isdecimal() else path.suffix.lower()  # "Rules v1.2" has none
    if start.startswith(b"%PDF-"):
        return ".pdf"
    if is_image(start):
        return ".png"
    if start.startswith(b"PK\x03\x04") and (packed := packed_suffix(path)):
        return packed
    if start.startswith(_COMPOUND_FILE) and suffix in _OLD_OFFICE:
        raise InputError(f"in the format of Office 97-2003; save it as {_OLD_OFFICE[suffix]}")
    if start.startswith(_COMPOUND_FILE) and suffix.startswith((".do", ".xl", ".pp", ".po")):
        raise InputError(
            "encrypted with a password, or an Office 97-2003 file under a new name; "
            "save a copy in today's format, without a password"
        )
    if start.startswith(b"{\\rtf"):
        raise InputError(f"RTF files are not read; {_SAVE_AS}")
    if _WEB_PAGE.match(start):
        # Usually a failed download. A login page would be read as a rulebook with no rules.
        if suffix in _PACKED:
            raise InputError("a web page under another name; download it again, or name it .html")
        return ".xml" if suffix == ".xml" else ".html"
    if _SAVED_PAGE.match(start) and suffix != ".eml":
        return ".mhtml"
    if _READERS.get(suffix) in (read_plain, read_markdown, read_html):
        found = markup_suffix(path)  # Markdown may be all inside one <div>
        return found if found == ".xml" or (found and suffix in (".txt", "")) else suffix
    return suffix
