"""What a function's `passages` may be."""

from collections.abc import Sequence
from typing import Protocol

from rcd_io.errors import InputError


class HasText(Protocol):
    """As a `Passage` or a `Hit` has."""

    @property
    def text(self) -> str: ...


Passages = str | Sequence[str | HasText]


def texts_of(passages: Passages) -> tuple[str, ...]:
    alone = isinstance(passages, str) or hasattr(passages, "text")
    texts = []
    for each in [passages] if alone else passages:
        if not isinstance(text := getattr(each, "text", each), str):
            raise InputError(f"a passage must be text, not {type(each).__name__}")
        texts.append(text)
    return tuple(texts)
