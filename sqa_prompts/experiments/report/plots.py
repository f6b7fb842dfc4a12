"""The kinds of plot. They know numbers and labels, and nothing of runs."""

import base64
import io
import math
import re
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from rcd_io.files import atomic_file
from sqa_prompts.experiments import Summary
from sqa_prompts.experiments.metrics import HARM
from sqa_prompts.experiments.report.analysis import SIGNALS, SUBSETS, Analysis, number
from sqa_prompts.experiments.results import Arm
from sqa_prompts.experiments.statistics import THRESHOLDS, Estimate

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


# Which plots a run gets, and their files.

MOST_BOXES = 64
_OURS = re.compile(r"(scores|passage|spread|explanation|coverage|taus|auroc)(-\w+)*\.(svg|png)")
_PANELS = ("All questions", "WH questions", "Yes/no (B) questions")


def write_figures(analysis: Analysis, summary: Summary, folder: Path) -> dict[str, list[str]]:
    """Save each figure as SVG and PNG. Returns, for each kind, its SVGs as data addresses."""
    inline: dict[str, list[str]] = defaultdict(list)
    written = set()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG has the browser's fonts
        for kind, figure in _figures(analysis, summary):
            name = f"{kind}-{len(inline[kind]) + 1}" if inline[kind] else kind
            svg = save_figure(figure, folder, name)
            inline[kind].append(f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}")
            written.add(name)
    for path in folder.glob("*"):
        if _OURS.fullmatch(path.name) and path.stem not in written:
            path.unlink()
    return inline


def save_figure(figure: Figure, folder: Path, name: str) -> bytes:
    """As SVG and PNG. Returns the SVG."""
    svg = _save(figure, folder / f"{name}.svg", metadata={"Date": None, "Creator": None})
    figure.set_layout_engine(None)  # laying out again would double the time
    _save(figure, folder / f"{name}.png", dpi=130, metadata={"Software": None})
    return svg


def _save(figure: Figure, path: Path, **options: object) -> bytes:
    figure.savefig(drawn := io.BytesIO(), format=path.suffix[1:], **options)  # type: ignore[arg-type]
    with atomic_file(path) as file:
        file.write(drawn.getvalue())
    return drawn.getvalue()


def _figures(analysis: Analysis, summary: Summary) -> Iterator[tuple[str, Figure]]:
    if summary.ranking:
        yield "scores", _scores(analysis, summary)
    names = [arm.name for arm in analysis.run.arms]
    aurocs = {
        f"AUROC, {signal}": [getattr(analysis.trust.get((n, signal)), "auroc", None) for n in names]
        for signal in SIGNALS
    }
    if aurocs := {title: found for title, found in aurocs.items() if any(found)}:
        yield "auroc", interval_plot(_fit(names), aurocs, dict.fromkeys(aurocs, 0.5))
    settings: dict[tuple[str, str], list[Arm]] = defaultdict(list)
    for arm in analysis.confident:
        settings[arm.endpoint, arm.decoding].append(arm)
    for arms in settings.values():
        yield from _confidence_figures(analysis, arms)


def _scores(analysis: Analysis, summary: Summary) -> Figure:
    names = [each.name for each in summary.ranking]
    shown = [name for name in analysis.metrics if name != HARM]
    panels = {name: [summary.arms[arm].scores[name] for arm in names] for name in shown[:4]}
    copied = {name: score.value for name, score in summary.baseline.scores.items() if score}
    return interval_plot(_fit(names), panels, copied)


def _confidence_figures(analysis: Analysis, arms: list[Arm]) -> Iterator[tuple[str, Figure]]:
    """For the methods of one endpoint and decoding."""
    for kind, component in (("passage", "Pssg"), ("explanation", "R_Expl")):
        pairs = [each for each in analysis.contrasts[component] if each.within in arms]
        lines = [(each.without, at, True) for at, each in enumerate(pairs)]
        if lines := lines + [(each.within, at, False) for at, each in enumerate(pairs)]:
            yield kind, _coverage(analysis, lines)
    lines = [(arm, at, at >= len(COLOURS)) for at, arm in enumerate(arms)]
    yield "coverage", _coverage(analysis, lines)
    if analysis.run.repeats > 1:
        pair = next((each for each in analysis.contrasts["Pssg"] if each.within in arms), None)
        yield "spread", _spread(analysis, [pair.without, pair.within] if pair else arms[:2])
    for metric in analysis.tau_metrics:
        matrices: dict[str, dict] = defaultdict(dict)
        for arm, side in product(arms, ("answer", "canard")):
            matrices[_wrap(arm.name, 50)][side] = analysis.taus(arm, metric, side == "canard")
        yield tau_kind(metric), tau_plot(matrices)


def tau_kind(metric: str) -> str:
    return "taus-" + re.sub(r"\W", "_", metric)


def _coverage(analysis: Analysis, lines: list[tuple[Arm, int, bool]]) -> Figure:
    curves = [
        (_wrap(arm.name, 80), [analysis.coverage(arm, subset) for subset in SUBSETS], *look)
        for arm, *look in lines
    ]
    return coverage_plot(_PANELS, curves)  # type: ignore[arg-type]


def _spread(analysis: Analysis, arms: Sequence[Arm]) -> Figure:
    instances = sorted(analysis.run.instances, key=lambda each: each.type != "WH")
    instances = instances[:: -(-len(instances) // MOST_BOXES)]
    samples = {arm.name: analysis.confidences(arm) for arm in arms}
    boxes = {
        name: [found.get(each.id, []) for each in instances] for name, found in samples.items()
    }
    return spread_plot([f"{each.id[:14]} {each.type}" for each in instances], boxes)


def _fit(names: list[str]) -> list[str]:
    return [_wrap(name, 80) for name in names]


def _wrap(name: str, width: int) -> str:
    """Notation has no spaces, so it breaks after commas."""
    lines = textwrap.wrap(name.replace(",", ", "), width + 4)
    return "\n".join(lines).replace(", ", ",")
