"""The server's SQLite file. A change is on disk when its transaction ends.

The file's version is the number of scripts in `migrations/` that have been applied. To change the
format, add the next script, and a frozen sample to the tests.
"""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from filelock import FileLock, Timeout

from rcd_io.errors import InputError
from rcd_io.files import write_text
from rcd_io.text import require_version

FILE = "serve.sqlite"
MIGRATIONS = Path(__file__).with_name("migrations")
_APPLICATION_ID = 0x53514132  # "SQA2"


class Database:
    """One connection, which threads take in turn. Only one process may have the folder open."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not folder.exists():
            folder.mkdir(mode=0o700, parents=True)
            write_text(folder / ".gitignore", "*\n")
        self._process_lock = FileLock(folder / f"{FILE}.lock", thread_local=False)
        try:
            self._process_lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"another `sqa serve` is using {folder}; give another --data"
            ) from None
        self._lock = RLock()
        (file := folder / FILE).touch(mode=0o600)
        self._connection = sqlite3.connect(file, 30, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        try:
            self._prepare(file)
        except (InputError, sqlite3.DatabaseError) as error:
            self.close()
            if isinstance(error, InputError):
                raise
            raise InputError(f"cannot use {file}: {error}") from None

    def _prepare(self, file: Path) -> None:
        version, known = self.value("PRAGMA user_version"), len([*MIGRATIONS.glob("*.sql")])
        is_new = not self.value("SELECT count(*) FROM sqlite_master")
        if not is_new and self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{file} is another program's database; give another --data")
        if version > known:
            require_version(version, known, file)
        # With secure_delete, a deleted person's text does not stay in the file's free pages.
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=1", "secure_delete=1"):
            self.rows(f"PRAGMA {pragma}")
        for number in range(version + 1, known + 1):
            script = (MIGRATIONS / f"{number}.sql").read_text("utf-8")
            stamp = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {number};"
            self._connection.executescript(f"BEGIN IMMEDIATE; {script}\n{stamp} COMMIT;")
        self.rows("INSERT OR IGNORE INTO settings VALUES ('secret', ?)", secrets.token_hex(32))

    @property
    def secret(self) -> str:
        """The key that signs cookies."""
        return self.value("SELECT value FROM settings WHERE name = 'secret'")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the statements of a block one change. Outside a block, each is its own."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    def rows(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(statement, values).fetchall()

    def row(self, statement: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(statement, *values)), None)

    def value(self, statement: str, *values: Any) -> Any:
        row = self.row(statement, *values)
        return row[0] if row else None

    def insert(self, table: str, **values: Any) -> int:
        """Add a row, and return its rowid. The table's and columns' names must be constants."""
        statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({_marks(len(values))})"
        with self._lock:
            return self._connection.execute(statement, [*values.values()]).lastrowid or 0

    def update(self, table: str, key: object, **values: Any) -> None:
        """Change the row whose `id` is `key`. The table's and columns' names must be constants."""
        columns = f"({', '.join(values)}) = ({_marks(len(values))})"
        self.rows(f"UPDATE {table} SET {columns} WHERE id = ?", *values.values(), key)

    def forget_deleted(self) -> None:
        """Empty the write-ahead log, which still holds the text of deleted rows."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()
        self._process_lock.release()


def _marks(count: int) -> str:
    return ", ".join("?" * count)
