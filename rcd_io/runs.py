"""Runs of formatted text in office files, as the plain text that a person sees.

Formatting changes what text says: "m" in the Symbol font is µ, and 10 with a raised 3 is not 103.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from rcd_io.text import read_packaged

UNKNOWN = "\ufffd"  # stands for a character that only its own font can show
UNDERLINED = {"<": "≤", ">": "≥", "+": "±"}  # as people type these signs
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_SYMBOL_AREA = 0xF000  # programs store a symbol font's byte either as it is, or added to this
_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Run(NamedTuple):
    text: str
    bold: bool = False
    shift: int = 0  # 1 in a superscript, -1 in a subscript
    underlined: bool = False


def join(runs: Iterable[Run]) -> str:
    """Return the runs as one text, in which no raised or lowered digit becomes part of a number."""
    parts = [""]
    shifts = groupby(_with_signs(runs), key=lambda run: run.shift)
    texts = [(shift, "".join(run.text for run in alike)) for shift, alike in shifts]
    for at, (shift, text) in enumerate(texts):
        after_digit = parts[-1][-1:].isdigit()
        if shift > 0 and text.isdecimal() and _is_denominator(texts[at + 1 : at + 3]):
            text = " " * after_digit + text
        elif shift > 0:
            is_degree = text == "o" and parts[-1].rstrip()[-1:].isdigit()
            text = raised(text, after_digit or is_degree)
        elif shift < 0 and after_digit:
            text = text.translate(_LOWERED)
        parts.append(text)
    return "".join(parts).replace("\u2011", "-")


def _with_signs(runs: Iterable[Run]) -> Iterator[Run]:
    """Yield the runs that have text. A sign that is underlined by itself is another sign."""
    for underlined, alike in groupby((run for run in runs if run.text), lambda run: run.underlined):
        own = list(alike)
        if underlined and (sign := "".join(run.text for run in own).strip()) in UNDERLINED:
            own = [run._replace(text=run.text.replace(sign, UNDERLINED[sign])) for run in own]
        yield from own


def _is_denominator(texts: list[tuple[int, str]]) -> bool:
    """Return whether these shifts and texts are a slash and a lowered number."""
    return len(texts) == 2 and texts[0][1] in "/⁄" and texts[1][0] < 0 and texts[1][1].isdecimal()


def raised(text: str, after_digit: bool) -> str:
    """Return a superscript as plain text: ⁻³ or ^2.5. The "th" of "4th" is unchanged."""
    if re.fullmatch(r"[+\-−–(]*\d[\d+\-−–()\s]*", text):
        return text.translate(_RAISED)
    if after_digit and text.strip() == "o":
        return text.replace("o", "°")
    is_power = re.match(r"[+\-−–]?\d", text) or (after_digit and re.match(r"-?[^\W\d]\b", text))
    return f"^{text}" if is_power else text


def in_font(text: str, font: str | None) -> str:
    """Return the characters that `font` shows for this text."""
    if signs := _signs(font or ""):
        return text.translate(signs)
    if text.isascii():
        return text
    # A symbol keeps its code when its font is changed, and other fonts have nothing there.
    return _PRIVATE.sub(lambda sign: _without_font().get(ord(sign[0]), UNKNOWN), text)


def is_symbol_font(font: str | None) -> bool:
    return bool(_signs(font or ""))


@cache
def _signs(font: str) -> dict[int, str]:
    """Return the table of a symbol font for `str.translate`, or an empty one for any other font."""
    name = re.sub(
        r"^itc|(?:mt|ps|std|regular)$", "", re.sub(r"\W", "", re.split("[;,]", font.lower())[0])
    )
    if (rows := read_packaged(__file__, "symbols.yaml").get(name)) is None:
        return {}
    signs = dict.fromkeys(range(0x21, 0x100), "•") | {0x20: " ", 0xA0: " "}
    for first, row in rows.items():
        signs |= dict(enumerate(row, first))
    typed = {
        ord(bytes([code]).decode("cp1252", "replace")): signs[code] for code in range(128, 160)
    }
    return signs | typed | {_SYMBOL_AREA + code: sign for code, sign in signs.items()}


@cache
def _without_font() -> dict[int, str]:
    """Return Symbol's signs, with those of Wingdings for the usual bullets, arrows and ticks."""
    codes = (0xA7, 0xA8, 0xD8, 0xE0, 0xE8, *range(0xFB, 0xFF))
    pictures = {_SYMBOL_AREA + code: _signs("Wingdings")[code] for code in codes}
    return _signs("Symbol") | pictures
