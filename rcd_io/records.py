"""`Row`, one record of a file in any format, and the parsing of the values in it."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from rcd_io import limits
from rcd_io.errors import InputError

JSON_STRING = r'"(?:[^"\\]|\\.)*+"?'
_IGNORED_IN_NAMES = re.compile(r"[\s_\-\u2010-\u2015\u200b\ufeff]+")
# Text pasted from the web has no-break spaces, which would hide "shall not" from a search for it.
_NO_BREAK_SPACES = re.compile("[\u00a0\u2007\u202f]")


class ErrorCell(str):
    """A spreadsheet error such as #N/A. It is refused only if its column is used."""


@dataclass(frozen=True)
class Row:
    """Named values. Names match whatever their case, spaces, hyphens and underscores."""

    where: str  # such as "pairs.csv, line 7"
    fields: dict[str, Any]  # the keys are as written in the file

    def get(self, *names: str) -> Any:
        """Return the first value under any of `names` that is not empty, or None."""
        key = self._key(names)
        return None if key is None else self.fields[key]

    def text(self, *names: str) -> str | None:
        """Like `get`, but return the value as text (see `as_typed`)."""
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
                if isinstance(value := self.fields[keys[0]], ErrorCell):
                    raise InputError(f"{self.where}: {keys[0]!r} holds the error {value}")
                return keys[0]
        return None


def row_of(value: Any, where: str) -> Row:
    """Return a dict as a Row, and refuse any other value."""
    if not isinstance(value, dict):
        raise InputError(
            f"{where}: a row must be an object with named fields, not {repr(value)[:40]}"
        )
    limits.refuse_above(len(value), limits.COLUMNS, "columns", where)
    return Row(where, {str(key): item for key, item in value.items()})


# Column names


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """Return a column name in lower case, without spaces, hyphens and underscores."""
    return _IGNORED_IN_NAMES.sub("", unicodedata.normalize("NFKC", name).casefold())


def count_expected(names: Iterable[Any], expect: Collection[str]) -> int:
    """Return how many of the column names in `expect` occur in `names`."""
    short = (n for n in names if isinstance(n, str) and len(n) <= limits.NAME_CHARACTERS)
    return len(set(map(fold, short)) & set(map(fold, expect)))


@lru_cache(maxsize=16)  # most rows of a file have the same keys
def _by_folded_name(keys: tuple[str, ...]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for key in keys:
        spellings.setdefault(fold(key), []).append(key)
    return spellings


# Values


def is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or value == [] or value == {}


def as_typed(value: Any, what: str) -> str:
    """Return a single value as stripped text. `what` names the value in an error."""
    if isinstance(value, list | dict):
        kind = "a list" if isinstance(value, list) else "an object"
        raise InputError(f"{what} must be text, not {kind}")
    if isinstance(value, bool):
        return str(value).lower()
    limits.refuse_long_sentence(text := str(value), what)
    # A Mac may save "å" as a letter and a combining ring, which tokenises differently.
    return _NO_BREAK_SPACES.sub(" ", unicodedata.normalize("NFC", text)).rstrip("\0").strip()


def number_or_text(spelling: str) -> int | float | str:
    """Return a number, or the text if a number would lose its spelling (007, clause 1.10)."""
    try:
        number = float(spelling) if "." in spelling or "e" in spelling else int(spelling)
    except ValueError:
        return spelling
    return number if repr(number) == spelling else spelling


def parse_json(text: str, where: str) -> Any:
    """Parse the JSON value of one line or cell, within the limits of a row."""
    if text.count(",") > limits.ROW_VALUES:
        values = re.sub(JSON_STRING, "", text).count(",")
        limits.refuse_above(values, limits.ROW_VALUES, "values in a row", where)
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise not_json(where, problem, text[max(error.pos - 20, 0) : error.pos + 20]) from None
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except RecursionError:
        raise limits.too_deep(where) from None
    # The cheap tests on the text spare most rows the two slow checks.
    if text.count("[") + text.count("{") > limits.DEPTH and _is_deeper(value, limits.DEPTH):
        raise limits.too_deep(where)
    if "\\ud" in text or "\\uD" in text:
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise InputError(f"{where}: a \\u escape holds only half of a character") from None
    return value


def not_json(where: str, problem: str, near: str) -> InputError:
    if re.search(r",\s*[]}]", near):
        problem = "remove the comma before the closing bracket"
    return InputError(f"{where}: not valid JSON near {near.strip()[:60]!r}: {problem}")


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"duplicate key {key!r}")
        fields[key] = value
    return fields


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_duplicates,
    parse_float=number_or_text,
    parse_int=number_or_text,
    # Python writes a data frame's missing cell as NaN.
    parse_constant=lambda word: None if word == "NaN" else word,
    strict=False,
)
