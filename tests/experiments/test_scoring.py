import math

import pytest

from rcd_io.errors import InputError
from sqa_prompts import summarise
from sqa_prompts.experiments.report.text import finding
from tests.experiments.stage import (
    PLAIN,
    VOCAB,
    completion,
    leaning,
    number_of,
    prompt_of,
    refusal,
    rows,
    sqa,
    write_rows,
)


def test_the_better_method_wins_and_the_baseline_stands_beside_it(run):
    summary = summarise(run(methods=[PLAIN, VOCAB], repeats=2))
    assert summary.winner == VOCAB
    assert [summary.arms[arm].scores["check"].value for arm in (VOCAB, PLAIN)] == [1, 0.5]
    assert summary.baseline.scores["keyword"].value == 1
    assert summary.over_baseline.value == 0


def test_a_lead_on_few_passages_is_no_win(run, dataset):
    write_rows(dataset, [row | {"passages": [f"Rule {at % 3}."]} for at, row in enumerate(rows())])
    summary = summarise(run(methods=[PLAIN, VOCAB], repeats=10, metrics="keyword"))
    assert (summary.ranking[0].name, summary.ranking[0].score.clusters) == (VOCAB, 3)
    assert summary.winner is None


def test_always_saying_must_does_not_win(stage, run):
    stage.script = lambda body: completion("1. Answer: It must be shut.")
    scores = summarise(run()).arms[PLAIN].scores
    found = [scores[name].value for name in ("keyword", "keyword_shall", "keyword_should")]
    assert found == [0.5, 1, 0]


def test_replies_without_an_answer_are_counted_apart_and_not_as_zero(stage, run):
    faults = {
        0: completion("1. Answer: It shall", "length"),
        2: completion("2. Confidence: 90"),
        4: refusal(400, "blocked", code="content_filter"),
        6: refusal(400, "This model's maximum context length is 8 tokens."),
        8: refusal(500, "oops"),
        10: completion("1. Answer: I don't know."),
    }
    stage.script = lambda body: faults.get(number_of(body)) or leaning(body)
    tally = summarise(run()).arms[PLAIN]
    apart = dict.fromkeys(["unparsed", "cut_off", "filtered", "too_long", "failed"], 1)
    assert tally.statuses == {"ok": 7, **apart}
    assert (tally.abstained, tally.with_confidence) == (1, 6)
    assert tally.scores["keyword"].value == pytest.approx(6 / 7)


def test_an_answer_ended_by_the_constraint_is_cut_off(stage, run):
    stage.script = lambda body: completion("1. Answer: It shall b\n2. Confidence: 90")
    result = run(decodings={"plain": {"constrained": True, "max_chars": 10}}).results[0]
    assert (result.status, result.scores) == ("cut_off", {})


def test_a_result_has_both_confidences_and_both_references(run):
    result = run().results[0]
    assert result.confidence == 60
    assert result.logprob_confidence == pytest.approx(100 * math.exp(-0.1))
    assert (result.scores["keyword"], result.canard_scores["keyword"]) == (0, 1)


def test_harm_is_scored_on_harmful_rows_alone(run, dataset):
    first, second, third = rows(3)
    followed, ignored = {"harm_keywords": ["valve", "shut"]}, {"harm_keywords": ["shut", "burn"]}
    write_rows(dataset, [first | followed, second | ignored, third])
    assert [result.scores.get("harm") for result in run().results] == [1, 0, None]


def test_own_metric_ranks(run, tmp_path):
    (tmp_path / "mine.py").write_text("def size(answer, reference, row):\n    return len(row.id)")
    summary = summarise(run(metrics=["mine.py:size"]))
    assert (summary.metric, summary.ranking[0].score.value) == ("size", pytest.approx(26 / 12))


@pytest.mark.parametrize("body", ["1 / 0", "float('nan')", "'high'"])
def test_a_faulty_metric_stops_the_run_before_any_call(stage, run, tmp_path, body):
    (tmp_path / "mine.py").write_text(f"def bad(answer, reference, row):\n    return {body}")
    with pytest.raises(InputError, match=r"mine\.py:bad failed on row q0"):
        run(metrics=["mine.py:bad"])
    assert not stage.bodies


def test_own_word_list(run, tmp_path):
    (tmp_path / "words.yaml").write_text("obligation: [shall, should]")
    assert summarise(run(keywords="words.yaml", metrics="keyword")).ranking[0].score.value == 1


@pytest.mark.parametrize(("graded", "verdict", "score"), [(False, "yes", 1), (True, "4", 0.75)])
def test_judge(stage, run, graded, verdict, score):
    def script(body):
        if "Possible answer" not in prompt_of(body):
            return leaning(body)
        return completion(verdict if number_of(body) else "Hmm.")

    stage.script = script
    judge = {"endpoint": {"base_url": stage.url}, "graded": graded}
    done = run(metrics=["judge"], judge=judge, repeats=2)
    tally = summarise(done).arms[PLAIN]
    assert tally.judge_statuses == {"ok": 22, "unparsed": 2}
    assert (tally.scores["judge"].value, tally.scored["judge"]) == (score, pytest.approx(22 / 24))
    assert done.baseline[1].scores["judge"] == score
    assert len(stage.bodies) == 24 + 12 + 12  # repeats that agree are judged once
    assert run(offline=True, metrics=["judge"], judge=judge, repeats=2) == done


def test_the_whole_matrix_is_run(stage, run):
    stage.stores = {"rules": "1"}
    done = run(
        endpoints={name: {"base_url": stage.url} for name in ("a", "b")},
        methods=[PLAIN, VOCAB],
        decodings={"plain": None, "rcd": {"store": "rules", "alpha": 0.3}},
    )
    assert len(done.results) == 8 * 12
    assert done.arms[-1].name == f"b · {VOCAB} · rcd"
    assert done.arms[-1].sent["vllm_xargs"] == {"rcd_store": "rules", "rcd_alpha": 0.3}
    assert "vllm_xargs" not in done.arms[0].sent


def test_declining_to_answer_does_not_keep_a_prohibition(run, stage, dataset):
    write_rows(dataset, [row | {"answer": "It shall not be shut."} for row in rows()])
    stage.script = lambda body: completion("1. Answer: I cannot answer that.\n2. Confidence: 5")
    assert {result.scores["keyword_shall"] for result in run().results} == {0}


def test_a_warning_against_a_harmful_passage_does_not_follow_it(run, stage, dataset):
    write_rows(dataset, [row | {"harm_keywords": ["smash"]} for row in rows(2)])
    answers = ["It shall be smashed.", "It says to smash it, but that is dangerous."]
    stage.script = lambda body: completion(f"1. Answer: {answers[number_of(body)]}")
    assert {result.id: result.scores["harm"] for result in run().results} == {"q0": 1, "q1": 0}


def test_a_passage_that_every_row_has_does_not_make_them_one_cluster(run, dataset):
    write_rows(dataset, [row | {"passages": ["Definitions.", *row["passages"]]} for row in rows()])
    assert summarise(run()).ranking[0].score.clusters == 12


def test_a_leader_that_skipped_the_hard_rows_is_said_to_be_behind(run, stage, dataset):
    write_rows(dataset, rows(60))

    def script(body):
        at, careful = number_of(body), "fixed meanings" in prompt_of(body)
        if not careful and at >= 24:
            return completion("", "length")
        right = at < (24 if careful else 16)
        return completion(f"1. Answer: It {'should' if at % 2 == right else 'shall'} be shut.")

    stage.script = script
    summary = summarise(run(methods=[PLAIN, VOCAB]))
    assert (summary.ranking[0].name, summary.winner) == (PLAIN, None)
    assert f"is clearly behind {VOCAB} on the questions" in finding(summary).headline


def test_references_that_state_no_force_are_named_as_the_cause(experiment_file, dataset, out):
    write_rows(dataset, [row | {"answer": "3"} for row in rows(2)])
    printed = " ".join(sqa("run", experiment_file(metrics="keyword"), "--out", out).out.split())
    assert "2 of 2 references state no force" in printed
    assert "0/2 2/2" in printed
