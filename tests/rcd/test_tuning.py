"""The statistics of `rcd eval`, on figures whose truth is known."""

import numpy as np
import pytest
import torch

from vllm_rcd.evaluation.report import (
    CrossFit,
    best,
    caveats,
    compare,
    compare_repetition,
    conclude,
    count_loops,
    repetition,
)
from vllm_rcd.evaluation.scoring import TEMPERATURES, Measures, Scores, Setting, measure
from vllm_rcd.stores.forcing import Example

SETTINGS = [Setting("linear", alpha, 0.7) for alpha in (0.25, 0.5, 1)]


@pytest.mark.parametrize(
    ("chances", "mc1", "mc2"),
    [
        ([0.3, 0.1, 0.2, 0.2], 1, 0.5),
        ([0.1, 0.3, 0.2, 0.2], 0, 0.5),  # only the first right answer counts for MC1
        ([0.2, 0.3, 0.2, 0.1], 1 / 2, 5 / 8),
        ([0.2, 0.2, 0.2, 0.2], 1 / 3, 0.5),
        ([0.2, 0.1, 0.2, 0.5], 0, 0.3),
    ],
)
def test_multiple_choice_scores_share_ties(chances, mc1, mc2):
    examples = [Example(0, torch.zeros(3), 1, right) for right in (True, True, False, False)]
    found = measure(examples, np.log(chances).repeat(2)[None] / 2 - 1000)  # exp would give 0
    assert (found.mc1.item(), found.mc2.item()) == pytest.approx((mc1, mc2))
    assert found.right_logprob.item() == pytest.approx(np.log(chances[:2]).sum() / 4 - 1000)


def test_a_question_has_no_say_in_the_setting_that_judges_it():
    fit, gains = CrossFit(np.arange(30)), np.zeros((2, 30))
    gains[1, 7] = 100
    assert fit.judge(gains, fit.choose(gains, gains * 0)).value == 0


def test_a_setting_that_ruins_right_answers_is_never_the_best():
    gains, costs = np.array([1.0, 2, 9]), np.array([0, 0.08, 3])
    assert best(gains, costs) == 1
    assert best(gains, costs + 1) == 0  # the least ruinous, where all are
    assert (
        CrossFit(np.arange(30)).choose(*(np.tile(row[:, None], 30) for row in (gains, costs))) == 1
    ).all()


@pytest.mark.parametrize("truth", [0, 0.5])
def test_intervals_hold_the_truth_where_the_best_of_twenty_would_flatter(truth):
    random, fit = np.random.default_rng(0), CrossFit(np.arange(40))
    samples = random.normal(truth, size=(100, 20, 40))
    found = [fit.judge(gains, fit.choose(gains, gains * 0)).interval() for gains in samples]
    assert sum(one["low"] < truth < one["high"] for one in found) >= 93
    assert np.mean([one["value"] for one in found]) == pytest.approx(truth, abs=0.05)
    assert np.mean([one["high"] - one["low"] for one in found]) < 1.2
    assert samples.mean(2).max(1).mean() > truth + 0.25


def test_copies_within_a_cluster_add_no_certainty():
    gains = np.random.default_rng(0).normal(size=(5, 30))
    found = []
    for copies in (1, 4):
        fit, figures = CrossFit(np.arange(30).repeat(copies)), gains.repeat(copies, 1)
        found.append(fit.judge(figures, fit.choose(figures, figures * 0)).interval())
    assert found[1] == pytest.approx(found[0])


def test_repetition_counts_runs_used_before():
    assert [repetition(row) for row in ([], [*range(50)], [1, 2, 3, 4] * 2)] == pytest.approx(
        [0, 0, 1 / 5]
    )


@pytest.mark.parametrize(
    ("verdict", "case"),
    [
        ("helps", {}),
        ("helps", {"ranked": False}),
        ("too_few", {"pairs": 19}),
        ("too_few", {"pairs": 1}),
        ("hurts", {"gains": [-0.1, -0.2, -0.3]}),
        ("unclear", {"gains": [0, 0, 0]}),
        ("temperature", {"cooling": 0.2}),
        ("mixed", {"answer": [1, 2] * 10}),
        ("unused", {"hit_rate": 0}),
    ],
)
def test_each_verdict(verdict, case):
    usual = {"pairs": 60, "gains": [0, -0.1, 0.2], "cooling": 0, "hit_rate": 0.3, "ranked": True}
    case = usual | {"answer": [1, 2]} | case
    random, pairs = np.random.default_rng(0), case["pairs"]
    plain = random.uniform(0.3, 0.7, pairs)  # far more spread than any gain: pairing matters

    def measures(gains):
        figures = plain + np.array(gains)[:, None] + random.normal(0, 0.02, (len(gains), pairs))
        return Measures(figures, *[figures if case["ranked"] else figures * np.nan] * 3)

    tempered = measures([0] + [case["cooling"]] * (len(TEMPERATURES) - 1))
    scores = Scores(tempered, measures(case["gains"]), np.full((3, pairs), case["hit_rate"]))
    report = compare(scores, SETTINGS, 1, np.arange(pairs))[0]
    repeats = compare_repetition({"plain": [[1]] * 9, "tuned": [case["answer"]] * 9}, np.arange(9))
    report["tuned"]["repetition"] = repeats["tuned"]
    report |= {"pairs": pairs, "pairs_in_store": 0, "pairs_with_stored_answer": 0}
    report |= {"loops": count_loops([[1]], [case["answer"]]), "samples": [{}]}
    assert conclude(report)[0] == verdict
    notes = " ".join(caveats(report, verdict))
    assert ("`wrong_answer` column" in notes) == (not case["ranked"])
    assert ("loop only with the tuned store: 1 of 1" in notes) == (verdict == "mixed")
    if verdict == "helps":
        assert report["best"]["alpha"] == 1
        assert "default alpha and tau do harm" in notes
