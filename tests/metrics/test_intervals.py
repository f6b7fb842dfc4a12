import numpy as np
import pytest
from scipy import stats

from sqa_prompts.experiments.statistics import (
    difference,
    estimate,
    jackknife,
    mean,
    passage_clusters,
    proportion,
    rank,
)


def test_with_one_value_a_cluster_the_interval_is_scipys_paired_t():
    before, after = np.random.default_rng(0).random((2, 30))
    found = difference(after - before, range(30))
    expected = stats.ttest_rel(after, before).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_on_many_independent_replies_the_proportion_is_scipys_wilson():
    found = proportion(np.arange(2000) < 300, range(2000))
    expected = stats.binomtest(300, 2000).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-4)


def test_repeating_a_reply_adds_no_evidence():
    values = np.random.default_rng(1).random(12)
    once, tenfold = mean(values, range(12)), mean(values.repeat(10), np.arange(12).repeat(10))
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))


def test_a_perfect_score_keeps_its_doubt():
    assert proportion([1] * 36, np.arange(12).repeat(3)).low < 0.8


def test_a_few_equal_differences_are_not_clear():
    assert not difference([1, 1, 1], range(3)).clear
    assert difference([1] * 8, range(8)).clear


def test_one_cluster_has_no_interval():
    assert mean([1, 2], [0, 0]).low is None
    assert proportion([1, 0], [0, 0]).low is None
    assert not difference([1, 2], [0, 0]).clear


def test_the_general_jackknife_agrees_with_the_means():
    rng = np.random.default_rng(2)
    values, clusters = rng.random(60), rng.integers(0, 15, 60)
    found = jackknife(lambda kept: values[kept].mean(), clusters)
    assert vars(found) == pytest.approx(vars(mean(values, clusters)))


def test_intervals_hold_their_level_when_replies_on_a_passage_go_together():
    rng = np.random.default_rng(3)
    covered, alarms, naive_alarms = [], [], []
    for _ in range(600):
        clusters = np.arange(20).repeat(rng.integers(1, 12, 20))
        one, other = (rng.random(len(clusters)) < rng.beta(0.7, 0.3, 20)[clusters] for _ in "ab")
        share, gaps = proportion(one, clusters), one.astype(float) - other
        covered.append(share.low <= 0.7 <= share.high)
        alarms.append(difference(gaps, clusters).clear)
        naive_alarms.append(difference(gaps, range(len(gaps))).clear)
    assert np.mean(covered) > 0.93
    assert np.mean(alarms) < 0.07 < 0.2 < np.mean(naive_alarms)


def test_instances_linked_by_any_passage_form_one_cluster():
    a, b, bridge, *alone = passage_clusters([["a  x"], ["b"], ["b", "a x"], ["c"], ["d"], []])
    assert a == b == bridge
    assert len({a, *alone}) == 4


def test_an_interval_keeps_to_its_scale_and_claims_no_certainty_from_a_few():
    clusters = {"a": 0, "b": 1}
    share = estimate({"a": [0.1], "b": [0.3]}, clusters)
    gap = difference([0, 65], [0, 1], widest=100)
    assert (share.low, share.high, gap.low, gap.high) == (0, 1, -100, 100)
    assert difference([0, 0], [0, 1]).low is None


def test_a_huge_score_is_ranked():
    ranks = rank({"small": {"a": [1.5]}, "huge": {"a": [1e308]}}, {"a": 0})
    assert [each.name for each in ranks] == ["huge", "small"]
