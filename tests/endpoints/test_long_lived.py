"""One open endpoint, shared by threads while its server comes and goes."""

import gc
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from sqa_prompts import InputError, Request
from sqa_prompts.endpoints import probes
from tests.endpoints.scripted import CHAT, HANG_UP, Scripted, completion, error

PLUGIN = error(400, 'vllm-rcd-probe {"version": "0.1.0", "stores": ["rules"], "guard": 1}')
SHAPED = Request(CHAT, store="rules")


def stop(server):
    server.shutdown()
    server.server_close()


def test_calls_and_the_guard_work_again_when_the_server_is_back(server, connect):
    endpoint = connect(retries=1)
    stop(server)
    assert not endpoint.can_guard
    for attempt in (lambda: endpoint.complete(Request(CHAT)), connect):
        with pytest.raises(InputError, match="cannot connect"):
            attempt()
    with Scripted(server.server_port) as back:
        back.probed = PLUGIN
        for each in (endpoint, connect()):
            assert each.can_guard and each.complete(SHAPED).status == "ok"
        back.shutdown()


@pytest.mark.parametrize("down", [error(503, "Loading model"), error(404, "No route")])
def test_a_proxys_errors_are_not_remembered(server, connect, down):
    endpoint = connect(retries=0)
    server.probed = down
    assert not endpoint.can_guard
    with pytest.raises(InputError, match=f"HTTP {down[0]}"):
        endpoint.complete(SHAPED)
    server.probed = PLUGIN
    assert endpoint.complete(SHAPED).status == "ok" and endpoint.can_guard


def test_a_store_is_not_claimed_after_a_restart_without_the_plugin(server, connect):
    def restart(body):
        server.probed, server.chat = completion("."), lambda body: completion()
        return HANG_UP

    server.probed, server.chat = PLUGIN, restart
    reply = connect().complete(SHAPED)
    assert (reply.status, reply.usage) == ("failed", None)
    assert "does not have the rcd plugin" in reply.error


def test_a_restart_between_calls_is_noticed(server, connect, monkeypatch):
    monkeypatch.setattr(probes, "PRESENT_SECONDS", 0)
    server.probed, endpoint = PLUGIN, connect()
    assert endpoint.complete(SHAPED).status == "ok"
    server.probed = completion(".")
    with pytest.raises(InputError, match="does not have the rcd plugin"):
        endpoint.complete(SHAPED)


def test_threads_get_their_own_replies_and_nothing_piles_up(server, connect):
    chance = random.Random(0)

    def chat(body):
        failure = chance.choice([HANG_UP, error(500, "oops"), error(401, "who?"), *[None] * 20])
        return failure or completion(body["messages"][0]["content"])

    def call(number):
        request = Request([{"role": "user", "content": f"{number:.<2000}"}], store="rules")
        try:
            return endpoint.complete(request).text == request.messages[0]["content"]
        except InputError as refusal:
            return "401" in str(refusal)

    def memory_after(count):
        with ThreadPoolExecutor(8) as threads:
            assert all(threads.map(call, range(count)))
        server.calls.clear()
        server.headers.clear()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    server.probed, server.chat = PLUGIN, chat
    endpoint = connect(concurrency=4)
    memory_after(20)
    tracemalloc.start()
    try:
        before = memory_after(30)
        assert memory_after(150) - before < 150 * 1000  # half of the prompts' size
    finally:
        tracemalloc.stop()
