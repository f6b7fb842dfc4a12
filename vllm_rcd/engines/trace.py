"""What shaping did at each step of one prompt, for people to read."""

from typing import Any

import torch
from torch import Tensor

from vllm_rcd.engines.transformers_adapter import BatchProcessor
from vllm_rcd.shaping.settings import Settings
from vllm_rcd.windows.text import window_texts

_NEAREST = 3


class Tracer:
    """Stands in for a processor of one prompt and one store, and watches it."""

    def __init__(self, processor: BatchProcessor | None, tokenizer: Any) -> None:
        self.processor, self.tokenizer = processor, tokenizer
        self._steps: list[dict[str, Any]] = []
        self._latest: tuple[Tensor, Tensor] | None = None

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        self._close(input_ids)
        shaped = self.processor(input_ids, scores) if self.processor else scores
        self._steps.append(
            {"window": None, "neighbours": 0, "nearest": []} | self._search(input_ids)
        )
        self._latest = scores[0].softmax(0), shaped[0].softmax(0)
        return shaped

    def finish(self, sequences: Tensor) -> list[dict[str, Any]]:
        self._close(sequences)
        return self._steps

    def _close(self, input_ids: Tensor) -> None:
        """A step's token is known only once the next step begins."""
        if self._latest:
            (before, after), token = self._latest, int(input_ids[0, -1])
            self._steps[-1] |= {
                "token": self.tokenizer.decode(token),
                "probability_before": float(before[token]),
                "probability_after": float(after[token]),
                "top_before": self.tokenizer.decode(before.argmax()),
                "top_after": self.tokenizer.decode(after.argmax()),
            }

    def _search(self, input_ids: Tensor) -> dict[str, Any]:
        if not self.processor or not self.processor.shaper or not self.processor.neighbours:
            return {}
        shaper = self.processor.shaper
        (bank, _), (store,) = shaper.library.banks[0], shaper.library.stores.values()
        windows, slots = self.processor.windows(input_ids, shaper.library.window)
        similarities, weights = bank.search(
            windows, Settings.unpack(shaper.tables[0].gather(slots))
        )
        count = int(self.processor.neighbours[-1])
        keys = torch.argsort(similarities[0], descending=True, stable=True)[:count].cpu()
        nearest: dict[tuple[str, str], dict[str, Any]] = {}  # keys that read alike show as one
        texts = window_texts(self.tokenizer, store.entries.windows[keys])
        for key, text in zip(keys.tolist(), texts, strict=True):
            following = self.tokenizer.decode(store.entries.next_tokens[key])
            first = {
                "window": text,
                "next": following,
                "pair": int(store.entries.pairs[key]) + 1,
                "similarity": float(similarities[0, key]),
                "weight": 0.0,
            }
            nearest.setdefault((text, following), first)["weight"] += float(weights[0, key])
        window = window_texts(self.tokenizer, windows)[0]
        return {"window": window, "neighbours": count, "nearest": [*nearest.values()][:_NEAREST]}
