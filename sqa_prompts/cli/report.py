"""`sqa report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from sqa_prompts.cli import options


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out folder of `sqa run`.")],
    as_json: options.Json = False,
) -> None:
    """Write a finished run's report.html, figures and tables again. No model is called.

    \b
    Example:
      sqa report runs/first
    """
    from sqa_prompts.cli.experiment_output import report_and_print
    from sqa_prompts.experiments import load_run

    report_and_print(load_run(folder), folder, as_json)
