"""Each answer token's log-probability under many settings, a few rows of logits at a time."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor

from vllm_rcd.evaluation.positions import Positions
from vllm_rcd.params import Params
from vllm_rcd.shaping.mix import PROB_INTERP, mix
from vllm_rcd.shaping.search import weigh
from vllm_rcd.shaping.settings import Settings, SlotTable
from vllm_rcd.shaping.values import Values
from vllm_rcd.stores.head import Head

_CELLS = 1 << 23  # in a tensor of [rows, vocab] or [rows, keys]
_CELLS_IN_CACHE = 1 << 17  # of a CPU, where mixing is several times faster for fitting there


class Setting(NamedTuple):
    mode: str
    alpha: float
    tau: float


def tempered(positions: Positions, head: Head, temperatures: Sequence[float]) -> Tensor:
    """[temperatures, answer tokens], with no store."""
    scores = positions.tokens.new_empty(len(temperatures), len(positions.tokens), dtype=torch.float)
    for rows in _chunks(torch.arange(len(positions.states)), len(head.weight)):
        logits = head(positions.states[rows])
        for part in _slices(logits):
            tokens, pick = positions.reader(rows[part].to(logits.device))
            for number, temperature in enumerate(temperatures):
                scores[number, tokens] = pick((logits[part] / temperature).log_softmax(1))
    return scores


def nearest(queries: Tensor, keys: Tensor) -> Tensor:
    """Each query's highest similarity. It has a neighbour if that is above tau."""
    return torch.cat([_similar(rows, keys).amax(1) for rows in _chunks(queries, len(keys))])


def shaped(
    positions: Positions,
    head: Head,
    plain: Tensor,
    queries: Tensor,
    keys: Tensor,
    values: Values,
    settings: Sequence[Setting],
) -> Tensor:
    """[settings, answer tokens]: `plain` [answer tokens], but where there is a neighbour.

    `queries` [positions, key_size] are the windows' embeddings. Settings of one tau should
    stand together, as they share a search.
    """
    scores = plain.repeat(len(settings), 1)
    table = SlotTable(len(settings), keys.device)
    for slot, setting in enumerate(settings):
        table.write(slot, Params("", **setting._asdict()), 1, range(len(keys)))
    packed = table.gather(torch.arange(len(settings), device=keys.device))
    mixers = [_mixer(column) for column in packed.T]

    # Nearest first, so that a chunk's rows have neighbours at much the same taus.
    best, order = nearest(queries, keys).sort(descending=True, stable=True)
    order = order[best > min(setting.tau for setting in settings)]
    for rows in _chunks(order, max(len(head.weight), len(keys))):
        logits, similarities = head(positions.states[rows]), _similar(queries[rows], keys)
        for _, group in groupby(range(len(settings)), lambda slot: settings[slot].tau):
            slots = list(group)
            weights = weigh(similarities, Settings.unpack(packed[:, slots[:1] * len(rows)]))
            if not len(hits := weights.any(1).nonzero()[:, 0]):
                continue
            retrieved = values.retrieve(weights[hits])
            for part in _slices(retrieved):
                own, (tokens, pick) = logits[hits[part]], positions.reader(rows[hits[part]])
                for slot in slots:
                    mixed = mixers[slot](own, retrieved[part])
                    scores[slot, tokens] = pick(mixed.log_softmax(1))
    return scores


def _mixer(packed: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
    """`mix` at one setting, `packed` [fields]."""
    asked = Settings.unpack(packed[:, None])
    if asked.mode == PROB_INTERP:
        return lambda own, retrieved: mix(
            own, retrieved, asked.alpha.expand(len(own)), asked.mode.expand(len(own))
        )
    # The other modes are weighted sums. With no mask to restore, their two weights are all that
    # is needed of `mix`, at a quarter of the cost.
    unit = torch.eye(2, device=packed.device)
    kept, added = mix(unit[:1], unit[1:], asked.alpha, asked.mode)[0].tolist()
    return lambda own, retrieved: (own[:, : retrieved.shape[1]] * kept).add_(retrieved, alpha=added)


def _similar(queries: Tensor, keys: Tensor) -> Tensor:
    return (queries.float() @ keys.float().T).clamp(max=1)


def _chunks(rows: Tensor, width: int) -> Sequence[Tensor]:
    return rows.split(max(1, _CELLS // width)) if len(rows) else []


def _slices(logits: Tensor) -> list[slice]:
    size = max(1, (_CELLS_IN_CACHE if logits.is_cpu else _CELLS) // logits.shape[1])
    return [slice(first, first + size) for first in range(0, len(logits), size)]
