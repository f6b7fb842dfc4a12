"""The data types of document reading, and its limits.

`Document` and `Passage` are the result. `Content` and `Block` are what a format reader returns.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from sqa_prompts.forces import Force

# Increase this whenever a file would give different passages, so that indexes read it again.
READER_VERSION = 12

# Limits on a document, well above real use. docs/documents.md lists them.
PACKED_BYTES = 200_000_000  # a PDF or a DOCX, which may contain pictures
TEXT_BYTES = 32_000_000  # any other file
UNPACKED_BYTES = 64_000_000  # one XML part of a DOCX
CHARACTERS = 16_000_000
BLOCKS = 200_000  # paragraphs, list items and table cells
PAGES = 5_000
PAGE_CHARACTERS = 200_000
DEPTH = 200  # nesting of XML elements, or of lists and tables in HTML
OPEN_TAGS = 20_000  # nesting of any HTML elements, whether or not they are ever closed
SELECTORS = 10_000  # in a page's style sheets, counting those that may change its text
TAGS = 3_000_000  # opening and closing tags in HTML or XML, and markup characters in Markdown

# In a block's text, a space at which a new page begins.
PAGE_TURN = "\f"
# Heading levels from this value up are guessed from the layout, not stated by the file.
GUESSED = 10_000
_CLOSERS = "\"'”’»)] "


@dataclass(frozen=True)
class Box:
    """A rectangle on a page, in fractions of the page as displayed, from its top left corner."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class PrintedLine:
    """The part of a text that is printed on one line."""

    start: int
    end: int
    box: Box  # of the whole line


@dataclass(frozen=True)
class Span:
    """A part of a passage's text that has one clause number and one page."""

    start: int
    end: int
    section: str | None
    page: int | None
    informative: bool
    gap: bool = False  # the source has other text between the previous span and this one
    repeated: bool = False  # a lead-in that is also in an earlier passage
    ocr: bool = False  # it was read from a picture, and may have wrong characters
    lines: tuple[PrintedLine, ...] = ()  # their offsets count from `start`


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
    ocr: bool = field(default=False, kw_only=True)  # true if it is for any span

    def spans_in(self, start: int, end: int) -> list[Span]:
        return [span for span in self.spans if span.start < end and start < span.end]

    def boxes_in(self, start: int, end: int) -> list[Box]:
        """Return the boxes of the lines on which this part of the text is printed."""
        return [
            line.box
            for span in self.spans_in(start, end)
            for line in span.lines
            if span.start + line.start < end and start < span.start + line.end
        ]

    def span_at(self, offset: int) -> Span:
        """Return the span that contains this offset in the text, or else the next span."""
        return next((span for span in self.spans if offset < span.end), self.spans[-1])


@dataclass(frozen=True)
class Unread:
    """A file, or a page or other part of it, that could not be read."""

    document: str
    page: int | None  # without one, the reason names the part, unless it is the whole file
    reason: str

    def __str__(self) -> str:
        return f"{self.document}{f', page {self.page}' if self.page else ''}: {self.reason}"


@dataclass(frozen=True)
class Document:
    """A file's passages, and the terms that it defines for itself."""

    name: str
    path: Path
    title: str
    language: str
    passages: tuple[Passage, ...]
    meanings: Mapping[str, Force | None] = field(default_factory=dict)  # "will": "obligation"
    capitals_only: bool = False  # only words in capitals have force, as in an RFC
    vocabulary: Mapping[str, str] = field(default_factory=dict)  # "Will": its definition
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    unread: tuple[Unread, ...] = ()  # pages and other parts that could not be read


@dataclass(eq=False)
class Cell:
    """The table cell that a block of prose is in."""

    section: str | None  # the row's clause number
    headings: tuple[str, ...]  # the table's subheadings and the column's name


@dataclass(eq=False)
class Block:
    """A paragraph, list item, heading, code listing or table row."""

    # Set by the format reader. Later stages may correct them.
    text: str  # includes its number or bullet; a line feed marks a wrapped line
    kind: Literal["text", "heading", "caption", "code", "row"] = "text"  # caption: an item's title
    page: int | None = None
    level: int = 0  # of a heading, lowest outermost; an empty heading closes its level
    indent: float = 0  # comparable only within one document
    numbered: bool = False  # the format states that the text starts with a number
    prominent: bool = False  # all in bold or large type
    informative: bool = False  # explains and does not bind
    footnote: bool = False  # its mark is not a clause number, and it does not end a list
    tied: bool = False  # belongs in the same passage as the previous block
    cell: Cell | None = None

    # Set by `numbering`. A format reader sets only the lead-in of a table row.
    section: str | None = None
    headings: tuple[str, ...] = ()
    lead_in: "Block | None" = None

    lines: tuple[PrintedLine, ...] = ()  # set by `locating`

    @property
    def words(self) -> int:
        return len(self.text.split())

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip(_CLOSERS).endswith((".", "!", "?"))

    @property
    def ends_bare(self) -> bool:
        """Whether the text ends without punctuation, as a title does."""
        return not self.text.rstrip(_CLOSERS).endswith(tuple(".!?:;,—–"))

    def part(self, start: int, end: int | None = None) -> "Block":
        """Return a slice of the text as a new block, with the page on which it starts."""
        page = self.page and self.page + self.text.count(PAGE_TURN, 0, start)
        return replace(self, text=self.text[start:end].strip(), page=page)


@dataclass
class Content:
    """What a format reader returns."""

    blocks: list[Block]
    title: str = ""
    # Each part that could not be read: its page, if the format has pages, and the reason.
    unread: list[tuple[int | None, str]] = field(default_factory=list)
    lines: list[tuple[str, Box]] = field(default_factory=list)  # as printed, in reading order
    ocr: set[int] = field(default_factory=set)  # the pages whose text is from OCR


def one_line(text: str) -> str:
    """Replace each run of white space with one space."""
    return " ".join(text.split())
