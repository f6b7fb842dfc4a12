"""The server of `sqa gateway`: the gateway in front of a proxy to one endpoint.

The proxy has no key of its own. It sends each request to that endpoint's host and no other, with
the client's headers and bytes, and does not follow redirects.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from urllib.parse import urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from yarl import URL

from sqa_prompts.endpoints import EndpointSpec
from sqa_prompts.endpoints.access import read_address
from sqa_prompts.gateway.context import read_pattern
from sqa_prompts.gateway.middleware import Gateway, error_response
from sqa_prompts.gateway.pool import Pool

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 4  # uvicorn and llama.cpp close an idle connection after 5
_OF_ONE_CONNECTION = frozenset(
    b"connection expect host keep-alive proxy-authenticate proxy-authorization proxy-connection "
    b"te trailer transfer-encoding upgrade".split()
)

log = logging.getLogger(__name__)


def create_app(base_url: str, pool: Pool, pattern: str | None = None) -> ASGIApp:
    """Return the ASGI application. It answers `/health` and `/metrics` itself."""
    proxy = Proxy(base_url)
    gateway = Gateway(proxy, pool, read_pattern(pattern) if pattern else None)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        await pool.start()
        async with proxy.connected():
            yield
        await pool.close()

    routes = {
        "/health": lambda _: JSONResponse({"status": "ok"}),
        "/metrics": lambda _: Response(generate_latest(), media_type=CONTENT_TYPE_LATEST),
    }
    own = Starlette(routes=[Route(*each) for each in routes.items()], lifespan=lifespan)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        is_own = scope["type"] != "http" or scope["path"] in routes
        await (own if is_own else gateway)(scope, receive, send)

    return app


class Proxy:
    """An ASGI application. `/v1` stands for the base URL, and other paths lie beside it."""

    def __init__(self, base_url: str) -> None:
        address = read_address(EndpointSpec(base_url=base_url))
        base = URL(address.base)
        self._origin, self._base = str(base.origin()), base.raw_path.rstrip("/")
        self._root, self._query = self._base.removesuffix("/v1"), address.query
        is_direct = base.host in ("localhost", "127.0.0.1", "::1")
        is_direct = is_direct or proxy_bypass(urlsplit(address.base).netloc)
        self._via = None if is_direct else getproxies().get(base.scheme)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),  # the client sets its own
            cookie_jar=aiohttp.DummyCookieJar(),  # one client's cookie is not for the next
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            max_field_size=1 << 16,
        ) as self._session:
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["raw_path"].startswith(b"/") or ".." in scope["path"].split("/"):
            await error_response(400, "the path is not valid")(scope, receive, send)
            return
        first = await receive()
        if first["type"] == "http.disconnect":
            return
        parts: asyncio.Queue[bytes | None] = asyncio.Queue(4)

        async def upload() -> AsyncIterator[bytes]:
            yield first["body"]
            while (part := await parts.get()) is not None:
                yield part

        async def listen() -> None:
            while (message := await receive())["type"] != "http.disconnect":
                await parts.put(message["body"])
                if not message.get("more_body"):
                    await parts.put(None)
            forwarding.cancel()  # this closes the connection, which stops the model

        body = upload() if first.get("more_body") else first["body"] or None
        forwarding = asyncio.create_task(self._forward(scope, body, receive, send))
        listening = asyncio.create_task(listen())
        try:
            await asyncio.wait([forwarding])
        finally:
            forwarding.cancel()
            listening.cancel()
        if not forwarding.cancelled():
            forwarding.result()

    async def _forward(
        self, scope: Scope, body: AsyncIterator[bytes] | bytes | None, receive: Receive, send: Send
    ) -> None:
        headers = [
            (name.decode("latin-1"), value.decode(errors="replace"))
            for name, value in _end_to_end(scope["headers"])
        ]
        has_started = False
        try:
            async with self._session.request(
                scope["method"],
                self.url(scope),
                headers=headers,
                data=body,
                allow_redirects=False,
                proxy=self._via,
            ) as reply:
                has_started = True
                start = {"status": reply.status, "headers": _end_to_end(reply.raw_headers)}
                await send({"type": "http.response.start", **start})
                async for part in reply.content.iter_any():
                    await send({"type": "http.response.body", "body": part, "more_body": True})
            await send({"type": "http.response.body", "body": b""})
        except (aiohttp.ClientError, OSError) as error:
            # Only the kind is shown, since the message can hold the URL with the client's query.
            cause = f"the endpoint did not answer ({type(error).__name__})"
            log.warning("%s: %s", self._origin, cause)
            if not has_started:
                await error_response(502, cause)(scope, receive, send)

    def url(self, scope: Scope) -> URL:
        path, query = scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1")
        if f"{path}/".startswith("/v1/"):
            path = self._base + path.removeprefix("/v1")
        elif not f"{path}/".startswith(f"{self._root}/"):
            path = self._root + path
        missing = {name: value for name, value in self._query.items() if f"{name}=" not in query}
        query = "&".join(filter(None, [query, urlencode(missing)]))
        return URL(f"{self._origin}{path}{'?' if query else ''}{query}", encoded=True)


def _end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """Return the headers that a proxy passes on."""
    folded = [(name.lower(), value) for name, value in headers]
    listed = b",".join(value for name, value in folded if name == b"connection").lower()
    dropped = _OF_ONE_CONNECTION.union(map(bytes.strip, listed.split(b",")))
    return [(name, value) for name, value in folded if name not in dropped]
