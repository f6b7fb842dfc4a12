"""Rows of a JSON document, streamed: a list, an object holding one list, or objects in a row."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any, TextIO

import ijson

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.json_lines import STRING, not_json
from rcd_io.row import Row, key_of_rows, number_or_text, row_of
from rcd_io.source import too_deep, too_long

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
