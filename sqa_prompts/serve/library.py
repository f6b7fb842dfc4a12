"""Keep the documents up to date: watch the folders, take uploads, index, and compare editions.

Every content that a document has had is copied to `files/`. So an old answer still opens the text
that it was given from.
"""

import hashlib
import json
import logging
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import count
from pathlib import Path, PurePath
from threading import Event, Lock, RLock
from typing import Any, BinaryIO

from pydantic import TypeAdapter

from rcd_io.errors import InputError, name_of
from rcd_io.files import atomic_file
from sqa_prompts.documents import Document, read_document
from sqa_prompts.documents.document import PACKED_BYTES
from sqa_prompts.documents.reading import files_under
from sqa_prompts.forces import Lexicon
from sqa_prompts.search import Index, storage
from sqa_prompts.search.changes import Change, compare_editions
from sqa_prompts.search.editions import Edition
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.people import Audience, folded
from sqa_prompts.serve.shelf import Listed, Shelf, Version

POLL_SECONDS = 2.0
RERANKER: str | bool = True
_RETRY_SECONDS = 30.0
_INDEXES = 8  # how many audiences' indexes are kept in memory
_LONGEST_NAME = 150
_CHANGES = TypeAdapter(list[Change])

_Stamp = tuple[int, ...]  # changes whenever a file does
log = logging.getLogger(__name__)


class Library:
    def __init__(self, database: Database, paths: Sequence[Path], lexicon: Lexicon) -> None:
        self.lexicon, self.ready = lexicon, Event()
        self.problem: str | None = None  # why the last update failed
        self._database, self._paths = database, [path.resolve() for path in paths]
        self._folder = database.folder.resolve()
        self._lock, self._building, self._wake = RLock(), Lock(), Event()
        self._seen: dict[Path, _Stamp] = {}  # at the last look
        self._taken: dict[Path, _Stamp] = {}  # when each was copied
        self._indexed: set[tuple[int, str]] | None = None
        self._stored: storage.Stored | None = None
        self._read: dict[int, tuple[Version, Edition]] = {}  # by document
        self._index = lru_cache(_INDEXES)(self._build_index)
        self._old_text = lru_cache(8)(self._read_copy)
        self.shelf = self._arrange()

    # What the rest of the server reads.

    def open(self, audience: Audience) -> tuple[Shelf, Index]:
        """Return the shelf, and an index of the documents for this audience."""
        with self._building:
            shelf = self.shelf
            names = frozenset(each.name for each in shelf.searched(audience) if each.facts)
            return shelf, self._index(names)

    def version(self, number: int) -> Version:
        row = self._database.row("SELECT * FROM versions WHERE id = ?", number)
        assert row is not None
        return Version(**row)

    def file_of(self, version: Version) -> Path:
        return self._folder / "files" / (version.digest + version.suffix)

    def text_of(self, version: Version) -> Document:
        """Return a version's passages. Raise InputError if it cannot be read."""
        listed = self.shelf.documents[version.document]
        is_current = listed.version and listed.version.id == version.id
        return listed.text if listed.text and is_current else self._old_text(version, listed.name)

    def comparison(self, document: Listed) -> tuple[Version, list[Change]] | None:
        """Return the version before this one, and what has changed since."""
        if not (document.version and (old := self._version_before(document))):
            return None
        query = "SELECT changes FROM comparisons WHERE old = ? AND new = ?"
        stored = self._database.value(query, old, document.version.id)
        return (self.version(old), _CHANGES.validate_json(stored)) if stored else None

    def is_comparing(self, document: Listed) -> bool:
        return bool(
            document.text and self._version_before(document) and not self.comparison(document)
        )

    # What the owner changes.

    def upload(self, file: BinaryIO, filename: str, settings: dict[str, Any]) -> int:
        """Save a new document with these settings, and return its id. It is read soon after."""
        place = re.sub(r"[\x00-\x1f\x7f]", "", re.split(r"[/\\]", filename)[-1]).strip()
        if not place.strip(".") or len(place) > _LONGEST_NAME:
            raise InputError(f"Choose a file whose name has 1 to {_LONGEST_NAME} characters.")
        digest = self._copy(file, place)
        with self._lock:
            with self._database.transaction():
                number = self._add(place, None)
                self._set_version(number, digest, place)
                self._write_settings(number, settings)
            self.shelf = self._arrange()
        self._wake.set()
        return number

    def change(self, document: int, settings: dict[str, Any]) -> None:
        """Set columns of a document. That holds for the next request, without indexing."""
        with self._lock:
            self._write_settings(document, settings)
            self.shelf = self._arrange()
        self._wake.set()

    def delete(self, document: Listed) -> None:
        """Delete the copies of a file that is no longer in use. What it replaced applies again."""
        if not (document.missing or (document.is_upload and document.retired)):
            raise InputError("Retire an upload first, or remove a watched file from its folder.")
        own = "SELECT id FROM versions WHERE document = ?1"
        with self._lock:
            with self._database.transaction():
                gone = {"missing": True, "deleted": True, "replaces": None}
                self._database.update("documents", document.id, **gone)
                statement = f"DELETE FROM comparisons WHERE old IN ({own}) OR new IN ({own})"
                self._database.rows(statement, document.id)
            for row in self._database.rows(
                """SELECT * FROM versions WHERE document = ? AND digest NOT IN (
                       SELECT digest FROM versions JOIN documents d ON d.id = document
                       WHERE NOT deleted)""",
                document.id,
            ):
                self.file_of(Version(**row)).unlink(missing_ok=True)
            self._database.forget_deleted()
            self._old_text.cache_clear()
            self.shelf = self._arrange()
        self._wake.set()

    def _write_settings(self, document: int, settings: dict[str, Any]) -> None:
        earlier = settings.get("replaces")
        while earlier is not None:
            if earlier == document or earlier not in self.shelf.documents:
                raise InputError("A document cannot replace itself, or one that has replaced it.")
            earlier = self.shelf.documents[earlier].replaces
        columns = {name: _as_column(value) for name, value in settings.items()}
        self._database.update("documents", document, **columns, unplaced=False)

    # The thread that watches.

    def watch(self, stopped: Event) -> None:
        while not stopped.is_set():
            self._wake.clear()
            try:
                self.update()
                self.problem = None
            except Exception as error:  # the documents that were read before stay in use
                if str(error) != self.problem and not stopped.is_set():
                    log.error("the documents could not be brought up to date: %s", error)
                self.problem = str(error)
            self._wake.wait(_RETRY_SECONDS if self.problem else POLL_SECONDS)

    def update(self) -> None:
        """Take in what has changed on disk or been uploaded."""
        self._scan()
        rows = self._database.rows(
            """SELECT documents.id, name, path, place, version FROM documents
               WHERE NOT missing AND problem IS NULL AND version IS NOT NULL"""
        )
        wanted = {(row["version"], row["name"]) for row in rows}
        if wanted != self._indexed:
            versions = {row["name"]: self.version(row["version"]) for row in rows}
            # A watched file is read where it is, as a web page may need the files beside it.
            files = {name: self.file_of(version) for name, version in versions.items()}
            files |= {row["name"]: _path(row["path"]) for row in rows if row["path"]}
            storage.index_files(files, self._folder / "index", None, progress=True)
            if any(
                _stamp(path) != self._taken[path] for path in {*files.values()} & {*self._taken}
            ):
                return  # a file changed while it was read, so the next round reads it again
            self._publish(versions, {row["name"]: row["place"] for row in rows})
            self._indexed = wanted
        self.ready.set()
        self._compare()

    def _scan(self) -> None:
        found = dict(self._files())
        stamps = {path: _stamp(path) for path in found}
        # A file that is still being written, or is being saved under another name, is left alone.
        is_settled, self._seen = stamps == self._seen or not self.ready.is_set(), stamps
        if not is_settled or (stamps == self._taken and self.ready.is_set()):
            return
        known = self._database.rows("SELECT id, path FROM documents WHERE path IS NOT NULL")
        numbers = {_path(row["path"]): row["id"] for row in known}
        gone = {number for path, number in numbers.items() if path not in found}
        for path, place in found.items():
            if stamps[path] != self._taken.get(path):
                gone.discard(self._take(path, place, numbers.get(path), gone))
        with self._lock:
            with self._database.transaction():
                for number in gone:
                    self._database.update("documents", number, missing=True)
            self._taken, self.shelf = stamps, self._arrange()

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
        with self._lock, self._database.transaction():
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
        return self._database.insert("documents", name=name, path=where, place=place, unplaced=True)

    def _free_name(self, place: str, own: int | None) -> str:
        path = PurePath(place)
        numbered = (f"{path.stem} ({n}){path.suffix}" for n in count(2))
        query = "SELECT 1 FROM documents WHERE name = ? AND id IS NOT ?"
        names = (name for group in ([path.name, place], numbered) for name in group)
        return next(name for name in names if not self._database.value(query, name, own))

    def _set_version(self, document: int, digest: str, place: str) -> None:
        before = self._database.value("SELECT version FROM documents WHERE id = ?", document)
        query = "SELECT id FROM versions WHERE document = ? AND digest = ?"
        number = self._database.value(query, document, digest) or self._database.insert(
            "versions", document=document, digest=digest, suffix=_suffix(place), added=0
        )
        if number != before:
            self._database.update("versions", number, added=time.time(), follows=before)
            self._database.update("documents", document, version=number)

    def _publish(self, versions: dict[str, Version], places: dict[str, str]) -> None:
        stored = storage.read_index(self._folder / "index")
        entries, read = [], {}
        for entry in stored.entries:
            version, place = versions[entry.document.name], Path(places[entry.document.name])
            # A copy is named by its digest, which must not become the title.
            title = place.stem if entry.document.title == version.digest else entry.document.title
            entries.append(
                replace(entry, document=replace(entry.document, path=place, title=title))
            )
            read[version.document] = version, Edition(entries[-1].document)
        with self._building, self._lock:
            self._stored, self._read = stored._replace(entries=entries), read
            self._index.cache_clear()
            with self._database.transaction():
                self._place_new(self._arrange(), read)
            self.shelf = self._arrange()

    def _place_new(self, shelf: Shelf, read: dict[int, tuple[Version, Edition]]) -> None:
        """Close a new file to those who may not see its other editions, or its folder's files."""
        new = {row[0] for row in self._database.rows("SELECT id FROM documents WHERE unplaced")}
        for listed in (shelf.documents[number] for number in read):
            if listed.text and listed.title != listed.last_title:
                self._database.update("documents", listed.id, title=listed.title)
            if listed.id not in new:
                continue
            others = [each for each in shelf.documents.values() if each.id not in new]
            editions = [each for each in shelf.other_editions(listed) if each.id not in new]
            alike = editions or [e for e in others if folded([e.title]) == folded([listed.title])]
            folder = PurePath(listed.place).parent
            beside = [e for e in others if not e.is_upload and PurePath(e.place).parent == folder]
            closed = [each for each in alike if each.readers] or (
                beside if all(each.readers for each in beside) else []
            )
            settings = {"readers": closed[-1].readers if closed else ()}
            if editions:
                settings |= {"sites": editions[-1].sites, "roles": editions[-1].roles}
            self._write_settings(listed.id, settings)

    def _arrange(self) -> Shelf:
        rows = self._database.rows("SELECT * FROM documents ORDER BY id")
        return Shelf(Listed.of(row, *self._read.get(row["id"], (None, None))) for row in rows)

    def _build_index(self, names: frozenset[str]) -> Index:
        assert self._stored is not None
        entries = [each for each in self._stored.entries if each.document.name in names]
        part = self._stored._replace(entries=entries)
        return Index(self._folder / "index", self.lexicon, RERANKER, part)

    def _read_copy(self, version: Version, name: str) -> Document:
        return read_document(self.file_of(version), name=name, lexicon=self.lexicon)

    # Editions.

    def _version_before(self, document: Listed) -> int | None:
        assert document.version is not None
        if document.version.follows:
            return document.version.follows
        earlier = self.shelf.predecessor(document)
        query = "SELECT version FROM documents WHERE id = ? AND NOT deleted"
        return self._database.value(query, earlier.id) if earlier else None

    def _compare(self) -> None:
        done = {tuple(row) for row in self._database.rows("SELECT old, new FROM comparisons")}
        for listed in self.shelf.documents.values():
            if not (listed.text and listed.version and (old := self._version_before(listed))):
                continue
            if (old, listed.version.id) not in done:
                try:
                    earlier = self.text_of(self.version(old))
                except InputError:
                    earlier = replace(listed.text, passages=())  # so every rule is new
                changes = _CHANGES.dump_json(compare_editions(earlier, listed.text, self.lexicon))
                row = {"old": old, "new": listed.version.id, "changes": changes.decode()}
                self._database.insert("comparisons", **row)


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
