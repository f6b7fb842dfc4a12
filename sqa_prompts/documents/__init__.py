"""Read documents into passages, each with its clause number and page.

Reading has two halves, which meet at `document.Content`:

1. `formats` turns a file into blocks: paragraphs, headings and table rows, in reading order.
2. The other modules work on blocks and know no file format. `reading.read_document` runs them:
   `unwrap` (join lines), `noise` (drop contents and references), `notes` (informative text),
   `headings`, `numbering` (clause numbers and lead-ins), `locating` (where on the page), `passages`
   and `definitions`.

Both halves use `cues`, the tests on a single text. When a question is answered, `segments` cuts
passages into sentences, and `citations` groups these into provisions.
"""

from sqa_prompts.documents.document import READER_VERSION, Box, Document, Passage, Span, Unread
from sqa_prompts.documents.reading import (
    Statement,
    find_documents,
    linked_files,
    read_document,
    read_documents,
    read_statements,
)

__all__ = [
    "READER_VERSION",
    "Box",
    "Document",
    "Passage",
    "Span",
    "Statement",
    "Unread",
    "find_documents",
    "linked_files",
    "read_document",
    "read_documents",
    "read_statements",
]
