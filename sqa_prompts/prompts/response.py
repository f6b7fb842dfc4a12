"""The format of a response: parsing what a model wrote, and constraining what it may write.

`parse_response` splits a response into labelled fields and then reads each field's value. A value
that is in doubt becomes None. The phrases that it knows are in `phrases.yaml`.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from rcd_io.errors import InputError
from rcd_io.text import read_packaged
from sqa_prompts.prompts.library import Component, Kind
from sqa_prompts.prompts.method import Method, requested
from sqa_prompts.prompts.thinking import without_thinking

MAX_CHARS = 1900  # of a constrained line; llama.cpp refuses a repetition of 2,000 or more

_PHRASES = read_packaged(__file__, "phrases.yaml")

# Splitting into fields
_FENCE = re.compile(r"^ {0,3}```[a-z]*[ \t]*$", re.MULTILINE)
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f]")
_JSON_START = re.compile(r"^\{", re.MULTILINE)
_ITEM_NUMBER = re.compile(r"^[ *]{0,4}(\d)[.)]\*{0,2}[ \t]", re.MULTILINE)
_COMMON_LABELS = ("answer", "confidence", "explanation")  # models write these even unrequested
_ECHO = "<echo>"  # stands for a label of the prompt, such as "Question:"

# Reading values
_NUMBER = r"(?P<number>\d{1,3}(?:[.,]\d{1,4})?)(?![.,]?\d)"
_UNIT = r" ?(?P<percent>%|percent\b)| ?(?:/|out of) ?(?P<scale>\d{1,3})\b"
_RANGE = r" ?(?:[-–—]|to|or) ?\d"
_CLAUSE_END = r" ?(?:$|[.,;:!()\]>]|- |[–—])"
_SCALE = re.compile(r"(?i)(?:scale (?:of|from) |\()[01] ?(?:[-–]|to) ?(\d{1,3})\b")
# "1. The passage..." starts a list, and "4.2 (b) says..." cites a clause. Neither is a value.
_NUMBERING = re.compile(r"[1-9][.)] +\w|[1-9]\d?\.\d+ ?(?:\(\w{1,4}\)|[.:] ?\w)")

# Constraining each kind of value other than text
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
class Response:
    """A parsed response. A field is None if it was not requested, not written or not readable."""

    answer: str | None = None
    confidence: float | None = None  # 0 to 100
    explanation: str | None = None
    judgment: float | None = None  # R_Jdgm: 0 for no, 1 for yes; R_Grade: from 0 to 1
    abstained: bool = False
    extra: Mapping[str, str | float | None] = field(default_factory=dict)  # a library's requests


def parse_response(text: str, method: Method | str) -> Response:
    """Read the requested fields from labelled lines, Markdown or JSON. Thinking is dropped."""
    if isinstance(method, str):
        method = Method.parse(method)
    requests = {(each.label or "").lower(): each for _, each in requested(method)}
    labels = list(requests)
    unlabelled, fields = _split_fields(text, labels)
    if not fields.get(labels[0]):
        # Prompts end in "Response:", so models often leave out the first label.
        written = _by_position(unlabelled, list(requests.values()), bool(fields))
        if not written[0] and "R_Ans" not in method:
            written = [fields.get("answer", "")]
        fields |= dict(zip(labels, written, strict=False))
    values = {each.name: _value(each, fields.get(label, "")) for label, each in requests.items()}
    return Response(
        abstained=abstains(fields[labels[0]]),
        answer=values.pop("R_Ans", None),
        confidence=values.pop("R_Conf", None),
        explanation=values.pop("R_Expl", None),
        judgment=values.pop("R_Jdgm" if "R_Jdgm" in method else "R_Grade", None),
        extra=values,
    )


def abstains(answer: str) -> bool:
    """Return whether an answer starts with a refusal and does not then state a rule."""
    line = _first_line(answer)
    refusal = re.match(rf"(?i)(?:{_phrase('apologies')}[,.!]? ){{0,4}}{_phrase('refusals')}", line)
    return bool(
        refusal and not re.search(f"(?i){_phrase('answers_anyway')}", line[refusal.end() :])
    )


def _any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _phrase(name: str) -> str:
    """Return a pattern that matches any entry of a list in phrases.yaml."""
    return _any_of(_PHRASES[name])


# Splitting into fields


class _Label(NamedTuple):
    name: str
    start: int
    end: int
    starts_line: bool


def _split_fields(text: str, labels: Sequence[str]) -> tuple[str, dict[str, str]]:
    """Return the text before the first label, and each field's text by its lower-case label."""
    text = _FENCE.sub("", without_thinking(text).replace("\r\n", "\n")).strip()
    text = _ODD_SPACE.sub(" ", text)
    if fields := _json_fields(text, labels) or _tagged_fields(text, labels):
        return "", fields
    text = re.sub(rf"(?i)\A[#* ]{{0,8}}{_phrase('openings')}\*{{0,2}}(?::\*{{0,2}}|\n)", "", text)
    found = _find_labels(text, labels)
    ends = [label.start for label in found] + [len(text)]
    echoed = False
    for label, end in zip(found, ends[1:], strict=True):
        if label.name == _ECHO:
            echoed = bool(fields)
        elif echoed and label.name in fields:
            break  # the model has gone on to invent further questions
        elif label.name == "confidence" and _states_another_scale(text[label.start : label.end]):
            fields.setdefault(label.name, "")
        else:
            fields.setdefault(label.name, _without_bold(text[label.end : end]))
    return _without_bold(text[: ends[0]]), fields


def _find_labels(text: str, labels: Sequence[str]) -> list[_Label]:
    names = (*dict.fromkeys([*labels, *_COMMON_LABELS]), _ECHO)
    found = [
        _Label(names[(match.lastindex or 0) - 2], *match.span(), starts_line=match[1] is not None)
        for match in _label_pattern(names).finditer(text)
    ]
    # A label inside a line counts only if it was requested and starts no line of its own.
    inline = set(labels) - {label.name for label in found if label.starts_line}
    return [label for label in found if label.starts_line or label.name in inline]


@lru_cache(maxsize=64)
def _label_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Return a pattern in which group 1 is the start of a line, and group 2 + i is `names[i]`."""
    aliases = _PHRASES["labels"] | {_ECHO: _PHRASES["echoes"]}
    label = _any_of(f"({_any_of([*aliases.get(name, ()), re.escape(name)])})" for name in names)
    number = r"\d[.)][ *_]{0,4}"
    line_start = rf"^[ \t>#*_•-]{{0,8}}(?:{number})?"
    # Inside a line, only a number or punctuation tells a label from a word in a sentence.
    inline = rf"(?<=\s)\*{{0,2}}{number}|(?:(?<=[.!?])|[,;|]) [*_(]{{0,3}}| \(| \*\*"
    scale = r"(?: ?\([^()\n]{1,20}\))?"
    colon = r"[*_]{0,2}(?: ?[:：=](?:[*_]{1,2}(?=\s))?| [-–—] |[ \t]{0,4}$)"
    return re.compile(f"(?:({line_start})|{inline}){label}{scale}{colon}", re.I | re.M)


def _json_fields(text: str, labels: Sequence[str]) -> dict[str, str]:
    """Return the fields of a JSON object that starts a line, if it has a requested key."""
    start = _JSON_START.search(text)
    try:
        value = json.JSONDecoder(strict=False).raw_decode(text, start.start())[0] if start else {}
    except (ValueError, RecursionError):
        return {}
    fields = {key.lower(): _json_text(item) for key, item in value.items()}
    return fields if fields.keys() & set(labels) else {}


def _json_text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value).strip()


def _tagged_fields(text: str, labels: Sequence[str]) -> dict[str, str]:
    """Return the fields in tags such as <answer>Yes</answer>, or in a Markdown table."""
    fields = {}
    for label in labels:
        name = re.escape(label)
        tag = rf"<{name}>((?:(?!<{name}>).)*?)</{name}>"
        row = rf"^\|[ *\d.]{{0,12}}{name}[ *:]{{0,12}}\|([^|\n]*)\|"
        if found := re.search(f"{tag}|{row}", text, re.I | re.M | re.S):
            fields[label] = _without_bold(found[1] or found[2] or "")
    # If one label stands next to another, the row is a header and the values are below it.
    if fields.get(labels[0], "").lower() in labels:
        rows = [line for line in text.splitlines() if line.startswith("|")]
        head, _, values, *_ = [*rows, "", "", ""]
        cells = (map(_without_bold, line.split("|")) for line in (head.lower(), values))
        return dict(zip(*cells, strict=False))
    return fields if labels[0] in fields else {}


def _by_position(text: str, requests: list[Component], rest_labelled: bool) -> list[str]:
    """Split unlabelled text into the first fields.

    The items of a list 1., 2., ... are the fields only if each numeric field has a number.
    """
    before, *parts = _ITEM_NUMBER.split(text)
    numbers, items = parts[::2], [_without_bold(item) for item in parts[1::2]]
    if before.strip() or numbers != [str(n + 1) for n in range(len(items))]:
        return [text]
    if len(items) == 1:
        return items
    if rest_labelled or len(items) != len(requests):
        return [text]
    pairs = zip(requests, items, strict=True)
    values = [_value(each, item) for each, item in pairs if each.kind != "text"]
    return items if values and None not in values else [text]


def _without_bold(text: str) -> str:
    """Strip `text`, and remove a lone ** or a pair around all of it."""
    text = text.strip()
    if text.count("**") == 1 or (text.count("**") == 2 and text[:2] == text[-2:] == "**"):
        text = text.replace("**", "").strip()
    return text


# Reading values


def _value(request: Component, text: str) -> Any:
    if request.kind == "text":
        return text or None
    return {"percent": _percent, "yes_no": _yes_no, "grade": _grade}[request.kind](text)


def _percent(text: str) -> float | None:
    """Return 85 for 85, 85%, 85/100, 0.85 or "High (85)", and None for "high", 80-90 or 150."""
    match = _leading_number(text)
    if not match or _states_another_scale(_first_line(text)):
        return None
    number = float(match["number"].replace(",", "."))
    if match["scale"]:
        number = 100 * number / int(match["scale"]) if int(match["scale"]) else -1
    elif not match["percent"] and not match["number"].isdigit():
        if number == 1:  # "1.0" could mean 100% or 1%
            return None
        number *= 100 if number < 1 else 1
    number = round(number, 2)
    return (int(number) if number.is_integer() else number) if 0 <= number <= 100 else None


def _grade(text: str) -> float | None:
    """Return a grade from 1 to 5, scaled to between 0 and 1."""
    match = _leading_number(text)
    if not match or match["percent"] or match["scale"] not in (None, "5"):
        return None
    grade = float(match["number"].replace(",", "."))
    return (grade - 1) / 4 if 1 <= grade <= 5 else None


def _yes_no(text: str) -> float | None:
    lead = r"(?:the (?:possible )?answer is )?"
    for name, value in (("negative", 0.0), ("affirmative", 1.0)):
        if re.match(rf"(?i){lead}{_phrase(name)}{_CLAUSE_END}", _first_line(text)):
            return value
    return None


def _leading_number(text: str) -> re.Match[str] | None:
    lead = rf"(?:{_phrase('hedges')} ?){{0,3}}|{_phrase('levels')} ?(?:\(|[,:–—-] )"
    end = rf"{_CLAUSE_END}| {_phrase('certainty')}\b| {_phrase('reasons')}\b"
    pattern = rf"(?i)(?:{lead}){_NUMBER}(?:{_UNIT})?(?!{_RANGE})(?:{end})"
    line = _first_line(text)
    return None if _NUMBERING.match(line) else re.match(pattern, line)


def _states_another_scale(text: str) -> bool:
    """Return whether `text` names a scale that does not end at 1 or 100, such as "(1-5)"."""
    return any(top not in ("1", "100") for top in _SCALE.findall(text))


def _first_line(text: str) -> str:
    """Return the start of the first line, without Markdown and quotation marks."""
    line = text.strip().partition("\n")[0][:300].replace("’", "'")
    line = re.sub(r"\s", " ", line)
    return re.sub(r"[*_`\"“”]", "", line).strip().lstrip("<['").rstrip("'")


# Constraints


@dataclass(frozen=True)
class Line:
    prefix: str  # such as "1. Answer:"
    label: str
    kind: Kind


@dataclass(frozen=True)
class Constraint:
    """A response format for an engine to enforce, as a regex, a GBNF grammar or a JSON schema.

    Each request has one line. Text is limited to `max_chars`, so that a model which writes too
    much still reaches the last line.
    """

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
        """Enough tokens for the longest response, even at one character a token."""
        return sum(
            len(line.prefix) + 2 + (self.max_chars if line.kind == "text" else 3)
            for line in self.lines
        )

    def clipped(self, text: str) -> list[str]:
        """Return the labels of the fields in `text` that were cut off at `max_chars`."""
        _, fields = _split_fields(text, [line.label.lower() for line in self.lines])
        return [
            line.label
            for line in self.lines
            # One less also counts, since a final space has been stripped.
            if self.max_chars - len(fields.get(line.label.lower(), "")) in (0, 1)
            and line.kind == "text"
        ]


def constraint_for(method: Method | str, *, max_chars: int = 400) -> Constraint:
    """Return the format that `method` asks for, with at most `max_chars` in each line of text."""
    if not 2 <= max_chars <= MAX_CHARS:
        raise InputError(f"max_chars must be from 2 to {MAX_CHARS}, not {max_chars}")
    method = Method.parse(method) if isinstance(method, str) else method
    lines = (Line(prefix, each.label or "", each.kind) for prefix, each in requested(method))
    return Constraint(tuple(lines), max_chars)
