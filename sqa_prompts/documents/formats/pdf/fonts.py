"""Work out which characters a PDF font shows, where PDFium cannot tell or is misled.

A glyph that stays unknown is written as a private character that keeps its code. `scans` reads such
words by OCR.
"""

import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import pypdfium2

from rcd_io.runs import in_font, is_symbol_font

_FIRST_UNKNOWN = 0xF0000  # added to a glyph's code
UNKNOWN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\U000f0000-\U000fffff]")
_DINGBATS = re.compile("dingbat|wingdings|webdings|symbols|awesome|icon", re.IGNORECASE)
_TICKS = "☐☑☒✓✔✗✘"
_DECODED = re.compile("([µ×÷¬ƒ•…])")  # no table may take these for codes of the Symbol font
_SYMBOL_CODES = re.compile("[A-Za-z£¥³¹º»]+")
_MAX_DEPTH = 4  # of form objects inside each other


def from_font(text: str, font: str) -> str:
    """Return the characters that the font shows, if it is a font of symbols."""
    family, is_dingbats = _family(font)
    if family == "OpenSymbol":  # LibreOffice draws Symbol with it, and keeps the typed letters
        return _SYMBOL_CODES.sub(lambda codes: in_font(codes[0], "Symbol"), text)
    if not (family or is_dingbats):
        return text
    parts = _DECODED.split(text) if family else ["", text]
    shown = "".join(part if at % 2 else in_font(part, family) for at, part in enumerate(parts))
    is_picture = is_dingbats and len(text) == 1 and (text < "\u0100" or UNKNOWN.match(text))
    return "•" if is_picture and shown not in _TICKS else shown


@cache
def _family(font: str) -> tuple[str, bool]:
    """Return the font's name if it is a symbol font with a table, and whether it has pictures."""
    name = re.sub(r"^[A-Z]{6}\+|[-,].*", "", font)
    if name.startswith("StandardSym"):
        return "Symbol", False
    is_known = name == "OpenSymbol" or is_symbol_font(name)
    return name if is_known else "", bool(_DINGBATS.search(font))


def private_signs(text: str, starts_line: bool) -> str:
    """Return the usual meaning of the private characters that stand for a symbol font's codes."""
    shown = re.sub("[\uf020-\uf0ff]", lambda sign: in_font(sign[0], None), text)
    is_mark = len(text) == 1 and "\ue000" <= text < "\uf700" and shown not in _TICKS
    return "•" if is_mark and (starts_line or UNKNOWN.match(shown)) else shown


def as_codes(text: str) -> str:
    """Return the text with each unknown glyph's code taken as its character."""
    return "".join(chr(ord(c) - _FIRST_UNKNOWN) if ord(c) >= _FIRST_UNKNOWN else c for c in text)


def name_glyphs(source: Any, number: int, glyphs: list[tuple[str, int]]) -> list[str]:
    """Return the text of each (font, code) on a page, from the glyph's name if it has one."""
    names = _glyph_texts(source, number)
    return [
        next(iter(texts))
        if len(texts := names.get((font.rpartition("+")[2], code), ())) == 1 and "" not in texts
        else chr(_FIRST_UNKNOWN + min(code, 0xFFFD))
        for font, code in glyphs
    ]


def _glyph_texts(source: Any, number: int) -> dict[tuple[str, int], set[str]]:
    """Return what the names in the page's encodings stand for, such as "ffi" for f_f_i."""
    # PDFium does not give the names. These libraries are slow to import, and seldom needed.
    import pypdf
    from fontTools.agl import toUnicode

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    texts = defaultdict(set)
    try:
        copy = pypdf.PdfReader(_saved_alone(source, number))
        for font in _fonts(copy.pages[0], _MAX_DEPTH, set()):
            name, code = str(_entry(font, "/BaseFont") or "/")[1:].rpartition("+")[2], 0
            for item in _entry(_entry(font, "/Encoding"), "/Differences") or ():
                if isinstance(item, int):
                    code = item
                else:
                    texts[name, code].add(toUnicode(str(item)[1:]))
                    code += 1
    except (pypdf.errors.PyPdfError, pypdfium2.PdfiumError, LookupError, TypeError, ValueError):
        return {}
    return texts


def _saved_alone(source: Any, number: int) -> io.BytesIO:
    """Return a file of this page alone, which PDFium has decrypted and repaired."""
    copy, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    try:
        copy.import_pages(source, [number - 1])
        copy.save(saved)
    finally:
        copy.close()
    return saved


def _fonts(holder: Any, depth: int, seen: set[int]) -> Iterator[Any]:
    resources = _entry(holder, "/Resources")
    if not depth or id(resources) in seen:
        return
    seen.add(id(resources))
    fonts, forms = _entry(resources, "/Font"), _entry(resources, "/XObject")
    yield from (_entry(fonts, name) for name in fonts or ())
    for name in forms or ():
        yield from _fonts(_entry(forms, name), depth - 1, seen)


def _entry(holder: Any, key: str) -> Any:
    # Indexing follows references to other objects, which `get` does not.
    return holder[key] if isinstance(holder, dict) and key in holder else None
