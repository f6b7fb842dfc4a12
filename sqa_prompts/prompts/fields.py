"""Cutting a response into its labelled fields."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sqa_prompts.prompts.phrases import any_of, listed, phrases
from sqa_prompts.prompts.values import states_another_scale

_THINKING_END = re.compile(
    r"</(?:think|thinking|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
_THINKING_START = re.compile(
    r"<(?:think|thinking|reasoning)>|\[THINK\]|<\|channel\|>analysis", re.IGNORECASE
)
_FENCE = re.compile(r"^ {0,3}```[a-z]*[ \t]*$", re.MULTILINE)
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f]")
_JSON_START = re.compile(r"^\{", re.MULTILINE)
_NUMBERED = re.compile(r"^[ *]{0,4}(\d)[.)]\*{0,2}[ \t]", re.MULTILINE)
_VOLUNTEERED = ("answer", "confidence", "explanation")  # written even when not requested
_ECHO = "<echo>"


class _Mark(NamedTuple):
    name: str
    start: int
    end: int
    opens_line: bool


def without_thinking(text: str) -> str:
    """Chat templates often supply the opening tag, and a reply that is cut off never closes it."""
    return _THINKING_START.split(_THINKING_END.split(text)[-1])[0].strip()


def split_fields(text: str, labels: Sequence[str]) -> tuple[str, dict[str, str]]:
    """What stands before the first label, and each field's text by its label in lower case."""
    text = _FENCE.sub("", without_thinking(text).replace("\r\n", "\n")).strip()
    text = _ODD_SPACE.sub(" ", text)
    if fields := _json_fields(text, labels) or _tagged_fields(text, labels):
        return "", fields
    text = re.sub(rf"(?i)\A[#* ]{{0,8}}{listed('openings')}\*{{0,2}}(?::\*{{0,2}}|\n)", "", text)
    marks = _marks(text, labels)
    ends = [mark.start for mark in marks] + [len(text)]
    echoed = False
    for mark, end in zip(marks, ends[1:], strict=True):
        if mark.name == _ECHO:
            echoed = bool(fields)
        elif echoed and mark.name in fields:
            break  # the model has gone on to invent further questions
        elif mark.name == "confidence" and states_another_scale(text[mark.start : mark.end]):
            fields.setdefault(mark.name, "")
        else:
            fields.setdefault(mark.name, _unwrap(text[mark.end : end]))
    return _unwrap(text[: ends[0]]), fields


def numbered_items(text: str) -> list[str]:
    """The items of a list 1., 2., … that makes up the whole text, or nothing."""
    before, *parts = _NUMBERED.split(text)
    in_order = parts[::2] == [str(number + 1) for number in range(len(parts) // 2)]
    return [_unwrap(item) for item in parts[1::2]] if in_order and not before.strip() else []


def _marks(text: str, labels: Sequence[str]) -> list[_Mark]:
    names = (*dict.fromkeys([*labels, *_VOLUNTEERED]), _ECHO)
    marks = [
        _Mark(names[(found.lastindex or 0) - 2], *found.span(), opens_line=found[1] is not None)
        for found in _label_pattern(names).finditer(text)
    ]
    # Within a line, only a requested field that has no line of its own is taken for one.
    homeless = set(labels) - {mark.name for mark in marks if mark.opens_line}
    return [mark for mark in marks if mark.opens_line or mark.name in homeless]


@lru_cache(maxsize=64)
def _label_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Group 1 is the start of a line; each name has a group after it."""
    aliases = phrases()["labels"] | {_ECHO: phrases()["echoes"]}
    label = any_of(f"({any_of([*aliases.get(name, ()), re.escape(name)])})" for name in names)
    number = r"\d[.)][ *_]{0,4}"
    line_start = rf"^[ \t>#*_•-]{{0,8}}(?:{number})?"
    # Within a line, only a number or punctuation tells a label from a word in a sentence.
    inline = rf"(?<=\s)\*{{0,2}}{number}|(?:(?<=[.!?])|[,;|]) [*_(]{{0,3}}| \(| \*\*"
    scale = r"(?: ?\([^()\n]{1,20}\))?"
    colon = r"[*_]{0,2}(?: ?[:：=](?:[*_]{1,2}(?=\s))?| [-–—] |[ \t]{0,4}$)"
    return re.compile(f"(?:({line_start})|{inline}){label}{scale}{colon}", re.I | re.M)


def _json_fields(text: str, labels: Sequence[str]) -> dict[str, str]:
    """Of an object that starts a line, perhaps after a few words of introduction."""
    start = _JSON_START.search(text)
    try:
        value = json.JSONDecoder(strict=False).raw_decode(text, start.start())[0] if start else {}
    except (ValueError, RecursionError):
        return {}
    fields = {key.lower(): _json_text(item) for key, item in value.items()}
    return fields if fields.keys() & set(labels) else {}


def _tagged_fields(text: str, labels: Sequence[str]) -> dict[str, str]:
    """Fields in tags, as in <answer>Yes</answer>, or in the rows of a Markdown table."""
    fields = {}
    for label in labels:
        name = re.escape(label)
        tag = rf"<{name}>((?:(?!<{name}>).)*?)</{name}>"
        row = rf"^\|[ *\d.]{{0,12}}{name}[ *:]{{0,12}}\|([^|\n]*)\|"
        if found := re.search(f"{tag}|{row}", text, re.I | re.M | re.S):
            fields[label] = _unwrap(found[1] or found[2] or "")
    # A row that holds the next label is a header, and its values are in the row below.
    if fields.get(labels[0], "").lower() in labels:
        head, _, values, *_ = [line for line in text.splitlines() if line.startswith("|")] + [
            ""
        ] * 2
        cells = ([_unwrap(cell) for cell in line.split("|")] for line in (head.lower(), values))
        return dict(zip(*cells, strict=False))
    return fields if labels[0] in fields else {}


def _json_text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value).strip()


def _unwrap(text: str) -> str:
    text = text.strip()
    if text.count("**") == 1 or (text.count("**") == 2 and text[:2] == text[-2:] == "**"):
        text = text.replace("**", "").strip()
    return text
