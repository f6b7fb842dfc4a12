import json
import os
from pathlib import Path

import pytest

from sqa_prompts import load_experiment, preset_experiment, summarise
from sqa_prompts.experiments.plan import Plan
from tests.experiments.stage import PLAIN, VOCAB, completion, leaning, number_of, refusal, sqa


@pytest.mark.parametrize("command", ["run", "report", "select", "calibrate", "draft"])
def test_help_has_an_example(command):
    assert f"  sqa {command} " in sqa(command, "--help").out.partition("Example")[2]


@pytest.mark.parametrize(
    ("preset", "methods", "repeats"),
    [("rq1", 4, 10), ("rq2", 4, 1), ("rq3", 9, 1), ("RQ4", 9, 1), ("all", 13, 10)],
)
def test_presets(preset, methods, repeats):
    assert Plan(preset_experiment("rulebook", preset, rows=2)).size == 2 * methods * repeats


def test_the_example_experiment_loads():
    plan = Plan(load_experiment(Path(__file__).parents[2] / "examples" / "experiment.yaml"))
    assert plan.size and plan.gate


def test_a_spreadsheet_and_a_preset_need_no_yaml(stage, tmp_path, out, no_figures):
    sheet = tmp_path / "mine.csv"
    sheet.write_text("A;B;C\nIs valve 0 shut?;It shall be shut.;It shall.\n")
    columns = ["--column=question=A", "--column=passages=B", "--column=answer=C"]
    status, printed, _ = sqa(
        "run", sheet, "--preset", "rq2", *columns, "--base-url", stage.url, "--out", out, "--json"
    )
    assert status == 0 and len(json.loads(printed)["arms"]) == 4
    assert len((out / "results.jsonl").read_text().splitlines()) == len(stage.bodies) == 4
    assert sqa("report", out, "--json").out == printed


def test_a_store_on_the_command_line_runs_beside_plain_decoding(stage, dataset):
    stage.stores = {"rules": "1"}
    options = ["--method", PLAIN, "--base-url", stage.url, "--store", "rules"]
    assert json.loads(sqa("run", dataset, *options, "--dry-run", "--json").out)["to_make"] == 24


def test_dry_run_counts_what_is_left_and_touches_nothing(stage, experiment_file, run, out):
    settings = {"methods": [PLAIN, VOCAB], "repeats": 2, "decodings": {"a": {"max_tokens": 50}}}
    assert "4,800" in sqa("run", experiment_file(**settings), "--out", out, "--dry-run").out
    assert not stage.bodies and not out.exists()
    run(**settings | {"methods": [PLAIN]})
    cost = json.loads(
        sqa("run", experiment_file(**settings), "--out", out, "--dry-run", "--json").out
    )
    assert (cost["calls"], cost["to_make"]) == (48, 24)
    assert (cost["prompt_tokens"], cost["most_completion_tokens"]) == (24 * 100, 24 * 50)


def test_a_failed_gate_exits_1_and_still_reports(experiment_file, out, no_figures):
    gate = {"metric": "keyword_shall", "at_least": 0.9}
    failed = sqa("run", experiment_file(methods=[PLAIN, VOCAB], gate=gate), "--out", out)
    assert failed.status == 1
    assert f"Gate failed: {PLAIN}: keyword_shall is 0.000, below 0.9" in failed.out
    assert "The gate failed" in (out / "report.html").read_text("utf-8")
    gate["method"] = VOCAB.replace(",", ", ")
    passed = sqa("run", experiment_file(methods=[PLAIN, VOCAB], gate=gate), "--out", out)
    assert passed.status == 0 and "Gate passed" in passed.out


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ({"metric": "keyword", "at_least": 1}, "50% of replies have a keyword score"),
        ({"metric": "keyword", "at_least": 1, "scored": 0.5}, None),
        ({"metric": "keyword", "at_most": 0.5, "scored": 0.5}, "above 0.5"),
        ({"metric": "harm", "at_most": 0}, "no reply has a harm score"),
    ],
)
def test_missing_scores_cannot_pass_a_gate(stage, run, rule, fault):
    stage.script = lambda body: leaning(body) if number_of(body) % 2 else completion("", "length")
    faults = summarise(run(gate=rule)).gate_faults
    assert [fault in each for each in faults] == ([True] if fault else [])


def test_failed_calls_exit_2_after_the_report(stage, experiment_file, out):
    stage.script = lambda body: refusal(500, "out of order")
    status, printed, message = sqa("run", experiment_file(), "--out", out)
    assert status == 2 and "12 of 12 calls failed" in message and "out of order" in message
    assert printed.startswith("No reply could be scored.") and (out / "report.html").exists()


@pytest.mark.model
@pytest.mark.vllm
def test_a_real_server_with_and_without_a_store(vllm_server, out):
    options = ["--method", PLAIN, "--rows", 2, "--constrained", "--base-url", vllm_server]
    outcome = sqa("run", "rulebook:dev", *options, "--store", "rules", "--out", out)
    assert outcome.status == 0, outcome.err
    manifest = json.loads((out / "run.json").read_text())
    assert manifest["endpoints"]["default"]["stores"]["rules"] != "rules"
    results = [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]
    answered = [result for result in results if result["status"] == "ok"]
    assert len(results) == 4 and {result["decoding"] for result in answered} == {"plain", "store"}
    assert all(0 <= each["confidence"] <= 100 for each in answered)
    assert all(0 < each["logprob_confidence"] < 100 for each in answered)


@pytest.mark.model
def test_the_embedded_engine(out, monkeypatch):
    monkeypatch.delitem(os.environ, "OPENAI_BASE_URL", raising=False)
    model = ["--model", "HuggingFaceTB/SmolLM2-135M-Instruct", "--temperature", 0]
    options = ["--method", PLAIN, "--rows", 2, "--constrained", "--out", out, "--json"]
    outcome = sqa("run", "rulebook:dev", *model, *options)
    assert outcome.status == 0, outcome.err
    assert json.loads(outcome.out)["arms"][PLAIN]["with_confidence"] == 2
