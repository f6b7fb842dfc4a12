"""The lists of `words.yaml` and of a company's `questions:` sections, as patterns."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.lexicon import language_for

_NOT_PHRASES = ("wants", "numerals", "articles", "decimal")


class Cues:
    def __init__(self, lists: dict[str, Any]) -> None:
        self.numerals: list[str] = lists.get("numerals", [])
        self.articles: list[str] = lists.get("articles", [])
        self.decimal: str = lists.get("decimal", ",")
        self.synonyms: list[str] = lists.get("synonyms", [])
        self.wants = [
            (_pattern(kind["asks"]), _pattern(kind["gives"]))
            for kind in lists.get("wants", {}).values()
        ]
        self._lists = lists
        self._patterns: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        if name not in self._patterns:
            self._patterns[name] = _pattern(self._lists.get(name, ()))
        return self._patterns[name]


@lru_cache(maxsize=64)
def cues_for(lexicon: Lexicon, language: str) -> Cues:
    lists = dict(_built_in().get(language, {}))
    known = [name for name in _built_in()["en"] if name not in _NOT_PHRASES]
    for file, section in language_for(lexicon, language).sections("questions"):
        for name, phrases in section.items():
            where = f"{file}, {language}.questions"
            if name not in known:
                raise InputError(f"{where}: unknown key {name!r}; choose from {', '.join(known)}")
            if not isinstance(phrases, list) or not all(isinstance(p, str) and p for p in phrases):
                raise InputError(f"{where}.{name}: expected a list of phrases")
            added = phrases if name == "synonyms" else map(re.escape, phrases)
            lists[name] = [*lists.get(name, ()), *added]
    return Cues(lists)


@cache
def _built_in() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words.yaml"))


def _pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'])(?:{'|'.join(phrases) or '(?!)'})(?![\w'])", re.IGNORECASE)
