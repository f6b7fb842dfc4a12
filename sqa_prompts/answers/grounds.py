"""What an index gives the model to answer from, and the reader to look up."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

from sqa_prompts.answers.answer import Answer, Citation, Place, Role
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Library
from sqa_prompts.questions import Reading, read_passages

if TYPE_CHECKING:
    from sqa_prompts.search import Citation as Source
    from sqa_prompts.search import Evidence, Index

INFORMATIVE = "the source is informative and binds nobody, so its wording was not enforced"
UNSURE = "the search is unsure which provision governs, so read the alternatives too"


@dataclass(frozen=True)
class Grounds:
    passages: tuple[str, ...]  # none if the documents do not answer the question
    lexicon: Lexicon  # with the meanings that the document defines
    library: Library  # with those meanings as its Vocab
    evidence: "Evidence"

    @property
    def binds(self) -> bool:
        """A note or a non-mandatory annex does not, even where it says "shall"."""
        return self.evidence.governing is not None and not self.evidence.governing.informative

    def reading(self, question: str) -> Reading:
        """In doubt no Yes or No is put in the answer, and the model is free to abstain."""
        reading = read_passages(question, self.passages, self.lexicon)
        if self.evidence.alternatives:
            return replace(reading, polar=False, opening=None, shared=0)
        return reading


def grounds(
    index: "Index",
    question: str,
    documents: Sequence[str] = (),
    lexicon: Lexicon | None = None,
    library: Library | None = None,
) -> Grounds:
    """The model sees the governing provision and its exceptions, and no other text."""
    lexicon, library = lexicon or Lexicon.load(), library or Library.load()
    evidence = index.evidence(question, documents)
    if not evidence.found or (governing := evidence.governing) is None:
        return Grounds((), lexicon, library, evidence)
    source = index.document(governing.document)
    return Grounds(
        tuple(dict.fromkeys(each.quote for each in (governing, *evidence.exceptions))),
        lexicon.with_meanings(source.meanings, source.capitals_only),
        replace(library, vocabulary=source.vocabulary) if source.vocabulary else library,
        evidence,
    )


def with_sources(
    answer: Answer, found: Grounds, index: "Index", documents: Sequence[str]
) -> Answer:
    """`answer` with all that is known before the model is asked, or declined."""
    evidence, governing = found.evidence, found.evidence.governing
    places = dict.fromkeys(Place(hit.document, hit.section, hit.page) for hit in evidence.hits)
    unread = [
        f"{each.document}{f', page {each.page}' if each.page else ''}: {each.reason}"
        for each in index.unread
    ]
    answer = replace(answer, related=tuple(places), unread=tuple(unread))
    if governing is None or not found.passages:
        return replace(answer, answer=_not_found(index, documents), abstained=True)
    citations = (
        _cited(governing, "governing"),
        *(_cited(each, "exception") for each in evidence.exceptions),
        *(_cited(each, "conflict") for each in evidence.conflicts),
        *(_cited(each, "alternative") for each in evidence.alternatives),
    )
    cited = {Place(each.document or "", each.section, each.page) for each in citations}
    related = tuple(place for place in places if place not in cited)
    notes = (*[INFORMATIVE] * (not found.binds), *[UNSURE] * bool(evidence.alternatives))
    return replace(answer, force=governing.force, citations=citations, related=related, notes=notes)


def _not_found(index: "Index", documents: Sequence[str]) -> str:
    count = len({index.document(name).name for name in documents} or index.documents)
    return f"Not found in {count} document{'s' * (count != 1)}."


def _cited(source: "Source", role: Role) -> Citation:
    shared = (each.name for each in fields(Citation) if each.name != "role")
    return Citation(role=role, **{name: getattr(source, name) for name in shared})
