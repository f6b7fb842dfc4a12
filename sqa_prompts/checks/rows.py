"""Responses to check, from a file of rows."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rcd_io.errors import InputError
from rcd_io.row import Row, fold
from rcd_io.rows import read_rows
from sqa_prompts.datasets.cells import texts
from sqa_prompts.datasets.columns import Columns

# A dataset's `answer` is checked only where there is no response beside it.
_RESPONSE = ("response", "model answer", "output", "completion", "answer")


class ResponseRow(NamedTuple):
    id: str
    where: str
    question: str
    passages: tuple[str, ...]
    response: str


def read_responses(
    path: str | os.PathLike[str],
    passages: Sequence[str] = (),
    mapping: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[ResponseRow]:
    """A row without passages of its own gets `passages`, and one without an id its number."""
    mapped = {fold(ours): theirs for ours, theirs in (mapping or {}).items()}
    responses = mapped.pop("response", None) or mapped.get("answer") or _RESPONSE
    columns = Columns(mapped)
    expect = [*columns.names["question"], *columns.names["passages"], *responses]
    for number, row in enumerate(read_rows(path, expect=expect), 1):
        keys, written = columns.keys(row), set(map(fold, row.fields))
        response = next((name for name in responses if fold(name) in written), None)
        if response is None:
            raise _lacking(row, responses[0])
        if not (question := row.text(*keys["question"])):
            raise _lacking(row, "question", keys["question"])
        own = [
            text
            for key in keys["passages"]
            for text in texts(row.get(key), f"{row.where}: {key!r}")
        ]
        if not (own or passages):
            raise _lacking(row, "passages", keys["passages"])
        name = row.text(*keys["id"]) or str(number)
        yield ResponseRow(
            name, row.where, question, (*(own or passages),), row.text(response) or ""
        )


def _lacking(row: Row, name: str, keys: Sequence[str] = ()) -> InputError:
    if keys:
        return InputError(f"{row.where}: {keys[0]!r} is empty")
    columns = ", ".join(repr(key[:40]) for key in list(row.fields)[:20])
    return InputError(
        f"{row.where}: no {name!r} column; the columns are {columns}. "
        f"Rename yours, or name it with --column OURS=YOURS"
    )
