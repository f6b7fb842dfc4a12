"""An OpenAI-compatible server as an `Endpoint`.

The kind of server is read from its list of models. The fields that it does not support are learnt
from its errors, and never guessed from a model's name.
"""

import json
import logging
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from rcd_io.errors import InputError
from sqa_prompts.endpoints.connection import Connection, Fault
from sqa_prompts.endpoints.endpoint import (
    TOP_LOGPROBS,
    Endpoint,
    EndpointError,
    EndpointSpec,
    Reply,
    Request,
    Tag,
    TokenCount,
    Usage,
    choice_probabilities,
    read_finish,
    review,
)
from sqa_prompts.endpoints.event_loop import SharedLoop
from sqa_prompts.prompts import Constraint, Message

_DEFAULT_CONCURRENCY = 16
_ENGINE_BY_OWNER = {"vllm": "vllm", "llamacpp": "llama.cpp", "library": "ollama"}
_GRAMMAR_ENGINES = ("vllm", "llama.cpp")  # they also tokenise, and take chat template options
_PROBE_MARKER = "vllm-rcd-probe"
_BYTES_PER_TOKEN, _TOKENS_PER_MESSAGE = 4, 7  # for estimates
_SMALLEST_CONTEXT = 256  # tokens
# The fields that may be left out, and the effect of that. A store or a guard is never left out.
_OPTIONAL = {
    "temperature": "the model's own is used",
    "seed": "sampling cannot be repeated",
    "logprobs": "there are none",
    "top_logprobs": "a choice comes without its probability",
    "chat_template_kwargs": "the model may think before it answers",
    "max_tokens": "max_completion_tokens is sent instead",
    "max_completion_tokens": "the length is not limited",
    "structured_outputs": "the format is not enforced",
    "grammar": "the format is not enforced",
    "response_format": "the format is not enforced",
}

log = logging.getLogger(__name__)


class _Plugin(NamedTuple):
    stores: dict[str, str]  # fingerprints, by name
    guards: bool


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
        self._ollama_context: int | None = None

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

    @cached_property
    def can_guard(self) -> bool:
        if self.engine in ("azure", "llama.cpp", "ollama"):  # "openai" may be a gateway to vLLM
            return False
        try:
            return self._plugin is not None and self._plugin.guards
        except EndpointError:
            # Some servers fail only on the probe. If all calls fail, the next one says why.
            return False

    def check(self, request: Request) -> None:
        if request.guard is not None and not self.can_guard:
            raise InputError(
                f"{self._base} does not have the rcd plugin, so it cannot guard; start vLLM as "
                "`vllm serve MODEL --logits-processor rcd`"
            )
        if request.store is None:
            return
        if self._plugin is None:
            raise InputError(
                f"{self._base} does not have the rcd plugin, so it cannot apply a store; start "
                "vLLM as `RCD_STORES=NAME=PATH vllm serve MODEL --logits-processor rcd`"
            )
        if request.store not in self._plugin.stores:
            names = ", ".join(self._plugin.stores) or "none"
            raise InputError(f"{self._base} has no store named {request.store!r}; it has: {names}")

    def store_identity(self, store: str) -> str:
        return (self._plugin.stores if self._plugin else {})[store]

    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        if self._tokenises:
            try:
                return TokenCount(self._tokenise(messages), exact=True)
            except (Fault, KeyError):
                self._tokenises = False  # a proxy may forward only /v1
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
        wanted = self._settings(request)
        settings = {name: value for name, value in wanted.items() if name not in self._unsupported}
        notes = [
            f"the endpoint refused {name}, so {_OPTIONAL[name]}"
            for name in wanted
            if name not in settings
        ]
        body = {"model": self.model, "messages": list(request.messages), **settings}
        try:
            completion = await self._connection.send("/chat/completions", body)
            reply = _read_completion(completion, request.choices)
        except Fault as fault:
            if name := fault.unsupported([name for name in settings if name in _OPTIONAL]):
                self._unsupported.add(name)
                return await self._call(request)
            reply = self._failed_reply(fault)
        if reply.usage and (why := await self._truncation(request.messages, reply.usage)):
            reply = replace(reply, status="too_long", text="", logprobs=None, error=why)
        if reply.status == "ok" and "logprobs" in settings and reply.logprobs is None:
            notes.append("the endpoint returned no logprobs")
        for note in set(notes) - self._warned:
            self._warned.add(note)
            log.warning(note)
        return review(replace(reply, sent=settings, notes=tuple(notes)), request)

    def _settings(self, request: Request) -> dict[str, Any]:
        """Return the fields of the body, other than the model and the messages."""
        fields: dict[str, Any] = {
            "temperature": request.temperature,
            "seed": request.seed,
            "logprobs": request.logprobs or bool(request.choices) or None,
            "top_logprobs": request.choices and (5 if self.engine == "azure" else TOP_LOGPROBS),
            "max_tokens": request.max_tokens,
            "vllm_xargs": request.xargs or None,
        }
        if request.thinking is not None and self.engine in _GRAMMAR_ENGINES:
            fields["chat_template_kwargs"] = {"enable_thinking": request.thinking}
        if "logprobs" in self._unsupported:
            del fields["top_logprobs"]
        if "max_tokens" in self._unsupported:
            fields["max_completion_tokens"] = request.max_tokens
        if request.constraint:
            fields |= _constraint_field(request.constraint, self.engine)
        return {name: value for name, value in fields.items() if value is not None}

    def _failed_reply(self, fault: Fault) -> Reply:
        if fault.kind == "denied":
            raise self._connection.fatal(fault)
        if fault.kind == "refused" and ("rcd_" in fault.message or "vllm_xargs" in fault.message):
            raise EndpointError(f"the server refused the plugin's settings ({fault})")
        if fault.kind == "filtered" or fault.kind == "too_long":
            return Reply(fault.kind, error=str(fault))
        return Reply("failed", error=str(fault))

    async def _truncation(self, messages: Sequence[Message], usage: Usage) -> str | None:
        """Return an error if the server silently dropped part of the prompt, as Ollama does."""
        read = usage.prompt_tokens
        words = sum(len(message["content"].split()) for message in messages)
        if _SMALLEST_CONTEXT <= read < words:  # a word is at least one token
            return f"the server read only {read} tokens of a prompt of {words} words"
        # Ollama tells the context length only of a loaded model, so ask after the first reply.
        if self.engine == "ollama" and self._ollama_context is None:
            sizes = {}
            with suppress(Fault, KeyError):
                loaded = await self._connection.send(f"{self._connection.address.root}/api/ps")
                sizes = {each["name"]: each["context_length"] for each in loaded["models"]}
            self._ollama_context = sizes.get(self.model, 0)
        if self._ollama_context and read + usage.completion_tokens >= self._ollama_context:
            return (
                f"the prompt and response overflow Ollama's context of {self._ollama_context} "
                "tokens; raise OLLAMA_CONTEXT_LENGTH"
            )
        return None

    # Questions about the server itself.

    def _send(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        return self._loop.run(self._connection.send(path, body))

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
            cards = self._send("/models").get("data")
        except Fault as fault:
            # Some gateways and restricted keys allow chat, but do not list models.
            if spec.model and fault.kind in ("denied", "refused"):
                return {}
            raise self._connection.fatal(fault) from None
        cards = cards if isinstance(cards, list) else []
        return {str(card["id"]): card for card in cards if isinstance(card, dict) and "id" in card}

    @cached_property
    def _plugin(self) -> _Plugin | None:
        """The plugin answers a probe with an error that describes it. Other servers do not."""
        probe = {"messages": [{"role": "user", "content": "."}], "vllm_xargs": {"rcd_probe": 1}}
        try:
            self._send("/chat/completions", {"model": self.model, "max_tokens": 1, **probe})
        except Fault as fault:
            _, marker, rest = fault.message.partition(_PROBE_MARKER)
            if marker:
                facts = json.JSONDecoder().raw_decode(rest.lstrip())[0]
                fingerprints = facts.get("fingerprints") or {}
                stores = {name: fingerprints.get(name, name) for name in facts["stores"]}
                return _Plugin(stores, bool(facts.get("guard")))
            if fault.kind != "refused":
                raise self._connection.fatal(fault) from None
        return None

    def _tokenise(self, messages: Sequence[Message]) -> int:
        root = self._connection.address.root
        chat = {"model": self.model, "messages": list(messages)}
        if self.engine == "vllm":
            return self._send(f"{root}/tokenize", chat)["count"]
        text = self._send(f"{root}/apply-template", chat)["prompt"]
        body = {"model": self.model, "content": text, "add_special": True}
        return len(self._send(f"{root}/tokenize", body)["tokens"])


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


def _read_completion(completion: dict[str, Any], choices: Sequence[str] | None) -> Reply:
    """Convert a chat completion. Thinking in a field or a part of its own is ignored."""
    try:
        choice = completion["choices"][0]
        message = choice.get("message") or {}
        if not isinstance(text := message.get("content"), str):
            text = "".join(part["text"] for part in text or () if part.get("type") == "text")
        status, error = read_finish(choice.get("finish_reason"))
        if message.get("refusal"):
            status, error = "filtered", f"the model refused: {message['refusal']}"
        tokens = (choice.get("logprobs") or {}).get("content") or []
        logprobs = _logprobs(tokens)
        likeliest = _logprobs(tokens[0].get("top_logprobs") or []) if tokens and choices else ()
        usage = completion.get("usage") or {}
        read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
        names = ("model", "system_fingerprint")
        return Reply(
            status,
            text,
            logprobs=logprobs if tokens and len(logprobs) == len(tokens) else None,
            usage=None if read is None or written is None else Usage(int(read), int(written)),
            error=error,
            served_by={name: str(completion[name]) for name in names if completion.get(name)},
            probabilities=choice_probabilities(likeliest, choices or ()) if likeliest else None,
        )
    except (LookupError, TypeError, AttributeError, ValueError):
        return Reply("failed", error="the server's reply is not a chat completion")


def _logprobs(tokens: list[dict[str, Any]]) -> tuple[tuple[str, float], ...]:
    """Return (token, log probability) pairs, without those whose value is null."""
    return tuple((t["token"], float(t["logprob"])) for t in tokens if t.get("logprob") is not None)
