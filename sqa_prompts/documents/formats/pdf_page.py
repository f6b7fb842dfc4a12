"""Get the visible words, ruled lines and pictures of one PDF page from PDFium.

Coordinates are in points from the top left corner, after the page is rotated so that its text is
upright.
"""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from rcd_io.limits import refuse_above
from sqa_prompts.documents.document import PAGE_CHARACTERS
from sqa_prompts.documents.formats.tree import superscript

_MAX_OBJECTS = 20_000  # a page with more is a drawing, not a table
_WORD = re.compile(r"[^\s\x02]+\x02?")  # PDFium gives a hyphen at the end of a line as \x02
_DINGBATS = re.compile(rb"dingbat|wingdings|webdings|symbols", re.IGNORECASE)
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|-medi", re.IGNORECASE)
# A possible superscript after a digit. PDFium may put a space or a line break before it.
_AFTER_NUMBER = re.compile(r"\d(?=([.,]?)(\s{0,2})([\d+\-−–(n]\S{0,11}))")
# TeX's old fonts have no å or ü, and draw the accent before the vowel.
_ACCENTS = {"¨": "\u0308", "˚": "\u030a", "´": "\u0301"}
_ACCENTED = re.compile(r"([¨˚´])([aeiouyAEIOUYı])")

_Transform = Callable[[float, float], tuple[float, float]]  # from PDF coordinates to ours


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass
class Word:
    text: str
    left: float
    right: float
    base: float  # the y coordinate of its baseline
    size: float
    bold: bool


@dataclass
class Shapes:
    """Everything on a page that is not text."""

    rules: list[Box] = field(default_factory=list)  # horizontal and vertical lines
    pictures: list[Box] = field(default_factory=list)
    backgrounds: list[Box] = field(default_factory=list)  # areas where white text is visible
    paths: int = 0


@dataclass
class Page:
    number: int
    width: float
    height: float
    shapes: Shapes
    words: list[Word] = field(default_factory=list)
    recognised: bool = False  # has the invisible text layer that OCR adds to a scan


def read_page(source: Any, number: int) -> Page:
    """Read a pypdfium2 page, without text that is white, tiny, rotated or off the page."""
    text_page = source.get_textpage()
    raw, count = text_page.raw, text_page.count_chars()
    refuse_above(count, PAGE_CHARACTERS, "characters on a page")
    text = "".join(chr(min(pdfium.FPDFText_GetUnicode(raw, at), 0x10FFFF)) for at in range(count))
    found = [(match, *_angle_and_size(raw, match.start())) for match in _WORD.finditer(text)]
    # Text in a different direction from most of the page is a stamp or a watermark.
    angle = next(iter(Counter(a for _, a, _ in found).most_common(1)), (0, 0))[0]
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))

    def turned(x: float, y: float) -> tuple[float, float]:
        return x * cos + y * sin, x * sin - y * cos

    sheet = _box_of(turned, *source.get_bbox())
    width, height = sheet.right - sheet.left, sheet.bottom - sheet.top

    def upright(x: float, y: float) -> tuple[float, float]:
        x, y = turned(x, y)
        return x - sheet.left, y - sheet.top

    page = Page(number, width, height, _read_shapes(source, upright))
    page.recognised = bool(page.shapes.pictures) and any(
        _is_invisible(raw, match.start()) for match, _, _ in found
    )
    if raised := _superscripts(raw, text, upright, lambda at: _angle_and_size(raw, at)[1]):
        joined = "".join("^" if at in raised else character for at, character in enumerate(text))
        found = [(match, *_angle_and_size(raw, match.start())) for match in _WORD.finditer(joined)]
    for match, direction, size in found:
        if direction == angle and size >= 2:
            shown = "".join(
                raised.get(at, "-" if text[at] == "\xad" and _is_drawn(raw, at) else text[at])
                for at in range(*match.span())
            )
            word = _word(raw, match, shown, size, upright)
            is_white = _is_white(raw, match.start())
            visible = page.shapes.backgrounds if is_white else [Box(0, 0, width, height)]
            if any(box.contains(word.left + 1, word.base - 1) for box in visible):
                page.words.append(word)
    text_page.close()
    return page


def _angle_and_size(raw: Any, at: int) -> tuple[int, float]:
    """Return a character's direction, rounded to five degrees, and its type size."""
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(raw, at, matrix)
    angle = 5 * round(math.degrees(math.atan2(matrix.b, matrix.a)) / 5) % 360
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    return angle, abs(pdfium.FPDFText_GetFontSize(raw, at)) * scale


def _word(raw: Any, match: re.Match[str], shown: str, size: float, upright: _Transform) -> Word:
    x, y, last = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    pdfium.FPDFText_GetCharOrigin(raw, match.start(), x, y)
    pdfium.FPDFText_GetLooseCharBox(raw, match.end() - 1, last)
    font = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(raw, match.start(), font, len(font), None)
    left, base = upright(x.value, y.value)
    right = _box_of(upright, last.left, last.bottom, last.right, last.top).right
    text = shown.replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    is_dingbat = text < "\u0100" and _DINGBATS.search(font.value)
    if len(text) == 1 and (is_dingbat or "\uf000" <= text <= "\uf0ff"):
        text = "•"  # a single character of a symbol font is a bullet
    return Word(text, left, max(right, left), base, size, bool(_BOLD.search(font.value)))


def _is_drawn(raw: Any, at: int) -> bool:
    """Return whether a soft hyphen is visible. Some programs write every hyphen as a soft one."""
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    pdfium.FPDFText_GetCharBox(raw, at, left, right, bottom, top)
    sides = (abs(right.value - left.value), abs(top.value - bottom.value))
    return min(sides) > 0.1 and max(sides) > 1


def _is_invisible(raw: Any, at: int) -> bool:
    mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(raw, at))
    return bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _is_white(raw: Any, at: int) -> bool:
    colour = [ctypes.c_uint() for _ in range(4)]
    known = pdfium.FPDFText_GetFillColor(raw, at, *colour)
    return bool(known) and min(part.value for part in colour[:3]) > 250


def _superscripts(
    raw: Any, text: str, upright: _Transform, size_at: Callable[[int], float]
) -> dict[int, str]:
    """Find superscripts after numbers by their position, and return new text by character index."""

    def origin(at: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(raw, at, x, y)
        return upright(x.value, y.value)

    written: dict[int, str] = {}
    for match in _AFTER_NUMBER.finditer(text):
        start = end = match.start(3)
        (left, base), (x, y) = origin(match.start()), origin(start)
        if base - y < 1 or match.start() in written:
            continue
        size = size_at(match.start())
        near = 0 < x - left < (0.9 + 0.3 * len(match[1])) * size
        if near and 0.15 * size < base - y < 0.7 * size and size_at(start) < 1.01 * size:
            while end < match.end(3) and abs(origin(end)[1] - y) < 0.1 * size:
                end += 1
            written |= dict.fromkeys(range(match.start(2), end), "")
            written[start] = superscript(text[start:end])
    return written


def _box_of(upright: _Transform, left: float, bottom: float, right: float, top: float) -> Box:
    (x0, y0), (x1, y1) = upright(left, bottom), upright(right, top)
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _read_shapes(source: Any, upright: _Transform) -> Shapes:
    shapes = Shapes()
    kinds = (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_SHADING)
    for shape in islice(source.get_objects(kinds, max_depth=4), _MAX_OBJECTS):
        place = _transform_of(shape, upright)
        box = _box_of(place, *shape.get_bounds())
        if shape.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            shapes.pictures.append(box)
        elif shape.type == pdfium.FPDF_PAGEOBJ_PATH:
            shapes.paths += 1
            shapes.rules += _rules(shape, box, place)
        if min(box.right - box.left, box.bottom - box.top) > 4 and len(shapes.backgrounds) < 500:
            shapes.backgrounds.append(box)
    return shapes


def _transform_of(shape: Any, upright: _Transform) -> _Transform:
    """Return the transform for a shape, which may be nested in form objects."""
    form = getattr(shape, "container", None)
    if form is None:
        return upright
    matrix, outer = form.get_matrix(), _transform_of(form, upright)
    return lambda x, y: outer(*matrix.on_point(x, y))


def _rules(path: Any, box: Box, place: _Transform) -> Iterator[Box]:
    """Yield the horizontal and vertical lines that a path draws."""
    if min(box.right - box.left, box.bottom - box.top) < 3.5:
        yield box
        return
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path.raw, filled, stroked)
    count = pdfium.FPDFPath_CountSegments(path.raw)
    if not stroked.value or count > 2000:
        return
    matrix, last = path.get_matrix(), (0.0, 0.0)
    x, y = ctypes.c_float(), ctypes.c_float()
    for at in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path.raw, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        if pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_LINETO:
            line = _box_of(place, *last, *point)
            if min(line.right - line.left, line.bottom - line.top) < 1:
                yield line
        last = point


def join_letters(row: list[Word]) -> list[Word]:
    """Join the words that a row has in pieces: spaced letters, and accents drawn separately."""
    gaps = [(b.left - a.right) / b.size for a, b in pairwise(row)]
    within = _letter_gap(row, gaps)
    words = row[:1]
    for word, gap in zip(row[1:], gaps, strict=True):
        last = words[-1]
        if gap < within or (gap < 0 and last.text[-1] in _ACCENTS):
            words[-1] = replace(last, text=last.text + word.text, right=word.right)
        else:
            words.append(word)
    for word in words:
        word.text = _ACCENTED.sub(_composed, word.text)
    return words


def _composed(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])


def _letter_gap(row: list[Word], gaps: list[float]) -> float:
    """Return the gap, in ems, below which two pieces of a row of spaced letters are one word."""
    lone = sum(len(word.text) == 1 and word.text.isalpha() for word in row)
    pieces = [word for word in row if word.text[0].isalpha()]
    cut_number = len(row) > 2 and row[0].text.isdigit() and re.match(r"\.\d|\.$", row[1].text)
    if not (lone >= 3 or cut_number) or sum(len(w.text) for w in pieces) > 3 * len(pieces):
        return float("-inf")
    return 0.3 if lone == len(pieces) else min(0.3, 0.6 * max(gaps))
