"""Start-up: check each store against the model, put it on the device, and choose its path."""

import logging
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from vllm_rcd.embedding.embedder import DeviceEmbedder, open_embedder
from vllm_rcd.shaping.bank import Bank, open_bank
from vllm_rcd.shaping.shaper import Library, Step
from vllm_rcd.stores.head import Head
from vllm_rcd.stores.store import Store, fingerprint, load_store

logger = logging.getLogger(__name__)

# Of total memory, not free, so that every tensor-parallel rank decides alike.
_SHARE_FOR_WHOLE_ROWS = 0.05


@torch.inference_mode(False)  # else the buffers could only ever be written in that mode
def load_library(
    paths: Mapping[str, Path],
    tokenizer: Any,
    weight: Tensor,
    device: torch.device,
    rows: int,
    model: str,
) -> Library:
    """Load stores for `model`, whose head is `weight` [vocab, hidden], and about `rows` a step."""
    stores = {name: load_store(path) for name, path in paths.items()}
    by_embedder: dict[str, dict[str, Store]] = {}
    for name, store in stores.items():
        _check_fit(store, model, tokenizer, weight)
        by_embedder.setdefault(store.manifest.embedder, {})[name] = store

    dtype = _precision(device)
    vocab = min(len(weight), max(tokenizer.get_vocab().values()) + 1)  # the rest is padding
    head = _place_head(next(iter(stores.values())), weight[:vocab].to(device, dtype))
    window = max(store.manifest.window for store in stores.values())
    budget = _budget(device) // len(by_embedder)
    banks = []
    for embedder, group in by_embedder.items():
        bank = open_bank(group, open_embedder(embedder, tokenizer, device, dtype), head, budget)
        step, path = _choose_step(bank, rows, window)
        banks.append((bank, step))
        names = ", ".join(f"{name} ({len(keys):,} keys)" for name, keys in bank.ranges.items())
        form = "whole rows" if bank.values.head is None else "hidden states"
        logger.info("RCD stores on %s: %s; values as %s; %s", device, names, form, path)
    return Library(stores, banks, window, device)


def _check_fit(store: Store, model: str, tokenizer: Any, weight: Tensor) -> None:
    spec = store.manifest.head
    if fingerprint(tokenizer) != store.manifest.tokenizer_sha256:
        raise store.refusal(f"does not fit {model}: the tokenizers differ")
    if weight.shape[1] != spec.hidden_size or len(weight) != spec.vocab_size:
        raise store.refusal(
            f"does not fit {model}: its output head is {len(weight)} x {weight.shape[1]}, "
            f"not {spec.vocab_size} x {spec.hidden_size}"
        )
    if not store.probe.matches(weight[store.probe.tokens]):
        raise store.refusal(f"does not fit {model}: the output head has other weights")
    if model != store.manifest.model:
        # It may be a copy or a quantised twin; it may also be a fine-tune that kept the head.
        logger.warning(
            "store %s was built for %s, not %s; it is used because head and tokenizer match",
            *(store.path, store.manifest.model, model),
        )


def _place_head(store: Store, weight: Tensor) -> Head:
    bias, spec = store.probe.bias, store.manifest.head
    return Head(
        weight, None if bias is None else bias[: len(weight)].to(weight), spec.scale, spec.cap
    )


def _precision(device: torch.device) -> torch.dtype:
    return torch.float16 if device.type == "cuda" else torch.float32


def _budget(device: torch.device) -> int:
    if device.type != "cuda":
        return 0
    return int(torch.cuda.get_device_properties(device).total_memory * _SHARE_FOR_WHOLE_ROWS)


def _choose_step(bank: Bank, rows: int, window: int) -> tuple[Step, str]:
    if not isinstance(bank.embedder, DeviceEmbedder):
        return bank.shape, "host path"
    if bank.keys.is_cuda and find_spec("triton"):
        from vllm_rcd.kernels.step import KernelStep

        return KernelStep(bank, rows, window), "Triton path"
    if not bank.keys.is_cpu:
        logger.warning("Triton is not available on %s: each step will sync", bank.keys.device)
    return bank.shape, "torch path"
