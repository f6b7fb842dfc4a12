"""The gateway with real servers and a small real model."""

import json
import re
import subprocess
import sys

import httpx
import pytest

from tests.conftest import MODEL
from tests.endpoints import real
from tests.endpoints.gguf_file import write_gguf
from tests.gateway import traffic
from tests.gateway.conftest import Chat, read_answer
from tests.gateway.upstream import NOTE, RULE, marked, running_gateway
from tests.serving import server_process

START = f'The relevant rule is: "{RULE}" [1] That is a requirement. Therefore,'
SETTINGS = {"model": MODEL, "max_tokens": 40, "temperature": 0}
VARYING = re.compile(rb'"(id|created)": ?[^,]*|chatcmpl-\w+|"logprob": ?[^,]*')


def assert_quotes_the_rule(chat, route, key="none"):
    for fields in ({}, {"stream": True, "stream_options": {"include_usage": True}}):
        answer = chat(key, messages=marked(passages=[RULE]), **SETTINGS, **fields)
        assert (
            answer.text.startswith(START.removesuffix(" Therefore,"))
            and answer.text.count("The relevant rule is") == 1
        )
        assert answer.sqa["route"] in route and answer.usage["total_tokens"]
        assert (NOTE in answer.text) == (answer.sqa["verdict"] not in ("kept", "unstated"))


@pytest.fixture(scope="module")
def before_vllm(vllm_server):
    with running_gateway(vllm_server) as (origin, _):
        yield Chat(origin)


@pytest.mark.vllm
def test_the_proxy_finds_the_plugin(before_vllm):
    assert_quotes_the_rule(before_vllm, ["guarded"])
    beams = before_vllm(**SETTINGS | {"max_tokens": 3}, use_beam_search=True)
    assert beams.sqa["route"] in ("checked", "retried")


@pytest.mark.vllm
def test_vllm_answers_mixed_requests_as_without_the_proxy(before_vllm, vllm_server):
    statuses = set()
    for method, target, body in traffic.requests(40, MODEL):
        headers = {"content-type": "application/json"}
        direct, through = (
            before_vllm.http.request(method, origin + target, content=body, headers=headers)
            for origin in (vllm_server.removesuffix("/v1"), before_vllm.origin)
        )
        assert through.status_code == direct.status_code
        if direct.status_code == 200 and b"data: " in direct.content and "chat" in target:
            # vLLM joins tokens into one chunk when its reader is slow.
            assert (read_answer(through).texts, None) == (
                read_answer(direct).texts,
                read_answer(through).sqa,
            )
        else:
            assert VARYING.sub(b"", through.content) == VARYING.sub(b"", direct.content)
        statuses.add(direct.status_code)
    assert {200, 400, 404} <= statuses


@pytest.mark.model
def test_llama_cpp_continues_the_start(tmp_path):
    real.program("llama-server")
    write_gguf(MODEL, tmp_path / "model.gguf")
    with real.llama_cpp(tmp_path / "model.gguf") as url, running_gateway(url) as (origin, _):
        assert_quotes_the_rule(Chat(origin), ["started", "retried"])


_ORDER = """
import json, os
from vllm.entrypoints.cli.serve import make_arg_parser
from vllm.entrypoints.launchers.app import build_app
from vllm.utils.argparse_utils import FlexibleArgumentParser

args = make_arg_parser(FlexibleArgumentParser()).parse_args(["--api-key", "k"])
found = []
for plugins in ("rcd", "rcd,sqa"):
    os.environ["VLLM_PLUGINS"] = plugins
    found.append([each.cls.__name__ for each in build_app(args, ("generate",)).user_middleware])
print(json.dumps(found))
"""


@pytest.mark.vllm
def test_the_switch_adds_the_gateway_behind_the_key_and_nothing_when_off():
    done = subprocess.run([sys.executable, "-c", _ORDER], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    off, on = json.loads(done.stdout.splitlines()[-1])
    assert [each for each in on if each != "Gateway"] == off
    assert on.index("AuthenticationMiddleware") < on.index("Gateway")


@pytest.mark.vllm
@pytest.mark.slow
def test_the_switch_with_a_key_and_two_api_servers(tmp_path):
    arguments = ["--logits-processor", "rcd", "--api-key", "secret", "--api-server-count", "2"]
    switch, hello = {"VLLM_PLUGINS": "rcd,sqa"}, [{"role": "user", "content": "Hi"}]
    with server_process(MODEL, arguments, switch, tmp_path / "log") as (
        url,
        _,
    ):
        chat = Chat(url.removesuffix("/v1"))
        chat.http = httpx.Client(
            base_url=chat.origin, limits=httpx.Limits(max_keepalive_connections=0), timeout=120
        )
        assert chat.http.send(chat.request("wrong", **SETTINGS)).status_code == 401
        unprotected = chat.http.post("/x/chat/completions", json={"messages": marked()})
        assert unprotected.status_code == 404
        assert chat.count("passed") == chat.count("guarded") == 0
        for _ in range(3):
            assert_quotes_the_rule(chat, ["guarded"], "secret")
            assert chat("secret", **SETTINGS, messages=hello).sqa is None
        for fields in ({"temperature": -1}, {"max_tokens": 10**6}, {"model": "other"}):
            refused = chat.http.send(chat.request("secret", **SETTINGS | fields))
            assert refused.status_code in (400, 404) and set(refused.json()) == {"error"}
        assert (chat.count("guarded", route="guarded"), chat.count("passed")) == (6, 6)
