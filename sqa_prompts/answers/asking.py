"""Question in, answer out."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from threading import Semaphore, Thread
from typing import TYPE_CHECKING, Any

from rcd_io.errors import InputError
from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.methods import answering_method
from sqa_prompts.answers.pipeline import answer_question
from sqa_prompts.answers.procedure import Procedure
from sqa_prompts.answers.question import Question, prompt_for
from sqa_prompts.calibration import Calibration
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Request, open_endpoint
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.passages import Passages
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
    meaning: bool | str = True,
    on_rule: Callable[[Answer], None] | None = None,
) -> Iterator[Answer]:
    """Answer greedily and concurrently, yielding in the order of `questions`.

    Every answer is checked. With `guard`, decoding is guarded where the endpoint has the plugin,
    and an answer that fails the check is asked for again and then replaced by a quote.
    A question without passages is looked up in `index`, `within` the documents of these names.
    By default the format is constrained on engines that can hold a model to the prompt's lines.
    `meaning` is that of `check`. `on_rule` gets each answer as soon as its citations are known.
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
        for each in asked:  # before any call is paid for
            _refuse_bad_question(each, method, searched=index is not None)

    def answer(question: Question, procedure: Procedure) -> Answer:
        _refuse_bad_question(question, method, searched=index is not None)
        return answer_question(question, procedure)

    # A generator of its own, so that all above is refused by the call and not by the first step.
    def answers() -> Iterator[Answer]:
        with (
            nullcontext(endpoint)
            if isinstance(endpoint, Endpoint)
            else open_endpoint(endpoint or EndpointSpec())
        ) as opened:
            held = constrained or max_chars or (constrained is None and opened.enforces_lines)
            sent = replace(settings, constraint=constraint, thinking=False) if held else settings
            opened.check(sent)
            procedure = Procedure(
                complete=opened.complete,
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
            yield from in_order((partial(answer, q, procedure) for q in asked), opened.concurrency)

    return answers()


def _refuse_bad_question(question: Question, method: Method, searched: bool) -> None:
    to_be_found = searched and not question.passages
    prompt_for(replace(question, passages="…") if to_be_found else question, method)


def in_order(jobs: Iterable[Callable[[], Answer]], width: int) -> Iterator[Answer]:
    """Run `width` jobs at once. The threads are daemons, so Ctrl-C does not wait for a call."""
    if width == 1:
        yield from (job() for job in jobs)
        return
    started: deque[Future[Answer]] = deque()
    free = Semaphore(width)

    def run(job: Callable[[], Answer], future: Future[Answer]) -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)
        finally:
            free.release()

    for job in jobs:
        free.acquire()
        while started and started[0].done():
            yield started.popleft().result()
        started.append(Future())
        Thread(target=run, args=(job, started[-1]), daemon=True).start()
    while started:
        yield started.popleft().result()
