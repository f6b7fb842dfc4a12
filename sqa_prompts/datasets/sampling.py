"""A small sample that stands for a whole dataset."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from rcd_io.errors import InputError
from sqa_prompts.datasets.instance import Instance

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
