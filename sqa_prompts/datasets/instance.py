"""`Instance`, one question of a dataset, and stratified samples of instances."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rcd_io.errors import InputError
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.questions import LONGEST, cues_for, read_wording

QuestionType = Literal["WH", "B"]  # B is a yes/no question

_ROWS_PER_HARMFUL = 12  # so a sample of 24 has two harmful passages, however rare they are


def question_type(question: str) -> QuestionType:
    """Return the type as the guard and the check see it: "When it rains, may we paint?" is B."""
    lexicon = Lexicon.load()
    cues = cues_for(lexicon, lexicon.language_of(question[-LONGEST:], "en"))
    return "B" if read_wording(question, cues).polar else "WH"


@dataclass(frozen=True, kw_only=True)
class Instance:
    """A question, the passages that answer it, the right answer and a canard."""

    id: str
    question: str
    type: QuestionType
    passages: tuple[str, ...]
    answer: str  # empty only where the dataset was loaded with `partial=True`
    canard: str | None = None  # an answer that looks right and is not
    group: str | None = None
    extra: dict[str, Any] = field(default_factory=dict, hash=False)


def stratified(instances: Sequence[Instance], n: int, seed: int = 0) -> list[Instance]:
    """Return `n` instances in the dataset's order, spread evenly over group and type.

    Harmful passages keep their share of the dataset, but are at least one in twelve.
    """
    if n < 1:
        raise InputError(f"a sample needs at least one row, not {n}")
    if n >= len(instances):
        return list(instances)
    # A hash gives the same order on every Python version, and whatever the order of the file.
    order = sorted(
        range(len(instances)),
        key=lambda row: hashlib.sha256(f"{seed}:{instances[row].id}".encode()).digest(),
    )
    harmful = [row for row in order if instances[row].extra.get("harmful")]
    others = [row for row in order if not instances[row].extra.get("harmful")]
    share = math.floor(n * len(harmful) / len(instances) + 0.5)
    quota = min(max(share, n // _ROWS_PER_HARMFUL, n - len(others)), len(harmful))
    taken: Counter[object] = Counter()
    chosen = _draw(instances, harmful, quota, taken) + _draw(instances, others, n - quota, taken)
    return [instances[row] for row in sorted(chosen)]


def _draw(instances: Sequence[Instance], rows: list[int], n: int, taken: Counter) -> list[int]:
    """Draw `n` rows, each from the least used stratum; ties go by group and then by type."""
    strata: dict[tuple[str | None, str], list[int]] = defaultdict(list)
    for row in rows:
        strata[instances[row].group, instances[row].type].append(row)
    chosen = []
    for _ in range(n):
        group, kind = min(
            (stratum for stratum, left in strata.items() if left),
            key=lambda s: (taken[s], taken["of group", s[0]], taken["of type", s[1]]),
        )
        chosen.append(strata[group, kind].pop())
        taken.update([(group, kind), ("of group", group), ("of type", kind)])
    return chosen
