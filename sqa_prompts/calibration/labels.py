"""The sheets in which an expert says which answers are right. A sheet is written only once."""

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
from sqa_prompts.answers.acceptance import SIGNALS, Signal, Signals
from sqa_prompts.datasets import Instance
from sqa_prompts.datasets.loading import is_ticked, truth
from sqa_prompts.datasets.sheets import write_sheet
from sqa_prompts.experiments.calls import digest
from sqa_prompts.experiments.metrics import CHECK, JUDGE, Grade, grade
from sqa_prompts.experiments.overlap import Keywords, words
from sqa_prompts.experiments.results import Arm, Result, Run

# A first guess at whether an answer is right, for an expert to correct.
#
# It never asks the check: a label that came from a signal would only confirm that signal.


def prefill(result: Result, instance: Instance, keywords: Keywords) -> tuple[bool, str]:
    """The guess and its source. Without a judge, the answer must also keep the force."""
    answer = result.stated
    right, source = grade(answer, instance, result.scores.get(JUDGE)) or Grade(False, "overlap")
    return right and (source == "judge" or keywords.match(answer, instance.answer) != 0), source


_READABLE = (".xlsx", ".csv", ".tsv", ".jsonl")
_VERSION = 1
_KEY = re.compile(r"v(\d{1,6})-\w+")  # the letter keeps a spreadsheet from taking it for a number
_STEADY = re.compile(r"[A-Za-z0-9]+|[-+.,](?=\d)")  # what saving in another encoding leaves

Answered = tuple[Instance, Result]


@dataclass(frozen=True)
class Label:
    correct: bool | None  # None if the cell was emptied
    reviewed: bool
    where: str
    guessed: bool = False  # it is still the pre-filled value


def answer_key(instance: Instance, result: Result) -> str:
    """A label belongs to these words in answer to this question, whichever run gave them."""
    return f"v{_VERSION}-{digest([instance.question, instance.passages, result.answer])[:16]}"


def sheets_in(folder: Path) -> list[Path]:
    return [path for path in _named_labels(folder) if path.suffix.lower() in _READABLE]


def _named_labels(folder: Path) -> list[Path]:
    """A sheet often comes back as "labels (1).xlsx"."""
    return sorted(path for path in folder.glob("[Ll]abels*") if path.is_file())


def settle_labels(
    answered: Sequence[Answered], keywords: Keywords, folder: Path
) -> dict[str, Label]:
    """Each answer's label by its key. Those that no sheet holds go into a new one, pre-filled."""
    by_key = {answer_key(*each): each for each in answered}
    for path in sorted({*_named_labels(folder)} - {*sheets_in(folder)}):
        logging.warning("%s is not read; save it as xlsx or CSV", path)
    labels = _read(sheets_in(folder), by_key)
    if lacking := [_row(key, *by_key[key], keywords) for key in by_key if key not in labels]:
        taken = {path.stem.lower() for path in sheets_in(folder)}
        names = (f"labels-{n}" if n > 1 else "labels" for n in count(1))
        path = folder / f"{next(name for name in names if name not in taken)}.xlsx"
        write_sheet(lacking, path, ticked=("correct", "reviewed"))
        labels |= _read([path], by_key)
    # A guess that nobody has touched follows a corrected reference, or a judge added since.
    return {
        key: replace(label, correct=prefill(*by_key[key][::-1], keywords)[0])
        if label.guessed
        else label
        for key, label in labels.items()
    }


def _row(key: str, instance: Instance, result: Result, keywords: Keywords) -> dict[str, object]:
    """It shows no signal, so that none can sway the expert."""
    guess, source = prefill(result, instance, keywords)
    return {
        "id": instance.id,
        "question": instance.question,
        "passages": "\n\n".join(instance.passages),
        "reference": instance.answer,
        "answer": result.answer,
        "correct": guess,
        "reviewed": None,
        "prefilled": guess,
        "prefilled by": source,
        "key": key,
    }


def _read(paths: Sequence[Path], by_key: Mapping[str, Answered]) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for key, label in (each for path in paths for each in _labels(path, by_key)):
        earlier = labels.setdefault(key, label)
        if label.reviewed and earlier.reviewed and label.correct != earlier.correct:
            raise InputError(f"{label.where} and {earlier.where} disagree on the same answer")
        if label.reviewed or (label.correct is None and not earlier.reviewed):
            labels[key] = label
    return labels


def _labels(path: Path, by_key: Mapping[str, Answered]) -> Iterator[tuple[str, Label]]:
    for row in read_rows(path, expect=("answer", "correct", "reviewed", "key")):
        key = (row.text("key") or "").lower()
        if not (marked := _KEY.fullmatch(key)):
            raise InputError(
                f"{row.where}: no key that this sqa wrote, so the label is tied to no answer; "
                "keep the key column as it was"
            )
        require_version(marked[1], _VERSION, path)
        if key not in by_key:
            continue  # of another arm, or of an earlier run
        if _gist(row.text("answer")) != _gist(by_key[key][1].answer):
            raise InputError(
                f"{row.where}: the answer is not the one that the model gave; put it back, "
                "and edit only correct and reviewed"
            )
        correct = _flag(row, "correct")
        guess = _flag(row, "prefilled")
        changed = guess not in (None, correct)
        reviewed = correct is not None and (changed or is_ticked(row.get("reviewed")))
        yield (
            key,
            Label(correct, reviewed, row.where, not reviewed and None not in (guess, correct)),
        )


def _flag(row: Row, name: str) -> bool | None:
    value = row.get(name)
    return None if value is None else truth(value, f"{row.where}: {name!r}")


def _gist(text: str | None) -> str:
    return "".join(_STEADY.findall(normalize("NFKC", text or "")))[:10_000]  # a cell cuts the rest


# One arm's questions, each counted once, with its signals and its label.

_UNANSWERED = Label(False, False, "")


@dataclass(frozen=True)
class Case:
    instance: Instance
    signals: Signals
    label: Label


def labelled_cases(run: Run, arm: Arm, folder: Path) -> list[Case]:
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
    labels = settle_labels(answered, Keywords(run.keywords), folder)
    return [
        Case(row, signals_of(row, result), labels.get(answer_key(row, result), _UNANSWERED))
        for row, result in firsts
    ]


def first_replies(run: Run, arm: Arm) -> list[tuple[Instance, Result]]:
    """Repeats, and rows that ask the same of the same passages, are no new evidence."""
    results = {each.id: each for each in run.results if each.arm == arm.name and each.repeat == 1}
    distinct: dict[tuple[str, ...], Instance] = {}
    for row in run.instances:
        texts = (row.question, *sorted(row.passages))
        distinct.setdefault(tuple(" ".join(words(text)) for text in texts), row)
    return [(results[row.id].rests_on(row), results[row.id]) for row in distinct.values()]


def signals_of(instance: Instance, result: Result) -> Signals:
    verdict, findings = None if result.abstained else result.verdict, len(result.findings)
    if result.delivered is not None:  # the check of `ask` counts, and not the metric's
        verdict, findings = "kept" if result.eligible else None, 0
    return Signals(
        confidence=result.confidence,
        logprob_confidence=result.logprob_confidence,
        verdict=verdict,
        findings=findings,
        retrieval=instance.extra.get("retrieval_score"),
    )


def signals_to_try(cases: Sequence[Case], wanted: Sequence[str]) -> list[Signal]:
    """Those that the run recorded, or those of them that are `wanted`. The verdict always is."""
    at_hand = [
        name
        for name in SIGNALS
        if name == "verdict" or any(case.signals.value(name) is not None for case in cases)
    ]
    if absent := [name for name in wanted if name not in at_hand]:
        raise InputError(f"this run has no signal {absent[0]!r}; it has {', '.join(at_hand)}")
    return [name for name in at_hand if not wanted or name in ("verdict", *wanted)]
