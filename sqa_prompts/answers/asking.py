"""Question in, answer out."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rcd_io.errors import InputError
from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.grounds import Grounds, look_up, with_sources
from sqa_prompts.answers.inquiry import Inquiry, Procedure
from sqa_prompts.answers.methods import answering_method
from sqa_prompts.answers.question import Question, prompt_for
from sqa_prompts.calibration import Calibration
from sqa_prompts.calibration.applying import require_fit
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Request, open_endpoint
from sqa_prompts.endpoints.request import SHAPING
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Method, constraint_for

if TYPE_CHECKING:
    from sqa_prompts.search import Index

DEFAULT_MAX_CHARS = 1000


def ask(question: str, passages: Sequence[str] = (), **settings: Any) -> Answer:
    """Answer one question. The settings are those of `ask_many`."""
    [answer] = ask_many([Question(question, passages)], **settings)
    return answer


def ask_many(
    questions: Iterable[Question],
    *,
    endpoint: Endpoint | EndpointSpec | None = None,
    method: Method | str | None = None,
    guard: bool = True,
    lexicon: Lexicon | None = None,
    index: "Index | None" = None,
    documents: Sequence[str] = (),
    calibration: Calibration | None = None,
    store: str | None = None,
    alpha: float | None = None,
    tau: float | None = None,
    top_n: int | None = None,
    mode: str | None = None,
    weighting: str | None = None,
    constrained: bool | None = None,
    max_chars: int | None = None,
    max_tokens: int | None = None,
) -> Iterator[Answer]:
    """Answer greedily and concurrently, yielding in the order of `questions`.

    Every answer is checked. With `guard`, decoding is guarded where the endpoint has the plugin,
    and an answer that fails the check is asked for again and then replaced by a quote.
    A question without passages is looked up in `index`, within `documents` if any are named.
    By default the format is constrained on engines that can hold a model to the prompt's lines.
    Pass an open endpoint to keep a model loaded from one call to the next.
    """
    method, lexicon = answering_method(method), lexicon or Lexicon.load()
    documents = [documents] if isinstance(documents, str) else documents
    if constrained is False and max_chars is not None:
        raise InputError("max_chars is part of the constraint, which is turned off")
    if index is None and documents:
        raise InputError("there is no index in which to choose documents")
    if index is not None and "Pssg" not in method:
        raise InputError(f"{method} has no Pssg, so it cannot answer from documents")
    constraint = constraint_for(
        method, max_chars=DEFAULT_MAX_CHARS if max_chars is None else max_chars
    )
    settings = Request(
        (),
        max_tokens=max_tokens,
        store=store,
        alpha=alpha,
        tau=tau,
        top_n=top_n,
        mode=mode,
        weighting=weighting,
    )
    if isinstance(questions, Sequence):
        _refuse_bad_questions(questions, method, searched=index is not None)
    with ExitStack() as stack:
        if not isinstance(endpoint, Endpoint):
            endpoint = stack.enter_context(open_endpoint(endpoint or EndpointSpec()))
        if constrained or max_chars or (constrained is None and endpoint.enforces_lines):
            settings = replace(settings, constraint=constraint)
        endpoint.check(settings)
        procedure = Procedure(method, settings, guard, guard and endpoint.can_guard, calibration)
        procedure = _calibrated(procedure, endpoint, searched=index is not None)

        def begin(question: Question) -> Inquiry | Answer:
            known = Answer(
                id=question.id, question=question.question, method=str(method), model=endpoint.model
            )
            if question.passages or index is None:
                passages = tuple(question.passages) if "Pssg" in method else ()
                return Inquiry(known, Grounds(passages, lexicon, method.library), procedure)
            grounds = look_up(index, question.question, lexicon, method.library, documents)
            known = with_sources(known, grounds, index, documents)
            if known.abstained:
                return replace(known, accepted=False if calibration else None)
            return Inquiry(known, grounds, procedure)

        yield from _in_order(map(begin, questions), endpoint)


def _refuse_bad_questions(questions: Sequence[Question], method: Method, searched: bool) -> None:
    """Before any call is paid for."""
    for each in questions:
        to_be_found = searched and not each.passages
        prompt_for(replace(each, passages="…") if to_be_found else each, method)


def _calibrated(procedure: Procedure, endpoint: Endpoint, searched: bool) -> Procedure:
    calibration, settings = procedure.calibration, procedure.settings
    if calibration is None:
        return procedure
    require_fit(
        calibration,
        model=endpoint.model,
        method=procedure.method,
        guarded=procedure.guard,
        store=settings.store,
        store_fingerprint=settings.store and endpoint.store_identity(settings.store),
        indexed=searched,
        **{name: getattr(settings, name) for name in SHAPING},
    )
    return replace(procedure, settings=replace(settings, logprobs=calibration.signal == "logprobs"))


def _in_order(inquiries: Iterator[Inquiry | Answer], endpoint: Endpoint) -> Iterator[Answer]:
    """Second calls join the stream of first ones, so that neither waits for the other."""
    waiting: deque[Inquiry | Answer] = deque()
    again: deque[Inquiry] = deque()

    def calls() -> Iterator[tuple[Inquiry, Request]]:
        while each := again.popleft() if again else next(inquiries, None):
            if isinstance(each, Answer) or not each.answer.calls:
                waiting.append(each)
            if isinstance(each, Inquiry) and each.request:
                yield each, each.request

    def finished() -> Iterator[Answer]:
        while waiting and (isinstance(first := waiting[0], Answer) or first.request is None):
            waiting.popleft()
            yield first if isinstance(first, Answer) else first.answer

    while True:
        for inquiry, reply in endpoint.stream(calls()):
            inquiry.receive(reply)
            if inquiry.request:
                again.append(inquiry)
            yield from finished()
        yield from finished()
        if not again:
            return
