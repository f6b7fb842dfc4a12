"""Teacher forcing: one pass over prompt and answer gives the hidden state before each token.

`tokenise` turns a pair into examples, and `force` computes their states. `Corrector` turns those
into the values of a store of corrections.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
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

_ENOUGH_NODES = 400  # in a tree, to keep a CPU busy; attention grows with the square
_MOST_NODES = 2048
_TEST_PATHS = [[0, 1, 2, 3, 4, 5], [0, 1, 2, 6, 7], [0, 1, 8, 3, 4]]
_LOCAL_ATTENTION = ("sliding_window", "attention_chunk_size", "window_size")

# A correction in logits, for a token that the model did not expect at all. On TruthfulQA, twice as
# much made the right answers less likely.
_STRENGTH = 12.0
_RIDGE = 1e-3
_HEAD_ROWS_AT_ONCE = 8192  # in float32
_KEYS_AT_ONCE = 128


@dataclass(frozen=True)
class Example:
    """One answer after its prompt, as tokens."""

    pair: int
    tokens: Tensor  # [prompt + answer]
    start: int  # where the answer begins
    right: bool = True

    @property
    def answer(self) -> Tensor:
        return self.tokens[self.start :]

    def windows(self, window: int) -> Tensor:
        """Return the tokens before each answer token, [answer tokens, window]."""
        padded = F.pad(self.tokens, (window, 0), value=NO_TOKEN)
        return padded[self.start : -1].unfold(0, window, 1)


def tokenise(tokenizer: Any, pair: Pair, number: int, context: float) -> Iterator[Example]:
    """Yield an example for each right answer of pair `number`, and then for each wrong one."""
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


def in_blocks(pairs: Iterable[Iterable[Example]], tokens: int) -> Iterator[list[Example]]:
    """Join the examples of whole pairs into blocks of about `tokens` tokens."""
    block: list[Example] = []
    for examples in pairs:
        block += examples
        if sum(len(example.tokens) for example in block) >= tokens:
            yield block
            block = []
    if block:
        yield block


def force(
    model: Any, examples: list[Example], advance: Callable[[int], None] = lambda _: None
) -> Tensor:
    """Return the head's input before each answer token, [answer tokens, hidden] float16.

    `advance` is called with the number of examples that have just been finished.
    """
    states: dict[int, Tensor] = {}
    if can_pack(model, max(len(example.tokens) for example in examples)):
        paths = [example.tokens[:-1].tolist() for example in examples]
        for rows in _packed(model, paths, [example.start - 1 for example in examples]):
            states |= {len(states) + index: row.half() for index, row in enumerate(rows)}
            advance(len(rows))
    else:
        for batch in _batched(model, examples):
            states |= batch
            advance(len(batch))
    joined = torch.cat([states[index] for index in range(len(examples))])
    if not joined.isfinite().all():
        raise InputError(f"the hidden states of {model.name_or_path} do not fit in float16")
    return joined


def _batched(model: Any, examples: list[Example]) -> Iterator[dict[int, Tensor]]:
    """Yield states by example number, for batches of examples of similar length."""
    budget = 2048 if model.device.type == "cpu" else 8192  # tokens in a batch
    waiting = sorted(range(len(examples)), key=lambda index: -len(examples[index].tokens))
    while waiting:
        size = max(1, budget // len(examples[waiting[0]].tokens))
        batch, waiting = waiting[:size], waiting[size:]
        # Padding comes last, where a causal model never looks, so no mask is needed.
        tokens = pad_sequence([examples[index].tokens[:-1] for index in batch], batch_first=True)
        yield {
            index: row[examples[index].start - 1 : len(examples[index].tokens) - 1].half().cpu()
            for index, row in zip(batch, _head_inputs(model, tokens), strict=True)
        }


def _head_inputs(model: Any, tokens: Tensor, cache: Any = None, **inputs: Any) -> Tensor:
    """Run the model on `tokens` [rows, tokens]. Return its head's input [rows, tokens, hidden]."""
    seen = []
    if cache is not None:  # Transformers renamed this argument
        renamed = "cache" in inspect.signature(model.forward).parameters
        inputs["cache" if renamed else "past_key_values"] = cache

    def capture(_: Any, given: tuple[Tensor]) -> Tensor:
        seen.append(given[0])
        return given[0][:, :1]  # logits for every position would take gigabytes

    with model.get_output_embeddings().register_forward_pre_hook(capture), torch.no_grad():
        model(tokens.to(model.device), use_cache=cache is not None, **inputs)
    return seen[0]


# Packing: examples become paths in a tree of tokens, so that a shared prefix is computed once.


def can_pack(model: Any, longest: int) -> bool:
    """Return whether the model obeys a custom mask and positions. Only a CPU gains from packing."""
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or [])
    local = any(getattr(config, name, None) for name in _LOCAL_ATTENTION)
    if model.device.type != "cpu" or longest > _MOST_NODES or local or kinds - {"full_attention"}:
        return False
    alone = torch.cat([_head_inputs(model, torch.tensor([path]))[0, 2:] for path in _TEST_PATHS])
    try:
        together = torch.cat([row for tree in _packed(model, _TEST_PATHS, [2] * 3) for row in tree])
    except Exception:  # each architecture refuses a mask or a cache in its own way
        return False
    return bool((together - alone).abs().max() <= 1e-4 * alone.abs().max())


def _packed(
    model: Any, paths: Sequence[list[int]], firsts: Sequence[int]
) -> Iterator[list[Tensor]]:
    """Yield, one tree at a time, the head's input at each path's tokens from its `first` on."""
    from transformers import DynamicCache

    # The prefix of all the paths goes into the cache once.
    shared = len([*takewhile(lambda n: len({path[n] for path in paths}) == 1, range(min(firsts)))])
    cache = DynamicCache()
    if shared:
        _head_inputs(model, torch.tensor([paths[0][:shared]]), cache)
    for nodes, wanted in _trees([path[shared:] for path in paths], [f - shared for f in firsts]):
        ancestors = torch.eye(len(nodes), dtype=torch.bool)
        for node, (parent, _) in enumerate(nodes):
            if parent >= 0:
                ancestors[node] |= ancestors[parent]
        mask = torch.cat([ancestors.new_ones(len(nodes), shared), ancestors], 1)
        states = _head_inputs(
            model,
            torch.tensor([[token for _, token in nodes]]),
            cache,
            attention_mask=mask[None, None],
            position_ids=mask.sum(1)[None] - 1,
        )
        cache.crop(-len(nodes))
        yield [states[0, own] for own in wanted]


def _trees(
    paths: list[list[int]], firsts: list[int]
) -> Iterator[tuple[list[tuple[int, int]], list[list[int]]]]:
    """Yield each tree's nodes as (parent, token), and each of its paths' nodes from `first` on."""
    nodes: dict[tuple[int, int], int] = {}
    wanted: list[list[int]] = []
    prompt = None
    for path, first in zip(paths, firsts, strict=True):
        if len(nodes) >= (_MOST_NODES if path[:first] == prompt else _ENOUGH_NODES):
            yield list(nodes), wanted
            nodes, wanted = {}, []
        prompt, own = path[:first], [-1]
        for token in path:
            own.append(nodes.setdefault((own[-1], token), len(nodes)))
        wanted.append(own[first + 1 :])
    yield list(nodes), wanted


class Corrector:
    """Computes values that say how the logits should have differed, in place of what they were.

    In a right answer, a correction raises the token that came next and lowers those that the model
    expected. In a wrong answer it does the opposite. It is stored as the hidden state that the head
    turns most nearly into those logits, so it is served like any other value.
    """

    @torch.no_grad()
    def __init__(self, head: Head) -> None:
        if head.bias is not None and head.bias.any():
            raise InputError("corrections need an output head with no bias, and this model has one")
        self.head = head
        blocks = head.weight.split(_HEAD_ROWS_AT_ONCE)
        gram = torch.zeros(blocks[0].shape[1], blocks[0].shape[1], device=head.weight.device)
        for rows in blocks:
            gram.addmm_(rows.float().T, rows.float())
        gram.diagonal().add_(_RIDGE * gram.diagonal().mean())
        # By least squares, `row @ inverse` is the state that moves that row's logit alone.
        self.inverse = torch.linalg.inv(gram.double()).float()
        gain = torch.cat([(rows.float() @ self.inverse * rows).sum(1) for rows in blocks])
        self.gain = gain.clamp(min=gain.mean() / 10)  # [vocab]: how far it moves that logit

    @torch.no_grad()
    def __call__(self, examples: list[Example], states: Tensor) -> Tensor:
        """Return values [keys, hidden] from the `states` that `force` gave for `examples`."""
        tokens = torch.cat([example.answer for example in examples])
        right = torch.cat([torch.full(e.answer.shape, e.right) for e in examples])
        blocks, values = self.head.weight.split(_HEAD_ROWS_AT_ONCE), []
        chunks = zip(states.split(_KEYS_AT_ONCE), tokens.split(_KEYS_AT_ONCE), strict=True)
        for some, following in chunks:
            wanted = -self.head(some.to(self.head.weight.device)).softmax(1)  # [keys, vocab]
            wanted[torch.arange(len(some)), following] += 1
            shares = (wanted / self.gain).split(_HEAD_ROWS_AT_ONCE, 1)
            products = [share @ rows.float() for share, rows in zip(shares, blocks, strict=True)]
            values.append((torch.stack(products).sum(0) @ self.inverse).cpu())
        strength = torch.where(right, _STRENGTH, -_STRENGTH) / self.head.scale
        return (torch.cat(values) * strength[:, None]).half()
