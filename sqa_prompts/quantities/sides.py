"""Which side of an amount a text speaks of."""

from collections.abc import Container

from sqa_prompts.forces.scan import Scan
from sqa_prompts.quantities.quantity import Side

SIGNS: dict[str, Side] = {">": "above", "≥": "above", "<": "below", "≤": "below"}
OTHER_SIDE: dict[Side, Side] = {"above": "below", "below": "above"}
_MOST_BETWEEN = 2  # words, as in "over a full 5 m"
_LONGEST_PHRASE = 4


def side_of(scan: Scan, first: int, last: int, denials: Container[int]) -> Side | None:
    """For the amount that stands from `first` to `last`; `denials` are the "not"s that turn one."""
    tokens = scan.tokens
    if sign := SIGNS.get(tokens.at(first - 1)[:1]):
        return sign
    for side in OTHER_SIDE:
        # "5 m or more", but not "5 m or more than 2 t".
        for _, end in scan.within(f"or_{side}", range(last + 1, last + 3)):
            if not any(tokens.at(end + step)[:1].isdigit() for step in (1, 2)):
                return side
    near = range(first - _MOST_BETWEEN - _LONGEST_PHRASE, first)
    # The nearest. "Lower than" is in both lists, since any "…er than" counts as above.
    found = [
        (end, side == "below", start, side)
        for side in OTHER_SIDE
        for start, end in scan.within(side, near)
        if end < first
    ]
    if not found:
        return None
    end, _, start, side = max(found)
    between = range(end + 1, first)
    if len(between) > _MOST_BETWEEN or not all(tokens.at(at).isalpha() for at in between):
        return None
    if any(other != side and start - 2 <= ends < start for ends, _, _, other in found):
        return None  # "below the minimum of 5"
    if scan.has("frequencies", range(end + 1, first + 1)):
        return None
    return OTHER_SIDE[side] if start - 1 in denials else side
