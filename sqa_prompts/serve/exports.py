"""The reviewed answers as a dataset, and the log of who was told what."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from sqa_prompts.answers.choosing import OTHER_ROLES
from sqa_prompts.serve.approvals import approvals
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.shelf import Shelf
from sqa_prompts.serve.turns import Told, Turn, find_turns

_BATCH = 500  # turns that are read at a time, so that an export does not hold up answers
_LOG_COLUMNS = (
    "time, person, on behalf of, channel, role, site, message, read as, outcome, decision, force, "
    "answer, document, edition, clause, page, file SHA-256, quote, other sources, feedback, comment"
)


def dataset(database: Database, shelf: Shelf, *, fair: bool) -> list[dict[str, Any]]:
    """Return a row for each reviewed question whose right answer cites a rule that is in force.

    With `fair`, only those that were drawn for a spot check.
    """
    right: list[tuple[Turn, Told]] = []
    for approval in approvals(database):
        [turn] = find_turns(database, "id = ?", approval.turn)
        right.append((turn, approval.told))
    right += [(t, t.proposed) for t in find_turns(database, "correct ORDER BY asked DESC")]
    drawn = {row[0] for row in database.rows("SELECT wording FROM turns WHERE drawn NOT NULL")}
    rows: dict[object, dict[str, Any]] = {}
    for turn, told in right:
        is_current = told.answer.citations and told.is_current(turn.audience, shelf)
        if is_current and (turn.wording in drawn or not fair):
            rows.setdefault((turn.wording, turn.audience.description), _row(turn, told))
    return [*rows.values()]


def _row(turn: Turn, told: Told) -> dict[str, Any]:
    answer, rule = told.answer, told.answer.citations[0]
    used = [each for each in answer.citations if each.role not in OTHER_ROLES]
    wrong = turn.proposed.answer.answer if turn.outcome == "answered" or turn.draft else None
    return {
        "id": turn.id,
        "question": f"{turn.audience.description} {turn.question}".strip(),
        "passages": [*dict.fromkeys(each.quote for each in used)],
        "answer": answer.answer,
        "decision": answer.decision,
        "canard": wrong if turn.correct is False and wrong != answer.answer else None,
        "force": answer.force,
        "document": rule.document,
        "edition": told.source(rule).edition,
        "clause": rule.section,
        "origin": "review",
        "reviewed": True,
    }


def log(database: Database) -> Iterator[list[Any]]:
    """Yield the header, and then a row for each turn that has been answered, oldest first."""
    yield _LOG_COLUMNS.split(", ")
    names = {row["id"]: row["name"] for row in database.rows("SELECT id, name FROM people")}
    digests = {row["id"]: row["digest"] for row in database.rows("SELECT id, digest FROM versions")}
    rows = database.rows("SELECT rowid FROM turns WHERE told NOT NULL ORDER BY rowid")
    for start in range(0, len(rows), _BATCH):
        first, last = rows[start][0], rows[start : start + _BATCH][-1][0]
        for turn in find_turns(database, "rowid BETWEEN ? AND ? ORDER BY rowid", first, last):
            if turn.told:
                yield _log_row(turn, turn.told, names.get(turn.person, ""), digests)


def _log_row(turn: Turn, told: Told, name: str, digests: dict[int, str]) -> list[Any]:
    answer = told.answer
    rule: list[Any] = [None] * 6
    others = [*told.citations]
    if answer.citations:
        first, source = others.pop(0), told.source(answer.citations[0])
        digest = digests.get(source.version or 0)
        rule = [first.document, source.edition, first.section, first.page, digest, first.quote]
    places = ([each.document, told.source(each).edition, each.section] for each in others)
    return [
        datetime.fromtimestamp(turn.asked, UTC).isoformat(timespec="seconds"),
        *(name, turn.on_behalf, turn.channel, turn.audience.role, turn.audience.site),
        *(turn.message, turn.question, turn.outcome, answer.decision, answer.force, answer.answer),
        *rule,
        "; ".join(", ".join(filter(None, place)) for place in places),
        {True: "right", False: "wrong", None: None}[turn.rating],
        turn.comment,
    ]
