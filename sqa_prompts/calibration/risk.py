"""Learn-then-Test: the widest cut whose error is under the risk, with all cuts tested at once.

The chance of a false promise, one less the confidence, is shared out before any label is read.
Accepting every eligible answer is tested first, and the other signals split what that leaves.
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

# Exact chances that answers which are wrong at the rate `risk` look better than they are.


def tail(wrong: ArrayLike, accepted: ArrayLike, risk: float) -> NDArray:
    """The p-value of one threshold: the chance of at most `wrong` errors."""
    return bdtr(wrong, accepted, risk)


def crossing_chance(level: float, answers: int, risk: float) -> float:
    """The chance that `tail` falls to `level` at any point, as `answers` are taken one by one.

    This bounds the chance that any threshold of a signal passes at `level` with a true error over
    `risk`, however the signal and the errors are related. See docs/results/calibration.md.
    """
    errors = np.arange(int(answers * risk) + 2)
    # The right answers that it takes to pass with each number of errors; rounding errs low.
    needed = nbinom.isf(level * (1 + 1e-9), errors + 1, risk).astype(int) + 1
    chance, entering = 0.0, np.ones(1)  # [right answers] when the latest error came
    for rights in needed[errors + needed <= answers]:
        entering = np.pad(entering, (0, rights + 1 - len(entering)))
        visits = lfilter([1], [1, risk - 1], entering)
        chance += visits[-1]
        entering = visits[:-1] * risk
    return float(chance)


# Every threshold that labelled answers can tell apart.


@dataclass(frozen=True)
class Cut:
    """Accept an eligible answer whose signal is at least the threshold."""

    signal: Signal
    threshold: float
    accepted: int
    wrong: int


@dataclass(frozen=True)
class Curve:
    """One signal's cuts, strictest first."""

    signal: Signal
    thresholds: NDArray  # [cuts]
    accepted: NDArray  # [cuts]
    wrong: NDArray  # [cuts]

    def cut(self, at: int) -> Cut:
        counts = int(self.accepted[at]), int(self.wrong[at])
        return Cut(self.signal, float(self.thresholds[at]), *counts)

    def with_more_right(self, answers: int) -> "Curve":
        return replace(self, accepted=self.accepted + answers)

    def scaled(self, factor: float) -> "Curve":
        accepted, wrong = np.round(self.accepted * factor), np.round(self.wrong * factor)
        return replace(self, accepted=accepted.astype(int), wrong=wrong.astype(int))


def curves(labelled: Sequence[tuple[Signals, bool]], signals: Sequence[Signal]) -> list[Curve]:
    """The verdict's curve comes first. Its one cut holds every eligible answer."""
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


MOST_PROJECTED = 20_000  # answers
_RISKS = np.arange(1, 1000) / 1000


def choose_cut(curves: Sequence[Curve], risk: float, confidence: float) -> Cut | None:
    verdict, *others = curves
    answers = int(verdict.accepted[0])
    allowed, left = _allowance(answers, risk, 1 - confidence, alone=not others)
    if verdict.wrong[0] <= allowed:
        return verdict.cut(0)
    passed = [
        curve.cut(at)
        for curve in others
        for at in _passing(curve, answers, risk, left / len(others))[-1:]
    ]
    return max(passed, key=lambda cut: (cut.accepted, -cut.wrong), default=None)


def lowest_risk(curves: Sequence[Curve], confidence: float) -> float | None:
    """The lowest risk, in tenths of a percent, for which some cut passes."""
    wrong = np.concatenate([curve.wrong for curve in curves])
    accepted = np.concatenate([curve.accepted for curve in curves])
    # No cut passes where it would fail as the only one.
    start = bisect_left(
        _RISKS, True, key=lambda r: tail(wrong, accepted, r).min() <= 1 - confidence
    )
    return next((float(r) for r in _RISKS[start:] if choose_cut(curves, r, confidence)), None)


def more_answers(curves: Sequence[Curve], risk: float, confidence: float) -> int | None:
    """How many more answers it takes if each is right, and as sure as the surest so far."""
    return _fewest(
        lambda more: choose_cut([each.with_more_right(more) for each in curves], risk, confidence)
    )


def growth(curves: Sequence[Curve], risk: float, confidence: float) -> float | None:
    """How many times as many labels it takes, if the new ones go like these."""
    if not (answers := int(curves[0].accepted[0])):
        return None
    more = _fewest(
        lambda more: choose_cut([c.scaled(1 + more / answers) for c in curves], risk, confidence)
    )
    return None if more is None else 1 + more / answers


def _allowance(answers: int, risk: float, chance: float, alone: bool) -> tuple[int, float]:
    """The errors that all eligible answers may hold, and the chance that is left after that test.

    It gets up to half, or whatever a flawless set needs, so 59 right answers do promise 5%.
    """
    tails = tail(np.arange(answers), answers, risk)
    level = chance if alone else max(chance / 2, min(chance, (1 - risk) ** answers * (1 + 1e-9)))
    allowed = int(np.count_nonzero(tails <= level)) - 1
    return allowed, chance - (float(tails[allowed]) if allowed >= 0 else 0)


def _passing(curve: Curve, answers: int, risk: float, share: float) -> NDArray:
    """The places of the cuts that pass."""
    tails = tail(curve.wrong, curve.accepted, risk)

    def is_too_high(level: float) -> bool:
        return level * answers > share and crossing_chance(level, answers, risk) > share

    levels = np.unique(tails[tails <= share])
    if not len(levels) or is_too_high(levels[0]):
        return np.empty(0, dtype=int)
    return np.flatnonzero(tails <= levels[bisect_left(levels, True, 1, key=is_too_high) - 1])


def _fewest(passes: Callable[[int], Cut | None]) -> int | None:
    """By doubling and halving: exact up to 256, and within 2% beyond."""
    high = 1
    while not passes(high):
        if high == MOST_PROJECTED:
            return None
        high = min(2 * high, MOST_PROJECTED)
    counts = [*range(high // 2, high, 1 if high <= 256 else high // 128), high]
    return counts[bisect_left(counts, True, key=lambda more: bool(passes(more)))]
