"""The word lists for answers, and what they find in a text."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.checks.scan import Scan
from sqa_prompts.forces import FORCES, Lexicon
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.matching import Phrases
from sqa_prompts.forces.phrases import Phrase, Words
from sqa_prompts.forces.terms import Terms
from sqa_prompts.forces.tokens import Tokens, fold

SECTION = "answers"
BY_FORCE = ("adjectives", "nouns", "verbs", "hedges", "hints")
_BY_NAME = ("amounts", "units")
_UNSCANNED = ("asides", "fillers", "labels", "negative_prefixes")
_MOST_PHRASES = 5_000
_ONE_WORD = re.compile(r"[\w§'.-]+\*?")
_AMOUNT = re.compile(r"\d+(\.\d+)? \S+")
_PAUSES = frozenset(",;:.!?—()")


class Wording:
    def __init__(self, language: Language, sections: list[tuple[str, Mapping[str, Any]]]) -> None:
        self.language = language
        self.numbers: dict[str, float] = {}
        self.listed: dict[str, list[str]] = defaultdict(list)
        self._words: dict[str, list[str]] = defaultdict(list)
        self._beginnings: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by first letter
        self._terms: dict[str, frozenset[str]] = {}
        self._stems = Terms(language)
        self.terms_of = lru_cache(maxsize=50_000)(self._read_terms)
        phrases: list[Phrase] = []
        for file, section in sections:
            where = f"{file}, {language.code}.{SECTION}"
            for name, value in _lists(section, where):
                if name == "numbers":
                    self.numbers |= _numbers(value, f"{where}.numbers")
                else:
                    phrases += self._add(name, value, f"{where}.{name}")
        self._phrases = Phrases(phrases, Words(language["adverb"].listed))
        self._names = lru_cache(maxsize=50_000)(self._lists_with)

    def terms(self, name: str) -> frozenset[str]:
        """The terms of one list."""
        if name not in self._terms:
            self._terms[name] = frozenset(self._stems.of(" , ".join(self.listed[name])))
        return self._terms[name]

    def _read_terms(self, word: str) -> tuple[str, ...]:
        if number := self.numbers.get(fold(word)):
            return (f"{number:g}",)
        return tuple(
            f"{self.numbers[t]:g}" if t in self.numbers else t for t in self._stems.of(word)
        )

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

    def _add(self, name: str, value: Any, where: str) -> Iterator[Phrase]:
        for text in _texts(value, where):
            self.listed[name].append(text)
            if name in _UNSCANNED:
                continue
            if not _ONE_WORD.fullmatch(text) or text in self.language.contractions:
                try:
                    yield self.language.notation.phrase(text, name)
                except ValueError as error:
                    raise InputError(f"{where}: cannot use {text[:60]!r}: {error}") from None
            elif text.endswith("*"):
                self._beginnings[text[0]].append((text[:-1], name))
            else:
                self._words[text].append(name)


def wording_of(lexicon: Lexicon, code: str) -> Wording:
    return _wording(language_for(lexicon, code))


def require_valid(lexicon: Lexicon) -> None:
    """So that a slip in one language's lists does not wait for a response in that language."""
    for code in lexicon.languages:
        if language_for(lexicon, code).sections(SECTION):
            wording_of(lexicon, code)


@lru_cache(maxsize=32)
def _wording(language: Language) -> Wording:
    own = ("built-in words", _built_in(language.code))
    return Wording(language, [own, *language.lists.get(SECTION, ())])


@cache
def _built_in(code: str) -> Mapping[str, Any]:
    files = {path.stem: path for path in Path(__file__).with_name("words").glob("*.yaml")}
    return read_yaml(files[code]) if code in files else {}


def _lists(section: Any, where: str) -> Iterator[tuple[str, Any]]:
    """Each list under its full name, such as "negators" or "nouns.obligation"."""
    for key, value in _mapping(section, where).items():
        _require_known(key, list(_built_in("en")), where)
        if key not in (*BY_FORCE, *_BY_NAME):
            yield key, value
            continue
        for name, phrases in _mapping(value, f"{where}.{key}").items():
            if key in BY_FORCE:
                _require_known(name, list(FORCES), f"{where}.{key}")
            elif key == "amounts" and not _AMOUNT.fullmatch(str(name)):
                raise InputError(f"{where}.amounts: expected a number and a unit, not {name!r}")
            yield f"{key}.{name}", phrases


def _require_known(key: Any, known: list[str], where: str) -> None:
    if key not in known:
        close = difflib.get_close_matches(str(key)[:40], known, 1)
        hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        raise InputError(f"{where}: unknown key {str(key)[:40]!r}; {hint}")


def _mapping(value: Any, where: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{where}: expected lines of the form `name: value`")
    return value


def _texts(value: Any, where: str) -> list[str]:
    texts = []
    for item in value if isinstance(value, list) else [value]:
        # YAML reads a bare yes or no as a truth value.
        item = {True: "yes", False: "no"}[item] if isinstance(item, bool) else item
        if not isinstance(item, str):
            raise InputError(f"{where}: expected words, found {str(item)[:40]}; put them in quotes")
        texts += [fold(text.strip()) for text in item.split(",") if text.strip()]
    if len(texts) > _MOST_PHRASES:
        raise InputError(f"{where}: more than {_MOST_PHRASES:,} entries")
    return texts


def _numbers(value: Any, where: str) -> dict[str, float]:
    for word, number in _mapping(value, where).items():
        if not isinstance(word, str) or not word or not isinstance(number, int | float):
            raise InputError(f"{where}: expected a word and its number, as in `twelve: 12`")
    return {fold(word): number for word, number in value.items()}
