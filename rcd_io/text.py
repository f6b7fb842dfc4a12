"""Files that are read whole."""

import os
from pathlib import Path
from typing import Any, BinaryIO

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.source import as_text, open_bytes


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a file in any usual encoding, with line feeds and no byte-order mark."""
    with open_bytes(Path(path), limits.TEXT_BYTES) as file:
        return whole_text(file, str(path))


def read_yaml(path: str | os.PathLike[str]) -> Any:
    """The one document in a YAML (or JSON) file; None if it is empty."""
    from rcd_io.yaml_documents import load_document

    return load_document(read_text(path), str(path))


def whole_text(file: BinaryIO, name: str) -> str:
    if file.seek(0, os.SEEK_END) > limits.TEXT_BYTES:
        raise InputError(f"{name}: larger than the limit of {limits.TEXT_BYTES:,} bytes")
    file.seek(0)
    with as_text(file, name) as text:
        return text.read().strip("\ufeff\x1a")
