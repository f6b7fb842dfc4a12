"""The `rcd` command: thin shells over the package's public functions."""

import typer

from rcd_io import terminal
from vllm_rcd.cli import evaluate, generate, stores

app = typer.Typer(
    help="Build stores of examples, and shape a model's decoding with them.",
    epilog="Example: rcd build pairs.csv --model HuggingFaceTB/SmolLM2-135M-Instruct --out store",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(stores.build)
app.command()(stores.inspect)
app.command()(generate.generate)
app.command("eval")(evaluate.evaluate)


def main() -> None:
    terminal.run(app, "rcd")
