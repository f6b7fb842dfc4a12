"""From windows to retrieved logits, in fixed buffers. Twin: `Bank.search` and `Values.retrieve`."""

import torch
from torch import Tensor

from vllm_rcd.embedding.embedder import DeviceEmbedder
from vllm_rcd.kernels.average import Average
from vllm_rcd.kernels.encoder import KernelEncoder
from vllm_rcd.kernels.linear import linear
from vllm_rcd.kernels.mix import STRIPS, Retrieved
from vllm_rcd.kernels.ranking import rank
from vllm_rcd.kernels.retokeniser import KernelRetokeniser
from vllm_rcd.kernels.search import Neighbours
from vllm_rcd.kernels.tally import add_up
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

        values, keys = bank.values, padded(len(bank.keys))
        # Rows that take part in a stage are packed end to end. Up to and with each row:
        self.ends = zeros(dtype=torch.int32)  # how many pieces there are,
        self.asking = zeros(dtype=torch.int32)  # how many rows ask for a store,
        self.averaged = zeros(dtype=torch.int32)  # and how many have more than few neighbours
        self.similarities = zeros(keys)  # [asking, keys]
        self.neighbours = Neighbours(rows, keys, _FEW if values.head is None else 0, device)
        self.average = Average(values.table, self.neighbours)
        self.logits = self.averages = zeros(padded(values.vocab))  # [averaged, vocab]
        if values.head is not None:  # then [averaged, hidden]
            self.averages = zeros(values.table.shape[1], dtype=values.head.weight.dtype)
        self.sums = zeros(2, STRIPS)
        self.retrieved = Retrieved(
            values.vocab, self.neighbours, values.table, self.averaged, self.logits
        )

    def __call__(self, rows: int) -> None:
        """For the first `rows` of `windows` and `packed`, where `rows` is a bucket."""
        windows, settings = self.windows[:rows], Settings.unpack(self.packed)
        ends, asking, averaged = self.ends[:rows], self.asking[:rows], self.averaged[:rows]
        pieces, lengths = self.retokenise(windows, settings.span)
        rank(lengths, asking, ends)
        queries = self.encode(pieces, lengths, ends, asking)
        linear(queries, self.bank.keys, None, self.similarities, asking[-1:], rows)
        self.neighbours.find(self.similarities, asking, settings)
        counts = self.neighbours.counts[:rows]
        add_up(self.bank.tally, settings, counts)
        rank(counts, averaged, above=self.neighbours.few)
        self.average(averaged, self.averages)
        if (head := self.bank.values.head) is not None:
            hits = averaged[-1:]  # with none, the head is not even read
            linear(self.averages, head.weight, head.bias, self.logits, hits, rows, scale=head.scale)
