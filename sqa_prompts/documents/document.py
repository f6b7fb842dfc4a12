"""What reading a document gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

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
