"""From windows to retrieved logits, in fixed buffers. Twin: `Bank.search` and `Values.retrieve`."""

import torch
from torch import Tensor

from vllm_rcd.embedding.embedder import DeviceEmbedder
from vllm_rcd.kernels import search, tally
from vllm_rcd.kernels.average import Average
from vllm_rcd.kernels.encoder import KernelEncoder
from vllm_rcd.kernels.linear import linear
from vllm_rcd.kernels.mix import STRIPS, Retrieved
from vllm_rcd.kernels.ranking import rank
from vllm_rcd.kernels.retokeniser import KernelRetokeniser
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.settings import FIELDS, Settings
from vllm_rcd.shaping.values import padded

# A graph for each. Spare rows leave every kernel at once, so few sizes are enough.
BUCKETS = (1, 8, 32, 128, 256)
# With whole rows, a row with no more neighbours than this reads them as it mixes.
_FEW = 64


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
        self.ends, self.asking = zeros(dtype=torch.int32), zeros(dtype=torch.int32)
        self.similarities = zeros(padded(len(bank.keys)))
        self.average = Average(values.table, rows, _FEW if values.head is None else 0)
        # Each row's neighbours, how many rows up to it are averaged, and those rows' logits.
        self.counts, self.ranks = zeros(dtype=torch.int32), zeros(dtype=torch.int32)
        self.logits, self.sums = zeros(padded(values.vocab)), zeros(2, STRIPS)
        self.averages = self.logits
        if values.head is not None:
            self.averages = zeros(values.table.shape[1], dtype=values.head.weight.dtype)
        self.retrieved = Retrieved(values.vocab, self.counts, self.average, self.ranks, self.logits)

    def __call__(self, rows: int) -> None:
        """For the first `rows` of `windows` and `packed`, where `rows` is a bucket."""
        windows, settings = self.windows[:rows], Settings.unpack(self.packed)
        average, counts, ranks = self.average, self.counts[:rows], self.ranks[:rows]
        ends, asking = self.ends[:rows], self.asking[:rows]
        pieces, lengths = self.retokenise(windows, settings.span)
        rank(lengths, asking, ends)
        queries = self.encode(pieces, lengths, ends, asking)
        linear(queries, self.bank.keys, None, self.similarities, asking[-1:], rows)
        search.find_neighbours[(rows,)](
            self.similarities, asking, settings.first_key, settings.end_key, settings.tau,
            settings.top_n, settings.weighting, average.ids, average.weights, counts,
            average.used, KEYS=len(average.used), FEW=average.few, SCAN=4096, BLOCK=512,
            num_warps=8,
        )  # fmt: skip
        tally.add_up[(len(self.bank.ranges),)](
            self.bank.tally.first_keys, settings.span, settings.first_key, counts,
            self.bank.tally.totals, ROWS=rows, num_warps=1,
        )  # fmt: skip
        rank(counts, ranks, above=average.few)
        average(counts, ranks, self.averages)
        if (head := self.bank.values.head) is not None:
            hits = ranks[-1:]  # with none, the head is not even read
            linear(self.averages, head.weight, head.bias, self.logits, hits, rows, scale=head.scale)
