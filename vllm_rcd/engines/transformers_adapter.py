"""The adapter for Transformers' `generate`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.engines.config import name_stores
from vllm_rcd.models import lasting_name
from vllm_rcd.params import read_params
from vllm_rcd.shaping.loading import load_library
from vllm_rcd.shaping.shaper import Shaper
from vllm_rcd.stores.head import head_of
from vllm_rcd.windows.text import NO_TOKEN

_USUAL_ROWS = 32  # larger batches work too, this many at a time


class TransformersProcessor:
    """Stores, loaded once for a Transformers model.

    >>> rcd = TransformersProcessor(model, tokenizer, stores={"truthful": "store"})
    >>> rows = rcd.for_batch([{"rcd_store": "truthful"}, {}], inputs.attention_mask)
    >>> model.generate(**inputs, logits_processor=[rows])
    """

    def __init__(
        self, model: Any, tokenizer: Any, stores: Mapping[str, str | os.PathLike[str]]
    ) -> None:
        if not (paths := name_stores(stores)):
            raise InputError("`stores` is empty: give at least one name and path")
        weight, name = head_of(model).weight.detach(), lasting_name(model.name_or_path)
        self._library = load_library(paths, tokenizer, weight, weight.device, _USUAL_ROWS, name)

    def for_batch(
        self, requests: Sequence[Mapping[str, Any] | None], attention_mask: Tensor | None = None
    ) -> "BatchProcessor":
        """A logits processor for one `generate` call, from each prompt's `rcd_*` parameters.

        `attention_mask` keeps left padding out of the windows.
        """
        shaper = Shaper(self._library, len(requests))
        for slot, request in enumerate(requests):
            shaper.admit(slot, read_params(request, self._library.stores))
        return BatchProcessor(shaper, len(requests), attention_mask)


class BatchProcessor:
    def __init__(self, shaper: Shaper, prompts: int, attention_mask: Tensor | None) -> None:
        self.shaper, self.present = shaper, np.arange(prompts)
        mask = torch.ones(prompts, 1) if attention_mask is None else attention_mask
        if len(mask) != prompts:
            raise InputError(f"{prompts} requests, but {len(mask)} rows in the attention mask")
        self.padding = (mask.cumsum(1) == 0).sum(1).to(shaper.library.device)  # [prompts]
        self.neighbours: list[Tensor] = []  # [rows] for each step

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        if not self.shaper.wants(self.present):
            return scores
        # A copy, since Transformers reports the tensor that it passes as the model's raw logits.
        shaped = scores.to(self.padding.device, torch.float32, copy=True)
        self.neighbours.append(self.shaper.shape(shaped, *self.rows(input_ids), self.present))
        return shaped.to(scores.device)

    def rows(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        """Windows [rows, window] and slots [rows]. Beams and samples share their prompt's slot."""
        (rows, length), size = input_ids.shape, self.shaper.library.window
        if rows % len(self.present):
            raise InputError(f"{len(self.present)} requests, but {rows} rows in the batch")
        device = self.padding.device
        slots = torch.arange(rows, device=device) // (rows // len(self.present))
        windows = F.pad(input_ids[:, -size:].to(device), (max(size - length, 0), 0))
        places = torch.arange(length - size, length, device=device)
        return windows.masked_fill(places < self.padding[slots, None], NO_TOKEN), slots
