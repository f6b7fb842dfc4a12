"""Read what was added to a PDF page: form values, text boxes, and marks that strike words out.

PDFium draws fields and text boxes into the page ("flattens" them), in memory only. Their text is
then read like any other, as displayed: a choice by its label, and a number in its format.
"""

import ctypes
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as pdfium

from sqa_prompts.documents.cues import voiding_stamp
from sqa_prompts.documents.formats.pdf.drawing import Point, display_matrix
from sqa_prompts.documents.formats.pdf.sheet import (
    Frame,
    Matrix,
    Rect,
    Sheet,
    Style,
    Word,
    around,
    overlaps,
    rows_of,
)

_MAX_ANNOTATIONS = 5_000
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_INSERTION = "a comment inserts words, which are not read"
_SIZE = 10  # of text whose appearance the file does not store
_TYPED = Style(typed=True)


@dataclass
class Annotations:
    printed: int  # the number of objects on the page before it was flattened
    flattened: bool = False
    fields: list[Rect] = field(default_factory=list)
    boxes: list[Rect] = field(default_factory=list)  # of free text
    undrawn: list[tuple[str, Rect]] = field(default_factory=list)  # text that flattening omits
    strikes: list[Rect] = field(default_factory=list)
    strokes: list[Rect] = field(default_factory=list)  # the bounds of lines drawn by hand
    slashes: list[tuple[Point, Point]] = field(default_factory=list)  # the ends of slanted ones
    doubts: list[str] = field(default_factory=list)


def flatten_annotations(page: Any) -> Annotations:
    """Read a pypdfium2 page's annotations. If they are `flattened`, load the page again."""
    found = Annotations(pdfium.FPDFPage_CountObjects(page.raw))
    matrix = display_matrix(page)
    for at in range(min(pdfium.FPDFPage_GetAnnotCount(page.raw), _MAX_ANNOTATIONS)):
        if not (raw := pdfium.FPDFPage_GetAnnot(page.raw, at)):
            continue
        if not pdfium.FPDFAnnot_GetFlags(raw) & _UNSEEN and _read(raw, page, matrix, found):
            found.flattened = True
        else:  # stamps, watermarks, buttons and notes are no part of the text
            pdfium.FPDFAnnot_SetFlags(raw, pdfium.FPDF_ANNOT_FLAG_HIDDEN)
        pdfium.FPDFPage_CloseAnnot(raw)
    if found.flattened:
        pdfium.FPDFPage_Flatten(page.raw, pdfium.FLAT_NORMALDISPLAY)
    return found


def _read(raw: Any, page: Any, matrix: Matrix, found: Annotations) -> bool:
    """Record an annotation, and return whether to draw it into the page."""
    kind, sides = pdfium.FPDFAnnot_GetSubtype(raw), pdfium.FS_RECTF()
    if kind == pdfium.FPDF_ANNOT_LINK:
        return False
    pdfium.FPDFAnnot_GetRect(raw, sides)
    area = matrix.rect(sides.left, sides.bottom, sides.right, sides.top)
    if kind == pdfium.FPDF_ANNOT_WIDGET:
        return _read_field(raw, page.formenv, area, found)
    if kind == pdfium.FPDF_ANNOT_FREETEXT:
        found.boxes.append(area)
        if not pdfium.FPDFAnnot_HasKey(raw, b"AP"):
            found.undrawn.append((_string(raw, b"Contents"), area))
            return False
    elif kind == pdfium.FPDF_ANNOT_STRIKEOUT:
        found.strikes += list(_quads(raw, matrix)) or [area]
    elif kind == pdfium.FPDF_ANNOT_CARET and _string(raw, b"Contents").strip():
        found.doubts.append(_INSERTION)
    elif kind == pdfium.FPDF_ANNOT_LINE:
        start, end = pdfium.FS_POINTF(), pdfium.FS_POINTF()
        pdfium.FPDFAnnot_GetLine(raw, start, end)
        _add_stroke([start, end], matrix, found)
    elif kind == pdfium.FPDF_ANNOT_INK:
        for points in _ink(raw):
            _add_stroke(points, matrix, found)
    elif kind in (pdfium.FPDF_ANNOT_STAMP, pdfium.FPDF_ANNOT_WATERMARK):
        for key in (b"Name", b"Subj", b"Contents"):  # Acrobat's "Void" has the name "SBVoid"
            found.doubts += voiding_stamp(_string(raw, key).removeprefix("SB"))
    return kind in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_SQUARE)  # it may cover words


def _read_field(raw: Any, form: Any, area: Rect, found: Annotations) -> bool:
    found.fields.append(area)
    if form:
        kind = pdfium.FPDFAnnot_GetFormFieldType(form, raw)
        if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
            is_on = _string(raw, b"AS") not in ("", "Off") or pdfium.FPDFAnnot_IsChecked(form, raw)
            found.undrawn.append(("☒" if is_on else "☐", area))
            return False
        if kind in (pdfium.FPDF_FORMFIELD_PUSHBUTTON, pdfium.FPDF_FORMFIELD_SIGNATURE):
            return False
        if kind == pdfium.FPDF_FORMFIELD_LISTBOX:  # it shows all its options
            chosen = [
                _text(pdfium.FPDFAnnot_GetOptionLabel, form, raw, at)
                for at in range(pdfium.FPDFAnnot_GetOptionCount(form, raw))
                if pdfium.FPDFAnnot_IsOptionSelected(form, raw, at)
            ]
            found.undrawn.append((", ".join(chosen), area))
            return False
    if not pdfium.FPDFAnnot_HasKey(raw, b"AP"):
        found.undrawn.append((_string(raw, b"V"), area))
        return False
    return True


def _string(raw: Any, key: bytes) -> str:
    return _text(pdfium.FPDFAnnot_GetStringValue, raw, key)


def _text(read: Any, *arguments: Any) -> str:
    size = read(*arguments, None, 0)
    buffer = (pdfium.FPDF_WCHAR * (size // 2 + 1))()
    read(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _quads(raw: Any, matrix: Matrix) -> Iterator[Rect]:
    quad = pdfium.FS_QUADPOINTSF()
    for at in range(pdfium.FPDFAnnot_CountAttachmentPoints(raw)):
        pdfium.FPDFAnnot_GetAttachmentPoints(raw, at, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield matrix.rect(min(xs), min(ys), max(xs), max(ys))


def _ink(raw: Any) -> Iterator[Any]:
    for at in range(pdfium.FPDFAnnot_GetInkListCount(raw)):
        if count := pdfium.FPDFAnnot_GetInkListPath(raw, at, None, ctypes.c_ulong(0)):
            points = (pdfium.FS_POINTF * count)()
            pdfium.FPDFAnnot_GetInkListPath(raw, at, points, count)
            yield points


def _add_stroke(points: Any, matrix: Matrix, found: Annotations) -> None:
    found.strokes.append(around(matrix.rect(p.x, p.y, p.x, p.y) for p in points))
    start, end = (matrix.point(p.x, p.y) for p in (points[0], points[-1]))
    if abs(end[0] - start[0]) > 100 and abs(end[1] - start[1]) > _SIZE:
        found.slashes.append((start, end))


# Added text among the printed words.


def _undrawn_words(found: Annotations, frame: Frame) -> Iterator[Word]:
    """Lay out the text that has no stored appearance in its rectangle."""
    for text, shown in found.undrawn:
        area = frame.forth.rect(*shown)
        size = min(_SIZE, max(area.height, 4))
        wraps = area.height > 2.4 * size
        room = max(int(area.width / (size / 2)), 12) if wraps else len(text) + 1
        lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
        for at, line in enumerate(lines):
            base = area.top + 1.2 * size * (at + 1) if lines[1:] else area.middle[1] + size / 3
            letter = min(size / 2, area.width / len(line))
            for word in re.finditer(r"\S+", line):
                left, right = (area.left + letter * offset for offset in word.span())
                yield Word(word[0], left, right, base, size, frame, _TYPED)


def place_typed(sheet: Sheet, found: Annotations) -> None:
    """Put each value on the printed line that it completes, and set comments aside."""
    upright = next((word.frame for word in sheet.words if not word.frame.direction), None)
    sheet.words += _undrawn_words(found, upright or Frame(sheet.area, 0))
    typed, boxes = [word for word in sheet.words if word.style.typed], found.boxes
    if not typed:
        return
    printed = [word for word in sheet.words if not word.style.typed]
    covering = {
        a if a.style.typed else b
        for a, b in overlaps(sheet.words)
        if a.style.typed != b.style.typed and (b if a.style.typed else a).text.strip("_.…,")
    }
    middles, blanks = [word.shown().middle for word in typed], set[Word]()
    for number, shown in enumerate([*boxes, *found.fields], 1):
        own = [word for word, middle in zip(typed, middles, strict=True) if shown.contains(*middle)]
        if not own:
            continue
        frame = own[0].frame
        area, is_line = frame.forth.rect(*shown), len(rows_of(own)) == 1
        beside = [
            word
            for word in printed
            if area.top < word.base - 0.3 * word.size < area.bottom
            and word.frame.direction == frame.direction
        ]
        in_margin = not 0.12 < area.middle[0] / frame.width < 0.88
        is_comment = number <= len(boxes) and (in_margin or covering.intersection(own))
        if is_comment or (number <= len(boxes) and beside and not is_line):
            for word in own:
                word.aside = number
        elif beside and is_line:
            blanks.update(w for w in beside if not w.text.strip("_") and _is_under(w, area))
            nearest = min(beside, key=lambda word: abs(word.base - own[0].base))
            for word in own:
                word.base, word.size = nearest.base, nearest.size
    sheet.words = [word for word in sheet.words if word not in blanks]


def _is_under(word: Word, area: Rect) -> bool:
    return word.left < area.right and word.right > area.left
