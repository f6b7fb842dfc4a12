"""`sqa calibrate`: choose an arm, read its labels, find the threshold, and save it with a plot."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from rcd_io.errors import InputError
from rcd_io.files import write_text
from sqa_prompts.answers.acceptance import CALIBRATION, SIGNALS, Calibration, Signal, procedure_id
from sqa_prompts.answers.answer import DEFAULT_METHOD
from sqa_prompts.calibration.labels import Case, labelled_cases
from sqa_prompts.calibration.risk import (
    Curve,
    choose_cut,
    curves,
    growth,
    lowest_risk,
    more_answers,
)
from sqa_prompts.endpoints.endpoint import SHAPING
from sqa_prompts.experiments.report.plots import COLOURS, GREY, INK, STYLE, save_figure
from sqa_prompts.experiments.results import Arm, Run, load_run
from sqa_prompts.experiments.summary import clusters_of
from sqa_prompts.prompts import Method

PLOT = "risk-coverage"
_LEGEND = {
    "verdict": ("every answer that passes the check", INK),
    "confidence": ("by stated confidence", COLOURS[0]),
    "logprobs": ("by logprobs", COLOURS[2]),
    "retrieval": ("by retrieval score", COLOURS[4]),
}


def calibrate(
    folder: str | os.PathLike[str],
    *,
    risk: float = 0.05,
    confidence: float = 0.95,
    arm: str | None = None,
    signals: Sequence[str] = (),
) -> Calibration:
    """Choose which answers of the run in `folder` to accept, and save that there with its plot.

    Answers without a label are written to a sheet there, pre-filled with a guess. The result's
    `signal` is None if the labels cannot promise `risk`.
    """
    if not 0 < risk < 1:
        raise InputError(f"the risk is a share between 0 and 1, such as 0.05, not {risk:g}")
    if not 0.5 <= confidence < 1:
        raise InputError(f"the confidence is a share from 0.5 to under 1, not {confidence:g}")
    run = load_run(folder := Path(folder))
    chosen = _choose_arm(run, arm)
    every = labelled_cases(run, chosen, folder)
    tried = _signals_to_try(every, signals)
    cases = [case for case in every if case.label.correct is not None or not case.signals.eligible]
    if not cases:
        raise InputError(f"no answer has a yes or a no under 'correct' in {every[0].label.where}")
    found = curves([(case.signals, bool(case.label.correct)) for case in cases], tried)
    cut = choose_cut(found, risk, confidence)
    factor = 1 if cut else growth(found, risk, confidence)
    endpoint, xargs = run.endpoints[chosen.endpoint], chosen.sent.get("vllm_xargs", {})
    calibration = Calibration(
        risk=risk,
        confidence=confidence,
        signal=cut.signal if cut else None,
        threshold=cut.threshold if cut else None,
        procedure=run.procedure,
        arm=chosen.name,
        arms=len(run.arms),
        model=endpoint["model"],
        method=chosen.method,
        guarded=chosen.guarded,
        enforced=chosen.enforced,
        constrained=chosen.constrained,
        meaning=run.meaning,
        store=chosen.store,
        store_fingerprint=endpoint["stores"].get(chosen.store),
        **{name: xargs.get(f"rcd_{name}") for name in SHAPING},
        indexed=run.indexed,
        dataset=run.dataset,
        signals=tuple(tried),
        questions=len(cases),
        eligible=int(found[0].accepted[0]),
        eligible_wrong=int(found[0].wrong[0]),
        accepted=cut.accepted if cut else 0,
        wrong=cut.wrong if cut else 0,
        coverage=cut.accepted / len(cases) if cut else 0,
        reviewed=sum(case.label.reviewed and case.signals.eligible for case in cases),
        caveats=tuple(_caveats(run, chosen, every, arm is not None)),
        lowest_risk=lowest_risk(found, confidence),
        more_answers=0 if cut else more_answers(found, risk, confidence),
        more_questions=math.ceil(round((factor - 1) * len(cases), 6)) if factor else None,
    )
    write_plot(found, calibration, folder)
    write_text(folder / CALIBRATION, calibration.model_dump_json(indent=1) + "\n")
    return calibration


def _choose_arm(run: Run, wanted: str | None) -> Arm:
    """Return the arm with this number, name, method, decoding or endpoint.

    The default is the arm most like `sqa ask`. Choosing by scores would weaken the promise.
    """

    def likeness(arm: Arm) -> tuple[bool, ...]:
        is_default = arm.method == str(Method.parse(DEFAULT_METHOD))
        return "Pssg" in arm.context, not _is_sampled(arm), arm.guarded, is_default, not arm.store

    if wanted is None:
        return max(run.arms, key=likeness)
    with suppress(InputError):
        wanted = str(Method.parse(wanted))
    named = [arm for n, arm in enumerate(run.arms, 1) if wanted in (str(n), arm.name)] or [
        arm for arm in run.arms if wanted in (arm.method, arm.decoding, arm.endpoint)
    ]
    if len(named) != 1:
        listed = "; ".join(f"{n}: {arm.name}" for n, arm in enumerate(run.arms, 1))
        raise InputError(f"--arm {wanted!r} names {len(named)} arms, not one; they are {listed}")
    return named[0]


def _is_sampled(arm: Arm) -> bool:
    """A model that takes no temperature does not count, as it behaves the same in `sqa ask`."""
    return bool(arm.sent.get("temperature"))


def _signals_to_try(cases: Sequence[Case], wanted: Sequence[str]) -> list[Signal]:
    """Return the verdict and the other signals of the run, or only the `wanted` ones of those."""
    known = [s for s in SIGNALS if any(case.signals.value(s) is not None for case in cases)]
    if absent := [name for name in wanted if name not in known]:
        raise InputError(f"this run has no signal {absent[0]!r}; it has {', '.join(known)}")
    return [name for name in known if not wanted or name in ("verdict", *wanted)]


def _caveats(run: Run, arm: Arm, cases: Sequence[Case], arm_was_named: bool) -> Iterator[str]:
    """Yield what a user must know before relying on the calibration."""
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
    extras = [case.row.extra for case in cases]
    if drafted := sum(x.get("origin") == "model-made" and not x.get("reviewed") for x in extras):
        yield (
            f"The dataset is a model-made draft, and {drafted} of its {len(cases)} questions are "
            "not marked as reviewed."
        )
    if _is_sampled(arm):
        yield (
            f"The run sampled at temperature {arm.sent['temperature']:g} and `sqa ask` is greedy, "
            "so the promise does not apply to it; run at temperature 0."
        )
    passages = len(set(clusters_of([case.row for case in counted]).values()))
    if passages < 2 * len(counted) / 3:
        yield (
            f"The {len(counted)} answers that count use {passages} independent passages. The "
            "promise covers new questions on those passages, and says less about others."
        )
    if arm_was_named and len(run.arms) > 1:
        yield (
            "If this arm was picked for its scores in this run, the chance of a false promise is "
            f"up to {len(run.arms)} times as high; raise --confidence to make up for it."
        )


def write_plot(found: Sequence[Curve], made: Calibration, folder: Path) -> None:
    """Save the plot of the error against the coverage, with a curve for each signal."""
    with matplotlib.rc_context(STYLE):
        save_figure(_figure(found, made), folder, PLOT)


def _figure(found: Sequence[Curve], made: Calibration) -> Figure:
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes, highest, orange = figure.subplots(), 2 * made.risk, COLOURS[1]
    for curve in reversed(found):
        label, colour = _LEGEND[curve.signal]
        if not (some := curve.accepted > 0).any():
            continue
        accepted, errors = curve.accepted[some], curve.wrong[some] / curve.accepted[some]
        # The error of the first few answers jumps between 0 and 100%, so it does not set the scale.
        highest = max(highest, errors[accepted >= accepted[-1] / 10].max())
        style = "s" if curve.signal == "verdict" else ".-" if len(accepted) < 80 else "-"
        axes.plot(accepted / made.questions, errors, style, color=colour, label=label, lw=1.2)
    axes.axhline(made.risk, color=orange, linestyle="--", lw=1, label="the risk asked for")
    if made.signal:
        chosen = made.coverage, made.wrong / made.accepted
        axes.plot(*chosen, "o", color=orange, fillstyle="none", ms=15, mew=2, label="chosen")
    elif made.lowest_risk and made.lowest_risk <= highest * 2:
        highest = max(highest, made.lowest_risk)
        label = "the lowest risk that can be promised"
        axes.axhline(made.lowest_risk, color=GREY, linestyle=":", lw=1, label=label)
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
