"""The adapter for vLLM's V2 runner, which keeps each request's tokens where the device reads them.

vLLM calls `add_request` when a request gets a slot, and `apply` once in each decoding step.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from vllm.v1.worker.gpu.sample.logits_processor.interface import LogitsProcessor

from vllm_rcd.engines.vllm_worker import Adapter
from vllm_rcd.guarding.guard import Texts
from vllm_rcd.params import packed_guard
from vllm_rcd.windows.spelling import NO_TOKEN


class V2Adapter(Adapter, LogitsProcessor):
    def __init__(self, vllm_config: Any, req_states: Any) -> None:
        super().__init__(vllm_config, req_states.device, req_states.max_num_reqs)
        self.history, self.prompt_lengths = req_states.all_token_ids, req_states.prompt_len
        window = self.shaper.library.window if self.shaper else 0
        self.ages = torch.arange(window, device=req_states.device).flip(0)  # 0 is the latest token
        # The sampling parameters and the prompt of each new guarded request, by slot.
        self.waiting: dict[int, tuple[Any, Sequence[int]]] = {}
        self.arriving = _watch_arrivals(self.history)

    def add_request(self, req_idx: int, sampling_params: Any) -> bool:
        """Return whether the request's logits may be changed."""
        self.waiting.pop(req_idx, None)
        args = sampling_params.extra_args or {}
        if self.guard and (table := packed_guard(args)) and self.guard.admit_packed(req_idx, table):
            if self.shaper:
                self.shaper.admit(req_idx, self.params_of(args | {"rcd_guard": None}))
            return True
        if self.guard and args.get("rcd_guard") is not None:
            # Compile the rules in `apply`, where that overlaps with the model's forward pass.
            prompt = self.arriving.pop(req_idx, ())[: self.prompt_lengths.np[req_idx]]
            self.waiting[req_idx] = sampling_params, prompt
            return True
        params, follower = self.read(sampling_params)
        self.admit(req_idx, params, follower)
        return params is not None

    def apply(self, logits: Tensor, ctx: Any) -> Tensor:
        """Shape and then guard `logits` [rows, vocab] in place. Each draft token adds a row."""
        while self.waiting:
            slot, request = self.waiting.popitem()
            self.admit(slot, *self.read(*request))
        slots = ctx.expanded_idx_mapping  # [rows]
        if self.shaper and self.shaper.wants(ctx.idx_mapping_np):
            self.shaper.shape(logits, self._windows(ctx), slots, ctx.idx_mapping_np)
        if self.guard and self.guard.wants(ctx.idx_mapping_np):
            rows = slots, ctx.pos, ctx.expanded_local_pos, ctx.input_ids
            self.guard.apply(logits, Texts(self.history.gpu, self.prompt_lengths.gpu, *rows))
        return logits

    def _windows(self, ctx: Any) -> Tensor:
        """Return each row's latest tokens, [rows, window]."""
        history = self.history.gpu  # [slots, max_model_len]; in host memory, so read little of it
        positions = ctx.pos[:, None] - self.ages  # [rows, window]
        slots = ctx.expanded_idx_mapping[:, None]
        windows = history[slots, positions.clamp(0, history.shape[1] - 1)]
        if len(ctx.pos) > len(ctx.idx_mapping_np):
            # Speculative decoding: a row's latest tokens are drafts, the inputs of earlier rows.
            rows = torch.arange(len(ctx.pos), device=positions.device)[:, None] - self.ages
            is_draft = self.ages < ctx.expanded_local_pos[:, None]
            windows = torch.where(is_draft, ctx.input_ids[rows.clamp(min=0)], windows)
        return windows.masked_fill_(positions < 0, NO_TOKEN)


def _watch_arrivals(history: Any) -> dict[int, Sequence[int]]:
    """Return a dict that holds the tokens of the request that arrived last, under its slot.

    vLLM hands them to `history` just before `add_request`. Reading them back would need a sync.
    """
    arriving: dict[int, Sequence[int]] = {}
    stage_write = history.stage_write

    def remember_and_write(index: int, start: int, tokens: Sequence[int]) -> None:
        if start == 0:
            arriving.clear()
            arriving[index] = tokens
        stage_write(index, start, tokens)

    history.stage_write = remember_and_write
    return arriving
