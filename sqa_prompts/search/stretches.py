"""The segments around a statement of the index. They are cut when first needed, and cached."""

from dataclasses import dataclass
from functools import lru_cache

from sqa_prompts.documents.segments import Segment, read_segments
from sqa_prompts.forces import Lexicon
from sqa_prompts.search.citations import reading_of
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.statements import addressed

_LONGEST = 40  # passages


@dataclass(eq=False)
class Stretch:
    """Consecutive passages under one heading, cut into segments."""

    owner: int
    segments: list[Segment]  # without those that address a model
    uncut: list[Segment]  # with them
    by_row: dict[int, list[Segment]]


class Stretches:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._read = lru_cache(maxsize=512)(self._cut)

    def of(self, row: int, lexicon: Lexicon) -> Stretch:
        owner, at = int(self._collection.owners[row]), self._collection.statements[row].passage
        passages = self._collection.documents[owner].passages
        first, last, headings = at, at + 1, passages[at].headings
        while first and passages[first - 1].headings == headings:
            first -= 1
        first += (at - first) // _LONGEST * _LONGEST
        while last < min(len(passages), first + _LONGEST) and passages[last].headings == headings:
            last += 1
        return self._read(owner, first, last, lexicon)

    def provision(self, row: int, lexicon: Lexicon) -> list[Segment]:
        """Return the whole provision that a statement is part of."""
        stretch = self.of(row, lexicon)
        heads = {segment.head for segment in stretch.by_row[row]}
        return [segment for segment in stretch.segments if segment.head in heads]

    def _cut(self, owner: int, first: int, last: int, lexicon: Lexicon) -> Stretch:
        document = self._collection.documents[owner]
        passages = document.passages[first:last]
        uncut = read_segments(passages, *reading_of(document, lexicon))
        barred = [addressed(passage.text) for passage in passages]
        segments = [s for s in uncut if not any(_overlaps(s, *each) for each in barred[s.number])]
        by_row = {}
        for row in self._collection.rows_of(owner):
            statement = self._collection.statements[row]
            if first <= statement.passage < last:
                own = [s for s in segments if s.number == statement.passage - first]
                by_row[row] = [s for s in own if _overlaps(s, statement.start, statement.end)]
                if not by_row[row]:  # a repeated lead-in
                    by_row[row] = [s for s in segments if self._collection.text(row) in s.text][:1]
        return Stretch(owner, segments, uncut, by_row)


def _overlaps(segment: Segment, start: int, end: int) -> bool:
    return start < segment.end and segment.start < end
