"""Opening files and pipes, decoding them as text, and writing files atomically."""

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

NO_ROOM = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk quota is used up",
    errno.EFBIG: "the file has reached the system's size limit",
}
# Files joined end to end keep their byte-order marks, and DOS tools end a file with Ctrl-Z.
FILE_MARKS = "\ufeff\x1a"

_CHUNK = 1 << 20
# Unicode and the Windows code pages. With more candidates, chardet misreads short Western texts.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5"),
)

log = logging.getLogger(__name__)
_pipe_copies: dict[tuple[int, int, int], Path] = {}


class NotTextError(InputError):
    """A binary file was given where text is needed."""

    def __init__(self, name: str, mime_type: str | None) -> None:
        super().__init__(f"{name}: not a text file ({mime_type}); save it as UTF-8 text")
        self.mime_type = mime_type


# Reading


def open_bytes(path: Path, limit: int) -> BinaryIO:
    """Open a file or a pipe of at most `limit` bytes. The result is always seekable."""
    try:
        source = on_disk(path, limit)
        limits.refuse_above(source.stat().st_size, limit, "bytes", str(path))
        return source.open("rb")
    except OSError as error:
        if error.errno in NO_ROOM:  # while copying a pipe
            raise
        is_folder = isinstance(error, IsADirectoryError)
        reason = "this is a folder, not a file" if is_folder else error.strerror
        raise InputError(f"{path}: {reason}") from None


def is_pipe(path: Path) -> bool:
    """Return whether `path` is a pipe, a device, or `-` for standard input."""
    return not (path.is_file() or path.is_dir()) and (path.exists() or str(path) == "-")


def on_disk(path: Path, limit: int = limits.PIPE_BYTES) -> Path:
    """Return `path`, or for a pipe a temporary copy that lasts until the process ends.

    Readers seek, and some commands read their input twice. A pipe allows neither.
    """
    if not is_pipe(path):
        return path
    pipe = path if path.exists() else Path("/dev/stdin")
    if _identity(pipe) not in _pipe_copies:
        descriptor, name = tempfile.mkstemp(dir=_pipe_folder().name)
        try:
            with writing(name), os.fdopen(descriptor, "wb") as copy, pipe.open("rb") as file:
                while chunk := file.read(_CHUNK):
                    copy.write(chunk)
                    if chunk.count(0) == _CHUNK:
                        raise InputError(f"{path}: holds nothing but zero bytes")
                    most = min(limit, limits.PIPE_BYTES)
                    limits.refuse_above(copy.tell(), most, "bytes", str(path))
        except BaseException:
            Path(name).unlink()
            raise
        _pipe_copies[_identity(pipe)] = Path(name)
    return _pipe_copies[_identity(pipe)]


def _identity(pipe: Path) -> tuple[int, int, int]:
    """Return a key that changes when a named pipe is written to again."""
    status = pipe.stat()
    return status.st_dev, status.st_ino, status.st_mtime_ns


@cache
def _pipe_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rcd-pipes-")


# Decoding


def as_text(file: BinaryIO, name: str, declared: str | None = None) -> TextIO:
    """Return a seekable `file` as text, with line feeds for all line ends.

    The whole file is checked first, so reading the result cannot fail half way. `declared` is an
    encoding that the file states for itself, as HTML does. It is tried after UTF-8.
    """
    known = filter(None, ("utf-8-sig", declared))
    encoding = next((each for each in known if not _first_bad_line(file, each, name)), None)
    if encoding is None:
        encoding = _detect_encoding(file, name)
        if line := _first_bad_line(file, encoding, name):
            raise InputError(
                f"{name}, line {line}: a NUL, a broken character or mixed encodings; "
                "save it as UTF-8"
            )
        if not encoding.startswith("utf"):
            log.warning("%s is not UTF-8; reading it as %s", name, encoding)
    file.seek(0)
    return io.TextIOWrapper(file, encoding=encoding)


def numbered_lines(text: TextIO, name: str) -> Iterator[tuple[int, str]]:
    """Yield each line from the start with its number. A line longer than a row is refused."""
    text.seek(0)
    for number, line in enumerate(iter(lambda: text.readline(limits.ROW_CHARACTERS + 1), ""), 1):
        if len(line) > limits.ROW_CHARACTERS:
            raise limits.too_long(f"{name}, line {number}")
        yield number, line.strip(FILE_MARKS)


def _detect_encoding(file: BinaryIO, name: str) -> str:
    """Return the encoding that chardet finds in the first chunk that is not plain ASCII."""
    import chardet

    file.seek(0)
    chunks = iter(lambda: file.read(_CHUNK), b"")
    sample = next(chunk for chunk in chunks if b"\0" in chunk or not chunk.isascii())
    found = chardet.detect(
        sample, max_bytes=_CHUNK, include_encodings=_ENCODINGS, compat_names=False
    )
    if found["encoding"] is None:
        raise NotTextError(name, found["mime_type"])
    # chardet takes UTF-8 with one stray byte for a code page, which would turn "må" into "mÃ¥".
    non_ascii = re.findall(r"[^\x00-\x7f]", sample.decode(errors="replace"))
    is_mostly_utf8 = non_ascii.count("\ufffd") * 2 <= len(non_ascii)
    is_unicode = found["encoding"].startswith("utf")
    return "utf-8" if is_mostly_utf8 and not is_unicode else found["encoding"]


def _first_bad_line(file: BinaryIO, encoding: str, name: str) -> int | None:
    """Return the number of the first line with a NUL or with bytes invalid in `encoding`."""
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    while True:
        chunk = file.read(_CHUNK)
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


# Writing


def write_text(path: Path, text: str) -> None:
    """Replace `path` atomically with `text` in UTF-8."""
    with atomic_file(path) as file:
        file.write(text.encode())


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with writing(path), temporary.open("xb") as file:
            yield file
            sync(file)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Put `path` in a disk-full error that names no file, or only a temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM and (not error.filename or str(error.filename).endswith(".tmp")):
            error.filename = str(path)
        raise


def sync(file: BinaryIO) -> None:
    """Wait until what was written to `file` is on disk."""
    file.flush()
    os.fsync(file.fileno())
