"""Each example runs as its first lines say. `vllm_server` is examples/serve.sh."""

import os
import runpy
import shutil
import subprocess
import sys

import pytest

from tests.conftest import MODEL, ROOT
from tests.experiments.stage import sqa
from tests.serving import ENGINE_ENVIRONMENT, ONE_PROCESS
from tests.shipping.pages import PAGES, read_blocks
from tests.shipping.reader import LANGUAGE_MODEL

EXAMPLES = ROOT / "examples"
pytestmark = [pytest.mark.model, pytest.mark.usefixtures("new_user")]


@pytest.fixture
def run_example(miniature, tmp_path, monkeypatch, capsys):
    """A function that runs an example in this process, and returns what it prints."""

    def run(name, *arguments):
        script = shutil.copytree(EXAMPLES, tmp_path / "examples") / name
        shutil.copy(ROOT / "LICENSE", tmp_path)
        script.write_text(LANGUAGE_MODEL.sub(miniature, script.read_text()))
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(script), run_name="__main__")
        return capsys.readouterr().out

    return run


def assert_the_guard_keeps_the_force(printed):
    lines = dict(line.partition(":")[::2] for line in printed.splitlines())
    assert "should" in lines["Plain answer"] and lines["Plain answer"].endswith("[weakened]")
    assert "shall" in lines["With the guard"] and lines["With the guard"].endswith("[kept]")
    assert lines["With the store"].endswith(("[weakened]", "[kept]"))


def test_no_example_is_left_out():
    runnable = {path.name for path in EXAMPLES.iterdir() if path.suffix in (".py", ".sh", ".yaml")}
    assert runnable == {"client.py", "experiment.yaml", "first_answer.py", "offline.py", "serve.sh"}


def test_first_answer(run_example):
    """The model is random, so its answers are not judged."""
    printed = run_example("first_answer.py")
    assert printed.count("\nQ: ") == printed.count("\nA: ") == 4


@pytest.mark.vllm
@pytest.mark.xdist_group("shipping")
def test_offline_and_the_blocks_in_the_docs_that_start_an_engine(tmp_path):
    """offline.py comes first, and builds the store that the blocks use."""
    blocks = [block for page in PAGES for block in read_blocks(page) if block.starts_vllm]
    scripts = [EXAMPLES / "offline.py"]
    for number, block in enumerate(each for each in blocks if not each.exempt):
        scripts.append(tmp_path / f"block_{number}.py")
        scripts[-1].write_text(LANGUAGE_MODEL.sub(MODEL, block.text))
    printed = subprocess.check_output(
        [sys.executable, "-m", "tests.shipping.one_engine", MODEL, *scripts],
        cwd=tmp_path,
        env=os.environ | ENGINE_ENVIRONMENT | ONE_PROCESS,
        text=True,
        timeout=900,
    )
    assert_the_guard_keeps_the_force(printed)


@pytest.mark.vllm
def test_client(run_example, vllm_server):
    assert_the_guard_keeps_the_force(run_example("client.py", vllm_server))


@pytest.mark.vllm
def test_experiment(vllm_server, tmp_path):
    """With its line for a server, and on two of its rows."""
    text = LANGUAGE_MODEL.sub(MODEL, (EXAMPLES / "experiment.yaml").read_text())
    text = text.replace("# base_url: http://127.0.0.1:8000/v1", f"base_url: {vllm_server}")
    (file := tmp_path / "experiment.yaml").write_text(text)
    status, printed, warnings = sqa("run", file, "--rows", 2, "--out", tmp_path / "run")
    assert status == 0 and "Gate passed" in printed, printed + warnings
    assert "guarded" in (tmp_path / "run" / "report.html").read_text("utf-8")
