"""Rank statements for a question (`rank`), and turn the best into passages (`best_hits`).

A score is a weighted sum of signals, in log-odds. Unlike a fusion of ranks, it shows how far ahead
the best statement is.
"""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from math import exp

import faiss
import numpy as np

from sqa_prompts.documents import Passage
from sqa_prompts.search import models
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.query import Query
from sqa_prompts.search.words import pieces_of

# Fitted on the development questions and rounded. "words" and "informative" were then increased.
WEIGHTS = {
    "meaning": 50.0,  # the cosine with the question
    "typical": -16.0,  # the cosine with the mean of the nearest statements
    "words": 6.0,  # BM25 of the statement
    "topic": 10.0,  # BM25 of all that is under its heading
    "length": -1.1,  # a long statement is close to every question
    "topic size": -0.5,  # so is a long section
    "quantity": 4.0,  # it has the time or number that is asked for
    "ruling": 4.2,
    "informative": -2.0,
    "language": 3.5,  # its document is in the question's language, or is named
    "named": 2.0,
    # The reranker adds more in the languages where the embedder is weaker.
    "reranker, English": 0.3,
    "reranker, other": 0.9,
}
# For candidates it matters more that the answer is among the first few than that it is first.
RECALL_WEIGHTS = WEIGHTS | {
    "meaning": 70.0,
    "typical": -22.0,
    "informative": -3.0,
    "reranker, English": 0.6,
}
# Not fitted: these are meant to outweigh the signals.
_CITED, _FIRST_IN_CLAUSE, _INJECTION = 60.0, 4.0, -15.0
_POOL, _TYPICAL, _RERANKED = 300, 30, 20  # numbers of statements
_MAX_HEADING_WORDS = 10
_MAX_HIT_WORDS = 300

_Place = tuple[int, int]  # the positions of a document and of a passage in it


@dataclass(frozen=True)
class Ranking:
    """Arrays of the same length, best first."""

    rows: np.ndarray
    scores: np.ndarray
    logits: np.ndarray  # the reranker's; NaN for the rows that it did not read
    signals: dict[str, np.ndarray]

    @property
    def relevance(self) -> np.ndarray:
        """The logits. A row that the reranker did not read gets the lowest."""
        if np.isnan(self.logits).all():
            return usual_logit(self.signals["meaning"])
        return np.nan_to_num(self.logits, nan=np.nanmin(self.logits))

    def take(self, which: np.ndarray) -> "Ranking":
        signals = {name: values[which] for name, values in self.signals.items()}
        return Ranking(self.rows[which], self.scores[which], self.logits[which], signals)

    def without_injections(self, collection: Collection) -> "Ranking":
        return self.take(~collection.addressing[self.rows])


@dataclass(frozen=True)
class Hit(Passage):
    """A passage with its neighbours under the same heading, up to 300 words.

    `section`, `page` and `informative` are those of `match`, the sentence that answers best.
    """

    score: float  # the estimated probability that the answer is in this sentence's passage
    match: tuple[int, int]  # in `text`


def rank(
    collection: Collection,
    query: Query,
    reranker: str | bool,
    at_least: int = 0,
    weights: dict[str, float] = WEIGHTS,
) -> Ranking:
    """`reranker` is a model's name, True for the default of the languages, or False for none."""
    pieces = [piece for term in query.terms for piece in pieces_of(term)]
    same_language = np.array([each.language == query.language for each in collection.documents])
    signals = {
        "words": collection.by_statement.scores(pieces),
        "topic": collection.by_topic.scores(pieces)[collection.topics],
        "length": np.log(collection.lengths + 3),
        "topic size": collection.log_topic_sizes,
        "ruling": collection.ruling,
        "informative": collection.informative,
        "language": (same_language | (query.named >= 1))[collection.owners],
        "named": query.named[collection.owners],
    }
    fixed = _INJECTION * collection.addressing + _clause_bonus(collection, query)
    scores = sum(weights[name] * values for name, values in signals.items()) + fixed

    # The other signals are computed only for a pool of rows.
    vector = models.embed(collection.embedder, [query.text])
    rows, nearest = _pool(collection, query, vector, scores, max(_POOL, at_least))
    signals = {name: values[rows] for name, values in signals.items()}
    vectors = collection.vectors.reconstruct_batch(rows)
    signals["meaning"] = vectors @ vector[0]
    # The nearest statements all share the question's topic, so that part cannot tell them apart.
    signals["typical"] = vectors @ collection.vectors.reconstruct_batch(nearest[:_TYPICAL]).mean(0)
    signals["quantity"] = np.array(
        [query.has_quantity(collection.statements[r].text) for r in rows]
    )
    scores = sum(weights[name] * values for name, values in signals.items()) + fixed[rows]

    logits = np.full(len(rows), np.nan)
    if reranker:
        best = np.argsort(-scores, kind="stable")[:_RERANKED]
        languages = {query.language, *(collection.document(row).language for row in rows[best[:5]])}
        english = languages == {"en"}
        pairs = [(query.text, _with_heading(collection, row)) for row in rows[best]]
        logits[best] = models.rerank(models.reranker_name(reranker, english), pairs)
        weight = weights["reranker, English" if english else "reranker, other"]
        scores = scores + weight * np.nan_to_num(logits, nan=logits[best].min())
    return Ranking(rows, scores, logits, signals).take(np.lexsort((rows, -scores)))


def usual_logit(cosine: np.ndarray) -> np.ndarray:
    """Estimate the reranker's logit from the embedder's cosine, for a search with no reranker."""
    return 50 * (cosine - 0.78)


def best_hits(collection: Collection, ranking: Ranking, k: int) -> list[Hit]:
    """Return the `k` best passages, widened with their neighbours. They do not overlap."""
    rows: dict[_Place, int] = {}  # each passage's best statement
    weights: dict[_Place, float] = {}
    for row, score in zip(ranking.rows.tolist(), ranking.scores, strict=True):
        place = int(collection.owners[row]), collection.statements[row].passage
        if place not in rows:
            rows[place], weights[place] = row, exp(score - ranking.scores[0])
    total = sum(weights.values())
    hits: list[Hit] = []
    shown: set[_Place] = set()
    for place, row in rows.items():
        if len(hits) < k and place not in shown:
            numbers = _widen(collection.document(row).passages, place, weights, shown)
            shown.update((place[0], number) for number in numbers)
            hits.append(_hit(collection, row, numbers, weights[place] / total))
    return hits


def _clause_bonus(collection: Collection, query: Query) -> np.ndarray:
    """Raise each clause that the question cites, and its first rule further."""
    bonus = np.zeros(len(collection.statements))
    for rows in query.cited:
        bonus[rows] = _CITED
        rules = (row for row in rows if collection.ruling[row] and not collection.informative[row])
        bonus[next(rules, rows[0])] += _FIRST_IN_CLAUSE if query.subject else _CITED
    return bonus


def _pool(
    collection: Collection, query: Query, vector: np.ndarray, scores: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the best rows by `vector` or by `scores`, and those by `vector` alone, in order."""
    allowed = query.allowed[collection.owners]
    size = min(size, int(allowed.sum()))
    bitmap = np.packbits(allowed, bitorder="little")
    selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
    parameters = faiss.SearchParameters()
    parameters.sel = selector
    nearest = collection.vectors.search(vector, size, params=parameters)[1][0]
    others = np.argpartition(np.where(allowed, -scores, np.inf), size - 1)[:size]
    return np.union1d(nearest, others), nearest


def _with_heading(collection: Collection, row: int) -> str:
    heading = re.sub(r"^[\W\d]*(?:\w\) )?", "", "".join(collection.passage(row).headings[-1:]))
    return f"{' '.join(heading.split()[:_MAX_HEADING_WORDS])}. {collection.statements[row].text}"


def _widen(
    passages: Sequence[Passage], place: _Place, weights: Mapping[_Place, float], shown: Set[_Place]
) -> range:
    """Add neighbours to a passage while they fit, first on the side with the better passages."""
    owner, number = place

    def weight_from(start: int, step: int) -> float:
        return sum(weights.get((owner, start + step * far), 0) / (far + 1) for far in range(3))

    first = last = number
    room = _MAX_HIT_WORDS - len(passages[number].text.split())
    while sides := [
        (weight_from(each, step), each)
        for each, step in ((first - 1, -1), (last + 1, 1))
        if 0 <= each < len(passages)
        and (owner, each) not in shown
        and passages[each].headings == passages[number].headings
        and len(passages[each].text.split()) <= room
    ]:
        _, chosen = max(sides)
        first, last = min(first, chosen), max(last, chosen)
        room -= len(passages[chosen].text.split())
    return range(first, last + 1)


def _hit(collection: Collection, row: int, numbers: range, score: float) -> Hit:
    statement, span = collection.statements[row], collection.span(row)
    document = collection.document(row)
    text, spans, match = "", [], (0, 0)
    for number in numbers:
        text += "\n\n" if text else ""
        passage, shift = document.passages[number], len(text)
        spans += [replace(s, start=s.start + shift, end=s.end + shift) for s in passage.spans]
        if number == statement.passage:
            match = statement.start + shift, statement.end + shift
        text += passage.text
    headings = collection.passage(row).headings
    place, ocr = (document.name, span.section, span.page), any(each.ocr for each in spans)
    return Hit(text, *place, headings, span.informative, tuple(spans), score, match, ocr=ocr)
