"""Measure a store's size for a 7B model, and a build's peak memory for ten times the pairs.

The models have one layer of random weights: neither figure depends on what a model has learnt.
"""

import json
import multiprocessing
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PAIRS = Path(__file__).parent.parent / "examples" / "pairs.jsonl"


def save_model(folder: Path, vocab: int, hidden: int) -> None:
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    sizes = {"intermediate_size": 64, "num_attention_heads": 2, "head_dim": 32}
    config = LlamaConfig(
        vocab_size=vocab, hidden_size=hidden, num_hidden_layers=1, tie_word_embeddings=True, **sizes
    )
    LlamaForCausalLM(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(TOKENIZER).save_pretrained(folder)


def build(model: Path, pairs: int) -> tuple[dict[str, Any], float]:
    """Return the store's description, and the peak memory in MB. Answers have about 100 tokens."""
    from vllm_rcd import build_store

    rows = [json.loads(line) for line in PAIRS.read_text().splitlines()]
    with (file := model / "pairs.jsonl").open("w") as out:
        for number in range(pairs):
            chosen = [rows[(number + step) % len(rows)] for step in range(8)]
            answer = " ".join(row["answer"] for row in chosen)
            print(json.dumps({"question": chosen[0]["question"], "answer": answer}), file=out)
    facts = build_store(file, str(model), model / "store", device="cpu")
    return facts, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def alone(function: Any, *arguments: Any) -> Any:
    """Call a function in a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        wide, narrow = Path(name) / "wide", Path(name) / "narrow"
        alone(save_model, wide, 152_064, 3584)
        facts, _ = alone(build, wide, 100)
        dense = facts["keys"] * facts["vocab_size"] * 4
        print(
            f"7B shape, 100 pairs: {facts['keys']:,} keys, {facts['bytes'] / 1e6:.0f} MB,", end=" "
        )
        print(f"{dense / facts['bytes']:.0f} times less than float32 logits")

        alone(save_model, narrow, 49_152, 576)
        peaks = []
        for pairs in (1_000, 10_000):
            facts, peak = alone(build, narrow, pairs)
            peaks.append(peak)
            print(f"{pairs:,} pairs: {facts['bytes'] / 1e6:,.0f} MB on disk, peak {peak:,.0f} MB")
        print(f"ten times the pairs: {peaks[1] / peaks[0]:.2f} times the memory")


if __name__ == "__main__":
    main()
