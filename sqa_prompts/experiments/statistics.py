"""How far a confidence from 0 to 100 can be trusted."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import stdtrit
from scipy.stats import kendalltau, rankdata

# 95% intervals in which a passage, not a reply, is the unit of evidence.
#
# Questions on one passage, and repeats of one question, tend to fail together. Counting them as
# independent gives intervals that are far too narrow.

# With fewer clusters that differ, no sign test reaches 5%, however alike the differences are.
_FEWEST_DIFFERING = 6
_FEWEST_UNVARYING = 12
_MOST_JACKKNIFE_GROUPS = 50


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which takes at least two clusters."""

    value: float
    low: float | None
    high: float | None
    n: int
    clusters: int


@dataclass(frozen=True)
class Difference(Estimate):
    clear: bool  # of noise


Found = TypeVar("Found", bound=Estimate)


def clipped(found: Found, least: float, most: float) -> Found:
    """With its interval cut to what the measure can be."""
    if found.low is None or found.high is None:
        return found
    return replace(found, low=max(found.low, least), high=min(found.high, most))


def passage_clusters(passages: Sequence[Sequence[str]]) -> list[int]:
    """A cluster number for each instance; instances that share a passage share a number.

    Common passages, such as definitions or retrieved neighbours, can chain most instances into one
    cluster and leave no evidence at all. Then each goes by its rarest passage alone.
    """
    held = [[" ".join(text.split()) for text in texts] for texts in passages]
    clusters = _chained(held)
    if 2 * max(Counter(clusters).values(), default=0) <= len(clusters):
        return clusters
    holders = Counter(text for texts in held for text in texts)
    return _chained([sorted(texts, key=holders.__getitem__)[:1] for texts in held])


def _chained(passages: Sequence[Sequence[str]]) -> list[int]:
    clusters = DisjointSet(range(len(passages)))
    first_holder: dict[str, int] = {}
    for at, texts in enumerate(passages):
        for text in texts:
            clusters.merge(first_holder.setdefault(text, at), at)
    return [clusters[at] for at in range(len(passages))]


def mean(values: ArrayLike, clusters: ArrayLike) -> Estimate:
    """The mean with a t interval from the leave-one-cluster-out jackknife."""
    value, error, sums, n = _mean_and_error(values, clusters)
    return _t_interval(value, error, n, len(sums))


def proportion(values: ArrayLike, clusters: ArrayLike) -> Estimate:
    """The mean of 0s and 1s with Wilson's interval at the effective sample size.

    Unlike a t interval it stays inside 0 to 1, and does not shrink to a point at 12 right of 12.
    """
    share, error, sums, n = _mean_and_error(values, clusters)
    if len(sums) < 2:
        return Estimate(share, None, None, n, len(sums))
    size = min(n, share * (1 - share) / error**2) if error > 1e-12 else len(sums)
    pull = _t(len(sums)) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, centre - reach), min(1.0, centre + reach)
    return Estimate(share, min(low, share), max(high, share), n, len(sums))


def difference(differences: ArrayLike, clusters: ArrayLike) -> Difference:
    """The mean of paired differences, and whether it stands clear of noise."""
    value, error, sums, n = _mean_and_error(differences, clusters)
    found = _t_interval(value, error, n, len(sums))
    differing = np.count_nonzero(np.abs(sums) > 1e-9)
    clear = differing >= _FEWEST_DIFFERING and abs(value) > _t(len(sums)) * error
    return Difference(**vars(found), clear=bool(clear))


def jackknife(
    statistic: Callable[[NDArray[np.bool_]], float | None],
    clusters: ArrayLike,
    bounds: tuple[float, float] = (-math.inf, math.inf),
) -> Estimate | None:
    """An interval for any statistic, which is given a mask of the observations to use."""
    labels, member = np.unique(clusters, return_inverse=True)
    value = statistic(np.ones(len(member), dtype=bool))
    if value is None:
        return None
    groups = min(len(labels), _MOST_JACKKNIFE_GROUPS)
    without = [statistic(member % groups != group) for group in range(groups)]
    if groups < 2 or None in without:
        return Estimate(value, None, None, len(member), len(labels))
    reach = _t(groups) * _jackknife_error(np.array(without))
    return clipped(_around(value, reach, len(member), len(labels)), *bounds)


def _mean_and_error(values: ArrayLike, clusters: ArrayLike) -> tuple[float, float, NDArray, int]:
    member = np.unique(clusters, return_inverse=True)[1]
    sums, sizes = np.bincount(member, np.asarray(values, dtype=float)), np.bincount(member)
    n = len(member)
    error = _jackknife_error((sums.sum() - sums) / (n - sizes)) if len(sums) > 1 else math.nan
    return float(sums.sum() / n), error, sums, n


def _jackknife_error(without: NDArray) -> float:
    return math.sqrt((len(without) - 1) * without.var())


def _t_interval(value: float, error: float, n: int, clusters: int) -> Estimate:
    if clusters < 2:
        return Estimate(value, None, None, n, clusters)
    return _around(value, _t(clusters) * error, n, clusters)


def _around(value: float, reach: float, n: int, clusters: int) -> Estimate:
    if reach < 1e-12 and clusters < _FEWEST_UNVARYING:  # that a few agree shows no certainty
        return Estimate(value, None, None, n, clusters)
    return Estimate(value, value - reach, value + reach, n, clusters)


def _t(clusters: int) -> float:
    return float(stdtrit(clusters - 1, 0.975))


# Candidates compared on the same instances.

Sample = Mapping[str, Sequence[float]]  # an instance's id: a value for each of its repeats
Clusters = Mapping[str, int]  # an instance's id: its cluster
_TIE = 1e-9


@dataclass(frozen=True)
class Rank:
    name: str
    score: Estimate
    behind: Difference | None  # the leader's lead; None for the leader, or with no shared instance
    behind_on_tie_break: Difference | None = None

    @property
    def beaten(self) -> bool:
        """Clearly behind the leader, or not ahead of it and clearly behind on the tie-break."""
        if self.behind is None or self.behind.value < -_TIE:
            return False
        return _is_clear_lead(self.behind) or _is_clear_lead(self.behind_on_tie_break)

    @property
    def clearly_ahead(self) -> bool:
        """Of the leader, which can happen when the leader has no value for the hard instances."""
        is_tied = self.behind is not None and abs(self.behind.value) <= _TIE
        lead = self.behind_on_tie_break if is_tied else self.behind
        return lead is not None and lead.clear and lead.value < 0


def _is_clear_lead(lead: Difference | None) -> bool:
    return lead is not None and lead.clear and lead.value > 0


def estimate(sample: Sample, clusters: Clusters) -> Estimate | None:
    values = [value for repeats in sample.values() for value in repeats]
    if not values:
        return None
    interval = proportion if set(values) <= {0, 1} else mean
    found = interval(values, [clusters[id_] for id_, repeats in sample.items() for _ in repeats])
    return clipped(found, 0, 1) if _are_shares(sample) else found


def paired(first: Sample, second: Sample, clusters: Clusters) -> Difference | None:
    """`first` less `second`, over the instances that have a value in both."""
    shared = [id_ for id_ in first if first[id_] and second.get(id_)]
    gaps = {id_: [fmean(first[id_]) - fmean(second[id_])] for id_ in shared}
    return mean_gap(gaps, clusters, 1 if _are_shares(first) and _are_shares(second) else math.inf)


def mean_gap(gaps: Sample, clusters: Clusters, widest: float = math.inf) -> Difference | None:
    if not gaps:
        return None
    found = difference([fmean(each) for each in gaps.values()], [clusters[id_] for id_ in gaps])
    return clipped(found, -widest, widest)


def _are_shares(sample: Sample) -> bool:
    return all(0 <= value <= 1 for repeats in sample.values() for value in repeats)


def rank(
    samples: Mapping[str, Sample], clusters: Clusters, tie_break: Mapping[str, Sample] | None = None
) -> list[Rank]:
    """Highest first, without those that have no value. Equal scores go by `tie_break`.

    The leader has won only if it beats each other one. Since all those tests must pass, they need
    no correction for their number.
    """
    found = {name: estimate(sample, clusters) for name, sample in samples.items()}
    scores = {name: score for name, score in found.items() if score is not None}
    seconds = tie_break or {name: {} for name in samples}

    def place(name: str) -> tuple[int, float]:
        second = estimate(seconds[name], clusters)
        return -round(scores[name].value / _TIE), -second.value if second else math.inf

    order = sorted(scores, key=place)

    def lead(among: Mapping[str, Sample], name: str) -> Difference | None:
        return None if name == order[0] else paired(among[order[0]], among[name], clusters)

    return [Rank(name, scores[name], lead(samples, name), lead(seconds, name)) for name in order]


def has_winner(ranks: Sequence[Rank]) -> bool:
    return len(ranks) > 1 and all(each.beaten for each in ranks[1:])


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
