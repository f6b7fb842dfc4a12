"""`sqa ask`."""

import logging
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rcd_io.errors import InputError
from sqa_prompts.cli import options
from sqa_prompts.cli.answer_output import show_many, show_one, show_rule
from sqa_prompts.cli.option_groups import EndpointOptions, StoreOptions

if TYPE_CHECKING:
    from sqa_prompts.forces import Lexicon
    from sqa_prompts.search import Index


def ask(
    *,
    arguments: Annotated[
        list[str] | None, Argument(metavar="[QUESTION]", help="The question.")
    ] = None,
    passage: options.Passages = None,
    docs: Annotated[
        list[str] | None,
        Option(metavar="PATH...", help="Files or folders to answer from. Their index is cached."),
    ] = None,
    index: Annotated[
        Path | None, Option(metavar="DIR", help="An index that `sqa index` has made.")
    ] = None,
    document: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Search this document only; repeat for several."),
    ] = None,
    questions: Annotated[
        str | None,
        Option(
            "--questions",
            metavar="FILE",
            help="Many questions, in JSONL, JSON, YAML, CSV or xlsx, or one a line in a .txt. "
            "A row without passages of its own gets those of --passage, or is looked up. "
            "If it is stopped, the same command resumes.",
        ),
    ] = None,
    column: options.Columns = None,
    guard: Annotated[
        bool,
        Option(
            "--guard/--no-guard",
            help="Keep the rule's force: guard the decoding, ask again, at last quote. "
            "Without, the first answer is checked and given as it is.",
        ),
    ] = True,
    meaning: Annotated[
        bool,
        Option(
            "--meaning/--no-meaning",
            help="Check the answer's meaning with an entailment model, as well as its force.",
        ),
    ] = True,
    words: options.Words = None,
    calibration: Annotated[
        Path | None,
        Option(
            metavar="PATH", help="Mark answers as accepted or not, by `sqa calibrate`'s result."
        ),
    ] = None,
    method: options.AnsweringMethod = None,
    library: options.LibraryFolder = None,
    shaping: StoreOptions,
    endpoint: EndpointOptions,
    constrained: Annotated[
        bool | None,
        Option(
            "--constrained/--no-constrained",
            help="Hold the model to the response format. "
            "Default: on for Transformers, vLLM and llama.cpp.",
            show_default=False,
        ),
    ] = None,
    max_chars: Annotated[
        int | None,
        Option(metavar="N", help="The longest constrained answer or explanation. Default: 1000."),
    ] = None,
    max_tokens: options.MaxTokens = None,
    as_json: options.Json = False,
) -> None:
    """Answer a question from passages or documents, with the rule's force and source.

    \b
    Examples:
      sqa ask "Who should remove a lock?" \\
          --passage "A lock shall be removed by the person who fitted it."
      sqa ask "Do visitors have to sign in?" --docs rules/
      sqa ask --questions questions.csv --base-url http://127.0.0.1:8000/v1 --json
    """
    from sqa_prompts.answers import Question, ask_many
    from sqa_prompts.answers.accepting import procedure_id
    from sqa_prompts.answers.methods import answering_method
    from sqa_prompts.calibration import load_calibration
    from sqa_prompts.calibration.applying import require_promise
    from sqa_prompts.datasets import load_dataset
    from sqa_prompts.forces import Lexicon
    from sqa_prompts.prompts import Library

    arguments, passages = _more_passages(arguments or [], passage or [], questions is not None)
    question, docs = options.question_and_docs(arguments, docs or [])
    if (question is None) == (questions is None):
        raise InputError("give either a QUESTION or --questions FILE")
    if sum(map(bool, (passages, docs, index))) > 1:
        raise InputError("give only one of --passage, --docs and --index")
    if column and questions is None:
        raise InputError("--column names the columns of --questions FILE")
    parsed = answering_method(method, Library.load(library))
    if questions is not None:
        rows = load_dataset(questions, columns=options.columns(column), partial=True)
        asked = [Question(row.question, row.passages or passages, row.id) for row in rows]
    elif "Pssg" in parsed and not (passages or docs or index):
        raise InputError("give a --passage, --docs or --index to answer from")
    else:
        asked = [Question(question or "", passages)]
    if "Pssg" not in parsed and any(each.passages for each in asked):
        logging.warning("%s has no Pssg, so the passages are left out", parsed)
    lexicon = Lexicon.load(*words or ())
    promised = load_calibration(calibration) if calibration else None
    if promised:
        require_promise(promised, procedure_id())  # before minutes are spent on an index
    spec = endpoint.spec()
    answers = partial(
        ask_many,
        asked,
        endpoint=spec,
        method=parsed,
        guard=guard,
        lexicon=lexicon,
        calibration=promised,
        index=_index(docs, index, lexicon),
        within=document or (),
        constrained=constrained,
        max_chars=max_chars,
        max_tokens=max_tokens,
        meaning=meaning,
        on_rule=show_rule if questions is None and not as_json else None,
        **asdict(shaping),
    )
    if questions is None:
        [answer] = answers()
        show_one(answer, as_json)
        return
    from sqa_prompts.experiments.resuming import resumable

    # A file is known by its path, so that correcting one question keeps the calls of the others.
    named = str(Path(questions).resolve()) if Path(questions).is_file() else asked
    sources = [passages, [str(Path(each).resolve()) for each in (*docs, index) if each], document]
    command = [named, sources, str(parsed), guard, shaping]
    with resumable(command, spec, shaping.store) as recorder:
        show_many(partial(answers, recorder=recorder), len(asked), as_json)


def _more_passages(
    arguments: list[str], passages: list[str], many: bool
) -> tuple[list[str], list[str]]:
    """`--passage A B` leaves B among the arguments. Single words are a question without quotes."""
    if not (passages and all(" " in each for each in arguments)):
        return arguments, passages
    questions = [] if many else sorted(arguments, key=lambda text: not text.endswith("?"))[:1]
    return questions, [*passages, *(each for each in arguments if each not in questions)]


def _index(docs: list[str], folder: Path | None, lexicon: "Lexicon") -> "Index | None":
    if not (docs or folder):
        return None
    from sqa_prompts.search import cached_index, open_index

    return open_index(folder, lexicon=lexicon) if folder else cached_index(docs, lexicon=lexicon)
