"""One round sends the same new requests through every arm, in an order that rotates."""

import random
from dataclasses import dataclass
from typing import Any, NamedTuple

from .checks import Judge, Tokens, agreement
from .engine import Engine
from .inputs import Texts

SHARES = {"few": 0.1, "many": 0.9}  # tau is chosen so that this share of steps has a neighbour
SHORT = 8  # tokens in a prompt; time spent on long prompts would hide the plugin's cost
_JUDGED_GUARDS = 16
# The peer is vLLM's own structured output, at its best: every request has the same grammar.
_GRAMMAR = r"(Yes|No)\. [^§]*§"
_TURNS, _FEWEST = 4, 16  # a steady load has this many times its batch, and at least so many
_STEADY_TOKENS = 8, 24


class Load(NamedTuple):
    """A batch that arrives at once, or if `steady`, short answers that replace each other."""

    batch: int
    prompt: int = SHORT
    steady: bool = False

    def __str__(self) -> str:
        return f"{self.batch}{f'x{self.prompt}' * (self.prompt != SHORT)}{'s' * self.steady}"

    @classmethod
    def parse(cls, text: str) -> "Load":
        return cls(*map(int, text.removesuffix("s").split("x")), steady=text.endswith("s"))


@dataclass
class Bench:
    alone: Engine
    loaded: Engine
    judge: Judge
    texts: Texts
    tokens: int
    dummy: bool
    has_baseline: bool

    def prompts(self, load: Load, seed: int) -> Tokens:
        rng, tokenizer = random.Random(seed), self.judge.tokenizer
        count = max(_TURNS * load.batch, _FEWEST) if load.steady else load.batch
        if self.dummy:
            return [rng.sample(range(len(tokenizer)), load.prompt) for _ in range(count)]
        questions = rng.sample(self.texts.prompts * (count // len(self.texts.prompts) + 1), count)
        return [tokenizer.encode(question)[: load.prompt] for question in questions]

    def run(self, arm: str, load: Load, seed: int, tau: float, tokens: int) -> dict[str, Any]:
        prompts, rng = self.prompts(load, seed), random.Random(seed)
        shaped = {"rcd_store": "s", "rcd_tau": tau}
        args = {"shaped": shaped, "both": shaped, "baseline": {"baseline_tau": tau}}.get(arm, {})
        guards = [self.texts.new_rules() for _ in prompts] if arm in ("guarded", "both") else []
        params = [
            {"max_tokens": rng.randint(*_STEADY_TOKENS) if load.steady else tokens}
            | {"ignore_eos": True}
            # Dummy weights give flat logits, so only sampling gives text that varies.
            | ({"seed": seed * 10_000 + row} if self.dummy else {"temperature": 0})
            | {"extra_args": args | ({"rcd_guard": guards[row]} if guards else {}) or None}
            | ({"regex": _GRAMMAR} if arm == "structured" else {})
            for row in range(len(prompts))
        ]
        if arm in ("alone", "structured"):
            return self.alone.generate(prompts, params, load.batch)
        before = self.loaded.facts()
        result = self.loaded.generate(prompts, params, load.batch)
        after = self.loaded.facts()
        spent = {key: after[key] - before[key] for key in ("steps", "hits", "host_seconds")}
        spent["grown"] = max(after["peak"] - before["allocated"], 0)
        return result | spent | {"guards": guards}

    def choose_taus(self, batch: int) -> dict[str, float]:
        load = Load(min(batch, 32))
        outputs = self.run("alone", load, 999, 0, self.tokens)["tokens"]
        nearest = self.judge.nearest(self.prompts(load, 999), outputs)
        return {name: round(float(nearest.quantile(1 - s)), 3) for name, s in SHARES.items()}

    def warm_up(self, load: Load, tau: float) -> None:
        for arm in ["alone", "structured", "unused", "both"] + ["baseline"] * self.has_baseline:
            self.run(arm, Load(1 if arm == "baseline" else load.batch, load.prompt), 998, tau, 2)

    def round(self, load: Load, number: int, taus: dict[str, float]) -> dict[str, Any]:
        """Return each arm's results. Only the first round runs the baseline and the slow checks."""
        prompts, results = self.prompts(load, number), {}
        arms = [(arm, "") for arm in ("alone", "structured", "unused", "guarded")]
        arms += [("shaped", "few"), ("shaped", "many"), ("both", "many")]
        arms = arms[number % len(arms) :] + arms[: number % len(arms)]
        if self.has_baseline and not number and load == Load(load.batch):
            arms.append(("baseline", "many"))
        for arm, share in arms:
            fewer = min(self.tokens, max(4, self.tokens * 4 // load.batch))
            tokens = fewer if arm == "baseline" else self.tokens
            results[arm, share] = self.run(arm, load, number, taus.get(share, 0), tokens)

        outputs = {name: result.pop("tokens") for name, result in results.items()}
        for (arm, share), result in results.items():
            own, guards = outputs[arm, share], result.pop("guards", [])
            result["tokens"] = sum(map(len, own))
            result["with_alone"] = agreement(own, outputs["alone", ""])
            if arm == "baseline":
                result["with_shaped"] = agreement(own, outputs["shaped", share])
            if arm in ("shaped", "both") and not number:
                result["expected_hits"] = self.judge.hits(prompts, own, taus[share])
            if guards and not number:
                for name, tokens in (("barred", own), ("barred_alone", outputs["alone", ""])):
                    some = (each[:_JUDGED_GUARDS] for each in (prompts, tokens, guards))
                    result[name] = self.judge.barred(*some)
        return {f"{arm} {share}".strip(): result for (arm, share), result in results.items()}
