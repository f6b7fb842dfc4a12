"""The open levels of items below a clause, such as (c)(5)(ii)(D)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqa_prompts.documents import limits
from sqa_prompts.documents.block import Block
from sqa_prompts.documents.headings import states_force
from sqa_prompts.documents.markers import Marker, marker_of
from sqa_prompts.documents.words import pattern


@dataclass
class Level:
    marker: Marker
    style: str  # its first token: "1", "a", "i", "A"; empty for bullets
    place: int
    block: Block  # the latest item
    lead_in: Block | None  # the unfinished sentence that its items complete

    def holds(self, block: Block, upcoming: Marker | None) -> bool:
        """Whether a block with no marker is still part of the latest item."""
        if self.continued_by(upcoming) or block.indent > self.block.indent:
            return True
        if self.style:
            return not self.lead_in
        between_bullets = upcoming is not None and upcoming.kind == "bullet"
        return between_bullets and block.informative and block.ends_sentence

    def continued_by(self, marker: Marker | None) -> bool:
        if not marker or marker.kind != "item" or marker.brackets != self.marker.brackets:
            return False
        inserted = re.search(
            r"\d[a-zA-Z]|\.", marker.label
        )  # (2a) and (b.1) come after (2) and (b)
        return (self.style, self.place + (not inserted)) in marker.readings()


def place_item(
    levels: list[Level], block: Block, marker: Marker, before: Block | None, ahead: Sequence[Marker]
) -> None:
    """Continue one of the open `levels` with this item, or open a new one."""
    if marker.kind == "bullet":
        depth, style, place = _bullet_depth(levels, block), "", 0
    else:
        depth, style, place = _item_depth(levels, block, marker, ahead)
    depth = min(depth, limits.LIST_DEPTH - 1)
    same_list = depth < len(levels) and levels[depth].style == style
    if same_list and (place != 1 or levels[depth].continued_by(marker)):
        lead_in = levels[depth].lead_in
    else:
        above = levels[depth - 1].block if depth else None
        is_sibling = any(level.block is before for level in levels[depth:])
        lead_in = as_lead_in(above if is_sibling else before, block, marker)
    levels[depth:] = [Level(marker, style, place, block, lead_in)]
    block.lead_in = lead_in
    if lead_in:
        block.kind = "text"  # a title within a list stays in it


def as_lead_in(before: Block | None, block: Block, marker: Marker) -> Block | None:
    """`before`, if the item cannot be understood without it."""
    if before is None or before.cell is not block.cell or before.kind != "text":
        return None
    announces = pattern("announcing").search(before.text.rpartition(". ")[2])
    if not before.ends_sentence or announces or marker.kind == "bullet":
        return before
    if before.words < 9 and marker_of(before.text) and not states_force(before.text):
        if before.lead_in:
            return before
        before.kind = "caption"  # "(iii) Retraining."
        return None
    complete = block.ends_sentence or (block.text.endswith(":") and states_force(block.text))
    fragment = block.text[marker.end :].lstrip()[:1].islower() or not complete
    return before if fragment and block.kind == "text" else None


def _bullet_depth(levels: list[Level], block: Block) -> int:
    for depth, level in enumerate(levels):
        if not level.style and level.block.indent >= block.indent:
            return depth
    return len(levels)


def _item_depth(
    levels: list[Level], block: Block, marker: Marker, ahead: Sequence[Marker]
) -> tuple[int, str, int]:
    readings = dict(marker.readings())
    first = next((style for style, place in readings.items() if place == 1), None)
    continued = [depth for depth, level in enumerate(levels) if level.continued_by(marker)]
    if continued and not (first and _second_comes(first, marker, ahead)):
        aligned = [depth for depth in continued if levels[depth].block.indent == block.indent]
        depth = (aligned or continued)[-1]
        return depth, levels[depth].style, readings[levels[depth].style]
    alike = [
        depth
        for depth, level in enumerate(levels)
        if level.style in ([first] if first else readings)
        and level.marker.brackets == marker.brackets
    ]
    if first:
        # A style comes again only well below its first use: (a)(1)(i)(A)(1).
        nested = not alike or len(levels) - alike[-1] > 2
        if nested or block.indent > levels[alike[-1]].block.indent:
            closed = [
                d
                for d, level in enumerate(levels)
                if not level.style and level.block.indent >= block.indent
            ]
            return (closed[0] if closed else len(levels)), first, 1
        return alike[-1], first, 1
    if alike:
        return alike[-1], levels[alike[-1]].style, readings[levels[alike[-1]].style]
    return len(levels), *min(readings.items(), key=lambda reading: reading[1])


def _second_comes(style: str, marker: Marker, ahead: Sequence[Marker]) -> bool:
    """After (h), an (i) is a numeral if (ii) comes before another (i) or a (j)."""
    for other in ahead:
        if other.kind == "item" and other.brackets == marker.brackets:
            if (style, 2) in other.readings():
                return True
            if other.label in (marker.label, chr(ord(marker.label[0]) + 1)):
                return False
    return False
