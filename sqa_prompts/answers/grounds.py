"""What the model answers from: the passages that were given, or those that an index finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sqa_prompts.answers.answer import Answer, Place
from sqa_prompts.checks import Check, check
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Library
from sqa_prompts.questions import Reading, read_passages

if TYPE_CHECKING:
    from sqa_prompts.search import Evidence, Index

INFORMATIVE = "the source is informative and binds nobody, so its wording was not enforced"
UNSURE = "the search is unsure which provision governs, so read the alternatives too"
FORCELESS = "the source states no rule, so the answer was not guarded"
_NEGLIGIBLE = 0.01  # a passage's share of the belief that the answer is there


@dataclass(frozen=True)
class Grounds:
    passages: tuple[str, ...]  # none if the documents do not answer the question
    lexicon: Lexicon  # with the meanings that the document defines
    library: Library  # with those meanings as its Vocab
    evidence: "Evidence | None" = None  # None if the passages were given

    @property
    def binds(self) -> bool:
        """A note or a non-mandatory annex does not, even where it says "shall"."""
        if self.evidence is None:
            return True
        return self.evidence.governing is not None and not self.evidence.governing.informative

    @property
    def score(self) -> float | None:
        return self.evidence.score if self.evidence else None

    def check(self, question: str, response: str) -> Check:
        return check(question, self.passages, response, lexicon=self.lexicon)

    def reading(self, question: str) -> Reading:
        reading = read_passages(question, self.passages, self.lexicon)
        return (
            replace(reading, unsure=True)
            if self.evidence and self.evidence.alternatives
            else reading
        )


def look_up(
    index: "Index",
    question: str,
    lexicon: Lexicon,
    library: Library,
    within: Sequence[str] = (),
) -> Grounds:
    """The model sees the governing provision and its exceptions, and no other text."""
    evidence = index.evidence(question, within=within, lexicon=lexicon)
    if (governing := evidence.governing) is None:
        return Grounds((), lexicon, library, evidence)
    source = index.document(governing.document or "")
    return Grounds(
        tuple(dict.fromkeys(each.quote for each in (governing, *evidence.exceptions))),
        lexicon.with_meanings(source.meanings, capitals_only=source.capitals_only),
        replace(library, vocabulary=source.vocabulary) if source.vocabulary else library,
        evidence,
    )


def with_sources(answer: Answer, grounds: Grounds, index: "Index", within: Sequence[str]) -> Answer:
    """`answer` with all that the search tells before the model is asked, or declined."""
    evidence = grounds.evidence
    assert evidence is not None
    near = (hit for hit in evidence.hits if hit.score >= _NEGLIGIBLE)
    places = dict.fromkeys(Place(hit.document, hit.section, hit.page) for hit in near)
    answer = replace(answer, related=tuple(places), unread=index.unread)
    if (governing := evidence.governing) is None:
        return replace(answer, answer=_not_found(index, within), abstained=True)
    citations = (governing, *evidence.exceptions, *evidence.conflicts, *evidence.alternatives)
    cited = {Place(each.document or "", each.section, each.page) for each in citations}
    notes = {
        INFORMATIVE: not grounds.binds,
        FORCELESS: governing.force is None,
        UNSURE: evidence.alternatives,
    }
    return replace(
        answer,
        force=governing.force,
        citations=citations,
        related=tuple(place for place in places if place not in cited),
        notes=tuple(note for note, holds in notes.items() if holds),
    )


def _not_found(index: "Index", within: Sequence[str]) -> str:
    count = len({index.document(name).name for name in within} or index.documents)
    return f"Not found in {count} document{'s' * (count != 1)}."
