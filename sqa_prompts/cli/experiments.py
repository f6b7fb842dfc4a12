"""The commands for experiments: `sqa run`, `report`, `select`, `calibrate` and `draft`.

Each command imports its modules when it runs, so that `sqa --help` stays quick.
"""

import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable
from sqa_prompts.cli import options
from sqa_prompts.cli.options import EndpointOptions, StoreOptions, given

if TYPE_CHECKING:
    from sqa_prompts.experiments.results import Run
    from sqa_prompts.experiments.summary import Summary

RunFolder = Annotated[Path, Argument(metavar="DIR", help="The --out folder of `sqa run`.")]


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
    from sqa_prompts.experiments import runner
    from sqa_prompts.experiments.experiment import load_experiment, preset_experiment
    from sqa_prompts.experiments.report.text import print_costs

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
        experiment = preset_experiment(source, preset or [], methods=method or [], **settings)
    else:
        stated = load_experiment(source).model_fields_set
        _refuse_conflicts(source, stated, given(**asdict(endpoint)), decoding, store)
        if "endpoints" not in stated:
            settings["endpoints"] = {"default": endpoint.spec()}
        experiment = load_experiment(source, **settings)
    if dry_run and as_json:
        for cost in runner.dry_run(experiment, out=out):
            print_json(asdict(cost))
    elif dry_run:
        print_costs(runner.dry_run(experiment, out=out))
    elif out is None:
        raise InputError("give --out DIR, the folder for the run")
    else:
        done = runner.run_experiment(experiment, out, offline=offline)
        summary = _report(done, out, as_json)
        _refuse_unscored(done)
        if summary.gate_faults:
            raise Exit(1)


def _absolute(paths: list[Path] | None) -> list[str]:
    """Return absolute paths, as relative ones would start at the experiment file's folder."""
    return [str(path.absolute()) for path in paths or ()]


def _refuse_conflicts(
    file: str, stated: set[str], endpoint: dict, decoding: dict, shaping: dict
) -> None:
    """Refuse an option that would replace a section of the file, or would be ignored."""
    typed = dict(endpoint.items() - {("base_url", os.environ.get("OPENAI_BASE_URL"))})
    for section, flags in (("endpoints", typed), ("decodings", decoding)):
        if flags and section in stated:
            option = "--" + min(flags).replace("_", "-")
            raise InputError(f"{file} has its own {section}, so set {option} there")
    if shaping:
        raise InputError(f"set --{next(iter(shaping)).replace('_', '-')} under decodings in {file}")


def _refuse_unscored(run: "Run") -> None:
    """Raise InputError if calls have failed, or if no reply has a score."""
    results = run.results
    if failed := [each for each in results if "failed" in (each.status, each.judge_status)]:
        raise _failed_calls(len(failed), len(results), failed[0].error)
    if any(score is not None for each in results for score in each.scores.values()):
        return
    status, count = Counter(each.status for each in results).most_common(1)[0]
    if status == "ok":
        raise InputError("nothing could be scored: no metric applies to these rows; add --metric")
    error = next(each.error for each in results if each.status == status)
    advice = {"cut_off": "; raise the limit", "unparsed": "; try --constrained"}.get(status, "")
    raise InputError(
        f"nothing could be scored: {count:,} of {len(results):,} replies "
        f"ended as {status} ({error}){advice}"
    )


def _failed_calls(failed: int, calls: int, first_error: str | None) -> InputError:
    cause = f" (the first: {first_error})" if first_error else ""
    return InputError(
        f"{failed:,} of {calls:,} calls failed{cause}; a rerun with the same --out tries only those"
    )


def report(
    folder: RunFolder,
    as_json: options.Json = False,
) -> None:
    """Write a finished run's report.html, figures and tables again. No model is called.

    \b
    Example:
      sqa report runs/first
    """
    from sqa_prompts.experiments.results import load_run

    _report(load_run(folder), folder, as_json)


def _report(run: "Run", folder: Path, as_json: bool) -> "Summary":
    """Write the report, and print and return the run's summary."""
    from sqa_prompts.experiments.report.page import write_report
    from sqa_prompts.experiments.report.text import finding, print_summary
    from sqa_prompts.experiments.summary import summarise

    page, summary = write_report(run, folder), summarise(run)
    if as_json:
        print_json({"finding": finding(summary).headline, "report": str(page), **asdict(summary)})
    else:
        print_summary(run, summary)
        print(printable(f"Report: {page}"))
    return summary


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
    """Rank methods by how much more confident the model is in right answers than in canards.

    Each method's context is tried without and with passages: eight calls a row in all.

    \b
    Example:
      sqa select rulebook:dev --rows 8 --constrained \\
          --method "M((Pssg),(R_Ans))" --method "M((Pssg,Vocab,S_Vocab),(R_Ans))"
    """
    from sqa_prompts.datasets import load_dataset, stratified
    from sqa_prompts.experiments.report.text import print_selections
    from sqa_prompts.experiments.selection import select_method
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
    if as_json:
        for ranking in rankings:
            print_json(asdict(ranking))
    else:
        print_selections(rankings)
    counts = [each.statuses for ranking in rankings for each in ranking.candidates]
    if failed := sum(each.get("failed", 0) for each in counts):
        raise _failed_calls(failed, sum(sum(each.values()) for each in counts), None)
    if not any(each.gap for ranking in rankings for each in ranking.candidates):
        raise InputError("no confidence could be read, so nothing is ranked; try --constrained")


def calibrate(
    folder: RunFolder,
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
            help="Try only this signal, which needs fewer labels: verdict, confidence, "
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
    from sqa_prompts.experiments.report.text import print_calibration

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
    """Turn documents into a first dataset of questions, for an expert to correct.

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
    titles = ("From:", "Forces:", "Answers:", "Worded by:")
    for title, counted in zip(titles, counts.values(), strict=True):
        listed = ", ".join(f"{value} {count}" for value, count in counted.most_common())
        print(printable(f"{title:11}{listed}"))
    print(
        "\nCorrect each row or delete it, and put yes under 'reviewed'. `sqa run` reads the file."
    )
