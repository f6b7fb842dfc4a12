"""Find the words of a PDF page that a person cannot see.

Text can be white on white, covered, clipped, or in a layer that is switched off. One test serves
for all of these: the page is drawn with and without the text, and a word that changes nothing is
hidden. Drawing takes time, so only words that might be hidden are tested.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from sqa_prompts.documents.formats.pages import draw
from sqa_prompts.documents.formats.pdf.drawing import Drawing, clip_of
from sqa_prompts.documents.formats.pdf.sheet import Rect, Sheet, Word, around, overlaps
from sqa_prompts.documents.formats.pdf.words import PageText

_SCALE, _MAX_SIDE = 1.5, 2500  # pixels for a point, and at most on a side
_SEEN = 14  # of 255: the least change of colour that counts
_PALE = 0.6  # the contrast on white below which a word's background matters
_MAX_FILLS = 2_000  # with more, every word is tested
_MAX_LAYERS = 8
_PARTLY_HIDDEN = "some words are cut off or partly covered"
_BLACKED_OUT = "some words are blacked out"


def visible_pieces(page: Any, text: PageText, drawing: Drawing, sheet: Sheet) -> list[Word]:
    """Return the pieces that can be seen, and those that OCR has laid over a scan."""
    pieces = text.pieces()
    doubtful = _doubtful(pieces, drawing)
    if not doubtful:
        return pieces
    canvas = _Canvas(page, drawing, sheet.area, around(piece.shown() for piece in doubtful))
    seen: dict[Word, list[Word]] = {piece: [] for piece in doubtful}
    for layer in _layers([piece for piece in doubtful if not piece.style.invisible]):
        change = canvas.change({piece.owner for piece in layer})
        # Thin letters do not show their whole colour, so a style's contrast is its highest.
        styles: dict[object, list[Word]] = defaultdict(list)
        for piece in layer:
            seen[piece] = _seen_parts(piece, text, canvas, change)
            if seen[piece] != [piece] and 0 < _letters(seen[piece]) < _letters([piece]):
                sheet.doubts.append(_PARTLY_HIDDEN)
            styles[piece.style, drawing.texts[piece.owner].scope.form] += seen[piece]
        for parts in styles.values():
            sample = (canvas.part(change, part.shown(0.6, 0)) for part in parts[:40])
            contrast = max((pixels.max(initial=0) for pixels in sample), default=0) / 255
            for part in parts:
                part.contrast = contrast
    for piece in _text_layer([p for p in doubtful if p.style.invisible], sheet, canvas):
        seen[piece] = [replace(piece, recognised=True, contrast=1)]
    kept: list[Word] = []
    for piece in pieces:
        if (parts := seen.get(piece, [piece])) or not canvas.is_black(piece):
            kept += parts
        elif kept and kept[-1].text == "█" and abs(kept[-1].base - piece.base) < 1:
            kept[-1].right = piece.right
        else:
            kept.append(replace(piece, text="█", contrast=1))
            sheet.doubts.append(_BLACKED_OUT)
    return kept


def drop_hidden_rules(page: Any, drawing: Drawing, sheet: Sheet) -> None:
    """Drop the lines in layers that are switched off, so that they strike nothing."""
    if not drawing.layered_rules or not sheet.words:
        return
    canvas = _Canvas(page, drawing, sheet.area, sheet.area)
    for raw in drawing.layered_rules.values():
        pdfium.FPDFPageObj_SetIsActive(raw, False)
    change = canvas.change(set())
    hidden = {
        area for area in drawing.layered_rules if not canvas.part(change, area.grown(1)).any()
    }
    sheet.rules = [rule for rule in sheet.rules if rule not in hidden]


def _letters(pieces: list[Word]) -> int:
    return sum(character.isalnum() for piece in pieces for character in piece.text)


def _doubtful(pieces: list[Word], drawing: Drawing) -> list[Word]:
    """Return the pieces that might be hidden."""
    if not pieces or len(drawing.fills) > _MAX_FILLS:
        return pieces
    texts = drawing.texts
    ends = {piece.owner: piece for piece in pieces}, {piece.owner: piece for piece in pieces[::-1]}
    suspects = set()
    for owner, last in ends[0].items():
        if last.contrast < _PALE or last.style.invisible or texts[owner].scope.form:
            suspects.add(owner)
        elif clip := clip_of(texts[owner]):
            first = ends[1][owner]
            corners = (first.left, first.base - first.size / 2, last.right - 1, last.base - 1)
            left, top, right, bottom = last.frame.back.rect(*corners)
            if max(clip.left - left, clip.top - top, right - clip.right, bottom - clip.bottom) > 1:
                suspects.add(owner)
    suspects |= drawing.layered
    doubtful = np.array([piece.owner in suspects for piece in pieces])
    if drawing.fills:
        middles = [p.frame.back.point((p.left + p.right) / 2, p.base - p.size / 3) for p in pieces]
        x, y = np.array(middles).T
        orders = np.array([texts[piece.owner].order for piece in pieces])
        reach = np.array([0.4 * (p.right - p.left) * (p.frame.direction == 0) for p in pieces])
        for area, order, dark in drawing.fills:
            touched = (abs(y - area.middle[1]) < area.height / 2) & (dark | (orders < order))
            doubtful |= touched & (abs(x - area.middle[0]) < area.width / 2 + reach)
    return [piece for piece, doubted in zip(pieces, doubtful, strict=True) if doubted]


def _layers(pieces: list[Word]) -> Iterable[list[Word]]:
    """Group the pieces so that no two in a group overlap: one may hide under the other."""
    touching = defaultdict(set)
    for a, b in overlaps(pieces):
        touching[a.owner].add(b.owner)
        touching[b.owner].add(a.owner)
    depths: dict[int, int] = {}
    for owner, others in touching.items():
        taken = {depths.get(other) for other in others}
        depths[owner] = next((depth for depth in range(3) if depth not in taken), 3)
    numbers: dict[tuple[int, int], int] = {}
    layers = defaultdict(list)
    for piece in pieces:
        number = numbers.setdefault(
            (piece.frame.direction, depths.get(piece.owner, 0)), len(numbers)
        )
        layers[number % _MAX_LAYERS].append(piece)
    return layers.values()


class _Canvas:
    """Draws a part of the page with some of its text objects."""

    def __init__(self, page: Any, drawing: Drawing, whole: Rect, part: Rect) -> None:
        self._page, self._drawing = page, drawing
        self._scale = min(_SCALE, _MAX_SIDE / max(whole.width, whole.height))
        grown = part.grown(4).within(whole)
        margins = (grown.left, whole.bottom - grown.bottom, whole.right - grown.right, grown.top)
        self._corner = [int(side * self._scale) for side in grown[:2]]
        left, bottom, right, top = (
            max(int(m * self._scale) - 0.5, 0) / self._scale for m in margins
        )
        self._margins = (left, bottom, right, top)
        show_text(drawing, set())
        self.bare = np.asarray(draw(page, self._scale, self._margins))

    def change(self, owners: set[int]) -> np.ndarray:
        """Return by how much these text objects change each pixel."""
        show_text(self._drawing, owners)
        drawn = np.asarray(draw(self._page, self._scale, self._margins))
        change = np.maximum(drawn, self.bare) - np.minimum(drawn, self.bare)
        return np.maximum(np.maximum(change[..., 0], change[..., 1]), change[..., 2])

    def part(self, pixels: np.ndarray, area: Rect) -> np.ndarray:
        scale, (x, y) = self._scale, self._corner
        left = min(max(round(area.left * scale) - x, 0), pixels.shape[1] - 1)
        top = min(max(round(area.top * scale) - y, 0), pixels.shape[0] - 1)
        right, bottom = round(area.right * scale) - x, round(area.bottom * scale) - y
        return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]

    def is_black(self, piece: Word) -> bool:
        """Return whether a hidden piece is under a black bar, not merely on a dark page."""
        if piece.style.invisible or self.part(self.bare, piece.shown(0.5, 0)).mean() > 40:
            return False
        return bool(self.part(self.bare, piece.shown(4, 3)).max() > 128)


def show_text(drawing: Drawing, owners: set[int]) -> None:
    """Switch off all other text objects, until the page is closed."""
    for owner, text in drawing.texts.items():
        pdfium.FPDFPageObj_SetIsActive(text.raw, owner in owners)


def _seen_parts(piece: Word, text: PageText, canvas: _Canvas, change: np.ndarray) -> list[Word]:
    """Return the piece if it is seen whole, or else those of its letters that are seen."""
    pixels = canvas.part(change, piece.shown(0.6, 0))
    inked = pixels.max(axis=int(piece.frame.direction % 180 == 90), initial=0) > _SEEN
    end = max(len(inked) // 3, 1)
    if inked[:end].any() and inked[-end:].any() and inked.mean() > 0.4:
        return [piece]
    if piece.text.isalnum() and not inked.any():
        return []
    letters = list(text.letters(piece))
    shares = [(canvas.part(change, ink) > _SEEN).mean() if ink.width else 1 for _, ink in letters]
    seen = [letter for (letter, _), share in zip(letters, shares, strict=True) if share > 0.15]
    return [piece] if len(seen) == len(letters) else seen


def _text_layer(invisible: list[Word], sheet: Sheet, canvas: _Canvas) -> list[Word]:
    """Return the invisible pieces that lie on printed matter in a picture, if most of them do."""
    pictured = [
        piece
        for piece in invisible
        if any(picture.area.contains(*piece.shown().middle) for picture in sheet.pictures[:200])
    ]
    inked = [p for p in pictured if np.ptp(canvas.part(canvas.bare, p.shown(1, 0.4))[..., 1]) > 40]
    return inked if len(inked) > 0.6 * len(pictured) else []
