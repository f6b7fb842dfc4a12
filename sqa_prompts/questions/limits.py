"""Whether a number in a question lies within a provision's limit."""

import math
from collections.abc import Sequence

from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.quantities import Quantity, read_quantities
from sqa_prompts.questions.cues import Cues
from sqa_prompts.questions.matching import Matcher


def figures(text: str, cues: Cues, matcher: Matcher) -> list[Quantity]:
    """The amounts that could be a limit, or be held against one. "A day" and "one" seldom are."""
    found = read_quantities(text, language_for(matcher.lexicon, matcher.language))
    return [each for each in found if each.side or not cues["articles"].match(each.words)]


def _is_repeated(given: Quantity, stated: Sequence[Quantity]) -> bool:
    return any(given.equals(each) and given.side == each.side for each in stated)


def within(asked: Sequence[Quantity], stated: Sequence[Quantity], matcher: Matcher) -> bool | None:
    """Whether the provision speaks of the case that the question gives; None if in doubt."""
    new = [each for each in asked if not _is_repeated(each, stated)]
    if not new or not stated:
        return True
    pairs = [(q, s) for q in new for s in stated if _are_comparable(q, s, matcher)]
    if len(pairs) != 1:
        return None
    [(given, limit)] = pairs
    ours, theirs = (each.size if given.unit and limit.unit else each.value for each in pairs[0])
    if given.side or not limit.side or given.equals(limit) or math.isnan(ours - theirs):
        return None
    return (limit.side == "above") == (ours > theirs)


def _are_comparable(given: Quantity, limit: Quantity, matcher: Matcher) -> bool:
    if {given.unit, limit.unit} == {"", "year"}:
        return True  # only an age is often given without its unit: "under 18", "my son is three"
    if given.is_measure or limit.is_measure:
        return given.dimension == limit.dimension and given.shares_scale(limit)
    return matcher.terms(given.unit) == matcher.terms(limit.unit)
