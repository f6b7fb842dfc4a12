"""Handle two kinds of HTTP request that a logits processor cannot recognise.

vLLM drops `vllm_xargs` from a beam search, and turns a forced tool call into an ordinary JSON
grammar. So the methods that make an engine's parameters from a request are wrapped. A request
with no `rcd_*` parameter passes through unchanged.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from vllm.exceptions import VLLMValidationError

from vllm_rcd.params import given_params


@cache
def install() -> None:
    from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
    from vllm.entrypoints.openai.completion.protocol import CompletionRequest
    from vllm.entrypoints.openai.responses.protocol import ResponsesRequest

    for request in (ChatCompletionRequest, CompletionRequest):
        _run_before(request, "to_beam_search_params", _refuse_beam_search)
    for request in (ChatCompletionRequest, ResponsesRequest):
        _run_before(request, "to_sampling_params", _leave_forced_call_alone)


def _run_before(owner: type, name: str, first: Callable[[Any], None]) -> None:
    method = getattr(owner, name)

    @wraps(method)
    def wrapper(request: Any, *args: Any, **kwargs: Any) -> Any:
        first(request)
        return method(request, *args, **kwargs)

    setattr(owner, name, wrapper)


def _refuse_beam_search(request: Any) -> None:
    if given := given_params(request.vllm_xargs):
        raise VLLMValidationError(
            f"{min(given)[:64]} cannot be used with use_beam_search, as vLLM's beam search ignores "
            "logits processors. Leave out one of them",
            parameter="use_beam_search",
        )


def _leave_forced_call_alone(request: Any) -> None:
    """A reply that has to be a tool call has no answer to guard."""
    choice = request.tool_choice
    is_forced = request.tools and getattr(choice, "mode", choice) not in (None, "auto", "none")
    if is_forced and "rcd_guard" in (request.vllm_xargs or {}):
        request.vllm_xargs = {k: v for k, v in request.vllm_xargs.items() if k != "rcd_guard"}
