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
