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


def stored_pairs(
    store: Store, pairs: list[Pair], questions: list[list[Example]], network: Any
) -> set[int]:
    """The numbers of the pairs whose question is in the store."""
    if store.prompts is not None:
        digests = set(store.prompts.tolist())
        return {number for number, pair in enumerate(pairs) if pair.digest in digests}
    return {first.pair for first, *_ in questions if _has_state(store, first, network)}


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
