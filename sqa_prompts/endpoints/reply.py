"""How a call ended."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

Status = Literal["ok", "cut_off", "filtered", "too_long", "failed"]

TOP_LOGPROBS = 20  # the most that OpenAI and vLLM give by default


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
    # Of the request's `choices`, as the response's first token; their sum is at most 1.
    probabilities: Mapping[str, float] | None = None


def choice_probabilities(
    likeliest: Iterable[tuple[str, float]], choices: Sequence[str]
) -> dict[str, float]:
    """Add up the (token, log probability) pairs that start each choice, in any letter case."""
    found = dict.fromkeys(choices, 0.0)
    for token, logprob in likeliest:
        text = token.strip().lower()
        started = [each for each in choices if text and each.lower().startswith(text)]
        # One letter, such as the "N" of "No", starts too many other words.
        if len(started) == 1 and len(text) >= min(len(started[0]), 3):
            found[started[0]] += math.exp(min(logprob, 0))
    return found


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
