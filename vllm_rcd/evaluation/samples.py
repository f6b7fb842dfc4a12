"""Real answers, decoded greedily with and without the store, and how much they repeat."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rcd_io import terminal
from vllm_rcd.engines.transformers_adapter import BatchProcessor
from vllm_rcd.evaluation.sweep import Setting
from vllm_rcd.models import context_length
from vllm_rcd.params import Params
from vllm_rcd.shaping.shaper import Library, Shaper
from vllm_rcd.stores.forcing import Example

_RUN = 4  # tokens
_BATCH_TOKENS = 16_384
_BATCH_ROWS = 72


def answer_arms(
    network: Any,
    library: Library,
    examples: Sequence[Example],
    arms: Mapping[str, Sequence[Setting | None]],
    max_tokens: int,
    progress: bool,
) -> dict[str, list[list[int]]]:
    """For each arm, the answer to each example's prompt at its setting, with no end token."""
    wanted = list(dict.fromkeys(asked for arm in arms.values() for asked in enumerate(arm)))
    longest = max((example.start for example in examples), default=0)
    room = int(min(max_tokens, context_length(network) - longest))
    size = max(1, min(_BATCH_ROWS, _BATCH_TOKENS // (longest + room)))
    written: dict[tuple[int, Setting | None], list[int]] = {}
    with terminal.progress("answers", len(wanted), show=progress) as advance:
        for first in range(0, len(wanted), size):
            batch = wanted[first : first + size]
            prompts = [examples[index].tokens[: examples[index].start] for index, _ in batch]
            answers = _decode(network, library, prompts, [setting for _, setting in batch], room)
            written |= zip(batch, answers, strict=True)
            advance(len(batch))
    return {name: [written[asked] for asked in enumerate(arm)] for name, arm in arms.items()}


def _decode(
    network: Any, library: Library, prompts: list[Tensor], settings: list[Setting | None], room: int
) -> list[list[int]]:
    shaper, (name,) = Shaper(library, len(prompts)), library.stores
    for slot, setting in enumerate(settings):
        shaper.admit(slot, Params(name, **setting._asdict()) if setting else None)
    tokens, mask = (
        pad_sequence(rows, batch_first=True, padding_side="left").to(network.device)
        for rows in (prompts, [torch.ones_like(prompt) for prompt in prompts])
    )
    sequences = network.generate(
        tokens,
        attention_mask=mask,
        logits_processor=[BatchProcessor(shaper, [None] * len(prompts), mask)],
        max_new_tokens=room,
        do_sample=False,
        repetition_penalty=1.0,
        pad_token_id=0,
    )
    ends = network.generation_config.eos_token_id
    ends = ends if isinstance(ends, list) else [ends]
    rows = sequences[:, tokens.shape[1] :].tolist()
    return [list(takewhile(lambda token: token not in ends, row)) for row in rows]


def repetition(tokens: list[int]) -> float:
    """The share of an answer's runs of four tokens that it has used before."""
    runs = [tuple(tokens[first : first + _RUN]) for first in range(len(tokens) - _RUN + 1)]
    return 1 - len(set(runs)) / len(runs) if runs else 0.0
