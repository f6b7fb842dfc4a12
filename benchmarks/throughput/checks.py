"""Compute on the host what the timed outputs should be."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.guarding.guard import steer
from vllm_rcd.guarding.rules import read_rules
from vllm_rcd.guarding.turns import Turns
from vllm_rcd.stores.manifest import DEFAULT_WINDOW
from vllm_rcd.windows.spelling import NO_TOKEN, embed_on_host

Tokens = list[list[int]]
_MARGIN = 2e-3  # a key this near tau may fall on either side in 16 bits


class Judge:
    def __init__(self, tokenizer: Any, sentences: Any, keys: Tensor) -> None:
        self.tokenizer, self.sentences = tokenizer, sentences
        self.keys = torch.nn.functional.normalize(keys.float()).to(sentences.device)
        self.turns = Turns(tokenizer)

    def nearest(self, prompts: Tokens, outputs: Tokens) -> Tensor:
        """Return the similarity of the nearest key, for each step of each request."""
        windows = [
            ([NO_TOKEN] * DEFAULT_WINDOW + prompt + output[:step])[-DEFAULT_WINDOW:]
            for prompt, output in zip(prompts, outputs, strict=True)
            for step in range(len(output))
        ]
        queries = embed_on_host(self.tokenizer, self.sentences, torch.tensor(windows))
        return torch.cat([(part @ self.keys.T).amax(1) for part in queries.split(512)]).cpu()

    def hits(self, prompts: Tokens, outputs: Tokens, tau: float) -> list[int]:
        """Return the fewest and the most steps that can have had a neighbour."""
        nearest = self.nearest(prompts, outputs)
        return [int((nearest > tau + margin).sum()) for margin in (_MARGIN, -_MARGIN)]

    def barred(self, prompts: Tokens, outputs: Tokens, guards: list[str]) -> int:
        """Return the number of output tokens that their guards do not allow."""
        count = 0
        for prompt, output, rules in zip(prompts, outputs, guards, strict=True):
            follower = self.turns.follower(read_rules(rules), prompt)
            for step, token in enumerate(output):
                row = np.zeros(max(len(self.tokenizer), token + 1), np.float32)
                steer(row, follower, follower.cursor(prompt, output[:step]))
                count += int(row[token] == -np.inf)
        return count


def agreement(first: Tokens, second: Tokens) -> list[int]:
    """Return the number of equal tokens before two outputs diverge, and how many diverge."""
    same = diverged = 0
    for one, other in zip(first, second, strict=True):
        equal = [a == b for a, b in zip(one, other, strict=False)]
        same += [*equal, False].index(False)
        diverged += not all(equal)
    return [same, diverged]
