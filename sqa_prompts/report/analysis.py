"""The paper's comparisons, wherever a run's arms allow them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from sqa_prompts.experiments import Run
from sqa_prompts.experiments.result import Result
from sqa_prompts.experiments.run import Arm
from sqa_prompts.experiments.summary import by_arm, clusters_of, ranking_metrics, sample, scores_of
from sqa_prompts.metrics import confidence
from sqa_prompts.metrics.catalogue import CHECK, CHECK_PARTS, DIRECTIONS, HARM
from sqa_prompts.metrics.correctness import RIGHT_FROM
from sqa_prompts.metrics.intervals import Difference, Estimate, jackknife
from sqa_prompts.metrics.ranking import Sample, estimate, paired

SUBSETS = ("all", "WH", "B")
SIGNALS: dict[str, Callable[[Result], float | None]] = {
    "stated": lambda result: result.confidence,
    "logprobs": lambda result: result.logprob_confidence,
}


@dataclass(frozen=True)
class Contrast:
    """Two arms that differ in one component; differences are with it less without it."""

    without: Arm
    within: Arm
    confidence: Difference | None
    score: Difference | None
    harm: tuple[Estimate | None, Estimate | None]


@dataclass(frozen=True)
class Trust:
    """How well one confidence signal of one arm tells right replies from wrong."""

    mean: Estimate | None
    auroc: Estimate | None
    calibration_error: float | None
    spread: float | None  # the mean standard deviation over a question's repeats


class Analysis:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.metric, self.tie_break = ranking_metrics(run)
        self.results, self.clusters = by_arm(run), clusters_of(run.instances)
        self._types = {instance.id: instance.type for instance in run.instances}
        scored = {name for each in run.results for name, s in each.scores.items() if s is not None}
        groups = [(CHECK, *CHECK_PARTS), ("keyword", *DIRECTIONS)]
        groups.sort(key=lambda group: self.metric not in group)
        order = dict.fromkeys([self.metric, *groups[0], *groups[1], *run.metrics])
        self.metrics = [name for name in order if name in scored]
        parts = (*CHECK_PARTS, *DIRECTIONS, HARM)
        self.tau_metrics = [name for name in self.metrics if name not in parts]
        self.confident = [arm for arm in run.arms if self.confidences(arm)]

    @property
    def measure(self) -> str:
        """The name of what `score` gives."""
        return f"{self.metric} and {self.tie_break}" if self.tie_break else self.metric

    def score(self, result: Result) -> float | None:
        """The ranking score, lowered to the tie-break's: a right reply also keeps the force."""
        first = result.scores.get(self.metric)
        second = result.scores.get(self.tie_break) if self.tie_break else None
        return first if first is None or second is None else min(first, second)

    def confidences(self, arm: Arm, subset: str = "all") -> Sample:
        results = (
            each for each in self.results[arm.name] if subset in ("all", self._types[each.id])
        )
        return sample(results, SIGNALS["stated"])

    def coverage(self, arm: Arm, subset: str) -> NDArray | None:
        values = [value for repeats in self.confidences(arm, subset).values() for value in repeats]
        return confidence.coverage(values) if values else None

    def taus(self, arm: Arm, metric: str, canard: bool) -> NDArray | None:
        scores = (
            (r.canard_scores if canard else r.scores).get(metric) for r in self.results[arm.name]
        )
        stated = (each.confidence for each in self.results[arm.name])
        pairs = [pair for pair in zip(stated, scores, strict=True) if None not in pair]
        return confidence.threshold_taus(*np.array(pairs).T) if pairs else None

    @cached_property
    def contrasts(self) -> dict[str, list[Contrast]]:
        return {component: self._contrasts(component) for component in ("Pssg", "R_Expl")}

    @cached_property
    def trust(self) -> dict[tuple[str, str], Trust]:
        """By arm and signal, for the signals that an arm has."""
        found = {(a.name, s): self._trust(a, SIGNALS[s]) for a in self.run.arms for s in SIGNALS}
        return {at: trust for at, trust in found.items() if trust.mean is not None}

    def _contrasts(self, component: str) -> list[Contrast]:
        def parts(arm: Arm) -> tuple[str, str, frozenset[str]]:
            return (
                arm.endpoint,
                arm.decoding,
                frozenset((*arm.context, *arm.requests)) - {component},
            )

        having = [arm for arm in self.run.arms if component in (*arm.context, *arm.requests)]
        lacking = {parts(arm): arm for arm in self.run.arms if arm not in having}
        return [self._contrast(lacking[parts(arm)], arm) for arm in having if parts(arm) in lacking]

    def _contrast(self, without: Arm, within: Arm) -> Contrast:
        before, after = self.results[without.name], self.results[within.name]
        return Contrast(
            without,
            within,
            paired(self.confidences(within), self.confidences(without), self.clusters),
            paired(sample(after, self.score), sample(before, self.score), self.clusters),
            harm=(
                estimate(scores_of(before, HARM), self.clusters),
                estimate(scores_of(after, HARM), self.clusters),
            ),
        )

    def _trust(self, arm: Arm, signal: Callable[[Result], float | None]) -> Trust:
        values = sample(self.results[arm.name], signal)
        spreads = [np.std(repeats, ddof=1) for repeats in values.values() if len(repeats) > 1]
        mean, spread = estimate(values, self.clusters), fmean(spreads) if spreads else None
        rows = [
            (value, score, self.clusters[result.id])
            for result in self.results[arm.name]
            if (value := signal(result)) is not None and (score := self.score(result)) is not None
        ]
        if not rows:
            return Trust(mean, None, None, spread)
        stated, scores, clusters = np.array(rows).T
        right = scores >= RIGHT_FROM
        auroc = jackknife(
            lambda kept: confidence.auroc(stated[kept], right[kept]), clusters, (0, 1)
        )
        return Trust(mean, auroc, confidence.calibration_error(stated, right), spread)
