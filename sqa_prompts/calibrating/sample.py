"""One arm's questions, each counted once, with its signals and its label."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rcd_io.errors import InputError
from sqa_prompts.calibrating.labels import Label, answer_key, settle_labels
from sqa_prompts.calibration.signals import SIGNALS, Signal, Signals
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.result import Result
from sqa_prompts.experiments.run import Arm, Run
from sqa_prompts.metrics.catalogue import CHECK
from sqa_prompts.metrics.keywords import Keywords
from sqa_prompts.metrics.overlap import words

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
