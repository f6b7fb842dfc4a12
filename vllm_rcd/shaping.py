"""What an engine's adapter talks to: admit a request to a slot, then shape each step."""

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

# Requests' parameters as flat tensors, so that one step serves them all.


class Settings(NamedTuple):
    """Each is [rows]. A row whose span is 0 is left alone."""

    span: Tensor  # the store's window
    first_key: Tensor
    end_key: Tensor
    top_n: Tensor
    mode: Tensor
    weighting: Tensor
    alpha: Tensor
    tau: Tensor

    @classmethod
    def unpack(cls, packed: Tensor) -> "Settings":
        """Views of `packed` [fields, rows] int32, whose last two fields are floats."""
        return cls(*packed[:-2], *packed[-2:].view(torch.float32))


FIELDS = len(Settings._fields)


class SlotTable:
    """Every slot's settings. The host holds the truth and sends it when it has changed."""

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
        """[fields, rows] for `slots` [rows]."""
        if self._stale:
            source = torch.from_numpy(self._host)
            # A fresh pinned copy: the last upload may not have left its buffer yet.
            source = source.pin_memory() if self._device.is_cuda else source
            self._device.copy_(source, non_blocking=source.is_pinned())
            self._stale = False
        return self._device.index_select(1, slots)


# Which keys are a row's neighbours, and how much each of them weighs.

UNIFORM, SOFTMAX = map(WEIGHTINGS.index, ("uniform", "softmax"))


def weigh(similarities: Tensor, settings: Settings) -> Tensor:
    """`similarities` [rows, keys] to weights that sum to 1, or to 0 with no neighbour."""
    keys = torch.arange(similarities.shape[1], device=similarities.device)
    near = (keys >= settings.first_key[:, None]) & (keys < settings.end_key[:, None])
    near &= similarities > settings.tau[:, None]

    crowded = near.sum(1) > settings.top_n
    if crowded.any():
        # Stable, because equal windows are common: the earlier key wins.
        order = (similarities * near)[crowded].argsort(dim=1, descending=True, stable=True)
        wanted = keys < settings.top_n[crowded, None]
        near[crowded] = torch.zeros_like(wanted).scatter_(1, order, wanted)

    weighting = settings.weighting[:, None]
    weights = torch.where(weighting == SOFTMAX, similarities.exp(), similarities)
    weights = weights.masked_fill(weighting == UNIFORM, 1) * near
    return weights / weights.sum(1, keepdim=True).clamp(min=torch.finfo(weights.dtype).tiny)


# The stored logits, in whichever form this device mixes best.

_CHUNK = 512  # keys at a time, to bound float32 copies of whole rows
_ALIGNMENT = 16  # entries; a GPU reads rows that start anywhere else one entry at a time


@dataclass(frozen=True)
class Values:
    """Hidden states with the head to put them through, or whole rows with none."""

    table: Tensor  # [keys, hidden] or [keys, vocab + spare], float16
    head: Head | None
    spare: int = 0

    @property
    def vocab(self) -> int:
        return self.table.shape[1] - self.spare if self.head is None else len(self.head.weight)

    def retrieve(self, weights: Tensor) -> Tensor:
        """`weights` [rows, keys] to retrieved logits [rows, vocab]."""
        mixed = weights.new_zeros(len(weights), self.table.shape[1])
        for used in weights.any(0).nonzero()[:, 0].split(_CHUNK):
            mixed.addmm_(weights[:, used], self.table[used].float())
        return self.finish(mixed)

    def finish(self, mixed: Tensor) -> Tensor:
        """Averages of the table's rows to logits [rows, vocab]."""
        # Weights sum to 1 and an uncapped head is affine, so mixing may come first.
        return mixed[:, : self.vocab] if self.head is None else self.head(mixed)


def padded(size: int) -> int:
    return size + -size % _ALIGNMENT


def takes_whole_rows(keys: int, head: Head, budget: int) -> bool:
    """If `budget` bytes allow, or if a soft cap demands it."""
    return head.cap is not None or keys * len(head.weight) * 2 <= budget


def prepare_values(states: Tensor, head: Head, budget: int) -> Values:
    vocab = len(head.weight)
    if not takes_whole_rows(len(states), head, budget):
        return Values(states, head)
    rows = torch.zeros(len(states), padded(vocab), dtype=torch.float16, device=states.device)
    for target, source in zip(rows.split(_CHUNK), states.split(_CHUNK), strict=True):
        target[:, :vocab] = head(source)
    return Values(rows, None, padded(vocab) - vocab)


# The model's logits and the retrieved ones, mixed.

LINEAR, DELTA, PROB_INTERP = map(MODES.index, ("linear", "delta", "prob_interp"))


def mix(logits: Tensor, retrieved: Tensor, alpha: Tensor, mode: Tensor) -> Tensor:
    """`logits` [rows, padded vocab] with `retrieved` [rows, vocab]; the others are [rows]."""
    vocab, alpha = retrieved.shape[1], alpha[:, None]
    own = logits[:, :vocab].float()
    mixed = torch.where(mode[:, None] == DELTA, 1 - alpha, 1) * own + alpha * retrieved
    if (rows := mode == PROB_INTERP).any():
        mixed[rows] = torch.logaddexp(
            (-alpha[rows]).log1p() + own[rows].log_softmax(1),
            alpha[rows].log() + retrieved[rows].log_softmax(1),
        )
    # What a grammar forbade stays forbidden. Padding ids are shut out too, since mixing
    # shifts every other logit and could leave them on top.
    result = torch.full_like(logits, -torch.inf)
    result[:, :vocab] = mixed.masked_fill(own == -torch.inf, -torch.inf)
    return result


# How often each store is asked for, and how often it has a neighbour.


class Tally:
    """It stays on the device, where a step adds to it without a sync."""

    def __init__(self, ranges: Mapping[str, range], device: torch.device) -> None:
        starts = [keys.start for keys in ranges.values()]
        self.first_keys = torch.tensor(starts, dtype=torch.int32, device=device)  # [stores]
        self.totals = torch.zeros(len(ranges), 2, dtype=torch.int64, device=device)  # asked, hit

    def add(self, settings: Settings, counts: Tensor) -> None:
        """`counts` [rows] holds each row's neighbours."""
        asked = (settings.first_key == self.first_keys[:, None]) & (settings.span > 0)
        self.totals.add_(torch.stack([asked, asked & (counts > 0)], 1).sum(2))


# Stores that share an embedder, as one matrix of keys.


@dataclass(frozen=True)
class Bank:
    embedder: Embedder
    keys: Tensor  # [keys, key_size]
    values: Values
    ranges: dict[str, range]  # each store's keys
    tally: Tally

    def search(self, windows: Tensor, settings: Settings) -> tuple[Tensor, Tensor]:
        """Similarities and weights, each [rows, keys], for `windows` [rows, window]."""
        ages = torch.arange(windows.shape[1], 0, -1, device=windows.device)
        queries = self.embedder(windows.masked_fill(ages > settings.span[:, None], NO_TOKEN))
        similarities = (queries.float() @ self.keys.float().T).clamp(max=1)
        return similarities, weigh(similarities, settings)

    def shape(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        """One step in plain torch, in place. Returns each row's number of neighbours."""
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


def open_bank(stores: dict[str, Store], embedder: Embedder, head: Head, budget: int) -> Bank:
    """Put `stores` where `head` is, with `budget` bytes for whole rows of logits."""
    device, ranges, start = head.weight.device, {}, 0
    for name, store in stores.items():
        keys = store.entries.keys
        sample = torch.linspace(0, len(keys) - 1, 8).long()
        again = embedder(store.entries.windows[sample].to(device)).float().cpu()
        if again.shape[1] != keys.shape[1] or not ((again * keys[sample]).sum(1) > 0.995).all():
            raise store.refusal(f"has keys that {store.manifest.embedder} no longer gives")
        ranges[name] = range(start, start := start + len(keys))
    keys = torch.cat([store.entries.keys for store in stores.values()]).to(device)
    states = torch.cat([store.entries.states for store in stores.values()]).to(device)
    keys = F.normalize(keys.float()).to(head.weight.dtype)
    return Bank(embedder, keys, prepare_values(states, head, budget), ranges, Tally(ranges, device))


# (logits, windows, packed settings) -> neighbours [rows]; changes the logits in place
Step = Callable[[Tensor, Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Library:
    """The loaded stores, and the step that serves each bank of them."""

    stores: dict[str, Store]
    banks: list[tuple[Bank, Step]]
    window: int  # the longest
    device: torch.device

    def totals(self) -> Tensor:
        """[stores, 2] int64: rows that asked, and those with a neighbour. A copy, with no sync."""
        totals = {
            name: row
            for bank, _ in self.banks
            for name, row in zip(bank.ranges, bank.tally.totals, strict=True)
        }
        return torch.stack([totals[name] for name in self.stores])


def read_request(args: Mapping[str, Any] | None, library: Library | None) -> Params | None:
    """A request's parameters, checked against the stores that are loaded."""
    stores = library.stores if library else {}
    params = read_params(args, stores)
    if params and params.store:
        refuse_unfit_mode(params, stores[params.store].manifest.values)
    return params


class Shaper:
    def __init__(self, library: Library, slots: int) -> None:
        self.library = library
        self.tables = [SlotTable(slots, library.device) for _ in library.banks]

    def admit(self, slot: int, params: Params | None) -> None:
        """Replace whatever the slot's last request asked for."""
        for (bank, _), table in zip(self.library.banks, self.tables, strict=True):
            if params and params.store and params.store in bank.ranges:
                span = self.library.stores[params.store].manifest.window
                table.write(slot, params, span, bank.ranges[params.store])
            else:
                table.clear(slot)

    def wants(self, slots: np.ndarray) -> bool:
        """Whether any of these slots is shaped. It reads host memory only."""
        return any(table.any_in_use(slots) for table in self.tables)

    def shape(self, logits: Tensor, windows: Tensor, slots: Tensor, present: np.ndarray) -> Tensor:
        """Shape `logits` [rows, vocab] in place, and return each row's number of neighbours.

        `windows` [rows, window] ends with each row's latest token and `slots` [rows] names its
        request. `present` holds the same slots on the host, in any order.
        """
        counts = [
            step(logits, windows, table.gather(slots))
            for (_, step), table in zip(self.library.banks, self.tables, strict=True)
            if table.any_in_use(present)
        ]
        return sum(counts[1:], counts[0]) if counts else torch.zeros_like(slots)
