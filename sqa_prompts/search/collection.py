"""An index in memory. It is read in one transaction, so later indexing does not disturb it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import faiss
import numpy as np

from sqa_prompts.documents import Document, Passage, Span
from sqa_prompts.search import disk
from sqa_prompts.search.entry import Entry, key_of
from sqa_prompts.search.lexical import Bm25, count, membership, pieces_of
from sqa_prompts.search.statements import heading_of

# The weights, in a statement's vector, of its headings and of its whole passage.
_HEADINGS, _PASSAGE = 0.1, 0.25


def read_index(folder: Path) -> tuple[str, list[Entry], dict[bytes, bytes]]:
    """The embedder's name, the entries and the vectors."""
    with disk.connect(folder) as database:
        database.execute("BEGIN")
        settings = dict(database.execute("SELECT name, value FROM settings"))
        if "embedder" not in settings:
            raise disk.unfinished(folder)
        rows = database.execute(
            "SELECT e.entry FROM documents d LEFT JOIN entries e ON key = d.entry ORDER BY name"
        )
        entries = [Entry.from_json(entry) for (entry,) in rows]
        vectors = dict(database.execute("SELECT key, vector FROM vectors"))
    folders = dict(json.loads(settings.get("folders", "{}")))
    for at, entry in enumerate(entries):
        if below := folders.get(entry.document.name):
            path = Path(below, entry.document.path.name)
            entries[at] = replace(entry, document=replace(entry.document, path=path))
    return settings["embedder"], entries, vectors


class Collection:
    """All statements, as the rows of flat arrays. A topic is what stands under one heading."""

    def __init__(self, embedder: str, entries: Sequence[Entry], vectors: dict[bytes, bytes]):
        self.embedder = embedder
        self.documents = [entry.document for entry in entries]
        self.statements = [statement for entry in entries for statement in entry.statements]
        sizes = [len(entry.statements) for entry in entries]
        self.starts = np.cumsum([0, *sizes])  # each document's first row, and the end
        self.owners = np.repeat(np.arange(len(entries)), sizes)
        rows = range(len(self.statements))
        self.informative = np.array([self.span(row).informative for row in rows])
        self.ruling = np.array([statement.ruling for statement in self.statements])
        self.addressing = np.array([statement.addressing for statement in self.statements])
        self.lengths = np.array([len(statement.text.split()) for statement in self.statements])
        topics: dict[object, int] = {}
        places = [(self.document(row).name, self.passage(row).headings) for row in rows]
        self.topics = np.array([topics.setdefault(place, len(topics)) for place in places])
        self.crowding = np.log(np.bincount(self.topics))[self.topics]  # of each row's topic

        self.terms, term_counts = count(statement.terms.split() for statement in self.statements)
        pieces, spelling = count(map(pieces_of, self.terms))
        piece_counts = term_counts @ spelling
        self.by_statement = Bm25(pieces, piece_counts)
        self.by_topic = Bm25(pieces, membership(self.topics) @ piece_counts)

        # Exact search is bound by reading memory, so half precision halves its time.
        dimensions, half = len(next(iter(vectors.values()))) // 2, faiss.ScalarQuantizer.QT_fp16
        self.nearest = faiss.IndexScalarQuantizer(dimensions, half, faiss.METRIC_INNER_PRODUCT)
        for start, end in zip(self.starts, self.starts[1:], strict=False):
            self.nearest.add(self._vectors(range(start, end), vectors))

    def document(self, row: int) -> Document:
        return self.documents[self.owners[row]]

    def passage(self, row: int) -> Passage:
        return self.document(row).passages[self.statements[row].passage]

    def span(self, row: int) -> Span:
        return self.passage(row).span_at(self.statements[row].start)

    def text(self, row: int) -> str:
        """The statement's own words, without its lead-in."""
        statement = self.statements[row]
        return self.passage(row).text[statement.start : statement.end]

    def rows_of(self, owner: int) -> range:
        return range(self.starts[owner], self.starts[owner + 1])

    def _vectors(self, rows: range, saved: dict[bytes, bytes]) -> np.ndarray:
        def look_up(texts: list[str]) -> np.ndarray:
            joined = b"".join(saved[key_of(self.embedder, text)] for text in texts)
            return np.frombuffer(joined, "<f2").reshape(len(texts), -1).astype(np.float32)

        own = look_up([self.statements[row].text for row in rows])
        headings = look_up([heading_of(self.passage(row)) for row in rows])
        passages = np.array([self.statements[row].passage for row in rows])
        means = membership(passages) @ own
        faiss.normalize_L2(means)
        return (own + _HEADINGS * headings + _PASSAGE * means[passages]) / (
            1 + _HEADINGS + _PASSAGE
        )
