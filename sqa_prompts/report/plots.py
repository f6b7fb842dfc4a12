"""The kinds of plot. They know numbers and labels, and nothing of runs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from sqa_prompts.metrics.confidence import THRESHOLDS
from sqa_prompts.metrics.intervals import Estimate
from sqa_prompts.report.numbers import number

WIDTH = 11  # inches
INK, GREY, BLUE = "#1c2430", "#6b7480", "#1f5fa8"
COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK, "#7b4fb5", "#8c6d31")
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.edgecolor": "#b9c0c9",
    "axes.labelcolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e8ebef",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "sqa",
}


def interval_plot(
    names: Sequence[str],
    panels: Mapping[str, Sequence[Estimate | None]],
    marks: Mapping[str, float],
) -> Figure:
    """A row for each name and a panel for each measure, with a dashed line at its mark."""
    figure = _figure(0.8 + 0.27 * len(names))
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, estimates) in zip(row, panels.items(), strict=True):
        for at, each in enumerate(estimates):
            if each is not None:
                axes.plot([each.low, each.high], [at, at], color=BLUE, alpha=0.4, linewidth=2.5)
                axes.plot(each.value, at, "o", color=BLUE, markersize=5)
        if title in marks:
            axes.axvline(marks[title], color=COLOURS[1], linestyle="--", linewidth=1)
        if all(0 <= each.value <= 1 for each in estimates if each):
            axes.set(xlim=(-0.04, 1.04), xticks=[0, 0.5, 1])
        axes.set(title=title, ylim=(len(names) - 0.5, -0.5))
        axes.set_yticks(range(len(names)), names, color=INK)
        axes.tick_params(axis="y", length=0)
        axes.grid()
    return figure


def coverage_plot(
    panels: Sequence[str], lines: Sequence[tuple[str, Sequence[NDArray | None], int, bool]]
) -> Figure:
    """Each line is a label, its curve in each panel, its colour's number and whether dashed."""
    figure = _figure(3.0 + 0.19 * math.ceil(len(lines) / 2))
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    handles = []
    for _, curves, colour, dashed in lines:
        look = {"color": COLOURS[colour % len(COLOURS)], "linestyle": "--" if dashed else "-"}
        handles += row[0].plot([], [], **look)
        for axes, curve in zip(row, curves, strict=True):
            if curve is not None:
                axes.plot(THRESHOLDS, curve, marker=".", markersize=3, linewidth=1.3, **look)
    for axes, title in zip(row, panels, strict=True):
        axes.set(title=title, xlabel="confidence threshold", xlim=(-2, 102), ylim=(-0.03, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid()
    row[0].set_ylabel("coverage")
    figure.legend(handles, [line[0] for line in lines], loc="outside lower center", ncols=2)
    return figure


def spread_plot(ids: Sequence[str], panels: Mapping[str, Sequence[Sequence[float]]]) -> Figure:
    """A box for each question's repeats."""
    figure = _figure(0.8 + 1.7 * len(panels))
    column = figure.subplots(len(panels), 1, sharex=True, squeeze=False)[:, 0]
    for axes, (title, boxes) in zip(column, panels.items(), strict=True):
        axes.boxplot(
            boxes,
            whis=(0, 100),
            widths=0.55,
            patch_artist=True,
            manage_ticks=False,
            boxprops={"facecolor": "#d6e4f5", "edgecolor": BLUE},
            medianprops={"color": BLUE, "linewidth": 2},
            whiskerprops={"color": BLUE},
            capprops={"color": BLUE},
        )
        axes.set(title=title, ylabel="confidence", ylim=(-5, 105), xlim=(0.4, len(ids) + 0.6))
        axes.grid(axis="y")
    column[-1].set_xticks(range(1, len(ids) + 1), ids, rotation=90, fontsize=7)
    return figure


def tau_plot(matrices: Mapping[str, Mapping[str, NDArray | None]]) -> Figure:
    """For each name, the lower triangle of its matrix against each reference."""
    rows = math.ceil(len(matrices) / 3)
    figure = Figure(figsize=(WIDTH, 1.45 * rows))
    axes = figure.add_axes((0.005, 0, 0.99, 1))
    axes.set(xlim=(0, 3 * 7), ylim=(4.4 * rows, 0))
    axes.axis("off")
    for at, (name, sides) in enumerate(matrices.items()):
        left, top = at % 3 * 7, at // 3 * 4.4
        axes.text(left, top + 0.85, name, fontsize=8.5, va="bottom")
        for row, label in enumerate(("coverage", "correctness")):
            axes.text(left + 1.4, top + 2 + row, label, **_LABEL, ha="right")
        for place, (side, matrix) in enumerate(sides.items()):
            if matrix is not None:
                _triangle(axes, left + 1.5 + 2.5 * place, top + 1.5, side, matrix)
    return figure


_LABEL: dict[str, Any] = {"fontsize": 7, "color": GREY, "va": "center"}


def _triangle(axes: Any, left: float, top: float, side: str, matrix: NDArray) -> None:
    axes.text(left, top - 0.25, f"against the {side}", **_LABEL)
    for column, label in enumerate(("threshold", "coverage")):
        axes.text(left + 1.15 * column + 0.55, top + 2.25, label, **_LABEL, ha="center")
    for row, column in ((1, 0), (2, 0), (2, 1)):
        tau, x, y = float(matrix[row, column]), left + 1.15 * column, top + row - 1
        fill = "#eef0f3" if math.isnan(tau) else colormaps["RdBu"](0.5 + 0.4 * tau)
        axes.add_artist(Rectangle((x, y), 1.11, 0.94, facecolor=fill))
        text, ink = number(tau), "white" if abs(tau) > 0.7 else INK
        axes.text(x + 0.55, y + 0.5, text, ha="center", va="center", color=ink, fontsize=8.5)


def _figure(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height), layout="constrained")
