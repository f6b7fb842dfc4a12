"""Exchange JSON with one server: classify its errors, retry, and slow down when it asks.

The `openai` client's own retries are off, because they decide by the HTTP status alone. They would
repeat a call after an empty quota (429) or a prompt that is too long (500), and would wait out the
whole timeout on every try.
"""

import asyncio
import json
import logging
import math
import random
import re
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import aiohttp
import openai

from rcd_io.text import read_packaged
from sqa_prompts.endpoints.access import Credentials, read_address
from sqa_prompts.endpoints.endpoint import EndpointError, EndpointSpec

CHAT = "/chat/completions"
FIRST_BACKOFF = 0.25  # seconds
_MAX_BACKOFF = 8.0
_MAX_RETRY_AFTER = 600.0  # a longer wait means a daily quota, not a rate limit
_MAX_TIMEOUTS = 2  # of one call, whatever `retries` allows, since each takes the whole timeout
_MAX_MESSAGE = 100_000  # characters; the plugin's probe lists all stores in one error message
_NOT_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
_RETRIED = ("rate_limit", "transient", "timeout", "unreachable")
_OUTAGES = ("transient", "timeout", "unreachable", "denied")
# "Please retry in 34.07s", "try again in 1m20s", "retry after 6 seconds", "retryDelay": "34s"
_STATED_WAIT = re.compile(
    r'(?:(?:retry|try again) (?:in|after) |"retryDelay": ?")((?:[\d.]+ ?[a-z]+ ?){1,3})', re.I
)
_DURATION = re.compile(r"(\d+(?:\.\d+)?) ?(ms|milli|[smh])", re.I)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}

Kind = Literal[
    "rate_limit",
    "transient",
    "timeout",
    "unreachable",
    "quota",
    "filtered",
    "too_long",
    "denied",  # the key, the address or the model is wrong
    "refused",  # the body is wrong
]

log = logging.getLogger(__name__)


class Fault(Exception):
    """The failure of one call. `param` is the field that the server blames."""

    def __init__(
        self, kind: Kind, message: str, *, status: int = 0, param: str = "", wait: float = 0
    ) -> None:
        super().__init__(f"HTTP {status}: {message[:400]}" if status else message)
        self.kind, self.message, self.status = kind, message, status
        self.param, self.wait = param, wait

    def unsupported(self, fields: Iterable[str]) -> str | None:
        """Return the one of `fields` that the server says it does not support, if any."""
        complaint = _find_wording("unsupported", self.message)
        if not complaint or self.kind not in ("refused", "denied"):
            return None
        if self.param in fields:
            return self.param
        # Take the nearest, because the message may also recommend or repeat other fields.
        aliases = read_packaged(__file__, "errors.yaml")["aliases"]
        mentions = [
            (abs(found.start() - complaint.start()), name)
            for name in fields
            for found in re.finditer(
                rf"\b(?:{aliases.get(name, name)})\b", self.message, re.IGNORECASE
            )
        ]
        return min(mentions)[1] if mentions else None


class Connection:
    def __init__(self, spec: EndpointSpec, concurrency: int) -> None:
        self.address = read_address(spec)
        self._credentials = Credentials(spec, self.address)
        self._retries, self._timeout = spec.retries, spec.timeout
        self._throttle = Throttle(concurrency)
        self._reached = self._warned = False
        self.outages = 0  # failed chat calls after which the server may have other settings
        self._client = openai.AsyncOpenAI(
            base_url=self.address.base,
            default_query=self.address.query,
            api_key="unused",  # each request sets its own header
            max_retries=0,
            timeout=openai.Timeout(spec.timeout, connect=min(spec.timeout, 10)),
            # aiohttp needs a third less time for a call than the default transport.
            # A redirect would carry Azure's key header to another host.
            http_client=openai.DefaultAioHttpClient(follow_redirects=False),
        )

    async def send(
        self, path: str, body: dict[str, Any] | None = None, retries: int | None = None
    ) -> dict[str, Any]:
        """GET `path`, or POST `body` to it. `retries` lowers the usual number.

        Raise a Fault if this call fails, or an EndpointError if all calls would.
        """
        attempt = timeouts = 0
        while True:
            try:
                async with self._throttle.slot():
                    return await self._send_once(path, body)
            except Fault as fault:
                timeouts += fault.kind == "timeout"
                self.outages += path == CHAT and fault.kind in _OUTAGES
                is_last = attempt in (self._retries, retries) or timeouts == _MAX_TIMEOUTS
                self._raise_unless_retried(fault, is_last)
                backoff = min(FIRST_BACKOFF * 2**attempt, _MAX_BACKOFF)
                await asyncio.sleep(fault.wait or backoff * random.uniform(0.5, 1))
                attempt += 1

    def fatal(self, fault: Fault) -> EndpointError:
        """Return the error that stops all calls because of `fault`, with advice."""
        advice = {401: self._credentials.advice, 404: "check the base URL and the model's name"}
        if 300 <= fault.status < 400:
            advice[fault.status] = "redirects are not followed, so give the final address"
        elif _find_wording("bad_key", fault.message):
            advice[fault.status] = self._credentials.advice
        hint = f"; {advice[fault.status]}" if fault.status in advice else ""
        return EndpointError(f"{self.address.base}: {fault}{hint}")

    async def close(self) -> None:
        await self._client.close()

    def _raise_unless_retried(self, fault: Fault, is_last: bool) -> None:
        where = self.address.base
        if fault.kind == "quota":
            raise EndpointError(f"the quota at {where} is used up ({fault})")
        if fault.wait > _MAX_RETRY_AFTER:
            raise EndpointError(f"{where} takes no calls for {fault.wait:.0f} seconds ({fault})")
        if fault.kind == "unreachable" and (is_last or not self._reached):
            raise EndpointError(f"cannot connect to {where} ({fault}); is the server running?")
        if is_last or fault.kind not in _RETRIED:
            raise fault
        if fault.kind == "rate_limit" and not self._warned:
            self._warned = True
            log.warning("%s is limiting the rate of calls; slowing down", where)

    async def _send_once(self, path: str, body: dict[str, Any] | None) -> dict[str, Any]:
        options: openai.RequestOptions = {"headers": await self._credentials.headers()}
        redact = self._credentials.redact
        try:
            # Ask for text: the client's typed methods take longer than all the rest of a call.
            if body is None:
                text = await self._client.get(path, cast_to=str, options=options)
            else:
                text = await self._client.post(path, cast_to=str, body=body, options=options)
        except openai.APIStatusError as error:
            self._reached, response = True, error.response
            raise read_fault(error.status_code, redact(response.text), response.headers) from None
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            unreachable = isinstance(cause.__cause__, _NOT_CONNECTED)
            # The transport also reports a dropped connection as a timeout, so look at its cause.
            if isinstance(cause.__cause__, TimeoutError) and not unreachable:
                raise Fault("timeout", f"no reply within {self._timeout:g} seconds") from None
            message = redact(str(cause) or str(error))
            raise Fault("unreachable" if unreachable else "transient", message) from None
        self._reached = True
        if (value := _json_object(text)) is None:
            # Part of an object was cut off on the way. Any other text is from another service.
            kind: Kind = "transient" if text.lstrip()[:1] in ("{", "") else "denied"
            raise Fault(kind, f"the reply is not JSON: {redact(text)[:80]!r}")
        if value.get("error"):
            # A gateway that has already sent 200 reports a failure in the body.
            code = value["error"].get("code") if isinstance(value["error"], dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 502
            raise read_fault(status, redact(text), {})
        return value


class Throttle:
    """Limits the calls in flight.

    A rate limit pauses all calls and halves the limit. Each success raises it by one again.
    """

    def __init__(self, ceiling: int) -> None:
        self._ceiling = self._limit = ceiling
        self._in_flight = 0
        self._resume_at = self._halved_at = 0.0
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        while (pause := self._resume_at - time.monotonic()) > 0 or self._in_flight >= self._limit:
            if pause > 0:
                await asyncio.sleep(pause)
            else:
                self._freed.clear()
                await self._freed.wait()
        self._in_flight += 1
        began = time.monotonic()
        try:
            yield
            self._limit = min(self._limit + 1, self._ceiling)
        except Fault as fault:
            # A longer wait fails its call. Later calls must find out for themselves, and not hang.
            if fault.kind == "rate_limit" and fault.wait <= _MAX_RETRY_AFTER:
                self._resume_at = max(self._resume_at, time.monotonic() + fault.wait)
                if began > self._halved_at:  # calls that were sent together halve it only once
                    self._limit, self._halved_at = max(self._limit // 2, 1), time.monotonic()
            raise
        finally:
            self._in_flight -= 1
            self._freed.set()


def read_fault(status: int, text: str, headers: Mapping[str, str]) -> Fault:
    """Classify an error response. Its words come first, since servers use the statuses loosely."""
    body = _json_object(text) or {}
    error = body.get("error", body)
    error = error if isinstance(error, dict) else {"message": error}
    message = error.get("message") or error.get("detail") or text or "no reason given"
    message = " ".join(str(message)[:_MAX_MESSAGE].split())
    details = str(error.get("details"))[:_MAX_MESSAGE] if status == 429 else ""  # Gemini's quota
    kind = _kind(status, f"{error.get('code')} {error.get('type')} {message} {details}")
    param = str(error.get("param") or "")
    wait = _retry_after(headers) or (_stated_wait(text) if kind in _RETRIED else 0)
    return Fault(kind, message, status=status, param=param, wait=wait)


def _kind(status: int, words: str) -> Kind:
    for kind in ("quota", "filtered", "rate_limit", "too_long"):
        # A limit on tokens a minute is worded much like one on the tokens of a prompt.
        if _find_wording(kind, words) and not (kind == "too_long" and _is_rate(status, words)):
            return kind
    if status in (408, 409) or (status >= 500 and status != 501):
        return "transient"
    if status in (401, 403, 404, 405, 501) or status < 400 or _find_wording("bad_key", words):
        return "denied"
    by_status: dict[int, Kind] = {402: "quota", 413: "too_long", 429: "rate_limit"}
    return by_status.get(status, "refused")


def _is_rate(status: int, words: str) -> bool:
    return status == 429 and "request too large" not in words.lower()


def _find_wording(kind: str, text: str) -> re.Match[str] | None:
    return re.search("|".join(read_packaged(__file__, "errors.yaml")[kind]), text, re.IGNORECASE)


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(value, list) and len(value) == 1:  # Gemini puts an error in a list
        value = value[0]
    return value if isinstance(value, dict) else None


def _retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds to wait, from Azure's milliseconds or from either form of Retry-After."""
    after = headers.get("retry-after", "")
    for read in (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(after),
        lambda: parsedate_to_datetime(after).timestamp() - time.time(),
    ):
        with suppress(ValueError):
            if math.isfinite(seconds := read()):
                return max(seconds, 0)
    return 0


def _stated_wait(text: str) -> float:
    """Return the seconds to wait that an error gives in its body. Gemini sends no header."""
    stated = _STATED_WAIT.search(text[:_MAX_MESSAGE])
    parts = _DURATION.findall(stated[1]) if stated else []
    return sum(float(number) * _SECONDS[unit.lower()] for number, unit in parts)
