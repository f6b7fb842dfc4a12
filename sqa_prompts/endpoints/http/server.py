"""An OpenAI-compatible server as an Endpoint."""

import logging
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.endpoints.endpoint import Endpoint, EndpointError, Tag, TokenCount
from sqa_prompts.endpoints.http.address import read_address
from sqa_prompts.endpoints.http.background import Background
from sqa_prompts.endpoints.http.completion import read_completion
from sqa_prompts.endpoints.http.connection import Connection
from sqa_prompts.endpoints.http.dialect import LINE_ENGINES, Dialect
from sqa_prompts.endpoints.http.discovery import Plugin, find_plugin, find_served, stopped
from sqa_prompts.endpoints.http.fault import Fault
from sqa_prompts.endpoints.http.lengths import Lengths
from sqa_prompts.endpoints.reply import Reply
from sqa_prompts.endpoints.request import Request
from sqa_prompts.endpoints.review import review
from sqa_prompts.endpoints.spec import EndpointSpec
from sqa_prompts.prompts import Message

DEFAULT_CONCURRENCY = 16

log = logging.getLogger(__name__)


class Server(Endpoint):
    def __init__(self, spec: EndpointSpec) -> None:
        self.concurrency = spec.concurrency or DEFAULT_CONCURRENCY
        self._connection = Connection(spec, read_address(spec), self.concurrency)
        self._background = Background()
        try:
            self._served = self._background.run(find_served(self._connection, spec))
        except BaseException:
            self.close()
            raise
        self.engine, self.model = self._served.engine, self._served.model
        self._dialect = Dialect(self.engine)
        self._lengths = Lengths(self._connection, self._served)
        self._warned: set[str] = set()

    @property
    def identity(self) -> dict[str, str]:
        base_url, weights = self._connection.address.base, self._served.weights
        return {
            "engine": self.engine,
            "base_url": base_url,
            "model": self.model,
            "weights": weights,
        }

    @property
    def enforces_lines(self) -> bool:
        return self.engine in LINE_ENGINES

    @cached_property
    def can_guard(self) -> bool:
        if self.engine in ("azure", "llama.cpp", "ollama"):  # "openai" may be a gateway to vLLM
            return False
        try:
            return self._plugin is not None and self._plugin.guards
        except EndpointError:
            # Some servers fail on the probe alone. If all calls fail, the next one says why.
            return False

    def check(self, request: Request) -> None:
        base = self._connection.address.base
        if request.guard is not None and not self.can_guard:
            raise InputError(
                f"{base} does not have the rcd plugin, so it cannot guard; start vLLM as "
                "`vllm serve MODEL --logits-processor rcd`"
            )
        if request.store is None:
            return
        if self._plugin is None:
            raise InputError(
                f"{base} does not have the rcd plugin, so it cannot apply a store; start vLLM as "
                f"`RCD_STORES=NAME=PATH vllm serve MODEL --logits-processor rcd`"
            )
        if request.store not in self._plugin.stores:
            names = ", ".join(self._plugin.stores) or "none"
            raise InputError(f"{base} has no store named {request.store!r}; it has: {names}")

    def store_identity(self, store: str) -> str:
        return (self._plugin.stores if self._plugin else {})[store]

    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        return self._background.run(self._lengths.count(messages))

    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        jobs = ((tag, self._checked_call(request)) for tag, request in calls)
        return self._background.as_finished(jobs, self.concurrency)

    def close(self) -> None:
        if not self._background.closed:
            self._background.close(self._connection.close())

    @cached_property
    def _plugin(self) -> Plugin | None:
        return self._background.run(find_plugin(self._connection, self.model))

    def _checked_call(self, request: Request) -> Coroutine[Any, Any, Reply]:
        self.check(request)
        return self._call(request)

    async def _call(self, request: Request) -> Reply:
        settings, notes = self._dialect.settings(request)
        body = {"model": self.model, "messages": list(request.messages), **settings}
        try:
            reply = read_completion(
                await self._connection.send("/chat/completions", body), request.choices
            )
        except Fault as fault:
            if self._dialect.learn(fault, settings):
                return await self._call(request)
            reply = self._reply_to(fault)
        if reply.usage and (why := await self._lengths.truncation(request.messages, reply.usage)):
            reply = replace(reply, status="too_long", text="", logprobs=None, error=why)
        if reply.status == "ok" and "logprobs" in settings and reply.logprobs is None:
            notes.append("the endpoint returned no logprobs")
        for note in set(notes) - self._warned:
            self._warned.add(note)
            log.warning(note)
        return review(replace(reply, sent=settings, notes=tuple(notes)), request)

    def _reply_to(self, fault: Fault) -> Reply:
        if fault.kind == "denied":
            raise stopped(self._connection, fault)
        if fault.kind == "refused" and ("rcd_" in fault.message or "vllm_xargs" in fault.message):
            raise EndpointError(f"the server refused the plugin's settings ({fault})")
        if fault.kind == "filtered" or fault.kind == "too_long":
            return Reply(fault.kind, error=str(fault))
        return Reply("failed", error=str(fault))
