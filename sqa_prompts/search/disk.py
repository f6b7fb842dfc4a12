"""An index on disk: one SQLite file.

Entries and vectors are keyed by what they were made from, and are saved as they come. The list of
documents changes in one last transaction. So an interrupted run loses no work, and until it is
finished a search sees the whole of the earlier index.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.text import require_version

FILE = "index.sqlite"
FORMAT_VERSION = 1
_APPLICATION = 0x53514131  # "SQA1", which tells our file from another program's
_SECONDS_TO_WAIT = 120
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE documents (name TEXT PRIMARY KEY, entry BLOB NOT NULL);
CREATE TABLE entries (key BLOB PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL);
COMMIT;
"""


@contextmanager
def connect(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    file = folder / FILE
    if not create and not file.is_file():
        raise InputError(f"{folder} holds no index; make one with: sqa index PATH --out {folder}")
    try:
        address = f"{file.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        with closing(sqlite3.connect(address, _SECONDS_TO_WAIT, uri=True)) as database:
            # A forgotten document must not linger in the file's free pages.
            database.execute("PRAGMA secure_delete = ON")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                if not create:
                    raise unfinished(folder)
                database.executescript(_SCHEMA)
            _check_format(database, file)
            yield database
    except sqlite3.OperationalError as error:  # locked, full or read-only: the file may be sound
        raise InputError(f"cannot use {file}: {error}") from None
    except sqlite3.DatabaseError as error:
        raise damaged(folder, error) from None


def unfinished(folder: Path) -> InputError:
    return InputError(f"the index in {folder} is unfinished; run `sqa index` again to go on")


def damaged(folder: Path, cause: object) -> InputError:
    return InputError(f"{folder / FILE} is damaged ({cause}); delete it and run `sqa index` again")


def _check_format(database: sqlite3.Connection, file: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise InputError(f"{file} is another program's database; choose another folder")
    require_version(database.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION, file)
