"""Named lists of phrases, all found in one pass over a text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.forces.entries import MOST_PHRASES, texts
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.matching import Phrases
from sqa_prompts.forces.phrases import Phrase, Words
from sqa_prompts.forces.scan import Scan
from sqa_prompts.forces.tokens import Tokens, fold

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
