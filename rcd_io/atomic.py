"""Writes that a crash leaves either whole or not begun."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

NO_ROOM = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk quota is used up",
    errno.EFBIG: "the file has reached the system's size limit",
}


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Name `path` in the error of a failed write, which the system reports without a name."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM and (not error.filename or _is_draft(error.filename)):
            error.filename = str(path)
        raise


def _is_draft(name: object) -> bool:
    return str(name).endswith(".tmp")


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` once the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with writing(path), draft.open("xb") as file:
            yield file
            sync(file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode())
