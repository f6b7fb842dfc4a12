"""The label sheets, in which a person says which answers are right.

A sheet is written once and never again, so no correction can be lost. Answers that no sheet holds
go into a new one. A label belongs to its answer's text, so it stays valid for later runs.
"""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from unicodedata import normalize

from rcd_io.errors import InputError
from rcd_io.records import Row
from rcd_io.rows import read_rows
from rcd_io.text import require_version
from sqa_prompts.answers.acceptance import Signals
from sqa_prompts.datasets import Instance
from sqa_prompts.datasets.loading import is_ticked, truth
from sqa_prompts.datasets.sheets import write_sheet
from sqa_prompts.experiments.calls import digest
from sqa_prompts.experiments.correctness import Grade, grade
from sqa_prompts.experiments.metrics import CHECK, JUDGE
from sqa_prompts.experiments.overlap import Keywords, words
from sqa_prompts.experiments.results import Arm, Result, Run

Answered = tuple[Instance, Result]

_VERSION = 1
_KEY = re.compile(r"v(\d{1,6})-\w+")  # the "v" stops a spreadsheet from reading it as a number
_SHEET_NAMES = "[Ll]abels*"  # a sheet often comes back as "labels (1).xlsx"
_READABLE = (".xlsx", ".csv", ".tsv", ".jsonl")
_ASCII_PARTS = re.compile(r"[A-Za-z0-9]+|[-+.,](?=\d)")


@dataclass(frozen=True)
class Label:
    correct: bool | None  # None if the cell was emptied
    reviewed: bool
    where: str
    guessed: bool = False  # it is still the pre-filled value


@dataclass(frozen=True)
class Case:
    """One question, with its answer's signals and label."""

    row: Instance
    signals: Signals
    label: Label


def labelled_cases(run: Run, arm: Arm, folder: Path) -> list[Case]:
    """Return a case for each distinct question of the arm."""
    if run.procedure is None and CHECK not in run.metrics:
        raise InputError(
            f"the run in {folder} has no verdicts; repeat its `sqa run` with the {CHECK} metric, "
            "or with --preset ask to calibrate `sqa ask`"
        )
    if "Pssg" not in arm.context:
        raise InputError(f"{arm.method} has no Pssg, so `sqa ask` could not check its answers")
    firsts = first_replies(run, arm)
    if failed := sum(result.status == "failed" for _, result in firsts):
        raise InputError(f"{failed} calls failed in {folder}; the same `sqa run` tries them again")
    answered = [each for each in firsts if each[1].answer is not None and not each[1].abstained]
    labels = load_labels(answered, Keywords(run.keywords), folder)
    unanswered = Label(False, False, "")
    return [
        Case(row, signals_of(row, result), labels.get(answer_key(row, result), unanswered))
        for row, result in firsts
    ]


def first_replies(run: Run, arm: Arm) -> list[Answered]:
    """Return each distinct question once, as repeats and duplicate rows add no evidence."""
    results = {each.id: each for each in run.results if each.arm == arm.name and each.repeat == 1}
    distinct: dict[tuple[tuple[str, ...], ...], Instance] = {}
    for row in run.instances:
        distinct.setdefault(tuple(map(words, (row.question, *sorted(row.passages)))), row)
    return [(results[row.id].with_own_passages(row), results[row.id]) for row in distinct.values()]


def signals_of(row: Instance, result: Result) -> Signals:
    if result.delivered is not None:  # in a run with `ask`, its own check counts, not the metric's
        eligible = bool(result.eligible)
    else:
        eligible = result.verdict == "kept" and not result.findings and not result.abstained
    retrieval = row.extra.get("retrieval_score")
    return Signals(eligible, result.confidence, result.logprob_confidence, retrieval)


def answer_key(row: Instance, result: Result) -> str:
    """Return the key that ties a label to the question, the passages and the answer."""
    return f"v{_VERSION}-{digest([row.question, row.passages, result.answer])[:16]}"


def prefill(row: Instance, result: Result, keywords: Keywords) -> Grade:
    """Guess whether the answer is right. Without a judge, it must also keep the force.

    The guess does not use the check: a label made from a signal would only confirm that signal.
    """
    answer = result.stated
    right, source = grade(answer, row, result.scores.get(JUDGE)) or Grade(False, "overlap")
    return Grade(right and (source == "judge" or keywords.match(answer, row.answer) != 0), source)


def sheets_in(folder: Path) -> list[Path]:
    paths = folder.glob(_SHEET_NAMES)
    return sorted(path for path in paths if path.is_file() and path.suffix.lower() in _READABLE)


def load_labels(answered: Sequence[Answered], keywords: Keywords, folder: Path) -> dict[str, Label]:
    """Return each answer's label by its key, after writing a sheet for those that have none."""
    by_key, sheets = {answer_key(*each): each for each in answered}, sheets_in(folder)
    for path in sorted(folder.glob(_SHEET_NAMES)):
        if path.is_file() and path not in sheets:
            logging.warning("%s is not read; save it as xlsx or CSV", path)
    labels = _merge_sheets(sheets, by_key)
    if new := [_sheet_row(key, *by_key[key], keywords) for key in by_key if key not in labels]:
        taken = {path.stem.lower() for path in sheets}
        names = (f"labels-{n}" if n > 1 else "labels" for n in count(1))
        path = folder / f"{next(name for name in names if name not in taken)}.xlsx"
        write_sheet(new, path, ticked=("correct", "reviewed"))
        labels |= _merge_sheets([path], by_key)
    for key, label in labels.items():
        if label.guessed:  # guess again, as the reference may be corrected or a judge added
            labels[key] = replace(label, correct=prefill(*by_key[key], keywords).right)
    return labels


def _sheet_row(key: str, row: Instance, result: Result, keywords: Keywords) -> dict[str, object]:
    """The row shows no signal, so that none can influence the person who labels it."""
    guess, source = prefill(row, result, keywords)
    return {
        "id": row.id,
        "question": row.question,
        "passages": "\n\n".join(row.passages),
        "reference": row.answer,
        "answer": result.answer,
        "correct": guess,
        "reviewed": None,
        "prefilled": guess,
        "prefilled by": source,
        "key": key,
    }


def _merge_sheets(paths: Sequence[Path], by_key: Mapping[str, Answered]) -> dict[str, Label]:
    """Read the sheets. A reviewed label wins over an emptied one, and that over a guess."""
    labels: dict[str, Label] = {}
    for key, label in (each for path in paths for each in _read_sheet(path, by_key)):
        earlier = labels.setdefault(key, label)
        if label.reviewed and earlier.reviewed and label.correct != earlier.correct:
            raise InputError(f"{label.where} and {earlier.where} disagree on the same answer")
        if label.reviewed or (label.correct is None and not earlier.reviewed):
            labels[key] = label
    return labels


def _read_sheet(path: Path, by_key: Mapping[str, Answered]) -> Iterator[tuple[str, Label]]:
    for row in read_rows(path, expect=("answer", "correct", "reviewed", "key")):
        key = (row.text("key") or "").lower()
        if not (match := _KEY.fullmatch(key)):
            raise InputError(
                f"{row.where}: no key that sqa wrote, so the label belongs to no answer; "
                "keep the key column as it was"
            )
        require_version(match[1], _VERSION, path)
        if key not in by_key:
            continue  # an answer of another arm, or of an earlier run
        if _comparable(row.text("answer")) != _comparable(by_key[key][1].answer):
            raise InputError(
                f"{row.where}: the answer is not the one that the model gave; put it back, "
                "and edit only correct and reviewed"
            )
        correct, guess = _yes_or_no(row, "correct"), _yes_or_no(row, "prefilled")
        changed = guess not in (None, correct)
        reviewed = correct is not None and (changed or is_ticked(row.get("reviewed")))
        guessed = not reviewed and None not in (guess, correct)
        yield key, Label(correct, reviewed, row.where, guessed)


def _yes_or_no(row: Row, column: str) -> bool | None:
    value = row.get(column)
    return None if value is None else truth(value, f"{row.where}: {column!r}")


def _comparable(text: str | None) -> str:
    """Return the part of the text that survives another encoding and a cell's length limit."""
    return "".join(_ASCII_PARTS.findall(normalize("NFKC", text or "")))[:10_000]
