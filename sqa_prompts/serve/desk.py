"""The queue of questions, and the steps from a person's message to what they are told.

A question is on disk before it is acknowledged, and its answer is on disk before it is shown.
"""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from sqa_prompts.answers import Answer, Question
from sqa_prompts.answers.acceptance import Signals, is_eligible, procedure_id
from sqa_prompts.answers.answer import DEFAULT_METHOD, Procedure
from sqa_prompts.answers.asking import usual_procedure
from sqa_prompts.answers.choosing import MARGIN
from sqa_prompts.answers.follow_ups import Exchange, whole_question
from sqa_prompts.answers.pipeline import answer_question
from sqa_prompts.answers.reading import CallFailed, Reader
from sqa_prompts.documents import Unread
from sqa_prompts.documents.citations import Candidate, Citation, by_score
from sqa_prompts.endpoints import (
    Endpoint,
    EndpointError,
    EndpointSpec,
    Reply,
    Request,
    open_endpoint,
)
from sqa_prompts.search import Index
from sqa_prompts.serve import people, threshold
from sqa_prompts.serve.approvals import PrecedentSearch, approved_answer, precedents
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.library import Library
from sqa_prompts.serve.people import Audience, Person
from sqa_prompts.serve.shelf import Shelf
from sqa_prompts.serve.turns import (
    Channel,
    Outcome,
    Told,
    Turn,
    add_turn,
    as_json,
    conversation,
    find_turns,
    wording_of,
)

DOWN = "The model is not answering at the moment."
BROKEN = "Something went wrong, and the question could not be answered."
HELD = "the answer did not reach the owner's threshold, so go by the rule"
PER_PERSON = 3  # unanswered questions; a program has no such limit
_NEAREST = 3
_SERVER_WORKERS = 16
# The first answer loads the models, which takes longer than a person should wait.
_WARM_UP = Question("When is the gate locked?", ["The gate shall be locked at night."])

log = logging.getLogger(__name__)


class Busy(Exception):
    """A question was not taken. The message is for the person who asked."""


@dataclass(eq=False)
class Ticket:
    """A question that waits, or is being answered."""

    id: str
    person: str
    audience: Audience
    message: str
    earlier: Sequence[Exchange]
    started: Future[None] = field(default_factory=Future)
    rule: Future[Told] = field(default_factory=Future)  # the citations, with no answer yet
    done: Future[None] = field(default_factory=Future)
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def stage(self) -> str:
        return "writing" if self.rule.done() else "reading" if self.started.done() else "waiting"


class Desk:
    def __init__(
        self, database: Database, library: Library, spec: EndpointSpec, meaning: bool, room: int
    ) -> None:
        self.problem: str | None = None  # why the model's last call failed
        self.started: Future[None] = Future()  # it fails if the models cannot be loaded
        self._database, self._library, self._spec = database, library, spec
        self._meaning, self._room = meaning, room
        self._tickets: dict[str, Ticket] = {}  # in the order of arrival
        self._queue: SimpleQueue[Ticket | None] = SimpleQueue()
        self._admitting, self._opening = Lock(), Lock()
        self._opened: Endpoint | None = None
        self._search = PrecedentSearch()
        try:
            self._workers = self._endpoint().concurrency
        except EndpointError as error:
            if spec.base_url is None:
                raise
            self._report(str(error))  # a server may come up later
            self._workers = spec.concurrency or _SERVER_WORKERS

    @property
    def is_ready(self) -> bool:
        return self.started.done() and self.started.exception() is None

    def start(self) -> None:
        """Take up the questions that the last process left unanswered, and start the workers."""
        # A program's connection is gone, so it was told nothing.
        self._database.rows("DELETE FROM turns WHERE outcome IS NULL AND channel = 'api'")
        for turn in find_turns(self._database, "outcome IS NULL ORDER BY asked"):
            before = conversation(self._database, turn.person, turn.conversation)
            earlier = exchanges(before, turn.audience, self._library.shelf)
            self._enqueue(Ticket(turn.id, turn.person, turn.audience, turn.message, earlier))
        Thread(target=self._start_workers, daemon=True).start()

    def stop(self) -> None:
        for _ in range(self._workers):
            self._queue.put(None)
        if self._opened and self._spec.base_url:
            self._opened.close()

    def submit(
        self,
        person: Person,
        message: str,
        earlier: Sequence[Exchange],
        channel: Channel,
        conversation: str | None = None,
        on_behalf: str = "",
    ) -> Ticket:
        """Save a question and queue it. Raise Busy if there is no room."""
        with self._admitting:
            if len(self._tickets) >= self._room + self._workers:
                raise Busy("The queue is full: too many questions are waiting. Try again shortly.")
            own = sum(each.person == person.id for each in [*self._tickets.values()])
            if own >= PER_PERSON and person.identity.kind != "program":
                raise Busy(f"You have {own} questions waiting. Ask again when one is answered.")
            with self._database.transaction():
                people.remember(self._database, person.identity)
                place = person.id, person.audience, message
                turn = add_turn(self._database, *place, channel, conversation, on_behalf=on_behalf)
            return self._enqueue(Ticket(turn, *place, earlier))

    def ticket(self, turn: str) -> Ticket | None:
        return self._tickets.get(turn)

    def ahead_of(self, ticket: Ticket) -> int:
        tickets = [*self._tickets.values()]
        return tickets.index(ticket) if ticket in tickets else 0

    def retrieval_score(self, turn: Turn) -> float:
        return self._library.open(turn.audience)[1].evidence(turn.question).score

    # The workers.

    def _enqueue(self, ticket: Ticket) -> Ticket:
        self._tickets[ticket.id] = ticket
        self._queue.put(ticket)
        return ticket

    def _start_workers(self) -> None:
        self._library.ready.wait()
        try:
            self._library.open(Audience())[1].candidates(_WARM_UP.question)
            if self._spec.base_url is None:
                answer_question(_WARM_UP, usual_procedure(self._endpoint(), meaning=self._meaning))
        except Exception as error:
            self.started.set_exception(error)
            return
        for _ in range(self._workers):
            Thread(target=self._work, daemon=True).start()
        self.started.set_result(None)

    def _work(self) -> None:
        while ticket := self._queue.get():
            ticket.started.set_result(None)
            try:
                try:
                    columns = self._answer(ticket)
                except Exception:
                    log.exception("a question could not be answered")
                    told = Told(_failure(ticket.message, BROKEN), (), {})
                    columns = {"outcome": "failed", "told": as_json(told)}
                self._database.update("turns", ticket.id, **columns)
            except Exception as error:  # such as a full disk; the next start answers it again
                log.error("an answer could not be saved: %s", error)
            del self._tickets[ticket.id]
            ticket.done.set_result(None)

    def _answer(self, ticket: Ticket) -> dict[str, Any]:
        """Return the turn's columns."""
        audience = ticket.audience
        shelf, index = self._library.open(audience)
        procedure = self._procedure(ticket, index)
        question = self._whole_question(ticket, procedure)
        columns: dict[str, Any] = {"question": question, "wording": wording_of(question)}
        if approved := approved_answer(self._database, columns["wording"], audience, shelf):
            answer = replace(approved.answer, question=question)
            return columns | {
                "outcome": "approved",
                "told": as_json(replace(approved, answer=answer)),
            }

        found: list[Sequence[Candidate]] = []
        answer = _failure(question, DOWN)
        if procedure:
            known = precedents(self._database, audience, shelf)
            procedure = replace(
                procedure,
                precedents=self._search.nearest(question, known),
                on_candidates=found.append,
                on_rule=lambda cited: ticket.rule.set_result(Told.of(cited, (), shelf)),
            )
            answer = self._ask(Question(question, asker=audience.description), procedure)
        if answer.route == "approved":
            return columns | {"outcome": "approved", "told": as_json(Told.of(answer, (), shelf))}
        nearest = _nearest(found[0] if found else index.candidates(question, margin=MARGIN))
        unopened = [each for each in shelf.searched(audience) if each.problem]
        unread = (*index.unread, *(Unread(each.name, None, each.unread[0]) for each in unopened))
        answer = replace(answer, unread=unread)
        if not procedure or answer.status != "ok":
            return columns | {"outcome": "failed", "told": as_json(Told.of(answer, nearest, shelf))}

        setup, eligible = f"{procedure.model} {procedure_id()}", is_eligible(answer, procedure)
        outcome, draft = _outcome(answer, eligible), None
        if limit := threshold.in_force(self._database, setup):
            score = index.evidence(question).score if limit.signal == "retrieval" else None
            signals = Signals(eligible, answer.confidence, None, score)
            answer = replace(answer, accepted=signals.reach(limit.signal, limit.threshold))
            if outcome == "answered" and not answer.accepted:
                outcome, draft, answer = "unsure", Told.of(answer, (), shelf), _held_back(answer)
        told = Told.of(answer, nearest, shelf)
        columns |= {"outcome": outcome, "told": as_json(told), "draft": as_json(draft)}
        return columns | {"setup": setup, "eligible": eligible}

    def _procedure(self, ticket: Ticket, index: Index) -> Procedure | None:
        """Return None if the model's server cannot be reached."""

        def complete(request: Request) -> Reply:
            try:
                reply = endpoint.complete(request)
            except EndpointError as error:
                reply = Reply("failed", error=str(error))
            ticket.prompt_tokens += reply.usage.prompt_tokens if reply.usage else 0
            ticket.completion_tokens += reply.usage.completion_tokens if reply.usage else 0
            return reply

        try:
            endpoint = self._endpoint()
            usual = usual_procedure(endpoint, meaning=self._meaning)
        except EndpointError as error:
            self._report(str(error))
            return None
        return replace(usual, complete=complete, index=index, lexicon=index.lexicon)

    def _whole_question(self, ticket: Ticket, procedure: Procedure | None) -> str:
        reader = Reader(procedure.complete, None) if procedure else None
        try:
            return whole_question(ticket.message, ticket.earlier, reader, self._library.lexicon)
        except CallFailed:
            return whole_question(ticket.message, ticket.earlier, None, self._library.lexicon)

    def _ask(self, question: Question, procedure: Procedure) -> Answer:
        answer = answer_question(question, procedure)
        if answer.status == "ok":
            self.problem = None
            return answer
        # The cause may name the model's server, so it is for the owner and the log.
        self._report(answer.error or answer.status)
        return replace(answer, error=DOWN if answer.status == "failed" else BROKEN, notes=())

    def _endpoint(self) -> Endpoint:
        with self._opening:
            self._opened = self._opened or open_endpoint(self._spec)
            return self._opened

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("the model did not answer: %s", problem)
        self.problem = problem


async def wait_for(futures: Sequence[Future[Any]], seconds: float | None) -> None:
    """Wait until one of a ticket's futures is done, without holding a thread."""
    waiting = [asyncio.wrap_future(each) for each in futures]
    await asyncio.wait(waiting, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)


def exchanges(turns: Sequence[Turn], audience: Audience, shelf: Shelf) -> list[Exchange]:
    """Return what a follow-up to these turns may refer to."""
    shown = [(turn, turn.told.for_audience(audience, shelf)) for turn in turns if turn.told]
    return [Exchange(turn.question, (told and told.answer.answer) or "") for turn, told in shown]


def _outcome(answer: Answer, eligible: bool) -> Outcome:
    if answer.abstained or answer.warning:
        return "warning" if answer.warning else "not_found"
    is_fallback = answer.route == "quoted" and answer.decision is None and not eligible
    return "unsure" if is_fallback else "answered"


def _held_back(answer: Answer) -> Answer:
    """Return the rule in place of the answer."""
    chosen = (each for each in answer.citations if each.role in ("governing", "restated"))
    return replace(
        answer,
        answer=" ".join(f"“{each.quote}”" for each in chosen),
        decision=None,
        depends_on=None,
        confidence=None,
        route="quoted",
        response="",
        notes=(*answer.notes, HELD),
    )


def _nearest(candidates: Sequence[Candidate]) -> list[Citation]:
    return [by_score([each])[0][0] for each in candidates[:_NEAREST]]


def _failure(question: str, why: str) -> Answer:
    return Answer(
        id=None, question=question, status="failed", error=why, method=DEFAULT_METHOD, model=""
    )
