"""The questions of benchmarks/corrections.py and benchmarks/correction_stores.py.

Each case is a question with the owner's answer, the question in other words, and mostly a *twin*:
the question with one change that gives it another answer. For the workplace and the depot these are
model-written, in cases/corrections.jsonl. OR-ShARC has only twins, which people wrote and labelled:
the same question on the same rule, with other facts and the opposite decision.
"""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from answer_sets import CASES, Row, question_sets, read


class Case(NamedTuple):
    first: Row  # with the owner's `answer`
    reworded: Row | None
    twin: Row | None


def read_cases(name: str, shared: Path) -> tuple[list[Case], tuple[Path, ...]]:
    """Return the cases of "depot-dev", "workplace" or "orsharc", and their documents."""
    if name == "orsharc":
        return _twins(read(shared / "data/labelled/orsharc/questions.jsonl")), ()
    chosen, cases = question_sets(shared, Path())[name](), []
    written = {each["id"]: each for each in read(CASES / "corrections.jsonl")}
    for row in chosen.rows:
        own, twin = written[row["id"]], None
        first = row | own.get("owner", {})
        if row["document"] is None:  # the owner knows what the documents do not say
            del first["document"]
        if change := own.get("twin"):
            twin = row | change | {"question": row["question"].replace(*change["change"])}
        cases.append(Case(first, first | {"question": own["reworded"]}, twin))
    return cases, chosen.documents


def _twins(rows: list[Row]) -> list[Case]:
    groups: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for row in random.Random(0).sample(rows, len(rows)):
        if row["decision"] != "depends":
            groups[row["rule"], row["question"][-25:]].setdefault(row["decision"], row)
    pairs = [[*group.values()] for group in groups.values() if len(group) == 2]
    return [Case(one | {"answer": f"{one['decision'].title()}."}, None, two) for one, two in pairs]


def change(before: list[bool], after: list[bool]) -> str:
    """Return a count with its paired change in points, and a 95% interval."""
    if len(before) < 2:
        return "–"
    steps = [100 * (new - old) for old, new in zip(before, after, strict=True)]
    reach = 1.96 * stdev(steps) / len(steps) ** 0.5
    return f"{sum(after)}/{len(after)}, {fmean(steps):+.0f} ± {reach:.0f}"
