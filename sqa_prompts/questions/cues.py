"""The lists of `words.yaml` and of a company's `questions:` sections, as patterns."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rcd_io.text import read_yaml
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.entries import require_known, texts
from sqa_prompts.forces.lexicon import language_for


class Cues:
    def __init__(self, lists: dict[str, Any]) -> None:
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
    known = [name for name in _built_in()["en"] if name != "wants"]
    for file, section in language_for(lexicon, language).sections("questions"):
        for name, value in section.items():
            where = f"{file}, {language}.questions"
            require_known(name, known, where)
            phrases = [text for text in texts(value, f"{where}.{name}") if text]
            added = phrases if name == "synonyms" else map(re.escape, phrases)
            lists[name] = [*lists.get(name, ()), *added]
    return Cues(lists)


@cache
def _built_in() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words.yaml"))


def _pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'])(?:{'|'.join(phrases) or '(?!)'})(?![\w'])", re.IGNORECASE)
