"""Plot each arm's throughput as a share of vLLM's own, for the first size of store in a run.

python -m benchmarks.throughput.plot RESULTS.json OUT.png
"""

import json
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from .report import speeds
from .rounds import Load

_ARMS = {
    "structured": ("vLLM's structured output", "#b8c2cc"),
    "guarded": ("guarded", "#7fb3dc"),
    "shaped many": ("shaped", "#1f6fb2"),
    "both many": ("shaped and guarded", "#0b3558"),
    "baseline many": ("the straightforward design", "#d9822b"),
}


def draw(results: Path, out: Path) -> None:
    keys, part = next(iter(json.loads(results.read_text())["parts"].items()))
    figure = Figure(figsize=(2 * len(part["rounds"]) + 3, 3.3), layout="constrained")
    axes = figure.subplots()
    for number, (arm, (label, colour)) in enumerate(_ARMS.items()):
        places, shares = [], []
        for place, rounds in enumerate(part["rounds"].values()):
            if runs := [each for each in rounds if arm in each]:
                places.append(place + (number - 2) * 0.17)
                shares.append(100 * np.median(speeds(runs, arm) / speeds(runs, "alone")))
        bars = axes.bar(places, shares, 0.16, label=label, color=colour)
        axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
    loads = map(Load.parse, part["rounds"])
    names = [f"batch {n}{', steady' * steady}\n{size}-token prompts" for n, size, steady in loads]
    axes.set_xticks(range(len(names)), names)
    axes.tick_params(bottom=False)
    axes.set(ylabel="% of vLLM's own tokens a second", ylim=(0, 110))
    axes.set_title(f"{part['machine']}, {int(keys):,} keys", loc="left", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(_ARMS), frameon=False)
    figure.savefig(out, dpi=110)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw(*map(Path, sys.argv[1:]))
