"""Call the wrapped server on behalf of one request, with that request's headers."""

from collections.abc import Sequence

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sqa_prompts.gateway.replies import Client, Reply, encode
from sqa_prompts.gateway.request import Json

CHAT = "/chat/completions"


class Calls:
    def __init__(self, app: ASGIApp, scope: Scope, raw: bytes, receive: Receive, send: Send):
        self._app, self._scope, self._raw = app, scope, raw
        self._receive, self._send, self._client = receive, send, Client(send)
        self.has_left = False  # the client has disconnected

    async def pass_through(self) -> None:
        await self._app(self._scope, self._replay(self._raw), self._send)

    async def answer(
        self,
        body: Json | None = None,
        lead: str = "",
        hold: bool = False,
        labels: Sequence[str] = (),
    ) -> Reply:
        """Send `body`, or else the client's own bytes. The reply is meant for the client."""
        raw = self._raw if body is None else encode(body)
        return await self._call(self._scope, raw, Reply(self._client, lead, hold, labels))

    async def ask(self, body: Json) -> Reply:
        """Make a chat call whose reply is for the gateway alone."""
        return await self._call(self._scope, encode(body), Reply())

    async def list_models(self) -> Reply:
        path = self._scope["path"].rstrip("/").removesuffix(CHAT) + "/models"
        raw_path = self._scope["raw_path"].rstrip(b"/").rsplit(b"/", 2)[0] + b"/models"
        scope = {**self._scope, "method": "GET", "path": path, "raw_path": raw_path}
        return await self._call(scope, b"", Reply())

    async def _call(self, scope: Scope, raw: bytes, reply: Reply) -> Reply:
        # The reply must not be compressed, and what names one body must not go with another.
        dropped = [b"content-length", b"transfer-encoding", b"accept-encoding"]
        dropped += [] if raw is self._raw else [b"idempotency-key", b"content-md5"]
        headers = [each for each in scope["headers"] if each[0] not in dropped]
        headers += [(b"content-length", b"%d" % len(raw)), (b"accept-encoding", b"identity")]
        if not self.has_left:
            await self._app({**scope, "headers": headers}, self._replay(raw), reply)
        return reply

    def _replay(self, raw: bytes) -> Receive:
        """Return a `receive` that gives this body, and then waits for the client to leave."""
        waiting = [{"type": "http.request", "body": raw}]

        async def receive() -> Message:
            if waiting:
                return waiting.pop()
            message = await self._receive()
            self.has_left |= message["type"] == "http.disconnect"
            return message

        return receive
