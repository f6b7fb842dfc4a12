"""Receive a server's reply to a guarded request, and pass it on with the gateway's additions.

A reply is one JSON object or a stream of events. A stream goes on to the client as it arrives, but
for its last chunks, which wait for the verdict. Whatever needs no change is sent as it came.
"""

import json
import re
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from starlette.types import Message, Send

from sqa_prompts.gateway.context import text_of
from sqa_prompts.gateway.request import Json

_EVENT_END = re.compile(rb"\r?\n\r?\n")
_DATA = re.compile(rb"^data: ?(.*)", re.MULTILINE)
LONGEST_CONCLUSION = 600  # characters
_KEEP_ALIVE_SECONDS = 5  # while a stream is held back
_OF_THE_BODY = (b"content-length", b"etag", b"content-md5", b"content-digest")


@dataclass
class Choice:
    """One of a reply's answers, as far as it has arrived."""

    parts: list[str] = field(default_factory=list)
    calls_tools: bool = False

    @property
    def text(self) -> str:
        return "".join(self.parts)


@dataclass
class _Event:
    """A chunk of a stream, or the whole body of another reply."""

    raw: bytes
    data: Json | None  # None unless it is a completion or a chunk of one
    changed: bool = False


class Client:
    """The connection to the client, which gets one response however many calls are made."""

    def __init__(self, send: Send) -> None:
        self._send, self._has_started, self._last = send, False, time.monotonic()

    async def write(self, start: Message, body: bytes, *, more: bool = True) -> None:
        if not self._has_started:
            self._has_started = True
            await self._send(start)
        await self._send({"type": "http.response.body", "body": body, "more_body": more})

    async def keep_alive(self, start: Message) -> None:
        if time.monotonic() - self._last > _KEEP_ALIVE_SECONDS:
            self._last = time.monotonic()
            await self.write(start, b":\n\n")


class Reply:
    """The ASGI `send` of one call to the server.

    `lead` is text that the server was asked to continue. With `hold`, a stream is kept back until
    `deliver`, unless it turns out to call a tool. With `labels`, what follows one of them is kept
    back, while it is no longer than a conclusion.
    """

    def __init__(
        self,
        client: Client | None = None,
        lead: str = "",
        hold: bool = False,
        labels: Sequence[str] = (),
    ) -> None:
        self.status, self.body = 0, bytearray()
        self.choices: dict[int, Choice] = {}
        self.is_complete = self.has_sent = self.is_stream = False
        self._client, self.lead, self._hold = client, lead, hold
        self._labels, self._labelled_at = labels, 0  # the length of the text at the label
        self._start: Message = {}
        self._waiting: list[_Event] = []
        self._latest: Json = {}
        self._inflate: Callable[[bytes], bytes] = bytes

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = {name.lower(): value for name, value in message.get("headers", ())}
            self.status, self._start = message["status"], message
            self.is_stream = b"text/event-stream" in headers.get(b"content-type", b"")
            if headers.get(b"content-encoding") in (b"gzip", b"deflate"):  # though it was not asked
                self._inflate = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress
                kept = [each for each in message["headers"] if each[0] != b"content-encoding"]
                self._start = {**message, "headers": kept}
            if self.is_stream or self._inflate is not bytes:
                self._set_length(None)
            return
        self.body += self._inflate(message.get("body", b""))
        if not self.is_stream and self.body.startswith(b"data:"):  # under another content type
            self.is_stream = True
            self._set_length(None)
        self.is_complete = not message.get("more_body")
        if self.is_stream:
            await self._read_events()
        elif self.is_complete:
            self._waiting.append(self._read(bytes(self.body), bytes(self.body), "message"))

    @property
    def is_held(self) -> bool:
        """Whether another reply could still take the place of this one."""
        return not self.has_sent and not any(each.calls_tools for each in self.choices.values())

    @property
    def error(self) -> bytes:
        """What the server sent in place of an answer."""
        return b"" if self.choices else b"".join(each.raw for each in self._waiting)

    def add_usage(self, earlier: "Reply") -> None:
        """Count the tokens of an earlier call too, since the client pays for both."""
        for event in self._waiting:
            if event.data and event.data is self._latest:
                _add_counts(event.data.get("usage"), earlier._latest.get("usage"))
                event.changed = True

    def append(self, index: int, text: str) -> None:
        """Add `text` to the end of an answer."""
        for event, message in reversed([*self._messages(index)]):
            _set_text(message, text_of(message) + text)
            event.changed = True
            return
        # The stream broke off, so none of this answer's chunks is waiting.
        self._insert([{"index": index, "delta": {"content": text}, "finish_reason": None}])

    def replace(self, index: int, text: str) -> None:
        """Replace what has not been sent of an answer."""
        for at, (event, message) in enumerate(self._messages(index)):
            _set_text(message, "" if at else text)
            event.changed = True

    def shorten(self, length: int) -> bool:
        """Cut the only answer to `length` characters. Return False if it is too late for that."""
        text = self.choices[0].text
        sent = len(text) - sum(len(text_of(message)) for _, message in self._messages(0))
        if sent > length or len(text) - length > LONGEST_CONCLUSION:
            return False
        self.replace(0, text[sent:length])
        return True

    async def deliver(self, result: Json | None = None) -> None:
        """Send the rest of the reply, with `result` as the key `sqa` of its last chunk."""
        if result:
            last = next((each for each in reversed(self._waiting) if each.data), None)
            last = last or self._insert([{"index": 0, "delta": {}, "finish_reason": None}])
            last.data, last.changed = {**(last.data or {}), "sqa": result}, True
        body = b"".join(map(self._encode, self._waiting))
        if not self.is_stream and result:
            self._set_length(len(body))
        if self._client and self._start:
            # A reply that broke off is left unfinished, so that the client notices.
            await self._client.write(self._start, body, more=not self.is_complete)

    async def _read_events(self) -> None:
        ready, at = [], 0
        ends = [each.end() for each in _EVENT_END.finditer(self.body)]
        if self.is_complete and self.body[max(ends, default=0) :].strip():
            self.body += b"\n\n"  # the last event was not ended
            ends.append(len(self.body))
        for end in ends:
            raw, at = bytes(self.body[at:end]), end
            data = b"\n".join(_DATA.findall(raw))
            event = self._read(raw, data, "delta")
            if self._hold and not self.is_held:
                self._hold, earlier, self._waiting = False, self._waiting, []
                ready += earlier
            if self._labels and not self._follows_label():
                ready, self._waiting = [*ready, *self._waiting], []
            waits = self._hold or self._labelled_at or (data and self._is_ending(event))
            (self._waiting if waits else ready).append(event)
        del self.body[:at]
        if self._client and ready:
            self.has_sent = True
            await self._client.write(self._start, b"".join(map(self._encode, ready)))
        elif self._client and self._hold:
            await self._client.keep_alive(self._start)

    def _follows_label(self) -> bool:
        """Note where a label ends. Return False when what follows it can be kept back no longer."""
        answer = self.choices.get(0) or Choice()
        if not self._labelled_at:
            recent = "".join(answer.parts[-60:])
            self._labelled_at = len(answer.text) if any(n in recent for n in self._labels) else 0
        elif answer.calls_tools or len(answer.text) - self._labelled_at > LONGEST_CONCLUSION:
            self._labels, self._labelled_at = (), 0
            return False
        return True

    def _is_ending(self, event: _Event) -> bool:
        """Return whether an event finishes an answer or follows that: usage, an error, [DONE]."""
        if event.data is None:
            return True
        if not (choices := event.data["choices"]):
            return bool(self.choices)  # Azure also begins with such a chunk
        ended = {index for each in self._waiting for index, _ in _choices(each.data)}
        return any(c.get("finish_reason") or c.get("index", 0) in ended for c in choices)

    def _read(self, raw: bytes, data: bytes, key: str) -> _Event:
        event = _Event(raw, _parse(data) if self.status == 200 else None)
        self._latest = event.data or self._latest
        for index, choice in _choices(event.data):
            if not isinstance(message := choice.get(key), dict):
                message = choice[key] = {}
            answer = self.choices.get(index) or self.choices.setdefault(index, Choice())
            answer.calls_tools |= bool(message.get("tool_calls") or message.get("function_call"))
            ends_empty = (
                self.lead and not answer.parts and (key != "delta" or choice.get("finish_reason"))
            )
            if (text := text_of(message)) or ends_empty:
                # llama.cpp repeats the text that it continues, and vLLM does not.
                if self.lead and not answer.parts and not text.lstrip().startswith(self.lead):
                    _set_text(message, text := self.lead + text)
                    event.changed = True
                answer.parts.append(text)
        return event

    def _messages(self, index: int) -> Iterator[tuple[_Event, Json]]:
        for event in self._waiting:
            for at, choice in _choices(event.data):
                if at == index:
                    yield event, choice["delta" if self.is_stream else "message"]

    def _insert(self, choices: list[Json]) -> _Event:
        shared = {key: value for key, value in self._latest.items() if key != "usage"}
        self._waiting.insert(0, _Event(b"", shared | {"choices": choices}, changed=True))
        return self._waiting[0]

    def _encode(self, event: _Event) -> bytes:
        if not event.changed:
            return event.raw
        return b"data: %b\n\n" % encode(event.data) if self.is_stream else encode(event.data)

    def _set_length(self, length: int | None) -> None:
        headers = [each for each in self._start["headers"] if each[0].lower() not in _OF_THE_BODY]
        if length is not None:
            headers.append((b"content-length", b"%d" % length))
        self._start = {**self._start, "headers": headers}


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _parse(data: bytes) -> Json | None:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return None
    choices = value.get("choices") if isinstance(value, dict) else None
    return value if isinstance(choices, list) and all(type(c) is dict for c in choices) else None


def _choices(data: Json | None) -> Iterator[tuple[int, Json]]:
    for at, choice in enumerate(data["choices"] if data else ()):
        index = choice.get("index")
        yield index if isinstance(index, int) else at, choice


def _set_text(message: Json, text: str) -> None:
    """Set a message's text. Of a list of parts, those that are not text stay."""
    if isinstance(parts := message.get("content"), list):
        others = [each for each in parts if not (isinstance(each, dict) and "text" in each)]
        message["content"] = [*others, {"type": "text", "text": text}]
    else:
        message["content"] = text


def _add_counts(usage: Any, more: Any) -> None:
    if isinstance(usage, dict) and isinstance(more, Mapping):
        for key, value in usage.items():
            if type(value) in (int, float) and type(more.get(key)) in (int, float):
                usage[key] += more[key]
            _add_counts(value, more.get(key))
