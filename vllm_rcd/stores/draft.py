"""A store being written: parts gather in a hidden folder, then take its place at once."""

import re
import shutil
from hashlib import sha256
from pathlib import Path

import safetensors.torch
from filelock import FileLock, Timeout
from pydantic import BaseModel
from torch import Tensor

from rcd_io.atomic import atomic_file, write_text
from rcd_io.errors import InputError
from vllm_rcd.stores.manifest import MANIFEST, File, Manifest, Part, read_file

_PROGRESS = "progress.json"
_INSIDE = ".draft"


class _Progress(BaseModel):
    job: str
    parts: list[Part] = []


def check_destination(out: Path) -> None:
    if not out.exists() or (out / MANIFEST).is_file():
        return
    if out.is_file() or any(file.name != _INSIDE and not _is_ours(file) for file in out.iterdir()):
        raise InputError(f"{out} exists and is not a store; choose another place")


def _is_ours(file: Path) -> bool:
    return bool(re.fullmatch(r"(head|weights|part-\d+)-[0-9a-f]{12}\.safetensors", file.name))


class Draft:
    """Within `with`, holds the parts that an interrupted build of the same `job` had finished."""

    def __init__(self, out: Path, job: str) -> None:
        self.out = out.resolve()
        # A folder that exists may be a mount point, and a rename cannot cross file systems.
        beside = self.out.with_name(f".{self.out.name}.draft")
        self.folder = self.out / _INSIDE if self.out.exists() else beside
        self._ready = self.folder / "store"
        self._progress = _Progress(job=job)
        self._lock = FileLock(self.folder / "lock", timeout=0)

    @property
    def parts(self) -> list[Part]:
        return self._progress.parts

    def __enter__(self) -> "Draft":
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"another build is writing {self.out}") from None
        try:
            earlier = _Progress.model_validate_json((self.folder / _PROGRESS).read_bytes())
            for part in earlier.parts if earlier.job == self._progress.job else []:
                read_file(self._ready, part)
                self.parts.append(part)
        except (OSError, ValueError):
            pass  # whatever cannot be trusted is built again
        return self

    def __exit__(self, error: type | None, *_: object) -> None:
        self._lock.release()
        if error is None or not self.parts:
            shutil.rmtree(self.folder, ignore_errors=True)

    def write(self, stem: str, tensors: dict[str, Tensor]) -> File:
        data = safetensors.torch.save({name: value.contiguous() for name, value in tensors.items()})
        digest = sha256(data).hexdigest()
        # Named by content, so that a new store's files never overwrite an old one's.
        entry = File(name=f"{stem}-{digest[:12]}.safetensors", bytes=len(data), sha256=digest)
        with atomic_file(self._ready / entry.name) as file:
            file.write(data)
        return entry

    def add_part(self, tensors: dict[str, Tensor], pairs: int, answers: int) -> None:
        entry = self.write(f"part-{len(self.parts):05d}", tensors)
        keys = len(tensors["keys"])
        self.parts.append(Part(**entry.model_dump(), pairs=pairs, answers=answers, keys=keys))
        write_text(self.folder / _PROGRESS, self._progress.model_dump_json())

    def publish(self, manifest: Manifest) -> None:
        ready = self._ready
        names = {entry.name for entry in manifest.files}
        for stale in [file for file in ready.iterdir() if file.name not in names]:
            stale.unlink()
        write_text(ready / MANIFEST, manifest.model_dump_json(indent=2) + "\n")
        if not self.out.exists():
            ready.replace(self.out)
            return
        # A folder cannot be swapped atomically, but its manifest can, so that moves last.
        for name in [*names, MANIFEST]:
            (ready / name).replace(self.out / name)
        for file in list(filter(_is_ours, self.out.iterdir())):
            if file.name not in names:
                file.unlink()
