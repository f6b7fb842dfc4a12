"""`sqa ask`."""

import logging
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, progress
from sqa_prompts.cli import options
from sqa_prompts.cli.text import printable

if TYPE_CHECKING:
    from sqa_prompts.answers import Answer


def ask(
    question: Annotated[
        str | None, Argument(metavar="QUESTION", help="The question.", show_default=False)
    ] = None,
    passage: options.Passages = None,
    questions: Annotated[
        str | None,
        Option(
            "--questions",
            metavar="FILE",
            help="Many questions, in JSONL, JSON, YAML, CSV or xlsx. "
            "A row without passages of its own gets those of --passage.",
        ),
    ] = None,
    method: options.AnsweringMethod = None,
    library: options.LibraryFolder = None,
    store: options.Store = None,
    alpha: options.Alpha = None,
    tau: options.Tau = None,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    engine: options.Engine = None,
    api_key_env: options.ApiKeyEnv = None,
    entra: options.Entra = False,
    concurrency: options.Concurrency = None,
    constrain: Annotated[
        bool | None,
        Option(
            "--constrain/--no-constrain",
            help="Hold the model to the response format. "
            "Default: on for Transformers, vLLM and llama.cpp.",
            show_default=False,
        ),
    ] = None,
    max_chars: Annotated[
        int | None,
        Option(metavar="N", help="The longest constrained answer or explanation. Default: 1000."),
    ] = None,
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="The longest response, thinking included.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Answer a question from passages.

    \b
    Examples:
      sqa ask "Who should remove a lock?" \\
          --passage "A lock shall be removed by the person who fitted it."
      sqa ask --questions questions.csv --base-url http://127.0.0.1:8000/v1 --json
    """
    from sqa_prompts.answers import Question, ask_many
    from sqa_prompts.answers.methods import answering_method
    from sqa_prompts.datasets import load_dataset
    from sqa_prompts.prompts import Library

    if (question is None) == (questions is None):
        raise InputError("give either a QUESTION or --questions FILE")
    parsed, passages = answering_method(method, Library.load(library)), passage or ()
    if questions is not None:
        rows = load_dataset(questions, partial=True)
        asked = [Question(row.question, row.passages or passages, row.id) for row in rows]
    elif "Pssg" in parsed and not passages:
        raise InputError("give a --passage to answer from, or a --method without Pssg")
    else:
        asked = [Question(question or "", passages)]
    if "Pssg" not in parsed and any(each.passages for each in asked):
        logging.warning("%s has no Pssg, so the passages are left out", parsed)
    spec = options.endpoint_spec(
        model=model,
        base_url=base_url,
        engine=engine,
        api_key_env=api_key_env,
        entra=entra,
        concurrency=concurrency,
    )
    answers = ask_many(
        asked,
        endpoint=spec,
        method=parsed,
        store=store,
        alpha=alpha,
        tau=tau,
        constrain=constrain,
        max_chars=max_chars,
        max_tokens=max_tokens,
    )
    if questions is not None:
        _show_many(answers, len(asked), as_json)
        return
    [answer] = answers
    if answer.status != "ok":
        raise InputError(printable(f"no answer ({_status(answer)}): {answer.error}"))
    _show(answer, as_json)


def _show_many(answers: Iterable["Answer"], total: int, as_json: bool) -> None:
    missing = []
    # On a terminal the answers are their own progress, and a bar would be drawn over them.
    with progress("answered", total, show=not sys.stdout.isatty()) as advance:
        for answer in answers:
            _show(answer, as_json)
            advance(1)
            if answer.status != "ok":
                missing.append(f"{answer.id} ({_status(answer)}): {answer.error}")
    if missing:
        first = printable(missing[0])
        raise InputError(f"{len(missing)} of {total} questions got no answer; the first is {first}")


def _show(answer: "Answer", as_json: bool) -> None:
    if as_json:
        print_json(asdict(answer))
        return
    lines = [answer.answer or f"No answer ({_status(answer)}): {answer.error}"]
    if answer.confidence is not None:
        lines.append(f"Confidence: {answer.confidence} (the model's own estimate)")
    details = {"Explanation": answer.explanation, **answer.extra, "Store": answer.store}
    lines += [f"{label}: {value}" for label, value in details.items() if value is not None]
    lines += [f"Note: {note}" for note in answer.notes]
    if answer.id is not None:
        lines = [f"[{answer.id}] {answer.question}", *lines, ""]
    print(printable("\n".join(lines)), flush=True)


def _status(answer: "Answer") -> str:
    return answer.status.replace("_", " ")
