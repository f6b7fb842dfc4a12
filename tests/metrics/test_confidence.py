import numpy as np
import pytest
from scipy.stats import kendalltau
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from sqa_prompts.experiments.statistics import auroc, calibration_error, coverage, threshold_taus


@pytest.fixture(params=range(5))
def replies(request):
    rng = np.random.default_rng(request.param)
    stated = rng.choice([3, 25, 47, 85, 88, 95], size=80)
    return stated, rng.random(80) < stated / 130


def test_coverage_counts_a_confidence_equal_to_the_threshold():
    assert list(coverage([0, 50, 100, 100])) == [1] + [0.75] * 10 + [0.5] * 10


def test_taus_agree_with_scipy(replies):
    stated, correct = replies
    thresholds = range(0, 101, 5)
    covered = [np.mean(stated >= t) for t in thresholds]
    # No reply reaches 100, so that threshold has no correctness.
    means = [correct[stated >= t].mean() for t in thresholds[:-1]]
    matrix = threshold_taus(stated, correct)
    assert matrix[1, 0] == pytest.approx(kendalltau(thresholds, covered).statistic)
    assert matrix[2, 0] == pytest.approx(kendalltau(thresholds[:-1], means).statistic)
    assert matrix[2, 1] == pytest.approx(kendalltau(covered[:-1], means).statistic)


def test_auroc_agrees_with_scikit_learn(replies):
    stated, correct = replies
    assert auroc(stated, correct) == pytest.approx(roc_auc_score(correct, stated))


def test_calibration_error_agrees_with_scikit_learn(replies):
    stated, correct = replies
    right, said = calibration_curve(correct, stated / 100, n_bins=10, strategy="uniform")
    sizes = np.unique(stated // 10, return_counts=True)[1]
    expected = np.average(abs(right - said), weights=sizes)
    assert calibration_error(stated, correct) == pytest.approx(expected)


def test_undefined_figures_are_not_zero():
    assert auroc([90, 80], [True, True]) is None
    assert np.isnan(threshold_taus([100, 100], [1, 0])[2, 0])


def test_tau_over_nested_subsets_flatters_a_confidence_that_is_noise():
    rng = np.random.default_rng(0)
    draws = [(rng.integers(0, 101, 60), rng.random(60) < 0.5) for _ in range(100)]
    assert np.mean([abs(threshold_taus(*draw)[2, 0]) > 0.5 for draw in draws]) > 0.25
    assert np.mean([abs(2 * auroc(*draw) - 1) > 0.5 for draw in draws]) < 0.02
