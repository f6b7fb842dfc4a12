"""A file as bytes that can be read twice, and those bytes as text."""

import codecs
import errno
import io
import logging
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, TextIO

from rcd_io import limits
from rcd_io.errors import InputError

# Writes that a crash leaves either whole or not begun.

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


# Pipes as files: copied to disk, since readers go back to the start and commands read twice.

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


_SOURCE_CHUNK = 1 << 20
_SAMPLE = 1 << 16
# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_LATIN = ["cp1252", "cp1250"]
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5"]

log = logging.getLogger(__name__)


def open_bytes(path: Path, limit: int) -> BinaryIO:
    try:
        source = on_disk(path, limit)
        limits.refuse_above(source.stat().st_size, limit, "bytes", str(path))
        return source.open("rb")
    except OSError as error:
        if error.errno in NO_ROOM:  # for the copy of a pipe
            raise
        reason = "this is a folder, not a file" if os.path.isdir(path) else error.strerror  # noqa: PTH112
        raise InputError(f"{path}: {reason}") from None


def as_text(file: BinaryIO, name: str) -> TextIO:
    """Decode `file`, with every kind of line end as a line feed."""
    head = file.read(_SAMPLE)
    marked = next((codec for mark, codec in _MARKS.items() if head.startswith(mark)), None)
    wide = head.count(0) > len(head) / 20  # UTF-16 has a zero byte in every ASCII character
    encoding = marked or (_guess(head, name) if wide else "utf-8")
    fault = _first_fault(file, encoding, name)
    if fault and encoding == "utf-8" and not _holds_utf8(file):
        encoding = _guess(_lines_beyond_ascii(file), name)
        log.warning("%s is not UTF-8; reading it as %s", name, encoding)
        fault = _first_fault(file, encoding, name)
    if fault:
        raise InputError(
            f"{name}, line {fault}: a NUL, a broken character or mixed encodings; save it as UTF-8"
        )
    file.seek(0)
    return io.TextIOWrapper(file, encoding=encoding)


def numbered_lines(text: TextIO, name: str) -> Iterator[tuple[int, str]]:
    """Lines from the start of `text`, never holding one that is longer than a row may be."""
    text.seek(0)
    for number, line in enumerate(iter(lambda: text.readline(limits.ROW_CHARACTERS + 1), ""), 1):
        if len(line) > limits.ROW_CHARACTERS:
            raise too_long(f"{name}, line {number}")
        # Files joined end to end keep their byte-order marks; DOS tools end with Ctrl-Z.
        yield number, line.strip("\ufeff\x1a")


def too_long(where: str) -> InputError:
    return InputError(f"{where}: the row is longer than {limits.ROW_CHARACTERS:,} characters")


def too_deep(where: str) -> InputError:
    return InputError(f"{where}: nested more than {limits.DEPTH} levels deep")


def _first_fault(file: BinaryIO, encoding: str, name: str) -> int | None:
    """The line at which `file` stops being text in `encoding`."""
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    while True:
        chunk = file.read(_SOURCE_CHUNK)
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            return line + error.object.count(b"\n", 0, error.start)
        if "\0" in text:
            return line + text.count("\n", 0, text.index("\0"))
        if not chunk:
            return None
        line += text.count("\n") or text.count("\r")
        limits.refuse_above(line, limits.LINES, "lines", name)


def _holds_utf8(file: BinaryIO) -> bool:
    """Whether this is UTF-8 with stray bytes, which any other encoding would garble."""
    sample = _lines_beyond_ascii(file).decode(errors="replace")
    stray = sample.count("\ufffd")
    return len(re.findall(r"[^\x00-\x7f]", sample)) - stray >= stray


def _lines_beyond_ascii(file: BinaryIO) -> bytes:
    file.seek(0)
    sample = bytearray()
    while len(sample) < _SAMPLE and (line := file.readline(_SOURCE_CHUNK)):
        if not line.isascii():
            sample += line
    return bytes(sample)


def _guess(sample: bytes, name: str) -> str:
    """Choose among the encodings that Windows saves in: among all, short texts go astray."""
    from charset_normalizer import from_bytes

    whole_words = re.search(rb"[\x80-\xff]{4}", sample)
    likely = _WIDE if b"\0" in sample else _OTHER_SCRIPTS if whole_words else _LATIN
    # Accents and symbols are too few in Latin text for its mess to be held against it.
    matches = from_bytes(sample, cp_isolation=likely, threshold=10 if likely is _LATIN else 0.2)
    best = matches.best()
    if best is None:
        raise InputError(f"{name}: not a text file, or in an unknown encoding; save it as UTF-8")
    for match in matches:
        if _LATIN[0] in match.could_be_from_charset and match.chaos <= best.chaos + 0.1:
            return _LATIN[0]
    return best.encoding
