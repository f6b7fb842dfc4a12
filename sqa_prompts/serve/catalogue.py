"""The record of documents and their versions: uploads, watched folders and the owner's settings.

Every content that a document has had is copied to `files/`. So an old answer still opens the text
that it was given from.
"""

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count
from pathlib import Path, PurePath
from typing import Any, BinaryIO, NamedTuple

from rcd_io.errors import InputError, name_of
from rcd_io.files import atomic_file
from sqa_prompts.documents.document import PACKED_BYTES
from sqa_prompts.documents.reading import files_under
from sqa_prompts.search.editions import without_marks
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.shelf import Listed, Shelf, Version

_LONGEST_NAME = 150

_Stamp = tuple[int, ...]  # changes whenever a file does


class Present(NamedTuple):
    """A document that has a file to read."""

    version: Version
    place: str
    path: Path | None  # of a watched file


class Catalogue:
    def __init__(self, database: Database, paths: Sequence[Path]) -> None:
        self._database, self._paths = database, [path.resolve() for path in paths]
        self._folder = database.folder.resolve()
        self._seen: dict[Path, _Stamp] | None = None  # at the last look
        self._taken: dict[Path, _Stamp] = {}  # when each was copied

    def version(self, number: int) -> Version:
        row = self._database.row("SELECT * FROM versions WHERE id = ?", number)
        assert row is not None
        return Version(**row)

    def file_of(self, version: Version) -> Path:
        return self._folder / "files" / (version.digest + version.suffix)

    def present(self) -> dict[str, Present]:
        """Return the documents to index, by name."""
        query = "SELECT * FROM documents WHERE NOT missing AND problem IS NULL AND version NOT NULL"
        return {
            r["name"]: Present(
                self.version(r["version"]), r["place"], r["path"] and _path(r["path"])
            )
            for r in self._database.rows(query)
        }

    def is_as_copied(self, path: Path) -> bool:
        return _stamp(path) == self._taken.get(path)

    # What the owner changes.

    def upload(self, file: BinaryIO, filename: str, settings: dict[str, Any]) -> int:
        place = re.sub(r"[\x00-\x1f\x7f]", "", re.split(r"[/\\]", filename)[-1]).strip()
        if not place.strip(".") or len(place) > _LONGEST_NAME:
            raise InputError(f"Choose a file whose name has 1 to {_LONGEST_NAME} characters.")
        digest = self._copy(file, place)
        with self._database.transaction():
            number = self._add(place, None)
            self._set_version(number, digest, place)
            self.change(number, settings)
        return number

    def change(self, document: int, settings: dict[str, Any]) -> None:
        """Set columns of a document."""
        with self._database.transaction():
            earlier = settings.get("replaces")
            while earlier is not None:
                row = self._database.row("SELECT replaces FROM documents WHERE id = ?", earlier)
                if earlier == document or row is None:
                    raise InputError("A document cannot replace itself, or its own successor.")
                earlier = row["replaces"]
            columns = {name: _as_column(value) for name, value in settings.items()}
            if "edition" in settings:
                columns["labelled"] = self._column(document, "version")
            self._database.update("documents", document, **columns)

    def delete(self, document: Listed) -> None:
        """Delete the copies of a file that is no longer in use, and retire its older editions."""
        if not (document.missing or (document.is_upload and document.retired)):
            raise InputError("Retire an upload first, or remove a watched file from its folder.")
        database, own = self._database, "SELECT id FROM versions WHERE document = ?1"
        with database.transaction():
            for older in filter(None, (document.replaces, *document.supersedes)):
                database.update("documents", older, retired=True)
            link = "UPDATE documents SET replaces = ? WHERE replaces = ?"
            database.rows(link, document.replaces, document.id)
            gone = {"missing": True, "deleted": True, "replaces": None, "supersedes": ()}
            self.change(document.id, gone | {"readable": None})
            database.rows(
                f"DELETE FROM comparisons WHERE old IN ({own}) OR new IN ({own})", document.id
            )
        for row in database.rows(
            """SELECT * FROM versions WHERE document = ? AND digest NOT IN (
                   SELECT digest FROM versions JOIN documents d ON d.id = document
                   WHERE NOT deleted)""",
            document.id,
        ):
            self.file_of(Version(**row)).unlink(missing_ok=True)
        database.forget_deleted()

    # The watched folders.

    def scan(self) -> bool:
        """Record new, changed, moved and removed files. Return whether there were any.

        A file counts once it is the same at two looks, so one that is being written is left alone.
        """
        found = dict(self._files())
        stamps = {path: _stamp(path) for path in found}
        before, self._seen = stamps if self._seen is None else self._seen, stamps
        rows = self._database.rows("SELECT id, path, missing FROM documents WHERE path NOT NULL")
        numbers = {_path(row["path"]): row["id"] for row in rows}
        gone = {n for path, n in numbers.items() if path not in found and path not in before}
        changed = [p for p in found if before.get(p) == stamps[p] != self._taken.get(p)]
        for path in changed:
            gone.discard(self._take(path, found[path], numbers.get(path), gone))
            self._taken[path] = stamps[path]
        removed = [row for row in rows if row["id"] in gone and not row["missing"]]
        for row in removed:
            self._database.update("documents", row["id"], missing=True)
        self._taken = {path: each for path, each in self._taken.items() if path in found}
        return bool(changed or removed)

    def _files(self) -> Iterator[tuple[Path, str]]:
        """Yield each watched file, with its path below the folder that was given."""
        for root in self._paths:
            for path in files_under(root) if root.is_dir() else [root] * root.exists():
                if not path.is_relative_to(self._folder):
                    below = path.name if path == root else path.relative_to(root).as_posix()
                    yield path, name_of(below)

    def _take(self, path: Path, place: str, number: int | None, gone: set[int]) -> int:
        """Record a new or changed file, and return its document. A moved file keeps its own."""
        digest = problem = None
        try:
            if not path.is_file():
                problem = "it is not a file that can be opened"
            elif path.stat().st_size > PACKED_BYTES:
                problem = f"it is larger than the limit of {PACKED_BYTES // 10**6} MB"
            else:
                with path.open("rb") as file:
                    digest = self._copy(file, place)
        except (PermissionError, FileNotFoundError) as error:
            problem = error.strerror
        with self._database.transaction():
            if number is None:
                moved = self._database.rows(
                    """SELECT d.id, place FROM documents d LEFT JOIN versions v ON v.id = version
                       WHERE digest = ?1 OR place = ?2 ORDER BY place != ?2""",
                    digest,
                    place,
                )
                number, before = next((tuple(r) for r in moved if r["id"] in gone), (None, None))
                if number is None:
                    number = self._add(place, path)
                elif before != place:
                    self._database.update("documents", number, name=self._free_name(place, number))
            values = {"path": bytes(path), "place": place, "problem": problem}
            self._database.update("documents", number, **values, missing=False, deleted=False)
            if digest:
                self._set_version(number, digest, place)
        return number

    def _copy(self, file: BinaryIO, place: str) -> str:
        digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        if not (target := self._folder / "files" / (digest + _suffix(place))).exists():
            file.seek(0)
            with atomic_file(target) as copy:
                shutil.copyfileobj(file, copy)
        return digest

    def _add(self, place: str, path: Path | None) -> int:
        name, where = self._free_name(place, None), path and bytes(path)
        return self._database.insert("documents", name=name, path=where, place=place)

    def _free_name(self, place: str, own: int | None) -> str:
        path = PurePath(place)
        numbered = (f"{path.stem} ({n}){path.suffix}" for n in count(2))
        query = "SELECT 1 FROM documents WHERE name = ? AND id IS NOT ?"
        names = (name for group in ([path.name, place], numbered) for name in group)
        return next(name for name in names if not self._database.value(query, name, own))

    def _set_version(self, document: int, digest: str, place: str) -> None:
        query = "SELECT id FROM versions WHERE document = ? AND digest = ?"
        number = self._database.value(query, document, digest) or self._database.insert(
            "versions", document=document, digest=digest, suffix=_suffix(place), added=0
        )
        readable = self._column(document, "readable")
        if number not in (readable, self._column(document, "version")):
            self._database.update("versions", number, added=time.time(), follows=readable)
        self._database.update("documents", document, version=number)

    def _column(self, document: int, name: str) -> Any:
        return self._database.value(f"SELECT {name} FROM documents WHERE id = ?", document)

    # After reading.

    def note_read(self, shelf: Shelf) -> None:
        """Record each version that has just been read, before anyone can search it."""
        with self._database.transaction():
            for each in shelf.documents.values():
                if each.text and each.version and each.version.id != each.readable:
                    read = {"title": each.title, "readable": each.version.id}
                    self.change(each.id, read | self._inherited(each, shelf))

    def note_editions(self, shelf: Shelf) -> bool:
        """Record what each document supersedes, which still holds if it can no longer be read."""
        older: dict[int, list[int]] = {n: [] for n, each in shelf.documents.items() if each.text}
        for each in shelf.documents.values():
            for later in shelf.later_editions(each):
                older.get(later.id, []).append(each.id)
        changed = [n for n in older if tuple(older[n]) != shelf.documents[n].supersedes]
        for number in changed:
            self.change(number, {"supersedes": tuple(older[number])})
        return bool(changed)

    def _inherited(self, document: Listed, shelf: Shelf) -> dict[str, Any]:
        """Return the settings that a new text takes from the documents that it is a form of.

        So a closed document does not become open through a new edition, a copy or a new name.
        """
        assert document.version is not None
        query = "SELECT document FROM versions WHERE digest = ?"
        same = {row[0] for row in self._database.rows(query, document.version.digest)}
        others = [e for e in shelf.documents.values() if e.last_title and e.id != document.id]
        alike, editions = [each for each in others if each.id in same], []
        title = without_marks(document.title)
        is_new = not document.last_title
        if document.replaces is None and (is_new or title != without_marks(document.last_title)):
            titled = [each for each in others if without_marks(each.last_title) == title]
            editions = [each for each in shelf.other_editions(document) if each in others]
            editions = editions or [each for each in titled if each.missing]
            alike = [*titled, *editions, *alike]
        closed = [each for each in alike if each.readers]
        if is_new and not (closed or document.is_upload):
            folder = PurePath(document.place).parent
            beside = [e for e in others if not e.is_upload and PurePath(e.place).parent == folder]
            closed = beside if all(each.readers for each in beside) else []
        settings = {"readers": closed[-1].readers} if closed else {}
        if editions and is_new:
            settings |= {"sites": editions[-1].sites, "roles": editions[-1].roles}
        return {name: value for name, value in settings.items() if not getattr(document, name)}


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def _suffix(place: str) -> str:
    suffix = PurePath(place).suffix.lower()
    return suffix if re.fullmatch(r"\.\w{1,10}", suffix, re.ASCII) else ""


def _as_column(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value) if isinstance(value, tuple) else value
