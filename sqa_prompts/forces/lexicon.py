"""The word lists of all languages, with a company's or a document's own meanings."""

import os
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.forces.force import Force
from sqa_prompts.forces.language import ALIASES, Language
from sqa_prompts.forces.meanings import Meanings
from sqa_prompts.forces.overlay import checked_meanings, lay_over
from sqa_prompts.forces.recognition import Recogniser
from sqa_prompts.forces.terms import Terms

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
