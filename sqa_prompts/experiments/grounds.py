"""What the model answers from: the passages that were given, or those that an index finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Library

if TYPE_CHECKING:
    from sqa_prompts.search import Evidence, Index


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
