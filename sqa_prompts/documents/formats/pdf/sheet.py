"""The data types of the PDF reader.

Lengths are in points. Rectangles are measured from the top left corner of the page as displayed.
A word's position is in its `Frame`, in which its text is upright.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np

_MAX_PAIRS = 50_000  # of overlapping words on a page
_BASE, _LEFT = attrgetter("base"), attrgetter("left")


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def grown(self, by: float) -> "Rect":
        return Rect(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def within(self, other: "Rect") -> "Rect":
        """Return the part that is inside the other rectangle. It may have no area."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(left, top, max(left, right), max(top, bottom))


def around(rects: Iterable[Rect]) -> Rect:
    """Return the smallest rectangle that contains them all."""
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


class Matrix(NamedTuple):
    """An affine map, written as in PDF."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def rect(self, x0: float, y0: float, x1: float, y1: float) -> Rect:
        """Return the bounds of the rectangle that has these opposite corners."""
        a, b, c, d, e, f = self
        x, y = (a * (x0 + x1) + c * (y0 + y1)) / 2 + e, (b * (x0 + x1) + d * (y0 + y1)) / 2 + f
        wide, high = (x1 - x0) / 2, (y1 - y0) / 2
        across, down = abs(a * wide) + abs(c * high), abs(b * wide) + abs(d * high)
        return Rect(x - across, y - down, x + across, y + down)

    def then(self, other: "Matrix") -> "Matrix":
        a, b, c, d, _, _ = other
        return Matrix(
            *(a * self.a + c * self.b, b * self.a + d * self.b),
            *(a * self.c + c * self.d, b * self.c + d * self.d),
            *other.point(self.e, self.f),
        )


class Frame:
    """Coordinates in which text of one direction is upright.

    `direction` is in degrees anticlockwise, and `skew` is added to it for a page or picture that
    lies crooked. The skew turns about `pivot`, so that straightened text stays near its place.
    """

    def __init__(
        self, page: Rect, direction: int, skew: float = 0, pivot: tuple[float, float] | None = None
    ) -> None:
        self.direction = direction
        sideways = direction % 180 == 90
        self.width, self.height = (page.height, page.width) if sideways else page[2:]
        self.forth = _turn(direction, page.middle, (self.width / 2, self.height / 2))
        if skew:
            pivot = pivot or page.middle
            self.forth = _turn(direction + skew, pivot, self.forth.point(*pivot))
        self.back = _turn(-direction - skew, self.forth.point(0, 0), (0, 0))
        self._is_level = not (direction or skew)

    def rects(self, shown: list[Rect]) -> list[Rect]:
        """Return rectangles of the page in these coordinates."""
        return shown if self._is_level else [self.forth.rect(*each) for each in shown]


def _turn(degrees: float, start: tuple[float, float], end: tuple[float, float]) -> Matrix:
    """Return the clockwise rotation that takes the point `start` to `end`."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = start
    return Matrix(cos, sin, -sin, cos, end[0] - cos * x + sin * y, end[1] - sin * x - cos * y)


class Style(NamedTuple):
    font: str = ""
    colour: tuple[int, ...] = (0, 0, 0, 255)
    bold: bool = False
    invisible: bool = False  # by its mode of drawing, as in the text that OCR adds to a scan
    artifact: bool = False  # tagged as no part of the content
    typed: bool = False  # in a form field or a text box that was added to the page


@dataclass(slots=True, eq=False)
class Word:
    """A word, or until `join_pieces` a piece of one."""

    text: str
    left: float
    right: float
    base: float  # the y coordinate of its baseline
    size: float
    frame: Frame
    style: Style
    contrast: float = 1  # against what is behind it
    glued: bool = False  # no space comes before it
    struck: bool = False  # it keeps its place in the layout, and is left out of the text
    recognised: bool = False  # by OCR
    aside: int = 0  # the number of the comment or figure that it is in, apart from the running text
    start: int = -1  # the index of its first character in PDFium's text
    owner: int = 0  # the address of its text object in PDFium

    def shown(self, above: float = 0.85, below: float = 0.25) -> Rect:
        """Return its place on the page, with this many ems above and below the baseline."""
        top, bottom = self.base - above * self.size, self.base + below * self.size
        return self.frame.back.rect(self.left, top, self.right, bottom)


class Picture(NamedTuple):
    area: Rect
    key: object  # equal for the same picture in the same place on another page
    stored: int = 0  # bytes


@dataclass
class Sheet:
    """What a person sees on one page."""

    number: int
    area: Rect
    rotation: int = 0  # by which the file asks viewers to turn it, in degrees clockwise
    words: list[Word] = field(default_factory=list)
    rules: list[Rect] = field(default_factory=list)  # horizontal and vertical lines
    white_rules: list[Rect] = field(default_factory=list)  # these too, but they strike only white
    pictures: list[Picture] = field(default_factory=list)
    strikes: list[Rect] = field(default_factory=list)  # areas that annotations strike out
    doubts: list[str] = field(default_factory=list)  # why parts of it were not read for certain


Row = list[Word]


def rows_of(words: Iterable[Word]) -> list[Row]:
    """Group words by baseline into rows, from the top, each sorted from the left."""
    if len(ordered := sorted(words, key=_BASE)) == 1:
        return [ordered]
    rows: list[Row] = []
    anchor = None
    for word in ordered:
        if anchor is None or word.base - anchor.base > 0.5 * max(word.size, anchor.size):
            rows.append([])
            anchor = word
        anchor = word if word.size > anchor.size else anchor
        rows[-1].append(word)
    return [sorted(row, key=_LEFT) for row in rows]


def text_of(row: Row) -> str:
    """Join a row's words, with two spaces for a wide gap."""
    parts = [row[0].text]
    for before, word in zip(row, row[1:], strict=False):  # noqa: RUF007 (this is faster)
        parts += ["  " if word.left - before.right > 1.5 * word.size else " ", word.text]
    return "".join(parts)


def overlaps(words: Sequence[Word]) -> Iterator[tuple[Word, Word]]:
    """Yield the pairs of words of one direction that are printed over each other."""
    if len(words) < 2:
        return
    places = np.array([(w.left, w.right, w.base, w.size, w.frame.direction) for w in words])
    places = places[order := np.argsort(places[:, 2] - 0.6 * places[:, 3])]
    left, right, base, size, direction = places.T
    inset = np.minimum(0.15 * size, 0.3 * (right - left))
    left, right, top = left + inset, right - inset, base - 0.6 * size
    # With the words sorted by their tops, each can only touch a few of those that follow it.
    ends = np.searchsorted(top, base - 0.05 * size)
    found = 0
    for start in range(0, len(words), 64):
        own = slice(start, start + 64)
        later = np.arange(start, ends[own].max())
        hits = (left[own, None] < right[later]) & (right[own, None] > left[later])
        hits &= (later < ends[own, None]) & (direction[own, None] == direction[later])
        hits &= later > np.arange(start, start + len(hits))[:, None]
        for a, b in zip(*np.nonzero(hits), strict=True) if hits.any() else ():
            if (found := found + 1) > _MAX_PAIRS:
                return
            yield words[order[start + a]], words[order[start + b]]
