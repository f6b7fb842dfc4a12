"""An OpenAI-compatible server as an `Endpoint`.

The kind of server is read from its list of models. The fields that it does not support are learnt
from its errors, and never guessed from a model's name.
"""

import logging
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.endpoints.completion import read_completion
from sqa_prompts.endpoints.connection import CHAT, Connection, Fault
from sqa_prompts.endpoints.endpoint import (
    GUARD_MISSED,
    TOP_LOGPROBS,
    Endpoint,
    EndpointError,
    EndpointSpec,
    Reply,
    Request,
    Tag,
    TokenCount,
    review,
    thinking_switch,
)
from sqa_prompts.endpoints.event_loop import SharedLoop
from sqa_prompts.endpoints.probes import Plugin, Probes
from sqa_prompts.prompts import Constraint, Message

_DEFAULT_CONCURRENCY = 16
_ENGINE_BY_OWNER = {"vllm": "vllm", "llamacpp": "llama.cpp", "library": "ollama"}
_GRAMMAR_ENGINES = ("vllm", "llama.cpp")  # they also tokenise, and take chat template options
_PLUGIN_ENGINES = ("vllm", "openai")  # "openai" may be a gateway to vLLM
_BYTES_PER_TOKEN, _TOKENS_PER_MESSAGE = 4, 7  # for estimates
# The fields that may be left out, and the effect of that. A store or a guard is never left out.
_OPTIONAL = {
    "temperature": "the model's own is used",
    "seed": "sampling cannot be repeated",
    "logprobs": "there are none",
    "top_logprobs": "a choice comes without its probability",
    "chat_template_kwargs": "the model may think before it answers",
    "reasoning_effort": "the model may think before it answers",
    "skip_special_tokens": "thinking between special tokens cannot be told from the answer",
    "max_tokens": "max_completion_tokens is sent instead",
    "max_completion_tokens": "the length is not limited",
    "structured_outputs": "the format is not enforced",
    "grammar": "the format is not enforced",
    "response_format": "the format is not enforced",
}
_THINKS_FIRST = "the model thinks before it answers, so the format is not enforced"

log = logging.getLogger(__name__)


class Server(Endpoint):
    def __init__(self, spec: EndpointSpec) -> None:
        self.concurrency = spec.concurrency or _DEFAULT_CONCURRENCY
        self._connection = Connection(spec, self.concurrency)
        self._base = self._connection.address.base
        self._loop = SharedLoop()
        try:
            self.engine, self.model, self._weights = self._identify(spec)
        except BaseException:
            self.close()
            raise
        self._unsupported: set[str] = set()  # fields of the body
        self._warned: set[str] = set()
        self._tokenises = self.engine in _GRAMMAR_ENGINES
        self._probes = Probes(self._connection, self.engine, self.model)
        # The (thinking, guarded) settings with which a constraint leaves no room for thinking.
        self._thinks_first: set[tuple[bool | None, bool]] = set()

    @property
    def identity(self) -> dict[str, str]:
        return {
            "engine": self.engine,
            "base_url": self._base,
            "model": self.model,
            "weights": self._weights,
        }

    @property
    def enforces_lines(self) -> bool:
        return self.engine in _GRAMMAR_ENGINES

    @property
    def can_guard(self) -> bool:
        if self.engine not in _PLUGIN_ENGINES:
            return False
        try:
            plugin = (self._probes.fresh() or self._loop.run(self._probes.plugin())).plugin
        except EndpointError:  # if all calls fail, the next one says why
            return False
        return plugin is not None and plugin.guards

    def check(self, request: Request) -> None:
        if request.xargs and (problem := self._lacks(self._plugin(), request)):
            raise InputError(problem)

    def store_identity(self, store: str) -> str:
        return (plugin.stores if (plugin := self._plugin()) else {})[store]

    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        if self._tokenises:
            try:
                return TokenCount(self._loop.run(self._probes.count_tokens(messages)), exact=True)
            except Fault as fault:
                # A proxy may forward only /v1.
                self._tokenises = fault.kind not in ("denied", "refused")
            except KeyError:
                self._tokenises = False
        size = sum(len(message["content"].encode()) for message in messages)
        estimate = size // _BYTES_PER_TOKEN + _TOKENS_PER_MESSAGE * len(messages)
        return TokenCount(estimate, exact=False)

    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        def jobs() -> Iterator[tuple[Tag, Coroutine[Any, Any, Reply]]]:
            for tag, request in calls:
                self.check(request)
                yield tag, self._call(request)

        return self._loop.as_finished(jobs(), self.concurrency)

    def close(self) -> None:
        if not self._loop.closed:
            self._loop.close(self._connection.close())

    # One chat completion.

    async def _call(self, request: Request) -> Reply:
        """Make the call. If its constraint clashes with the model's thinking, leave that out."""
        kind = request.thinking, request.guard is not None
        if request.constraint is None:
            return await self._complete(request)
        reply = None
        if kind not in self._thinks_first:
            reply = await self._complete(request)
            if not await self._may_have_clashed(request, reply):
                return reply
        free = await self._complete(replace(request, constraint=None))
        if free.status == "ok" and free.thought:
            self._thinks_first.add(kind)
        elif free.status == "ok" and reply:  # thinking was not the cause
            return reply
        self._warn([_THINKS_FIRST])
        return replace(free, notes=(*free.notes, _THINKS_FIRST))

    async def _may_have_clashed(self, request: Request, reply: Reply) -> bool:
        """Return whether a constrained reply was written, or guarded, as if it were thinking.

        A server may apply a grammar from the first token on, even if the chat template has opened
        thinking. The answer then counts as thinking, and the guard waits for its end in vain.
        """
        if reply.status == "failed":
            return bool(reply.thought) and "response_format" not in reply.sent
        if reply.status != "ok" or request.guard is None:
            return False
        if reply.thought:
            return GUARD_MISSED in reply.notes
        opening = await self._probes.opening(reply.sent.get("chat_template_kwargs"))
        return bool(opening) or (opening is None and GUARD_MISSED in reply.notes)

    async def _complete(self, request: Request) -> Reply:
        wanted = self._settings(request)
        settings = {name: value for name, value in wanted.items() if name not in self._unsupported}
        notes = [
            f"the endpoint refused {n}, so {_OPTIONAL[n]}" for n in wanted if n not in settings
        ]
        body = {"model": self.model, "messages": list(request.messages), **settings}
        opening = await self._probes.opening(settings.get("chat_template_kwargs"))
        outages = self._connection.outages
        try:
            completion = await self._connection.send(CHAT, body)
            reply = read_completion(completion, request, opening, self.engine)
        except Fault as fault:
            if name := fault.unsupported([name for name in settings if name in _OPTIONAL]):
                self._unsupported.add(name)
                return await self._complete(request)
            reply = self._failed_reply(fault)
        if why := await self._probes.truncation(request.messages, reply):
            reply = Reply("too_long", usage=reply.usage, error=why, served_by=reply.served_by)
        # The server may have been restarted meanwhile. Without the plugin, it ignores `vllm_xargs`.
        if request.xargs and reply.usage and outages != self._connection.outages:
            probed = self._probes.fresh() or await self._probes.plugin()
            if problem := self._lacks(probed.plugin, request):
                reply = Reply("failed", error=str(probed.failure or problem))
        if reply.status == "ok" and "logprobs" in settings and reply.logprobs is None:
            notes.append("the endpoint returned no logprobs")
        self._warn(notes)
        reply = review(replace(reply, sent=settings, notes=tuple(notes)), request)
        if GUARD_MISSED in reply.notes:
            self._probes.forget_plugin()
        return reply

    def _warn(self, notes: Iterable[str]) -> None:
        for note in set(notes) - self._warned:
            self._warned.add(note)
            log.warning(note)

    def _settings(self, request: Request) -> dict[str, Any]:
        """Return the fields of the body, other than the model and the messages."""
        # Only vLLM guards, whatever a proxy calls itself. A guard cannot act under a JSON schema.
        engine = "vllm" if request.guard is not None else self.engine
        fields: dict[str, Any] = {
            "temperature": request.temperature,
            "seed": request.seed,
            "logprobs": request.logprobs or bool(request.choices) or None,
            "top_logprobs": request.choices and (5 if engine == "azure" else TOP_LOGPROBS),
            "max_tokens": request.max_tokens,
            "vllm_xargs": request.xargs or None,
        }
        if engine in _GRAMMAR_ENGINES:
            fields["chat_template_kwargs"] = thinking_switch(request.thinking) or None
        if engine == "vllm":  # some models' marks of thinking are special tokens
            fields["skip_special_tokens"] = False
        if engine == "ollama" and request.thinking is False:
            fields["reasoning_effort"] = "none"
        if "logprobs" in self._unsupported:
            del fields["top_logprobs"]
        if "max_tokens" in self._unsupported:
            fields["max_completion_tokens"] = request.max_tokens
        if request.constraint:
            fields |= _constraint_field(request.constraint, engine)
        return {name: value for name, value in fields.items() if value is not None}

    def _failed_reply(self, fault: Fault) -> Reply:
        if fault.kind == "denied":
            raise self._connection.fatal(fault)
        if fault.kind == "refused" and ("rcd_" in fault.message or "vllm_xargs" in fault.message):
            self._probes.forget_plugin()
            if "rcd_guard" in fault.message:  # the rules differ from call to call
                return Reply("failed", error=f"the server refused the guard ({fault})")
            raise EndpointError(f"the server refused the plugin's settings ({fault})")
        if fault.kind == "filtered" or fault.kind == "too_long":
            return Reply(fault.kind, error=str(fault))
        return Reply("failed", error=str(fault))

    # Questions about the server itself.

    def _plugin(self) -> Plugin | None:
        """Return what the server's plugin offers. Raise EndpointError if the server cannot say."""
        if self.engine not in _PLUGIN_ENGINES:
            return None
        if not (probed := self._probes.fresh()) or probed.failure:
            probed = self._loop.run(self._probes.plugin())
        if probed.failure:
            raise self._connection.fatal(probed.failure)
        return probed.plugin

    def _lacks(self, plugin: Plugin | None, request: Request) -> str | None:
        """Return a message if `plugin` cannot apply the request's guard or store."""
        if request.guard is not None and plugin is None:
            return (
                f"{self._base} does not have the rcd plugin, so it cannot guard; start vLLM as "
                "`vllm serve MODEL --logits-processor rcd`"
            )
        if plugin is None:
            return (
                f"{self._base} does not have the rcd plugin, so it cannot apply a store; start "
                "vLLM as `RCD_STORES=NAME=PATH vllm serve MODEL --logits-processor rcd`"
            )
        if request.guard is not None and not plugin.guards:
            return f"the rcd plugin at {self._base} cannot guard with this model's tokenizer"
        if request.store is not None and request.store not in plugin.stores:
            names = ", ".join(plugin.stores) or "none"
            return f"{self._base} has no store named {request.store!r}; it has: {names}"
        return None

    def _identify(self, spec: EndpointSpec) -> tuple[str, str, str]:
        """Return the engine, the model's name, and what the server tells about its weights."""
        if self._connection.address.azure:
            deployment = self._connection.address.deployment
            if deployment and spec.model not in (None, deployment):
                log.warning("the address names the deployment %s, which is used", deployment)
            if name := deployment or spec.model:
                return "azure", name, ""
            raise EndpointError("on Azure, give the deployment's name as the model")
        cards = self._model_cards(spec)
        owners = [_ENGINE_BY_OWNER.get(str(card.get("owned_by"))) for card in cards.values()]
        engine = next(filter(None, owners), "openai") if spec.engine == "auto" else spec.engine
        model = _choose_model(spec.model, list(cards), engine, self._base)
        # Only Ollama's `created` changes with the weights. Other servers put the time there.
        key = {"llama.cpp": "meta", "ollama": "created"}.get(engine, "root")
        weights = cards.get(model, {}).get(key) or ""
        if isinstance(weights, dict):
            weights = f"{weights.get('n_params')} parameters in {weights.get('size')} bytes"
        return engine, model, str(weights)

    def _model_cards(self, spec: EndpointSpec) -> dict[str, dict[str, Any]]:
        try:
            cards = self._loop.run(self._connection.send("/models")).get("data")
        except Fault as fault:
            # Some gateways and restricted keys allow chat, but do not list models.
            if spec.model and fault.kind in ("denied", "refused"):
                return {}
            raise self._connection.fatal(fault) from None
        cards = cards if isinstance(cards, list) else []
        return {str(card["id"]): card for card in cards if isinstance(card, dict) and "id" in card}


def _choose_model(wanted: str | None, names: list[str], engine: str, base: str) -> str:
    listing = ", ".join(names[:10]) + (", …" if len(names) > 10 else "") or "no models"
    if wanted is None:
        if len(names) != 1:
            raise EndpointError(f"name a model (--model); {base} lists {listing}")
        return names[0]
    if wanted in names or not names or engine == "openai":
        return wanted
    if engine == "ollama" and f"{wanted}:latest" in names:
        return f"{wanted}:latest"
    if engine == "llama.cpp" and len(names) == 1:
        log.warning("llama.cpp answers with %s, whatever model is named", listing)
        return names[0]
    raise EndpointError(f"{base} has no model {wanted!r}; it lists {listing}")


def _constraint_field(constraint: Constraint, engine: str) -> dict[str, Any]:
    if engine == "vllm":
        return {"structured_outputs": {"regex": constraint.regex}}
    if engine == "llama.cpp":
        return {"grammar": constraint.grammar}
    schema = constraint.schema(bounded=engine == "ollama")  # OpenAI refuses maxLength
    described = {"name": "response", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": described}}
