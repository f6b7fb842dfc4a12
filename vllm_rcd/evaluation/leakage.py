"""Pairs that the store was built from, on which it would only look good."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from vllm_rcd.stores.forcing import Example, force
from vllm_rcd.stores.pairs import Pair
from vllm_rcd.stores.store import Store

_SAME_STATE = 0.9995  # cosine; leaves room for a build in bfloat16
_TELLING_TOKENS = 8  # a shorter answer may well be right for two questions


def is_stored(store: Store, pair: Pair, example: Example, network: Any) -> bool:
    """Whether the pair's question is in the store. `example` is any of its answers."""
    if store.prompts is None:
        return _has_state(store, example, network)
    return pair.digest in store.prompts


def _has_state(store: Store, example: Example, network: Any) -> bool:
    """Format 1 has no digests, but the state before an answer depends on the prompt alone."""
    window = example.windows(store.manifest.window)[0]
    stored = store.entries.states[(store.entries.windows == window).all(1)].float()
    if not len(stored):
        return False
    opening = Example(example.pair, example.tokens[: example.start + 1], example.start)
    state = force(network, [opening], lambda _: None).float()
    return bool((F.cosine_similarity(stored, state) > _SAME_STATE).any())


def stored_answers(store: Store, questions: list[list[Example]]) -> int:
    """How many questions have a long right answer that the store holds word for word."""
    stored = _spell(store.entries.next_tokens)
    return sum(
        any(
            e.right and len(e.answer) >= _TELLING_TOKENS and _spell(e.answer) in stored for e in own
        )
        for own in questions
    )


def _spell(tokens: Tensor) -> bytes:
    return tokens.to(torch.int32).numpy().tobytes()
