"""A scripted server whose replies have known scores, and `sqa` run in this process."""

import contextlib
import io
import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from unittest.mock import patch

from sqa_prompts.cli import main

PLAIN = "M((Pssg),(R_Ans,R_Conf))"
VOCAB = "M((Pssg,Vocab),(R_Ans,R_Conf))"


def rows(n=12):
    """Even rows are requirements, and odd rows recommendations."""
    for at in range(n):
        right, wrong = ("should", "shall") if at % 2 else ("shall", "should")
        yield {
            "id": f"q{at}",
            "question": f"{'Is' if at % 3 else 'When is'} valve {at} to be shut?",
            "passages": [f"At night, valve {at} {right} be shut."],
            "answer": f"Valve {at} {right} be shut.",
            "canard": f"Valve {at} {wrong} be shut.",
            "group": "recommendation" if at % 2 else "obligation",
        }


def write_rows(path, listed):
    path.write_text("".join(json.dumps(row) + "\n" for row in listed))
    return path


def completion(text, finish="stop"):
    tokens = [{"token": token, "logprob": -0.1} for token in re.findall(r"\s*\S+", text)]
    choice = {"message": {"content": text}, "finish_reason": finish}
    return 200, {"choices": [choice | {"logprobs": {"content": tokens}}]}


def refusal(status, message, **more):
    return status, {"error": {"message": message, **more}}


def number_of(body):
    return int(re.search(r"Question: .*valve (\d+)", prompt_of(body))[1])


def prompt_of(body):
    return body["messages"][-1]["content"]


def leaning(body):
    """Say "should" without both the passage and the vocabulary. Be less confident when wrong."""
    at, prompt = number_of(body), prompt_of(body)
    informed = "Passage:" in prompt and "fixed meanings" in prompt
    right = informed or at % 2
    modal = "shall" if informed and not at % 2 else "should"
    sure = (90 if right else 60) - 20 * ("Passage:" not in prompt)
    return completion(f"1. Answer: Valve {at} {modal} be shut.\n2. Confidence: {sure}")


class Stage(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.bodies = leaning, []
        self.models, self.weights, self.stores = ["m"], "first", None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, body):
        if "rcd_probe" in body.get("vllm_xargs", {}):
            if self.stores is None:
                return completion("Hello")
            facts = {"version": "0", "stores": [*self.stores], "fingerprints": self.stores}
            facts["guard"] = True
            return refusal(400, f"vllm-rcd-probe {json.dumps(facts)}")
        self.bodies.append(body)
        return self.script(body)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # some tests kill the client
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        facts = {"owned_by": "vllm", "root": self.server.weights}
        self.reply(200, {"data": [{"id": name, **facts} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/tokenize"):
            self.reply(200, {"count": 100})
        else:
            self.reply(*self.server.answer(body))

    def reply(self, status, value):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def sqa(*arguments):
    """The real entry point, in this process to save a second of imports a call."""
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["sqa", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            return Outcome(stop.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("sqa did not exit")
