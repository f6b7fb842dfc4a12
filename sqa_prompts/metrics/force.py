"""The check as a metric: is the force kept, in each direction, and is nothing else amiss?

A run scores thousands of answers, so the metric uses the word rules alone and loads no model.
"""

from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

from rcd_io.errors import InputError
from sqa_prompts.checks import check
from sqa_prompts.forces import Lexicon
from sqa_prompts.metrics.catalogue import CHECK, CHECK_PARTS
from sqa_prompts.metrics.keywords import BINDING


class Checked(NamedTuple):
    force: str | None
    verdict: str | None
    findings: list[dict[str, Any]]


@lru_cache(maxsize=4096)  # repeats and arms often give the same answer
def checked(question: str, passages: tuple[str, ...], answer: str, lexicon: Lexicon) -> Checked:
    try:
        found = check(question, passages, answer, lexicon=lexicon, meaning=False)
    except InputError:  # past the check's limits of size, which must not stop a run
        return Checked(None, None, [])
    return Checked(found.force, found.verdict, [asdict(each) for each in found.findings])


def check_scores(found: Checked) -> dict[str, float]:
    """No score where no provision governs, as any answer would keep the force there."""
    if found.force is None:
        return {}
    binding, nonbinding, clean = CHECK_PARTS
    kept = float(found.verdict == "kept")
    direction = binding if found.force in BINDING else nonbinding
    return {CHECK: kept, direction: kept, clean: 0.0 if found.findings else kept}
