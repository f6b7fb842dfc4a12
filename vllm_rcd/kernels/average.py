"""The values of rows with many neighbours, averaged. Twin: `Values.retrieve` before the head.

It is one matrix product over the keys that any row uses. So each value is read once however many
rows want it, and no tau can cost more than one pass over the table.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.kernels.linear import PROGRAMS
from vllm_rcd.kernels.search import Neighbours

_DEEP = 64  # keys at a time


class Average:
    def __init__(self, table: Tensor, neighbours: Neighbours) -> None:
        """Rows with few neighbours are left out."""
        self.table, self.neighbours = table, neighbours
        rows, keys = neighbours.ids.shape
        self.united = torch.zeros_like(neighbours.used)  # [keys] the used keys, as a list
        self.places = torch.zeros_like(neighbours.used)  # [keys] each one's place in it, plus 1
        self.shares = table.new_zeros(rows, triton.cdiv(keys, _DEEP) * _DEEP)  # weights by place
        self.masses = table.new_zeros(rows, dtype=torch.float32)  # their sums

    def __call__(self, ranks: Tensor, out: Tensor) -> None:
        """Each row's average goes to row `ranks` [rows] less 1 of `out`."""
        rows, width, stride = len(ranks), self.table.shape[1], self.shares.stride(0)
        near = self.neighbours
        torch.cumsum(near.used, 0, dtype=torch.int32, out=self.places)
        near.used.zero_()
        _spread[(rows,)](
            near.ids, near.weights, near.counts, ranks, self.places, self.united, self.shares,
            self.masses, KEYS=len(near.used), STRIDE=stride, DEEP=_DEEP, FEW=near.few, BLOCK=1024,
        )  # fmt: skip
        down, across = 16 if rows <= 32 else 64, 128 if width > 1 << 14 else 32
        tiles = triton.cdiv(rows, down) * triton.cdiv(width, across)
        _average[(min(tiles, PROGRAMS),)](
            self.table, self.united, self.shares, self.masses, out, ranks[-1:], self.places[-1:],
            WIDTH=width, STRIDE=stride, DOWN=down, ACROSS=across, DEEP=_DEEP, num_stages=3,
        )  # fmt: skip


@triton.jit
def _spread(
    ids: tl.tensor, weights: tl.tensor, counts: tl.tensor, ranks: tl.tensor, places: tl.tensor,
    united: tl.tensor, shares: tl.tensor, masses: tl.tensor, KEYS: tl.constexpr,
    STRIDE: tl.constexpr, DEEP: tl.constexpr, FEW: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    row = tl.program_id(0)
    count = tl.load(counts + row)
    if count > FEW:
        rank, listed = tl.load(ranks + row) - 1, row.to(tl.int64) * KEYS
        shares += rank.to(tl.int64) * STRIDE
        end = (tl.load(places + KEYS - 1) + DEEP - 1) // DEEP * DEEP
        for first in range(0, end, BLOCK):
            every = first + tl.arange(0, BLOCK)
            tl.store(shares + every, 0.0, mask=every < end)
        tl.debug_barrier()  # no zero may land after a weight
        mass = 0.0  # of the weights as rounded, so that they still sum to 1
        for start in range(0, count, BLOCK):
            at = start + tl.arange(0, BLOCK)
            key = tl.load(ids + listed + at, mask=at < count, other=0)
            weight = tl.load(weights + listed + at, mask=at < count, other=0.0)
            place = tl.load(places + key) - 1
            tl.store(shares + place, weight, mask=at < count)
            tl.store(united + place, key, mask=at < count)
            mass += tl.sum(weight.to(tl.float32))
        tl.store(masses + rank, mass)


@triton.jit(do_not_specialize_on_alignment=["hits", "used"])
def _average(
    table: tl.tensor, united: tl.tensor, shares: tl.tensor, masses: tl.tensor, out: tl.tensor,
    hits: tl.tensor, used: tl.tensor, WIDTH: tl.constexpr, STRIDE: tl.constexpr, DOWN: tl.constexpr,
    ACROSS: tl.constexpr, DEEP: tl.constexpr,
) -> None:  # fmt: skip
    total, keys = tl.load(hits), tl.load(used)
    tiles_down = (total + DOWN - 1) // DOWN
    tiles = tiles_down * ((WIDTH + ACROSS - 1) // ACROSS)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        rows = ((tile % tiles_down) * DOWN + tl.arange(0, DOWN)).to(tl.int64)[:, None]
        columns = (tile // tiles_down) * ACROSS + tl.arange(0, ACROSS)[None, :]
        result = tl.zeros([DOWN, ACROSS], tl.float32)
        for start in range(0, keys, DEEP):
            at = start + tl.arange(0, DEEP)
            key = tl.load(united + at, mask=at < keys, other=0).to(tl.int64)[:, None]
            left = tl.load(shares + rows * STRIDE + at[None, :], mask=rows < total, other=0.0)
            mask = (at[:, None] < keys) & (columns < WIDTH)
            right = tl.load(table + key * WIDTH + columns, mask=mask, other=0.0)
            result = tl.dot(left, right, result)
        result /= tl.load(masses + rows, mask=rows < total, other=1.0)
        tl.store(out + rows * WIDTH + columns, result, mask=(rows < total) & (columns < WIDTH))
