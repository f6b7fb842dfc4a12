"""The few places that a model reads to answer a question.

Sentences are taken in order of rank until the words are used up. Each brings what it cannot be read
without, and passes some of its rank on to its neighbours, so the best places get the most room.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sqa_prompts.documents.citations import Candidate, Citation, Role, by_provision, cite_segments
from sqa_prompts.documents.cues import makes_exception
from sqa_prompts.documents.segments import Segment, leans_back
from sqa_prompts.forces import Lexicon
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.context import (
    Stretch,
    Stretches,
    defined_terms,
    exceptions_to,
    in_glossary,
    overlap_with,
    shortened,
    with_exclusions,
)
from sqa_prompts.search.query import Queries, Query
from sqa_prompts.search.ranking import Ranking
from sqa_prompts.search.statements import addressed, pattern

MOST_CANDIDATES = 6
MOST_WORDS, _CONTEXT_WORDS = 520, 80  # of all provisions; of all exceptions and definitions
_SHORT_LIST, _STEPS_WORDS, _HEADING_WORDS = 70, 250, 14
_ROWS = 40
_NEAR = 3  # passages; paragraphs under one heading that are no further apart are one place
# In the ranking's log-odds: what a neighbour loses at each step, and what a sequence of steps or
# a definition gains when the question asks for one.
_NEXT, _PREVIOUS, _REACH = 2.5, 3.5, 3
_ASKED_FOR = 5.0
_WHOLE = 4.0  # the most that a match for one part loses by not matching the whole question
_MOST_DEFINITIONS = 2


@dataclass
class _Selection:
    shown: dict[Segment, Stretch] = field(default_factory=dict)  # in the order of choosing
    context: set[Segment] = field(default_factory=set)
    room: int = _CONTEXT_WORDS

    def holds(self, segment: Segment) -> bool:
        return segment in self.shown or segment in self.context

    def add_context(self, segments: list[Segment], cited: Citation, always: bool = False) -> bool:
        if (words := len(cited.quote.split())) > self.room and not always:
            return False
        self.context.update(segments)
        self.room -= words
        return True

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
                near = 1 if before.parent or segment.children else _NEAR
                if abs(segment.number - before.number) > near and segment.parent not in places[-1]:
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

    def select(
        self, query: Query, ranking: Ranking, lexicon: Lexicon, margin: float
    ) -> list[Candidate]:
        """`ranking` comes from `merged`, and holds no statement that addresses a model."""
        ranking = self._without_copies(ranking)
        if pattern("asks_meaning").search(query.text):
            ranking = self._favour_definitions(query, ranking)
        scores: dict[Segment, float] = {}
        ranks: dict[Segment, int] = {}
        stretches: dict[Segment, Stretch] = {}
        for at, row in enumerate(ranking.rows[:_ROWS].tolist()):
            stretch = self._stretches.of(row, lexicon)
            for segment in stretch.by_row[row]:
                scores.setdefault(segment, float(ranking.scores[at]))
                ranks.setdefault(segment, at)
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
        best, floor = max(scores.values(), default=0), float(ranking.scores[:_ROWS][-1])
        for place in selection.places()[1:]:
            if max(scores.get(segment, floor) for segment in place) < best - margin:
                for segment in place:
                    del selection.shown[segment]
        for place in selection.places():
            stretch, groups = selection.shown[place[0]], list(by_provision(place))
            ranked = sorted(ranks[segment] for segment in place if segment in ranks)
            rows = ranking.rows[ranked].tolist()
            provisions = (
                self._cite(g, stretch, "governing", query, lexicon, scores) for g in groups
            )
            context = [
                *self._exceptions(rows[:1], selection, not candidates, query, lexicon),
                *self._definitions(place, selection, not candidates, query, lexicon),
            ]
            candidates.append(
                Candidate(
                    heading=_heading(place[0]),
                    provisions=tuple(provisions),
                    scores=tuple(max(scores.get(s, floor) for s in g) - best for g in groups),
                    relevance=float(max(ranking.logits[ranked], default=ranking.logits.min())),
                    context=tuple(context),
                )
            )
        return candidates

    def _favour_definitions(self, query: Query, ranking: Ranking) -> Ranking:
        """Raise all definitions and glossaries, and those of the question's terms twice."""
        gains = {
            row: 1 + _holds(query.terms, term)
            for owner in set(self._collection.owners[ranking.rows].tolist())
            for term, row in self._defined(owner).items()
        }
        rows = ranking.rows.tolist()
        gain = [gains.get(row, in_glossary(self._collection.passage(row))) for row in rows]
        scores = ranking.scores + _ASKED_FOR * np.array(gain)
        return replace(ranking, scores=scores).take(np.argsort(-scores, kind="stable"))

    def _without_copies(self, ranking: Ranking) -> Ranking:
        """Where two editions are searched, a passage that they share is shown once."""
        holders: dict[str, int] = {}
        kept = []
        for row in ranking.rows.tolist():
            owner = int(self._collection.owners[row])
            first = holders.setdefault(self._collection.passage(row).text, owner)
            kept.append(first not in self._editions.others[owner])
        return ranking.take(np.array(kept))

    def _exceptions(
        self, rows: list[int], selection: _Selection, is_best: bool, query: Query, lexicon: Lexicon
    ) -> Iterator[Citation]:
        """Yield what sets these statements aside. The best candidate's first always has room."""
        found = (
            each for row in rows for each in exceptions_to(self._collection, self._clauses, row)
        )
        for row in found:
            stretch = self._stretches.of(row, lexicon)
            if not (own := stretch.by_row[row]) or selection.holds(own[0]):
                continue
            needed = _needed(own[0], stretch.segments)
            shown = [s for s in stretch.segments if s in needed and not selection.holds(s)]
            cited = self._cite(shown, stretch, "exception", query, lexicon, {own[0]: 0})
            if selection.add_context(shown, cited, always=is_best):
                is_best = False
                yield cited

    def _definitions(
        self,
        place: list[Segment],
        selection: _Selection,
        is_best: bool,
        query: Query,
        lexicon: Lexicon,
    ) -> Iterator[Citation]:
        """Yield the definitions of a place's terms that the question uses too. The best place also
        gets those of its terms of several words, which people seldom know to ask by."""
        owner = selection.shown[place[0]].owner
        language = self._collection.documents[owner].language
        used = Lexicon.load().terms(" ".join(segment.text for segment in place), language)
        matter = [
            (-len(term), row)
            for term, row in self._defined(owner).items()
            if _holds(used, term) and (_holds(query.terms, term) or (is_best and len(term) > 1))
        ]
        for _, row in sorted(matter)[:_MOST_DEFINITIONS]:
            stretch = self._stretches.of(row, lexicon)
            if not (own := stretch.by_row[row]) or selection.holds(own[0]):
                continue
            shown = [s for s in with_exclusions(own[0], stretch.segments) if not selection.holds(s)]
            cited = shortened(self._cite(shown, stretch, "definition", query, lexicon, {own[0]: 0}))
            if cited and selection.add_context(shown, cited):
                yield cited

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
    """Rank the lead-in of each sequence with the best of its steps, and higher if it binds."""
    for segment, score in list(scores.items()):
        stretch = stretches[segment]
        for lead_in in (*segment.ancestors, segment):
            informative = lead_in.span.informative
            if lead_in.leads_steps and lead_in in stretch.segments:
                scores[lead_in] = max(
                    scores.get(lead_in, score), score + _ASKED_FOR * (not informative)
                )
                stretches[lead_in] = stretch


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
