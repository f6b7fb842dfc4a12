"""The paper's comparisons, wherever a run's arms allow them."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import jinja2
import numpy as np
from numpy.typing import NDArray

from sqa_prompts.experiments import Run, Summary
from sqa_prompts.experiments import statistics as confidence
from sqa_prompts.experiments.metrics import CHECK, CHECK_PARTS, DIRECTIONS, HARM, RIGHT_FROM
from sqa_prompts.experiments.results import Arm, Result
from sqa_prompts.experiments.statistics import (
    Difference,
    Estimate,
    Sample,
    estimate,
    jackknife,
    paired,
)
from sqa_prompts.experiments.summary import by_arm, clusters_of, ranking_metrics, sample, scores_of

# Figures as the report and the terminal write them.

MISSING = "–"


def number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return MISSING
    rounded = round(value, digits) + 0.0  # no negative zero
    return f"{rounded:{'+' if signed and rounded else ''}.{digits}f}".replace("-", "−")


def interval(estimate: Estimate | None, digits: int = 2) -> str:
    if estimate is None or estimate.low is None:
        return ""
    return f"{number(estimate.low, digits)} to {number(estimate.high, digits)}"


def with_interval(estimate: Estimate | None, digits: int = 2, signed: bool = False) -> str:
    value = number(estimate.value if estimate else None, digits, signed)
    return f"{value} ({span})" if (span := interval(estimate, digits)) else value


def count(how_many: int, one: str, many: str | None = None) -> str:
    return f"{how_many:,} {one if how_many == 1 else many or one + 's'}"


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


# What a run shows, in a few sentences.

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(count=count, interval=interval, number=number, with_interval=with_interval)


@dataclass(frozen=True)
class Conclusion:
    headline: str
    sentences: list[str]


def finding(summary: Summary) -> Conclusion:
    statuses: Counter[str] = Counter()
    judged: Counter[str] = Counter()
    for tally in summary.arms.values():
        statuses.update(tally.statuses)
        judged.update(tally.judge_statuses)
    leader = summary.arms[summary.ranking[0].name] if summary.ranking else None
    scores = leader.scores if leader else {}
    force_metric = summary.tie_break or summary.metric
    by_check = force_metric != "keyword" and scores.get(CHECK) is not None
    directions = CHECK_PARTS if by_check else DIRECTIONS
    text = TEMPLATES.get_template("finding.txt.j2").render(
        **vars(summary),
        leader=leader,
        close=[each for each in summary.ranking[1:] if not each.beaten],
        ahead=[each.name for each in summary.ranking if each.clearly_ahead],
        on_tie_break=any(each.behind and not each.behind.clear for each in summary.ranking),
        force_metric=force_metric,
        forceless=_forceless(summary, force_metric),
        by_check=by_check,
        shall=scores.get(directions[0]),
        should=scores.get(directions[1]),
        clean=scores.get(CHECK_PARTS[2]),
        harm=scores.get(HARM),
        replies=statuses.total(),
        unscored={status: n for status, n in statuses.items() if n and status != "ok"},
        unjudged=judged.total() - judged["ok"],
    )
    headline, *sentences = paragraphs(text)
    return Conclusion(headline, sentences)


def paragraphs(text: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split("\n\n") if part.strip()]


def _forceless(summary: Summary, metric: str) -> int:
    """The baseline answers every row, so those that it has no score for can have none."""
    if metric not in ("keyword", CHECK):
        return 0
    score = summary.baseline.scores[metric]
    return summary.baseline.replies - (score.n if score else 0)
