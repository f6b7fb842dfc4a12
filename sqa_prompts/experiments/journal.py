"""Every finished call, appended to a file before the next one starts."""

import json
import logging
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.files import write_text, writing
from rcd_io.text import require_version
from sqa_prompts.endpoints import Reply

# What the stored files of a run folder share: a mark, and a bound on their lines.


def mark(kind: str, version: int = 1) -> dict[str, Any]:
    return {"format": kind, "version": version}


def check_mark(found: Any, kind: str, path: Path, latest: int = 1) -> None:
    if not isinstance(found, dict) or found.get("format") != kind:
        raise InputError(f"{path} was not written by sqa; choose another folder")
    if found.get("version") not in range(1, latest):
        require_version(found.get("version"), latest, path)


def stored_lines(file: BinaryIO) -> Iterator[bytes]:
    while line := file.readline(limits.TEXT_BYTES + 1):
        limits.refuse_above(len(line), limits.TEXT_BYTES, "bytes in a line", file.name)
        yield line


JOURNAL = "calls.jsonl"
_KIND = "sqa-calls"
_REPLY = TypeAdapter(Reply)
_COMPACT = json.JSONEncoder(separators=(",", ":"), default=vars, check_circular=False)
# A flushed line survives the death of the process; only a power cut needs the slower sync.
_SECONDS_BETWEEN_SYNCS = 2


class Journal:
    """Holds only each call's place in memory. A key's last line is the one that counts.

    Several threads may read and append at once.
    """

    def __init__(
        self,
        file: BinaryIO | None = None,
        tail: BinaryIO | None = None,
        retried: Collection[str] = ("failed",),
    ) -> None:
        self._file, self._tail = file, tail  # one file, open to read and to append
        self._places: dict[str, int] = {}
        self._failed: set[str] = set()  # in an earlier run
        self._retried = retried  # the statuses that count as failed
        self._lock = Lock()
        self._end = 0
        self._synced = time.monotonic()
        if file is not None:
            self._index(file)

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def __len__(self) -> int:
        return len(self._places)

    def is_settled(self, key: str) -> bool:
        """A failed call is tried again by the next run, but not by this one."""
        return key in self._places and key not in self._failed

    def __getitem__(self, key: str) -> Reply:
        assert self._file is not None
        with self._lock:
            self._file.seek(self._places[key])
            line = self._file.readline()
        return _REPLY.validate_python(json.loads(line))

    def in_order(self, keys: Iterable[str]) -> Iterator[Reply]:
        """The replies of `keys`, oldest first."""
        return (self[key] for key in sorted(keys, key=self._places.__getitem__))

    def append(self, key: str, reply: Reply) -> None:
        assert self._tail is not None
        line = _COMPACT.encode({"key": key, **vars(reply)}) + "\n"
        with self._lock:
            self._tail.write(line.encode())
            self._tail.flush()
            self._note(key, self._end, retry=False)
            self._end += len(line)
            if time.monotonic() > self._synced + _SECONDS_BETWEEN_SYNCS:
                os.fsync(self._tail.fileno())
                self._synced = time.monotonic()

    def _note(self, key: str, place: int, retry: bool) -> None:
        self._places[key] = place
        (self._failed.add if retry else self._failed.discard)(key)

    def _index(self, file: BinaryIO) -> None:
        try:
            header = json.loads(file.readline(1000))
        except (ValueError, RecursionError):
            header = None
        check_mark(header, _KIND, Path(file.name))
        self._end, damaged = file.tell(), 0
        for line in stored_lines(file):
            if not line.endswith(b"\n"):
                break  # torn by a kill, or still being written
            try:
                record = json.loads(line)
                failed = _REPLY.validate_python(record).status in self._retried
                self._note(record["key"], self._end, retry=failed)
            except (ValueError, KeyError, TypeError, RecursionError):
                damaged += 1
            self._end += len(line)
        if damaged:
            logging.warning("%s: %d damaged lines count as calls not made", file.name, damaged)
        if self._tail is not None:
            self._tail.truncate(self._end)


@contextmanager
def open_journal(folder: Path, retried: Collection[str] = ("failed",)) -> Iterator[Journal]:
    """The folder's journal, for this process alone. The system frees the lock on any death."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a run needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is using {folder}; wait, or choose another folder") from None
    with held:
        if not (folder / JOURNAL).exists():
            write_text(folder / JOURNAL, json.dumps(mark(_KIND)) + "\n")
        path = folder / JOURNAL
        with writing(path), path.open("rb") as file, path.open("ab") as tail:
            yield Journal(file, tail, retried)
            os.fsync(tail.fileno())


@contextmanager
def peek_journal(folder: Path | None) -> Iterator[Journal]:
    """For reading, even while a run goes on. Empty if there is none."""
    if folder is None or not (folder / JOURNAL).exists():
        yield Journal()
        return
    with (folder / JOURNAL).open("rb") as file:
        yield Journal(file)
