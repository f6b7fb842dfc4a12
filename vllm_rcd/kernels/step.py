"""One shaping step on a GPU: a graph replay and two launches. Twin: `Bank.shape`."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from vllm_rcd.kernels.mix import mix
from vllm_rcd.kernels.retrieval import BUCKETS, Retrieval
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.settings import Settings


class KernelStep:
    """Its buffers, kernels and graphs are all made with it. A step allocates only its result."""

    def __init__(self, bank: Bank, rows: int, window: int) -> None:
        self.retrieval = found = Retrieval(bank, rows, window)
        self.rows, self.windows, self.packed = found.rows, found.windows, found.packed
        self.settings, device = Settings.unpack(self.packed), bank.keys.device
        self.replays = {
            size: _capture(partial(self.retrieval, size), device)
            for size in BUCKETS
            if size <= self.rows
        }
        logits = torch.zeros(1, bank.values.vocab, dtype=torch.float32, device=device)
        self(logits, self.windows[:1].clone(), self.packed[:, :1].clone())

    def __call__(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        counts = []
        with torch.cuda.device_of(logits):  # Triton launches on the current device
            for start in range(0, len(logits), self.rows):
                part = slice(start, start + self.rows)
                counts.append(self._shape(logits[part], windows[part], packed[:, part]))
        return counts[0] if len(counts) == 1 else torch.cat(counts)

    def _shape(self, logits: Tensor, windows: Tensor, packed: Tensor) -> Tensor:
        rows, found = len(logits), self.retrieval
        size = next(size for size in self.replays if size >= rows)
        self.windows[:rows] = windows
        self.packed[:, :rows] = packed
        if rows < size:
            self.packed[:, rows:size].zero_()
        self.replays[size]()
        mix(logits, found.retrieved, self.settings, found.sums)
        return found.neighbours.counts[:rows].clone()


def _capture(work: Callable[[], None], device: torch.device) -> Callable[[], None]:
    if device.type != "cuda":  # Triton's interpreter
        return work
    with torch.cuda.device(device):
        work()  # compiles, which a capture may not do
        graph = torch.cuda.CUDAGraph()
        # Thread-local, since NCCL's watchdog makes CUDA calls of its own meanwhile.
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            work()
    return graph.replay
