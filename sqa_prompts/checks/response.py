"""Split a response into clauses, and find the forces that each one states.

`read_clauses` is the entry point. Responses word force more freely than rules do ("a good idea",
"not just a suggestion"), so the lists in `words/` are used as well as the force reader.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import cast
from unicodedata import normalize

from sqa_prompts.checks.findings import AGAINST, DENIAL
from sqa_prompts.checks.vocabulary import BY_FORCE, answer_words
from sqa_prompts.forces import Force, Lexicon, Modal, Provision, Sentence, read_sentences
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.phrases import Scan

_EMPHASIS = re.compile(r"(?<=\S)\*+|\*+(?=[^\s*])|(?<!\w)_+|(?<!_)_++(?!\w)|`+|~~")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_TAGS = re.compile(r"</?(?:b|i|u|p|em|strong|code|mark)>|\[\d{1,2}\]")  # and citations: [2]
_PICTURES = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\u200d\U0001f000-\U0001faff]+")
_HEADING = re.compile(r"#{1,6}\s+(.*)|\*\*([^*.!?]{1,80})\*\*:?")
_TABLE_RULE = re.compile(r"\|[-:| ]+")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)]|\(?[a-z]\))\s")

_REACH = 6  # the most tokens between a mark and the words that deny it

_NAMED = ("adjectives", "nouns", "verbs")

_NEAR = 8  # the most tokens between a mark and an "if" or "only" that applies to it

_STOPS = frozenset(";:—")
_LONGEST_ABBREVIATION = 4


@dataclass(frozen=True)
class Mark:
    """The words with which a response states one force."""

    force: Force
    first: int  # the index of a token in its sentence
    last: int
    kind: str = "modal"  # or "command", or the list that holds its words, such as "nouns"
    denied: bool = False  # "not just a suggestion" says only what the force is not
    weak: bool = False  # it counts only where nothing else states a force
    restricted: bool = False  # "may only"

    @property
    def places(self) -> range:
        return range(self.first, self.last + 1)


@dataclass(eq=False)
class Clause:
    """A part of a response's sentence, with its marks. `places` are its token indexes."""

    sentence: Sentence
    scan: Scan  # of the whole sentence
    places: range
    marks: list[Mark]
    items: list["Clause"] = field(default_factory=list)  # the list that it leads in

    @property
    def text(self) -> str:
        return self.scan.text(self.places).lstrip(" ,;:—()").rstrip(" ,;:—")

    @property
    def start(self) -> int:
        """Its character offset in the response."""
        return self.sentence.start + self.scan.tokens.spans[self.places.start][0]

    @cached_property
    def marked(self) -> frozenset[int]:
        return frozenset(at for mark in self.marks if mark.kind != "command" for at in mark.places)

    @cached_property
    def content(self) -> str:
        return self.without_marks(self.places)

    def without_marks(self, places: range) -> str:
        """Return the words at `places`, without marks and remarks such as "note that"."""
        return " ".join(self.scan.tokens.words[at] for at in places if at not in self._skipped)

    @cached_property
    def _skipped(self) -> frozenset[int]:
        skipped, empty = set(self.marked), (self.scan.places(n) for n in ("remarks", "breaks"))
        skipped.update(at for places in empty for at in self.places if at in places)
        for at, _ in self.scan.within("comparisons", self.places) if self.marks else ():
            while self.scan.tokens.is_word(at) and at not in skipped:
                skipped.add(at)
                at += 1
        return frozenset(skipped)

    def has(self, name: str) -> bool:
        return self.scan.has(name, self.places)

    def words(self, mark: Mark) -> str:
        return self.scan.text(mark.places)

    def is_quoted(self, mark: Mark) -> bool:
        return self.scan.tokens.words[: mark.first].count('"') % 2 == 1

    def parts(self) -> Iterator[range]:
        """Yield the ranges between its commas and conjunctions."""
        joints = self.scan.places("joins")
        start = self.places.start
        for at in self.places:
            if at in joints or self.scan.tokens.words[at] == ",":
                yield range(start, at)
                start = at + 1
        yield range(start, self.places.stop)


def read_clauses(
    text: str, lexicon: Lexicon, language: str, provisions: Sequence[Provision]
) -> list[Clause]:
    """Return the clauses in reading order. List items are in their lead-in's `items`."""
    clauses: list[Clause] = []
    leads: dict[int, Clause] = {}
    echoes = _EchoFilter(provisions, language_for(lexicon, language))
    for sentence in read_sentences(text, lexicon, language):
        scan = answer_words(lexicon, sentence.language).scan(sentence.text)
        marks = echoes.without(_read_marks(sentence, scan), scan)
        lead = leads.get(sentence.lead_in.start) if sentence.lead_in else None
        if not all(map(_takes_lead_force, marks)):
            lead = None
        for places in _clause_ranges(scan, marks):
            clause = Clause(
                sentence, scan, places, _weaken_defined([m for m in marks if m.first in places])
            )
            if lead and all(map(_takes_lead_force, clause.marks)):
                lead.items.append(clause)
                continue
            clauses.append(clause)
            is_lead = clause.marks and scan.tokens.at(places.stop) == ":"
            lead = clause if is_lead else None
        if lead or (clauses and clauses[-1].sentence is sentence and clauses[-1].marks):
            leads[sentence.start] = lead or clauses[-1]
    return clauses


def _weaken_defined(marks: list[Mark]) -> list[Mark]:
    """Make the marks weak in a clause that only explains a word: "should" means advised."""
    quoted = {mark.force for mark in marks if mark.kind == "hints"}
    return [replace(mark, weak=True) if mark.force in quoted else mark for mark in marks]


def _takes_lead_force(mark: Mark) -> bool:
    """Return whether a list item with this mark still takes the force of its lead-in."""
    return mark.weak and mark.force not in AGAINST


def plain_text(response: str) -> str:
    """Remove Markdown. A heading above a list becomes its lead-in, and a table row a sentence."""
    text = _PICTURES.sub(" ", _TAGS.sub("", _LINK.sub(r"\1", normalize("NFC", response))))
    lines = [line.rstrip() for line in text.splitlines()]
    plain, following = [], ""
    for line in reversed(lines):
        bare = line.lstrip("> \t")
        if heading := _HEADING.fullmatch(bare):
            title = (heading[1] or heading[2]).rstrip(":* ")
            line = f"\n{title}:" if _ITEM.match(following) else f"\n# {title}\n"
        elif bare.startswith("|"):
            cells = [cell.strip() for cell in bare.split("|") if cell.strip("-: ")]
            is_header = _TABLE_RULE.fullmatch(following)
            line = "" if is_header else f"\n{': '.join(cells)}\n"
        elif line.lstrip().startswith(">"):
            line = bare
        plain.append(_EMPHASIS.sub("", line))
        following = bare or following
    return "\n".join(reversed(plain))


# Finding marks.


def _read_marks(sentence: Sentence, scan: Scan) -> list[Mark]:
    """Return the marks of a sentence in reading order. A question has none."""
    if sentence.text.rstrip("\"'”»“) ").endswith("?"):
        return []
    modals = {
        at: mark
        for m in sentence.modals
        for mark in [_mark_of_modal(m, scan)]
        for at in mark.places
    }
    marks, replaced = [], set[Mark]()
    for mark in _phrases(scan):
        shared = [modals[at] for at in mark.places if at in modals]
        if mark.kind == "hints" and any(modal.force != "possibility" for modal in shared):
            continue
        replaced.update(shared)
        same = (m for m in shared if m.kind == "modal" and m.force != "possibility")
        marks.append(_in_context(mark, next(same, None), scan))
    marks += [_denied(modal, scan) or modal for modal in set(modals.values()) - replaced]
    idioms, unsaid = scan.places("idioms"), _abstained_places(scan)
    marks = [mark for mark in marks if mark.last not in idioms and mark.first not in unsaid]
    marks.sort(key=lambda mark: (mark.first, mark.last))
    return marks[:1] + [_contrasted(earlier, mark, scan) for earlier, mark in pairwise(marks)]


def _mark_of_modal(modal: Modal, scan: Scan) -> Mark:
    first = bisect_left(scan.tokens.spans, (modal.start,))
    last = max(bisect_left(scan.tokens.spans, (modal.end,)) - 1, first)
    if modal.imperative:
        return Mark(modal.force, first, last, "command", weak=True)
    if modal.force == "possibility":
        is_negated = scan.has("negators", range(first, last + 1))
        return Mark("prohibition" if is_negated else modal.force, first, last, weak=True)
    is_resumed = scan.has("breaks", range(first - _NEAR, first))  # "…, which is required"
    is_named = scan.tokens.at(first - 1) == "(" and modal.words.isupper()  # "a duty (MUST)"
    weak = is_named or (modal.subordinate and not is_resumed)
    return Mark(modal.force, first, last, weak=weak, restricted=modal.restricted)


def _phrases(scan: Scan) -> Iterator[Mark]:
    """Yield a mark for each phrase of the response lists. The longest wins an overlap."""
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
    """Apply negation to a mark.

    `modal` is the force reader's mark for the same words, if any. It can see a distant "no".
    """
    weak = modal.weak if modal else _is_weak(mark, scan)
    mark = replace(mark, weak=weak, restricted=_is_restricted(mark, scan))
    if denied := _denied(mark, scan) or _negated(mark, scan):
        return denied
    if modal is None:
        return mark
    force = modal.force if len(mark.places) == 1 else mark.force
    first, last = min(mark.first, modal.first), max(mark.last, modal.last)
    return replace(mark, force=force, first=first, last=last)


def _is_weak(mark: Mark, scan: Scan) -> bool:
    """Return whether a mark asserts little: "the required gloves", "if it is allowed"."""
    if mark.kind in ("hints", "hedges"):
        return mark.kind == "hints"
    if scan.has("suppositions", range(_phrase_around(mark, scan).start, mark.first)):
        return True
    if mark.kind == "verbs" or (mark.kind == "adjectives" and scan.tokens.words[-1] == ":"):
        return False
    return scan.has("definites", range(mark.first - 1, mark.first))


def _is_restricted(mark: Mark, scan: Scan) -> bool:
    """Return whether it is like "only a nurse is allowed to", not "it is only allowed"."""
    if mark.force != "permission" or mark.kind == "hedges":
        return False
    is_last = not scan.tokens.is_word(mark.last + 1)
    found = scan.within("only", _phrase_around(mark, scan))
    return any(last + 1 != mark.first or not is_last for _, last in found)


def _phrase_around(mark: Mark, scan: Scan) -> range:
    """Return the range of nearby words that no punctuation separates from a mark."""
    start, stop = mark.first, mark.last + 1
    while scan.tokens.is_word(start - 1) and mark.first - start < _NEAR:
        start -= 1
    while scan.tokens.is_word(stop) and stop - mark.last < _NEAR:
        stop += 1
    return range(start, stop)


def _abstained_places(scan: Scan) -> set[int]:
    """Return the places from "the text does not say" to the end of its clause."""
    places, breaks = set[int](), scan.places("breaks")
    for first, last in scan["abstentions"]:
        if first in places:
            continue
        at = last + 1 + (scan.tokens.at(last + 1) == ",")
        while scan.tokens.at(at) not in ("", ",", ";", ":", "—") and at not in breaks:
            at += 1
        places.update(range(first, at))
    return places


# Negated and denied marks.


def _denied(mark: Mark, scan: Scan) -> Mark | None:
    """Return the mark as changed by "rather than" or "not just", or None without those."""
    for first, last in scan.within("denials", range(mark.first - 2 * _REACH, mark.first + 1)):
        if last < mark.last and _is_linked(scan, last + 1, mark):
            # The force reader may have read the "not" of "not just recommended" as a negation.
            force = DENIAL[mark.force] if last >= mark.first else mark.force
            force = "recommendation" if last >= mark.first and force == "permission" else force
            if force in ("obligation", "prohibition", "exemption"):
                return replace(mark, first=first, force=DENIAL[force], weak=False)
            return replace(mark, first=first, force=force, denied=True)
    return None


def _negated(mark: Mark, scan: Scan) -> Mark | None:
    """Return the mark as changed by a nearby "not", or None if there is none."""
    at = _negator(mark, scan)
    if at is None or mark.kind == "hedges":
        return None
    mark = replace(mark, first=min(mark.first, at), last=max(mark.last, at))
    # "Not a recommendation" is not a discouragement, but "not good practice" is.
    is_named = mark.kind in ("nouns", "hints") and not scan.has("praise", mark.places)
    if is_named and mark.force == "recommendation":
        return replace(mark, denied=True)
    return replace(mark, force=DENIAL[mark.force], weak=mark.kind == "hints")


def _contrasted(earlier: Mark, mark: Mark, scan: Scan) -> Mark:
    """Correct the second mark of "required, not recommended", which is no discouragement."""
    is_bare = scan.tokens.at(mark.first - 1) == "," and not scan.tokens.is_word(mark.last + 1)
    if is_bare and scan.has("negators", mark.places):
        if (earlier.force, mark.force) == ("obligation", "discouragement"):
            return replace(mark, force="recommendation", denied=True)
        if (earlier.force, mark.force) == ("recommendation", "prohibition"):
            return replace(mark, force="exemption")
    return mark


def _negator(mark: Mark, scan: Scan) -> int | None:
    for at, _ in scan.within("negators", range(mark.first - _REACH, mark.last + _REACH)):
        if at < mark.first and _is_linked(scan, at + 1, mark):
            return at
        # "Pflicht ist das nicht", "det anbefales ikke".
        if at > mark.last and scan.places("trailing_links").issuperset(range(mark.last + 1, at)):
            ends = scan.has("trailing_links") and not scan.tokens.is_word(at + 1)
            if ends or mark.kind == "verbs":
                return at
    return None


def _is_linked(scan: Scan, start: int, mark: Mark) -> bool:
    between, links = range(start, mark.first), scan.places("links")
    loose = [at for at in between if at not in links and scan.tokens.at(at) != '"']
    if len(between) >= _REACH:
        return False
    if mark.kind in ("adjectives", "nouns") and len(loose) == 1:
        # One other word may stand in "does not make that choice compulsory".
        return start < loose[0] and scan.tokens.is_word(loose[0])
    return not loose


class _EchoFilter:
    """Drops words that only describe, like "necessary" in "shall take the necessary steps"."""

    def __init__(self, provisions: Sequence[Provision], language: Language) -> None:
        self._provisions, self._language = provisions, language

    def without(self, marks: list[Mark], scan: Scan) -> list[Mark]:
        """Return the marks that neither repeat a provision's words nor sit inside a modal's."""
        marks = [mark for mark in marks if mark.kind == "modal" or not self._repeats(mark, scan)]
        kept: list[Mark] = []
        for mark in marks:
            if kept and _is_inside(mark, kept[-1], scan):
                if not scan.has("regardings", range(kept[-1].last, mark.first)):
                    continue
                kept.pop()  # "You should treat it as mandatory."
            kept.append(mark)
        return kept

    def _repeats(self, mark: Mark, scan: Scan) -> bool:
        own, stop = scan.tokens.words[mark.first : mark.last + 1], self._language["stop"]
        before, after = scan.tokens.at(mark.first - 1), scan.tokens.at(mark.last + 1)
        runs = [[before, *own, after]]
        runs += [[before, *own]] if before.isalpha() and before not in stop else []
        runs += [[*own, after]] if after.isalpha() and after not in stop else []
        return any(f" {' '.join(run).strip()} " in self._content for run in runs if before or after)

    @cached_property
    def _content(self) -> str:
        """The words of the provisions, with a bar in place of each modal."""
        texts: dict[str, None] = {}
        for provision in self._provisions:
            sentence = provision.sentence
            text = sentence.text
            for modal in reversed(sentence.modals):
                text = f"{text[: modal.start]} | {text[modal.end :]}"
            texts |= dict.fromkeys([text, *provision.items])
        return f" {' '.join(self._language.tokens(' | '.join(texts)).words)} "


def _is_inside(mark: Mark, earlier: Mark, scan: Scan) -> bool:
    if earlier.kind != "modal" or earlier.weak or mark.kind not in _NAMED:
        return False
    between = range(earlier.last + 1, mark.first + 1)
    is_apart = any(scan.has(name, between) for name in ("joins", "breaks", "denials"))
    return not is_apart and all(map(scan.tokens.is_word, between))


# Clause boundaries.


def _clause_ranges(scan: Scan, marks: list[Mark]) -> Iterator[range]:
    """Yield the token range of each clause in a sentence."""
    words = scan.tokens.words
    inside = {at for mark in marks for at in mark.places[1:]}
    cuts = {at for at, word in enumerate(words) if word in _STOPS}
    cuts |= {first for first, _ in scan["breaks"]} - scan.places("not_breaks")
    # A full stop before a lower-case word, which the sentence splitter did not cut at.
    cuts |= {
        at + 1 for at, word in enumerate(words[:-1]) if word == "." and _is_long(words[at - 1])
    }
    for mark in marks:
        cuts |= _brackets(words, mark)
    for earlier, later in pairwise(marks):
        between = range(earlier.last + 1, later.first)
        if cuts.isdisjoint(range(between.start, between.stop + 1)):
            cuts.update(_boundary(scan, between, later))
    for start, stop in pairwise(sorted({0, len(words), *(cuts - inside)})):
        if any(scan.tokens.is_word(at) for at in range(start, stop)):
            yield range(start, stop)


def _is_long(word: str) -> bool:
    return word.isalpha() and len(word) > _LONGEST_ABBREVIATION


def _brackets(words: list[str], mark: Mark) -> set[int]:
    """Return the places of the brackets around a mark, as in "a helmet (mandatory)"."""
    for start in range(mark.first - 1, max(mark.first - 12, -1), -1):
        if words[start] == ")":
            break
        if words[start] == "(" and ")" in words[mark.last : mark.last + 20]:
            return {start, words.index(")", mark.last)}
    return set()


def _boundary(scan: Scan, between: range, later: Mark) -> list[int]:
    """Return the place, if any, that separates the words of two neighbouring marks."""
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
