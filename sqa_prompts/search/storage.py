"""An index on disk, which is one SQLite file: `update_index` writes it and `read_index` reads it.

Entries and vectors are keyed by their inputs, and are saved as soon as they are made. The list of
documents changes in one last transaction. So an interrupted run loses no work, and searches see the
earlier index until the run has finished.
"""

import hashlib
import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from rcd_io import terminal
from rcd_io.errors import InputError
from rcd_io.text import require_version
from sqa_prompts.documents import (
    READER_VERSION,
    Document,
    Unread,
    find_documents,
    linked_files,
    read_document,
)
from sqa_prompts.search import models
from sqa_prompts.search.statements import IndexedStatement, heading_of, searchable_statements

FORMAT_VERSION = 1
ENTRY_VERSION = 4  # increase it when the same passages would give other statements or terms
_FILE = "index.sqlite"
_APPLICATION_ID = 0x53514131  # "SQA1"
_BUSY_SECONDS = 120
_TEXTS_PER_COMMIT = 256
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE documents (name TEXT PRIMARY KEY, entry BLOB NOT NULL);
CREATE TABLE entries (key BLOB PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL);
COMMIT;
"""

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Changes:
    """What one run of the indexer did, by file name."""

    read: tuple[str, ...] = ()  # new or changed
    kept: tuple[str, ...] = ()
    forgotten: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    """One document as the index stores it."""

    document: Document  # it has no passages if the file could not be read
    statements: tuple[IndexedStatement, ...]
    reader: int = 0  # the READER_VERSION that read it; 0 if that was not recorded

    @staticmethod
    def read(path: Path, name: str) -> "Entry":
        try:
            document = read_document(path, name=name)
        except InputError as error:
            unread = Unread(name, None, str(error).removeprefix(f"{name}: "))
            return Entry(Document(name, path, name, "en", (), unread=(unread,)), (), READER_VERSION)
        return Entry(document, tuple(searchable_statements(document)), READER_VERSION)

    @property
    def texts(self) -> list[str]:
        """The texts that need a vector: the statements, and each passage's headings."""
        return [s.text for s in self.statements] + [heading_of(p) for p in self.document.passages]

    def to_json(self) -> str:
        fields = asdict(self)
        del fields["document"]["path"]  # an index may be shared, and local paths are private
        return json.dumps(fields, separators=(",", ":"))

    @staticmethod
    def from_json(text: str) -> "Entry":
        fields = json.loads(text)
        fields["document"]["path"] = fields["document"]["name"]
        return _ENTRY.validate_python(fields)


_ENTRY = TypeAdapter(Entry)


class Stored(NamedTuple):
    embedder: str
    entries: list[Entry]
    vectors: dict[bytes, bytes]


def read_index(folder: Path) -> Stored:
    """Read a whole index in one transaction."""
    with _connect(folder) as database:
        database.execute("BEGIN")
        settings = dict(database.execute("SELECT name, value FROM settings"))
        if "embedder" not in settings:
            raise _unfinished(folder)
        rows = database.execute(
            "SELECT e.entry FROM documents d LEFT JOIN entries e ON key = d.entry ORDER BY name"
        )
        entries = [Entry.from_json(entry) for (entry,) in rows]
        vectors = dict(database.execute("SELECT key, vector FROM vectors"))
    subfolders = dict(json.loads(settings.get("folders", "{}")))
    for at, entry in enumerate(entries):
        if subfolder := subfolders.get(entry.document.name):
            path = Path(subfolder, entry.document.path.name)
            entries[at] = replace(entry, document=replace(entry.document, path=path))
    return Stored(settings["embedder"], entries, vectors)


def update_index(paths: Paths, out: Path, embedder: str | None, progress: bool) -> Changes:
    """Make the index in `out` hold exactly the documents under `paths`."""
    own = str(out.resolve() / _FILE)  # the names of its journal and its lock start the same
    found = find_documents(paths).items()
    files = {name: path for name, path in found if not str(path.resolve()).startswith(own)}
    return index_files(files, out, embedder, progress)


def index_files(files: dict[str, Path], out: Path, embedder: str | None, progress: bool) -> Changes:
    """Make the index in `out` hold exactly these files, under these names."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; an index needs a folder")
    out.mkdir(parents=True, exist_ok=True)
    with _write_lock(out.resolve() / _FILE), _connect(out, create=True) as database:
        settings = dict(database.execute("SELECT name, value FROM settings"))
        embedder = embedder or settings.get("embedder", models.EMBEDDER)
        if Path(embedder).is_dir():  # it must be found from any working directory
            embedder = str(Path(embedder).resolve())
        before = dict(database.execute("SELECT name, entry FROM documents"))
        keys = {name: _entry_key(name, path, embedder) for name, path in files.items()}
        saved = {key for (key,) in database.execute("SELECT key FROM entries")}
        todo = [name for name in files if keys[name] not in saved]
        for number, name in enumerate(todo, 1):
            entry = Entry.read(files[name], name)
            label = f"{ascii(name)[1:-1]} ({number} of {len(todo)})"
            _embed(database, entry, embedder, label, progress)
            with database:
                database.execute("INSERT INTO entries VALUES (?, ?)", (keys[name], entry.to_json()))
        now = {"embedder": embedder, "folders": _subfolders(files)}
        if keys != before or saved != set(keys.values()) or settings != now:
            _publish(database, keys, now)
    kept = tuple(name for name in files if before.get(name) == keys[name])
    read = tuple(name for name in files if before.get(name) != keys[name])
    return Changes(read, kept, tuple(name for name in before if name not in files))


def key_of(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]


def damaged(folder: Path, cause: object) -> InputError:
    return InputError(f"{folder / _FILE} is damaged ({cause}); delete it and run `sqa index` again")


def _unfinished(folder: Path) -> InputError:
    return InputError(f"the index in {folder} is unfinished; run `sqa index` again to finish it")


@contextmanager
def _connect(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    file = folder / _FILE
    if not create and not file.is_file():
        raise InputError(f"{folder} holds no index; make one with: sqa index PATH --out {folder}")
    try:
        address = f"{file.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        with closing(sqlite3.connect(address, _BUSY_SECONDS, uri=True)) as database:
            # The text of a removed document must not stay in the file's free pages.
            database.execute("PRAGMA secure_delete = ON")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                if not create:
                    raise _unfinished(folder)
                database.executescript(_SCHEMA)
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError(f"{file} is another program's database; choose another folder")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            require_version(version, FORMAT_VERSION, file)
            yield database
    except sqlite3.OperationalError as error:  # locked, full or read-only, but maybe not damaged
        raise InputError(f"cannot use {file}: {error}") from None
    except sqlite3.DatabaseError as error:
        raise damaged(folder, error) from None


@contextmanager
def _write_lock(file: Path) -> Iterator[None]:
    """Allow one writer at a time. The system releases the lock of a process that is killed."""
    lock = FileLock(f"{file}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("waiting for another process to finish with the index in %s", file.parent)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _subfolders(files: dict[str, Path]) -> str:
    """Return each file's folder below their common one, as JSON. It may name a site or a year."""
    parents = {name: path.parent.resolve() for name, path in files.items()}
    top = os.path.commonpath(list(parents.values())) if parents else ""
    below = {name: each.relative_to(top).as_posix() for name, each in parents.items()}
    return json.dumps({name: each for name, each in below.items() if each != "."}, sort_keys=True)


def _entry_key(name: str, path: Path, embedder: str) -> bytes:
    digests = map(_digest, [path, *linked_files(path)])
    return key_of(name, *digests, READER_VERSION, ENTRY_VERSION, embedder)


def _digest(path: Path) -> str:
    """Hash a file's content. Its modification time is unreliable after copying or unpacking."""
    try:
        if not path.is_file():
            return "no file"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return f"error {error.errno}"


def _embed(
    database: sqlite3.Connection, entry: Entry, embedder: str, label: str, show: bool
) -> None:
    """Embed and save those of the entry's texts that have no vector yet."""
    keys = {text: key_of(embedder, text) for text in entry.texts}
    query = "SELECT 1 FROM vectors WHERE key = ?"
    texts = sorted((t for t in keys if not database.execute(query, (keys[t],)).fetchone()), key=len)
    with terminal.progress(label, len(texts), show=show and bool(texts)) as advance:
        for start in range(0, len(texts), _TEXTS_PER_COMMIT):
            batch = texts[start : start + _TEXTS_PER_COMMIT]
            vectors = models.embed(embedder, batch).astype("<f2")
            rows = [(keys[t], vector.tobytes()) for t, vector in zip(batch, vectors, strict=True)]
            with database:
                database.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
            advance(len(batch))


def _publish(
    database: sqlite3.Connection, keys: dict[str, bytes], settings: dict[str, str]
) -> None:
    """Switch to the new list of documents, and delete the entries and vectors that it lacks."""
    with database:
        database.execute("DELETE FROM documents")
        database.executemany("INSERT INTO documents VALUES (?, ?)", keys.items())
        database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.items())
        database.execute("DELETE FROM entries WHERE key NOT IN (SELECT entry FROM documents)")
        unused = {key for (key,) in database.execute("SELECT key FROM vectors")}
        for (entry,) in database.execute("SELECT entry FROM entries"):
            unused -= {key_of(settings["embedder"], text) for text in Entry.from_json(entry).texts}
        database.executemany("DELETE FROM vectors WHERE key = ?", ((key,) for key in unused))
