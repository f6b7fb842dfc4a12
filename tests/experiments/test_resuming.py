"""`sqa ask --questions` when a call hangs or fails, or the command is killed."""

import json
import os
import subprocess
import sys
import threading

import pytest

from tests.answers.reader import Reader, case_in, step_of
from tests.experiments.stage import refusal, rows, sqa, write_rows

KEY = "sk-not-a-real-key-0123456789"


@pytest.fixture
def reader(stage):
    reader = Reader()
    stage.script = lambda body: reader(body)[:2]
    return reader


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "vllm-rcd" / "calls"


@pytest.fixture
def command(stage, dataset, cache, monkeypatch):
    monkeypatch.setenv("OUR_KEY", KEY)
    write_rows(dataset, rows(4))
    endpoint = ["--base-url", stage.url, "--api-key-env", "OUR_KEY"]
    return ["ask", "--questions", str(dataset), *endpoint, "--no-meaning", "--json"]


@pytest.fixture
def hang(reader):
    """The first question hangs at its second call, until the event is set."""
    released = threading.Event()

    def covered(body):
        if "valve 0 " in case_in(body):
            released.wait(120)
        return "Yes"

    reader.covered = covered
    yield released
    released.set()


def ids(printed):
    return [json.loads(line)["id"] for line in printed.splitlines()]


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_past_a_hung_call_and_a_kill_loses_nothing(
    stage, command, cache, hang, terminal
):
    if terminal and not hasattr(os, "openpty"):
        pytest.skip("needs a pseudo-terminal")
    ours, theirs = os.openpty() if terminal else os.pipe()
    program = [sys.executable, "-c", "from sqa_prompts.cli import main; main()", *command]
    with subprocess.Popen(program, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"answered: 3/4" not in shown:
                more = os.read(ours, 1000)
                assert more, shown
                shown += more
        finally:
            process.kill()
            os.close(ours)
    assert shown.lstrip().startswith(b"answered: 0/4") and b"{" not in shown
    assert cache.stat().st_mode & 0o077 == 0
    hang.set()
    stage.bodies.clear()
    status, printed, _ = sqa(*command)
    assert (status, ids(printed)) == (0, ["q0", "q1", "q2", "q3"])
    assert all("valve 0 " in case_in(body) for body in stage.bodies)
    assert "notes" not in map(step_of, stage.bodies) and not [*cache.iterdir()]


@pytest.mark.parametrize(("options", "tries"), [((), 2), (("--retries", 0), 1)])
def test_a_hung_call_times_out_and_the_rest_are_answered(stage, command, hang, options, tries):
    status, printed, message = sqa(*command, "--timeout", 2, *options)
    assert status == 2 and "1 of 4" in message and "no reply within 2 seconds" in message
    assert ids(printed) == ["q0", "q1", "q2", "q3"]
    own = [step_of(body) for body in stage.bodies if "valve 0 " in case_in(body)]
    assert own == ["notes", *["covered"] * tries]


@pytest.mark.parametrize(
    ("step", "error", "first_status"),
    [
        ("covered", f"bad request with {KEY}", 2),
        ("covered", "This model's maximum context length is 10 tokens", 2),
        ("answer", "broken", 0),  # the rule is quoted
    ],
)
def test_a_failed_call_is_tried_again_and_no_key_is_saved(
    stage, reader, command, cache, step, error, first_status
):
    usual = getattr(reader, step)
    setattr(reader, step, lambda b: refusal(400, error) if "valve 3 " in case_in(b) else usual)
    assert sqa(*command).status == first_status
    [journal] = cache.glob("*/calls.jsonl")
    assert KEY not in journal.read_text() and error[:12] in journal.read_text()
    setattr(reader, step, usual)
    stage.bodies.clear()
    assert sqa(*command).status == 0
    assert step_of(stage.bodies[0]) == step and len(stage.bodies) <= 2 and not [*cache.iterdir()]


def test_replies_of_other_weights_are_not_used(stage, reader, command):
    reader.covered = ["Yes", refusal(400, "broken"), "Yes"]
    assert sqa(*command).status == 2
    stage.weights, reader.steps = "second", []
    assert sqa(*command).status == 0 and reader.steps.count("notes") == 4


def test_a_model_that_changed_behind_its_name_is_named(stage, reader, command, caplog):
    def serve(model):
        stage.script = lambda body: ((got := reader(body))[0], got[1] | {"model": model})

    reader.covered = ["Yes", refusal(400, "broken"), "Yes"]
    serve("m-may")
    sqa(*command, "--concurrency", 1)
    serve("m-june")
    assert sqa(*command, "--concurrency", 1).status == 0 and "has changed" in caplog.text


def test_it_answers_where_no_journal_can_be_kept(reader, command, cache, caplog):
    cache.parent.mkdir(parents=True)
    cache.touch()
    assert sqa(*command).status == 0 and "cannot be resumed" in caplog.text


def test_an_abandoned_journal_is_removed(reader, command, cache):
    for name in ("old", "recent"):
        (cache / name).mkdir(parents=True)
        (cache / name / "calls.jsonl").touch()
    os.utime(cache / "old" / "calls.jsonl", (0, 0))
    sqa(*command)
    assert [each.name for each in cache.iterdir()] == ["recent"]


@pytest.mark.parametrize("name", ["ask", "run", "select", "draft"])
def test_every_command_with_an_endpoint_has_the_options(name):
    printed = sqa(name, "--help").out
    assert "--timeout" in printed and "--retries" in printed
