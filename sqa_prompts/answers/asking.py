"""Question in, answer out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.methods import answering_method
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request, open_endpoint
from sqa_prompts.prompts import Message, Method, constraint_for, parse_response, render

DEFAULT_MAX_CHARS = 1000


@dataclass(frozen=True)
class Question:
    question: str
    passages: Sequence[str] = ()
    id: str | None = None

    def prompt(self, method: Method) -> list[Message]:
        try:
            return render(method, self.question, self.passages)
        except InputError as error:
            if self.id is None:
                raise
            raise InputError(f"question {self.id} ({self.question[:60]!r}): {error}") from None


def ask(question: str, passages: Sequence[str] = (), **settings: Any) -> Answer:
    """Answer one question. The settings are those of `ask_many`."""
    [answer] = ask_many([Question(question, passages)], **settings)
    return answer


def ask_many(
    questions: Iterable[Question],
    *,
    endpoint: Endpoint | EndpointSpec | None = None,
    method: Method | str | None = None,
    store: str | None = None,
    alpha: float | None = None,
    tau: float | None = None,
    constrain: bool | None = None,
    max_chars: int | None = None,
    max_tokens: int | None = None,
) -> Iterator[Answer]:
    """Answer greedily and concurrently, yielding in the order of `questions`.

    By default the format is constrained on engines that can hold a model to the prompt's lines.
    Pass an open endpoint to keep a model loaded from one call to the next.
    """
    method = answering_method(method)
    if constrain is False and max_chars is not None:
        raise InputError("max_chars is part of the constraint, which is turned off")
    constraint = constraint_for(method, DEFAULT_MAX_CHARS if max_chars is None else max_chars)
    settings = Request((), max_tokens=max_tokens, store=store, alpha=alpha, tau=tau)
    if isinstance(questions, Sequence):
        for question in questions:  # a bad one is found before any call is paid for
            question.prompt(method)
    with ExitStack() as stack:
        if not isinstance(endpoint, Endpoint):
            endpoint = stack.enter_context(open_endpoint(endpoint or EndpointSpec()))
        if constrain or max_chars or (constrain is None and endpoint.enforces_lines):
            settings = replace(settings, constraint=constraint)
        endpoint.check(settings)
        calls = (
            ((place, question), replace(settings, messages=question.prompt(method)))
            for place, question in enumerate(questions)
        )
        early: dict[int, Answer] = {}
        due = 0
        for (place, question), reply in endpoint.stream(calls):
            early[place] = _answer(question, reply, method, endpoint.model)
            while due in early:
                yield early.pop(due)
                due += 1


def _answer(question: Question, reply: Reply, method: Method, model: str) -> Answer:
    xargs = reply.sent.get("vllm_xargs", {}) if reply.usage else {}
    answer = Answer(
        id=question.id,
        question=question.question,
        status=reply.status,
        error=reply.error,
        notes=reply.notes,
        method=str(method),
        model=model,
        store=xargs.get("rcd_store") if xargs.get("rcd_alpha") != 0 else None,
        response=reply.text,
    )
    if reply.status != "ok":
        return answer
    response = parse_response(reply.text, method)
    if response.answer is None:
        return replace(answer, status="failed", error="the response holds no answer")
    return replace(
        answer,
        answer=response.answer,
        confidence=response.confidence,
        explanation=response.explanation,
        abstained=response.abstained,
        extra=response.extra,
    )
