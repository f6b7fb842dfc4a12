"""What an engine's adapter talks to: admit a request to a slot, then shape each step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.params import Params, read_params, refuse_unfit_mode
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.settings import SlotTable
from vllm_rcd.stores.store import Store

# (logits, windows, packed settings) -> neighbours [rows]; changes the logits in place
Step = Callable[[Tensor, Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Library:
    """The loaded stores, and the step that serves each bank of them."""

    stores: dict[str, Store]
    banks: list[tuple[Bank, Step]]
    window: int  # the longest
    device: torch.device

    def totals(self) -> Tensor:
        """[stores, 2] int64: rows that asked, and those with a neighbour. A copy, with no sync."""
        totals = {
            name: row
            for bank, _ in self.banks
            for name, row in zip(bank.ranges, bank.tally.totals, strict=True)
        }
        return torch.stack([totals[name] for name in self.stores])


def read_request(args: Mapping[str, Any] | None, library: Library | None) -> Params | None:
    """A request's parameters, checked against the stores that are loaded."""
    stores = library.stores if library else {}
    params = read_params(args, stores)
    if params and params.store:
        refuse_unfit_mode(params, stores[params.store].manifest.values)
    return params


class Shaper:
    def __init__(self, library: Library, slots: int) -> None:
        self.library = library
        self.tables = [SlotTable(slots, library.device) for _ in library.banks]

    def admit(self, slot: int, params: Params | None) -> None:
        """Replace whatever the slot's last request asked for."""
        for (bank, _), table in zip(self.library.banks, self.tables, strict=True):
            if params and params.store and params.store in bank.ranges:
                span = self.library.stores[params.store].manifest.window
                table.write(slot, params, span, bank.ranges[params.store])
            else:
                table.clear(slot)

    def wants(self, slots: np.ndarray) -> bool:
        """Whether any of these slots is shaped. It reads host memory only."""
        return any(table.any_in_use(slots) for table in self.tables)

    def shape(self, logits: Tensor, windows: Tensor, slots: Tensor, present: np.ndarray) -> Tensor:
        """Shape `logits` [rows, vocab] in place, and return each row's number of neighbours.

        `windows` [rows, window] ends with each row's latest token and `slots` [rows] names its
        request. `present` holds the same slots on the host, in any order.
        """
        counts = [
            step(logits, windows, table.gather(slots))
            for (_, step), table in zip(self.library.banks, self.tables, strict=True)
            if table.any_in_use(present)
        ]
        return sum(counts[1:], counts[0]) if counts else torch.zeros_like(slots)
