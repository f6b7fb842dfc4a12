"""`sqa guard`."""

import logging
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json
from sqa_prompts.cli import options

if TYPE_CHECKING:
    from sqa_prompts.guard.starts import Decision


def guard(
    question: Annotated[str, Argument(metavar="QUESTION", help="The question.")],
    passage: options.Passages = None,
    decision: Annotated[
        str | None,
        Option(
            metavar="yes|no|depends",
            help="What the answer opens with. Without it, the answer has no Yes or No.",
        ),
    ] = None,
    words: options.Words = None,
    as_json: options.Json = False,
) -> None:
    """Print the JSON to add to a request's body, so that vLLM guards the answer's force.

    \b
    Example:
      sqa guard "Should I wear gloves?" --passage "Gloves shall be worn."
    """
    from sqa_prompts.forces import Lexicon
    from sqa_prompts.guard import guard_body

    if not passage:
        raise InputError("give a --passage that holds the rule")
    body = guard_body(
        question,
        passage,
        decision=cast("Decision | None", decision),
        lexicon=Lexicon.load(*words or ()),
    )
    if not body:
        logging.warning("no provision in the passages governs the question, so nothing is guarded")
    print_json(body)
