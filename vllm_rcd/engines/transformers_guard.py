"""The guards of one `generate` call, whose rows may be padded, and reordered by beam search."""

import torch
from torch import Tensor

from vllm_rcd.guarding.cursor import Follower
from vllm_rcd.guarding.guard import Guard, Texts
from vllm_rcd.guarding.loading import open_guard
from vllm_rcd.guarding.program import Program
from vllm_rcd.windows.text import NO_TOKEN


class BatchGuard:
    def __init__(self, programs: list[Program | None], padding: Tensor) -> None:
        """`padding` [prompts] counts the tokens before each prompt."""
        self._programs, self._padding = programs, padding
        self._guard: Guard | None = None

    def __call__(self, input_ids: Tensor, logits: Tensor) -> None:
        rows, length = input_ids.shape
        # Only the first call shows where the prompts end, and how many rows each has.
        guard = self._guard = self._guard or self._open(input_ids)
        places = torch.arange(length, device=input_ids.device)
        history = input_ids.masked_fill(places < self._padding[:, None], NO_TOKEN).int()
        guard.reorder(self._parents(history))
        self._history = history
        slots = torch.arange(rows, dtype=torch.int32, device=history.device)
        lasts = torch.full_like(slots, length - 1, dtype=torch.int64)
        no_drafts = torch.zeros_like(slots)
        guard.apply(logits, Texts(history, self._starts, slots, lasts, no_drafts, no_drafts))

    def _open(self, prompts: Tensor) -> Guard:
        (rows, length), device = prompts.shape, prompts.device
        each = rows // len(self._programs)
        self._padding = self._padding.to(device).clamp(max=length).repeat_interleave(each)
        self._starts = torch.full((rows,), length, dtype=torch.int32, device=device)
        self._history = prompts.int()
        guard = open_guard(next(filter(None, self._programs)).vocabulary, rows, device)
        for row in range(rows):
            if program := self._programs[row // each]:
                guard.admit(row, Follower(program))
        return guard

    def _parents(self, history: Tensor) -> Tensor:
        """For each row, a row of the same prompt in the last call that it continues, or -1."""
        prompts, length = len(self._programs), min(history.shape[1], self._history.shape[1])
        now, before = (
            each[:, :length].unflatten(0, (prompts, -1)) for each in (history, self._history)
        )
        same = (now[:, :, None] == before[:, None]).all(3)  # [prompts, each, each]
        rows = torch.arange(len(history), device=history.device).view(prompts, 1, -1)
        return torch.where(same, rows, -1).amax(2).flatten()
