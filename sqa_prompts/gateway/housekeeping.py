"""Tell a chat client's own task prompts from a person's questions."""

from functools import cache
from pathlib import Path

import yaml

# A task prompt says what it is within this many characters. Later text may be a quoted document.
_START = 400


def is_housekeeping(text: str) -> bool:
    """Return whether a message is a client's task prompt, such as its request for a title."""
    start = _plain(text.lstrip()[:_START])
    rows = [marks for marks in _marks() if marks[0] in start]
    whole = _plain(text) if rows else ""
    return any(all(mark in whole for mark in marks) for marks in rows)


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


@cache
def _marks() -> list[list[str]]:
    clients = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return [marks for rows in clients.values() for marks in rows]
