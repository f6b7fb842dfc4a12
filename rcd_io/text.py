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


def read_settings(path: str | os.PathLike[str], version: int = 1) -> Any:
    """`read_yaml` less the key `version`, which may be left out, and is `version` if not."""
    stated = read_yaml(path)
    if isinstance(stated, dict):
        require_version(stated.pop("version", version), version, path)
    return stated


def require_version(found: Any, known: int, path: str | os.PathLike[str]) -> None:
    if str(found).removesuffix(".0") != str(known):
        raise InputError(
            f"{path} has format version {found}, and this release reads {known}; upgrade vllm-rcd"
        )


def whole_text(file: BinaryIO, name: str) -> str:
    limits.refuse_above(file.seek(0, os.SEEK_END), limits.TEXT_BYTES, "bytes", name)
    file.seek(0)
    with as_text(file, name) as text:
        return text.read().strip("\ufeff\x1a")
