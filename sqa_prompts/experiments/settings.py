"""Refusal of the settings that an endpoint cannot apply."""

from collections.abc import Collection

from rcd_io.errors import InputError
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Endpoint, Reply
from sqa_prompts.endpoints.review import FORMAT_BROKEN
from sqa_prompts.experiments.cell import Cell
from sqa_prompts.experiments.experiment import Decoding

_SENT_AS = {
    "temperature": ("temperature",),
    "seed": ("seed",),
    "logprobs": ("logprobs",),
    "max_tokens": ("max_tokens", "max_completion_tokens"),
    "constrained": ("structured_outputs", "grammar", "response_format"),
}


def abilities(endpoint: Endpoint, decodings: Collection[Decoding]) -> list[str]:
    """The settings left to "auto" that it can apply. A server is probed only if one asks."""
    constrains = any(each.constrained == "auto" for each in decodings) and endpoint.enforces_lines
    guards = any(each.guard == "auto" for each in decodings) and endpoint.can_guard
    return ["constrained"] * constrains + ["guard"] * guards


def check_before(cell: Cell, instance: Instance, endpoint: Endpoint) -> None:
    if cell.guarded and not endpoint.can_guard:
        raise _refusal(
            cell,
            "the endpoint does not have the rcd plugin, so it cannot guard; start vLLM as "
            "`vllm serve MODEL --logits-processor rcd`",
        )
    try:
        endpoint.check(cell.request(instance))
    except InputError as error:
        raise _refusal(cell, str(error)) from None
    if (
        cell.constraint
        and cell.settings.demands("max_chars")
        and endpoint.engine in ("openai", "azure")
    ):
        raise _refusal(cell, f"{endpoint.engine} cannot bound a line, so remove max_chars")


def check_after(cell: Cell, reply: Reply) -> None:
    """Some endpoints tell what they do not take only when they are called."""
    if reply.status != "ok":
        return
    try:
        for setting in filter(cell.settings.demands, _SENT_AS):
            # `ask` goes on with a model that takes no temperature.
            if not (cell.asks and setting == "temperature" and cell.settings.temperature == 0):
                require_sent(setting, reply)
    except InputError as error:
        raise _refusal(cell, str(error)) from None
    if cell.settings.demands("logprobs") and reply.logprobs is None:
        raise _refusal(cell, "the endpoint gives no logprobs, so remove that setting")


def require_sent(setting: str, reply: Reply) -> None:
    if reply.status == "ok" and not any(name in reply.sent for name in _SENT_AS[setting]):
        raise InputError(f"the endpoint does not take {setting}, so remove that setting")
    if setting == "constrained" and FORMAT_BROKEN in reply.notes:
        raise InputError("the endpoint ignores constrained, so remove that setting")


def _refusal(cell: Cell, why: str) -> InputError:
    return InputError(f"endpoint {cell.endpoint}, decoding {cell.decoding}: {why}")
