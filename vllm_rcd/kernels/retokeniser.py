"""The three re-tokenising kernels and their buffers. Twin: `windows.retokeniser.Retokeniser`."""

import torch
from torch import Tensor

from vllm_rcd.kernels.alphabet import normalise
from vllm_rcd.kernels.spelling import join_bytes
from vllm_rcd.kernels.trie import split_words
from vllm_rcd.windows.retokeniser import Retokeniser


class KernelRetokeniser:
    def __init__(
        self,
        tables: Retokeniser,
        rows: int,
        window: int,
        device: torch.device,
        lanes: int = 4,
        parts: int = 16,
    ) -> None:
        """A program takes `lanes` rows, and walks each in so many `parts` at once."""
        self.tables, self.lanes, self.parts = tables, lanes, parts
        width = window * tables.spelling.longest
        self.limit = min(tables.limit, width + 2)
        self.text = torch.zeros(rows, width, dtype=torch.uint8, device=device)
        self.symbols = torch.zeros(rows, width, dtype=torch.int32, device=device)
        self.pieces = torch.zeros(rows, self.limit, dtype=torch.int32, device=device)
        self.lengths = torch.zeros(rows, dtype=torch.int32, device=device)  # bytes, then symbols
        self.counts = torch.zeros(rows, dtype=torch.int32, device=device)  # pieces

    def __call__(self, windows: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """The last `spans` [rows] of `windows` to pieces [rows, limit] and counts [rows]."""
        rows, tables = len(windows), self.tables
        lengths, pieces, counts = self.lengths[:rows], self.pieces[:rows], self.counts[:rows]
        join_bytes(tables.spelling, windows, spans, self.text, lengths, self.lanes)
        normalise(tables.alphabet, self.text, lengths, self.symbols, self.lanes)
        split_words(tables, self.symbols, lengths, spans, pieces, counts, self.lanes, self.parts)
        return pieces, counts
