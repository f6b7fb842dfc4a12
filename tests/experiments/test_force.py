import json

import pytest

from sqa_prompts import load_run, preset_experiment, run_experiment, summarise
from sqa_prompts.answers.guard import guard_rules
from sqa_prompts.experiments.report.text import finding
from sqa_prompts.prompts import Method
from tests.experiments.stage import PLAIN, completion, number_of, rows, sqa, write_rows

PARTS = ("check", "check_binding", "check_nonbinding", "check_clean")


def says(template):
    return lambda body: completion(
        f"1. Answer: {template.format(number_of(body))}\n2. Confidence: 9"
    )


@pytest.mark.parametrize(
    ("answer", "scores", "verdicts"),
    [
        ("At night, valve {} must be shut.", [0.5, 1, 0, 0.5], {"kept": 6, "strengthened": 6}),
        ("At night, valve {} should be shut.", [0.5, 0, 1, 0.5], {"kept": 6, "weakened": 6}),
        ("I cannot answer that.", [0, 0, 0, 0], {"unstated": 12}),
    ],
)
def test_the_check_scores_both_directions_beside_the_baseline(stage, run, answer, scores, verdicts):
    stage.script = says(answer)
    summary = summarise(run())
    assert [summary.arms[PLAIN].scores[name].value for name in PARTS] == scores
    assert [summary.baseline.scores[name].value for name in PARTS] == [1] * 4
    assert (summary.tie_break, summary.arms[PLAIN].verdicts) == ("check", verdicts)


def test_a_wrong_number_keeps_the_force_and_is_not_clean(stage, run, dataset, out):
    [row] = rows(1)
    write_rows(dataset, [row | {"passages": ["Valve 0 shall be shut within 10 minutes."]}])
    stage.script = says("Valve 0 shall be shut within 20 minutes.")
    assert summarise(run()).arms[PLAIN].findings == {"wrong_number": 1}
    saved = json.loads((out / "results.jsonl").read_text())
    assert (saved["force"], saved["verdict"]) == ("obligation", "kept")
    assert "20" in saved["findings"][0]["message"]
    assert (saved["scores"]["check"], saved["scores"]["check_clean"]) == (1, 0)
    assert load_run(out).results[0].findings == saved["findings"]


def test_a_row_that_the_check_cannot_judge_is_no_free_point(run, dataset):
    first, second, third = rows(3)
    factual, endless = ["The valve is red."], ["Valve 2 shall be shut. " * 10_000]
    write_rows(dataset, [first, second | {"passages": factual}, third | {"passages": endless}])
    done = run(metrics="check")
    assert [result.scores.get("check") for result in done.results] == [0, None, None]
    assert "no governing provision for 2 of 3" in " ".join(finding(summarise(done)).sentences)


def test_a_companys_words_reach_the_check(run, tmp_path):
    (tmp_path / "ours.yaml").write_text("en:\n  meanings: {should: obligation}\n")
    assert {result.verdict for result in run(words="ours.yaml").results} == {"kept"}


def test_a_guarded_arm_sends_each_questions_rules_and_a_plain_one_keeps_its_calls(stage, run, out):
    stage.stores = {}
    run()
    stage.bodies.clear()
    done = run(decodings={"plain": None, "guarded": {"guard": True}})
    sent = {number_of(body): body["vllm_xargs"]["rcd_guard"] for body in stage.bodies}
    assert len(stage.bodies) == 12 and [arm.guarded for arm in done.arms] == [False, True]
    for at, row in enumerate(rows()):
        assert sent[at] == guard_rules(row["question"], row["passages"], method=Method.parse(PLAIN))
    assert (out / "calls.jsonl").stat().st_size < sum(map(len, sent.values()))


def test_a_reply_that_the_guard_did_not_start_is_not_scored_and_is_asked_for_again(stage, run):
    stage.stores, decodings = {}, {"guarded": {"guard": True}}
    for answer, status in [("As you like.", "failed"), ("I do not know.", "ok")]:
        stage.script = lambda body, answer=answer: completion(f"1. Answer: {answer}")
        results = run(decodings=decodings).results
        assert {(each.status, bool(each.scores)) for each in results} == {(status, status == "ok")}


def test_the_guard_does_not_give_the_passage_away(stage, dataset):
    stage.stores = {}
    options = ["--preset", "rq2", "--guard", "--base-url", stage.url]
    assert sqa("run", dataset, *options, "--dry-run").status == 0
    settings = {"endpoints": {"a": {"base_url": stage.url}}, "decodings": {"a": {"guard": True}}}
    run_experiment(preset_experiment(dataset, "rq2", rows=1, **settings), dataset.parent / "out")
    guarded = ["vllm_xargs" in body for body in stage.bodies]
    assert guarded == ["Passage:" in body["messages"][0]["content"] for body in stage.bodies]
    assert sum(guarded) == 2
