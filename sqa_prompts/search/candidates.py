"""Select the few places that a model reads to answer a question.

Segments (sentences, list items and table rows) are taken in order of rank until the word budget is
used. Each brings the segments that it depends on, and passes part of its score to its neighbours,
so the best places get the most text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sqa_prompts.documents.citations import (
    Candidate,
    Citation,
    Role,
    by_provision,
    cite_segments,
    placed,
)
from sqa_prompts.documents.cues import makes_exception
from sqa_prompts.documents.segments import GAP, Segment, leans_back
from sqa_prompts.forces import Lexicon
from sqa_prompts.search.context import Context, Stretch, in_glossary
from sqa_prompts.search.query import Query
from sqa_prompts.search.quoting import overlap_with
from sqa_prompts.search.ranking import Ranking
from sqa_prompts.search.words import injections, pattern

MAX_CANDIDATES = 6
MAX_WORDS = 520  # of all provisions
_MAX_CONTEXT_WORDS = 80  # of all exceptions and definitions
_MAX_DEFINITIONS, _MAX_DEFINITION_WORDS = 2, 50
_MAX_LIST_WORDS, _MAX_STEPS_WORDS = 70, 250  # of a list or a sequence that is shown whole
_MAX_HEADING_WORDS = 14
_ROWS = 40  # of the ranking
_SAME_PLACE = 3  # paragraphs under one heading are one place if at most this many passages apart
_REACH = 3  # segments, to each side

# In the ranking's log-odds:
_NEXT_LOSS, _PREVIOUS_LOSS = 2.5, 3.5  # what a neighbour loses at each step
_ASKED_FOR = 5.0  # what steps or a definition gain if the question asks for them
_MAX_PART_LOSS = 4.0  # what a match for one part can lose by not matching the whole question


def select_candidates(
    context: Context, query: Query, ranking: Ranking, lexicon: Lexicon, margin: float
) -> list[Candidate]:
    """`ranking` comes from `merge_rankings`, and holds no prompt injection."""
    ranking = _without_copies(context, ranking)
    if pattern("asks_meaning").search(query.text):
        ranking = _favour_definitions(context, query, ranking)
    scores: dict[Segment, float] = {}
    ranks: dict[Segment, int] = {}
    stretches: dict[Segment, Stretch] = {}
    for at, row in enumerate(ranking.rows[:_ROWS].tolist()):
        stretch = context.stretch(row, lexicon)
        for segment in stretch.by_row[row]:
            scores.setdefault(segment, float(ranking.scores[at]))
            ranks.setdefault(segment, at)
            stretches[segment] = stretch
    wants_steps = bool(pattern("asks_steps").search(query.text))
    if wants_steps:
        _favour_steps(scores, stretches)

    shown = _fill_budget(scores, stretches, wants_steps)
    best, floor = max(scores.values(), default=0), float(ranking.scores[:_ROWS][-1])

    def score(segments: list[Segment]) -> float:
        return max(scores.get(segment, floor) for segment in segments)

    for place in _places(shown)[1:]:
        if score(place) < best - margin:
            shown = {segment: shown[segment] for segment in shown if segment not in place}
    citer = _Citer(context, query, lexicon, shown)
    candidates: list[Candidate] = []
    for place in _places(shown):
        stretch, groups, is_best = shown[place[0]], list(by_provision(place)), not candidates
        ranked = sorted(ranks[segment] for segment in place if segment in ranks)
        exceptions = [*citer.exceptions(int(ranking.rows[ranked[0]]), is_best)] if ranked else []
        candidates.append(
            Candidate(
                heading=_heading(place[0]),
                provisions=tuple(citer.cite(each, stretch, "governing", scores) for each in groups),
                scores=tuple(score(each) - best for each in groups),
                relevance=float(max(ranking.logits[ranked], default=ranking.logits.min())),
                context=(*exceptions, *citer.definitions(place, stretch.owner, is_best)),
            )
        )
    return candidates


# Adjusting the ranking.


def merge_rankings(whole: Ranking, parts: Sequence[Ranking]) -> Ranking:
    """Put the best statements for each part of a question among the best for the whole."""
    for_whole = dict(zip(whole.rows.tolist(), whole.scores - whole.scores[0], strict=True))
    scores, logits = dict(for_whole), dict(zip(whole.rows.tolist(), whole.relevance, strict=True))
    for part in parts:
        # A part seldom repeats its subject, so the score for the whole question counts too.
        rows = part.rows.tolist()
        joint = part.scores + [max(for_whole.get(r, -np.inf), -_MAX_PART_LOSS) for r in rows]
        for row, score, logit in zip(rows, joint - joint.max(), part.relevance, strict=True):
            scores[row] = max(scores.get(row, score), score)
            logits[row] = max(logits.get(row, logit), logit)
    merged = Ranking(
        np.array([*scores]), np.array([*scores.values()]), np.array([*logits.values()]), {}
    )
    return merged.take(np.argsort(-merged.scores, kind="stable"))


def _without_copies(context: Context, ranking: Ranking) -> Ranking:
    """Keep only the first copy of a passage that two editions share."""
    collection = context.collection
    first_owners: dict[str, int] = {}
    kept = []
    for row in ranking.rows.tolist():
        owner = int(collection.owners[row])
        first = first_owners.setdefault(collection.passage(row).text, owner)
        kept.append(first not in collection.editions.others[owner])
    return ranking.take(np.array(kept))


def _favour_definitions(context: Context, query: Query, ranking: Ranking) -> Ranking:
    """Raise all definitions and glossaries, and those of the question's terms twice as much."""
    collection = context.collection
    gains = {
        row: 1 + _has_phrase(query.terms, term)
        for owner in set(collection.owners[ranking.rows].tolist())
        for term, row in context.defined_terms(owner).items()
    }
    gain = [gains.get(row, in_glossary(collection.passage(row))) for row in ranking.rows.tolist()]
    scores = ranking.scores + _ASKED_FOR * np.array(gain)
    return replace(ranking, scores=scores).take(np.argsort(-scores, kind="stable"))


def _favour_steps(scores: dict[Segment, float], stretches: dict[Segment, Stretch]) -> None:
    """Give the lead-in of a sequence the score of its best step, and more if it is binding."""
    for segment, score in list(scores.items()):
        stretch = stretches[segment]
        for lead_in in (*segment.ancestors, segment):
            if lead_in.leads_steps and lead_in in stretch.segments:
                raised = score + _ASKED_FOR * (not lead_in.span.informative)
                scores[lead_in] = max(scores.get(lead_in, score), raised)
                stretches[lead_in] = stretch


# Choosing the segments.


def _fill_budget(
    scores: dict[Segment, float], stretches: dict[Segment, Stretch], wants_steps: bool
) -> dict[Segment, Stretch]:
    """Return the segments to show, in the order of choosing. The first is shown at any length."""
    priorities, stretches = dict(scores), dict(stretches)
    for segment, score in scores.items():
        stretch = stretches[segment]
        at = stretch.segments.index(segment)
        for step, loss in ((1, _NEXT_LOSS), (-1, _PREVIOUS_LOSS)):
            passed = score
            for before, other in pairwise(stretch.segments[at::step][: _REACH + 1]):
                passed -= loss * (1 if other.passage is before.passage else 2)
                priorities[other] = max(priorities.get(other, passed), passed)
                stretches[other] = stretch
    shown: dict[Segment, Stretch] = {}
    for segment in sorted(priorities, key=lambda each: -priorities[each]):
        stretch = stretches[segment]
        for choice in _ways_to_show(segment, stretch.segments, wants_steps):
            grown = shown | dict.fromkeys(choice, stretch)
            words = sum(each.words for each in grown)
            if not shown or (words <= MAX_WORDS and len(_places(grown)) <= MAX_CANDIDATES):
                shown = grown
                break
    return shown


def _places(shown: dict[Segment, Stretch]) -> list[list[Segment]]:
    """Group segments of neighbouring passages, or of one list, into places. The best is first."""
    places: list[list[Segment]] = []
    for stretch in dict.fromkeys(shown.values()):
        segments = [segment for segment in stretch.segments if segment in shown]
        places.append(segments[:1])
        for before, segment in pairwise(segments):
            near = 1 if before.parent or segment.children else _SAME_PLACE
            if abs(segment.number - before.number) > near and segment.parent not in places[-1]:
                places.append([])
            places[-1].append(segment)
    order = {segment: at for at, segment in enumerate(shown)}
    return sorted(places, key=lambda place: min(order[segment] for segment in place))


def _ways_to_show(
    segment: Segment, segments: list[Segment], wants_steps: bool
) -> Iterator[list[Segment]]:
    """Yield the groups that a segment can be shown in, the largest first."""
    needed = _needed(segment, segments)
    additions = []
    if wants_steps and segment.children:
        if sum(each.words for each in segment.family) <= _MAX_STEPS_WORDS:
            additions.append(segment.family)
        # The smaller choice is only the first sentence of each step.
        steps = [step for step in segment.children if step.kind != "sentence"]
        additions.append([each for s in steps for each in (s, *s.children[: s.is_caption])])
    families = [head.family for head in dict.fromkeys(each.head for each in needed)]
    short = [family for family in families if sum(s.words for s in family) <= _MAX_LIST_WORDS]
    additions += [[each for family in short for each in family], []]
    for addition in additions:
        yield [*needed, *(each for each in addition if each in segments)]


def _needed(segment: Segment, segments: list[Segment]) -> list[Segment]:
    """Return a segment with what it refers back to, its lead-ins and the exceptions after it."""
    first = last = segments.index(segment)
    while first and leans_back(segments[first].sentence.text) and last - first < _REACH:
        first -= 1
    while last + 1 < len(segments) and last - first < 2 * _REACH:
        before, after = segments[last], segments[last + 1]
        qualifies = makes_exception(after.sentence.text) or (
            after.passage is before.passage and pattern("qualifying").search(after.sentence.text)
        )
        opens_table = after.kind == "row" and not after.parent and segment.kind != "row"
        is_first_item = after.parent is before and after.head is not after
        if not (qualifies or opens_table or is_first_item):
            break
        last += 1
    needed = [segment, *segments[first : last + 1]]
    needed += [above for each in needed for above in each.ancestors if above in segments]
    if segment.kind == "row" and segment.head in segments:  # what introduces or follows its table
        table = [segments.index(row) for row in segment.head.family if row in segments]
        around = segments[max(0, table[0] - 1) : table[0]] or segments[table[-1] + 1 :][:1]
        needed += [each for each in around if each.kind != "row" and not each.parent]
    return needed


# Citing them.


class _Citer:
    """Cites provisions for one question, and adds context that is not shown yet while it fits."""

    def __init__(
        self, context: Context, query: Query, lexicon: Lexicon, shown: Iterable[Segment]
    ) -> None:
        self._context, self._query, self._lexicon = context, query, lexicon
        self._shown = set(shown)
        self._room = _MAX_CONTEXT_WORDS

    def cite(
        self, segments: list[Segment], stretch: Stretch, role: Role, scores: dict[Segment, float]
    ) -> Citation:
        collection = self._context.collection
        document = collection.documents[stretch.owner]
        cited = cite_segments(
            segments,
            stretch.all_segments,
            role=role,
            document=document,
            scores=scores,
            overlap=overlap_with(self._query.subject, document.language, self._lexicon),
        )
        # "Valve: a device that can be shut" describes a thing, and permits nothing.
        definitions = map(collection.text, self._context.defined_terms(stretch.owner).values())
        describes = cited.force == "permission" and cited.sentence in definitions
        return replace(cited, force=None) if describes else cited

    def exceptions(self, row: int, is_best: bool) -> Iterator[Citation]:
        """Yield a statement's exceptions. The best candidate's first is shown at any length."""
        always = is_best
        for segment, stretch in self._not_shown(self._context.exceptions_to(row)):
            needed = set(_needed(segment, stretch.segments)) - self._shown
            segments = [each for each in stretch.segments if each in needed]
            cited = self.cite(segments, stretch, "exception", {segment: 0})
            if self._add(segments, cited, always):
                always = False
                yield cited

    def definitions(self, place: list[Segment], owner: int, is_best: bool) -> Iterator[Citation]:
        """Yield the definitions of the terms that both a place and the question use.

        The best place also gets those of its terms of several words, which people seldom know.
        """
        language = self._context.collection.documents[owner].language
        used = Lexicon.load().terms(" ".join(segment.text for segment in place), language)
        longest_first = sorted(
            (-len(term), row)
            for term, row in self._context.defined_terms(owner).items()
            if _has_phrase(used, term)
            and (_has_phrase(self._query.terms, term) or (is_best and len(term) > 1))
        )
        for segment, stretch in self._not_shown(row for _, row in longest_first[:_MAX_DEFINITIONS]):
            exclusions = [s for s in _exclusions(segment, stretch.segments) if s not in self._shown]
            segments = [segment, *exclusions]
            cited = _shortened(self.cite(segments, stretch, "definition", {segment: 0}), segments)
            if cited and self._add(segments, cited):
                yield cited

    def _not_shown(self, rows: Iterable[int]) -> Iterator[tuple[Segment, Stretch]]:
        for row in rows:
            stretch = self._context.stretch(row, self._lexicon)
            if (own := stretch.by_row[row]) and own[0] not in self._shown:
                yield own[0], stretch

    def _add(self, segments: list[Segment], cited: Citation, always: bool = False) -> bool:
        if (words := len(cited.quote.split())) > self._room and not always:
            return False
        self._shown.update(segments)
        self._room -= words
        return True


def _exclusions(definition: Segment, segments: list[Segment]) -> list[Segment]:
    """Return the later sentences of a definition's paragraph that say what it does not cover."""
    return [
        each
        for each in segments[segments.index(definition) + 1 :]
        if each.passage is definition.passage
        and "\n" not in definition.passage.text[definition.end : each.start]
        and pattern("excluding").search(each.text)
    ]


def _shortened(definition: Citation, segments: list[Segment]) -> Citation | None:
    """Cut the examples from a long definition. Return None if it is still too long."""
    examples = pattern("examples").search(definition.sentence)
    if len(definition.quote.split()) > _MAX_DEFINITION_WORDS and examples and examples.start():
        sentence = definition.sentence[: examples.start()].rstrip()
        before, _, after = definition.quote.partition(definition.sentence)
        quote = f"{before}{sentence}{GAP}{after.strip().removeprefix(GAP.lstrip())}".rstrip()
        first, *rest = segments
        quoted = [(first.passage, first.start, first.sentence.start + len(sentence))]
        quoted += [(each.passage, each.start, each.end) for each in rest]
        definition = placed(replace(definition, quote=quote, sentence=sentence), quoted)
    return definition if len(definition.quote.split()) <= _MAX_DEFINITION_WORDS else None


def _has_phrase(terms: Sequence[str], phrase: tuple[str, ...]) -> bool:
    return any(tuple(terms[at : at + len(phrase)]) == phrase for at in range(len(terms)))


def _heading(segment: Segment) -> str:
    headings = [each for each in segment.passage.headings[-2:] if not injections(each)]
    if len(" ".join(headings).split()) > _MAX_HEADING_WORDS:
        return " ".join(headings[-1].split()[:_MAX_HEADING_WORDS])
    return " > ".join(headings)
