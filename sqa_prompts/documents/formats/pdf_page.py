"""What one page of a PDF shows: its words, ruled lines and pictures, upright and from the top."""

import ctypes
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as pdfium

from sqa_prompts.documents import limits
from sqa_prompts.documents.formats.pdf_raised import raised_text
from sqa_prompts.documents.formats.pdf_shapes import Box, Shapes, Upright, box_of, read_shapes

_WORD = re.compile(r"[^\s\x02]+\x02?")  # PDFium gives a hyphen at the end of a line as \x02
_DINGBATS = re.compile(rb"dingbat|wingdings|webdings|symbols", re.IGNORECASE)
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|-medi", re.IGNORECASE)


@dataclass
class Word:
    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool


@dataclass
class Page:
    number: int
    width: float
    height: float
    shapes: Shapes
    words: list[Word] = field(default_factory=list)
    recognised: bool = False  # has the unseen text that OCR lays over a scan


def read_page(source: Any, number: int) -> Page:
    text_page = source.get_textpage()
    raw, count = text_page.raw, text_page.count_chars()
    limits.refuse_above(count, limits.PAGE_CHARACTERS, "characters on a page")
    text = "".join(chr(min(pdfium.FPDFText_GetUnicode(raw, at), 0x10FFFF)) for at in range(count))
    found = [(match, *_pose(raw, match.start())) for match in _WORD.finditer(text)]
    # Text that runs another way than most of the page is a stamp or a watermark.
    angle = next(iter(Counter(a for _, a, _ in found).most_common(1)), (0, 0))[0]
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))

    def turned(x: float, y: float) -> tuple[float, float]:
        return x * cos + y * sin, x * sin - y * cos

    sheet = box_of(turned, *source.get_bbox())
    width, height = sheet.right - sheet.left, sheet.bottom - sheet.top

    def upright(x: float, y: float) -> tuple[float, float]:
        x, y = turned(x, y)
        return x - sheet.left, y - sheet.top

    page = Page(number, width, height, read_shapes(source, upright))
    page.recognised = bool(page.shapes.pictures) and any(
        _is_unseen(raw, match.start()) for match, _, _ in found
    )
    if raised := raised_text(raw, text, upright, lambda at: _pose(raw, at)[1]):
        joined = "".join("^" if at in raised else character for at, character in enumerate(text))
        found = [(match, *_pose(raw, match.start())) for match in _WORD.finditer(joined)]
    for match, direction, size in found:
        if direction == angle and size >= 2:
            shown = "".join(
                raised.get(at, "-" if text[at] == "\xad" and _is_drawn(raw, at) else text[at])
                for at in range(*match.span())
            )
            word = _word(raw, match, shown, size, upright)
            place = (word.left + 1, word.base - 1)
            grounds = (
                page.shapes.grounds if _is_white(raw, match.start()) else [Box(0, 0, width, height)]
            )
            if any(box.holds(*place) for box in grounds):
                page.words.append(word)
    text_page.close()
    return page


def _pose(raw: Any, at: int) -> tuple[int, float]:
    """A character's direction, to five degrees, and its size."""
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(raw, at, matrix)
    angle = 5 * round(math.degrees(math.atan2(matrix.b, matrix.a)) / 5) % 360
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    return angle, abs(pdfium.FPDFText_GetFontSize(raw, at)) * scale


def _word(raw: Any, match: re.Match[str], shown: str, size: float, upright: Upright) -> Word:
    x, y, last = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    pdfium.FPDFText_GetCharOrigin(raw, match.start(), x, y)
    pdfium.FPDFText_GetLooseCharBox(raw, match.end() - 1, last)
    font = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(raw, match.start(), font, len(font), None)
    left, base = upright(x.value, y.value)
    right = box_of(upright, last.left, last.bottom, last.right, last.top).right
    text = shown.replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    is_dingbat = text < "\u0100" and _DINGBATS.search(font.value)
    if len(text) == 1 and (is_dingbat or "\uf000" <= text <= "\uf0ff"):
        text = "•"  # from a font of symbols
    return Word(text, left, max(right, left), base, size, bool(_BOLD.search(font.value)))


def _is_drawn(raw: Any, at: int) -> bool:
    """Some programs write every hyphen as a soft one; a true one within a line has no ink."""
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    pdfium.FPDFText_GetCharBox(raw, at, left, right, bottom, top)
    sides = (abs(right.value - left.value), abs(top.value - bottom.value))
    return min(sides) > 0.1 and max(sides) > 1


def _is_unseen(raw: Any, at: int) -> bool:
    mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(raw, at))
    return bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _is_white(raw: Any, at: int) -> bool:
    colour = [ctypes.c_uint() for _ in range(4)]
    known = pdfium.FPDFText_GetFillColor(raw, at, *colour)
    return bool(known) and min(part.value for part in colour[:3]) > 250
