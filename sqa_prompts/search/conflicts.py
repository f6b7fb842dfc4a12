"""Provisions that say another thing about the same matter."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from sqa_prompts.documents.segments import Segment
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.quantities.words import quantity_words
from sqa_prompts.questions import Citation
from sqa_prompts.questions.candidate import cite_segments
from sqa_prompts.search.citations import cite
from sqa_prompts.search.clauses import references
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.editions import Editions
from sqa_prompts.search.stretches import Stretches

_CANDIDATES, _NEAREST = 20, 100
_COUNTERPART, _SAME_HEADING = 65.0, 15.0  # likeness, from 0 to 100
# Dice's coefficient of two sentences' content words. Within a document, rules that look alike are
# mostly about different cases.
_BETWEEN_DOCUMENTS, _WITHIN_A_DOCUMENT = 0.65, 0.9


def differing(
    collection: Collection,
    stretches: Stretches,
    editions: Editions,
    owner: int,
    citation: Citation,
    lexicon: Lexicon,
) -> Iterator[Citation]:
    """Yield what other editions say instead of a provision of `owner`, then other conflicts."""
    rows = [
        r for r in collection.rows_of(owner) if _overlaps(collection.text(r), citation.sentence)
    ]
    if not rows:
        return
    row = max(
        rows,
        key=lambda r: (
            collection.span(r).section == citation.section,
            fuzz.ratio(collection.text(r), citation.sentence),
        ),
    )
    for other in sorted(editions.others[owner]):
        if editions.is_upcoming(other) or (match := _counterpart(collection, row, other)) is None:
            continue
        ours, stretch = stretches.provision(row, lexicon), stretches.of(match, lexicon)
        theirs = stretches.provision(match, lexicon)
        quoted = [segment for segment in ours if segment.sentence.text in citation.quote]
        same = _wordings(quoted) <= _wordings(theirs)
        if theirs and not (same and (quoted != ours or _wordings(ours) == _wordings(theirs))):
            yield cite_segments(
                theirs,
                stretch.uncut,
                role="superseded" if editions.prevails(owner, other) else "conflict",
                document=collection.documents[other],
                scores=dict.fromkeys(stretch.by_row[match], 0),
            )
    if citation.force:
        allowed = editions.in_force()
        allowed[list(editions.others[owner])] = False
        vector = collection.nearest.reconstruct_batch(np.array([row]))
        near = collection.nearest.search(vector, _NEAREST)[1][0].tolist()
        near = [r for r in near if r >= 0 and allowed[collection.owners[r]]]
        near = [r for r in near if not collection.addressing[r]]
        found = conflicts_with(collection, near, row, citation, lexicon)
        yield from {(each.document, each.quote): each for each in found}.values()


def _overlaps(statement: str, sentence: str) -> bool:
    return sentence in statement or statement in sentence


def _wordings(segments: Iterable[Segment]) -> set[str]:
    """The words and numbers of each, so that new numbering or spacing is no difference."""
    return {" ".join(re.findall(r"\w+|[%$€£<>≤≥]", s.sentence.text.lower())) for s in segments}


def _counterpart(collection: Collection, row: int, other: int) -> int | None:
    """Return the statement of another edition that stands for this one, if it has one."""
    text, heading = collection.text(row), collection.passage(row).headings[-1:]
    # A sentence that this edition still has elsewhere is not the one that was changed.
    kept = {collection.text(r) for r in collection.rows_of(collection.owners[row])} - {text}
    best, least = None, _COUNTERPART
    for each in collection.rows_of(other):
        if collection.addressing[each] or collection.text(each) in kept:
            continue
        likeness = fuzz.token_sort_ratio(text, collection.text(each), processor=default_process)
        likeness += _SAME_HEADING * (collection.passage(each).headings[-1:] == heading)
        if likeness > least:
            best, least = each, likeness
    return best


def conflicts_with(
    collection: Collection, near: Iterable[int], row: int, governing: Citation, lexicon: Lexicon
) -> Iterator[Citation]:
    words, numbers = _matter(collection, row)
    # A sentence with two forces may be cited by either.
    forces = governing.force, cite(collection, row, "conflict", lexicon, sorted(words)).force
    for other in islice(near, _CANDIDATES):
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
        other_force = citation.force not in forces
        if words and alike and (other_force or other_number):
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
