"""Learn-then-Test: find the cut that accepts the most answers with an error below the risk.

A cut is a signal with a threshold. The allowed chance of a false promise, 1 - confidence, is
divided among the tests before any label is read. Accepting every eligible answer is tested first,
and the other signals share what is left. docs/calibration.md gives the argument.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.signal import lfilter
from scipy.special import bdtr
from scipy.stats import nbinom

from sqa_prompts.answers.acceptance import Signal, Signals

_MAX_PROJECTED = 20_000  # further answers that are considered
_RISKS = np.arange(1, 1000) / 1000


@dataclass(frozen=True)
class Cut:
    """Accept an eligible answer whose signal is at least the threshold."""

    signal: Signal
    threshold: float
    accepted: int
    wrong: int


@dataclass(frozen=True)
class Curve:
    """All the cuts of one signal that differ on the labelled answers, the strictest first."""

    signal: Signal
    thresholds: NDArray  # [cuts]
    accepted: NDArray  # [cuts]
    wrong: NDArray  # [cuts]

    def cut(self, at: int) -> Cut:
        counts = int(self.accepted[at]), int(self.wrong[at])
        return Cut(self.signal, float(self.thresholds[at]), *counts)


def curves(labelled: Sequence[tuple[Signals, bool]], signals: Sequence[Signal]) -> list[Curve]:
    """Return each signal's curve. The verdict's is first; its one cut accepts all eligible ones."""
    eligible = [pair for pair in labelled if pair[0].eligible]
    wrong = np.array([not correct for _, correct in eligible], dtype=int)
    found = []
    for signal in dict.fromkeys(("verdict", *signals)):
        values = np.array([each.value(signal) for each, _ in eligible], dtype=float)
        distinct = np.unique(values[~np.isnan(values)])[::-1]
        thresholds = np.ones(1) if signal == "verdict" else distinct
        order = np.argsort(-values)  # answers without the signal come last
        accepted = np.searchsorted(-values[order], -thresholds, side="right")
        errors = np.concatenate([[0], wrong[order].cumsum()])
        found.append(Curve(signal, thresholds, accepted, errors[accepted]))
    return found


def choose_cut(curves: Sequence[Curve], risk: float, confidence: float) -> Cut | None:
    """Return the cut that passes the test and accepts the most answers, if any passes."""
    verdict, *others = curves
    answers, delta = int(verdict.accepted[0]), 1 - confidence
    # The verdict's test gets half of delta, or more if a set without errors needs more. So 59
    # right answers promise 5%, however many signals there are.
    without_errors = (1 - risk) ** answers * (1 + 1e-9)
    level = max(delta / 2, min(delta, without_errors)) if others else delta
    tails = p_value(np.arange(answers), answers, risk)
    allowed = int(np.count_nonzero(tails <= level)) - 1  # errors
    if verdict.wrong[0] <= allowed:
        return verdict.cut(0)
    left = delta - (float(tails[allowed]) if allowed >= 0 else 0)
    cuts = (_widest_passing(curve, answers, risk, left / len(others)) for curve in others)
    return max(filter(None, cuts), key=lambda cut: (cut.accepted, -cut.wrong), default=None)


def _widest_passing(curve: Curve, answers: int, risk: float, delta: float) -> Cut | None:
    """Test all cuts at the highest level at which any false pass has a chance within `delta`."""
    tails = p_value(curve.wrong, curve.accepted, risk)

    def is_too_high(level: float) -> bool:
        return level * answers > delta and crossing_chance(level, answers, risk) > delta

    levels = np.unique(tails[tails <= delta])
    if not len(levels) or is_too_high(levels[0]):
        return None
    level = levels[bisect_left(levels, True, 1, key=is_too_high) - 1]
    return curve.cut(np.flatnonzero(tails <= level)[-1])


def p_value(wrong: ArrayLike, accepted: ArrayLike, risk: float) -> NDArray:
    """Return the chance of at most `wrong` errors, if each answer is wrong with chance `risk`."""
    return bdtr(wrong, accepted, risk)


def crossing_chance(level: float, answers: int, risk: float) -> float:
    """Return the chance that the p-value ever falls to `level`, as answers are added one by one.

    This bounds the chance that any threshold of a signal passes at `level` although its true error
    is above `risk`, however the signal and the errors are related.
    """
    errors = np.arange(int(answers * risk) + 2)
    # The right answers that are needed to pass with each number of errors, rounded down in doubt.
    needed = nbinom.isf(level * (1 + 1e-9), errors + 1, risk).astype(int) + 1
    chance, entering = 0.0, np.ones(1)  # [right answers so far] at the latest error
    for rights in needed[errors + needed <= answers]:
        entering = np.pad(entering, (0, rights + 1 - len(entering)))
        visits = lfilter([1], [1, risk - 1], entering)
        chance += visits[-1]
        entering = visits[:-1] * risk
    return float(chance)


# What to tell the user when no cut passes.


def lowest_risk(curves: Sequence[Curve], confidence: float) -> float | None:
    """Return the lowest risk, in steps of 0.1%, for which some cut passes."""
    wrong = np.concatenate([curve.wrong for curve in curves])
    accepted = np.concatenate([curve.accepted for curve in curves])
    # Skip the risks at which every cut would fail even if it were the only one tested.
    start = bisect_left(
        _RISKS, True, key=lambda risk: p_value(wrong, accepted, risk).min() <= 1 - confidence
    )
    return next((float(r) for r in _RISKS[start:] if choose_cut(curves, r, confidence)), None)


def more_answers(curves: Sequence[Curve], risk: float, confidence: float) -> int | None:
    """Return how many more answers are needed, if all are right and have the highest signals."""

    def passes(more: int) -> bool:
        added = [replace(curve, accepted=curve.accepted + more) for curve in curves]
        return choose_cut(added, risk, confidence) is not None

    return _fewest(passes)


def growth(curves: Sequence[Curve], risk: float, confidence: float) -> float | None:
    """Return how many times as many labels are needed, if the new ones are like these."""
    if not (answers := int(curves[0].accepted[0])):
        return None

    def passes(more: int) -> bool:
        def scale(counts: NDArray) -> NDArray:
            return np.round(counts * (1 + more / answers)).astype(int)

        scaled = [replace(c, accepted=scale(c.accepted), wrong=scale(c.wrong)) for c in curves]
        return choose_cut(scaled, risk, confidence) is not None

    more = _fewest(passes)
    return None if more is None else 1 + more / answers


def _fewest(passes: Callable[[int], bool]) -> int | None:
    """Return the lowest count that passes: exact up to 256, and within 2% above that."""
    high = 1
    while not passes(high):
        if high == _MAX_PROJECTED:
            return None
        high = min(2 * high, _MAX_PROJECTED)
    counts = [*range(high // 2, high, 1 if high <= 256 else high // 128), high]
    return counts[bisect_left(counts, True, key=passes)]
