"""List what a PDF page draws, from PDFium: lines, filled areas, pictures, and its text objects."""

import ctypes
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from sqa_prompts.documents.formats.pdf.sheet import Matrix, Picture, Rect, around

_MAX_SHAPES = 20_000  # a page with more is a drawing, not a table
_MAX_SEGMENTS = 2_000
_MAX_DEPTH = 16  # of form objects inside each other
_THIN = 3.5  # a narrower shape is a line
_WAVY = 6  # a narrower one may be a wavy line
_BAND = 8  # a wider line is a background or a highlight
_MIN_OUTLINES = 150  # segments; so many in letter-sized shapes may be text drawn as curves

# Reused for speed. The lock on PDFium covers them too.
_COLOUR = (ctypes.c_uint * 4)()
_CHANNELS = [ctypes.pointer(ctypes.c_uint.from_buffer(_COLOUR, 4 * at)) for at in range(4)]
_X, _Y = ctypes.c_float(), ctypes.c_float()

_Name = pdfium.FPDF_WCHAR * 16
Point = tuple[float, float]


class Scope(NamedTuple):
    """What an object inherits from the form objects that contain it."""

    matrix: Matrix  # to the displayed page
    form: int = 0  # the order of the innermost form object, if there is one
    tags: frozenset[str] = frozenset()
    typed: bool = False  # it comes from an annotation


class TextObject(NamedTuple):
    raw: Any
    order: int  # later objects are drawn over earlier ones
    scope: Scope


class Fill(NamedTuple):
    area: Rect
    order: int
    dark: bool


@dataclass
class Drawing:
    texts: dict[int, TextObject] = field(default_factory=dict)  # by address
    rules: list[Rect] = field(default_factory=list)  # horizontal and vertical lines
    white_rules: list[Rect] = field(default_factory=list)
    waves: list[Rect] = field(default_factory=list)
    slashes: list[tuple[Point, Point]] = field(default_factory=list)  # long slanted lines
    fills: list[Fill] = field(default_factory=list)  # anything that could hide text
    pictures: list[Picture] = field(default_factory=list)
    outlines: list[tuple[Rect, int]] = field(default_factory=list)  # with their segments
    layered: set[int] = field(default_factory=set)  # the text objects in optional content
    layered_rules: dict[Rect, Any] = field(default_factory=dict)  # and the lines
    shapes: int = 0


def display_matrix(page: Any) -> Matrix:
    """Return the map from a pypdfium2 page's own coordinates to the displayed page."""
    left, bottom, right, top = page.get_bbox()
    return {
        0: Matrix(1, 0, 0, -1, -left, top),
        90: Matrix(0, 1, 1, 0, -bottom, -left),
        180: Matrix(-1, 0, 0, 1, right, -bottom),
        270: Matrix(0, -1, -1, 0, top, right),
    }[page.get_rotation()]


def read_drawing(page: Any, printed: int) -> Drawing:
    """Read a pypdfium2 page. Objects after the first `printed` are flattened annotations."""
    drawing, order = Drawing(), 0

    def visit(raw: Any, scope: Scope, depth: int) -> None:
        nonlocal order
        order += 1
        kind = pdfium.FPDFPageObj_GetType(raw)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            drawing.texts[address(raw)] = TextObject(raw, order, scope)
        elif kind == pdfium.FPDF_PAGEOBJ_FORM:
            matrix = _matrix_of(raw).then(scope.matrix)
            inner = Scope(matrix, order, scope.tags | tags_of(raw), scope.typed)
            for at in range(pdfium.FPDFFormObj_CountObjects(raw) if depth < _MAX_DEPTH else 0):
                visit(pdfium.FPDFFormObj_GetObject(raw, at), inner, depth + 1)
        elif drawing.shapes < _MAX_SHAPES:
            drawing.shapes += 1
            _add_shape(drawing, raw, kind, order, scope)

    matrix = display_matrix(page)
    scopes = Scope(matrix), Scope(matrix, typed=True)
    for at in range(pdfium.FPDFPage_CountObjects(page.raw)):
        visit(pdfium.FPDFPage_GetObject(page.raw, at), scopes[at >= printed], 0)
    if sum(segments for _, segments in drawing.outlines) >= _MIN_OUTLINES:
        area = around(area for area, _ in drawing.outlines)
        drawing.pictures.append(Picture(area, tuple(drawing.outlines)))
    return drawing


def address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents) if pointer else 0


def bounds_of(raw: Any, matrix: Matrix) -> Rect:
    sides = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(raw, *sides)
    return matrix.rect(*(side.value for side in sides))


def colour_of(raw: Any, *, stroke: bool = False) -> tuple[int, ...]:
    """Return an object's red, green, blue and opacity, from 0 to 255."""
    read = pdfium.FPDFPageObj_GetStrokeColor if stroke else pdfium.FPDFPageObj_GetFillColor
    return tuple(_COLOUR[:]) if read(raw, *_CHANNELS) else (0, 0, 0, 255)


@lru_cache(maxsize=256)
def contrast_on_white(colour: tuple[int, ...]) -> float:
    return (1 - min(colour[:3]) / 255) * colour[3] / 255


def tags_of(raw: Any) -> frozenset[str]:
    """Return the names of the marked content that an object is in, such as "Artifact" or "OC"."""
    names = []
    for at in range(pdfium.FPDFPageObj_CountMarks(raw)):
        name, length = _Name(), ctypes.c_ulong()
        pdfium.FPDFPageObjMark_GetName(pdfium.FPDFPageObj_GetMark(raw, at), name, 32, length)
        names.append(bytes(name))
    return _decoded(*names)


@lru_cache(maxsize=256)
def _decoded(*names: bytes) -> frozenset[str]:
    return frozenset(name.decode("utf-16-le", "replace").rstrip("\0") for name in names)


def clip_of(text: TextObject) -> Rect | None:
    """Return a rectangle in which the object is certainly not clipped, or None if it never is."""
    clip, free = pdfium.FPDFPageObj_GetClipPath(text.raw), None
    x, y = _X, _Y
    for path in range(pdfium.FPDFClipPath_CountPaths(clip) if clip else 0):
        if pdfium.FPDFClipPath_CountPathSegments(clip, path) not in (4, 5):
            return Rect(0, 0, 0, 0)
        corners: list[float] = []
        for at in (0, 2):
            pdfium.FPDFPathSegment_GetPoint(
                pdfium.FPDFClipPath_GetPathSegment(clip, path, at), x, y
            )
            corners += x.value, y.value
        area = text.scope.matrix.rect(*corners)
        free = free.within(area) if free else area
    return free


def _matrix_of(raw: Any) -> Matrix:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(raw, matrix)
    return Matrix(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f)


def _add_shape(drawing: Drawing, raw: Any, kind: int, order: int, scope: Scope) -> None:
    area = bounds_of(raw, scope.matrix)
    thin = min(area.width, area.height) < _THIN
    if kind == pdfium.FPDF_PAGEOBJ_PATH:
        _add_path(drawing, raw, area, order, scope)
    elif thin and kind == pdfium.FPDF_PAGEOBJ_IMAGE and max(area.width, area.height) < 590:
        drawing.rules.append(area)  # some programs draw lines as images; a wider one is a strip
    else:
        drawing.fills.append(Fill(area, order, dark=kind != pdfium.FPDF_PAGEOBJ_IMAGE))
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            drawing.pictures.append(_picture(raw, area))


def _picture(image: Any, area: Rect) -> Picture:
    data = ctypes.create_string_buffer(pdfium.FPDFImageObj_GetImageDataRaw(image, None, 0))
    pdfium.FPDFImageObj_GetImageDataRaw(image, data, len(data))
    return Picture(area, (area, zlib.crc32(data)), len(data))


def _add_path(drawing: Drawing, raw: Any, area: Rect, order: int, scope: Scope) -> None:
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(raw, filled, stroked)
    colour = colour_of(raw, stroke=bool(stroked.value))
    contrast = contrast_on_white(colour)
    is_ruling = not scope.typed  # the frames of form fields make no table
    rules = drawing.rules if contrast > 0.02 else drawing.white_rules
    if min(area.width, area.height) < _THIN:
        rules += [area] if is_ruling else []
        if (
            contrast > 0.02
            and max(area.width, area.height) > 3
            and "OC" in scope.tags | tags_of(raw)
        ):
            drawing.layered_rules[area] = raw
        return
    is_light = 0.3 * colour[0] + 0.6 * colour[1] + 0.1 * colour[2] > 200  # a highlighter's stroke
    if min(area.width, area.height) < _WAVY < max(area.width, area.height) and not is_light:
        drawing.waves.append(area)
    count = pdfium.FPDFPath_CountSegments(raw)
    if filled.value:
        drawing.fills.append(
            Fill(area, order, dark=max(colour_of(raw)[:3]) < 150 or contrast > 0.6)
        )
        if count > 9 and contrast > 0.4 and (min(area.width, area.height) < 30 or count > 400):
            drawing.outlines.append((area, count))
    elif count <= 5:  # a thick line can cover text, as a marker does
        width = ctypes.c_float()
        pdfium.FPDFPageObj_GetStrokeWidth(raw, width)
        drawing.fills += [Fill(area, order, dark=True)] if width.value > _THIN else []
        if count == 2 and min(width.value, area.width, area.height) > _BAND:
            return
    if count > _MAX_SEGMENTS or not is_ruling or not (stroked.value or count > 7):
        return
    for points in _straight_parts(raw, count, _matrix_of(raw).then(scope.matrix)):
        if not stroked.value:  # one path may fill many thin rectangles
            xs, ys = zip(*points, strict=True)
            part = Rect(min(xs), min(ys), max(xs), max(ys))
            is_line = len(points) in (4, 5) and min(part.width, part.height) < 2
            rules += [part] if is_line and max(part.width, part.height) > 5 else []
            continue
        for (x0, y0), (x1, y1) in pairwise(points):
            if min(abs(x1 - x0), abs(y1 - y0)) < 1:
                rules.append(Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
            elif abs(x1 - x0) > 100 and len(points) == 2 and contrast > 0.02:
                drawing.slashes.append(((x0, y0), (x1, y1)))


def _straight_parts(path: Any, count: int, matrix: Matrix) -> Iterator[list[Point]]:
    """Yield each run of a path's points that straight lines connect."""
    points: list[Point] = []
    x, y = _X, _Y
    for at in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            if len(points) > 1:
                yield points
            points = []
        points.append(matrix.point(x.value, y.value))
    if len(points) > 1:
        yield points
