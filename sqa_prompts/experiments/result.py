"""One reply, read and scored: a line of results.jsonl."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from sqa_prompts.datasets import Instance

Status = Literal["ok", "unparsed", "cut_off", "filtered", "too_long", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass(slots=True)
class Result:
    """Only an `ok` reply has an answer and scores.

    A metric that does not apply to the instance is absent from `scores`. None there means that it
    applies and could not be had, as when a judge's reply cannot be read.
    """

    id: str
    arm: str
    endpoint: str = ""
    method: str = ""
    decoding: str = ""
    repeat: int = 1
    status: Status = "ok"
    answer: str | None = None
    abstained: bool = False
    confidence: float | None = None
    logprob_confidence: float | None = None
    explanation: str | None = None
    force: str | None = None  # this and the next two come with the check metric
    verdict: str | None = None
    findings: list[dict[str, Any]] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)
    canard_scores: dict[str, float | None] = field(default_factory=dict)
    judge_status: Status | None = None
    response: str = ""
    error: str | None = None
    call: str | None = None  # its key in the journal; of several, the last
    # The rest is set where the run answers as `ask` does.
    delivered: dict[str, Any] | None = None  # what `sqa ask --json` prints
    eligible: bool | None = None  # whether a calibration could accept it
    passages: list[str] = field(default_factory=list)  # those that it cites from an index

    def rests_on(self, instance: Instance) -> Instance:
        """Return the row with the passages that this answer was given from."""
        return replace(instance, passages=tuple(self.passages)) if self.passages else instance

    @property
    def stated(self) -> str:
        """The answer, or "" for an abstention: "I cannot answer that" states no rule's force."""
        return "" if self.abstained else self.answer or ""
