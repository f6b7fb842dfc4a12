"""An index in memory: all statements as rows, found by their words, vectors or clause numbers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date
from functools import cache

import faiss
import numpy as np
from scipy import sparse

from sqa_prompts.documents import Document, Passage, Span
from sqa_prompts.search.editions import Edition, Editions
from sqa_prompts.search.statements import heading_of
from sqa_prompts.search.storage import Entry, key_of
from sqa_prompts.search.words import Parts, parts_of, pattern, pieces_of

_BM25_K1, _BM25_B = 1.2, 0.5
_HEADINGS_WEIGHT, _PASSAGE_WEIGHT = 0.1, 0.25  # in a statement's vector, where it has 1 itself

_ClauseTable = dict[Parts, list[int]]


class Collection:
    """A *row* is a statement's position, and its *owner* is the position of its document.

    A *topic* is all the statements under one heading.
    """

    def __init__(
        self,
        embedder: str,
        entries: Sequence[Entry],
        vectors: dict[bytes, bytes],
        starts: Mapping[str, date | None],
    ):
        self.embedder = embedder
        self.documents = [entry.document for entry in entries]
        self.editions = Editions([Edition(each, starts.get(each.name)) for each in self.documents])
        self.statements = [statement for entry in entries for statement in entry.statements]
        sizes = [len(entry.statements) for entry in entries]
        self._starts = np.cumsum([0, *sizes])  # each document's first row, and the end
        self._clause_tables = cache(self._read_clause_tables)

        # One value for each row.
        rows = range(len(self.statements))
        self.owners = np.repeat(np.arange(len(entries)), sizes)
        self.informative = np.array([self.span(row).informative for row in rows])
        self.ruling = np.array([statement.ruling for statement in self.statements])
        self.addressing = np.array([statement.addressing for statement in self.statements])
        self.lengths = np.array([len(statement.text.split()) for statement in self.statements])
        topics: dict[object, int] = {}
        places = [(self.document(row).name, self.passage(row).headings) for row in rows]
        self.topics = np.array([topics.setdefault(place, len(topics)) for place in places])
        self.log_topic_sizes = np.log(np.bincount(self.topics))[self.topics]

        self.terms, term_counts = _count(statement.terms.split() for statement in self.statements)
        pieces, pieces_by_term = _count(map(pieces_of, self.terms))
        piece_counts = term_counts @ pieces_by_term
        self.by_statement = Bm25(pieces, piece_counts)
        self.by_topic = Bm25(pieces, _membership(self.topics) @ piece_counts)

        # Exact search is limited by memory bandwidth, so half precision halves its time.
        dimensions, half = len(next(iter(vectors.values()))) // 2, faiss.ScalarQuantizer.QT_fp16
        self.vectors = faiss.IndexScalarQuantizer(dimensions, half, faiss.METRIC_INNER_PRODUCT)
        for owner in range(len(entries)):
            self.vectors.add(self._mixed_vectors(self.rows_of(owner), vectors))

    def document(self, row: int) -> Document:
        return self.documents[self.owners[row]]

    def passage(self, row: int) -> Passage:
        return self.document(row).passages[self.statements[row].passage]

    def span(self, row: int) -> Span:
        return self.passage(row).span_at(self.statements[row].start)

    def text(self, row: int) -> str:
        """Return the statement's own words, without its lead-in."""
        statement = self.statements[row]
        return self.passage(row).text[statement.start : statement.end]

    def rows_of(self, owner: int) -> range:
        return range(self._starts[owner], self._starts[owner + 1])

    def clause_rows(
        self, owner: int, parts: Parts, own_numbers: Set[str] = frozenset(), exact: bool = False
    ) -> list[int]:
        """Return the rows of a document's clause and its subclauses.

        `own_numbers` name the document itself: "1910.147(f)" is clause (f) of document 1910.147.
        """
        body, annexes = self._clause_tables(owner)
        cuts = [at for at in range(1, len(parts)) if ".".join(parts[:at]) in own_numbers]
        for wanted in (parts, *(parts[at:] for at in cuts)):
            if rows := body.get(wanted) or annexes.get(wanted):
                return rows
            # People also count paragraphs and sentences that the document does not number.
            rows = body.get(wanted[:-1], [])
            if not exact and len({self.span(row).section for row in rows}) == 1:
                return rows
        return []

    def _read_clause_tables(self, owner: int) -> tuple[_ClauseTable, _ClauseTable]:
        """Return the rows by full clause number, and by their number within an annex."""
        body, annexes, split = defaultdict(list), defaultdict(list), cache(parts_of)
        for row in self.rows_of(owner):
            parts = split(self.span(row).section or "")
            for end in range(1, len(parts) + 1):
                body[parts[:end]].append(row)
                if end > 2 and pattern("annex").fullmatch(parts[0]):
                    annexes[parts[2:end]].append(row)
        return dict(body), dict(annexes)

    def _mixed_vectors(self, rows: range, saved: dict[bytes, bytes]) -> np.ndarray:
        """Return each statement's vector, mixed with those of its headings and its passage."""

        def look_up(texts: list[str]) -> np.ndarray:
            joined = b"".join(saved[key_of(self.embedder, text)] for text in texts)
            return np.frombuffer(joined, "<f2").reshape(len(texts), -1).astype(np.float32)

        own = look_up([self.statements[row].text for row in rows])
        headings = look_up([heading_of(self.passage(row)) for row in rows])
        passages = np.array([self.statements[row].passage for row in rows])
        means = _membership(passages) @ own
        faiss.normalize_L2(means)
        mixed = own + _HEADINGS_WEIGHT * headings + _PASSAGE_WEIGHT * means[passages]
        return mixed / (1 + _HEADINGS_WEIGHT + _PASSAGE_WEIGHT)


class Bm25:
    """BM25 over a matrix of counts, [texts, words]. `columns` gives each word's column."""

    def __init__(self, columns: dict[str, int], counts: sparse.csr_array) -> None:
        self._columns = columns
        self._weights = weights = counts.tocsc(copy=True)
        weights.sum_duplicates()
        frequencies = np.diff(weights.indptr)
        self._idf = np.log1p((counts.shape[0] - frequencies + 0.5) / (frequencies + 0.5))
        lengths = counts.sum(axis=1) + 1
        damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * lengths / lengths.mean())
        weights.data /= weights.data + damping[weights.indices]

    def scores(self, words: Sequence[str]) -> np.ndarray:
        """Return each text's score, as a share of the most that the known `words` could score."""
        columns = sorted({self._columns[word] for word in words if word in self._columns})
        if not columns:
            return np.zeros(self._weights.shape[0])
        idf = self._idf[columns]
        return self._weights[:, columns] @ (idf / idf.sum())


def _count(texts: Iterable[Iterable[str]]) -> tuple[dict[str, int], sparse.csr_array]:
    """Return each word's column, and the counts as [texts, words]."""
    columns: dict[str, int] = {}
    found: list[int] = []
    ends = [0]
    for words in texts:
        found += [columns.setdefault(word, len(columns)) for word in words]
        ends.append(len(found))
    entries = np.ones(len(found), np.float32), np.array(found, np.int32), np.array(ends, np.int32)
    return columns, sparse.csr_array(entries, shape=(len(ends) - 1, len(columns)))


def _membership(groups: np.ndarray) -> sparse.csr_array:
    """Return the matrix [groups, rows] that adds up the rows of each group."""
    rows = np.arange(len(groups), dtype=np.int32)
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, rows)))
