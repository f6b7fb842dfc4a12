"""The `rcd` command: thin shells over the package's public functions."""

from rcd_io import terminal
from rcd_io.commands import program
from vllm_rcd.cli import evaluate, generate, stores

_ABOUT = """
Build stores of examples, and shape a model's decoding with them.

\b
Example:
  rcd build pairs.csv --model HuggingFaceTB/SmolLM2-135M-Instruct --out store
"""
_COMMANDS = {
    "build": (stores.build, "Build a store from questions and answers."),
    "inspect": (stores.inspect, "Check that a store is whole, and say what it holds."),
    "generate": (generate.generate, "Answer one prompt, shaped by a store."),
    "eval": (evaluate.evaluate, "Tell whether a store helps, and at which alpha and tau."),
}
app = program("rcd", _ABOUT, _COMMANDS)


def main() -> None:
    terminal.run(app, "rcd")
