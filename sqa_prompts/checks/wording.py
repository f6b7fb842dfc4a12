"""The word lists for answers: the built-in ones, and a company's `answers:` sections."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rcd_io.text import read_yaml
from sqa_prompts.forces import FORCES, Lexicon
from sqa_prompts.forces.entries import mapping, require_known
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.scanner import Listed, Scanner, phrases_in
from sqa_prompts.forces.terms import Terms
from sqa_prompts.forces.tokens import fold
from sqa_prompts.quantities.words import quantity_words

SECTION = "answers"
BY_FORCE = ("adjectives", "nouns", "verbs", "hedges", "hints")
_UNSCANNED = ("asides", "fillers", "labels", "light_verbs", "negative_prefixes")


class Wording(Scanner):
    def __init__(self, language: Language) -> None:
        sections = [("built-in words", _built_in(language.code)), *language.sections(SECTION)]
        lists = [
            each
            for file, section in sections
            for each in _lists(section, f"{file}, {language.code}.{SECTION}")
        ]
        super().__init__(language, (each for each in lists if each[0] not in _UNSCANNED))
        self.listed: dict[str, list[str]] = defaultdict(list)
        for name, phrases, _ in lists:
            self.listed[name] += phrases
        self._numbers = quantity_words(language).numbers
        self._terms: dict[str, frozenset[str]] = {}
        self._stems = Terms(language)
        self.terms_of = lru_cache(maxsize=50_000)(self._read_terms)

    def terms(self, name: str) -> frozenset[str]:
        """The terms of one list."""
        if name not in self._terms:
            self._terms[name] = frozenset(self._stems.of(" , ".join(self.listed[name])))
        return self._terms[name]

    def _read_terms(self, word: str) -> tuple[str, ...]:
        if number := self._numbers.get(fold(word)):
            return (f"{number:g}",)
        return tuple(
            f"{self._numbers[t]:g}" if t in self._numbers else t for t in self._stems.of(word)
        )


def wording_of(lexicon: Lexicon, code: str) -> Wording:
    return _wording(language_for(lexicon, code))


def require_valid(lexicon: Lexicon) -> None:
    """So that a slip in one language's lists does not wait for a response in that language."""
    for language in (language_for(lexicon, code) for code in lexicon.languages):
        if language.sections(SECTION) or language.sections("quantities"):
            _wording(language)


_wording = lru_cache(maxsize=32)(Wording)


@cache
def _built_in(code: str) -> Mapping[str, Any]:
    files = {path.stem: path for path in Path(__file__).with_name("words").glob("*.yaml")}
    return read_yaml(files[code]) if code in files else {}


def _lists(section: Mapping[str, Any], where: str) -> Iterator[Listed]:
    """Each list under its full name, such as "negators" or "nouns.obligation"."""
    for key, value in section.items():
        require_known(key, _built_in("en"), where)
        place = f"{where}.{key}"
        if key not in BY_FORCE:
            yield key, phrases_in(value, place), place
            continue
        for force, phrases in mapping(value, place).items():
            require_known(force, FORCES, place)
            yield f"{key}.{force}", phrases_in(phrases, f"{place}.{force}"), f"{place}.{force}"
