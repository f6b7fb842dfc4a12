"""Answers as one tree of tokens, so that what they have in common is computed once."""

import inspect
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor

_ENOUGH_NODES = 400  # to keep a CPU busy; attention grows with the square
_MOST_NODES = 2048
_PROBE = [[0, 1, 2, 3, 4, 5], [0, 1, 2, 6, 7], [0, 1, 8, 3, 4]]
_LOCAL_ATTENTION = ("sliding_window", "attention_chunk_size", "window_size")


def can_pack(model: Any, longest: int) -> bool:
    """Whether the model obeys a mask and positions of ours. Only on a CPU is it worth it."""
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or [])
    local = any(getattr(config, name, None) for name in _LOCAL_ATTENTION)
    if model.device.type != "cpu" or longest > _MOST_NODES or local or kinds - {"full_attention"}:
        return False
    alone = torch.cat([head_inputs(model, torch.tensor([path]))[0, 2:] for path in _PROBE])
    try:
        together = torch.cat([row for tree in pack(model, _PROBE, [2, 2, 2]) for row in tree])
    except Exception:  # each architecture has its own way to refuse a mask or a cache
        return False
    return bool((together - alone).abs().max() <= 1e-4 * alone.abs().max())


def pack(model: Any, paths: Sequence[list[int]], firsts: Sequence[int]) -> Iterator[list[Tensor]]:
    """The head's input at each path's tokens from its `first` on, some paths at a time."""
    from transformers import DynamicCache

    shared = sum(
        1 for _ in takewhile(lambda n: len({p[n] for p in paths}) == 1, range(min(firsts)))
    )
    memory = DynamicCache()
    if shared:
        head_inputs(model, torch.tensor([paths[0][:shared]]), memory)
    for nodes, wanted in _trees([path[shared:] for path in paths], [f - shared for f in firsts]):
        sees = torch.eye(len(nodes), dtype=torch.bool)
        for node, (parent, _) in enumerate(nodes):
            if parent >= 0:
                sees[node] |= sees[parent]
        mask = torch.cat([sees.new_ones(len(nodes), shared), sees], 1)
        states = head_inputs(
            model,
            torch.tensor([[token for _, token in nodes]]),
            memory,
            attention_mask=mask[None, None],
            position_ids=mask.sum(1)[None] - 1,
        )
        memory.crop(-len(nodes))
        yield [states[0, places] for places in wanted]


def _trees(
    paths: list[list[int]], firsts: list[int]
) -> Iterator[tuple[list[tuple[int, int]], list[list[int]]]]:
    """Nodes as (parent, token), and those that each path wants."""
    nodes: dict[tuple[int, int], int] = {}
    wanted: list[list[int]] = []
    prompt = None
    for path, first in zip(paths, firsts, strict=True):
        if len(nodes) >= (_MOST_NODES if path[:first] == prompt else _ENOUGH_NODES):
            yield list(nodes), wanted
            nodes, wanted = {}, []
        prompt, places = path[:first], [-1]
        for token in path:
            places.append(nodes.setdefault((places[-1], token), len(nodes)))
        wanted.append(places[first + 1 :])
    yield list(nodes), wanted


def head_inputs(model: Any, tokens: Tensor, memory: Any = None, **inputs: Any) -> Tensor:
    """[rows, tokens, hidden] for `tokens` [rows, tokens]."""
    seen = []
    if memory is not None:  # Transformers renamed this argument
        renamed = "cache" in inspect.signature(model.forward).parameters
        inputs["cache" if renamed else "past_key_values"] = memory

    def divert(_: Any, given: tuple[Tensor]) -> Tensor:
        seen.append(given[0])
        return given[0][:, :1]  # whole logits for every place would take gigabytes

    with model.get_output_embeddings().register_forward_pre_hook(divert), torch.no_grad():
        model(tokens.to(model.device), use_cache=memory is not None, **inputs)
    return seen[0]
