"""Find the printed lines of each block, so that a quote can be shown in its place on the page.

The stages before this one join, split, move and drop text. So the two are matched again here, by
their letters and digits alone. Each search stays within two pages.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from rapidfuzz.distance import Prefix

from sqa_prompts.documents.document import PAGE_TURN, Block, Box, PrintedLine

_WORD = re.compile(r"[^\W_]+")
_LONG, _SHORT = 40, 10  # letters that are searched for; a shorter match may be chance
_STEP = 256  # letters that are compared at a time
_TRIED = 12  # places that are compared


def locate(blocks: Sequence[Block], lines: Sequence[tuple[str, Box]]) -> None:
    """Set `lines` on each block that has a page."""
    if lines:
        printed = _Printed(lines)
        for block in blocks:
            block.lines = tuple(printed.lines_of(block.text, block.page)) if block.page else ()


def _letters(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


class _Printed:
    """The letters of all the printed lines as one string, and how much of it has been matched."""

    def __init__(self, lines: Sequence[tuple[str, Box]]) -> None:
        texts: list[str] = []
        self._boxes: list[Box] = []
        self._opens_word = bytearray()
        for text, box in sorted(lines, key=lambda line: line[1].page):
            if words := list(map(_letters, _WORD.findall(unicodedata.normalize("NFC", text)))):
                texts.append("".join(words))
                self._boxes.append(box)
                self._opens_word += b"".join([b"\1".ljust(len(word), b"\0") for word in words])
        self._text = "".join(texts)
        self._starts = [0, *accumulate(map(len, texts))]  # of each line, and the end of the last
        self._pages = [box.page for box in self._boxes]
        self._used = bytearray(len(self._text))
        self._cursor = 0  # the end of the latest match

    def lines_of(self, text: str, page: int) -> Iterator[PrintedLine]:
        """Yield the line of each part of a text that starts on `page`."""
        words = list(_WORD.finditer(text))
        keys = [_letters(word[0]) for word in words]
        key, starts = "".join(keys), [0, *accumulate(map(len, keys))]
        turns = [turn.start() for turn in re.finditer(PAGE_TURN, text)]
        at = 0
        while at < len(key):
            word = bisect_right(starts, at) - 1
            own_page = page + bisect_left(turns, words[word].start())
            found = self._find(key, at, starts[word + 1] - at, own_page)
            if found is None:
                at = starts[word + 1]
                continue
            start, end = found
            self._used[start:end], self._cursor = b"\1" * (end - start), end
            for line in range(self._line_at(start), self._line_at(end - 1) + 1):
                first = at + max(self._starts[line], start) - start
                last = at + min(self._starts[line + 1], end) - start - 1
                first, last = (bisect_right(starts, each) - 1 for each in (first, last))
                yield PrintedLine(words[first].start(), words[last].end(), self._boxes[line])
            at += end - start

    def _find(self, key: str, at: int, word: int, page: int) -> tuple[int, int] | None:
        """Return where `key[at:]`, or as much of its start as possible, is printed.

        `word` is the length of its first word.
        """
        own, following = self._page(page), self._page(page + 1)
        # Most text simply follows the text before it, which also tells recurring rules apart.
        if self._cursor in own and not self._used[self._cursor]:
            start, end = self._match(key, at, self._cursor)
            if end - start >= min(_SHORT, len(key) - at):
                return start, end
        tries = [(own, _LONG), (own, _SHORT), (following, _LONG), (own, word), (following, word)]
        for window, length in tries:
            places = islice(self._places(key[at : at + length], window), _TRIED)
            matches = [self._match(key, at, start) for start in places]
            if window is following and length == word:  # the rest of a word from the page before
                matches = [each for each in matches if self._opens_line(each[0])]
            if matches:
                return max(matches, key=lambda each: (not self._used[each[0]], each[1] - each[0]))
        return None

    def _places(self, letters: str, window: range) -> Iterator[int]:
        """Yield where words start with these letters: from the cursor, then from the top."""
        middle = self._cursor if self._cursor in window else window.start
        for start, stop in ((middle, window.stop), (window.start, middle)):
            while (start := self._text.find(letters, start, stop + len(letters) - 1)) >= 0:
                if self._opens_word[start]:
                    yield start
                start += 1

    def _match(self, key: str, at: int, start: int) -> tuple[int, int]:
        """Return the longest match from `start`, without a few letters of one more line."""
        end, shared = start, _STEP
        while shared == _STEP:
            ours = key[at + end - start : at + end - start + _STEP]
            shared = Prefix.similarity(ours, self._text[end : end + _STEP])
            end += shared
        last = self._line_at(end - 1)
        is_chance = end < self._starts[last + 1] and end - self._starts[last] < _SHORT
        if is_chance and self._starts[last] > start and end - start < len(key) - at:
            end = self._starts[last]
        return start, end

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _opens_line(self, offset: int) -> bool:
        return self._starts[self._line_at(offset)] == offset

    def _page(self, page: int) -> range:
        first, last = bisect_left(self._pages, page), bisect_right(self._pages, page)
        return range(self._starts[first], self._starts[last])
