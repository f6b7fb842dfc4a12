"""The fastest step that a bank's device and embedder allow."""

import logging
from importlib.util import find_spec

import torch

from vllm_rcd.embedding.embedder import DeviceEmbedder, Embedder
from vllm_rcd.shaping.bank import Bank
from vllm_rcd.shaping.shaper import Step

logger = logging.getLogger(__name__)


def takes_kernels(embedder: Embedder, device: torch.device) -> bool:
    on_gpu = isinstance(embedder, DeviceEmbedder) and device.type == "cuda"
    return on_gpu and find_spec("triton") is not None


def open_step(bank: Bank, rows: int, window: int) -> tuple[Step, str]:
    """The step for about `rows` rows, and the name of its path."""
    if takes_kernels(bank.embedder, bank.keys.device):
        from vllm_rcd.kernels.step import KernelStep

        return KernelStep(bank, rows, window), "Triton path"
    if not isinstance(bank.embedder, DeviceEmbedder):
        return bank.shape, "host path"
    if not bank.keys.is_cpu:
        logger.warning("Triton is not available on %s: each step will sync", bank.keys.device)
    return bank.shape, "torch path"
