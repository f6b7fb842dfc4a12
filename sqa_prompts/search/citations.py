"""A statement as a reader would cite it: the whole provision, its clause and its force."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from sqa_prompts.documents import Document, Passage
from sqa_prompts.documents.segments import GAP, leans_back, unnumbered
from sqa_prompts.forces import Lexicon, Sentence, read_sentences
from sqa_prompts.questions import Citation, Role
from sqa_prompts.questions.candidate import force_of
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.lexical import pieces_of
from sqa_prompts.search.statements import items_of, lead_ins


def cite(
    collection: Collection, row: int, role: Role, lexicon: Lexicon, terms: Sequence[str] = ()
) -> Citation:
    """The question's `terms` choose among the items of a list and the forces of a sentence."""
    document, passage = collection.document(row), collection.passage(row)
    lexicon, language = reading_of(document, lexicon)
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
        return whole
    asked = {piece for term in terms for piece in pieces_of(term)}
    start = collection.statements[row].start
    at = next((at for at, s in enumerate(sentences) if s.end > start), len(sentences) - 1)
    at = _finest(sentences, at, asked, lexicon)
    # An item with no force is a condition of its lead-in, which is the rule.
    ruling = [s for s in (*lead_ins(sentences[at]), sentences[at]) if s.forces]
    at = sentences.index(ruling[-1]) if ruling else at
    span = passage.span_at(sentences[at].start)
    return replace(
        whole,
        section=span.section,
        page=span.page,
        quote=_quote(passage, *_extent(passage, sentences, at, _first_addressing(collection, row))),
        sentence=sentences[at].text,
        force=force_of(sentences[at], overlap_with(terms, sentences[at].language, lexicon)),
        informative=span.informative,
    )


def reading_of(document: Document, lexicon: Lexicon) -> tuple[Lexicon, str | None]:
    """Return the lexicon and the language to read a document's sentences with."""
    # With a company's added language, the index's guess at the language may be wrong.
    added = len(lexicon.languages) > len(Lexicon.load().languages)
    own = lexicon.with_meanings(document.meanings, capitals_only=document.capitals_only)
    return own, None if added else document.language


def overlap_with(terms: Sequence[str], language: str, lexicon: Lexicon) -> Callable[[str], int]:
    """Return a function that counts the pieces of words that a text shares with `terms`."""
    asked = {piece for term in terms for piece in pieces_of(term)}
    return lambda text: len(asked & _pieces(text, language, lexicon))


def _pieces(text: str, language: str, lexicon: Lexicon) -> set[str]:
    return {piece for term in lexicon.terms(text, language) for piece in pieces_of(term)}


def _finest(sentences: list[Sentence], at: int, asked: set[str], lexicon: Lexicon) -> int:
    """A list's lead-in gives way to the one item that holds what the question adds to it."""
    if at and leans_back(sentences[at].text) and not sentences[at].lead_in:
        # "They shall ..." can owe its rank to the sentence before it.
        pair = [asked & _pieces(s.text, s.language, lexicon) for s in sentences[at - 1 : at + 1]]
        at -= bool(sentences[at - 1].forces and pair[0] > pair[1])
    if asked and (lead_in := sentences[at].lead_in) and sentences[at].inherited:
        # An item can owe its rank to its lead-in's words, when the whole list is asked for.
        own, above = (_pieces(s.text, s.language, lexicon) for s in (sentences[at], lead_in))
        if asked & above and len(asked & own - above) < 2:
            at = sentences.index(lead_in)
    sentence, items = sentences[at], items_of(sentences, at)
    rest = asked - _pieces(sentence.text, sentence.language, lexicon)
    shared = [len(rest & _pieces(item.text, item.language, lexicon)) for item in items]
    ahead = [*sorted(shared, reverse=True), 0, 0]
    return at + 1 + shared.index(ahead[0]) if ahead[0] >= ahead[1] + 3 else at


def _first_addressing(collection: Collection, row: int) -> float:
    """Where, after this statement, its passage begins to speak to a model."""
    passage = collection.passage(row)
    for later in range(row + 1, len(collection.statements)):
        if collection.passage(later) is not passage:
            break
        if collection.addressing[later]:
            return collection.statements[later].start
    return float("inf")


def _extent(passage: Passage, sentences: list[Sentence], at: int, limit: float) -> tuple[int, int]:
    """From the lead-in, or from what "This" refers to, to the end of the list and exceptions."""
    top = [*lead_ins(sentences[at]), sentences[at]][0]
    first = next(each for each, sentence in enumerate(sentences) if sentence is top)
    last = first + len(items_of(sentences, first))
    own = {passage.span_at(sentences[each].start).section for each in (first, last)}
    while last + 1 < len(sentences) and leans_back(sentences[last + 1].text):
        if passage.span_at(sentences[last + 1].start).section not in own:
            break  # an exception with a number of its own is cited by that
        last += 1 + len(items_of(sentences, last + 1))
    while sentences[last].start >= limit:
        last -= 1
    while first and leans_back(sentences[first].text):
        before = [*lead_ins(sentences[first - 1]), sentences[first - 1]][0]
        first = next(each for each, sentence in enumerate(sentences) if sentence is before)
    return sentences[first].start, sentences[last].end


def _quote(passage: Passage, start: int, end: int) -> str:
    cuts = [start, *(s.start for s in passage.spans if s.gap and start < s.start < end), end]
    return GAP.join(passage.text[a:b].strip() for a, b in pairwise(cuts))
