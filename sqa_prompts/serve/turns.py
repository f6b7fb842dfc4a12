"""A turn is a question with what the person was told. Turns make the conversations and the log."""

import re
import secrets
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from sqlite3 import Row
from typing import Any, Literal

from pydantic import TypeAdapter

from sqa_prompts.answers import Answer
from sqa_prompts.answers.choosing import OTHER_ROLES
from sqa_prompts.documents.citations import Citation
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.people import AUDIENCE, Audience
from sqa_prompts.serve.shelf import Shelf

Channel = Literal["page", "api", "reply"]
Outcome = Literal["answered", "approved", "unsure", "warning", "not_found", "failed"]
LONGEST_MESSAGE = 1_000  # characters of a question or a comment

# Words, numbers with their signs, and symbols that change a meaning.
_WORDING = re.compile(r"(?:(?<!\w)[-−.])?\d+(?:[.,:/-]\d+)*|\w+|[^\w\s.,;:!?¿¡'\"’‘“”„«»()\-–—…]")


@dataclass(frozen=True)
class Source:
    """A document as it was when the answer was given."""

    document: int
    version: int | None  # None if the file could not be opened
    title: str
    edition: str


@dataclass(frozen=True)
class Told:
    """What a person was told."""

    answer: Answer
    nearest: tuple[Citation, ...]  # shown where the answer cites nothing
    sources: dict[str, Source]  # each document that it names, by name

    @staticmethod
    def of(answer: Answer, nearest: Sequence[Citation], shelf: Shelf) -> "Told":
        nearest = () if answer.citations else tuple(nearest)
        parts: list[Any] = [*answer.citations, *nearest, *answer.related, *answer.unread]
        names = {each.document for each in parts}
        sources = {
            each.name: Source(
                each.id, each.version.id if each.version else None, each.title, each.label
            )
            for each in shelf.documents.values()
            if each.name in names
        }
        return Told(answer, nearest, sources)

    @property
    def citations(self) -> Sequence[Citation]:
        return self.answer.citations or self.nearest

    def source(self, citation: Citation) -> Source:
        return self.sources[citation.document or ""]

    def is_current(self, audience: Audience, shelf: Shelf) -> bool:
        """Whether the provisions that it is based on still govern this audience."""
        used = (each for each in self.answer.citations if each.role not in OTHER_ROLES)
        return {self.source(each).version for each in used} <= shelf.versions_in_force(audience)

    def has_current_names(self, shelf: Shelf) -> bool:
        """Whether none of its documents has been moved or renamed."""
        return all(shelf.documents[each.document].name == n for n, each in self.sources.items())

    def for_audience(self, audience: Audience, shelf: Shelf) -> "Told | None":
        """Return None if it draws on a document that the audience may not see now."""
        hidden = {
            n for n, each in self.sources.items() if not shelf.may_see(audience, each.document)
        }
        used: list[Any] = [*self.citations, *self.answer.related]
        if any(each.document in hidden for each in used):
            return None
        unread = tuple(each for each in self.answer.unread if each.document not in hidden)
        return replace(self, answer=replace(self.answer, unread=unread))


TOLD = TypeAdapter(Told)


@dataclass(frozen=True)
class Turn:
    """A row of the table `turns`, where the fields are explained."""

    id: str
    conversation: str
    person: str
    on_behalf: str
    channel: Channel
    asked: float
    message: str
    audience: Audience
    question: str
    wording: str
    outcome: Outcome | None
    told: Told | None
    draft: Told | None
    setup: str | None
    eligible: bool
    rating: bool | None
    comment: str
    sent: bool
    settled: bool
    unseen: bool
    correct: bool | None
    drawn: float | None
    retrieval: float | None
    waiting: bool  # for the owner

    @staticmethod
    def of(row: Row) -> "Turn":
        fields = dict(row)
        fields["audience"] = AUDIENCE.validate_json(row["audience"])
        fields |= {n: row[n] and TOLD.validate_json(row[n]) for n in ("told", "draft")}
        fields |= {n: None if row[n] is None else bool(row[n]) for n in ("rating", "correct")}
        return Turn(**fields)

    @property
    def proposed(self) -> Told:
        """The model's answer, whether it was given or held back."""
        found = self.draft or self.told
        assert found is not None
        return found


def wording_of(question: str) -> str:
    """Return the form in which two questions count as the same."""
    text = unicodedata.normalize("NFKC", question).casefold()
    return " ".join(_WORDING.findall(re.sub(r"(?<=[^\W\d])['’](?=\w)", "", text)))


def add_turn(
    database: Database,
    person: str,
    audience: Audience,
    message: str,
    channel: Channel,
    conversation: str | None = None,
    **more: Any,
) -> str:
    """Save a turn and return its id. Without a conversation, it starts one of the same id."""
    turn = secrets.token_hex(12)
    database.insert(
        "turns",
        id=turn,
        conversation=conversation or turn,
        person=person,
        channel=channel,
        asked=time.time(),
        message=message,
        audience=AUDIENCE.dump_json(audience).decode(),
        question=message,
        wording=wording_of(message),
        **more,
    )
    return turn


def as_json(told: Told | None) -> str | None:
    return TOLD.dump_json(told).decode() if told else None


def find_turns(database: Database, condition: str, *values: Any) -> list[Turn]:
    """`condition` is the statement after WHERE. It must be a constant."""
    return [*map(Turn.of, database.rows(f"SELECT * FROM turns WHERE {condition}", *values))]


def get_turn(database: Database, turn: str) -> Turn | None:
    return next(iter(find_turns(database, "id = ?", turn)), None)


def conversation(database: Database, person: str, key: str) -> list[Turn]:
    return find_turns(database, "conversation = ? AND person = ? ORDER BY asked", key, person)


def conversations(database: Database, person: str, limit: int, skip: int = 0) -> list[Row]:
    """Return a person's conversations on the page: those with an unseen reply, then the latest."""
    return database.rows(
        """SELECT first.id, first.message, max(t.asked) AS latest, max(t.unseen) AS unseen
           FROM turns t JOIN turns first ON first.id = t.conversation
           WHERE t.person = ? AND t.channel != 'api'
           GROUP BY first.id ORDER BY 4 DESC, 3 DESC LIMIT ? OFFSET ?""",
        person,
        limit,
        skip,
    )
