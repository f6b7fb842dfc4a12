"""What a response has copied word for word, which cannot have drifted."""

import re
from collections.abc import Sequence, Set
from itertools import accumulate, pairwise
from unicodedata import normalize

from sqa_prompts.checks.rules import Rule
from sqa_prompts.forces.tokens import POWER, Tokens

_POINT = re.compile(r"(?<=\d)[.,](?=\d)")  # 1.5 is no copy of 15


def letters(text: str) -> str:
    """A text less all that a copy may change: case, spacing, marks."""
    text = _POINT.sub("p", POWER.sub("e", text.casefold()))
    return "".join(filter(str.isalnum, normalize("NFKD", text)))


def copied_passages(passages: Sequence[str], response: str, labels: Set[str]) -> set[int]:
    """The passages that the response is a copy of, if it is nothing else but a label."""
    rest, copied = letters(response), set()
    for index, passage in sorted(enumerate(map(letters, passages)), key=lambda p: -len(p[1])):
        if passage in rest and (passage or passages[index] == response):
            rest = rest.replace(passage, "")
            copied.add(index)
    return copied if not rest or (rest in labels and letters(response).startswith(rest)) else set()


class Copies:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: dict[str, list[Rule]] = {}
        for rule in rules:
            self._rules.setdefault(letters(rule.provision.sentence.text), []).append(rule)

    def find(self, tokens: Tokens) -> tuple[range, list[Rule]]:
        """The tokens of a sentence that are a provision's sentence, and the rules in that."""
        text = letters(tokens.text)
        for sentence, rules in self._rules.items():
            if (start := text.find(sentence)) < 0:
                continue
            starts = [0, *(first for first, _ in tokens.spans)]
            pieces = (tokens.text[a:b] for a, b in pairwise(starts))
            offsets = accumulate(len(letters(piece)) for piece in pieces)
            inside = [at for at, n in enumerate(offsets) if start <= n < start + len(sentence)]
            first = next((at for at in inside if tokens.is_word(at)), None)
            if first is not None and not tokens.is_word(first - 1):  # not "No gloves should…"
                return range(first, inside[-1] + 1), rules
        return range(0), []
