"""Shape logits with stores: embed each row's window, find its neighbours, mix in their logits.

An engine adapter calls `Shaper.admit` when a request arrives, and `Shaper.shape` at each decoding
step. `Bank.shape` is that step in plain torch; `vllm_rcd.kernels` has faster versions of it.

Terms:
    slot    the index under which the engine keeps a request
    row     one row of the logits; with draft tokens, a request has several
    window  a row's latest tokens
    key     the embedding of a stored window
    value   the logits (or the hidden state) that followed a stored window
    bank    the stores that share an embedder, joined into one matrix of keys
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from vllm_rcd.params import MODES, WEIGHTINGS, Params, read_params, refuse_unfit_mode
from vllm_rcd.stores.store import Head, Store
from vllm_rcd.windows.embedding import Embedder
from vllm_rcd.windows.spelling import NO_TOKEN

LINEAR, DELTA, PROB_INTERP = map(MODES.index, ("linear", "delta", "prob_interp"))
UNIFORM, SOFTMAX = map(WEIGHTINGS.index, ("uniform", "softmax"))
_CHUNK = 512  # keys processed at a time, to limit the size of temporary float32 copies
_ALIGNMENT = 16  # entries; a GPU reads a row that is not aligned to this one entry at a time

# A shaping step: (logits, windows, packed settings) -> the number of neighbours of each row.
# It changes the logits in place.
Step = Callable[[Tensor, Tensor, Tensor], Tensor]


class Shaper:
    """Holds the settings of each slot, and runs the shaping step for a batch."""

    def __init__(self, library: "Library", slots: int) -> None:
        self.library = library
        self.tables = [SlotTable(slots, library.device) for _ in library.banks]

    def admit(self, slot: int, params: Params | None) -> None:
        """Give `slot` to a new request. None means that the request is not shaped."""
        for (bank, _), table in zip(self.library.banks, self.tables, strict=True):
            if params and params.store and params.store in bank.ranges:
                span = self.library.stores[params.store].manifest.window
                table.write(slot, params, span, bank.ranges[params.store])
            else:
                table.clear(slot)

    def wants(self, slots: np.ndarray) -> bool:
        """Return whether any of `slots` is shaped. This reads only host memory."""
        return any(table.any_in_use(slots) for table in self.tables)

    def shape(self, logits: Tensor, windows: Tensor, slots: Tensor, present: np.ndarray) -> Tensor:
        """Shape `logits` [rows, vocab] in place, and return each row's number of neighbours.

        `windows` [rows, window] ends with each row's latest token, and `slots` [rows] gives each
        row's slot. `present` holds the same slots on the host, in any order.
        """
        counts = [
            step(logits, windows, table.gather(slots))
            for (_, step), table in zip(self.library.banks, self.tables, strict=True)
            if table.any_in_use(present)
        ]
        return sum(counts[1:], counts[0]) if counts else torch.zeros_like(slots)


@dataclass(frozen=True)
class Library:
    """The loaded stores, and each bank with the step that serves it."""

    stores: dict[str, Store]
    banks: list[tuple["Bank", Step]]
    window: int  # the longest window of any store
    device: torch.device

    def totals(self) -> Tensor:
        """Return the tally of each store as [stores, 2] int64. This does not sync the device."""
        totals = {
            name: row
            for bank, _ in self.banks
            for name, row in zip(bank.ranges, bank.tally.totals, strict=True)
        }
        return torch.stack([totals[name] for name in self.stores])


def read_request(args: Mapping[str, Any] | None, library: Library | None) -> Params | None:
    """Return a request's parameters, validated against the loaded stores."""
    stores = library.stores if library else {}
    params = read_params(args, stores)
    if params and params.store:
        refuse_unfit_mode(params, stores[params.store].manifest.values)
    return params


# Settings


class Settings(NamedTuple):
    """The requests' parameters as tensors [rows], so that one step serves the whole batch."""

    span: Tensor  # the store's window length, or 0 if the row is not shaped
    first_key: Tensor  # the store's range of keys in its bank
    end_key: Tensor
    top_n: Tensor
    mode: Tensor  # an index into MODES
    weighting: Tensor  # an index into WEIGHTINGS
    alpha: Tensor
    tau: Tensor

    @classmethod
    def unpack(cls, packed: Tensor) -> "Settings":
        """Return views of `packed` [fields, rows] int32, whose last two fields hold floats."""
        return cls(*packed[:-2], *packed[-2:].view(torch.float32))


FIELDS = len(Settings._fields)


class SlotTable:
    """The settings of every slot, kept on the host and copied to the device after a change."""

    def __init__(self, slots: int, device: torch.device) -> None:
        self._host = np.zeros((FIELDS, slots), np.int32)
        self._device = torch.zeros(FIELDS, slots, dtype=torch.int32, device=device)
        self._stale = False

    def write(self, slot: int, params: Params, span: int, keys: range) -> None:
        top_n = min(params.top_n or len(keys), len(keys))
        choices = MODES.index(params.mode), WEIGHTINGS.index(params.weighting)
        self._host[:-2, slot] = span, keys.start, keys.stop, top_n, *choices
        self._host[-2:, slot] = np.array([params.alpha, params.tau], np.float32).view(np.int32)
        self._stale = True

    def clear(self, slot: int) -> None:
        self._stale |= bool(self._host[0, slot])
        self._host[:, slot] = 0

    def any_in_use(self, slots: np.ndarray) -> bool:
        return bool(self._host[0, slots].any())

    def gather(self, slots: Tensor) -> Tensor:
        """Return the packed settings [fields, rows] of `slots` [rows]."""
        if self._stale:
            source = torch.from_numpy(self._host)
            # Pin a new copy, because the previous upload may still be reading its buffer.
            source = source.pin_memory() if self._device.is_cuda else source
            self._device.copy_(source, non_blocking=source.is_pinned())
            self._stale = False
        return self._device.index_select(1, slots)


# The step in plain torch


@dataclass(frozen=True)
class Bank:
    """The stores that share an embedder, as one matrix of keys and one table of values."""

    embedder: Embedder
    keys: Tensor  # [keys, key_size]
    values: "Values"
    ranges: dict[str, range]  # each store's rows in `keys`
    tally: "Tally"

    def search(self, windows: Tensor, settings: Settings) -> tuple[Tensor, Tensor]:
        """Return the similarities and weights, each [rows, keys], for `windows` [rows, window]."""
        ages = torch.arange(windows.shape[1], 0, -1, device=windows.device)
        queries = self.embedder(windows.masked_fill(ages > settings.span[:, None], NO_TOKEN))
        similarities = (queries.float() @ self.keys.float().T).clamp(max=1)
        return similarities, weigh(similarities, settings)

    def shape(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        """Shape `logits` in place, and return each row's number of neighbours. This is a `Step`."""
        counts = torch.zeros_like(packed[0])
        rows = Settings.unpack(packed).span.nonzero()[:, 0]
        if not len(rows):
            return counts
        settings = Settings.unpack(packed[:, rows])
        weights = self.search(windows[rows], settings)[1]
        counts[rows] = weights.count_nonzero(1).int()
        self.tally.add(settings, counts[rows])
        if (hit := counts[rows] > 0).any():
            retrieved = self.values.retrieve(weights[hit])
            rows = rows[hit]
            logits[rows] = mix(logits[rows], retrieved, settings.alpha[hit], settings.mode[hit])
        return counts


def weigh(similarities: Tensor, settings: Settings) -> Tensor:
    """Return the neighbours' weights [rows, keys]. A row sums to 1, or to 0 if it has none.

    A neighbour is one of the `top_n` most similar keys of the row's store, with a similarity above
    tau.
    """
    keys = torch.arange(similarities.shape[1], device=similarities.device)
    near = (keys >= settings.first_key[:, None]) & (keys < settings.end_key[:, None])
    near &= similarities > settings.tau[:, None]

    too_many = near.sum(1) > settings.top_n
    if too_many.any():
        # Equal windows are common. With a stable sort, the earlier key wins a tie.
        order = (similarities * near)[too_many].argsort(dim=1, descending=True, stable=True)
        in_top_n = keys < settings.top_n[too_many, None]
        near[too_many] = torch.zeros_like(in_top_n).scatter_(1, order, in_top_n)

    weighting = settings.weighting[:, None]
    weights = torch.where(weighting == SOFTMAX, similarities.exp(), similarities)
    weights = weights.masked_fill(weighting == UNIFORM, 1) * near
    return weights / weights.sum(1, keepdim=True).clamp(min=torch.finfo(weights.dtype).tiny)


@dataclass(frozen=True)
class Values:
    """A bank's values: hidden states with the output head, or whole rows of logits with no head."""

    table: Tensor  # [keys, hidden] or [keys, vocab + spare], float16
    head: Head | None
    spare: int = 0  # columns of padding in whole rows

    @property
    def vocab(self) -> int:
        return self.table.shape[1] - self.spare if self.head is None else len(self.head.weight)

    def retrieve(self, weights: Tensor) -> Tensor:
        """Return the retrieved logits [rows, vocab] for `weights` [rows, keys]."""
        mixed = weights.new_zeros(len(weights), self.table.shape[1])
        for used in weights.any(0).nonzero()[:, 0].split(_CHUNK):
            mixed.addmm_(weights[:, used], self.table[used].float())
        return self.finish(mixed)

    def finish(self, mixed: Tensor) -> Tensor:
        """Turn weighted averages of the table's rows into logits [rows, vocab]."""
        # The weights sum to 1 and a head without a soft cap is affine, so averaging before the head
        # gives the same result as averaging after it.
        return mixed[:, : self.vocab] if self.head is None else self.head(mixed)


def mix(logits: Tensor, retrieved: Tensor, alpha: Tensor, mode: Tensor) -> Tensor:
    """Return `logits` [rows, padded vocab] mixed with `retrieved` [rows, vocab].

    `alpha` and `mode` are [rows].
    """
    vocab, alpha = retrieved.shape[1], alpha[:, None]
    own = logits[:, :vocab].float()
    mixed = torch.where(mode[:, None] == DELTA, 1 - alpha, 1) * own + alpha * retrieved
    if (rows := mode == PROB_INTERP).any():
        mixed[rows] = torch.logaddexp(
            (-alpha[rows]).log1p() + own[rows].log_softmax(1),
            alpha[rows].log() + retrieved[rows].log_softmax(1),
        )
    # A token that a grammar masked stays masked. Padding ids are masked too, because mixing
    # shifts all the other logits and could leave a padding id the most likely.
    result = torch.full_like(logits, -torch.inf)
    result[:, :vocab] = mixed.masked_fill(own == -torch.inf, -torch.inf)
    return result


class Tally:
    """Counts, for each store, the rows that asked for it and the rows that had a neighbour.

    The counts stay on the device, so a step adds to them without a sync.
    """

    def __init__(self, ranges: Mapping[str, range], device: torch.device) -> None:
        starts = [keys.start for keys in ranges.values()]
        self.first_keys = torch.tensor(starts, dtype=torch.int32, device=device)  # [stores]
        self.totals = torch.zeros(len(ranges), 2, dtype=torch.int64, device=device)  # asked, hit

    def add(self, settings: Settings, counts: Tensor) -> None:
        """Count one step. `counts` [rows] holds each row's number of neighbours."""
        asked = (settings.first_key == self.first_keys[:, None]) & (settings.span > 0)
        self.totals.add_(torch.stack([asked, asked & (counts > 0)], 1).sum(2))


# Start-up


def open_bank(stores: dict[str, Store], embedder: Embedder, head: Head, budget: int) -> Bank:
    """Join `stores` into a bank on the device of `head`.

    `budget` is the number of bytes that whole rows of logits may take. Raise InputError if the
    embedder does not reproduce a sample of a store's keys.
    """
    device, ranges, start = head.weight.device, {}, 0
    for name, store in stores.items():
        keys = store.entries.keys
        sample = torch.linspace(0, len(keys) - 1, 8).long()
        embedded = embedder(store.entries.windows[sample].to(device)).float().cpu()
        if (
            embedded.shape[1] != keys.shape[1]
            or not ((embedded * keys[sample]).sum(1) > 0.995).all()
        ):
            raise store.refusal(f"has keys that {store.manifest.embedder} no longer gives")
        ranges[name] = range(start, start := start + len(keys))
    keys = torch.cat([store.entries.keys for store in stores.values()]).to(device)
    states = torch.cat([store.entries.states for store in stores.values()]).to(device)
    keys = F.normalize(keys.float()).to(head.weight.dtype)
    return Bank(embedder, keys, prepare_values(states, head, budget), ranges, Tally(ranges, device))


def prepare_values(states: Tensor, head: Head, budget: int) -> Values:
    """Return `states` [keys, hidden] as values: whole rows if `takes_whole_rows` says so."""
    vocab = len(head.weight)
    if not takes_whole_rows(len(states), head, budget):
        return Values(states, head)
    rows = torch.zeros(len(states), padded(vocab), dtype=torch.float16, device=states.device)
    for target, source in zip(rows.split(_CHUNK), states.split(_CHUNK), strict=True):
        target[:, :vocab] = head(source)
    return Values(rows, None, padded(vocab) - vocab)


def takes_whole_rows(keys: int, head: Head, budget: int) -> bool:
    """Return whether whole rows fit in `budget` bytes, or the head's soft cap requires them."""
    return head.cap is not None or keys * len(head.weight) * 2 <= budget


def padded(size: int) -> int:
    """Return `size` rounded up to the alignment at which a GPU reads rows quickly."""
    return size + -size % _ALIGNMENT
