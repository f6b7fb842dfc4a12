"""Teacher forcing: one pass over prompt and answer gives the state before each answer token."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import torch
import torch.nn.functional as F
from jinja2 import TemplateError
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rcd_io.errors import InputError
from vllm_rcd.models import prompt_tokens
from vllm_rcd.stores.pairs import Pair
from vllm_rcd.stores.store import Head
from vllm_rcd.windows.spelling import NO_TOKEN

# Answers as one tree of tokens, so that what they have in common is computed once.

_ENOUGH_NODES = 400  # to keep a CPU busy; attention grows with the square
_MOST_NODES = 2048
_PROBE = [[0, 1, 2, 3, 4, 5], [0, 1, 2, 6, 7], [0, 1, 8, 3, 4]]
_LOCAL_ATTENTION = ("sliding_window", "attention_chunk_size", "window_size")


def can_pack(model: Any, longest: int) -> bool:
    """Whether the model obeys a mask and positions of ours. Only on a CPU is it worth it."""
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or [])
    local = any(getattr(config, name, None) for name in _LOCAL_ATTENTION)
    if model.device.type != "cpu" or longest > _MOST_NODES or local or kinds - {"full_attention"}:
        return False
    alone = torch.cat([head_inputs(model, torch.tensor([path]))[0, 2:] for path in _PROBE])
    try:
        together = torch.cat([row for tree in pack(model, _PROBE, [2, 2, 2]) for row in tree])
    except Exception:  # each architecture has its own way to refuse a mask or a cache
        return False
    return bool((together - alone).abs().max() <= 1e-4 * alone.abs().max())


def pack(model: Any, paths: Sequence[list[int]], firsts: Sequence[int]) -> Iterator[list[Tensor]]:
    """The head's input at each path's tokens from its `first` on, some paths at a time."""
    from transformers import DynamicCache

    shared = sum(
        1 for _ in takewhile(lambda n: len({p[n] for p in paths}) == 1, range(min(firsts)))
    )
    memory = DynamicCache()
    if shared:
        head_inputs(model, torch.tensor([paths[0][:shared]]), memory)
    for nodes, wanted in _trees([path[shared:] for path in paths], [f - shared for f in firsts]):
        sees = torch.eye(len(nodes), dtype=torch.bool)
        for node, (parent, _) in enumerate(nodes):
            if parent >= 0:
                sees[node] |= sees[parent]
        mask = torch.cat([sees.new_ones(len(nodes), shared), sees], 1)
        states = head_inputs(
            model,
            torch.tensor([[token for _, token in nodes]]),
            memory,
            attention_mask=mask[None, None],
            position_ids=mask.sum(1)[None] - 1,
        )
        memory.crop(-len(nodes))
        yield [states[0, places] for places in wanted]


def _trees(
    paths: list[list[int]], firsts: list[int]
) -> Iterator[tuple[list[tuple[int, int]], list[list[int]]]]:
    """Nodes as (parent, token), and those that each path wants."""
    nodes: dict[tuple[int, int], int] = {}
    wanted: list[list[int]] = []
    prompt = None
    for path, first in zip(paths, firsts, strict=True):
        if len(nodes) >= (_MOST_NODES if path[:first] == prompt else _ENOUGH_NODES):
            yield list(nodes), wanted
            nodes, wanted = {}, []
        prompt, places = path[:first], [-1]
        for token in path:
            places.append(nodes.setdefault((places[-1], token), len(nodes)))
        wanted.append(places[first + 1 :])
    yield list(nodes), wanted


def head_inputs(model: Any, tokens: Tensor, memory: Any = None, **inputs: Any) -> Tensor:
    """[rows, tokens, hidden] for `tokens` [rows, tokens]."""
    seen = []
    if memory is not None:  # Transformers renamed this argument
        renamed = "cache" in inspect.signature(model.forward).parameters
        inputs["cache" if renamed else "past_key_values"] = memory

    def divert(_: Any, given: tuple[Tensor]) -> Tensor:
        seen.append(given[0])
        return given[0][:, :1]  # whole logits for every place would take gigabytes

    with model.get_output_embeddings().register_forward_pre_hook(divert), torch.no_grad():
        model(tokens.to(model.device), use_cache=memory is not None, **inputs)
    return seen[0]


@dataclass(frozen=True)
class Example:
    pair: int
    tokens: Tensor  # [prompt + answer]
    start: int  # where the answer begins
    right: bool = True

    @property
    def answer(self) -> Tensor:
        return self.tokens[self.start :]

    def windows(self, window: int) -> Tensor:
        """[answer tokens, window]: what came before each."""
        padded = F.pad(self.tokens, (window, 0), value=NO_TOKEN)
        return padded[self.start : -1].unfold(0, window, 1)


def tokenise(tokenizer: Any, pair: Pair, number: int, context: float) -> Iterator[Example]:
    try:
        prompt = prompt_tokens(tokenizer, pair.prompt)
    except TemplateError as error:
        raise InputError(f"{pair.where}: the model's chat template refuses it: {error}") from None
    for answer in [*pair.answers, *pair.wrong]:
        tokens = prompt + tokenizer.encode(answer, add_special_tokens=False, verbose=False)
        if len(tokens) > context:
            raise InputError(f"{pair.where}: {len(tokens):,} tokens; the model takes {context:,}")
        if len(tokens) == len(prompt):
            raise InputError(f"{pair.where}: the answer has no tokens")
        yield Example(number, torch.tensor(tokens), len(prompt), answer in pair.answers)


def force(model: Any, examples: list[Example], advance: Callable[[int], None]) -> Tensor:
    """The head's input before every answer token [keys, hidden], in the order of `examples`."""
    packable = can_pack(model, max(len(example.tokens) for example in examples))
    states = torch.cat((_packed if packable else _batched)(model, examples, advance))
    if not states.isfinite().all():
        raise InputError(f"the hidden states of {model.name_or_path} do not fit in float16")
    return states


def _packed(model: Any, examples: list[Example], advance: Callable[[int], None]) -> list[Tensor]:
    states = []
    paths = [example.tokens[:-1].tolist() for example in examples]
    for rows in pack(model, paths, [example.start - 1 for example in examples]):
        states += [row.half() for row in rows]
        advance(len(rows))
    return states


def _batched(model: Any, examples: list[Example], advance: Callable[[int], None]) -> list[Tensor]:
    states: dict[int, Tensor] = {}
    budget = 2048 if model.device.type == "cpu" else 8192  # tokens in a batch
    waiting = sorted(range(len(examples)), key=lambda index: -len(examples[index].tokens))
    while waiting:
        size = max(1, budget // len(examples[waiting[0]].tokens))
        batch, waiting = waiting[:size], waiting[size:]
        # Padding comes last, where a causal model never looks, so no mask is needed.
        tokens = pad_sequence([examples[index].tokens[:-1] for index in batch], batch_first=True)
        for index, row in zip(batch, head_inputs(model, tokens), strict=True):
            example = examples[index]
            states[index] = row[example.start - 1 : len(example.tokens) - 1].half().cpu()
        advance(len(batch))
    return [states[index] for index in range(len(examples))]


# Values that say how the logits should have differed, in place of what they were.
#
# A correction raises the token that came next in a right answer, and lowers those that the model
# expected; in a wrong answer it does the opposite. It is kept as the hidden state that the head
# turns into nearly those logits, so serving cannot tell it from any other value.

# In logits, for a token that the model did not expect at all. On TruthfulQA, twice as much made the
# right answers less likely.
_STRENGTH = 12.0
_RIDGE = 1e-3
_ROWS = 8192  # of the head at a time, in float32
_KEYS = 128


class Corrector:
    @torch.no_grad()
    def __init__(self, head: Head) -> None:
        if head.bias is not None and head.bias.any():
            raise InputError("corrections need an output head with no bias, which they cannot undo")
        self.head = head
        blocks = head.weight.split(_ROWS)
        gram = torch.zeros(blocks[0].shape[1], blocks[0].shape[1], device=head.weight.device)
        for rows in blocks:
            gram.addmm_(rows.float().T, rows.float())
        gram.diagonal().add_(_RIDGE * gram.diagonal().mean())
        # By least squares, `row @ inverse` is the state that moves that row's logit alone.
        self.inverse = torch.linalg.inv(gram.double()).float()
        reach = torch.cat([(rows.float() @ self.inverse * rows).sum(1) for rows in blocks])
        self.reach = reach.clamp(min=reach.mean() / 10)  # [vocab]: how far it moves that logit

    @torch.no_grad()
    def __call__(self, examples: list[Example], states: Tensor) -> Tensor:
        """[keys, hidden], from the `states` [keys, hidden] that `force` gave for `examples`."""
        tokens = torch.cat([example.answer for example in examples])
        right = torch.cat([torch.full(e.answer.shape, e.right) for e in examples])
        weight, values = self.head.weight, []
        for some, following in zip(states.split(_KEYS), tokens.split(_KEYS), strict=True):
            wanted = -self.head(some.to(weight.device)).softmax(1)  # [keys, vocab]
            wanted[torch.arange(len(some)), following] += 1
            blocks = zip((wanted / self.reach).split(_ROWS, 1), weight.split(_ROWS), strict=True)
            summed = torch.stack([shares @ rows.float() for shares, rows in blocks]).sum(0)
            values.append((summed @ self.inverse).cpu())
        strength = torch.where(right, _STRENGTH, -_STRENGTH) / self.head.scale
        return (torch.cat(values) * strength[:, None]).half()
