"""What a table can hold only as text: lists, errors, and text that looks like a formula."""

import ast
import re
import warnings
from typing import Any

from rcd_io.errors import InputError
from rcd_io.json_lines import parse_json
from rcd_io.row import FailedCell

_ERROR = r"#(?:N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)\Z"
_ACTIVE = rf"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠]|{_ERROR})"
_IS_ERROR, _IS_ACTIVE = re.compile(_ERROR), re.compile(_ACTIVE)
# A passage may well start with "[4.2]"; a list of passages starts with a quote or an object.
_LIST_START = re.compile(r"""\s*\[\s*(["'“{]|\]\s*$)""")
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_STRINGS = re.compile(rf"\[\s*+(?:(?:{_STRING})(?:\s*+,\s*+|\s++|(?=\])))++\]")
_LONGEST_PYTHON_LIST = 1_000_000


def escaped(text: str) -> str:
    """With an apostrophe before what a spreadsheet would not take for text."""
    return f"'{text}" if _IS_ACTIVE.match(text) else text


def unescaped(cell: Any) -> Any:
    """The reverse of `escaped`."""
    is_escaped = isinstance(cell, str) and cell.startswith("'") and _IS_ACTIVE.match(cell)
    return cell[1:] if is_escaped else cell


def text_or_error(cell: str) -> str:
    """CSV keeps no types, so a failed formula is known by its spelling."""
    return FailedCell(cell) if _IS_ERROR.match(cell) else cell


def unpacked(value: Any, what: str) -> Any:
    """The list that a cell spells out, as JSON, pandas or NumPy do; any other value as it is."""
    if not (isinstance(value, str) and _LIST_START.match(value)):
        return value
    try:
        return parse_json(value, what)
    except InputError:
        if len(value) > _LONGEST_PYTHON_LIST or (found := _python_list(value.strip())) is None:
            raise
        return found


def _python_list(cell: str) -> list[Any] | None:
    if _STRINGS.fullmatch(cell):
        # NumPy leaves the commas out, and Python would then join the items.
        cell = f"[{','.join(re.findall(_STRING, cell))}]"
    elif not cell[1:].lstrip().startswith("{"):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(cell)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
    return value if isinstance(value, list) else None
