"""A question, made ready to search one collection with."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePath

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from rcd_io.errors import InputError
from sqa_prompts.documents import Document
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.questions import cues_for, read_wording
from sqa_prompts.search.collection import Clauses, Collection, references
from sqa_prompts.search.editions import Editions
from sqa_prompts.search.statements import any_of, pattern, wanted_by, whole_words, words

# Which documents a question names, by their title, their number or their country.

_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_LONG_WORD = 14  # letters: "aktivitetsforskriften" is a name though it has no capital
_COUNTRY = 1.0


class Names:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.tokens = [_tokens_of(document) for document in documents]
        self._countries = [
            (names, np.array([_belongs(document, names, country) for document in documents]))
            for names, country in _countries()
        ]

    def named(self, question: str) -> tuple[np.ndarray, list[str]]:
        """How firmly each document is named, from 0 to 1 for each name; and the naming words."""
        scores, naming = np.zeros(len(self.tokens)), []
        for token in dict.fromkeys(filter(_is_name, _TOKEN.findall(question))):
            holders = np.array([token.lower() in tokens for tokens in self.tokens])
            if holders.any():
                scores += holders / holders.sum()
                naming.append(token)
        for names, holders in self._countries:
            if (found := names.search(question)) and holders.any():
                scores += holders * _COUNTRY
                naming.append(found[0])
        return scores, naming


def _tokens_of(document: Document) -> set[str]:
    stem = str(PurePath(document.name).with_suffix(""))
    top = document.passages[0].headings[:1]
    return set(_TOKEN.findall(" ".join([stem, document.title, *top]).lower()))


def _is_name(token: str) -> bool:
    if token[0].isdigit():
        return len(token) >= 3
    return len(token) >= _LONG_WORD or (len(token) >= 3 and not token[1:].islower())


def _belongs(document: Document, names: re.Pattern[str], country: dict[str, str]) -> bool:
    file = PurePath(document.name).name.lower()
    return (
        bool(names.search(document.title))
        or file.startswith((f"{country['code']}-", f"{country['code']}_"))
        or document.language == country.get("language")
    )


@cache
def _countries() -> list[tuple[re.Pattern[str], dict[str, str]]]:
    return [(whole_words(country["names"]), country) for country in words()["countries"]]


# Initials that people use and the documents do not: "DPO" for their "data protection officer".

_INITIALS = re.compile(r"\b([A-Z]{3,5})s?\b")
_LEAST_USES = 3  # some phrase fits any three letters, so it has to be a term of its document
_MOST = 3  # in one question


class Initials:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._headings = [
            "\n".join(sorted({each for passage in document.passages for each in passage.headings}))
            for document in collection.documents
        ]

    def spelt_out(self, question: str, language: str, owners: Sequence[int]) -> str:
        """`question`, with the long form after each set of initials that no document holds."""
        terms, known = Lexicon.load().terms, self._collection.terms
        unknown = [
            found
            for found in _INITIALS.finditer("" if question.isupper() else question)
            if not known.keys() >= set(terms(found[1], language))
        ]
        for found in reversed(unknown[:_MOST]):
            uses = Counter(long for owner in owners for long in self._uses(found[1], owner))
            for long, count in uses.most_common(1):
                if count >= _LEAST_USES:
                    question = f"{question[: found.end()]} ({long}){question[found.end() :]}"
        return question

    def _uses(self, initials: str, owner: int) -> Iterator[str]:
        """Each phrase of a heading that fits, once for every statement that holds it."""
        collection, language = self._collection, self._collection.documents[owner].language
        fitting = "[ -]".join(rf"{letter}[^\W\d_]{{2,40}}" for letter in initials.lower())
        for long in dict.fromkeys(re.findall(rf"\b{fitting}\b", self._headings[owner].lower())):
            if len(Lexicon.load().terms(long, language)) >= len(initials):
                texts = (collection.statements[row].text for row in collection.rows_of(owner))
                yield from (long for text in texts if long in text.lower())


# Other wordings of a question to search with: its typos corrected, and each of its parts.

_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]{3,40}(?![\w'’])")
_SHORT_WORD, _REWORDING_LONG_WORD = 4, 8  # letters
_MOST_PARTS, _LEAST_PART_WORDS = 3, 3


class Speller:
    """Corrects words against the documents' own vocabulary."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def corrected(self, question: str, language: str, is_word: Callable[[str], bool]) -> str:
        """`is_word` protects ordinary words that the documents happen not to use."""
        counts = self._vocabulary.get(language, Counter())

        def correct(found: re.Match[str]) -> str:
            word = found[0].lower()
            known = self._collection.terms.keys() >= set(Lexicon.load().terms(word, language))
            is_name = not (found[0][1:].islower() or question.isupper())
            if word in counts or known or is_name:
                return found[0]
            near = process.extract(
                word, counts.keys(), scorer=OSA.distance, score_cutoff=2, limit=None
            )
            fitting = [
                (edits, len(other) < len(word), -counts[other], other)
                for other, edits, _ in near
                if _is_typo(word, other, edits)
            ]
            return min(fitting)[-1] if fitting and not is_word(word) else found[0]

        return _WORD.sub(correct, question)

    @cached_property
    def _vocabulary(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = {}
        for document in self._collection.documents:
            headings = {heading for passage in document.passages for heading in passage.headings}
            text = " ".join([*sorted(headings), *(passage.text for passage in document.passages)])
            counts.setdefault(document.language, Counter()).update(_WORD.findall(text.lower()))
        return counts


def _is_typo(word: str, meant: str, edits: float) -> bool:
    """Many real words are an edit or two from another, so only the usual slips count."""
    if word[0] != meant[0]:
        return False
    lost_or_swapped = edits == 1 and not Counter(word) - Counter(meant)
    if len(word) <= _SHORT_WORD:
        return lost_or_swapped
    if len(word) >= _REWORDING_LONG_WORD and edits == 1:
        return True
    # A wrong vowel or a doubled letter.
    bare = {re.sub(r"(.)\1", r"\1", re.sub("[aeiouy]", "a", each)) for each in (word, meant)}
    return lost_or_swapped or (len(bare) == 1 and (edits == 1 or len(word) >= _REWORDING_LONG_WORD))


def parts_of_question(question: str) -> list[str]:
    """Return the separate questions in one message, or nothing if it asks only one."""
    cut = rf"(?<=\?)\s+|[,;]?\s+{any_of('and')},?\s+(?={any_of('question_openings')}\b)"
    first, *rest = re.split(cut, question, flags=re.IGNORECASE)
    opening = re.compile(rf"(?:\w+\s+)?{any_of('question_openings')}\b", re.IGNORECASE)
    parts = [first, *(part for part in rest if part.endswith("?") or opening.match(part))]
    asking = [part for part in parts if len(part.split()) >= _LEAST_PART_WORDS]
    return asking[:_MOST_PARTS] if len(asking) > 1 else []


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
