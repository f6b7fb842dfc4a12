"""The journal: an append-only file of finished calls, from which a command resumes.

The first line of calls.jsonl names the format. Every other line holds a call's key and its reply.
If a key occurs more than once, its last line counts.
"""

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

JOURNAL = "calls.jsonl"
_FORMAT = "sqa-calls"
_REPLY = TypeAdapter(Reply)
_COMPACT = json.JSONEncoder(separators=(",", ":"), default=vars, check_circular=False)
# A flushed line survives the death of the process. Only a power cut needs the slower fsync.
_SECONDS_BETWEEN_SYNCS = 2


class Journal:
    """Replies by key. Only their file offsets stay in memory. Threads may share one journal."""

    def __init__(
        self,
        reader: BinaryIO | None = None,
        writer: BinaryIO | None = None,
        retried: Collection[str] = ("failed",),
    ) -> None:
        """`reader` and `writer` are one file. Saved calls with a `retried` status are not final."""
        self._reader, self._writer = reader, writer
        self._offsets: dict[str, int] = {}
        self._to_retry: set[str] = set()
        self._lock = Lock()
        self._end = 0
        self._synced = time.monotonic()
        if reader is not None:
            self._read_offsets(reader, retried)
        if writer is not None:
            writer.truncate(self._end)  # drop an incomplete last line

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, key: str) -> Reply:
        assert self._reader is not None
        with self._lock:
            self._reader.seek(self._offsets[key])
            line = self._reader.readline()
        return _REPLY.validate_python(json.loads(line))

    def is_final(self, key: str) -> bool:
        """Return whether the call is saved and will not be retried.

        A failed call is retried by the next run, and not by the run in which it failed.
        """
        return key in self._offsets and key not in self._to_retry

    def oldest_first(self, keys: Iterable[str]) -> Iterator[Reply]:
        return (self[key] for key in sorted(keys, key=self._offsets.__getitem__))

    def append(self, key: str, reply: Reply) -> None:
        assert self._writer is not None
        line = (_COMPACT.encode({"key": key, **vars(reply)}) + "\n").encode()
        with self._lock:
            self._writer.write(line)
            self._writer.flush()
            self._offsets[key] = self._end
            self._to_retry.discard(key)
            self._end += len(line)
            if time.monotonic() > self._synced + _SECONDS_BETWEEN_SYNCS:
                os.fsync(self._writer.fileno())
                self._synced = time.monotonic()

    def _read_offsets(self, file: BinaryIO, retried: Collection[str]) -> None:
        try:
            header = json.loads(file.readline(1000))
        except (ValueError, RecursionError):
            header = None
        check_format(header, _FORMAT, Path(file.name))
        self._end, damaged = file.tell(), 0
        for line in bounded_lines(file):
            if not line.endswith(b"\n"):
                break  # the writer was killed, or is still writing
            try:
                record = json.loads(line)
                retry = _REPLY.validate_python(record).status in retried
                self._offsets[record["key"]] = self._end
                (self._to_retry.add if retry else self._to_retry.discard)(record["key"])
            except (ValueError, KeyError, TypeError, RecursionError):
                damaged += 1
            self._end += len(line)
        if damaged:
            logging.warning("%s: %d damaged lines count as calls not made", file.name, damaged)


@contextmanager
def open_journal(folder: Path, retried: Collection[str] = ("failed",)) -> Iterator[Journal]:
    """Lock the folder and open its journal. The system frees the lock if the process dies."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a run needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is using {folder}; wait, or choose another folder") from None
    with lock:
        path = folder / JOURNAL
        if not path.exists():
            write_text(path, json.dumps({"format": _FORMAT, "version": 1}) + "\n")
        with writing(path), path.open("rb") as reader, path.open("ab") as writer:
            yield Journal(reader, writer, retried)
            os.fsync(writer.fileno())


@contextmanager
def peek_journal(folder: Path | None) -> Iterator[Journal]:
    """Open the journal read-only, even while a run is writing it. A missing one is empty."""
    if folder is None or not (folder / JOURNAL).exists():
        yield Journal()
        return
    with (folder / JOURNAL).open("rb") as reader:
        yield Journal(reader)


def check_format(header: Any, name: str, path: Path, latest: int = 1) -> None:
    """Raise InputError unless `header` names this format, in a version from 1 to `latest`."""
    if not isinstance(header, dict) or header.get("format") != name:
        raise InputError(f"{path} was not written by sqa; choose another folder")
    if header.get("version") not in range(1, latest):
        require_version(header.get("version"), latest, path)


def bounded_lines(file: BinaryIO) -> Iterator[bytes]:
    """Yield the file's lines, and refuse a line above the size limit without reading all of it."""
    while line := file.readline(limits.TEXT_BYTES + 1):
        limits.refuse_above(len(line), limits.TEXT_BYTES, "bytes in a line", file.name)
        yield line
