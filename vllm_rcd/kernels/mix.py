"""Mix retrieved logits into the rows that have a neighbour. Twin: `shaping.mix.mix`."""

import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.shaping.mix import DELTA, PROB_INTERP
from vllm_rcd.shaping.settings import Settings

STRIPS = 32  # programs that share a row
_DELTA, _PROB_INTERP, _STRIPS = map(tl.constexpr, (DELTA, PROB_INTERP, STRIPS))
_FLOOR = tl.constexpr(-1e30)  # stands in for -inf where that would give NaN

# The logits belong to the engine: whatever their address and width, nothing may compile anew.
_engine_jit = triton.jit(
    do_not_specialize=["stride", "width"], do_not_specialize_on_alignment=["logits"]
)


def mix(
    logits: Tensor,
    retrieved: Tensor,
    counts: Tensor,
    ranks: Tensor,
    settings: Settings,
    sums: Tensor,
) -> None:
    """Row i takes row `ranks[i] - 1` of `retrieved`. `sums` [rows, 2, STRIPS] is scratch."""
    (rows, width), vocab = logits.shape, retrieved.shape[1]
    shared = (logits, logits.stride(0), width, retrieved, counts, ranks, settings.mode, sums)
    sizes = {"VOCAB": vocab, "PADDED": retrieved.stride(0), "BLOCK": 2048}
    _log_sums[(rows, STRIPS)](*shared, **sizes)
    _mix[(rows, STRIPS)](*shared, settings.alpha, **sizes)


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
    logits: tl.tensor, stride: tl.tensor, width: tl.tensor, retrieved: tl.tensor, counts: tl.tensor,
    ranks: tl.tensor, modes: tl.tensor, sums: tl.tensor, VOCAB: tl.constexpr,
    PADDED: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    row, strip = tl.program_id(0), tl.program_id(1)
    if (tl.load(counts + row) > 0) & (tl.load(modes + row) == _PROB_INTERP):
        logits += row.to(tl.int64) * stride
        retrieved += (tl.load(ranks + row) - 1).to(tl.int64) * PADDED
        own_sum, other_sum = float("-inf"), float("-inf")
        for start in range(strip * BLOCK, VOCAB, _STRIPS * BLOCK):
            at = start + tl.arange(0, BLOCK)
            own = tl.load(logits + at, mask=(at < VOCAB) & (at < width), other=float("-inf"))
            other = tl.load(retrieved + at, mask=at < VOCAB, other=float("-inf"))
            own_sum = _log_add(own_sum, _log_sum(own.to(tl.float32)))
            other_sum = _log_add(other_sum, _log_sum(other))
        tl.store(sums + 2 * row * _STRIPS + strip, own_sum)
        tl.store(sums + (2 * row + 1) * _STRIPS + strip, other_sum)


@_engine_jit
def _mix(
    logits: tl.tensor, stride: tl.tensor, width: tl.tensor, retrieved: tl.tensor, counts: tl.tensor,
    ranks: tl.tensor, modes: tl.tensor, sums: tl.tensor, alphas: tl.tensor, VOCAB: tl.constexpr,
    PADDED: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    row = tl.program_id(0)
    if tl.load(counts + row) > 0:
        logits += row.to(tl.int64) * stride
        retrieved += (tl.load(ranks + row) - 1).to(tl.int64) * PADDED
        mode, alpha = tl.load(modes + row), tl.load(alphas + row)
        own_shift, other_shift = 0.0, 0.0
        if mode == _PROB_INTERP:
            strips = sums + 2 * row * _STRIPS + tl.arange(0, _STRIPS)
            own_shift = tl.log(1 - alpha) - _log_sum(tl.load(strips))
            other_shift = tl.log(alpha) - _log_sum(tl.load(strips + _STRIPS))
        for start in range(tl.program_id(1) * BLOCK, width, _STRIPS * BLOCK):
            at = start + tl.arange(0, BLOCK)
            own = tl.load(logits + at, mask=at < width, other=0.0).to(tl.float32)
            other = tl.load(retrieved + at, mask=at < VOCAB, other=0.0)
            if mode == _PROB_INTERP:
                mixed = _log_add(own + own_shift, other + other_shift)
            else:
                mixed = tl.where(mode == _DELTA, 1 - alpha, 1.0) * own + alpha * other
            mixed = tl.where((own == float("-inf")) | (at >= VOCAB), float("-inf"), mixed)
            tl.debug_barrier()  # in place: every thread must have read before any writes
            tl.store(logits + at, mixed, mask=at < width)
