"""Choosing each row's next token under that row's own settings, inside `generate`."""

import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from sqa_prompts.endpoints.reply import TOP_LOGPROBS

Shaper = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass
class Generation:
    prompt: list[int]
    limit: int
    temperature: float
    seed: int | None
    matcher: Any = None  # llguidance's, if the format is constrained
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    stopped: bool = False
    likeliest: list[tuple[int, float]] = field(default_factory=list)  # of the first token

    def __post_init__(self) -> None:
        # One a row, so that a seed gives the same text whatever else is in the batch.
        seed = secrets.randbits(63) if self.seed is None else self.seed % 2**63
        self.generator = torch.Generator().manual_seed(seed)

    @property
    def running(self) -> bool:
        return not self.stopped and len(self.tokens) < self.limit


class Sampler:
    """A logits processor that leaves greedy `generate` exactly one token a row to pick."""

    def __init__(self, rows: Sequence[Generation], ends: Sequence[int], shape: Shaper | None):
        self._rows, self._ends, self._shape = rows, ends, shape

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        # The model's own, before shaping, constraint and temperature, as vLLM reports them.
        logprobs = scores.log_softmax(-1).cpu()  # [rows, vocab]
        shaped = self._shape(input_ids, scores).cpu() if self._shape else logprobs  # [rows, vocab]
        chosen = torch.full_like(scores, -math.inf)  # [rows, vocab]
        for index, row in enumerate(self._rows):
            token = self._choose(row, shaped[index]) if row.running else self._ends[0]
            chosen[index, token] = 0
            if not row.running:
                continue
            if not row.tokens:
                values, ids = logprobs[index].topk(min(TOP_LOGPROBS, logprobs.shape[1]))
                row.likeliest = list(zip(ids.tolist(), values.tolist(), strict=True))
            row.stopped = token in self._ends
            if not row.stopped:
                row.tokens.append(token)
                row.logprobs.append(logprobs[index, token].item())
        return chosen

    def _choose(self, row: Generation, logits: torch.Tensor) -> int:
        if row.matcher is not None:
            allowed = np.frombuffer(row.matcher.compute_logit_bias(), np.uint8)[: len(logits)]
            logits = logits.masked_fill(torch.from_numpy(allowed == 0), -math.inf)  # [vocab]
        if row.temperature > 0:
            weights = ((logits - logits.max()).double() / row.temperature).softmax(-1)  # [vocab]
            token = int(torch.multinomial(weights, 1, generator=row.generator))
        else:
            token = int(logits.argmax())
        if row.matcher is not None:
            row.matcher.consume_token(token)
        return token
