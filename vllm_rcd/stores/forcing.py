"""Teacher forcing: one pass over prompt and answer gives the state before each answer token."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from jinja2 import TemplateError
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rcd_io.errors import InputError
from vllm_rcd.models import prompt_tokens
from vllm_rcd.stores.packing import can_pack, head_inputs, pack
from vllm_rcd.stores.pairs import Pair
from vllm_rcd.windows.text import NO_TOKEN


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
