"""Run folders of format versions 1 and 2, which later releases must read as they are."""

import json
import shutil
from pathlib import Path

import pytest

from sqa_prompts import load_run, summarise
from sqa_prompts.endpoints import Request
from sqa_prompts.experiments.calls import CachedEndpoint
from sqa_prompts.experiments.journal import peek_journal
from sqa_prompts.experiments.results import write_run
from tests.experiments.stage import PLAIN, sqa

FROZEN = Path(__file__).with_name("frozen_run")
FROZEN_ASK = Path(__file__).with_name("frozen_ask_run")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "copy")


def test_the_frozen_run_is_read():
    summary = summarise(load_run(FROZEN))
    assert (summary.arms[PLAIN].scores["keyword"].value, summary.arms[PLAIN].replies) == (0.5, 3)
    assert summary.gate_faults == [f"{PLAIN}: 67% of replies have a keyword score, not 90%"]


def test_the_frozen_run_of_ask_is_read():
    run = load_run(FROZEN_ASK)
    assert [each.eligible for each in run.results] == [True, False] and run.procedure


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


@pytest.mark.parametrize("frozen", [FROZEN, FROZEN_ASK], ids=["version 1", "version 2"])
def test_the_writer_keeps_every_field(frozen, tmp_path):
    write_run(load_run(frozen), tmp_path)
    for name in ("run.json", "results.jsonl"):
        old, new = (
            json.JSONDecoder().raw_decode((folder / name).read_text("utf-8"))[0]
            for folder in (frozen, tmp_path)
        )
        assert is_within(old, new)


def test_a_saved_call_is_still_found_by_its_request():
    run = load_run(FROZEN)
    request = Request(
        [{"role": "user", "content": run.arms[0].prompt}], temperature=0.7, logprobs=True
    )
    with peek_journal(FROZEN) as journal:
        reply = journal[CachedEndpoint(run.endpoints["local"], None).key(request, 1)]
    assert reply.text == "1. Answer: Valve 0 should be shut.\n2. Confidence: 60"


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("run.json", lambda text: text.replace('"version": 1', '"version": 3'), "format version 3"),
        ("run.json", lambda text: text[:200], "is damaged"),
        ("run.json", lambda text: "[]", "not written by sqa"),
        ("run.json", lambda text: text.replace('"arms"', '"legs"'), "arms: Field required"),
        ("results.jsonl", lambda text: text[:-20], "line 3, is damaged"),
        ("results.jsonl", lambda text: text.partition("\n")[2], "does not match run.json"),
    ],
)
def test_a_damaged_or_later_folder_is_refused(copy, name, change, cause):
    (copy / name).write_text(change((copy / name).read_text("utf-8")), "utf-8")
    outcome = sqa("report", copy)
    assert outcome.status == 2 and cause in outcome.err


def test_a_later_journal_is_refused_and_left_alone(experiment_file, copy):
    later = (copy / "calls.jsonl").read_text().replace('"version": 1', '"version": 2')
    (copy / "calls.jsonl").write_text(later)
    assert "format version 2" in sqa("run", experiment_file(), "--out", copy).err
    assert (copy / "calls.jsonl").read_text() == later
