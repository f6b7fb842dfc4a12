"""How far a confidence from 0 to 100 can be trusted."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import kendalltau, rankdata

THRESHOLDS = np.arange(0, 101, 5)
_BINS = 10


def coverage(confidences: ArrayLike) -> NDArray:
    """The share of replies whose confidence reaches each threshold."""
    return _covered(confidences).mean(axis=1)


def covered_correctness(confidences: ArrayLike, scores: ArrayLike) -> NDArray:
    """The mean score of the replies that reach each threshold; NaN where none does."""
    covered = _covered(confidences)
    with np.errstate(invalid="ignore"):
        return covered @ np.asarray(scores, dtype=float) / covered.sum(axis=1)


def threshold_taus(confidences: ArrayLike, scores: ArrayLike) -> NDArray:
    """The paper's 3 x 3 matrix of Kendall's tau: threshold, coverage, correctness."""
    # Rounded so that equal means of different subsets tie, as they would in exact arithmetic.
    series = THRESHOLDS, coverage(confidences), covered_correctness(confidences, scores).round(12)
    matrix = np.eye(3)
    for row, column in combinations(range(3), 2):
        matrix[row, column] = matrix[column, row] = tau(series[row], series[column])
    return matrix


def tau(left: ArrayLike, right: ArrayLike) -> float:
    """Kendall's tau-b over the pairs without a NaN; NaN if either side never varies."""
    pairs = np.array([left, right], dtype=float)
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    if pairs.size == 0 or not np.ptp(pairs, axis=1).all():
        return np.nan
    return float(kendalltau(*pairs, method="asymptotic" if pairs.shape[1] > 2 else "exact")[0])


def auroc(confidences: ArrayLike, correct: ArrayLike) -> float | None:
    """The chance that a right reply is surer than a wrong one; None without both kinds."""
    right = np.asarray(correct, dtype=bool)
    hits, misses = int(right.sum()), int((~right).sum())
    if not hits or not misses:
        return None
    return float((rankdata(confidences)[right].sum() - hits * (hits + 1) / 2) / (hits * misses))


def calibration_error(confidences: ArrayLike, correct: ArrayLike) -> float:
    """Expected calibration error from 0 to 1, over ten bins of equal width."""
    stated = np.asarray(confidences, dtype=float)
    bins = np.searchsorted(np.linspace(0, 100, _BINS + 1)[1:-1], stated)
    excess = np.bincount(bins, stated / 100 - np.asarray(correct, dtype=float))
    return float(np.abs(excess).sum() / len(stated))


def _covered(confidences: ArrayLike) -> NDArray[np.bool_]:
    return np.asarray(confidences, dtype=float) >= THRESHOLDS[:, None]  # [thresholds, replies]
