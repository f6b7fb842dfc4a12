"""Start-up: check each store against the model, put it on the device, and choose its path."""

import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.guarding.guard import Guard
from vllm_rcd.guarding.program import Vocabulary
from vllm_rcd.shaping import Bank, Library, Step, Tally, Values, open_bank, padded, takes_whole_rows
from vllm_rcd.stores.store import (
    Head,
    Sample,
    Store,
    difference,
    fingerprint,
    is_comparable,
    load_store,
    sample_checkpoint,
)
from vllm_rcd.windows.embedding import DeviceEmbedder, Embedder, open_embedder

# The fastest step that a bank's device and embedder allow.

logger = logging.getLogger(__name__)


def takes_kernels(embedder: Embedder, device: torch.device) -> bool:
    on_gpu = isinstance(embedder, DeviceEmbedder) and device.type == "cuda"
    return on_gpu and find_spec("triton") is not None


def takes_numba(embedder: Embedder, device: torch.device) -> bool:
    """Numba comes with vLLM. The sizes must fill whole vectors."""
    if not isinstance(embedder, DeviceEmbedder) or device.type != "cpu" or not find_spec("numba"):
        return False
    encoder = embedder.encoder
    wide, width = encoder.layers[0].up.weight.shape
    return (
        torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        and encoder.words.dtype == torch.float32
        and not (width % 16 or wide % 16 or width // encoder.heads % 8)
        and _numba_works()
    )


@cache
def _numba_works() -> bool:
    try:
        from numba import config
    except ImportError as error:  # as with a newer NumPy than it knows
        logger.warning("Numba cannot be used, so shaping is slower: %s", error)
        return False
    # The kernels name AVX2 instructions, so Numba must be compiling, and for this CPU.
    options = vars(config)
    return options["ENABLE_AVX"] and not any(
        options[name] for name in ("DISABLE_JIT", "CPU_NAME", "CPU_FEATURES")
    )


def open_step(bank: Bank, rows: int, window: int) -> tuple[Step, str]:
    """The step for about `rows` rows, and the name of its path."""
    if takes_kernels(bank.embedder, bank.keys.device):
        from vllm_rcd.kernels.gpu.step import KernelStep

        return KernelStep(bank, rows, window), "Triton path"
    if takes_numba(bank.embedder, bank.keys.device):
        from vllm_rcd.kernels.cpu.step import CpuStep

        return CpuStep(bank), "Numba path"
    if not isinstance(bank.embedder, DeviceEmbedder):
        return bank.shape, "host path"
    if not bank.keys.is_cpu:
        logger.warning("Triton is not available on %s: each step will sync", bank.keys.device)
    return bank.shape, "torch path"


# The memory that shaping holds, and would hold.


class Footprint(NamedTuple):
    """Bytes of tensors. Compiled kernels and CUDA's own record of a graph are not among them."""

    keys: int
    values: int
    head: int
    embedder: int
    buffers: int


def held(banks: Sequence[tuple[Bank, object]]) -> Footprint:
    """What banks and their steps hold. A head that they share counts once."""
    parts = [
        (bank.keys, bank.values.table, bank.values.head, bank.embedder, (bank.tally, step))
        for bank, step in banks
    ]
    seen: dict[int, object] = {}
    return Footprint(*(sum(_sizes(kind, seen)) for kind in zip(*parts, strict=True)))


def foreseen(
    stores: Mapping[str, Store],
    embedder: Embedder,
    head: Head,
    budget: int,
    device: torch.device,
    rows: int,
    window: int,
) -> Footprint:
    """What `open_bank` and `open_step` would hold. `head` has its final dtype, on any device."""
    nowhere, entries = torch.device("meta"), [store.entries for store in stores.values()]
    count, size = sum(len(each.keys) for each in entries), entries[0].keys.shape[1]
    whole = takes_whole_rows(count, head, budget)
    width = padded(len(head.weight)) if whole else head.weight.shape[1]
    table = torch.empty(count, width, dtype=torch.float16, device=nowhere)
    keys = torch.empty(count, size, dtype=head.weight.dtype, device=nowhere)
    ranges = dict.fromkeys(stores, range(0))
    values = Values(table, None if whole else head)
    bank = Bank(embedder, keys, values, ranges, Tally(ranges, nowhere))
    step: object = None
    if takes_kernels(embedder, device):
        from vllm_rcd.kernels.gpu.step import Retrieval

        step = Retrieval(bank, rows, window)
    elif isinstance(embedder, DeviceEmbedder) and takes_numba(embedder, device):
        from vllm_rcd.kernels.cpu.encoder import pack_encoder
        from vllm_rcd.kernels.cpu.linear import outline

        step = pack_encoder(embedder.encoder), outline(count, size)
    return held([(bank, step)])


def _sizes(owner: object, seen: dict[int, object]) -> Iterator[int]:
    if isinstance(owner, np.ndarray) and isinstance(owner.base, Tensor):
        owner = owner.base
    # A buffer comes before its views, which share its storage.
    whole = owner.untyped_storage() if isinstance(owner, Tensor) else owner
    if id(whole) in seen:
        return
    seen[id(whole)] = whole
    if isinstance(owner, Tensor | np.ndarray):
        yield owner.nbytes
    elif isinstance(owner, torch.nn.Module):
        yield from (weight.nbytes for weight in owner.parameters())
    elif isinstance(owner, list | tuple):
        for part in owner:
            yield from _sizes(part, seen)
    elif type(owner).__module__.startswith("vllm_rcd."):
        for part in vars(owner).values():
            yield from _sizes(part, seen)


# An operator's cap on memory: which form of values keeps within it.


def budget_within(
    cap: int,
    groups: Sequence[tuple[Mapping[str, Store], Embedder]],
    head: Head,
    device: torch.device,
    rows: int,
    window: int,
) -> int:
    """The budget for whole rows with which all the banks hold at most `cap` bytes."""
    needs = []
    for form, budget in [("whole rows", sys.maxsize), ("hidden states", 0)]:
        banks = [foreseen(*group, head, budget, device, rows, window) for group in groups]
        # The banks share one head.
        total = Footprint(*map(sum, zip(*banks, strict=True)))._replace(head=banks[0].head)
        if sum(total) <= cap:
            return budget
        needs.append(f"{itemised(total)} as {form}")
    if head.cap is not None:
        needs[1] = "a model that soft-caps its logits cannot use hidden states"
    names = ", ".join(name for stores, _ in groups for name in stores)
    raise InputError(
        f"the RCD stores ({names}) do not fit in max_memory, {in_units(cap)}: they need "
        f"{needs[0]}, and {needs[1]}. Raise RCD_MAX_MEMORY or max_memory, or serve fewer keys"
    )


def itemised(footprint: Footprint) -> str:
    parts = ", ".join(f"{name} {in_units(size)}" for name, size in footprint._asdict().items())
    return f"{in_units(sum(footprint))} ({parts})"


def in_units(size: int) -> str:
    """Rounded up, so that a figure can be given back as a cap."""
    for unit, bytes_ in [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)]:
        if size >= bytes_:
            return f"{-(-size * 100 // bytes_) / 100:g} {unit}"
    return f"{size} B"


loading_logger = logging.getLogger(__name__)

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
        loading_logger.info("RCD stores on %s: %s; values as %s; %s", device, names, form, path)
    limit = "no cap" if cap is None else f"the cap is {in_units(cap)}"
    loading_logger.info("RCD memory on %s: %s; %s", device, itemised(held(banks)), limit)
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
        loading_logger.warning(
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


# Start-up: choose the guard's path for a device.

loading_logger = logging.getLogger(__name__)


def open_guard(vocabulary: Vocabulary, slots: int, device: torch.device) -> Guard:
    if device.type == "cuda" and find_spec("triton"):
        from vllm_rcd.kernels.gpu.guard import KernelGuard

        return KernelGuard(vocabulary, slots, device)
    if device.type != "cpu":
        loading_logger.warning("Triton is not available on %s: each guarded step will sync", device)
    return Guard(vocabulary, slots)
