"""Keep the documents read and indexed, give each audience its index, and compare editions."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import lru_cache
from pathlib import Path
from threading import Event, Lock

from pydantic import TypeAdapter

from rcd_io.errors import InputError
from sqa_prompts.documents import Document, read_document
from sqa_prompts.forces import Lexicon
from sqa_prompts.search import Index, storage
from sqa_prompts.search.changes import Change, compare_editions
from sqa_prompts.search.editions import Edition
from sqa_prompts.serve.catalogue import Catalogue, Present
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.people import Audience
from sqa_prompts.serve.shelf import Listed, Shelf, Version

POLL_SECONDS = 2.0
RERANKER: str | bool = True
_RETRY_SECONDS = 30.0
_INDEXES = 16  # how many audiences' indexes are kept in memory
_CHANGES = TypeAdapter(list[Change])

log = logging.getLogger(__name__)


class Library:
    def __init__(self, database: Database, paths: Sequence[Path], lexicon: Lexicon) -> None:
        self.catalogue, self.lexicon, self.ready = Catalogue(database, paths), lexicon, Event()
        self.problem: str | None = None  # why the last update failed
        self._database, self._folder = database, database.folder / "index"
        self._arranging, self._building, self._wake = Lock(), Lock(), Event()
        self._indexed: dict[str, Present] | None = None
        self._stored: storage.Stored | None = None
        self._read: dict[int, tuple[Version, Edition]] = {}  # by document
        self._index = lru_cache(_INDEXES)(self._build_index)
        self._old_text = lru_cache(8)(self._read_copy)
        self._arrange()

    def open(self, audience: Audience) -> tuple[Shelf, Index]:
        """Return the shelf, and an index of the documents for this audience."""
        with self._building:
            shelf = self.shelf
            read = (each for each in shelf.searched(audience) if each.facts)
            return shelf, self._index(frozenset((each.name, each.effective) for each in read))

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
        return (self.catalogue.version(old), _CHANGES.validate_json(stored)) if stored else None

    def is_comparing(self, document: Listed) -> bool:
        return bool(self._version_before(document) and not self.comparison(document))

    @contextmanager
    def changing(self) -> Iterator[Catalogue]:
        """A change to settings holds for the next request. A new file is read soon after."""
        yield self.catalogue
        self._arrange()
        self._wake.set()

    # The thread that watches.

    def watch(self, stopped: Event) -> None:
        while not stopped.is_set():
            self._wake.clear()
            try:
                self._update()
                self.problem = None
            except Exception as error:  # the documents that were read before stay in use
                if str(error) != self.problem and not stopped.is_set():
                    log.error("the documents could not be brought up to date: %s", error)
                self.problem = str(error)
            self._wake.wait(_RETRY_SECONDS if self.problem else POLL_SECONDS)

    def _update(self) -> None:
        catalogue = self.catalogue
        if catalogue.scan():
            self._arrange()
        if (present := catalogue.present()) != self._indexed:
            # A watched file is read where it is, as a web page may need the files beside it.
            paths = {name: each.path for name, each in present.items() if each.path}
            in_place = {name: path for name, path in paths.items() if catalogue.is_as_copied(path)}
            copies = {name: catalogue.file_of(each.version) for name, each in present.items()}
            storage.index_files(copies | in_place, self._folder, None, progress=True)
            if not all(map(catalogue.is_as_copied, in_place.values())):
                storage.index_files(copies, self._folder, None, progress=True)
            self._publish(present)
        if catalogue.note_editions(self.shelf):
            self._arrange()
        self.ready.set()
        self._compare()

    def _publish(self, present: dict[str, Present]) -> None:
        stored = storage.read_index(self._folder)
        entries, read = [], {}
        for entry in stored.entries:
            version, place, _ = present[(document := entry.document).name]
            # A copy is named by its digest, which must not become the title.
            title = Path(place).stem if document.title == version.digest else document.title
            document = replace(document, path=Path(place), title=title)
            entries.append(replace(entry, document=document))
            read[version.document] = version, Edition(document)
        with self._building, self._arranging:
            self.catalogue.note_read(self._shelf_of(read))
            self._stored, self._read, self._indexed = (
                stored._replace(entries=entries),
                read,
                present,
            )
            self._index.cache_clear()
            self.shelf = self._shelf_of(read)

    def _arrange(self) -> None:
        with self._arranging:
            self.shelf = self._shelf_of(self._read)

    def _shelf_of(self, read: dict[int, tuple[Version, Edition]]) -> Shelf:
        rows = self._database.rows("SELECT * FROM documents ORDER BY id")
        return Shelf(Listed.of(row, *read.get(row["id"], (None, None))) for row in rows)

    def _build_index(self, documents: frozenset[tuple[str, date | None]]) -> Index:
        """Each document comes with the first day that the owner has given it, if any."""
        assert self._stored is not None
        starts = dict(documents)
        entries = [each for each in self._stored.entries if each.document.name in starts]
        part = self._stored._replace(entries=entries)
        return Index(self._folder, self.lexicon, RERANKER, part, starts)

    def _read_copy(self, version: Version, name: str) -> Document:
        return read_document(self.catalogue.file_of(version), name=name, lexicon=self.lexicon)

    # Editions.

    def _version_before(self, document: Listed) -> int | None:
        if not (document.text and document.version):
            return None
        earlier = self.shelf.predecessor(document)
        return document.version.follows or (earlier.readable if earlier else None)

    def _compare(self) -> None:
        done = {tuple(row) for row in self._database.rows("SELECT old, new FROM comparisons")}
        for listed in self.shelf.documents.values():
            old = self._version_before(listed)
            if old and listed.text and listed.version and (old, listed.version.id) not in done:
                try:
                    earlier = self.text_of(self.catalogue.version(old))
                except InputError:
                    earlier = replace(listed.text, passages=())  # so every rule is new
                changes = _CHANGES.dump_json(compare_editions(earlier, listed.text, self.lexicon))
                row = {"old": old, "new": listed.version.id, "changes": changes.decode()}
                self._database.insert("comparisons", **row)
