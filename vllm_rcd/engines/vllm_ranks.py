"""This worker's part in sampling, under tensor and pipeline parallelism."""

from typing import Any

from vllm.distributed import parallel_state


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
