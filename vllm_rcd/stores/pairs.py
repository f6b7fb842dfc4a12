"""Read question and answer pairs from a file of rows, or from dicts."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any
from unicodedata import normalize

from rcd_io.errors import InputError
from rcd_io.records import Row, as_typed, fold, is_empty, row_of
from rcd_io.rows import read_rows
from rcd_io.tables import unpacked

PairSource = str | os.PathLike[str] | Iterable[dict[str, Any]]
_ROLES = ("system", "developer", "user", "assistant", "tool")
# The accepted names of each column.
_QUESTION = ("question", "query", "prompt")
_ANSWER = (
    "answer",
    "best answer",
    "right answer",
    "correct answer",
    "reference answer",
    "completion",
)
_EXPECTED = ("question", *_ANSWER, "answers", "messages")
_WRONG = (
    "wrong answer",
    "canard",
    "best incorrect answer",
    "incorrect answer",
    "hallucinated answer",
)


@dataclass(frozen=True)
class Pair:
    """A prompt with its right answers, and perhaps wrong ones."""

    where: str  # the file and row, for messages
    prompt: list[dict[str, str]]  # chat messages
    answers: list[str]
    wrong: list[str] = field(default_factory=list)
    cluster: str | None = None  # shared by pairs that are not independent, as on one passage

    @property
    def digest(self) -> int:
        """A hash of the prompt that ignores case, spacing and final punctuation."""
        text = normalize("NFC", "".join(turn["content"] for turn in self.prompt))
        text = "".join(text.casefold().split()).rstrip("?.!")
        return int.from_bytes(sha256(ascii(text).encode()).digest()[:8], signed=True)


def read_pairs(source: PairSource, *, wrong: bool = False) -> Iterator[Pair]:
    """Yield a pair for each row. Wrong answers and clusters are read only if `wrong` is true."""
    if isinstance(source, str | os.PathLike):
        rows = read_rows(Path(source), expect=_EXPECTED, streamed=True)
    else:
        rows = (row_of(fields, f"pair {number}") for number, fields in enumerate(source, start=1))
    for row in rows:
        pair = _from_question(row) if row.get("messages") is None else _from_chat(row)
        if wrong:
            pair = replace(
                pair, wrong=_wrong_answers(row, pair.answers), cluster=row.text("cluster")
            )
        yield pair


def _from_question(row: Row) -> Pair:
    if not (question := row.text(*_QUESTION)):
        found = ", ".join(name for name, value in row.fields.items() if not is_empty(value))
        raise InputError(f"{row.where}: no `question` and no `messages` (filled in: {found})")
    best = row.get(*_ANSWER)
    given = _listed(row, best if isinstance(best, list | tuple) else [best])
    given += _listed(row, row.get("answers", "correct answers"))
    answers = list(dict.fromkeys(filter(None, given)))
    if not answers:
        raise InputError(f"{row.where}: no `answer` and no `answers`")
    return Pair(row.where, [{"role": "user", "content": question}], answers)


def _wrong_answers(row: Row, right: list[str]) -> list[str]:
    found = []
    for name in _WRONG:
        value = row.get(name)
        found += _listed(row, value if isinstance(value, list | tuple) else [value])
        found += _listed(row, row.get(f"{name}s"))
    # In a spreadsheet, a dash or N/A means none. A right answer cannot be wrong too.
    blank = [text for text in found if not text.strip("-–— ") or fold(text) == "n/a"]
    return [text for text in dict.fromkeys(found) if text not in blank and text not in right]


def _listed(row: Row, answers: Any) -> list[str]:
    """Return the answers in a list, or in a cell that holds a list or uses semicolons."""
    if isinstance(answers := unpacked(answers, f"{row.where}: the answers"), str):
        answers = answers.split(";")
    answers = answers if isinstance(answers, list | tuple) else [answers]
    return [as_typed(one, f"{row.where}: an answer") for one in answers if one is not None]


def _from_chat(row: Row) -> Pair:
    turns = unpacked(row.get("messages"), f"{row.where}: `messages`")
    if not isinstance(turns, list):
        raise InputError(f"{row.where}: `messages` must be a list of objects")
    messages = [_message(row_of(turn, row.where)) for turn in turns]
    if len(messages) < 2 or messages[-1]["role"] != "assistant":
        raise InputError(
            f"{row.where}: `messages` must end with the assistant's answer to a prompt"
        )
    return Pair(row.where, messages[:-1], [messages[-1]["content"]])


def _message(turn: Row) -> dict[str, str]:
    role, content = fold(turn.text("role") or ""), turn.get("content")
    if role not in _ROLES:
        raise InputError(f"{turn.where}: a `role` is one of {', '.join(_ROLES)}, not {role!r}")
    if isinstance(content, list) and all(isinstance(p, dict) and "text" in p for p in content):
        content = "\n".join(str(part["text"]) for part in content)
    if content is None or not (text := as_typed(content, f"{turn.where}: a message's `content`")):
        raise InputError(f"{turn.where}: a message has no `content`")
    return {"role": role, "content": text}
