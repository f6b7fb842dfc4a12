"""The documents at one moment: which are in force, whom they apply to, and who may see them.

Each audience is searched in an index that holds only its own documents. So no step of an answer,
not even the correction of a typo, can use a document that the asker may not see.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, lru_cache
from sqlite3 import Row
from typing import Literal

from sqa_prompts.documents import Document
from sqa_prompts.search import editions
from sqa_prompts.search.editions import Edition, Editions
from sqa_prompts.serve.people import Audience, folded

_AUDIENCES = 256  # whose documents are remembered

State = Literal["reading", "unreadable", "missing", "retired", "upcoming", "replaced", "current"]


@dataclass(frozen=True)
class Version:
    """One content of a document."""

    id: int
    document: int
    digest: str
    suffix: str
    added: float
    follows: int | None


@dataclass(frozen=True)
class Listed:
    """A document with the owner's settings."""

    id: int
    name: str
    place: str
    is_upload: bool
    problem: str | None
    missing: bool
    deleted: bool
    retired: bool
    edition: str  # as the owner typed it
    effective: date | None  # as the owner set it
    replaces: int | None
    sites: tuple[str, ...]  # empty for all
    roles: tuple[str, ...]
    readers: tuple[str, ...]  # groups and addresses; empty for everyone
    version: Version | None  # the one that has been read
    facts: Edition | None = field(compare=False)  # what its name and text say
    readable: int | None  # the latest version that could be read, and what it said
    last_title: str
    supersedes: tuple[int, ...]
    labelled: int | None  # the version that `edition` was typed for

    @staticmethod
    def of(row: Row, version: Version | None, facts: Edition | None) -> "Listed":
        effective = row["effective"] and date.fromisoformat(row["effective"])
        return Listed(
            id=row["id"],
            name=facts.document.name if facts else row["name"],  # a moved file is renamed when read
            place=row["place"],
            is_upload=row["path"] is None,
            problem=row["problem"],
            missing=bool(row["missing"]),
            deleted=bool(row["deleted"]),
            retired=bool(row["retired"]),
            edition=row["edition"],
            effective=effective,
            replaces=row["replaces"],
            sites=tuple(json.loads(row["sites"])),
            roles=tuple(json.loads(row["roles"])),
            readers=tuple(json.loads(row["readers"])),
            version=version,
            facts=Edition(facts.document, effective) if facts and effective else facts,
            readable=row["readable"],
            supersedes=tuple(json.loads(row["supersedes"])),
            labelled=row["labelled"],
            last_title=row["title"],
        )

    @property
    def text(self) -> Document | None:
        """The document, if it has been read and has any text."""
        return self.facts.document if self.facts and self.facts.document.passages else None

    @property
    def title(self) -> str:
        return self.text.title if self.text else self.last_title or self.name

    @property
    def unread(self) -> list[str]:
        """What could not be read, and why."""
        parts = self.facts.document.unread if self.facts else ()
        reasons = [
            f"Page {each.page}: {each.reason}" if each.page else each.reason for each in parts
        ]
        return [self.problem] if self.problem else reasons

    @property
    def starts(self) -> date | None:
        return self.effective or (self.facts.effective if self.facts and self.text else None)

    @property
    def is_dated_later(self) -> bool:
        return self.starts is not None and self.starts > editions.today()

    @property
    def label(self) -> str:
        """The edition, as it is shown beside a quote."""
        if not (self.facts and self.text and self.version):
            return self.edition
        added = datetime.fromtimestamp(self.version.added)
        day = f"{added.day} {added:%b %Y}"
        if self.edition:
            is_same = self.labelled == self.version.id
            return self.edition if is_same else f"{self.edition}, as changed on {day}"
        if self.facts.revision:
            kind, numbers = self.facts.revision
            name = chr(numbers[0]) if kind == "letter" else ".".join(map(str, numbers))
            return f"Revision {name}"
        if self.facts.year:
            return f"{self.facts.year} edition"
        return f"As of {day}"

    def applies_to(self, audience: Audience) -> bool:
        """Someone who has not chosen a site gets the documents of all sites, and so for roles."""
        pairs = (audience.site, self.sites), (audience.role, self.roles)
        return all(not (own and names) or folded([own])[0] in folded(names) for own, names in pairs)


class Shelf:
    """It does not change, so threads may share it."""

    def __init__(self, documents: Iterable[Listed]) -> None:
        self.documents: Mapping[int, Listed] = {each.id: each for each in documents}
        self._read = [each for each in self.documents.values() if each.text]
        self._successors: dict[int, list[Listed]] = {}
        for each in self.documents.values():
            if each.replaces is not None:
                self._successors.setdefault(each.replaces, []).append(each)
        self._searched = lru_cache(_AUDIENCES)(self._find_searched)

    def state(self, document: Listed) -> State:
        if document.retired or document.missing:
            return "retired" if document.retired else "missing"
        if not document.text:
            return "unreadable" if document.unread else "reading"
        if document.is_dated_later:
            return "upcoming"
        return "replaced" if any(self._successors_in_effect(document)) else "current"

    def may_see(self, audience: Audience, document: int) -> bool:
        """A replaced document is also closed to those who may not see what replaced it."""
        listed = self.documents[document]
        return all(
            not each.readers or set(folded(each.readers)) & set(audience.groups)
            for each in (listed, *self._successors_in_effect(listed))
        )

    def searched(self, audience: Audience) -> list[Listed]:
        """Return the documents for this audience, with those that could not be read.

        Older editions are included, as `sqa ask` says where they differ. But an old edition does
        not become current for someone because its successor is hidden from them or retired.
        """
        return self._searched(self.narrowed(audience), editions.today())[0]

    def in_force(self, audience: Audience) -> list[Listed]:
        """Return the readable documents that govern this audience today."""
        return self._searched(self.narrowed(audience), editions.today())[1]

    def versions_in_force(self, audience: Audience) -> set[int]:
        return {each.version.id for each in self.in_force(audience) if each.version}

    def narrowed(self, audience: Audience) -> Audience:
        """Return the form in which audiences are compared: with only the groups that matter."""
        role, site = folded([audience.role, audience.site])
        return Audience(role, site, tuple(sorted(self._readers.intersection(audience.groups))))

    def _find_searched(self, audience: Audience, _: date) -> tuple[list[Listed], list[Listed]]:
        later = {
            each.id: {e.id for e in self.later_editions(each) if e.applies_to(audience)}
            for each in self.documents.values()
            if self.state(each) in ("current", "unreadable")
            and each.applies_to(audience)
            and self.may_see(audience, each.id)
        }
        governing = {n for n in later if self.documents[n].text and not later[n]}
        searched = [self.documents[n] for n in later if not later[n] or later[n] & governing]
        return searched, [each for each in searched if each.id in governing]

    def later_editions(self, document: Listed) -> list[Listed]:
        """Return the documents that supersede this one by their name and text, or once did."""
        found = [
            self._read[other]
            for at, other in self._edition_pairs(document)
            if self._editions.prevails(other, at)
            and not self._editions.prevails(at, other)
            and not (document.is_dated_later or self._read[other].is_dated_later)
            and self._read[other].id != document.replaces
        ]
        return found + [each for each in self._unread if document.id in each.supersedes]

    def other_editions(self, document: Listed) -> list[Listed]:
        return [self._read[other] for _, other in self._edition_pairs(document)]

    def predecessor(self, document: Listed) -> Listed | None:
        """Return the edition that this one follows, or will follow once it takes effect."""
        if document.replaces is not None:
            return self.documents[document.replaces]
        older = [
            each
            for each in self.other_editions(document)
            if not each.is_dated_later
            and (document.is_dated_later or document in self.later_editions(each))
        ]
        latest = (e for e in older if not any(other in older for other in self.later_editions(e)))
        return next(latest, None)

    def named(
        self, kind: Literal["sites", "roles", "readers"], audience: Audience | None = None
    ) -> list[str]:
        """Return the sites, roles or readers of all documents, or of those that it may see."""
        shown = (e for e in self.documents.values() if not audience or self.may_see(audience, e.id))
        names = [name for each in shown for name in getattr(each, kind)]
        return sorted(dict(zip(folded(names), names, strict=True)).values())

    def _successors_in_effect(self, document: Listed) -> Iterator[Listed]:
        """Yield what the owner has replaced it by, directly or not, even if that is retired."""
        for each in self._successors.get(document.id, ()):
            if (each.text or each.last_title) and not each.is_dated_later:
                yield each
            yield from self._successors_in_effect(each)

    def _edition_pairs(self, document: Listed) -> list[tuple[int, int]]:
        at = self._positions.get(document.id)
        return [] if at is None else [(at, other) for other in sorted(self._editions.others[at])]

    @cached_property
    def _readers(self) -> set[str]:
        return set(folded(self.named("readers")))

    @cached_property
    def _unread(self) -> list[Listed]:
        """Those without text, but not a file that has simply been taken out of its folder."""
        unread = (each for each in self.documents.values() if not each.text and each.supersedes)
        return [each for each in unread if each.retired or not each.missing]

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {each.id: at for at, each in enumerate(self._read)}

    @cached_property
    def _editions(self) -> Editions:
        return Editions([each.facts for each in self._read if each.facts])
