"""Whether a calibration keeps its promise: in simulation, and from rulebook:dev to rulebook:test.

    python benchmarks/calibration.py simulation [--trials N]
    python benchmarks/calibration.py rulebook [--out DIR] [--model NAME] [--base-url URL]

Each prints its tables of docs/results/experiments.md, and exits 1 if the promise is broken.
The second resumes if stopped.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from sqa_prompts import Run, preset_experiment, run_experiment
from sqa_prompts.answers.acceptance import SIGNALS, Signals
from sqa_prompts.calibration import calibrate
from sqa_prompts.calibration.labels import answer_key, first_replies, prefill, signals_of
from sqa_prompts.calibration.risk import Curve, Cut, choose_cut, curves, lowest_risk, p_value
from sqa_prompts.datasets.sheets import write_sheet
from sqa_prompts.experiments.correctness import grade
from sqa_prompts.experiments.overlap import english

RISK, CONFIDENCE = 0.05, 0.95
POPULATION = 20_000
NO_SHEETS = shutil.ignore_patterns("labels*")

# An answer's chance of being wrong, from its logprob signal on a scale of 0 to 1.
WORLDS: dict[str, Callable[[NDArray], NDArray]] = {
    "no signal helps, 5.1% wrong": lambda sure: np.full_like(sure, 0.051),
    "the surest are often wrong": lambda sure: np.where(sure > 0.9, 0.15, 0.5 * (1 - sure) ** 5),
    "one signal helps, 15% wrong": lambda sure: 0.003 + 0.735 * (1 - sure) ** 4,
    "no signal helps, 1% wrong": lambda sure: np.full_like(sure, 0.01),
}


@dataclass
class World:
    """A population with known error rates, so that the true risk of a cut is known too."""

    signals: list[Signals]
    wrong: NDArray  # [population]

    @classmethod
    def named(cls, name: str) -> "World":
        sure, stated, found, kept, flawed = np.random.default_rng(0).random((5, POPULATION))
        eligible = (kept < 0.9) & (flawed >= 0.05)
        columns = (eligible, 10 * np.round(10 * stated), 100 * sure, found)
        signals = [Signals(*each) for each in zip(*(c.tolist() for c in columns), strict=True)]
        return cls(signals, np.where(kept < 0.9, WORLDS[name](sure), 0.9))

    @cached_property
    def _values(self) -> dict[str, NDArray]:
        return {
            name: np.array([s.value(name) if s.eligible else -1 for s in self.signals])
            for name in SIGNALS
        }

    def draw(self, labels: int, random: np.random.Generator) -> list[Curve]:
        rows = random.integers(POPULATION, size=labels)
        right = random.random(labels) >= self.wrong[rows]
        return curves([(self.signals[at], ok) for at, ok in zip(rows, right, strict=True)], SIGNALS)

    def truth(self, cut: Cut | None) -> tuple[float, float]:
        """Return the cut's true risk and coverage."""
        if cut is None:
            return 0, 0
        accepted = self._values[cut.signal] >= cut.threshold
        return self.wrong[accepted].mean(), accepted.mean()


def widest(found: Sequence[Curve], passes: Callable[[Curve], NDArray]) -> Cut | None:
    cuts = [curve.cut(at) for curve in found for at in np.flatnonzero(passes(curve))[-1:]]
    return max(cuts, key=lambda cut: cut.accepted, default=None)


def on_a_grid(curve: Curve) -> NDArray:
    """Return a mask of twenty thresholds for each signal, which makes 61 tests in all."""
    scale = 100 if curve.signal in ("confidence", "logprobs") else 1
    steps = np.floor(curve.thresholds * 20 / scale)
    return np.append(steps[1:] != steps[:-1], True)


RULES: dict[str, Callable[[Sequence[Curve]], Cut | None]] = {
    "sqa calibrate": lambda found: choose_cut(found, RISK, CONFIDENCE),
    "Bonferroni on a grid": lambda found: widest(
        found,
        lambda c: on_a_grid(c) & (p_value(c.wrong, c.accepted, RISK) <= (1 - CONFIDENCE) / 61),
    ),
    "binomial test, uncorrected": lambda found: widest(
        found, lambda c: p_value(c.wrong, c.accepted, RISK) <= 1 - CONFIDENCE
    ),
    "observed error": lambda found: widest(found, lambda c: c.wrong <= RISK * c.accepted),
}


def simulate(world: World, labels: int, trials: int) -> dict[str, tuple[float, float]]:
    """Return the share of broken promises and the mean coverage of each rule."""
    random = np.random.default_rng(labels)
    draws = (world.draw(labels, random) for _ in range(trials))
    truths = np.array([[world.truth(rule(found)) for rule in RULES.values()] for found in draws])
    broken, coverage = (truths[..., 0] > RISK).mean(axis=0), truths[..., 1].mean(axis=0)
    return dict(zip(RULES, zip(broken, coverage, strict=True), strict=True))


def simulate_lowest(world: World, labels: int, trials: int) -> float:
    """Return the share of broken promises at the lowest risk that the labels allow."""
    random, broken = np.random.default_rng(labels), 0
    for _ in range(trials):
        risk = lowest_risk(found := world.draw(labels, random), CONFIDENCE)
        broken += world.truth(choose_cut(found, risk, CONFIDENCE))[0] > risk
    return broken / trials


def table(header: Sequence[str], rows: list[list[object]]) -> None:
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    print(*(f"| {' | '.join(map(str, row))} |" for row in rows), "", sep="\n")


def fewest_right(answers: int, signals: int) -> int:
    """Return how many of `answers` must be right and confident, if the rest are wrong."""
    sure, unsure = (Signals(True, value, value, value) for value in (1, 0))
    for right in range(answers + 1):
        labelled = [(sure, True)] * right + [(unsure, False)] * (answers - right)
        if choose_cut(curves(labelled, SIGNALS[: signals + 1]), RISK, CONFIDENCE):
            break
    return right


def simulation(trials: int) -> bool:
    fewest = [[n, *(fewest_right(n, k) for k in (1, 2, 3))] for n in (100, 300, 1000)]
    table(["answers that pass the check", "one signal", "two signals", "three signals"], fewest)
    rows, worst, worst_lowest = [], 0.0, 0.0
    for name in WORLDS:
        world = World.named(name)
        for labels in (100, 300, 1000):
            found = simulate(world, labels, trials)
            worst = max(worst, found["sqa calibrate"][0])
            rows.append([name, labels, *(f"{b:.1%} / {c:.0%}" for b, c in found.values())])
        worst_lowest = max(worst_lowest, simulate_lowest(world, 100, trials // 2))
    table(["answers", "labels", *RULES], rows)
    print(f"At the lowest risk that 100 labels allow, at most {worst_lowest:.1%} were broken.")
    return binomtest(round(worst * trials), trials, 1 - CONFIDENCE, "greater").pvalue > 0.01


LABELS = {
    "keywords and opening": lambda row, result: grade(result.stated, row).right,
    "those and the keyword metric": lambda row, result: prefill(row, result, english()).right,
}


def rulebook(out: Path, endpoint: dict[str, str]) -> bool:
    runs = {
        half: run_experiment(
            preset_experiment(f"rulebook:{half}", "ask", endpoints={"default": endpoint}),
            out / half,
        )
        for half in ("dev", "test")
    }
    rows, kept = [], True
    for name, is_right in LABELS.items():
        test = [
            (signals_of(row, result), result.answer is not None and is_right(row, result))
            for row, result in first_replies(runs["test"], runs["test"].arms[0])
        ]
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(out / "dev", Path(scratch, "dev"), ignore=NO_SHEETS)
            write_labels(runs["dev"], is_right, folder)
            first = calibrate(folder, risk=RISK)
            risks = sorted({first.lowest_risk or RISK, 0.1, 0.2} - {RISK})
            for made in (first, *(calibrate(folder, risk=risk) for risk in risks)):
                right = [ok for signals, ok in test if signals.reach(made.signal, made.threshold)]
                wrong = right.count(False)
                kept &= wrong <= made.risk * len(right)
                rule = f"{made.signal} ≥ {made.threshold:.3g}" if made.signal else "none"
                if made.signal == "verdict":
                    rule = made.signal
                on_dev = counted(made.wrong, made.accepted)
                on_test = counted(wrong, len(right)), f"{len(right) / len(test):.0%}"
                rows.append([name, f"{made.risk:.1%}", rule, on_dev, *on_test])
        print(
            f"{name}: the lowest risk is {first.lowest_risk}; {first.eligible} of dev's answers "
            f"pass the check; {RISK:.0%} takes at least "
            f"{first.more_answers} more; on test, {sum(not ok for _, ok in test)} of all are wrong"
        )
    table(["labels", "risk", "signal", "wrong on dev", "wrong on test", "coverage on test"], rows)
    return kept


def write_labels(run: Run, is_right: Callable, folder: Path) -> None:
    rows = [
        {"answer": result.answer, "correct": is_right(row, result), "key": answer_key(row, result)}
        for row, result in first_replies(run, run.arms[0])
        if result.answer is not None
    ]
    write_sheet(rows, folder / "labels.jsonl", ())


def counted(wrong: int, accepted: int) -> str:
    return f"{wrong} of {accepted} ({wrong / accepted:.1%})" if accepted else "–"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=["simulation", "rulebook"])
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--out", type=Path, default=Path("runs/calibration"))
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    given = parser.parse_args()
    if given.part == "simulation":
        sys.exit(not simulation(given.trials))
    sys.exit(not rulebook(given.out, {"model": given.model, "base_url": given.base_url}))


if __name__ == "__main__":
    main()
