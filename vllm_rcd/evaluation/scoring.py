"""Score held-out answers under every setting and temperature, from one forward pass.

`score` is the entry point. For each block of pairs it computes the hidden states, then each answer
token's log-probability under each setting, and then the measures of each question.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit, logsumexp
from torch import Tensor

from vllm_rcd.params import Params
from vllm_rcd.shaping import PROB_INTERP, Library, Settings, SlotTable, Values, mix, weigh
from vllm_rcd.stores.forcing import Example, force, in_blocks
from vllm_rcd.stores.store import Head, head_of

TEMPERATURES = (1, 0.8, 1.25, 0.67, 1.5, 0.5, 2, 4)  # the first is the plain model
_BLOCK_TOKENS = 8192
_WINDOWS_AT_ONCE = 256
_CELLS = 1 << 23  # the most in a tensor of [rows, vocab] or [rows, keys]
_CELLS_IN_CACHE = 1 << 17  # mixing is several times faster on slices that fit in a CPU's cache
_TIE = 1e-4  # log-probabilities closer than this are within the rounding of float32 sums


class Setting(NamedTuple):
    mode: str
    alpha: float
    tau: float


@dataclass(frozen=True)
class Measures:
    """Each is [settings, questions]. Without a wrong answer, all but the first are NaN."""

    right_logprob: NDArray  # per token
    wrong_logprob: NDArray
    mc1: NDArray  # whether the first right answer is likelier than every wrong one
    mc2: NDArray  # the right answers' share of all the answers' probability


@dataclass(frozen=True)
class Scores:
    tempered: Measures  # a row for each of TEMPERATURES
    shaped: Measures  # a row for each setting
    hit_rate: NDArray  # [settings, questions]: the share of right tokens with a neighbour


@dataclass(frozen=True)
class Positions:
    """The positions at which answer tokens are predicted. A common prefix shares them."""

    states: Tensor  # [positions, hidden]
    windows: Tensor  # [positions, window]
    places: Tensor  # [answer tokens]: the position before each
    tokens: Tensor  # [answer tokens]

    def picker(self, rows: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        """Return the answer tokens at positions `rows`, and a function that picks their logits."""
        chosen, row = (self.places[:, None] == rows).nonzero().unbind(1)
        return chosen, lambda logits: logits[row, self.tokens[chosen]]


def score(
    network: Any,
    library: Library,
    questions: list[list[Example]],
    settings: Sequence[Setting],
    advance: Callable[[int], None],
) -> Scores:
    """Score `questions`, each a list of its answers, with the library's one store."""
    ((bank, _),), (store,) = library.banks, library.stores.values()
    layer, spec = head_of(network), store.manifest.head
    head = Head(layer.weight, layer.bias, spec.scale, spec.cap)
    taus = np.array([setting.tau for setting in settings], np.float32)
    tempered, shaped, hit_rates = [], [], []
    for examples in in_blocks(questions, _BLOCK_TOKENS):
        states = force(network, examples).to(network.device)
        positions = find_positions(examples, states, library.window)
        windows, which = positions.windows.unique(dim=0, return_inverse=True)
        embedded = [bank.embedder(some) for some in windows.split(_WINDOWS_AT_ONCE)]
        queries = torch.cat(embedded)[which]
        own = tempered_logprobs(positions, head, TEMPERATURES)
        mixed = shaped_logprobs(positions, head, own[0], queries, bank.keys, bank.values, settings)
        hits = nearest(queries, bank.keys)[positions.places].cpu().numpy() > taus[:, None]
        tempered.append(measure(examples, own.cpu().numpy()))
        shaped.append(measure(examples, mixed.cpu().numpy()))
        hit_rates.append(measure(examples, hits).right_logprob)  # a mean over the same tokens
        advance(len({example.pair for example in examples}))
    return Scores(_join(tempered), _join(shaped), np.hstack(hit_rates))


def _join(blocks: list[Measures]) -> Measures:
    return Measures(*(np.hstack([getattr(b, f.name) for b in blocks]) for f in fields(Measures)))


def find_positions(examples: list[Example], states: Tensor, window: int) -> Positions:
    """Merge common prefixes. `states` [answer tokens, hidden] is from `force`."""
    known: dict[tuple[int, int], int] = {}  # (position, token) to the position after it
    places: list[int] = []
    firsts = []
    for example in examples:
        step = (-1, example.pair)
        for token in example.answer.tolist():
            if step not in known:
                known[step] = len(known)
                firsts.append(len(places))
            places.append(known[step])
            step = (known[step], token)
    windows = torch.cat([example.windows(window) for example in examples])
    tokens = torch.cat([example.answer for example in examples])
    parts = states[firsts], windows[firsts], torch.tensor(places), tokens
    return Positions(*(part.to(states.device) for part in parts))


def measure(examples: list[Example], scores: NDArray) -> Measures:
    """Reduce `scores` [settings, answer tokens] by question. Its examples must be adjacent."""
    lengths = np.array([len(example.answer) for example in examples])
    totals = np.add.reduceat(scores.astype(float), lengths.cumsum() - lengths, axis=1)
    columns = []
    for _, group in groupby(range(len(examples)), lambda index: examples[index].pair):
        answers = list(group)
        right = [index for index in answers if examples[index].right]
        wrong = [index for index in answers if not examples[index].right]
        good, bad = totals[:, right], totals[:, wrong]
        column = np.full((4, len(scores)), np.nan)
        column[0] = good.sum(1) / lengths[right].sum()
        if wrong:
            column[1] = bad.sum(1) / lengths[wrong].sum()
            lead = good[:, :1] - bad
            # A tie is shared, so that the order of the answers never decides.
            column[2] = (lead > -_TIE).all(1) / (1 + (abs(lead) < _TIE).sum(1))
            column[3] = expit(logsumexp(good, 1) - logsumexp(bad, 1))
        columns.append(column)
    return Measures(*np.stack(columns, 2))


def tempered_logprobs(positions: Positions, head: Head, temperatures: Sequence[float]) -> Tensor:
    """Return log-probabilities [temperatures, answer tokens] without a store."""
    scores = positions.tokens.new_empty(len(temperatures), len(positions.tokens), dtype=torch.float)
    for rows in _chunks(torch.arange(len(positions.states)), len(head.weight)):
        logits = head(positions.states[rows])
        for part in _slices(logits):
            tokens, pick = positions.picker(rows[part].to(logits.device))
            for number, temperature in enumerate(temperatures):
                scores[number, tokens] = pick((logits[part] / temperature).log_softmax(1))
    return scores


def nearest(queries: Tensor, keys: Tensor) -> Tensor:
    """Return each query's highest similarity. It has a neighbour if that is above tau."""
    return torch.cat([_similar(rows, keys).amax(1) for rows in _chunks(queries, len(keys))])


def shaped_logprobs(
    positions: Positions,
    head: Head,
    plain: Tensor,
    queries: Tensor,
    keys: Tensor,
    values: Values,
    settings: Sequence[Setting],
) -> Tensor:
    """Return log-probabilities [settings, answer tokens] with a store.

    A token with no neighbour keeps its value in `plain` [answer tokens]. `queries`
    [positions, key_size] are the windows' embeddings. Adjacent settings of one tau share a search.
    """
    scores = plain.repeat(len(settings), 1)
    table = SlotTable(len(settings), keys.device)
    for slot, setting in enumerate(settings):
        table.write(slot, Params("", **setting._asdict()), 1, range(len(keys)))
    packed = table.gather(torch.arange(len(settings), device=keys.device))
    mixers = [_mixer(column) for column in packed.T]

    # Nearest first, so that a chunk's rows have neighbours at about the same taus.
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
                own, (tokens, pick) = logits[hits[part]], positions.picker(rows[hits[part]])
                for slot in slots:
                    mixed = mixers[slot](own, retrieved[part])
                    scores[slot, tokens] = pick(mixed.log_softmax(1))
    return scores


def _mixer(packed: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
    """Return a function that does what `mix` does at one setting, `packed` [fields]."""
    asked = Settings.unpack(packed[:, None])
    if asked.mode == PROB_INTERP:
        return lambda own, retrieved: mix(
            own, retrieved, asked.alpha.expand(len(own)), asked.mode.expand(len(own))
        )
    # The other modes are weighted sums. There is no mask to restore here, so take the two
    # weights from `mix` and apply them directly, at a quarter of the cost.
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
