"""Compare two editions of a document, sentence by sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process

from sqa_prompts.documents import Document, Statement
from sqa_prompts.documents.reading import document_statements
from sqa_prompts.forces import Force, Lexicon
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.quantities import read_quantities

Kind = Literal["force", "amount", "removed", "added", "wording"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # the most important first

_MIN_SIMILARITY, _SAME_CLAUSE_BONUS = 62.0, 12.0  # of two sentences, from 0 to 100
_RIVALS = 5  # the most similar old sentences that are considered for each new one
_MAX_COMPARISONS = 10_000_000  # above this, only sentences of one clause number are compared


@dataclass(frozen=True)
class Version:
    """A sentence as one edition has it."""

    text: str
    section: str | None
    forces: tuple[Force, ...]
    informative: bool


@dataclass(frozen=True)
class Change:
    kind: Kind
    old: Version | None
    new: Version | None


def compare_editions(old: Document, new: Document, lexicon: Lexicon) -> list[Change]:
    """Return what changed, in the order of `KINDS`. A sentence that only moved is no change."""
    before, after = _sentences(old, lexicon), _sentences(new, lexicon)
    before, after = _without(before, after), _without(after, before)
    partners = _pair(before, after)
    language = language_for(lexicon, new.language)

    def amounts(each: Version) -> list[object]:
        stated = [(repr(q.value), q.unit) for q in read_quantities(each.text, language)]
        return [*stated, *re.findall(r"\d+", each.text)]

    def kind_of(was: Version, now: Version) -> Kind:
        if _force(was) != _force(now):
            return "force"
        return "amount" if amounts(was) != amounts(now) else "wording"

    changes = [
        Change(kind_of(before[partners[at]], each), before[partners[at]], each)
        if at in partners
        else Change("added", None, each)
        for at, each in enumerate(after)
    ]
    paired = set(partners.values())
    changes += [Change("removed", each, None) for at, each in enumerate(before) if at not in paired]
    return sorted(changes, key=lambda change: KINDS.index(change.kind))


def _sentences(document: Document, lexicon: Lexicon) -> list[Version]:
    return [
        Version(each.text, each.section, each.forces, each.informative)
        for each in document_statements(document, lexicon)
        if isinstance(each, Statement)
    ]


def _force(each: Version) -> tuple[object, ...]:
    """A rule that is moved into a note has changed its force, though not its words."""
    return (*each.forces, each.informative) if each.forces else ()


def _without(sentences: Sequence[Version], others: Sequence[Version]) -> list[Version]:
    """Return the sentences that `others` lacks. Of a repeated one, its own clause's copy goes."""

    def key(each: Version, with_clause: bool) -> tuple[object, ...]:
        return " ".join(each.text.split()), _force(each), with_clause and each.section

    unmatched = Counter(key(each, False) for each in others)
    for with_clause in (True, False):
        spare, left = Counter(key(each, with_clause) for each in others), []
        for each in sentences:
            if spare[key(each, with_clause)] and unmatched[key(each, False)]:
                spare[key(each, with_clause)] -= 1
                unmatched[key(each, False)] -= 1
            else:
                left.append(each)
        sentences = left
    return list(sentences)


def _pair(before: Sequence[Version], after: Sequence[Version]) -> dict[int, int]:
    """Return the position in `before` of each sentence of `after` that is a changed one."""
    partners: dict[int, int] = {}
    taken: set[int] = set()
    for _, new, old in sorted(_similar(before, after), key=lambda each: -each[0]):
        if new not in partners and old not in taken:
            partners[new] = old
            taken.add(old)
    return partners


def _similar(
    before: Sequence[Version], after: Sequence[Version]
) -> Iterator[tuple[float, int, int]]:
    is_small = len(before) * len(after) <= _MAX_COMPARISONS
    groups: dict[str | None, dict[int, str]] = {}
    for at, each in enumerate(before):
        groups.setdefault(None if is_small else each.section, {})[at] = default_process(each.text)
    for new, each in enumerate(after):
        for _, similarity, old in process.extract(
            default_process(each.text),
            groups.get(None if is_small else each.section, {}),
            scorer=fuzz.token_sort_ratio,
            limit=_RIVALS,
            score_cutoff=_MIN_SIMILARITY - _SAME_CLAUSE_BONUS,
        ):
            is_same_clause = each.section is not None and each.section == before[old].section
            if (score := similarity + _SAME_CLAUSE_BONUS * is_same_clause) >= _MIN_SIMILARITY:
                yield score, new, old
