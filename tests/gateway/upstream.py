"""A real HTTP endpoint on loopback that answers as told, and `sqa gateway` before it."""

import asyncio
import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.request import urlopen

from aiohttp import web

RULE = "Gloves shall be worn in the paint shop."
QUESTION = "Should I wear gloves in the paint shop?"
KEPT, DRIFTED = "Yes, you must wear gloves there.", "Gloves should be worn in the paint shop."
NOTE = "**Check this answer.**"
USAGE = {"prompt_tokens": 20, "completion_tokens": 9, "total_tokens": 29}
PROBED = 'vllm-rcd-probe {"version": "1", "stores": [], "guard": 1}'


def marked(question=QUESTION, passages=(RULE, "Visitors may use the canteen.")):
    sources = "\n".join(f'<source id="{n}">{text}</source>' for n, text in enumerate(passages, 1))
    return [
        {"role": "user", "content": f"Cite them.\n<context>\n{sources}\n</context>\n{question}"}
    ]


@dataclass
class Call:
    method: str
    target: str
    headers: list
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)


def chunk(delta, finish=None, index=0):
    return {"id": "c", "choices": [{"index": index, "delta": delta, "finish_reason": finish}]}


def event(data):
    return f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode()


class Upstream:
    """A request's key says which server this is: "plugin", "vllm", "llamacpp" or any other.

    Each chat call takes the next of `replies`: a text, a message, a list of those for several
    choices, or a function that answers the request.
    """

    def __init__(self):
        self.replies, self.calls, self.probes, self.other = [], [], [], None
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._runner = self._run(self._start())
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def close(self):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _start(self):
        app = web.Application(client_max_size=1 << 30)
        app.router.add_route("*", "/{path:.*}", self._handle)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    async def _handle(self, request):
        headers = sorted((name.lower(), value) for name, value in request.headers.items())
        call = Call(request.method, request.raw_path, headers, await request.read())
        kind = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self.other:
            self.calls.append(call)
            return await self.other(request, call)
        if kind == "wrong":
            return web.json_response({"error": "Unauthorized"}, status=401)
        if request.method == "GET":
            return web.json_response({"data": [{"owned_by": kind.replace("plugin", "vllm")}]})
        if request.content_type != "application/json" and kind == "plugin":
            return web.json_response({"error": "only JSON is allowed"}, status=400)
        if b"rcd_probe" in call.raw:
            self.probes.append(call)
            if kind == "plugin":
                return web.json_response({"error": {"message": PROBED}}, status=400)
            return await answer(
                request, {}, "<think>\nHm" if "think" in call.body["model"] else "It"
            )
        self.calls.append(call)
        reply = self.replies.pop(0)
        return await (reply(request) if callable(reply) else answer(request, call.body, reply))


async def answer(request, body, reply):
    replies = reply if isinstance(reply, list) else [reply]
    messages = [{"content": each} if isinstance(each, str) else each for each in replies]
    if not body.get("stream"):
        choices = [
            {"index": n, "message": {"role": "assistant", **each}, "finish_reason": "stop"}
            for n, each in enumerate(messages)
        ]
        return web.json_response({"id": "c", "choices": choices, "usage": USAGE})
    events = []
    for n, message in enumerate(messages):
        text, rest = message.get("content") or "", {**message, "content": ""}
        size = 200 if text.startswith("The relevant") else 7  # an echo comes in one piece
        events.append(chunk({"role": "assistant", **rest}, index=n))
        events += [
            chunk({"content": text[at : at + size]}, index=n) for at in range(0, len(text), size)
        ]
        events.append(chunk({}, "stop", n))
    if body.get("stream_options"):
        events.append({"id": "c", "choices": [], "usage": USAGE})
    return await stream(request, map(event, [*events, "[DONE]"]))


async def stream(request, parts):
    """Send bytes, and wait for the functions among them."""
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    for part in parts:
        await (part() if callable(part) else response.write(part))
    return response


@contextmanager
def running_gateway(base_url, *arguments):
    """Yield the origin and the process of `sqa gateway`."""
    command = [sys.executable, "-c", "from sqa_prompts.cli import main; main()", "gateway"]
    command += ["--base-url", base_url, "--port", "0", "--workers", "1", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert "http://" in line, line + process.stderr.read()
            threading.Thread(
                target=sys.stderr.writelines, args=[process.stderr], daemon=True
            ).start()
            origin = line.split()[-1].removesuffix("/v1")
            assert urlopen(f"{origin}/health", timeout=120).status == 200
            yield origin, process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
