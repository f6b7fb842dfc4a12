"""A row's neighbours as a list, and their values. Twins: `search.weigh` and `Values.retrieve`."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vllm_rcd.kernels.cpu.compiling import compiled
from vllm_rcd.kernels.cpu.intrinsics import widen
from vllm_rcd.kernels.cpu.threads import in_parallel
from vllm_rcd.shaping.search import SOFTMAX, UNIFORM
from vllm_rcd.shaping.settings import Settings
from vllm_rcd.shaping.values import Values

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
