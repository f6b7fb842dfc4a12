"""One shaping step on a CPU. Twin: `Bank.shape`.

It is NumPy between the kernels, which on a few numbers takes a fraction of torch's time.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.kernels.cpu.encoder import encode, pack_encoder
from vllm_rcd.kernels.cpu.linear import ACROSS, Matrix, compiled, in_parallel, linear, pack, widen
from vllm_rcd.kernels.cpu.retokeniser import read_tables, retokenise
from vllm_rcd.shaping import LINEAR, SOFTMAX, UNIFORM, Bank, Settings, Values, mix
from vllm_rcd.windows.embedding import DeviceEmbedder

# A row's neighbours as a list, and their values. Twins: `search.weigh` and `Values.retrieve`.

_COLUMNS = 4096  # of the values at a time, so that the sums stay in a core's own cache


class Neighbours(NamedTuple):
    keys: np.ndarray
    weights: np.ndarray  # they sum to 1


def find_neighbours(similarities: np.ndarray, settings: Settings, row: int) -> Neighbours | None:
    first, tau = int(settings.first_key[row]), settings.tau[row]
    keys = first + np.flatnonzero(similarities[first : settings.end_key[row]] > tau)
    if not len(keys) or tau == 1:
        return None
    weights, top_n = np.minimum(similarities[keys], 1), int(settings.top_n[row])
    if len(keys) > top_n:
        best = np.argsort(-weights, kind="stable")[:top_n]  # of equal keys, the earlier wins
        keys, weights = keys[best], weights[best]
    if settings.weighting[row] == SOFTMAX:
        weights = np.exp(weights)
    elif settings.weighting[row] == UNIFORM:
        weights = np.ones_like(weights)
    return Neighbours(keys, weights / weights.sum())


def retrieve(values: Values, found: list[Neighbours]) -> Tensor:
    """Logits [len(found), vocab]."""
    table, threads = values.table.view(torch.int16).numpy(), torch.get_num_threads()
    keys, weights = map(np.concatenate, zip(*found, strict=True))
    rows = np.repeat(np.arange(len(found)), [len(each.keys) for each in found])
    order = keys.argsort()  # so that a value which several rows want is read from memory once
    terms = keys[order], rows[order], weights[order]
    mixed = np.zeros((len(found), table.shape[1]), np.float32)
    in_parallel(lambda job: _add_up(table, *terms, mixed, job, threads), threads)
    return values.finish(torch.from_numpy(mixed))


@compiled
def _add_up(
    table: np.ndarray, keys: np.ndarray, rows: np.ndarray, weights: np.ndarray, mixed: np.ndarray,
    job: int, jobs: int,
) -> None:  # fmt: skip
    for start in range(job * _COLUMNS, table.shape[1], jobs * _COLUMNS):
        for at in range(len(keys)):
            value, weight = table[keys[at], start : start + _COLUMNS], weights[at]
            total = mixed[rows[at], start : start + _COLUMNS]
            for column in range(len(value)):
                total[column] += weight * widen(value[column])


_ROWS = 12  # to a job at most, so that its activations stay in a core's own cache


class CpuStep:
    """Packs and compiles everything when it is made, and nothing after."""

    def __init__(self, bank: Bank) -> None:
        assert isinstance(bank.embedder, DeviceEmbedder)
        self.bank = bank
        self.tables = read_tables(bank.embedder.retokeniser)
        self.bert, self.keys = pack_encoder(bank.embedder.encoder), pack(bank.keys)
        self.similarities(np.zeros((1, 1), np.int32), np.ones(1, np.int32))
        retrieve(bank.values, [Neighbours(np.zeros(1, np.int64), np.ones(1, np.float32))])

    def __call__(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        fields, counts = packed.numpy(), np.zeros(len(logits), np.int32)
        settings = Settings(*fields[:-2], *fields[-2:].view(np.float32))
        if len(rows := np.flatnonzero(settings.span)):
            spans = fields[0, rows]
            similarities = self.similarities(windows.numpy()[rows].astype(np.int32), spans)
            found = {
                row: near
                for row, own in zip(rows.tolist(), similarities, strict=True)
                if (near := find_neighbours(own, settings, row))
            }
            retrieved = retrieve(self.bank.values, list(found.values())) if found else ()
            for (row, near), values in zip(found.items(), retrieved, strict=True):
                counts[row] = len(near.keys)
                _mix_row(logits[row], values, float(settings.alpha[row]), int(settings.mode[row]))
            self._count(fields[1, rows], counts[rows])
        return torch.from_numpy(counts)

    def similarities(self, windows: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """[rows, keys] for the last `spans` [rows] of `windows` [rows, window]."""
        pieces, counts = retokenise(self.tables, windows, spans)
        threads, (strips, scales, bias) = torch.get_num_threads(), self.keys
        queries = np.empty((len(counts), self.bank.keys.shape[1]), np.float32)
        result, jobs = np.empty((len(counts), len(scales)), np.float32), _share_out(counts, threads)

        def embed(job: int) -> None:
            queries[jobs[job]] = encode(self.bert, pieces[jobs[job]], counts[jobs[job]])

        def search(job: int) -> None:
            start, end = (len(strips) * each // threads for each in (job, job + 1))
            keys = slice(start * ACROSS, end * ACROSS)
            result[:, keys] = linear(queries, Matrix(strips[start:end], scales[keys], bias[keys]))

        in_parallel(embed, len(jobs))
        in_parallel(search, threads)
        return result[:, : len(self.bank.keys)]

    def _count(self, first_keys: np.ndarray, counts: np.ndarray) -> None:
        """Twin: `Tally.add`."""
        asked = first_keys == self.bank.tally.first_keys.numpy()[:, None]
        self.bank.tally.totals.numpy()[:] += np.stack([asked, asked & (counts > 0)], 1).sum(2)


def _mix_row(logits: Tensor, retrieved: Tensor, alpha: float, mode: int) -> None:
    if mode == LINEAR:  # in place; -inf stays by itself
        logits[: retrieved.shape[0]].add_(retrieved, alpha=alpha)
        logits[retrieved.shape[0] :] = -torch.inf
    else:
        options = torch.tensor([alpha]), torch.tensor([mode])
        logits.copy_(mix(logits[None], retrieved[None], *options)[0])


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
