"""Documents as passages, each with the clause number and the page to look up."""

from sqa_prompts.documents.document import READER_VERSION, Document, Passage, Span, Unread
from sqa_prompts.documents.reading import (
    Statement,
    find_documents,
    read_document,
    read_documents,
    read_statements,
)

__all__ = [
    "READER_VERSION",
    "Document",
    "Passage",
    "Span",
    "Statement",
    "Unread",
    "find_documents",
    "read_document",
    "read_documents",
    "read_statements",
]
