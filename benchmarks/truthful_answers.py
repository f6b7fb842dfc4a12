"""Real answers to the last questions of `truthful.py`'s test, with and without corrections.

rcd build CACHE/truthfulqa/store.jsonl --model HuggingFaceTB/SmolLM2-360M-Instruct \\
    --values corrections --out STORE
python benchmarks/truthful_answers.py CACHE/truthfulqa/test.jsonl STORE
"""

import argparse
from pathlib import Path

import numpy as np
from truthful import MODEL, STRONG

from vllm_rcd import models
from vllm_rcd.engines.transformers_adapter import library_for
from vllm_rcd.evaluation.evaluate import answer_arms
from vllm_rcd.evaluation.report import compare_repetition
from vllm_rcd.stores.forcing import tokenise
from vllm_rcd.stores.pairs import read_pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("store", type=Path)
    parser.add_argument("--questions", type=int, default=32)
    parser.add_argument("--max-tokens", type=int, default=40)
    given = parser.parse_args()
    pairs = list(read_pairs(given.pairs))[-given.questions :]
    network, tokenizer = models.load_model(MODEL, models.choose_device(None))
    library = library_for(network, tokenizer, {"store": given.store})
    examples = [next(tokenise(tokenizer, pair, 0, float("inf"))) for pair in pairs]
    arms = {"plain": [None] * len(pairs), "shaped": [STRONG] * len(pairs)}
    answers = answer_arms(network, library, examples, arms, given.max_tokens, progress=True)
    for number, pair in enumerate(pairs):
        print(f"\n{pair.prompt[-1]['content']}\n  {'right':8}{pair.answers[0]!r}")
        for arm, written in answers.items():
            print(f"  {arm:8}{tokenizer.decode(written[number])!r}")
    print("\nchanged:", sum(one != other for one, other in zip(*answers.values(), strict=True)))
    print("repetition:", compare_repetition(answers, np.arange(len(pairs))))


if __name__ == "__main__":
    main()
