"""A vLLM engine in its own process, so that two can take turns. It is controlled by JSON lines."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


class Engine:
    def __init__(self, options: dict[str, Any], environment: dict[str, str], log: Path) -> None:
        self._log = log
        paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
        with log.open("w") as file:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, json.dumps(options)],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=file, text=True,
                env=environment | dict(os.environ) | {"PYTHONPATH": paths},
            )  # fmt: skip

    def wait(self) -> None:
        """Wait until the engine has started."""
        self.version = self._reply()

    def generate(
        self, prompts: list[list[int]], params: list[dict[str, Any]], batch: int
    ) -> dict[str, Any]:
        """Keep `batch` requests running.

        Return the `seconds` that it took, each request's `tokens`, and the mean `wait` for a first
        token.
        """
        return self._ask({"prompts": prompts, "params": params, "batch": batch})

    def facts(self) -> dict[str, Any]:
        return self._ask(None)

    def close(self) -> None:
        try:
            self._process.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            self._process.terminate()

    def _ask(self, job: Any) -> Any:
        print(json.dumps(job), file=self._process.stdin, flush=True)
        return self._reply()

    def _reply(self) -> Any:
        if not (line := self._process.stdout.readline()):
            sys.exit(f"{self._log.read_text()[-6000:]}\nvLLM stopped; see {self._log}")
        return json.loads(line)


def serve(options: dict[str, Any]) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # vLLM logs to standard output
    import vllm

    llm = vllm.LLM(**options)
    print(json.dumps(vllm.__version__), file=replies, flush=True)
    for job in map(json.loads, sys.stdin):
        if job is None:
            (reply,) = llm.collective_rpc("facts")
        else:
            reply = _generate(llm.llm_engine, **job)
        print(json.dumps(reply), file=replies, flush=True)


def _generate(
    engine: Any, prompts: list[list[int]], params: list[dict[str, Any]], batch: int
) -> dict[str, Any]:
    from vllm.inputs import tokens_input
    from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

    requests = []
    for each in params:
        grammar = StructuredOutputsParams(regex=each.pop("regex")) if "regex" in each else None
        kind = RequestOutputKind.DELTA
        requests.append(SamplingParams(**each, structured_outputs=grammar, output_kind=kind))
    tokens: list[list[int]] = [[] for _ in prompts]
    arrivals, waits, finished, start = [], [], 0, time.perf_counter()
    while finished < len(prompts):
        now = time.perf_counter()  # these arrive together, so one also waits for those before it
        for number in range(len(arrivals), min(finished + batch, len(prompts))):
            arrivals.append(now)
            engine.add_request(str(number), tokens_input(prompts[number]), requests[number])
        for output in engine.step():
            number, new = int(output.request_id), output.outputs[0].token_ids
            if new and not tokens[number]:
                waits.append(time.perf_counter() - arrivals[number])
            tokens[number] += new
            finished += output.finished
    return {"seconds": time.perf_counter() - start, "tokens": tokens, "wait": fmean(waits)}


if __name__ == "__main__":
    serve(json.loads(sys.argv[1]))
