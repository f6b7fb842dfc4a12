"""What a statement needs around it: its segments, its exceptions and its terms' definitions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from sqa_prompts.documents import Document, Passage
from sqa_prompts.documents.cues import makes_exception
from sqa_prompts.documents.cues import pattern as document_pattern
from sqa_prompts.documents.segments import Segment, read_segments
from sqa_prompts.forces import Lexicon
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.words import Parts, any_of, injections, parts_of, pattern, references

_MAX_PASSAGES = 40  # in a stretch
_SUBJECT_TO_CHARACTERS = 60  # in which a clause number may follow "subject to"
_MAX_EXCEPTED = 25  # statements; a remark on a whole chapter is not an exception to each rule in it
_TERM = r"(?P<term>[^\W\d][\w/-]*(?: [\w/-]+){0,4}?)(?: \([^()]{1,40}\))?"
_OPEN_QUOTE, _CLOSE_QUOTE = "[\"“„«‘']", "[\"”“»’']"


@dataclass(eq=False)
class Stretch:
    """Consecutive passages under one heading, cut into segments."""

    owner: int
    segments: list[Segment]  # without prompt injections
    all_segments: list[Segment]
    by_row: dict[int, list[Segment]]

    def provision(self, row: int) -> list[Segment]:
        """Return the whole provision that a statement is part of."""
        heads = {segment.head for segment in self.by_row[row]}
        return [segment for segment in self.segments if segment.head in heads]


class Context:
    """Reads around the statements of one collection when first asked, and caches the results."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.defined_terms = lru_cache(maxsize=64)(self._find_defined_terms)
        self._stretch = lru_cache(maxsize=512)(self._read_stretch)

    def stretch(self, row: int, lexicon: Lexicon) -> Stretch:
        """Return the stretch that holds a statement."""
        owner, at = int(self.collection.owners[row]), self.collection.statements[row].passage
        passages = self.collection.documents[owner].passages
        first, end, headings = at, at + 1, passages[at].headings
        while first and passages[first - 1].headings == headings:
            first -= 1
        first += (at - first) // _MAX_PASSAGES * _MAX_PASSAGES
        while (
            end < min(len(passages), first + _MAX_PASSAGES) and passages[end].headings == headings
        ):
            end += 1
        return self._stretch(owner, first, end, lexicon)

    def exceptions_to(self, row: int) -> Iterator[int]:
        """Yield the rows that make an exception to a statement, from anywhere in its document."""
        collection = self.collection
        # The statement names them: "Subject to subsection (2), ..."
        text = collection.statements[row].text
        for proviso in document_pattern("subject_to").finditer(text):
            for reference in references(text[proviso.end() :][:_SUBJECT_TO_CHARACTERS]):
                yield from self._resolve(reference.parts, row)[:1]
        # They name the statement: "Subsection (1) does not apply ...". Or they follow it.
        for other in collection.rows_of(collection.owners[row]):
            text = collection.text(other)
            is_exception = makes_exception(text)
            if other == row or not (is_exception or document_pattern("setting_aside").search(text)):
                continue
            # A bare "(1)" in a sentence numbers a condition, and does not name a clause.
            named = [r.parts for r in references(text) if r.text[0] != "(" or len(r.parts) > 1]
            clauses = [self._resolve(parts, other) for parts in named]
            if any(clauses):
                if any(row in rows and len(rows) <= _MAX_EXCEPTED for rows in clauses):
                    yield other
            elif is_exception and self._follows(other, row):
                yield other

    def _resolve(self, parts: Parts, row: int) -> list[int]:
        """Return the clause that a number in this row means. In clause 10(2), "(1)" is 10(1)."""
        owner = int(self.collection.owners[row])
        here = parts_of(self.collection.span(row).section or "")
        relative = [here[:end] + parts for end in range(len(here), 0, -1)] if len(parts) < 3 else []
        tries = [parts, *relative] if len(parts) > 1 else [*relative, parts]
        found = (self.collection.clause_rows(owner, each, exact=True) for each in tries)
        return next(filter(None, found), [])

    def _follows(self, other: int, row: int) -> bool:
        """Return whether `other` comes later in the same passage, or opens the next one."""
        gap = self.collection.statements[other].passage - self.collection.statements[row].passage
        is_near = other > row and (gap == 0 or (gap == 1 and other == row + 1))
        return is_near and self.collection.topics[other] == self.collection.topics[row]

    def _read_stretch(self, owner: int, first: int, end: int, lexicon: Lexicon) -> Stretch:
        document = self.collection.documents[owner]
        passages = document.passages[first:end]
        all_segments = read_segments(passages, *lexicon_and_language(document, lexicon))
        injected = [injections(passage.text) for passage in passages]
        segments = [
            s for s in all_segments if not any(_overlaps(s, *span) for span in injected[s.number])
        ]
        by_row = {}
        for row in self.collection.rows_of(owner):
            statement = self.collection.statements[row]
            if first <= statement.passage < end:
                own = [s for s in segments if s.number == statement.passage - first]
                by_row[row] = [s for s in own if _overlaps(s, statement.start, statement.end)]
                if not by_row[row]:  # it is a lead-in that its passage repeats
                    by_row[row] = [s for s in segments if self.collection.text(row) in s.text][:1]
        return Stretch(owner, segments, all_segments, by_row)

    def _find_defined_terms(self, owner: int) -> dict[tuple[str, ...], int]:
        """Return the row that defines each term of a document. A term is given as its stems."""
        collection, language = self.collection, self.collection.documents[owner].language
        anywhere, as_entry = _definition_patterns()
        found: dict[tuple[str, ...], int] = {}
        glossary = None  # the topic and clause of the latest list of definitions
        for row in collection.rows_of(owner):
            statement, passage = collection.statements[row], collection.passage(row)
            own = collection.text(row)
            place = collection.topics[row], collection.span(row).section
            if pattern("glossary").match(own) or pattern("glossary").match(statement.text):
                glossary = place
            is_listed = place == glossary or in_glossary(passage)
            line = passage.text[passage.text.rfind("\n", 0, statement.start) + 1 : statement.end]
            match = anywhere.match(own) or (is_listed and as_entry.match(line))
            if match and not (collection.addressing[row] or pattern("remark").match(match["term"])):
                found.setdefault(tuple(Lexicon.load().terms(match["term"], language)), row)
        found.pop((), None)
        return found


def lexicon_and_language(document: Document, lexicon: Lexicon) -> tuple[Lexicon, str | None]:
    """Return the lexicon and the language to read a document's sentences with."""
    # If the user's word lists add a language, the one that the index detected may be wrong.
    has_added_language = len(lexicon.languages) > len(Lexicon.load().languages)
    own = lexicon.with_meanings(document.meanings, capitals_only=document.capitals_only)
    return own, None if has_added_language else document.language


def in_glossary(passage: Passage) -> bool:
    return bool(pattern("glossary").search(" ".join(passage.headings[-2:])))


def _overlaps(segment: Segment, start: int, end: int) -> bool:
    return start < segment.end and segment.start < end


@cache
def _definition_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return patterns for '"Visitor" means ...', and for "Visitor: ..." in a glossary."""
    verb, means = any_of("is"), any_of("means")
    verbs = rf"(?(quoted){_CLOSE_QUOTE},? (?:{verb}|{means})| {means})\b"
    anywhere = rf"(?:{any_of('the_term')} )?(?P<quoted>{_OPEN_QUOTE})?{_TERM}{verbs}"
    entry = rf"\W*(?:\w{{1,3}}[.)] )?{_TERM}{_CLOSE_QUOTE}?(?:[.:] | [|–—-] | {verb} )\S"
    return re.compile(anywhere, re.IGNORECASE), re.compile(entry, re.IGNORECASE)
