"""Rows of JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.row import Row, number_or_text, row_of
from rcd_io.source import numbered_lines, too_deep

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
