"""The Triton kernels compile for an H100, which the interpreter cannot show."""

import os
import subprocess
import sys

import pytest
import torch

from tests.conftest import ROOT


@pytest.mark.skipif(torch.cuda.is_available(), reason="the other tests run them for real")
def test_every_kernel_compiles_for_a_gpu_and_only_at_start_up(tiny_model, tiny_store):
    pytest.importorskip("triton")
    command = [sys.executable, "-m", "tests.rcd.compile_for_hopper", tiny_model, tiny_store]
    environment = os.environ | {"TRITON_INTERPRET": "0"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    assert set(done.stdout.split()) == {
        "_join_bytes", "_normalise", "_split_words", "look_up", "_linear", "attend", "layer_norm",
        "pool", "_find", "_spread", "_average", "_log_sums", "_mix", "_guard",
        "_add_to_tally", "_rank",
    }  # fmt: skip
