"""What a chat request asks for, and the bodies that the gateway makes from it."""

import json
from typing import Any

from sqa_prompts.gateway.context import text_of

Json = dict[str, Any]

_LEAD_TOKENS, _CHARACTERS_A_TOKEN = 8, 3
# Fields that fix the form of a reply, in vLLM, SGLang and llama.cpp. So does `response_format`.
_FORMATS = (
    *("structured_outputs", "guided_json", "guided_regex", "guided_choice", "guided_grammar"),
    *("json_schema", "grammar", "regex", "ebnf"),
)
# Text that the gateway wrote would be missing from what these fields ask for.
_OF_EVERY_TOKEN = ("logprobs", "echo", "return_token_ids", "audio")
_OF_THE_MODEL = ("model", "chat_template_kwargs", "reasoning_effort")


class ChatRequest:
    """A body that is not a JSON object has no fields. It is for the server to refuse it."""

    def __init__(self, raw: bytes) -> None:
        try:
            self.body = _mapping(json.loads(raw))
        except (ValueError, RecursionError):
            self.body = {}

    @property
    def model(self) -> Json:
        """The fields that choose the model, and whether it thinks."""
        return {name: self.body[name] for name in _OF_THE_MODEL if name in self.body}

    @property
    def must_call_a_tool(self) -> bool:
        choice = self.body.get("tool_choice") or self.body.get("function_call")
        mode = _mapping(_mapping(choice).get("allowed_tools")).get("mode", choice)
        return mode not in (None, "auto", "none")

    @property
    def is_formatted(self) -> bool:
        kind = _mapping(self.body.get("response_format")).get("type", "text")
        return kind != "text" or any(map(self.body.get, _FORMATS))

    @property
    def prefill(self) -> str | None:
        """The start of the reply, if the client has written it."""
        last = self.body["messages"][-1]
        return text_of(last) if last.get("role") == "assistant" else None

    @property
    def may_be_steered(self) -> bool:
        """vLLM's beam search ignores logits processors, and a client's own guard is kept."""
        has_guard = _mapping(self.body.get("vllm_xargs")).get("rcd_guard")
        return not (self.is_formatted or self.body.get("use_beam_search") or has_guard)

    @property
    def room(self) -> int | None:
        """How many characters of a quotation the reply surely has room for, if it is limited."""
        limit = self.body.get("max_completion_tokens") or self.body.get("max_tokens")
        is_limited = type(limit) is int and limit > 0
        return _CHARACTERS_A_TOKEN * (limit - _LEAD_TOKENS) if is_limited and limit else None

    @property
    def may_quote(self) -> bool:
        return self.prefill is None

    @property
    def may_be_started(self) -> bool:
        """A reply that has begun with words can no longer be a tool call."""
        body = self.body
        may_call = (body.get("tools") or body.get("functions")) and body.get(
            "tool_choice"
        ) != "none"
        return not may_call and not any(map(body.get, _OF_EVERY_TOKEN))

    @property
    def may_be_shortened(self) -> bool:
        return self.body.get("n") in (None, 1) and not any(map(self.body.get, _OF_EVERY_TOKEN))

    def guarded(self, guard: str) -> Json:
        xargs = _mapping(self.body.get("vllm_xargs"))
        return self.body | {"vllm_xargs": xargs | {"rcd_guard": guard}}

    def quoting(self, lead: str) -> Json:
        """Return a request for only the quotation that follows `lead`."""
        kept = {name: self.body[name] for name in ("messages", "cache_salt") if name in self.body}
        settings = {"temperature": 0, "max_tokens": 160, "stop": ['"', "”"]}
        return continuing(self.model | kept | settings, lead)

    def corrected(self, answer: str, complaint: str) -> Json:
        turn = [{"role": "assistant", "content": answer}, {"role": "user", "content": complaint}]
        return self.body | {"messages": [*self.body["messages"], *turn]}


def continuing(body: Json, start: str) -> Json:
    """Return a request for the rest of a reply. llama.cpp needs only the message."""
    messages = [*body["messages"], {"role": "assistant", "content": start}]
    fields = {"continue_final_message": True, "add_generation_prompt": False}
    return body | fields | {"messages": messages}


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
