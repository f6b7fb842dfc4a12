"""Seeded requests with mixed stores, settings and guards, and a replay that checks their replies.

The replay shares no code with the plugin or with vLLM. It runs the model once over each reply, in
Transformers, and works out every step's distribution with the two plain references.
"""

import re
from dataclasses import dataclass, field

import numpy as np
import torch
from scipy.special import log_softmax
from transformers import AutoModelForCausalLM

from tests.rcd import tiny
from tests.rcd.guard_reference import GuardReference, Words
from tests.rcd.guards import as_json
from tests.rcd.reference import Reference

STORES = {"other": (tiny.ROWS[3:9], 4), "rules": (tiny.ROWS, 8)}  # pairs and window
KINDS = ("both", "shaped", "guarded", "plain")
GRAMMAR = "[a-z ]*"
# One of each kind of request that is refused.
BAD = [{"rcd_store": "nowhere"}, {"rcd_store": "rules", "rcd_alpha": "nan"}, {"rcd_probe": 1}]
BAD.append({"rcd_guard": as_json({"on": ["x"]})})
OPENINGS = ("No. The", "Yes. The")
GUARD = as_json(
    {"in": ["start"], "on": ["assistant", "assistant\n"], "next": "open"},  # the end of the prompt
    {"in": ["open"], "say": OPENINGS, "next": "said"},
    {"in": ["said"], "from": [" is", " must", " shall", " of"], "to": " should be", "next": "end"},
    {"hold": "line", "to": ".", "unless_after": ["."]},
)
_LETTERS = list("abcdefghijklmnopqrstuvwxyz")
_WORDS = sorted({word for line in tiny.CORPUS for word in re.findall(" [a-z]+(?= )", line)})
# Stores keep float16, and on a GPU the step is in float16 too.
_TOLERANCE, _MARGIN = (0.05, 5e-3) if torch.cuda.is_available() else (0.01, 5e-4)


def random_settings(rng):
    return {
        "rcd_store": rng.choice(list(STORES)),
        "rcd_alpha": rng.choice([0.2, 0.5, 0.9]),
        "rcd_tau": rng.choice([0, 0.75, 0.8]),
        "rcd_top_n": rng.choice([1, 3, 1000]),
        "rcd_mode": rng.choice(["linear", "delta", "prob_interp"]),
        "rcd_weighting": rng.choice(["similarity", "uniform", "softmax"]),
    }


def random_rules(rng):
    """An opening and then a loop, so that a state that was lost or shared soon shows."""
    return [
        {"in": ["start"], "on": rng.sample(_LETTERS, 13), "next": "first"},  # by the prompt's end
        {"in": ["start"], "say": rng.sample(_WORDS, 3), "next": "first"},
        {"in": ["first"], "on": rng.sample(_LETTERS, 13), "next": "second"},
        {"in": ["second"], "on": rng.sample(_LETTERS, 13), "next": "third"},
        {"in": ["third"], "say": rng.sample(_WORDS, 3), "next": "first"},
        {"in": ["second"], "from": rng.sample(_WORDS, 30), "to": " the"},
        {"hold": "line", "to": " shall be"},
    ]


def random_request(rng, kind, prompt, tokens, **options):
    args = random_settings(rng) if kind in ("shaped", "both") else {}
    rules = random_rules(rng) if kind in ("guarded", "both") else None
    args |= {"rcd_guard": as_json(*rules)} if rules else {}
    request = {"kind": kind, "prompt": prompt, "args": args, "rules": rules, "tokens": tokens}
    return request | {"n": 1, "temperature": 0, "grammar": None, "abort_after": None} | options


@dataclass
class Replayed:
    """The replay of one sample. Each list holds positions in it."""

    wrong: list[int] = field(default_factory=list)
    too_close: list[int] = field(default_factory=list)  # rounding may have chosen the neighbours
    hits: list[int] = field(default_factory=list)  # the store had a neighbour
    shaped: list[int] = field(default_factory=list)  # and that shows in the token's probability
    guarded: list[int] = field(default_factory=list)  # the guard shows in it
    padding: list[int] = field(default_factory=list)  # the model's own choice is a padding id


class Replay:
    def __init__(self, model, embedder):
        self.network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
        self.stores = {name: Reference(model, embedder, *recipe) for name, recipe in STORES.items()}
        self.tokenizer = self.stores["rules"].tokenizer
        self.words, self.end = Words(self.tokenizer), self.tokenizer.eos_token_id
        self.text = self.tokenizer.encode(" ".join(tiny.CORPUS[: len(tiny.ROWS)]))
        spelt = enumerate(self.words.spelt)
        self.grammatical = [token for token, text in spelt if re.fullmatch(GRAMMAR.encode(), text)]

    def prompt(self, rng, length):
        """Prompts share their first 32 tokens, a block of the prefix cache."""
        start = rng.randrange(len(self.text) - length)
        return (self.text[:32] + self.text[start:])[:length]

    def __call__(self, request, tokens, logprobs):
        """`logprobs` are those of `tokens` after every processor, as the engine reports them."""
        prompt, result = request["prompt"], Replayed()
        with torch.no_grad():
            rows = self.network(torch.tensor([prompt + tokens])).logits[0, len(prompt) - 1 :]
        for place, (token, logprob) in enumerate(zip(tokens, logprobs, strict=True)):
            own, output = self._masked(rows[place].double().numpy(), request), tokens[:place]
            shaped, neighbours = self._shaped(own, request, prompt + output)
            final = self._guarded(shaped, request, output)
            unshaped = self._guarded(own, request, output) if neighbours else final
            sampled = request["temperature"] or final[token] > final.max() - _TOLERANCE
            if not (sampled and abs(final[token] - logprob) < _TOLERANCE):
                close = self._is_close_call(request, prompt + output)
                (result.too_close if close else result.wrong).append(place)
            for places, happened in [
                (result.hits, neighbours),
                (result.shaped, abs(final[token] - unshaped[token]) > 2 * _TOLERANCE),
                (result.guarded, abs(final[token] - log_softmax(shaped)[token]) > 2 * _TOLERANCE),
                (result.padding, own.argmax() >= len(self.tokenizer)),
            ]:
                places += [place] if happened else []
        return result

    def _masked(self, logits, request):
        allowed = np.isin(np.arange(len(logits)), [*self.grammatical, self.end])
        return np.where(allowed, logits, -np.inf) if request["grammar"] else logits

    def _shaped(self, logits, request, history):
        if (store := request["args"].get("rcd_store")) is None:
            return logits, 0
        names = "alpha", "tau", "top_n", "mode", "weighting"
        return self.stores[store].shape(
            logits, history, *(request["args"][f"rcd_{n}"] for n in names)
        )

    def _guarded(self, logits, request, output):
        if request["rules"]:
            guard = GuardReference(self.words, request["rules"], [self.end])
            logits = guard.guard(logits, request["prompt"], output)
        return log_softmax(logits)

    def _is_close_call(self, request, history):
        args = request["args"]
        store = self.stores.get(args.get("rcd_store"))
        return store and store.is_close_call(history, args["rcd_tau"], args["rcd_top_n"], _MARGIN)
