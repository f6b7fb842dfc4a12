"""From windows to retrieved logits, in fixed buffers. Twin: `Bank.search` and `Values.retrieve`."""

import torch
from torch import Tensor

from vllm_rcd.embedding.embedder import DeviceEmbedder
from vllm_rcd.kernels import search, tally
from vllm_rcd.kernels.average import Average
from vllm_rcd.kernels.encoder import KernelEncoder
from vllm_rcd.kernels.linear import linear
from vllm_rcd.kernels.mix import STRIPS
from vllm_rcd.kernels.retokeniser import KernelRetokeniser
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.settings import FIELDS, Settings
from vllm_rcd.shaping.values import padded

# A graph for each. Spare rows leave every kernel at once, so few sizes are enough.
BUCKETS = (1, 8, 32, 128, 256)


class Retrieval:
    def __init__(self, bank: Bank, rows: int, window: int) -> None:
        assert isinstance(bank.embedder, DeviceEmbedder)
        self.bank, device = bank, bank.keys.device
        self.rows = rows = next((size for size in BUCKETS if size >= rows), BUCKETS[-1])
        self.windows = torch.zeros(rows, window, dtype=torch.int32, device=device)
        # Padded so that every field starts on a 16-byte boundary.
        self.packed = torch.zeros(FIELDS, max(rows, 4), dtype=torch.int32, device=device)
        self.retokenise = KernelRetokeniser(bank.embedder.retokeniser, rows, window, device)
        limit = self.retokenise.limit
        self.encode = KernelEncoder(bank.embedder.encoder, rows, limit, window + 4, device)

        def zeros(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.zeros(rows, *shape, dtype=dtype, device=device)

        values = bank.values
        self.similarities, self.average = zeros(padded(len(bank.keys))), Average(values.table, rows)
        # The results: each row's neighbours, how many rows up to it have any, and their logits.
        self.counts, self.ranks = zeros(dtype=torch.int32), zeros(dtype=torch.int32)
        self.logits, self.sums = zeros(padded(values.vocab)), zeros(2, STRIPS)
        self.averages = self.logits
        if values.head is not None:
            self.averages = zeros(values.table.shape[1], dtype=values.head.weight.dtype)

    def __call__(self, rows: int) -> None:
        """For the first `rows` of `windows` and `packed`, where `rows` is a bucket."""
        windows, settings = self.windows[:rows], Settings.unpack(self.packed)
        average = self.average
        pieces, lengths = self.retokenise(windows, settings.span)
        asking = (lengths > 0).cumsum(0, dtype=torch.int32)
        queries = self.encode(pieces, lengths, asking)
        linear(queries, self.bank.keys, None, self.similarities, asking[-1:], rows)
        search.find_neighbours[(rows,)](
            self.similarities, asking, settings.first_key, settings.end_key, settings.tau,
            settings.top_n, settings.weighting, average.ids, average.weights, self.counts,
            average.used, KEYS=len(average.used), SCAN=4096, BLOCK=512, num_warps=8,
        )  # fmt: skip
        tally.add_up[(len(self.bank.ranges),)](
            self.bank.tally.first_keys, settings.span, settings.first_key, self.counts,
            self.bank.tally.totals, ROWS=rows, num_warps=1,
        )  # fmt: skip
        ranks = torch.cumsum(self.counts[:rows] > 0, 0, dtype=torch.int32, out=self.ranks[:rows])
        average(self.counts, ranks, self.averages)
        if (head := self.bank.values.head) is not None:
            hits = ranks[-1:]  # with none, the head is not even read
            linear(self.averages, head.weight, head.bias, self.logits, hits, rows, scale=head.scale)
