"""A statement as a reader would cite it: the whole provision, its clause and its force."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sqa_prompts.documents import Passage
from sqa_prompts.documents.exceptions import makes_exception
from sqa_prompts.documents.words import pattern
from sqa_prompts.forces import Force, Lexicon, Sentence, read_sentences
from sqa_prompts.questions import Citation, Role
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.lexical import pieces_of
from sqa_prompts.search.statements import items_of, lead_ins

GAP = "\n…\n"


def cite(
    collection: Collection, row: int, role: Role, lexicon: Lexicon, terms: Sequence[str] = ()
) -> Citation:
    """The question's `terms` choose among the items of a list and the forces of a sentence."""
    document, passage = collection.document(row), collection.passage(row)
    lexicon = lexicon.with_meanings(document.meanings, capitals_only=document.capitals_only)
    # With a company's added language, the index's guess at the language may be wrong.
    added = len(lexicon.languages) > len(Lexicon.load().languages)
    sentences = read_sentences(_unnumbered(passage), lexicon, None if added else document.language)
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
        force=_force(sentences[at], asked, lexicon),
        informative=span.informative,
    )


def _unnumbered(passage: Passage) -> str:
    """Blank out bare clause numbers: in "67 No operator shall", the number would hide the "No"."""
    text = passage.text
    for span in passage.spans:
        number = (span.section or "").rpartition(" ")[2]
        if number.isdigit() and text.startswith(f"{number} ", span.start):
            text = text[: span.start] + " " * len(number) + text[span.start + len(number) :]
    return text


def _pieces(text: str, language: str, lexicon: Lexicon) -> set[str]:
    return {piece for term in lexicon.terms(text, language) for piece in pieces_of(term)}


def _finest(sentences: list[Sentence], at: int, asked: set[str], lexicon: Lexicon) -> int:
    """A list's lead-in gives way to the one item that holds what the question adds to it."""
    if at and _leans_back(sentences[at]) and not sentences[at].lead_in:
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


def _force(sentence: Sentence, asked: set[str], lexicon: Lexicon) -> Force | None:
    main = [modal for modal in sentence.modals if not modal.subordinate]
    if sentence.inherited and not main:
        return sentence.inherited
    ruling = [modal for modal in main or sentence.modals if modal.force != "possibility"]

    def shared(start: int, end: int) -> int:
        return len(asked & _pieces(sentence.text[start:end], sentence.language, lexicon))

    # What follows the words of force tells clauses apart; their subject is often the same.
    best = max(ruling or sentence.modals, key=lambda m: shared(m.end, m.clause[1]), default=None)
    return best.force if best else None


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
    while last + 1 < len(sentences) and _leans_back(sentences[last + 1]):
        if passage.span_at(sentences[last + 1].start).section not in own:
            break  # an exception with a number of its own is cited by that
        last += 1 + len(items_of(sentences, last + 1))
    while sentences[last].start >= limit:
        last -= 1
    while first and _leans_back(sentences[first]):
        before = [*lead_ins(sentences[first - 1]), sentences[first - 1]][0]
        first = next(each for each, sentence in enumerate(sentences) if sentence is before)
    return sentences[first].start, sentences[last].end


def _leans_back(sentence: Sentence) -> bool:
    return makes_exception(sentence.text) or bool(pattern("carrying_on").match(sentence.text))


def _quote(passage: Passage, start: int, end: int) -> str:
    cuts = [start, *(s.start for s in passage.spans if s.gap and start < s.start < end), end]
    return GAP.join(passage.text[a:b].strip() for a, b in pairwise(cuts))
