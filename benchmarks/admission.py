"""Measure what the plugin asks of the host when the model runs on a GPU. It needs no GPU.

python -m benchmarks.admission

The first part times one request's new guard rules, in the front end and in the engine's loop. They
are those of `guard_body` for the shipped rulebook's questions. The last set also offers 40 new
sentences to quote, made from the rulebook's words. Each round starts with empty caches, and its
first tenth is not timed.

The second part runs the V2 adapter's step with each kernel and graph replaced by a counter. So the
times leave out what CUDA's driver takes for a launch.
"""

import gc
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from copy import copy
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from triton.runtime.jit import KernelInterface
from vllm import SamplingParams
from vllm.config import DeviceConfig, ModelConfig, VllmConfig
from vllm.v1.worker.gpu.sample.logits_processor import LogitsContext
from vllm.v1.worker.gpu.states import RequestState

from sqa_prompts import guard_rules, load_dataset
from sqa_prompts.datasets import RULEBOOK
from vllm_rcd import build_store
from vllm_rcd.engines import loading, vllm_worker
from vllm_rcd.engines.validation import validate
from vllm_rcd.engines.vllm_v2 import V2Adapter
from vllm_rcd.guarding import rules as parsing
from vllm_rcd.kernels.gpu import step as kernels
from vllm_rcd.kernels.gpu.guard import KernelGuard
from vllm_rcd.models import load_tokenizer, prompt_tokens

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SETS = {"one passage": (0, 0), "five passages": (4, 0), "five, and 40 quotations": (4, 40)}
ROUNDS, SLOTS, VOCAB = 5, 256, 49_152
Requests = list[tuple[SamplingParams, list[int]]]


class Launches(TorchDispatchMode):
    """Counts kernels and graphs, and inside a `with`, the torch operations that are no views."""

    count = 0

    def __call__(self, *args: Any, **options: Any) -> None:
        self.count += 1

    def __torch_dispatch__(self, operation: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.count += not operation.is_view
        return operation(*args, **kwargs or {})


def requests(others: int, quotes: int) -> Requests:
    """Return a request for each question, with `others` passages besides its own."""
    rng, rows, found = random.Random(0), load_dataset("rulebook"), []
    pool = sorted({passage for row in rows for passage in row.passages})
    words, tokenizer = RULEBOOK.read_text("utf-8").split(), load_tokenizer(MODEL)
    for row in rng.sample(rows, len(rows)):
        passages = [*row.passages, *rng.sample(pool, others)]
        if rules := guard_rules(row.question, passages):
            guard = json.loads(rules)
            if sentences := [" ".join(rng.choices(words, k=20)) for _ in range(quotes)]:
                guard["rules"].append({"in": ["start"], "say": sentences, "next": "near"})
            chat = [{"role": "user", "content": "\n\n".join([*passages, row.question])}]
            params = SamplingParams(extra_args={"rcd_guard": json.dumps(guard)})
            found.append((params, prompt_tokens(tokenizer, chat)))
    return found


def milliseconds(work: Callable[[int], object], count: int) -> float:
    """Return the mean time of `work(number)`, without the first tenth of the calls."""
    warm = count // 10
    gc.collect()
    gc.freeze()  # as vLLM does after its start
    for number in range(count):
        if number == warm:
            start = time.thread_time()
        work(number)
    seconds = time.thread_time() - start
    gc.unfreeze()
    return seconds / (count - warm) * 1000


def admission(config: VllmConfig, adapter: V2Adapter, batch: Requests) -> tuple[float, float]:
    """Return the milliseconds for one request in the front end, and in the engine's loop."""
    parsing._cache.clear()
    parsing._parse_guard.cache_clear()
    vllm_worker._turns.clear()
    sent = [copy(params) for params, _ in batch]

    def front_end(number: int) -> None:
        validate(sent[number], config)
        vllm_worker.pack_guard(sent[number], batch[number][1], config)

    def loop(number: int) -> None:
        adapter.add_request(number, sent[number])
        adapter.guard._send_staged()

    return milliseconds(front_end, len(batch)), milliseconds(loop, len(batch))


def step(adapter: V2Adapter, launches: Launches, params: SamplingParams, rows: int) -> str:
    """Describe a step, and one in which a sixteenth of the requests is new."""
    slots, zeros = torch.arange(rows), torch.zeros(rows, dtype=torch.int32)
    context = LogitsContext(slots, slots, slots.numpy(), zeros, zeros, slots + 9, np.zeros(rows))
    logits, cells = torch.zeros(rows, VOCAB), []
    for slot in range(rows):
        adapter.add_request(slot, params)
    for arriving in (0, -(-rows // 16)):

        def work(_: int, arriving: int = arriving) -> None:
            for slot in range(arriving):
                adapter.add_request(slot, params)
            adapter.apply(logits, context)

        cost = statistics.median(milliseconds(work, 50) for _ in range(ROUNDS))
        with launches:
            launches.count = 0
            work(0)
        cells.append(f"{launches.count} launches, {1000 * cost:.0f} µs")
    return "; with arrivals, ".join(cells)


def main() -> None:
    launches, cpu = Launches(), torch.device("cpu")
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(KernelInterface, "__getitem__", lambda *_: launches),
        mock.patch.object(kernels, "_capture", lambda *_: launches),
        mock.patch.object(loading, "takes_kernels", lambda *_: True),
        mock.patch.object(vllm_worker, "open_guard", KernelGuard),
        mock.patch("vllm.v1.worker.gpu.buffer_utils.is_uva_available", lambda: False),
    ):
        pair = {"question": "Who signs?", "answer": "The supervisor shall sign."}
        build_store([pair], MODEL, f"{folder}/store", progress=False)
        config = VllmConfig(
            model_config=ModelConfig(MODEL),
            device_config=DeviceConfig("cpu"),
            additional_config={"rcd": {"stores": {"s": f"{folder}/store"}}},
        )
        adapter = V2Adapter(config, RequestState(SLOTS, 2048, 2048, 0, VOCAB, cpu))
        torch.set_num_threads(1)
        for name, sizes in SETS.items():
            batch = requests(*sizes)
            size = statistics.mean(len(params.extra_args["rcd_guard"]) for params, _ in batch)
            front, loop = np.median([admission(config, adapter, batch) for _ in range(ROUNDS)], 0)
            print(f"{name}: {len(batch)} guards of {size:,.0f} bytes;", end=" ")
            print(f"{front:.2f} ms in the front end, {loop:.3f} ms in the loop")

        guarded, prompt = requests(*SETS["five passages"])[0]
        vllm_worker.pack_guard(guarded, prompt, config)
        arms = {"guarded": guarded.extra_args, "shaped": {"rcd_store": "s"}}
        for name, args in (arms | {"both": arms["guarded"] | arms["shaped"]}).items():
            for rows in (1, 32, SLOTS):
                cost = step(adapter, launches, SamplingParams(extra_args=args), rows)
                print(f"{name}, batch {rows}: {cost}")


if __name__ == "__main__":
    main()
