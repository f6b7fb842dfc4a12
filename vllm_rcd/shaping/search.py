"""Which keys are a row's neighbours, and how much each of them weighs."""

import torch
from torch import Tensor

from vllm_rcd.params import WEIGHTINGS
from vllm_rcd.shaping.settings import Settings

UNIFORM, SOFTMAX = map(WEIGHTINGS.index, ("uniform", "softmax"))


def weigh(similarities: Tensor, settings: Settings) -> Tensor:
    """`similarities` [rows, keys] to weights that sum to 1, or to 0 with no neighbour."""
    keys = torch.arange(similarities.shape[1], device=similarities.device)
    near = (keys >= settings.first_key[:, None]) & (keys < settings.end_key[:, None])
    near &= similarities > settings.tau[:, None]

    crowded = near.sum(1) > settings.top_n
    if crowded.any():
        # Stable, because equal windows are common: the earlier key wins.
        order = (similarities * near)[crowded].argsort(dim=1, descending=True, stable=True)
        wanted = keys < settings.top_n[crowded, None]
        near[crowded] = torch.zeros_like(wanted).scatter_(1, order, wanted)

    weighting = settings.weighting[:, None]
    weights = torch.where(weighting == SOFTMAX, similarities.exp(), similarities)
    weights = weights.masked_fill(weighting == UNIFORM, 1) * near
    return weights / weights.sum(1, keepdim=True).clamp(min=torch.finfo(weights.dtype).tiny)
