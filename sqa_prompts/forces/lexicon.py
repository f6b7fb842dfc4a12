"""The word lists of all languages, with a company's or a document's own meanings."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import Stemmer

from rcd_io.errors import InputError
from rcd_io.text import read_yaml, require_version
from sqa_prompts.forces.force import FORCES, SENSES, Force
from sqa_prompts.forces.language import (
    ALIASES,
    CUES,
    MOST_PHRASES,
    SETTINGS,
    WORD_ORDERS,
    Language,
    Meanings,
    Recogniser,
    Terms,
    as_word,
    mapping,
    require_known,
    texts,
)
from sqa_prompts.forces.phrases import WORD, Phrase, Phrases, Scan, Tokens, Words, fold

# A user's word lists, checked and laid over those in use.

VERSION = 1
_COMMA = re.compile(r"(?<=\w),(?=\s|$)")
# Sections that other stages read and check for themselves.
SECTIONS = ("answers", "questions", "quantities", "guard")
KEYS = (*SECTIONS, *SENSES, *CUES, *SETTINGS, "words", "contractions", "meanings")


def lay_over(languages: Mapping[str, Language], file: Any, name: str) -> dict[str, Language]:
    if not isinstance(file, dict) or not file.keys() - {"version"}:
        raise InputError(f"{name}: expected a language code with its lists under it, as in `en:`")
    require_version(file.get("version", VERSION), VERSION, name)
    merged = dict(languages)
    for key, added in file.items():
        code = str(key).lower()
        if code == "version":
            continue
        if code in KEYS or not isinstance(added, dict):
            raise InputError(f"{name}: put `{code}` under a language code, as in `en:`")
        code = ALIASES.get(code, code)
        where = f"{name}, {code}"
        language = Language(
            code, _merge(merged[code].lists if code in merged else {}, added, name, where)
        )
        _check_phrases(language, where)
        if code not in merged and not language["stop"].whole:
            raise InputError(
                f"{where}: a new language needs its commonest words under `words: stop:`, "
                "by which it is recognised"
            )
        merged[code] = language
    return merged


def checked_meanings(meanings: Any, where: str) -> dict[str, Force | None]:
    checked: dict[str, Any] = {}
    for word, force in mapping(meanings, where).items():
        force = _lower(force)
        if force not in (None, "none"):
            require_known(force, (*FORCES, "none"), where, "force")
        if not (words := WORD.findall(fold(str(word)))):
            raise InputError(f"{where}: {word!r} is not a word")
        checked[" ".join(words)] = None if force == "none" else force
    return checked


def _merge(
    lists: Mapping[str, Any], added: Mapping[Any, Any], name: str, where: str
) -> dict[str, Any]:
    merged = dict(lists)
    for key, value in added.items():
        require_known(key, KEYS, where, "key")
        place = f"{where}.{key}"
        if key in SECTIONS:
            merged[key] = (*merged.get(key, ()), (name, mapping(value, place)))
        elif key == "meanings":
            merged[key] = merged.get(key, {}) | checked_meanings(value, place)
        elif key == "contractions":
            pairs = mapping(value, place).items()
            merged[key] = merged.get(key, {}) | {fold(str(a)): fold(as_word(b)) for a, b in pairs}
        elif key == "words":
            merged[key] = dict(merged.get(key, {}))
            for kind, words in mapping(value, place).items():
                more = [_COMMA.sub("", text) for text in texts(words, f"{place}.{kind}")]
                merged[key][kind] = " ".join([merged[key].get(kind, ""), *more])
        elif key in SETTINGS:
            value = _lower(value)
            if key == "stemmer":
                require_known(value, Stemmer.algorithms(), place, "stemmer")
            if key == "word_order":
                require_known(value, WORD_ORDERS, place, "word order")
            if key == "letters":
                value = " ".join([merged.get(key, ""), *texts(value, place)])
            merged[key] = value
        else:
            phrases = texts(value, place)
            if key in SENSES or key == "none":
                _withdraw(merged, set(phrases), key)
            merged[key] = [*merged.get(key, ()), *phrases]
    return merged


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _withdraw(lists: dict[str, Any], phrases: set[str], heading: str) -> None:
    """A phrase that is listed again moves to its new heading, and keeps its false friends."""
    new = phrases.difference(*(lists.get(sense, ()) for sense in SENSES))
    added = set(lists.get("added", ()))
    lists["added"] = added - phrases if heading == "none" else added | new
    for other in (*SENSES, "none"):
        lists[other] = [phrase for phrase in lists.get(other, ()) if phrase not in phrases]


def _check_phrases(language: Language, where: str) -> None:
    for key in (*SENSES, *CUES):
        for phrase in language.lists.get(key, ()):
            try:
                language.notation.phrase(phrase)
                if _COMMA.search(phrase):
                    raise ValueError("list phrases one a line, and write a comma as a word apart")
            except ValueError as error:
                raise InputError(f"{where}.{key}: cannot use {phrase[:60]!r}: {error}") from None


BUILT_IN = ("en", "no", "de")


class Lexicon:
    """Immutable. Get one from `Lexicon.load()`."""

    def __init__(
        self,
        languages: Mapping[str, Language],
        meanings: Mapping[str, Force | None] | None = None,
        capitals_only: bool = False,
    ) -> None:
        self._languages = languages
        self._meanings = dict(meanings or {})
        self._capitals_only = capitals_only
        self._read_meanings: dict[str, Meanings] = {}

    @staticmethod
    def load(*paths: str | os.PathLike[str]) -> "Lexicon":
        """English, Norwegian and German, with the YAML files at `paths` laid over them in turn."""
        lexicon = _built_in()
        for path in paths:
            lexicon = Lexicon(lay_over(lexicon._languages, read_yaml(path), str(path)))
        return lexicon

    def with_meanings(
        self, meanings: Mapping[str, Force | None], *, capitals_only: bool = False
    ) -> "Lexicon":
        """With a document's own definitions; None takes a word's force away.

        With `capitals_only`, the defined words have force only when written in capitals.
        """
        if not meanings and capitals_only == self._capitals_only:
            return self
        merged = self._meanings | checked_meanings(meanings, "meanings")
        return Lexicon(self._languages, merged, capitals_only)

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self._languages)

    def language_of(self, text: str, default: str | None = None) -> str:
        """The language of `text`; `default` (or English) unless the text speaks against it."""
        return _recogniser(*self._languages.values()).language_of(text, default)

    def terms(self, text: str, language: str | None = None) -> list[str]:
        """Stemmed content words and numbers, in order; no stop words and no words of force."""
        return terms_for(self, language or self.language_of(text)).of(text)


def language_for(lexicon: Lexicon, code: str) -> Language:
    code = ALIASES.get(code, code)
    if code not in lexicon._languages:
        known = ", ".join(lexicon._languages)
        raise InputError(f"no word lists for the language {code!r}; there are {known}")
    return lexicon._languages[code]


def terms_for(lexicon: Lexicon, code: str) -> Terms:
    return _terms(language_for(lexicon, code))


def meanings_for(lexicon: Lexicon, language: Language) -> Meanings:
    if language.code not in (read := lexicon._read_meanings):
        defined = language.lists.get("meanings", {}) | lexicon._meanings
        read[language.code] = Meanings(defined, lexicon._capitals_only, language)
    return read[language.code]


def in_any_case(lexicon: Lexicon) -> Lexicon:
    """For answers: that only capitals bind is a document's convention, and not its readers'."""
    return lexicon.with_meanings({}, capitals_only=False)


@cache
def _built_in() -> Lexicon:
    folder = Path(__file__).with_name("languages")
    lists: dict[str, Any] = {code: read_yaml(folder / f"{code}.yaml") for code in BUILT_IN}
    return Lexicon({code: Language(code, lists[code]) for code in BUILT_IN})


@lru_cache(maxsize=16)
def _recogniser(*languages: Language) -> Recogniser:
    return Recogniser(languages)


@lru_cache(maxsize=32)
def _terms(language: Language) -> Terms:
    return Terms(language)


# Named lists of phrases, all found in one pass over a text.

_ONE_WORD = re.compile(r"[\w§'.-]+\*?")
_PAUSES = frozenset(",;:.!?—()")

Listed = tuple[str, list[str], str]  # a list's name, its phrases, and where it was written


def phrases_in(value: Any, where: str) -> list[str]:
    """Those of a YAML list, or of a text with commas between them."""
    parts = (part.strip() for text in texts(value, where) for part in text.split(","))
    if len(phrases := [fold(part) for part in parts if part]) > MOST_PHRASES:
        raise InputError(f"{where}: more than {MOST_PHRASES:,} entries")
    return phrases


class Scanner:
    """Phrases are in the lexicon's notation; a single word that ends in * takes any ending."""

    def __init__(self, language: Language, lists: Iterable[Listed]) -> None:
        self.language = language
        self._words: dict[str, list[str]] = defaultdict(list)
        self._beginnings: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by first letter
        phrases = []
        for name, listed, where in lists:
            for text in listed:
                if not _ONE_WORD.fullmatch(text) or text in language.contractions:
                    phrases.append(self._phrase(text, name, where))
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
        stretches, stretch = [], object()  # a gap in a phrase ends at a pause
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

    def _phrase(self, text: str, name: str, where: str) -> Phrase:
        try:
            return self.language.notation.phrase(text, name)
        except ValueError as error:
            raise InputError(f"{where}: cannot use {text[:60]!r}: {error}") from None
