"""Provisions that say another thing about the same matter."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice, pairwise

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from sqa_prompts.documents import Document, Passage
from sqa_prompts.documents.citations import Citation, Role, cite_segments, force_of
from sqa_prompts.documents.cues import makes_exception
from sqa_prompts.documents.cues import pattern as document_pattern
from sqa_prompts.documents.segments import GAP, Segment, leans_back, read_segments, unnumbered
from sqa_prompts.forces import Lexicon, Sentence, read_sentences
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.quantities import quantity_words
from sqa_prompts.search.collection import (
    Clauses,
    Collection,
    Parts,
    parts_of,
    pieces_of,
    references,
)
from sqa_prompts.search.editions import Editions
from sqa_prompts.search.statements import addressed, any_of, items_of, lead_ins, pattern

# A statement as a reader would cite it: the whole provision, its clause and its force.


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


# The segments around a statement of the index. They are cut when first needed, and cached.

_LONGEST = 40  # passages


@dataclass(eq=False)
class Stretch:
    """Consecutive passages under one heading, cut into segments."""

    owner: int
    segments: list[Segment]  # without those that address a model
    uncut: list[Segment]  # with them
    by_row: dict[int, list[Segment]]


class Stretches:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._read = lru_cache(maxsize=512)(self._cut)

    def of(self, row: int, lexicon: Lexicon) -> Stretch:
        owner, at = int(self._collection.owners[row]), self._collection.statements[row].passage
        passages = self._collection.documents[owner].passages
        first, last, headings = at, at + 1, passages[at].headings
        while first and passages[first - 1].headings == headings:
            first -= 1
        first += (at - first) // _LONGEST * _LONGEST
        while last < min(len(passages), first + _LONGEST) and passages[last].headings == headings:
            last += 1
        return self._read(owner, first, last, lexicon)

    def provision(self, row: int, lexicon: Lexicon) -> list[Segment]:
        """Return the whole provision that a statement is part of."""
        stretch = self.of(row, lexicon)
        heads = {segment.head for segment in stretch.by_row[row]}
        return [segment for segment in stretch.segments if segment.head in heads]

    def _cut(self, owner: int, first: int, last: int, lexicon: Lexicon) -> Stretch:
        document = self._collection.documents[owner]
        passages = document.passages[first:last]
        uncut = read_segments(passages, *reading_of(document, lexicon))
        barred = [addressed(passage.text) for passage in passages]
        segments = [s for s in uncut if not any(_overlaps(s, *each) for each in barred[s.number])]
        by_row = {}
        for row in self._collection.rows_of(owner):
            statement = self._collection.statements[row]
            if first <= statement.passage < last:
                own = [s for s in segments if s.number == statement.passage - first]
                by_row[row] = [s for s in own if _overlaps(s, statement.start, statement.end)]
                if not by_row[row]:  # a repeated lead-in
                    by_row[row] = [s for s in segments if self._collection.text(row) in s.text][:1]
        return Stretch(owner, segments, uncut, by_row)


def _overlaps(segment: Segment, start: int, end: int) -> bool:
    return start < segment.end and segment.start < end


# The clauses that set a provision aside, wherever in its document they stand.

_SUBJECT_TO_CHARACTERS = 60
_WIDEST = 25  # statements; a remark on a whole chapter is no exception to each of its rules


def exceptions_to(collection: Collection, clauses: Clauses, row: int) -> Iterator[int]:
    owner, own = int(collection.owners[row]), _parts(collection, row)
    text = collection.statements[row].text
    # "Subject to subsection (2), ..."
    for proviso in document_pattern("subject_to").finditer(text):
        for reference in references(text[proviso.end() :][:_SUBJECT_TO_CHARACTERS]):
            if rows := _meant(clauses, owner, reference.parts, own):
                yield rows[0]
    for other in collection.rows_of(owner):
        text = collection.text(other)
        if other == row or not (
            makes_exception(text) or document_pattern("setting_aside").search(text)
        ):
            continue
        parts = _parts(collection, other)
        # A bare "(1)" in a sentence counts its conditions, and names no clause.
        named = [each for each in references(text) if each.text[0] != "(" or len(each.parts) > 1]
        meant = [_meant(clauses, owner, reference.parts, parts) for reference in named]
        if any(meant):  # "Subsection (1) does not apply ..."
            if any(row in rows and len(rows) <= _WIDEST for rows in meant):
                yield other
        elif makes_exception(text) and _follows(collection, other, row):
            yield other


def _meant(clauses: Clauses, owner: int, parts: Parts, here: Parts) -> list[int]:
    """ "(1)" in clause 10(2) means 10(1): a number is read from the nearest level outwards."""
    relative = (here[:end] + parts for end in range(len(here), 0, -1)) if len(parts) < 3 else ()
    tries = [parts, *relative] if len(parts) > 1 else [*relative, parts]
    return next(filter(None, (clauses.rows(owner, each, exact=True) for each in tries)), [])


def _follows(collection: Collection, other: int, row: int) -> bool:
    """An exception that names no clause is one to the rule before it."""
    gap = collection.statements[other].passage - collection.statements[row].passage
    near = other > row and (gap == 0 or (gap == 1 and other == row + 1))
    return near and collection.topics[other] == collection.topics[row]


def _parts(collection: Collection, row: int) -> Parts:
    return parts_of(collection.span(row).section or "")


# The terms that a document defines, and the statements that define them.

_MOST_WORDS = 50
_TERM = r"(?P<term>[^\W\d][\w/-]*(?: [\w/-]+){0,4}?)(?: \([^()]{1,40}\))?"
_OPEN, _CLOSE = "[\"“„«‘']", "[\"”“»’']"


def defined_terms(collection: Collection, owner: int) -> dict[tuple[str, ...], int]:
    """Return the row that defines each term of a document. A term is given as its stems."""
    found: dict[tuple[str, ...], int] = {}
    language = collection.documents[owner].language
    glossary = None  # the heading and clause of the latest list of definitions
    for row in collection.rows_of(owner):
        statement, passage = collection.statements[row], collection.passage(row)
        own = collection.text(row)
        place = collection.topics[row], collection.span(row).section
        if pattern("glossary").match(own) or pattern("glossary").match(statement.text):
            glossary = place
        listed = place == glossary or in_glossary(passage)
        line = passage.text[passage.text.rfind("\n", 0, statement.start) + 1 : statement.end]
        anywhere, as_entry = _forms()
        match = anywhere.match(own) or (listed and as_entry.match(line))
        if match and not (collection.addressing[row] or pattern("remark").match(match["term"])):
            found.setdefault(tuple(Lexicon.load().terms(match["term"], language)), row)
    found.pop((), None)
    return found


def in_glossary(passage: Passage) -> bool:
    return bool(pattern("glossary").search(" ".join(passage.headings[-2:])))


def with_exclusions(definition: Segment, segments: list[Segment]) -> list[Segment]:
    """Return a definition with the sentences of its paragraph that say what it does not cover."""
    text = definition.passage.text
    return [definition] + [
        each
        for each in segments[segments.index(definition) + 1 :]
        if each.passage is definition.passage
        and "\n" not in text[definition.end : each.start]
        and pattern("excluding").search(each.text)
    ]


def shortened(definition: Citation) -> Citation | None:
    """Cut the examples from a definition that is too long. None if it is too long even so."""
    examples = pattern("examples").search(definition.sentence)
    if len(definition.quote.split()) > _MOST_WORDS and examples and examples.start():
        sentence = definition.sentence[: examples.start()].rstrip()
        before, _, after = definition.quote.partition(definition.sentence)
        quote = f"{before}{sentence}{GAP}{after.strip().removeprefix(GAP.lstrip())}".rstrip()
        definition = replace(definition, quote=quote, sentence=sentence)
    return definition if len(definition.quote.split()) <= _MOST_WORDS else None


@cache
def _forms() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """'"Visitor" means ...' in any place; and "Visitor: ..." or "Visitor. ..." in a glossary."""
    verbs = rf"(?(quoted){_CLOSE},? (?:{any_of('is')}|{any_of('means')})| {any_of('means')})\b"
    anywhere = rf"(?:{any_of('the_term')} )?(?P<quoted>{_OPEN})?{_TERM}{verbs}"
    listed = rf"\W*(?:\w{{1,3}}[.)] )?{_TERM}{_CLOSE}?(?:[.:] | [|–—-] | {any_of('is')} )\S"
    return re.compile(anywhere, re.IGNORECASE), re.compile(listed, re.IGNORECASE)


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
        r
        for r in collection.rows_of(owner)
        if _conflicts_overlaps(collection.text(r), citation.sentence)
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


def _conflicts_overlaps(statement: str, sentence: str) -> bool:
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
