"""A response's format as a regex, a GBNF grammar or a JSON schema, for engines to enforce."""

import json
import re
from dataclasses import dataclass
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.prompts.component import Kind
from sqa_prompts.prompts.fields import split_fields
from sqa_prompts.prompts.method import Method, requested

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
