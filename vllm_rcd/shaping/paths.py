"""The fastest step that a bank's device and embedder allow."""

import logging
from functools import cache
from importlib.util import find_spec

import torch

from vllm_rcd.embedding.embedder import DeviceEmbedder, Embedder
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.shaper import Step

logger = logging.getLogger(__name__)


def takes_kernels(embedder: Embedder, device: torch.device) -> bool:
    on_gpu = isinstance(embedder, DeviceEmbedder) and device.type == "cuda"
    return on_gpu and find_spec("triton") is not None


def takes_numba(embedder: Embedder, device: torch.device) -> bool:
    """Numba comes with vLLM. The sizes must fill whole vectors."""
    if not isinstance(embedder, DeviceEmbedder) or device.type != "cpu" or not find_spec("numba"):
        return False
    encoder = embedder.encoder
    wide, width = encoder.layers[0].up.weight.shape
    return (
        torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        and encoder.words.dtype == torch.float32
        and not (width % 16 or wide % 16 or width // encoder.heads % 8)
        and _numba_works()
    )


@cache
def _numba_works() -> bool:
    try:
        from numba import config
    except ImportError as error:  # as with a newer NumPy than it knows
        logger.warning("Numba cannot be used, so shaping is slower: %s", error)
        return False
    # The kernels name AVX2 instructions, so Numba must be compiling, and for this CPU.
    options = vars(config)
    return options["ENABLE_AVX"] and not any(
        options[name] for name in ("DISABLE_JIT", "CPU_NAME", "CPU_FEATURES")
    )


def open_step(bank: Bank, rows: int, window: int) -> tuple[Step, str]:
    """The step for about `rows` rows, and the name of its path."""
    if takes_kernels(bank.embedder, bank.keys.device):
        from vllm_rcd.kernels.step import KernelStep

        return KernelStep(bank, rows, window), "Triton path"
    if takes_numba(bank.embedder, bank.keys.device):
        from vllm_rcd.kernels.cpu.step import CpuStep

        return CpuStep(bank), "Numba path"
    if not isinstance(bank.embedder, DeviceEmbedder):
        return bank.shape, "host path"
    if not bank.keys.is_cpu:
        logger.warning("Triton is not available on %s: each step will sync", bank.keys.device)
    return bank.shape, "torch path"
