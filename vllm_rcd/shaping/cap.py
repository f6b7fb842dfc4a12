"""An operator's cap on memory: which form of values keeps within it."""

import sys
from collections.abc import Mapping, Sequence

import torch

from rcd_io.errors import InputError
from vllm_rcd.embedding.embedder import Embedder
from vllm_rcd.shaping.footprint import Footprint, foreseen
from vllm_rcd.stores.head import Head
from vllm_rcd.stores.store import Store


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
