"""Statements in order of how well they answer a question.

Scores are sums of weighted signals, in units of log-odds. Fusing scores keeps what fusing ranks
throws away: how far ahead the best one is.
"""

import re
from dataclasses import dataclass

import faiss
import numpy as np

from sqa_prompts.search import models
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.lexical import pieces_of
from sqa_prompts.search.query import Query

# Fitted on the development questions and rounded; "words" and "informative" are set higher.
WEIGHTS = {
    "meaning": 50.0,
    "typical": -16.0,
    "words": 6.0,
    "topic": 10.0,
    "length": -1.1,
    "crowded": -0.5,
    "gives": 4.0,
    "ruling": 4.2,
    "informative": -2.0,
    "language": 3.5,
    "named": 2.0,
    # The reranker adds more where the embedder knows less.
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
# Set, not fitted: these are to decide.
_CITED, _OPENS_CLAUSE, _ADDRESSING = 60.0, 4.0, -15.0
_POOL, _CROWD, _RERANKED = 300, 30, 20
_HEADING_WORDS = 10


@dataclass(frozen=True)
class Ranking:
    """Arrays of one length, best first."""

    rows: np.ndarray
    scores: np.ndarray
    logits: np.ndarray  # the reranker's; NaN for those that it did not read
    signals: dict[str, np.ndarray]

    @property
    def relevance(self) -> np.ndarray:
        """The logits, with the lowest in place of those that the reranker did not read."""
        if np.isnan(self.logits).all():  # no reranker: the logit that such a cosine usually gets
            return 50 * (self.signals["meaning"] - 0.78)
        return np.nan_to_num(self.logits, nan=np.nanmin(self.logits))

    def take(self, which: np.ndarray) -> "Ranking":
        signals = {name: values[which] for name, values in self.signals.items()}
        return Ranking(self.rows[which], self.scores[which], self.logits[which], signals)


def rank(
    collection: Collection,
    query: Query,
    reranker: str | bool,
    least: int = 0,
    weights: dict[str, float] = WEIGHTS,
) -> Ranking:
    """`reranker` is a model's name, True for the one that suits the languages, or False."""
    signals = _signals(collection, query)
    fixed = _ADDRESSING * collection.addressing + _cited(collection, query)
    scores = sum(weights[name] * values for name, values in signals.items()) + fixed
    vector = models.embed(collection.embedder, [query.text])
    rows, nearest = _pool(collection, query, vector, scores, max(_POOL, least))
    signals = {name: values[rows] for name, values in signals.items()}
    vectors = collection.nearest.reconstruct_batch(rows)
    signals["meaning"] = vectors @ vector[0]
    # What all the nearest have in common is the question's topic, and tells none of them apart.
    signals["typical"] = vectors @ collection.nearest.reconstruct_batch(nearest[:_CROWD]).mean(0)
    signals["gives"] = np.array([query.is_given(collection.statements[r].text) for r in rows])
    scores = sum(weights[name] * values for name, values in signals.items()) + fixed[rows]
    logits = np.full(len(rows), np.nan)
    if reranker:
        best = np.argsort(-scores, kind="stable")[:_RERANKED]
        languages = {query.language, *(collection.document(row).language for row in rows[best[:5]])}
        english = languages == {"en"}
        pairs = [(query.text, _in_context(collection, row)) for row in rows[best]]
        logits[best] = models.rerank(reranker_for(reranker, english), pairs)
        weight = weights["reranker, English" if english else "reranker, other"]
        scores = scores + weight * np.nan_to_num(logits, nan=logits[best].min())
    return Ranking(rows, scores, logits, signals).take(np.lexsort((rows, -scores)))


def reranker_for(reranker: str | bool, english: bool) -> str:
    if isinstance(reranker, str):
        return reranker
    return models.ENGLISH_RERANKER if english else models.RERANKER


def _signals(collection: Collection, query: Query) -> dict[str, np.ndarray]:
    pieces = [piece for term in query.terms for piece in pieces_of(term)]
    spoken = np.array([document.language == query.language for document in collection.documents])
    return {
        "words": collection.by_statement.scores(pieces),
        "topic": collection.by_topic.scores(pieces)[collection.topics],
        "length": np.log(collection.lengths + 3),  # a long text is near to everything
        "crowded": collection.crowding,  # a long section too
        "ruling": collection.ruling,
        "informative": collection.informative,
        "language": (spoken | (query.named >= 1))[collection.owners],
        "named": query.named[collection.owners],
    }


def _cited(collection: Collection, query: Query) -> np.ndarray:
    bonus = np.zeros(len(collection.statements))
    for rows in query.cited:
        bonus[rows] = _CITED
        rules = (row for row in rows if collection.ruling[row] and not collection.informative[row])
        bonus[next(rules, rows[0])] += _OPENS_CLAUSE if query.subject else _CITED
    return bonus


def _pool(
    collection: Collection, query: Query, vector: np.ndarray, scores: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest rows in meaning with the best by all else; and the first of these, in order."""
    allowed = query.allowed[collection.owners]
    size = min(size, int(allowed.sum()))
    bitmap = np.packbits(allowed, bitorder="little")
    only, selector = (
        faiss.SearchParameters(),
        faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap)),
    )
    only.sel = selector
    nearest = collection.nearest.search(vector, size, params=only)[1][0]
    others = np.argpartition(np.where(allowed, -scores, np.inf), size - 1)[:size]
    return np.union1d(nearest, others), nearest


def _in_context(collection: Collection, row: int) -> str:
    heading = re.sub(r"^[\W\d]*(?:\w\) )?", "", "".join(collection.passage(row).headings[-1:]))
    return f"{' '.join(heading.split()[:_HEADING_WORDS])}. {collection.statements[row].text}"
