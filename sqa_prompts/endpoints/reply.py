"""How a call ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["ok", "cut_off", "filtered", "too_long", "failed"]


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Reply:
    """Only an `ok` reply holds a whole response; any other says why not in `error`."""

    status: Status
    text: str = ""
    logprobs: Sequence[tuple[str, float]] | None = None  # (token, log probability)
    usage: Usage | None = None
    sent: Mapping[str, Any] = field(default_factory=dict)  # the settings really sent
    notes: Sequence[str] = ()  # what differs from the request, and why
    error: str | None = None
