"""Question in, answer out."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rcd_io.errors import InputError
from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.grounds import Grounds, look_up, with_sources
from sqa_prompts.answers.inquiry import Inquiry
from sqa_prompts.answers.methods import answering_method
from sqa_prompts.answers.procedure import Procedure
from sqa_prompts.answers.question import Question, prompt_for
from sqa_prompts.calibration import Calibration
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Request, open_endpoint
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.passages import Passages, texts_of
from sqa_prompts.prompts import Method, constraint_for

if TYPE_CHECKING:
    from sqa_prompts.search import Index

DEFAULT_MAX_CHARS = 1000


def ask(question: str, passages: Passages = (), **settings: Any) -> Answer:
    """Answer one question. The settings are those of `ask_many`."""
    [answer] = ask_many([Question(question, passages)], **settings)
    return answer


def ask_many(
    questions: Iterable[Question | str],
    *,
    endpoint: Endpoint | EndpointSpec | None = None,
    method: Method | str | None = None,
    guard: bool = True,
    lexicon: Lexicon | None = None,
    index: "Index | None" = None,
    within: Sequence[str] = (),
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
    A question without passages is looked up in `index`, `within` the documents of these names.
    By default the format is constrained on engines that can hold a model to the prompt's lines.
    Pass an open endpoint to keep a model loaded from one call to the next.
    """
    method = answering_method(method)
    lexicon = lexicon or (index.lexicon if index else Lexicon.load())
    within = [within] if isinstance(within, str) else within
    if constrained is False and max_chars is not None:
        raise InputError("max_chars is part of the constraint, which is turned off")
    if index is None and within:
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
    if isinstance(questions, str):
        raise InputError("ask_many takes a list of questions; for one, call ask")
    asked: Iterable[Question] = (Question(q) if isinstance(q, str) else q for q in questions)
    if isinstance(questions, Sequence):
        asked = list(asked)
        _refuse_bad_questions(asked, method, searched=index is not None)

    def begin(question: Question, model: str, procedure: Procedure) -> Inquiry | Answer:
        known = Answer(id=question.id, question=question.question, method=str(method), model=model)
        if question.passages or index is None:
            passages = texts_of(question.passages) if "Pssg" in method else ()
            return Inquiry(known, Grounds(passages, lexicon, method.library), procedure)
        grounds = look_up(index, question.question, lexicon, method.library, within)
        known = with_sources(known, grounds, index, within)
        if known.abstained:
            return replace(known, accepted=False if calibration else None)
        return Inquiry(known, grounds, procedure)

    # A generator of its own, so that all above is refused by the call and not by the first step.
    def answers() -> Iterator[Answer]:
        with (
            nullcontext(endpoint)
            if isinstance(endpoint, Endpoint)
            else open_endpoint(endpoint or EndpointSpec())
        ) as opened:
            held = constrained or max_chars or (constrained is None and opened.enforces_lines)
            opened.check(sent := replace(settings, constraint=constraint if held else None))
            steer = guard and opened.can_guard
            procedure = Procedure(method=method, settings=sent, enforce=guard, steer=steer)
            if calibration:
                procedure = procedure.calibrated(calibration, opened, searched=index is not None)
            yield from _in_order((begin(q, opened.model, procedure) for q in asked), opened)

    return answers()


def _refuse_bad_questions(questions: Sequence[Question], method: Method, searched: bool) -> None:
    """Before any call is paid for."""
    for each in questions:
        to_be_found = searched and not each.passages
        prompt_for(replace(each, passages="…") if to_be_found else each, method)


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
