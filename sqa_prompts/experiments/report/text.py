"""Results as text: number formats, a run's finding in a few sentences, and terminal output."""

import math
import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from rcd_io.terminal import printable
from sqa_prompts.answers.acceptance import Calibration
from sqa_prompts.experiments.metrics import CHECK, CHECK_PARTS, HARM, KEYWORD_PARTS
from sqa_prompts.experiments.results import BASELINE, Run, mixed_models
from sqa_prompts.experiments.runner import Cost
from sqa_prompts.experiments.selection import Selection
from sqa_prompts.experiments.statistics import Estimate
from sqa_prompts.experiments.summary import Summary

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return "–"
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


TEMPLATES.filters.update(count=count, interval=interval, number=number, with_interval=with_interval)


class Conclusion(NamedTuple):
    headline: str
    sentences: list[str]


def finding(summary: Summary) -> Conclusion:
    """Return what the run shows, in a few sentences."""
    tallies = summary.arms.values()
    statuses: Counter[str] = Counter()
    for tally in tallies:
        statuses.update(tally.statuses)
    leader = summary.arms[summary.ranking[0].name] if summary.ranking else None
    scores = leader.scores if leader else {}
    force_metric = summary.tie_break or summary.metric
    by_check = force_metric != "keyword" and scores.get(CHECK) is not None
    directions = CHECK_PARTS if by_check else KEYWORD_PARTS
    forceless = 0
    if force_metric in ("keyword", CHECK):
        # The baseline answers every row, so a row that it has no score for can have none.
        copied = summary.baseline.scores[force_metric]
        forceless = summary.baseline.replies - (copied.n if copied else 0)
    headline, *sentences = _paragraphs(
        "finding.txt.j2",
        **vars(summary),
        leader=leader,
        close=[each for each in summary.ranking[1:] if not each.beaten],
        ahead=[each.name for each in summary.ranking if each.clearly_ahead],
        on_tie_break=any(each.behind and not each.behind.clear for each in summary.ranking),
        force_metric=force_metric,
        forceless=forceless,
        by_check=by_check,
        shall=scores.get(directions[0]),
        should=scores.get(directions[1]),
        clean=scores.get(CHECK_PARTS[2]),
        harm=scores.get(HARM),
        replies=statuses.total(),
        unscored={status: n for status, n in statuses.items() if n and status != "ok"},
        unjudged=sum(
            n for t in tallies for status, n in t.judge_statuses.items() if status != "ok"
        ),
    )
    return Conclusion(headline, sentences)


def print_summary(run: Run, summary: Summary) -> None:
    headline, sentences = finding(summary)
    for sentence in (headline, *sentences):
        _print_wrapped(sentence)
    tallies = summary.arms | {BASELINE: summary.baseline}
    second = [summary.tie_break] if summary.tie_break else []
    rows = [["", f"{summary.metric} (95% interval)", *second, "scored", "gave confidence"]]
    for name in dict.fromkeys([*(each.name for each in summary.ranking), *tallies]):
        tally = tallies[name]
        score = tally.scores[summary.metric]
        shares = [f"{n}/{tally.replies}" for n in (score.n if score else 0, tally.with_confidence)]
        scores = [with_interval(tally.scores[metric]) for metric in (summary.metric, *second)]
        rows.append([name, *scores, *(shares if name != BASELINE else ["", ""])])
    _print_table(rows)
    for note in dict.fromkeys(note for arm in run.arms for note in arm.notes):
        _print_wrapped(f"In some calls, {note}.")
    for name, models in mixed_models(run).items():
        _print_wrapped(f"The replies of {name} come from several models: {', '.join(models)}.")
    if run.procedure is None and _often_lacks_confidence(run):
        _print_wrapped("Many replies miss the format. --constrained makes the engine enforce it.")
    for fault in summary.gate_faults:
        print(printable(f"Gate failed: {fault}"))
    if run.gate and not summary.gate_faults:
        print("Gate passed.")


def _often_lacks_confidence(run: Run) -> bool:
    asked = {arm.name for arm in run.arms if "R_Conf" in arm.requests and not arm.constrained}
    replies = [r for r in run.results if r.arm in asked and r.status in ("ok", "unparsed")]
    return sum(each.confidence is None for each in replies) > len(replies) / 10


def print_costs(costs: Sequence[Cost]) -> None:
    rows = [["model", "calls", "to make", "prompt tokens", "completion tokens"]]
    for cost in costs:
        name = cost.model if len(costs) == 1 else f"{cost.endpoint}: {cost.model}"
        most = cost.most_completion_tokens
        prompt = f"{'' if cost.exact else 'about '}{cost.prompt_tokens:,}"
        completion = "no limit set" if most is None else f"at most {most:,}"
        rows.append([name, f"{cost.calls:,}", f"{cost.to_make:,}", prompt, completion])
    _print_table(rows)
    if unfinished := sum(cost.unfinished for cost in costs):
        _print_wrapped(
            f"That counts only the next call for {count(unfinished, 'unfinished question')}, as "
            "each reply decides the call after it. A question usually takes three to five calls."
        )
    if judged := sum(cost.most_judge_calls for cost in costs):
        print(f"The judge adds at most {count(judged, 'call')}.")


def print_selections(selections: Sequence[Selection]) -> None:
    for selection in selections:
        passages = "With passages" if selection.with_passages else "Without passages"
        _print_wrapped(f"{passages}: {_outcome(selection)}")
        rows = [["", "confidence gap", "judgment gap", "replies read"]]
        for each in selection.candidates:
            read = f"{each.statuses.get('ok', 0)}/{sum(each.statuses.values())}"
            gaps = with_interval(each.gap, 1, True), with_interval(each.judgment_gap, 2, True)
            rows.append([each.method, *gaps, read])
        _print_table(rows)
    _print_wrapped(
        "A gap is the answer's value minus the canard's, with its 95% interval: "
        'confidence from 0 to 100, and the share of "yes". '
        "A clear lead needs at least six passages that differ."
    )


def _outcome(selection: Selection) -> str:
    first, *rest = selection.candidates
    if first.gap is None:
        return "no confidence could be read; try --constrained."
    separates = first.gap.clear and first.gap.value > 0
    doubt = "" if separates else " Its own gap is not clearly above zero."
    if not rest:
        return f"there is one context only, with a gap of {number(first.gap.value, 1)}.{doubt}"
    if selection.winner:
        return f"{first.method} is clearly best.{doubt}"
    return f"no clear winner; the leader is within noise of another.{doubt}"


def print_calibration(made: Calibration) -> None:
    guard = "guarded" if made.guarded else "not guarded"
    store = [f"store {made.store}"] if made.store else []
    print(printable(" · ".join([made.model, made.method, guard, *store])))
    if made.arms > 1:
        print(f"This is one of the run's {made.arms} arms; --arm picks another.")
    print(f"Signals tried: {', '.join(made.signals)}\n")
    for paragraph in _paragraphs("calibration.txt.j2", made=made):
        _print_wrapped(paragraph)
        print()


def _paragraphs(template: str, **values: object) -> list[str]:
    """Render a text template, and return each of its paragraphs as one line."""
    text = TEMPLATES.get_template(template).render(values)
    return [" ".join(part.split()) for part in text.split("\n\n") if part.strip()]


def _print_wrapped(text: str) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    print(textwrap.fill(printable(text), width, break_long_words=False, break_on_hyphens=False))


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for name, *cells in rows:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        print(printable("  ".join([name.ljust(widths[0]), *padded]).rstrip()))
    print()
