"""Provisions that say another thing about the same matter."""

import re
from collections.abc import Iterator

from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.quantities.words import quantity_words
from sqa_prompts.questions import Citation
from sqa_prompts.search.citations import cite
from sqa_prompts.search.clauses import references
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.ranking import Ranking

_CANDIDATES = 20
# Dice's coefficient of two sentences' content words. Within a document, rules that look alike are
# mostly about different cases.
_BETWEEN_DOCUMENTS, _WITHIN_A_DOCUMENT = 0.65, 0.9


def conflicts_with(
    collection: Collection, ranking: Ranking, row: int, governing: Citation, lexicon: Lexicon
) -> Iterator[Citation]:
    words, numbers = _matter(collection, row)
    for other in ranking.rows[:_CANDIDATES].tolist():
        if not collection.ruling[other] or collection.informative[other]:
            continue
        if collection.passage(other) is collection.passage(row):
            continue  # the cases of one rule
        citation = cite(collection, other, "conflict", lexicon, sorted(words))
        their_words, their_numbers = _matter(collection, other)
        least = (
            _WITHIN_A_DOCUMENT if citation.document == governing.document else _BETWEEN_DOCUMENTS
        )
        alike = 2 * len(words & their_words) >= least * (len(words) + len(their_words))
        other_number = numbers and their_numbers and numbers != their_numbers
        if words and alike and (citation.force != governing.force or other_number):
            yield citation


def _matter(collection: Collection, row: int) -> tuple[set[str], set[str]]:
    """A statement's content words, and its numbers but for those of clauses."""
    language, lexicon = collection.document(row).language, Lexicon.load()
    text = collection.statements[row].text
    for reference in references(text):
        text = text.replace(reference.text, " ") if reference.announced else text
    spelt = quantity_words(language_for(lexicon, language)).numbers
    text = re.sub(r"\w+", lambda word: str(spelt.get(word[0].lower()) or word[0]), text)
    terms = set(lexicon.terms(text, language))
    numbers = {term for term in terms if term[0].isdigit()}
    return terms - numbers, numbers
