"""The owner's queue, and the answers that the owner has approved or corrected."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from sqlite3 import Row
from typing import Any

from sqa_prompts.answers import Answer
from sqa_prompts.answers.choosing import OTHER_ROLES, without_other_editions
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.people import AUDIENCE, Audience, folded
from sqa_prompts.serve.shelf import Shelf
from sqa_prompts.serve.turns import TOLD, Told, Turn, add_turn, as_json, find_turns

APPROVED = "the rules' owner approved this answer"
# The turns that wait for the owner.
_OPEN = """NOT settled AND outcome IS NOT NULL AND
    (sent OR rating = 0 OR correct = 0 OR outcome IN ('unsure', 'warning', 'not_found'))"""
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

    def is_for(self, audience: Audience) -> bool:
        """The owner's words may draw on any document that the first asker could see."""
        is_as_trusted = set(self.audience.groups) <= set(audience.groups)
        return self.everyone or (self.audience.is_like(audience) and is_as_trusted)

    def holds(self, audience: Audience, shelf: Shelf) -> bool:
        """Whether its sources govern this audience, unchanged. With none, all documents count."""
        versions = [each.version for each in shelf.in_force(audience) if each.version]
        if not self.told.sources:
            return all(each.added <= self.made for each in versions)
        return {each.version for each in self.told.sources.values()} <= {v.id for v in versions}

    def has_lapsed(self, shelf: Shelf) -> bool:
        return not self.holds(self.audience, shelf)


def queue(database: Database, shelf: Shelf) -> list[Item]:
    """Return what waits for the owner, the most asked first."""
    rows = database.rows(
        f"""SELECT id, question, wording, audience, asked, outcome, sent, rating, correct,
                (SELECT count(*) FROM turns t
                 WHERE t.wording = turns.wording AND channel != 'reply') AS times
            FROM turns WHERE {_OPEN} ORDER BY asked DESC"""
    )
    items: dict[object, Item] = {}
    readers = set(folded(shelf.named("readers")))
    for row in rows:
        audience = _narrowed(AUDIENCE.validate_json(row["audience"]), readers)
        key = row["wording"], folded([audience.role, audience.site]), audience.groups
        new = Item(row["id"], row["question"], audience, row["times"], Counter(), row["asked"])
        items.setdefault(key, new).reasons.update(_reasons(row))
    return sorted(items.values(), key=lambda item: (-item.asked, -item.reasons.total()))


def count_open(database: Database) -> int:
    return database.value(f"SELECT count(DISTINCT wording) FROM turns WHERE {_OPEN}")


def _reasons(row: Row) -> Iterator[str]:
    if row["rating"] == 0:
        yield "Marked wrong"
    if row["sent"]:
        yield "Waiting for a reply"
    if row["correct"] == 0:
        yield "Wrong in a spot check"
    if row["outcome"] in _REASONS:
        yield _REASONS[row["outcome"]]


def _narrowed(audience: Audience, readers: set[str]) -> Audience:
    """Keep only the groups that open some document."""
    return replace(audience, groups=tuple(sorted(readers.intersection(audience.groups))))


def same_question(database: Database, turn: Turn, shelf: Shelf) -> list[Turn]:
    """Return the answered turns with this turn's question and audience, the latest first."""
    readers = set(folded(shelf.named("readers")))
    own = _narrowed(turn.audience, readers)
    return [
        each
        for each in _with_wording(database, turn.wording)
        if own.is_like(each.audience) and _narrowed(each.audience, readers).groups == own.groups
    ]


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
    audience = _narrowed(turn.audience, set(folded(shelf.named("readers"))))
    approval = Approval(0, turn.id, turn.wording, audience, everyone, told, time.time(), owner)
    with database.transaction():
        for earlier in approvals(database, turn.wording):
            is_same = earlier.audience.is_like(audience) and earlier.is_for(audience)
            if everyone or (is_same and approval.is_for(earlier.audience) and not earlier.everyone):
                withdraw(database, earlier.id)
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
        waiting = {row[0] for row in database.rows(f"SELECT id FROM turns WHERE {_OPEN}")}
        replies: dict[str, Turn] = {}
        for each in _with_wording(database, turn.wording):
            if not (approval.is_for(each.audience) and approval.holds(each.audience, shelf)):
                continue
            is_alike = each.proposed.answer.answer == turn.proposed.answer.answer
            # A label stays as it is when an answer is approved again for a later edition.
            is_labelled = is_alike and each.correct is None and each.channel != "reply"
            label = {"correct": not is_correction} if is_labelled else {}
            database.update("turns", each.id, settled=True, **label)
            was_misled = is_correction and is_alike and (is_labelled or not each.settled)
            if each.channel != "api" and (each.id in waiting or was_misled):
                replies.setdefault(each.person, each)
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
    found = (each for each in approvals(database, wording) if each.is_for(audience))
    return next((each.told for each in found if each.holds(audience, shelf)), None)


def withdraw(database: Database, approval: int) -> None:
    database.rows("DELETE FROM approvals WHERE id = ?", approval)
