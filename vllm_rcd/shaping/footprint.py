"""The memory that shaping holds, and would hold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.embedding.embedder import DeviceEmbedder, Embedder
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.paths import takes_kernels, takes_numba
from vllm_rcd.shaping.tally import Tally
from vllm_rcd.shaping.values import Values, padded, takes_whole_rows
from vllm_rcd.stores.head import Head
from vllm_rcd.stores.store import Store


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
        from vllm_rcd.kernels.retrieval import Retrieval

        step = Retrieval(bank, rows, window)
    elif isinstance(embedder, DeviceEmbedder) and takes_numba(embedder, device):
        from vllm_rcd.kernels.cpu.bert import pack_encoder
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
