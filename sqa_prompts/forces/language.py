"""The compiled word lists of one language, and the tools that work with them."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import Stemmer

from sqa_prompts.forces.force import SENSES, Force
from sqa_prompts.forces.phrases import (
    MOST_PARTS,
    WORD,
    Match,
    Notation,
    Phrase,
    Phrases,
    Scan,
    Tokens,
    Words,
    fold,
    tokenise,
)

# The lists of phrases that state no force themselves. docs/words.md says what each is for.
CUES = (
    *("none", "definition"),
    *("not_negation", "negative_opening", "negative_object", "refraining", "restriction"),
    *("condition", "time", "exception", "purpose", "question", "subordinate", "relative"),
    *("complement", "not_subordinate", "takes_clause", "takes_noun"),
    *("condition_phrase", "exception_phrase"),
    *("permits_surely", "happens_surely", "permits", "happens", "acts"),
    *("exception_sentence", "points_ahead", "points_back"),
)
# The word classes that the code uses. A language may omit any of them, and may define others.
CLASSES = (
    *("stop", "force", "particle", "infix"),
    *("abbreviation", "final_abbreviation", "month", "lettered"),
    *("modal", "binding", "weak_modal", "auxiliary", "filler", "passive", "says", "verb_or_noun"),
    *("adverb", "negation", "negative_subject", "infinitive_marker"),
    *("coordinator", "contrast", "preposition", "that", "resumption", "before_clause"),
    *("determiner", "pronoun", "person", "empty_subject", "agent", "modifier"),
)
ALIASES = {"nb": "no", "nn": "no"}

# Language recognition. A common word that only one language has scores 1.
SAMPLE = 6_000  # characters that are read
SPELLING = 0.6  # the score of a typical spelling
OWN_LETTER = 1.5  # the score of a letter such as ø or ß
MARGIN = 1.3  # another language must beat the default by this much

SHORTEST_PART = 4  # letters in a part of a compound word
_INFIXED = ("particle", "infix")
_QUANTITY = re.compile(r"(\d+(?:[.,]\d+)*)-?([^\W\d_]{1,12})")

_ONE_WORD = re.compile(r"[\w§'.-]+\*?")

_PAUSES = frozenset(",;:.!?—()")


class Language:
    """The word classes and phrase lists of one language. `language[name]` is a word class."""

    def __init__(self, code: str, lists: Mapping[str, Any]) -> None:
        self.code = code
        self.lists = lists
        self.word_order: str = lists.get("word_order", "subject_first")
        self.contractions: Mapping[str, str] = lists.get("contractions", {})
        self.added: frozenset[str] = frozenset(lists.get("added", ()))  # a user's own phrases
        self.classes = {name: Words(()) for name in CLASSES}
        for name, words in lists.get("words", {}).items():
            self.classes[name] = Words(fold(words).split())
        self.finite = self["modal"].whole | self["auxiliary"].whole
        self.notation = Notation(self.classes, self.contractions)
        self._adverbs = Words(self["adverb"].listed | self["negation"].listed)
        self.classes_of = lru_cache(maxsize=20_000)(self._classes_of)
        self._cues: dict[tuple[str, ...], Phrases] = {}

    def _classes_of(self, word: str) -> frozenset[str]:
        return frozenset(name for name in CLASSES if word in self.classes[name])

    def __getitem__(self, name: str) -> Words:
        return self.classes[name]

    def tokens(self, text: str) -> Tokens:
        return tokenise(text, self.contractions)

    def is_one_word(self, phrase: str) -> bool:
        """Return whether a list entry is a single word, which needs no parsing."""
        return bool(_ONE_WORD.fullmatch(phrase)) and phrase not in self.contractions

    def sections(self, name: str) -> tuple[tuple[str, Mapping[Any, Any]], ...]:
        """Return the file name and the content of each user section called `name`."""
        return self.lists.get(name, ())

    def cue(self, *names: str) -> Phrases:
        """Return the phrases of the named lists, compiled once."""
        if names not in self._cues:
            self._cues[names] = self._phrases(*names)
        return self._cues[names]

    @cached_property
    def forces(self) -> Phrases:
        return self._phrases(*SENSES)

    @cached_property
    def known(self) -> frozenset[str]:
        """The words that are used to recognise the language."""
        own = [words.whole for name, words in self.classes.items() if "abbreviation" not in name]
        plain = (
            word
            for sense in SENSES
            for phrase in self.lists.get(sense, ())
            for word in fold(phrase).replace("|", " ").split()
            if word.isalpha()
        )
        return self.finite.union(*own, plain, self.contractions)

    def _phrases(self, *names: str) -> Phrases:
        phrases = (
            self.notation.phrase(p, name) for name in names for p in self.lists.get(name, ())
        )
        return self.index(phrases)

    def index(self, phrases: Iterable[Phrase]) -> Phrases:
        return Phrases(phrases, self._adverbs, self.classes.get("finite", self["modal"]).whole)


class Recogniser:
    """Recognises the language of a text from its common words and its spelling."""

    def __init__(self, languages: Sequence[Language]) -> None:
        self._languages = languages
        self._spellings = [_spellings(language) for language in languages]
        self._votes = lru_cache(maxsize=50_000)(self._votes_of)

    def language_of(self, text: str, default: str | None) -> str:
        votes = [self._votes(word) for word in WORD.findall(text[:SAMPLE])]
        scores = {
            language.code: sum(column)
            for language, column in zip(self._languages, zip(*votes, strict=True), strict=False)
        }
        if default:
            scores[default] = scores.get(default, 0) + MARGIN
        return max(scores, key=scores.__getitem__, default=self._languages[0].code)

    def _votes_of(self, written: str) -> tuple[float, ...]:
        word = fold(written)[:60]
        is_symbol = len(word) == 1 and word != written  # "Annex I", "5 A"
        knows = [word in language.known and not is_symbol for language in self._languages]
        if any(knows):
            return tuple(known / sum(knows) for known in knows)
        found = [pattern.findall(f"_{word}_") if pattern else [] for pattern in self._spellings]
        return tuple(SPELLING * bool(f) if "".join(f).isascii() else OWN_LETTER for f in found)


def _spellings(language: Language) -> re.Pattern[str] | None:
    letters = fold(language.lists.get("letters", "")).split()
    return re.compile("|".join(map(re.escape, letters))) if letters else None


class TermReader:
    """Turns text into terms: its stemmed content words and its numbers."""

    def __init__(self, language: Language) -> None:
        self._language = language
        name = language.lists.get("stemmer")
        self._stemmer = Stemmer.Stemmer(name, 0) if name else None
        self._lock = threading.Lock()  # a stemmer holds state
        self._empty = language.finite.union(
            *(language[name].whole for name in ("stop", "negation", "force"))
        )
        # "einzuhalten" and "eingehalten" are forms of "einhalten".
        particles, infixes = ("|".join(map(re.escape, language[name].whole)) for name in _INFIXED)
        self._infixed = re.compile(rf"^({particles})(?:{infixes})(?=\w{{4}})") if infixes else None
        self._of_word = lru_cache(maxsize=100_000)(self._read_written)

    def of(self, text: str) -> list[str]:
        return [term for word in WORD.findall(text) for term in self._of_word(word)]

    def shares_part(self, term: str, other: str) -> bool:
        """Return whether two terms are equal, or one is a compound with the other in it."""
        short, long = sorted((term, other), key=len)
        if short == long:
            return True
        if not self._language.lists.get("compounds") or not short.isalpha():
            return False
        if len(short) == SHORTEST_PART - 1:  # "gas" in "Gasflasche", but not "bil" in "stabil"
            at_an_end = long.startswith(short) or short in long[-5:]  # an ending may follow
            return at_an_end and len(long) > 2 * len(short)
        return len(short) >= SHORTEST_PART and short in long

    def _read_written(self, word: str) -> tuple[str, ...]:
        parts = self._language.tokens(word).words  # a contraction has two
        return tuple(term for part in parts for term in self._read(part))

    def _read(self, word: str) -> tuple[str, ...]:
        word = word.removesuffix("'s")
        if word in self._empty or not word[:1].isalnum():
            return ()
        if quantity := _QUANTITY.fullmatch(word):  # "10mm", "24-hour"
            return (quantity[1], *self._read(quantity[2]))
        if any(letter.isdigit() for letter in word):
            return (word,)
        if "-" in word:
            return tuple(term for part in word.split("-") for term in self._read(part))
        if self._stemmer is None:
            return (word,)
        if self._infixed:
            word = self._infixed.sub(r"\1", word)
        with self._lock:
            return (self._stemmer.stemWord(word),)


class Meanings:
    """The forces that a user or a document defines for words, such as "will: obligation"."""

    def __init__(
        self, defined: Mapping[str, Force | None], capitals_only: bool, language: Language
    ) -> None:
        self.defined = {
            " ".join(language.tokens(words).words[:MOST_PARTS]): force
            for words, force in defined.items()
        }
        self._capitals_only = capitals_only
        self._language = language
        listed = language["modal"].whole | language["force"].whole
        # Defined words that the lists lack, such as "will".
        self.phrases = language.index(
            language.notation.phrase(words, force)
            for words, force in self.defined.items()
            if force and listed.isdisjoint(words.split())
        )

    def sense(self, match: Match, tokens: Tokens) -> str | None:
        """Return the heading under which to read `match`, or None if it has no force."""
        sense = match.phrase.sense
        if not self.defined and not self._capitals_only:
            return sense
        places = [at for at in match.places if self._is_significant(tokens.words[at])]
        name = _name(match, tokens)
        if name not in self.defined:
            name = " ".join(tokens.words[at] for at in places)
        # If a lower-case "must" has no force, a lower-case "will" has none either.
        is_key_word = name in self.defined or _name(match, tokens) in self._language["auxiliary"]
        needs_capitals = self._capitals_only and (is_key_word or not self.defined)
        if needs_capitals and not any(tokens.written(at).isupper() for at in match.places):
            return None
        force = self.defined.get(name, SENSES[sense][0])
        # "May: permission" leaves "may cause harm" a possibility, and "not required" an exemption.
        return sense if force == SENSES[sense][0] else force

    def includes_negation(self, match: Match, tokens: Tokens) -> bool:
        """Return whether the user's own phrase contains its negation: "is not on"."""
        if match.phrase.text in self._language.added:
            words = [part.text for part in match.phrase.parts if not part.context]
        elif self.defined and _name(match, tokens) in self.defined:
            words = _name(match, tokens).split()
        else:
            return False
        return any(word in self._language["negation"] for word in words)

    def _is_significant(self, word: str) -> bool:
        language = self._language
        is_empty = word in language["stop"] or word in language["adverb"]
        return word in self.defined or word in language["modal"] or not is_empty


def _name(match: Match, tokens: Tokens) -> str:
    return " ".join(tokens.words[at] for at in match.places)


class Scanner:
    """Finds several named lists of phrases in one pass over a text.

    Phrases use the usual notation, and a single word that ends in * matches any ending.
    """

    def __init__(self, language: Language, lists: Mapping[str, Sequence[str]]) -> None:
        self.language = language
        self._words: dict[str, list[str]] = defaultdict(list)
        self._beginnings: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by first letter
        phrases = []
        for name, listed in lists.items():
            for text in listed:
                if not language.is_one_word(text):
                    phrases.append(language.notation.phrase(text, name))
                elif text.endswith("*"):
                    self._beginnings[text[0]].append((text[:-1], name))
                else:
                    self._words[text].append(name)
        self._phrases = Phrases(phrases, Words(language["adverb"].listed))
        self._names = lru_cache(maxsize=50_000)(self._lists_with)

    def scan(self, text: str) -> Scan:
        return self.scan_tokens(self.language.tokens(text))

    def scan_tokens(self, tokens: Tokens) -> Scan:
        found = defaultdict(list)
        stretches, stretch = [], object()  # a gap in a phrase ends at punctuation
        for at, word in enumerate(tokens.words):
            if word in _PAUSES:
                stretch = object()
            stretches.append(stretch)
            for name in self._names(word):
                found[name].append((at, at))
        for match in self._phrases.find(tokens, stretches):
            found[match.phrase.sense].append((match.first, match.last))
        return Scan(tokens, found)

    def _lists_with(self, word: str) -> list[str]:
        begun = [
            name for start, name in self._beginnings.get(word[0], ()) if word.startswith(start)
        ]
        return list(dict.fromkeys([*self._words.get(word, ()), *begun]))
