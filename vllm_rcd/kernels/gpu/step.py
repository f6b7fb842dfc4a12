"""One shaping step on a GPU. Twin: `shaping.Bank.shape`.

`Retrieval` goes from windows to retrieved logits in fixed buffers, so it is replayed as one CUDA
graph. `mix` follows as two ordinary launches, because the engine's logits have no fixed address.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.kernels.gpu.encoder import KernelEncoder, linear
from vllm_rcd.kernels.gpu.neighbours import Average, Neighbours
from vllm_rcd.kernels.gpu.retokeniser import KernelRetokeniser
from vllm_rcd.shaping import DELTA, FIELDS, PROB_INTERP, Bank, Settings, Tally, padded
from vllm_rcd.windows.embedding import DeviceEmbedder

# The batch sizes that have a graph. Every kernel skips padding rows at once, so a few are enough.
BUCKETS = (1, 8, 32, 128, 256)
# With whole rows of logits, a row with at most this many neighbours reads them in the mix kernel.
_FEW = 64
STRIPS = 32  # programs that share the log-sum-exp of one row
_BLOCK = 2048  # logits mixed at a time
_DELTA, _PROB_INTERP, _STRIPS = map(tl.constexpr, (DELTA, PROB_INTERP, STRIPS))
_FLOOR = tl.constexpr(-1e30)  # replaces -inf where that would give NaN

# For kernels that take the engine's logits: a new address or width must not cause a recompilation.
_engine_jit = triton.jit(
    do_not_specialize=["stride", "width"], do_not_specialize_on_alignment=["logits"]
)


class KernelStep:
    """A `shaping.Step`. All buffers, kernels and graphs are made when it is created.

    A call allocates only its result. A batch that is larger than the buffers takes several replays.
    """

    def __init__(self, bank: Bank, rows: int, window: int) -> None:
        self.retrieval = retrieval = Retrieval(bank, rows, window)
        self.rows, self.windows, self.packed = retrieval.rows, retrieval.windows, retrieval.packed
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
        rows, retrieval = len(logits), self.retrieval
        size = next(size for size in self.replays if size >= rows)
        self.windows[:rows] = windows
        self.packed[:, :rows] = packed
        if rows < size:
            self.packed[:, rows:size].zero_()
        self.replays[size]()
        mix(logits, retrieval.retrieved, self.settings, retrieval.sums)
        return retrieval.neighbours.counts[:rows].clone()


class Retrieval:
    """The buffers and launches from windows to retrieved logits, without the mix."""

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
        # The rows that take part in a stage are packed together. These running totals locate them:
        self.ends = zeros(dtype=torch.int32)  # word pieces
        self.asking = zeros(dtype=torch.int32)  # rows that ask for a store
        self.averaged = zeros(dtype=torch.int32)  # rows with more than `few` neighbours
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
        """Run on the first `rows` of `windows` and `packed`. `rows` must be one of BUCKETS."""
        windows, settings = self.windows[:rows], Settings.unpack(self.packed)
        ends, asking, averaged = self.ends[:rows], self.asking[:rows], self.averaged[:rows]
        pieces, lengths = self.retokenise(windows, settings.span)
        rank(lengths, asking, ends)
        queries = self.encode(pieces, lengths, ends, asking)
        linear(queries, self.bank.keys, None, self.similarities, asking[-1:], rows)
        self.neighbours.find(self.similarities, asking, settings)
        counts = self.neighbours.counts[:rows]
        add_to_tally(self.bank.tally, settings, counts)
        rank(counts, averaged, above=self.neighbours.few)
        self.average(averaged, self.averages)
        if (head := self.bank.values.head) is not None:
            hits = averaged[-1:]  # if this is 0, the head is not read at all
            linear(self.averages, head.weight, head.bias, self.logits, hits, rows, scale=head.scale)


def _capture(work: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """Return a function that replays `work` as a CUDA graph."""
    if device.type != "cuda":  # Triton's interpreter
        return work
    with torch.cuda.device(device):
        work()  # compile first, because that is not allowed during a capture
        graph = torch.cuda.CUDAGraph()
        # Thread-local, because NCCL's watchdog thread makes CUDA calls during the capture.
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            work()
    return graph.replay


def rank(counts: Tensor, ranks: Tensor, ends: Tensor | None = None, above: int = 0) -> None:
    """Write running totals over the rows. Twin: `torch.cumsum`.

    `ranks` gets the number of `counts` that exceed `above`, and `ends` gets the sum of `counts`.
    """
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


def add_to_tally(tally: Tally, settings: Settings, counts: Tensor) -> None:
    """Count one step, from each row's number of neighbours. Twin: `shaping.Tally.add`."""
    _add_to_tally[(len(tally.totals),)](
        tally.first_keys, settings.span, settings.first_key, counts, tally.totals,
        ROWS=len(counts), num_warps=1,
    )  # fmt: skip


@triton.jit
def _add_to_tally(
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


# The mix


class Retrieved(NamedTuple):
    """Where `mix` finds a row's retrieved logits.

    A row with few neighbours averages them from `table`. The other rows are ready in `logits`.
    """

    vocab: int
    neighbours: Neighbours
    table: Tensor  # [keys, padded vocab]; read only if it holds whole rows
    ranks: Tensor  # [rows] the row's index in `logits`, plus 1
    logits: Tensor  # [rows, padded vocab]


def mix(logits: Tensor, retrieved: Retrieved, settings: Settings, sums: Tensor) -> None:
    """Mix the rows of `logits` that have a neighbour, in place. Twin: `shaping.mix`.

    `sums` [rows, 2, STRIPS] is scratch space.
    """
    (rows, width), near = logits.shape, retrieved.neighbours
    shared = (
        logits, logits.stride(0), width, near.counts, retrieved.ranks, retrieved.logits,
        retrieved.table, near.ids, near.weights, settings.mode, sums,
    )  # fmt: skip
    sizes = {"VOCAB": retrieved.vocab, "PADDED": retrieved.logits.stride(0)}
    sizes |= {"KEYS": near.ids.stride(0), "FEW": near.few, "BLOCK": _BLOCK}
    _log_sums[(rows, STRIPS)](*shared, **sizes)
    # Programs that run together take the same block of the vocabulary, so a key that several rows
    # share is read once.
    _mix[(rows, triton.cdiv(width, _BLOCK))](*shared, settings.alpha, **sizes)


@_engine_jit
def _log_sums(
    logits: tl.tensor, stride: tl.tensor, width: tl.tensor, counts: tl.tensor, ranks: tl.tensor,
    averaged: tl.tensor, table: tl.tensor, ids: tl.tensor, weights: tl.tensor, modes: tl.tensor,
    sums: tl.tensor, VOCAB: tl.constexpr, PADDED: tl.constexpr, KEYS: tl.constexpr,
    FEW: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    """Write one strip's log-sum-exp of the model's and the retrieved logits, for `prob_interp`."""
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


@triton.jit
def _retrieved(
    row: tl.tensor, at: tl.tensor, count: tl.tensor, ranks: tl.tensor, averaged: tl.tensor,
    table: tl.tensor, ids: tl.tensor, weights: tl.tensor, PADDED: tl.constexpr, KEYS: tl.constexpr,
    FEW: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """Return the entries `at` of a row's retrieved logits."""
    if count > FEW:
        averaged += (tl.load(ranks + row) - 1).to(tl.int64) * PADDED
        other = tl.load(averaged + at, mask=at < PADDED, other=0.0)
    else:
        other, mass = tl.zeros(at.shape, tl.float32), 0.0
        for start in range(0, count, 4):
            for offset in tl.static_range(4):  # so that four loads are in flight at once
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
