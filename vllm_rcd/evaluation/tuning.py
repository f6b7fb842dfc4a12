"""Choosing a setting and judging it, never on the same questions; and intervals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import t as student

FOLDS = 5
_DRAWS = 1000
# Per token. Noise pulls every answer's share toward an even one, so where the model leans the wrong
# way, the setting that ruins it most would win.
MOST_LOGPROB_LOST = 0.1


def best(gains: NDArray, costs: NDArray) -> NDArray:
    """Of settings [..., settings] that right answers can afford, the first with the most gain."""
    affordable = costs <= costs.min(-1, keepdims=True).clip(MOST_LOGPROB_LOST)
    return np.where(affordable, gains.round(9), -np.inf).argmax(-1)


@dataclass(frozen=True)
class Estimate:
    """A mean over questions, and that mean again in each of the same resamples of them."""

    value: float
    draws: NDArray
    clusters: int

    def __sub__(self, other: "Estimate") -> "Estimate":
        """Paired, as both were resampled alike."""
        return Estimate(self.value - other.value, self.draws - other.draws, self.clusters)

    def interval(self) -> dict[str, float | None]:
        """At 95%. One cluster gives none."""
        if self.clusters < 2:
            return {"value": self.value, "low": None, "high": None}
        spread = np.nanstd(self.draws) * np.sqrt(self.clusters / (self.clusters - 1))
        reach = float(student.ppf(0.975, self.clusters - 1) * spread)
        return {"value": self.value, "low": self.value - reach, "high": self.value + reach}


class CrossFit:
    """Each fold of the questions is judged at the setting that the other folds like best.

    Every resample chooses afresh, so an interval also holds the luck of the choice.
    """

    def __init__(self, clusters: NDArray) -> None:
        """Questions with the same number in `clusters` [questions] always stay together."""
        distinct, self.clusters = np.unique(clusters, return_inverse=True)
        random, size = np.random.default_rng(0), len(distinct)
        self.folds = random.permutation(size)[self.clusters] % FOLDS
        counts = random.multinomial(size, np.full(size, 1 / size), _DRAWS)
        self.weights = np.vstack([np.ones(size), counts])[:, self.clusters]  # the sample first

    def choose(self, criterion: NDArray, costs: NDArray) -> NDArray:
        """The other folds' `best` setting [samples, folds]. Both are [settings, questions]."""
        figures = (np.nan_to_num(criterion), costs, np.ones_like(costs[:1]))
        gain, cost, count = (
            sums.sum(2, keepdims=True) - sums for sums in map(self._by_fold, figures)
        )
        return best(gain.swapaxes(1, 2), (cost / count.clip(1)).swapaxes(1, 2))

    def judge(self, figures: NDArray, chosen: NDArray | int = 0) -> Estimate:
        """The mean of `figures` [settings, questions] at the `chosen` settings, NaN left out."""
        known = ~np.isnan(figures[0])
        chosen = np.broadcast_to(chosen, (len(self.weights), FOLDS))
        sums = np.take_along_axis(self._by_fold(np.nan_to_num(figures)), chosen[:, None], 1)
        with np.errstate(invalid="ignore"):  # a resample may miss every known question
            means = sums.sum((1, 2)) / (self.weights @ known)
        return Estimate(float(means[0]), means[1:], len(set(self.clusters[known])))

    def _by_fold(self, figures: NDArray) -> NDArray:
        """[samples, settings, folds]"""
        folds = (self.folds == fold for fold in range(FOLDS))
        return np.stack([self.weights[:, own] @ figures[:, own].T for own in folds], 2)
