"""Start-up: check each store against the model, put it on the device, and choose its path."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.embedding.embedder import open_embedder
from vllm_rcd.shaping.bank import open_bank
from vllm_rcd.shaping.cap import budget_within, in_units, itemised
from vllm_rcd.shaping.footprint import held
from vllm_rcd.shaping.paths import open_step
from vllm_rcd.shaping.shaper import Library
from vllm_rcd.stores.checkpoint import sample_checkpoint
from vllm_rcd.stores.head import Head
from vllm_rcd.stores.store import Store, fingerprint, load_store
from vllm_rcd.stores.weights import Sample, difference, is_comparable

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
    cap: int | None = None,
    host_memory: int = 0,
    layers: Sample | None = None,
) -> Library:
    """Load stores for `model`, whose head is `weight` [vocab, hidden], and about `rows` a step.

    They hold at most `cap` bytes. With no cap, whole rows may take a share of a GPU's memory, or
    on a CPU of `host_memory`. `layers` is a sample of the model's weights.
    """
    stores = {name: load_store(path) for name, path in paths.items()}
    by_embedder: dict[str, dict[str, Store]] = {}
    for name, store in stores.items():
        _check_fit(store, model, tokenizer, weight)
        _check_layers(store, model, layers or {})
        by_embedder.setdefault(store.manifest.embedder, {})[name] = store

    dtype = _precision(device)
    vocab = min(len(weight), max(tokenizer.get_vocab().values()) + 1)  # the rest is padding
    first = next(iter(stores.values()))
    window = max(store.manifest.window for store in stores.values())
    groups = [
        (group, open_embedder(embedder, tokenizer, device, dtype))
        for embedder, group in by_embedder.items()
    ]
    if cap is None:
        budget = (_budget(device) or int(host_memory * _SHARE_FOR_WHOLE_ROWS)) // len(groups)
    else:
        outline = _place_head(first, weight[:vocab].to("meta", dtype))
        budget = budget_within(cap, groups, outline, device, rows, window)
    head = _place_head(first, weight[:vocab].to(device, dtype))
    banks = []
    for group, embedder in groups:
        bank = open_bank(group, embedder, head, budget)
        step, path = open_step(bank, rows, window)
        banks.append((bank, step))
        names = ", ".join(
            f"{name} ({len(keys):,} keys, {stores[name].manifest.fingerprint[:8]})"
            for name, keys in bank.ranges.items()
        )
        form = "whole rows" if bank.values.head is None else "hidden states"
        logger.info("RCD stores on %s: %s; values as %s; %s", device, names, form, path)
    limit = "no cap" if cap is None else f"the cap is {in_units(cap)}"
    logger.info("RCD memory on %s: %s; %s", device, itemised(held(banks)), limit)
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


def _check_layers(store: Store, model: str, layers: Sample) -> None:
    built, is_renamed = store.weights, model != store.manifest.model
    if not built and layers and is_renamed:
        with suppress(InputError, OSError, ValueError, SafetensorError):  # it may be gone
            saved = sample_checkpoint(store.manifest.model, local_files_only=True)
            if is_comparable(layers, saved):
                built = {key: saved[key] for key in layers if key in saved}
    if found := difference(built, layers):
        raise store.refusal(
            f"does not fit {model}: {found}, as in a fine-tune; build a store for this model"
        )
    if is_renamed and not is_comparable(built, layers):
        logger.warning(
            "store %s was built for %s, not %s. Head and tokenizer match, but the layers cannot be "
            "compared, as %s; if this is a fine-tune, build the store again",
            *(store.path, store.manifest.model, model),
            "the model is quantised or renames them" if built else "the store has no sample",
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
