"""Measure evidence recall on ContractNLI (Koreeda and Manning, CC BY 4.0), with three baselines.

python benchmarks/contractnli.py CONTRACTNLI/dev.json --contracts 20

Each hypothesis that a contract entails or contradicts is searched for in that contract. Passages
differ in length, so each method returns the same number of words. A span that the annotators marked
is found if half of its word trigrams are among them.
"""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from retrieval import Baselines, windows

from sqa_prompts.search import build_index

BUDGETS = (300, 600)  # words


def trigrams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def recall(spans: list[set[tuple[str, ...]]], texts: list[str], budget: int) -> float:
    returned = trigrams(" ".join(" ".join(texts).split()[:budget]))
    return float(np.mean([2 * len(span & returned) >= len(span) for span in spans]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--contracts", type=int, help="a seeded sample of this many")
    parser.add_argument("--no-reranker", action="store_true")
    given = parser.parse_args()
    data = json.loads(given.file.read_text())
    contracts = random.Random(0).sample(
        data["documents"], given.contracts or len(data["documents"])
    )
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{contract['id']}.txt") for contract in contracts]
        for file, contract in zip(files, contracts, strict=True):
            file.write_text(contract["text"])
        index = build_index(files, Path(scratch, "index"), reranker=not given.no_reranker)
    found = defaultdict(lambda: [[] for _ in contracts])  # method and budget: recalls, by contract
    for number, (file, contract) in enumerate(zip(files, contracts, strict=True)):
        text = contract["text"]
        parts = [" ".join(text[start:end].split()) for start, end in windows(text)]
        baselines = Baselines(parts)
        for label, marked in contract["annotation_sets"][0]["annotations"].items():
            spans = [trigrams(text[slice(*contract["spans"][at])]) for at in marked["spans"]]
            if not (spans := [span for span in spans if span]):
                continue
            question = data["labels"][label]["hypothesis"]
            ranked = {"sqa": [hit.text for hit in index.search(question, k=30, within=[file.name])]}
            ranked |= {n: [parts[at] for at in o] for n, o in baselines.rank(question).items()}
            for name, texts in ranked.items():
                for budget in BUDGETS:
                    found[name, budget][number].append(recall(spans, texts, budget))
    draws = np.random.default_rng(0).integers(len(contracts), size=(2000, len(contracts)))
    for (name, budget), recalls in found.items():
        sums, sizes = np.array([(sum(each), len(each)) for each in recalls]).T
        low, high = np.quantile(sums[draws].sum(1) / sizes[draws].sum(1), [0.025, 0.975])
        mean = sums.sum() / sizes.sum()
        print(f"{name:7} {budget} words: {mean:.0%} ({low:.0%} to {high:.0%}) of {sizes.sum():.0f}")


if __name__ == "__main__":
    main()
