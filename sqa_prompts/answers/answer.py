"""What `sqa ask` gives for a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sqa_prompts.endpoints import Status


@dataclass(frozen=True, kw_only=True)
class Answer:
    """`dataclasses.asdict` gives the line that `sqa ask --json` prints."""

    id: str | None
    question: str
    answer: str | None = None  # None unless `status` is ok
    confidence: float | None = None
    explanation: str | None = None
    abstained: bool = False
    extra: Mapping[str, str | float | None] = field(default_factory=dict)

    # Nothing reads a provision's force yet, so these claim nothing.
    force: str | None = None
    verdict: str | None = None
    findings: Sequence[Mapping[str, Any]] = ()
    citations: Sequence[Mapping[str, Any]] = ()
    route: Literal["plain", "guarded", "retried", "quoted"] = "plain"

    status: Status
    error: str | None
    notes: Sequence[str]
    method: str
    model: str
    store: str | None  # set only if the engine was given it and ran
    response: str  # as the model wrote it
