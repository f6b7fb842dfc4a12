"""What `sqa ask` gives for a question."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from rcd_io.errors import InputError
from sqa_prompts.answers.openings import Decision
from sqa_prompts.checks import Finding, Verdict
from sqa_prompts.checks.checking import require_checkable
from sqa_prompts.documents.citations import Citation
from sqa_prompts.endpoints import Reply, Request, Status
from sqa_prompts.forces import Force, Lexicon
from sqa_prompts.forces.force import Passages, texts_of
from sqa_prompts.prompts import Library, Message, Method, render

if TYPE_CHECKING:
    from sqa_prompts.documents import Unread
    from sqa_prompts.search import Index


# A question as it is put.


@dataclass(frozen=True)
class Question:
    question: str
    passages: Passages = ()
    id: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "passages", texts_of(self.passages))

    @property
    def texts(self) -> tuple[str, ...]:
        return texts_of(self.passages)


def prompt_for(question: Question, method: Method) -> list[Message]:
    """An error names the question, if it is one of many."""
    try:
        require_checkable(texts_of(question.passages) if "Pssg" in method else ())
        return render(method, question.question, question.passages)
    except InputError as error:
        if question.id is None:
            raise
        raise InputError(f"question {question.id} ({question.question[:60]!r}): {error}") from None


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


# The methods that can answer a question.

DEFAULT_METHOD = "M((Pssg),(R_Ans))"


def answering_method(method: Method | str | None, library: Library | None = None) -> Method:
    if not isinstance(method, Method):
        method = Method.parse(DEFAULT_METHOD if method is None else method, library=library)
    if "AnAw" in method or "R_Ans" not in method:
        raise InputError(f"{method} does not answer a question; use R_Ans, without AnAw")
    return method


# The settings that all the questions of one call share.


@dataclass(frozen=True, kw_only=True)
class Procedure:
    complete: Callable[[Request], Reply]  # every call to the model goes through this
    model: str
    method: Method
    settings: Request  # of the call that words the answer, but for its messages and guard
    lexicon: Lexicon
    enforce: bool  # an answer that fails the check is not given
    steer: bool  # and the endpoint can guard its decoding
    meaning: bool | str = True  # as for `check`
    index: "Index | None" = None
    within: Sequence[str] = ()
    on_rule: Callable[[Answer], None] | None = None  # called once the provisions are chosen
