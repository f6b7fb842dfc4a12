"""A text file with no header, but a question a line."""

import re
from collections.abc import Collection
from pathlib import Path

from rcd_io import limits
from rcd_io.row import Row, count_expected
from rcd_io.text import read_text

_QUESTION_MARKS = ("?", "？", "؟")
_SEPARATORS = ",;|\t"
_LINES_SEEN = 50


def listed_questions(path: Path, expect: Collection[str]) -> list[Row] | None:
    """None if the file is to be read as a table, with some of `expect` in its header."""
    if path.suffix.lower() != ".txt":
        return None
    lines = read_text(path).split("\n", limits.HELD_ROWS)
    filled = {number: text for number, line in enumerate(lines, 1) if (text := line.strip())}
    if not filled or not _is_list([*filled.values()][:_LINES_SEEN], expect):
        return None
    limits.refuse_above(len(lines), limits.HELD_ROWS, "rows", str(path))
    return [Row(f"{path}, line {number}", {"question": text}) for number, text in filled.items()]


def _is_list(lines: list[str], expect: Collection[str]) -> bool:
    if lines[0].endswith(_QUESTION_MARKS) and "\t" not in lines[0]:
        return True
    header = any(count_expected(re.split(f'["{_SEPARATORS}]', line), expect) for line in lines)
    columns = any(all(mark in line for line in lines) for mark in _SEPARATORS)
    return not header and not columns and any(line.endswith(_QUESTION_MARKS) for line in lines)
