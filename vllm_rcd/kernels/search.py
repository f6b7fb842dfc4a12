"""Each row's neighbours, as a list. Twin: `shaping.search.weigh`."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.shaping.search import SOFTMAX, UNIFORM
from vllm_rcd.shaping.settings import Settings

_UNIFORM, _SOFTMAX = tl.constexpr(UNIFORM), tl.constexpr(SOFTMAX)
_LEAST_HALF = tl.constexpr(2.0**-24)  # weights are float16, and must not sum to 0


class Neighbours:
    def __init__(self, rows: int, keys: int, few: int, device: torch.device) -> None:
        """`keys` is padded. A row with more than `few` neighbours marks them as `used`."""
        self.few = few
        self.counts = torch.zeros(rows, dtype=torch.int32, device=device)
        self.ids = self.counts.new_zeros(rows, keys)  # the first `counts` of each row hold
        self.weights = self.counts.new_zeros(rows, keys, dtype=torch.float16)  # likewise
        self.used = self.counts.new_zeros(keys)

    def find(self, similarities: Tensor, ranks: Tensor, settings: Settings) -> None:
        """A row's `similarities` [rows, keys] stand at its place `ranks` [rows] less 1."""
        _find[(len(ranks),)](
            similarities, ranks, settings.first_key, settings.end_key, settings.tau,
            settings.top_n, settings.weighting, self.ids, self.weights, self.counts, self.used,
            KEYS=len(self.used), FEW=self.few, SCAN=4096, BLOCK=512, num_warps=8,
        )  # fmt: skip


@triton.jit
def _listed(
    similarities: tl.tensor, ids: tl.tensor, start: tl.tensor, count: tl.tensor,
    BLOCK: tl.constexpr,
) -> tuple[tl.tensor, ...]:  # fmt: skip
    """A block of the list, and its similarities as bits, which order as positive floats do."""
    at = start + tl.arange(0, BLOCK)
    key = tl.load(ids + at, mask=at < count, other=0)
    similarity = tl.minimum(tl.load(similarities + key, mask=at < count, other=0.0), 1.0)
    return key, similarity, similarity.to(tl.int32, bitcast=True)


@triton.jit
def _count_from(
    similarities: tl.tensor, ids: tl.tensor, count: tl.tensor, least: tl.tensor,
    BLOCK: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    found = 0
    for start in range(0, count, BLOCK):
        _, _, bits = _listed(similarities, ids, start, count, BLOCK)
        found += tl.sum((bits >= least).to(tl.int32))
    return found


@triton.jit
def _find(
    similarities: tl.tensor, ranks: tl.tensor, first_keys: tl.tensor, end_keys: tl.tensor,
    taus: tl.tensor, top_ns: tl.tensor, weightings: tl.tensor, ids: tl.tensor, weights: tl.tensor,
    counts: tl.tensor, used: tl.tensor, KEYS: tl.constexpr, FEW: tl.constexpr, SCAN: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    row = tl.program_id(0)
    similarities += (tl.load(ranks + row) - 1).to(tl.int64) * KEYS
    ids += row.to(tl.int64) * KEYS
    weights += row.to(tl.int64) * KEYS
    end, tau, top_n = tl.load(end_keys + row), tl.load(taus + row), tl.load(top_ns + row)

    count = 0
    for start in range(tl.load(first_keys + row), end, SCAN):
        keys = start + tl.arange(0, SCAN)
        near = tl.minimum(tl.load(similarities + keys, mask=keys < end, other=0.0), 1.0) > tau
        found = tl.sum(near.to(tl.int32))
        if found > 0:
            tl.store(ids + count + tl.cumsum(near.to(tl.int32), 0) - 1, keys, mask=near)
        count += found
    tl.debug_barrier()  # other threads read the list that was just written

    # With too many, find the n-th highest similarity bit by bit, and how many may tie with it.
    least, ties = 0, 0
    if count > top_n:
        for bit in range(30):
            trial = least | (0x20000000 >> bit)
            if _count_from(similarities, ids, count, trial, BLOCK) >= top_n:
                least = trial
        ties = top_n - _count_from(similarities, ids, count, least + 1, BLOCK)

    weighting = tl.load(weightings + row)
    kept, many = 0, tl.minimum(count, top_n) > FEW
    for start in range(0, count, BLOCK):
        key, similarity, bits = _listed(similarities, ids, start, count, BLOCK)
        tied = (bits == least).to(tl.int32)
        keep = (bits > least) | ((tied == 1) & (tl.cumsum(tied, 0) <= ties))
        weight = tl.where(weighting == _SOFTMAX, tl.exp(similarity), similarity)
        weight = tl.where(weighting == _UNIFORM, 1.0, tl.maximum(weight, _LEAST_HALF))
        place = kept + tl.cumsum(keep.to(tl.int32), 0) - 1
        tl.debug_barrier()  # the list is closed up in place
        tl.store(ids + place, key, mask=keep)
        tl.store(weights + place, weight, mask=keep)
        if many:
            tl.store(used + key, 1, mask=keep)  # rows that share a key all write the same
        ties -= tl.sum(tied)
        kept += tl.sum(keep.to(tl.int32))
    tl.store(counts + row, kept)
