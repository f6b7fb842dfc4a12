"""JSON to and from one server, with retries."""

import asyncio
import json
import logging
import random
from typing import Any

import aiohttp
import openai

from sqa_prompts.endpoints.endpoint import EndpointError
from sqa_prompts.endpoints.http.address import Address
from sqa_prompts.endpoints.http.credentials import Credentials
from sqa_prompts.endpoints.http.fault import Fault, Kind, read_fault
from sqa_prompts.endpoints.http.throttle import Throttle
from sqa_prompts.endpoints.spec import EndpointSpec

FIRST_BACKOFF, LONGEST_BACKOFF = 0.25, 8.0
LONGEST_RETRY_AFTER = 600.0  # beyond this it is a daily quota, not a rate
MOST_TIMEOUTS = 2  # of one call, whatever `retries` allows: each takes the whole timeout
_NOT_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)

log = logging.getLogger(__name__)


class Connection:
    def __init__(self, spec: EndpointSpec, address: Address, concurrency: int) -> None:
        self.address = address
        self.credentials = Credentials(spec, address.azure)
        self._retries, self._timeout = spec.retries, spec.timeout
        self._throttle = Throttle(concurrency)
        self._reached = self._slowed = False
        self._client = openai.AsyncOpenAI(
            base_url=address.base,
            default_query=address.query,
            api_key="unused",  # each request carries its own header
            max_retries=0,
            timeout=openai.Timeout(spec.timeout, connect=min(spec.timeout, 10)),
            # A redirect would carry Azure's key header to another host.
            # aiohttp takes a third less time a call than the default transport.
            http_client=openai.DefaultAioHttpClient(follow_redirects=False),
        )

    async def send(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """GET, or POST a body. Raises a Fault about this call, or an EndpointError about all."""
        attempt = timeouts = 0
        while True:
            try:
                async with self._throttle.turn():
                    return await self._send_once(path, body)
            except Fault as fault:
                timeouts += fault.kind == "timeout"
                last = attempt == self._retries or timeouts == MOST_TIMEOUTS
                self._raise_unless_retried(fault, last)
                backoff = min(FIRST_BACKOFF * 2**attempt, LONGEST_BACKOFF)
                await asyncio.sleep(fault.wait or backoff * random.uniform(0.5, 1))
                attempt += 1

    async def close(self) -> None:
        await self._client.close()

    def _raise_unless_retried(self, fault: Fault, last: bool) -> None:
        where = self.address.base
        if fault.kind == "quota":
            raise EndpointError(f"the quota at {where} is used up ({fault})")
        if fault.wait > LONGEST_RETRY_AFTER:
            raise EndpointError(f"{where} takes no calls for {fault.wait:.0f} seconds ({fault})")
        if fault.kind == "unreachable" and (last or not self._reached):
            raise EndpointError(f"cannot connect to {where} ({fault}); is the server running?")
        if last or fault.kind not in ("rate_limit", "passing", "timeout", "unreachable"):
            raise fault
        if fault.kind == "rate_limit" and not self._slowed:
            self._slowed = True
            log.warning("%s is limiting the rate of calls; slowing down", where)

    async def _send_once(self, path: str, body: dict[str, Any] | None) -> dict[str, Any]:
        options: openai.RequestOptions = {"headers": await self.credentials.headers()}
        try:
            # Plain text, since the typed methods cost more time a call than all the rest.
            if body is None:
                text = await self._client.get(path, cast_to=str, options=options)
            else:
                text = await self._client.post(path, cast_to=str, body=body, options=options)
        except openai.APIStatusError as error:
            self._reached = True
            text = self.credentials.redact(error.response.text)
            raise read_fault(error.status_code, text, error.response.headers) from None
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            refused = isinstance(cause.__cause__, _NOT_CONNECTED)
            # The transport reports a dropped connection as a timeout too, so ask its cause.
            if isinstance(cause.__cause__, TimeoutError) and not refused:
                raise Fault("timeout", f"no reply within {self._timeout:g} seconds") from None
            message = self.credentials.redact(str(cause) or str(error))
            raise Fault("unreachable" if refused else "passing", message) from None
        self._reached = True
        return self._read(text)

    def _read(self, text: str) -> dict[str, Any]:
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            # Half of an object was cut short on the way; anything else is some other service.
            kind: Kind = "passing" if text.lstrip()[:1] in ("{", "") else "denied"
            raise Fault(kind, f"the reply is not JSON: {self.credentials.redact(text)[:80]!r}")
        if value.get("error"):
            # Gateways that have already sent 200 report a failure in the body.
            code = value["error"].get("code") if isinstance(value["error"], dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 502
            raise read_fault(status, self.credentials.redact(text), {})
        return value
