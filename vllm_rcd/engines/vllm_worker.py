"""What both runners' adapters do in a worker: load the stores and the guard, and admit requests."""

import logging
import platform
from typing import Any

import torch
from vllm import envs
from vllm.platforms import current_platform

from rcd_io.errors import InputError
from vllm_rcd.engines.config import configured_cap, configured_stores, taken_fingerprints
from vllm_rcd.engines.meter import Meter, MeteredShaper
from vllm_rcd.engines.metrics import open_counters
from vllm_rcd.engines.vllm_ranks import reports
from vllm_rcd.engines.vllm_refusals import may_sleep
from vllm_rcd.engines.vllm_tokenizer import engine_tokenizer, engine_vocabulary
from vllm_rcd.guarding.cursor import Follower
from vllm_rcd.guarding.guard import Guard
from vllm_rcd.guarding.loading import open_guard
from vllm_rcd.guarding.program import compile_rules
from vllm_rcd.models import lasting_name
from vllm_rcd.params import Params
from vllm_rcd.shaping.cap import in_units
from vllm_rcd.shaping.loading import load_library
from vllm_rcd.shaping.shaper import Shaper, read_request
from vllm_rcd.stores.checkpoint import read_head_weight, sample_checkpoint
from vllm_rcd.stores.manifest import read_manifest

logger = logging.getLogger(__name__)


def open_shaper(config: Any, device: torch.device, slots: int) -> Shaper | None:
    """None if the engine has no store."""
    _log_through_vllm()
    paths = configured_stores(config.additional_config)
    if not paths:
        logger.info("RCD has no store to serve, so only rcd_guard works; set RCD_STORES=NAME=PATH")
        return None
    for name, wanted in taken_fingerprints(config.additional_config).items():
        # Ranks with different stores would sample different tokens, and none would notice.
        if name in paths and read_manifest(paths[name]).fingerprint != wanted:
            raise InputError(
                f"store {name} at {paths[name]} on {platform.node()} is not the one that the "
                "server read at its start; give every node the same copy"
            )
    model = config.model_config
    hub = {"cache_dir": config.load_config.download_dir, "token": model.hf_token}
    tokenizer = engine_tokenizer(config)
    weight = read_head_weight(model.model, revision=model.revision, **hub)
    library = load_library(
        *(paths, tokenizer, weight, device, slots, lasting_name(model.model)),
        cap=configured_cap(config.additional_config),
        host_memory=current_platform.get_device_total_memory() if current_platform.is_cpu() else 0,
        layers=sample_checkpoint(model.model, revision=model.revision, **hub),
    )
    if not reports(config):
        return Shaper(library, slots)
    engine = str(config.parallel_config.data_parallel_index)
    counters = open_counters({"model_name": model.served_model_name, "engine": engine})
    return MeteredShaper(library, slots, Meter(library, counters, envs.VLLM_LOG_STATS_INTERVAL))


def open_engine_guard(config: Any, device: torch.device, slots: int) -> Guard | None:
    """None if the tokenizer will not do, which must not keep the engine from its other work."""
    try:
        vocabulary = engine_vocabulary(config)
    except Exception as error:  # a tokenizer's own code may raise anything
        logger.warning("this engine cannot serve rcd_guard: %s", error)
        return None
    if may_sleep(config.model_config):
        logger.warning("sleep mode would drop the guard's tables, so each guarded step will sync")
        return Guard(vocabulary, slots)
    guard = open_guard(vocabulary, slots, device)
    path = "host path" if type(guard) is Guard else f"Triton path, {in_units(guard.nbytes)}"
    logger.info("RCD guards on %s: %s", device, path)
    return guard


def params_of(shaper: Shaper | None, sampling_params: Any) -> Params | None:
    """Never raises: an error in a worker ends the engine for everyone."""
    try:
        return read_request(sampling_params.extra_args, shaper.library if shaper else None)
    except InputError as error:
        logger.warning("a request skipped validation and is left unshaped: %s", error)
        return None


def follower_of(
    guard: Guard | None, params: Params | None, sampling_params: Any
) -> Follower | None:
    """A request's guard. Never raises."""
    if not params or not params.guard:
        return None
    if not guard:
        logger.warning("a request is left unguarded: this engine cannot serve rcd_guard")
        return None
    program = compile_rules(params.guard, guard.vocabulary)
    return Follower(program, sorted(sampling_params.all_stop_token_ids))


def _log_through_vllm() -> None:
    ours, theirs = logging.getLogger("vllm_rcd"), logging.getLogger("vllm")
    ours.parent = theirs  # so that our lines get vLLM's format and level
