"""The report's plots, each saved as SVG and PNG."""

import base64
import io
import math
import re
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from rcd_io.files import atomic_file
from sqa_prompts.experiments.metrics import HARM
from sqa_prompts.experiments.report.analysis import SIGNALS, SUBSETS, Analysis
from sqa_prompts.experiments.report.text import number
from sqa_prompts.experiments.results import Arm
from sqa_prompts.experiments.statistics import THRESHOLDS, Estimate

MAX_BOXES = 64  # questions in a plot of spread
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
_LABEL: dict[str, Any] = {"fontsize": 7, "color": GREY, "va": "center"}
_OUR_FILES = re.compile(
    r"(scores|passage|spread|explanation|coverage|taus|auroc)(-\w+)*\.(svg|png)"
)
_SUBSET_TITLES = ("All questions", "WH questions", "Yes/no (B) questions")


def write_figures(analysis: Analysis, folder: Path) -> dict[str, list[str]]:
    """Save the plots and remove those of earlier runs. Return the SVGs as data URLs, by kind."""
    urls: dict[str, list[str]] = defaultdict(list)
    written = set()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG uses the browser's fonts
        for kind, figure in _figures(analysis):
            name = f"{kind}-{len(urls[kind]) + 1}" if urls[kind] else kind
            svg = save_figure(figure, folder, name)
            urls[kind].append(f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}")
            written.add(name)
    for path in folder.glob("*"):
        if _OUR_FILES.fullmatch(path.name) and path.stem not in written:
            path.unlink()
    return urls


def save_figure(figure: Figure, folder: Path, name: str) -> bytes:
    """Save the figure as SVG and PNG, and return the SVG."""
    svg, png = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    figure.set_layout_engine(None)  # a second layout would double the time
    figure.savefig(png, format="png", dpi=130, metadata={"Software": None})
    for suffix, image in (("svg", svg), ("png", png)):
        with atomic_file(folder / f"{name}.{suffix}") as file:
            file.write(image.getvalue())
    return svg.getvalue()


def tau_kind(metric: str) -> str:
    return "taus-" + re.sub(r"\W", "_", metric)


def _figures(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    """Yield each plot that the run's arms allow, with its kind."""
    summary = analysis.summary
    if ranked := [each.name for each in summary.ranking]:
        shown = [metric for metric in analysis.metrics if metric != HARM][:4]
        panels = {name: [summary.arms[arm].scores[name] for arm in ranked] for name in shown}
        copied = {name: score.value for name, score in summary.baseline.scores.items() if score}
        yield "scores", _interval_plot(ranked, panels, copied)
    names, found = [arm.name for arm in analysis.run.arms], analysis.reliability
    aurocs = {
        f"AUROC, {signal}": [getattr(found.get((arm, signal)), "auroc", None) for arm in names]
        for signal in SIGNALS
    }
    if aurocs := {title: estimates for title, estimates in aurocs.items() if any(estimates)}:
        yield "auroc", _interval_plot(names, aurocs, dict.fromkeys(aurocs, 0.5))
    groups: dict[tuple[str, str], list[Arm]] = defaultdict(list)
    for arm in analysis.arms_with_confidence:
        groups[arm.endpoint, arm.decoding].append(arm)
    for arms in groups.values():
        yield from _confidence_figures(analysis, arms)


def _confidence_figures(analysis: Analysis, arms: list[Arm]) -> Iterator[tuple[str, Figure]]:
    """Yield the plots that compare the methods of one endpoint and decoding."""
    for kind, component in (("passage", "Pssg"), ("explanation", "R_Expl")):
        pairs = [each for each in analysis.contrasts[component] if each.within in arms]
        lines = [(each.without, at, True) for at, each in enumerate(pairs)]
        lines += [(each.within, at, False) for at, each in enumerate(pairs)]
        if lines:
            yield kind, _coverage_plot(analysis, lines)
    lines = [(arm, at, at >= len(COLOURS)) for at, arm in enumerate(arms)]
    yield "coverage", _coverage_plot(analysis, lines)
    if analysis.run.repeats > 1:
        pair = next((each for each in analysis.contrasts["Pssg"] if each.within in arms), None)
        yield "spread", _spread_plot(analysis, [pair.without, pair.within] if pair else arms[:2])
    for metric in analysis.tau_metrics:
        yield tau_kind(metric), _tau_plot(analysis, arms, metric)


def _interval_plot(
    names: Sequence[str],
    panels: Mapping[str, Sequence[Estimate | None]],
    marks: Mapping[str, float],
) -> Figure:
    """Draw a row for each name and a panel for each measure, with a dashed line at its mark."""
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
        axes.set_yticks(range(len(names)), [_wrap(name, 80) for name in names], color=INK)
        axes.tick_params(axis="y", length=0)
        axes.grid()
    return figure


def _coverage_plot(analysis: Analysis, lines: Sequence[tuple[Arm, int, bool]]) -> Figure:
    """Draw coverage for each question type. A line is (arm, colour number, whether dashed)."""
    figure = _figure(3.0 + 0.19 * math.ceil(len(lines) / 2))
    row = figure.subplots(1, len(SUBSETS), sharey=True)
    handles = []
    for arm, colour, dashed in lines:
        look = {"color": COLOURS[colour % len(COLOURS)], "linestyle": "--" if dashed else "-"}
        handles += row[0].plot([], [], **look)
        for axes, subset in zip(row, SUBSETS, strict=True):
            if (curve := analysis.coverage(arm, subset)) is not None:
                axes.plot(THRESHOLDS, curve, marker=".", markersize=3, linewidth=1.3, **look)
    for axes, title in zip(row, _SUBSET_TITLES, strict=True):
        axes.set(title=title, xlabel="confidence threshold", xlim=(-2, 102), ylim=(-0.03, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid()
    row[0].set_ylabel("coverage")
    labels = [_wrap(arm.name, 80) for arm, *_ in lines]
    figure.legend(handles, labels, loc="outside lower center", ncols=2)
    return figure


def _spread_plot(analysis: Analysis, arms: Sequence[Arm]) -> Figure:
    """Draw a panel for each arm, with a box for the confidences of each question's repeats."""
    rows = sorted(analysis.run.instances, key=lambda row: row.type != "WH")
    rows = rows[:: math.ceil(len(rows) / MAX_BOXES)]
    figure = _figure(0.8 + 1.7 * len(arms))
    column = figure.subplots(len(arms), 1, sharex=True, squeeze=False)[:, 0]
    for axes, arm in zip(column, arms, strict=True):
        confidences = analysis.confidences(arm)
        axes.boxplot(
            [confidences.get(row.id, []) for row in rows],
            whis=(0, 100),
            widths=0.55,
            patch_artist=True,
            manage_ticks=False,
            boxprops={"facecolor": "#d6e4f5", "edgecolor": BLUE},
            medianprops={"color": BLUE, "linewidth": 2},
            whiskerprops={"color": BLUE},
            capprops={"color": BLUE},
        )
        axes.set(title=arm.name, ylabel="confidence", ylim=(-5, 105), xlim=(0.4, len(rows) + 0.6))
        axes.grid(axis="y")
    labels = [f"{row.id[:14]} {row.type}" for row in rows]
    column[-1].set_xticks(range(1, len(rows) + 1), labels, rotation=90, fontsize=7)
    return figure


def _tau_plot(analysis: Analysis, arms: Sequence[Arm], metric: str) -> Figure:
    """Draw the lower triangle of each arm's tau matrix, against the answer and the canard."""
    rows = math.ceil(len(arms) / 3)
    figure = Figure(figsize=(WIDTH, 1.45 * rows))
    axes = figure.add_axes((0.005, 0, 0.99, 1))
    axes.set(xlim=(0, 3 * 7), ylim=(4.4 * rows, 0))
    axes.axis("off")
    for at, arm in enumerate(arms):
        left, top = at % 3 * 7, at // 3 * 4.4
        axes.text(left, top + 0.85, _wrap(arm.name, 50), fontsize=8.5, va="bottom")
        for row, label in enumerate(("coverage", "correctness")):
            axes.text(left + 1.4, top + 2 + row, label, **_LABEL, ha="right")
        for place, side in enumerate(("answer", "canard")):
            if (matrix := analysis.taus(arm, metric, side == "canard")) is not None:
                _triangle(axes, left + 1.5 + 2.5 * place, top + 1.5, side, matrix)
    return figure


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


def _wrap(name: str, width: int) -> str:
    """Break a long name after commas, as a method's notation has no spaces."""
    lines = textwrap.wrap(name.replace(",", ", "), width + 4)
    return "\n".join(lines).replace(", ", ",")
