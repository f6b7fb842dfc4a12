"""One switchable part of a prompt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "percent", "yes_no", "grade"]


@dataclass(frozen=True)
class Component:
    name: str
    label: str | None = None  # the field label of a request; context components have none
    kind: Kind = "text"
    needs: Sequence[str] = ()  # at least one of these must be enabled too
    excludes: Sequence[str] = ()
    rule: str = ""  # why, for the message that refuses a method

    @property
    def is_request(self) -> bool:
        return self.label is not None


def spelling_key(name: str) -> str:
    """What `Pssg`, `P_ssg` and `pssg` have in common."""
    return re.sub(r"[\W_]", "", name).casefold()
