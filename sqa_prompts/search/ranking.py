"""Statements in order of how well they answer a question.

Scores are sums of weighted signals, in units of log-odds. Fusing scores keeps what fusing ranks
throws away: how far ahead the best one is.
"""

import re
from dataclasses import dataclass, replace
from math import exp

import faiss
import numpy as np
from scipy.special import expit, softmax

from sqa_prompts.documents import Passage
from sqa_prompts.search import models
from sqa_prompts.search.collection import Collection, pieces_of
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


# From ranked statements to the passages that a reader is shown.

MOST_WORDS = 300
_BREAK = "\n\n"


@dataclass(frozen=True)
class Hit(Passage):
    """A passage, with as much of what stands around it under its heading as fits in 300 words.

    `section`, `page` and `informative` are those of `match`, the sentence that answers best.
    """

    score: float  # its sentence's share of the belief that the answer is here, from 0 to 1
    match: tuple[int, int]  # in `text`


def gather(collection: Collection, ranking: Ranking, k: int) -> list[Hit]:
    best: dict[tuple[int, int], tuple[int, float]] = {}  # (document, passage): row and weight
    for row, score in zip(ranking.rows.tolist(), ranking.scores, strict=True):
        place = int(collection.owners[row]), collection.statements[row].passage
        best.setdefault(place, (row, exp(score - ranking.scores[0])))
    total = sum(weight for _, weight in best.values())
    hits: list[Hit] = []
    shown: set[tuple[int, int]] = set()
    for (owner, number), (row, weight) in best.items():
        if len(hits) == k:
            break
        if (owner, number) not in shown:
            first, last = _widen(collection.documents[owner].passages, owner, number, best, shown)
            shown.update((owner, each) for each in range(first, last + 1))
            hits.append(_hit(collection, row, first, last, weight / total))
    return hits


def _widen(
    passages: tuple[Passage, ...],
    owner: int,
    number: int,
    best: dict[tuple[int, int], tuple[int, float]],
    shown: set[tuple[int, int]],
) -> tuple[int, int]:
    """Grow towards the side that has the better passages near."""

    def pull(start: int, step: int) -> float:
        return sum(best.get((owner, start + step * far), (0, 0))[1] / (far + 1) for far in range(3))

    first = last = number
    room = MOST_WORDS - len(passages[number].text.split())
    while True:
        sides = [
            (pull(each, step), each)
            for each, step in ((first - 1, -1), (last + 1, 1))
            if 0 <= each < len(passages)
            and (owner, each) not in shown
            and passages[each].headings == passages[number].headings
            and len(passages[each].text.split()) <= room
        ]
        if not sides:
            return first, last
        _, chosen = max(sides)
        first, last = min(first, chosen), max(last, chosen)
        room -= len(passages[chosen].text.split())


def _hit(collection: Collection, row: int, first: int, last: int, score: float) -> Hit:
    statement, span = collection.statements[row], collection.span(row)
    document = collection.document(row)
    text, spans, match = "", [], (0, 0)
    for number in range(first, last + 1):
        text += _BREAK if text else ""
        passage, shift = document.passages[number], len(text)
        spans += [replace(s, start=s.start + shift, end=s.end + shift) for s in passage.spans]
        if number == statement.passage:
            match = statement.start + shift, statement.end + shift
        text += passage.text
    headings = collection.passage(row).headings
    place = document.name, span.section, span.page
    return Hit(text, *place, headings, span.informative, tuple(spans), score, match)


# How likely it is that the documents answer a question at all.
#
# The reranker's logit has to clear a bar. All the numbers here are in its units.

THRESHOLD = 0.5
# A general rule can settle a yes or a no. "Which" and "how many" need one that says just that.
_BAR_OPEN, _BAR_CLOSED = -2.0, -8.0
_LENGTH, _USUAL_TERMS = 4.0, 7  # background in a question lowers every logit
_AGREEMENT = 4.0  # the best statements are from one section
_LACKING, _ELSEWHERE = 3.0, 3.0  # no time or number as asked; not the document that was named
_OFF_TOPIC, _LEAST_MEANING = 40.0, 0.65
_SPREAD = 3.0
_RIVALS = 12


def support(collection: Collection, query: Query, ranking: Ranking) -> float:
    row = ranking.rows[0]
    if any(row in rows for rows in query.cited):
        return 1.0
    if query.cited or (query.cites_nothing and len(query.subject) <= 2):
        return 0.0
    bar = _BAR_OPEN if query.open else _BAR_CLOSED
    return float(expit((margin(collection, query, ranking) - bar) / _SPREAD))


def margin(collection: Collection, query: Query, ranking: Ranking) -> float:
    best = {name: values[0] for name, values in ranking.signals.items()}
    logit = ranking.logits[0]
    if np.isnan(logit):  # no reranker: the logit that such a cosine usually gets
        logit = 50 * (best["meaning"] - 0.78)
    topics = collection.topics[ranking.rows[:_RIVALS]]
    agreement = softmax(ranking.scores[:_RIVALS])[topics == topics[0]].sum()
    return (
        logit
        + _LENGTH * np.log(np.clip(len(query.terms), 4, 14) / _USUAL_TERMS)
        + _AGREEMENT * (agreement - 0.5)
        - _LACKING * bool(query.wanted and not best["gives"])
        - _ELSEWHERE * bool(query.named.max() >= 1 and not best["named"])
        - _OFF_TOPIC * max(0, _LEAST_MEANING - best["meaning"])
    )
