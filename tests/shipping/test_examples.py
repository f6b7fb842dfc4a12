"""Each example runs as its first lines say. `vllm_server` is examples/serve.sh."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import MODEL, ROOT
from tests.experiments.stage import sqa
from tests.rcd.mixed_batch import ONE_PROCESS
from tests.serving import ENGINE_ENVIRONMENT
from tests.shipping.reader import LANGUAGE_MODEL

EXAMPLES = ROOT / "examples"
SMALL_DEFAULT = (
    f"from sqa_prompts.endpoints.embedded import engine; engine.DEFAULT_MODEL = {MODEL!r}\n"
)
pytestmark = pytest.mark.model


@pytest.fixture
def answers(tmp_path):
    """Runs an example with the tests' model, and gives the lines that it prints by their labels."""

    def run(name, *arguments):
        script = shutil.copytree(EXAMPLES, tmp_path / "examples") / name
        script.write_text(SMALL_DEFAULT + LANGUAGE_MODEL.sub(MODEL, script.read_text()))
        command = [sys.executable, script, *arguments]
        environment = os.environ | ENGINE_ENVIRONMENT | ONE_PROCESS
        printed = subprocess.check_output(
            command, cwd=tmp_path, env=environment, text=True, timeout=900
        )
        return by_label(printed)

    return run


def by_label(text):
    parts = (line.partition(":") for line in text.splitlines())
    return {label: rest.strip() for label, _, rest in parts}


def assert_cured(lines):
    assert "should" in lines["Plain answer"] and lines["Plain answer"].endswith("[weakened]")
    assert "shall" in lines["With the guard"] and lines["With the guard"].endswith("[kept]")
    assert lines["With the store"].endswith(("[weakened]", "[kept]"))


def test_no_example_is_left_out():
    runnable = {path.name for path in EXAMPLES.iterdir() if path.suffix in (".py", ".sh", ".yaml")}
    assert runnable == {"client.py", "experiment.yaml", "first_answer.py", "offline.py", "serve.sh"}


@pytest.mark.xdist_group("shipping")
def test_first_answer(answers):
    """So weak a model may find no answer, but the guard lets none through that has drifted."""
    lines = answers("first_answer.py")
    assert lines["Plain answer"] and lines["With the store"]
    assert lines["With the guard"].endswith(("[kept]", "[None]"))


@pytest.mark.vllm
@pytest.mark.xdist_group("shipping")
def test_offline(answers):
    assert_cured(answers("offline.py"))


@pytest.mark.vllm
def test_client(answers, vllm_server):
    assert_cured(answers("client.py", vllm_server))


@pytest.mark.vllm
def test_experiment(vllm_server, tmp_path):
    """With its line for a server, and on two of its rows."""
    text = LANGUAGE_MODEL.sub(MODEL, (EXAMPLES / "experiment.yaml").read_text())
    text = text.replace("# base_url: http://127.0.0.1:8000/v1", f"base_url: {vllm_server}")
    (file := tmp_path / "experiment.yaml").write_text(text)
    status, printed, warnings = sqa("run", file, "--rows", 2, "--out", tmp_path / "run")
    assert status == 0 and "Gate passed" in printed, printed + warnings
    assert "guarded" in (tmp_path / "run" / "report.html").read_text("utf-8")
