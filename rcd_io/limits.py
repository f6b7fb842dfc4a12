"""Limits on input, set well above real use. docs/datasets.md lists them."""

import re
from itertools import chain, pairwise

from rcd_io.errors import InputError

_MILLION = 1_000_000

TEXT_BYTES = 64 * _MILLION  # a file that is read whole
HELD_BYTES = 256 * _MILLION  # a file whose rows are all kept in memory
HELD_ROWS = 500_000
STREAMED_BYTES = 4_000 * _MILLION  # a file whose rows are used one at a time
PIPE_BYTES = 1_000 * _MILLION  # a pipe, which is copied to disk first
LINES = 10 * _MILLION
CELLS = 20 * _MILLION  # in the rows kept in memory, or in a sheet (empty and merged cells count)
ROW_CHARACTERS = 16 * _MILLION
ROW_LINES = 100_000  # in CSV, where an unclosed quote would take in the rest of the file
ROW_VALUES = _MILLION
COLUMNS = 16_384  # as in Excel
SENTENCE_CHARACTERS = 100_000
DEPTH = 64
YAML_VALUES = _MILLION  # in a file of rows, with aliases expanded
SETTINGS_VALUES = 100_000  # in any other YAML file, with aliases expanded
WORKBOOK_BYTES = 256 * _MILLION  # unpacked
WORKBOOK_ELEMENTS = 5 * _MILLION  # XML elements; a cell takes two or three
STYLE_ELEMENTS = 300_000
PACKING_RATIO = 200  # for an archive that unpacks to more than a few megabytes
SHEET_ROWS = 1_048_576  # as in Excel
NAME_CHARACTERS = 200  # a longer cell is not a column name
HEADER_ROWS = 50  # how many non-empty rows are searched for the header

_SENTENCE_END = re.compile(r"[.!?]\s|[\n\f。！？।؟]")


def refuse_above(count: int, limit: int, what: str, where: str = "") -> None:
    """Raise InputError if `count` exceeds `limit`. `what` is the unit, such as "bytes"."""
    if count > limit:
        raise InputError(f"{where}{': ' if where else ''}more than the limit of {limit:,} {what}")


def refuse_long_sentence(text: str, where: str = "") -> None:
    """Raise InputError if `text` has a sentence longer than SENTENCE_CHARACTERS."""
    if len(text) > SENTENCE_CHARACTERS:
        ends = chain([0], (end.end() for end in _SENTENCE_END.finditer(text)), [len(text)])
        longest = max(end - start for start, end in pairwise(ends))
        refuse_above(longest, SENTENCE_CHARACTERS, "characters in a sentence", where)


def too_long(where: str) -> InputError:
    return InputError(f"{where}: the row is longer than {ROW_CHARACTERS:,} characters")


def too_deep(where: str) -> InputError:
    return InputError(f"{where}: nested more than {DEPTH} levels deep")
