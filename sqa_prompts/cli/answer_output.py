"""Answers, for a terminal and as JSON."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable, progress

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


def show_many(answers: Iterable["Answer"], total: int, as_json: bool) -> None:
    missing = []
    # On a terminal the answers are their own progress, and a bar would be drawn over them.
    with progress("answered", total, show=not sys.stdout.isatty()) as advance:
        for answer in answers:
            _show(answer, as_json)
            advance(1)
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
