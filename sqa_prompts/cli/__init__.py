"""The `sqa` command. To start quickly, each subcommand imports what it needs only when it runs."""

import atexit
import gc
import sys

from rcd_io import terminal
from sqa_prompts.cli.ask import ask
from sqa_prompts.cli.check import check, guard
from sqa_prompts.cli.documents import index, provisions, search
from sqa_prompts.cli.experiments import calibrate, draft, report, run, select
from sqa_prompts.cli.gateway import gateway
from sqa_prompts.cli.prompts import pairs, render
from sqa_prompts.cli.serve import serve

_ABOUT = """
Ask questions about rules, and find out which prompts and models can be trusted with them.

\b
Example:
  sqa ask "Should I wear gloves?" --passage "Gloves shall be worn."
"""
_COMMANDS = {
    "ask": (ask, "Answer a question, with the rule's force and source."),
    "serve": (serve, "Start a web site for questions, and for the rules' owner."),
    "check": (check, "Check that a response keeps the rule's force and meaning."),
    "provisions": (provisions, "List each sentence's forces, with its clause and page."),
    "guard": (guard, "Print the JSON that makes vLLM guard your own request."),
    "gateway": (gateway, "Guard an existing chat system, as a proxy before its endpoint."),
    "index": (index, "Index documents for `search` and `ask`."),
    "search": (search, "Print the passages that best answer a question."),
    "render": (render, "Print the prompt that a method makes of a question."),
    "run": (run, "Score methods on a dataset, and write a report."),
    "report": (report, "Write a finished run's report again."),
    "select": (select, "Rank methods by how well they tell answers from canards."),
    "calibrate": (calibrate, "Choose which answers to accept at a stated risk."),
    "draft": (draft, "Turn documents into a first dataset."),
    "pairs": (pairs, "Write a dataset as chat pairs for `rcd build`."),
}
app = terminal.program("sqa", _ABOUT, _COMMANDS)


def _skip_last_collection() -> None:
    """Skip the garbage collection at exit, which takes a fifth of a short command's time.

    With torch loaded it has to run, or torch's bindings report leaks.
    """
    if "torch" not in sys.modules:
        gc.freeze()


def main() -> None:
    atexit.register(_skip_last_collection)
    terminal.run(app, "sqa")
