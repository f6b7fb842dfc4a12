"""Cite the provision around one statement: its quote within the passage, its clause and force."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from sqa_prompts.documents import Passage
from sqa_prompts.documents.citations import Citation, Role, force_of, placed
from sqa_prompts.documents.segments import GAP, leans_back, unnumbered
from sqa_prompts.forces import Lexicon, Sentence, read_sentences
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.context import lexicon_and_language
from sqa_prompts.search.statements import items_of, lead_ins
from sqa_prompts.search.words import pieces_of


def cite(
    collection: Collection, row: int, role: Role, lexicon: Lexicon, terms: Sequence[str] = ()
) -> Citation:
    """The question's `terms` choose among the items of a list and the forces of a sentence."""
    document, passage = collection.document(row), collection.passage(row)
    lexicon, language = lexicon_and_language(document, lexicon)
    sentences = read_sentences(unnumbered(passage), lexicon, language)
    whole = Citation(
        role=role,
        document=document.name,
        title=document.title,
        section=passage.section,
        page=passage.page,
        quote=passage.text,
        sentence=passage.text,
        force=None,
        informative=passage.informative,
    )
    if not sentences:
        return placed(whole, [(passage, 0, len(passage.text))])
    start = collection.statements[row].start
    at = next((at for at, s in enumerate(sentences) if s.end > start), len(sentences) - 1)
    at = _sentence_asked_about(sentences, at, _pieces(terms), lexicon)
    # An item with no force is a condition of its lead-in, which is the rule.
    ruling = [s for s in (*lead_ins(sentences[at]), sentences[at]) if s.forces]
    at = sentences.index(ruling[-1]) if ruling else at
    span = passage.span_at(sentences[at].start)
    start, end = _extent(passage, sentences, at, _next_injection(collection, row))
    cuts = [start, *(s.start for s in passage.spans if s.gap and start < s.start < end), end]
    return replace(
        placed(whole, [(passage, start, end)]),
        section=span.section,
        page=span.page,
        quote=GAP.join(passage.text[a:b].strip() for a, b in pairwise(cuts)),
        sentence=sentences[at].text,
        force=force_of(sentences[at], overlap_with(terms, sentences[at].language, lexicon)),
        informative=span.informative,
    )


def overlap_with(terms: Sequence[str], language: str, lexicon: Lexicon) -> Callable[[str], int]:
    """Return a function that counts the pieces of words that a text shares with `terms`."""
    asked = _pieces(terms)
    return lambda text: len(asked & _pieces(lexicon.terms(text, language)))


def _pieces(terms: Iterable[str]) -> set[str]:
    return {piece for term in terms for piece in pieces_of(term)}


def _sentence_asked_about(
    sentences: list[Sentence], at: int, asked: set[str], lexicon: Lexicon
) -> int:
    """Move from the ranked sentence to the one near it that fits the `asked` pieces best."""

    def shared(sentence: Sentence) -> set[str]:
        return asked & _pieces(lexicon.terms(sentence.text, sentence.language))

    # "They shall ..." may rank high only because of the sentence before it.
    if at and leans_back(sentences[at].text) and not sentences[at].lead_in:
        at -= bool(sentences[at - 1].forces and shared(sentences[at - 1]) > shared(sentences[at]))
    # An item may rank high only because of its lead-in. Then the whole list is asked about.
    lead_in = sentences[at].lead_in
    if lead_in and sentences[at].inherited and shared(lead_in):
        at = sentences.index(lead_in) if len(shared(sentences[at]) - shared(lead_in)) < 2 else at
    # One item of a list may match clearly more of the question than the others do.
    own = shared(sentences[at])
    counts = [len(shared(item) - own) for item in items_of(sentences, at)]
    best, second, *_ = [*sorted(counts, reverse=True), 0, 0]
    return at + 1 + counts.index(best) if best >= second + 3 else at


def _next_injection(collection: Collection, row: int) -> float:
    """Return where a prompt injection starts later in this statement's passage, if one does."""
    passage = collection.passage(row)
    for later in range(row + 1, len(collection.statements)):
        if collection.passage(later) is not passage:
            break
        if collection.addressing[later]:
            return collection.statements[later].start
    return math.inf


def _extent(passage: Passage, sentences: list[Sentence], at: int, limit: float) -> tuple[int, int]:
    """Return the offsets of a sentence with its lead-in, list, exceptions and what "This" means."""

    def top_of(number: int) -> int:
        top = [*lead_ins(sentences[number]), sentences[number]][0]
        return next(each for each, sentence in enumerate(sentences) if sentence is top)

    first = top_of(at)
    last = first + len(items_of(sentences, first))
    sections = {passage.span_at(sentences[each].start).section for each in (first, last)}
    while last + 1 < len(sentences) and leans_back(sentences[last + 1].text):
        if passage.span_at(sentences[last + 1].start).section not in sections:
            break  # an exception that has its own clause number is cited separately
        last += 1 + len(items_of(sentences, last + 1))
    while sentences[last].start >= limit:
        last -= 1
    while first and leans_back(sentences[first].text):
        first = top_of(first - 1)
    return sentences[first].start, sentences[last].end
