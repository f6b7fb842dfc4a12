"""What `sqa run`, `sqa report`, `sqa select` and `sqa calibrate` print."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable
from sqa_prompts.calibration import Calibration
from sqa_prompts.experiments import Run, Summary, summarise
from sqa_prompts.experiments.cost import Cost
from sqa_prompts.experiments.run import BASELINE, mixed_models
from sqa_prompts.experiments.selection import Selection
from sqa_prompts.report import write_report
from sqa_prompts.report.finding import TEMPLATES, finding, paragraphs
from sqa_prompts.report.numbers import count, number, with_interval


def report_and_print(run: Run, folder: Path, as_json: bool) -> Summary:
    page, summary = write_report(run, folder), summarise(run)
    found = finding(summary)
    if as_json:
        print_json({"finding": found.headline, "report": str(page), **asdict(summary)})
        return summary
    for sentence in (found.headline, *found.sentences):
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
    if run.procedure is None and _misses_the_format(run):
        _print_wrapped("Many replies miss the format. --constrained has the engine enforce it.")
    for fault in summary.gate_faults:
        print(printable(f"Gate failed: {fault}"))
    if run.gate and not summary.gate_faults:
        print("Gate passed.")
    print(printable(f"Report: {page}"))
    return summary


def print_costs(costs: Sequence[Cost], as_json: bool) -> None:
    if as_json:
        for cost in costs:
            print_json(asdict(cost))
        return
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


def print_selections(selections: Sequence[Selection], as_json: bool) -> None:
    for selection in selections:
        if as_json:
            print_json(asdict(selection))
            continue
        passages = "With passages" if selection.with_passages else "Without passages"
        _print_wrapped(f"{passages}: {_verdict(selection)}")
        rows = [["", "confidence gap", "judgment gap", "replies read"]]
        for each in selection.candidates:
            read = f"{each.statuses.get('ok', 0)}/{sum(each.statuses.values())}"
            gaps = with_interval(each.gap, 1, True), with_interval(each.judgment_gap, 2, True)
            rows.append([each.method, *gaps, read])
        _print_table(rows)
    if not as_json:
        _print_wrapped(
            "A gap is the answer's value less the canard's, with its 95% interval: "
            'confidence from 0 to 100, and the share of "yes". '
            "A clear lead takes at least six passages that differ."
        )


def print_calibration(made: Calibration) -> None:
    guard = "guarded" if made.guarded else "not guarded"
    store = [f"store {made.store}"] if made.store else []
    print(printable(" · ".join([made.model, made.method, guard, *store])))
    if made.arms > 1:
        print(f"This is one of the run's {made.arms} arms; --arm picks another.")
    print(f"Signals tried: {', '.join(made.signals)}\n")
    for paragraph in paragraphs(TEMPLATES.get_template("calibration.txt.j2").render(made=made)):
        _print_wrapped(paragraph)
        print()


def failed_calls(failed: int, calls: int, first_error: str | None) -> InputError:
    cause = f" (the first: {first_error})" if first_error else ""
    return InputError(
        f"{failed:,} of {calls:,} calls failed{cause}; a rerun with the same --out tries only those"
    )


def nothing_scored(run: Run) -> InputError:
    status, n = Counter(each.status for each in run.results).most_common(1)[0]
    if status == "ok":
        return InputError("nothing could be scored: no metric applies to these rows; add --metric")
    error = next(each.error for each in run.results if each.status == status)
    cure = {"cut_off": "; raise the limit", "unparsed": "; try --constrained"}.get(status, "")
    return InputError(
        f"nothing could be scored: {n:,} of {count(len(run.results), 'reply', 'replies')} "
        f"ended as {status} ({error}){cure}"
    )


def _verdict(selection: Selection) -> str:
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


def _misses_the_format(run: Run) -> bool:
    asked = {arm.name for arm in run.arms if "R_Conf" in arm.requests and not arm.constrained}
    replies = [
        each for each in run.results if each.arm in asked and each.status in ("ok", "unparsed")
    ]
    return sum(each.confidence is None for each in replies) > len(replies) / 10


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
