"""How long a prompt is, and whether the server read all of it."""

from collections.abc import Sequence
from contextlib import suppress

from sqa_prompts.endpoints.endpoint import TokenCount
from sqa_prompts.endpoints.http.connection import Connection
from sqa_prompts.endpoints.http.discovery import Served
from sqa_prompts.endpoints.http.fault import Fault
from sqa_prompts.endpoints.reply import Usage
from sqa_prompts.prompts import Message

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
