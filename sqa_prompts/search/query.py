"""Turn a question into a `Query`: its terms, and the documents and clauses that it names."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from rcd_io.errors import InputError
from sqa_prompts.documents import Document
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.questions import cues_for, read_wording
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.words import any_of, pattern, references, whole_words, word_list

_MAX_CHARACTERS = 2_000
_MAX_PARTS, _MIN_PART_WORDS = 3, 3
_NAME_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_LONG_NAME = 14  # letters; "aktivitetsforskriften" is a name although it has no capital
_INITIALS = re.compile(r"\b([A-Z]{3,5})s?\b")
_MAX_INITIALS = 3  # in one question
_MIN_USES = 3  # of a long form in its document, since some phrase fits any three letters
_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]{3,40}(?![\w'’])")
_SHORT_WORD, _LONG_WORD = 4, 8  # letters, for typos


@dataclass(frozen=True, kw_only=True)
class Query:
    text: str
    language: str
    is_open: bool  # it asks "what", "which" or "how"
    asks_force: bool  # it asks what must, should or may be done
    terms: list[str]  # without phrases such as "do we have to" and "is it forbidden"
    subject: list[str]  # the terms that name neither a document nor a clause
    allowed: np.ndarray  # [documents], which ones to search
    named: np.ndarray  # [documents], how clearly the question names each
    cited: list[list[int]]  # the rows of each clause whose number it gives
    cites_missing: bool  # it gives the number of a clause that does not exist
    quantity: re.Pattern[str] | None  # matches the kind of time or number that it asks for

    def has_quantity(self, text: str) -> bool:
        return bool(self.quantity and self.quantity.search(text, 1))  # a number at 0 is a label


class QueryReader:
    """Reads questions for one collection."""

    def __init__(self, collection: Collection) -> None:
        self._collection, documents = collection, collection.documents
        self._name_tokens = [_name_tokens(document) for document in documents]
        self._headings = [
            "\n".join(sorted({each for passage in document.passages for each in passage.headings}))
            for document in documents
        ]
        self._countries = []  # a pattern for each one's names, and a mask of its documents
        for country in word_list("countries"):
            names = whole_words(country["names"])
            belong = [_is_from(document, country, names) for document in documents]
            self._countries.append((names, np.array(belong)))

    def read(self, question: str, within: Sequence[str], *, in_force: bool = False) -> Query:
        """With `in_force`, leave out superseded editions unless they are named."""
        text, lexicon = checked(question), Lexicon.load()
        documents = self._collection.documents
        allowed = np.array([not within or document.name in within for document in documents])
        if in_force and not within:
            allowed = self._collection.editions.in_force(text)
        searched = np.flatnonzero(allowed).tolist()
        languages = [documents[owner].language for owner in searched]
        language = lexicon.language_of(text, max(sorted(set(languages)), key=languages.count))
        text = self._expand_initials(text, language, searched)
        named, naming_words = self._named_documents(text)
        named *= allowed
        cited, cites_missing, numbers = self._cited_clauses(text, allowed, named)

        cues = cues_for(lexicon, language)
        wording = read_wording(text, cues)
        bare = " ".join(f"{wording.situation} {wording.matter}".split())
        skipped = set(lexicon.terms(" ".join([*naming_words, *numbers]), language))
        subject = lexicon.terms(pattern("pointing").sub(" ", bare), language)
        subject = [term for term in dict.fromkeys(subject) if term not in skipped]
        return Query(
            text=text,
            language=language,
            is_open=bool(cues["wh"].search(" ".join(wording.asking.split()[:2]))),
            asks_force=wording.stance is not None,
            terms=subject if cited else lexicon.terms(bare, language),
            subject=subject,
            allowed=allowed,
            named=named,
            cited=cited,
            cites_missing=cites_missing,
            quantity=None if wording.polar else _quantity_asked(wording.asking),
        )

    def correct_typos(self, question: str, language: str, is_word: Callable[[str], bool]) -> str:
        """Replace typos by words of the documents. `is_word` protects other ordinary words."""
        counts = self._vocabulary.get(language, Counter())

        def correct(found: re.Match[str]) -> str:
            word = found[0].lower()
            is_name = not (found[0][1:].islower() or question.isupper())
            if word in counts or is_name or self._is_indexed(word, language):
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

        return _WORD.sub(correct, question)[:_MAX_CHARACTERS]

    @cached_property
    def _vocabulary(self) -> dict[str, Counter[str]]:
        """The counts of the documents' words, by language."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for document, headings in zip(self._collection.documents, self._headings, strict=True):
            text = " ".join([headings, *(passage.text for passage in document.passages)])
            counts[document.language].update(_WORD.findall(text.lower()))
        return counts

    def _is_indexed(self, word: str, language: str) -> bool:
        return self._collection.terms.keys() >= set(Lexicon.load().terms(word, language))

    def _named_documents(self, question: str) -> tuple[np.ndarray, list[str]]:
        """Score the documents that are named by title, number or country, and return those words.

        A name adds 1, shared among the documents that have it. A country adds 1 to each.
        """
        scores, naming_words = np.zeros(len(self._name_tokens)), []
        for token in dict.fromkeys(filter(_is_name, _NAME_TOKEN.findall(question))):
            matching = np.array([token.lower() in tokens for tokens in self._name_tokens])
            if matching.any():
                scores += matching / matching.sum()
                naming_words.append(token)
        for names, matching in self._countries:
            if (found := names.search(question)) and matching.any():
                scores += matching
                naming_words.append(found[0])
        return scores, naming_words

    def _cited_clauses(
        self, question: str, allowed: np.ndarray, named: np.ndarray
    ) -> tuple[list[list[int]], bool, list[str]]:
        """Return the rows of each cited clause, whether one is missing, and their numbers."""
        owners = np.flatnonzero(allowed & (named == named.max())).tolist()
        tokens = self._name_tokens
        cited: list[list[int]] = []
        is_missing, numbers = False, []
        for text, parts, certain in references(question):
            if len(parts) > 1 and named.any() and any(".".join(parts) in tokens[o] for o in owners):
                continue  # it is the document's own number or version
            found = [self._collection.clause_rows(owner, parts, tokens[owner]) for owner in owners]
            cited += filter(None, found)
            is_missing |= certain and not any(found)
            if certain or any(found):
                numbers.append(text)
        return cited, is_missing, numbers

    def _expand_initials(self, question: str, language: str, owners: Sequence[int]) -> str:
        """Add the long form after initials that no document has: "DPO (data protection …)"."""
        found = _INITIALS.finditer("" if question.isupper() else question)
        unknown = [each for each in found if not self._is_indexed(each[1], language)]
        for each in reversed(unknown[:_MAX_INITIALS]):
            uses = Counter(long for owner in owners for long in self._long_forms(each[1], owner))
            for long, count in uses.most_common(1):
                if count >= _MIN_USES:
                    question = f"{question[: each.end()]} ({long}){question[each.end() :]}"
        return question

    def _long_forms(self, initials: str, owner: int) -> Iterator[str]:
        """Yield each phrase of a heading that fits, once for every statement that holds it."""
        collection, language = self._collection, self._collection.documents[owner].language
        fitting = "[ -]".join(rf"{letter}[^\W\d_]{{2,40}}" for letter in initials.lower())
        for long in dict.fromkeys(re.findall(rf"\b{fitting}\b", self._headings[owner].lower())):
            if len(Lexicon.load().terms(long, language)) >= len(initials):
                texts = (collection.statements[row].text for row in collection.rows_of(owner))
                yield from (long for text in texts if long in text.lower())


def checked(question: str) -> str:
    """Return the question in normal form. Raise InputError if it is empty or too long."""
    if len(question) > _MAX_CHARACTERS:
        raise InputError(f"the question is longer than the limit of {_MAX_CHARACTERS:,} characters")
    text = unicodedata.normalize("NFC", question.encode(errors="replace").decode())
    if not text.strip():
        raise InputError("the question is empty")
    return " ".join(text.split())


def parts_of_question(question: str) -> list[str]:
    """Return the separate questions in one message, or nothing if it asks only one."""
    cut = rf"(?<=\?)\s+|[,;]?\s+{any_of('and')},?\s+(?={any_of('question_openings')}\b)"
    first, *rest = re.split(cut, question, flags=re.IGNORECASE)
    opening = re.compile(rf"(?:\w+\s+)?{any_of('question_openings')}\b", re.IGNORECASE)
    parts = [first, *(part for part in rest if part.endswith("?") or opening.match(part))]
    asking = [part for part in parts if len(part.split()) >= _MIN_PART_WORDS]
    return asking[:_MAX_PARTS] if len(asking) > 1 else []


def _quantity_asked(question: str) -> re.Pattern[str] | None:
    """Return what the answer must hold: a time for "how often", a number for "how deep"."""
    kinds = (kind for kind in word_list("quantities") if whole_words(kind["asks"]).search(question))
    return next((whole_words(kind["gives"]) for kind in kinds), None)


def _name_tokens(document: Document) -> set[str]:
    stem = str(PurePath(document.name).with_suffix(""))
    top = document.passages[0].headings[:1]
    return set(_NAME_TOKEN.findall(" ".join([stem, document.title, *top]).lower()))


def _is_name(token: str) -> bool:
    if token[0].isdigit():
        return len(token) >= 3
    return len(token) >= _LONG_NAME or (len(token) >= 3 and not token[1:].islower())


def _is_from(document: Document, country: dict[str, str], names: re.Pattern[str]) -> bool:
    file = PurePath(document.name).name.lower()
    return (
        bool(names.search(document.title))
        or file.startswith((f"{country['code']}-", f"{country['code']}_"))
        or document.language == country.get("language")
    )


def _is_typo(word: str, meant: str, edits: float) -> bool:
    """Accept only common typing errors, since many real words are an edit or two apart."""
    if word[0] != meant[0]:
        return False
    lost_or_swapped = edits == 1 and not Counter(word) - Counter(meant)
    if len(word) <= _SHORT_WORD:
        return lost_or_swapped
    if len(word) >= _LONG_WORD and edits == 1:
        return True
    # A wrong vowel or a doubled letter.
    bare = {re.sub(r"(.)\1", r"\1", re.sub("[aeiouy]", "a", each)) for each in (word, meant)}
    return lost_or_swapped or (len(bare) == 1 and (edits == 1 or len(word) >= _LONG_WORD))
