"""An index in memory. It is read in one transaction, so later indexing does not disturb it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import faiss
import numpy as np
from scipy import sparse

from sqa_prompts.documents import Document, Passage, Span
from sqa_prompts.search import storage as disk
from sqa_prompts.search.statements import any_of, heading_of, pattern
from sqa_prompts.search.storage import Entry, key_of

# BM25 over pieces of words, which finds the parts of a compound with no dictionary.

_PIECE = 4  # letters
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5  # BM25's k1 and b


def pieces_of(term: str) -> list[str]:
    """A number or a code is one piece, so that it matches exactly or not at all."""
    if not term.isalpha():
        return [term]
    marked = f"_{term}_"
    return [marked[at : at + _PIECE] for at in range(max(1, len(marked) - _PIECE + 1))]


def count(bags: Iterable[Iterable[str]]) -> tuple[dict[str, int], sparse.csr_array]:
    """Each word's column, and the counts as [bags, words]."""
    columns: dict[str, int] = {}
    found: list[int] = []
    ends = [0]
    for bag in bags:
        found += [columns.setdefault(word, len(columns)) for word in bag]
        ends.append(len(found))
    entries = np.ones(len(found), np.float32), np.array(found, np.int32), np.array(ends, np.int32)
    return columns, sparse.csr_array(entries, shape=(len(ends) - 1, len(columns)))


def membership(groups: np.ndarray) -> sparse.csr_array:
    """[groups, rows], so that multiplying by it adds up each group's rows."""
    rows = np.arange(len(groups), dtype=np.int32)
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, rows)))


class Bm25:
    def __init__(self, columns: dict[str, int], counts: sparse.csr_array) -> None:
        self._columns = columns
        self._weights = weights = counts.tocsc(copy=True)
        weights.sum_duplicates()
        holders = np.diff(weights.indptr)
        self._rarity = np.log1p((counts.shape[0] - holders + 0.5) / (holders + 0.5))
        lengths = counts.sum(axis=1) + 1
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())
        weights.data /= weights.data + damping[weights.indices]

    def scores(self, words: Sequence[str]) -> np.ndarray:
        """For each row, from 0 to 1: its share of the most that the known words could score."""
        columns = sorted({self._columns[word] for word in words if word in self._columns})
        if not columns:
            return np.zeros(self._weights.shape[0])
        rarity = self._rarity[columns]
        return self._weights[:, columns] @ (rarity / rarity.sum())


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


# Clause numbers in a question or a rule, and the statements that they stand for.

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Reference:
    text: str
    parts: Parts
    announced: bool  # "section 7" and "(f)(4)" can be nothing else; "SHA-256" can


def parts_of(number: str) -> Parts:
    """("22", "3") for "§ 22 Abs. 3", "22(3)" and "section 22.3" alike."""
    bare = pattern("subdivision").sub(" ", pattern("clause").sub(" ", number.replace("§", " ")))
    return tuple(re.findall(r"\d+[a-z]?|[^\W\d_]+", bare.lower()))


def references(text: str) -> Iterator[Reference]:
    for found in _reference().finditer(text):
        number, after = found[0], text[found.end() : found.end() + 40].lstrip()
        announced = bool(found["word"] or found["annex"] or "(" in number)
        is_code = number[0].isalpha() or number.count(".") > 1
        pointed_at = not after[:1].isalnum() or pattern("pointing").match(after)
        if announced or is_code or ("." in number and pointed_at and not after.startswith("%")):
            yield Reference(number, parts_of(number), announced)


class Clauses:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._tables: dict[int, tuple[dict[Parts, list[int]], dict[Parts, list[int]]]] = {}

    def rows(
        self, owner: int, parts: Parts, own_numbers: Set[str] = frozenset(), exact: bool = False
    ) -> list[int]:
        """The statements in this clause of a document, and in its subclauses."""
        body, annexes = self._table(owner)
        # "1910.147(f)" is clause (f) of the document that is numbered 1910.147.
        cuts = [at for at in range(1, len(parts)) if ".".join(parts[:at]) in own_numbers]
        for wanted in (parts, *(parts[at:] for at in cuts)):
            if rows := body.get(wanted) or annexes.get(wanted):
                return rows
            # People count paragraphs and sentences that the document leaves unnumbered.
            rows = body.get(wanted[:-1], [])
            if not exact and len({self._collection.span(row).section for row in rows}) == 1:
                return rows
        return []

    def _table(self, owner: int) -> tuple[dict[Parts, list[int]], dict[Parts, list[int]]]:
        if owner not in self._tables:
            body, annexes, read = defaultdict(list), defaultdict(list), cache(parts_of)
            for row in self._collection.rows_of(owner):
                parts = read(self._collection.span(row).section or "")
                for end in range(1, len(parts) + 1):
                    body[parts[:end]].append(row)
                    if end > 2 and pattern("annex").fullmatch(parts[0]):
                        annexes[parts[2:end]].append(row)
            self._tables[owner] = dict(body), dict(annexes)
        return self._tables[owner]


@cache
def _reference() -> re.Pattern[str]:
    number = r"\d{1,5}[a-z]?(?:[.-]\d{1,5}){0,8}(?![^\W_])"
    bracket = r"\((?:\d{1,3}|[a-z]{1,2}|[ivx]{1,5})\)"
    return re.compile(
        rf"(?<![\w.-])(?:(?P<annex>{any_of('annex')}\s(?:\d{{1,2}}|(?-i:[A-Z]|[IVX]{{2,4}}))\b)"
        rf"|(?P<word>{any_of('clause')}\s?)?(?:(?-i:[A-Z]{{1,8}}[-.]){{0,3}}{number}|{bracket}))"
        rf"(?:\s?{bracket}|,?\s{any_of('subdivision')}\s?(?:{number}|[a-z]\b|{bracket})){{0,8}}",
        re.IGNORECASE,
    )
