"""Pick the one provision that governs a question, or decline, without a language model.

`sqa run` takes its passages from this, and a calibration can use its score. `sqa ask` lets a model
choose among candidates instead (`candidates.py`).
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from sqa_prompts.documents.citations import Citation
from sqa_prompts.forces import Lexicon
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.conflicts import conflicts_with
from sqa_prompts.search.context import Context
from sqa_prompts.search.query import Query
from sqa_prompts.search.quoting import cite
from sqa_prompts.search.ranking import Hit, Ranking, usual_logit

THRESHOLD = 0.5  # the least score that is answered
_RIVALS = 12  # the best statements, which share the probability
_MAX_ALTERNATIVES = 2
_SURE = 0.6  # no alternatives are given if the cited provisions have this much probability
_NEAR = 4.0  # in the ranking's log-odds

# The score compares the reranker's logit with a bar. The numbers below are in logits.
# A general rule can settle a yes/no question. "Which" or "how many" needs a rule that says it.
_BAR_OPEN, _BAR_YES_NO = -2.0, -8.0
_LENGTH, _USUAL_TERMS = 4.0, 7  # a longer question gets lower logits, so this is added back
_AGREEMENT = 4.0  # added if the best statements are from one section
_NO_QUANTITY = 3.0  # subtracted if the time or number that is asked for is missing
_OTHER_DOCUMENT = 3.0  # subtracted if the question names another document
_OFF_TOPIC, _MIN_COSINE = 40.0, 0.65
_SPREAD = 3.0


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the documents say on one question."""

    score: float  # how likely it is that they answer it, from 0 to 1
    hits: tuple[Hit, ...] = ()  # the nearest passages, whether they answer or not
    governing: Citation | None = None  # None means that the question should be declined
    exceptions: tuple[Citation, ...] = ()  # those that are not in the governing quote
    conflicts: tuple[Citation, ...] = ()  # on the same matter, with another force or number
    alternatives: tuple[Citation, ...] = ()  # the next best, if the search is unsure

    @property
    def found(self) -> bool:
        return self.governing is not None


def support(collection: Collection, query: Query, ranking: Ranking) -> float:
    """Return how likely it is that the best statement answers the question, from 0 to 1."""
    if any(ranking.rows[0] in rows for rows in query.cited):
        return 1.0
    if query.cited or (query.cites_missing and len(query.subject) <= 2):
        return 0.0
    best = {name: values[0] for name, values in ranking.signals.items()}
    topics = collection.topics[ranking.rows[:_RIVALS]]
    agreement = softmax(ranking.scores[:_RIVALS])[topics == topics[0]].sum()
    logit = (
        (usual_logit(best["meaning"]) if np.isnan(ranking.logits[0]) else ranking.logits[0])
        + _LENGTH * np.log(np.clip(len(query.terms), 4, 14) / _USUAL_TERMS)
        + _AGREEMENT * (agreement - 0.5)
        - _NO_QUANTITY * bool(query.quantity and not best["quantity"])
        - _OTHER_DOCUMENT * bool(query.named.max() >= 1 and not best["named"])
        - _OFF_TOPIC * max(0, _MIN_COSINE - best["meaning"])
    )
    return float(expit((logit - (_BAR_OPEN if query.is_open else _BAR_YES_NO)) / _SPREAD))


def collect_evidence(
    evidence: Evidence, context: Context, query: Query, ranking: Ranking, lexicon: Lexicon
) -> Evidence:
    """Return `evidence` with its citations filled in."""
    collection = context.collection
    # For a question about what must be done, a rule that ranks close wins over a fact.
    close = ranking.rows[ranking.scores >= ranking.scores[0] - _NEAR].tolist()
    row = next((row for row in close if collection.ruling[row] and query.asks_force), close[0])
    governing = cite(collection, row, "governing", lexicon, query.subject)
    excepting = [other for other in context.exceptions_to(row) if not collection.addressing[other]]
    exceptions = _new((cite(collection, r, "exception", lexicon) for r in excepting), [governing])
    rivals = conflicts_with(collection, ranking.rows.tolist(), row, governing, lexicon)
    conflicts = _new(rivals, [governing, *exceptions])
    shown = [governing, *exceptions, *conflicts]
    others = () if query.cited else _alternatives(collection, query, ranking, lexicon, shown)
    return replace(
        evidence,
        governing=governing,
        exceptions=exceptions,
        conflicts=conflicts,
        alternatives=others,
    )


def _alternatives(
    collection: Collection, query: Query, ranking: Ranking, lexicon: Lexicon, shown: list[Citation]
) -> tuple[Citation, ...]:
    """Return the next best provisions, unless those in `shown` are likely enough."""
    cited, probability = [], 0.0
    for row, share in zip(ranking.rows, softmax(ranking.scores[:_RIVALS]), strict=False):
        cited.append(cite(collection, row, "alternative", lexicon, query.subject))
        probability += share * _is_quoted(cited[-1], shown)
        if probability >= _SURE:
            return ()
    return _new(cited, shown)[:_MAX_ALTERNATIVES]


def _new(citations: Iterable[Citation], known: list[Citation]) -> tuple[Citation, ...]:
    """Drop the citations that are already quoted in `known` or in an earlier one."""
    kept: list[Citation] = []
    for each in citations:
        if not _is_quoted(each, (*known, *kept)):
            kept.append(each)
    return tuple(kept)


def _is_quoted(citation: Citation, others: Iterable[Citation]) -> bool:
    return any(citation.document == o.document and citation.sentence in o.quote for o in others)
