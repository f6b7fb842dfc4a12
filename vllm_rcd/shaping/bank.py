"""Stores that share an embedder, as one matrix of keys."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from vllm_rcd.embedding.embedder import Embedder
from vllm_rcd.shaping.mix import mix
from vllm_rcd.shaping.search import weigh
from vllm_rcd.shaping.settings import Settings
from vllm_rcd.shaping.tally import Tally
from vllm_rcd.shaping.values import Values, prepare_values
from vllm_rcd.stores.head import Head
from vllm_rcd.stores.store import Store
from vllm_rcd.windows.text import NO_TOKEN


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
