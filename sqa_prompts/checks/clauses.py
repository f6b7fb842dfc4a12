"""A response as clauses, each with the forces that it states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqa_prompts.checks.drift import AGAINST
from sqa_prompts.checks.echoes import Echoes
from sqa_prompts.checks.mark import Mark
from sqa_prompts.checks.marks import read_marks
from sqa_prompts.checks.stretches import stretches
from sqa_prompts.checks.wording import wording_of
from sqa_prompts.forces import Lexicon, Provision, Sentence, read_sentences
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.scan import Scan


@dataclass(eq=False)
class Clause:
    sentence: Sentence
    scan: Scan  # of the sentence
    places: range
    marks: list[Mark]
    items: list["Clause"] = field(default_factory=list)  # the list that it leads in

    @property
    def text(self) -> str:
        return self.scan.text(self.places).lstrip(" ,;:—()").rstrip(" ,;:—")

    @property
    def start(self) -> int:
        """In the response."""
        return self.sentence.start + self.scan.tokens.spans[self.places.start][0]

    @cached_property
    def marked(self) -> frozenset[int]:
        return frozenset(at for mark in self.marks if mark.kind != "command" for at in mark.places)

    @cached_property
    def content(self) -> str:
        return self.without_marks(self.places)

    def without_marks(self, places: range) -> str:
        """Its words at `places`, less those of force and remarks such as "note that"."""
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
        """What stands between its commas and its "and"s."""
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
    """In reading order. An item that takes its force from a lead-in is found under that."""
    clauses: list[Clause] = []
    leads: dict[int, Clause] = {}
    echoes = Echoes(provisions, language_for(lexicon, language))
    for sentence in read_sentences(text, lexicon, language):
        scan = wording_of(lexicon, sentence.language).scan(sentence.text)
        marks = echoes.without(read_marks(sentence, scan), scan)
        lead = leads.get(sentence.lead_in.start) if sentence.lead_in else None
        if not all(map(_defers, marks)):
            lead = None
        for places in stretches(scan, marks):
            clause = Clause(
                sentence, scan, places, _undefined([m for m in marks if m.first in places])
            )
            if lead and all(map(_defers, clause.marks)):
                lead.items.append(clause)
                continue
            clauses.append(clause)
            is_lead = clause.marks and scan.tokens.at(places.stop) == ":"
            lead = clause if is_lead else None
        if lead or (clauses and clauses[-1].sentence is sentence and clauses[-1].marks):
            leads[sentence.start] = lead or clauses[-1]
    return clauses


def _undefined(marks: list[Mark]) -> list[Mark]:
    """To explain that "should" means recommended is not to recommend anything."""
    quoted = {mark.force for mark in marks if mark.kind == "hints"}
    return [replace(mark, faint=True) if mark.force in quoted else mark for mark in marks]


def _defers(mark: Mark) -> bool:
    """Whether an item with this mark still takes its force from the lead-in."""
    return mark.faint and mark.force not in AGAINST
