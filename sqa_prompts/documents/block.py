"""What every format is turned into, and what the later stages fill in."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

# In a block's text this stands for a space at which the page turns.
PAGE_TURN = "\f"
# Heading levels from here on are guessed from the look of a page, and not stated by the file.
GUESSED = 10_000
_CLOSERS = "\"'”’»)] "


@dataclass(eq=False)
class Block:
    text: str  # with its number or bullet; a line feed is a wrapped line
    kind: Literal["text", "heading", "caption", "code", "row"] = "text"
    page: int | None = None
    level: int = 0  # of a heading; lower is higher up. An empty heading closes its level.
    indent: float = 0  # comparable only within one document
    numbered: bool = False  # the format says that the text starts with a number
    prominent: bool = False  # bold or large throughout
    informative: bool = False
    footnote: bool = False  # its mark is no clause number, and it interrupts nothing
    tied: bool = False  # belongs in one passage with the block before
    cell: "Cell | None" = None

    section: str | None = None
    headings: tuple[str, ...] = ()
    lead_in: "Block | None" = None

    @property
    def words(self) -> int:
        return len(self.text.split())

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip(_CLOSERS).endswith((".", "!", "?"))

    @property
    def ends_bare(self) -> bool:
        """Whether it ends as a title does, with no punctuation."""
        return not self.text.rstrip(_CLOSERS).endswith(tuple(".!?:;,—–"))

    def part(self, start: int, end: int | None = None) -> "Block":
        """A stretch of this block as a block of its own."""
        page = self.page and self.page + self.text.count(PAGE_TURN, 0, start)
        return replace(self, text=self.text[start:end].strip(), page=page)


@dataclass(eq=False)
class Cell:
    """The place in a table of a block of prose."""

    section: str | None  # the row's own number
    headings: tuple[str, ...]


@dataclass
class Content:
    """A file as its format's reader gives it."""

    blocks: list[Block]
    title: str = ""
    unread: dict[int, str] = field(default_factory=dict)  # page, reason


def one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text).strip()
