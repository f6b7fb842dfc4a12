"""Find each row's neighbours, and average their values.

Twins: `shaping.weigh`, and `shaping.Values.retrieve` before the head.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.kernels.gpu.encoder import PROGRAMS
from vllm_rcd.shaping import SOFTMAX, UNIFORM, Settings

_UNIFORM, _SOFTMAX = tl.constexpr(UNIFORM), tl.constexpr(SOFTMAX)
_SMALLEST_HALF = tl.constexpr(2.0**-24)  # weights are float16, and must not sum to 0
_BLOCK_K = 64  # keys averaged at a time


class Neighbours:
    """Each row's neighbours, as lists of keys and weights. The weights are not normalised."""

    def __init__(self, rows: int, keys: int, few: int, device: torch.device) -> None:
        """`keys` is padded. A row with more than `few` neighbours marks them in `used`."""
        self.few = few
        self.counts = torch.zeros(rows, dtype=torch.int32, device=device)
        self.ids = self.counts.new_zeros(rows, keys)  # the first `counts` of each row are valid
        self.weights = self.counts.new_zeros(rows, keys, dtype=torch.float16)  # likewise
        self.used = self.counts.new_zeros(keys)

    def find(self, similarities: Tensor, ranks: Tensor, settings: Settings) -> None:
        """Fill the lists. Row i's similarities are `similarities[ranks[i] - 1]`."""
        _find[(len(ranks),)](
            similarities, ranks, settings.first_key, settings.end_key, settings.tau,
            settings.top_n, settings.weighting, self.ids, self.weights, self.counts, self.used,
            KEYS=len(self.used), FEW=self.few, SCAN=4096, BLOCK=512, num_warps=8,
        )  # fmt: skip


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

    # With more than top_n, find the top_n-th highest similarity bit by bit, and how many keys equal
    # to it may stay.
    threshold, ties = 0, 0
    if count > top_n:
        for bit in range(30):
            trial = threshold | (0x20000000 >> bit)
            if _count_at_least(similarities, ids, count, trial, BLOCK) >= top_n:
                threshold = trial
        ties = top_n - _count_at_least(similarities, ids, count, threshold + 1, BLOCK)

    weighting = tl.load(weightings + row)
    kept, many = 0, tl.minimum(count, top_n) > FEW
    for start in range(0, count, BLOCK):
        key, similarity, bits = _load_block(similarities, ids, start, count, BLOCK)
        tied = (bits == threshold).to(tl.int32)
        keep = (bits > threshold) | ((tied == 1) & (tl.cumsum(tied, 0) <= ties))
        weight = tl.where(weighting == _SOFTMAX, tl.exp(similarity), similarity)
        weight = tl.where(weighting == _UNIFORM, 1.0, tl.maximum(weight, _SMALLEST_HALF))
        place = kept + tl.cumsum(keep.to(tl.int32), 0) - 1
        tl.debug_barrier()  # the list is compacted in place
        tl.store(ids + place, key, mask=keep)
        tl.store(weights + place, weight, mask=keep)
        if many:
            tl.store(used + key, 1, mask=keep)  # rows that share a key write the same value
        ties -= tl.sum(tied)
        kept += tl.sum(keep.to(tl.int32))
    tl.store(counts + row, kept)


@triton.jit
def _count_at_least(
    similarities: tl.tensor, ids: tl.tensor, count: tl.tensor, threshold: tl.tensor,
    BLOCK: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """Return how many listed keys have a similarity whose bits are at least `threshold`."""
    found = 0
    for start in range(0, count, BLOCK):
        _, _, bits = _load_block(similarities, ids, start, count, BLOCK)
        found += tl.sum((bits >= threshold).to(tl.int32))
    return found


@triton.jit
def _load_block(
    similarities: tl.tensor, ids: tl.tensor, start: tl.tensor, count: tl.tensor,
    BLOCK: tl.constexpr,
) -> tuple[tl.tensor, ...]:  # fmt: skip
    """Return a block of the listed keys, their similarities, and the bits of those.

    The bits of positive floats have the same order as the floats.
    """
    at = start + tl.arange(0, BLOCK)
    key = tl.load(ids + at, mask=at < count, other=0)
    similarity = tl.minimum(tl.load(similarities + key, mask=at < count, other=0.0), 1.0)
    return key, similarity, similarity.to(tl.int32, bitcast=True)


class Average:
    """Averages the values of the rows that have more than `neighbours.few` neighbours.

    It is one matrix product over the keys that any row uses. So each value is read once, however
    many rows need it, and no tau can cost more than one pass over the table.
    """

    def __init__(self, table: Tensor, neighbours: Neighbours) -> None:
        self.table, self.neighbours = table, neighbours
        rows, keys = neighbours.ids.shape
        self.used_keys = torch.zeros_like(neighbours.used)  # [keys] a list of the used keys
        self.places = torch.zeros_like(neighbours.used)  # [keys] each key's index in that list + 1
        # [rows, used keys] the weights, as a dense matrix
        self.matrix = table.new_zeros(rows, triton.cdiv(keys, _BLOCK_K) * _BLOCK_K)
        self.row_sums = table.new_zeros(rows, dtype=torch.float32)

    def __call__(self, ranks: Tensor, out: Tensor) -> None:
        """Write row i's average to `out[ranks[i] - 1]`."""
        rows, width, stride = len(ranks), self.table.shape[1], self.matrix.stride(0)
        near = self.neighbours
        torch.cumsum(near.used, 0, dtype=torch.int32, out=self.places)
        near.used.zero_()
        _spread[(rows,)](
            near.ids, near.weights, near.counts, ranks, self.places, self.used_keys, self.matrix,
            self.row_sums, KEYS=len(near.used), STRIDE=stride, BLOCK_K=_BLOCK_K, FEW=near.few,
            BLOCK=1024,
        )  # fmt: skip
        block_m, block_n = 16 if rows <= 32 else 64, 128 if width > 1 << 14 else 32
        tiles = triton.cdiv(rows, block_m) * triton.cdiv(width, block_n)
        _average[(min(tiles, PROGRAMS),)](
            self.table, self.used_keys, self.matrix, self.row_sums, out, ranks[-1:],
            self.places[-1:], WIDTH=width, STRIDE=stride, BLOCK_M=block_m, BLOCK_N=block_n,
            BLOCK_K=_BLOCK_K, num_stages=3,
        )  # fmt: skip


@triton.jit
def _spread(
    ids: tl.tensor, weights: tl.tensor, counts: tl.tensor, ranks: tl.tensor, places: tl.tensor,
    used_keys: tl.tensor, matrix: tl.tensor, row_sums: tl.tensor, KEYS: tl.constexpr,
    STRIDE: tl.constexpr, BLOCK_K: tl.constexpr, FEW: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    """Scatter one row's list of weights into its row of the dense matrix."""
    row = tl.program_id(0)
    count = tl.load(counts + row)
    if count > FEW:
        rank, listed = tl.load(ranks + row) - 1, row.to(tl.int64) * KEYS
        matrix += rank.to(tl.int64) * STRIDE
        end = (tl.load(places + KEYS - 1) + BLOCK_K - 1) // BLOCK_K * BLOCK_K
        for first in range(0, end, BLOCK):
            every = first + tl.arange(0, BLOCK)
            tl.store(matrix + every, 0.0, mask=every < end)
        tl.debug_barrier()  # write all the zeros before any weight
        row_sum = 0.0  # of the rounded weights, so that dividing by it makes them sum to 1
        for start in range(0, count, BLOCK):
            at = start + tl.arange(0, BLOCK)
            key = tl.load(ids + listed + at, mask=at < count, other=0)
            weight = tl.load(weights + listed + at, mask=at < count, other=0.0)
            place = tl.load(places + key) - 1
            tl.store(matrix + place, weight, mask=at < count)
            tl.store(used_keys + place, key, mask=at < count)
            row_sum += tl.sum(weight.to(tl.float32))
        tl.store(row_sums + rank, row_sum)


@triton.jit(do_not_specialize_on_alignment=["hits", "used"])
def _average(
    table: tl.tensor, used_keys: tl.tensor, matrix: tl.tensor, row_sums: tl.tensor, out: tl.tensor,
    hits: tl.tensor, used: tl.tensor, WIDTH: tl.constexpr, STRIDE: tl.constexpr,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr,
) -> None:  # fmt: skip
    total, keys = tl.load(hits), tl.load(used)
    tiles_m = (total + BLOCK_M - 1) // BLOCK_M
    tiles = tiles_m * ((WIDTH + BLOCK_N - 1) // BLOCK_N)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        rows = ((tile % tiles_m) * BLOCK_M + tl.arange(0, BLOCK_M)).to(tl.int64)[:, None]
        columns = (tile // tiles_m) * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
        result = tl.zeros([BLOCK_M, BLOCK_N], tl.float32)
        for start in range(0, keys, BLOCK_K):
            at = start + tl.arange(0, BLOCK_K)
            key = tl.load(used_keys + at, mask=at < keys, other=0).to(tl.int64)[:, None]
            left = tl.load(matrix + rows * STRIDE + at[None, :], mask=rows < total, other=0.0)
            mask = (at[:, None] < keys) & (columns < WIDTH)
            right = tl.load(table + key * WIDTH + columns, mask=mask, other=0.0)
            result = tl.dot(left, right, result)
        result /= tl.load(row_sums + rows, mask=rows < total, other=1.0)
        tl.store(out + rows * WIDTH + columns, result, mask=(rows < total) & (columns < WIDTH))
