"""Who is asking: people and programs, their role and site, their tokens, and deleting them."""

import hashlib
import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Row
from typing import Literal

from pydantic import TypeAdapter

from sqa_prompts.serve.database import Database

KEY_PREFIX = "sqa-"
SESSION_SECONDS = 12 * 3600
LONGEST_NAME = 80  # characters of a role or a site


@dataclass(frozen=True)
class Identity:
    """What sign-in says about someone. They cannot change it."""

    id: str
    name: str
    kind: Literal["person", "program", "visitor"]  # a visitor uses a server without sign-in
    groups: tuple[str, ...] = ()  # in lower case, with their own name or address
    role: str | None = None  # None if they choose it themselves
    site: str | None = None


@dataclass(frozen=True)
class Audience:
    """All that an answer depends on, of the person who asks."""

    role: str = ""
    site: str = ""
    groups: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        """What the model is told about the asker."""
        role, site = f"My job is: {self.role}.", f"I work at: {self.site}."
        return " ".join([role] * bool(self.role) + [site] * bool(self.site))


@dataclass(frozen=True)
class Person:
    identity: Identity
    audience: Audience
    is_owner: bool

    @property
    def id(self) -> str:
        return self.identity.id


IDENTITY, AUDIENCE = TypeAdapter(Identity), TypeAdapter(Audience)


def folded(names: Iterable[str]) -> tuple[str, ...]:
    """Return names in the form in which they are compared."""
    return tuple(" ".join(name.casefold().split()) for name in names)


def names_in(text: str) -> tuple[str, ...]:
    """Split a typed list, such as "Leeds, York; Hull"."""
    names = (" ".join(each.split()) for each in re.split(r"[,;\n]", text))
    return tuple(dict.fromkeys(filter(None, names)))


def audience_of(database: Database, identity: Identity) -> Audience:
    chosen = database.row("SELECT role, site FROM people WHERE id = ?", identity.id) or ("", "")
    role = chosen[0] if identity.role is None else identity.role
    site = chosen[1] if identity.site is None else identity.site
    return Audience(role, site, identity.groups)


def remember(database: Database, identity: Identity) -> None:
    """Give someone a row, before anything of theirs is saved."""
    upsert = (
        "INSERT INTO people (id, name) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET name = ?2"
    )
    database.rows(upsert, identity.id, identity.name)


def choose(database: Database, identity: Identity, role: str, site: str) -> None:
    role, site = (" ".join(each.split())[:LONGEST_NAME] for each in (role, site))
    with database.transaction():
        remember(database, identity)
        database.update("people", identity.id, role=role, site=site)


# Tokens.


def issue_token(database: Database, identity: Identity) -> str:
    """Return a new API key for a program, or a session for a person."""
    is_key, now = identity.kind == "program", time.time()
    token = KEY_PREFIX * is_key + secrets.token_urlsafe(32)
    with database.transaction():
        remember(database, identity)
        database.rows("DELETE FROM tokens WHERE expires < ?", now)
        database.insert(
            "tokens",
            hash=_hash(token),
            person=identity.id,
            identity=IDENTITY.dump_json(identity).decode(),
            made=now,
            expires=None if is_key else now + SESSION_SECONDS,
        )
    return token


def identity_of(database: Database, token: str) -> Identity | None:
    query = "SELECT identity FROM tokens WHERE hash = ? AND (expires IS NULL OR expires > ?)"
    stored = database.value(query, _hash(token), time.time())
    return IDENTITY.validate_json(stored) if stored else None


def revoke_tokens(database: Database, person: str) -> None:
    database.rows("DELETE FROM tokens WHERE person = ?", person)


def keys(database: Database) -> list[tuple[Identity, float]]:
    """Return each API key's program, and when the key was made."""
    rows = database.rows("SELECT identity, made FROM tokens WHERE expires IS NULL ORDER BY made")
    return [(IDENTITY.validate_json(identity), made) for identity, made in rows]


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


# A person's data.


def find_people(database: Database, text: str, limit: int) -> list[Row]:
    """Return the names that contain `text`, with how often and when each last asked.

    They include the users that programs have named.
    """
    return database.rows(
        """SELECT name, count(asked) AS questions, max(asked) AS latest FROM (
               SELECT name, asked FROM people LEFT JOIN turns ON person = people.id
               WHERE people.id NOT IN (SELECT person FROM tokens WHERE expires IS NULL)
               UNION ALL SELECT on_behalf, asked FROM turns WHERE on_behalf != '')
           WHERE instr(lower(name), lower(?)) GROUP BY lower(name) ORDER BY latest DESC LIMIT ?""",
        text.strip(),
        limit,
    )


def delete_person(database: Database, name: str) -> int:
    """Delete all that is kept of the people of this name. Return the number of their turns.

    An approved answer stays if someone else has asked the same question.
    """
    people = "SELECT id FROM people WHERE lower(name) = lower(?1)"
    theirs = f"SELECT id FROM turns WHERE person IN ({people}) OR lower(on_behalf) = lower(?1)"
    with database.transaction():
        other = f"SELECT id FROM turns WHERE wording = approvals.wording AND id NOT IN ({theirs})"
        database.rows(
            f"""UPDATE approvals SET turn = coalesce(({other} LIMIT 1), turn)
                WHERE turn IN ({theirs})""",
            name,
        )
        count = database.value(f"SELECT count(*) FROM ({theirs})", name)
        database.rows(f"DELETE FROM turns WHERE id IN ({theirs})", name)
        database.rows(f"DELETE FROM people WHERE id IN ({people})", name)
    database.forget_deleted()
    return count
