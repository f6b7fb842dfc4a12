"""Loading a dataset: finding its columns and turning each row into an `Instance`.

The accepted spellings of column names and values are in `words.yaml`.
"""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.records import Row, as_typed, count_expected, fold, is_empty
from rcd_io.rows import read_rows
from rcd_io.tables import SEPARATORS, unpacked
from rcd_io.text import read_packaged, read_text
from sqa_prompts.datasets.instance import Instance, question_type

RULEBOOK = Path(__file__).with_name("rulebook.md")
"""The document that the passages of the shipped set come from."""

_WORDS = read_packaged(__file__, "words.yaml")
_REQUIRED = ("question", "passages", "answer")
_SHIPPED = {"rulebook": ("dev", "test"), "rulebook:dev": ("dev",), "rulebook:test": ("test",)}
_TYPED_KEYS = {
    fold(name): (name, kind) for kind, names in _WORDS["typed_keys"].items() for name in names
}
_NUMBERED_NAME = re.compile(r"(.*?)[#.(]?(\d{0,6})\)?", re.DOTALL)
_QUESTION_MARKS = ("?", "？", "؟")


def load_dataset(
    source: str | os.PathLike[str],
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    partial: bool = False,
) -> list[Instance]:
    """Read a file, or the shipped set "rulebook", "rulebook:dev" or "rulebook:test".

    `columns` maps our column names to the file's, as in `{"question": "Frage"}`.
    With `partial`, a row needs only a question.
    """
    layout = Columns(columns or {})
    expect = [name for ours in _REQUIRED for name in layout.names[ours]]
    required = _REQUIRED[:1] if partial else _REQUIRED
    rows: list[Row] = []
    for path in _paths(source):
        rows += _question_list(path, expect) or read_rows(path, expect=expect)
    _require_columns(rows, layout, source, required)
    instances = []
    places: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for row in rows:
        instance = _instance(row, layout, required)
        if not instance.id:
            instance = replace(instance, id=_stable_id(instance, copies))
        if instance.id in places:
            raise InputError(
                f"{row.where}: duplicate id {instance.id!r}, first used at {places[instance.id]}"
            )
        places[instance.id] = row.where
        instances.append(instance)
    return instances


def _paths(source: str | os.PathLike[str]) -> list[Path]:
    name = str(source)
    if name in _SHIPPED and not Path(name).is_file():
        return [RULEBOOK.with_name(f"rulebook-{split}.jsonl") for split in _SHIPPED[name]]
    if name.startswith("rulebook:") and not Path(name).exists():
        raise InputError(f"{name}: the shipped datasets are {', '.join(_SHIPPED)}")
    return [Path(source)]


def _question_list(path: Path, expect: Collection[str]) -> list[Row]:
    """Return the rows of a .txt file with one question a line, or nothing for any other file."""
    if path.suffix.lower() != ".txt":
        return []
    lines = read_text(path).split("\n", limits.HELD_ROWS)
    filled = {number: text for number, line in enumerate(lines, 1) if (text := line.strip())}
    if not filled or not _is_question_list([*filled.values()][: limits.HEADER_ROWS], expect):
        return []
    limits.refuse_above(len(lines), limits.HELD_ROWS, "rows", str(path))
    return [Row(f"{path}, line {number}", {"question": text}) for number, text in filled.items()]


def _is_question_list(lines: list[str], expect: Collection[str]) -> bool:
    if lines[0].endswith(_QUESTION_MARKS) and "\t" not in lines[0]:
        return True
    header = any(count_expected(re.split(f'["{SEPARATORS}]', line), expect) for line in lines)
    columns = any(all(mark in line for line in lines) for mark in SEPARATORS)
    return not header and not columns and any(line.endswith(_QUESTION_MARKS) for line in lines)


def _instance(row: Row, layout: "Columns", required: Sequence[str]) -> Instance:
    keys = layout.keys(row)
    text = {ours: row.text(*keys[ours]) or "" for ours in keys if ours != "passages"}
    passages = tuple(
        passage
        for key in keys["passages"]
        for passage in texts(row.get(key), f"{row.where}: {key!r}")
    )
    for ours in required:
        if passages if ours == "passages" else text[ours]:
            continue
        if keys[ours]:
            raise InputError(f"{row.where}: {keys[ours][0]!r} is empty")
        raise InputError(f"{row.where}: no {ours!r} column; {_list_columns(row)}")
    kind = _standard_name("types", text["type"])
    if kind is None and text["type"]:
        if "type" in layout.mapped:
            raise InputError(f"{row.where}: the type must be WH or B, not {text['type']!r}")
        keys["type"] = []  # the column means something else, so it goes into `extra`
    used = {key for found in keys.values() for key in found}
    return Instance(
        id=text["id"],
        question=text["question"],
        type=kind or question_type(text["question"]),
        passages=passages,
        answer=text["answer"],
        canard=None if _is_blank(text["canard"]) else text["canard"],
        group=_standard_name("groups", text["group"]) or text["group"] or None,
        extra=dict(_extra_field(k, v, row.where) for k, v in row.fields.items() if k not in used),
    )


def _stable_id(instance: Instance, copies: Counter[str]) -> str:
    """Make an id from the content, so that adding or sorting rows changes no other id."""
    content = json.dumps([instance.question, instance.passages]).encode()
    name = f"q-{hashlib.sha256(content).hexdigest()[:10]}"
    copies[name] += 1
    return name if copies[name] == 1 else f"{name}-{copies[name]}"


# Columns


class Columns:
    """Finds which columns of a row hold the question, the passages, the answer and so on."""

    def __init__(self, mapping: Mapping[str, str | Sequence[str]]) -> None:
        self.mapped: dict[str, list[str]] = {}  # our name: the names that the user gave for it
        for key, theirs in mapping.items():
            ours = _standard_name("columns", key)
            if ours is None:
                known = ", ".join(_WORDS["columns"])
                raise InputError(
                    f"cannot map {key!r} to {theirs!r}: map one of {known} to a column"
                )
            self.mapped[ours] = [theirs] if isinstance(theirs, str) else list(theirs)
        # A column that the user has mapped loses its usual meaning.
        taken = {fold(name) for names in self.mapped.values() for name in names}
        self.names: dict[str, list[str]] = {
            ours: self.mapped.get(ours) or [name for name in usual if fold(name) not in taken]
            for ours, usual in _WORDS["columns"].items()
        }
        self._written: tuple[str, ...] | None = None
        self._keys: dict[str, list[str]] = {}

    def keys(self, row: Row) -> dict[str, list[str]]:
        """Return the row's keys for each of our names."""
        written = tuple(row.fields)
        if written != self._written:  # most rows of a file have the same keys
            self._written = written
            self._keys = {ours: self._find(ours, written) for ours in self.names}
        return dict(self._keys)

    def _find(self, ours: str, written: Sequence[str]) -> list[str]:
        found: list[str] = []
        stem = None
        for name in map(fold, self.names[ours]):
            if ours != "passages":
                found = found or [key for key in written if fold(key) == name]
            # "Passage 2" belongs with "passages", but a "context" beside them is something else.
            elif ours in self.mapped or not found or name == stem:
                numbers = {key: n for key in written if (n := _number(key, name)) is not None}
                ordered = sorted(numbers, key=numbers.__getitem__)
                found += [key for key in ordered if key not in found]
                stem = name.removesuffix("s")
        return found


def _number(key: str, name: str) -> int | None:
    """For the name "passage", return 2 for "Passage 2", -1 for "Passage", and otherwise None."""
    if fold(key) == name:
        return -1
    match = _NUMBERED_NAME.fullmatch(fold(key))
    return int(match[2]) if match and match[2] and match[1] == name else None


def _require_columns(
    rows: list[Row], layout: Columns, source: object, required: Sequence[str]
) -> None:
    """Refuse a file in which no row has a mapped column or a required one."""
    listing = _list_columns(rows[0])
    for ours, theirs in layout.mapped.items():
        for name in theirs:
            one = Columns({ours: name})
            if not any(one.keys(row)[ours] for row in rows):
                raise InputError(f"{source}: no column {name!r} for {ours}; {listing}")
    if absent := [ours for ours in required if not any(layout.keys(row)[ours] for row in rows)]:
        raise InputError(
            f"{source}: no {' or '.join(map(repr, absent))} column; {listing}. "
            f"Rename yours, or name it with --column {absent[0]}=NAME"
        )


def _list_columns(row: Row) -> str:
    return "the columns are " + ", ".join(repr(key[:40]) for key in list(row.fields)[:20])


# Values. A table holds lists, flags and numbers only as text. `what` names the value in errors.


def texts(value: Any, what: str) -> list[str]:
    """Return the texts of a list, of a list written in a cell, or of a plain cell."""
    value = unpacked(value, what)
    found = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and (text := Row(what, item).text("text")):
            item = text  # retrievers return objects with a `text`
        if not is_empty(item):
            found.append(as_typed(item, f"{what}: each item"))
    return found


def truth(value: Any, what: str) -> bool:
    """Return the boolean that a cell spells, and refuse any other value."""
    flag = _standard_name("truth", as_typed(value, what))
    if flag is None:
        raise InputError(f"{what} must be true or false (yes or no), not {value!r}")
    return flag


def is_ticked(value: Any) -> bool:
    """Return whether a cell holds anything but a no. People tick with initials or a date too."""
    return not _is_blank(value) and _standard_name("truth", str(value)) is not False


def _is_blank(value: Any) -> bool:
    """Return whether a value is empty or a placeholder such as "n/a"."""
    return is_empty(value) or str(value).strip().lower() in _WORDS["blanks"]


def _extra_field(key: str, value: Any, where: str) -> tuple[str, Any]:
    """Return an item of `Instance.extra`. Known keys get their standard spelling and type."""
    if fold(key) not in _TYPED_KEYS:
        return key.strip(), None if isinstance(value, str) and is_empty(value) else value
    (name, kind), what = _TYPED_KEYS[fold(key)], f"{where}: {key!r}"
    if kind == "list":
        if isinstance(value := unpacked(value, what), str):
            value = re.split(r"[;\n]|(?<!\d),|,(?!\d)", value)
        return name, texts(value, what)
    if kind == "tick":
        return name, is_ticked(value)
    if _is_blank(value):
        return name, False if kind == "flag" else None
    if kind == "label":
        return name, value.strip().lower() if isinstance(value, str) else value
    return name, _fraction(value, what) if kind == "fraction" else truth(value, what)


def _fraction(value: Any, what: str) -> float:
    text = normalize("NFKC", as_typed(value, what)).replace(",", ".")
    try:
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise InputError(f"{what} must be a number from 0 to 1, not {value!r}")
    return number


def _standard_name(table: str, spelling: str) -> Any:
    """Return the key of a table in words.yaml under which `spelling` is listed, or None."""
    return _names_by_spelling(table).get(fold(spelling).removesuffix("."))


@cache
def _names_by_spelling(table: str) -> dict[str, Any]:
    return {fold(each): name for name, spellings in _WORDS[table].items() for each in spellings}
