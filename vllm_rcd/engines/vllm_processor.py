"""The class that vLLM loads. It checks requests, and becomes the adapter for the runner in use."""

import inspect
from contextlib import suppress
from importlib import import_module
from typing import Any

from vllm_rcd.engines.config import configured_stores, fingerprints
from vllm_rcd.params import read_params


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
        # V2 passes its request state; V1 a device and whether to pin memory.
        if len(rest) == 1:
            from vllm_rcd.engines.vllm_v2 import V2Adapter

            return V2Adapter(vllm_config, *rest)
        from vllm_rcd.engines.vllm_v1 import V1Adapter

        return V1Adapter(vllm_config, *rest)

    @classmethod
    def validate_params(cls, sampling_params: Any) -> None:
        if sampling_params.extra_args:
            config = _callers_config()
            stores = configured_stores(config)
            read_params(sampling_params.extra_args, stores, fingerprints(config, stores))


def _callers_config() -> Any:
    """The `additional_config` of the engine that is asking.

    vLLM does not pass it, and two engines can share a process, so a global would not do. The
    caller is always that engine's input processor. Without one, only RCD_STORES is known.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if (config := getattr(frame.f_locals.get("self"), "vllm_config", None)) is not None:
            return config.additional_config
    return None
