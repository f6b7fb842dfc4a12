"""95% intervals in which a passage, not a reply, is the unit of evidence.

Questions on one passage, and repeats of one question, tend to fail together. Counting them as
independent gives intervals that are far too narrow.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import stdtrit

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
