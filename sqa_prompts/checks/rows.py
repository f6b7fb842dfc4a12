"""Responses to check, from a file of rows."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rcd_io.errors import InputError
from rcd_io.row import Row, fold
from rcd_io.rows import read_rows
from sqa_prompts.checks.checking import require_checkable
from sqa_prompts.datasets.cells import texts
from sqa_prompts.datasets.columns import Columns

# Never `answer`: that is a dataset's reference answer, which would pass in a response's place.
_RESPONSE = ("response", "model answer", "output", "completion")


class ResponseRow(NamedTuple):
    id: str
    question: str
    passages: tuple[str, ...]
    response: str


class BadRow(NamedTuple):
    id: str
    error: str  # names the file, the line and the cause


def read_responses(
    path: str | os.PathLike[str],
    passages: Sequence[str] = (),
    mapping: Mapping[str, Sequence[str]] | None = None,
) -> list[ResponseRow | BadRow]:
    """Read every row. One without passages gets `passages`, and one without an id its number.

    A row that cannot be checked does not stop the rest. If no row can be, the file is refused.
    """
    mapped = {fold(ours): theirs for ours, theirs in (mapping or {}).items()}
    responses = mapped.pop("response", None) or _RESPONSE
    columns = Columns(mapped)
    expect = [*columns.names["question"], *columns.names["passages"], *responses]
    rows: list[ResponseRow | BadRow] = []
    for number, row in enumerate(read_rows(path, expect=expect), 1):
        keys, name = columns.keys(row), str(number)
        try:
            name = row.text(*keys["id"]) or name
            rows.append(_read(row, name, keys, responses, passages))
        except InputError as error:
            rows.append(BadRow(name, str(error)))
    bad = [row for row in rows if isinstance(row, BadRow)]
    if bad and len(bad) == len(rows):
        raise InputError(bad[0].error)
    return rows


def _read(
    row: Row,
    name: str,
    keys: Mapping[str, Sequence[str]],
    responses: Sequence[str],
    passages: Sequence[str],
) -> ResponseRow:
    written = set(map(fold, row.fields))
    response = next((each for each in responses if fold(each) in written), None)
    if response is None:
        raise _lacking(row, responses[0])
    if not (question := row.text(*keys["question"])):
        raise _lacking(row, "question", keys["question"])
    own = [
        text for key in keys["passages"] for text in texts(row.get(key), f"{row.where}: {key!r}")
    ]
    if not (own or passages):
        raise _lacking(row, "passages", keys["passages"])
    found = ResponseRow(name, question, (*(own or passages),), row.text(response) or "")
    try:
        require_checkable(found.passages, found.response)
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from None
    return found


def _lacking(row: Row, name: str, keys: Sequence[str] = ()) -> InputError:
    if keys:
        return InputError(f"{row.where}: {keys[0]!r} is empty")
    columns = ", ".join(repr(key[:40]) for key in list(row.fields)[:20])
    return InputError(
        f"{row.where}: no {name!r} column; the columns are {columns}. "
        f"Rename yours, or name it with --column {name}=YOURS"
    )
