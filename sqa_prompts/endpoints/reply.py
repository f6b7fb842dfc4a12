"""How a call ended."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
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
    _: KW_ONLY
    logprobs: Sequence[tuple[str, float]] | None = None  # (token, log probability)
    usage: Usage | None = None
    sent: Mapping[str, Any] = field(default_factory=dict)  # the settings really sent
    notes: Sequence[str] = ()  # what differs from the request, and why
    error: str | None = None
    # The completion's `model` and `system_fingerprint`, where the server gives them.
    served_by: Mapping[str, str] = field(default_factory=dict)


def read_finish(reason: str | None) -> tuple[Status, str | None]:
    """The status and error that OpenAI's `finish_reason` stands for."""
    if not reason:
        return "failed", "the response has no finish_reason, so it may be incomplete"
    if reason == "content_filter":
        return "filtered", "a content filter blocked the response"
    if reason in ("length", "max_tokens", "model_length"):
        return "cut_off", "the response was cut off at the token limit"
    if reason in ("error", "abort", "repetition", "insufficient_system_resource"):
        return "failed", f"the engine gave up on the response (finish_reason {reason})"
    return "ok", None
