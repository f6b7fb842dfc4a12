"""Show a cell's value as its number format does: 5%, 12.5 bar, €1,200.00, 4 March 2031.

Names of months and days are English, and the decimal mark is a point, since a spreadsheet takes
these from the reader's computer. For the same reason, the default date is written 2031-03-04.
"""

import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS

_TOKEN = re.compile(
    r'"[^"]*"?|\\.|[_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]0+|y+|m+|d+|h+|s+|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
_DIGITS = ("0", "#", "?")
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def displayed(value: Any, number_format: str) -> str:
    """Return the text of a cell with this value and format."""
    if isinstance(value, bool):
        return str(value).upper()
    sections = _sections(_LOCAL_DATES.get(number_format, number_format)[:255])
    if isinstance(value, str):
        own = sections[3:4] or [tokens for tokens in sections[-1:] if "@" in tokens]
        return "".join(value if t == "@" else _literal(t) for t in own[0]) if own else value
    if not isinstance(value, int | float):
        return _date(value, sections[0]).strip()
    tokens, is_signed = _section_for(value, sections)
    text = _number(Decimal(f"{abs(value):.15g}"), tokens).strip()
    return f"-{text}" if is_signed and value < 0 and re.search("[1-9]", text) else text


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    """Split a format into its tokens, for positive numbers, negative ones, zero and text."""
    sections: list[list[str]] = [[]]
    if number_format == BUILTIN_FORMATS[44]:  # openpyxl's copy of it has lost its semicolons
        number_format = number_format.replace(")_(", ");_(")
    for token in _TOKEN.findall(number_format or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section_for(value: float, sections: list[list[str]]) -> tuple[list[str], bool]:
    """Return the section that applies, and whether a minus sign must be added to it."""
    sections = [tokens for tokens in sections[:3] if "@" not in tokens] or [["General"]]
    conditions = [_CONDITION.search("".join(tokens)) for tokens in sections]
    if any(conditions):
        for tokens, test in zip(sections, conditions, strict=True):
            if not test or _COMPARISONS[test[1]](value, float(test[2])):
                return tokens, "-" not in map(_literal, tokens)
        return ["General"], True
    at = 1 if value < 0 else 2 if value == 0 else 0
    return (sections[at], False) if 0 < at < len(sections) else (sections[0], True)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # a currency and its locale
    if token[0] in "[_*":
        return " " if token[0] == "_" else ""  # a colour or condition, or padding
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _number(value: Decimal, tokens: list[str]) -> str:
    value *= 100 ** tokens.count("%")
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        plain = f"{float(value):.11g}" if value >= 10**15 or value % 1 else f"{value:.0f}"
        return "".join(plain.upper() if t.lower() == "general" else _literal(t) for t in tokens)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    fraction = re.match(r"/([1-9]\d*)", "".join(tokens[end:]))
    end += len(fraction[0]) if fraction else 0
    while tokens[end : end + 1] == [","]:
        value, tokens = value / 1000, tokens[:end] + tokens[end + 1 :]
    core, rest = tokens[start:end], tokens[end:]
    if "/" in core:
        text = _fraction(value, "".join(core))
    elif rest and re.match(r"[eE][+-]", rest[0]):
        step = max(len("".join(core).partition(".")[0]), 1)
        power = value.adjusted() // step * step if value else 0
        text = f"{_decimal(value.scaleb(-power), core)}E{power:+0{len(rest.pop(0)) - 1}}"
    else:
        text = _decimal(value, core)
    return "".join([*map(_literal, tokens[:start]), text, *map(_literal, rest)])


def _decimal(value: Decimal, tokens: list[str]) -> str:
    """Fill in the digits of a pattern such as #,##0.00 or 000-00."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], [token for token in tokens[point:] if token in _DIGITS]
    rounded = value.quantize(Decimal(1).scaleb(-len(after)), ROUND_HALF_UP, Context(prec=999))
    whole, _, part = f"{rounded:f}".partition(".")
    least = len("".join(token for token in before if token in _DIGITS).lstrip("#?"))
    whole, part = whole.lstrip("0").zfill(least), part.rstrip("0")
    if "," in before:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    else:
        digits, filled = list(whole), []
        for token in reversed(before):
            filled.append((digits.pop() if digits else "") if token in _DIGITS else _literal(token))
        whole = "".join([*digits, *reversed(filled)])
    part = part.ljust(after.count("0"), "0")
    return f"{whole or 0}.{part}" if part else whole


def _fraction(value: Decimal, pattern: str) -> str:
    above, _, below = pattern.partition("/")
    whole = int(value) if " " in above else 0
    if below.isdecimal() and int(below):
        parts, size = round((value - whole) * int(below)), int(below)
    else:
        parts, size = (
            Fraction(value - whole).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
        )
    if parts in (0, size):
        return str(whole + bool(parts))
    return f"{whole or ''} {parts}/{size}".strip()


def _date(value: Any, tokens: list[str]) -> str:
    if isinstance(value, datetime.timedelta):
        value = _DAY_ZERO + value
    elif isinstance(value, datetime.time):
        value = datetime.datetime.combine(_DAY_ZERO, value)
    elif not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    codes = [token.lower() for token in tokens]
    if not (fields := [at for at, code in enumerate(codes) if re.match(r"\[?[ymdhs]+\]?$", code)]):
        return str(value).removesuffix(" 00:00:00")
    twelve = "am/pm" in codes or "a/p" in codes
    texts = [f"{'AP'[value.hour > 11]}M" if c in ("am/pm", "a/p") else "" for c in codes]
    letters = ["", *(codes[at].strip("[]")[0] for at in fields), ""]
    for number, at in enumerate(fields):
        is_minutes = letters[number] == "h" or letters[number + 2] == "s"
        texts[at] = _date_field(value, codes[at], is_minutes, twelve)
    return "".join(text or _literal(token) for text, token in zip(texts, tokens, strict=True))


def _date_field(value: datetime.datetime, code: str, is_minutes: bool, twelve: bool) -> str:
    if code[0] == "[":  # elapsed time
        seconds = {"h": 3600, "m": 60, "s": 1}.get(code[1], 86400)
        return str(round((value - _DAY_ZERO).total_seconds()) // seconds)
    if code[0] == "y":
        return str(value.year) if len(code) > 2 else f"{value.year % 100:02}"
    if len(code) > 2 and code[0] in "md":
        name = (
            _MONTHS.split()[value.month - 1] if code[0] == "m" else _DAYS.split()[value.weekday()]
        )
        return name if len(code) == 4 else name[:3]
    number = {
        "m": value.minute if is_minutes else value.month,
        "d": value.day,
        "h": (value.hour - 1) % 12 + 1 if twelve else value.hour,
        "s": value.second,
    }[code[0]]
    return f"{number:0{min(len(code), 2)}}"
