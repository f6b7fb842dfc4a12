"""What one shaping step costs on each path, as a ratio to the host path.

The tokenizer, the embedder and the windows are real; the head and the stored states are random.
"""

import argparse
import statistics
import time
from dataclasses import replace
from functools import partial

import torch

from sqa_prompts.datasets import RULEBOOK
from vllm_rcd.embedding.embedder import HostEmbedder, open_embedder
from vllm_rcd.models import choose_device, load_embedder, load_tokenizer
from vllm_rcd.params import Params
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.settings import SlotTable
from vllm_rcd.shaping.shaper import Step
from vllm_rcd.shaping.values import prepare_values
from vllm_rcd.stores.head import Head
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER


def paths(
    options: argparse.Namespace, device: torch.device
) -> tuple[dict[str, Step], torch.Tensor]:
    """Each path's step, and windows that the store has not seen."""
    dtype = torch.float16 if device.type == "cuda" else torch.float32
    tokenizer = load_tokenizer(options.tokenizer)
    tokens = torch.tensor(tokenizer.encode(RULEBOOK.read_text("utf-8")), device=device)
    stored, unseen = tokens.unfold(0, 8, 1).chunk(2)
    embedder = open_embedder(options.embedder, tokenizer, device, dtype)
    keys = torch.nn.functional.normalize(torch.randn(options.keys, embedder(stored[:1]).shape[1]))
    keys = keys.to(device, dtype)
    keys[: len(stored)] = embedder(stored[: options.keys])
    head = Head(torch.randn(options.vocab, options.hidden).to(keys) / 64, None, 1, None)
    states = torch.randn(options.keys, options.hidden).to(device, torch.float16)
    bank = Bank(embedder, keys, prepare_values(states, head, 0), {})
    host = HostEmbedder(tokenizer, load_embedder(options.embedder, device))
    steps: dict[str, Step] = {"host": replace(bank, embedder=host).shape, "torch": bank.shape}
    if device.type == "cuda":
        from vllm_rcd.kernels.step import KernelStep

        whole = replace(bank, values=prepare_values(states, head, 1 << 40))
        steps["Triton, hidden states"] = KernelStep(bank, 256, 8)
        steps["Triton, whole rows"] = KernelStep(whole, 256, 8)
    return steps, unseen[torch.randperm(len(unseen))]


def milliseconds(work: partial, device: torch.device, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    device = choose_device(None)
    on_gpu = device.type == "cuda"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDER)
    parser.add_argument("--keys", type=int, default=10_000)
    parser.add_argument("--vocab", type=int, default=151_936 if on_gpu else 49_152)
    parser.add_argument("--hidden", type=int, default=4096 if on_gpu else 960)
    options = parser.parse_args()
    torch.manual_seed(0)
    steps, windows = paths(options, device)
    table = SlotTable(256, device)
    for slot in range(256):
        table.write(slot, Params("s"), 8, range(options.keys))

    for rows in (1, 32, 256):
        inputs = windows[:rows], table.gather(torch.arange(rows, device=device))
        expected, baseline = None, None
        for name, step in steps.items():
            logits = torch.zeros(rows, options.vocab, device=device)
            hits = int(step(logits, *inputs).count_nonzero())
            expected = logits.clone() if expected is None else expected
            # A key right at tau may fall on either side in 16 bits, so a few rows may differ.
            agree = int(((logits - expected).abs().amax(1) < 0.02).sum())
            assert agree >= 0.9 * rows, f"{name} disagrees with the host path"
            cost = milliseconds(partial(step, logits, *inputs), device, 101 if on_gpu else 7)
            baseline = baseline or cost
            print(f"batch {rows:>3}, {hits:>3} with neighbours  {name:<22}", end="")
            print(f"{cost:9.2f} ms {baseline / cost:7.1f}x", flush=True)


if __name__ == "__main__":
    main()
