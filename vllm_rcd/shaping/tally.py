"""How often each store is asked for, and how often it has a neighbour."""

from collections.abc import Mapping

import torch
from torch import Tensor

from vllm_rcd.shaping.settings import Settings


class Tally:
    """It stays on the device, where a step adds to it without a sync."""

    def __init__(self, ranges: Mapping[str, range], device: torch.device) -> None:
        starts = [keys.start for keys in ranges.values()]
        self.first_keys = torch.tensor(starts, dtype=torch.int32, device=device)  # [stores]
        self.totals = torch.zeros(len(ranges), 2, dtype=torch.int64, device=device)  # asked, hit

    def add(self, settings: Settings, counts: Tensor) -> None:
        """`counts` [rows] holds each row's neighbours."""
        asked = (settings.first_key == self.first_keys[:, None]) & (settings.span > 0)
        self.totals.add_(torch.stack([asked, asked & (counts > 0)], 1).sum(2))
