"""The model's logits and the retrieved ones, mixed."""

import torch
from torch import Tensor

from vllm_rcd.params import MODES

LINEAR, DELTA, PROB_INTERP = map(MODES.index, ("linear", "delta", "prob_interp"))


def mix(logits: Tensor, retrieved: Tensor, alpha: Tensor, mode: Tensor) -> Tensor:
    """`logits` [rows, padded vocab] with `retrieved` [rows, vocab]; the others are [rows]."""
    vocab, alpha = retrieved.shape[1], alpha[:, None]
    own = logits[:, :vocab].float()
    mixed = torch.where(mode[:, None] == DELTA, 1 - alpha, 1) * own + alpha * retrieved
    if (rows := mode == PROB_INTERP).any():
        mixed[rows] = torch.logaddexp(
            (-alpha[rows]).log1p() + own[rows].log_softmax(1),
            alpha[rows].log() + retrieved[rows].log_softmax(1),
        )
    # What a grammar forbade stays forbidden. Padding ids are shut out too, since mixing
    # shifts every other logit and could leave them on top.
    result = torch.full_like(logits, -torch.inf)
    result[:, :vocab] = mixed.masked_fill(own == -torch.inf, -torch.inf)
    return result
