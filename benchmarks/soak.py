"""Soak a real `vllm serve` on loopback with mixed traffic. Exits 1 on a fault.

    python benchmarks/soak.py [--requests 4000] [--clients 16] [--seed 0]

The model is small and random, so that the plugin is most of the work and of any growth. Every
token is checked against the tests' replay. It needs the `dev` extra and vLLM.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
import psutil
import transformers

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from rcd_io.terminal import progress
from tests.rcd import http_traffic, tiny, traffic
from tests.rcd.guards import as_json
from tests.serving import read_metrics, server_process
from vllm_rcd import build_store

MIB = 1 << 20
READINGS = 40
WARM_UP = 0.4  # the share of requests in which bounded caches fill up
ALLOWED_GROWTH = 16 * MIB
# Few blocks and a small token budget, so that requests are preempted and read in chunks.
BUSY = ["--max-num-seqs=16", "--max-num-batched-tokens=128", "--max-model-len=512"]
BUSY += ["--num-gpu-blocks-override=18"]


def make_requests(rng: random.Random, replay: traffic.Replay, count: int) -> list[dict]:
    requests = http_traffic.client_requests(rng, replay, count)
    for request in requests:
        if request["rules"] and not request["refusal"]:
            # Phrases that no other request has, so that an unbounded cache would grow.
            novel = [f" {rng.getrandbits(64):x}" for _ in range(100)]
            request["rules"].append({"in": ["unreached"], "from": novel, "to": " the"})
            request["args"]["rcd_guard"] = as_json(*request["rules"])
    return requests


def memory(pid: int) -> int:
    """Return the private memory of the server and of every process under it."""
    server = psutil.Process(pid)
    return sum(each.memory_full_info().uss for each in [server, *server.children(recursive=True)])


def soak(url: str, pid: int, requests: list[dict], clients: int) -> tuple[list, list[int]]:
    replies, readings = [], []
    with (
        httpx.Client(base_url=url, trust_env=False) as client,
        ThreadPoolExecutor(clients) as pool,
        progress("Sending", len(requests)) as advance,
    ):
        for reply in pool.map(lambda request: http_traffic.send(client, request), requests):
            replies.append(reply)
            advance(1)
            if len(replies) % (len(requests) // READINGS) == 0:
                readings.append(memory(pid))
    return replies, readings


def check_replies(requests: list[dict], replies: list, replay: traffic.Replay) -> list[str]:
    faults, steps = [], Counter()
    with progress("Replaying", len(requests)) as advance:
        for number, (request, reply) in enumerate(zip(requests, replies, strict=True)):
            fault, samples = http_traffic.judge(request, reply, replay)
            faults += [f"request {number} {fault}"] if fault else []
            steps["all"] += sum(len(tokens) for tokens, _ in reply.samples.values())
            for sample in samples:
                steps.update({name: len(places) for name, places in vars(sample).items()})
            advance(1)
    print(
        f"tokens: {steps['all']:,} replayed, {steps['shaped']:,} visibly shaped, "
        f"{steps['guarded']:,} visibly guarded, {steps['wrong']:,} wrong, "
        f"{steps['too_close']:,} not judged as a similarity lay within rounding of its limit"
    )
    if not steps["shaped"] or not steps["guarded"] or steps["too_close"] > 0.01 * steps["all"]:
        faults.append("too few tokens could be judged")
    return faults


def check_server(url: str, replies: list) -> list[str]:
    time.sleep(3)  # for the last aborts and counts to arrive
    metric = read_metrics(url)
    print(
        f"engine: {metric('vllm:num_preemptions_total'):,.0f} preemptions, "
        f"{metric('vllm:prefix_cache_hits_total'):,.0f} tokens from the prefix cache, "
        f"{metric('rcd_shaped_steps_total'):,.0f} of {metric('rcd_steps_total'):,.0f} steps shaped"
    )
    # An abort that was lost would still be running, or would have finished.
    left = metric("vllm:num_requests_running") + metric("vllm:num_requests_waiting")
    left += abs(metric("vllm:request_success_total") - sum(reply.finished for reply in replies))
    faults = [f"{left:.0f} requests outlived their clients"] if left else []
    wanted = "vllm:num_preemptions_total", "vllm:prefix_cache_hits_total", "rcd_shaped_steps_total"
    return faults + [f"{name} stayed at 0" for name in wanted if not metric(name)]


def check_memory(readings: list[int]) -> list[str]:
    start = int(WARM_UP * len(readings))
    warm, last = median(readings[start : start + 3]), median(readings[-3:])
    print("memory, MiB, at each tenth:", *(f"{each / MIB:,.0f}" for each in readings[3::4]))
    print(f"growth after warm-up: {(last - warm) / MIB:.1f} MiB of {ALLOWED_GROWTH // MIB} allowed")
    return ["memory grew"] if last - warm > ALLOWED_GROWTH else []


def main(count: int, clients: int, seed: int, folder: Path) -> list[str]:
    model, embedder = tiny.save_model(folder / "model"), tiny.save_embedder(folder)
    for name, (pairs, window) in traffic.STORES.items():
        build_store(pairs, model, folder / name, embedder=embedder, window=window, progress=False)
    replay, rng = traffic.Replay(model, embedder), random.Random(seed)
    requests = make_requests(rng, replay, count)
    kinds = {"invalid": "refusal", "aborted": "abort_after", "streamed": "stream"}
    kinds |= {"with a guard of their own": "rules"}
    shares = (f"{sum(bool(r[key]) for r in requests):,} {kind}" for kind, key in kinds.items())
    print(f"requests: {count:,} from {clients} clients;", ", ".join(shares), flush=True)

    stores = {"RCD_STORES": ",".join(f"{name}={folder / name}" for name in traffic.STORES)}
    arguments, log = [*BUSY, *http_traffic.SERVER_ARGUMENTS], folder / "serve.log"
    with server_process(model, arguments, stores, log) as (url, server):
        started = time.monotonic()
        try:
            replies, readings = soak(url, server.pid, requests, clients)
            print(f"time: {time.monotonic() - started:.0f} s")
            faults = check_server(url, replies) + check_memory(readings)
        except (httpx.HTTPError, psutil.Error, OSError) as error:
            return [f"the server failed: {error!r}\n{log.read_text()[-4000:]}"]
    return faults + check_replies(requests, replies, replay)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--requests", type=int, default=4000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.requests < READINGS or options.clients < 1:
        parser.error(f"it needs a client and at least {READINGS} requests")
    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as scratch:
        found = main(options.requests, options.clients, options.seed, Path(scratch))
    print(*found[:10], f"faults: {len(found)}", sep="\n")
    sys.exit(bool(found))
