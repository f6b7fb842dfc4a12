"""What both runners' adapters do in a worker: load the stores and the guard, and read requests."""

import logging
import platform
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from vllm import envs
from vllm.distributed import parallel_state
from vllm.platforms import current_platform

from rcd_io.errors import InputError
from vllm_rcd.engines.config import (
    configured_cap,
    configured_fingerprints,
    configured_stores,
    may_sleep,
)
from vllm_rcd.engines.loading import format_size, load_library, open_guard
from vllm_rcd.engines.metrics import Meter, MeteredShaper
from vllm_rcd.guarding.guard import Follower, Guard
from vllm_rcd.guarding.turns import Turns
from vllm_rcd.guarding.vocabulary import Vocabulary
from vllm_rcd.kernels.gpu.guard_table import pack
from vllm_rcd.models import lasting_name, load_tokenizer
from vllm_rcd.params import PACKED, Params, read_params
from vllm_rcd.shaping import Shaper, read_request
from vllm_rcd.stores.manifest import read_manifest
from vllm_rcd.stores.weights import read_head_weight, sample_checkpoint

logger = logging.getLogger(__name__)

_turns: dict[Any, Turns | str] = {}  # for each model in this process; or why it cannot be guarded


class Adapter:
    """The base of both adapters: a shaper and a guard, each with a slot for every request."""

    def __init__(self, config: Any, device: torch.device, slots: int) -> None:
        logging.getLogger("vllm_rcd").parent = logging.getLogger("vllm")  # for its format and level
        self.shaper = _open_shaper(config, device, slots)
        self.turns, self.guard = None, None
        try:
            self.turns = engine_turns(config)
        except InputError as error:  # the engine must still serve other requests
            logger.warning("%s", error)
        else:
            self.guard = _open_guard(config, self.turns.vocabulary, device, slots)

    def read(
        self, sampling_params: Any, prompt: Sequence[int] = ()
    ) -> tuple[Params | None, Follower | None]:
        """Return a request's parameters and its compiled guard rules.

        This never raises, since an error in a worker stops the engine for everyone.
        """
        params = self.params_of(sampling_params.extra_args)
        if not params or not params.guard:
            return params, None
        if not self.turns:
            logger.warning("a request is left unguarded: this engine cannot serve rcd_guard")
            return params, None
        stop_tokens = sorted(sampling_params.all_stop_token_ids)
        return params, self.turns.follower(params.guard, prompt, stop_tokens)

    def params_of(self, args: Mapping[str, Any] | None) -> Params | None:
        try:
            return read_request(args, self.shaper.library if self.shaper else None)
        except InputError as error:
            logger.warning("a request skipped validation and is left unshaped: %s", error)
            return None

    def admit(self, slot: int, params: Params | None, follower: Follower | None) -> None:
        """Give a slot to a request. With None, clear it."""
        if self.shaper:
            self.shaper.admit(slot, params)
        if self.guard:
            self.guard.admit(slot, follower)


def pack_guard(sampling_params: Any, prompt: Sequence[int], config: Any) -> None:
    """In the front end, add a valid request's compiled rules to its parameters.

    A worker then only copies them to the GPU, so that the engine's loop compiles nothing.
    """
    args = sampling_params.extra_args
    params = read_params({"rcd_guard": args["rcd_guard"]}, ())
    assert params and params.guard
    stop_tokens = sorted(sampling_params.all_stop_token_ids)
    follower = engine_turns(config).follower(params.guard, prompt, stop_tokens)
    sampling_params.extra_args = args | {PACKED: pack(follower).tobytes()}


def has_logits(config: Any) -> bool:
    """Return whether this rank samples: the last pipeline stage does, and under torchrun all do."""
    if config.parallel_config.distributed_executor_backend == "external_launcher":
        return True
    is_parallel = parallel_state.model_parallel_is_initialized()
    return not is_parallel or parallel_state.get_pp_group().is_last_rank


def engine_turns(config: Any) -> Turns:
    """Return the guard's view of the engine's model. Raise InputError if it cannot be guarded."""
    model, reasoning = config.model_config, config.reasoning_config
    thinking: tuple[Any, ...] = ()
    if reasoning and reasoning.enabled:
        closings = reasoning.natural_reasoning_end_token_ids, reasoning.reasoning_end_token_ids
        thinking = tuple((tuple(reasoning.reasoning_start_token_ids), tuple(c)) for c in closings)
    key = model.model, model.tokenizer, model.tokenizer_revision, thinking
    if key not in _turns:
        ends = [
            getattr(model.hf_text_config, "eos_token_id", None),
            model.try_get_generation_config().get("eos_token_id"),
        ]
        try:
            _turns[key] = Turns(_engine_tokenizer(config), ends, thinking)
        except Exception as error:  # a tokenizer's own code may raise anything
            _turns[key] = f"this server cannot serve rcd_guard: {error}"
    if isinstance(turns := _turns[key], str):
        raise InputError(turns)
    return turns


def _engine_tokenizer(config: Any) -> Any:
    model = config.model_config
    return load_tokenizer(
        model.tokenizer,
        revision=model.tokenizer_revision,
        trust_remote_code=model.trust_remote_code,
        cache_dir=config.load_config.download_dir,
        token=model.hf_token,
    )


def _open_shaper(config: Any, device: torch.device, slots: int) -> Shaper | None:
    """Load the engine's stores. Return None if it has none."""
    paths = configured_stores(config.additional_config)
    if not paths:
        logger.info("RCD has no store to serve, so only rcd_guard works; set RCD_STORES=NAME=PATH")
        return None
    for name, fingerprint in configured_fingerprints(config.additional_config).items():
        # Ranks with different stores would sample different tokens, and none would notice.
        if name in paths and read_manifest(paths[name]).fingerprint != fingerprint:
            raise InputError(
                f"store {name} at {paths[name]} on {platform.node()} is not the one that the "
                "server read at its start; give every node the same copy"
            )
    model = config.model_config
    hub = {
        "revision": model.revision,
        "cache_dir": config.load_config.download_dir,
        "token": model.hf_token,
    }
    library = load_library(
        paths,
        _engine_tokenizer(config),
        read_head_weight(model.model, **hub),
        device,
        slots,
        lasting_name(model.model),
        cap=configured_cap(config.additional_config),
        host_memory=current_platform.get_device_total_memory() if current_platform.is_cpu() else 0,
        layers=sample_checkpoint(model.model, **hub),
    )
    if not _reports_counts(config):
        return Shaper(library, slots)
    engine = str(config.parallel_config.data_parallel_index)
    labels = {"model_name": model.served_model_name, "engine": engine}
    return MeteredShaper(library, slots, Meter(library, labels, envs.VLLM_LOG_STATS_INTERVAL))


def _reports_counts(config: Any) -> bool:
    """Of ranks that sample the same rows, only one reports. Sharded ranks each have their own."""
    if not parallel_state.model_parallel_is_initialized():
        return True
    is_sharded = getattr(config.parallel_config, "enable_batch_sharded_sampling", False)
    return (
        (is_sharded or parallel_state.get_tp_group().is_first_rank)
        and parallel_state.get_pp_group().is_last_rank
        and parallel_state.get_pcp_group().is_first_rank
    )


def _open_guard(config: Any, vocabulary: Vocabulary, device: torch.device, slots: int) -> Guard:
    if may_sleep(config.model_config):
        logger.warning("sleep mode would drop the guard's tables, so each guarded step will sync")
        return Guard(vocabulary, slots)
    guard = open_guard(vocabulary, slots, device)
    path = "host path" if type(guard) is Guard else f"Triton path, {format_size(guard.nbytes)}"
    logger.info("RCD guards on %s: %s", device, path)
    return guard
