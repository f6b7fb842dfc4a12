"""The terms that a document defines, and the statements that define them."""

import re
from functools import cache

from sqa_prompts.forces import Lexicon
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.words import any_of, pattern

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
        listed = place == glossary or pattern("glossary").search(" ".join(passage.headings[-2:]))
        line = passage.text[passage.text.rfind("\n", 0, statement.start) + 1 : statement.end]
        anywhere, in_glossary = _forms()
        match = anywhere.match(own) or (listed and in_glossary.match(line))
        if match and not collection.addressing[row]:
            found.setdefault(tuple(Lexicon.load().terms(match["term"], language)), row)
    found.pop((), None)
    return found


@cache
def _forms() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """'"Visitor" means ...' in any place; and "Visitor: ..." or "Visitor. ..." in a glossary."""
    verbs = rf"(?(quoted){_CLOSE},? (?:{any_of('is')}|{any_of('means')})| {any_of('means')})\b"
    anywhere = rf"(?:{any_of('the_term')} )?(?P<quoted>{_OPEN})?{_TERM}{verbs}"
    listed = rf"\W*(?:\w{{1,3}}[.)] )?{_TERM}{_CLOSE}?(?:[.:] | [|–—-] | {any_of('is')} )\S"
    return re.compile(anywhere, re.IGNORECASE), re.compile(listed, re.IGNORECASE)
