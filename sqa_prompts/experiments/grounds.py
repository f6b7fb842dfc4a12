"""What an index finds for a question, under the definitions of the document that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Library
from sqa_prompts.questions import Citation

if TYPE_CHECKING:
    from sqa_prompts.search import Index


@dataclass(frozen=True)
class Grounds:
    passages: tuple[str, ...]  # none if the documents do not answer the question
    lexicon: Lexicon  # with the meanings that the document defines
    library: Library  # with those meanings as its Vocab
    binds: bool  # False for a note or a non-mandatory annex, even where it says "shall"


def grounds_of(
    index: "Index", citations: Sequence[Citation], lexicon: Lexicon, library: Library
) -> Grounds:
    """The first citation is the one that governs."""
    if not citations:
        return Grounds((), lexicon, library, binds=False)
    source = index.document(citations[0].document or "")
    return Grounds(
        tuple(dict.fromkeys(each.quote for each in citations)),
        lexicon.with_meanings(source.meanings, capitals_only=source.capitals_only),
        replace(library, vocabulary=source.vocabulary) if source.vocabulary else library,
        binds=not citations[0].informative,
    )
