"""What is known of an answer before anyone has judged it."""

from dataclasses import dataclass
from typing import Literal, get_args

Signal = Literal["verdict", "confidence", "logprobs", "retrieval"]
SIGNALS: tuple[Signal, ...] = get_args(Signal)


@dataclass(frozen=True)
class Signals:
    """Only a first answer has a verdict: not an abstention, a warning, a retry or a fallback."""

    confidence: float | None = None
    logprob_confidence: float | None = None
    verdict: str | None = None
    findings: int = 0
    retrieval: float | None = None

    @property
    def eligible(self) -> bool:
        """Whether it passed the check. No other answer can be accepted."""
        return self.verdict == "kept" and not self.findings

    def value(self, signal: Signal) -> float | None:
        """Higher is safer."""
        return {
            "verdict": 1.0,
            "confidence": self.confidence,
            "logprobs": self.logprob_confidence,
            "retrieval": self.retrieval,
        }[signal]

    def reach(self, signal: Signal, threshold: float) -> bool:
        return self.eligible and (value := self.value(signal)) is not None and value >= threshold
