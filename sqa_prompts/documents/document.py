"""What reading a document gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from rcd_io.limits import PACKING_RATIO as PACKING_RATIO
from rcd_io.limits import refuse_above as refuse_above
from rcd_io.limits import refuse_long_sentence as refuse_long_sentence
from rcd_io.text import read_yaml
from sqa_prompts.forces import Force

# Raised whenever the same file would give other passages, so that an index reads it again.
READER_VERSION = 10


@dataclass(frozen=True)
class Span:
    """A stretch of a passage with one clause number and one page."""

    start: int
    end: int
    section: str | None
    page: int | None
    informative: bool
    gap: bool = False  # in the source, other text stands between this span and the one before
    repeated: bool = False  # a lead-in that an earlier passage holds too


@dataclass(frozen=True)
class Passage:
    """A rule with its lead-in, its list and its exceptions, in at most 300 words."""

    text: str
    document: str
    section: str | None
    page: int | None
    headings: tuple[str, ...]
    informative: bool
    spans: tuple[Span, ...]

    def span_at(self, offset: int) -> Span:
        """The span that holds this place in the text, or else the next one."""
        return next((span for span in self.spans if offset < span.end), self.spans[-1])


@dataclass(frozen=True)
class Unread:
    """A file, or one page of it, that could not be read."""

    document: str
    page: int | None
    reason: str

    def __str__(self) -> str:
        return f"{self.document}{f', page {self.page}' if self.page else ''}: {self.reason}"


@dataclass(frozen=True)
class Document:
    name: str
    path: Path
    title: str
    language: str
    passages: tuple[Passage, ...]
    meanings: Mapping[str, Force | None] = field(default_factory=dict)
    capitals_only: bool = False
    vocabulary: Mapping[str, str] = field(default_factory=dict)
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    unread: tuple[Unread, ...] = ()


# What every format is turned into, and what the later stages fill in.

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


# Limits on a document, well above real use; docs/files.md lists them.

_MILLION = 1_000_000

PACKED_BYTES = 200 * _MILLION  # a PDF or a DOCX, which hold pictures too
TEXT_BYTES = 32 * _MILLION  # any other file
UNPACKED_BYTES = 64 * _MILLION  # one XML part of a DOCX
CHARACTERS = 16 * _MILLION  # of text
BLOCKS = 200_000  # paragraphs, list items and table cells
PAGES = 5_000
PAGE_CHARACTERS = 200_000
DEPTH = 200  # of elements
LIST_DEPTH = 12  # deeper items are read as if at this depth
TAGS = 3 * _MILLION  # in HTML or XML, opening and closing ones; in Markdown, its marks
PASSAGE_WORDS = 300


# The word lists that documents are read with.


@cache
def words() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words.yaml"))


def any_of(name: str) -> str:
    """The entries of a list, which are regular expressions, as one group."""
    return "(?:" + "|".join(words()[name]) + ")"


@cache
def pattern(name: str) -> re.Pattern[str]:
    """Any entry of a list, as whole words in either case."""
    return re.compile(rf"(?<!\w){any_of(name)}(?!\w)", re.IGNORECASE)
