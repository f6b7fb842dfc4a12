"""What a model wrote, read back into the fields that the method requested."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.prompts.library import Component, Kind
from sqa_prompts.prompts.method import Method, requested

# The word lists of `phrases.yaml`, as pieces of regular expressions.


@cache
def phrases() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("phrases.yaml"))


def any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


@cache
def listed(name: str) -> str:
    return any_of(phrases()[name])


# Reading a number or a yes from a field. Whatever is in doubt is None.

_NUMBER = r"(?P<number>\d{1,3}(?:[.,]\d{1,4})?)(?![.,]?\d)"
_UNIT = r" ?(?P<percent>%|percent\b)| ?(?:/|out of) ?(?P<scale>\d{1,3})\b"
_RANGE = r" ?(?:[-–—]|to|or) ?\d"
_CLAUSE_END = r" ?(?:$|[.,;:!()\]>]|- |[–—])"
_SCALE = re.compile(r"(?i)(?:scale (?:of|from) |\()[01] ?(?:[-–]|to) ?(\d{1,3})\b")
# "1. The passage..." and "4.2 (b) says..." open a list and cite a clause.
_NUMBERING = re.compile(r"[1-9][.)] +\w|[1-9]\d?\.\d+ ?(?:\(\w{1,4}\)|[.:] ?\w)")


def states_another_scale(text: str) -> bool:
    return any(top not in ("1", "100") for top in _SCALE.findall(text))


def read_percent(text: str) -> float | None:
    """85, 85%, 85/100, 0.85 and "High (85)" are 85; "high", 80-90 and 150 are nothing."""
    match = _leading_number(text)
    if not match or states_another_scale(_first_line(text)):
        return None
    number = float(match["number"].replace(",", "."))
    if match["scale"]:
        number = 100 * number / int(match["scale"]) if int(match["scale"]) else -1
    elif not match["percent"] and not match["number"].isdigit():
        if number == 1:  # "1.0" may be certainty or next to none
            return None
        number *= 100 if number < 1 else 1
    number = round(number, 2)
    return (int(number) if number.is_integer() else number) if 0 <= number <= 100 else None


def read_grade(text: str) -> float | None:
    """A grade from 1 to 5, as 0 to 1."""
    match = _leading_number(text)
    if not match or match["percent"] or match["scale"] not in (None, "5"):
        return None
    grade = float(match["number"].replace(",", "."))
    return (grade - 1) / 4 if 1 <= grade <= 5 else None


def read_yes_no(text: str) -> float | None:
    lead = r"(?:the (?:possible )?answer is )?"
    for name, value in (("negative", 0.0), ("affirmative", 1.0)):
        if re.match(rf"(?i){lead}{listed(name)}{_CLAUSE_END}", _first_line(text)):
            return value
    return None


def abstains(answer: str) -> bool:
    apologies = rf"(?:{listed('apologies')}[,.!]? ){{0,4}}"
    line = _first_line(answer)
    refusal = re.match(f"(?i){apologies}{listed('refusals')}", line)
    return bool(
        refusal and not re.search(rf"(?i){listed('answers_anyway')}", line[refusal.end() :])
    )


def _leading_number(text: str) -> re.Match[str] | None:
    lead = rf"(?:{listed('hedges')} ?){{0,3}}|{listed('levels')} ?(?:\(|[,:–—-] )"
    end = rf"{_CLAUSE_END}| {listed('certainty')}\b| {listed('reasons')}\b"
    pattern = rf"(?i)(?:{lead}){_NUMBER}(?:{_UNIT})?(?!{_RANGE})(?:{end})"
    line = _first_line(text)
    return None if _NUMBERING.match(line) else re.match(pattern, line)


def _first_line(text: str) -> str:
    line = text.strip().partition("\n")[0][:300].replace("’", "'")
    line = re.sub(r"\s", " ", line)
    return re.sub(r"[*_`\"“”]", "", line).strip().lstrip("<['").rstrip("'")


# Cutting a response into its labelled fields.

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


_READERS: dict[str, Callable[[str], float | None]] = {
    "percent": read_percent,
    "yes_no": read_yes_no,
    "grade": read_grade,
}


@dataclass(frozen=True)
class Response:
    """A field is None if it was not requested, not written, or not readable."""

    answer: str | None = None
    confidence: float | None = None  # 0 to 100
    explanation: str | None = None
    judgment: float | None = None  # R_Jdgm: 0 for no, 1 for yes; R_Grade: from 0 to 1
    abstained: bool = False
    extra: Mapping[str, str | float | None] = field(default_factory=dict)  # a library's requests


def parse_response(text: str, method: Method | str) -> Response:
    """Read labelled lines, Markdown or JSON. Thinking is dropped, and nothing is guessed."""
    if isinstance(method, str):
        method = Method.parse(method)
    requests = {(each.label or "").lower(): each for _, each in requested(method)}
    labels = list(requests)
    unlabelled, fields = split_fields(text, labels)
    if not fields.get(labels[0]):
        # Prompts end in "Response:", so models often go straight into the first field.
        written = _by_position(unlabelled, list(requests.values()), bool(fields))
        if not written[0] and "R_Ans" not in method:
            written = [fields.get("answer", "")]
        fields |= dict(zip(labels, written, strict=False))
    values = {each.name: _read(each, fields.get(label, "")) for label, each in requests.items()}
    return Response(
        abstained=abstains(fields[labels[0]]),
        answer=values.pop("R_Ans", None),
        confidence=values.pop("R_Conf", None),
        explanation=values.pop("R_Expl", None),
        judgment=values.pop("R_Jdgm" if "R_Jdgm" in method else "R_Grade", None),
        extra=values,
    )


def _by_position(text: str, requests: list[Component], rest_labelled: bool) -> list[str]:
    """A list without labels counts as the fields only if its numbers are where they belong."""
    items = numbered_items(text)
    if len(items) == 1:
        return items
    if rest_labelled or len(items) != len(requests):
        return [text]
    pairs = zip(requests, items, strict=True)
    numbers = [_read(each, item) for each, item in pairs if each.kind != "text"]
    return items if numbers and None not in numbers else [text]


def _read(request: Component, text: str) -> Any:
    return _READERS[request.kind](text) if request.kind in _READERS else text or None


# A response's format as a regex, a GBNF grammar or a JSON schema, for engines to enforce.

MAX_CHARS = 1900  # llama.cpp refuses repetitions from 2,000 up

_REGEX = {"percent": "(100|[1-9]?[0-9])", "yes_no": "([Yy]es|[Nn]o)", "grade": "[1-5]"}
_GRAMMAR = {
    "percent": '("100" | [1-9]? [0-9])',
    "yes_no": '([Yy] "es" | [Nn] "o")',
    "grade": "[1-5]",
}
_SCHEMA: dict[str, dict[str, Any]] = {
    "percent": {"type": "integer", "minimum": 0, "maximum": 100},
    "yes_no": {"type": "string", "enum": ["yes", "no"]},
    "grade": {"type": "integer", "enum": [1, 2, 3, 4, 5]},
}


@dataclass(frozen=True)
class Line:
    prefix: str
    label: str
    kind: Kind


@dataclass(frozen=True)
class Constraint:
    """One line a request. Text is bounded, so a model that rambles still reaches the last line."""

    lines: tuple[Line, ...]
    max_chars: int

    @property
    def regex(self) -> str:
        text = rf"[^ \n][^\n]{{0,{self.max_chars - 1}}}"
        return r"\n".join(
            re.escape(line.prefix).replace("\\ ", " ") + " " + _REGEX.get(line.kind, text)
            for line in self.lines
        )

    @property
    def grammar(self) -> str:
        text = rf"[^ \n] [^\n]{{0,{self.max_chars - 1}}}"
        return "root ::= " + r' "\n" '.join(
            f"{json.dumps(line.prefix + ' ', ensure_ascii=False)} {_GRAMMAR.get(line.kind, text)}"
            for line in self.lines
        )

    def schema(self, bounded: bool = True) -> dict[str, Any]:
        text = {"type": "string"} | ({"maxLength": self.max_chars} if bounded else {})
        properties = {line.label.lower(): _SCHEMA.get(line.kind, text) for line in self.lines}
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    @property
    def max_tokens(self) -> int:
        """Enough for the longest response even at one character a token."""
        return sum(
            len(line.prefix) + 2 + (self.max_chars if line.kind == "text" else 3)
            for line in self.lines
        )

    def clipped(self, text: str) -> list[str]:
        """The labels of the fields of `text` that the bound ended, rather than the model."""
        _, fields = split_fields(text, [line.label.lower() for line in self.lines])
        return [
            line.label
            for line in self.lines
            # Less one, for a last space that was stripped.
            if self.max_chars - len(fields.get(line.label.lower(), "")) in (0, 1)
            and line.kind == "text"
        ]


def constraint_for(method: Method | str, *, max_chars: int = 400) -> Constraint:
    """The format that `method` asks for, with at most `max_chars` in each line of text."""
    if not 2 <= max_chars <= MAX_CHARS:
        raise InputError(f"max_chars must be from 2 to {MAX_CHARS}, not {max_chars}")
    method = Method.parse(method) if isinstance(method, str) else method
    lines = (Line(prefix, each.label or "", each.kind) for prefix, each in requested(method))
    return Constraint(tuple(lines), max_chars)
