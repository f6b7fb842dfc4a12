"""JSON to and from one server, with retries."""

import asyncio
import json
import logging
import math
import os
import random
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from itertools import islice
from pathlib import Path
from threading import Lock, get_ident
from typing import Any, Literal, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

import aiohttp
import openai
from openai import Omit

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.endpoints.endpoint import EndpointError
from sqa_prompts.endpoints.spec import EndpointSpec

# A server's address, from whatever was pasted.

AZURE_API_VERSION = "2024-10-21"

_AZURE_HOST = re.compile(r"\.(openai|cognitiveservices|ai)\.azure\.(com|us|cn)$|\.cognitive\.micro")
_OPERATION = re.compile(r"/(chat/completions|completions|responses)$")
_DEPLOYMENT = re.compile(r"(.*/openai/deployments/([^/]+)).*")
_SECRET = re.compile(r"key|token|secret|sig|password|^code$", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    base: str  # `/chat/completions` goes after it
    query: dict[str, str]
    azure: bool = False
    deployment: str | None = None

    @property
    def root(self) -> str:
        """Where a server's own routes, such as `/tokenize`, begin."""
        return self.base.removesuffix("/v1")


def read_address(spec: EndpointSpec) -> Address:
    origin, host, path, query = _split((spec.base_url or "").strip())
    if spec.api_version:
        query["api-version"] = spec.api_version
    azure = spec.engine == "azure" or spec.entra or _AZURE_HOST.search(host)
    if not (azure or "api-version" in query or _DEPLOYMENT.match(path)):
        return Address(origin + (path or "/v1"), query)
    if deployment := _DEPLOYMENT.match(path):
        name = unquote(deployment[2])
        query.setdefault("api-version", AZURE_API_VERSION)
        return Address(origin + deployment[1], query, azure=True, deployment=name)
    if path.endswith(("/openai/v1", "/models")):
        return Address(origin + path, query, azure=True)
    resource = origin + re.sub(r"/(openai|api/projects/[^/]+)$", "", path)
    if "api-version" in query and spec.model:
        return Address(f"{resource}/openai/deployments/{spec.model}", query, azure=True)
    return Address(f"{resource}/openai/v1", {}, azure=True)


def _split(url: str) -> tuple[str, str, str, dict[str, str]]:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", url):
        raise InputError("the base URL is not an http(s) address like http://127.0.0.1:8000/v1")
    query = dict(parse_qsl(parts.query))
    if parts.username or parts.password or any(map(_SECRET.search, query)):
        # Addresses are written into results.
        raise InputError("the base URL holds a credential; put it in an environment variable")
    path = _OPERATION.sub("", parts.path.rstrip("/"))
    return f"{parts.scheme}://{parts.netloc}", parts.hostname or "", path, query


# Keys and Microsoft Entra tokens. They come from the environment and go only into headers.

_ENTRA_SCOPE = "https://cognitiveservices.azure.com/.default"


class Credentials:
    def __init__(self, spec: EndpointSpec, azure: bool) -> None:
        usual = "AZURE_OPENAI_API_KEY" if azure else "OPENAI_API_KEY"
        self.variable = spec.api_key_env or ("AZURE_OPENAI_AD_TOKEN" if spec.entra else usual)
        self._secret = os.environ.get(self.variable, "").strip()
        self._azure_key = azure and not spec.entra
        if not self._secret and (spec.api_key_env or self._azure_key):
            other = "" if spec.api_key_env else ", or sign in with --entra"
            raise EndpointError(f"set the environment variable {self.variable} to the key{other}")
        if not (self._secret.isascii() and self._secret.isprintable()):
            raise EndpointError(f"{self.variable} holds characters that no key has")
        self._fetch_token = _entra_tokens() if spec.entra and not self._secret else None

    async def headers(self) -> dict[str, str | Omit]:
        if self._fetch_token:
            try:
                # Cached by azure-identity, which renews it before it expires.
                self._secret = await asyncio.to_thread(self._fetch_token)
            except Exception as error:
                cause = str(error).partition("\n")[0]
                raise EndpointError(f"could not sign in to Microsoft Entra ID: {cause}") from None
        if self._azure_key:
            return {"api-key": self._secret, "Authorization": Omit()}
        return {"Authorization": f"Bearer {self._secret}" if self._secret else Omit()}

    def redact(self, text: str) -> str:
        """Servers quote keys in their errors. A very short one is a stand-in, such as EMPTY."""
        return text.replace(self._secret, "[key]") if len(self._secret) > 5 else text


def _entra_tokens() -> Callable[[], str]:
    try:
        from azure.identity import DefaultAzureCredential, get_bearer_token_provider
    except ImportError:
        raise EndpointError(
            "signing in with Entra needs `pip install azure-identity`, "
            "or a token in AZURE_OPENAI_AD_TOKEN"
        ) from None
    return get_bearer_token_provider(DefaultAzureCredential(), _ENTRA_SCOPE)


# What a server's error means. The words matter more than the status, which servers vary.

Kind = Literal[
    "quota",
    "filtered",
    "too_long",
    "rate_limit",
    "passing",
    "timeout",
    "unreachable",
    "denied",
    "refused",
]
_MAX_MESSAGE = 100_000  # the plugin's probe lists every store in one


class Fault(Exception):
    def __init__(
        self, kind: Kind, message: str, *, status: int = 0, param: str = "", wait: float = 0
    ) -> None:
        super().__init__(f"HTTP {status}: {message[:400]}" if status else message)
        self.kind, self.message, self.status = kind, message, status
        self.param, self.wait = param, wait

    def unsupported(self, fields: Iterable[str]) -> str | None:
        """Which of the `fields` sent the server says that it does not take."""
        complaint = _wording("unsupported").search(self.message)
        if not complaint or self.kind not in ("refused", "denied"):
            return None
        if self.param in fields:
            return self.param
        # The nearest, since a message may go on to recommend or echo other fields.
        mentions = [
            (abs(found.start() - complaint.start()), name)
            for name in fields
            for found in re.finditer(rf"\b{name}\b", self.message, re.IGNORECASE)
        ]
        return min(mentions)[1] if mentions else None


def read_fault(status: int, text: str, headers: Mapping[str, str]) -> Fault:
    error = _error_object(text)
    message = error.get("message") or error.get("detail") or text or "no reason given"
    message = " ".join(str(message)[:_MAX_MESSAGE].split())
    said = f"{error.get('code')} {error.get('type')} {message}"
    param = str(error.get("param") or "")
    return Fault(_kind(status, said), message, status=status, param=param, wait=_wait(headers))


def _kind(status: int, said: str) -> Kind:
    for kind in ("quota", "filtered", "rate_limit", "too_long"):
        if _wording(kind).search(said):
            return kind
    if status in (408, 409) or (status >= 500 and status != 501):
        return "passing"
    if status in (401, 403, 404, 405, 501) or status < 400:
        return "denied"
    by_status: dict[int, Kind] = {402: "quota", 413: "too_long", 429: "rate_limit"}
    return by_status.get(status, "refused")


def _error_object(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    error = body.get("error", body) if isinstance(body, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


def _wait(headers: Mapping[str, str]) -> float:
    """Seconds, from Azure's milliseconds or either form of Retry-After."""
    after = headers.get("retry-after", "")
    for read in (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(after),
        lambda: parsedate_to_datetime(after).timestamp() - time.time(),
    ):
        try:
            seconds = read()
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    return 0


@cache
def _wording(kind: str) -> re.Pattern[str]:
    patterns = read_yaml(Path(__file__).with_name("errors.yaml"))[kind]
    return re.compile("|".join(patterns), re.IGNORECASE)


# Slowing down when a server asks for it.


class Throttle:
    """A rate limit pauses every call and halves the number in flight; each success adds one."""

    def __init__(self, ceiling: int) -> None:
        self._ceiling = self._limit = ceiling
        self._in_flight = 0
        self._resume_at = self._halved_at = 0.0
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await self._wait_for_room()
        self._in_flight += 1
        began = time.monotonic()
        try:
            yield
            self._limit = min(self._limit + 1, self._ceiling)
        except Fault as fault:
            if fault.kind == "rate_limit":
                self._resume_at = max(self._resume_at, time.monotonic() + fault.wait)
                if began > self._halved_at:  # calls sent together are refused together
                    self._limit, self._halved_at = max(self._limit // 2, 1), time.monotonic()
            raise
        finally:
            self._in_flight -= 1
            self._freed.set()

    async def _wait_for_room(self) -> None:
        while True:
            if (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            elif self._in_flight >= self._limit:
                self._freed.clear()
                await self._freed.wait()
            else:
                return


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


# An event loop of its own, so that callers need none and may have one (Jupyter).
#
# It runs while a caller waits. On a thread beside a busy caller, the two would hand the interpreter
# to and fro at every system call, which costs a fifth of the calls a second.

Tag = TypeVar("Tag")
Result = TypeVar("Result")


class Background:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._turn = Lock()  # one waiting thread runs the loop for all
        self._closer: int | None = None  # the thread that is closing it

    @property
    def closed(self) -> bool:
        return self._loop.is_closed()

    def run(self, job: Coroutine[Any, Any, Result]) -> Result:
        [(_, result)] = self.as_finished([(None, job)], 1)
        return result

    def as_finished(
        self, jobs: Iterable[tuple[Tag, Coroutine[Any, Any, Result]]], width: int
    ) -> Iterator[tuple[Tag, Result]]:
        """Run `width` jobs at once. A job starts only when an earlier result has been taken."""
        jobs = iter(jobs)
        tags: dict[Future[Result], Tag] = {}
        finished: deque[Future[Result]] = deque()

        def finish(future: Future[Result]) -> None:
            finished.append(future)
            self._loop.stop()

        try:
            while True:
                for tag, job in islice(jobs, width - len(tags)):
                    if self._closer not in (None, get_ident()):
                        job.close()
                        raise CancelledError
                    future = asyncio.run_coroutine_threadsafe(job, self._loop)
                    tags[future] = tag
                    future.add_done_callback(finish)
                if not tags:
                    return
                self._wait(lambda: bool(finished))
                future = finished.popleft()
                yield tags.pop(future), future.result()
        except Exception:
            # What has been paid for is handed over before the error.
            for future, tag in tags.items():
                if not future.cancel() and future.exception() is None:
                    yield tag, future.result()
            raise
        finally:
            for future in tags if not self.closed else ():
                future.cancel()

    def close(self, last: Coroutine[Any, Any, None]) -> None:
        """Other threads may be making calls: theirs are cancelled, and they can start no more."""
        self._closer = get_ident()
        self.run(_cancel_others())
        self.run(last)
        self.run(self._loop.shutdown_asyncgens())
        with self._turn:
            self._loop.close()

    def _wait(self, ready: Callable[[], bool]) -> None:
        while not ready():
            if self._turn.acquire(timeout=0.005):
                try:
                    if not ready():
                        self._run_until_a_job_ends()
                finally:
                    self._turn.release()

    def _run_until_a_job_ends(self) -> None:
        if not _has_running_loop():
            self._loop.run_forever()
            return
        with ThreadPoolExecutor(1, "sqa-http") as thread:
            running = thread.submit(self._loop.run_forever)
            try:
                running.result()
            except KeyboardInterrupt:
                self._loop.call_soon_threadsafe(self._loop.stop)
                raise


def _has_running_loop() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop() is not None
    return False


async def _cancel_others() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
