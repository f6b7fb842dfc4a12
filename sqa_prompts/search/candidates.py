"""The few places that a model reads to answer a question.

Sentences are taken in order of rank until the words are used up. Each brings what it cannot be read
without, and passes some of its rank on to its neighbours, so the best places get the most room.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sqa_prompts.documents.exceptions import makes_exception
from sqa_prompts.documents.segments import Segment, leans_back
from sqa_prompts.forces import Lexicon
from sqa_prompts.questions import Citation, Role
from sqa_prompts.questions.candidate import Candidate, by_provision, cite_segments
from sqa_prompts.search.citations import overlap_with
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.definitions import defined_terms
from sqa_prompts.search.exceptions import exceptions_to
from sqa_prompts.search.query import Queries, Query
from sqa_prompts.search.ranking import Ranking
from sqa_prompts.search.statements import addressed
from sqa_prompts.search.stretches import Stretch, Stretches
from sqa_prompts.search.words import pattern

MOST_CANDIDATES = 6
MOST_WORDS, _CONTEXT_WORDS = 520, 80  # of all provisions; of all exceptions and definitions
_SHORT_LIST, _STEPS_WORDS, _DEFINITION_WORDS, _HEADING_WORDS = 70, 250, 50, 14
_ROWS = 40
_NEAR = 1  # passages
# In the ranking's log-odds: what a neighbour loses at each step, and what steps gain if asked for.
_NEXT, _PREVIOUS, _REACH = 2.5, 3.5, 3
_STEPS = 5.0
_WHOLE = 4.0  # the most that a match for one part loses by not matching the whole question
_MOST_DEFINITIONS = 2


@dataclass
class _Selection:
    shown: dict[Segment, Stretch] = field(default_factory=dict)  # in the order of choosing

    @property
    def words(self) -> int:
        return sum(segment.words for segment in self.shown)

    def add(self, segments: Iterable[Segment], stretch: Stretch) -> bool:
        """Add all or none of them. The first addition is never refused."""
        grown = _Selection(self.shown | dict.fromkeys(segments, stretch))
        if self.shown and (grown.words > MOST_WORDS or len(grown.places()) > MOST_CANDIDATES):
            return False
        self.shown = grown.shown
        return True

    def places(self) -> list[list[Segment]]:
        """Segments of neighbouring passages, or of one list, are one place. The best is first."""
        places: list[list[Segment]] = []
        for stretch in dict.fromkeys(self.shown.values()):
            shown = [segment for segment in stretch.segments if segment in self.shown]
            places.append(shown[:1])
            for before, segment in pairwise(shown):
                if abs(segment.number - before.number) > _NEAR and segment.parent not in places[-1]:
                    places.append([])
                places[-1].append(segment)
        order = {segment: at for at, segment in enumerate(self.shown)}
        return sorted(places, key=lambda place: min(order[segment] for segment in place))


class Candidates:
    """Makes the candidates of one collection, and caches what it has read of the documents."""

    def __init__(self, collection: Collection, stretches: Stretches, queries: Queries) -> None:
        self._collection, self._stretches = collection, stretches
        self._clauses, self._editions = queries.clauses, queries.editions
        self._defined = lru_cache(maxsize=64)(lambda owner: defined_terms(collection, owner))

    def select(self, query: Query, ranking: Ranking, lexicon: Lexicon) -> list[Candidate]:
        """`ranking` holds no statement that addresses a model."""
        ranking = self._without_copies(ranking)
        scores: dict[Segment, float] = {}
        rows: dict[Segment, int] = {}  # each segment's place in the ranking
        stretches: dict[Segment, Stretch] = {}
        for at, row in enumerate(ranking.rows[:_ROWS].tolist()):
            stretch = self._stretches.of(row, lexicon)
            for segment in stretch.by_row[row]:
                scores.setdefault(segment, float(ranking.scores[at] - ranking.scores[0]))
                rows.setdefault(segment, at)
                stretches[segment] = stretch
        wants_steps = bool(pattern("asks_steps").search(query.text))
        if wants_steps:
            _favour_steps(scores, stretches)

        selection = _Selection()
        for segment in _with_neighbours(scores, stretches):
            stretch = stretches[segment]
            for choice in _choices(segment, stretch.segments, wants_steps):
                if selection.add(choice, stretch):
                    break

        candidates: list[Candidate] = []
        floor, room = float(ranking.scores[:_ROWS][-1] - ranking.scores[0]), _CONTEXT_WORDS
        logits = ranking.relevance
        for place in selection.places():
            stretch, ranked = selection.shown[place[0]], [rows[s] for s in place if s in rows]
            groups = list(by_provision(place))
            provisions = [
                self._cite(g, stretch, "governing", query, lexicon, scores) for g in groups
            ]
            context = []
            for role, row in self._context(place, ranked, query, ranking, stretch.owner):
                other = self._stretches.of(row, lexicon)
                if not (own := other.by_row[row]) or own[0] in selection.shown:
                    continue
                needed = _needed(own[0], other.segments) if role == "exception" else own
                words = sum(segment.words for segment in needed)
                fits = words <= (min(room, _DEFINITION_WORDS) if role == "definition" else room)
                # The best candidate's exceptions are shown whatever they cost.
                if fits or (role == "exception" and not candidates):
                    shown = [segment for segment in other.segments if segment in needed]
                    context.append(self._cite(shown, other, role, query, lexicon, {own[0]: 0}))
                    selection.shown |= dict.fromkeys(own, other)
                    room -= words
            candidates.append(
                Candidate(
                    heading=_heading(place[0]),
                    provisions=tuple(provisions),
                    scores=tuple(max(scores.get(s, floor) for s in group) for group in groups),
                    relevance=float(logits[ranked].max() if ranked else logits[:_ROWS].min()),
                    context=tuple(context),
                )
            )
        return candidates

    def _without_copies(self, ranking: Ranking) -> Ranking:
        """Where two editions are searched, a passage that they share is shown once."""
        holders: dict[str, int] = {}
        kept = []
        for row in ranking.rows.tolist():
            owner = int(self._collection.owners[row])
            first = holders.setdefault(self._collection.passage(row).text, owner)
            kept.append(first not in self._editions.others[owner])
        return ranking.take(np.array(kept))

    def _context(
        self, place: list[Segment], ranked: list[int], query: Query, ranking: Ranking, owner: int
    ) -> Iterator[tuple[Role, int]]:
        """The exceptions to a place's best statement, then the definitions that matter."""
        if ranked:
            best = int(ranking.rows[min(ranked)])
            for row in dict.fromkeys(exceptions_to(self._collection, self._clauses, best)):
                yield "exception", row
        language = self._collection.documents[owner].language
        used = Lexicon.load().terms(" ".join(segment.text for segment in place), language)
        near = set(ranking.rows[:_ROWS].tolist())
        matter = [
            (-len(term), row)
            for term, row in self._defined(owner).items()
            if _holds(used, term) and (_holds(query.terms, term) or row in near)
        ]
        for _, row in sorted(matter)[:_MOST_DEFINITIONS]:
            yield "definition", row

    def _cite(
        self,
        shown: list[Segment],
        stretch: Stretch,
        role: Role,
        query: Query,
        lexicon: Lexicon,
        scores: dict[Segment, float],
    ) -> Citation:
        document = self._collection.documents[stretch.owner]
        overlap = overlap_with(query.subject, document.language, lexicon)
        cited = cite_segments(
            shown, stretch.uncut, role=role, document=document, scores=scores, overlap=overlap
        )
        # "Valve: a device that can be shut" describes a thing, and permits nothing.
        defining = map(self._collection.text, self._defined(stretch.owner).values())
        describes = cited.force == "permission" and cited.sentence in defining
        return replace(cited, force=None) if describes else cited


def merged(whole: Ranking, parts: Sequence[Ranking]) -> Ranking:
    """Put the best statements for each part of a question among the best for the whole."""
    scores = dict(zip(whole.rows.tolist(), whole.scores - whole.scores[0], strict=True))
    logits = dict(zip(whole.rows.tolist(), whole.relevance, strict=True))
    context = dict(scores)
    for part in parts:
        # A part seldom names its subject again, so the whole question counts too.
        joint = part.scores + [
            max(context.get(row, -_WHOLE), -_WHOLE) for row in part.rows.tolist()
        ]
        for row, score, logit in zip(
            part.rows.tolist(), joint - joint.max(), part.relevance, strict=True
        ):
            scores[row] = max(scores.get(row, score), score)
            logits[row] = max(logits.get(row, logit), logit)
    rows = np.array([*scores])
    ranking = Ranking(rows, np.array([*scores.values()]), np.array([*logits.values()]), {})
    return ranking.take(np.argsort(-ranking.scores, kind="stable"))


def _favour_steps(scores: dict[Segment, float], stretches: dict[Segment, Stretch]) -> None:
    """Rank the lead-in of each sequence above the best of its steps."""
    for segment, score in list(scores.items()):
        stretch = stretches[segment]
        for lead_in in (*segment.ancestors, segment):
            if lead_in.leads_steps and lead_in in stretch.segments:
                scores[lead_in] = max(scores.get(lead_in, score), score + _STEPS)
                stretches[lead_in] = stretch
    best = max(scores.values(), default=0)
    scores.update({segment: score - best for segment, score in scores.items()})


def _with_neighbours(
    scores: dict[Segment, float], stretches: dict[Segment, Stretch]
) -> list[Segment]:
    """Return the ranked segments and their neighbours, best first. Adds these to `stretches`."""
    priority = dict(scores)
    for segment, score in scores.items():
        stretch = stretches[segment]
        at = stretch.segments.index(segment)
        for step, loss in ((1, _NEXT), (-1, _PREVIOUS)):
            passed, before = score, segment
            for other in stretch.segments[at::step][1 : _REACH + 1]:
                passed -= loss * (1 if other.passage is before.passage else 2)
                priority[other] = max(priority.get(other, passed), passed)
                stretches[other], before = stretch, other
    return sorted(priority, key=lambda segment: -priority[segment])


def _choices(segment: Segment, segments: list[Segment], steps: bool) -> Iterator[list[Segment]]:
    """Yield the ways to show a segment, the fullest first."""
    needed = _needed(segment, segments)
    if steps and segment.children:
        is_short = sum(each.words for each in segment.family) <= _STEPS_WORDS
        for outline in [segment.family] * is_short + [_outline(segment)]:
            yield [*needed, *(each for each in outline if each in segments)]
    heads = dict.fromkeys(each.head for each in needed)
    short = [head.family for head in heads if sum(e.words for e in head.family) <= _SHORT_LIST]
    yield [*needed, *(each for family in short for each in family if each in segments)]
    yield needed


def _outline(lead_in: Segment) -> list[Segment]:
    """Return a lead-in with the first sentence of each step."""
    outline = [lead_in]
    for step in lead_in.children:
        if step.kind != "sentence":
            outline += [step, *step.children[: step.is_caption]]
    return outline


def _needed(segment: Segment, segments: list[Segment]) -> list[Segment]:
    """Return a segment with what it refers back to, its lead-ins and the exceptions after it."""
    first = last = segments.index(segment)
    while first and leans_back(segments[first].sentence.text) and last - first < _REACH:
        first -= 1
    while last + 1 < len(segments) and last - first < 2 * _REACH:
        after = segments[last + 1]
        opens_table = after.kind == "row" and not after.parent and segment.kind != "row"
        is_first_item = after.parent is segments[last] and after.head is not after
        if not (_qualifies(after, segments[last]) or opens_table or is_first_item):
            break
        last += 1
    needed = [segment, *segments[first : last + 1]]
    needed += [above for each in needed for above in each.ancestors if above in segments]
    if segment.kind == "row" and segment.head in segments:  # what introduces or follows its table
        table = [segments.index(row) for row in segment.head.family if row in segments]
        around = segments[max(0, table[0] - 1) : table[0]] or segments[table[-1] + 1 :][:1]
        needed += [each for each in around if each.kind != "row" and not each.parent]
    return needed


def _qualifies(after: Segment, before: Segment) -> bool:
    text, same_passage = after.sentence.text, after.passage is before.passage
    return makes_exception(text) or (same_passage and bool(pattern("qualifying").search(text)))


def _holds(terms: Sequence[str], phrase: tuple[str, ...]) -> bool:
    return any(tuple(terms[at : at + len(phrase)]) == phrase for at in range(len(terms)))


def _heading(segment: Segment) -> str:
    headings = [each for each in segment.passage.headings[-2:] if not addressed(each)]
    if len(" ".join(headings).split()) > _HEADING_WORDS:
        return " ".join(headings[-1].split()[:_HEADING_WORDS])
    return " > ".join(headings)
