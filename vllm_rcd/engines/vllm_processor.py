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
from vllm_rcd.engines.config import (
    configured_fingerprints,
    configured_stores,
    refuse_unsupported_engine,
)
from vllm_rcd.engines.vllm_worker import engine_vocabulary, has_logits
from vllm_rcd.guarding.rules import STOP_TOKENS
from vllm_rcd.params import read_params, refuse_unfit_mode
from vllm_rcd.stores.manifest import read_manifest

# A client that saves replies learns from a fingerprint that a name now stands for another store.
# Without the general plugin there are none, and this value, new at every start, is used instead.
_PROCESS_ID = secrets.token_hex(16)
_tokenizer_errors: dict[tuple[str, str | None], str | None] = {}  # by tokenizer and revision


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
        if not (args := sampling_params.extra_args):
            return
        config = _calling_engine_config()
        settings = config.additional_config if config else None
        asks_for_guard = {"rcd_guard", "rcd_probe"} & set(args)
        tokenizer_error = _tokenizer_error(config) if config and asks_for_guard else None
        stores, known = configured_stores(settings), configured_fingerprints(settings)
        fingerprints = {name: known.get(name, _PROCESS_ID) for name in stores}
        params = read_params(args, stores, fingerprints, can_guard=not tokenizer_error)
        if params and params.store:
            refuse_unfit_mode(params, _values(stores[params.store], fingerprints[params.store]))
        if params and params.guard:
            if tokenizer_error:
                raise InputError(f"this server cannot serve rcd_guard: {tokenizer_error}")
            if len(sampling_params.stop_token_ids or ()) > STOP_TOKENS:
                raise InputError(f"rcd_guard allows at most {STOP_TOKENS} stop_token_ids")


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


def _tokenizer_error(config: Any) -> str | None:
    """Return why the workers cannot guard, if so. They cannot report it, so try once as they do."""
    key = config.model_config.tokenizer, config.model_config.tokenizer_revision
    if key not in _tokenizer_errors:
        try:
            engine_vocabulary(config)
            _tokenizer_errors[key] = None
        except Exception as error:  # a tokenizer's own code may raise anything
            _tokenizer_errors[key] = str(error)
    return _tokenizer_errors[key]


@lru_cache(maxsize=256)
def _values(store: Path, fingerprint: str) -> str:
    """Return the kind of values in a store. `fingerprint` is only a part of the cache key."""
    try:
        return read_manifest(store).values
    except (InputError, OSError):  # it may be on the workers' machines only, and they check too
        return "logits"
