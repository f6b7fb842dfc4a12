"""The owner's queue, and the answers that the owner has approved or corrected."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from sqlite3 import Row
from threading import Lock
from typing import Any

import numpy as np

from sqa_prompts.answers import Answer
from sqa_prompts.answers.answer import Precedent
from sqa_prompts.answers.choosing import OTHER_ROLES, without_other_editions
from sqa_prompts.search import models
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.people import AUDIENCE, Audience
from sqa_prompts.serve.shelf import Shelf
from sqa_prompts.serve.turns import TOLD, Told, Turn, add_turn, as_json, find_turns

APPROVED = "the rules' owner approved this answer"
_COMPARED = 2  # of the nearest precedents
_NEAR = 0.72  # the least cosine similarity at which the model compares two questions
_REASONS = {"unsure": "Unsure", "warning": "Warning", "not_found": "Not found"}


@dataclass(frozen=True)
class Item:
    """The open turns that have one question and one audience."""

    turn: str  # the latest
    question: str
    audience: Audience
    asked: int  # how often this question has been asked, by anyone
    reasons: Counter[str]
    latest: float


@dataclass(frozen=True)
class Approval:
    id: int
    turn: str
    wording: str
    audience: Audience
    everyone: bool
    told: Told
    made: float
    owner: str | None

    @staticmethod
    def of(row: Row) -> "Approval":
        audience, told = AUDIENCE.validate_json(row["audience"]), TOLD.validate_json(row["told"])
        return Approval(**{**dict(row), "audience": audience, "told": told})

    def is_for(self, audience: Audience, shelf: Shelf) -> bool:
        return self.everyone or shelf.narrowed(self.audience) == shelf.narrowed(audience)

    def holds(self, audience: Audience, shelf: Shelf) -> bool:
        """Whether its sources govern this audience, unchanged. With none, all documents count."""
        if self.told.sources:
            return self.told.is_current(audience, shelf)
        day = date.fromtimestamp(self.made)
        return all(
            each.version and each.version.added <= self.made and (each.starts or day) <= day
            for each in shelf.in_force(audience)
        )

    def has_lapsed(self, shelf: Shelf) -> bool:
        return not self.holds(self.audience, shelf)


def queue(database: Database, shelf: Shelf) -> list[Item]:
    """Return what waits for the owner, the most asked first."""
    rows = database.rows(
        """SELECT id, question, wording, audience, asked, outcome, sent, rating, correct
           FROM turns WHERE waiting ORDER BY asked DESC"""
    )
    counts = database.rows(
        """SELECT wording, count(*) FROM turns WHERE channel != 'reply'
           AND wording IN (SELECT wording FROM turns WHERE waiting) GROUP BY wording"""
    )
    times = {row[0]: row[1] for row in counts}
    items: dict[object, Item] = {}
    for row in rows:
        audience, asked = AUDIENCE.validate_json(row["audience"]), times.get(row["wording"], 1)
        new = Item(row["id"], row["question"], audience, asked, Counter(), row["asked"])
        item = items.setdefault((row["wording"], shelf.narrowed(audience)), new)
        item.reasons.update(_reasons(row))
    return sorted(items.values(), key=lambda item: (-item.asked, -item.reasons.total()))


def count_open(database: Database) -> int:
    return database.value("SELECT count(DISTINCT wording) FROM turns WHERE waiting")


def _reasons(row: Row) -> Iterator[str]:
    if row["rating"] == 0:
        yield "Marked wrong"
    if row["sent"]:
        yield "Waiting for a reply"
    if row["correct"] == 0:
        yield "Wrong in a spot check"
    if row["outcome"] in _REASONS:
        yield _REASONS[row["outcome"]]


def same_question(database: Database, turn: Turn, shelf: Shelf) -> list[Turn]:
    """Return the answered turns with this turn's question and audience, the latest first."""
    own, found = shelf.narrowed(turn.audience), _with_wording(database, turn.wording)
    return [each for each in found if shelf.narrowed(each.audience) == own]


def _with_wording(database: Database, wording: str) -> list[Turn]:
    return find_turns(database, "wording = ? AND outcome IS NOT NULL ORDER BY asked DESC", wording)


def dismiss(database: Database, turn: Turn, shelf: Shelf) -> None:
    with database.transaction():
        for each in same_question(database, turn, shelf):
            database.update("turns", each.id, settled=True)


def as_approved(answer: Answer, shelf: Shelf) -> Told:
    """Return an answer with only the provisions that it is based on."""
    kept = tuple(each for each in answer.citations if each.role not in OTHER_ROLES)
    approved = Answer(
        id=None,
        question=answer.question,
        answer=without_other_editions(answer),
        decision=answer.decision,
        depends_on=answer.depends_on,
        force=answer.force,
        verdict=answer.verdict,
        findings=answer.findings,
        route="approved",
        citations=kept,
        notes=(APPROVED,),
        method=answer.method,
        model=answer.model,
    )
    return Told.of(approved, (), shelf)


def approve(
    database: Database,
    turn: Turn,
    told: Told,
    shelf: Shelf,
    *,
    owner: str,
    everyone: bool,
    is_correction: bool,
) -> None:
    """Give `told` to this question from now on, and reply to those who are waiting for it.

    After a correction, those who were given the wrong answer get the reply too.
    """
    audience = replace(turn.audience, groups=shelf.narrowed(turn.audience).groups)
    approval = Approval(0, turn.id, turn.wording, audience, everyone, told, time.time(), owner)
    judged = {turn.proposed.answer.answer}  # the answers that this one confirms or corrects
    with database.transaction():
        for earlier in approvals(database, turn.wording):
            if everyone or shelf.narrowed(earlier.audience) == shelf.narrowed(audience):
                withdraw(database, earlier.id)
                judged.add(earlier.told.answer.answer)
        database.insert(
            "approvals",
            turn=turn.id,
            wording=turn.wording,
            audience=AUDIENCE.dump_json(audience).decode(),
            everyone=everyone,
            told=as_json(told),
            made=approval.made,
            owner=owner,
        )
        replies: dict[str, Turn] = {}
        latest: set[str] = set()  # the people whose latest turn has been seen
        for each in _with_wording(database, turn.wording):
            if not (approval.is_for(each.audience, shelf) and approval.holds(each.audience, shelf)):
                continue
            said = each.proposed.answer.answer
            is_wrong = is_correction and said in judged and said != told.answer.answer
            is_right = not is_correction and said == turn.proposed.answer.answer
            # An answer from an older edition may have been right then, so it keeps its label.
            is_open = each.correct is None or each.proposed.is_current(each.audience, shelf)
            label = {"correct": is_right} if is_open and (is_wrong or is_right) else {}
            database.update("turns", each.id, settled=True, **label)
            if each.channel != "api":
                if each.waiting or (is_wrong and each.person not in latest):
                    replies.setdefault(each.person, each)
                latest.add(each.person)
        for each in replies.values():
            reply: dict[str, Any] = {"outcome": "approved", "told": as_json(told), "unseen": True}
            place = each.person, each.audience, each.question
            add_turn(database, *place, "reply", each.conversation, **reply)


def approvals(database: Database, wording: str | None = None) -> list[Approval]:
    """Return all approvals, or those of one question, the latest first."""
    query = "SELECT * FROM approvals WHERE ?1 IS NULL OR wording = ?1 ORDER BY id DESC"
    return [*map(Approval.of, database.rows(query, wording))]


def approved_answer(
    database: Database, wording: str, audience: Audience, shelf: Shelf
) -> Told | None:
    found = (each for each in approvals(database, wording) if each.is_for(audience, shelf))
    return next((each.told for each in found if each.holds(audience, shelf)), None)


def precedents(database: Database, audience: Audience, shelf: Shelf) -> list[Precedent]:
    """Return the approved answers that hold for this audience, the latest first."""
    found = (each for each in approvals(database) if each.is_for(audience, shelf))
    answers = (
        each.told.answer
        for each in found
        if each.holds(audience, shelf) and each.told.has_current_names(shelf)
    )
    return [Precedent(a.question, a.answer or "", a.decision, (*a.citations,)) for a in answers]


class PrecedentSearch:
    """Finds the precedents that are nearest to a question. It embeds each of them once."""

    def __init__(self) -> None:
        self._vectors: dict[str, np.ndarray] = {}
        self._lock = Lock()

    def nearest(self, question: str, precedents: Sequence[Precedent]) -> list[Precedent]:
        """Return those that are worth comparing, best first. In a tie, the earlier comes first."""
        if not precedents:
            return []
        with self._lock:
            if new := [*{each.question for each in precedents} - self._vectors.keys()]:
                self._vectors |= zip(new, models.embed(models.EMBEDDER, new), strict=True)
            known = np.stack([self._vectors[each.question] for each in precedents])
        similarities = known @ models.embed(models.EMBEDDER, [question])[0]
        best = np.argsort(-similarities, kind="stable")[:_COMPARED]
        return [precedents[at] for at in best if similarities[at] >= _NEAR]


def withdraw(database: Database, approval: int) -> None:
    database.rows("DELETE FROM approvals WHERE id = ?", approval)
