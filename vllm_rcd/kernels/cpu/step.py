"""One shaping step on a CPU. Twin: `shaping.Bank.shape`.

The code between the kernels uses NumPy, which is several times faster than torch on small arrays.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.kernels.cpu.encoder import encode, pack_encoder
from vllm_rcd.kernels.cpu.linear import Matrix, linear, pack
from vllm_rcd.kernels.cpu.primitives import TILE_COLUMNS, compiled, in_parallel, widen
from vllm_rcd.kernels.cpu.retokeniser import read_tables, retokenise
from vllm_rcd.shaping import LINEAR, SOFTMAX, UNIFORM, Bank, Settings, Values, mix
from vllm_rcd.windows.embedding import DeviceEmbedder

# Both are small enough that a job's data stays in one core's cache.
_ROWS_PER_JOB = 12  # to embed, at most
_COLUMNS = 4096  # of the values, summed at a time


class Neighbours(NamedTuple):
    keys: np.ndarray
    weights: np.ndarray  # they sum to 1


class CpuStep:
    """A `shaping.Step`. All weights are packed and all kernels compiled when it is created."""

    def __init__(self, bank: Bank) -> None:
        assert isinstance(bank.embedder, DeviceEmbedder)
        self.bank = bank
        self.tables = read_tables(bank.embedder.retokeniser)
        self.bert, self.keys = pack_encoder(bank.embedder.encoder), pack(bank.keys)
        self.similarities(np.zeros((1, 1), np.int32), np.ones(1, np.int32))
        _retrieve(bank.values, [Neighbours(np.zeros(1, np.int64), np.ones(1, np.float32))])

    def __call__(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        fields, counts = packed.numpy(), np.zeros(len(logits), np.int32)
        settings = Settings(*fields[:-2], *fields[-2:].view(np.float32))
        if len(rows := np.flatnonzero(settings.span)):
            spans = fields[0, rows]
            similarities = self.similarities(windows.numpy()[rows].astype(np.int32), spans)
            found = {
                row: near
                for row, own in zip(rows.tolist(), similarities, strict=True)
                if (near := _find_neighbours(own, settings, row))
            }
            retrieved = _retrieve(self.bank.values, list(found.values())) if found else ()
            for (row, near), values in zip(found.items(), retrieved, strict=True):
                counts[row] = len(near.keys)
                _mix_row(logits[row], values, float(settings.alpha[row]), int(settings.mode[row]))
            self._count(fields[1, rows], counts[rows])
        return torch.from_numpy(counts)

    def similarities(self, windows: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """Return the similarities [rows, keys] for the last `spans` [rows] of `windows`."""
        pieces, counts = retokenise(self.tables, windows, spans)
        threads, (strips, scales, bias) = torch.get_num_threads(), self.keys
        queries = np.empty((len(counts), self.bank.keys.shape[1]), np.float32)
        result, jobs = (
            np.empty((len(counts), len(scales)), np.float32),
            _split_into_jobs(counts, threads),
        )

        def embed(job: int) -> None:
            queries[jobs[job]] = encode(self.bert, pieces[jobs[job]], counts[jobs[job]])

        def search(job: int) -> None:
            start, end = (len(strips) * each // threads for each in (job, job + 1))
            keys = slice(start * TILE_COLUMNS, end * TILE_COLUMNS)
            result[:, keys] = linear(queries, Matrix(strips[start:end], scales[keys], bias[keys]))

        in_parallel(embed, len(jobs))
        in_parallel(search, threads)
        return result[:, : len(self.bank.keys)]

    def _count(self, first_keys: np.ndarray, counts: np.ndarray) -> None:
        """Add this step to the bank's tally. Twin: `shaping.Tally.add`."""
        asked = first_keys == self.bank.tally.first_keys.numpy()[:, None]
        self.bank.tally.totals.numpy()[:] += np.stack([asked, asked & (counts > 0)], 1).sum(2)


def _split_into_jobs(counts: np.ndarray, threads: int) -> list[list[int]]:
    """Return the rows of each job, so that the jobs have about equal numbers of pieces."""
    count = min(len(counts), threads * -(-len(counts) // (threads * _ROWS_PER_JOB)))
    jobs: list[list[int]] = [[] for _ in range(count)]
    loads = [0] * count
    for row in np.argsort(-counts).tolist():
        lightest = loads.index(min(loads))
        jobs[lightest].append(row)
        loads[lightest] += int(counts[row])
    return jobs


def _find_neighbours(similarities: np.ndarray, settings: Settings, row: int) -> Neighbours | None:
    """Return one row's neighbours, or None if it has none. Twin: `shaping.weigh`."""
    first, tau = int(settings.first_key[row]), settings.tau[row]
    keys = first + np.flatnonzero(similarities[first : settings.end_key[row]] > tau)
    if not len(keys) or tau == 1:
        return None
    weights, top_n = np.minimum(similarities[keys], 1), int(settings.top_n[row])
    if len(keys) > top_n:
        best = np.argsort(-weights, kind="stable")[:top_n]  # the earlier key wins a tie
        keys, weights = keys[best], weights[best]
    if settings.weighting[row] == SOFTMAX:
        weights = np.exp(weights)
    elif settings.weighting[row] == UNIFORM:
        weights = np.ones_like(weights)
    return Neighbours(keys, weights / weights.sum())


def _retrieve(values: Values, found: list[Neighbours]) -> Tensor:
    """Return the retrieved logits [len(found), vocab]. Twin: `shaping.Values.retrieve`."""
    table, threads = values.table.view(torch.int16).numpy(), torch.get_num_threads()
    keys, weights = map(np.concatenate, zip(*found, strict=True))
    rows = np.repeat(np.arange(len(found)), [len(each.keys) for each in found])
    order = keys.argsort()  # so that a value that several rows need is read from memory once
    terms = keys[order], rows[order], weights[order]
    mixed = np.zeros((len(found), table.shape[1]), np.float32)
    in_parallel(lambda job: _weighted_sums(table, *terms, mixed, job, threads), threads)
    return values.finish(torch.from_numpy(mixed))


@compiled
def _weighted_sums(
    table: np.ndarray, keys: np.ndarray, rows: np.ndarray, weights: np.ndarray, mixed: np.ndarray,
    job: int, jobs: int,
) -> None:  # fmt: skip
    """Add `weights[i] * table[keys[i]]` to `mixed[rows[i]]`, in this job's columns."""
    for start in range(job * _COLUMNS, table.shape[1], jobs * _COLUMNS):
        for at in range(len(keys)):
            value, weight = table[keys[at], start : start + _COLUMNS], weights[at]
            total = mixed[rows[at], start : start + _COLUMNS]
            for column in range(len(value)):
                total[column] += weight * widen(value[column])


def _mix_row(logits: Tensor, retrieved: Tensor, alpha: float, mode: int) -> None:
    """Mix one row in place. Twin: `shaping.mix`."""
    if mode == LINEAR:  # the usual mode needs no copy, and -inf stays -inf
        logits[: retrieved.shape[0]].add_(retrieved, alpha=alpha)
        logits[retrieved.shape[0] :] = -torch.inf
    else:
        options = torch.tensor([alpha]), torch.tensor([mode])
        logits.copy_(mix(logits[None], retrieved[None], *options)[0])
