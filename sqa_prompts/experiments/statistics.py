"""Means with 95% intervals, rankings, and measures of how far a confidence can be trusted.

Questions on one passage, and repeats of one question, tend to fail together. Counting them as
independent gives intervals that are far too narrow. So they form a cluster, and every interval
takes its standard error from the jackknife that leaves out one cluster at a time.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from scipy.cluster.hierarchy import DisjointSet

Sample = Mapping[str, Sequence[float]]  # by row id: a value for each repeat
Clusters = Mapping[str, int]  # by row id: the number of its cluster
Bounds = tuple[float, float]  # the lowest and the highest value that a measure can have

THRESHOLDS = np.arange(0, 101, 5)  # of confidence
_UNBOUNDED = (-math.inf, math.inf)
_MIN_DIFFERING_CLUSTERS = 6  # with fewer, no sign test reaches 5%
_MIN_EQUAL_CLUSTERS = 12  # fewer equal values are no evidence for an interval of width zero
_MAX_JACKKNIFE_GROUPS = 50
_CALIBRATION_BINS = 10
_TIE = 1e-9


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. An interval needs at least two clusters."""

    value: float
    low: float | None
    high: float | None
    n: int
    clusters: int


@dataclass(frozen=True)
class Difference(Estimate):
    clear: bool  # the interval excludes zero, and enough clusters differ


def passage_clusters(passages: Sequence[Sequence[str]]) -> list[int]:
    """Return a cluster number for each row. Rows that share a passage get the same number.

    A common passage, such as a list of definitions, can link most rows into one cluster, which
    leaves no evidence. In that case only each row's rarest passage is used.
    """

    def link(rows: Sequence[Sequence[str]]) -> list[int]:
        clusters, first_row = DisjointSet(range(len(rows))), dict[str, int]()
        for at, texts in enumerate(rows):
            for text in texts:
                clusters.merge(first_row.setdefault(text, at), at)
        return [clusters[at] for at in range(len(rows))]

    rows = [[" ".join(text.split()) for text in texts] for texts in passages]
    clusters = link(rows)
    if 2 * max(Counter(clusters).values(), default=0) <= len(clusters):
        return clusters
    counts = Counter(text for texts in rows for text in texts)
    return link([sorted(texts, key=counts.__getitem__)[:1] for texts in rows])


# Intervals.


def mean(values: ArrayLike, clusters: ArrayLike, bounds: Bounds = _UNBOUNDED) -> Estimate:
    """Return the mean with a t interval."""
    _, member = np.unique(clusters, return_inverse=True)
    sums, sizes = np.bincount(member, np.asarray(values, dtype=float)), np.bincount(member)
    n = len(member)
    left_out = (sums.sum() - sums) / (n - sizes) if len(sums) > 1 else []
    return _t_interval(float(sums.sum() / n), left_out, n, len(sums), bounds)


def jackknife(
    statistic: Callable[[NDArray[np.bool_]], float | None],
    clusters: ArrayLike,
    bounds: Bounds = _UNBOUNDED,
) -> Estimate | None:
    """Return any statistic with a t interval. `statistic` gets a mask of the values to use."""
    labels, member = np.unique(clusters, return_inverse=True)
    if (value := statistic(np.ones(len(member), dtype=bool))) is None:
        return None
    groups = min(len(labels), _MAX_JACKKNIFE_GROUPS)
    left_out = [statistic(member % groups != group) for group in range(groups)]
    known = np.array([] if None in left_out else left_out)
    return _t_interval(value, known, len(member), len(labels), bounds)


def _t_interval(
    value: float, left_out: ArrayLike, n: int, clusters: int, bounds: Bounds
) -> Estimate:
    """Return the jackknife's interval. `left_out` is the statistic without each group in turn."""
    if (groups := np.size(left_out)) < 2:
        return Estimate(value, None, None, n, clusters)
    margin = _t_quantile(groups) * math.sqrt((groups - 1) * np.var(np.asarray(left_out)))
    if margin < 1e-12 and clusters < _MIN_EQUAL_CLUSTERS:
        return Estimate(value, None, None, n, clusters)
    low, high = max(value - margin, bounds[0]), min(value + margin, bounds[1])
    return Estimate(value, low, high, n, clusters)


def _t_quantile(groups: int) -> float:
    return float(stats.t.ppf(0.975, groups - 1))


def proportion(values: ArrayLike, clusters: ArrayLike) -> Estimate:
    """Return the mean of 0s and 1s, with Wilson's interval at the effective sample size.

    Unlike a t interval, it stays between 0 and 1 and does not shrink to a point at 12 right of 12.
    SciPy's Wilson interval takes only whole, independent counts.
    """
    found = mean(values, clusters)
    if found.clusters < 2:
        return found
    share, t = found.value, _t_quantile(found.clusters)
    error = 0 if found.high is None else (found.high - share) / t
    size = min(found.n, share * (1 - share) / error**2) if error > 1e-12 else found.clusters
    pull = t**2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, centre - margin), min(1.0, centre + margin)
    return Estimate(share, min(low, share), max(high, share), found.n, found.clusters)


def difference(gaps: ArrayLike, clusters: ArrayLike, widest: float = math.inf) -> Difference:
    """Return the mean of paired differences, which lie between -`widest` and `widest`."""
    found = mean(gaps, clusters, (-widest, widest))
    sums = np.bincount(np.unique(clusters, return_inverse=True)[1], np.asarray(gaps, dtype=float))
    # With this many clusters, an interval is missing only if they all agree.
    enough = np.count_nonzero(np.abs(sums) > _TIE) >= _MIN_DIFFERING_CLUSTERS
    excludes_zero = found.low is None or found.high is None or not found.low <= 0 <= found.high
    return Difference(**vars(found), clear=bool(enough and excludes_zero))


# Comparing arms on the same rows.


def estimate(sample: Sample, clusters: Clusters) -> Estimate | None:
    """Return the sample's mean with the interval that suits its values, or None if it is empty."""
    values = [value for repeats in sample.values() for value in repeats]
    if not values:
        return None
    members = [clusters[id_] for id_, repeats in sample.items() for _ in repeats]
    if set(values) <= {0, 1}:
        return proportion(values, members)
    return mean(values, members, (0, 1) if _are_shares(sample) else _UNBOUNDED)


def paired(
    first: Sample, second: Sample, clusters: Clusters, widest: float = math.inf
) -> Difference | None:
    """Return `first` minus `second`, over the rows that have a value in both."""
    if not (shared := [id_ for id_ in first if first[id_] and second.get(id_)]):
        return None
    if widest == math.inf and _are_shares(first) and _are_shares(second):
        widest = 1
    gaps = [fmean(first[id_]) - fmean(second[id_]) for id_ in shared]
    return difference(gaps, [clusters[id_] for id_ in shared], widest)


def _are_shares(sample: Sample) -> bool:
    return all(0 <= value <= 1 for repeats in sample.values() for value in repeats)


@dataclass(frozen=True)
class Rank:
    name: str
    score: Estimate
    behind: Difference | None  # the leader minus this; None for the leader, or without shared rows
    behind_on_tie_break: Difference | None = None

    @property
    def beaten(self) -> bool:
        """Clearly behind the leader, or not ahead of it and clearly behind on the tie-break."""
        if self.behind is None or self.behind.value < -_TIE:
            return False
        leads = (self.behind, self.behind_on_tie_break)
        return any(lead is not None and lead.clear and lead.value > 0 for lead in leads)

    @property
    def clearly_ahead(self) -> bool:
        """Clearly ahead of the leader. That can happen if the leader has skipped the hard rows."""
        is_tied = self.behind is not None and abs(self.behind.value) <= _TIE
        lead = self.behind_on_tie_break if is_tied else self.behind
        return lead is not None and lead.clear and lead.value < 0


def rank(
    samples: Mapping[str, Sample], clusters: Clusters, tie_break: Mapping[str, Sample] | None = None
) -> list[Rank]:
    """Rank the samples that have values, the highest first. `tie_break` orders equal scores."""
    found = {name: estimate(sample, clusters) for name, sample in samples.items()}
    scores = {name: score for name, score in found.items() if score is not None}
    seconds = tie_break or {name: {} for name in samples}

    def position(name: str) -> tuple[float, float]:
        second = estimate(seconds[name], clusters)
        return -round(scores[name].value, 9), -second.value if second else math.inf

    order = sorted(scores, key=position)

    def lead(among: Mapping[str, Sample], name: str) -> Difference | None:
        return None if name == order[0] else paired(among[order[0]], among[name], clusters)

    return [Rank(name, scores[name], lead(samples, name), lead(seconds, name)) for name in order]


def winner(ranks: Sequence[Rank]) -> str | None:
    """Return the leader's name if it beats every other one.

    All of those tests must pass, so they need no correction for their number.
    """
    return ranks[0].name if len(ranks) > 1 and all(each.beaten for each in ranks[1:]) else None


# Confidence, from 0 to 100, against correctness.


def coverage(confidences: ArrayLike) -> NDArray:
    """Return the share of confidences that reach each of the `THRESHOLDS`."""
    return _covered(confidences).mean(axis=1)


def threshold_taus(confidences: ArrayLike, scores: ArrayLike) -> NDArray:
    """Return the paper's 3 x 3 matrix of Kendall's tau-b: threshold, coverage, correctness.

    Correctness is the mean score of the replies that reach a threshold. Thresholds that none
    reaches are left out of its taus. A tau is NaN if one side never varies.
    """
    covered = _covered(confidences)
    with np.errstate(invalid="ignore"):
        correctness = covered @ np.asarray(scores, dtype=float) / covered.sum(axis=1)
    # Rounding makes equal means of different subsets tie, as they would in exact arithmetic.
    series = np.array([THRESHOLDS, covered.mean(axis=1), correctness.round(12)])
    matrix = np.eye(3)
    for row, column in combinations(range(3), 2):
        pairs = series[[row, column]]
        pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
        tau = stats.kendalltau(*pairs).statistic if pairs.shape[1] > 1 else np.nan
        matrix[row, column] = matrix[column, row] = tau
    return matrix


def auroc(confidences: ArrayLike, correct: ArrayLike) -> float | None:
    """Return the chance that a right reply is more confident than a wrong one, if both occur."""
    right = np.asarray(correct, dtype=bool)
    hits, misses = int(right.sum()), int((~right).sum())
    if not hits or not misses:
        return None
    rank_sum = stats.rankdata(confidences)[right].sum()
    return float((rank_sum - hits * (hits + 1) / 2) / (hits * misses))


def calibration_error(confidences: ArrayLike, correct: ArrayLike) -> float:
    """Return the expected calibration error from 0 to 1, over ten bins of equal width."""
    stated = np.asarray(confidences, dtype=float)
    bins = np.searchsorted(np.linspace(0, 100, _CALIBRATION_BINS + 1)[1:-1], stated)
    excess = np.bincount(bins, stated / 100 - np.asarray(correct, dtype=float))
    return float(np.abs(excess).sum() / len(stated))


def _covered(confidences: ArrayLike) -> NDArray[np.bool_]:
    return np.asarray(confidences, dtype=float) >= THRESHOLDS[:, None]  # [thresholds, replies]
