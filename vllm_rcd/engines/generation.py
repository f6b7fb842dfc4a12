"""Answer one prompt with Transformers, with or without a store, and trace each step."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd import models
from vllm_rcd.engines.transformers_adapter import BatchProcessor, TransformersProcessor
from vllm_rcd.params import read_params
from vllm_rcd.shaping import Settings
from vllm_rcd.stores.manifest import read_manifest
from vllm_rcd.windows.spelling import window_texts

_NEAREST = 3  # keys shown for each step of a trace


@dataclass(frozen=True)
class Generation:
    """The result of `generate`."""

    text: str
    token_ids: list[int]  # with the end token, if the model reached it
    steps_shaped: int  # steps that had a neighbour
    trace: list[dict[str, Any]] | None  # one for each step, if asked for


def generate(
    prompt: str,
    model: str,
    *,
    store: str | os.PathLike[str] | None = None,
    alpha: float | None = None,
    tau: float | None = None,
    top_n: int | None = None,
    mode: str | None = None,
    weighting: str | None = None,
    max_tokens: int = 128,
    temperature: float = 0,
    seed: int | None = None,
    trace: bool = False,
    device: str | None = None,
) -> Generation:
    """Answer `prompt` as a user's message. Decoding is greedy unless `temperature` is above 0.

    `store` is a path. `alpha` to `weighting` are the `rcd_*` parameters, with the same defaults.
    """
    shaping = {"alpha": alpha, "tau": tau, "top_n": top_n, "mode": mode, "weighting": weighting}
    request: dict[str, Any] = {f"rcd_{name}": value for name, value in shaping.items()}
    request["rcd_store"] = None if store is None else "store"
    read_params(request, ["store"])  # refuse bad input before the model loads
    if max_tokens < 1:
        raise InputError(f"max tokens must be 1 or more, not {max_tokens}")
    if not 0 <= temperature < float("inf"):
        raise InputError(f"the temperature must be 0 or more, not {temperature}")
    if store is not None:
        read_manifest(Path(store))

    network, tokenizer = models.load_model(str(model), models.choose_device(device))
    tokens = models.prompt_tokens(tokenizer, [{"role": "user", "content": prompt}])
    if (room := models.context_length(network) - len(tokens)) < 1:
        raise InputError(f"the prompt is too long for {model}: {len(tokens):,} tokens")
    processor = None
    if store is not None:
        plugin = TransformersProcessor(network, tokenizer, stores={"store": store})
        processor = plugin.for_batch([request])
    tracer = _Tracer(processor, tokenizer) if trace else None
    sampling = {"temperature": temperature, "top_k": 0, "top_p": 1.0} if temperature else {}
    if seed is not None:
        torch.manual_seed(seed)
    inputs = torch.tensor([tokens], device=network.device)
    sequences = network.generate(
        inputs,
        attention_mask=torch.ones_like(inputs),
        logits_processor=list(filter(None, [tracer or processor])),
        max_new_tokens=min(max_tokens, room),
        do_sample=bool(temperature),
        repetition_penalty=1.0,
        **sampling,
    )
    token_ids = sequences[0, len(tokens) :].tolist()
    return Generation(
        text=tokenizer.decode(token_ids, skip_special_tokens=True),
        token_ids=token_ids,
        steps_shaped=sum(bool(count) for count in processor.neighbours) if processor else 0,
        trace=tracer.finish(sequences) if tracer else None,
    )


class _Tracer:
    """Wraps the processor of one prompt and one store, and records what each step did."""

    def __init__(self, processor: BatchProcessor | None, tokenizer: Any) -> None:
        self.processor, self.tokenizer = processor, tokenizer
        self._steps: list[dict[str, Any]] = []
        self._latest: tuple[Tensor, Tensor] | None = None

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        self._record_token(input_ids)
        shaped = self.processor(input_ids, scores) if self.processor else scores
        self._steps.append(
            {"window": None, "neighbours": 0, "nearest": []} | self._search(input_ids)
        )
        self._latest = scores[0].softmax(0), shaped[0].softmax(0)
        return shaped

    def finish(self, sequences: Tensor) -> list[dict[str, Any]]:
        self._record_token(sequences)
        return self._steps

    def _record_token(self, input_ids: Tensor) -> None:
        """Add its token to the last step. The token is known only when the next step begins."""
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
        """Repeat the search of this step, and return its window and nearest keys."""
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
        nearest: dict[tuple[str, str], dict[str, Any]] = {}  # keys with equal text count as one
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
