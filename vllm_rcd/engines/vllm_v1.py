"""The adapter for vLLM's V1 runner, which keeps tokens in Python lists and moves rows around.

In each decoding step, vLLM calls `update_state` with the rows that changed, and then `apply`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from vllm.v1.sample.logits_processor import LogitsProcessor, MoveDirectionality

from vllm_rcd.engines.vllm_worker import Adapter
from vllm_rcd.guarding.guard import Follower
from vllm_rcd.params import Params
from vllm_rcd.windows.spelling import NO_TOKEN


@dataclass(frozen=True)
class _Request:
    params: Params
    follower: Follower | None
    prompt: list[int]
    output: list[int]  # the engine's own list, to which it appends

    def window(self, size: int) -> list[int]:
        return ([NO_TOKEN] * size + self.prompt[-size:] + self.output[-size:])[-size:]


class V1Adapter(Adapter, LogitsProcessor):
    def __init__(self, vllm_config: Any, device: torch.device, is_pin_memory: bool) -> None:
        slots = vllm_config.scheduler_config.max_num_seqs
        super().__init__(vllm_config, device, slots)
        self.slots = torch.arange(slots, device=device)  # a row's slot is its own number
        self.pinned = is_pin_memory
        self.requests: dict[int, _Request] = {}  # by row; only those with a store or a guard

    def is_argmax_invariant(self) -> bool:
        return False

    def update_state(self, batch_update: Any) -> None:
        if batch_update is None:
            return
        for row in batch_update.removed:
            self._put(row, None)
        for row, sampling_params, prompt, output in batch_update.added:
            params, follower = self.read(sampling_params, prompt or [])
            self._put(row, _Request(params, follower, prompt or [], output) if params else None)
        for source, target, direction in batch_update.moved:
            displaced = self.requests.get(target)
            self._put(target, self.requests.get(source))
            self._put(source, displaced if direction == MoveDirectionality.SWAP else None)

    def apply(self, logits: Tensor) -> Tensor:
        """Shape and then guard `logits` [rows, vocab] in place."""
        rows = len(logits)
        present = np.array([row for row in self.requests if row < rows], int)
        if self.shaper and self.shaper.wants(present):
            size = self.shaper.library.window
            windows = torch.full((rows, size), NO_TOKEN, pin_memory=self.pinned)
            windows.numpy()[present] = [self.requests[row].window(size) for row in present]
            windows = windows.to(logits.device, non_blocking=True)
            self.shaper.shape(logits, windows, self.slots[:rows], present)
        if self.guard and self.guard.wants(present):
            cursors = {
                row: request.follower.cursor(request.prompt, request.output)
                for row, request in self.requests.items()
                if request.follower and row < rows
            }
            self.guard.apply_at(logits, cursors)
        return logits

    def _put(self, row: int, request: _Request | None) -> None:
        if request:
            self.requests[row] = request
            self.admit(row, request.params, request.follower)
        else:
            self.requests.pop(row, None)
            self.admit(row, None, None)
