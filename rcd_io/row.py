"""One record of a file, whatever the file's format."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from rcd_io import limits
from rcd_io.errors import InputError

_FILLERS = re.compile(r"[\s_\-\u2010-\u2015\u200b\ufeff]+")
# Text pasted from the web has no-break spaces, which would hide "shall not" from a search for it.
_NO_BREAK_SPACES = re.compile("[\u00a0\u2007\u202f]")


class FailedCell(str):
    """A spreadsheet's #N/A or #REF!: harmless unless its column is asked for."""


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """A column's name with its case, spacing, hyphens and underscores taken out."""
    return _FILLERS.sub("", unicodedata.normalize("NFKC", name).casefold())


def count_expected(names: Iterable[Any], expect: Collection[str]) -> int:
    short = (n for n in names if isinstance(n, str) and len(n) <= limits.NAME_CHARACTERS)
    return len(set(map(fold, short)) & set(map(fold, expect)))


def is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or value == [] or value == {}


def as_typed(value: Any, what: str) -> str:
    """One value as stripped text; `what` names it in the error for a list or an object."""
    if isinstance(value, list | dict):
        kind = "a list" if isinstance(value, list) else "an object"
        raise InputError(f"{what} must be text, not {kind}")
    if isinstance(value, bool):
        return str(value).lower()
    limits.refuse_long_sentence(text := str(value), what)
    # A Mac may save "å" as a letter and a ring, which a tokeniser takes for another word.
    return _NO_BREAK_SPACES.sub(" ", unicodedata.normalize("NFC", text)).rstrip("\0").strip()


def number_or_text(spelling: str) -> int | float | str:
    """The number, unless that would lose how it was typed, as with 007 or clause 1.10."""
    try:
        number = float(spelling) if "." in spelling or "e" in spelling else int(spelling)
    except ValueError:
        return spelling
    return number if repr(number) == spelling else spelling


@dataclass(frozen=True)
class Row:
    where: str  # such as "pairs.csv, line 7"
    fields: dict[str, Any]  # keys as written

    def get(self, *names: str) -> Any:
        """The first value under any of `names` that is not empty, or None."""
        key = self._key(names)
        return None if key is None else self.fields[key]

    def text(self, *names: str) -> str | None:
        """The same as stripped text, with numbers and booleans as they were typed."""
        key = self._key(names)
        return None if key is None else as_typed(self.fields[key], f"{self.where}: {key!r}")

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        return _by_folded_name(tuple(self.fields))

    def _key(self, names: Iterable[str]) -> str | None:
        for name in map(fold, names):
            keys = [key for key in self._spellings.get(name, ()) if not is_empty(self.fields[key])]
            if len(keys) > 1:
                raise InputError(f"{self.where}: {keys[0]!r} and {keys[1]!r} name the same column")
            if keys:
                if isinstance(value := self.fields[keys[0]], FailedCell):
                    raise InputError(f"{self.where}: {keys[0]!r} holds the error {value}")
                return keys[0]
        return None


@lru_cache(maxsize=16)  # the rows of a file mostly have the same keys
def _by_folded_name(keys: tuple[str, ...]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for key in keys:
        spellings.setdefault(fold(key), []).append(key)
    return spellings


def row_of(value: Any, where: str) -> Row:
    if not isinstance(value, dict):
        raise InputError(
            f"{where}: a row must be an object with named fields, not {repr(value)[:40]}"
        )
    limits.refuse_above(len(value), limits.COLUMNS, "columns", where)
    return Row(where, {str(key): item for key, item in value.items()})


def key_of_rows(
    keys: Collection[str], lists: list[str], expect: Collection[str], name: str
) -> str | None:
    """Which of an object's `lists` of objects holds the rows; None if it is a row itself."""
    if not lists or count_expected(keys, expect):
        return None
    if len(lists) > 1:
        raise InputError(f"{name}: rows under both {lists[0]!r} and {lists[1]!r}; keep one list")
    return lists[0]
