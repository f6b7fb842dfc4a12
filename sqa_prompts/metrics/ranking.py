"""Candidates compared on the same instances."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from sqa_prompts.metrics.intervals import (
    Difference,
    Estimate,
    clipped,
    difference,
    mean,
    proportion,
)

Sample = Mapping[str, Sequence[float]]  # an instance's id: a value for each of its repeats
Clusters = Mapping[str, int]  # an instance's id: its cluster


@dataclass(frozen=True)
class Rank:
    name: str
    score: Estimate
    behind: Difference | None  # the leader's lead; None for the leader, or with no shared instance

    @property
    def beaten(self) -> bool:
        return self.behind is not None and self.behind.clear and self.behind.value > 0

    @property
    def clearly_ahead(self) -> bool:
        """Of the leader, which can happen when the leader has no value for the hard instances."""
        return self.behind is not None and self.behind.clear and self.behind.value < 0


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


def rank(samples: Mapping[str, Sample], clusters: Clusters) -> list[Rank]:
    """Highest first, without those that have no value.

    The leader has won only if it beats each other one. Since all those tests must pass, they need
    no correction for their number.
    """
    found = {name: estimate(sample, clusters) for name, sample in samples.items()}
    scores = {name: score for name, score in found.items() if score is not None}
    order = sorted(scores, key=lambda name: -scores[name].value)
    leads = {name: paired(samples[order[0]], samples[name], clusters) for name in order[1:]}
    return [Rank(name, scores[name], leads.get(name)) for name in order]


def has_winner(ranks: Sequence[Rank]) -> bool:
    return len(ranks) > 1 and all(each.beaten for each in ranks[1:])
