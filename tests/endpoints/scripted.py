"""A real HTTP server on loopback that misbehaves as told."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "1. Answer: Gloves shall be worn.\n2. Confidence: 90"
CHAT = [{"role": "user", "content": "Should I wear gloves?"}]
HANG_UP = object()


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    time: float = field(default_factory=time.monotonic)


def completion(content=ANSWER, finish="stop", usage=(20, 9), logprobs=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return 200, {"choices": [choice | {"logprobs": logprobs}], "usage": counts}, {}


def error(status, message, headers=None, **details):
    return status, {"error": {"message": message, **details}}, headers or {}


def models(*names, owner="system"):
    return 200, {"data": [{"id": name, "owned_by": owner} for name in names]}, {}


class Scripted(ThreadingHTTPServer):
    """`chat(body)` answers chat completions; `routes` holds the other paths' fixed answers."""

    request_queue_size = 128

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        self.chat = lambda body: completion()
        self.routes = {"/v1/models": models("only")}
        self.calls = []
        self.headers = []  # of every request, also for the list of models
        self.probed = None  # if set, the answer to the plugin's probe, which is then no call
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def in_turn(self, *answers):
        """Give these answers, then ordinary ones."""
        remaining = iter(answers)
        self.chat = lambda body: next(remaining, completion())

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.headers.append(headers)
        if self.server.probed and "rcd_probe" in body.get("vllm_xargs", {}):
            answer = self.server.probed
        elif "/chat/completions" in self.path:
            self.server.calls.append(Call(self.path, headers, body))
            answer = self.server.chat(body)
        else:
            answer = self.server.routes.get(self.path, error(404, "no such route"))
        if answer is HANG_UP:
            return
        status, content, headers = answer
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        usual = {"content-type": "application/json", "content-length": len(data)}
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass
