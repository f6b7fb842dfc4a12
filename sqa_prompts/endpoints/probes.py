"""What a server does not say unless it is asked: its plugin, its chat template, and truncation.

A server can be restarted with other settings while a client stays open. So an answer is forgotten
when a call to the server fails, and the one about the plugin also after a short time.
"""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqa_prompts.endpoints.completion import read_usage
from sqa_prompts.endpoints.connection import CHAT, Connection, Fault
from sqa_prompts.endpoints.endpoint import EndpointError, Reply, Usage
from sqa_prompts.prompts import Message
from sqa_prompts.prompts.thinking import open_thinking

# How many seconds an answer about the plugin is trusted. Without the plugin, a probe costs a token.
PRESENT_SECONDS, ABSENT_SECONDS = 30.0, 300.0
_PROBE_MARKER = "vllm-rcd-probe"
_ANY_CHAT = [{"role": "user", "content": "."}]
_PROMPT_END = 16  # tokens
_SMALLEST_CONTEXT = 256  # tokens
_TEMPLATE_TOKENS = 64  # at most, for each message
# Tokenizers cut a text at least here. All that is not ASCII counts as letters.
_PIECE = re.compile(r"[!-/:-@\[-`{-~]?[^\s!-&(-@\[-`{-~]+|[0-9]+|[!-/:-@\[-`{-~]+")
_CANARY = "qzx"
_UNREADABLE = (Fault, LookupError, TypeError, AttributeError, ValueError)
_OLLAMA_ADVICE = "; raise OLLAMA_CONTEXT_LENGTH"


class Plugin(NamedTuple):
    stores: dict[str, str]  # fingerprints, by name
    guards: bool


class Probed(NamedTuple):
    plugin: Plugin | None
    failure: Fault | None
    outages: int
    expires: float


class Probes:
    """Use the coroutines only in the connection's event loop."""

    def __init__(self, connection: Connection, engine: str, model: str) -> None:
        self._connection, self._engine, self._model = connection, engine, model
        self._root = connection.address.root
        self._probed: Probed | None = None
        self._openings: dict[str, tuple[int, str | None]] = {}  # by the template's options
        self._ollama_context: tuple[int, int] | None = None  # (outages, tokens or 0)
        self._ollama_renders = True

    # The plugin

    def fresh(self) -> Probed | None:
        """Return the last probe for the plugin, if it can still be trusted."""
        probed = self._probed
        if probed and probed.outages == self._connection.outages:
            return probed if time.monotonic() < probed.expires else None
        return None

    def forget_plugin(self) -> None:
        self._probed = None

    async def plugin(self) -> Probed:
        """The plugin answers a probe with an error that describes it. Other servers do not."""
        plugin = failure = None
        body = {"messages": _ANY_CHAT, "max_tokens": 1, "vllm_xargs": {"rcd_probe": 1}}
        try:
            await self._send(CHAT, body)
        except Fault as fault:
            _, marker, rest = fault.message.partition(_PROBE_MARKER)
            if marker:
                facts = json.JSONDecoder().raw_decode(rest.lstrip())[0]
                fingerprints = facts.get("fingerprints") or {}
                stores = {name: fingerprints.get(name, name) for name in facts["stores"]}
                plugin = Plugin(stores, bool(facts.get("guard")))
            elif fault.kind != "refused":
                failure = fault
        # vLLM may be restarted to get the plugin, and its probes cost nothing.
        is_cheap = plugin or self._engine == "vllm"
        expires = time.monotonic() + (PRESENT_SECONDS if is_cheap else ABSENT_SECONDS)
        self._probed = probed = Probed(plugin, failure, self._connection.outages, expires)
        return probed

    # The chat template

    async def count_tokens(self, messages: Sequence[Message]) -> int:
        """Return the length of a prompt on vLLM or llama.cpp."""
        if self._engine == "vllm":
            return (await self._send(f"{self._root}/tokenize", {"messages": [*messages]}))["count"]
        rendered = await self._send(f"{self._root}/apply-template", {"messages": [*messages]})
        body = {"content": rendered["prompt"], "add_special": True}
        return len((await self._send(f"{self._root}/tokenize", body))["tokens"])

    async def opening(self, options: dict[str, bool] | None) -> str | None:
        """Return the mark with which the template opens thinking, or "", or None if unknown."""
        if self._engine not in ("vllm", "llama.cpp"):
            return "" if self._engine == "ollama" else None  # Ollama takes thinking out itself
        key, outages = repr(options), self._connection.outages
        if key not in self._openings or self._openings[key][0] != outages:
            try:
                marks = open_thinking(await self._end_of_prompt(options))
                self._openings[key] = outages, marks[0] if marks else ""
            except _UNREADABLE:  # a proxy may forward only /v1
                self._openings[key] = outages, None
            except EndpointError:  # the call itself waits for the server, or says why not
                return None
        return self._openings[key][1]

    async def _end_of_prompt(self, options: dict[str, bool] | None) -> str:
        async def ask(route: str, body: dict[str, Any]) -> dict[str, Any]:
            body = {"model": self._model, **body}
            return await self._connection.send(self._root + route, body, retries=1)

        chat = {"messages": _ANY_CHAT} | ({"chat_template_kwargs": options} if options else {})
        if self._engine == "llama.cpp":
            return (await ask("/apply-template", chat))["prompt"]
        tokens = (await ask("/tokenize", chat))["tokens"][-_PROMPT_END:]
        return (await ask("/detokenize", {"tokens": tokens}))["prompt"]

    # Truncation

    async def truncation(self, messages: Sequence[Message], reply: Reply) -> str | None:
        """Return an error if the server silently dropped part of the prompt."""
        if (usage := reply.usage) is None:
            return None
        fingerprint = reply.served_by.get("system_fingerprint")
        is_ollama = self._engine == "ollama" or fingerprint == "fp_ollama"
        if is_ollama:
            if context := await self._overflowed_context(usage):
                overflow = f"the prompt and response overflow Ollama's context of {context} tokens"
                return overflow + _OLLAMA_ADVICE
            if (fits := await self._fits_ollama(messages)) is not None:
                return None if fits else "the prompt does not fit Ollama's context" + _OLLAMA_ADVICE
        elif self._engine in ("vllm", "llama.cpp"):  # they refuse such a prompt
            return None
        read, texts = usage.prompt_tokens, [each["content"] for each in messages]
        if not _SMALLEST_CONTEXT <= read < sum(map(len, texts)):
            return None
        if read >= (least := sum(len(_PIECE.findall(text)) for text in texts)):
            return None
        # The server may only have left cached tokens out of its count. With a new start, none are.
        with suppress(*_UNREADABLE):
            again = read_usage(await self._send(CHAT, _with_canary(messages, f" {time.time_ns()}")))
            if again and again.prompt_tokens >= least:
                return None
        advice = _OLLAMA_ADVICE if is_ollama else ""
        return f"the server read only {read} tokens of a prompt of at least {least}{advice}"

    async def _overflowed_context(self, usage: Usage) -> int | None:
        """Return Ollama's context length if the call filled it, which drops the prompt's start."""
        used, known = usage.prompt_tokens + usage.completion_tokens, self._ollama_context
        # It is told only for a loaded model, so ask after a reply, and again before complaining.
        if not known or known[0] != self._connection.outages or 0 < known[1] <= used:
            context = 0
            with suppress(EndpointError, *_UNREADABLE):
                loaded = (await self._connection.send(f"{self._root}/api/ps", retries=1))["models"]
                names = (self._model, f"{self._model}:latest")
                sizes = [each["context_length"] for each in loaded if each["name"] in names]
                context = int(sizes[0])
            self._ollama_context = known = self._connection.outages, context
        return known[1] if 0 < known[1] <= used else None

    async def _fits_ollama(self, messages: Sequence[Message]) -> bool | None:
        """Return whether the whole prompt fits, or None if Ollama does not show that.

        Ollama drops the oldest messages until the rest fits, and then cuts the last one. Neither
        shows in its reply. But it can render a prompt without running the model, and an added
        first message is still there only if all fits.
        """
        most = sum(len(each["content"].encode()) + _TEMPLATE_TOKENS for each in messages)
        if most <= max(_SMALLEST_CONTEXT, self._ollama_context[1] if self._ollama_context else 0):
            return True
        if not self._ollama_renders:
            return None
        try:
            shown = await self._send(CHAT, _with_canary(messages) | {"_debug_render_only": True})
            count = shown["_debug_info"]["rendered_template"].count(_CANARY)
        except Fault as fault:
            self._ollama_renders = fault.kind != "refused"
            return False if fault.kind == "too_long" else None
        except _UNREADABLE:
            self._ollama_renders = False
            return None
        return count > sum(each["content"].count(_CANARY) for each in messages)

    async def _send(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return await self._connection.send(path, {"model": self._model, **body})


def _with_canary(messages: Sequence[Message], suffix: str = "") -> dict[str, Any]:
    """Return a body for one token, with a short exchange before the first user's message."""
    first = next((at for at, each in enumerate(messages) if each["role"] != "system"), 0)
    added = [{"role": "user", "content": _CANARY + suffix}, {"role": "assistant", "content": "."}]
    return {"messages": [*messages[:first], *added, *messages[first:]], "max_tokens": 1}
