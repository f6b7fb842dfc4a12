import json
from dataclasses import dataclass

import httpx
import pytest

from tests.gateway.upstream import Upstream, marked, running_gateway
from tests.serving import metric_totals


@dataclass
class Answer:
    """A reply as a client puts it together."""

    texts: dict
    sqa: dict | None
    usage: dict | None
    raw: bytes

    @property
    def text(self):
        return self.texts.get(0, "")


def read_answer(response):
    if "event-stream" not in response.headers["content-type"]:
        data = response.json()
        texts = {each["index"]: each["message"]["content"] for each in data.get("choices", ())}
        return Answer(texts, data.get("sqa"), data.get("usage"), response.content)
    *lines, done = [
        line[6:]
        for line in response.text.replace("\r", "").split("\n")
        if line.startswith("data: ")
    ]
    chunks, texts, ended = [*map(json.loads, lines)], {}, set()
    assert done == "[DONE]" and not any("sqa" in each for each in chunks[:-1])
    for choice in (choice for each in chunks for choice in each["choices"]):
        assert choice["index"] not in ended, "clients stop reading at finish_reason"
        texts[choice["index"]] = texts.get(choice["index"], "") + (
            choice["delta"].get("content") or ""
        )
        ended |= {choice["index"]} if choice.get("finish_reason") else set()
    return Answer(texts, chunks[-1].get("sqa"), chunks[-1].get("usage"), response.content)


class Chat:
    """A client of a gateway. `server` is both its key and its model."""

    def __init__(self, origin, process=None):
        self.origin, self.process = origin, process
        self.http = httpx.Client(base_url=origin, timeout=120, trust_env=False)

    def request(self, server="other", **fields):
        body = {"model": server, "messages": marked(), **fields}
        headers = {"authorization": f"Bearer {server}"}
        return self.http.build_request("POST", "/v1/chat/completions", json=body, headers=headers)

    def __call__(self, server="other", **fields):
        return read_answer(self.http.send(self.request(server, **fields)))

    def count(self, name, **labels):
        return metric_totals(self.http.get("/metrics").text)(f"sqa_gateway_{name}_total", **labels)


@pytest.fixture(scope="session")
def _servers():
    upstream = Upstream()
    pattern = ("--context-pattern", "BEGIN RULES(.*?)END RULES")
    with running_gateway(f"{upstream.origin}/v1", *pattern) as (origin, process):
        yield upstream, Chat(origin, process)
    upstream.close()


@pytest.fixture
def upstream(_servers):
    upstream = _servers[0]
    upstream.replies, upstream.calls, upstream.probes, upstream.other = [], [], [], None
    return upstream


@pytest.fixture
def chat(_servers):
    return _servers[1]


@pytest.fixture(params=[False, True], ids=["whole", "stream"])
def stream(request):
    return request.param
