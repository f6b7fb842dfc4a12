"""One shaping step on a GPU: a graph replay and two launches. Twin: `Bank.shape`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.kernels.gpu.encoder import PROGRAMS, KernelEncoder, linear
from vllm_rcd.kernels.gpu.retokeniser import KernelRetokeniser
from vllm_rcd.shaping import (
    DELTA,
    FIELDS,
    PROB_INTERP,
    SOFTMAX,
    UNIFORM,
    Bank,
    Settings,
    Tally,
    padded,
)
from vllm_rcd.windows.embedding import DeviceEmbedder

# Where each row's results go when they are packed end to end. Twin: `torch.cumsum`.


def rank(counts: Tensor, ranks: Tensor, ends: Tensor | None = None, above: int = 0) -> None:
    """Up to each row: `ranks` gets how many counts are `above` this, and `ends` their sum."""
    _rank[(1,)](counts, ranks, ends, ABOVE=above, ROWS=len(counts), num_warps=1)


@triton.jit
def _rank(
    counts: tl.tensor, ranks: tl.tensor, ends: tl.tensor, ABOVE: tl.constexpr, ROWS: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.arange(0, ROWS)
    count = tl.load(counts + rows)
    tl.store(ranks + rows, tl.cumsum((count > ABOVE).to(tl.int32), 0))
    if ends is not None:
        tl.store(ends + rows, tl.cumsum(count, 0))


# Each row's neighbours, as a list. Twin: `shaping.search.weigh`.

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


# The values of rows with many neighbours, averaged. Twin: `Values.retrieve` before the head.
#
# It is one matrix product over the keys that any row uses. So each value is read once however many
# rows want it, and no tau can cost more than one pass over the table.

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


# Mix retrieved logits into the rows that have a neighbour. Twin: `shaping.mix.mix`.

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


# Count the rows that asked for each store, and the hits. Twin: `shaping.tally.Tally.add`.


def add_up(tally: Tally, settings: Settings, counts: Tensor) -> None:
    """`counts` [rows] holds each row's neighbours."""
    _add_up[(len(tally.totals),)](
        tally.first_keys, settings.span, settings.first_key, counts, tally.totals,
        ROWS=len(counts), num_warps=1,
    )  # fmt: skip


@triton.jit
def _add_up(
    starts: tl.tensor, spans: tl.tensor, first_keys: tl.tensor, counts: tl.tensor,
    totals: tl.tensor, ROWS: tl.constexpr,
) -> None:  # fmt: skip
    store, rows = tl.program_id(0), tl.arange(0, ROWS)
    asked = (tl.load(first_keys + rows) == tl.load(starts + store)) & (tl.load(spans + rows) > 0)
    hit = asked & (tl.load(counts + rows) > 0)
    both = tl.arange(0, 2)
    added = tl.where(both == 0, tl.sum(asked.to(tl.int32)), tl.sum(hit.to(tl.int32)))
    before = tl.load(totals + 2 * store + both)
    tl.debug_barrier()  # in place: every thread must have read before any writes
    tl.store(totals + 2 * store + both, before + added)


# From windows to retrieved logits, in fixed buffers. Twin: `Bank.search` and `Values.retrieve`.

# A graph for each. Spare rows leave every kernel at once, so few sizes are enough.
BUCKETS = (1, 8, 32, 128, 256)
# With whole rows, a row with no more neighbours than this reads them as it mixes.
_FEW = 64


class Retrieval:
    def __init__(self, bank: Bank, rows: int, window: int) -> None:
        assert isinstance(bank.embedder, DeviceEmbedder)
        self.bank, device = bank, bank.keys.device
        self.rows = rows = next((size for size in BUCKETS if size >= rows), BUCKETS[-1])
        self.windows = torch.zeros(rows, window, dtype=torch.int32, device=device)
        # Padded so that every field starts on a 16-byte boundary.
        self.packed = torch.zeros(FIELDS, max(rows, 4), dtype=torch.int32, device=device)
        self.retokenise = KernelRetokeniser(bank.embedder.retokeniser, rows, window, device)
        limit = self.retokenise.limit
        self.encode = KernelEncoder(bank.embedder.encoder, rows, limit, window + 4, device)

        def zeros(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.zeros(rows, *shape, dtype=dtype, device=device)

        values, keys = bank.values, padded(len(bank.keys))
        # Rows that take part in a stage are packed end to end. Up to and with each row:
        self.ends = zeros(dtype=torch.int32)  # how many pieces there are,
        self.asking = zeros(dtype=torch.int32)  # how many rows ask for a store,
        self.averaged = zeros(dtype=torch.int32)  # and how many have more than few neighbours
        self.similarities = zeros(keys)  # [asking, keys]
        self.neighbours = Neighbours(rows, keys, _FEW if values.head is None else 0, device)
        self.average = Average(values.table, self.neighbours)
        self.logits = self.averages = zeros(padded(values.vocab))  # [averaged, vocab]
        if values.head is not None:  # then [averaged, hidden]
            self.averages = zeros(values.table.shape[1], dtype=values.head.weight.dtype)
        self.sums = zeros(2, STRIPS)
        self.retrieved = Retrieved(
            values.vocab, self.neighbours, values.table, self.averaged, self.logits
        )

    def __call__(self, rows: int) -> None:
        """For the first `rows` of `windows` and `packed`, where `rows` is a bucket."""
        windows, settings = self.windows[:rows], Settings.unpack(self.packed)
        ends, asking, averaged = self.ends[:rows], self.asking[:rows], self.averaged[:rows]
        pieces, lengths = self.retokenise(windows, settings.span)
        rank(lengths, asking, ends)
        queries = self.encode(pieces, lengths, ends, asking)
        linear(queries, self.bank.keys, None, self.similarities, asking[-1:], rows)
        self.neighbours.find(self.similarities, asking, settings)
        counts = self.neighbours.counts[:rows]
        add_up(self.bank.tally, settings, counts)
        rank(counts, averaged, above=self.neighbours.few)
        self.average(averaged, self.averages)
        if (head := self.bank.values.head) is not None:
            hits = averaged[-1:]  # with none, the head is not even read
            linear(self.averages, head.weight, head.bias, self.logits, hits, rows, scale=head.scale)


class KernelStep:
    """Its buffers, kernels and graphs are all made with it. A step allocates only its result."""

    def __init__(self, bank: Bank, rows: int, window: int) -> None:
        self.retrieval = found = Retrieval(bank, rows, window)
        self.rows, self.windows, self.packed = found.rows, found.windows, found.packed
        self.settings, device = Settings.unpack(self.packed), bank.keys.device
        self.replays = {
            size: _capture(partial(self.retrieval, size), device)
            for size in BUCKETS
            if size <= self.rows
        }
        logits = torch.zeros(1, bank.values.vocab, dtype=torch.float32, device=device)
        self(logits, self.windows[:1].clone(), self.packed[:, :1].clone())

    def __call__(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        counts = []
        with torch.cuda.device_of(logits):  # Triton launches on the current device
            for start in range(0, len(logits), self.rows):
                part = slice(start, start + self.rows)
                counts.append(self._shape(logits[part], windows[part], packed[:, part]))
        return counts[0] if len(counts) == 1 else torch.cat(counts)

    def _shape(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        rows, found = len(logits), self.retrieval
        size = next(size for size in self.replays if size >= rows)
        self.windows[:rows] = windows
        self.packed[:, :rows] = packed
        if rows < size:
            self.packed[:, rows:size].zero_()
        self.replays[size]()
        mix(logits, found.retrieved, self.settings, found.sums)
        return found.neighbours.counts[:rows].clone()


def _capture(work: Callable[[], None], device: torch.device) -> Callable[[], None]:
    if device.type != "cuda":  # Triton's interpreter
        return work
    with torch.cuda.device(device):
        work()  # compiles, which a capture may not do
        graph = torch.cuda.CUDAGraph()
        # Thread-local, since NCCL's watchdog makes CUDA calls of its own meanwhile.
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            work()
    return graph.replay
