"""From a finished run and its labels to a stored calibration."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from rcd_io.errors import InputError
from rcd_io.files import write_text
from sqa_prompts.answers.acceptance import CALIBRATION, Calibration, procedure_id
from sqa_prompts.answers.answer import DEFAULT_METHOD
from sqa_prompts.calibration import risk as promise
from sqa_prompts.calibration.labels import Case, labelled_cases, signals_to_try
from sqa_prompts.calibration.risk import Curve, curves
from sqa_prompts.endpoints.endpoint import SHAPING
from sqa_prompts.experiments.report.plots import COLOURS, GREY, INK, STYLE, save_figure
from sqa_prompts.experiments.results import Arm, Run, load_run
from sqa_prompts.experiments.summary import clusters_of
from sqa_prompts.prompts import Method

# Which arm of a run is calibrated. Scores have no say, as that would weaken the promise.


def choose_arm(run: Run, wanted: str | None) -> Arm:
    """By its number, name, method, decoding or endpoint; else the one most like `sqa ask`."""
    if wanted is None:
        return max(run.arms, key=_likeness)
    with suppress(InputError):
        wanted = str(Method.parse(wanted))
    named = [arm for n, arm in enumerate(run.arms, 1) if wanted in (str(n), arm.name)] or [
        arm for arm in run.arms if wanted in (arm.method, arm.decoding, arm.endpoint)
    ]
    if len(named) != 1:
        listed = "; ".join(f"{n}: {arm.name}" for n, arm in enumerate(run.arms, 1))
        raise InputError(f"--arm {wanted!r} names {len(named)} arms, not one; they are {listed}")
    return named[0]


def is_greedy(arm: Arm) -> bool:
    """A model that takes no temperature is sampled by `ask` too."""
    return not arm.sent.get("temperature")


def _likeness(arm: Arm) -> tuple[bool, ...]:
    usual = arm.method == str(Method.parse(DEFAULT_METHOD))
    return "Pssg" in arm.context, is_greedy(arm), arm.guarded, usual, arm.store is None


# What a reader must know before relying on a calibration.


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


# Risk against coverage.

PLOT = "risk-coverage"
_LOOKS = {
    "verdict": ("every answer that passes the check", INK),
    "confidence": ("by stated confidence", COLOURS[0]),
    "logprobs": ("by logprobs", COLOURS[2]),
    "retrieval": ("by retrieval score", COLOURS[4]),
}


def write_plot(curves: Sequence[Curve], calibration: Calibration, folder: Path) -> None:
    with matplotlib.rc_context(STYLE):
        save_figure(_figure(curves, calibration), folder, PLOT)


def _figure(curves: Sequence[Curve], made: Calibration) -> Figure:
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes, highest = figure.subplots(), 2 * made.risk
    for curve in reversed(curves):
        label, colour = _LOOKS[curve.signal]
        if not (some := curve.accepted > 0).any():
            continue
        accepted, errors = curve.accepted[some], curve.wrong[some] / curve.accepted[some]
        # The first few answers swing between 0 and 100%, and would flatten the rest.
        highest = max(highest, errors[accepted >= accepted[-1] / 10].max())
        style = "s" if curve.signal == "verdict" else ".-" if len(accepted) < 80 else "-"
        axes.plot(
            accepted / made.questions, errors, style, color=colour, label=label, linewidth=1.2
        )
    axes.axhline(
        made.risk, color=COLOURS[1], linestyle="--", linewidth=1, label="the risk asked for"
    )
    if made.signal:
        where = made.coverage, made.wrong / made.accepted
        axes.plot(*where, "o", color=COLOURS[1], fillstyle="none", ms=15, mew=2, label="chosen")
    elif made.lowest_risk and made.lowest_risk <= highest * 2:
        highest = max(highest, made.lowest_risk)
        label = "the lowest risk that can be promised"
        axes.axhline(made.lowest_risk, color=GREY, linestyle=":", linewidth=1, label=label)
    promised = f"{100 * made.risk:g}% risk at {100 * made.confidence:g}% confidence"
    outcome = f"{made.coverage:.0%} coverage" if made.signal else "cannot be promised"
    top = min(highest, 1) * 1.12
    axes.set(title=f"{promised}: {outcome}", xlim=(0, 1.03), ylim=(-top / 25, top))
    axes.set_xlabel(f"coverage: the share of the {made.questions:,} questions that is accepted")
    axes.set_ylabel("wrong among the accepted, on these labels")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    figure.legend(loc="outside lower center", ncols=3, markerscale=0.8)
    return figure


def calibrate(
    folder: str | os.PathLike[str],
    *,
    risk: float = 0.05,
    confidence: float = 0.95,
    arm: str | None = None,
    signals: Sequence[str] = (),
) -> Calibration:
    """Choose what to accept from the run in `folder`, and save that there with its plot.

    Answers that have no label yet are written to a sheet there, pre-filled. The result's `signal`
    is None if the labels cannot promise `risk`.
    """
    if not 0 < risk < 1:
        raise InputError(f"the risk is a share between 0 and 1, such as 0.05, not {risk:g}")
    if not 0.5 <= confidence < 1:
        raise InputError(f"the confidence is a share from 0.5 to under 1, not {confidence:g}")
    run = load_run(folder := Path(folder))
    chosen = choose_arm(run, arm)
    every = labelled_cases(run, chosen, folder)
    tried = signals_to_try(every, signals)
    cases = [case for case in every if case.label.correct is not None or not case.signals.eligible]
    if not cases:
        raise InputError(f"no answer has a yes or a no under 'correct' in {every[0].label.where}")
    found = curves([(case.signals, bool(case.label.correct)) for case in cases], tried)
    cut = promise.choose_cut(found, risk, confidence)
    growth = 1 if cut else promise.growth(found, risk, confidence)
    calibration = Calibration(
        risk=risk,
        confidence=confidence,
        signal=cut.signal if cut else None,
        threshold=cut.threshold if cut else None,
        **_made_for(run, chosen),
        dataset=run.dataset,
        signals=tuple(tried),
        questions=len(cases),
        eligible=int(found[0].accepted[0]),
        eligible_wrong=int(found[0].wrong[0]),
        accepted=cut.accepted if cut else 0,
        wrong=cut.wrong if cut else 0,
        coverage=cut.accepted / len(cases) if cut else 0,
        reviewed=sum(case.label.reviewed and case.signals.eligible for case in cases),
        caveats=tuple(caveats(run, chosen, every, arm is not None)),
        lowest_risk=promise.lowest_risk(found, confidence),
        more_answers=0 if cut else promise.more_answers(found, risk, confidence),
        more_questions=math.ceil(round((growth - 1) * len(cases), 6)) if growth else None,
    )
    write_plot(found, calibration, folder)
    write_text(folder / CALIBRATION, calibration.model_dump_json(indent=1) + "\n")
    return calibration


def _made_for(run: Run, arm: Arm) -> dict[str, Any]:
    endpoint, xargs = run.endpoints[arm.endpoint], arm.sent.get("vllm_xargs", {})
    return {
        "procedure": run.procedure,
        "arm": arm.name,
        "arms": len(run.arms),
        "model": endpoint["model"],
        "method": arm.method,
        "guarded": arm.guarded,
        "enforced": arm.enforced,
        "constrained": arm.constrained,
        "meaning": run.meaning,
        "store": arm.store,
        "store_fingerprint": endpoint["stores"].get(arm.store),
        "indexed": run.indexed,
        **{name: xargs.get(f"rcd_{name}") for name in SHAPING},
    }
