"""What a model wrote, read back into the fields that the method requested."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqa_prompts.prompts.component import Component
from sqa_prompts.prompts.fields import numbered_items, split_fields
from sqa_prompts.prompts.method import Method, requested
from sqa_prompts.prompts.values import abstains, read_grade, read_percent, read_yes_no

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
