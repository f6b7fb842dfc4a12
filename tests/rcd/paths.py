"""Load stores on a chosen code path, whichever one the device would use by default."""

from dataclasses import replace
from unittest import mock

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tests.rcd.conftest import DEVICE
from vllm_rcd.engines import loading
from vllm_rcd.models import load_model
from vllm_rcd.stores.weights import sample_model


def require_numba():
    pytest.importorskip("numba")
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        pytest.skip("the Numba kernels need AVX2")


def open_library(model, stores, path="torch", *, whole_rows=False, half=False, rows=32):
    """Return a `Library` on the path "torch", "numba" or "kernels" (Triton)."""
    if path == "numba":
        require_numba()
    network, tokenizer = load_model(model, torch.device("cpu"))
    device = DEVICE if path == "kernels" else torch.device("cpu")
    dtype = torch.float16 if half or device.type == "cuda" else torch.float32
    with (
        mock.patch.object(loading, "_budget", lambda _: 1 << 40 if whole_rows else 0),
        mock.patch.object(loading, "_precision", lambda _: dtype),
        mock.patch.object(loading, "takes_numba", lambda *_: path == "numba"),
    ):
        weight = network.get_output_embeddings().weight.detach()
        library = loading.load_library(
            stores, tokenizer, weight, device, rows, model, layers=sample_model(network)
        )
    if path == "kernels" and device.type == "cpu":
        pytest.importorskip("triton")
        from vllm_rcd.kernels.gpu.step import KernelStep

        banks = [(bank, KernelStep(bank, rows, library.window)) for bank, _ in library.banks]
        return replace(library, banks=banks)
    return library


class Operations(TorchDispatchMode):
    """Records the torch operations that run inside it."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.seen.append(operation)
        return operation(*args, **kwargs or {})

    def syncs(self):
        """Return the operations that make the host wait for the device."""
        tags = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
        return [operation for operation in self.seen if tags & set(operation.tags)]
