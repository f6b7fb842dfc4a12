"""What both runners' adapters do in a worker: load the stores and the guard, and admit requests."""

import logging
import platform
import threading
import time
import weakref
from typing import Any

import torch
from vllm import envs
from vllm.distributed import parallel_state
from vllm.platforms import current_platform

from rcd_io.errors import InputError
from vllm_rcd.engines.config import (
    Counters,
    configured_cap,
    configured_stores,
    may_sleep,
    open_counters,
    taken_fingerprints,
)
from vllm_rcd.engines.loading import in_units, load_library, open_guard
from vllm_rcd.engines.vllm_tokenizer import engine_tokenizer, engine_vocabulary
from vllm_rcd.guarding.guard import Follower, Guard
from vllm_rcd.guarding.program import compile_rules
from vllm_rcd.models import lasting_name
from vllm_rcd.params import Params
from vllm_rcd.shaping import Library, Shaper, read_request
from vllm_rcd.stores.manifest import read_manifest
from vllm_rcd.stores.store import read_head_weight, sample_checkpoint

# This worker's part in sampling, under tensor and pipeline parallelism.


def samples(config: Any) -> bool:
    """Only the last pipeline stage has logits, unless torchrun has them sent to every rank."""
    if config.parallel_config.distributed_executor_backend == "external_launcher":
        return True
    return not _is_parallel() or parallel_state.get_pp_group().is_last_rank


def reports(config: Any) -> bool:
    """Ranks that sample the same rows must count them once; sharded ones each have their own."""
    if not _is_parallel():
        return True
    sharded = getattr(config.parallel_config, "enable_batch_sharded_sampling", False)
    first = sharded or parallel_state.get_tp_group().is_first_rank
    last_stage = parallel_state.get_pp_group().is_last_rank
    return first and last_stage and parallel_state.get_pcp_group().is_first_rank


def _is_parallel() -> bool:
    return parallel_state.model_parallel_is_initialized()


class IdleAdapter:
    """For a rank that never samples, and so has no use for stores. Only V1 calls it."""

    def is_argmax_invariant(self) -> bool:
        return False

    def update_state(self, batch_update: Any) -> None:
        pass


# How often each store fires. A thread of its own reads the counts, so that no step waits.

logger = logging.getLogger(__name__)

_READ_SECONDS = 1.0
_COPY_SECONDS = 0.02  # a copy that takes longer is seen at the next reading


class MeteredShaper(Shaper):
    def __init__(self, library: Library, slots: int, meter: "Meter") -> None:
        super().__init__(library, slots)
        self.meter = meter
        weakref.finalize(self, meter.stop)  # also at exit

    def admit(self, slot: int, params: Params | None) -> None:
        super().admit(slot, params)
        if params and params.store:
            self.meter.start()


class Meter:
    def __init__(self, library: Library, counters: Counters | None, log_seconds: float) -> None:
        self._totals, self._names = library.totals, list(library.stores)
        self._counters, self._log_seconds = counters, log_seconds
        self._stream = None if library.device.type == "cpu" else torch.Stream(library.device)
        pinned = self._stream is not None
        self._host = torch.zeros(len(self._names), 2, dtype=torch.int64, pin_memory=pinned)
        self._logged = self._read()  # which also loads the copy's kernel, and publishes zeros
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="rcd-meter", daemon=True)

    def start(self) -> None:
        """With the first request, since until then vLLM may be capturing CUDA graphs."""
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(5)

    def _run(self) -> None:
        due, last = time.monotonic() + self._log_seconds, False
        while not last:
            last = self._stopping.wait(_READ_SECONDS)
            totals = self._read()
            if last or time.monotonic() >= due:
                self._log(totals)
                due = time.monotonic() + self._log_seconds

    @torch.inference_mode()
    def _read(self) -> dict[str, tuple[int, int]]:
        if self._stream is None:
            self._host.copy_(self._totals())
        else:
            with self._stream:
                self._host.copy_(self._totals(), non_blocking=True)
            time.sleep(_COPY_SECONDS)  # waiting for the stream would count as a sync
        totals = dict(zip(self._names, map(tuple, self._host.tolist()), strict=True))
        if self._counters:
            self._counters.write(totals)
        return totals

    def _log(self, totals: dict[str, tuple[int, int]]) -> None:
        for name, (steps, shaped) in totals.items():
            new_steps, new_shaped = steps - self._logged[name][0], shaped - self._logged[name][1]
            if new_steps:
                lately = f"{new_shaped:,} of {new_steps:,} steps ({new_shaped / new_steps:.1%})"
                in_all = f"{shaped:,} of {steps:,}"
                logger.info("RCD store %s shaped %s; %s since the start", name, lately, in_all)
        self._logged = totals


vllm_worker_logger = logging.getLogger(__name__)


def open_shaper(config: Any, device: torch.device, slots: int) -> Shaper | None:
    """None if the engine has no store."""
    _log_through_vllm()
    paths = configured_stores(config.additional_config)
    if not paths:
        vllm_worker_logger.info(
            "RCD has no store to serve, so only rcd_guard works; set RCD_STORES=NAME=PATH"
        )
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
        vllm_worker_logger.warning("this engine cannot serve rcd_guard: %s", error)
        return None
    if may_sleep(config.model_config):
        vllm_worker_logger.warning(
            "sleep mode would drop the guard's tables, so each guarded step will sync"
        )
        return Guard(vocabulary, slots)
    guard = open_guard(vocabulary, slots, device)
    path = "host path" if type(guard) is Guard else f"Triton path, {in_units(guard.nbytes)}"
    vllm_worker_logger.info("RCD guards on %s: %s", device, path)
    return guard


def params_of(shaper: Shaper | None, sampling_params: Any) -> Params | None:
    """Never raises: an error in a worker ends the engine for everyone."""
    try:
        return read_request(sampling_params.extra_args, shaper.library if shaper else None)
    except InputError as error:
        vllm_worker_logger.warning("a request skipped validation and is left unshaped: %s", error)
        return None


def follower_of(
    guard: Guard | None, params: Params | None, sampling_params: Any
) -> Follower | None:
    """A request's guard. Never raises."""
    if not params or not params.guard:
        return None
    if not guard:
        vllm_worker_logger.warning(
            "a request is left unguarded: this engine cannot serve rcd_guard"
        )
        return None
    program = compile_rules(params.guard, guard.vocabulary)
    return Follower(program, sorted(sampling_params.all_stop_token_ids))


def _log_through_vllm() -> None:
    ours, theirs = logging.getLogger("vllm_rcd"), logging.getLogger("vllm")
    ours.parent = theirs  # so that our lines get vLLM's format and level
