"""From a text to its amounts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from sqa_prompts.forces.language import Language
from sqa_prompts.forces.scan import Scan
from sqa_prompts.forces.tokens import Tokens, fold
from sqa_prompts.quantities.numerals import Number, number_at
from sqa_prompts.quantities.quantity import SIZES, Quantity
from sqa_prompts.quantities.sides import side_of
from sqa_prompts.quantities.words import quantity_words

_TOKEN = re.compile(
    r"(?<![\w.,:/])(?:\d{1,2}:\d\d|(?:\d{1,2} )?[1-9]/(?:1[026]|[2-8])(?![\d/])"
    r"|\d{1,3}(?:[ \xa0\u202f]\d{3})+(?!\d)|\d+(?:[.,]\d+)*)"
    r"|(?<![\w.,:/)%°-])(?<!\d )[-−–](?=\d)"  # a minus, and not the dash of "2-8" or "B-12"
    r"|k?m/[hs]\b|(?<!°)[A-Z]+-\d\w*|[^\W\d_]\w*|\d\w*|[<>]=?|[%°§,;:.()≤≥$€£]"
)
_MINUS, _CURRENCIES = ("-", "−", "–"), ("$", "€", "£")
_OF_MONEY = {"k": 1e3, "m": 1e6, "bn": 1e9}  # "$2m"


@lru_cache(maxsize=1024)  # a provision's are read for each question and each response
def read_quantities(text: str, language: Language) -> tuple[Quantity, ...]:
    found = list(_TOKEN.finditer(text))
    tokens = Tokens(text, [fold(m[0]) for m in found], [m.span() for m in found])
    quantities: list[Quantity] = []
    for each in _Reader(tokens, language).quantities():
        last = quantities[-1] if quantities else None
        if last and last.unit == "times" and all(last.values) and each.dimension == "time":
            words = re.search(rf"{re.escape(last.words)}\s*{re.escape(each.words)}", text)
            if words:  # "twice a day" is every 12 hours
                period = each.values[0] / quantities.pop().values[0]
                each = replace(each, values=(period,), value=period, words=words[0], side=None)
        quantities.append(each)
    return tuple(quantities)


class _Reader:
    def __init__(self, tokens: Tokens, language: Language) -> None:
        self._tokens, self._language, self._words = tokens, language, quantity_words(language)
        self._scan = scan = self._words.scan_tokens(tokens)
        self._amounts, self._scales = _named(scan, "amounts."), _named(scan, "scales.")
        self._units = _named(scan, "units.")
        # The "not" of "shall be not less than" turns a side; that of "shall not exceed", the force.
        aside = language.cue("not_negation").places(tokens)
        self._denials = {at for at in aside if tokens.at(at) in language["negation"]}
        for at, word in enumerate(tokens.words):
            if word in SIZES or word in ("%", "°"):
                self._units[at] = at, word
            elif word in _CURRENCIES:
                self._units[at], self._scales[at] = (at, "money"), (at, word)

    def quantities(self) -> Iterator[Quantity]:
        at = 0
        while at < len(self._tokens.words):
            quantity, at = self._read(at)
            if quantity:
                yield quantity

    def _read(self, first: int) -> tuple[Quantity | None, int]:
        """The amount that begins at `first`, if any, and where to go on."""
        tokens, scan, units = self._tokens, self._scan, self._units
        if first in self._amounts:  # "weekly"
            last, amount = self._amounts[first]
            value, unit = amount.split()
            made = self._made(Number((float(value),), float(value)), unit, first, last)
            return (made if last > first else replace(made, side=None)), last + 1  # as with "every"
        number, at = number_at(tokens, first, self._words)
        if number is None:
            is_single = first in scan.places("singles") and at in units  # "a week"
            if is_single and len(tokens.words[at]) > 1 and units[at][1] != "money":
                return self._made(Number((1,), 1), units[at][1], first, units[at][0]), at
            return None, at
        for _, last in scan.within("halves", range(at, at + 1)):
            number, at = number.scaled(1, plus=0.5), last + 1
        if tokens.at(first - 1) in _CURRENCIES and not tokens.at(first - 2)[:1].isdigit():
            scale = _OF_MONEY.get(tokens.at(at))
            return self._made(number.scaled(scale or 1), "money", first - 1, at - (not scale)), at
        while at in scan.places("measures") and at not in units:
            at += 1
        if at in units:
            return self._made(number, units[at][1], first, units[at][0]), at
        before = first - 1 - (tokens.at(first - 1) == ".")
        if before in scan.places("references") or tokens.at(at) == ")":
            return None, at
        is_counted = tokens.at(at).isalpha() and tokens.at(at) not in self._language["stop"]
        unit = tokens.at(at) if is_counted else ""
        return self._made(number, unit, first, at - (not is_counted)), at

    def _made(self, number: Number, unit: str, first: int, last: int) -> Quantity:
        tokens, scan = self._tokens, self._scan
        last += unit == "°" and last + 1 in self._scales  # the C of °C
        if tokens.at(first - 1) in _MINUS or first - 1 in scan.places("minus"):
            number, first = number.scaled(-1), first - 1
        elif scan.has("below_zero", range(last + 1, last + 2)):
            number = number.scaled(-1)
        scales = (self._scales[at][1] for at in range(first, last + 1) if at in self._scales)
        side = side_of(scan, first, last, self._denials)
        return Quantity(*number, unit, tokens.written(first, last), next(scales, ""), side)


def _named(scan: Scan, prefix: str) -> dict[int, tuple[int, str]]:
    """For each first token, the last token and the name of the longest phrase there."""
    spans = sorted(
        (first, last, name.removeprefix(prefix))
        for name, found in scan.found.items()
        if name.startswith(prefix)
        for first, last in found
    )
    return {first: (last, name) for first, last, name in spans}
