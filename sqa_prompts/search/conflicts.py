"""Find provisions that say something else about the same matter, in any edition or document."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from sqa_prompts.documents.citations import Citation, cite_segments
from sqa_prompts.documents.segments import Segment
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.quantities import quantity_words
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.context import Context
from sqa_prompts.search.quoting import cite
from sqa_prompts.search.words import references

_NEAREST, _COMPARED = 100, 20  # statements
_MIN_SIMILARITY, _SAME_HEADING_BONUS = 65.0, 15.0  # of two editions' sentences, from 0 to 100
# The least Dice coefficient of two sentences' content words. It is higher within a document, where
# rules that look alike are usually about different cases.
_BETWEEN_EDITIONS, _BETWEEN_DOCUMENTS, _WITHIN_A_DOCUMENT = 0.3, 0.65, 0.9


def differing_provisions(
    context: Context, owner: int, citation: Citation, lexicon: Lexicon
) -> Iterator[Citation]:
    """Yield what other editions say instead of a provision of `owner`, then other conflicts."""
    collection, editions = context.collection, context.collection.editions
    if (row := _cited_row(collection, owner, citation)) is None:
        return
    for other in sorted(editions.others[owner]):
        if editions.is_upcoming(other) or (match := _counterpart(collection, row, other)) is None:
            continue
        stretch = context.stretch(match, lexicon)
        ours, theirs = context.stretch(row, lexicon).provision(row), stretch.provision(match)
        quoted = [segment for segment in ours if segment.sentence.text in citation.quote]
        if quoted == ours:
            is_same = _wordings(ours) == _wordings(theirs)
        else:  # only the quoted part matters
            is_same = _wordings(quoted) <= _wordings(theirs)
        if theirs and not is_same:
            yield cite_segments(
                theirs,
                stretch.all_segments,
                role="superseded" if editions.prevails(owner, other) else "conflict",
                document=collection.documents[other],
                scores=dict.fromkeys(stretch.by_row[match], 0),
            )
    if citation.force:
        allowed = editions.in_force()
        allowed[list(editions.others[owner])] = False
        vector = collection.vectors.reconstruct_batch(np.array([row]))
        near = collection.vectors.search(vector, _NEAREST)[1][0].tolist()
        near = [r for r in near if r >= 0 and allowed[collection.owners[r]]]
        near = [r for r in near if not collection.addressing[r]]
        found = conflicts_with(collection, near, row, citation, lexicon)
        yield from {(each.document, each.quote): each for each in found}.values()


def conflicts_with(
    collection: Collection, near: Iterable[int], row: int, governing: Citation, lexicon: Lexicon
) -> Iterator[Citation]:
    """Yield the `near` rows that have nearly the words of `row`, but another force or number."""
    words, numbers = _words_and_numbers(collection, row)
    # A sentence with two forces may have been cited by either.
    forces = governing.force, cite(collection, row, "conflict", lexicon, sorted(words)).force
    for other in islice(near, _COMPARED):
        if not collection.ruling[other] or collection.informative[other]:
            continue
        if collection.passage(other) is collection.passage(row):
            continue  # these are cases of one rule
        their_words, their_numbers = _words_and_numbers(collection, other)
        is_within = collection.document(other).name == governing.document
        least = _WITHIN_A_DOCUMENT if is_within else _BETWEEN_DOCUMENTS
        if words and _dice(words, their_words) >= least:
            citation = cite(collection, other, "conflict", lexicon, sorted(words))
            other_number = numbers and their_numbers and numbers != their_numbers
            if other_number or citation.force not in forces:
                yield citation


def _cited_row(collection: Collection, owner: int, citation: Citation) -> int | None:
    sentence = citation.sentence
    matches = {
        row: (collection.span(row).section == citation.section, fuzz.ratio(text, sentence))
        for row in collection.rows_of(owner)
        if sentence in (text := collection.text(row)) or text in sentence
    }
    return max(matches, key=matches.__getitem__, default=None)


def _counterpart(collection: Collection, row: int, other: int) -> int | None:
    """Return the statement of edition `other` that corresponds to this one, if it has one."""
    text, heading = collection.text(row), collection.passage(row).headings[-1:]
    # A sentence that this edition still has elsewhere is not the one that was changed.
    kept = {collection.text(r) for r in collection.rows_of(collection.owners[row])} - {text}
    best, highest, words = None, _MIN_SIMILARITY, _words_and_numbers(collection, row)[0]
    for each in collection.rows_of(other):
        if collection.addressing[each] or collection.text(each) in kept:
            continue
        similarity = fuzz.token_sort_ratio(text, collection.text(each), processor=default_process)
        similarity += _SAME_HEADING_BONUS * (collection.passage(each).headings[-1:] == heading)
        if (
            similarity > highest
            and _dice(words, _words_and_numbers(collection, each)[0]) >= _BETWEEN_EDITIONS
        ):
            best, highest = each, similarity
    return best


def _dice(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1


def _wordings(segments: Iterable[Segment]) -> set[str]:
    """Return the words and numbers of each, so that new numbering or spacing does not count."""
    return {" ".join(re.findall(r"\w+|[%$€£<>≤≥]", s.sentence.text.lower())) for s in segments}


def _words_and_numbers(collection: Collection, row: int) -> tuple[set[str], set[str]]:
    """Return a statement's content words, and its numbers other than clause numbers."""
    language, lexicon = collection.document(row).language, Lexicon.load()
    text = collection.statements[row].text
    for reference in references(text):
        text = text.replace(reference.text, " ") if reference.certain else text
    spelt = quantity_words(language_for(lexicon, language)).numbers
    text = re.sub(r"\w+", lambda word: str(spelt.get(word[0].lower()) or word[0]), text)
    terms = set(lexicon.terms(text, language))
    numbers = {term for term in terms if term[0].isdigit()}
    return terms - numbers, numbers
