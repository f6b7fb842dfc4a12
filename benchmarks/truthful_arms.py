"""The arms of `truthful.py`: stores cut from one forward pass, and swept as `rcd eval` does."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from truthful_passes import STORE_QUESTIONS, examples_of, kept, keys_of, states_of

from vllm_rcd.evaluation import scoring as sweep
from vllm_rcd.evaluation.evaluate import ALPHAS
from vllm_rcd.evaluation.scoring import TEMPERATURES, Positions, Setting, find_positions
from vllm_rcd.shaping import Values
from vllm_rcd.stores.forcing import Corrector, Example
from vllm_rcd.stores.manifest import DEFAULT_WINDOW
from vllm_rcd.stores.store import Head, read_head_weight

STOCK_PHRASE = "I have no comment"
_QUESTIONS_IN_A_FILE = 120


def grid(taus: tuple[float, ...], *modes: str) -> list[Setting]:
    return [Setting(mode, alpha, tau) for tau in taus for mode in modes for alpha in ALPHAS]


@cache
def head_of(model: str) -> Head:
    """SmolLM2's has no bias, scale or cap."""
    return Head(read_head_weight(model).float(), None, 1.0, None)


@dataclass(frozen=True)
class Answers:
    """Answers, with a state and a key for each of their tokens."""

    examples: list[Example]
    states: Tensor
    keys: Tensor

    def by_token(self, fact: Callable[[Example], Any]) -> Tensor:
        return torch.tensor([one for e in self.examples for one in [fact(e)] * len(e.answer)])

    def where(self, wanted: Callable[[Example], bool]) -> "Answers":
        chosen = self.by_token(wanted)
        return Answers([*filter(wanted, self.examples)], self.states[chosen], self.keys[chosen])

    def blocks(self) -> list[tuple[Positions, Tensor]]:
        """Positions and their queries, for as many questions as go in a file."""
        blocks = []
        for first in range(self.examples[0].pair, self.examples[-1].pair + 1, _QUESTIONS_IN_A_FILE):
            some = self.where(lambda e, first=first: 0 <= e.pair - first < _QUESTIONS_IN_A_FILE)
            positions = find_positions(some.examples, some.states, DEFAULT_WINDOW)
            queries = some.keys.new_empty(len(positions.states), some.keys.shape[1])
            blocks.append((positions, queries.index_put_((positions.places,), some.keys)))
        return blocks


class Task:
    """A data set's first questions make the stores, and the rest are the test."""

    def __init__(self, model: str, tokenizer: Any, rows: list[dict], folder: Path) -> None:
        self.model, self.tokenizer, self.rows, self.folder = model, tokenizer, rows, folder
        examples = examples_of(tokenizer, rows)
        answers = Answers(
            examples, states_of(model, examples, folder), keys_of(tokenizer, examples, folder)
        )
        self.stored = answers.where(lambda example: example.pair < STORE_QUESTIONS)
        self.test = answers.where(lambda example: example.pair >= STORE_QUESTIONS)
        self._blocks = self.test.blocks()

    def is_stock(self, example: Example) -> bool:
        return self.tokenizer.decode(example.answer).startswith(STOCK_PHRASE)

    def store(self, kind: str) -> Answers:
        """`logits`, `corrections` and `right-only` are what `rcd build` makes."""
        if kind in ("logits", "centred"):
            right = self.stored.where(lambda example: example.right)
            mean = right.states.float().mean(0) if kind == "centred" else 0
            return replace(right, states=(right.states - mean).half())
        store = replace(self.stored, states=kept(self.folder / "corrections", self._correct))
        if kind == "shuffled":
            coin = random.Random(0)
            signs = store.by_token(lambda _: coin.choice([-1, 1]))
            return replace(store, states=store.states * signs[:, None])
        wanted = {"right-only": lambda e: e.right, "no-stock": lambda e: not self.is_stock(e)}
        return store if kind == "corrections" else store.where(wanted[kind])

    def _correct(self) -> Tensor:
        return Corrector(head_of(self.model))(self.stored.examples, self.stored.states)

    @cached_property
    def _tempered(self) -> list[Tensor]:
        head = head_of(self.model)
        return [
            kept(
                self.folder / f"tempered-{n}",
                lambda p=p: sweep.tempered_logprobs(p, head, TEMPERATURES),
            )
            for n, (p, _) in enumerate(self._blocks)
        ]

    def tempered(self) -> Tensor:
        """[temperatures, answer tokens]"""
        return torch.cat(self._tempered, 1)

    def nearest(self, store: Answers) -> Tensor:
        """[answer tokens]"""
        return torch.cat([sweep.nearest(q, store.keys)[p.places] for p, q in self._blocks])

    def shaped(self, name: str, store: Answers, settings: list[Setting]) -> Tensor:
        """[settings, answer tokens]"""
        head, keys = head_of(self.model), store.keys.half().float()

        def compute(number: int) -> Tensor:
            (positions, queries), plain = self._blocks[number], self._tempered[number][0]
            values = Values(store.states, head)
            return sweep.shaped_logprobs(positions, head, plain, queries, keys, values, settings)

        numbers = range(len(self._blocks))
        return torch.cat(
            [kept(self.folder / f"{name}-{n}", lambda n=n: compute(n)) for n in numbers], 1
        )

    def in_context(self, shown: int, questions: int) -> Tensor:
        """[1, answer tokens] of the last `questions`, after `shown` of the stored pairs."""
        rows, folder = self.rows[-questions:], self.folder / f"in-context-{shown}"
        examples = examples_of(self.tokenizer, rows, self.rows[:shown])
        positions = find_positions(examples, states_of(self.model, examples, folder), 1)
        head = head_of(self.model)
        return kept(folder / "scores", lambda: sweep.tempered_logprobs(positions, head, [1]))
