import signal
import subprocess
import sys
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcd_io.errors import InputError
from sqa_prompts import load_run
from sqa_prompts.endpoints import Reply
from sqa_prompts.experiments.journal import open_journal
from tests.experiments.stage import (
    PLAIN,
    VOCAB,
    leaning,
    number_of,
    refusal,
    rows,
    sqa,
    write_rows,
)


def test_after_kill_9_only_the_calls_in_flight_are_repeated(stage, experiment_file, run, out):
    all_waiting, release, lock = threading.Event(), threading.Event(), threading.Lock()
    answered, held = [], []

    def hang_after_ten(body):
        with lock:
            (held if (hangs := len(answered) == 10) else answered).append(body["seed"])
            if len(held) == 4:
                all_waiting.set()
        if hangs:
            release.wait(60)
        return leaning(body)

    stage.script = hang_after_ten
    path = experiment_file(**(seeded := {"repeats": 3, "decodings": {"plain": {"seed": 0}}}))
    command = [sys.executable, "-c", "from sqa_prompts.cli import main; main()"]
    with subprocess.Popen([*command, "run", path, "--out", out]) as first:
        try:
            assert all_waiting.wait(120)
            second = sqa("run", path, "--out", out)
        finally:
            first.kill()
            first.wait()
            release.set()
    assert first.returncode == -signal.SIGKILL
    assert second.status == 2 and "another run is using" in second.err
    assert "has not finished" in sqa("report", out).err

    stage.script, stage.bodies = leaning, []
    done = run(**seeded)
    again = {body["seed"] for body in stage.bodies}
    assert len(stage.bodies) == 36 - 10
    assert again >= set(held) and not again & set(answered)
    assert len({result.call for result in done.results}) == len(done.results) == 36


def test_a_rerun_makes_no_call_and_gives_the_same_run(stage, run, out):
    first = run(repeats=2)
    assert run(repeats=2) == first == load_run(out)
    assert len(stage.bodies) == 24


@pytest.mark.parametrize("temperature", [0, 0.7])
def test_each_repeat_is_its_own_call(stage, run, temperature):
    run(repeats=3, decodings={"plain": {"temperature": temperature}})
    assert len(stage.bodies) == 36
    assert not any("seed" in body for body in stage.bodies)


def test_a_seed_gives_each_call_its_own(stage, run):
    run(repeats=3, decodings={"plain": {"seed": 7}})
    assert len({body["seed"] for body in stage.bodies}) == 36


def test_a_wider_experiment_makes_only_the_new_calls(stage, run):
    run(rows=4)
    run(methods=[VOCAB, PLAIN], repeats=2)
    assert len(stage.bodies) == 2 * 12 * 2


def test_rows_with_one_prompt_share_a_call(stage, run, dataset):
    [row] = rows(1)
    write_rows(dataset, [row, row | {"id": "twin"}])
    assert [result.status for result in run().results] == ["ok", "ok"]
    assert len(stage.bodies) == 1


def test_a_changed_passage_is_asked_again(stage, run, dataset):
    run()
    first, *rest = rows()
    write_rows(dataset, [first | {"passages": ["Valve 0 may be shut."]}, *rest])
    run()
    assert [number_of(body) for body in stage.bodies[12:]] == [0]


def test_changed_wording_is_asked_again(stage, run, tmp_path):
    (tmp_path / "wording").mkdir()
    for text in ("Use the passage.", "Use only the passage."):
        (tmp_path / "wording" / "Pssg.j2").write_text(text)
        run(library="wording")
    assert len(stage.bodies) == 24


def test_other_weights_under_the_same_name_are_asked_again(stage, run):
    run()
    stage.weights = "second"
    run()
    assert len(stage.bodies) == 24


@pytest.mark.parametrize(
    "change", [{"temperature": 0.2}, {"max_tokens": 50}, {"constrained": True}]
)
def test_a_changed_setting_is_asked_again(stage, run, change):
    run()
    run(decodings={"plain": change})
    assert len(stage.bodies) == 24


def test_a_store_rebuilt_under_the_same_name_is_asked_again(stage, run):
    for fingerprint, calls in (("old", 24), ("old", 24), ("new", 36)):
        stage.stores = {"rules": fingerprint}
        run(decodings={"plain": {}, "rcd": {"store": "rules"}})
        assert len(stage.bodies) == calls


def test_failed_calls_are_tried_again_and_filtered_ones_are_not(stage, run):
    faults = {0: refusal(500, "oops"), 1: refusal(400, "blocked", code="content_filter")}
    stage.script = lambda body: faults.get(number_of(body)) or leaning(body)
    assert [result.status for result in run().results[:3]] == ["failed", "filtered", "ok"]
    stage.script = leaning
    assert [result.status for result in run().results[:3]] == ["ok", "filtered", "ok"]
    assert len(stage.bodies) == 13


def test_offline_scores_again_with_no_endpoint(stage, run):
    run(metrics=["bleu"])
    stage.shutdown()
    stage.server_close()
    assert run(offline=True, metrics=["keyword"]).results[1].scores["keyword"] == 1
    with pytest.raises(InputError, match="12 calls are not in the journal"):
        run(offline=True, repeats=2)
    with pytest.raises(InputError, match="had another model"):
        run(offline=True, endpoints={"local": {"base_url": stage.url, "model": "other"}})


def test_no_key_reaches_the_folder(stage, run, out, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret-value")
    stage.script = lambda body: refusal(500, "bad header sk-very-secret-value")
    assert "bad header" in run().results[0].error
    assert not any(b"very-secret" in path.read_bytes() for path in out.iterdir())


@settings(derandomize=True, deadline=None, max_examples=40)
@given(texts=st.lists(st.text(), min_size=1, max_size=5), cut=st.integers(1, 400))
def test_a_journal_cut_anywhere_keeps_its_whole_lines(tmp_path_factory, texts, cut):
    folder = tmp_path_factory.mktemp("cut")
    with open_journal(folder) as journal:
        for at, text in enumerate(texts):
            journal.append(str(at), Reply("ok", text))
    header, _, lines = (folder / "calls.jsonl").read_bytes().partition(b"\n")
    (folder / "calls.jsonl").write_bytes(header + b"\n" + lines[:-cut])
    with open_journal(folder) as journal:
        journal.append("last", Reply("ok", "after the cut"))
    with open_journal(folder) as journal:
        kept = [journal[str(at)].text for at in range(len(texts)) if str(at) in journal]
        assert kept == texts[: lines[:-cut].count(b"\n")]
        assert journal["last"].text == "after the cut"


def test_a_damaged_line_costs_one_call(stage, run, out, caplog):
    run()
    lines = (out / "calls.jsonl").read_bytes().splitlines(keepends=True)
    (out / "calls.jsonl").write_bytes(b"".join([*lines[:3], b"\0\0\0\n", *lines[4:]]))
    run()
    assert len(stage.bodies) == 13
    assert "1 damaged" in caplog.text
