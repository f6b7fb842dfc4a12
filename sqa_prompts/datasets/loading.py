"""Instances from a file of rows."""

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
from rcd_io.tables import unpacked
from rcd_io.text import read_text, read_yaml
from sqa_prompts.datasets.instance import Instance, question_type

# The word lists that datasets are read with.


@cache
def words() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words.yaml"))


def usual_name(kind: str, spelling: str) -> Any:
    """The entry of the table `kind` that goes by `spelling`, or None."""
    for name, spellings in words()[kind].items():
        if fold(spelling).removesuffix(".") in map(fold, spellings):
            return name
    return None


# Lists and flags, which a table can hold only as text.


def texts(value: Any, what: str) -> list[str]:
    """The texts in a list, in a list written out in a cell, or the one text of a plain cell."""
    value = unpacked(value, what)
    found = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and (text := Row(what, item).text("text")):
            item = text  # as retrievers give them
        if not is_empty(item):
            found.append(as_typed(item, f"{what}: each item"))
    return found


def extra_field(key: str, value: Any, where: str) -> tuple[str, Any]:
    """Another key as it is, but those of the shipped set in one spelling and type."""
    lists = words()
    name, what = _shipped_keys().get(fold(key)), f"{where}: {key!r}"
    if name is None:
        return key.strip(), None if isinstance(value, str) and is_empty(value) else value
    if name in lists["lists"]:
        if isinstance(value := unpacked(value, what), str):
            value = re.split(r"[;\n]|(?<!\d),|,(?!\d)", value)
        return name, texts(value, what)
    if name in lists["ticks"]:
        return name, is_ticked(value)
    if is_empty(value) or is_blank(str(value)):
        return name, False if name in lists["flags"] else None
    if name in lists["labels"]:
        return name, value.strip().lower() if isinstance(value, str) else value
    return name, _share(value, what) if name in lists["numbers"] else truth(value, what)


def is_blank(text: str) -> bool:
    """Whether it is what people and programs write for "nothing"."""
    return text.strip().lower() in ("", *words()["blanks"])


def is_ticked(value: Any) -> bool:
    """People tick with a yes, a cross, their initials or a date."""
    return (
        not (is_empty(value) or is_blank(str(value)))
        and usual_name("truth", str(value)) is not False
    )


def truth(value: Any, what: str) -> bool:
    flag = usual_name("truth", as_typed(value, what))
    if flag is None:
        raise InputError(f"{what} must be true or false (yes or no), not {value!r}")
    return flag


def _share(value: Any, what: str) -> float:
    text = normalize("NFKC", as_typed(value, what)).replace(",", ".")
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise InputError(f"{what} must be a number from 0 to 1, not {value!r}")
    return share


@cache
def _shipped_keys() -> dict[str, str]:
    kinds = ("flags", "ticks", "numbers", "lists", "labels")
    return {fold(name): name for kind in kinds for name in words()[kind]}


# Which of the user's columns holds each part of an instance.

_NUMBERED = re.compile(r"(.*?)[#.(]?(\d{0,6})\)?", re.DOTALL)


class Columns:
    def __init__(self, mapping: Mapping[str, str | Sequence[str]]) -> None:
        self.mapped: dict[str, list[str]] = {}
        for key, theirs in mapping.items():
            ours = usual_name("columns", key)
            if ours is None:
                known = ", ".join(words()["columns"])
                raise InputError(
                    f"cannot map {key!r} to {theirs!r}: map one of {known} to a column"
                )
            self.mapped[ours] = [theirs] if isinstance(theirs, str) else list(theirs)
        self._written: tuple[str, ...] | None = None
        self._keys: dict[str, list[str]] = {}
        # A column that the user has given one meaning loses its usual one.
        taken = {fold(name) for names in self.mapped.values() for name in names}
        self.names: dict[str, list[str]] = {
            ours: self.mapped.get(ours) or [name for name in usual if fold(name) not in taken]
            for ours, usual in words()["columns"].items()
        }

    def keys(self, row: Row) -> dict[str, list[str]]:
        """The row's keys for each of our names."""
        written = tuple(row.fields)
        if written != self._written:  # the rows of a file mostly have the same keys
            self._written = written
            self._keys = {ours: self._find(ours) for ours in self.names}
        return dict(self._keys)

    def _find(self, ours: str) -> list[str]:
        found: list[str] = []
        stem = None
        for name in map(fold, self.names[ours]):
            if ours != "passages":
                found = found or [key for key in self._written or () if fold(key) == name]
            # "Passage 2" goes with "passages"; "context" beside them is something else.
            elif ours in self.mapped or not found or name == stem:
                numbers = {
                    key: n for key in self._written or () if (n := _number(key, name)) is not None
                }
                found += [
                    key for key in sorted(numbers, key=numbers.__getitem__) if key not in found
                ]
                stem = name.removesuffix("s")
        return found


def _number(key: str, name: str) -> int | None:
    """2 for "Passage 2" under the name "passage", -1 for the bare name, None for another."""
    if fold(key) == name:
        return -1
    match = _NUMBERED.fullmatch(fold(key))
    return int(match[2]) if match and match[2] and match[1] == name else None


# A text file with no header, but a question a line.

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


RULEBOOK = Path(__file__).with_name("rulebook.md")
"""The document that the passages of the shipped set come from."""

_NEEDED = ("question", "passages", "answer")
_SHIPPED = {"rulebook": ("dev", "test"), "rulebook:dev": ("dev",), "rulebook:test": ("test",)}


def load_dataset(
    source: str | os.PathLike[str],
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    partial: bool = False,
) -> list[Instance]:
    """Read a file, or the shipped set "rulebook", "rulebook:dev" or "rulebook:test".

    `columns` maps our names to the file's, as in `{"question": "Frage"}`.
    With `partial`, a row needs only a question.
    """
    layout = Columns(columns or {})
    expect = [name for ours in _NEEDED for name in layout.names[ours]]
    rows: list[Row] = []
    for path in _paths(source):
        rows += listed_questions(path, expect) or read_rows(path, expect=expect)
    _refuse_absent_columns(rows, layout, source, _NEEDED[:1] if partial else _NEEDED)
    instances = []
    places: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for row in rows:
        instance = _instance(row, layout, partial)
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


def _refuse_absent_columns(
    rows: list[Row], layout: Columns, source: object, needed: Sequence[str]
) -> None:
    for ours, theirs in layout.mapped.items():
        for name in theirs:
            one = Columns({ours: name})
            if not any(one.keys(row)[ours] for row in rows):
                raise InputError(f"{source}: no column {name!r} for {ours}; {_has(rows[0])}")
    if absent := [ours for ours in needed if not any(layout.keys(row)[ours] for row in rows)]:
        raise InputError(
            f"{source}: no {' or '.join(map(repr, absent))} column; {_has(rows[0])}. "
            f"Rename yours, or name it with --column {absent[0]}=NAME"
        )


def _has(row: Row) -> str:
    return "the columns are " + ", ".join(repr(key[:40]) for key in list(row.fields)[:20])


def _instance(row: Row, layout: Columns, partial: bool) -> Instance:
    keys = layout.keys(row)
    text = {ours: row.text(*keys[ours]) or "" for ours in keys if ours != "passages"}
    passages = tuple(
        passage
        for key in keys["passages"]
        for passage in texts(row.get(key), f"{row.where}: {key!r}")
    )
    for ours in ["question"] if partial else _NEEDED:
        if passages if ours == "passages" else text[ours]:
            continue
        if keys[ours]:
            raise InputError(f"{row.where}: {keys[ours][0]!r} is empty")
        raise InputError(f"{row.where}: no {ours!r} column; {_has(row)}")
    kind = usual_name("types", text["type"])
    if kind is None and text["type"]:
        if "type" in layout.mapped:
            raise InputError(f"{row.where}: the type must be WH or B, not {text['type']!r}")
        keys["type"] = []  # the user's own kind of type, kept with the other keys
    used = {key for found in keys.values() for key in found}
    return Instance(
        id=text["id"],
        question=text["question"],
        type=kind or question_type(text["question"]),
        passages=passages,
        answer=text["answer"],
        canard=None if is_blank(text["canard"]) else text["canard"],
        group=usual_name("groups", text["group"]) or text["group"] or None,
        extra=dict(extra_field(k, v, row.where) for k, v in row.fields.items() if k not in used),
    )


def _stable_id(instance: Instance, copies: Counter[str]) -> str:
    """Made from the content, so that adding or sorting rows leaves the others' ids alone."""
    content = json.dumps([instance.question, instance.passages]).encode()
    name = f"q-{hashlib.sha256(content).hexdigest()[:10]}"
    copies[name] += 1
    return name if copies[name] == 1 else f"{name}-{copies[name]}"
