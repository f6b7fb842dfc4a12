"""Start the engines, run the rounds that are missing, and print the report."""

import argparse
import json
import sys
import time
from contextlib import ExitStack, closing
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch

from rcd_io.files import write_text
from vllm_rcd.engines.short_name import LONG_NAME
from vllm_rcd.models import choose_device, load_embedder, load_tokenizer
from vllm_rcd.stores.store import load_store

from . import __doc__ as description
from . import inputs, model
from .checks import Judge
from .engine import ROOT, Engine
from .report import report
from .rounds import Bench, Load

UNFINISHED = 3
_REAL = {"360M": inputs.SMALL_MODEL, "2B": "ibm-granite/granite-3.3-2b-instruct"}
_BASELINE_BYTES = 8 << 30
_START_SECONDS = 300  # to write a store, start two engines and run the first round
_STARTED = time.monotonic()


def read_options(gpu: bool) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.throughput", None, description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )  # fmt: skip
    add = parser.add_argument
    add("--out", type=Path, default=Path("runs/throughput"))
    add("--inputs", type=Path, help="a folder from benchmarks.throughput.inputs, if offline")
    add("--shape", choices=[*model.SHAPES, *_REAL], default="8B" if gpu else "360M")
    add("--keys", type=int, nargs="+", default=[10_000, 100_000] if gpu else [10_000])
    loads = [*map(Load.parse, ("1 32 256 256x128 1s 32s 256s" if gpu else "16").split())]
    meaning = "32x128: prompts of 128 tokens; 32s: short answers that arrive steadily"
    add("--batches", type=Load.parse, nargs="+", default=loads, help=meaning)
    add("--tokens", type=int, default=128 if gpu else 32)
    add("--rounds", type=int, default=5 if gpu else 7)
    add("--seconds", type=float, default=float("inf"), help=f"then stop, and exit {UNFINISHED}")
    add("--engine", type=json.loads, default={}, help="more arguments of LLM(), as JSON")
    return parser.parse_args()


def engine_settings(
    options: argparse.Namespace, gpu: bool
) -> tuple[dict[str, Any], dict[str, str]]:
    settings = {
        "load_format": "dummy" if options.shape in model.SHAPES else "auto",
        "max_model_len": max(256, *(load.prompt for load in options.batches)) + options.tokens,
        "max_num_seqs": max(options.batches).batch,
        "enable_prefix_caching": False,
    }
    environment = {"VLLM_NO_USAGE_STATS": "1", "VLLM_HOST_IP": "127.0.0.1"}
    if gpu:
        # Two engines start together on one GPU, so neither may size its cache by the free memory.
        settings |= {"kv_cache_memory_bytes": 10 << 30, "gpu_memory_utilization": 0.3}
        if torch.__version__ < "2.12":  # vLLM's own compilation needs a later one
            settings["compilation_config"] = {"mode": 0, "cudagraph_mode": "FULL_DECODE_ONLY"}
        environment |= {"VLLM_USE_V2_MODEL_RUNNER": "1", "VLLM_GPU_SYNC_CHECK": "error"}
        environment["VLLM_WORKER_MULTIPROC_METHOD"] = "spawn"
    else:
        settings |= {"enforce_eager": True, "block_size": 32}
        settings |= {"kv_cache_memory_bytes": 1 << 30, "gpu_memory_utilization": 0.1}
        settings["dtype"] = "bfloat16" if options.shape == "2B" else "float32"
        # Use every core, because a slower engine would make the plugin's cost look smaller.
        environment["OMP_NUM_THREADS"] = str(torch.get_num_threads())
        environment |= {"VLLM_CPU_OMP_THREADS_BIND": "nobind", "GLOO_SOCKET_IFNAME": "lo"}
        environment["VLLM_ENABLE_V1_MULTIPROCESSING"] = "0"
    return settings | options.engine, environment


def open_bench(
    options: argparse.Namespace, device: torch.device, keys: int, stack: ExitStack
) -> Bench:
    out, folder, dummy = options.out, options.inputs, options.shape in model.SHAPES
    name, texts = _REAL.get(options.shape), inputs.Texts(folder)
    if dummy:
        name = model.write_model(out / "model", options.shape, folder / "wide-tokenizer")
    sentences, store = load_embedder(str(folder / "embedder"), device), out / f"store-{keys}"
    text = "" if dummy else texts.stored
    model.write_store(store, name, folder / "embedder", sentences, text, keys)
    judge = Judge(load_tokenizer(name), sentences, load_store(store).entries.keys)

    settings, environment = engine_settings(options, device.type == "cuda")
    settings["model"] = name
    processors = [LONG_NAME]  # which needs no installed entry point
    if has_baseline := keys * len(judge.tokenizer) * 2 <= _BASELINE_BYTES:
        processors.append(f"{__package__}.baseline_processor:BaselineProcessor")
    else:
        print(f"The baseline is left out: {keys:,} dense rows would take over 8 GiB")
    plugin = {
        "logits_processors": processors,
        "additional_config": {"rcd": {"stores": {"s": str(store.resolve())}}},
        "worker_cls": f"{__package__}.probe.ProbedWorker",
    }
    loaded, alone = (
        stack.enter_context(closing(Engine(settings | more, environment, out / f"{log}.log")))
        for log, more in ((f"loaded-{keys}", plugin), (f"alone-{keys}", {}))
    )
    for engine in (loaded, alone):
        engine.wait()
    return Bench(alone, loaded, judge, texts, options.tokens, dummy, has_baseline)


def measure(options: argparse.Namespace, device: torch.device, results: dict[str, Any]) -> bool:
    """Add the rounds that `results` lacks. Return False if the time ran out."""
    needed = 0  # the first part starts however little time there is
    for keys in options.keys:
        part = results["parts"].setdefault(str(keys), {"rounds": {}})
        todo = [
            (number, batch)
            for number in range(options.rounds)
            for batch in options.batches
            if number >= len(part["rounds"].get(str(batch), []))
        ]
        if not todo:
            continue
        if needed and time.monotonic() - _STARTED + needed > options.seconds:
            return False
        needed = _START_SECONDS
        with ExitStack() as stack:
            print(f"Starting two engines, with {keys:,} keys", file=sys.stderr)
            bench = open_bench(options, device, keys, stack)
            at_start, threads = bench.loaded.facts(), f"{torch.get_num_threads()} CPU threads"
            where = torch.cuda.get_device_name() if device.type == "cuda" else threads
            part["machine"] = f"vLLM {bench.alone.version} on {where}"
            part["settings"] = json.dumps(engine_settings(options, device.type == "cuda")[0])
            part["taus"] = part.get("taus") or bench.choose_taus(max(options.batches).batch)
            earlier = part.get("starts", [])  # for each engine start: its first and last facts
            for batch in options.batches:
                bench.warm_up(batch, part["taus"]["many"])
            for number, batch in todo:
                print(f"Round {number + 1} at batch {batch}", file=sys.stderr)
                result = bench.round(batch, number, part["taus"])
                part["rounds"].setdefault(str(batch), []).append(result)
                part["starts"] = [*earlier, [at_start, bench.loaded.facts()]]
                write_text(options.out / "results.json", json.dumps(results))
                if time.monotonic() - _STARTED > options.seconds:
                    return (keys, (number, batch)) == (options.keys[-1], todo[-1])
    return True


def code_digest() -> str:
    files = sorted([*ROOT.glob("vllm_rcd/**/*.py"), *ROOT.glob("benchmarks/throughput/*.py")])
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def main() -> int:
    device = choose_device(None)
    options = read_options(gpu := device.type == "cuda")
    options.out.mkdir(parents=True, exist_ok=True)
    options.inputs = options.inputs or options.out / "inputs"
    inputs.prepare(options.inputs)
    torch.manual_seed(0)
    recipe = {"gpu": gpu} | {key: vars(options)[key] for key in ("shape", "tokens", "engine")}
    recipe["code"] = code_digest()  # rounds of two versions must not mix
    file = options.out / "results.json"
    results = json.loads(file.read_text()) if file.exists() else {"recipe": recipe, "parts": {}}
    if results["recipe"] != recipe:
        sys.exit(f"{file} was measured with {results['recipe']}; choose another --out")
    finished = measure(options, device, results)
    passed = report(results)
    if not finished:
        print("\nOut of time: run the same command again to resume")
    return UNFINISHED if not finished else int(not passed)


if __name__ == "__main__":
    sys.exit(main())
