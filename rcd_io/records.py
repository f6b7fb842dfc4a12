"""Rows of YAML: a list, an object holding one list, or a document a row."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, TextIO

import ijson
import yaml

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.files import numbered_lines, too_deep, too_long
from rcd_io.text import Loader, compose, located, yaml_errors

# One record of a file, whatever the file's format.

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


# Rows of JSON Lines.

STRING = r'"(?:[^"\\]|\\.)*+"?'


def json_line_rows(text: TextIO, name: str) -> Iterator[Row]:
    for number, line in numbered_lines(text, name):
        line = line.strip().removesuffix(",")
        if line and not line.startswith(("#", "//")):
            where = f"{name}, line {number}"
            yield row_of(parse_json(line, where), where)


def parse_json(text: str, where: str) -> Any:
    """One JSON value, from a line or a cell, within the limits of a row."""
    if text.count(",") > limits.ROW_VALUES:
        values = re.sub(STRING, "", text).count(",")
        limits.refuse_above(values, limits.ROW_VALUES, "values in a row", where)
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise not_json(where, problem, text[max(error.pos - 20, 0) : error.pos + 20]) from None
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except RecursionError:
        raise too_deep(where) from None
    # Few rows have this many brackets or any such escape, so few pay for a second look.
    if text.count("[") + text.count("{") > limits.DEPTH and _is_deeper(value, limits.DEPTH):
        raise too_deep(where)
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


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"duplicate key {key!r}")
        fields[key] = value
    return fields


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_float=number_or_text,
    parse_int=number_or_text,
    # Python writes a data frame's missing cell as NaN.
    parse_constant=lambda word: None if word == "NaN" else word,
    strict=False,
)


# Rows of a JSON document, streamed: a list, an object holding one list, or objects in a row.

_CHUNK = 1 << 16
# Python writes these and ijson refuses them. Only from a line's start is it known what is quoted.
_CONSTANTS = {"NaN": "null", "Infinity": '"Infinity"', "-Infinity": '"-Infinity"'}
_STRING_OR_CONSTANT = re.compile(f"{STRING}|NaN|-?Infinity")


def json_rows(text: TextIO, name: str, expect: Collection[str]) -> Iterator[Row]:
    key = key_of_rows(*_outline(_Parser(text, name)), expect, name)
    parser = _Parser(text, name)
    for event, value in parser.events:
        if event == "start_array":
            yield from _items(parser)
        elif event == "start_map" and key is not None:
            for member in parser.members():
                event, value = next(parser.events)
                if member == key and event == "start_array":
                    yield from _items(parser)
                else:
                    parser.read(event, value)
        else:
            where = parser.where
            yield row_of(parser.read(event, value), where)


def _items(parser: "_Parser") -> Iterator[Row]:
    for number, (event, value) in enumerate(parser.items(), 1):
        # A file on one line has nothing but the item's number to go by.
        where = parser.where if parser.line > 1 else f"{parser.name}, item {number}"
        if event != "null":
            yield row_of(parser.read(event, value), where)


def _outline(parser: "_Parser") -> tuple[list[str], list[str]]:
    """The keys of a file that is one object, and those among them that list objects."""
    keys, lists = [], []
    if next(parser.events, (None, None))[0] != "start_map":
        return [], []
    for key in parser.members():
        keys.append(key)
        event, value = next(parser.events)
        if event != "start_array":
            parser.read(event, value)
        elif sum(isinstance(parser.read(*item), dict) for item in parser.items()):
            lists.append(key)
    return ([], []) if next(parser.events, None) else (keys, lists)


class _Parser:
    """ijson's events, fed a line at a time so that each has a line number."""

    def __init__(self, text: TextIO, name: str) -> None:
        self.name, self.line = name, 1
        self._characters = self._values = 0  # in the row being read
        self.events = self._events(text)

    @property
    def where(self) -> str:
        return f"{self.name}, line {self.line}"

    def items(self) -> Iterator[tuple[str, Any]]:
        """The first event of each item, up to the end of the open list."""
        while (event := next(self.events))[0] != "end_array":
            yield event

    def members(self) -> Iterator[str]:
        seen: set[str] = set()
        while (event := next(self.events))[0] != "end_map":
            if event[1] in seen:
                raise InputError(f"{self.where}: duplicate key {event[1]!r}")
            if len(seen) > limits.ROW_VALUES:
                limits.refuse_above(len(seen), limits.ROW_VALUES, "keys", self.where)
            seen.add(event[1])
            yield event[1]

    def read(self, event: str, value: Any) -> Any:
        """The whole value that starts with `event`."""
        built = self._build(event, value, 1)
        self._characters = self._values = 0
        return built

    def _build(self, event: str, value: Any, depth: int) -> Any:
        self._values += 1
        if self._values > limits.ROW_VALUES:
            limits.refuse_above(self._values, limits.ROW_VALUES, "values in a row", self.where)
        if not event.startswith("start_"):
            return number_or_text(str(value).lower()) if isinstance(value, Decimal) else value
        if depth > limits.DEPTH:
            raise too_deep(self.where)
        if event == "start_array":
            return [self._build(*item, depth + 1) for item in self.items()]
        return {key: self._build(*next(self.events), depth + 1) for key in self.members()}

    def _events(self, text: TextIO) -> Iterator[tuple[str, Any]]:
        text.seek(0)
        found = ijson.sendable_list()
        lexer = ijson.basic_parse_coro(found, multiple_values=True, allow_comments=True)
        before = chunk = "\n"
        any_text = False
        try:
            while following := text.readline(_CHUNK):
                before, chunk = chunk, following.strip("\ufeff\x1a") or " "
                self._characters += len(chunk)
                if self._characters > limits.ROW_CHARACTERS:
                    raise too_long(self.where)
                if before.endswith("\n") and ("NaN" in chunk or "Infinity" in chunk):
                    chunk = _STRING_OR_CONSTANT.sub(lambda m: _CONSTANTS.get(m[0], m[0]), chunk)
                any_text = any_text or not chunk.isspace()
                lexer.send(chunk.encode())
                yield from found
                found.clear()
                self.line += chunk.endswith("\n")
            if any_text:
                lexer.close()
        except InputError:
            raise
        except (ArithmeticError, SystemError):  # the second is how ijson's C code fails on one
            raise InputError(
                f"{self.where}: a number too large to read; put it in quotes"
            ) from None
        except (ijson.JSONError, ValueError) as error:
            problem = str(error).partition("\n")[0].rpartition("error: ")[2]
            raise not_json(self.where, problem, before.strip()[-20:] + chunk.strip()[:40]) from None
        yield from found


class _AsTyped(Loader):
    """Leaves `No`, `007` and `12:30` as text, where YAML 1.1 reads False, 7 and 750."""

    holds_prose = True


def _scalar(_: Any, node: yaml.Node) -> Any:
    if not isinstance(node, yaml.ScalarNode):
        raise ValueError(node.tag)
    return {"true": True, "false": False}.get(node.value, number_or_text(node.value))


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", _scalar)


def yaml_rows(text: str, name: str, expect: Collection[str]) -> Iterator[Row]:
    with yaml_errors(text, name):
        loader = _AsTyped("")
        for document in compose(text, name, _AsTyped, limits.YAML_VALUES):
            for node in _yaml_rows_items(document, name, expect):
                value = loader.construct_document(node)
                if value is not None:
                    yield row_of(value, located(node, name))


def _yaml_rows_items(node: yaml.Node, name: str, expect: Collection[str]) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        members = {str(key.value): value for key, value in node.value}
        lists = [key for key, value in members.items() if _lists_objects(value)]
        key = key_of_rows(members, lists, expect, name)
        if key is not None:
            node = members[key]
    return node.value if isinstance(node, yaml.SequenceNode) else [node]


def _lists_objects(node: yaml.Node) -> bool:
    return isinstance(node, yaml.SequenceNode) and any(
        isinstance(item, yaml.MappingNode) for item in node.value
    )
