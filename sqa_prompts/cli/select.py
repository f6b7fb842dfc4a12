"""`sqa select`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rcd_io.errors import InputError
from sqa_prompts.cli import options
from sqa_prompts.cli.option_groups import EndpointOptions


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
    from sqa_prompts.cli.experiment_output import failed_calls, print_selections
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
