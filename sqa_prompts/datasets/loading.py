"""Instances from a file of rows."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.rows import Row, read_rows
from sqa_prompts.datasets.cells import extra_field, is_blank, texts
from sqa_prompts.datasets.columns import Columns
from sqa_prompts.datasets.instance import Instance
from sqa_prompts.datasets.question_list import listed_questions
from sqa_prompts.datasets.question_type import question_type
from sqa_prompts.datasets.words import usual_name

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
