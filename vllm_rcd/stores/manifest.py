"""A store's manifest, `store.json`: what it was built with, and its files. Imports no torch."""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from rcd_io.errors import InputError

MANIFEST = "store.json"
FORMAT_VERSION = 2
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_WINDOW = 8
VALUES = ("logits", "corrections")
MAX_WINDOW = 63  # the kernels keep a window's flags in one int64
_MAX_MANIFEST_BYTES = 64 << 20


class File(BaseModel):
    name: str = Field(pattern=r"^[\w-]+\.safetensors$")
    bytes: int
    sha256: str


class Part(File):
    pairs: int
    answers: int
    keys: int = Field(gt=0)


class HeadSpec(BaseModel):
    """logits = cap * tanh(scale * (weight @ state + bias) / cap), or the same with no cap."""

    vocab_size: int
    hidden_size: int
    scale: float
    cap: float | None


class Recipe(BaseModel):
    """What a store is built with."""

    model: str
    tokenizer: str
    tokenizer_sha256: str
    embedder: str
    window: int = Field(ge=1, le=MAX_WINDOW)
    head: HeadSpec
    values: Literal["logits", "corrections"] = "logits"


class Manifest(Recipe):
    format: Literal["vllm-rcd-store"] = "vllm-rcd-store"
    format_version: int = FORMAT_VERSION
    key_size: int
    head_file: File
    parts: list[Part] = Field(min_length=1)
    weights_file: File | None = None  # None if the model's weights were not sampled

    @property
    def files(self) -> list[File]:
        return [self.head_file, *self.parts, *filter(None, [self.weights_file])]

    @property
    def fingerprint(self) -> str:
        return sha256("".join(file.sha256 for file in self.files).encode()).hexdigest()[:32]


def read_manifest(path: Path) -> Manifest:
    """Read a store's manifest, and check that its files exist and have the right size."""
    file = path / MANIFEST
    if not file.is_file():
        reason = f"it has no {MANIFEST}" if path.exists() else "there is no such folder"
        raise InputError(f"{path} is not a store: {reason}; make one with `rcd build`")
    manifest = _parse(file)
    for entry in manifest.files:
        if not (path / entry.name).is_file():
            raise InputError(f"store {path} is incomplete: {entry.name} is missing")
        if (size := (path / entry.name).stat().st_size) != entry.bytes:
            state = "cut short" if size < entry.bytes else "damaged"
            raise InputError(
                f"store {path} is {state}: {entry.name} has {size:,} bytes, not {entry.bytes:,}"
            )
    return manifest


def _parse(file: Path) -> Manifest:
    if file.stat().st_size > _MAX_MANIFEST_BYTES:
        raise InputError(f"{file} is too large to be a store's manifest")
    try:
        fields = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is cut short or damaged: {error}") from None
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{file} has format version {version}, and this release reads up to version "
            f"{FORMAT_VERSION}; upgrade vllm-rcd if a later one built it"
        )
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise InputError(f"{file} is damaged: {where}: {fault['msg']}") from None


def read_file(path: Path, entry: File) -> bytes:
    """Read one of a store's files, and verify its checksum."""
    data = (path / entry.name).read_bytes()
    if sha256(data).hexdigest() != entry.sha256:
        raise InputError(f"store {path} is damaged: {entry.name} does not match its checksum")
    return data


def inspect_store(store: str | os.PathLike[str]) -> dict[str, Any]:
    """Check every file of the store at this path, and describe it."""
    manifest = read_manifest(Path(store))
    for entry in manifest.files:
        read_file(Path(store), entry)
    return describe(manifest)


def describe(manifest: Manifest) -> dict[str, Any]:
    """Return what `rcd inspect --json` prints."""
    return {
        **manifest.model_dump(include={"model", "tokenizer", "embedder", "window", "values"}),
        "pairs": sum(part.pairs for part in manifest.parts),
        "answers": sum(part.answers for part in manifest.parts),
        "keys": sum(part.keys for part in manifest.parts),
        "key_size": manifest.key_size,
        **manifest.head.model_dump(),
        "bytes": sum(entry.bytes for entry in manifest.files),
        "format_version": manifest.format_version,
    }
