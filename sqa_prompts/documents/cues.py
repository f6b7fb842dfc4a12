"""Tests on a single text: the number that it starts with, and the words that it uses.

Nothing here keeps state or looks at the rest of the document, so the format readers may use it too.
The word lists are in words.yaml.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Literal

from rcd_io.text import read_packaged
from sqa_prompts.forces import read_forces, read_provisions

BULLETS = "-–—•·▪■□●○◦‣⁃*−➢►✓"
NUMBER_RANK = 20  # the rank of a plain number; "Annex", "Chapter" and "Article" rank lower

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

# Word lists.


def words() -> dict[str, Any]:
    """Return the contents of words.yaml."""
    return read_packaged(__file__, "words.yaml")


def any_of(name: str) -> str:
    """Return a regular expression group that matches any entry of a word list."""
    return "(?:" + "|".join(words()[name]) + ")"


@cache
def pattern(name: str) -> re.Pattern[str]:
    """Return a pattern that matches any entry of a word list as whole words, ignoring case."""
    return re.compile(rf"(?<!\w){any_of(name)}(?!\w)", re.IGNORECASE)


# Markers.


@dataclass(frozen=True)
class Marker:
    """The number or bullet at the start of a text.

    Examples of the kinds: "Annex A" (annex), "Chapter II" (division), "§ 5" (clause), "4.2.1"
    (dotted), "67" (bare), "REQ-7" (code), "(ii)" (item) and "•" (bullet).
    """

    kind: Literal["annex", "division", "clause", "dotted", "bare", "code", "item", "bullet"]
    label: str  # "Annex A", "§ 5", "4.2.1", or an item's token: "ii"
    end: int  # offset in the text
    rank: float = 0  # a part of lower rank contains parts of higher rank
    brackets: str = ""  # of an item: "()", ")" or "."

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.label.split("."))

    def is_under(self, other: "Marker") -> bool:
        return self.label.startswith(f"{other.label}.")

    def title(self, text: str) -> str:
        """Return the text after this marker."""
        return text[self.end :].lstrip()

    def readings(self) -> list[tuple[str, int]]:
        """Return each possible (style, position) of an item: (i) is ("a", 9) or ("i", 1)."""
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


def marker_of(text: str) -> Marker | None:
    """Return the marker that the text seems to start with.

    It may be a quantity or a cross-reference: `numbering` decides that from its neighbours.
    """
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
    for rank, (named, kind) in enumerate(_named_markers()):
        if match := named.match(text):
            if pattern("parts_cited").match(text, match.end() + 1):
                return None  # a cross-reference: "§ 57 Abs. 4 gilt entsprechend"
            word, *number = re.sub(r"§\s?(?=\d)", "§ ", match[1]).split()
            return Marker(kind, " ".join([word.capitalize(), *number]), match.end(), rank)
    if match := _CODE.match(text):
        return Marker("code", match[1] or match[2], match.end())
    return None


@cache
def _named_markers() -> list[tuple[re.Pattern[str], Literal["annex", "division", "clause"]]]:
    """Return the patterns of markers that start with a word or a §, in order of rank."""

    def named(names: list[str]) -> re.Pattern[str]:
        return re.compile(rf"((?:{'|'.join(names)})\s{_NAME})(?!\w)\.?", re.IGNORECASE)

    annex = rf"({any_of('annexes')}(?:\s{_NAME}(?!\w)|(?=\s?$|\s?[(:—–])))\.?"
    return [
        (re.compile(annex, re.IGNORECASE), "annex"),
        *((named(names), "division") for names in words()["divisions"]),
        *((named(names), "clause") for names in words()["clauses"]),
        (re.compile(rf"(§§?\s?{_NUMBER})\.?"), "clause"),
    ]


def title_of(text: str) -> str:
    """Return the text without its marker."""
    marker = marker_of(text)
    return text[marker.end if marker else 0 :].strip(" .:-–—")


def follows(number: tuple[str, ...], before: tuple[str, ...]) -> bool:
    """Return whether a number can come directly after another, as 4.2.1 after 4.2 or 4.1.7."""
    pairs = enumerate(zip(number, before, strict=False))
    shared = next((at for at, (a, b) in pairs if a != b), None)
    if shared is None:
        return len(number) > len(before) and all(p in ("0", "1") for p in number[len(before) :])
    step = _value(number[shared]) - _value(before[shared])
    return 0 <= step <= 2 and all(part in ("0", "1") for part in number[shared + 1 :])


def _value(part: str) -> int:
    digits = re.sub(r"\D", "", part)
    return int(digits) if digits else ord(part[:1] or "\0") + 1000


def ends_mid_phrase(line: str) -> bool:
    """Return whether a line ends in a word that needs more, such as "than" or "shall"."""
    *earlier, word = line[-40:].split() or [""]
    in_capitals = len(word) > 1 and word.isupper() and bool(earlier)  # not the A of "Annex A"
    return (word.islower() or in_capitals) and bool(pattern("mid_phrase").fullmatch(word))


def starts_with_quantity(text: str) -> bool:
    """Return whether the text starts with a number and a unit, as "2.5 tonnes" does."""
    return bool(re.match(rf"\d{{1,3}}(?:\.\d{{1,3}})?\s{any_of('units')}(?![\w'’-])", text))


def opens_item(line: str, before: str, first: str, ended_early: bool) -> bool:
    """Return whether a line starts an item or a clause, rather than with a reference or a quantity.

    `before` is the previous line, and `ended_early` says that it was short. `first` is the first
    line of the paragraph that it belongs to.
    """
    if not (marker := marker_of(line)):
        return False
    last = marker_of(first)
    if _is_inside_sentence(line, marker, before, last.title(first) if last else first):
        return False
    rest = line[marker.end :].lstrip()
    closed = before.endswith((".", ":", ";", "—"))
    if marker.kind == "bullet":
        return closed or ended_early or line[0] not in "-–—" or bool(last and last.kind == "bullet")
    if marker.kind == "item":
        if last and last.kind == "item" and last.brackets == marker.brackets:
            successors = {(style, place + 1) for style, place in last.readings()}
            if successors & set(marker.readings()):
                return ended_early or rest[:1].isupper() or _ends_item(before)
        is_first = any(place == 1 for _, place in marker.readings())
        return closed or (ended_early and (is_first or _ends_item(before)))
    if marker.kind == "dotted" and last and last.kind in ("dotted", "bare"):
        in_order = follows(marker.parts, last.parts)
        return in_order and (ended_early or _ends_item(before) or rest[:1].isupper())
    if marker.label.startswith("."):
        return ended_early or _ends_item(before)
    return (closed or ended_early) and (not rest or rest[0].isupper() or rest[0] == "(")


def _is_inside_sentence(line: str, marker: Marker, before: str, opening: str) -> bool:
    """Return whether a line's number belongs to the sentence above, which starts with `opening`."""
    rest, word = marker.title(line), before.rpartition(" ")[2]
    if marker.kind == "bullet":  # a minus sign, or the dash of a range
        return line[0] in "-–−" and rest[:1].isdigit() and ends_mid_phrase(before)
    if " " in before and word[:1].islower() and pattern("references_to").fullmatch(word):
        return not rest[:1].isupper() or marker.kind != "item"
    if marker.kind == "item":  # "at most / 5. The rest ...", but "shall / 1. sign in"
        return (
            marker.brackets == "."
            and marker.label.isdigit()
            and (marker.label != "1" and rest[:1].isupper() and ends_mid_phrase(before))
        )
    if marker.kind not in ("dotted", "bare") or marker.label.startswith("."):
        return ends_mid_phrase(before) and marker.kind in ("clause", "annex", "division")
    if starts_with_quantity(line):
        return not before.endswith((":", ";"))
    is_first = len(marker.parts) > 1 and marker.parts[-1] == "1"  # as in a list below a lead-in
    if rest[:1].islower():
        return not (is_first or _ends_item(before) or opening[:1].islower())
    return ends_mid_phrase(before) and not is_first


def _ends_item(line: str) -> bool:
    """Return whether the line ends in punctuation or a conjunction, as a list item does."""
    last_word = line.rpartition(" ")[2]
    return line.endswith(tuple(".:;,")) or bool(pattern("conjunctions").fullmatch(last_word))


def opens_clause(text: str) -> bool:
    """Return whether the text is a subsection (1), rather than the first item of a list."""
    marker = marker_of(text)
    if not marker or (marker.label, marker.brackets) != ("1", "()"):
        return False
    return marker.title(text)[:1].isupper()


# Force and exceptions.


def has_modal(text: str) -> bool:
    """Return whether the text has a modal verb. "May" does not count, as it is often the month."""
    return any(match[0] != "May" for match in pattern("modals").finditer(text))


def states_force(text: str) -> bool:
    """Return whether the text has a modal verb or any other wording with force."""
    return bool(pattern("modals").search(text) or read_forces(text))


def reads_as_rule(title: str) -> bool:
    """Return whether a title states a rule, as "Visitors must sign in" does.

    "Who must sign in" and "Prohibited goods" only name a topic.
    """
    if len(title.split()) < 3 or title.endswith("?") or pattern("topic_openings").match(title):
        return False
    return any(
        provision.force != "possibility"
        and not pattern("relatives").search(title[: provision.modal.start][-12:])
        for provision in read_provisions([title])
    )


def heads_list(title: str) -> bool:
    """Return whether a short title gives force to what is below it: "Staff must not", "Don't"."""
    words = title.strip(":!… ").split()
    if not 0 < len(words) <= 8:
        return False
    if any(pattern(name).fullmatch(" ".join(words)) for name in ("bare_bans", "bare_orders")):
        return True
    ending = re.sub(r" (?:not|never|always)$", "", " ".join(words).lower()).rpartition(" ")[2]
    is_open = title.endswith(":") or bool(pattern("modals").fullmatch(ending))
    return is_open and has_modal(title.lower())


def voiding_stamp(stamp: str) -> list[str]:
    """Return the reason to name a page, if its stamp or watermark says that it is not in force."""
    if match := pattern("voiding").fullmatch(stamp.strip(" *-–—!.")):
        return [f"it is stamped “{match[0].upper()}”, so its rules may not be in force"]
    return []


def makes_exception(text: str) -> bool:
    """Return whether the text is an exception: "However, ...", "Rule 2 does not apply ..."."""
    opening = re.sub(r"^\w+:\s", "", title_of(text[:240]), count=1)
    if pattern("exception_openings").match(opening) or pattern("exception_labels").match(text):
        return True
    aside = pattern("setting_aside").search(opening.partition(". ")[0])
    return aside is not None and bool(
        pattern("backward_references").search(opening[: aside.start()])
    )
