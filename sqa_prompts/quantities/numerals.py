"""One number, in digits or in words."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from sqa_prompts.forces.tokens import Tokens
from sqa_prompts.quantities.words import QuantityWords

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,\s])\d{3})(?:\1\d{3})*(?:[.,](\d+))?")
_LONGEST = 40  # characters of a number


class Number(NamedTuple):
    values: tuple[float, ...]  # all that it could mean
    value: float  # what it means with its language's decimal mark, or NaN

    def scaled(self, factor: float, plus: float = 0) -> "Number":
        return Number(
            tuple(each * factor + plus for each in self.values), self.value * factor + plus
        )


def number_at(tokens: Tokens, at: int, words: QuantityWords) -> tuple[Number | None, int]:
    """The number that begins at `at`, if any, and the token after it."""
    if not tokens.words[at][0].isdecimal():
        return _in_words(tokens, at, words.numbers)
    number = _in_digits(tokens.words[at], words.decimal)
    if number and (scale := words.numbers.get(tokens.at(at + 1), 0)) >= 1000:  # "2 million"
        return number.scaled(scale), at + 2
    return number, at + 1


def _in_digits(word: str, decimal: str) -> Number | None:
    if len(word) > _LONGEST:
        return None
    readings: list[tuple[float, bool]] = []  # with whether the language would write it so
    if clock := re.fullmatch(r"(\d{1,2})([:.])(\d\d)", word):
        hours = int(clock[1]) + int(clock[3]) / 60
        readings += [(hours, clock[2] == ":"), *[(hours - 12, False)] * (hours >= 13)]
    if grouped := _GROUPED.fullmatch(word):
        whole = word[: grouped.start(2) - 1] if grouped[2] else word
        digits = re.sub(r"\D", "", whole)
        readings.append((float(f"{digits}.{grouped[2] or 0}"), grouped[1] != decimal))
    if plain := re.fullmatch(r"\d+(?:([.,])\d+)?", word):
        readings.append((float(word.replace(",", ".")), plain[1] in (None, decimal)))
    if (fraction := re.fullmatch(r"(?:(\d+) )?(\d)/(\d+)", word)) and int(fraction[3]):
        readings.append((int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3]), True))
    value = next((each for each, is_usual in readings if is_usual), math.nan)
    return Number(tuple(each for each, _ in readings), value) if readings else None


def _in_words(tokens: Tokens, at: int, numbers: Mapping[str, float]) -> tuple[Number | None, int]:
    parts, end = list[float](), at
    while more := _parts_of(tokens.at(end), numbers):
        if not parts and more == [0]:  # the "and" of "one hundred and ten"
            break
        if parts and more[0] and parts[-1] and parts[-1] < 20 and more[0] < 100:
            break
        if more == [0] and parts[-1] < 100:
            break
        parts, end = parts + more, end + 1
    total = group = 0.0
    for part in parts:
        if part >= 1000:
            total, group = total + max(group, 1) * part, 0
        else:
            group = max(group, 1) * part if part == 100 else group + part
    return (Number((total + group,), total + group), end) if parts else (None, at + 1)


def _parts_of(word: str, numbers: Mapping[str, float]) -> list[float]:
    """The parts of "vierundzwanzig"; none unless the whole word is a number."""
    if word in numbers:
        return [numbers[word]]
    if len(word) <= _LONGEST:
        for cut in range(len(word) - 2, 1, -1):
            if word[:cut] in numbers and (rest := _parts_of(word[cut:], numbers)):
                return [numbers[word[:cut]], *rest]
    return []
