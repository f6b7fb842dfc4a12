"""`sqa render`."""

import logging
from typing import Annotated

from typer import Argument, Option

from rcd_io.terminal import print_json, printable
from sqa_prompts.cli import options


def render(
    method: Annotated[str, Argument(metavar="METHOD", help="A method in the paper's notation.")],
    question: Annotated[str, Option("--question", metavar="Q", help="The question.")],
    passage: options.Passages = None,
    answer: Annotated[
        str | None, Option("--answer", metavar="A", help="The possible answer, for AnAw.")
    ] = None,
    library: options.LibraryFolder = None,
    as_json: options.Json = False,
) -> None:
    """Print the prompt that a method makes of a question.

    \b
    Example:
      sqa render "M((Pssg,Vocab),(R_Ans,R_Conf))" \\
          --question "Should I wear gloves?" --passage "Gloves shall be worn."
    """
    from sqa_prompts import prompts

    parsed = prompts.Method.parse(method, library=prompts.Library.load(library))
    for given, option, name in ((passage, "--passage", "Pssg"), (answer, "--answer", "AnAw")):
        if given and name not in parsed:
            logging.warning("%s has no %s, so %s is left out", parsed, name, option)
    messages = prompts.render(parsed, question, passage or (), answer=answer)
    if as_json:
        print_json({"method": str(parsed), "messages": messages})
    else:
        print(printable("\n\n".join(message["content"] for message in messages)))
