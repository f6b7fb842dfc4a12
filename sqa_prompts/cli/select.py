"""`sqa select`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rcd_io.errors import InputError
from sqa_prompts.cli import experiment_options as shared
from sqa_prompts.cli import options


def select(
    dataset: Annotated[
        str,
        Argument(
            metavar="DATASET",
            help="A file with answers and canards, or rulebook, rulebook:dev or rulebook:test.",
        ),
    ],
    method: shared.Methods = None,
    out: Annotated[
        Path | None,
        Option("--out", metavar="DIR", help="Keep the calls there, so that a rerun resumes."),
    ] = None,
    rows: shared.Rows = None,
    seed: shared.Seed = None,
    column: shared.Columns = None,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    engine: options.Engine = None,
    api_key_env: options.ApiKeyEnv = None,
    entra: options.Entra = False,
    concurrency: options.Concurrency = None,
    constrained: shared.Constrained = False,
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
    from sqa_prompts.cli.experiment_output import failed_calls, print_rankings
    from sqa_prompts.datasets import load_dataset, stratified
    from sqa_prompts.experiments import select_method
    from sqa_prompts.prompts import Library, Method

    wording = Library.load(library)
    methods = [Method.parse(text, wording) for text in method or ()]
    instances = load_dataset(dataset, shared.mapping(column))
    if rows is not None:
        instances = stratified(instances, rows, seed or 0)
    endpoint = options.endpoint_spec(
        model=model,
        base_url=base_url,
        engine=engine,
        api_key_env=api_key_env,
        entra=entra,
        concurrency=concurrency,
    )
    rankings = select_method(
        instances, methods, endpoint, out, constrained=constrained, show_progress=True
    )
    print_rankings(rankings, as_json)
    counts = [each.statuses for ranking in rankings for each in ranking.candidates]
    if failed := sum(each.get("failed", 0) for each in counts):
        raise failed_calls(failed, sum(sum(each.values()) for each in counts), None)
    if not any(each.gap for ranking in rankings for each in ranking.candidates):
        raise InputError("no confidence could be read, so nothing is ranked; try --constrained")
