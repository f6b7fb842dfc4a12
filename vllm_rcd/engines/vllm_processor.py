"""The class that vLLM loads. It checks requests, and becomes the adapter for the runner in use."""

import inspect
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from vllm_rcd.engines.config import configured_stores, fingerprints, refuse_unfit_engine
from vllm_rcd.engines.vllm_tokenizer import guard_obstacle
from vllm_rcd.guarding.rules import STOP_TOKENS
from vllm_rcd.params import read_params, refuse_unfit_mode
from vllm_rcd.stores.manifest import read_manifest


def _interfaces() -> list[type]:
    """Each runner's loader wants a subclass of its own interface; a release may have only one."""
    import_module("vllm")
    found = []
    for package in ("vllm.v1.worker.gpu.sample", "vllm.v1.sample"):
        with suppress(ModuleNotFoundError):
            found.append(import_module(f"{package}.logits_processor.interface").LogitsProcessor)
    return found


class RCDLogitsProcessor(*_interfaces()):  # type: ignore[misc]
    def __new__(cls, vllm_config: Any, *rest: Any) -> Any:
        from vllm_rcd.engines.vllm_worker import IdleAdapter, samples

        refuse_unfit_engine(vllm_config)
        if not samples(vllm_config):
            return IdleAdapter()
        # V2 passes its request state; V1 a device and whether to pin memory.
        if len(rest) == 1:
            from vllm_rcd.engines.vllm_v2 import V2Adapter

            return V2Adapter(vllm_config, *rest)
        from vllm_rcd.engines.vllm_v1 import V1Adapter

        return V1Adapter(vllm_config, *rest)

    @classmethod
    def validate_params(cls, sampling_params: Any) -> None:
        if not (args := sampling_params.extra_args):
            return
        caller, config, obstacle = _caller(), None, None
        if caller:
            config = caller.vllm_config.additional_config
            if {"rcd_guard", "rcd_probe"} & set(args):
                obstacle = guard_obstacle(caller.vllm_config)
        stores = configured_stores(config)
        known = fingerprints(config, stores)
        params = read_params(args, stores, known, can_guard=not obstacle)
        if params and params.store:
            refuse_unfit_mode(params, _values(stores[params.store], known[params.store]))
        if params and params.guard:
            if obstacle:
                raise InputError(f"this server cannot serve rcd_guard: {obstacle}")
            if len(sampling_params.stop_token_ids or ()) > STOP_TOKENS:
                raise InputError(f"rcd_guard goes with at most {STOP_TOKENS} stop_token_ids")


@lru_cache(maxsize=256)
def _values(store: Path, fingerprint: str) -> str:
    try:
        return read_manifest(store).values
    except (InputError, OSError):  # it may be on the workers' machines only, and they check too
        return "logits"


def _caller() -> Any:
    """The input processor of the engine that is asking, for its configuration.

    vLLM does not pass it, and two engines can share a process, so a global would not do. Without
    one, only RCD_STORES is known.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if getattr(caller := frame.f_locals.get("self"), "vllm_config", None) is not None:
            return caller
    return None
