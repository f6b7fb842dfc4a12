"""Which kind of store carries an owner's answer over to other questions? The prompt is the peer.

    python benchmarks/correction_stores.py SHARED --cache CACHE [--model M]

The model gets the governing rule and a yes/no question, and its first token is the decision: the
likeliest of Yes, No and Depends. So one forward pass serves every design. Each design's alpha and
tau are tuned on the depot's cases, for the most right answers over rewordings, twins and unrelated
questions together. A question is *unrelated* when its own case is left out of the store.
"""

import argparse
import re
from collections.abc import Callable
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import torch
from answer_sets import Row
from correction_sets import change, read_cases
from torch import Tensor
from truthful_arms import cached, head_of, states_for

from vllm_rcd import models
from vllm_rcd.stores.forcing import Corrector, Example
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER
from vllm_rcd.windows.spelling import embed_on_host

WORDS = ("Yes", "No", "Depends")
INSTRUCTION = "Answer from the rule. Your first word is Yes, No or Depends."
ALPHAS, TAUS = (0.1, 0.25, 0.5, 1.0), (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_CASES = 40  # of a set, at most
_RULE_CHARACTERS = 300  # on each side of the labelled words
# A design: its values, its key (a window of tokens, or the question), and whether a neighbour's
# strength grows with its similarity.
DESIGNS = {
    "logits, window 8 (as published)": ("logits", 8, False),
    "corrections, window 8": ("corrections", 8, False),
    "corrections, window 40": ("corrections", 40, False),
    "corrections, the question as key": ("corrections", "question", False),
    "the same, strength by similarity": ("corrections", "question", True),
}
PROMPT = "the nearest answer in the prompt"


def rule_of(row: Row, documents: tuple[Path, ...]) -> str:
    """Return the row's passage, or the paragraph or table that has its labelled words."""
    if not documents:
        return row["passages"][0]
    files = (file for path in documents for file in (path, *path.glob("*")))
    text = next(file for file in files if file.name == row["document"]).read_text("utf-8")
    for block in text.split("\n\n"):
        if (at := re.sub(r"\s", " ", block).lower().find(row["anchor"].lower())) >= 0:
            return block[max(at - _RULE_CHARACTERS, 0) : at + _RULE_CHARACTERS]
    raise LookupError(row["id"])


class Study:
    """One set's cases. Each question is a row of `logits`, the first questions first."""

    def __init__(self, name: str, shared: Path, model: str, folder: Path) -> None:
        cases, documents = read_cases(name, shared)
        with_rule = (each for each in cases if not documents or "document" in each.first)
        cases = [each for each in with_rule if each.first["decision"]][:_CASES]
        self.model, self.folder, self.count = model, folder / Path(model).name / name, len(cases)
        self.tokenizer, self.head = models.load_tokenizer(model), head_of(model)
        self.words = [self.tokenizer.encode(w, add_special_tokens=False)[0] for w in WORDS]
        self.rules = [rule_of(each.first, documents) for each in cases]
        self.rows = [
            (kind, number, row)
            for kind, field in enumerate(zip(*cases, strict=True))
            for number, row in enumerate(field)
            if row
        ]
        self.kinds, self.cases = torch.tensor([each[:2] for each in self.rows]).T
        self.wanted = torch.tensor([WORDS.index(row["decision"].title()) for *_, row in self.rows])
        self.examples = [self._example(at) for at in range(len(self.rows))]
        self.states = cached(self.folder / "plain", lambda: states_for(model, self.examples))
        self.logits = self.head(self.states)[:, self.words]

    def _example(self, at: int, shown: int | None = None) -> Example:
        """Return a question with its right word. `shown` is a case whose answer comes before it."""
        _, case, row = self.rows[at]
        chat = [{"role": "system", "content": f"{INSTRUCTION} /no_think"}]
        if shown is not None:
            first = self.rows[shown][2]
            chat.append({"role": "user", "content": f"{self.rules[shown]}\n\n{first['question']}"})
            chat.append({"role": "assistant", "content": first["answer"]})
        rule = "" if shown == case else f"{self.rules[case]}\n\n"
        chat.append({"role": "user", "content": rule + row["question"]})
        prompt = models.prompt_tokens(self.tokenizer, chat)
        return Example(at, torch.tensor([*prompt, self.words[self.wanted[at]]]), len(prompt))

    def similarities(self, key: int | str) -> Tensor:
        """Return the similarity of each question to each first question, [questions, cases]."""

        def embed() -> Tensor:
            if isinstance(key, int):
                windows = torch.cat([example.windows(key) for example in self.examples])
                return embed_on_host(self.tokenizer, _sentences(), windows)
            texts = [row["question"] for *_, row in self.rows]
            return _sentences().encode(texts, convert_to_tensor=True, normalize_embeddings=True)

        keys = cached(self.folder / f"keys-{key}", embed)
        return keys @ keys[: self.count].T

    def stored(self, values: str, key: int | str, graded: bool) -> Callable[..., Tensor]:
        """Return a function that gives the decisions with this store."""
        states = self.states[: self.count]
        if values == "corrections":
            states = _corrector(self.model)(self.examples[: self.count], states)
        table, similarities = self.head(states)[:, self.words], self.similarities(key)

        def decide(alpha: float, tau: float, own: bool) -> Tensor:
            near = similarities * (similarities > tau) * self._allowed(own)
            weights = near / near.sum(1, keepdim=True).clamp(min=1e-9)
            if graded:  # the strength is whole from halfway between tau and 1
                weights *= (2 * (near.amax(1, keepdim=True) - tau) / (1 - tau)).clamp(0, 1)
            return (self.logits + alpha * weights @ table).argmax(1)

        return decide

    def prompted(self) -> Callable[..., Tensor]:
        """Return the same for the nearest first question and its answer, as earlier turns."""
        found, self.added = {}, []
        for own in (True, False):
            best, nearest = (self.similarities("question") * self._allowed(own)).max(1)
            asked = self.kinds > 0 if own else self.kinds == 1
            rows = (asked & (best > min(TAUS))).nonzero()[:, 0].tolist()
            examples = [self._example(at, int(nearest[at])) for at in rows]
            self.added += [each.start - self.examples[each.pair].start for each in examples]
            decisions = self.logits.argmax(1)
            if examples:
                file = self.folder / f"prompted-{own}"
                states = cached(file, lambda some=examples: states_for(self.model, some))
                decisions[rows] = self.head(states)[:, self.words].argmax(1)
            found[own] = best, decisions
        return lambda _, tau, own: found[own][1].where(found[own][0] > tau, self.logits.argmax(1))

    def _allowed(self, own: bool) -> Tensor:
        return (self.cases[:, None] != torch.arange(self.count)) | own

    def rights(self, decide: Callable[..., Tensor], alpha: float, tau: float) -> list[list[bool]]:
        """Return which rewordings, twins and unrelated questions are answered rightly."""
        groups = (True, 1), (True, 2), (False, 1)
        return [
            (decide(alpha, tau, own) == self.wanted)[self.kinds == kind].tolist()
            for own, kind in groups
        ]


@cache
def _sentences() -> Any:
    return models.load_embedder(DEFAULT_EMBEDDER, torch.device("cpu"))


@cache
def _corrector(model: str) -> Corrector:
    return Corrector(head_of(model))


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    given, tuned = parser.parse_args(), {}
    for name in ("depot-dev", "workplace", "orsharc"):
        study = Study(name, given.shared, given.model, given.cache)
        arms = {design: study.stored(*parts) for design, parts in DESIGNS.items()}
        arms[PROMPT] = study.prompted()
        plain = study.rights(arms[PROMPT], 0, 2)
        print(f"\n| {name} | alpha, tau | rewordings | twins | unrelated |")
        print(f"| no store | | {' | '.join(f'{sum(each)}/{len(each)}' for each in plain)} |")
        for design, decide in arms.items():
            grid = {each: study.rights(decide, *each) for each in product(ALPHAS, TAUS)}
            # Beside the setting with the most right answers, the best for the rewordings alone.
            tuned.setdefault((design, "all"), max(grid, key=lambda s: sum(map(sum, grid[s]))))
            tuned.setdefault((design, "rewordings"), max(grid, key=lambda s: sum(grid[s][0])))
            for aim in ("all", "rewordings"):
                cells = map(change, plain, grid[tuned[design, aim]])
                print(f"| {design}, for {aim} | {tuned[design, aim]} | {' | '.join(cells)} |")
        print(f"the prompt adds {sum(study.added) / len(study.added):.0f} tokens", flush=True)


if __name__ == "__main__":
    main()
