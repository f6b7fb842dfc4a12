"""The adapter for vLLM's V2 runner, which keeps tokens where the device can read them."""

from typing import Any

import torch
from torch import Tensor

from vllm_rcd.engines.vllm_processor import RCDLogitsProcessor
from vllm_rcd.engines.vllm_worker import follower_of, open_engine_guard, open_shaper, params_of
from vllm_rcd.guarding.guard import Texts
from vllm_rcd.windows.spelling import NO_TOKEN


class V2Adapter:
    def __init__(self, vllm_config: Any, req_states: Any) -> None:
        self.history, self.prompt_lengths = req_states.all_token_ids, req_states.prompt_len
        self.shaper = open_shaper(vllm_config, req_states.device, req_states.max_num_reqs)
        self.guard = open_engine_guard(vllm_config, req_states.device, req_states.max_num_reqs)
        window = self.shaper.library.window if self.shaper else 0
        self.ages = torch.arange(window, device=req_states.device).flip(0)  # 0 is the latest
        self.waiting: dict[int, Any] = {}  # sampling parameters, by slot

    def add_request(self, req_idx: int, sampling_params: Any) -> bool:
        self.waiting.pop(req_idx, None)
        if self.guard and (sampling_params.extra_args or {}).get("rcd_guard") is not None:
            # Rules take time to compile, which is free once the device is busy with the model.
            self.waiting[req_idx] = sampling_params
            return True
        return self._admit(req_idx, sampling_params)

    def apply_staged_writes(self) -> None:
        """Settings are sent by the first step that needs them."""

    def apply(self, logits: Tensor, ctx: Any) -> Tensor:
        while self.waiting:
            self._admit(*self.waiting.popitem())
        if self.shaper and self.shaper.wants(ctx.idx_mapping_np):
            slots = ctx.expanded_idx_mapping
            self.shaper.shape(logits, self._windows(ctx), slots, ctx.idx_mapping_np)
        if self.guard and self.guard.wants(ctx.idx_mapping_np):
            rows = ctx.expanded_idx_mapping, ctx.pos, ctx.expanded_local_pos, ctx.input_ids
            self.guard.apply(logits, Texts(self.history.gpu, self.prompt_lengths.gpu, *rows))
        return logits

    def _admit(self, slot: int, sampling_params: Any) -> bool:
        params = params_of(self.shaper, sampling_params)
        if self.shaper:
            self.shaper.admit(slot, params)
        if self.guard:
            self.guard.admit(slot, follower_of(self.guard, params, sampling_params))
        return params is not None

    def _windows(self, ctx: Any) -> Tensor:
        history = self.history.gpu  # [slots, max_model_len], in host memory: read windows only
        places = ctx.pos[:, None] - self.ages  # [rows, window]
        slots = ctx.expanded_idx_mapping[:, None]
        windows = history[slots, places.clamp(0, history.shape[1] - 1)]
        if len(ctx.pos) > len(ctx.idx_mapping_np):
            # Speculative decoding: a row's latest tokens are drafts, fed to the rows before it.
            rows = torch.arange(len(ctx.pos), device=places.device)[:, None] - self.ages
            drafted = self.ages < ctx.expanded_local_pos[:, None]
            windows = torch.where(drafted, ctx.input_ids[rows.clamp(min=0)], windows)
        return windows.masked_fill_(places < 0, NO_TOKEN)


RCDLogitsProcessor.register(V2Adapter)
