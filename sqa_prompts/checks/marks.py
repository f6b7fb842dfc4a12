"""The words of force in one sentence of a response."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import cast

from sqa_prompts.checks.denial import contrasted, negated, set_aside
from sqa_prompts.checks.mark import Mark
from sqa_prompts.checks.wording import BY_FORCE
from sqa_prompts.forces import Force, Modal, Sentence
from sqa_prompts.forces.scan import Scan

_NEAR = 8  # tokens between a word of force and an "if" or "only" that bears on it


def read_marks(sentence: Sentence, scan: Scan) -> list[Mark]:
    """The lexicon's modals, and the phrases that only answers use, in reading order."""
    if sentence.text.rstrip("\"'”»“) ").endswith("?"):
        return []
    modals = {at: mark for m in sentence.modals for mark in [_of(m, scan)] for at in mark.places}
    marks, replaced = [], set[Mark]()
    for mark in _phrases(scan):
        shared = [modals[at] for at in mark.places if at in modals]
        if mark.kind == "hints" and any(modal.force != "possibility" for modal in shared):
            continue
        replaced.update(shared)
        same = (m for m in shared if m.kind == "modal" and m.force != "possibility")
        marks.append(_in_context(mark, next(same, None), scan))
    marks += [set_aside(modal, scan) or modal for modal in set(modals.values()) - replaced]
    idioms, unsaid = scan.places("idioms"), _unsaid(scan)
    marks = [mark for mark in marks if mark.last not in idioms and mark.first not in unsaid]
    marks.sort(key=lambda mark: (mark.first, mark.last))
    return marks[:1] + [contrasted(earlier, mark, scan) for earlier, mark in pairwise(marks)]


def _of(modal: Modal, scan: Scan) -> Mark:
    first = bisect_left(scan.tokens.spans, (modal.start,))
    last = max(bisect_left(scan.tokens.spans, (modal.end,)) - 1, first)
    if modal.imperative:
        return Mark(modal.force, first, last, "command", faint=True)
    if modal.force == "possibility":
        is_negated = scan.has("negators", range(first, last + 1))
        return Mark("prohibition" if is_negated else modal.force, first, last, faint=True)
    is_resumed = scan.has("breaks", range(first - _NEAR, first))  # "…, which is required"
    is_named = scan.tokens.at(first - 1) == "(" and modal.words.isupper()  # "a duty (MUST)"
    faint = is_named or (modal.subordinate and not is_resumed)
    return Mark(modal.force, first, last, faint=faint, restricted=modal.restricted)


def _phrases(scan: Scan) -> Iterator[Mark]:
    """Of those that overlap, the longest."""
    found = [
        Mark(cast(Force, force), first, last, kind)
        for name, spans in scan.found.items()
        for kind, _, force in [name.partition(".")]
        if kind in BY_FORCE
        for first, last in spans
    ]
    taken: set[int] = set()
    for mark in sorted(found, key=lambda mark: (mark.first - mark.last, mark.kind == "hints")):
        if taken.isdisjoint(mark.places):
            taken.update(mark.places)
            yield mark


def _in_context(mark: Mark, modal: Mark | None, scan: Scan) -> Mark:
    """`modal` is the lexicon's reading of the same words, which sees a distant "no"."""
    faint = modal.faint if modal else _asserts_little(mark, scan)
    mark = replace(mark, faint=faint, restricted=_is_restricted(mark, scan))
    if denied := set_aside(mark, scan) or negated(mark, scan):
        return denied
    if modal is None:
        return mark
    force = modal.force if len(mark.places) == 1 else mark.force
    first, last = min(mark.first, modal.first), max(mark.last, modal.last)
    return replace(mark, force=force, first=first, last=last)


def _asserts_little(mark: Mark, scan: Scan) -> bool:
    """Like "the required gloves", "this requirement" and "if it is allowed"."""
    if mark.kind in ("hints", "hedges"):
        return mark.kind == "hints"
    if scan.has("suppositions", range(_phrase_around(mark, scan).start, mark.first)):
        return True
    if mark.kind == "verbs" or (mark.kind == "adjectives" and scan.tokens.words[-1] == ":"):
        return False
    return scan.has("definites", range(mark.first - 1, mark.first))


def _is_restricted(mark: Mark, scan: Scan) -> bool:
    """Like "only a nurse is allowed to", and not "it is only allowed, not required"."""
    if mark.force != "permission" or mark.kind == "hedges":
        return False
    is_last = not scan.tokens.is_word(mark.last + 1)
    found = scan.within("only", _phrase_around(mark, scan))
    return any(last + 1 != mark.first or not is_last for _, last in found)


def _phrase_around(mark: Mark, scan: Scan) -> range:
    """The words near a mark that no comma parts from it."""
    start, stop = mark.first, mark.last + 1
    while scan.tokens.is_word(start - 1) and mark.first - start < _NEAR:
        start -= 1
    while scan.tokens.is_word(stop) and stop - mark.last < _NEAR:
        stop += 1
    return range(start, stop)


def _unsaid(scan: Scan) -> set[int]:
    """What follows "the text does not say", as far as its clause goes."""
    places, breaks = set[int](), scan.places("breaks")
    for first, last in scan["abstentions"]:
        if first in places:
            continue
        at = last + 1 + (scan.tokens.at(last + 1) == ",")
        while scan.tokens.at(at) not in ("", ",", ";", ":", "—") and at not in breaks:
            at += 1
        places.update(range(first, at))
    return places
