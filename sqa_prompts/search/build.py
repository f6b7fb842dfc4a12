"""Bringing the index in a folder up to date with some files."""

import hashlib
import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from rcd_io import terminal
from rcd_io.errors import InputError
from sqa_prompts.documents import READER_VERSION, find_documents
from sqa_prompts.search import disk, models
from sqa_prompts.search.entry import ENTRY_VERSION, Entry, key_of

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
    own = out.resolve() / disk.FILE  # with its journal and its lock
    files = {
        name: path
        for name, path in find_documents(paths).items()
        if not str(path.resolve()).startswith(str(own))
    }
    out.mkdir(parents=True, exist_ok=True)
    with _turn(own), disk.connect(out, create=True) as database:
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
