"""What `sqa ask` gives for a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from sqa_prompts.checks import Finding, Verdict
from sqa_prompts.endpoints import Status
from sqa_prompts.forces import Force
from sqa_prompts.guard.starts import Decision
from sqa_prompts.questions import Citation

if TYPE_CHECKING:
    from sqa_prompts.documents import Unread

Route = Literal["plain", "guarded", "retried", "quoted"]


@dataclass(frozen=True)
class Place:
    document: str
    section: str | None
    page: int | None


@dataclass(frozen=True)
class Rejected:
    """An answer of the model's that the check did not pass."""

    answer: str
    verdict: Verdict
    findings: Sequence[Finding]


@dataclass(frozen=True, kw_only=True)
class Answer:
    """`dataclasses.asdict` gives the line that `sqa ask --json` prints."""

    id: str | None
    question: str
    answer: str | None = None  # None unless `status` is ok
    decision: Decision | None = None  # the literal answer to a yes/no question, if one is given
    depends_on: str | None = None  # a sentence, where the decision is "depends"
    confidence: float | None = None  # that a Yes or No is right, in percent
    logprob_confidence: float | None = None  # of the wording, where a calibration asks for it
    explanation: str | None = None
    abstained: bool = False
    warning: bool = False  # `answer` is the model's own refusal, or its warning against the rule
    extra: Mapping[str, str | float | None] = field(default_factory=dict)

    force: Force | None = None  # the governing provision's
    verdict: Verdict | None = None  # None where there was nothing to check
    findings: Sequence[Finding] = ()
    route: Route = "plain"
    rejected: Sequence[Rejected] = ()
    accepted: bool | None = None  # by a calibration, if one was given

    citations: Sequence[Citation] = ()
    related: Sequence[Place] = ()  # the other passages that the search found
    unread: Sequence["Unread"] = ()  # files and pages that were not searched, and why

    status: Status = "ok"
    error: str | None = None
    notes: Sequence[str] = ()
    method: str
    model: str
    calls: int = 0  # how often the model was asked to word the answer
    store: str | None = None  # set only if the engine was given it and ran
    response: str = ""  # the last, as the model wrote it
