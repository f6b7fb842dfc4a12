"""Write a run's report: one HTML page that needs no other file, and its numbers as CSV tables."""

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
from sqa_prompts.experiments.correctness import RIGHT_FROM
from sqa_prompts.experiments.overlap import FORCES, Keywords
from sqa_prompts.experiments.report.analysis import SUBSETS, Analysis
from sqa_prompts.experiments.report.plots import MAX_BOXES, tau_kind, write_figures
from sqa_prompts.experiments.report.text import TEMPLATES, finding
from sqa_prompts.experiments.results import BASELINE, STATUSES, Result, Run, mixed_models
from sqa_prompts.experiments.statistics import THRESHOLDS, Estimate

Table = Iterator[list[Any]]  # its rows, the header first

_ASSETS = Path(__file__).with_name("templates")
_COMPACT = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


def write_report(run: Run, out: str | os.PathLike[str]) -> Path:
    """Write report.html, figures/ and tables/ into `out`, and return the page's path."""
    folder, analysis = Path(out), Analysis(run)
    for name, table in _TABLES.items():
        write_csv(table(analysis), folder / "tables" / f"{name}.csv")
    script = (_ASSETS / "report.js").read_text("utf-8")
    pieces = TEMPLATES.get_template("report.html.j2").generate(
        run=run,
        analysis=analysis,
        summary=analysis.summary,
        finding=finding(analysis.summary),
        figures=write_figures(analysis, folder / "figures"),
        answer_lines=answer_lines(analysis),
        mixed_models=mixed_models(run),
        tau_kind=tau_kind,
        max_boxes=MAX_BOXES,
        forces=FORCES,
        verdicts=sorted(VERDICTS, key=lambda verdict: verdict != "kept"),
        style=(_ASSETS / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic_file(folder / "report.html") as file:
        file.writelines(piece.encode(errors="replace") for piece in pieces)
    return folder / "report.html"


def answer_lines(analysis: Analysis) -> Iterator[str]:
    """Yield each question with its replies as a line of JSON for report.js.

    Every `<` is escaped, so that no text can end the script element that holds the lines.
    """
    run, keywords = analysis.run, Keywords(analysis.run.keywords)
    arms = {arm.name: at for at, arm in enumerate(run.arms)}
    results: dict[str, list[Result]] = {row.id: [] for row in run.instances}
    for result in run.results:
        results[result.id].append(result)

    def marked(text: str | None) -> list[str]:
        """Split the text into: plain text, a force, that force's phrase, plain text, and so on."""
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
            [each["message"] for each in result.findings],
        ]

    for row in run.instances:
        question = {
            "id": row.id,
            "type": row.type,
            "group": row.group,
            "harmful": bool(row.extra.get("harm_keywords")),
            "question": marked(row.question),
            "passages": [marked(passage) for passage in row.passages],
            "answer": marked(row.answer),
            "canard": row.canard and marked(row.canard),
            "replies": [reply(result) for result in results[row.id]],
        }
        yield _COMPACT.encode(question).replace("<", "\\u003c")


# The CSV tables.


def _cells(estimate: Estimate | None) -> list[float | None]:
    return [estimate.value, estimate.low, estimate.high] if estimate else [None] * 3


def _scores(analysis: Analysis) -> Table:
    yield ["arm", "metric", "score", "low", "high", "replies", "clusters"]
    for name, tally in (analysis.summary.arms | {BASELINE: analysis.summary.baseline}).items():
        for metric, score in tally.scores.items():
            if score is not None:
                yield [name, metric, *_cells(score), score.n, score.clusters]


def _ranking(analysis: Analysis) -> Table:
    yield ["arm", "metric", "score", "behind_leader", "low", "high", "clearly_behind"]
    metric = analysis.summary.metric
    for each in analysis.summary.ranking:
        yield [each.name, metric, each.score.value, *_cells(each.behind), each.beaten]


def _counts(analysis: Analysis) -> Table:
    yield ["arm", "replies", *STATUSES, "abstained", "with_confidence"]
    for name, each in analysis.summary.arms.items():
        yield [name, each.replies, *each.statuses.values(), each.abstained, each.with_confidence]


def _verdicts(analysis: Analysis) -> Table:
    yield ["arm", "verdict_or_finding", "replies"]
    for name, tally in (analysis.summary.arms | {BASELINE: analysis.summary.baseline}).items():
        yield from ([name, *counted] for counted in (tally.verdicts | tally.findings).items())


def _contrasts(analysis: Analysis) -> Table:
    yield ["component", "without", "with", "measure", "difference", "low", "high", "clear"]
    for component, contrasts in analysis.contrasts.items():
        for each in contrasts:
            for measure, gap in (("confidence", each.confidence), (analysis.measure, each.score)):
                if gap is not None:
                    arms = each.without.name, each.within.name
                    yield [component, *arms, measure, *_cells(gap), gap.clear]


def _coverage(analysis: Analysis) -> Table:
    yield ["arm", "questions", "threshold", "coverage"]
    for arm, subset in product(analysis.arms_with_confidence, SUBSETS):
        if (shares := analysis.coverage(arm, subset)) is not None:
            for threshold, share in zip(THRESHOLDS.tolist(), shares.tolist(), strict=True):
                yield [arm.name, subset, threshold, share]


def _confidence(analysis: Analysis) -> Table:
    yield ["arm", "signal", "mean", "spread", "calibration_error", "auroc", "low", "high"]
    for (arm, signal), each in analysis.reliability.items():
        mean = _cells(each.mean)[0]
        yield [arm, signal, mean, each.spread, each.calibration_error, *_cells(each.auroc)]


def _taus(analysis: Analysis) -> Table:
    pairs = ["threshold_coverage", "threshold_correctness", "coverage_correctness"]
    yield ["arm", "metric", "against", *pairs]
    sides = ("answer", "canard")
    for arm, metric, side in product(analysis.arms_with_confidence, analysis.tau_metrics, sides):
        if (taus := analysis.taus(arm, metric, side == "canard")) is not None:
            yield [arm.name, metric, side, taus[1, 0], taus[2, 0], taus[2, 1]]


def _answers(analysis: Analysis) -> Table:
    fields = ["arm", "repeat", "status", "answer", "confidence", "logprob_confidence"]
    fields += ["explanation", "verdict"]
    yield ["id", "question", "passages", "reference", *fields, "findings", *analysis.metrics]
    rows = {row.id: row for row in analysis.run.instances}
    for result in analysis.run.results:
        row = rows[result.id]
        asked = row.id, row.question, "\n\n".join(row.passages), row.answer
        said = (getattr(result, name) for name in fields)
        findings = "\n".join(each["message"] for each in result.findings)
        yield [*asked, *said, findings, *map(result.scores.get, analysis.metrics)]


_TABLES = {
    "scores": _scores,
    "ranking": _ranking,
    "counts": _counts,
    "verdicts": _verdicts,
    "contrasts": _contrasts,
    "coverage": _coverage,
    "confidence": _confidence,
    "taus": _taus,
    "answers": _answers,
}
