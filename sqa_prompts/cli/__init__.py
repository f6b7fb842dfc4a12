"""The `sqa` command. Each command's file imports its machinery only when the command runs."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from rcd_io import terminal
from sqa_prompts.cli.ask import ask
from sqa_prompts.cli.calibrate import calibrate
from sqa_prompts.cli.check import check
from sqa_prompts.cli.command import Command, spread
from sqa_prompts.cli.draft import draft
from sqa_prompts.cli.guard import guard
from sqa_prompts.cli.index import index
from sqa_prompts.cli.pairs import pairs
from sqa_prompts.cli.provisions import provisions
from sqa_prompts.cli.render import render
from sqa_prompts.cli.report import report
from sqa_prompts.cli.run import run
from sqa_prompts.cli.search import search
from sqa_prompts.cli.select import select

# Plain help, because rich's takes longer to import than all the rest.
app = typer.Typer(
    name="sqa",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for function, summary in (
    (ask, "Answer a question, with the rule's force and source."),
    (check, "Check that a response keeps the rule's force."),
    (provisions, "List each sentence's forces, with its clause and page."),
    (guard, "Print the JSON that has vLLM guard your own request."),
    (index, "Index documents for `search` and `ask`."),
    (search, "Print the passages that best answer a question."),
    (render, "Print the prompt that a method makes of a question."),
    (run, "Score methods on a dataset, and write a report."),
    (report, "Write a finished run's report again."),
    (select, "Rank methods by how well they tell answers from canards."),
    (calibrate, "Choose which answers to accept at a stated risk."),
    (draft, "Turn documents into a first dataset."),
    (pairs, "Write a dataset as chat pairs for `rcd build`."),
):
    app.command(cls=Command, short_help=summary)(spread(function))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sqa {version('vllm-rcd')}")
        raise typer.Exit


@app.callback()
def sqa(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """Ask questions about rules, and find out which prompts and models can be trusted with them.

    \b
    Example:
      sqa ask "Should I wear gloves?" --passage "Gloves shall be worn."
    """


def _skip_last_collection() -> None:
    """It is a fifth of a short command's time. Without it, torch's bindings report leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


def main() -> None:
    atexit.register(_skip_last_collection)
    terminal.run(app, "sqa")
