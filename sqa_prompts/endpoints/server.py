"""An OpenAI-compatible server as an Endpoint."""

import json
import logging
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.endpoints.connection import Background, Connection, Fault, read_address
from sqa_prompts.endpoints.endpoint import (
    TOP_LOGPROBS,
    Endpoint,
    EndpointError,
    Reply,
    Request,
    Tag,
    TokenCount,
    Usage,
    choice_probabilities,
    read_finish,
    review,
)
from sqa_prompts.endpoints.spec import EndpointSpec
from sqa_prompts.prompts import Constraint, Message

# A chat completion, as a Reply.


def read_completion(completion: dict[str, Any], choices: Sequence[str] | None = None) -> Reply:
    try:
        choice = completion["choices"][0]
        message = choice.get("message") or {}
        # Thinking in a field of its own (`reasoning`, `reasoning_content`) is never read.
        text = _text(message.get("content"))
        status, error = read_finish(choice.get("finish_reason"))
        if message.get("refusal"):
            status, error = "filtered", f"the model refused: {message['refusal']}"
        return Reply(
            status,
            text,
            logprobs=_logprobs(choice),
            usage=_usage(completion),
            error=error,
            served_by=_served_by(completion),
            probabilities=_probabilities(choice, choices) if choices else None,
        )
    except (LookupError, TypeError, AttributeError, ValueError):
        return Reply("failed", error="the server's reply is not a chat completion")


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part.get("type") == "text")


def _logprobs(choice: dict[str, Any]) -> tuple[tuple[str, float], ...] | None:
    tokens = (choice.get("logprobs") or {}).get("content")
    if not tokens or any(each.get("logprob") is None for each in tokens):
        return None
    return tuple((each["token"], float(each["logprob"])) for each in tokens)


def _probabilities(choice: dict[str, Any], choices: Sequence[str]) -> dict[str, float] | None:
    tokens = (choice.get("logprobs") or {}).get("content") or [{}]
    likeliest = [(each["token"], each["logprob"]) for each in tokens[0].get("top_logprobs") or ()]
    known = [(token, float(value)) for token, value in likeliest if value is not None]
    return choice_probabilities(known, choices) if known else None


def _usage(completion: dict[str, Any]) -> Usage | None:
    usage = completion.get("usage") or {}
    read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    return None if read is None or written is None else Usage(int(read), int(written))


def _served_by(completion: dict[str, Any]) -> dict[str, str]:
    names = ("model", "system_fingerprint")
    return {name: str(completion[name]) for name in names if completion.get(name)}


# The request body that one server takes, learnt from its errors and never from a model's name.

LINE_ENGINES = ("vllm", "llama.cpp")

# What a call can do without. A store and a guard are not among them.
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


class Dialect:
    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._refused: set[str] = set()

    def settings(self, request: Request) -> tuple[dict[str, Any], list[str]]:
        """The body but for model and messages, and a note for each field that had to go."""
        fields: dict[str, Any] = {
            "temperature": request.temperature,
            "seed": request.seed,
            "logprobs": request.logprobs or bool(request.choices) or None,
            "top_logprobs": request.choices and (5 if self._engine == "azure" else TOP_LOGPROBS),
            "max_tokens": request.max_tokens,
            "vllm_xargs": request.xargs or None,
        }
        if request.thinking is not None and self._engine in LINE_ENGINES:
            fields["chat_template_kwargs"] = {"enable_thinking": request.thinking}
        if "logprobs" in self._refused:
            del fields["top_logprobs"]
        if "max_tokens" in self._refused:
            fields["max_completion_tokens"] = request.max_tokens
        wanted = {name: value for name, value in fields.items() if value is not None}
        if request.constraint:
            wanted |= self._constraint(request.constraint)
        return {name: value for name, value in wanted.items() if name not in self._refused}, [
            f"the endpoint refused {name}, so {_OPTIONAL[name]}"
            for name in wanted
            if name in self._refused
        ]

    def learn(self, fault: Fault, sent: dict[str, Any]) -> bool:
        """Whether the fault names a field that can be left out from now on."""
        name = fault.unsupported([name for name in sent if name in _OPTIONAL])
        if name:
            self._refused.add(name)
        return name is not None

    def _constraint(self, constraint: Constraint) -> dict[str, Any]:
        if self._engine == "vllm":
            return {"structured_outputs": {"regex": constraint.regex}}
        if self._engine == "llama.cpp":
            return {"grammar": constraint.grammar}
        # OpenAI's strict schemas do not take maxLength.
        schema = constraint.schema(bounded=self._engine == "ollama")
        described = {"name": "response", "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": described}}


# Finding out what a server is, what it serves, and whether it has the plugin.

PROBE_MARKER = "vllm-rcd-probe"
_OWNERS = {"vllm": "vllm", "llamacpp": "llama.cpp", "library": "ollama"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Served:
    engine: str
    model: str
    weights: str = ""  # what stands behind the name, where the server tells


async def find_served(connection: Connection, spec: EndpointSpec) -> Served:
    if connection.address.azure:
        return Served("azure", _deployment(connection, spec))
    cards = await _model_cards(connection, spec)
    owners = [_OWNERS.get(str(card.get("owned_by"))) for card in cards.values()]
    engine = next(filter(None, owners), "openai") if spec.engine == "auto" else spec.engine
    model = _choose(spec.model, list(cards), engine, connection.address.base)
    card = cards.get(model, {})
    # Ollama's `created` is when the name last changed hands; the others' is the time of day.
    weights = card.get({"llama.cpp": "meta", "ollama": "created"}.get(engine, "root")) or ""
    if isinstance(weights, dict):
        weights = f"{weights.get('n_params')} parameters in {weights.get('size')} bytes"
    return Served(engine, model, str(weights))


@dataclass(frozen=True)
class Plugin:
    stores: dict[str, str]  # each one's fingerprint
    guards: bool


async def find_plugin(connection: Connection, model: str) -> Plugin | None:
    """Only the plugin knows the marker; other servers ignore the probe or refuse it."""
    probe = {"messages": [{"role": "user", "content": "."}], "vllm_xargs": {"rcd_probe": 1}}
    try:
        await connection.send("/chat/completions", {"model": model, "max_tokens": 1, **probe})
    except Fault as fault:
        _, marker, rest = fault.message.partition(PROBE_MARKER)
        if marker:
            facts = json.JSONDecoder().raw_decode(rest.lstrip())[0]
            prints = facts.get("fingerprints") or {}
            stores = {name: prints.get(name, name) for name in facts["stores"]}
            return Plugin(stores, bool(facts.get("guard")))
        if fault.kind != "refused":
            raise stopped(connection, fault) from None
    return None


def stopped(connection: Connection, fault: Fault) -> EndpointError:
    hints = {
        401: f"; check the key in {connection.credentials.variable}",
        404: "; check the base URL and the model's name",
    }
    return EndpointError(f"{connection.address.base}: {fault}{hints.get(fault.status, '')}")


def _deployment(connection: Connection, spec: EndpointSpec) -> str:
    in_address = connection.address.deployment
    if in_address and spec.model not in (None, in_address):
        log.warning("the address names the deployment %s, which is used", in_address)
    if name := in_address or spec.model:
        return name
    raise EndpointError("on Azure, give the deployment's name as the model")


async def _model_cards(connection: Connection, spec: EndpointSpec) -> dict[str, dict[str, Any]]:
    try:
        cards = (await connection.send("/models")).get("data")
    except Fault as fault:
        # Some gateways and restricted keys allow chat but no listing.
        if spec.model and fault.kind in ("denied", "refused"):
            return {}
        raise stopped(connection, fault) from None
    cards = cards if isinstance(cards, list) else []
    return {str(card["id"]): card for card in cards if isinstance(card, dict) and "id" in card}


def _choose(wanted: str | None, names: list[str], engine: str, base: str) -> str:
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


# How long a prompt is, and whether the server read all of it.

_BYTES_A_TOKEN, _TOKENS_A_TURN = 4, 7
_SMALLEST_CONTEXT = 256


class Lengths:
    def __init__(self, connection: Connection, served: Served) -> None:
        self._connection, self._served = connection, served
        self._tokenises = served.engine in ("vllm", "llama.cpp")
        self._context: int | None = None

    async def count(self, messages: Sequence[Message]) -> TokenCount:
        if self._tokenises:
            try:
                return TokenCount(await self._tokenise(messages), exact=True)
            except (Fault, KeyError):
                self._tokenises = False  # a proxy may pass on nothing but /v1
        size = sum(len(message["content"].encode()) for message in messages)
        return TokenCount(size // _BYTES_A_TOKEN + _TOKENS_A_TURN * len(messages), exact=False)

    async def truncation(self, messages: Sequence[Message], usage: Usage) -> str | None:
        """Ollama drops the start of what does not fit, and answers as if nothing had happened."""
        read = usage.prompt_tokens
        words = sum(len(message["content"].split()) for message in messages)
        if _SMALLEST_CONTEXT <= read < words:  # a word is at least one token
            return f"the server read only {read} tokens of a prompt of {words} words"
        context = await self._ollama_context() if self._served.engine == "ollama" else None
        if context and read + usage.completion_tokens >= context:
            return (
                f"the prompt and response overflow Ollama's context of {context} tokens; "
                "raise OLLAMA_CONTEXT_LENGTH"
            )
        return None

    async def _tokenise(self, messages: Sequence[Message]) -> int:
        send, root = self._connection.send, self._connection.address.root
        chat = {"model": self._served.model, "messages": list(messages)}
        if self._served.engine == "vllm":
            return (await send(f"{root}/tokenize", chat))["count"]
        text = (await send(f"{root}/apply-template", chat))["prompt"]
        body = {"model": self._served.model, "content": text, "add_special": True}
        return len((await send(f"{root}/tokenize", body))["tokens"])

    async def _ollama_context(self) -> int | None:
        """Known only once the model is loaded, so it is asked for after the first reply."""
        if self._context is None:
            context = 0
            with suppress(Fault, KeyError):
                loaded = await self._connection.send(f"{self._connection.address.root}/api/ps")
                sizes = {each["name"]: each["context_length"] for each in loaded["models"]}
                context = sizes[self._served.model]
            self._context = context
        return self._context


DEFAULT_CONCURRENCY = 16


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
