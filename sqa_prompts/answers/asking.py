"""`ask` and `ask_many`: check the settings, open the endpoint, and run questions concurrently."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar

from rcd_io.errors import InputError
from sqa_prompts.answers.acceptance import Calibration, is_accepted, require_calibrated
from sqa_prompts.answers.answer import Answer, Procedure, Question, answering_method, prompt_for
from sqa_prompts.answers.pipeline import answer_question
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request, open_endpoint
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.force import Passages
from sqa_prompts.prompts import Constraint, Method, constraint_for

if TYPE_CHECKING:
    from sqa_prompts.search import Index


DEFAULT_MAX_CHARS = 1000

Complete = Callable[[Request], Reply]
Recorder = Callable[[Endpoint], Complete]
Tag = TypeVar("Tag")
Value = TypeVar("Value")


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
    meaning: bool | str = True,
    on_rule: Callable[[Answer], None] | None = None,
    on_answer: Callable[[Answer], None] | None = None,
    recorder: Recorder | None = None,
) -> Iterator[Answer]:
    """Answer greedily and concurrently, yielding in the order of `questions`.

    Every answer is checked. With `guard`, decoding is guarded where the endpoint has the plugin,
    and an answer that fails the check is asked for again and then replaced by a quote.
    A question without passages is looked up in `index`, `within` the documents of these names.
    By default the format is constrained on engines that can hold a model to the prompt's lines.
    `meaning` is that of `check`. `on_rule` gets each answer as soon as its citations are known.
    `on_answer` gets each answer as soon as it is finished, even if an earlier one is not.
    `recorder` gets the open endpoint, and returns the function that makes every call.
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
        logprobs=calibration is not None and calibration.signal == "logprobs",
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
        for each in asked:  # before any call is paid for
            refuse_bad_question(each, method, searched=index is not None)

    def answer(question: Question, procedure: Procedure) -> Answer:
        refuse_bad_question(question, method, searched=index is not None)
        given = answer_question(question, procedure)
        if calibration is None:
            return given
        return replace(given, accepted=is_accepted(given, question, procedure, calibration))

    # An inner generator, so that bad settings raise at the call and not at the first `next`.
    def answers() -> Iterator[Answer]:
        with (
            nullcontext(endpoint)
            if isinstance(endpoint, Endpoint)
            else open_endpoint(endpoint or EndpointSpec())
        ) as opened:
            held = constrained or max_chars or (constrained is None and opened.enforces_lines)
            sent = with_constraint(settings, constraint if held else None)
            opened.check(sent)
            procedure = Procedure(
                complete=recorder(opened) if recorder else opened.complete,
                model=opened.model,
                method=method,
                settings=sent,
                lexicon=lexicon,
                enforce=guard,
                steer=guard and opened.can_guard,
                meaning=meaning,
                index=index,
                within=within,
                on_rule=on_rule,
            )
            if calibration:
                require_calibrated(calibration, procedure, opened)
            jobs = (partial(answer, question, procedure) for question in asked)
            yield from in_order(jobs, opened.concurrency, on_answer)

    return answers()


def usual_procedure(endpoint: Endpoint, *, meaning: bool) -> Procedure:
    """Return the procedure that `ask_many` follows by default, for a caller with its own queue."""
    method = answering_method(None)
    constraint = constraint_for(method, max_chars=DEFAULT_MAX_CHARS)
    return Procedure(
        complete=endpoint.complete,
        model=endpoint.model,
        method=method,
        settings=with_constraint(Request(()), constraint if endpoint.enforces_lines else None),
        lexicon=Lexicon.load(),
        enforce=True,
        steer=endpoint.can_guard,
        meaning=meaning,
    )


def with_constraint(settings: Request, constraint: Constraint | None) -> Request:
    """Add the constraint and turn thinking off, since the format has no room for it."""
    return replace(settings, constraint=constraint, thinking=False) if constraint else settings


def refuse_bad_question(question: Question, method: Method, searched: bool) -> None:
    """Raise InputError if no prompt can be made for the question."""
    to_be_found = searched and not question.passages
    prompt_for(replace(question, passages="…") if to_be_found else question, method)


def in_order(
    jobs: Iterable[Callable[[], Value]],
    width: int,
    on_finish: Callable[[Value], None] | None = None,
) -> Iterator[Value]:
    """Run `width` jobs at once, and yield their results in the order of `jobs`."""
    early: dict[int, Value] = {}
    due = 0
    for number, result in as_finished(enumerate(jobs), width):
        if on_finish:
            on_finish(result)
        early[number] = result
        while due in early:
            yield early.pop(due)
            due += 1


def as_finished(
    jobs: Iterable[tuple[Tag, Callable[[], Value]]], width: int
) -> Iterator[tuple[Tag, Value]]:
    """Run `width` jobs at once. The threads are daemons, so Ctrl-C does not wait for a call."""
    if width == 1:
        yield from ((tag, job()) for tag, job in jobs)
        return
    finished: SimpleQueue[tuple[Tag, Future[Value]]] = SimpleQueue()

    def run(tag: Tag, job: Callable[[], Value]) -> None:
        future: Future[Value] = Future()
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)
        finished.put((tag, future))

    def take() -> tuple[Tag, Value]:
        tag, future = finished.get()
        return tag, future.result()

    running = 0
    for job in jobs:
        Thread(target=run, args=job, daemon=True).start()
        running += 1
        while running == width or not finished.empty():
            running -= 1
            yield take()
    for _ in range(running):
        yield take()
