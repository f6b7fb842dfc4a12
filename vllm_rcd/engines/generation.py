"""`generate`: one prompt through Transformers, with or without a store."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from rcd_io.errors import InputError
from vllm_rcd import models
from vllm_rcd.engines.trace import Tracer
from vllm_rcd.engines.transformers_adapter import TransformersProcessor
from vllm_rcd.params import read_params
from vllm_rcd.stores.manifest import read_manifest


@dataclass(frozen=True)
class Generation:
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
    """Answer `prompt` as the user's turn; greedy unless `temperature` is above 0.

    `store` is a path. The shaping arguments and their defaults are the `rcd_*` parameters'.
    """
    shaping = {"alpha": alpha, "tau": tau, "top_n": top_n, "mode": mode, "weighting": weighting}
    request: dict[str, Any] = {f"rcd_{name}": value for name, value in shaping.items()}
    request["rcd_store"] = None if store is None else "store"
    read_params(request, ["store"])  # all that can be refused is refused before the model loads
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
    tracer = Tracer(processor, tokenizer) if trace else None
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
