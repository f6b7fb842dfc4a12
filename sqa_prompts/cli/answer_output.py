"""Answers, for a terminal and as JSON."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable

if TYPE_CHECKING:
    from sqa_prompts.answers.answer import Answer, Place
    from sqa_prompts.questions import Citation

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
    """Give a person at a terminal the rule to read while the answer is being written."""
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
    yield from (("Not read", str(each)) for each in answer.unread)
    yield from (("Note", note) for note in answer.notes)


def _source(citation: "Citation") -> str:
    """A title tells whose rule it is."""
    rival = citation.role in ("conflict", "superseded")
    facts: list[str | None] = [citation.force if rival else None]
    facts += ["informative, not a rule" if citation.informative else None, citation.title]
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
