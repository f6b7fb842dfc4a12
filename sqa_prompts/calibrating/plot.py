"""Risk against coverage."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sqa_prompts.calibrating.cuts import Curve
from sqa_prompts.calibration.calibration import Calibration
from sqa_prompts.report.figures import save_figure
from sqa_prompts.report.plots import COLOURS, GREY, INK, STYLE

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
