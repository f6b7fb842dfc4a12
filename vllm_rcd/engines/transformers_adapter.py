"""Stores and guards as a logits processor for Transformers' `generate`."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.engines.config import store_paths
from vllm_rcd.engines.loading import load_library, open_guard
from vllm_rcd.guarding.guard import Guard, Texts
from vllm_rcd.guarding.rules import Rules
from vllm_rcd.guarding.turns import Turns
from vllm_rcd.models import lasting_name
from vllm_rcd.shaping import Library, Shaper, read_request
from vllm_rcd.stores.store import head_of
from vllm_rcd.stores.weights import sample_model
from vllm_rcd.windows.spelling import NO_TOKEN

_USUAL_ROWS = 32  # larger batches work too, this many rows at a time


class TransformersProcessor:
    """Stores and guards for a Transformers model. A guard needs no store.

    >>> rcd = TransformersProcessor(model, tokenizer, stores={"truthful": "store"})
    >>> rows = rcd.for_batch([{"rcd_store": "truthful"}, {}], attention_mask=inputs.attention_mask)
    >>> model.generate(**inputs, logits_processor=[rows])
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        *,
        stores: Mapping[str, str | os.PathLike[str]] | None = None,
    ) -> None:
        self._model, self._tokenizer = model, tokenizer
        paths = store_paths({} if stores is None else stores)
        self._library = library_for(model, tokenizer, paths) if paths else None

    def for_batch(
        self, requests: Sequence[Mapping[str, Any] | None], *, attention_mask: Tensor | None = None
    ) -> "BatchProcessor":
        """Return a logits processor for one `generate` call, from each prompt's `rcd_*` parameters.

        `attention_mask` tells which tokens are left padding. The result is a callable; its
        attributes are private.
        """
        shaper = Shaper(self._library, len(requests)) if self._library else None
        guards = []
        for slot, request in enumerate(requests):
            params = read_request(request, self._library)
            guards.append(params.guard if params else None)
            if shaper:
                shaper.admit(slot, params)
        return BatchProcessor(shaper, guards, self._turns if any(guards) else None, attention_mask)

    @cached_property
    def _turns(self) -> Turns:
        configs = self._model.config.get_text_config(), self._model.generation_config
        ends = [getattr(config, "eos_token_id", None) for config in configs]
        return Turns(self._tokenizer, ends)


def library_for(model: Any, tokenizer: Any, paths: Mapping[str, Path]) -> Library:
    """Load stores for a Transformers model, on the device of its output head."""
    weight, name = head_of(model).weight.detach(), lasting_name(model.name_or_path)
    return load_library(
        paths, tokenizer, weight, weight.device, _USUAL_ROWS, name, layers=sample_model(model)
    )


class BatchProcessor:
    """The logits processor of one `generate` call."""

    def __init__(
        self,
        shaper: Shaper | None,
        guards: list[Rules | None],
        turns: Turns | None,
        attention_mask: Tensor | None,
    ) -> None:
        prompts = len(guards)
        self.shaper, self.present = shaper, np.arange(prompts)
        mask = torch.ones(prompts, 1) if attention_mask is None else attention_mask
        if len(mask) != prompts:
            raise InputError(f"{prompts} requests, but {len(mask)} rows in the attention mask")
        padding = (mask.cumsum(1) == 0).sum(1)  # [prompts]: tokens before each prompt
        self.padding = padding.to(shaper.library.device) if shaper else padding
        self.guard = _BatchGuard(guards, turns, padding) if turns else None
        self.neighbours: list[Tensor] = []  # [rows] for each step

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        shaper = self.shaper if self.shaper and self.shaper.wants(self.present) else None
        if not shaper and not self.guard:
            return scores
        if len(scores) % len(self.present):
            raise InputError(f"{len(self.present)} requests, but {len(scores)} rows in the batch")
        # A copy, since Transformers reports the tensor that it passes as the model's raw logits.
        device = shaper.library.device if shaper else scores.device
        shaped = scores.to(device, torch.float32, copy=True)
        if shaper:
            windows, slots = self.windows(input_ids, shaper.library.window)
            self.neighbours.append(shaper.shape(shaped, windows, slots, self.present))
        if self.guard:
            self.guard(input_ids.to(device), shaped)
        return shaped.to(scores.device)

    def windows(self, input_ids: Tensor, size: int) -> tuple[Tensor, Tensor]:
        """Return windows [rows, size] and slots [rows]. A prompt's beams share its slot."""
        (rows, length), device = input_ids.shape, self.padding.device
        slots = torch.arange(rows, device=device) // (rows // len(self.present))
        windows = F.pad(input_ids[:, -size:].to(device), (max(size - length, 0), 0))
        positions = torch.arange(length - size, length, device=device)
        return windows.masked_fill(positions < self.padding[slots, None], NO_TOKEN), slots


class _BatchGuard:
    """The guards of one `generate` call. Its rows may be padded, and reordered by beam search."""

    def __init__(self, guards: list[Rules | None], turns: Turns, padding: Tensor) -> None:
        self._rules, self._turns, self._padding = guards, turns, padding
        self._guard: Guard | None = None

    def __call__(self, input_ids: Tensor, logits: Tensor) -> None:
        rows, length = input_ids.shape
        # Only the first call shows where the prompts end, and how many rows each has.
        guard = self._guard = self._guard or self._open(input_ids)
        history = self._without_padding(input_ids)
        guard.reorder(self._parents(history))
        self._history = history
        slots = torch.arange(rows, dtype=torch.int32, device=history.device)
        lasts = torch.full_like(slots, length - 1, dtype=torch.int64)
        no_drafts = torch.zeros_like(slots)
        guard.apply(logits, Texts(history, self._starts, slots, lasts, no_drafts, no_drafts))

    def _open(self, prompts: Tensor) -> Guard:
        (rows, length), device = prompts.shape, prompts.device
        beams = rows // len(self._rules)
        self._padding = self._padding.to(device).clamp(max=length).repeat_interleave(beams)
        self._starts = torch.full((rows,), length, dtype=torch.int32, device=device)
        self._history = prompts.int()
        guard = open_guard(self._turns.vocabulary, rows, device)
        # Rules for the answer read the prompt, once. Other rules never wait for the device.
        reads = any(rules and rules.in_answer for rules in self._rules)
        tokens = self._without_padding(prompts).tolist() if reads else [[]] * rows
        for row in range(rows):
            if rules := self._rules[row // beams]:
                guard.admit(row, self._turns.follower(rules, tokens[row]))
        return guard

    def _without_padding(self, input_ids: Tensor) -> Tensor:
        positions = torch.arange(input_ids.shape[1], device=input_ids.device)
        return input_ids.masked_fill(positions < self._padding[:, None], NO_TOKEN).int()

    def _parents(self, history: Tensor) -> Tensor:
        """Return the row of the last call that each row extends, within its prompt, or -1."""
        prompts, length = len(self._rules), min(history.shape[1], self._history.shape[1])
        now, before = (
            each[:, :length].unflatten(0, (prompts, -1)) for each in (history, self._history)
        )
        same = (now[:, :, None] == before[:, None]).all(3)  # [prompts, beams, beams]
        rows = torch.arange(len(history), device=history.device).view(prompts, 1, -1)
        return torch.where(same, rows, -1).amax(2).flatten()
