"""Guards on either path, and random rules with texts that trigger them."""

import json
from functools import cache

import numpy as np
import pytest
import torch

from tests.rcd import tiny
from tests.rcd.conftest import DEVICE
from tests.rcd.guard_reference import GuardReference, Words
from vllm_rcd.guarding.guard import Follower, Guard, Texts
from vllm_rcd.guarding.program import compile_rules
from vllm_rcd.guarding.rules import read_rules
from vllm_rcd.guarding.vocabulary import Vocabulary

PATHS = ["host", "kernels"]
WIDTH, END = 800, 2  # the vocabulary is padded
PHRASES = [
    " must", " must not", " shall", " shall be", " should", " Should", " be", " is", " not", "n't",
    " is required", " is recommended", " the", " The log", " may", " må", " bør", " can't", " Ω",
    ".", ".\n", "\n", ":", "<think>", "</s>", "ould",
]  # fmt: skip


EMPHASISED = [" **", "**", " _", " **must", " *shall", " **should**", " `is", " **not**", " __be"]


def as_json(*rules, **more):
    return json.dumps({"version": 1, "rules": rules, **more}, ensure_ascii=False)


@cache
def family(name="byte_level"):
    """Return the plugin's and the reference's view of one of the two tiny tokenizers."""
    tokenizer = getattr(tiny, f"{name}_tokenizer")()
    return Vocabulary(tokenizer), Words(tokenizer)


def open_guard(path, vocabulary, slots):
    if path == "host":
        return Guard(vocabulary, slots)
    pytest.importorskip("triton")
    from vllm_rcd.kernels.gpu.guard import KernelGuard

    return KernelGuard(vocabulary, slots, DEVICE)


def follower(vocabulary, rules, stop_tokens=(), **more):
    return Follower(compile_rules(read_rules(as_json(*rules, **more)), vocabulary), stop_tokens)


def texts(slots, requests):
    """Return the `Texts` of a batch, from (slot, prompt, output, drafts) for each request."""
    history = torch.full((slots, 2 + max(len(p + o) for _, p, o, _ in requests)), 99)
    starts, rows = torch.zeros(slots), []
    for slot, prompt, output, drafts in requests:
        tokens, starts[slot] = prompt + output, len(prompt)
        history[slot, : len(tokens)] = torch.tensor(tokens)
        rows += [(slot, len(tokens) - 1 + n, n, token) for n, token in enumerate([99, *drafts])]
    columns = torch.tensor(rows).T.contiguous()
    return Texts(*(each.to(DEVICE, torch.int32) for each in (history, starts, *columns)))


def guarded(guard, logits, *where):
    result = logits.to(DEVICE, copy=True)
    guard.apply(result, texts(*where))
    return result.cpu()


def random_rules(rng):
    states = ["start", "a", "b", "c"][: rng.randint(1, 4)]

    def some(most):
        return rng.sample(PHRASES, rng.randint(1, most))

    def rule(kind):
        sometimes = {"in": rng.sample(states, rng.randint(1, len(states)))}
        contexts = {"after": some(12), "unless_after": some(8)}
        to, following = {"to": rng.choice(PHRASES)}, {"next": rng.choice(states)}
        if kind == "say":
            lead = rng.choice(PHRASES[:12])
            said = [rng.choice([lead, lead + phrase, phrase]) for phrase in some(4)]
            return {"in": [rng.choice(states)], "say": said} | following
        always, sometimes = {
            "on": ({"on": some(6)} | following, sometimes | contexts),
            "bar": ({"from": some(5)}, sometimes | contexts),
            "move": ({"from": some(5)} | to, sometimes | contexts | following),
            "hold": ({"hold": rng.choice(["end", "line"])} | to, sometimes | contexts | following),
        }[kind]
        return always | {key: value for key, value in sometimes.items() if rng.random() < 0.5}

    kinds = ["on", "on", "say", "bar", "move", "move", "move", "hold", "hold"]
    return [rule(kind) for kind in rng.choices(kinds, k=rng.randint(3, 9))]


class RandomRequest:
    """A request with random rules. Its text uses their phrases, and usually obeys them."""

    def __init__(self, rng, words, scope="text"):
        self.rng, self.words, self.rules = rng, words, random_rules(rng)
        self.stop_tokens = rng.choice([[], [END, 400], words.tokens("\n")])
        self.reference = GuardReference(
            words, self.rules, [END, *self.stop_tokens], scope == "answer"
        )
        self.phrases = PHRASES + EMPHASISED * 2 * (scope == "answer")
        self.known = sorted({token for phrase in PHRASES for token in words.tokens(phrase)})
        self.prompt = [-1, *(t for phrase in rng.sample(PHRASES, 2) for t in words.tokens(phrase))]
        self.output, self.planned = [], []

    def more(self, count):
        rng, tokens = self.rng, []
        for _ in range(count):
            text, state, live, _ = self.reference.follow(self.prompt, self.output + tokens)
            rules = self.reference.rules_in(state, "to")
            moved_to = [to[0] for rule in rules for _, to in self.reference.moves(rule, text) if to]
            if rng.random() < 0.1:
                tokens.append(rng.choice([-1, WIDTH - 1, rng.randrange(len(self.words.spelt))]))
            elif live and rng.random() < 0.8:
                tokens.append(rng.choice(live)[0][0])
            elif moved_to and rng.random() < 0.3:
                tokens.append(rng.choice(moved_to))
            else:
                self.planned = self.planned or self.words.tokens(rng.choice(self.phrases))
                tokens.append(self.planned.pop(0))
        return tokens

    def logits(self):
        """Return random logits, sometimes masked as by a grammar: a little, or almost all."""
        generator = np.random.default_rng(self.rng.getrandbits(32))
        logits = 3 * generator.standard_normal(WIDTH, np.float32)
        kind = self.rng.random()
        if kind < 0.2:
            logits[generator.random(WIDTH) < 0.3] = -np.inf
        elif kind < 0.4:
            kept = self.rng.sample(self.known, self.rng.choice([1, 1, 2, 10]))
            logits[~np.isin(np.arange(WIDTH), kept)] = -np.inf
        return torch.from_numpy(logits)
