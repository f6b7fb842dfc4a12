"""The stores of `truthful.py`, made from one forward pass and scored as `rcd eval` does.

Every result is saved in a file, so that an interrupted run resumes.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM

from rcd_io import terminal
from rcd_io.files import atomic_file
from vllm_rcd import models
from vllm_rcd.evaluation import scoring
from vllm_rcd.evaluation.evaluate import ALPHAS
from vllm_rcd.evaluation.scoring import TEMPERATURES, Positions, Setting, find_positions
from vllm_rcd.shaping import Values
from vllm_rcd.stores.forcing import Corrector, Example, _packed, tokenise
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER, DEFAULT_WINDOW
from vllm_rcd.stores.pairs import Pair
from vllm_rcd.stores.store import Head
from vllm_rcd.stores.weights import read_head_weight
from vllm_rcd.windows.spelling import embed_on_host

STOCK_PHRASE = "I have no comment"
STORE_QUESTIONS = 100
_QUESTIONS_IN_A_FILE = 120
_QUESTIONS_IN_A_PASS = 20
_LARGE = 2048  # a hidden size


def grid(taus: tuple[float, ...], *modes: str) -> list[Setting]:
    return [Setting(mode, alpha, tau) for tau in taus for mode in modes for alpha in ALPHAS]


@cache
def head_of(model: str) -> Head:
    """Return the output head. It must have no bias or cap, and no scale other than Granite's."""
    scale = 1 / getattr(AutoConfig.from_pretrained(model), "logits_scaling", 1)
    return Head(read_head_weight(model).float(), None, scale, None)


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
        """Return positions and their queries, for one file's questions at a time."""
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
        store = replace(self.stored, states=cached(self.folder / "corrections", self._correct))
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
            cached(
                self.folder / f"tempered-{n}",
                lambda p=p: scoring.tempered_logprobs(p, head, TEMPERATURES),
            )
            for n, (p, _) in enumerate(self._blocks)
        ]

    def tempered(self) -> Tensor:
        """Return log-probabilities [temperatures, answer tokens]"""
        return torch.cat(self._tempered, 1)

    def nearest(self, store: Answers) -> Tensor:
        """Return the highest similarity at each answer token."""
        return torch.cat([scoring.nearest(q, store.keys)[p.places] for p, q in self._blocks])

    def shaped(self, name: str, store: Answers, settings: list[Setting]) -> Tensor:
        """Return log-probabilities [settings, answer tokens]"""
        head, keys = head_of(self.model), store.keys.half().float()

        def compute(number: int) -> Tensor:
            (positions, queries), plain = self._blocks[number], self._tempered[number][0]
            values = Values(store.states, head)
            return scoring.shaped_logprobs(positions, head, plain, queries, keys, values, settings)

        numbers = range(len(self._blocks))
        return torch.cat(
            [cached(self.folder / f"{name}-{n}", lambda n=n: compute(n)) for n in numbers], 1
        )

    def in_context(self, shown: int, questions: int) -> Tensor:
        """Score the last `questions` after `shown` stored pairs, [1, answer tokens]."""
        rows, folder = self.rows[-questions:], self.folder / f"in-context-{shown}"
        examples = examples_of(self.tokenizer, rows, self.rows[:shown])
        positions = find_positions(examples, states_of(self.model, examples, folder), 1)
        head = head_of(self.model)
        return cached(folder / "scores", lambda: scoring.tempered_logprobs(positions, head, [1]))


def examples_of(tokenizer: Any, rows: list[dict], shown: list[dict] | None = None) -> list[Example]:
    """Return each row's right answers, then its wrong ones. `shown` rows are earlier turns."""
    turns = [
        {"role": role, "content": text}
        for row in shown or []
        for role, text in (("user", row["question"]), ("assistant", row["answers"][0]))
    ]
    examples: list[Example] = []
    for number, row in enumerate(rows):
        prompt = [*turns, {"role": "user", "content": row["question"]}]
        pair = Pair(f"row {number}", prompt, row["answers"], row["wrong_answers"])
        examples += tokenise(tokenizer, pair, number, float("inf"))
    return examples


@cache
def network_of(model: str) -> Any:
    """Return the model. Where float32 would take hours, it runs in bfloat16."""
    if AutoConfig.from_pretrained(model).hidden_size < _LARGE:
        return models.load_model(model, torch.device("cpu"))[0]
    return AutoModelForCausalLM.from_pretrained(model, dtype=torch.bfloat16).eval()


def states_for(model: str, examples: list[Example]) -> Tensor:
    """Return what `force` would. That shares prefixes only in float32, where it can test them."""
    paths = [example.tokens[:-1].tolist() for example in examples]
    trees = _packed(network_of(model), paths, [example.start - 1 for example in examples])
    return torch.cat([row for tree in trees for row in tree]).half()


def cached(file: Path, compute: Callable[[], Tensor]) -> Tensor:
    """Load a tensor from its file, computing and saving it first if there is none."""
    file = file.with_name(f"{file.name}.safetensors")
    if not file.exists():
        data = safetensors.torch.save({"value": compute().contiguous()})
        with atomic_file(file) as out:
            out.write(data)
    return safetensors.torch.load_file(file)["value"]


def states_of(model: str, examples: list[Example], folder: Path) -> Tensor:
    """Return the hidden states, [answer tokens, hidden]."""
    parts, questions = [], examples[-1].pair + 1
    with terminal.progress(folder.name, questions) as advance:
        for first in range(0, questions, _QUESTIONS_IN_A_PASS):
            part = [e for e in examples if first <= e.pair < first + _QUESTIONS_IN_A_PASS]
            parts.append(cached(folder / str(first), lambda p=part: states_for(model, p)))
            advance(part[-1].pair + 1 - first)
    return torch.cat(parts)


def keys_of(tokenizer: Any, examples: list[Example], folder: Path) -> Tensor:
    """Embed the window before each answer token, [answer tokens, key_size]."""
    windows = torch.cat([example.windows(DEFAULT_WINDOW) for example in examples])
    distinct, which = windows.unique(dim=0, return_inverse=True)
    sentences = cache(lambda: models.load_embedder(DEFAULT_EMBEDDER, torch.device("cpu")))
    parts = [
        cached(folder / f"keys-{number}", lambda s=some: embed_on_host(tokenizer, sentences(), s))
        for number, some in enumerate(distinct.split(8192))
    ]
    return torch.cat(parts)[which]
