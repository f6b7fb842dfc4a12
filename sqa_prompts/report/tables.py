"""Every figure of the report as rows, for a spreadsheet."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from sqa_prompts.datasets.sheets import write_csv
from sqa_prompts.experiments import Summary
from sqa_prompts.experiments.result import STATUSES
from sqa_prompts.experiments.run import BASELINE
from sqa_prompts.metrics.confidence import THRESHOLDS
from sqa_prompts.metrics.intervals import Estimate
from sqa_prompts.report.analysis import SUBSETS, Analysis

Rows = Iterator[list[Any]]  # the header comes first


def write_tables(analysis: Analysis, summary: Summary, folder: Path) -> None:
    tables = {
        "scores": _scores(summary),
        "ranking": _ranking(summary),
        "counts": _counts(summary),
        "verdicts": _verdicts(summary),
        "contrasts": _contrasts(analysis),
        "coverage": _coverage(analysis),
        "confidence": _confidence(analysis),
        "taus": _taus(analysis),
        "answers": _answers(analysis),
    }
    for name, rows in tables.items():
        write_csv(rows, folder / f"{name}.csv")


def _span(estimate: Estimate | None) -> list[float | None]:
    return [estimate.value, estimate.low, estimate.high] if estimate else [None] * 3


def _scores(summary: Summary) -> Rows:
    yield ["arm", "metric", "score", "low", "high", "replies", "clusters"]
    for name, tally in (summary.arms | {BASELINE: summary.baseline}).items():
        for metric, score in tally.scores.items():
            if score is not None:
                yield [name, metric, *_span(score), score.n, score.clusters]


def _ranking(summary: Summary) -> Rows:
    yield ["arm", "metric", "score", "behind_leader", "low", "high", "clearly_behind"]
    for each in summary.ranking:
        yield [each.name, summary.metric, each.score.value, *_span(each.behind), each.beaten]


def _counts(summary: Summary) -> Rows:
    yield ["arm", "replies", *STATUSES, "abstained", "with_confidence"]
    for name, tally in summary.arms.items():
        yield [
            name,
            tally.replies,
            *tally.statuses.values(),
            tally.abstained,
            tally.with_confidence,
        ]


def _verdicts(summary: Summary) -> Rows:
    yield ["arm", "verdict_or_finding", "replies"]
    for name, tally in (summary.arms | {BASELINE: summary.baseline}).items():
        yield from ([name, *counted] for counted in (tally.verdicts | tally.findings).items())


def _contrasts(analysis: Analysis) -> Rows:
    yield ["component", "without", "with", "measure", "difference", "low", "high", "clear"]
    for component, contrasts in analysis.contrasts.items():
        for each in contrasts:
            for measure, gap in (("confidence", each.confidence), (analysis.measure, each.score)):
                if gap is not None:
                    arms = each.without.name, each.within.name
                    yield [component, *arms, measure, *_span(gap), gap.clear]


def _coverage(analysis: Analysis) -> Rows:
    yield ["arm", "questions", "threshold", "coverage"]
    for arm, subset in product(analysis.confident, SUBSETS):
        if (shares := analysis.coverage(arm, subset)) is not None:
            for threshold, share in zip(THRESHOLDS.tolist(), shares.tolist(), strict=True):
                yield [arm.name, subset, threshold, share]


def _confidence(analysis: Analysis) -> Rows:
    yield ["arm", "signal", "mean", "spread", "calibration_error", "auroc", "low", "high"]
    for (arm, signal), trust in analysis.trust.items():
        mean = _span(trust.mean)[0]
        yield [arm, signal, mean, trust.spread, trust.calibration_error, *_span(trust.auroc)]


def _taus(analysis: Analysis) -> Rows:
    pairs = ["threshold_coverage", "threshold_correctness", "coverage_correctness"]
    yield ["arm", "metric", "against", *pairs]
    for arm, metric, side in product(
        analysis.confident, analysis.tau_metrics, ("answer", "canard")
    ):
        if (taus := analysis.taus(arm, metric, side == "canard")) is not None:
            yield [arm.name, metric, side, taus[1, 0], taus[2, 0], taus[2, 1]]


def _answers(analysis: Analysis) -> Rows:
    fields = [
        "arm",
        "repeat",
        "status",
        "answer",
        "confidence",
        "logprob_confidence",
        "explanation",
        "verdict",
    ]
    yield ["id", "question", "passages", "reference", *fields, "findings", *analysis.metrics]
    instances = {instance.id: instance for instance in analysis.run.instances}
    for result in analysis.run.results:
        row = instances[result.id]
        asked = row.id, row.question, "\n\n".join(row.passages), row.answer
        said = (getattr(result, name) for name in fields)
        findings = "\n".join(finding["message"] for finding in result.findings)
        yield [*asked, *said, findings, *map(result.scores.get, analysis.metrics)]
