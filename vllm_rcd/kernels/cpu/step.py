"""One shaping step on a CPU. Twin: `Bank.shape`."""

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.embedding.embedder import DeviceEmbedder
from vllm_rcd.kernels.cpu.bert import encode, pack_encoder
from vllm_rcd.kernels.cpu.compiling import compiled
from vllm_rcd.kernels.cpu.intrinsics import widen
from vllm_rcd.kernels.cpu.linear import linear, pack
from vllm_rcd.kernels.cpu.retokeniser import read_tables, retokenise
from vllm_rcd.kernels.cpu.threads import in_parallel
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.mix import LINEAR, mix
from vllm_rcd.shaping.search import weigh
from vllm_rcd.shaping.settings import FIELDS, Settings

_ROWS = 12  # to a job at most, so that its activations stay in a core's own cache
_COLUMNS = 4096  # of the values at a time, for the same reason


class CpuStep:
    """Packs and compiles everything when it is made, and nothing after."""

    def __init__(self, bank: Bank) -> None:
        assert isinstance(bank.embedder, DeviceEmbedder)
        self.bank = bank
        self.tables = read_tables(bank.embedder.retokeniser)
        self.bert, self.keys = pack_encoder(bank.embedder.encoder), pack(bank.keys)
        self.similarities(np.zeros((1, 1), np.int32), np.ones(1, np.int32))
        self._retrieve(torch.zeros(1, len(bank.keys)))

    def __call__(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        # NumPy, since on a few numbers it takes a fraction of torch's time.
        fields, counts = packed.numpy(), np.zeros(len(logits), np.int32)
        spans, taus = fields[0], fields[FIELDS - 1].view(np.float32)
        if len(rows := np.flatnonzero(spans)):
            similarities = self.similarities(windows.numpy()[rows].astype(np.int32), spans[rows])
            near = similarities.max(1) > taus[rows]
            if len(rows := rows[near]):
                counts[rows] = self._shape(logits, rows, similarities[near], fields[:, rows])
        self.bank.tally.add(Settings.unpack(packed), result := torch.from_numpy(counts))
        return result

    def similarities(self, windows: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """[rows, keys] for the last `spans` [rows] of `windows` [rows, window]."""
        pieces, counts = retokenise(self.tables, windows, spans)
        result = np.empty((len(counts), len(self.bank.keys)), np.float32)
        jobs = _share_out(counts, torch.get_num_threads())

        def work(job: int) -> None:
            queries = encode(self.bert, pieces[rows := jobs[job]], counts[rows])
            result[rows] = linear(queries, self.keys)[:, : result.shape[1]]

        in_parallel(work, len(jobs))
        return result

    def _shape(
        self, logits: Tensor, rows: np.ndarray, similarities: np.ndarray, fields: np.ndarray
    ) -> np.ndarray:
        settings = Settings.unpack(torch.from_numpy(np.ascontiguousarray(fields)))
        weights = weigh(torch.from_numpy(similarities).clamp_(max=1), settings)
        counts = np.count_nonzero(weights.numpy(), axis=1)
        hits = np.flatnonzero(counts).tolist()
        for hit, retrieved in zip(hits, self._retrieve(weights[hits]), strict=True):
            own = logits[rows[hit]]
            alpha, mode = settings.alpha[hit, None], settings.mode[hit, None]
            if mode == LINEAR:  # in place; -inf stays by itself
                own[: len(retrieved)].add_(retrieved, alpha=float(alpha))
                own[len(retrieved) :] = -torch.inf
            else:
                own.copy_(mix(own[None], retrieved[None], alpha, mode)[0])
        return counts

    def _retrieve(self, weights: Tensor) -> Tensor:
        """Twin: `Values.retrieve`."""
        values, threads = self.bank.values, torch.get_num_threads()
        table = values.table.view(torch.int16).numpy()
        mixed = np.zeros((len(weights), table.shape[1]), np.float32)
        # By key, so that a value which several rows want is read from memory once.
        keys, rows = np.divmod(np.flatnonzero(weights.numpy().T > 0), max(len(weights), 1))
        shares = weights.numpy()[rows, keys]
        in_parallel(lambda job: _add_up(table, keys, rows, shares, mixed, job, threads), threads)
        return values.finish(torch.from_numpy(mixed))


def _share_out(counts: np.ndarray, threads: int) -> list[list[int]]:
    """Each job's rows, with about as many pieces in one job as in another."""
    count = min(len(counts), threads * -(-len(counts) // (threads * _ROWS)))
    jobs: list[list[int]] = [[] for _ in range(count)]
    loads = [0] * count
    for row in np.argsort(-counts).tolist():
        lightest = loads.index(min(loads))
        jobs[lightest].append(row)
        loads[lightest] += int(counts[row])
    return jobs


@compiled
def _add_up(
    table: np.ndarray, keys: np.ndarray, rows: np.ndarray, shares: np.ndarray, mixed: np.ndarray,
    job: int, jobs: int,
) -> None:  # fmt: skip
    for start in range(job * _COLUMNS, table.shape[1], jobs * _COLUMNS):
        for at in range(len(keys)):
            value, share = table[keys[at], start : start + _COLUMNS], shares[at]
            total = mixed[rows[at], start : start + _COLUMNS]
            for column in range(len(value)):
                total[column] += share * widen(value[column])
