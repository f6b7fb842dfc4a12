"""What a reader must know before relying on a calibration."""

from collections.abc import Iterator, Sequence

from sqa_prompts.answers.accepting import procedure_id
from sqa_prompts.calibrating.arms import is_greedy
from sqa_prompts.calibrating.sample import Case
from sqa_prompts.experiments.run import Arm, Run
from sqa_prompts.experiments.summary import clusters_of


def caveats(run: Run, arm: Arm, cases: Sequence[Case], arm_was_named: bool) -> Iterator[str]:
    if run.procedure != procedure_id():
        yield (
            "The run was not made with --preset ask of this release, so these are not the answers "
            "that `sqa ask` gives, and `sqa ask` refuses this calibration. Run with --preset ask."
        )
    eligible = [case for case in cases if case.signals.eligible]
    counted = [case for case in eligible if case.label.correct is not None]
    if guessed := sum(not case.label.reviewed for case in counted):
        yield (
            f"{guessed} of the {len(counted)} labels that count are still uncorrected: they are "
            "pre-filled guesses, and the promise is only as good as they are."
        )
    if blank := len(eligible) - len(counted):
        yield (
            f"Answers left out for an empty label: {blank}. If those are the doubtful ones, the "
            "true error is higher."
        )
    extras = [case.instance.extra for case in cases]
    if drafted := sum(
        row.get("origin") == "model-made" and not row.get("reviewed") for row in extras
    ):
        yield (
            f"The dataset is a model-made draft, and {drafted} of its {len(cases)} questions are "
            "not marked as reviewed."
        )
    if not is_greedy(arm):
        yield (
            f"The run sampled at temperature {arm.sent['temperature']:g} and `sqa ask` is greedy, "
            "so the promise does not carry over to it; run at temperature 0."
        )
    passages = len(set(clusters_of([case.instance for case in counted]).values()))
    if passages < 2 * len(counted) / 3:
        yield (
            f"The {len(counted)} answers that count rest on {passages} independent passages. The "
            "promise covers new questions on those passages, and says less of others."
        )
    if arm_was_named and len(run.arms) > 1:
        yield (
            f"If this arm was picked for its scores in this run, the chance of a false promise is "
            f"up to {len(run.arms)} times as high; raise --confidence to make up for it."
        )
