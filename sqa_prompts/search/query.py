"""A question, made ready to search one collection with."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rcd_io.errors import InputError
from sqa_prompts.forces import Lexicon
from sqa_prompts.questions.cues import cues_for
from sqa_prompts.questions.wording import read_wording
from sqa_prompts.search.clauses import Clauses, references
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.editions import Editions
from sqa_prompts.search.initials import Initials
from sqa_prompts.search.naming import Names
from sqa_prompts.search.words import pattern, wanted_by

LONGEST = 2_000  # characters


@dataclass(frozen=True)
class Query:
    text: str
    language: str
    open: bool  # it asks "what", "which" or "how"
    of_force: bool  # it asks what must, should or may be done
    terms: list[str]  # without its lean: "do we have to", "is it forbidden"
    subject: list[str]  # the terms that name neither a document nor a clause
    allowed: np.ndarray  # [documents]
    named: np.ndarray  # [documents]
    cited: list[list[int]]  # the rows of each clause that it gives the number of
    cites_nothing: bool  # it asks for a clause that is not there
    wanted: re.Pattern[str] | None

    def is_given(self, text: str) -> bool:
        return bool(self.wanted and self.wanted.search(text, 1))  # a number at 0 is a label


class Queries:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._names = Names(collection.documents)
        self._initials = Initials(collection)
        self.clauses = Clauses(collection)
        self.editions = Editions(collection.documents)

    def read(self, question: str, documents: Sequence[str], *, in_force: bool = False) -> Query:
        """With `in_force`, superseded editions are left out unless they are named."""
        text, lexicon = checked(question), Lexicon.load()
        held = self._collection.documents
        allowed = np.array([not documents or document.name in documents for document in held])
        if in_force and not documents:
            allowed = self.editions.in_force(text)
        spoken = [document.language for document, ok in zip(held, allowed, strict=True) if ok]
        language = lexicon.language_of(text, max(sorted(set(spoken)), key=spoken.count))
        text = self._initials.spelt_out(text, language, np.flatnonzero(allowed).tolist())
        cues = cues_for(lexicon, language)
        wording = read_wording(text, cues)
        is_open = bool(cues["wh"].search(" ".join(wording.asking.split()[:2])))
        wanted = None if wording.polar else wanted_by(wording.asking)
        bare = " ".join(f"{wording.situation} {wording.matter}".split())
        named, aside = self._names.named(text)
        named *= allowed
        owners = np.flatnonzero(allowed & (named == named.max()))
        cited: list[list[int]] = []
        cites_nothing = False
        for reference in references(text):
            if any(".".join(reference.parts) in self._names.tokens[o] for o in owners) and (
                len(reference.parts) > 1 and named.any()
            ):
                continue  # the document's own number or version
            found = [self.clauses.rows(o, reference.parts, self._names.tokens[o]) for o in owners]
            cited += filter(None, found)
            cites_nothing |= reference.announced and not any(found)
            aside += [reference.text] if any(found) or reference.announced else []
        terms = lexicon.terms(bare, language)
        skipped = set(lexicon.terms(" ".join(aside), language))
        subject = lexicon.terms(pattern("pointing").sub(" ", bare), language)
        subject = [term for term in dict.fromkeys(subject) if term not in skipped]
        terms = subject if cited else terms
        return Query(
            text,
            language,
            is_open,
            wording.stance is not None,
            terms,
            subject,
            allowed,
            named,
            cited,
            cites_nothing,
            wanted,
        )


def checked(question: str) -> str:
    if len(question) > LONGEST:
        raise InputError(f"the question is longer than the limit of {LONGEST:,} characters")
    text = unicodedata.normalize("NFC", question.encode(errors="replace").decode())
    if not text.strip():
        raise InputError("the question is empty")
    return " ".join(text.split())
