"""Mix retrieved logits into the rows that have a neighbour. Twin: `shaping.mix.mix`."""

from typing import NamedTuple

import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.kernels.search import Neighbours
from vllm_rcd.shaping.mix import DELTA, PROB_INTERP
from vllm_rcd.shaping.settings import Settings

STRIPS = 32  # programs that share the sums of a row
_BLOCK = 2048
_DELTA, _PROB_INTERP, _STRIPS = map(tl.constexpr, (DELTA, PROB_INTERP, STRIPS))
_FLOOR = tl.constexpr(-1e30)  # stands in for -inf where that would give NaN

# The logits belong to the engine: whatever their address and width, nothing may compile anew.
_engine_jit = triton.jit(
    do_not_specialize=["stride", "width"], do_not_specialize_on_alignment=["logits"]
)


class Retrieved(NamedTuple):
    """A row with few neighbours reads them from `table`; the others have their `logits`."""

    vocab: int
    neighbours: Neighbours
    table: Tensor  # [keys, padded vocab], where any row reads it
    ranks: Tensor  # [rows] the row's place in `logits`, plus 1
    logits: Tensor  # [rows, padded vocab]


def mix(logits: Tensor, retrieved: Retrieved, settings: Settings, sums: Tensor) -> None:
    """`logits` [rows, width] changes in place. `sums` [rows, 2, STRIPS] is scratch."""
    (rows, width), near = logits.shape, retrieved.neighbours
    shared = (
        logits, logits.stride(0), width, near.counts, retrieved.ranks, retrieved.logits,
        retrieved.table, near.ids, near.weights, settings.mode, sums,
    )  # fmt: skip
    sizes = {"VOCAB": retrieved.vocab, "PADDED": retrieved.logits.stride(0)}
    sizes |= {"KEYS": near.ids.stride(0), "FEW": near.few, "BLOCK": _BLOCK}
    _log_sums[(rows, STRIPS)](*shared, **sizes)
    # Programs that run together share a block of the vocabulary, so shared keys are read once.
    _mix[(rows, triton.cdiv(width, _BLOCK))](*shared, settings.alpha, **sizes)


@triton.jit
def _retrieved(
    row: tl.tensor, at: tl.tensor, count: tl.tensor, ranks: tl.tensor, averaged: tl.tensor,
    table: tl.tensor, ids: tl.tensor, weights: tl.tensor, PADDED: tl.constexpr, KEYS: tl.constexpr,
    FEW: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """The entries `at` of a row's retrieved logits."""
    if count > FEW:
        averaged += (tl.load(ranks + row) - 1).to(tl.int64) * PADDED
        other = tl.load(averaged + at, mask=at < PADDED, other=0.0)
    else:
        other, mass = tl.zeros(at.shape, tl.float32), 0.0
        for start in range(0, count, 4):
            for offset in tl.static_range(4):  # so that four loads are under way at once
                listed, place = start + offset < count, row.to(tl.int64) * KEYS + start + offset
                key = tl.load(ids + place, mask=listed, other=0).to(tl.int64)
                weight = tl.load(weights + place, mask=listed, other=0.0).to(tl.float32)
                end = tl.where(listed, PADDED, 0)
                value = tl.load(table + key * PADDED + at, mask=at < end, other=0.0)
                other, mass = other + weight * value.to(tl.float32), mass + weight
        other *= 1 / mass
    return other


@triton.jit
def _log_sum(values: tl.tensor) -> tl.tensor:
    peak = tl.maximum(tl.max(values), _FLOOR)
    return peak + tl.log(tl.sum(tl.exp(values - peak)))


@triton.jit
def _log_add(first: tl.tensor, second: tl.tensor) -> tl.tensor:
    peak = tl.maximum(tl.maximum(first, second), _FLOOR)
    return peak + tl.log(tl.exp(first - peak) + tl.exp(second - peak))


@_engine_jit
def _log_sums(
    logits: tl.tensor, stride: tl.tensor, width: tl.tensor, counts: tl.tensor, ranks: tl.tensor,
    averaged: tl.tensor, table: tl.tensor, ids: tl.tensor, weights: tl.tensor, modes: tl.tensor,
    sums: tl.tensor, VOCAB: tl.constexpr, PADDED: tl.constexpr, KEYS: tl.constexpr,
    FEW: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    row, strip = tl.program_id(0), tl.program_id(1)
    count = tl.load(counts + row)
    if (count > 0) & (tl.load(modes + row) == _PROB_INTERP):
        logits += row.to(tl.int64) * stride
        own_sum, other_sum = float("-inf"), float("-inf")
        for block in range(strip, (VOCAB + BLOCK - 1) // BLOCK, _STRIPS):
            at = block * BLOCK + tl.arange(0, BLOCK)
            own = tl.load(logits + at, mask=(at < VOCAB) & (at < width), other=float("-inf"))
            other = _retrieved(
                row, at, count, ranks, averaged, table, ids, weights, PADDED, KEYS, FEW
            )
            own_sum = _log_add(own_sum, _log_sum(own.to(tl.float32)))
            other_sum = _log_add(other_sum, _log_sum(tl.where(at < VOCAB, other, float("-inf"))))
        tl.store(sums + 2 * row * _STRIPS + strip, own_sum)
        tl.store(sums + (2 * row + 1) * _STRIPS + strip, other_sum)


@_engine_jit
def _mix(
    logits: tl.tensor, stride: tl.tensor, width: tl.tensor, counts: tl.tensor, ranks: tl.tensor,
    averaged: tl.tensor, table: tl.tensor, ids: tl.tensor, weights: tl.tensor, modes: tl.tensor,
    sums: tl.tensor, alphas: tl.tensor, VOCAB: tl.constexpr, PADDED: tl.constexpr,
    KEYS: tl.constexpr, FEW: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    row = tl.program_id(0)
    count = tl.load(counts + row)
    if count > 0:
        logits += row.to(tl.int64) * stride
        at = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
        mode, alpha = tl.load(modes + row), tl.load(alphas + row)
        own = tl.load(logits + at, mask=at < width, other=0.0).to(tl.float32)
        other = _retrieved(row, at, count, ranks, averaged, table, ids, weights, PADDED, KEYS, FEW)
        if mode == _PROB_INTERP:
            strips = sums + 2 * row * _STRIPS + tl.arange(0, _STRIPS)
            own_shift = tl.log(1 - alpha) - _log_sum(tl.load(strips))
            other_shift = tl.log(alpha) - _log_sum(tl.load(strips + _STRIPS))
            mixed = _log_add(own + own_shift, other + other_shift)
        else:
            mixed = tl.where(mode == _DELTA, 1 - alpha, 1.0) * own + alpha * other
        mixed = tl.where((own == float("-inf")) | (at >= VOCAB), float("-inf"), mixed)
        tl.debug_barrier()  # in place: every thread must have read before any writes
        tl.store(logits + at, mixed, mask=at < width)
