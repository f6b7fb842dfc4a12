"""The class that vLLM loads.

In the API process, it validates each request's `rcd_*` parameters. In a worker, calling it returns
the adapter for the model runner in use: `vllm_v2.py` or `vllm_v1.py`.
"""

import inspect
import secrets
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from vllm_rcd.engines import front_end
from vllm_rcd.engines.config import (
    configured_fingerprints,
    configured_stores,
    refuse_unsupported_engine,
)
from vllm_rcd.engines.grammars import refuse_unfit_grammar
from vllm_rcd.engines.vllm_worker import engine_turns, has_logits
from vllm_rcd.guarding.rules import STOP_TOKENS
from vllm_rcd.params import given_params, read_params, refuse_unfit_mode
from vllm_rcd.stores.manifest import read_manifest

# A client that saves replies learns from a fingerprint that a name now stands for another store.
# Without the general plugin there are none, and this value, new at every start, is used instead.
_PROCESS_ID = secrets.token_hex(16)

front_end.install()


def _interfaces() -> list[type]:
    """Return the base class that each runner's loader requires. A release may have only one."""
    found = []
    for package in ("vllm.v1.worker.gpu.sample", "vllm.v1.sample"):
        with suppress(ModuleNotFoundError):
            found.append(import_module(f"{package}.logits_processor.interface").LogitsProcessor)
    return found


class RCDLogitsProcessor(*_interfaces()):  # type: ignore[misc]
    """vLLM's logits processor for stores and guards, under the short name `rcd`."""

    def __new__(cls, vllm_config: Any, *rest: Any) -> Any:
        refuse_unsupported_engine(vllm_config)
        if not has_logits(vllm_config):
            return _IdleAdapter()
        # V2 passes its request state. V1 passes a device and whether to pin memory.
        # The imports are here because a release may lack either runner.
        if len(rest) == 1:
            from vllm_rcd.engines.vllm_v2 import V2Adapter

            return V2Adapter(vllm_config, *rest)
        from vllm_rcd.engines.vllm_v1 import V1Adapter

        return V1Adapter(vllm_config, *rest)

    @classmethod
    def validate_params(cls, sampling_params: Any) -> None:
        """Raise `InputError` for a bad request, which vLLM turns into status 400."""
        if given_params(sampling_params.extra_args):
            validate(sampling_params, _calling_engine_config())


def validate(sampling_params: Any, config: Any) -> None:
    """Raise InputError unless the engine with this `VllmConfig` can do what the request asks."""
    args, settings = sampling_params.extra_args, config.additional_config if config else None
    turns, refusal = None, None
    if config and {"rcd_guard", "rcd_probe"} & set(args):
        try:  # the workers cannot report this, so try as they do
            turns = engine_turns(config)
        except InputError as error:
            refusal = error
    stores, known = configured_stores(settings), configured_fingerprints(settings)
    fingerprints = {name: known.get(name, _PROCESS_ID) for name in stores}
    params = read_params(args, stores, fingerprints, can_guard=not refusal)
    if params and params.store:
        refuse_unfit_mode(params, _values(stores[params.store], fingerprints[params.store]))
    if params and params.guard:
        if refusal:
            raise refusal
        if len(sampling_params.stop_token_ids or ()) > STOP_TOKENS:
            raise InputError(f"rcd_guard allows at most {STOP_TOKENS} stop_token_ids")
        if turns and (grammar := sampling_params.structured_outputs) and params.guard.openings:
            refuse_unfit_grammar(grammar, params.guard.openings, turns.vocabulary)


class _IdleAdapter:
    """For a pipeline stage that never samples, and so needs no stores. Only V1 calls it."""

    def is_argmax_invariant(self) -> bool:
        return False

    def update_state(self, batch_update: Any) -> None:
        pass


def _calling_engine_config() -> Any:
    """Return the `VllmConfig` of the engine that is validating a request, from the call stack.

    vLLM does not pass it, and a global would fail when two engines share a process. If there is
    none, only RCD_STORES is known.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if (config := getattr(frame.f_locals.get("self"), "vllm_config", None)) is not None:
            return config
    return None


@lru_cache(maxsize=256)
def _values(store: Path, fingerprint: str) -> str:
    """Return the kind of values in a store. `fingerprint` is only a part of the cache key."""
    try:
        return read_manifest(store).values
    except (InputError, OSError):  # it may be on the workers' machines only, and they check too
        return "logits"
