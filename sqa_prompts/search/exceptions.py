"""The clauses that set a provision aside, wherever in its document they stand."""

from collections.abc import Iterator

from sqa_prompts.documents.exceptions import makes_exception
from sqa_prompts.documents.words import pattern
from sqa_prompts.search.clauses import Clauses, Parts, parts_of, references
from sqa_prompts.search.collection import Collection

_SUBJECT_TO_CHARACTERS = 60
_WIDEST = 25  # statements; a remark on a whole chapter is no exception to each of its rules


def exceptions_to(collection: Collection, clauses: Clauses, row: int) -> Iterator[int]:
    owner, own = int(collection.owners[row]), _parts(collection, row)
    text = collection.statements[row].text
    # "Subject to subsection (2), ..."
    for proviso in pattern("subject_to").finditer(text):
        for reference in references(text[proviso.end() :][:_SUBJECT_TO_CHARACTERS]):
            if rows := _meant(clauses, owner, reference.parts, own):
                yield rows[0]
    for other in collection.rows_of(owner):
        text = collection.text(other)
        if other == row or not (makes_exception(text) or pattern("setting_aside").search(text)):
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
