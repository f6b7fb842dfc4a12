"""Token-by-token decoding for the Transformers engine.

`Sampler` chooses each row's next token under that row's own settings. `SingleDecoder` runs one row
with two savings that matter on a CPU. It keeps the keys and values of recent prompts, and reads a
new prompt only from where it differs. And while the model copies from its prompt, it guesses the
next few tokens from there and verifies them in one forward pass.
"""

import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache, DynamicLayer

from sqa_prompts.endpoints.endpoint import TOP_LOGPROBS

_CACHED_TOKENS = 2_500  # about 370 MB for a 3B model
_CHUNK = 512  # prompt tokens in one forward pass
_MATCH, _DRAFT = 3, 15  # tokens that must match the prompt, and tokens guessed from there

Shaper = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass
class Generation:
    """One row: its settings, and the tokens that it has so far."""

    prompt: list[int]
    limit: int
    temperature: float
    seed: int | None
    matcher: Any = None  # llguidance's, if the format is constrained
    lists_likeliest: bool = False
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    stopped: bool = False
    likeliest: list[list[tuple[int, float]]] = field(default_factory=list)  # at each position

    def __post_init__(self) -> None:
        # Each row has its own, so that a seed gives the same text in any batch.
        seed = secrets.randbits(63) if self.seed is None else self.seed % 2**63
        self.generator = torch.Generator().manual_seed(seed)

    @property
    def running(self) -> bool:
        return not self.stopped and len(self.tokens) < self.limit


class Sampler:
    """A logits processor that samples each row's token and masks all others for `generate`."""

    def __init__(self, rows: Sequence[Generation], ends: Sequence[int], shape: Shaper | None):
        self._rows, self._ends, self._shape = rows, ends, shape

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        # As in vLLM, logprobs are from before shaping, constraint and temperature.
        logprobs = scores.log_softmax(-1).cpu()  # [rows, vocab]
        shaped = self._shape(input_ids, scores).cpu() if self._shape else logprobs  # [rows, vocab]
        chosen = torch.full_like(scores, -math.inf)  # [rows, vocab]
        for index, row in enumerate(self._rows):
            token = self._choose(row, shaped[index]) if row.running else self._ends[0]
            chosen[index, token] = 0
            if not row.running:
                continue
            if row.lists_likeliest:
                values, ids = logprobs[index].topk(min(TOP_LOGPROBS, logprobs.shape[1]))
                row.likeliest.append(list(zip(ids.tolist(), values.tolist(), strict=True)))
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


def can_rewind(network: Any) -> bool:
    """Return whether the cache can be cut back to a prefix. A sliding window prevents that."""
    layers = DynamicCache(config=network.config).layers
    return all(type(layer) is DynamicLayer for layer in layers)


class SingleDecoder:
    def __init__(self, network: Any) -> None:
        self._network = network
        self._recent: list[tuple[list[int], Any]] = []  # tokens and their cache, oldest first

    @torch.no_grad()
    def decode(self, row: Generation, sampler: Sampler) -> None:
        """Fill in `row`. The sampler sees each position once and in order, as in `generate`."""
        cache = self._longest_prefix(row.prompt[:-1])
        for start in range(cache.get_seq_length(), len(row.prompt), _CHUNK):
            logits = self._forward(row.prompt[start : start + _CHUNK], cache, keep=1)
        draft: list[int] = []
        while True:
            for step, guess in zip(logits, [*draft, None], strict=True):
                sampler(torch.tensor([row.prompt + row.tokens], device=step.device), step[None])
                if not row.running or row.tokens[-1] != guess:
                    break
            text = row.prompt + row.tokens
            if (surplus := cache.get_seq_length() - len(text) + bool(row.tokens)) > 0:
                cache.crop(-surplus)
            if not row.running:
                break
            draft = _continuation(text)[: row.limit - len(row.tokens) - 1]
            logits = self._forward([text[-1], *draft], cache, keep=len(draft) + 1)
        self._remember(text[: cache.get_seq_length()], cache)

    def _forward(self, tokens: list[int], cache: Any, keep: int) -> torch.Tensor:
        ids = torch.tensor([tokens], device=self._network.device)
        output = self._network(ids, past_key_values=cache, use_cache=True, logits_to_keep=keep)
        return output.logits[0, -keep:].float()  # [keep, vocab]

    def _longest_prefix(self, tokens: list[int]) -> Any:
        cache = DynamicCache(config=self._network.config)
        lengths = [_common_prefix(tokens, known) for known, _ in self._recent]
        if length := max(lengths, default=0):
            _, source = self._recent[lengths.index(length)]
            for number, layer in enumerate(source.layers):
                cache.update(layer.keys[:, :, :length], layer.values[:, :, :length], number)
        return cache

    def _remember(self, tokens: list[int], cache: Any) -> None:
        # Drop the entries that the new one mostly repeats.
        others = [
            each for each in self._recent if 3 * _common_prefix(tokens, each[0]) < 2 * len(each[0])
        ]
        self._recent = [*others, (tokens, cache)]
        while self._recent[1:] and sum(len(known) for known, _ in self._recent) > _CACHED_TOKENS:
            del self._recent[0]


def _common_prefix(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


def _continuation(text: list[int]) -> list[int]:
    """Find the last few tokens earlier in `text`, and return the tokens that followed them."""
    ending = text[-_MATCH:]
    for end in range(len(text) - 1, _MATCH - 1, -1):
        if text[end - _MATCH : end] == ending:
            return text[end : end + _DRAFT]
    return []
