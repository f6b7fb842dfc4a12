"""The places at which answers are predicted. Answers that begin alike share theirs."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from vllm_rcd.stores.forcing import Example


@dataclass(frozen=True)
class Positions:
    states: Tensor  # [positions, hidden]
    windows: Tensor  # [positions, window]
    places: Tensor  # [answer tokens]: the position before each
    tokens: Tensor  # [answer tokens]

    def reader(self, rows: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        """The answer tokens at positions `rows`, and what picks theirs out of [rows, vocab]."""
        chosen, row = (self.places[:, None] == rows).nonzero().unbind(1)
        return chosen, lambda logits: logits[row, self.tokens[chosen]]


def find_positions(examples: list[Example], states: Tensor, window: int) -> Positions:
    """`states` [answer tokens, hidden] is what `force` gave for `examples`."""
    known: dict[tuple[int, int], int] = {}  # (position, token) to the position after it
    places: list[int] = []
    firsts = []
    for example in examples:
        step = (-1, example.pair)
        for token in example.answer.tolist():
            if step not in known:
                known[step] = len(known)
                firsts.append(len(places))
            places.append(known[step])
            step = (known[step], token)
    windows = torch.cat([example.windows(window) for example in examples])
    tokens = torch.cat([example.answer for example in examples])
    parts = states[firsts], windows[firsts], torch.tensor(places), tokens
    return Positions(*(part.to(states.device) for part in parts))
