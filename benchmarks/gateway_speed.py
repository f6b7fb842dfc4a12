"""What `sqa gateway` adds to a request, and what it leaves of the throughput at 256 streams.

    python benchmarks/gateway_speed.py [--requests 200] [--seconds 15]

The endpoint is scripted and says that it has the plugin, so the times are the gateway's alone.
Client, gateway and endpoint share this machine. Figures are against direct calls in the same run.
"""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import aiohttp
import psutil
from aiohttp import web
from serving import gateway

from sqa_prompts import Lexicon
from sqa_prompts.gateway.steering import plan

ROOT = Path(__file__).parent.parent
STREAMS, TOKENS, TOKENS_A_SECOND = 256, 150, 30
FILLER = "Your supervisor has more details on how this works from day to day at your site."
Body = dict


# The endpoint.


async def complete(request: web.Request) -> web.StreamResponse:
    body = await request.json()
    if "rcd_probe" in body.get("vllm_xargs", {}):
        return web.json_response({"error": 'vllm-rcd-probe {"guard": 1}'}, status=400)
    if not body.get("stream"):
        choice = {"index": 0, "message": {"content": body["user"]}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice]})
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    words, start = f"{body['user']} {f'{FILLER} ' * 10}".split()[:TOKENS], time.monotonic()
    about = {"id": "chatcmpl-" + "0" * 32, "object": "chat.completion.chunk", "model": "m"}
    for n, word in enumerate(words, 1):
        await asyncio.sleep(start + n / TOKENS_A_SECOND - time.monotonic())
        finish = "stop" if n == len(words) else None
        choice = {"index": 0, "delta": {"content": f"{word} "}, "finish_reason": finish}
        await response.write(f"data: {json.dumps(about | {'choices': [choice]})}\n\n".encode())
    await response.write(b"data: [DONE]\n\n")
    return response


async def serve() -> None:
    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.Event().wait()


# The requests. The field `user` tells the endpoint what to answer.


def bodies(kind: str) -> Iterator[Body]:
    """Yield requests with five passages. A "new" passage has never been seen by the gateway."""
    lines = (ROOT / "benchmarks/cases/questions-dev.jsonl").read_text().splitlines()
    rows, dice = [*map(json.loads, lines)], random.Random(0)
    texts = [" ".join(row["passages"]) for row in rows]
    # Only questions that get the usual lead, with which the scripted answer begins.
    rows = [r for r in rows if plan(r["question"], r["passages"], True, True, Lexicon.load()).lead]
    size = 1000 if "1,000" in kind else 0
    for number in count():
        row = dice.choice(rows[:20] if "seen" in kind else rows)
        own, others = " ".join(row["passages"]), random.Random(row["id"])
        passages = []
        for first in (own, *others.sample(texts, 4)):
            passage = [first]
            while sum(map(len, passage)) < size - 60:
                passage.append(others.choice(texts))
            mark = "" if "seen" in kind else f"Form {time.monotonic_ns() + number} applies. "
            passages.append("\n\n".join(mark + each for each in _paragraphs(passage)))
        context = "\n".join(f"<source id='{n}'>{each}</source>" for n, each in enumerate(passages))
        context = context.replace("source", "p") if kind == "passed" else context
        messages = [{"role": "user", "content": f"{context}\n{row['question']}"}]
        answer = f'The relevant rule is: "{own}" Therefore, {row["answer"]}'
        yield {"model": "m", "messages": messages, "user": answer}


def _paragraphs(texts: list[str]) -> list[str]:
    return [" ".join(texts[at : at + 3]) for at in range(0, len(texts), 3)]


async def latency(urls: list[str], kind: str, requests: int, cpu: Callable[[], float]) -> None:
    added, source = [], bodies(kind)
    async with aiohttp.ClientSession() as session:
        for number in range(-60, requests):  # the first ones warm up
            if number == 0:
                before = cpu()
            body, took = next(source), []
            for url in urls:
                start = time.perf_counter()
                async with session.post(f"{url}/chat/completions", json=body) as response:
                    reply = await response.json()
                took.append(time.perf_counter() - start)
            assert ("sqa" in reply) == (kind != "passed") and "reason" not in reply.get("sqa", {})
            added += [1000 * (took[1] - took[0])] * (number >= 0)
    median, high = statistics.median(added), statistics.quantiles(added, n=20)[-1]
    print(f"| {kind} | {median:.1f} | {high:.1f} | {1000 * (cpu() - before) / requests:.1f} |")


async def throughput(url: str, kind: str, seconds: float) -> float:
    """Return the chunks a second that clients receive, once all their streams are running."""
    source, chunks, ramp = bodies(kind), 0, TOKENS / TOKENS_A_SECOND

    async def client(session: aiohttp.ClientSession, delay: float) -> None:
        nonlocal chunks
        await asyncio.sleep(delay)
        while True:
            body = next(source) | {"stream": True}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                async for part in response.content.iter_any():
                    chunks += part.count(b'"delta"')

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        clients = [asyncio.create_task(client(session, ramp * n / STREAMS)) for n in range(STREAMS)]
        await asyncio.sleep(ramp + 1)
        before, start = chunks, time.perf_counter()
        await asyncio.sleep(seconds)
        rate = (chunks - before) / (time.perf_counter() - start)
        assert not any(each.done() for each in clients)
        for each in clients:
            each.cancel()
        await asyncio.wait(clients)
    return rate


async def measure(direct: str, through: str, pid: int, options: argparse.Namespace) -> None:
    def cpu() -> float:
        server = psutil.Process(pid)
        return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children()))

    kinds = ["passed", "short, new", "1,000 characters, seen", "1,000 characters, new"]
    print("| passages | median ms added | 95th percentile | CPU ms |\n|---|---|---|---|")
    for kind in kinds:
        await latency([direct, through], kind, options.requests, cpu)
    if options.seconds:
        alone = await throughput(direct, "passed", options.seconds)
        print(f"\n| {STREAMS} streams | share of {alone:,.0f} tokens/s | cores |\n|---|---|---|")
    for kind in kinds if options.seconds else ():
        before, start = cpu(), time.perf_counter()
        rate = await throughput(through, kind, options.seconds)
        cores = (cpu() - before) / (time.perf_counter() - start - TOKENS / TOKENS_A_SECOND / 2)
        print(f"| {kind} | {rate / alone:.1%} | {cores:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=15, help="for each throughput; 0 for none")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    if (options := parser.parse_args()).serve:
        asyncio.run(serve())
    command = [sys.executable, __file__, "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as endpoint:
        try:
            direct = f"http://127.0.0.1:{int(endpoint.stdout.readline())}/v1"
            with gateway(direct) as (through, pid):
                asyncio.run(measure(direct, through, pid, options))
        finally:
            endpoint.terminate()


if __name__ == "__main__":
    main()
