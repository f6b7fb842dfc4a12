"""The class that vLLM loads.

In the API process, it validates each request's `rcd_*` parameters. In a worker, calling it returns
the adapter for the model runner in use: `vllm_v2.py` or `vllm_v1.py`.
"""

import inspect
from contextlib import suppress
from importlib import import_module
from typing import Any

from vllm_rcd.engines import hooks
from vllm_rcd.engines.config import refuse_unsupported_engine
from vllm_rcd.engines.validation import validate
from vllm_rcd.engines.vllm_worker import has_logits
from vllm_rcd.params import given_params

hooks.install()  # the general plugin does so too, but it may be turned off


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
