"""`sqa run`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rcd_io.errors import InputError
from sqa_prompts.cli import options
from sqa_prompts.cli.option_groups import EndpointOptions, StoreOptions, given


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
    from sqa_prompts.cli import experiment_output as output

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
        output.print_costs(experiments.dry_run(experiment, out=out), as_json)
        return
    if out is None:
        raise InputError("give --out DIR, the folder for the run")
    done = experiments.run_experiment(experiment, out, offline=offline)
    summary = output.report_and_print(done, out, as_json)
    failed = [each for each in done.results if "failed" in (each.status, each.judge_status)]
    if failed:
        raise output.failed_calls(len(failed), len(done.results), failed[0].error)
    if all(score is None for each in done.results for score in each.scores.values()):
        raise output.nothing_scored(done)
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
