"""Bringing the index in a folder up to date with some files."""

import hashlib
import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from rcd_io import terminal
from rcd_io.errors import InputError
from rcd_io.text import require_version
from sqa_prompts.documents import READER_VERSION, Document, Unread, find_documents, read_document
from sqa_prompts.search import models
from sqa_prompts.search.statements import IndexedStatement, heading_of, searchable_statements

# An index on disk: one SQLite file.
#
# Entries and vectors are keyed by what they were made from, and are saved as they come. The list of
# documents changes in one last transaction. So an interrupted run loses no work, and until it is
# finished a search sees the whole of the earlier index.

FILE = "index.sqlite"
FORMAT_VERSION = 1
_APPLICATION = 0x53514131  # "SQA1", which tells our file from another program's
_SECONDS_TO_WAIT = 120
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE documents (name TEXT PRIMARY KEY, entry BLOB NOT NULL);
CREATE TABLE entries (key BLOB PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL);
COMMIT;
"""


@contextmanager
def connect(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    file = folder / FILE
    if not create and not file.is_file():
        raise InputError(f"{folder} holds no index; make one with: sqa index PATH --out {folder}")
    try:
        address = f"{file.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        with closing(sqlite3.connect(address, _SECONDS_TO_WAIT, uri=True)) as database:
            # A forgotten document must not linger in the file's free pages.
            database.execute("PRAGMA secure_delete = ON")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                if not create:
                    raise unfinished(folder)
                database.executescript(_SCHEMA)
            _check_format(database, file)
            yield database
    except sqlite3.OperationalError as error:  # locked, full or read-only: the file may be sound
        raise InputError(f"cannot use {file}: {error}") from None
    except sqlite3.DatabaseError as error:
        raise damaged(folder, error) from None


def unfinished(folder: Path) -> InputError:
    return InputError(f"the index in {folder} is unfinished; run `sqa index` again to go on")


def damaged(folder: Path, cause: object) -> InputError:
    return InputError(f"{folder / FILE} is damaged ({cause}); delete it and run `sqa index` again")


def _check_format(database: sqlite3.Connection, file: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise InputError(f"{file} is another program's database; choose another folder")
    require_version(database.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION, file)


# One document as the index keeps it.

# Raised whenever the same passages would give other statements or terms.
ENTRY_VERSION = 3


@dataclass(frozen=True)
class Entry:
    document: Document  # with no passages, if the file could not be read
    statements: tuple[IndexedStatement, ...]

    @staticmethod
    def read(path: Path, name: str) -> "Entry":
        try:
            document = read_document(path, name=name)
        except InputError as error:
            unread = Unread(name, None, str(error).removeprefix(f"{name}: "))
            return Entry(Document(name, path, name, "en", (), unread=(unread,)), ())
        return Entry(document, tuple(searchable_statements(document)))

    @property
    def texts(self) -> list[str]:
        """All that needs a vector: the statements, then each passage's headings."""
        return [s.text for s in self.statements] + [heading_of(p) for p in self.document.passages]

    def to_json(self) -> str:
        fields = asdict(self)
        # Where the file lay is the indexer's own affair, and an index may be handed on.
        del fields["document"]["path"]
        return json.dumps(fields, separators=(",", ":"))

    @staticmethod
    def from_json(text: str) -> "Entry":
        fields = json.loads(text)
        fields["document"]["path"] = fields["document"]["name"]
        return _ENTRY.validate_python(fields)


_ENTRY = TypeAdapter(Entry)


def key_of(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]


logger = logging.getLogger(__name__)
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_TEXTS_A_SAVE = 256


@dataclass(frozen=True)
class Changes:
    """The names of the files that one run of the indexer dealt with."""

    read: tuple[str, ...] = ()  # new or changed
    kept: tuple[str, ...] = ()
    forgotten: tuple[str, ...] = ()


def update(paths: Paths, out: Path, embedder: str | None, progress: bool) -> Changes:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; an index needs a folder")
    own = out.resolve() / FILE  # with its journal and its lock
    files = {
        name: path
        for name, path in find_documents(paths).items()
        if not str(path.resolve()).startswith(str(own))
    }
    out.mkdir(parents=True, exist_ok=True)
    with _turn(own), connect(out, create=True) as database:
        settings = dict(database.execute("SELECT name, value FROM settings"))
        embedder = models.lasting_name(embedder or settings.get("embedder", models.EMBEDDER))
        before = dict(database.execute("SELECT name, entry FROM documents"))
        keys = {
            name: key_of(name, _digest(path), READER_VERSION, ENTRY_VERSION, embedder)
            for name, path in files.items()
        }
        saved = {key for (key,) in database.execute("SELECT key FROM entries")}
        todo = [name for name in files if keys[name] not in saved]
        for number, name in enumerate(todo, 1):
            entry = Entry.read(files[name], name)
            label = f"{ascii(name)[1:-1]} ({number} of {len(todo)})"
            _embed(database, entry, embedder, label, progress)
            with database:
                database.execute("INSERT INTO entries VALUES (?, ?)", (keys[name], entry.to_json()))
        now = {"embedder": embedder, "folders": _folders(files)}
        if keys != before or saved != set(keys.values()) or settings != now:
            _publish(database, keys, now)
    kept = tuple(name for name in files if before.get(name) == keys[name])
    read = tuple(name for name in files if before.get(name) != keys[name])
    return Changes(read, kept, tuple(name for name in before if name not in files))


@contextmanager
def _turn(file: Path) -> Iterator[None]:
    """One writer at a time. The system frees the lock of a process that is killed."""
    lock = FileLock(f"{file}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        logger.warning("waiting for another process to finish with the index in %s", file.parent)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _folders(files: dict[str, Path]) -> str:
    """Each file's folder below the one that holds them all, as JSON. It may name a site or year."""
    parents = {name: path.parent.resolve() for name, path in files.items()}
    top = os.path.commonpath(list(parents.values())) if parents else ""
    below = {name: each.relative_to(top).as_posix() for name, each in parents.items()}
    return json.dumps({name: each for name, each in below.items() if each != "."}, sort_keys=True)


def _digest(path: Path) -> str:
    """Of the content, since copying and unpacking falsify a file's time."""
    try:
        if not path.is_file():
            return "no file"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return f"error {error.errno}"


def _embed(database: sqlite3.Connection, entry: Entry, name: str, label: str, show: bool) -> None:
    def is_saved(text: str) -> bool:
        found = database.execute("SELECT 1 FROM vectors WHERE key = ?", (key_of(name, text),))
        return found.fetchone() is not None

    texts = sorted((text for text in dict.fromkeys(entry.texts) if not is_saved(text)), key=len)
    with terminal.progress(label, len(texts), show=show and bool(texts)) as advance:
        for start in range(0, len(texts), _TEXTS_A_SAVE):
            part = texts[start : start + _TEXTS_A_SAVE]
            vectors = models.embed(name, part).astype(np.dtype("<f2"))
            rows = [(key_of(name, t), v.tobytes()) for t, v in zip(part, vectors, strict=True)]
            with database:
                database.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
            advance(len(part))


def _publish(
    database: sqlite3.Connection, keys: dict[str, bytes], settings: dict[str, str]
) -> None:
    embedder = settings["embedder"]
    with database:
        database.execute("DELETE FROM documents")
        database.executemany("INSERT INTO documents VALUES (?, ?)", keys.items())
        database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.items())
        database.execute("DELETE FROM entries WHERE key NOT IN (SELECT entry FROM documents)")
        unused = {key for (key,) in database.execute("SELECT key FROM vectors")}
        for (entry,) in database.execute("SELECT entry FROM entries"):
            unused -= {key_of(embedder, text) for text in Entry.from_json(entry).texts}
        database.executemany("DELETE FROM vectors WHERE key = ?", ((key,) for key in unused))
