"""The Triton linear layer, in cases that the tiny embedder does not reach."""

import pytest
import torch
import torch.nn.functional as F

from tests.rcd.conftest import DEVICE

pytest.importorskip("triton")


@pytest.mark.parametrize("rows", [1, 17, 33])
def test_large_weights_with_any_number_of_rows(rows):
    """With a large embedder and a long window, the expected rows are not a power of two."""
    from vllm_rcd.kernels.gpu.encoder import linear

    torch.manual_seed(0)
    x, weight = torch.randn(rows, 4096).half(), (torch.randn(1024, 4096) / 64).half()
    out, count = torch.zeros(rows, 1024, device=DEVICE), torch.tensor([rows], device=DEVICE).int()
    linear(x.to(DEVICE), weight.to(DEVICE), None, out, count, rows)
    torch.testing.assert_close(out.cpu(), F.linear(x.float(), weight.float()), atol=2e-3, rtol=0)


def test_gelu_is_close_to_the_exact_one():
    from vllm_rcd.kernels.gpu.encoder import linear

    x = torch.cat([torch.linspace(-12, 12, 1022), torch.tensor([-6e4, 6e4])]).half().view(64, 16)
    out, count = torch.zeros(64, 16, device=DEVICE), torch.tensor([64], device=DEVICE).int()
    linear(x.to(DEVICE), torch.eye(16, device=DEVICE).half(), None, out, count, 64, gelu=True)
    torch.testing.assert_close(out.cpu(), F.gelu(x.float()), atol=4e-5, rtol=1e-6)
