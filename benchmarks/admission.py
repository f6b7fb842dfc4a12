"""Measure the CPU time that a worker spends on a new request's guard rules.

python -m benchmarks.admission

It covers parsing, compiling to tokens, and packing the table for a GPU. The rules are those of
`guard_body` for the shipped rulebook's questions. The last set also offers 40 new sentences to
quote, made from the rulebook's words. Each round starts with empty caches, and its first tenth is
not timed.
"""

import gc
import json
import random
import statistics
import time

from sqa_prompts import guard_rules, load_dataset
from sqa_prompts.datasets import RULEBOOK
from vllm_rcd.guarding import rules as parsing
from vllm_rcd.guarding.turns import Turns
from vllm_rcd.kernels.gpu.guard_table import pack
from vllm_rcd.models import load_tokenizer, prompt_tokens

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SETS = {"one passage": (0, 0), "five passages": (4, 0), "five, and 40 quotations": (4, 40)}
ROUNDS = 5


def requests(tokenizer: object, others: int, quotes: int) -> list[tuple[str, list[int]]]:
    """Return rules and a prompt for each question, with `others` passages besides its own."""
    rng, rows, found = random.Random(0), load_dataset("rulebook"), []
    pool = sorted({passage for row in rows for passage in row.passages})
    words = RULEBOOK.read_text("utf-8").split()
    for row in rng.sample(rows, len(rows)):
        passages = [*row.passages, *rng.sample(pool, others)]
        if rules := guard_rules(row.question, passages):
            guard = json.loads(rules)
            if sentences := [" ".join(rng.choices(words, k=20)) for _ in range(quotes)]:
                guard["rules"].append({"in": ["start"], "say": sentences, "next": "near"})
            chat = [{"role": "user", "content": "\n\n".join([*passages, row.question])}]
            found.append((json.dumps(guard), prompt_tokens(tokenizer, chat)))
    return found


def milliseconds(tokenizer: object, batch: list[tuple[str, list[int]]]) -> float:
    parsing._cache.clear()
    parsing._parse_guard.cache_clear()
    turns, warm = Turns(tokenizer), len(batch) // 10
    gc.collect()
    gc.freeze()  # as vLLM does after its start
    for number, (rules, prompt) in enumerate(batch):
        if number == warm:
            start = time.thread_time()
        pack(turns.follower(parsing.read_rules(rules), prompt))
    seconds = time.thread_time() - start
    gc.unfreeze()
    return seconds / (len(batch) - warm) * 1000


def main() -> None:
    tokenizer = load_tokenizer(MODEL)
    for name, sizes in SETS.items():
        batch = requests(tokenizer, *sizes)
        size = statistics.mean(len(rules) for rules, _ in batch)
        cost = statistics.median(milliseconds(tokenizer, batch) for _ in range(ROUNDS))
        print(f"{name}: {len(batch)} guards of {size:,.0f} bytes, {cost:.2f} ms each")


if __name__ == "__main__":
    main()
