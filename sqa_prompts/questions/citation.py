"""A provision as a reader would cite it, and what it has to do with the question."""

from dataclasses import dataclass
from typing import Literal

from sqa_prompts.forces import Force

Role = Literal[
    "governing", "restated", "exception", "definition", "conflict", "superseded", "alternative"
]


@dataclass(frozen=True, kw_only=True)
class Citation:
    """A whole provision. One from a passage that was given has no document, title or page."""

    role: Role
    document: str | None = None
    title: str | None = None
    section: str | None = None
    page: int | None = None
    quote: str  # verbatim, but for a line with "…" where items of a long list are left out
    sentence: str  # the sentence or list item in `quote` that `section` and `force` are of
    force: Force | None
    informative: bool = False
