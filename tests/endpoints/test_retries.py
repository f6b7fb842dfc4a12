"""Retries, rate limits and concurrency."""

import asyncio
import json
import random
import threading
import time
from email.utils import formatdate

import pytest

from sqa_prompts import InputError, Request
from sqa_prompts.endpoints.connection import Fault, Throttle, read_fault
from tests.endpoints.scripted import CHAT, HANG_UP, completion, error

PLAIN = Request(CHAT)


def numbered(count):
    return ((n, Request([{"role": "user", "content": str(n)}])) for n in range(count))


def gemini(status, message, *details):
    return status, [{"error": {"code": status, "message": message, "details": details}}], {}


def quota(name):
    return {"violations": [{"quotaId": f"GenerateRequests{name}PerProjectPerModel"}]}


def echo(body):
    return completion(body["messages"][0]["content"])


def test_transient_failures_lose_and_double_nothing(server, connect):
    chance = random.Random(0)
    failures = [HANG_UP, error(500, "oops"), error(429, "slow"), (502, "<html>", {})]
    failures.append((200, '{"choices": [', {}))
    server.chat = lambda body: chance.choice(failures) if chance.random() < 0.2 else echo(body)
    replies = connect(retries=20).stream(numbered(200))
    assert sorted((n, reply.text) for n, reply in replies) == [(n, str(n)) for n in range(200)]
    assert len(server.calls) > 220


def test_a_lasting_failure_is_a_failed_reply(server, connect):
    server.chat = lambda body: error(503, "overloaded")
    reply = connect(retries=2).complete(PLAIN)
    assert (reply.status, reply.error, len(server.calls)) == ("failed", "HTTP 503: overloaded", 3)


def test_a_dropped_connection_is_not_a_timeout(server, connect):
    server.in_turn(HANG_UP, HANG_UP, HANG_UP)
    assert connect().complete(PLAIN).status == "ok"


def test_a_call_that_always_hangs_is_given_up_after_two_waits(server, connect):
    released = threading.Event()
    server.chat = lambda body: released.wait(30)
    reply = connect(timeout=0.5).complete(PLAIN)
    released.set()
    assert (reply.status, reply.error) == ("failed", "no reply within 0.5 seconds")
    assert len(server.calls) == 2


def test_a_call_that_hangs_is_tried_again(server, connect):
    released = threading.Event()
    server.chat = lambda body: completion() if len(server.calls) > 1 else released.wait(30)
    assert connect(timeout=0.5).complete(PLAIN).status == "ok"
    released.set()


def test_retry_after_is_waited_out(server, connect):
    server.in_turn(error(429, "slow down", {"retry-after": "0.3"}))
    assert connect().complete(PLAIN).status == "ok"
    assert server.calls[1].time - server.calls[0].time >= 0.3


def test_the_forms_of_retry_after():
    def wait(**headers):
        return read_fault(429, "", {k.replace("_", "-"): v for k, v in headers.items()}).wait

    assert wait(retry_after_ms="1500", retry_after="2") == 1.5
    assert 3000 < wait(retry_after=formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert wait(retry_after="soon") == wait(retry_after="nan") == wait(retry_after="-1") == 0


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (gemini(429, "You exceeded your quota. Please retry in 34.5s.", quota("PerMinute")), 34.5),
        (gemini(429, "Please retry in 900ms."), 0.9),
        (gemini(429, "Resource exhausted.", {"retryDelay": "7s"}), 7),
        (error(429, "Please try again in 1m20.5s. Visit the limits page."), 80.5),
        (error(429, "Please retry after 6 seconds."), 6),
        (error(429, "Please try again in a moment."), 0),
    ],
)
def test_a_wait_that_only_the_body_states(answer, seconds):
    fault = read_fault(answer[0], json.dumps(answer[1]), {})
    assert (fault.kind, fault.wait) == ("rate_limit", pytest.approx(seconds))


def test_a_rate_limit_pauses_every_call_and_halves_those_in_flight():
    async def scenario():
        throttle, starts = Throttle(8), []
        began = time.monotonic()
        with pytest.raises(Fault):
            async with throttle.slot():
                raise Fault("rate_limit", "slow down", wait=0.1)

        async def hold():
            async with throttle.slot():
                starts.append(time.monotonic() - began)
                await asyncio.Event().wait()

        await asyncio.wait([asyncio.create_task(hold()) for _ in range(8)], timeout=0.5)
        return list(starts)

    starts = asyncio.run(scenario())
    assert len(starts) == 4 and min(starts) >= 0.1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (error(429, "Check your plan.", code="insufficient_quota"), "quota .* is used up"),
        (error(429, "Daily limit.", {"retry-after": 86400}), "no calls for 86400 seconds"),
        (error(400, "Your credit balance is too low to access the API."), "quota .* is used up"),
        (error(400, "You have reached your specified API usage limits."), "quota .* is used up"),
        (gemini(429, "Please retry in 20s.", quota("PerDay")), "quota .* is used up"),
        (gemini(400, "API key not valid. Please pass a valid API key."), "no key was sent"),
        (error(401, "Bad key."), "no key was sent; name the variable .* --api-key-env"),
        (error(404, "No such model."), "check the base URL and the model"),
        ((200, "<html>Sign in</html>", {}), "not JSON"),
    ],
)
def test_what_would_fail_every_call_stops_at_once(server, connect, answer, message):
    server.in_turn(completion(), answer)
    finished, endpoint = [], connect(concurrency=1)
    with pytest.raises(InputError, match=message):
        for number, _ in endpoint.stream(numbered(100)):
            finished.append(number)
    assert (finished, len(server.calls)) == ([0], 2)
    assert endpoint.complete(PLAIN).status == "ok"  # once the cause is gone


def test_a_server_that_goes_away_stops_the_run(server, connect):
    endpoint = connect(retries=2)
    server.shutdown()
    server.server_close()
    for attempt in (lambda: endpoint.complete(PLAIN), connect):
        with pytest.raises(InputError, match=r"cannot connect to .* is the server running"):
            attempt()


def test_calls_run_together_and_are_read_lazily(server, connect):
    together, read = threading.Barrier(4, timeout=30), []

    def chat(body):
        together.wait()
        return echo(body)

    server.chat = chat
    calls = (read.append(call) or call for call in numbered(12))
    for taken, (_, reply) in enumerate(connect(concurrency=4, retries=0).stream(calls)):
        assert reply.status == "ok" and len(read) <= taken + 4


def test_a_slow_call_holds_up_no_other(server, connect):
    released = threading.Event()

    def chat(body):
        if body["messages"][0]["content"] == "0":
            released.wait(30)
        return echo(body)

    server.chat = chat
    replies = connect(concurrency=2).stream(numbered(5))
    assert [next(replies)[0] for _ in range(4)] == [1, 2, 3, 4]
    released.set()
    assert [number for number, _ in replies] == [0]


def test_it_works_inside_a_running_event_loop(connect):
    async def notebook_cell():
        return connect().complete(PLAIN)

    assert asyncio.run(notebook_cell()).status == "ok"


def test_a_cache_that_other_calls_have_filled_is_not_a_prompt_too_long(server, connect):
    server.in_turn(error(500, "Context size has been exceeded."))
    assert connect().complete(PLAIN).status == "ok"
