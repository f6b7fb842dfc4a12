"""Read the amounts in a text, with their units, so that they can be compared.

`read_quantities` is the entry point. It reads digits, number words and words such as "weekly".
"""

import math
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from rcd_io.errors import InputError
from rcd_io.text import read_packaged
from sqa_prompts.forces.language import Language, Scanner
from sqa_prompts.forces.lexicon import BUILT_IN
from sqa_prompts.forces.phrases import Scan, Tokens, fold
from sqa_prompts.forces.wordlists import mapping, merged_section, phrase_list, require_known

Side = Literal["above", "below"]

_DAY = 86_400
# Each unit's dimension and size.
_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "s": 1,
        "min": 60,
        "h": 3_600,
        "day": _DAY,
        "week": 7 * _DAY,
        "month": 30 * _DAY,
        "year": 360 * _DAY,
    },
    "length": {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1_000, "inch": 0.0254, "ft": 0.3048},
    "mass": {"mcg": 1e-6, "mg": 0.001, "g": 1, "lb": 453.6, "kg": 1_000, "t": 1_000_000},
    "volume": {"ml": 0.001, "cl": 0.01, "dl": 0.1, "l": 1},
    "speed": {"km/h": 1, "mph": 1.609, "kt": 1.852, "m/s": 3.6},
    "pressure": {"mbar": 100, "kpa": 1_000, "psi": 6_894.76, "bar": 100_000, "mpa": 1_000_000},
}
SIZES = {unit: (kind, size) for kind, units in _UNITS.items() for unit, size in units.items()}
_ROUNDED = 0.025  # the tolerance between units, so that 365 days equal 12 months

_BY_NAME = ("amounts", "units", "scales")  # the keys that hold several named lists
_AMOUNT = re.compile(r"\d+(\.\d+)? \S+")

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,\s])\d{3})(?:\1\d{3})*(?:[.,](\d+))?")
_LONGEST = 40  # characters of a number

SIGNS: dict[str, Side] = {">": "above", "≥": "above", "<": "below", "≤": "below"}
OTHER_SIDE: dict[Side, Side] = {"above": "below", "below": "above"}
_MOST_BETWEEN = 2  # words, as in "over a full 5 m"
_LONGEST_PHRASE = 4

# Unlike the usual tokens, these keep signs and currencies, and split "10mm" in two.
_TOKEN = re.compile(
    r"(?<![\w.,:/])(?:\d{1,2}:\d\d|(?:\d{1,2} )?[1-9]/(?:1[026]|[2-8])(?![\d/])"
    r"|\d{1,3}(?:[ \xa0\u202f]\d{3})+(?!\d)|\d+(?:[.,]\d+)*)"
    r"|(?<![\w.,:/)%°-])(?<!\d )[-−–](?=\d)"  # a minus, and not the dash of "2-8" or "B-12"
    r"|k?m/[hs]\b|(?<!°)[A-Z]+-\d\w*|[^\W\d_]\w*|\d\w*|[<>]=?|[%°§,;:.()≤≥$€£]"
)
_MINUS, _CURRENCIES = ("-", "−", "–"), ("$", "€", "£")
_OF_MONEY = {"k": 1e3, "m": 1e6, "bn": 1e9}  # "$2m"


@dataclass(frozen=True)
class Quantity:
    """An amount as it is written in a text."""

    values: tuple[float, ...]  # every possible reading: "1.500" has two
    value: float  # the usual reading in its language, or NaN if that is unclear
    unit: str  # or the word for what is counted, or ""
    words: str
    scale: str = ""  # where one unit has several: celsius, working (days), $
    side: Side | None = None  # "above" for "more than 5", "below" for "no more than 5"

    @property
    def dimension(self) -> str:
        return SIZES.get(self.unit, (self.unit,))[0]

    @property
    def is_measure(self) -> bool:
        return self.unit in SIZES or self.unit in ("%", "°", "times", "money")

    @property
    def size(self) -> float:
        """The value in the base unit of its dimension, so that 2 g is more than 500 mg."""
        return self.value * SIZES.get(self.unit, ("", 1))[1]

    def shares_scale(self, other: "Quantity") -> bool:
        return not (self.scale and other.scale) or self.scale == other.scale

    def equals(self, other: "Quantity") -> bool:
        """Return whether some reading of the two amounts is the same, in any unit."""
        if not self.shares_scale(other):
            return False
        if self.unit not in SIZES or other.unit not in SIZES or self.unit == other.unit:
            return not set(self.values).isdisjoint(other.values)
        (kind, size), (other_kind, other_size) = SIZES[self.unit], SIZES[other.unit]
        return kind == other_kind and any(
            math.isclose(one * size, two * other_size, rel_tol=_ROUNDED)
            for one in self.values
            for two in other.values
        )


@lru_cache(maxsize=1024)  # the same provision is read for many responses
def read_quantities(text: str, language: Language) -> tuple[Quantity, ...]:
    """Return the amounts in `text` in reading order. Clause numbers are left out."""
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


class QuantityWords(Scanner):
    """The word lists for amounts: the built-in ones and the user's `quantities:` sections."""

    def __init__(self, language: Language) -> None:
        self.language, code = language, language.code
        packaged = (
            read_packaged(__file__, f"quantity_words/{code}.yaml") if code in BUILT_IN else {}
        )
        lists = merged_section(language, "quantities", self._read(packaged, code), self._read)
        self.numbers: dict[str, float] = lists.pop("numbers", {})
        self.decimal: str = lists.pop("decimal", ",")
        super().__init__(language, lists)

    def _read(self, section: Mapping[str, Any], where: str) -> dict[str, Any]:
        """Validate a section, and return each list under its full name, such as "units.day"."""
        lists: dict[str, Any] = {}
        for key, value in section.items():
            require_known(key, read_packaged(__file__, "quantity_words/en.yaml"), where)
            place = f"{where}.{key}"
            if key == "numbers":
                for word, number in mapping(value, place).items():
                    if not (word and isinstance(word, str) and isinstance(number, int | float)):
                        raise InputError(
                            f"{place}: expected a word and its number, as in `ten: 10`"
                        )
                lists[key] = {fold(word): number for word, number in value.items()}
            elif key == "decimal":
                require_known(value, (".", ","), where, "decimal mark")
                lists[key] = value
            elif key in _BY_NAME:
                for name, phrases in mapping(value, place).items():
                    if key == "amounts" and not _AMOUNT.fullmatch(str(name)):
                        raise InputError(f"{place}: expected a number and a unit, not {name!r}")
                    lists[f"{key}.{name}"] = phrase_list(phrases, self.language, f"{place}.{name}")
            else:
                lists[key] = phrase_list(value, self.language, place)
        return lists


quantity_words = lru_cache(maxsize=32)(QuantityWords)


class Number(NamedTuple):
    values: tuple[float, ...]  # every possible reading
    value: float  # the reading with the language's decimal mark, or NaN

    def scaled(self, factor: float, plus: float = 0) -> "Number":
        return Number(
            tuple(each * factor + plus for each in self.values), self.value * factor + plus
        )


class _Reader:
    """Reads the amounts of one text."""

    def __init__(self, tokens: Tokens, language: Language) -> None:
        self._tokens, self._language, self._words = tokens, language, quantity_words(language)
        self._scan = scan = self._words.scan_tokens(tokens)
        self._amounts, self._scales = _named(scan, "amounts."), _named(scan, "scales.")
        self._units = _named(scan, "units.")
        # The "not" of "shall be not less than" flips the side. In "shall not exceed" it does not.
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
        """Return the amount that begins at token `first`, if any, and the next token to read."""
        tokens, scan, units = self._tokens, self._scan, self._units
        if first in self._amounts:  # "weekly"
            last, amount = self._amounts[first]
            value, unit = amount.split()
            quantity = self._quantity(Number((float(value),), float(value)), unit, first, last)
            return (
                quantity if last > first else replace(quantity, side=None)
            ), last + 1  # as with "every"
        number, at = _number_at(tokens, first, self._words)
        if number is None:
            is_single = first in scan.places("singles") and at in units  # "a week"
            if is_single and len(tokens.words[at]) > 1 and units[at][1] != "money":
                return self._quantity(Number((1,), 1), units[at][1], first, units[at][0]), at
            return None, at
        for _, last in scan.within("halves", range(at, at + 1)):
            number, at = number.scaled(1, plus=0.5), last + 1
        # In "5 € 20" the sign belongs to the 5, and in "$5 | $20" to the 20.
        if tokens.at(first - 1) in _CURRENCIES and (
            not tokens.at(first - 2)[:1].isdigit() or tokens.at(first - 3) in _CURRENCIES
        ):
            scale = _OF_MONEY.get(tokens.at(at))
            return self._quantity(
                number.scaled(scale or 1), "money", first - 1, at - (not scale)
            ), at
        while at in scan.places("measures") and at not in units:
            at += 1
        if at in units:
            return self._quantity(number, units[at][1], first, units[at][0]), at
        before = first - 1 - (tokens.at(first - 1) == ".")
        if before in scan.places("references") or tokens.at(at) == ")":
            return None, at
        is_counted = tokens.at(at).isalpha() and tokens.at(at) not in self._language["stop"]
        unit = tokens.at(at) if is_counted else ""
        return self._quantity(number, unit, first, at - (not is_counted)), at

    def _quantity(self, number: Number, unit: str, first: int, last: int) -> Quantity:
        tokens, scan = self._tokens, self._scan
        last += unit == "°" and last + 1 in self._scales  # the C of °C
        if tokens.at(first - 1) in _MINUS or first - 1 in scan.places("minus"):
            number, first = number.scaled(-1), first - 1
        elif scan.has("below_zero", range(last + 1, last + 2)):
            number = number.scaled(-1)
        scales = (self._scales[at][1] for at in range(first, last + 1) if at in self._scales)
        side = _side_of(scan, first, last, self._denials)
        return Quantity(*number, unit, tokens.written(first, last), next(scales, ""), side)


def _named(scan: Scan, prefix: str) -> dict[int, tuple[int, str]]:
    """Map each first token to the last token and the name of the longest phrase there."""
    spans = sorted(
        (first, last, name.removeprefix(prefix))
        for name, found in scan.found.items()
        if name.startswith(prefix)
        for first, last in found
    )
    return {first: (last, name) for first, last, name in spans}


def _number_at(tokens: Tokens, at: int, words: QuantityWords) -> tuple[Number | None, int]:
    """Return the number that begins at `at`, if any, and the token after it."""
    if not tokens.words[at][0].isdecimal():
        return _in_words(tokens, at, words.numbers)
    number = _in_digits(tokens.words[at], words.decimal)
    if number and (scale := words.numbers.get(tokens.at(at + 1), 0)) >= 1000:  # "2 million"
        return number.scaled(scale), at + 2
    return number, at + 1


def _in_digits(word: str, decimal: str) -> Number | None:
    if len(word) > _LONGEST:
        return None
    readings: list[tuple[float, bool]] = []  # the value, and whether it is the usual one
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
    """Return the parts of a word like "vierundzwanzig", or [] if it is not wholly a number."""
    if word in numbers:
        return [numbers[word]]
    if len(word) <= _LONGEST:
        for cut in range(len(word) - 2, 1, -1):
            if word[:cut] in numbers and (rest := _parts_of(word[cut:], numbers)):
                return [numbers[word[:cut]], *rest]
    return []


def _side_of(scan: Scan, first: int, last: int, denials: Container[int]) -> Side | None:
    """Return whether the text speaks of values above or below an amount.

    The amount runs from token `first` to `last`. `denials` has the places of each "not" that flips
    a side.
    """
    tokens = scan.tokens
    if sign := SIGNS.get(tokens.at(first - 1)[:1]):
        return sign
    for side in OTHER_SIDE:
        # "5 m or more", but not "5 m or more than 2 t".
        for _, end in scan.within(f"or_{side}", range(last + 1, last + 3)):
            if not any(tokens.at(end + step)[:1].isdigit() for step in (1, 2)):
                return side
    near = range(first - _MOST_BETWEEN - _LONGEST_PHRASE, first)
    # Take the nearest. "Below" wins a tie, because "lower than" also matches "*er than".
    found = [
        (end, side == "below", start, side)
        for side in OTHER_SIDE
        for start, end in scan.within(side, near)
        if end < first
    ]
    if not found:
        return None
    end, _, start, side = max(found)
    between = range(end + 1, first)
    if len(between) > _MOST_BETWEEN or not all(tokens.at(at).isalpha() for at in between):
        return None
    if any(other != side and start - 2 <= ends < start for ends, _, _, other in found):
        return None  # "below the minimum of 5"
    if scan.has("frequencies", range(end + 1, first + 1)):
        return None
    return OTHER_SIDE[side] if start - 1 in denials else side
