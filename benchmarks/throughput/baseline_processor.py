"""The baseline as a logits processor of either runner, for requests that give `baseline_tau`."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from vllm.utils.gpu_sync_debug import gpu_sync_allowed

from vllm_rcd.engines.vllm_processor import RCDLogitsProcessor
from vllm_rcd.models import load_embedder, load_tokenizer
from vllm_rcd.stores.manifest import DEFAULT_WINDOW
from vllm_rcd.stores.store import load_store
from vllm_rcd.stores.weights import read_head_weight

from .baseline import Baseline


class BaselineProcessor(*RCDLogitsProcessor.__bases__):  # the interfaces that this vLLM has
    def __init__(self, config: Any, *rest: Any) -> None:
        self.states = rest[0] if len(rest) == 1 else None  # V2's
        device = self.states.device if self.states else rest[0]
        store = load_store(Path(config.additional_config["rcd"]["stores"]["s"]))
        tokenizer = load_tokenizer(config.model_config.tokenizer)
        head = read_head_weight(config.model_config.model)[: len(tokenizer)]
        head = head.to(device, torch.float16 if device.type == "cuda" else torch.float32)
        sentences, entries = load_embedder(store.manifest.embedder, device), store.entries
        self.baseline = Baseline(tokenizer, sentences, entries.keys, entries.states, head)
        self.requests: dict[int, Any] = {}  # by V2's slot, or V1's row
        self.steps = self.hits = 0

    def is_argmax_invariant(self) -> bool:
        return False

    def add_request(self, req_idx: int, sampling_params: Any) -> bool:
        self.requests.pop(req_idx, None)
        if request := _request(sampling_params, None, None):
            self.requests[req_idx] = request
        return request is not None

    def update_state(self, batch_update: Any) -> None:
        from vllm.v1.sample.logits_processor.builtin import process_dict_updates

        process_dict_updates(self.requests, batch_update, _request)

    def apply(self, logits: Tensor, ctx: Any = None) -> Tensor:
        if not self.requests:
            return logits
        with gpu_sync_allowed():
            for row, seat in enumerate(ctx.idx_mapping_np.tolist() if ctx else range(len(logits))):
                if seat in self.requests:
                    tau, prompt, output = self.requests[seat]
                    if ctx:
                        end = int(ctx.pos[row]) + 1
                        history = self.states.all_token_ids.gpu
                        window = history[seat, max(end - DEFAULT_WINDOW, 0) : end].tolist()
                    else:
                        window = (prompt + output)[-DEFAULT_WINDOW:]
                    self.hits += self.baseline.shape(logits[row], window, tau) > 0
                    self.steps += 1
        return logits


def _request(sampling_params: Any, prompt: Any, output: Any) -> tuple | None:
    tau = (sampling_params.extra_args or {}).get("baseline_tau")
    return None if tau is None else (tau, prompt, output)
