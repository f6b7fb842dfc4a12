"""The report's page."""

import base64
import hashlib
import json
import os
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from rcd_io.files import atomic_file
from sqa_prompts.checks import VERDICTS
from sqa_prompts.datasets.sheets import write_csv
from sqa_prompts.experiments import Run, Summary, summarise
from sqa_prompts.experiments.metrics import RIGHT_FROM
from sqa_prompts.experiments.overlap import FORCES, Keywords
from sqa_prompts.experiments.report.analysis import SUBSETS, TEMPLATES, Analysis, finding
from sqa_prompts.experiments.report.plots import MOST_BOXES, tau_kind, write_figures
from sqa_prompts.experiments.results import BASELINE, STATUSES, Result, mixed_models
from sqa_prompts.experiments.statistics import THRESHOLDS, Estimate

# Every reply beside its question, as compact data for the page's script.

_COMPACT = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


def answer_lines(analysis: Analysis) -> Iterator[str]:
    """A line of JSON for each question, with no `<` that could end its script element."""
    run, keywords = analysis.run, Keywords(analysis.run.keywords)
    arms = {arm.name: at for at, arm in enumerate(run.arms)}
    replies: dict[str, list[Result]] = {instance.id: [] for instance in run.instances}
    for result in run.results:
        replies[result.id].append(result)

    def marked(text: str | None) -> list[str]:
        """Plain text, a force, its phrase, plain text, and so on."""
        text, parts, at = text or "", [], 0
        for start, end, force in keywords.find(text):
            parts += [text[at:start], force, text[start:end]]
            at = end
        return [*parts, text[at:]]

    def reply(result: Result) -> list[Any]:
        score, is_ok = analysis.score(result), result.status == "ok"
        outcome = "unscored" if score is None else "right" if score >= RIGHT_FROM else "wrong"
        return [
            arms[result.arm],
            result.repeat,
            outcome,
            marked(result.answer if is_ok else result.response),
            result.explanation if is_ok else f"{result.status.replace('_', ' ')}: {result.error}",
            *(None if value is None else round(value, 2) for value in (score, result.confidence)),
            result.verdict,
            [finding["message"] for finding in result.findings],
        ]

    for instance in run.instances:
        question = {
            "id": instance.id,
            "type": instance.type,
            "group": instance.group,
            "harmful": bool(instance.extra.get("harm_keywords")),
            "question": marked(instance.question),
            "passages": [marked(passage) for passage in instance.passages],
            "answer": marked(instance.answer),
            "canard": instance.canard and marked(instance.canard),
            "replies": [reply(result) for result in replies[instance.id]],
        }
        yield _COMPACT.encode(question).replace("<", "\\u003c")


# Every figure of the report as rows, for a spreadsheet.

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


_ASSETS = [Path(__file__).with_name("templates") / name for name in ("report.css", "report.js")]


def write_report(run: Run, out: str | os.PathLike[str]) -> Path:
    """Write report.html, figures/ and tables/ into `out`, and return the page's path."""
    folder, analysis, summary = Path(out), Analysis(run), summarise(run)
    write_tables(analysis, summary, folder / "tables")
    style, script = (path.read_text("utf-8") for path in _ASSETS)
    pieces = TEMPLATES.get_template("report.html.j2").generate(
        run=run,
        analysis=analysis,
        summary=summary,
        finding=finding(summary),
        figures=write_figures(analysis, summary, folder / "figures"),
        answer_lines=answer_lines(analysis),
        mixed_models=mixed_models(run),
        tau_kind=tau_kind,
        most_boxes=MOST_BOXES,
        forces=FORCES,
        verdicts=sorted(VERDICTS, key=lambda verdict: verdict != "kept"),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic_file(folder / "report.html") as file:
        file.writelines(piece.encode(errors="replace") for piece in pieces)
    return folder / "report.html"
