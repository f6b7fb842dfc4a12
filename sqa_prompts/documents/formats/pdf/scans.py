"""Decide what on a page needs OCR, and add what it reads to the page.

That is a scanned page, a picture of text on an ordinary page, and words whose font does not say
which letters it shows.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from sqa_prompts.documents.formats.pages import draw, pdf_page
from sqa_prompts.documents.formats.pdf.drawing import read_drawing
from sqa_prompts.documents.formats.pdf.fonts import UNKNOWN, as_codes, private_signs
from sqa_prompts.documents.formats.pdf.overprint import mark_struck
from sqa_prompts.documents.formats.pdf.sheet import Rect, Sheet, Word, around, rows_of
from sqa_prompts.documents.formats.pdf.visibility import show_text

SCANNED_PAGES = 500  # in a file
_SCALE, _MAX_PIXELS = 200 / 72, 16_000_000  # at which pages are drawn for OCR
_MAX_PICTURES = 12  # on a page; more are read as one
_LINE_HEIGHT = 20  # points; a lower picture is a piece of a line
_MAX_INLINE = 100  # pictures on a page that are tested for being part of a line
_MAX_UNKNOWN = 60  # words; with more on a page, OCR reads the whole page
_SAMPLE = 5  # words that are read to test a font
_SHOWS_PROGRESS = 3  # scanned pages
_FIRST_ASIDE = 10_000  # lower numbers are comments
_BLANK_BYTES = 10_000  # a larger picture that shows nothing may have failed to decode
_A4 = 595 * 842

_TOO_MANY = f"more than the limit of {SCANNED_PAGES} pages need OCR"
_NO_TEXT = "a picture in which OCR finds no text"
_UNKNOWN_LETTERS = "a font does not say which letters it shows, and OCR is unsure of some"


def _is_scan(sheet: Sheet) -> bool:
    """Return whether the page is a picture, apart from a stamp or some typed values."""
    printed = [word for word in sheet.words if not word.style.typed]
    if not sheet.pictures or any(word.recognised for word in printed):
        return False
    areas = [picture.area.within(sheet.area) for picture in sheet.pictures]
    share = sum(area.width * area.height for area in areas) / (sheet.area.width * sheet.area.height)
    inner = [w for w in printed if 0.07 < w.shown().middle[1] / sheet.area.height < 0.93]
    return share > (0.5 if printed else 0.05) and sum(len(word.text) for word in inner) < 80


def add_ocr(source: Any, sheets: list[Sheet], name: str) -> None:
    """Complete the sheets of a pypdfium2 document with what only OCR can read."""
    scanner = _Scanner(source)
    steps = {sheet.number: scanner.read_scan for sheet in sheets if _is_scan(sheet)}
    for sheet in sheets:
        if len(steps) <= SCANNED_PAGES and not scanner.read_unknown_glyphs(sheet):
            steps[sheet.number] = scanner.read_whole
    if len(steps) > SCANNED_PAGES:
        for sheet in sheets:
            if sheet.number in steps or any(UNKNOWN.search(word.text) for word in sheet.words):
                sheet.words, sheet.doubts = [], [_TOO_MANY]
        return
    for sheet in sheets:
        if sheet.number not in steps and scanner.sees_text(sheet):
            if len(steps) < SCANNED_PAGES:
                steps[sheet.number] = scanner.read_pictures
            else:
                sheet.doubts.append(f"its pictures are not read: {_TOO_MANY}")
        scanner.read_inline_pictures(sheet)
    with scan_progress(name, len(steps)) as advance:
        for number, step in sorted(steps.items()):
            step(sheets[number - 1])
            advance(1)


@contextmanager
def scan_progress(name: str, pages: int) -> Iterator[Any]:
    """Yield a function that counts scanned pages as read. It shows a bar if there are several."""
    if pages < _SHOWS_PROGRESS:
        yield lambda _: None
        return
    from rcd_io.terminal import progress  # it imports Typer

    with progress(f"OCR of {name}", pages) as advance:
        yield advance


def read_image_page(picture: Image.Image, number: int) -> Sheet:
    """Read a page of an image file, which is taken to be about as large as A4."""
    scale = max(math.sqrt(picture.width * picture.height / _A4), 1)
    sheet = Sheet(number, Rect(0, 0, picture.width / scale, picture.height / scale))
    if (shrink := _scale(sheet.area) / scale) < 1:
        picture = picture.resize(
            (math.ceil(picture.width * shrink), math.ceil(picture.height * shrink))
        )
    _add_scan(sheet, np.asarray(picture), sheet.area)
    return sheet


def _scale(area: Rect) -> float:
    return min(
        _SCALE, math.sqrt(_MAX_PIXELS / (area.width * area.height)), 8000 / max(_sides(area))
    )


def _add_scan(sheet: Sheet, pixels: np.ndarray, area: Rect) -> None:
    from sqa_prompts.documents.formats.pdf import ocr  # OpenCV is slow to import

    sample = pixels[::2, ::2].min(axis=2)
    paper = np.median(sample)
    if (abs(sample - paper) > 50).mean() < 1e-4:  # a blank page, unless it is dark
        sheet.doubts += [_NO_TEXT] * int(paper < 200)
        return
    reading = ocr.read_picture(pixels, area, sheet.area)
    _add(sheet, reading.words, reading.rules, reading.doubts or [_NO_TEXT] * (not reading.words))


def _add(sheet: Sheet, words: list[Word], rules: list[Rect], doubts: list[str]) -> None:
    own = Sheet(sheet.number, sheet.area, words=words, strikes=sheet.strikes)
    mark_struck(own, [])
    sheet.words += own.words
    sheet.rules += rules
    sheet.doubts += doubts


class _Scanner:
    """Reads the pages of one PDF, and remembers the pictures and words that recur in it."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self._has_text: dict[object, bool] = {}  # by the picture's key
        self._readings: dict[object, Any] = {}
        self._words: dict[object, tuple[str, bool]] = {}
        self._in_ascii: dict[str, bool] = {}  # whether a font's codes are its characters

    def read_scan(self, sheet: Sheet) -> None:
        """Read the pictures of a page as one. Text that is printed over them is already read."""
        area = around(picture.area for picture in sheet.pictures).within(sheet.area)
        is_cover = sheet.number == 1 and any(word.size >= 18 for word in sheet.words)
        _add_scan(sheet, pixels := self._draw(sheet, area, text=False), area)
        if pixels.min() == 255 and sum(picture.stored for picture in sheet.pictures) > _BLANK_BYTES:
            sheet.doubts.append("its picture is blank or broken")
        if is_cover and _NO_TEXT in sheet.doubts:
            sheet.doubts.remove(_NO_TEXT)

    def sees_text(self, sheet: Sheet) -> bool:
        """Return whether a picture on an ordinary page seems to have text in it."""
        pictures = _pictures_to_read(sheet)
        for area, key in pictures:
            if _fills(area, sheet) and sum(len(word.text) for word in sheet.words) < 400:
                self._has_text[key] = True  # a scan with a long stamp
            elif key not in self._has_text:
                from sqa_prompts.documents.formats.pdf import ocr

                pixels = self._draw(sheet, area, text=False, scale=2)
                self._has_text[key] = ocr.has_text(pixels, pixels.shape[1] / area.width)
        return any(self._has_text[key] for _, key in pictures)

    def read_pictures(self, sheet: Sheet) -> None:
        """Read the text in the pictures of an ordinary page."""
        from sqa_prompts.documents.formats.pdf import ocr

        printed = [word.shown() for word in sheet.words]
        for area, key in _pictures_to_read(sheet):
            if self._has_text[key] and key not in self._readings:
                pixels = self._draw(sheet, area, text=False)
                self._readings[key] = ocr.read_picture(pixels, area, sheet.area)
            if not (reading := self._readings.get(key)):
                continue
            # Prose or a table with the width of the page to itself is part of the running text.
            is_alone = not any(area.top + 4 < at.middle[1] < area.bottom - 4 for at in printed)
            is_text = any(len(row) > 4 for row in rows_of(reading.words)) or len(reading.rules) > 4
            aside = (
                0
                if (is_alone or _fills(area, sheet)) and is_text
                else _FIRST_ASIDE + len(sheet.words)
            )
            words = [replace(word, aside=aside) for word in reading.words]
            doubts = [f"in a picture: {', '.join(dict.fromkeys(reading.doubts))}"] * bool(
                reading.doubts
            )
            _add(sheet, words, reading.rules, doubts)

    def read_inline_pictures(self, sheet: Sheet) -> None:
        """Read the pictures that stand for a word or a value in a line, as equations often do."""
        for area, key, _ in sheet.pictures[:_MAX_INLINE]:
            if not (5 < area.height <= _LINE_HEIGHT and 1.5 * area.height < area.width < 100):
                continue
            inside = area.within(sheet.area)
            row = [w for w in sheet.words if area.top < w.base - w.size / 3 < area.bottom]
            row = [word for word in row if not word.frame.direction]
            before = [word for word in row if -1 < area.left - word.right < word.size]
            is_free = not any(
                word.left < area.right - 1 and word.right > area.left + 1 for word in row
            )
            if not (before and is_free and inside == area):
                continue
            from sqa_prompts.documents.formats.pdf import ocr

            if key not in self._words:
                self._words[key] = ocr.read_word(self._draw(sheet, area, text=False))
            text, sure = self._words[key]
            if text:
                word = replace(before[0], text=text if sure else "\ufffd", recognised=True)
                word.left, word.right = area.left, area.right
                sheet.words.append(word)
            if text and not sure:
                sheet.doubts.append("OCR is unsure of a small picture in a line")

    def read_unknown_glyphs(self, sheet: Sheet) -> bool:
        """Read the words that have unknown glyphs. Return False if they are too many."""
        unknown = [w for w in sheet.words if not w.text.isascii() or not w.text.isprintable()]
        if not (unknown := [word for word in unknown if UNKNOWN.search(word.text)]):
            return True
        firsts = {row[0] for row in rows_of(sheet.words)}
        for word in unknown:
            word.text = private_signs(word.text, word in firsts)
        if not (unknown := [word for word in unknown if UNKNOWN.search(word.text)]):
            return True
        page = self._draw(sheet, sheet.area, text=True)
        fonts = defaultdict(list)
        for word in unknown:
            fonts[word.style.font].append(word)
        for font, words in fonts.items():
            if self._has_ascii_codes(font, words, page, sheet):
                for word in words:
                    word.text = "".join(c if " " < c <= "~" else k for c, k in _with_codes(word))
        unknown = [word for word in unknown if UNKNOWN.search(word.text)]
        if len({word.text for word in unknown}) > _MAX_UNKNOWN or len(unknown) > 0.6 * len(
            sheet.words
        ):
            return False
        for word in unknown:
            text, sure = self._read_word(word, page, sheet)
            known = ".{1,4}".join(map(re.escape, UNKNOWN.split(word.text)[:8]))
            if len(word.text) == 1 and word in firsts and not (sure and text.isalnum()):
                word.text = "•"
            elif sure and re.match(known.replace(".{1,4}" * 2, ".+"), text):
                word.text, word.recognised = text, True
            else:
                word.text = re.sub("\ufffd+", "\ufffd", UNKNOWN.sub("\ufffd", word.text))
                sheet.doubts.append(_UNKNOWN_LETTERS)
        return True

    def read_whole(self, sheet: Sheet) -> None:
        """Replace the page's words with what OCR reads on it."""
        sheet.words, sheet.rules, sheet.pictures = [], [], []
        _add_scan(sheet, self._draw(sheet, sheet.area, text=True), sheet.area)

    def _has_ascii_codes(
        self, font: str, words: list[Word], page: np.ndarray, sheet: Sheet
    ) -> bool:
        """Return whether OCR confirms that the font's codes are ASCII, as in TeX's bitmap fonts."""
        if font not in self._in_ascii:
            plain = {w.text: w for w in words if re.fullmatch("[A-Za-z]{3,}", as_codes(w.text))}
            sample = sorted(plain.values(), key=lambda word: len(word.text))[-_SAMPLE:]
            right = sum(self._read_word(w, page, sheet)[0] == as_codes(w.text) for w in sample)
            if len(sample) < 2:
                return False
            self._in_ascii[font] = right > 0.7 * len(sample)
        return self._in_ascii[font]

    def _read_word(self, word: Word, page: np.ndarray, sheet: Sheet) -> tuple[str, bool]:
        from sqa_prompts.documents.formats.pdf import ocr

        if (key := (word.style.font, word.text)) not in self._words:
            scale = page.shape[1] / sheet.area.width
            area = word.shown(0.9, 0.28).within(sheet.area)
            left, top, right, bottom = (int(side * scale) for side in area)
            crop = page[max(top - 1, 0) : bottom + 2, max(left - 1, 0) : right + 2]
            crop = np.rot90(crop, -round(word.frame.direction / 90))
            self._words[key] = ocr.read_word(crop)
        return self._words[key]

    def _draw(self, sheet: Sheet, area: Rect, *, text: bool, scale: float = _SCALE) -> np.ndarray:
        whole = sheet.area
        margins = (area.left, whole.bottom - area.bottom, whole.right - area.right, area.top)
        with pdf_page(self._source, sheet.number) as page:
            if not text:
                show_text(read_drawing(page, 0), set())
            return np.asarray(draw(page, min(scale, _scale(area)), margins))


def _fills(area: Rect, sheet: Sheet) -> bool:
    return area.width * area.height > 0.7 * sheet.area.width * sheet.area.height


def _with_codes(word: Word) -> Iterator[tuple[str, str]]:
    return zip(as_codes(word.text), word.text, strict=True)


def _pictures_to_read(sheet: Sheet) -> list[tuple[Rect, object]]:
    """Return the pictures that may hold text that the page lacks. Those that touch become one."""
    if not sheet.pictures:
        return []
    laid_over = [word.shown().middle for word in sheet.words if word.recognised]
    merged: list[tuple[Rect, object]] = []
    for area, key, _ in sorted(sheet.pictures, key=lambda picture: picture.area.top):
        area = area.within(sheet.area)
        grown = area.grown(1)
        for other in [each for each in merged[-50:] if min(_sides(grown.within(each[0]))) > 0]:
            merged.remove(other)
            area, key = around([area, other[0]]), hash((key, other[1]))
        merged.append((area, key))
    height = sheet.area.height
    large = [
        (area.grown(4).within(sheet.area), key)
        for area, key in merged
        if min(_sides(area)) >= 7
        if max(_sides(area)) >= (50 if min(_sides(area)) > _LINE_HEIGHT else 100)
        if area.bottom > 0.11 * height and area.top < 0.91 * height  # not a logo in the margin
        if not any(area.contains(*middle) for middle in laid_over)
    ]
    if len(large) > _MAX_PICTURES:
        return [(around(area for area, _ in large), tuple(key for _, key in large))]
    return large


def _sides(area: Rect) -> tuple[float, float]:
    return area.width, area.height
