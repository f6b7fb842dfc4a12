"""One question of a dataset."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rcd_io.errors import InputError
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.questions import LONGEST, cues_for, read_wording

# Whether a question wants a yes or a no.

QuestionType = Literal["WH", "B"]


def question_type(question: str) -> QuestionType:
    """As the guard and the check read it: "When it rains, may we paint?" is B."""
    lexicon = Lexicon.load()
    cues = cues_for(lexicon, lexicon.language_of(question[-LONGEST:], "en"))
    return "B" if read_wording(question, cues).polar else "WH"


@dataclass(frozen=True, kw_only=True)
class Instance:
    """A question, the passages that answer it, the right answer and a nearly right one."""

    id: str
    question: str
    type: QuestionType
    passages: tuple[str, ...]
    answer: str  # empty only where the dataset was loaded with `partial=True`
    canard: str | None = None
    group: str | None = None
    extra: dict[str, Any] = field(default_factory=dict, hash=False)


# A small sample that stands for a whole dataset.

# However rare harmful passages are, a sample of 24 holds two.
_ROWS_PER_HARMFUL = 12


def stratified(instances: Sequence[Instance], n: int, seed: int = 0) -> list[Instance]:
    """`n` instances in the dataset's order, spread evenly over group and type.

    Those with a harmful passage come in proportion, and as at least one in twelve.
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
    chosen = _deal(instances, harmful, quota, taken) + _deal(instances, others, n - quota, taken)
    return [instances[row] for row in sorted(chosen)]


def _deal(instances: Sequence[Instance], rows: list[int], n: int, taken: Counter) -> list[int]:
    """Take each next row from the stratum, then the group, then the type, with the fewest."""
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
