"""Where one clause of a sentence ends and the next begins."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from sqa_prompts.checks.mark import Mark
from sqa_prompts.forces.scan import Scan

_STOPS = frozenset(";:—")
_LONGEST_ABBREVIATION = 4


def stretches(scan: Scan, marks: list[Mark]) -> Iterator[range]:
    words = scan.tokens.words
    inside = {at for mark in marks for at in mark.places[1:]}
    cuts = {at for at, word in enumerate(words) if word in _STOPS}
    cuts |= {first for first, _ in scan["breaks"]} - scan.places("not_breaks")
    # A full stop that the next word's small letter hid.
    cuts |= {
        at + 1 for at, word in enumerate(words[:-1]) if word == "." and _is_long(words[at - 1])
    }
    for mark in marks:
        cuts |= _brackets(words, mark)
    for earlier, later in pairwise(marks):
        between = range(earlier.last + 1, later.first)
        if cuts.isdisjoint(range(between.start, between.stop + 1)):
            cuts.update(_joint(scan, between, later))
    for start, stop in pairwise(sorted({0, len(words), *(cuts - inside)})):
        if any(scan.tokens.is_word(at) for at in range(start, stop)):
            yield range(start, stop)


def _is_long(word: str) -> bool:
    return word.isalpha() and len(word) > _LONGEST_ABBREVIATION


def _brackets(words: list[str], mark: Mark) -> set[int]:
    """Of "a helmet (mandatory)"."""
    for start in range(mark.first - 1, max(mark.first - 12, -1), -1):
        if words[start] == ")":
            break
        if words[start] == "(" and ")" in words[mark.last : mark.last + 20]:
            return {start, words.index(")", mark.last)}
    return set()


def _joint(scan: Scan, between: range, later: Mark) -> list[int]:
    """Where the words that go with one force end, and those of the next begin."""
    words = scan.tokens.words
    depths = accumulate((words[at] == "(") - (words[at] == ")") for at in between)
    outside = {at for at, depth in zip(between, depths, strict=True) if depth <= 0}
    commas = sorted(at for at in outside if words[at] == ",")
    joins = [first for first, _ in scan.within("joins", between) if first in outside]
    if not joins or (commas and commas[-1] > joins[-1]):
        both = [at for at in commas if at + 1 in joins]
        if both or commas:
            return (both or commas)[-1:]
        return [later.first] if scan.has("denials", later.places) else []
    if both := [at for at in commas if at + 1 in joins]:
        return both[-1:]
    if joins[0] == between.start:
        return joins[:1]
    if commas and commas[0] == between.start:
        return commas[:1]
    return joins[-1:]
