"""`read_rows`, the one reader of files of rows, and its JSON and YAML formats.

CSV is in `tables`, and Excel workbooks are in `xlsx`.
"""

import os
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import yaml

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.files import FILE_MARKS, NotTextError, as_text, numbered_lines, open_bytes
from rcd_io.records import (
    JSON_STRING,
    Row,
    count_expected,
    is_empty,
    not_json,
    number_or_text,
    parse_json,
    row_of,
)
from rcd_io.tables import csv_rows
from rcd_io.text import Loader, compose, located, whole_text, yaml_errors

_JSON_LINES = (".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{\]])')
_JSON_CHUNK = 1 << 16
# Python writes these words in JSON, and ijson refuses them.
_CONSTANTS = {"NaN": "null", "Infinity": '"Infinity"', "-Infinity": '"-Infinity"'}
_STRING_OR_CONSTANT = re.compile(f"{JSON_STRING}|NaN|-?Infinity")


def read_rows(
    path: str | os.PathLike[str], *, expect: Collection[str] = (), streamed: bool = False
) -> Iterator[Row]:
    """Yield the non-empty rows of a JSONL, JSON, YAML, CSV, TSV or xlsx file.

    `expect` holds the column names that the caller looks for. They identify the header, the
    separator and the sheet, and tell a single row from an object that holds the rows.
    Pass `streamed` if the rows are not kept in memory; the file may then be far larger.
    """
    name, rows, cells = str(path), 0, 0
    with open_bytes(Path(path), limits.STREAMED_BYTES if streamed else limits.HELD_BYTES) as file:
        for row in _rows_by_format(file, name, Path(path).suffix.lower(), expect):
            if not all(map(is_empty, row.fields.values())):
                rows, cells = rows + 1, cells + len(row.fields)
                if not streamed:
                    limits.refuse_above(rows, limits.HELD_ROWS, "rows", name)
                    limits.refuse_above(cells, limits.CELLS, "cells", name)
                yield row
    if not rows:
        raise InputError(f"{path}: holds no rows")


def _rows_by_format(
    file: BinaryIO, name: str, suffix: str, expect: Collection[str]
) -> Iterator[Row]:
    """Choose the reader. A pipe has no suffix, so the content counts too."""
    if file.read(4) == b"PK\x03\x04":
        from rcd_io.xlsx import xlsx_rows  # openpyxl is slow to import

        yield from xlsx_rows(file, name, expect)
        return
    if suffix in (".yaml", ".yml"):
        yield from _yaml_rows(whole_text(file, name), name, expect)
        return
    try:
        text = as_text(file, name)
    except NotTextError as error:
        raise InputError(
            f"{name}: cannot read rows from this kind of file ({error.mime_type}); "
            "save it as CSV, JSONL or xlsx (not the old .xls, and with no password)"
        ) from None
    with text:
        head = text.read(4096).lstrip()
        if head.startswith("```"):
            raise InputError(f"{name}: remove the Markdown fence (```) around the rows")
        # JSON and JSON Lines are often saved under each other's suffix. `_json_rows` reads both.
        if suffix in _JSON_LINES and not head.startswith(("[", "{\n")):
            yield from _json_line_rows(text, name)
        elif suffix in (".json", *_JSON_LINES) or _JSON_START.match(head):
            yield from _json_rows(text, name, expect)
        else:
            yield from csv_rows(text, name, expect)


def _key_of_rows(
    keys: Collection[str], lists: list[str], expect: Collection[str], name: str
) -> str | None:
    """Return the key under which a top-level object holds the rows, or None if it is a row.

    `lists` are those of its `keys` that hold a list of objects.
    """
    if not lists or count_expected(keys, expect):
        return None
    if len(lists) > 1:
        raise InputError(f"{name}: rows under both {lists[0]!r} and {lists[1]!r}; keep one list")
    return lists[0]


# YAML


class _RowLoader(Loader):
    """Also keeps the values `No`, `0x1F` and `1.10` as text."""

    holds_prose = True

    def construct_as_typed(self, node: yaml.Node) -> Any:
        text = self.construct_scalar(node)
        return {"true": True, "false": False}.get(text, number_or_text(text))


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _RowLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", _RowLoader.construct_as_typed)


def _yaml_rows(text: str, name: str, expect: Collection[str]) -> Iterator[Row]:
    """Yield the rows of a list, of an object that holds one list, or of one document each."""
    with yaml_errors(text, name):
        loader = _RowLoader("")
        for root in compose(text, name, _RowLoader, limits.YAML_VALUES):
            if isinstance(root, yaml.MappingNode):
                members = {str(key.value): value for key, value in root.value}
                lists = [key for key, value in members.items() if _is_list_of_objects(value)]
                if (key := _key_of_rows(members, lists, expect, name)) is not None:
                    root = members[key]
            for node in root.value if isinstance(root, yaml.SequenceNode) else [root]:
                if (value := loader.construct_document(node)) is not None:
                    yield row_of(value, located(node, name))


def _is_list_of_objects(node: yaml.Node) -> bool:
    return isinstance(node, yaml.SequenceNode) and any(
        isinstance(item, yaml.MappingNode) for item in node.value
    )


# JSON


def _json_line_rows(text: TextIO, name: str) -> Iterator[Row]:
    for number, line in numbered_lines(text, name):
        line = line.strip().removesuffix(",")
        if line and not line.startswith(("#", "//")):
            where = f"{name}, line {number}"
            yield row_of(parse_json(line, where), where)


def _json_rows(text: TextIO, name: str, expect: Collection[str]) -> Iterator[Row]:
    """Stream the rows of a list, of an object that holds one list, or of a series of objects."""
    key = _key_of_rows(*_JsonStream(text, name).outline(), expect, name)
    stream = _JsonStream(text, name)
    for event, value in stream.events:
        if event == "start_array":
            yield from stream.rows()
        elif event == "start_map" and key is not None:
            for member in stream.keys_of_object():
                event, value = next(stream.events)
                if member == key and event == "start_array":
                    yield from stream.rows()
                else:
                    stream.read(event, value)
        else:
            where = stream.where
            yield row_of(stream.read(event, value), where)


class _JsonStream:
    """ijson's events for one pass over a file, with line numbers and the limits of a row."""

    def __init__(self, text: TextIO, name: str) -> None:
        self._name, self._line = name, 1
        self._characters = self._values = 0  # in the row being read
        self.events = self._events(text)

    @property
    def where(self) -> str:
        return f"{self._name}, line {self._line}"

    def outline(self) -> tuple[list[str], list[str]]:
        """If the file is one object, return its keys, and those that hold a list of objects."""
        keys, lists = [], []
        if next(self.events, (None, None))[0] != "start_map":
            return [], []
        for key in self.keys_of_object():
            keys.append(key)
            event, value = next(self.events)
            if event != "start_array":
                self.read(event, value)
            elif sum(isinstance(self.read(*item), dict) for item in self._items()):
                lists.append(key)
        return ([], []) if next(self.events, None) else (keys, lists)

    def rows(self) -> Iterator[Row]:
        """Yield the items of the open list as rows."""
        for number, (event, value) in enumerate(self._items(), 1):
            # A line number would not help in a file that is all on one line.
            where = self.where if self._line > 1 else f"{self._name}, item {number}"
            if event != "null":
                yield row_of(self.read(event, value), where)

    def keys_of_object(self) -> Iterator[str]:
        """Yield the keys of the open object. The caller must read the value after each."""
        seen: set[str] = set()
        while (event := next(self.events))[0] != "end_map":
            if event[1] in seen:
                raise InputError(f"{self.where}: duplicate key {event[1]!r}")
            if len(seen) > limits.ROW_VALUES:
                limits.refuse_above(len(seen), limits.ROW_VALUES, "keys", self.where)
            seen.add(event[1])
            yield event[1]

    def read(self, event: str, value: Any) -> Any:
        """Return the whole value that starts with `event`."""
        built = self._build(event, value, 1)
        self._characters = self._values = 0
        return built

    def _items(self) -> Iterator[tuple[str, Any]]:
        """Yield the first event of each item of the open list."""
        while (event := next(self.events))[0] != "end_array":
            yield event

    def _build(self, event: str, value: Any, depth: int) -> Any:
        self._values += 1
        if self._values > limits.ROW_VALUES:
            limits.refuse_above(self._values, limits.ROW_VALUES, "values in a row", self.where)
        if not event.startswith("start_"):
            return number_or_text(str(value).lower()) if isinstance(value, Decimal) else value
        if depth > limits.DEPTH:
            raise limits.too_deep(self.where)
        if event == "start_array":
            return [self._build(*item, depth + 1) for item in self._items()]
        return {key: self._build(*next(self.events), depth + 1) for key in self.keys_of_object()}

    def _events(self, text: TextIO) -> Iterator[tuple[str, Any]]:
        """Feed ijson a line at a time, so that each event has a line number."""
        import ijson

        text.seek(0)
        found = ijson.sendable_list()
        parser = ijson.basic_parse_coro(found, multiple_values=True, allow_comments=True)
        before = chunk = "\n"
        any_text = False
        try:
            while following := text.readline(_JSON_CHUNK):
                before, chunk = chunk, following.strip(FILE_MARKS) or " "
                self._characters += len(chunk)
                if self._characters > limits.ROW_CHARACTERS:
                    raise limits.too_long(self.where)
                # Only a chunk that starts a line is known to start outside a string.
                if before.endswith("\n") and ("NaN" in chunk or "Infinity" in chunk):
                    chunk = _STRING_OR_CONSTANT.sub(lambda m: _CONSTANTS.get(m[0], m[0]), chunk)
                any_text = any_text or not chunk.isspace()
                parser.send(chunk.encode())
                yield from found
                found.clear()
                self._line += chunk.endswith("\n")
            if any_text:
                parser.close()
        except InputError:
            raise
        except (ArithmeticError, SystemError):  # ijson's C backend raises the second
            raise InputError(
                f"{self.where}: a number too large to read; put it in quotes"
            ) from None
        except (ijson.JSONError, ValueError) as error:
            problem = str(error).partition("\n")[0].rpartition("error: ")[2]
            raise not_json(self.where, problem, before.strip()[-20:] + chunk.strip()[:40]) from None
        yield from found
