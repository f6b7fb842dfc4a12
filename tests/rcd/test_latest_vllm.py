import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT


@pytest.mark.vllm
def test_the_interfaces_of_the_latest_release():
    """It has no CPU build to run an engine with, but its loaders and state work anywhere."""
    latest = Path(sys.prefix) / "vllm-latest"
    if not latest.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `scripts/dev.py test`")
    script = "import sys, pytest, vllm; print(vllm.__file__); sys.exit(pytest.main(sys.argv[1:]))"
    done = subprocess.run(
        [sys.executable, "-c", script, "--tb=short", "tests/rcd/test_vllm_interfaces.py"],
        cwd=ROOT,
        env=os.environ
        | {"PYTHONPATH": str(latest), "VLLM_TARGET_DEVICE": "cpu", "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    assert str(latest) in done.stdout
    assert "4 skipped" in done.stdout  # those of V1, and nothing else
