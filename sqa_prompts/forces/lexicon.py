"""The lexicon: the word lists of all languages, with a user's or a document's own meanings.

The functions below the class are for use inside the package, and are not part of the public API.
"""

import os
from collections.abc import Mapping
from functools import cache, lru_cache

from rcd_io.errors import InputError
from rcd_io.text import read_packaged, read_yaml
from sqa_prompts.forces.force import Force
from sqa_prompts.forces.language import ALIASES, Language, Meanings, Recogniser, TermReader
from sqa_prompts.forces.wordlists import checked_meanings, lay_over

BUILT_IN = ("en", "no", "de")


class Lexicon:
    """The word lists in use. It is immutable; get one from `Lexicon.load()`."""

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
        """Return the English, Norwegian and German lists, merged with the files at `paths`."""
        lexicon = _built_in()
        for path in paths:
            lexicon = Lexicon(lay_over(lexicon._languages, read_yaml(path), str(path)))
        return lexicon

    def with_meanings(
        self, meanings: Mapping[str, Force | None], *, capitals_only: bool = False
    ) -> "Lexicon":
        """Return a lexicon with a document's own definitions. None removes a word's force.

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
        """Return the language code of `text`, or `default` (or "en") if it is unclear."""
        return _recogniser(*self._languages.values()).language_of(text, default)

    def terms(self, text: str, language: str | None = None) -> list[str]:
        """Return the stemmed content words and numbers, without stop words and modals."""
        return terms_for(self, language or self.language_of(text)).of(text)


def language_for(lexicon: Lexicon, code: str) -> Language:
    code = ALIASES.get(code, code)
    if code not in lexicon._languages:
        known = ", ".join(lexicon._languages)
        raise InputError(f"no word lists for the language {code!r}; there are {known}")
    return lexicon._languages[code]


def terms_for(lexicon: Lexicon, code: str) -> TermReader:
    return _terms(language_for(lexicon, code))


def meanings_for(lexicon: Lexicon, language: Language) -> Meanings:
    if language.code not in (read := lexicon._read_meanings):
        defined = language.lists.get("meanings", {}) | lexicon._meanings
        read[language.code] = Meanings(defined, lexicon._capitals_only, language)
    return read[language.code]


@cache
def _built_in() -> Lexicon:
    lists = {code: read_packaged(__file__, f"languages/{code}.yaml") for code in BUILT_IN}
    return Lexicon({code: Language(code, lists[code]) for code in BUILT_IN})


@lru_cache(maxsize=16)
def _recogniser(*languages: Language) -> Recogniser:
    return Recogniser(languages)


@lru_cache(maxsize=32)
def _terms(language: Language) -> TermReader:
    return TermReader(language)
