"""The `sqa ask` command, and how it prints answers."""

import logging
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable
from sqa_prompts.cli import options
from sqa_prompts.cli.documents import describe_unread
from sqa_prompts.cli.options import EndpointOptions, StoreOptions

if TYPE_CHECKING:
    from sqa_prompts.answers.answer import Answer, Place
    from sqa_prompts.documents.citations import Citation
    from sqa_prompts.forces import Lexicon
    from sqa_prompts.search import Index


_ROUTES = {
    "plain": "the model's first answer, not guarded",
    "guarded": "steered by the guard as it was decoded",
    "retried": "asked again, as the first answer failed the check",
    "quoted": "the rule in its own words",
}
_ROLES = {
    "governing": "Rule",
    "restated": "Also",
    "exception": "Exception",
    "definition": "Definition",
    "conflict": "Conflict",
    "superseded": "Superseded",
}
_NO_FAULT = "found no drift from the rule, which does not show that the answer is right"
_SECONDS_BETWEEN_COUNTS = 2  # in a log
_LABEL = 12  # columns, at least


def show_rule(answer: "Answer") -> None:
    """Print the rule to stderr, so that it can be read while the answer is written."""
    rule = answer.citations[0]
    lines = _wrapped("Found: ", f"{_place(rule)}\n“{rule.quote}”".strip(), _width())
    print(printable("\n".join([*lines, "Writing the answer…", ""])), file=sys.stderr, flush=True)


def _width() -> int:
    return min(shutil.get_terminal_size((100, 0)).columns, 100)


def show_one(answer: "Answer", as_json: bool) -> None:
    if answer.status != "ok":
        raise InputError(f"no answer ({_status(answer)}): {answer.error}")
    _show(answer, as_json)


class _Count:
    """The number of finished answers, on stderr: one line on a terminal, and a log elsewhere."""

    def __init__(self, total: int) -> None:
        self._total, self._done, self._logged = total, 0, -1
        self._on_terminal = sys.stderr.isatty()
        self._closed, self._lock = Event(), Lock()

    def __enter__(self) -> None:
        if not self._on_terminal:
            self._log()
            Thread(target=self._keep_logging, daemon=True).start()
        self.draw()

    def add(self, _: "Answer") -> None:
        self._done += 1
        self.draw()

    def draw(self) -> None:
        if self._on_terminal:
            print(f"\r{self._text()}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._on_terminal:
            print(f"\r{' ' * len(self._text())}\r", end="", file=sys.stderr, flush=True)

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self.erase()
        if not self._on_terminal:
            self._log()

    def _text(self) -> str:
        return f"answered: {self._done}/{self._total}"

    def _keep_logging(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_COUNTS):
            self._log()

    def _log(self) -> None:
        with self._lock:
            if self._logged != self._done:
                self._logged = self._done
                print(self._text(), file=sys.stderr, flush=True)


def show_many(ask: Callable[..., Iterable["Answer"]], total: int, as_json: bool) -> None:
    """Print the answers in order. `ask` is `ask_many` with all its arguments but `on_answer`."""
    missing = []
    count = _Count(total)
    answers = ask(on_answer=count.add)  # refuses bad input before any progress is shown
    with count:
        for answer in answers:
            count.erase()
            _show(answer, as_json)
            count.draw()
            if answer.status != "ok":
                missing.append(f"{answer.id} ({_status(answer)}): {answer.error}")
    if missing:
        first = missing[0]
        raise InputError(f"{len(missing)} of {total} questions got no answer; the first is {first}")


def _show(answer: "Answer", as_json: bool) -> None:
    if as_json:
        print_json(asdict(answer))
        return
    width = _width()
    text = answer.answer or f"No answer ({_status(answer)}): {answer.error}"
    lines = [*_wrapped("", text, width), ""]
    details = [*_details(answer)]
    indent = max([_LABEL, *(len(label) + 2 for label, _ in details)])
    for label, value in details:
        lines += _wrapped(f"{label and f'{label}:':<{indent - 1}} ", value, width)
    if answer.id is not None:
        lines = [*_wrapped(f"[{answer.id}] ", answer.question, width), *lines, ""]
    print(printable("\n".join(lines)), flush=True)


def _details(answer: "Answer") -> Iterator[tuple[str, str]]:
    if answer.force:
        yield "Force", answer.force
    for citation in answer.citations:
        label = _ROLES[citation.role]
        if source := _source(citation):
            yield label, source
        yield "" if source else label, f"“{citation.quote}”"
    if answer.verdict and answer.route != "quoted":
        yield (
            "Check",
            _NO_FAULT if answer.verdict == "kept" and not answer.findings else answer.verdict,
        )
    yield from (("Finding", finding.message) for finding in answer.findings)
    if answer.status == "ok" and (answer.calls or answer.route == "quoted"):
        yield "Route", f"{answer.route} ({_ROUTES[answer.route]})"
    for text, findings in {each.answer: each.findings for each in answer.rejected}.items():
        yield "Rejected", "\n".join([f"“{text}”", *(each.message for each in findings)])
    if answer.accepted is not None:
        yield "Accepted", "yes" if answer.accepted else "no; have a person look at it"
    if answer.confidence is not None:
        yield (
            "Confidence",
            f"{answer.confidence}% that the {str(answer.decision).capitalize()} is right",
        )
    others = {"Explanation": answer.explanation, **answer.extra, "Store": answer.store}
    yield from ((label, str(value)) for label, value in others.items() if value is not None)
    if answer.related:
        yield "See also" if answer.citations else "Nearest", "\n".join(map(_place, answer.related))
    yield from (("Not read", line) for line in describe_unread(answer.unread))
    yield from (("Note", note) for note in answer.notes)


def _source(citation: "Citation") -> str:
    """Return the citation's place, with the document's title if that adds to its name."""
    rival = citation.role in ("conflict", "superseded")
    facts: list[str | None] = [citation.force if rival else None]
    facts += ["informative, not a rule" if citation.informative else None]
    facts += ["read by OCR" if citation.ocr else None, citation.title]
    told = "; ".join(each for each in facts if each and each != citation.document)
    return _place(citation) + (f" ({told})" if told else "")


def _place(place: "Citation | Place") -> str:
    parts = (place.document, place.section, place.page and f"page {place.page}")
    return ", ".join(map(str, filter(None, parts)))


def _wrapped(label: str, text: str, width: int) -> list[str]:
    room = max(width - len(label), 20)
    lines = [
        part
        for line in text.split("\n")
        for part in textwrap.wrap(line, room, break_on_hyphens=False) or [""]
    ]
    return [(" " * len(label) if at else label) + line for at, line in enumerate(lines)]


def _status(answer: "Answer") -> str:
    return answer.status.replace("_", " ")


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
    index: options.SavedIndex = None,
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
            help="Guard the decoding, and quote the rule if the answer fails the check. "
            "Without, the first answer is checked and given as it is.",
        ),
    ] = True,
    meaning: options.Meaning = True,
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
    from sqa_prompts.answers.acceptance import load_calibration, procedure_id, require_promise
    from sqa_prompts.answers.answer import answering_method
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
    from sqa_prompts.experiments.calls import resumable

    # A file is known by its path, so that correcting one question keeps the calls of the others.
    named = str(Path(questions).resolve()) if Path(questions).is_file() else asked
    sources = [passages, [str(Path(each).resolve()) for each in (*docs, index) if each], document]
    command = [named, sources, str(parsed), guard, shaping]
    with resumable(command, spec, shaping.store) as recorder:
        show_many(partial(answers, recorder=recorder), len(asked), as_json)


def _more_passages(
    arguments: list[str], passages: list[str], many: bool
) -> tuple[list[str], list[str]]:
    """Move B of `--passage A B` to the passages. Single words are an unquoted question."""
    if not (passages and all(" " in each for each in arguments)):
        return arguments, passages
    questions = [] if many else sorted(arguments, key=lambda text: not text.endswith("?"))[:1]
    return questions, [*passages, *(each for each in arguments if each not in questions)]


def _index(docs: list[str], folder: Path | None, lexicon: "Lexicon") -> "Index | None":
    if not (docs or folder):
        return None
    from sqa_prompts.search import cached_index, open_index

    return open_index(folder, lexicon=lexicon) if folder else cached_index(docs, lexicon=lexicon)
