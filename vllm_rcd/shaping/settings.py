"""Requests' parameters as flat tensors, so that one step serves them all."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.params import MODES, WEIGHTINGS, Params


class Settings(NamedTuple):
    """Each is [rows]. A row whose span is 0 is left alone."""

    span: Tensor  # the store's window
    first_key: Tensor
    end_key: Tensor
    top_n: Tensor
    mode: Tensor
    weighting: Tensor
    alpha: Tensor
    tau: Tensor

    @classmethod
    def unpack(cls, packed: Tensor) -> "Settings":
        """Views of `packed` [fields, rows] int32, whose last two fields are floats."""
        return cls(*packed[:-2], *packed[-2:].view(torch.float32))


FIELDS = len(Settings._fields)


class SlotTable:
    """Every slot's settings. The host holds the truth and sends it when it has changed."""

    def __init__(self, slots: int, device: torch.device) -> None:
        self._host = np.zeros((FIELDS, slots), np.int32)
        self._device = torch.zeros(FIELDS, slots, dtype=torch.int32, device=device)
        self._stale = False

    def write(self, slot: int, params: Params, span: int, keys: range) -> None:
        top_n = min(params.top_n or len(keys), len(keys))
        choices = MODES.index(params.mode), WEIGHTINGS.index(params.weighting)
        self._host[:-2, slot] = span, keys.start, keys.stop, top_n, *choices
        self._host[-2:, slot] = np.array([params.alpha, params.tau], np.float32).view(np.int32)
        self._stale = True

    def clear(self, slot: int) -> None:
        self._stale |= bool(self._host[0, slot])
        self._host[:, slot] = 0

    def any_in_use(self, slots: np.ndarray) -> bool:
        return bool(self._host[0, slots].any())

    def gather(self, slots: Tensor) -> Tensor:
        """[fields, rows] for `slots` [rows]."""
        if self._stale:
            source = torch.from_numpy(self._host)
            # A fresh pinned copy: the last upload may not have left its buffer yet.
            source = source.pin_memory() if self._device.is_cuda else source
            self._device.copy_(source, non_blocking=source.is_pinned())
            self._stale = False
        return self._device.index_select(1, slots)
