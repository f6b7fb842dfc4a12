"""A chat completion, as a Reply."""

from collections.abc import Sequence
from typing import Any

from sqa_prompts.endpoints.reply import Reply, Usage, choice_probabilities, read_finish


def read_completion(completion: dict[str, Any], choices: Sequence[str] | None = None) -> Reply:
    try:
        choice = completion["choices"][0]
        message = choice.get("message") or {}
        # Thinking in a field of its own (`reasoning`, `reasoning_content`) is never read.
        text = _text(message.get("content"))
        status, error = read_finish(choice.get("finish_reason"))
        if message.get("refusal"):
            status, error = "filtered", f"the model refused: {message['refusal']}"
        return Reply(
            status,
            text,
            logprobs=_logprobs(choice),
            usage=_usage(completion),
            error=error,
            served_by=_served_by(completion),
            probabilities=_probabilities(choice, choices) if choices else None,
        )
    except (LookupError, TypeError, AttributeError, ValueError):
        return Reply("failed", error="the server's reply is not a chat completion")


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part.get("type") == "text")


def _logprobs(choice: dict[str, Any]) -> tuple[tuple[str, float], ...] | None:
    tokens = (choice.get("logprobs") or {}).get("content")
    if not tokens or any(each.get("logprob") is None for each in tokens):
        return None
    return tuple((each["token"], float(each["logprob"])) for each in tokens)


def _probabilities(choice: dict[str, Any], choices: Sequence[str]) -> dict[str, float] | None:
    tokens = (choice.get("logprobs") or {}).get("content") or [{}]
    likeliest = [(each["token"], each["logprob"]) for each in tokens[0].get("top_logprobs") or ()]
    known = [(token, float(value)) for token, value in likeliest if value is not None]
    return choice_probabilities(known, choices) if known else None


def _usage(completion: dict[str, Any]) -> Usage | None:
    usage = completion.get("usage") or {}
    read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    return None if read is None or written is None else Usage(int(read), int(written))


def _served_by(completion: dict[str, Any]) -> dict[str, str]:
    names = ("model", "system_fingerprint")
    return {name: str(completion[name]) for name in names if completion.get(name)}
