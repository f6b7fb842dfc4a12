"""The mark that each stored file of a run folder carries."""

from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from rcd_io.text import require_version

VERSION = 1


def mark(kind: str) -> dict[str, Any]:
    return {"format": kind, "version": VERSION}


def check_mark(found: Any, kind: str, path: Path) -> None:
    if not isinstance(found, dict) or found.get("format") != kind:
        raise InputError(f"{path} was not written by sqa; choose another folder")
    require_version(found.get("version"), VERSION, path)
