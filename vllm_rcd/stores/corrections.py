"""Values that say how the logits should have differed, in place of what they were.

A correction raises the token that came next in a right answer, and lowers those that the model
expected; in a wrong answer it does the opposite. It is kept as the hidden state that the head turns
into nearly those logits, so serving cannot tell it from any other value.
"""

import torch
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.stores.forcing import Example
from vllm_rcd.stores.head import Head

# In logits, for a token that the model did not expect at all. On TruthfulQA, twice as much made the
# right answers less likely.
_STRENGTH = 12.0
_RIDGE = 1e-3
_ROWS = 8192  # of the head at a time, in float32
_KEYS = 128


class Corrector:
    @torch.no_grad()
    def __init__(self, head: Head) -> None:
        if head.bias is not None and head.bias.any():
            raise InputError("corrections need an output head with no bias, which they cannot undo")
        self.head = head
        blocks = head.weight.split(_ROWS)
        gram = torch.zeros(blocks[0].shape[1], blocks[0].shape[1], device=head.weight.device)
        for rows in blocks:
            gram.addmm_(rows.float().T, rows.float())
        gram.diagonal().add_(_RIDGE * gram.diagonal().mean())
        # By least squares, `row @ inverse` is the state that moves that row's logit alone.
        self.inverse = torch.linalg.inv(gram.double()).float()
        reach = torch.cat([(rows.float() @ self.inverse * rows).sum(1) for rows in blocks])
        self.reach = reach.clamp(min=reach.mean() / 10)  # [vocab]: how far it moves that logit

    @torch.no_grad()
    def __call__(self, examples: list[Example], states: Tensor) -> Tensor:
        """[keys, hidden], from the `states` [keys, hidden] that `force` gave for `examples`."""
        tokens = torch.cat([example.answer for example in examples])
        right = torch.cat([torch.full(e.answer.shape, e.right) for e in examples])
        weight, values = self.head.weight, []
        for some, following in zip(states.split(_KEYS), tokens.split(_KEYS), strict=True):
            wanted = -self.head(some.to(weight.device)).softmax(1)  # [keys, vocab]
            wanted[torch.arange(len(some)), following] += 1
            blocks = zip((wanted / self.reach).split(_ROWS, 1), weight.split(_ROWS), strict=True)
            summed = torch.stack([shares @ rows.float() for shares, rows in blocks]).sum(0)
            values.append((summed @ self.inverse).cpu())
        strength = torch.where(right, _STRENGTH, -_STRENGTH) / self.head.scale
        return (torch.cat(values) * strength[:, None]).half()
