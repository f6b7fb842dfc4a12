"""Split the context into paragraphs, and pick those that are worth reading closely.

Reading a paragraph's forces takes about a hundred times as long as comparing its words.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from rcd_io.text import read_packaged

LONGEST = 3_000  # characters; a longer paragraph is cut at the end of a line or a sentence
_SHORT = 300  # characters after which running text is cut
_MOST_SENTENCES = 60
_START = 40  # characters of a sentence that show whether it depends on the last one

_BREAK = re.compile(r"\n[ \t\r]*\n")
_ITEM = re.compile(r"[-*+•]\s|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]\s")
_LEAD_IN = re.compile(r"[:—][*_ \r]*(?:\n|\Z)")
_SENTENCE_END = re.compile(r"(?:(?<=[^\W\d]{2}[.!?])|(?<=[.!?][\"”)]))\s+(?![a-z])")
_WORDS = read_packaged(__file__, "words.yaml").values()
_TIES = re.compile(rf"(?i)\b(?:{'|'.join(w for each in _WORDS for w in each['ties'])})\b")
_STEM = re.compile(r"\b\w{2,5}")  # a word's first letters


def split_paragraphs(passages: Iterable[str]) -> list[str]:
    """Return the distinct paragraphs. A list stays with its lead-in."""
    found: list[str] = []
    for passage in passages:
        first = len(found)
        for part in filter(None, map(str.strip, _BREAK.split(passage))):
            above = found[-1] if len(found) > first and len(found[-1]) < LONGEST else ""
            if above.rstrip("*_").endswith(":") or (_ITEM.match(part) and _LEAD_IN.search(above)):
                found[-1] = f"{above}\n\n{part}"
            else:
                found.append(part)
    pieces = (part for each in found for piece in _cut(each) for part in _shorten(piece))
    return [*dict.fromkeys(pieces)]


def _shorten(text: str) -> Iterator[str]:
    """Cut running text into short paragraphs, so that parts of several passages can be read."""
    at = 0
    for end in () if _LEAD_IN.search(text) else _SENTENCE_END.finditer(text):
        is_long = end.start() - at > _SHORT and len(text) - end.end() > _SHORT // 2
        if is_long and not _TIES.search(text, end.end(), end.end() + _START):
            yield text[at : end.start()]
            at = end.end()
    yield text[at:]


def _cut(text: str) -> Iterator[str]:
    at = 0
    while len(text) - at > LONGEST:
        ends = (text.rfind(mark, at + LONGEST // 2, at + LONGEST) for mark in (".\n", ". ", "\n"))
        end = next((each + 1 for each in ends if each > 0), at + LONGEST)
        yield text[at:end].strip()
        at = end
    yield text[at:].strip()


def rough_sentences(text: str) -> list[str]:
    """Split a text at likely ends of sentences. A list stays with its lead-in."""
    return [each for each in _SENTENCE_END.split(text) if each.count(" ") > 1]


def nearest(paragraphs: Sequence[str], question: str, size: int) -> list[str]:
    """Return up to `size` characters of the paragraphs most like `question`, in their own order."""
    if sum(map(len, paragraphs)) <= size:
        return [*paragraphs]
    [scores], chosen, used = _scores(paragraphs, [question]), list[int](), 0
    for at in sorted(range(len(paragraphs)), key=lambda at: -scores[at]):
        if (used := used + len(paragraphs[at])) > size and chosen:
            break
        chosen.append(at)
    return [paragraphs[at] for at in sorted(chosen)]


def restated(paragraphs: Sequence[str], question: str, answer: str) -> list[str]:
    """Return the paragraphs that an answer is to be compared with, in their own order.

    They are the nearest to the question and to the answer, and those that explain more of one of
    its sentences. With unrelated rules among them, a chance word could look like a drift.
    """
    sentences = [each for line in answer.splitlines() for each in rough_sentences(line)]
    texts = [question, answer, *sentences[:_MOST_SENTENCES]]
    best = [found.index(max(found)) for found in _scores(paragraphs, texts)]
    chosen = set(best[:2])
    for text, at in zip(texts, best, strict=True):
        known = frozenset[str]().union(*(_stems(paragraphs[each]) for each in chosen))
        if sum(len(stem) > 3 for stem in _stems(text) & _stems(paragraphs[at]) - known) > 1:
            chosen.add(at)
    return [paragraphs[at] for at in sorted(chosen)]


def _scores(paragraphs: Sequence[str], texts: Sequence[str]) -> list[list[float]]:
    """Return how like each paragraph each text is. A rare word counts for more."""
    stems = [_stems(each) for each in paragraphs]
    counts = Counter(stem for each in stems for stem in each)
    return [
        [math.fsum(math.log1p(len(stems) / counts[n]) for n in wanted & each) for each in stems]
        for wanted in map(_stems, texts)
    ]


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    return frozenset(_STEM.findall(text.lower()))
