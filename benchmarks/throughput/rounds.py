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


class Load(NamedTuple):
    batch: int
    prompt: int = SHORT

    def __str__(self) -> str:
        return str(self.batch) if self.prompt == SHORT else f"{self.batch}x{self.prompt}"

    @classmethod
    def parse(cls, text: str) -> "Load":
        return cls(*map(int, text.split("x")))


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
        rng, tokenizer, (batch, length) = random.Random(seed), self.judge.tokenizer, load
        if self.dummy:
            return [rng.sample(range(len(tokenizer)), length) for _ in range(batch)]
        questions = rng.sample(self.texts.prompts * (batch // len(self.texts.prompts) + 1), batch)
        return [tokenizer.encode(question)[:length] for question in questions]

    def run(self, arm: str, prompts: Tokens, seed: int, tau: float, tokens: int) -> dict[str, Any]:
        args: dict[str, Any] = {"rcd_store": "s", "rcd_tau": tau}
        args = {"alone": {}, "unused": {}, "baseline": {"baseline_tau": tau}}.get(arm, args)
        guards = [self.texts.new_rules() for _ in prompts] if arm == "guarded" else []
        params = [
            {"max_tokens": tokens, "ignore_eos": True}
            # Dummy weights give flat logits, so only sampling gives text that varies.
            | ({"seed": seed * 1000 + row} if self.dummy else {"temperature": 0})
            | {"extra_args": args | ({"rcd_guard": guards[row]} if guards else {}) or None}
            for row in range(len(prompts))
        ]
        if arm == "alone":
            return self.alone.generate(prompts, params)
        before = self.loaded.facts()
        result = self.loaded.generate(prompts, params)
        after = self.loaded.facts()
        spent = {key: after[key] - before[key] for key in ("steps", "hits", "host_seconds")}
        spent["grown"] = max(after["peak"] - before["allocated"], 0)
        return result | spent | {"guards": guards}

    def choose_taus(self, batch: int) -> dict[str, float]:
        prompts = self.prompts(Load(min(batch, 32)), 999)
        outputs = self.run("alone", prompts, 999, 0, self.tokens)["tokens"]
        nearest = self.judge.nearest(prompts, outputs)
        return {name: round(float(nearest.quantile(1 - s)), 3) for name, s in SHARES.items()}

    def warm_up(self, load: Load, tau: float) -> None:
        for arm in ["alone", "unused", "guarded"] + ["baseline"] * self.has_baseline:
            self.run(arm, self.prompts(Load(1) if arm == "baseline" else load, 998), 998, tau, 2)

    def round(self, load: Load, number: int, taus: dict[str, float]) -> dict[str, Any]:
        """Return each arm's results. Only the first round runs the baseline and the slow checks."""
        prompts, results = self.prompts(load, number), {}
        arms = [("alone", ""), ("unused", "")]
        arms += [(arm, share) for share in taus for arm in ("shaped", "guarded")]
        arms = arms[number % len(arms) :] + arms[: number % len(arms)]
        if self.has_baseline and not number and load.prompt == SHORT:
            arms += [("baseline", share) for share in taus]
        for arm, share in arms:
            fewer = min(self.tokens, max(4, self.tokens * 4 // load.batch))
            tokens = fewer if arm == "baseline" else self.tokens
            results[arm, share] = self.run(arm, prompts, number, taus.get(share, 0), tokens)

        outputs = {name: result.pop("tokens") for name, result in results.items()}
        for (arm, share), result in results.items():
            own, guards = outputs[arm, share], result.pop("guards", [])
            result["tokens"] = sum(map(len, own))
            result["with_alone"] = agreement(own, outputs["alone", ""])
            if arm == "baseline":
                result["with_shaped"] = agreement(own, outputs["shaped", share])
            if arm in ("shaped", "guarded") and not number:
                result["expected_hits"] = self.judge.hits(prompts, own, taus[share])
            if arm == "guarded" and not number:
                for name, tokens in (("barred", own), ("barred_alone", outputs["alone", ""])):
                    some = (each[:_JUDGED_GUARDS] for each in (prompts, tokens, guards))
                    result[name] = self.judge.barred(*some)
        return {f"{arm} {share}".strip(): result for (arm, share), result in results.items()}
