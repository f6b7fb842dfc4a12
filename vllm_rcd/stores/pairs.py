"""Question and answer pairs, from a file or from Python."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from rcd_io.row import Row, as_typed, row_of
from rcd_io.rows import read_rows

PairSource = str | os.PathLike[str] | Iterable[dict[str, Any]]


@dataclass(frozen=True)
class Pair:
    where: str
    prompt: list[dict[str, str]]  # chat messages
    answers: list[str]


def read_pairs(source: PairSource) -> Iterator[Pair]:
    if isinstance(source, str | os.PathLike):
        rows = read_rows(Path(source), expect=("question", "answer", "answers", "messages"))
    else:
        rows = (row_of(fields, f"pair {number}") for number, fields in enumerate(source, start=1))
    for row in rows:
        yield _from_question(row) if row.get("messages") is None else _from_chat(row)


def _from_question(row: Row) -> Pair:
    if not (question := row.text("question")):
        found = ", ".join(map(str, row.fields))
        raise InputError(f"{row.where}: no `question` and no `messages` (found: {found})")
    best = row.text("answer", "best answer")
    others = _listed(row, row.get("answers", "correct answers"))
    answers = list(dict.fromkeys(filter(None, [best, *others])))
    if not answers:
        raise InputError(f"{row.where}: no `answer` and no `answers`")
    return Pair(row.where, [{"role": "user", "content": question}], answers)


def _listed(row: Row, answers: Any) -> list[str]:
    """A list, or in a spreadsheet's cell either JSON or answers between semicolons."""
    if isinstance(answers, str):
        answers = _json_list(answers) or answers.split(";")
    answers = answers if isinstance(answers, list | tuple) else [answers]
    return [as_typed(one, f"{row.where}: an answer") for one in answers if one is not None]


def _from_chat(row: Row) -> Pair:
    turns = row.get("messages")
    turns = _json_list(turns) if isinstance(turns, str) else turns
    if not isinstance(turns, list):
        raise InputError(f"{row.where}: `messages` must be a list of objects")
    messages = [_message(row_of(turn, row.where)) for turn in turns]
    if len(messages) < 2 or messages[-1]["role"] != "assistant" or not messages[-1]["content"]:
        raise InputError(
            f"{row.where}: `messages` must end with the assistant's answer to a prompt"
        )
    return Pair(row.where, messages[:-1], [messages[-1]["content"]])


def _message(turn: Row) -> dict[str, str]:
    role, content = turn.text("role"), turn.get("content") or ""
    if isinstance(content, list) and all(isinstance(p, dict) and "text" in p for p in content):
        content = "\n".join(str(part["text"]) for part in content)
    if not role or not isinstance(content, str):
        raise InputError(f"{turn.where}: each message needs a `role`, and text as its `content`")
    return {"role": role.lower(), "content": content}


def _json_list(text: str) -> list[Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, list) else None
