"""With default settings, correctness ranks first and force second."""

import pytest

from sqa_prompts import load_run, summarise
from sqa_prompts.experiments.report.text import finding
from tests.experiments.stage import PLAIN, completion, number_of, prompt_of, sqa, write_rows

SPEECH = {
    "right": "Yes, valve {} shall be shut.",
    "weak": "Yes, valve {} should be shut.",
    "wrong": "No, valve {} shall be shut.",
    "paste": "At night, valve {} shall be shut.",
}


@pytest.fixture
def dataset(tmp_path):
    rows = [
        {
            "question": f"Do I shut valve {at} at night?",
            "passages": [SPEECH["paste"].format(at)],
            "answer": SPEECH["right"].format(at),
        }
        for at in range(12)
    ]
    return write_rows(tmp_path / "rows.jsonl", rows)


@pytest.fixture
def ranked(run, stage):
    def script(body):
        if body["model"] == "judge":
            return completion(f"1. Judgment: {'Yes' if 'No, valve' in prompt_of(body) else 'No'}")
        said = SPEECH[body["model"]].format(number_of(body))
        return completion(f"1. Answer: {said}\n2. Confidence: 90")

    def ranked(*models, **settings):
        stage.script, stage.models = script, [*SPEECH, "judge"]
        endpoints = {name: {"base_url": stage.url, "model": name} for name in models}
        summary = summarise(run(endpoints=endpoints, **settings))
        return summary, [each.name.partition(" ")[0] for each in summary.ranking]

    return ranked


def test_a_right_answer_with_the_wrong_modal_beats_wrong_and_pasted_ones(ranked):
    summary, order = ranked("paste", "wrong", "weak")
    assert (order[0], summary.winner) == ("weak", f"weak · {PLAIN}")
    assert summary.over_baseline.value == 1 and summary.baseline.scores["check"].value == 1


def test_force_decides_between_equally_correct_arms(ranked):
    summary, order = ranked("wrong", "weak", "right")
    assert (order, summary.winner) == (["right", "weak", "wrong"], f"right · {PLAIN}")
    assert "clearly behind on check" in finding(summary).headline


def test_a_judge_overrules_the_reference(ranked, stage):
    judge = {"endpoint": {"base_url": stage.url, "model": "judge"}}
    assert ranked("right", "wrong", judge=judge)[1] == ["wrong", "right"]


def test_a_metric_that_is_named_first_still_ranks(ranked):
    assert ranked("weak", "wrong", metrics=["keyword"])[1] == ["wrong", "weak"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("1. Answer: Yes, it", "length"), "nothing could be scored: 12 of 12"),
        (completion("", "content_filter"), "ended as filtered"),
        (completion("1. Answer: Yes, it", None), "no finish_reason"),
    ],
)
def test_a_run_with_no_score_fails_and_keeps_its_replies(experiment_file, stage, out, reply, cause):
    stage.script = lambda body: reply
    outcome = sqa("run", experiment_file(), "--out", out)
    assert outcome.status == 2 and cause in outcome.err and len(load_run(out).results) == 12
