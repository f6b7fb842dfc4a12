"""Time one shaping step against the baseline, and time admitting and applying a guard.

The tokenizer, the embedder and the windows are real. The head and the stored states are random, and
so are the keys after the first few thousand. Random keys are never neighbours, so they add only to
the search. The caches are emptied before each step, as a model's forward pass would empty them.
"""

import argparse
import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import torch
from throughput.baseline import Baseline
from throughput.inputs import Texts, prepare
from throughput.model import random_states

from vllm_rcd.engines.loading import open_guard, open_step
from vllm_rcd.guarding import guard as guarding
from vllm_rcd.guarding.rules import read_rules
from vllm_rcd.guarding.turns import Turns
from vllm_rcd.kernels.gpu import guard_table as layout
from vllm_rcd.models import choose_device, load_embedder, load_tokenizer
from vllm_rcd.params import Params
from vllm_rcd.shaping import Bank, SlotTable, Tally, prepare_values
from vllm_rcd.stores.store import Head
from vllm_rcd.windows.embedding import open_embedder

DEVICE = choose_device(None)
ON_GPU = DEVICE.type == "cuda"
DTYPE = torch.float16 if ON_GPU else torch.float32
SHARES = {"few": 0.1, "many": 0.9}  # tau is chosen so that this share of rows has a neighbour


@cache
def _larger_than_the_caches() -> torch.Tensor:
    return torch.zeros(32 << 20, device=DEVICE)


def milliseconds(work: Callable[[], object], cold: bool = True) -> float:
    if cold:
        _larger_than_the_caches().add_(1)
    torch.get_device_module(DEVICE).synchronize()
    start = time.perf_counter()
    work()
    torch.get_device_module(DEVICE).synchronize()
    return 1000 * (time.perf_counter() - start)


class Steps:
    """The baseline and the plugin's step with each form of values, over the same keys."""

    def __init__(self, options: argparse.Namespace, tokenizer: object, texts: Texts) -> None:
        self.options, folder = options, str(options.inputs / "embedder")
        embedder = open_embedder(folder, tokenizer, DEVICE, DTYPE)
        encode = partial(tokenizer.encode, verbose=False)
        stored = torch.tensor(encode(texts.stored)).unfold(0, 8, 1)[: options.keys : 2]
        unseen = torch.tensor(encode(" ".join(texts.prompts))).unfold(0, 8, 1)
        self.windows = unseen[torch.randperm(len(unseen))[:256]].to(DEVICE)
        real = torch.cat([embedder(part.to(DEVICE)) for part in stored.split(256)])
        keys = torch.nn.functional.normalize(torch.randn(10 * options.keys, real.shape[1]))
        keys = keys.to(DEVICE, DTYPE)
        keys[: len(real)] = real
        self.nearest = (embedder(self.windows) @ real.T).amax(1)

        weight = torch.empty(len(tokenizer), options.hidden, device=DEVICE, dtype=DTYPE)
        head = Head(weight.normal_(0, 0.02), None, 1, None)
        states, self.vocab = random_states(len(keys), weight).to(DEVICE), len(weight)
        self.forms = {}
        for name, count, budget in [
            ("whole rows", options.keys, sys.maxsize),
            ("hidden states", options.keys, 0),
            ("hidden states, 10 x keys", len(keys), 0),
            *[("whole rows, 10 x keys", len(keys), sys.maxsize)] * ON_GPU,  # 30 GB
        ]:
            values, ranges = prepare_values(states[:count], head, budget), {"s": range(count)}
            bank = Bank(embedder, keys[:count], values, ranges, Tally(ranges, DEVICE))
            step, self.path = open_step(bank, 256, 8)
            self.forms[name] = step, count
            if budget and not ON_GPU:
                self.forms["whole rows, plain torch"] = bank.shape, count
        first = keys[: options.keys], states[: options.keys]
        self.baseline = Baseline(tokenizer, load_embedder(folder, DEVICE), *first, weight)

    def compare(self, rows: int, taus: list[float], label: str) -> None:
        """Check that every form agrees with the baseline, then print their times."""
        windows, repeats = self.windows[:rows], self.options.repeats

        def baseline(logits: torch.Tensor) -> torch.Tensor:
            requests = zip(logits, windows.tolist(), taus, strict=True)
            return torch.tensor([self.baseline.shape(*request) for request in requests])

        works = {"baseline": baseline}
        for name, (step, keys) in self.forms.items():
            table = SlotTable(rows, DEVICE)
            for slot, tau in enumerate(taus):
                table.write(slot, Params("s", tau=tau), 8, range(keys))
            packed = table.gather(torch.arange(rows, device=DEVICE))
            works[name] = partial(step, windows=windows, packed=packed)

        expected, logits = torch.zeros(2, rows, self.vocab, device=DEVICE)
        costs: dict[str, list[float]] = {name: [] for name in works}
        counts = baseline(expected)
        for name in self.forms:
            own = works[name](logits.zero_()).cpu()
            # In 16 bits, a key close to tau may fall on either side. At tau 0, added keys count.
            differing = (own - counts).abs()[torch.tensor(taus) > 0].sum()
            assert differing <= 1 + 0.05 * counts.sum(), f"{name}: {differing} neighbours differ"
            alike = (logits - expected).abs().amax(1).cpu()[own == counts] < 0.02
            assert alike.sum() >= 0.98 * len(alike), f"{name}: the logits differ"
        for repeat in range(repeats):
            for name, work in works.items():
                if name != "baseline" or repeat < (3 if ON_GPU or rows < 100 else 1):
                    costs[name].append(milliseconds(partial(work, logits.zero_())))
        print(f"\nbatch {rows}, {label}: {counts.count_nonzero()} rows have", end=" ")
        print(f"{counts.sum()} neighbours")
        print_costs({name: statistics.median(each) for name, each in costs.items()})


def print_costs(costs: dict[str, float]) -> None:
    for name, cost in costs.items():
        line = f"  {name:<26}{cost:9.3f} ms{costs['baseline'] / cost:8.1f} x the baseline's speed"
        if "10 x" in name:
            line += f"; {cost / costs['whole rows']:.2f} x the time of whole rows"
        print(line, flush=True)


def shaping_costs(options: argparse.Namespace, tokenizer: object, texts: Texts) -> None:
    steps = Steps(options, tokenizer, texts)
    print(f"\n{steps.path}, {options.keys:,} keys, a head of {steps.vocab:,} x {options.hidden:,}")
    for rows in options.batches:
        nearest = steps.nearest[:rows]
        for name, share in SHARES.items():
            # With one row, "few" gives it no neighbour and "many" gives it some.
            tau = float(nearest.quantile(1 - share)) + (0.02 if share < 0.5 else -0.02) / rows
            steps.compare(rows, [tau] * rows, f"{name} (tau {tau:.2f})")
    steps.compare(rows, [0.0] + [tau] * (rows - 1), "many, and one request at tau 0")


def random_rules(seed: int, rules: int, phrases: int, letters: int) -> str:
    """Return rules whose phrases are random letters, which is the worst case for the caches."""
    rng = random.Random(seed)

    def phrase(length: int) -> str:
        return " " + "".join(rng.choices("abcdefghijklmnop ", k=length))

    moves = [
        {"from": [phrase(letters) for _ in range(phrases)], "to": phrase(60)} for _ in range(rules)
    ]
    return json.dumps({"version": 1, "rules": moves})


def guard_costs(options: argparse.Namespace, tokenizer: object, texts: Texts) -> None:
    turns = Turns(tokenizer)
    guard = open_guard(turns.vocabulary, 256, DEVICE)

    def admit(slot: int, rules: str) -> None:
        follower = turns.follower(read_rules(rules), [])
        guard.admit(slot, follower)
        layout.pack(follower)  # as admission does on a GPU

    strings = [texts.new_rules() for _ in range(256)]
    for name, batch in [
        ("the most that the limits allow", [random_rules(seed, 256, 6, 17) for seed in range(3)]),
        ("new rules from `guard_body`", strings),
        ("known rules, as for a second sample", strings),
    ]:
        costs = [milliseconds(partial(admit, *each), cold=False) for each in enumerate(batch)]
        print(f"admitting {name:<38}{statistics.median(costs):9.2f} ms")

    tokens = tokenizer.encode(texts.stored, verbose=False)
    windows = torch.tensor(tokens, dtype=torch.int32).unfold(0, 140, 7)
    for rows in options.batches:
        history, slots = windows[:rows].contiguous().to(DEVICE), torch.arange(rows, device=DEVICE)
        zeros, costs = torch.zeros_like(slots).int(), []
        for last in range(99, 140):
            so_far = guarding.Texts(history, zeros + 100, slots, zeros.long() + last, zeros, zeros)
            logits = torch.zeros(rows, len(tokenizer), device=DEVICE)
            costs.append(milliseconds(partial(guard.apply, logits, so_far)))
        print(f"{f'guarding a step at batch {rows}':<48}{statistics.median(costs):9.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=Path, default=Path("runs/throughput/inputs"))
    parser.add_argument("--keys", type=int, default=10_000)
    parser.add_argument("--hidden", type=int, default=4096 if ON_GPU else 960)
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 32, 256])
    parser.add_argument("--repeats", type=int, default=101 if ON_GPU else 5)
    parser.add_argument("--guard-only", action="store_true")
    options = parser.parse_args()
    prepare(options.inputs)
    torch.manual_seed(0)
    tokenizer = load_tokenizer(str(options.inputs / ("wide-tokenizer" if ON_GPU else "tokenizer")))
    texts = Texts(options.inputs)
    guard_costs(options, tokenizer, texts)
    if not options.guard_only:
        shaping_costs(options, tokenizer, texts)


if __name__ == "__main__":
    main()
