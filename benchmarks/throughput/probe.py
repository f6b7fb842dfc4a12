"""A vLLM worker that reports the plugin's memory, compiled kernels and time."""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from vllm.platforms import current_platform

from vllm_rcd.engines.loading import held

if current_platform.is_cpu():
    from vllm.v1.worker.cpu_worker import CPUWorker as Worker
else:
    from vllm.v1.worker.gpu_worker import Worker


class ProbedWorker(Worker):
    def determine_available_memory(self) -> int:
        """Install the counters. vLLM calls this just before it sizes its KV cache."""
        self.host_seconds, self.captures = 0.0, 0
        self.bytes_before_cache, plugin = self._bytes(), self._processor("shaper")
        for name in ("apply", "add_request", "update_state"):
            if hasattr(plugin, name):
                setattr(plugin, name, self._timed(getattr(plugin, name)))
        begin = torch.cuda.CUDAGraph.capture_begin

        def counted(*args: Any, **options: Any) -> None:
            self.captures += 1
            begin(*args, **options)

        torch.cuda.CUDAGraph.capture_begin = counted
        return super().determine_available_memory()

    def facts(self) -> dict[str, Any]:
        plugin, baseline = self._processor("shaper"), self._processor("baseline")
        ((bank, step),) = plugin.shaper.library.banks
        steps, hits = plugin.shaper.library.totals()[0].tolist()
        allocated = peak = 0
        if torch.cuda.is_available():
            allocated, peak = torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()
            torch.cuda.reset_peak_memory_stats()
        return {
            "allocated": allocated,
            "peak": peak,  # since the last call
            "sync_check": os.environ.get("VLLM_GPU_SYNC_CHECK"),
            "steps": steps + (baseline.steps if baseline else 0),
            "hits": hits + (baseline.hits if baseline else 0),
            "host_seconds": self.host_seconds,
            "compiled": _compiled(),
            "captures": self.captures,
            "bytes": self._bytes(),
            "bytes_before_cache": self.bytes_before_cache,
            "path": f"{type(plugin).__name__}, {type(step).__name__}, "
            + ("whole rows" if bank.values.head is None else "hidden states"),
        }

    def _processor(self, holding: str) -> Any:
        runner = self.model_runner
        processors = getattr(runner.sampler, "logits_processors", None)
        processors = processors or runner.input_batch.logitsprocs.all  # V1's
        return next((each for each in processors if hasattr(each, holding)), None)

    def _bytes(self) -> int:
        plugin = self._processor("shaper")
        return sum(held(plugin.shaper.library.banks)) + plugin.guard.nbytes

    def _timed(self, work: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*args: Any) -> Any:
            start = time.perf_counter()
            result = work(*args)
            self.host_seconds += time.perf_counter() - start
            return result

        return timed


def _compiled() -> int:
    """Return how many versions of the plugin's kernels Triton and Numba hold."""
    modules = [each for name, each in list(sys.modules.items()) if "vllm_rcd.kernels." in name]
    kernels = {id(each): each for module in modules for each in vars(module).values()}
    total = 0
    for kernel in kernels.values():
        if type(kernel).__name__ == "JITFunction":
            total += sum(len(cache[0]) for cache in kernel.device_caches.values())
        elif type(kernel).__name__ == "CPUDispatcher":
            total += len(kernel.signatures)
    return total
