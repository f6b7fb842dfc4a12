"""What a response has copied word for word, which cannot have drifted."""

import re
from collections.abc import Sequence, Set
from itertools import accumulate, pairwise
from unicodedata import normalize

from sqa_prompts.checks.rules import Rule
from sqa_prompts.forces.tokens import POWER, Tokens

# Marks that belong to a number: 1.5 is no copy of 15, -20 none of 20, and ≥ 5 none of ≤ 5.
_OF_A_NUMBER = re.compile(
    r"(?<=\d)[.,:/–-](?=\d)|(?<![\w%°])[−–-](?=\d)|(?<=\S )[<>](?==? ?\d)|[≤≥$€£%]"
)
_AS_LETTERS = str.maketrans(".,:/−–-<≤>≥$€£%", "ppcfmmmllggdesh")


def letters(text: str) -> str:
    """A text less all that a copy may change: case, spacing, and marks but those of numbers."""
    return _bare(_spelt_out(text))


def _spelt_out(text: str) -> str:
    """Of the same length."""
    return _OF_A_NUMBER.sub(lambda mark: mark[0].translate(_AS_LETTERS), text)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", POWER.sub("e", text.casefold()))))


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
        written = _spelt_out(tokens.text)
        text = _bare(written)
        for sentence, rules in self._rules.items():
            if (start := text.find(sentence)) < 0:
                continue
            starts = [0, *(first for first, _ in tokens.spans)]
            pieces = (written[a:b] for a, b in pairwise(starts))
            offsets = accumulate(len(_bare(piece)) for piece in pieces)
            inside = [at for at, n in enumerate(offsets) if start <= n < start + len(sentence)]
            first = next((at for at in inside if tokens.is_word(at)), None)
            if first is not None and not tokens.is_word(first - 1):  # not "No gloves should…"
                return range(first, inside[-1] + 1), rules
        return range(0), []
