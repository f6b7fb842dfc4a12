"""What `sqa run` adds to a call: time, memory, and mistakes when calls fail.

    python benchmarks/runner.py [speed] [memory] [faults]

All three by default, in about 7 minutes. Exits 1 if a result is lost or doubled.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from openai import AsyncOpenAI

from sqa_prompts import Experiment, load_run, preset_experiment, run_experiment
from sqa_prompts.experiments.plan import Plan

CONCURRENCY = 64
REPEATS = 10
METHOD = "M((Pssg,Vocab,S_Vocab),(R_Ans,R_Conf))"
SQA = [sys.executable, "-c", "from sqa_prompts.cli import main; main()"]


@contextmanager
def server(failing: float = 0) -> Iterator[str]:
    command = [sys.executable, Path(__file__).with_name("fixed_latency_server.py"), str(failing)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.terminate()


def write_dataset(folder: Path, calls: int) -> Path:
    with (path := folder / "rows.jsonl").open("w") as file:
        for at in range(calls // REPEATS):
            right, wrong = ("should", "shall") if at % 2 else ("shall", "should")
            rule = f"be shut and tagged before any work starts on line {at}"
            row = {
                "id": str(at),
                "question": f"{'Is' if at % 3 else 'When is'} valve {at} to be shut?",
                "passages": [
                    f"Isolation. Valve {at} {right} {rule}. The tag may be of any colour."
                ],
                "answer": f"Valve {at} {right} {rule}.",
                "canard": f"Valve {at} {wrong} {rule}.",
            }
            print(json.dumps(row), file=file)
    return path


def experiment(
    folder: Path, calls: int, url: str, logprobs: bool = True, check: bool = True
) -> Experiment:
    return preset_experiment(
        write_dataset(folder, calls),
        [],
        methods=[METHOD],
        repeats=REPEATS,
        metrics=["check"] * check + ["keyword", "bleu", "rouge_l"],
        endpoints={"default": {"base_url": f"{url}/v1", "concurrency": CONCURRENCY}},
        decodings={"plain": {"logprobs": logprobs, "seed": 0}},
    )


async def bare_loop(url: str, bodies: list[dict]) -> None:
    """Send ready-made requests, and keep nothing."""
    waiting = iter(bodies)
    async with AsyncOpenAI(base_url=f"{url}/v1", api_key="unused") as client:

        async def work() -> None:
            for body in waiting:
                await client.chat.completions.create(model="m", **body)

        await asyncio.gather(*(work() for _ in range(CONCURRENCY)))


def speed(folder: Path, calls: int = 6400, rounds: int = 3) -> None:
    """The runner's time covers loading, prompts, the journal, scoring and results.jsonl."""
    for logprobs, check in ((False, False), (True, False), (True, True)):
        with server() as url:
            planned = experiment(folder, calls, url, logprobs, check)
            sent = ("messages", "temperature", "seed", "logprobs")
            requests = (request for _, request, _ in Plan(planned).calls("default"))
            bodies = [{name: getattr(request, name) for name in sent} for request in requests]
            bare, ours = [], []
            for turn in range(rounds):
                start = time.perf_counter()
                asyncio.run(bare_loop(url, bodies))
                middle = time.perf_counter()
                run_experiment(planned, folder / f"{logprobs}-{check}-{turn}")
                bare.append(calls / (middle - start))
                ours.append(calls / (time.perf_counter() - middle))
        each = sorted(mine / theirs for mine, theirs in zip(ours, bare, strict=True))
        print(
            f"speed, logprobs {'on' if logprobs else 'off'}, check {'on' if check else 'off'}: "
            f"{median(ours):.0f} calls/s against a "
            f"bare loop's {median(bare):.0f}: {median(each):.0%} "
            f"(rounds from {each[0]:.0%} to {each[-1]:.0%})"
        )


def memory(folder: Path, calls: int = 100_000) -> None:
    """Measure the whole command, report included, in its own process, and then its rerun."""
    with server() as url:
        command = [*SQA, "run", write_dataset(folder, calls), "--out", folder / "out"]
        command += ["--method", METHOD, "--repeats", str(REPEATS), "--base-url", f"{url}/v1"]
        command += ["--concurrency", str(CONCURRENCY), "--json"]
        for name in ("first run", "rerun"):
            start = time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                scored = json.loads(process.stdout.read())["arms"][METHOD]["statuses"]["ok"]
                usage = os.wait4(process.pid, 0)[2]
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
            took = time.perf_counter() - start
            print(f"memory, {name}: {scored:,} calls, {took:.0f} s, {peak:.0f} MB")


def faults(folder: Path, calls: int = 10_000) -> None:
    with server(failing=0.2) as url:
        planned = experiment(folder, calls, url)
        run_experiment(planned, folder / "out")
        with urllib.request.urlopen(f"{url}/tally") as response:
            tally = json.load(response)
    wanted = {
        (row.id, n): request.seed for (_, row, n), request, _ in Plan(planned).calls("default")
    }
    results = load_run(folder / "out").results
    intact = sum(
        re.findall(r"\d+", each.answer or "") == [each.id, str(wanted[each.id, each.repeat])]
        for each in results
    )
    saved = len((folder / "out" / "calls.jsonl").read_bytes().splitlines()) - 1
    doubled = tally["twice"] + saved - calls
    print(
        f"faults: {tally['faults']:,} attempts failed on the way to {calls:,} calls; "
        f"{calls - intact} lost, {doubled} doubled"
    )
    if intact != calls or doubled:
        sys.exit(1)


def main() -> None:
    parts = {"speed": speed, "memory": memory, "faults": faults}
    if set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
