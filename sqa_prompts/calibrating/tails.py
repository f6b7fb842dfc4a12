"""Exact chances that answers which are wrong at the rate `risk` look better than they are."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.signal import lfilter
from scipy.special import bdtr
from scipy.stats import nbinom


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
