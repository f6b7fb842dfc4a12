"""What `sqa run`, `sqa report`, `sqa select` and `sqa calibrate` print."""

import os
import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable
from sqa_prompts.answers.acceptance import Calibration
from sqa_prompts.cli import options
from sqa_prompts.cli.options import EndpointOptions, StoreOptions, given
from sqa_prompts.experiments import Run, Summary, summarise
from sqa_prompts.experiments.report import write_report
from sqa_prompts.experiments.report.analysis import (
    TEMPLATES,
    count,
    finding,
    number,
    paragraphs,
    with_interval,
)
from sqa_prompts.experiments.results import BASELINE, mixed_models
from sqa_prompts.experiments.runner import Cost
from sqa_prompts.experiments.selection import Selection

# `sqa run`.


def run(
    *,
    arguments: Annotated[
        list[str],
        Argument(
            metavar="EXPERIMENT|DATASET",
            help="An experiment's YAML file; with --preset or --method, a dataset: a file, or "
            "the shipped rulebook, rulebook:dev or rulebook:test.",
        ),
    ],
    out: Annotated[
        Path | None,
        Option("--out", metavar="DIR", help="The run folder. Calls saved there are not repeated."),
    ] = None,
    preset: Annotated[
        list[str] | None,
        Option(
            "--preset",
            metavar="NAME",
            help="A study of the paper: rq1 (passage), rq2 (explanation), rq3 (contexts), "
            "rq4 (confidence) or all. ask answers as `sqa ask` does, for `sqa calibrate`. "
            "Repeat for several.",
        ),
    ] = None,
    method: options.Methods = None,
    rows: options.Rows = None,
    seed: options.Seed = None,
    column: options.Columns = None,
    index: Annotated[
        Path | None,
        Option("--index", metavar="DIR", help="Search it for each row's passages, as ask does."),
    ] = None,
    docs: Annotated[
        list[Path] | None,
        Option("--docs", metavar="PATH...", help="The same with files or folders."),
    ] = None,
    repeats: Annotated[
        int | None,
        Option("--repeats", metavar="N", help="Calls for each prompt. Default: 1; for rq1, 10."),
    ] = None,
    endpoint: EndpointOptions,
    temperature: Annotated[
        float | None, Option("--temperature", metavar="T", help="Default: 0.7.")
    ] = None,
    max_tokens: options.MaxTokens = None,
    constrained: options.Constrained = None,
    max_chars: Annotated[
        int | None,
        Option(metavar="N", help="The longest constrained answer or explanation. Default: 400."),
    ] = None,
    guard: Annotated[
        bool | None,
        Option(
            "--guard/--no-guard",
            help="Keep the rule's force while decoding. A server needs the rcd plugin.",
            show_default=False,
        ),
    ] = None,
    meaning: Annotated[
        bool | None,
        Option(
            "--meaning/--no-meaning",
            help="With --preset ask: as for `sqa ask`. Default: on.",
            show_default=False,
        ),
    ] = None,
    shaping: StoreOptions,
    library: options.LibraryFolder = None,
    words: options.Words = None,
    metric: Annotated[
        list[str] | None,
        Option(
            "--metric",
            metavar="NAME",
            help="Repeat for several; the first ranks. "
            "Default: correct, check, keyword, bleu, rouge_l.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the settings, count calls and tokens, and stop.")
    ] = False,
    offline: Annotated[
        bool, Option("--offline", help="Score the saved calls again, with no endpoint.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Run methods over a dataset, score the replies, and write results.jsonl and report.html.

    Exits 1 if the experiment's gate fails, and 2 if calls failed or nothing could be scored.
    The same command resumes.

    \b
    Examples:
      sqa run rulebook:dev --preset rq2 --rows 8 --constrained --out runs/first
      sqa run questions.xlsx --preset all --base-url http://127.0.0.1:8000/v1 --out runs/all
      sqa run questions.xlsx --preset ask --out runs/ask
      sqa run experiment.yaml --dry-run
    """
    from sqa_prompts import experiments

    pass

    if dry_run and offline:
        raise InputError("--dry-run asks the endpoint, so it cannot go with --offline")
    source, *more = arguments  # `--docs a.pdf b.pdf` leaves b.pdf among them
    if more and not docs:
        raise InputError(f"got {len(arguments)} arguments; give one experiment or dataset")
    docs = [*(docs or ()), *map(Path, more)]
    decoding = given(temperature=temperature, max_tokens=max_tokens, max_chars=max_chars)
    decoding |= given(constrained=constrained, guard=guard)
    store = given(**asdict(shaping))
    settings = given(rows=rows, seed=seed, repeats=repeats, columns=options.columns(column))
    settings |= given(library=library and str(library.absolute()), metrics=metric)
    settings |= given(index=index and str(index.absolute()))
    settings |= given(words=_absolute(words), docs=_absolute(docs), meaning=meaning)
    if decoding or store:
        settings["decodings"] = {"plain": decoding} | given(store=store and decoding | store)
    if preset or method:
        settings["endpoints"] = {"default": endpoint.spec()}
        experiment = experiments.preset_experiment(
            source, preset or [], methods=method or [], **settings
        )
    else:
        stated = experiments.load_experiment(source).model_fields_set
        _refuse_beside_file(source, stated, given(**asdict(endpoint)), decoding, store)
        if "endpoints" not in stated:
            settings["endpoints"] = {"default": endpoint.spec()}
        experiment = experiments.load_experiment(source, **settings)
    if dry_run:
        print_costs(experiments.dry_run(experiment, out=out), as_json)
        return
    if out is None:
        raise InputError("give --out DIR, the folder for the run")
    done = experiments.run_experiment(experiment, out, offline=offline)
    summary = report_and_print(done, out, as_json)
    failed = [each for each in done.results if "failed" in (each.status, each.judge_status)]
    if failed:
        raise failed_calls(len(failed), len(done.results), failed[0].error)
    if all(score is None for each in done.results for score in each.scores.values()):
        raise nothing_scored(done)
    if summary.gate_faults:
        raise Exit(1)


def _absolute(paths: list[Path] | None) -> list[str]:
    """An experiment's paths start at its own folder."""
    return [str(path.absolute()) for path in paths or ()]


def _refuse_beside_file(
    file: str, stated: set[str], endpoint: dict, decoding: dict, shaping: dict
) -> None:
    """An option is never laid silently over a section of the file, nor silently ignored."""
    typed = dict(endpoint.items() - {("base_url", os.environ.get("OPENAI_BASE_URL"))})
    for section, flags in (("endpoints", typed), ("decodings", decoding)):
        if flags and section in stated:
            option = "--" + min(flags).replace("_", "-")
            raise InputError(f"{file} has its own {section}, so set {option} there")
    if shaping:
        raise InputError(f"set --{next(iter(shaping)).replace('_', '-')} under decodings in {file}")


# `sqa report`.


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out folder of `sqa run`.")],
    as_json: options.Json = False,
) -> None:
    """Write a finished run's report.html, figures and tables again. No model is called.

    \b
    Example:
      sqa report runs/first
    """
    pass
    from sqa_prompts.experiments import load_run

    report_and_print(load_run(folder), folder, as_json)


# `sqa select`.


def select(
    *,
    dataset: Annotated[
        str,
        Argument(
            metavar="DATASET",
            help="A file with answers and canards, or rulebook, rulebook:dev or rulebook:test.",
        ),
    ],
    method: options.Methods = None,
    out: Annotated[
        Path | None,
        Option("--out", metavar="DIR", help="Keep the calls there, so that a rerun resumes."),
    ] = None,
    rows: options.Rows = None,
    seed: options.Seed = None,
    column: options.Columns = None,
    endpoint: EndpointOptions,
    constrained: options.Constrained = None,
    library: options.LibraryFolder = None,
    as_json: options.Json = False,
) -> None:
    """Rank methods by how much surer the model is of right answers than of canards.

    Each method's context is tried without and with passages: eight calls a row in all.

    \b
    Example:
      sqa select rulebook:dev --rows 8 --constrained \\
          --method "M((Pssg),(R_Ans))" --method "M((Pssg,Vocab,S_Vocab),(R_Ans))"
    """
    pass
    from sqa_prompts.datasets import load_dataset, stratified
    from sqa_prompts.experiments import select_method
    from sqa_prompts.prompts import Library, Method

    wording = Library.load(library)
    methods = [Method.parse(text, library=wording) for text in method or ()]
    instances = load_dataset(dataset, columns=options.columns(column))
    with_canards = [each for each in instances if each.canard]
    if not with_canards:
        raise InputError(
            f"{dataset}: no row has a canard, a wrong answer that looks right. "
            "Add a column 'canard', or name yours with --column canard=NAME"
        )
    if rows is not None:
        instances = stratified(with_canards, rows, seed or 0)
    rankings = select_method(
        instances, methods, endpoint=endpoint.spec(), out=out, constrained=bool(constrained)
    )
    print_selections(rankings, as_json)
    counts = [each.statuses for ranking in rankings for each in ranking.candidates]
    if failed := sum(each.get("failed", 0) for each in counts):
        raise failed_calls(failed, sum(sum(each.values()) for each in counts), None)
    if not any(each.gap for ranking in rankings for each in ranking.candidates):
        raise InputError("no confidence could be read, so nothing is ranked; try --constrained")


# `sqa calibrate`.


def calibrate(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out folder of `sqa run`.")],
    risk: Annotated[
        float,
        Option("--risk", metavar="R", help="The share of accepted answers that may be wrong."),
    ] = 0.05,
    confidence: Annotated[
        float, Option("--confidence", metavar="C", help="The chance that the promise holds.")
    ] = 0.95,
    arm: Annotated[
        str | None,
        Option(
            "--arm",
            metavar="ARM",
            help="An arm's number, method, decoding or endpoint. "
            "Default: the one that is most like `sqa ask`.",
        ),
    ] = None,
    signal: Annotated[
        list[str] | None,
        Option(
            "--signal",
            metavar="NAME",
            help="Try only this, which takes fewer labels: verdict, confidence, "
            "logprobs or retrieval. Repeat for several. Default: all that the run has.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Choose which answers to accept, so that at most --risk of them are wrong.

    The first time, it writes DIR/labels.xlsx, pre-filled. Correct that, and calibrate again.
    Exits 1 if the labels cannot promise the risk.

    \b
    Example:
      sqa run questions.xlsx --preset ask --docs rules/ --out runs/ask
      sqa calibrate runs/ask --risk 0.05
      sqa ask "Who may sign a permit?" --docs rules/ --calibration runs/ask
    """
    from sqa_prompts import calibration
    from sqa_prompts.answers.acceptance import CALIBRATION
    from sqa_prompts.calibration.fitting import PLOT
    from sqa_prompts.calibration.labels import sheets_in

    pass

    made = calibration.calibrate(
        folder, risk=risk, confidence=confidence, arm=arm, signals=signal or ()
    )
    sheets = [str(path) for path in sheets_in(folder)]
    files = {"plot": str(folder / f"{PLOT}.png"), "calibration": str(folder / CALIBRATION)}
    if as_json:
        print_json(made.model_dump(mode="json") | {"labels": sheets} | files)
    else:
        print_calibration(made)
        for name, path in [*(("labels", sheet) for sheet in sheets), *files.items()]:
            print(printable(f"{name.capitalize()}: {path}"))
    if made.signal is None:
        raise Exit(1)


# `sqa draft`.


def draft(
    *,
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Documents, or folders of them.")
    ],
    out: Annotated[
        Path, Option("--out", metavar="DATASET", help="A new .xlsx, .csv or .jsonl file.")
    ],
    rows: Annotated[int, Option("--rows", metavar="N", help="At most this many.")] = 60,
    seed: options.Seed = None,
    words: options.Words = None,
    endpoint: EndpointOptions,
    as_json: options.Json = False,
) -> None:
    """Turn documents into a first dataset of leaning questions, for an expert to correct.

    If it is stopped, the same command resumes. It never overwrites a file.

    \b
    Example:
      sqa draft rules/ --out questions.xlsx
      sqa run questions.xlsx --preset rq3 --constrained --out runs/first
    """
    from sqa_prompts.experiments.drafts import draft_dataset
    from sqa_prompts.forces import Lexicon

    drafted = draft_dataset(
        paths,
        out,
        rows=rows,
        seed=seed or 0,
        endpoint=endpoint.spec(),
        lexicon=Lexicon.load(*words or ()),
    )
    counts = {
        column: Counter(row[column] or "open" for row in drafted)
        for column in ("document", "force", "opening", "worded_by")
    }
    if as_json:
        print_json({"dataset": str(out), "rows": len(drafted), **counts})
        return
    print(printable(f"Wrote {len(drafted)} model-made rows to {out}.\n"))
    for title, counted in zip(
        ("From", "Forces", "Answers", "Worded by"), counts.values(), strict=True
    ):
        print(
            printable(f"{title + ':':11}{', '.join(f'{k} {n}' for k, n in counted.most_common())}")
        )
    print(
        "\nCorrect each row or delete it, and put yes under 'reviewed'. `sqa run` reads the file."
    )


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
