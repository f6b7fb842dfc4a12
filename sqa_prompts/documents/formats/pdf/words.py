"""Get the words of a PDF page from PDFium.

`PageText.pieces` cuts a word wherever a new text object starts, since one part may be hidden,
struck or raised. `join_pieces` joins what is left.
"""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import compress, groupby, pairwise, repeat
from statistics import median
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from rcd_io.limits import refuse_above
from rcd_io.runs import raised
from sqa_prompts.documents.document import PAGE_CHARACTERS
from sqa_prompts.documents.formats.pdf.drawing import (
    Drawing,
    TextObject,
    address,
    bounds_of,
    colour_of,
    contrast_on_white,
    display_matrix,
    tags_of,
)
from sqa_prompts.documents.formats.pdf.fonts import from_font, name_glyphs
from sqa_prompts.documents.formats.pdf.sheet import Frame, Matrix, Rect, Row, Sheet, Style, Word

# PDFium gives a hyphen at the end of a line as \x02. A blank to fill in is a piece of its own.
_PIECE = re.compile(r"_{2,}|(?:[^\s\x02_]|_(?!_))+\x02?|\x02")
_BOLD = re.compile("bold|black|heavy|demi|cmbx|-medi", re.IGNORECASE)
_SMALLEST = 2  # points; smaller type cannot be read
_MAX_SKEW = 6  # degrees
_INVISIBLE = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_EXPONENT = re.compile(r"[\d+\-−–(]|[no]$")
_MARK = re.compile(r"[+\-−–(]?\d[\d+\-−–()]*")
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u05ea\u0620-\u06d3]")
# TeX's old fonts have no å or ü, and draw the accent before the vowel.
_ACCENTS = {"¨": "\u0308", "˚": "\u030a", "´": "\u0301"}
_ACCENTED = re.compile(r"([¨˚´])([aeiouyAEIOUYı])")


class _Run(NamedTuple):
    """What the characters of a text object share."""

    angle: float
    size: float
    style: Style


class PageText:
    """The characters of an open pypdfium2 page. Closing the page closes this too."""

    def __init__(self, page: Any, sheet: Sheet, drawing: Drawing) -> None:
        self._text_page = page.get_textpage()
        self._raw, count = self._text_page.raw, self._text_page.count_chars()
        refuse_above(count, PAGE_CHARACTERS, "characters on a page")
        self._area, self._drawing, self._display = sheet.area, drawing, display_matrix(page)
        self._matrix = pdfium.FS_MATRIX()
        self.owners: set[int] = set()  # the text objects that `pieces` met
        self._matrices: dict[Frame, Matrix] = {}  # from PDF coordinates
        self._font_name = cache(self._read_font_name)
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
        codes = _read_codes(self._raw, count)
        errors = map(pdfium.FPDFText_HasUnicodeMapError, repeat(self._raw), range(count))
        self._characters = list(map(chr, codes))
        self._text = "".join(self._characters)  # one character for each glyph
        unmapped = [at for at in compress(range(count), errors) if codes[at] != 32]
        if unmapped:
            glyphs = [(self._font_at(at), codes[at]) for at in unmapped]
            for at, text in zip(unmapped, name_glyphs(page.pdf, sheet.number, glyphs), strict=True):
                self._characters[at] = text
            self._text = "".join(text[0] for text in self._characters)

    def pieces(self) -> list[Word]:
        """Return the pieces of words, without those that are too small to read or off the page."""
        spans = list(self._spans())
        runs = self._read_runs({owner: start for start, _, owner in reversed(spans)})
        self.owners = set(runs)
        frames = self._frames([runs[owner].angle for _, _, owner in spans if owner in runs])
        self._matrices = {frame: self._display.then(frame.forth) for frame in frames.values()}
        pieces, last_end = [], -1
        for start, end, owner in spans:
            if owner in runs:
                angle, size, style = runs[owner]
                frame = frames[_direction(angle)]
                left, right, base = self._place(start, end, frame)
                text = from_font(self._shown(start, end), style.font)
                piece = Word(text, left, right, base, size, frame, style, start=start, owner=owner)
                piece.glued, piece.contrast = start == last_end, contrast_on_white(style.colour)
                middle = frame.back.point((left + right) / 2, base - 0.3 * size)
                if text and size >= _SMALLEST and self._area.contains(*middle):
                    pieces.append(piece)
            last_end = end
        return pieces

    def letters(self, piece: Word) -> Iterator[tuple[Word, Rect]]:
        """Yield each letter of a piece as a piece, with the bounds of its ink on the page."""
        sides = [ctypes.c_double() for _ in range(4)]
        at, rest = piece.start, len(piece.text)
        while rest > 0 and at < len(self._text):
            text = from_font(self._shown(at, at + 1), piece.style.font)
            left, right, _ = self._place(at, at + 1, piece.frame)
            pdfium.FPDFText_GetCharBox(self._raw, at, *sides)
            x0, x1, y0, y1 = (side.value for side in sides)
            glued = piece.glued or at > piece.start
            letter = replace(piece, text=text, left=left, right=right, glued=glued, start=at)
            if text:
                whole = len(piece.text) == 1
                yield piece if whole else letter, self._display.rect(x0, y0, x1, y1)
            at, rest = at + 1, rest - len(text)

    def _owner(self, at: int) -> int:
        return address(pdfium.FPDFText_GetTextObject(self._raw, at))

    def _spans(self) -> Iterator[tuple[int, int, int]]:
        """Yield the start, end and text object of each part of each word."""
        words = [match.span() for match in _PIECE.finditer(self._text)]
        owners = [self._owner(start) for start, _ in words]
        for (start, end), owner, after in zip(words, owners, [*owners[1:], 0], strict=False):
            if owner == after or end - start == 1 or self._owner(end - 1) == owner:
                yield start, end, owner
                continue
            for owner, part in groupby(range(start, end), self._owner):
                indices = list(part)
                yield indices[0], indices[-1] + 1, owner

    def _place(self, start: int, end: int, frame: Frame) -> tuple[float, float, float]:
        """Return the left, right and baseline of some characters."""
        box = self._box
        pdfium.FPDFText_GetCharOrigin(self._raw, start, self._x, self._y)
        pdfium.FPDFText_GetLooseCharBox(self._raw, end - 1, box)
        a, b, c, d, e, f = self._matrices[frame]
        x, y = self._x.value, self._y.value
        edges = (a * x + c * y, a * box.left + c * box.bottom, a * box.right + c * box.top)
        return min(edges) + e, max(edges) + e, b * x + d * y + f

    def _shown(self, start: int, end: int) -> str:
        text = "".join(self._characters[start:end]).replace("\x02", "-")
        if "\xad" in text:  # some programs write every hyphen as a soft one
            drawn = {
                at for at in range(start, end) if self._text[at] == "\xad" and self._has_ink(at)
            }
            text = "".join("-" if at in drawn else self._characters[at] for at in range(start, end))
        return text

    def _has_ink(self, at: int) -> bool:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        pdfium.FPDFText_GetCharBox(self._raw, at, left, right, bottom, top)
        sides = (abs(right.value - left.value), abs(top.value - bottom.value))
        return min(sides) > 0.1 and max(sides) > 1

    def _font_at(self, at: int) -> str:
        font = pdfium.FPDFTextObj_GetFont(pdfium.FPDFText_GetTextObject(self._raw, at))
        return self._font_name(address(font))

    @staticmethod
    def _read_font_name(font: int) -> str:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFFont_GetBaseFontName(ctypes.cast(font, pdfium.FPDF_FONT), name, len(name))
        return name.value.decode("latin-1")

    def _read_runs(self, starts: dict[int, int]) -> dict[int, _Run]:
        """Read each text object, given the index of one of its characters."""
        texts = self._drawing.texts
        runs = {own: self._read_run(texts[own], at) for own, at in starts.items() if own in texts}
        # A font of bitmaps may have any scale, so its size is taken from the height of its letters.
        heights: dict[float, list[float]] = defaultdict(list)
        for owner, run in runs.items():
            if run.size < _SMALLEST:
                bounds = bounds_of(texts[owner].raw, texts[owner].scope.matrix)
                heights[run.size].append(
                    bounds.width if 45 < run.angle % 180 < 135 else bounds.height
                )
        sizes = {size: 1.15 * median(found) for size, found in heights.items()}
        return {
            owner: run._replace(size=sizes[run.size]) if sizes.get(run.size, 0) > 4 else run
            for owner, run in runs.items()
        }

    def _read_run(self, text: TextObject, at: int) -> _Run:
        own = self._matrix
        pdfium.FPDFText_GetMatrix(self._raw, at, own)
        shape = (own.a, own.b, own.c, own.d, pdfium.FPDFText_GetFontSize(self._raw, at))
        font = self._font_name(address(pdfium.FPDFTextObj_GetFont(text.raw)))
        mode = pdfium.FPDFTextObj_GetTextRenderMode(text.raw)
        colour = colour_of(text.raw, stroke=mode == pdfium.FPDF_TEXTRENDERMODE_STROKE)
        tags = text.scope.tags | tags_of(text.raw)
        if "OC" in tags:
            self._drawing.layered.add(address(text.raw))
        style = _style(font, colour, mode, "Artifact" in tags, text.scope.typed)
        return _Run(*_angle_and_size(shape, self._display), style)

    def _frames(self, angles: list[float]) -> dict[int, Frame]:
        """Return a frame for each direction, turned by the usual skew of its text."""
        skews = defaultdict(list)
        for angle in angles:
            direction = _direction(angle)
            skews[direction].append((angle - direction + 180) % 360 - 180)
        return {d: Frame(self._area, d, round(median(found), 2)) for d, found in skews.items()}


def _read_codes(raw: Any, count: int) -> list[int]:
    """Return the code point of each character. One call gives them all if none is unusual."""
    units = (ctypes.c_ushort * (2 * count + 1))()
    codes = units[: max(pdfium.FPDFText_GetText(raw, 0, count, units) - 1, 0)]
    if len(codes) != count or max(codes, default=0) >= 0xD800:
        return [min(pdfium.FPDFText_GetUnicode(raw, at), 0x10FFFF) for at in range(count)]
    return codes


@lru_cache(maxsize=256)
def _angle_and_size(shape: tuple[float, ...], display: Matrix) -> tuple[float, float]:
    """Return the direction and type size as displayed, from a text matrix and a font size."""
    a, b, c, d, size = shape
    x, y = display.a * a + display.c * b, display.b * a + display.d * b
    angle = math.degrees(math.atan2(-y, x)) + 180 * (size < 0)
    size = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
    return (angle % 360, size) if math.isfinite(angle + size) else (0, 0)


@lru_cache(maxsize=256)
def _style(font: str, colour: tuple[int, ...], mode: int, artifact: bool, typed: bool) -> Style:
    bold = bool(_BOLD.search(font)) or mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE
    return Style(font, colour, bold, mode in _INVISIBLE or not colour[3], artifact, typed)


@lru_cache(maxsize=256)
def _direction(angle: float) -> int:
    """Round an angle to a right angle if it is near one, or else to five degrees."""
    nearest = 90 * round(angle / 90)
    return (nearest if abs(angle - nearest) <= _MAX_SKEW else 5 * round(angle / 5)) % 360


# Pieces to words.


def join_pieces(pieces: list[Word]) -> list[Word]:
    """Join pieces, given in the order of PDFium's text, and write superscripts as such."""
    level: list[Word] = []
    for piece in pieces:
        last = level[-1] if level else None
        if last and _is_drop_cap(last, piece):
            piece.text = level.pop().text + piece.text
            level.append(piece)
            continue
        same_line = last and abs(last.base - piece.base) <= 0.15 * last.size
        if last and same_line and piece.glued and _touches(last, piece, 0.6):
            _append(last, piece, piece.text)
        else:
            level.append(piece)
    words: list[Word] = []
    for piece, after in zip(level, [*level[1:], None], strict=False):
        last = words[-1] if words else None
        if after and after.text[0] == "⁄" and piece.text.isdigit() and _touches(piece, after, 0.6):
            piece.base, after.glued = after.base, True  # the top of a fraction
            words.append(piece)
        elif last and _touches(last, piece, 0.35) and _is_superscript(last, piece):
            _append(last, piece, raised(piece.text, last.text[-1].isdigit()))
        elif last and piece.glued and _touches(last, piece, 0.6):
            _append(last, piece, piece.text)
        else:
            words.append(piece)
    for word in words:
        if not word.text.isascii():  # PDFium gives some characters as two surrogates
            word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return words


def _is_drop_cap(letter: Word, piece: Word) -> bool:
    """Return whether a large first letter hangs down beside the lines that start with the piece."""
    return (
        letter.size > 1.8 * piece.size
        and len(letter.text) == 1
        and letter.text.isupper()
        and 0.8 * piece.size < letter.base - piece.base < letter.size
        and -0.3 < (piece.left - letter.right) / piece.size < 1
    )


def _touches(last: Word, piece: Word, gap: float) -> bool:
    size = max(last.size, piece.size)
    return (
        last.frame is piece.frame
        and abs(last.base - piece.base) < 0.7 * size
        and max(piece.left - last.right, last.left - piece.right) < gap * size
        and last.style.typed == piece.style.typed
    )


def _is_superscript(last: Word, piece: Word) -> bool:
    """Return whether the piece is an exponent or a note's mark, which must not join a number."""
    if last.base - piece.base <= max(1, 0.15 * last.size) or piece.size > 1.01 * last.size:
        return False
    if piece.left < last.right - 0.3 * last.size:
        return False
    if last.text.rstrip(".,")[-1:].isdigit():
        return bool(_EXPONENT.match(piece.text))
    is_small = piece.size < 0.9 * last.size and any(map(str.isalpha, last.text))
    return is_small and bool(_MARK.fullmatch(piece.text))


def _append(word: Word, piece: Word, text: str) -> None:
    """Extend a word. If only a part of it is struck, its text is the rest."""
    if word.struck == piece.struck:
        word.text += text
    elif word.struck:
        word.text, word.struck = text, False
    if piece.size > 1.2 * word.size:  # it started with a raised mark
        word.base, word.size = piece.base, piece.size
    word.left, word.right = min(word.left, piece.left), max(word.right, piece.right)


def join_letters(row: Row) -> Row:
    """Join the words that a row has in pieces: spaced letters, and accents drawn separately."""
    gaps = [(b.left - a.right) / b.size for a, b in pairwise(row)]
    within = _letter_gap(row, gaps)
    words = row[:1]
    for word, gap in zip(row[1:], gaps, strict=True):
        last = words[-1]
        is_comb = word.style.typed and last.style.typed and len(word.text) == 1 and gap < 1.5
        is_comb = is_comb and last.text.isdigit() and word.text.isdigit() and gap > 0.35
        if gap < within or is_comb or (gap < 0 and last.text[-1] in _ACCENTS):
            _append(last, word, word.text)
        else:
            words.append(word)
    for word in words:
        if not word.text.isascii():
            word.text = _ACCENTED.sub(_composed, word.text)
    return words


def _composed(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])


def _letter_gap(row: Row, gaps: list[float]) -> float:
    """Return the gap, in ems, below which two pieces of a row of spaced letters are one word."""
    lone = sum(len(word.text) == 1 and word.text.isalpha() for word in row)
    cut_number = len(row) > 2 and row[0].text.isdigit() and re.match(r"\.\d|\.$", row[1].text)
    if not (lone >= 3 or cut_number):
        return float("-inf")
    if lone > 2 and sum(gap > 1.1 for gap in gaps) >= lone - 1 and len(row) >= 2 * lone:
        return float("-inf")  # cells such as "Bay A" and "Bay B"
    pieces = [word for word in row if word.text[0].isalpha()]
    if sum(len(word.text) for word in pieces) > 3 * len(pieces):
        return float("-inf")
    return 0.3 if lone == len(pieces) else min(0.3, 0.6 * max(gaps))


def in_reading_order(row: Row) -> Row:
    """Return a row's words from the right if most are in Arabic or Hebrew."""
    turned = sum(not word.text.isascii() and bool(_RIGHT_TO_LEFT.search(word.text)) for word in row)
    return row[::-1] if turned > len(row) / 2 else row
