"""What an engine's adapter talks to: admit a request to a slot, then guard each step."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.guarding.cursor import Cursor, Follower
from vllm_rcd.guarding.limits import TAIL_BYTES
from vllm_rcd.guarding.steering import steer
from vllm_rcd.guarding.vocabulary import Vocabulary


class Texts(NamedTuple):
    """Each row's tokens so far. A request's rows follow one another, one more for each draft."""

    history: Tensor  # [slots, length]
    prompt_lengths: Tensor  # [slots]
    slots: Tensor  # [rows]
    lasts: Tensor  # [rows] the place of the row's latest token
    drafted: Tensor  # [rows] how many of its latest tokens are drafts, and not in `history`
    latest: Tensor  # [rows] its latest token


class Guard:
    """The host path, which reads the tokens and the logits where it needs them."""

    def __init__(self, vocabulary: Vocabulary, slots: int) -> None:
        self.vocabulary = vocabulary
        self.followers: dict[int, Follower] = {}
        self._in_use = np.zeros(slots, bool)

    @property
    def nbytes(self) -> int:
        """What it holds on the logits' device."""
        return 0

    def admit(self, slot: int, follower: Follower | None) -> None:
        """Replace whatever the slot's last request asked for."""
        self.followers.pop(slot, None)
        if follower:
            self.followers[slot] = follower
        self._in_use[slot] = follower is not None

    def wants(self, slots: np.ndarray) -> bool:
        """Whether any of these slots is guarded. It reads host memory only."""
        return bool(self._in_use[slots].any())

    def reorder(self, parents: Tensor) -> None:
        """Each slot goes on from the tokens of slot `parents` [slots], or from others if -1."""

    def apply(self, logits: Tensor, texts: Texts) -> None:
        """Guard `logits` [rows, padded vocab] in place."""
        starts, latest = texts.prompt_lengths.tolist(), texts.latest.tolist()
        rows = zip(texts.slots.tolist(), texts.lasts.tolist(), texts.drafted.tolist(), strict=True)
        for row, (slot, last, drafted) in enumerate(rows):
            # A chunk of the prompt samples nothing.
            if slot in self.followers and (end := last + 1 - drafted) >= (start := starts[slot]):
                prompt = texts.history[slot, max(start - TAIL_BYTES, 0) : start].tolist()
                output = texts.history[slot, start:end].tolist()
                drafts = latest[row + 1 - drafted : row + 1]
                self._steer(logits[row], slot, self.followers[slot].cursor(prompt, output, drafts))

    def apply_at(self, logits: Tensor, cursors: Mapping[int, Cursor]) -> None:
        """For an engine whose tokens are on the host, and whose rows are their own slots."""
        for row, cursor in cursors.items():
            self._steer(logits[row], row, cursor)

    def _steer(self, logits: Tensor, slot: int, cursor: Cursor) -> None:
        row = logits.detach().to("cpu", torch.float32)
        steer(row.numpy(), self.followers[slot], cursor)
        if row.data_ptr() != logits.data_ptr():
            logits.copy_(row)
