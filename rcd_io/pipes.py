"""Pipes as files: copied to disk, since readers go back to the start and commands read twice."""

import os
import tempfile
from functools import cache
from pathlib import Path
from typing import BinaryIO

from rcd_io import limits
from rcd_io.atomic import writing
from rcd_io.errors import InputError

_CHUNK = 1 << 20
_copies: dict[tuple[int, int, int], Path] = {}


def is_pipe(path: Path) -> bool:
    """`-` is standard input."""
    return not (path.is_file() or path.is_dir()) and (path.exists() or str(path) == "-")


def on_disk(path: Path, limit: int = limits.PIPE_BYTES) -> Path:
    """`path` itself, or a pipe's copy, which lasts as long as the process."""
    if not is_pipe(path):
        return path
    pipe = path if path.exists() else Path("/dev/stdin")
    if _identity(pipe) not in _copies:
        descriptor, name = tempfile.mkstemp(dir=_folder().name)
        try:
            with writing(name), os.fdopen(descriptor, "wb") as copy, pipe.open("rb") as file:
                _copy(file, copy, str(path), min(limit, limits.PIPE_BYTES))
        except BaseException:
            Path(name).unlink()
            raise
        _copies[_identity(pipe)] = Path(name)
    return _copies[_identity(pipe)]


def _copy(file: BinaryIO, copy: BinaryIO, name: str, limit: int) -> None:
    while chunk := file.read(_CHUNK):
        copy.write(chunk)
        if chunk.count(0) == _CHUNK:
            raise InputError(f"{name}: holds nothing but zero bytes")
        limits.refuse_above(copy.tell(), limit, "bytes", name)


def _identity(pipe: Path) -> tuple[int, int, int]:
    """A named pipe that has been written to again is another."""
    status = pipe.stat()
    return status.st_dev, status.st_ino, status.st_mtime_ns


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rcd-pipes-")
