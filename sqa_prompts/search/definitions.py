"""The terms that a document defines, and the statements that define them."""

import re
from dataclasses import replace
from functools import cache

from sqa_prompts.documents import Passage
from sqa_prompts.documents.segments import GAP, Segment
from sqa_prompts.forces import Lexicon
from sqa_prompts.questions import Citation
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.words import any_of, pattern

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
