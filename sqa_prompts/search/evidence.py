"""What the documents hold on one question."""

from collections.abc import Iterable
from dataclasses import dataclass

from scipy.special import softmax

from sqa_prompts.forces import Lexicon
from sqa_prompts.search.citations import Citation, cite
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


@dataclass(frozen=True)
class Evidence:
    found: bool  # False: decline to answer
    score: float  # from 0 to 1
    governing: Citation | None  # None unless found
    exceptions: tuple[Citation, ...]  # that the governing quote does not hold
    conflicts: tuple[Citation, ...]  # on the same matter, with another force or number
    hits: tuple[Hit, ...]  # the nearest passages, found or not
    alternatives: tuple[Citation, ...] = ()  # the next best, where the search is unsure


def weigh(
    collection: Collection, clauses: Clauses, query: Query, ranking: Ranking, lexicon: Lexicon
) -> Evidence:
    hits = tuple(gather(collection, ranking, _HITS))
    ranking = ranking.take(~collection.addressing[ranking.rows])
    score = support(collection, query, ranking) if len(ranking.rows) else 0.0
    if score < THRESHOLD:
        return Evidence(False, score, None, (), (), hits)
    row = int(ranking.rows[0])
    governing = cite(collection, row, lexicon, query.subject)
    aside = [r for r in exceptions_to(collection, clauses, row) if not collection.addressing[r]]
    exceptions = _new((cite(collection, other, lexicon) for other in aside), [governing])
    rivals = conflicts_with(collection, ranking, row, governing, lexicon)
    conflicts = _new(rivals, [governing, *exceptions])
    shown = [governing, *exceptions, *conflicts]
    others = () if query.cited else _alternatives(collection, query, ranking, lexicon, shown)
    return Evidence(True, score, governing, exceptions, conflicts, hits, others)


def _alternatives(
    collection: Collection, query: Query, ranking: Ranking, lexicon: Lexicon, shown: list[Citation]
) -> tuple[Citation, ...]:
    cited = [cite(collection, row, lexicon, query.subject) for row in ranking.rows[:_CANDIDATES]]
    shares = softmax(ranking.scores[:_CANDIDATES])
    held = sum(share for each, share in zip(cited, shares, strict=True) if _is_in(each, shown))
    return () if held >= _SURE else _new(cited, shown)[:_ALTERNATIVES]


def _is_in(citation: Citation, others: Iterable[Citation]) -> bool:
    return any(citation.document == o.document and citation.sentence in o.quote for o in others)


def _new(citations: Iterable[Citation], known: list[Citation]) -> tuple[Citation, ...]:
    kept: list[Citation] = []
    for each in citations:
        if not _is_in(each, (*known, *kept)):
            kept.append(each)
    return tuple(kept)
