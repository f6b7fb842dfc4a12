"""The data of `sqa ask`: a question, the settings that it is answered with, and the answer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from rcd_io.errors import InputError
from sqa_prompts.answers.openings import Decision
from sqa_prompts.checks import Finding, Verdict
from sqa_prompts.checks.checking import require_checkable
from sqa_prompts.documents import Unread
from sqa_prompts.documents.citations import Candidate, Citation
from sqa_prompts.endpoints import Reply, Request, Status
from sqa_prompts.forces import Force, Lexicon
from sqa_prompts.forces.force import Passages, texts_of
from sqa_prompts.prompts import Library, Message, Method, render

if TYPE_CHECKING:
    from sqa_prompts.search import Index


DEFAULT_METHOD = "M((Pssg),(R_Ans))"

Route = Literal["plain", "guarded", "retried", "quoted", "approved"]  # the last only in `sqa serve`


@dataclass(frozen=True)
class Precedent:
    """A question with the answer that the rules' owner gave to it."""

    question: str
    answer: str
    decision: Decision | None
    citations: tuple[Citation, ...]  # the provisions that it rests on; there may be none


@dataclass(frozen=True)
class Question:
    """A question, with its passages if it is not to be looked up in an index."""

    question: str
    passages: Passages = ()
    id: str | None = None
    asker: str = ""  # sentences about who asks. The model reads them, and the search does not

    def __post_init__(self) -> None:
        object.__setattr__(self, "passages", texts_of(self.passages))
        if any(re.search("[\ud800-\udfff]", text) for text in (self.question, *self.texts)):
            raise InputError(f"{self.question[:60]!a} or its passages hold a broken character")

    @property
    def texts(self) -> tuple[str, ...]:
        return texts_of(self.passages)


def prompt_for(question: Question, method: Method) -> list[Message]:
    """Return the prompt that words the answer. An error names the question by its id."""
    try:
        require_checkable(texts_of(question.passages) if "Pssg" in method else ())
        return render(method, question.question, question.passages)
    except InputError as error:
        if question.id is None:
            raise
        raise InputError(f"question {question.id} ({question.question[:60]!r}): {error}") from None


@dataclass(frozen=True)
class Place:
    """Where a provision is in the documents."""

    document: str
    section: str | None
    page: int | None


@dataclass(frozen=True)
class Rejected:
    """An answer that the model wrote and the check rejected."""

    answer: str
    verdict: Verdict
    findings: Sequence[Finding]


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The result for one question. `dataclasses.asdict` gives the line of `sqa ask --json`."""

    id: str | None
    question: str
    answer: str | None = None  # None unless `status` is ok
    decision: Decision | None = None  # the literal answer to a yes/no question, if one is given
    depends_on: str | None = None  # a sentence, where the decision is "depends"
    confidence: float | None = None  # the probability that a Yes or No is right, in percent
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
    unread: Sequence[Unread] = ()  # files and pages that were not searched, and why

    status: Status = "ok"
    error: str | None = None
    notes: Sequence[str] = ()
    method: str
    model: str
    calls: int = 0  # how often the model was asked to word the answer
    store: str | None = None  # set only if the engine was given it and ran
    response: str = ""  # the last wording, as the model wrote it


def answering_method(method: Method | str | None, library: Library | None = None) -> Method:
    """Parse `method`, and raise InputError unless it asks for an answer."""
    if not isinstance(method, Method):
        method = Method.parse(DEFAULT_METHOD if method is None else method, library=library)
    if "AnAw" in method or "R_Ans" not in method:
        raise InputError(f"{method} does not answer a question; use R_Ans, without AnAw")
    return method


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """The settings that all the questions of one `ask_many` call share."""

    complete: Callable[[Request], Reply]  # every call to the model goes through this
    model: str
    method: Method
    settings: Request  # for the call that words the answer; it has no messages or guard yet
    lexicon: Lexicon
    enforce: bool  # False with --no-guard: an answer is given even if it fails the check
    steer: bool  # `enforce` is set and the endpoint has the plugin, so the decoding is guarded
    meaning: bool | str = True  # as for `check`
    index: "Index | None" = None
    within: Sequence[str] = ()
    precedents: Sequence[Precedent] = ()  # near to the question, and from the index's documents
    on_candidates: Callable[[Sequence[Candidate]], None] | None = None  # called after the search
    on_rule: Callable[[Answer], None] | None = None  # called once the provisions are chosen
