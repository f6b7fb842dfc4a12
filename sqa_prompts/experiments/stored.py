"""What the stored files of a run folder share: a mark, and a bound on their lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.text import require_version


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
