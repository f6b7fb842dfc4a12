import importlib.util
import os
from pathlib import Path
from unittest.mock import patch

import pytest
import torch

from tests.serving import serve_by_script

ROOT = Path(__file__).parent.parent
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_MODEL = "sqa_prompts.endpoints.embedded.engine.DEFAULT_MODEL"  # where it is read

if not torch.cuda.is_available():
    # Triton reads this when it is first imported.
    os.environ.setdefault("TRITON_INTERPRET", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Run the tests of real models in one worker, where they share the models and one server."""
    for item in items:
        if item.get_closest_marker("xdist_group"):
            continue
        real_engine = item.get_closest_marker("vllm") and "tiny_model" not in item.fixturenames
        if real_engine or item.get_closest_marker("model"):
            item.add_marker(pytest.mark.xdist_group("models"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    if item.get_closest_marker("vllm") and not importlib.util.find_spec("vllm"):
        # In CI a missing vLLM is a broken set-up, and must not look like success.
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs vLLM")


@pytest.fixture(scope="session", autouse=True)
def small_default_model():
    """No test may load the real default, which has 3B parameters."""
    with patch(DEFAULT_MODEL, MODEL):
        yield


@pytest.fixture(scope="session")
def shared():
    """Public data sets and documents, kept beside the checkout."""
    if not (folder := ROOT.parent / "shared").is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    from vllm_rcd import build_store

    path = tmp_path_factory.mktemp("stores") / "rules"
    build_store(ROOT / "examples" / "pairs.jsonl", MODEL, path, progress=False)
    return path


@pytest.fixture(scope="session")
def vllm_server(tmp_path_factory):
    """The base URL of examples/serve.sh. Its store, "rules", is built just as `store` is."""
    log = tmp_path_factory.mktemp("vllm") / "serve.log"
    with serve_by_script(ROOT / "examples" / "serve.sh", MODEL, log) as url:
        yield url
