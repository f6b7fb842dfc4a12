"""From ranked statements to the passages that a reader is shown."""

from dataclasses import dataclass, replace
from math import exp

from sqa_prompts.documents import Passage
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.ranking import Ranking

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
