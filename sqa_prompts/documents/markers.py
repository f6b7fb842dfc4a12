"""The number or bullet at the start of a text."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from sqa_prompts.documents.words import any_of, pattern, words

BULLETS = "-–—•·▪■□●○◦‣⁃*−➢►✓"
_ROMAN = re.compile(r"(?=.)(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")
_NUMERALS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_TOKEN = r"\d{1,3}[a-zA-Z]?|[a-z]{1,2}|[A-Z]{1,2}|[ivxl]{3,7}|[IVXL]{3,7}"
_ITEM = re.compile(
    rf"\((?P<a>(?:{_TOKEN})(?:\.\d{{1,2}})?)\)(?=[\s(]|$)|(?P<b>{_TOKEN})(?P<close>[.)])(?=\s|$)"
)
_DOTTED = re.compile(
    r"((?:\d{1,3}|[A-Z]\d{0,2}|[A-Z]{2})(?:\.\d{1,3}){1,8}(?:\.?[a-z])?)[.:]?(?=\s|$|\()"
)
_BARE = re.compile(r"(\.?\d{1,3}[A-Z]?)(?=\s|$)|(\d{1,3}[A-Z]?)\.?[—–]?(?=\(1\))")
_CODE = re.compile(
    r"\[([A-Z]{1,8}(?:[-_.][A-Z]{1,8}){0,3}[-_]\d[\d.]{0,8})\]:?\s|"
    r"([A-Z]{1,8}(?:[-_.][A-Z]{1,8}){0,3}[-_]\d[\d.]{0,8})(?::\s|\s(?=[A-Z][a-z ]))"
)
_NUMBER = r"\d{1,4}(?:[-.–/]\d{1,4}){0,4}(?:[a-zA-Z]\b|\s[a-z](?=\.\s|$))?"
_NAME = rf"(?:{_NUMBER}|(?-i:[IVXL]{{1,7}}(?:-\d)?|[A-Z]\d?))"


@dataclass(frozen=True)
class Marker:
    kind: Literal["annex", "division", "clause", "dotted", "bare", "code", "item", "bullet"]
    label: str  # "Annex A", "§ 5", "4.2.1", or an item's token: "ii"
    end: int  # in the text
    rank: float = 0  # among annexes, divisions, clauses and dotted numbers: lower holds higher
    brackets: str = ""  # of an item: "()", ")" or "."

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.label.split("."))

    def is_under(self, other: "Marker") -> bool:
        return self.label.startswith(f"{other.label}.")

    def title(self, text: str) -> str:
        """What follows this marker in `text`."""
        return text[self.end :].lstrip()

    def readings(self) -> list[tuple[str, int]]:
        """An item's style and its place in that style: (i) is the ninth or the first."""
        token = self.label.partition(".")[0]
        if token[0].isdigit():
            return [("1", int(re.sub(r"\D", "", token)))]
        found, low = [], token.lower()
        if len(set(low)) == 1 and len(low) < 3:
            found.append(("a" * len(low), ord(low[0]) - ord("a") + 1))
        if _ROMAN.fullmatch(low):
            values = [_NUMERALS[letter] for letter in low]
            pairs = zip(values, [*values[1:], 0], strict=True)
            found.append(("i", sum(-v if v < after else v for v, after in pairs)))
        return [(style.upper() if token.isupper() else style, n) for style, n in found]


@cache
def _named() -> list[tuple[re.Pattern[str], Literal["annex", "division", "clause"]]]:
    def named(names: list[str]) -> re.Pattern[str]:
        return re.compile(rf"((?:{'|'.join(names)})\s{_NAME})(?!\w)\.?", re.IGNORECASE)

    annex = rf"({any_of('annexes')}(?:\s{_NAME}(?!\w)|(?=\s?$|\s?[(:—–])))\.?"
    return [
        (re.compile(annex, re.IGNORECASE), "annex"),
        *((named(names), "division") for names in words()["divisions"]),
        *((named(names), "clause") for names in words()["clauses"]),
        (re.compile(rf"(§§?\s?{_NUMBER})\.?"), "clause"),
    ]


NUMBER_RANK = 20


def marker_of(text: str) -> Marker | None:
    """What the text may start with; whether it is truly a number depends on its neighbours."""
    return _marker_of(text[:48])


@lru_cache(maxsize=4096)
def _marker_of(text: str) -> Marker | None:
    if text[:1] in BULLETS and text[1:2].isspace():
        return Marker("bullet", "", 1)
    if match := _DOTTED.match(text):
        return Marker("dotted", match[1], match.end(), NUMBER_RANK + match[1].count("."))
    if (match := _BARE.match(text)) and not pattern("months").match(text, match.end() + 1):
        return Marker("bare", match[1] or match[2], match.end(), NUMBER_RANK)
    if match := _ITEM.match(text):
        item = Marker("item", match["a"] or match["b"], match.end(), 0, match["close"] or "()")
        is_date = item.brackets == "." and pattern("months").match(text, match.end() + 1)
        if item.readings() and not is_date:
            return item
    for rank, (named, kind) in enumerate(_named()):
        if match := named.match(text):
            if pattern("parts_cited").match(text, match.end() + 1):
                return None  # "§ 57 Abs. 4 gilt entsprechend"
            word, *number = re.sub(r"§\s?(?=\d)", "§ ", match[1]).split()
            return Marker(kind, " ".join([word.capitalize(), *number]), match.end(), rank)
    if match := _CODE.match(text):
        return Marker("code", match[1] or match[2], match.end())
    return None


def follows(number: tuple[str, ...], before: tuple[str, ...]) -> bool:
    """Whether 4.2.1 can come straight after `before`: 4.2, 4.1.7 or the like."""
    shared = next((i for i, (a, b) in enumerate(zip(number, before)) if a != b), None)  # noqa: B905
    if shared is None:
        return len(number) > len(before) and all(p in ("0", "1") for p in number[len(before) :])
    step = _value(number[shared]) - _value(before[shared])
    return 0 <= step <= 2 and all(part in ("0", "1") for part in number[shared + 1 :])


def _value(part: str) -> int:
    digits = re.sub(r"\D", "", part)
    return int(digits) if digits else ord(part[:1] or "\0") + 1000
