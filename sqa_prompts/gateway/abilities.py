"""Learn what the server can do for a model: apply a guard, or continue a reply that was begun.

The gateway has no key, so it asks with the headers of the request that it is serving.
"""

import asyncio
import json
import time
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from sqa_prompts.gateway.calls import Calls
from sqa_prompts.gateway.replies import Reply, encode
from sqa_prompts.gateway.request import Json
from sqa_prompts.prompts.thinking import find_answer

_SECONDS = 60  # for which a finding is used, since the server behind an address can change
_MOST_MODELS = 256
_PROBE_MARKER = "vllm-rcd-probe"
_CONTINUING = ("vllm", "llamacpp", "sglang")  # as `owned_by` names them
_NEVER_VLLM = ("library", "system", "openai-internal")  # Ollama and OpenAI; LiteLLM says "openai"


@dataclass(frozen=True)
class Ability:
    guards: bool = False
    continues: bool = False  # and the model does not think, which a begun reply would prevent


class Abilities:
    """A cache of findings. Inside vLLM they are kept, because the server cannot change."""

    def __init__(self, in_vllm: bool) -> None:
        self._in_vllm = in_vllm
        self._known: dict[bytes, tuple[Ability, float]] = {}
        self._locks: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    async def of(self, settings: Json, calls: Calls) -> Ability:
        key = encode(settings)
        async with self._locks.setdefault(key, asyncio.Lock()):
            ability, since = self._known.get(key, (None, 0.0))
            if ability and (self._in_vllm or time.monotonic() - since < _SECONDS):
                return ability
            if (ability := await self._find(settings, calls)) is None:
                return Ability()
            if len(self._known) >= _MOST_MODELS:
                self._known.clear()
            self._known[key] = ability, time.monotonic()
            return ability

    def forget(self) -> None:
        self._known.clear()

    async def _find(self, settings: Json, calls: Calls) -> Ability | None:
        """Return None if the server gave no lasting answer, as with a wrong key."""
        owners = {"vllm"} if self._in_vllm else _owners(await calls.list_models())
        if owners.intersection(_NEVER_VLLM):
            return Ability()
        # The plugin answers this with an error that describes it. Other servers write a few tokens.
        probe = {"messages": [{"role": "user", "content": "What is 17 times 23?"}], "max_tokens": 4}
        reply = await calls.ask({**settings, **probe, "vllm_xargs": {"rcd_probe": 1}})
        if facts := _plugin_facts(reply):
            return Ability(guards=bool(facts.get("guard")))
        if reply.status not in (200, 400, 422):
            return None
        text = reply.choices[0].text if 0 in reply.choices else ""
        answer = find_answer(text, growing=True)
        return Ability(continues=bool(text[answer] and owners.intersection(_CONTINUING)))


def _owners(reply: Reply) -> set[str]:
    try:
        return {str(card.get("owned_by")) for card in json.loads(reply.body)["data"]}
    except (ValueError, LookupError, TypeError, AttributeError):
        return set()


def _plugin_facts(reply: Reply) -> Any:
    """Return the JSON that follows the marker, however often a proxy has quoted it."""
    _, marker, rest = reply.body.decode(errors="replace").partition(_PROBE_MARKER)
    try:
        return marker and json.JSONDecoder().raw_decode(rest.replace("\\", "").lstrip())[0]
    except ValueError:
        return None
