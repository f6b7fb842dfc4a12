"""Engines that would skip the processor or break its stores, and so must not start."""

from typing import Any

from rcd_io.errors import InputError
from vllm_rcd.engines.config import configured_stores, refuse_misspellings

_EXACT_VERIFICATION = ("standard", "block")


def refuse_unfit_engine(config: Any) -> None:
    refuse_misspellings(config.additional_config)
    if speculation := config.speculative_config:
        if not getattr(config, "use_v2_model_runner", True):
            raise InputError(
                "RCD cannot be served with speculative decoding on vLLM's V1 runner, which shows "
                "a logits processor no drafts. Use the V2 runner, or drop --speculative-config"
            )
        if (method := speculation.rejection_sample_method) not in _EXACT_VERIFICATION:
            raise InputError(
                f"RCD cannot be served with rejection_sample_method {method!r}, which keeps drafts "
                f"that a store or a guard has turned down. Use {' or '.join(_EXACT_VERIFICATION)}"
            )
    if config.model_config.is_diffusion:
        raise InputError("RCD cannot serve a diffusion model, which does not write token by token")
    if not configured_stores(config.additional_config):
        return
    if config.lora_config is not None:
        raise InputError(
            "RCD stores cannot be served with LoRA: a logits processor is not told which "
            "adapter a request uses. Merge the adapter and build a store for the result"
        )
    if may_sleep(config.model_config):
        raise InputError(
            "RCD stores cannot be served with sleep mode or the cumem allocator: "
            "vLLM would take their memory for weights, and not bring it back on waking"
        )


def may_sleep(model: Any) -> bool:
    return model.enable_sleep_mode or getattr(model, "enable_cumem_allocator", False)
