"""What the documents hold on one question."""

from collections.abc import Iterable
from dataclasses import dataclass

from scipy.special import softmax

from sqa_prompts.forces import Lexicon
from sqa_prompts.questions import Citation
from sqa_prompts.search.citations import cite
from sqa_prompts.search.clauses import Clauses
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.conflicts import conflicts_with
from sqa_prompts.search.exceptions import exceptions_to
from sqa_prompts.search.hits import Hit, gather
from sqa_prompts.search.query import Query
from sqa_prompts.search.ranking import Ranking
from sqa_prompts.search.support import THRESHOLD, support

_HITS, _CANDIDATES, _ALTERNATIVES = 5, 12, 2
_SURE = 0.6  # the share of the belief that the provisions shown have to hold
_NEAR = 4.0  # in the ranking's log-odds


@dataclass(frozen=True, kw_only=True)
class Evidence:
    score: float  # that the documents answer the question, from 0 to 1
    hits: tuple[Hit, ...] = ()  # the nearest passages, whether they answer or not
    governing: Citation | None = None  # None: decline to answer
    exceptions: tuple[Citation, ...] = ()  # that the governing quote does not hold
    conflicts: tuple[Citation, ...] = ()  # on the same matter, with another force or number
    alternatives: tuple[Citation, ...] = ()  # the next best, where the search is unsure

    @property
    def found(self) -> bool:
        return self.governing is not None


def weigh(
    collection: Collection, clauses: Clauses, query: Query, ranking: Ranking, lexicon: Lexicon
) -> Evidence:
    hits = tuple(gather(collection, ranking, _HITS))
    ranking = ranking.take(~collection.addressing[ranking.rows])
    score = support(collection, query, ranking) if len(ranking.rows) else 0.0
    if score < THRESHOLD:
        return Evidence(score=score, hits=hits)
    row = _governing_row(collection, query, ranking)
    governing = cite(collection, row, "governing", lexicon, query.subject)
    aside = [r for r in exceptions_to(collection, clauses, row) if not collection.addressing[r]]
    exceptions = _new(
        (cite(collection, other, "exception", lexicon) for other in aside), [governing]
    )
    rivals = conflicts_with(collection, ranking.rows.tolist(), row, governing, lexicon)
    conflicts = _new(rivals, [governing, *exceptions])
    shown = [governing, *exceptions, *conflicts]
    others = () if query.cited else _alternatives(collection, query, ranking, lexicon, shown)
    return Evidence(
        score=score,
        hits=hits,
        governing=governing,
        exceptions=exceptions,
        conflicts=conflicts,
        alternatives=others,
    )


def _governing_row(collection: Collection, query: Query, ranking: Ranking) -> int:
    """A question on what is to be done wants a rule, if one is near. Any other may want a fact."""
    rows = ranking.rows[ranking.scores >= ranking.scores[0] - _NEAR].tolist()
    rules = (row for row in rows if collection.ruling[row] and query.of_force)
    return next(rules, rows[0])


def _alternatives(
    collection: Collection, query: Query, ranking: Ranking, lexicon: Lexicon, shown: list[Citation]
) -> tuple[Citation, ...]:
    """None once what is shown holds enough of the belief, which the first mostly does alone."""
    cited, held = [], 0.0
    for row, share in zip(ranking.rows, softmax(ranking.scores[:_CANDIDATES]), strict=False):
        cited.append(cite(collection, row, "alternative", lexicon, query.subject))
        held += share * _is_in(cited[-1], shown)
        if held >= _SURE:
            return ()
    return _new(cited, shown)[:_ALTERNATIVES]


def _is_in(citation: Citation, others: Iterable[Citation]) -> bool:
    return any(citation.document == o.document and citation.sentence in o.quote for o in others)


def _new(citations: Iterable[Citation], known: list[Citation]) -> tuple[Citation, ...]:
    kept: list[Citation] = []
    for each in citations:
        if not _is_in(each, (*known, *kept)):
            kept.append(each)
    return tuple(kept)
