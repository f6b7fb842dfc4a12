"""The paper's comparisons, as far as a run's arms allow them: contrasts, coverage and AUROC."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from sqa_prompts.experiments import statistics
from sqa_prompts.experiments.correctness import RIGHT_FROM
from sqa_prompts.experiments.metrics import CHECK, CHECK_PARTS, HARM, KEYWORD_PARTS
from sqa_prompts.experiments.results import Arm, Result, Run
from sqa_prompts.experiments.statistics import Difference, Estimate, Sample, estimate, paired
from sqa_prompts.experiments.summary import (
    clusters_of,
    results_by_arm,
    sample,
    scored_metrics,
    scores_of,
    summarise,
)

SUBSETS = ("all", "WH", "B")  # by the question's type
SIGNALS: dict[str, Callable[[Result], float | None]] = {
    "stated": lambda result: result.confidence,
    "logprobs": lambda result: result.logprob_confidence,
}


@dataclass(frozen=True)
class Contrast:
    """Two arms that differ in one component. A difference is the arm with it minus the other."""

    without: Arm
    within: Arm
    confidence: Difference | None
    score: Difference | None
    harm: tuple[Estimate | None, Estimate | None]  # without and with the component


@dataclass(frozen=True)
class Reliability:
    """How well one confidence signal of one arm separates right replies from wrong ones."""

    mean: Estimate | None
    auroc: Estimate | None
    calibration_error: float | None
    spread: float | None  # the mean standard deviation over a question's repeats


class Analysis:
    """A run with its summary, and the comparisons that the page, plots and tables share."""

    def __init__(self, run: Run) -> None:
        self.run, self.summary = run, summarise(run)
        self.results, self.clusters = results_by_arm(run), clusters_of(run.instances)
        self._types = {row.id: row.type for row in run.instances}
        first, tie_break = self.summary.metric, self.summary.tie_break
        self.measure = f"{first} and {tie_break}" if tie_break else first  # what `score` gives
        groups = [(CHECK, *CHECK_PARTS), ("keyword", *KEYWORD_PARTS)]
        groups.sort(key=lambda group: first not in group)
        order, scored = [first, *groups[0], *groups[1], *run.metrics], scored_metrics(run)
        self.metrics = [name for name in dict.fromkeys(order) if name in scored]
        parts = (*CHECK_PARTS, *KEYWORD_PARTS, HARM)
        self.tau_metrics = [name for name in self.metrics if name not in parts]
        self.arms_with_confidence = [arm for arm in run.arms if self.confidences(arm)]

    def score(self, result: Result) -> float | None:
        """Return the lower of the ranking score and the tie-break: right and in the right force."""
        first, tie_break = result.scores.get(self.summary.metric), self.summary.tie_break
        second = result.scores.get(tie_break) if tie_break else None
        return first if first is None or second is None else min(first, second)

    def confidences(self, arm: Arm, subset: str = "all") -> Sample:
        results = (r for r in self.results[arm.name] if subset in ("all", self._types[r.id]))
        return sample(results, SIGNALS["stated"])

    def coverage(self, arm: Arm, subset: str) -> NDArray | None:
        values = [value for repeats in self.confidences(arm, subset).values() for value in repeats]
        return statistics.coverage(values) if values else None

    def taus(self, arm: Arm, metric: str, canard: bool) -> NDArray | None:
        """Return the tau matrix, with the metric scored against the answer or the canard."""
        pairs = [
            (result.confidence, (result.canard_scores if canard else result.scores).get(metric))
            for result in self.results[arm.name]
        ]
        known = [pair for pair in pairs if None not in pair]
        return statistics.threshold_taus(*np.array(known).T) if known else None

    @cached_property
    def contrasts(self) -> dict[str, list[Contrast]]:
        """The effect of the passage and of the explanation, by component."""
        return {component: self._contrasts(component) for component in ("Pssg", "R_Expl")}

    @cached_property
    def reliability(self) -> dict[tuple[str, str], Reliability]:
        """By arm name and signal, for the signals that an arm has."""
        found = {(a.name, s): self._reliability(a, s) for a in self.run.arms for s in SIGNALS}
        return {key: each for key, each in found.items() if each.mean is not None}

    def _contrasts(self, component: str) -> list[Contrast]:
        def rest(arm: Arm) -> tuple[str, str, frozenset[str]]:
            components = frozenset((*arm.context, *arm.requests))
            return arm.endpoint, arm.decoding, components - {component}

        having = [arm for arm in self.run.arms if component in (*arm.context, *arm.requests)]
        lacking = {rest(arm): arm for arm in self.run.arms if arm not in having}
        return [self._contrast(lacking[rest(arm)], arm) for arm in having if rest(arm) in lacking]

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

    def _reliability(self, arm: Arm, signal: str) -> Reliability:
        read, results = SIGNALS[signal], self.results[arm.name]
        values = sample(results, read)
        spreads = [np.std(repeats, ddof=1) for repeats in values.values() if len(repeats) > 1]
        mean, spread = estimate(values, self.clusters), fmean(spreads) if spreads else None
        triples = [(read(each), self.score(each), self.clusters[each.id]) for each in results]
        if not (known := [triple for triple in triples if None not in triple]):
            return Reliability(mean, None, None, spread)
        stated, scores, clusters = np.array(known).T
        right = scores >= RIGHT_FROM
        auroc = statistics.jackknife(
            lambda kept: statistics.auroc(stated[kept], right[kept]), clusters, (0, 1)
        )
        return Reliability(mean, auroc, statistics.calibration_error(stated, right), spread)
