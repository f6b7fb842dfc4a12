"""Whether a sentence's first word keeps its capital once it no longer stands first."""

import re
from collections import Counter
from typing import Any

from sqa_prompts.forces import Lexicon

_INNER_WORD = re.compile(r"(?<=[a-zæøåäöüß,] )\w+")


class Capitals:
    """Goes by how a document writes the word elsewhere."""

    def __init__(self, text: str, language: str, lexicon: Lexicon) -> None:
        self._inner = Counter(_INNER_WORD.findall(text))
        self._language, self._lexicon = language, lexicon

    def within_sentence(self, phrase: str, wording: dict[str, Any]) -> str:
        if not (words := re.findall(r"\w+", phrase)) or words[0][1:] != words[0][1:].lower():
            return phrase
        first, second = words[0], "".join(words[1:2])
        is_name = self._inner[first] > self._inner[first.lower()]
        if wording.get("capital_nouns"):
            # An adjective stands before its noun, or is joined to another adjective.
            joined = second in wording["joiners"] and "".join(words[2:3]).islower()
            is_name = not (second[:1].isupper() or (joined and "".join(words[3:4]).istitle()))
        elif second.istitle():
            is_name = True
        keeps = is_name and self._lexicon.terms(first, self._language)
        return phrase if keeps else phrase[0].lower() + phrase[1:]
