"""The stored logits, in whichever form this device mixes best."""

from dataclasses import dataclass

import torch
from torch import Tensor

from vllm_rcd.stores.head import Head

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
