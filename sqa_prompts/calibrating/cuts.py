"""Every threshold that labelled answers can tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sqa_prompts.calibration.signals import Signal, Signals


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
