"""Read the words and ruled lines in a picture, with RapidOCR.

RapidOCR finds lines of text and recognises each. This module turns them upright and straight, gives
each word its place, and says what it is unsure of. The models come with the package.
"""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from statistics import median
from typing import Any, NamedTuple

import cv2
import numpy as np

from sqa_prompts.documents.formats.pdf.sheet import Frame, Rect, Style, Word

_SEARCH_SCALE, _SEARCH_PIXELS = 1.5, 3_000_000  # at which lines are found: for a point, and at most
_MAX_SLANT = 8  # degrees; a line that differs more from the rest is a watermark or a stamp
_SURE_LETTER, _SURE_DIGIT = 0.5, 0.8  # the least probability of each character in a sure word
_LEGIBLE = 0.7  # the least mean probability in a line
_GAP = 9  # steps of the recogniser between two characters, beyond which a space is assumed
_SIZE = 0.86  # of type, as a share of the height of its line's box
_UNSURE_SHARE = 0.1  # of a picture's words; with more, the sure ones are often wrong too
_NAMED_WORDS = 5
_RUN_IN_NUMBER = re.compile(r"(?:\d+(?:\.\d+)+\.?|\d+\.|\(?\w\))(?=[A-Z][a-z])")  # "4.1The"
_UNREAD = "[…]"
_ILLEGIBLE = "OCR could not read some of the text"
_STRUCK = "OCR left out words that seem to be struck through"

Pixels = np.ndarray  # [height, width, 3]
_Quad = np.ndarray  # [4, 2]: corners, clockwise from the top left


@dataclass
class Reading:
    words: list[Word] = field(default_factory=list)
    rules: list[Rect] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


class _Token(NamedTuple):
    """A recognised word. It starts and ends at these fractions of its line's length."""

    text: str
    start: float
    end: float
    sure: bool


class _Line(NamedTuple):
    tokens: list[_Token]
    confidence: float


@cache
def _engine() -> Any:
    # Imported here because they take a second, and most files need no OCR.
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    threads = int(asked) if asked.isdecimal() else min(os.cpu_count() or 1, 4)
    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.use_cls": False,
            "Global.use_rec": False,
            "Global.use_preprocess_img": False,
            "Global.return_word_box": True,
            "Det.limit_side_len": 32,
            "Rec.rec_batch_num": 1,  # a batch is padded, and is no faster on a CPU
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
        }
    )


def read_picture(pixels: Pixels, area: Rect, page: Rect) -> Reading:
    """Read a picture that fills `area` of the page."""
    scale, reading = pixels.shape[1] / area.width, Reading()
    found = _find_lines(pixels, scale)
    if _has_missed_lines(pixels, scale, found):
        reading.doubts.append(_ILLEGIBLE)
    skew = _usual_skew(found)
    level = [q for q in found if abs(_skew(q) - skew) < _MAX_SLANT or _length(q) < 2.5]
    unsure: list[str] = []
    for direction, quads in _directions(level):
        direction = _right_way_up(pixels, quads, direction)
        frame, words = Frame(page, direction, skew, area.middle), list[Word]()
        for quad in (np.roll(quad, direction // 90, axis=0) for quad in quads):
            crop = _cut_out(pixels, quad)
            line = _recognise(crop)
            if line.confidence < _LEGIBLE:
                if sum(len(token.text) for token in line.tokens) < 4 and _length(quad) < 3:
                    continue  # more often a speck or a logo than a word
                reading.doubts.append(_ILLEGIBLE)
                line = _Line([_Token(_UNREAD, 0, 1, True)], 0)
            corners = [frame.forth.point(*corner) for corner in (quad / scale + area[:2]).tolist()]
            for word, token in zip(_words(line, crop, corners, frame), line.tokens, strict=True):
                words.append(word)
                reading.doubts += [_STRUCK] * word.struck
                unsure += [] if token.sure or word.struck else [token.text]
        reading.words += _in_even_sizes(words)
    if len(unsure) > max(_UNSURE_SHARE * len(reading.words), 10):
        return Reading(doubts=["the scan is too poor for OCR"])
    if all(word.text == _UNREAD for word in reading.words):
        return Reading(doubts=reading.doubts)
    if unsure:
        named = ", ".join(f'"{text}"' for text in unsure[:_NAMED_WORDS])
        more = f" and {len(unsure) - _NAMED_WORDS} more" * (len(unsure) > _NAMED_WORDS)
        reading.doubts.append(f"OCR is unsure of {named}{more}")
    reading.rules = list(_ruled_lines(pixels, scale, skew, area)) if reading.words else []
    return reading


def read_word(pixels: Pixels) -> tuple[str, bool]:
    """Return the text in a picture of one upright word, and whether it is sure."""
    line = _recognise(np.pad(pixels, ((2, 2), (8, 8), (0, 0)), constant_values=np.median(pixels)))
    sure = line.confidence >= _LEGIBLE and all(token.sure for token in line.tokens)
    return " ".join(token.text for token in line.tokens), sure


# Finding lines.


def _find_lines(pixels: Pixels, scale: float) -> list[_Quad]:
    height, width = pixels.shape[:2]
    shrink = min(_SEARCH_SCALE / scale, math.sqrt(_SEARCH_PIXELS / (height * width)))
    size = (max(round(width * shrink), 32), max(round(height * shrink), 32))
    boxes = _engine()(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)).boxes
    return [] if boxes is None else list(np.asarray(boxes) * (width / size[0], height / size[1]))


def _sides(quad: _Quad) -> tuple[float, float]:
    return max(math.dist(quad[0], quad[1]), 1), max(math.dist(quad[0], quad[3]), 1)


def _length(quad: _Quad) -> float:
    """Return a line's length as a multiple of its height."""
    return max(_sides(quad)) / min(_sides(quad))


def _skew(quad: _Quad) -> float:
    """Return the degrees by which a line is turned anticlockwise from the nearest right angle."""
    width, height = _sides(quad)
    x, y = quad[1 if width > height else 3] - quad[0]
    return (math.degrees(math.atan2(-y, x)) + 45) % 90 - 45


def _usual_skew(quads: list[_Quad]) -> float:
    return median([_skew(q) for q in quads for _ in range(int(_length(q) / 3))] or [0])


def _directions(quads: list[_Quad]) -> Iterator[tuple[int, list[_Quad]]]:
    """Group the lines that run across the picture, and those that run up or down it."""
    tall = [_sides(quad)[1] > _sides(quad)[0] for quad in quads]
    usual = sum((_length(q) - 1) * (1 if up else -1) for q, up in zip(quads, tall, strict=True)) > 0
    # A line of one or two characters does not show its direction.
    tall = [up if _length(quad) > 2 else usual for quad, up in zip(quads, tall, strict=True)]
    for direction in (0, 90):
        if own := [quad for quad, up in zip(quads, tall, strict=True) if up == bool(direction)]:
            yield direction, own


def _right_way_up(pixels: Pixels, quads: list[_Quad], direction: int) -> int:
    """Return this direction or its opposite, whichever gives surer text."""
    longest = sorted(quads, key=_length)[-3:]
    crops = [_cut_out(pixels, np.roll(quad, direction // 90, axis=0)) for quad in longest]
    crops = [crop[:, : 10 * len(crop)] for crop in crops]
    upright = sum(_recognise(crop).confidence for crop in crops)
    if upright > 0.97 * len(crops):
        return direction
    turned = sum(_recognise(np.ascontiguousarray(crop[::-1, ::-1])).confidence for crop in crops)
    return direction + 180 * (turned > upright)


def _cut_out(pixels: Pixels, quad: _Quad) -> Pixels:
    width, height = map(round, _sides(quad))
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    matrix = cv2.getPerspectiveTransform(quad.astype(np.float32), corners)
    return cv2.warpPerspective(pixels, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


# Reading a line.


def _recognise(crop: Pixels) -> _Line:
    result = _engine().recognize_txt([crop])
    text, found = result.txts[0], result.word_results[0]
    if not text.strip():
        return _Line([], 0)
    steps = chain.from_iterable(found.word_cols)  # one for each character except spaces
    words: list[list[tuple[str, int, float]]] = [[]]
    for character, confidence in zip(text, found.confs, strict=False):
        step = 0 if character.isspace() else next(steps)
        if words[-1] and (character.isspace() or step - words[-1][-1][1] > _GAP):
            words.append([])
        if not character.isspace():
            words[-1].append((character, step, confidence))
    if number := _RUN_IN_NUMBER.match("".join(character for character, _, _ in words[0])):
        words[:1] = words[0][: number.end()], words[0][number.end() :]
    tokens = [
        _Token(
            "".join(character for character, _, _ in word),
            max(word[0][1] - 0.6, 0) / found.line_txt_len,
            min((word[-1][1] + 1.6) / found.line_txt_len, 1),
            all(
                p >= (_SURE_DIGIT if c.isdigit() else _SURE_LETTER * c.isalpha())
                for c, _, p in word
            ),
        )
        for word in words
        if word
    ]
    return _Line(tokens, result.scores[0])


def _words(
    line: _Line, crop: Pixels, corners: list[tuple[float, float]], frame: Frame
) -> Iterator[Word]:
    (left, top), (right, _), (_, bottom), _ = corners
    top, bottom = (top + corners[1][1]) / 2, (bottom + corners[3][1]) / 2
    _, ink = cv2.threshold(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), 0, 1, cv2.THRESH_OTSU)
    ink = 1 - ink if ink.mean() > 0.5 else ink
    height, width = ink.shape
    long: np.ndarray = cv2.morphologyEx(
        ink, cv2.MORPH_OPEN, np.ones((1, int(1.3 * height) | 1), np.uint8)
    )
    density = (ink - long).sum(axis=1, dtype=int)[: int(0.9 * height) + 1]
    base = max(int(np.flatnonzero(density >= 0.4 * density.max())[-1]) + 1, 0.6 * height)
    band = long[max(int(base - 0.42 * height), 0) : max(int(base - 0.14 * height), 1)]
    # Blurred letters run together too, but into a thick bar with little paper around it.
    letters = slice(max(int(base - 0.5 * height), 0), int(base) + 1)
    middle = (band.sum(axis=0) > 0) & (long[letters].sum(axis=0) <= 0.15 * height)
    for token in line.tokens:
        start, end = (left + (right - left) * at for at in (token.start, token.end))
        y, size = top + (bottom - top) * base / height, _SIZE * (bottom - top)
        word = Word(token.text, start, end, y, size, frame, Style(), recognised=True)
        own = slice(int(token.start * width), int(token.end * width) + 1)
        if middle[own].size and middle[own].mean() > 0.8 and ink[letters, own].mean() < 0.55:
            word.struck = any(map(str.isalnum, token.text))
        yield word


def _in_even_sizes(words: list[Word]) -> list[Word]:
    """Give the usual size to words near it, since a line's box depends on which letters it has."""
    usual = median([word.size for word in words] or [0])
    for word in words:
        word.size = usual if 0.7 * usual < word.size < 1.3 * usual else word.size
    return words


# Shapes.


def has_text(pixels: Pixels, scale: float) -> bool:
    """Return whether a picture has anything shaped like a few words. It is quicker than OCR."""
    grey = _grey(pixels, scale)
    edges: np.ndarray = cv2.Canny(grey, 60, 150)
    for shape in ((1, 61), (61, 1)):
        edges -= cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
    for shades, outlines in ((grey, edges), (grey.T, edges.T)):
        for strip in chain(_strips(outlines, 11, 4, 60), _strips(outlines, 31, 4, 160)):
            # Text has upright strokes, on a ground of one shade that also shows above and below.
            own, middle = shades[strip], outlines[strip][len(shades[strip]) // 2]
            rim = np.concatenate([own[0], own[-1]]).astype(int)
            ground = np.median(rim)
            is_plain = (abs(rim - ground) < 16).mean() > 0.8 and (
                abs(own - ground) < 16
            ).mean() > 0.4
            strokes = np.count_nonzero(middle[1:] > middle[:-1])
            if is_plain and strokes > max(12, 1.5 * own.shape[1] / len(own)):
                return True
    return False


def _has_missed_lines(pixels: Pixels, scale: float, found: list[_Quad]) -> bool:
    """Return whether a strip of ink is in no line that was found: a smudge, or a black bar."""
    grey = _grey(pixels, scale)
    depth = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((41, 41), np.uint8))
    ink: np.ndarray = (depth > 40).astype(np.uint8)
    ink = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((5, 1), np.uint8))  # not ruled lines
    ink = cv2.morphologyEx(ink, cv2.MORPH_TOPHAT, np.ones((45, 1), np.uint8))  # nor figures
    for quad in found:
        corners = (quad * grey.shape[1] / pixels.shape[1]).astype(np.int32)
        cv2.fillConvexPoly(ink, corners, (0,))
        cv2.polylines(ink, [corners], True, (0,), 6)
    middles = (depth[strip][len(depth[strip]) // 2] for strip in _strips(ink, 15, 6, 44))
    # An even grey strip is the shading of a table's row.
    return any(middle.std() > 6 or middle.mean() > 200 for middle in middles)


def _grey(pixels: Pixels, scale: float) -> np.ndarray:
    """Return the picture in grey, at two pixels for a point."""
    size = [max(round(side * 2 / scale), 1) for side in pixels.shape[1::-1]]
    return cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)


def _strips(
    marks: np.ndarray, gap: int, length: int, tallest: int
) -> Iterator[tuple[slice, slice]]:
    """Yield the dense rows of marks that are `length` times as long as high, with a border."""
    joined = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((1, gap), np.uint8))
    joined = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    for x, y, width, height, filled in cv2.connectedComponentsWithStats(joined)[2][1:].tolist():
        if 7 <= height <= tallest and width >= length * height and filled > 0.3 * width * height:
            yield slice(max(y - 2, 0), y + height + 2), slice(x, x + width)


def _ruled_lines(pixels: Pixels, scale: float, skew: float, area: Rect) -> Iterator[Rect]:
    """Yield the horizontal and vertical lines, where they are once the picture is straightened."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    size = grey.shape[1::-1]
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), -skew, 1)
    grey = cv2.warpAffine(grey, turn, size, borderMode=cv2.BORDER_REPLICATE)
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 25, 20)
    for shape in ((1, int(26 * scale) | 1), (int(26 * scale) | 1, 1)):
        lines = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for x, y, width, height, _ in (
            cv2.connectedComponentsWithStats(lines)[2][1:] / scale
        ).tolist():
            if min(width, height) < 5:
                yield Rect(
                    area.left + x, area.top + y, area.left + x + width, area.top + y + height
                )
