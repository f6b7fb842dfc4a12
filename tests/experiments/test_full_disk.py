"""A write that finds no room gives one message, and leaves what was saved."""

import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sqa_prompts import load_run
from tests.conftest import ROOT
from tests.experiments.stage import sqa

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and rlimits")

PROGRAM = """
import resource, sys
from sqa_prompts.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop(1)),) * 2)
main()
"""


def limited(size, *arguments, **streams):
    """The lines of stderr, without progress, from a command whose files may have `size` bytes."""
    command = [sys.executable, "-B", "-c", PROGRAM, str(size), *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    done = subprocess.run(command, cwd=ROOT, text=True, check=False, **streams)
    assert done.returncode == 2, done.stderr
    return [line for line in done.stderr.splitlines() if not re.fullmatch(r"\w+: \d+/\d+", line)]


def test_a_run_goes_on_from_the_calls_that_were_saved(experiment_file, stage, out, no_figures):
    [message] = limited(3000, "run", experiment_file(), "--out", out)
    assert f"cannot write {out / 'calls.jsonl'}" in message
    saved, stage.bodies = (out / "calls.jsonl").read_text().count("\n") - 1, []
    assert sqa("run", experiment_file(), "--out", out).status == 0
    assert saved > 0 and len(stage.bodies) == 12 - saved


@pytest.mark.parametrize("name", ["run.json", "results.jsonl"])
def test_the_earlier_run_stays_whole(experiment_file, run, out, monkeypatch, name):
    before, fsync = run(), os.fsync

    def full(descriptor):
        if name in Path(f"/proc/self/fd/{descriptor}").readlink().name:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", full)
    outcome = sqa("run", experiment_file(repeats=2), "--out", out)
    assert outcome.status == 2 and f"cannot write {out / name}: the disk is full" in outcome.err
    assert load_run(out).results == before.results and not list(out.glob(".*.tmp"))


@pytest.mark.parametrize(
    ("command", "name"), [("calibrate", "labels.xlsx"), ("report", "tables/scores.csv")]
)
def test_a_sheet_that_does_not_fit_leaves_nothing_behind(run, out, command, name):
    run()
    [message] = limited(200, command, out)
    assert f"cannot write {out / name}" in message
    assert not (out / name).exists() and not list(out.rglob("*.tmp"))


@pytest.mark.parametrize(("size", "named"), [(200, "rcd-pipes"), (0, "a temporary file")])
def test_a_pipe_that_cannot_be_copied(size, named):
    [message] = limited(size, "check", "-", input="question,answer\n" * 100)
    assert "cannot write" in message and named in message


@pytest.mark.parametrize("words", [1, 10_000])
def test_output_to_a_full_disk(words):
    arguments = ("render", "M((Pssg),(R_Ans))", "--question", "Q?", "--passage", "Go. " * words)
    with Path("/dev/full").open("w") as full:
        [message] = limited(10**9, *arguments, stdout=full)
    assert "the output: the disk is full" in message
