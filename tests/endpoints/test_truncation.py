"""Servers that drop part of a prompt and do not say so."""

from dataclasses import dataclass

import pytest

from sqa_prompts import Request
from tests.endpoints.scripted import completion, models

CONTEXT = 2048


def chat(*texts):
    roles = ["user", "assistant"] * len(texts)
    return Request([{"role": r, "content": text} for r, text in zip(roles, texts, strict=False)])


@dataclass
class Ollama:
    """It drops the oldest messages, and cuts the last to half the context. A word is a token."""

    renders: bool = True
    counts_cached: bool = True
    last: str = ""

    def __call__(self, body):
        texts = [each["content"].replace(",", " , ") for each in body["messages"]]
        while texts[1:] and len(" ".join(texts).split()) > CONTEXT:
            del texts[0]
        prompt = " ".join(texts)
        if self.renders and body.get("_debug_render_only"):
            return 200, {"_debug_info": {"rendered_template": prompt}}, {}
        read = len(prompt.split())
        read = CONTEXT // 2 + 2 if read >= CONTEXT else read
        if not self.counts_cached and prompt[:100] == self.last[:100]:
            read = 300
        self.last = prompt
        status, whole, headers = completion(usage=(read, 9))
        return status, whole | {"system_fingerprint": "fp_ollama"}, headers


ORDINARY = [chat("Hello."), chat("valve " * (CONTEXT // 2 + 2)), chat("a " * 900, "b", "c " * 900)]


@pytest.mark.parametrize("owner", ["library", "someone"])
@pytest.mark.parametrize("renders", [True, False])
def test_ollama_without_its_own_routes(server, connect, owner, renders):
    server.routes["/v1/models"] = models("small:latest", owner=owner)
    server.chat = Ollama(renders)
    endpoint = connect()
    for request in (chat("valve " * 2100), chat("7," * 1500), chat("a " * 1500, "b", "c " * 900)):
        reply = endpoint.complete(request)
        assert (reply.status, reply.text) == ("too_long", "")
        assert "OLLAMA_CONTEXT_LENGTH" in reply.error
    assert [endpoint.complete(each).status for each in ORDINARY * 2] == ["ok"] * 6


def test_ollama_dropping_all_but_a_short_last_message(server, connect):
    server.chat = Ollama()
    assert connect().complete(chat("rule " * 3000, "Notes.", "Yes or No?")).status == "too_long"


@pytest.mark.parametrize("renders", [True, False])
def test_a_count_without_the_cached_tokens_is_no_truncation(server, connect, renders):
    server.chat = Ollama(renders, counts_cached=False)
    endpoint = connect()
    assert [endpoint.complete(chat("valve " * 1500)).status for _ in range(3)] == ["ok"] * 3


def test_a_response_that_fills_ollamas_context(server, connect):
    def loaded(context):
        listing = {"models": [{"name": "small:latest", "context_length": context}]}
        server.routes["/api/ps"] = 200, listing, {}

    server.routes["/v1/models"] = models("small:latest", owner="library")
    server.chat = lambda body: completion(usage=(48, 2000))
    endpoint = connect(model="small")
    loaded(2048)
    assert endpoint.complete(chat("Hello.")).status == "too_long"
    loaded(4096)  # the user has followed the advice
    assert endpoint.complete(chat("Hello.")).status == "ok"


def test_any_server_that_reads_fewer_tokens_than_the_prompt_must_have(server, connect):
    server.chat = lambda body: completion(usage=(2048, 9))
    endpoint = connect()
    assert endpoint.complete(chat("valve " * 3000)).status == "too_long"
    calls = len(server.calls)
    for text in ("valve " * 2000, "don't (stop) " * 600, "वाल्व बंद " * 1000, "-" * 50_000):
        assert endpoint.complete(chat(text)).status == "ok"
    assert len(server.calls) == calls + 4
