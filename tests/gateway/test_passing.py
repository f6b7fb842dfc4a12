"""Whatever marks no context goes through the proxy as if it were not there."""

import asyncio
import gzip
import http.client
import random
import socket
import threading
import zlib

import httpx
import pytest
from aiohttp import web
from typer.testing import CliRunner

from rcd_io.errors import InputError
from sqa_prompts.cli import app
from sqa_prompts.gateway.middleware import LARGEST_BODY
from sqa_prompts.gateway.proxy import Proxy
from tests.gateway import traffic
from tests.gateway.upstream import chunk, event, marked, stream, wait_for

HELLO = [{"role": "user", "content": "Hello"}]


async def by_checksum(request, call):
    """Answer each request in a way of its own: an error, a redirect, a stream, compressed."""
    dice = random.Random(zlib.crc32(call.raw + call.target.encode()))
    body = dice.randbytes(dice.randrange(200))
    if dice.random() < 0.3:
        return await stream(
            request, [event(chunk({"content": "You should"})), b": ok\r\n\r\n", body]
        )
    headers = [("set-cookie", "a=1"), ("set-cookie", "b=2"), ("retry-after", "3")]
    if dice.random() < 0.3:
        body, headers = gzip.compress(body, mtime=0), [("content-encoding", "gzip")]
    status = dice.choice([200, 200, 200, 307, 400, 401, 404, 429, 500, 503])
    return web.Response(status=status, body=body, headers=[*headers, ("location", "/elsewhere")])


def connect(origin):
    return http.client.HTTPConnection(origin.removeprefix("http://"), timeout=60)


def test_a_thousand_mixed_requests_are_sent_and_answered_as_without_it(upstream, chat):
    upstream.other = by_checksum
    connections, before, chats = (
        [connect(upstream.origin), connect(chat.origin)],
        chat.count("passed"),
        0,
    )
    for number, (method, target, body) in enumerate(traffic.requests(1000)):
        headers = {"Authorization": f"Bearer key-{number}", "X-Trace": "a, b", "Host": "x"}
        seen = []
        for connection in connections:
            connection.request(method, target, body or None, headers)
            response = connection.getresponse()
            own = sorted((k.lower(), v) for k, v in response.getheaders() if k.lower() != "date")
            reply = response.status, own, response.read()
            call = upstream.calls.pop()
            empty = ("content-length", "0")
            call.headers = [each for each in call.headers if each[0] != "host" and each != empty]
            seen.append((call, reply))
        assert seen[0] == seen[1] and not upstream.calls
        chats += method == "POST" and "chat" in target
    assert chat.count("passed") - before == chats > 700


@pytest.mark.parametrize("messages", [HELLO, marked("Summarise this.")], ids=["passed", "checked"])
def test_a_stream_arrives_as_it_is_written_and_stops_when_the_client_leaves(
    upstream, chat, messages
):
    stopped = threading.Event()

    async def forever():
        try:
            await asyncio.sleep(100)
        finally:
            stopped.set()

    upstream.replies = [lambda request: stream(request, [event(chunk({"content": "A"})), forever])]
    response = chat.http.send(chat.request(messages=messages, stream=True), stream=True)
    lines = response.iter_lines()
    assert '"A"' in next(lines) and not stopped.is_set()
    response.close()
    assert stopped.wait(30)


@pytest.mark.parametrize("messages", [HELLO, marked()], ids=["passed", "checked"])
def test_a_call_stops_when_the_client_leaves_before_the_reply(upstream, chat, messages):
    stopped = threading.Event()

    async def never(request):
        try:
            await asyncio.sleep(100)
        finally:
            stopped.set()

    upstream.replies = [never]
    request, connection = chat.request(messages=messages), connect(chat.origin)
    connection.request("POST", request.url.path, request.content)
    wait_for(lambda: upstream.calls)
    connection.close()
    assert stopped.wait(30)


def test_an_upload_in_parts_arrives_whole(upstream, chat):
    upstream.other, parts = by_checksum, [bytes([n]) * 100_000 for n in range(30)]
    chat.http.post("/v1/files", content=iter(parts))
    assert upstream.calls[0].raw == b"".join(parts)


def test_an_endpoint_that_hangs_up_gives_502(upstream, chat):
    async def hang_up(request):
        request.transport.abort()
        return web.Response()

    upstream.replies = [hang_up]
    response = chat.http.send(chat.request(messages=HELLO))
    assert response.status_code == 502 and "did not answer" in response.json()["error"]["message"]


def test_a_request_cannot_name_another_host_or_leave_the_base_path(upstream, chat):
    upstream.other = by_checksum
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        there = f"127.0.0.1:{other.getsockname()[1]}"
        for target in (f"http://{there}/v1/models", f"//{there}/x", f"/@{there}/x"):
            (connection := connect(chat.origin)).request("GET", target, headers={"Host": there})
            connection.getresponse().read()
        with pytest.raises(BlockingIOError):
            other.accept()
    upstream.calls.clear()
    (connection := connect(chat.origin)).request("GET", "/v1/%2e%2e/admin")
    assert connection.getresponse().status == 400 and not upstream.calls


def test_too_large_a_chat_request_is_refused(upstream, chat):
    with pytest.raises((httpx.HTTPStatusError, httpx.TransportError)) as raised:
        parts = (b" " * (1 << 20) for _ in range((LARGEST_BODY >> 20) + 1))
        chat.http.post("/v1/chat/completions", content=parts).raise_for_status()
    assert "413" in str(raised.value) and not upstream.calls


@pytest.mark.parametrize(
    ("base", "target", "expected"),
    [
        ("http://h:1", "/v1/models", "http://h:1/v1/models"),
        ("http://h:1/v1/", "/tokenize", "http://h:1/tokenize"),
        ("https://h/team/v1", "/v1/chat/completions?a=1", "https://h/team/v1/chat/completions?a=1"),
        ("https://h/team/v1", "/tokenize", "https://h/team/tokenize"),
        ("https://h/v1beta/openai", "/v1/models", "https://h/v1beta/openai/models"),
        (
            "https://h/openai/deployments/d/chat/completions?api-version=1",
            "/v1/chat/completions",
            "https://h/openai/deployments/d/chat/completions?api-version=1",
        ),
        (
            "https://r.openai.azure.com",
            "/openai/deployments/d/chat/completions?api-version=2",
            "https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=2",
        ),
    ],
)
def test_v1_stands_for_the_base_url(base, target, expected):
    path, _, query = target.encode().partition(b"?")
    assert str(Proxy(base).url({"raw_path": path, "query_string": query})) == expected


def test_bad_options_get_one_message(chat):
    base = ["gateway", "--base-url", "http://127.0.0.1:1/v1"]
    for arguments, message in [
        (["gateway", "--base-url", "localhost"], "not an http"),
        ([*base, "--context-pattern", "(a"], "not a regular expression"),
        ([*base, "--words", "absent.yaml"], "absent.yaml"),
        ([*base, "--port", chat.origin.rpartition(":")[2]], "cannot listen"),
    ]:
        with pytest.raises(InputError, match=message):
            CliRunner().invoke(app, arguments, catch_exceptions=False)
