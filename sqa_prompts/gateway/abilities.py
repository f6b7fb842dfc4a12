"""Learn what the server can do for a model: apply a guard, or continue a reply that was begun.

The gateway has no key, so it asks with the headers of the request that it is serving.
"""

import asyncio
import json
import math
import time
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from sqa_prompts.gateway.calls import Calls
from sqa_prompts.gateway.replies import Reply, encode
from sqa_prompts.gateway.request import Json
from sqa_prompts.gateway.steering import phrases_for
from sqa_prompts.prompts.thinking import find_answer

_SECONDS = 60  # for which a finding is used, since the server behind an address can change
_SECONDS_AFTER_A_FAULT = 5
_PATIENCE = 15  # seconds for a probe, which other requests wait for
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
        self.in_vllm = in_vllm
        self._known: dict[bytes, tuple[Ability, float]] = {}
        self._locks: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    async def of(self, settings: Json, calls: Calls) -> Ability:
        """Return what is known of a model. Only the first request has to wait for a probe."""
        key = encode(settings)
        lock = self._locks.setdefault(key, asyncio.Lock())
        if lock.locked() and key in self._known:
            return self._known[key][0]
        async with lock:
            ability, until = self._known.get(key, (Ability(), 0.0))
            if time.monotonic() >= until:
                try:
                    found, seconds = await asyncio.wait_for(self._find(settings, calls), _PATIENCE)
                except TimeoutError:
                    found, seconds = None, _SECONDS_AFTER_A_FAULT
                ability = found or ability
                if len(self._known) >= _MOST_MODELS:
                    self._known.clear()
                if seconds:
                    self._known[key] = ability, time.monotonic() + seconds
            return ability

    def forget(self) -> None:
        self._known.clear()

    async def _find(self, settings: Json, calls: Calls) -> tuple[Ability | None, float]:
        """Return the finding, if there is one, and the seconds until the next probe."""
        owners = {"vllm"} if self.in_vllm else _owners(await calls.list_models())
        lasting = math.inf if self.in_vllm else _SECONDS
        if owners.intersection(_NEVER_VLLM):
            return Ability(), lasting
        # The plugin answers this with an error that describes it. Other servers write a few tokens.
        probe = {"messages": [{"role": "user", "content": "What is 17 times 23?"}], "max_tokens": 4}
        reply = await calls.ask({**settings, **probe, "vllm_xargs": {"rcd_probe": 1}})
        if facts := _plugin_facts(reply):
            return Ability(guards=bool(facts.get("guard"))), lasting
        may_continue = bool(owners.intersection(_CONTINUING))
        if 0 in reply.choices:
            text = reply.choices[0].text
            # If the chat template has opened the thinking, only its first words show that.
            answer = text[find_answer(text, growing=True)]
            answers = bool(answer) and not answer.startswith(phrases_for("en").musings)
            return Ability(continues=may_continue and answers), lasting
        # The fault may be this client's, such as a wrong key, and must not decide for the others.
        if reply.status in (0, 401, 403) or (may_continue and reply.status < 500):
            return None, 0
        return None, _SECONDS_AFTER_A_FAULT if may_continue else _SECONDS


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
