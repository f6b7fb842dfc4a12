"""Read a chat completion into a `Reply`."""

import re
from typing import Any

from sqa_prompts.endpoints.endpoint import (
    Reply,
    Request,
    Usage,
    choice_probabilities,
    first_answer_token,
    read_finish,
)
from sqa_prompts.prompts.thinking import has_thinking


def read_completion(
    completion: dict[str, Any], request: Request, opening: str | None, engine: str
) -> Reply:
    """Convert a chat completion. Thinking in a field or a part of its own is left out.

    `opening` is the mark with which the chat template opens thinking: "" if it opens none, and
    None if that is not known.
    """
    try:
        choice = completion["choices"][0]
        message, usage = choice.get("message") or {}, completion.get("usage") or {}
        status, error = read_finish(choice.get("finish_reason"))
        if message.get("refusal"):
            status, error = "filtered", f"the model refused: {message['refusal']}"
        text, is_cut = _text(message), status == "cut_off"
        apart = _thought_apart(message, usage)
        thought: bool | None = bool(apart) or has_thinking(text) or (is_cut and not text)
        # llama.cpp takes thinking out by default, and says nothing when there was none.
        is_inside = opening and apart is None and (is_cut or engine == "vllm")
        # A grammar that holds from the first token on leaves no room for thinking.
        is_forced = request.constraint and re.fullmatch(request.constraint.regex, text)
        if not thought and is_inside and not is_forced:
            text, thought = f"{opening}{text}", True
        elif not thought and opening is None and is_cut:
            thought = None

        tokens = (choice.get("logprobs") or {}).get("content") or []
        logprobs, probabilities = _logprobs(tokens), None
        if tokens and request.choices:
            at = first_answer_token([each["token"] for each in tokens], text) if thought else 0
            if at is not None and (likeliest := _logprobs(tokens[at].get("top_logprobs") or [])):
                probabilities = choice_probabilities(likeliest, request.choices)
        names = ("model", "system_fingerprint")
        return Reply(
            status,
            text,
            logprobs=logprobs if tokens and len(logprobs) == len(tokens) else None,
            usage=read_usage(completion),
            error=error,
            served_by={name: str(completion[name]) for name in names if completion.get(name)},
            probabilities=probabilities,
            thought=thought,
        )
    except (LookupError, TypeError, AttributeError, ValueError):
        return Reply("failed", error="the server's reply is not a chat completion")


def read_usage(completion: dict[str, Any]) -> Usage | None:
    usage = completion.get("usage") or {}
    read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if read is None or written is None:
        return None
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    # Some servers leave the cached tokens out of the prompt's count.
    return Usage(int(read + cached if cached > read else read), int(written))


def _text(message: dict[str, Any]) -> str:
    if isinstance(content := message.get("content"), str):
        return content
    return "".join(part["text"] for part in content or () if part.get("type") == "text")


def _thought_apart(message: dict[str, Any], usage: dict[str, Any]) -> bool | None:
    """Return whether the server took thinking out of the text, or None if it does not say."""
    signs = [
        message.get("reasoning"),
        message.get("reasoning_content"),
        (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
    ]
    if isinstance(parts := message.get("content"), list):
        signs += [True for part in parts if part.get("type") in ("thinking", "reasoning")]
    return None if all(each is None for each in signs) else any(signs)


def _logprobs(tokens: list[dict[str, Any]]) -> tuple[tuple[str, float], ...]:
    """Return (token, log probability) pairs, without those whose value is null."""
    return tuple((t["token"], float(t["logprob"])) for t in tokens if t.get("logprob") is not None)
