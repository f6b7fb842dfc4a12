"""Start-up: load the stores onto a device within a memory cap, and choose the fastest code path.

`load_library` is the entry point for stores, and `open_guard` for guards.
"""

import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rcd_io.errors import InputError
from vllm_rcd.guarding.guard import Guard
from vllm_rcd.guarding.vocabulary import Vocabulary
from vllm_rcd.shaping import Bank, Library, Step, Tally, Values, open_bank, padded, takes_whole_rows
from vllm_rcd.stores.store import Head, Store, load_store
from vllm_rcd.stores.weights import Sample, check_model
from vllm_rcd.windows.embedding import DeviceEmbedder, Embedder, open_embedder

logger = logging.getLogger(__name__)

# A share of total memory and not of free memory, so that all tensor-parallel ranks decide alike.
_SHARE_FOR_WHOLE_ROWS = 0.05


@torch.inference_mode(False)  # otherwise the buffers could only be written in inference mode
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
    """Load stores for `model`, with buffers for about `rows` rows in a step.

    `weight` [vocab, hidden] is the model's output head and `layers` a sample of its other weights;
    each store must match them. The stores use at most `cap` bytes. With no cap, whole rows of
    logits may take a share of a GPU's memory, or on a CPU a share of `host_memory`.
    """
    stores = {name: load_store(path) for name, path in paths.items()}
    by_embedder: dict[str, dict[str, Store]] = {}
    for name, store in stores.items():
        check_model(store, model, tokenizer, weight, layers or {})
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
        meta_head = _head(first, weight[:vocab].to("meta", dtype))
        budget = _budget_within(cap, groups, meta_head, device, rows, window)
    head = _head(first, weight[:vocab].to(device, dtype))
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
    limit = "no cap" if cap is None else f"the cap is {format_size(cap)}"
    logger.info("RCD memory on %s: %s; %s", device, held(banks), limit)
    return Library(stores, banks, window, device)


def _head(store: Store, weight: Tensor) -> Head:
    bias = None if store.probe.bias is None else store.probe.bias[: len(weight)].to(weight)
    return Head(weight, bias, store.manifest.head.scale, store.manifest.head.cap)


def _precision(device: torch.device) -> torch.dtype:
    return torch.float16 if device.type == "cuda" else torch.float32


def _budget(device: torch.device) -> int:
    if device.type != "cuda":
        return 0
    return int(torch.cuda.get_device_properties(device).total_memory * _SHARE_FOR_WHOLE_ROWS)


# Code paths


def open_guard(vocabulary: Vocabulary, slots: int, device: torch.device) -> Guard:
    """Return the fastest guard for a device."""
    if device.type == "cuda" and find_spec("triton"):
        from vllm_rcd.kernels.gpu.guard import KernelGuard

        return KernelGuard(vocabulary, slots, device)
    if device.type != "cpu":
        logger.warning("Triton is not available on %s: each guarded step will sync", device)
    return Guard(vocabulary, slots)


def open_step(bank: Bank, rows: int, window: int) -> tuple[Step, str]:
    """Return the fastest step for a bank and about `rows` rows, and the name of its path."""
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


def takes_kernels(embedder: Embedder, device: torch.device) -> bool:
    """Return whether the Triton kernels can be used."""
    on_gpu = isinstance(embedder, DeviceEmbedder) and device.type == "cuda"
    return on_gpu and find_spec("triton") is not None


def takes_numba(embedder: Embedder, device: torch.device) -> bool:
    """Return whether the Numba kernels can be used. Numba is installed with vLLM."""
    if not isinstance(embedder, DeviceEmbedder) or device.type != "cpu" or not find_spec("numba"):
        return False
    encoder = embedder.encoder
    wide, width = encoder.layers[0].up.weight.shape
    return (
        torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        and encoder.words.dtype == torch.float32
        and not (width % 16 or wide % 16 or width // encoder.heads % 8)  # sizes fill whole vectors
        and _numba_works()
    )


@cache
def _numba_works() -> bool:
    try:
        from numba import config
    except ImportError as error:  # for example, NumPy is newer than Numba supports
        logger.warning("Numba cannot be used, so shaping is slower: %s", error)
        return False
    # The kernels use AVX2 instructions, so Numba must be compiling, and for this CPU.
    options = vars(config)
    return options["ENABLE_AVX"] and not any(
        options[name] for name in ("DISABLE_JIT", "CPU_NAME", "CPU_FEATURES")
    )


# Memory


class Footprint(NamedTuple):
    """Bytes of tensors. Compiled kernels and CUDA graphs are not counted."""

    keys: int
    values: int
    head: int
    embedder: int
    buffers: int

    def __str__(self) -> str:
        parts = ", ".join(f"{name} {format_size(size)}" for name, size in self._asdict().items())
        return f"{format_size(sum(self))} ({parts})"


def format_size(size: int) -> str:
    """Format bytes, rounded up so that the figure is large enough when used as a cap."""
    for unit, bytes_ in [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)]:
        if size >= bytes_:
            return f"{-(-size * 100 // bytes_) / 100:g} {unit}"
    return f"{size} B"


def held(banks: Sequence[tuple[Bank, object]]) -> Footprint:
    """Return the memory that banks and their steps use. A shared head counts once."""
    parts = [
        (bank.keys, bank.values.table, bank.values.head, bank.embedder, (bank.tally, step))
        for bank, step in banks
    ]
    seen: dict[int, object] = {}
    return Footprint(*(sum(_sizes(kind, seen)) for kind in zip(*parts, strict=True)))


def estimate(
    stores: Mapping[str, Store],
    embedder: Embedder,
    head: Head,
    budget: int,
    device: torch.device,
    rows: int,
    window: int,
) -> Footprint:
    """Return the memory that `open_bank` and `open_step` would use, by building on `meta`.

    `head` must have its final dtype, and may be on any device.
    """
    meta, entries = torch.device("meta"), [store.entries for store in stores.values()]
    count, size = sum(len(each.keys) for each in entries), entries[0].keys.shape[1]
    whole = takes_whole_rows(count, head, budget)
    width = padded(len(head.weight)) if whole else head.weight.shape[1]
    table = torch.empty(count, width, dtype=torch.float16, device=meta)
    keys = torch.empty(count, size, dtype=head.weight.dtype, device=meta)
    ranges = dict.fromkeys(stores, range(0))
    values = Values(table, None if whole else head)
    bank = Bank(embedder, keys, values, ranges, Tally(ranges, meta))
    step: object = None
    if takes_kernels(embedder, device):
        from vllm_rcd.kernels.gpu.step import Retrieval

        step = Retrieval(bank, rows, window)
    elif isinstance(embedder, DeviceEmbedder) and takes_numba(embedder, device):
        from vllm_rcd.kernels.cpu.encoder import pack_encoder
        from vllm_rcd.kernels.cpu.linear import outline

        step = pack_encoder(embedder.encoder), outline(count, size)
    return held([(bank, step)])


def _budget_within(
    cap: int,
    groups: Sequence[tuple[Mapping[str, Store], Embedder]],
    head: Head,
    device: torch.device,
    rows: int,
    window: int,
) -> int:
    """Return a budget for whole rows, unlimited or 0, with which all the banks fit in `cap`."""
    needs = []
    for form, budget in [("whole rows", sys.maxsize), ("hidden states", 0)]:
        banks = [estimate(*group, head, budget, device, rows, window) for group in groups]
        # The banks share one head.
        total = Footprint(*map(sum, zip(*banks, strict=True)))._replace(head=banks[0].head)
        if sum(total) <= cap:
            return budget
        needs.append(f"{total} as {form}")
    if head.cap is not None:
        needs[1] = "a model that soft-caps its logits cannot use hidden states"
    names = ", ".join(name for stores, _ in groups for name in stores)
    raise InputError(
        f"the RCD stores ({names}) do not fit in max_memory, {format_size(cap)}: they need "
        f"{needs[0]}, and {needs[1]}. Raise RCD_MAX_MEMORY or max_memory, or serve fewer keys"
    )


def _sizes(owner: object, seen: dict[int, object]) -> Iterator[int]:
    """Yield the size of each tensor or array that `owner` refers to, unless it is in `seen`."""
    if isinstance(owner, np.ndarray) and isinstance(owner.base, Tensor):
        owner = owner.base
    # A buffer is visited before its views, which share its storage.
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
