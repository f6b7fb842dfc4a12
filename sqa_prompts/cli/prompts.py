"""The commands `sqa render` and `sqa pairs`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rcd_io.errors import InputError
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
    """Print the prompt that a method renders for a question.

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


def pairs(
    dataset: Annotated[
        str,
        Argument(
            metavar="DATASET",
            help="Questions, passages and answers: a file, or the shipped rulebook:dev.",
        ),
    ],
    out: Annotated[Path, Option("--out", metavar="FILE", help="The JSONL file to write.")],
    method: options.AnsweringMethod = None,
    library: options.LibraryFolder = None,
    column: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Write a dataset as chat pairs for `rcd build`.

    A store built from them holds the same prompts that `sqa ask` sends with that method.

    \b
    Example:
      sqa pairs rulebook:dev --out pairs.jsonl
      rcd build pairs.jsonl --model HuggingFaceTB/SmolLM2-360M-Instruct --out store
    """
    from sqa_prompts.answers import write_pairs
    from sqa_prompts.answers.answer import answering_method
    from sqa_prompts.datasets import load_dataset
    from sqa_prompts.prompts import Library

    if out.resolve() == Path(dataset).resolve():
        raise InputError(f"{out} is the dataset itself; write the pairs to another file")
    parsed = answering_method(method, Library.load(library))
    instances = load_dataset(dataset, columns=options.columns(column), partial=True)
    count = write_pairs(instances, out, method=parsed)
    if as_json:
        print_json({"file": str(out), "pairs": count})
    else:
        print(f"wrote {count} {'pair' if count == 1 else 'pairs'} to {out}", file=sys.stderr)
