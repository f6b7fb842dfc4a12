"""One document as the index keeps it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from rcd_io.errors import InputError
from sqa_prompts.documents import Document, Unread, read_document
from sqa_prompts.search.statements import IndexedStatement, heading_of, searchable_statements

# Raised whenever the same passages would give other statements or terms.
ENTRY_VERSION = 3


@dataclass(frozen=True)
class Entry:
    document: Document  # with no passages, if the file could not be read
    statements: tuple[IndexedStatement, ...]

    @staticmethod
    def read(path: Path, name: str) -> "Entry":
        try:
            document = read_document(path, name=name)
        except InputError as error:
            unread = Unread(name, None, str(error).removeprefix(f"{name}: "))
            return Entry(Document(name, path, name, "en", (), unread=(unread,)), ())
        return Entry(document, tuple(searchable_statements(document)))

    @property
    def texts(self) -> list[str]:
        """All that needs a vector: the statements, then each passage's headings."""
        return [s.text for s in self.statements] + [heading_of(p) for p in self.document.passages]

    def to_json(self) -> str:
        fields = asdict(self)
        # Where the file lay is the indexer's own affair, and an index may be handed on.
        del fields["document"]["path"]
        return json.dumps(fields, separators=(",", ":"))

    @staticmethod
    def from_json(text: str) -> "Entry":
        fields = json.loads(text)
        fields["document"]["path"] = fields["document"]["name"]
        return _ENTRY.validate_python(fields)


_ENTRY = TypeAdapter(Entry)


def key_of(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]
