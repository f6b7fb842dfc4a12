"""Every held-out pair under every setting, a block of pairs at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from vllm_rcd.evaluation import sweep
from vllm_rcd.evaluation.measures import Measures, measure
from vllm_rcd.evaluation.positions import find_positions
from vllm_rcd.shaping.shaper import Library
from vllm_rcd.stores.forcing import Example, force
from vllm_rcd.stores.head import Head, head_of

TEMPERATURES = (1, 0.8, 1.25, 0.67, 1.5, 0.5, 2, 4)  # the first is the plain model
_BLOCK_TOKENS = 8192
_WINDOWS_AT_ONCE = 256


@dataclass(frozen=True)
class Scores:
    tempered: Measures  # a row for each of TEMPERATURES
    shaped: Measures  # a row for each setting
    hit_rate: NDArray  # [settings, questions]: right answers' tokens that had a neighbour


def score(
    network: Any,
    library: Library,
    questions: list[list[Example]],
    settings: Sequence[sweep.Setting],
    advance: Callable[[int], None],
) -> Scores:
    ((bank, _),), (store,) = library.banks, library.stores.values()
    layer, spec = head_of(network), store.manifest.head
    head = Head(layer.weight, layer.bias, spec.scale, spec.cap)
    taus = np.array([setting.tau for setting in settings], np.float32)
    tempered, shaped, hit_rates = [], [], []
    for examples in _blocks(questions):
        states = force(network, examples, lambda _: None).to(network.device)
        positions = find_positions(examples, states, library.window)
        windows, which = positions.windows.unique(dim=0, return_inverse=True)
        queries = torch.cat([bank.embedder(some) for some in windows.split(_WINDOWS_AT_ONCE)])[
            which
        ]
        own = sweep.tempered(positions, head, TEMPERATURES)
        mixed = sweep.shaped(positions, head, own[0], queries, bank.keys, bank.values, settings)
        hits = sweep.nearest(queries, bank.keys)[positions.places].cpu().numpy() > taus[:, None]
        tempered.append(measure(examples, own.cpu().numpy()))
        shaped.append(measure(examples, mixed.cpu().numpy()))
        hit_rates.append(measure(examples, hits).right_logprob)  # a mean over the same tokens
        advance(len({example.pair for example in examples}))
    return Scores(_join(tempered), _join(shaped), np.hstack(hit_rates))


def _blocks(questions: list[list[Example]]) -> Iterator[list[Example]]:
    block: list[Example] = []
    for examples in questions:
        block += examples
        if sum(len(example.tokens) for example in block) >= _BLOCK_TOKENS:
            yield block
            block = []
    if block:
        yield block


def _join(blocks: list[Measures]) -> Measures:
    return Measures(*(np.hstack([getattr(b, f.name) for b in blocks]) for f in fields(Measures)))
