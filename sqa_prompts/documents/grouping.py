"""Which blocks share a passage: a rule, its list, and the exceptions that follow it."""

from collections import defaultdict
from collections.abc import Iterator

from sqa_prompts.documents.block import Block
from sqa_prompts.documents.cutting import AIM, SHORT, WHOLE, Group, Items, cut, size
from sqa_prompts.documents.exceptions import makes_exception, points_to
from sqa_prompts.documents.limits import PASSAGE_WORDS
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.words import pattern

_EXAMPLE_CODE = 40  # words; a longer listing in an example is left out


def group(blocks: list[Block]) -> list[Group]:
    groups: list[Group] = []
    binding: Group = []  # the latest that is no note: an exception may come after notes
    for pieces in _units(list(_without_long_examples(blocks))):
        informative = pieces[0].block.informative
        earlier = groups[-1] if groups and informative else binding
        was_cut = pieces[0].repeated or pieces[0].start
        if earlier and not was_cut and _joins(earlier, pieces):
            earlier += pieces
        else:
            groups.append(pieces)
            binding = binding if informative else pieces
    return groups


def _units(blocks: list[Block]) -> list[Group]:
    """Paragraphs with their lists, and with what the format ties to them."""
    present = set(blocks)
    items: Items = defaultdict(list)
    for block in blocks:
        if block.lead_in and block.lead_in in present:
            items[block.lead_in].append(block)
    units: list[Group] = []
    for root in (block for block in blocks if block.lead_in not in present):
        first, *rest = cut(root, items)
        if root.tied and units and _are_alike(units[-1][0].block, root):
            held = size(units[-1])
            if held + size(first) <= (PASSAGE_WORDS if held < SHORT else AIM):
                first = units.pop() + first
        units += [first, *rest]
    return units


def _are_alike(one: Block, other: Block) -> bool:
    return one.informative == other.informative and bool(
        other.cell or one.headings == other.headings
    )


def _without_long_examples(blocks: list[Block]) -> Iterator[Block]:
    dropped = [b.kind == "code" and b.informative and b.words > _EXAMPLE_CODE for b in blocks]
    for block, own, below in zip(blocks, dropped, [*dropped[1:], False], strict=False):
        if not own and not (below and block.words < 3):
            yield block


def _joins(earlier: Group, later: Group) -> bool:
    first, last, block = earlier[0].block, earlier[-1].block, later[0].block
    total = size(earlier) + size(later)
    if total > PASSAGE_WORDS or block.informative != first.informative:
        return False
    if block.cell is not last.cell or block.headings != first.headings:
        return False
    if makes_exception(block.text) or points_to(earlier[0].text, block.text):
        return True
    if block.section not in (first.section, last.section):
        return False
    ends_list = last.text.endswith(";") and not marker_of(block.text)
    if last.text.endswith((":", ",")) or ends_list or block.kind == "code":
        return total <= WHOLE
    if block.text[0].islower() and (
        last.kind == "code" or (last.ends_bare and earlier[-1].words < 8 and not last.tied)
    ):
        return total <= WHOLE  # a sentence that goes on after a formula
    if pattern("carrying_on").match(block.text):
        return total <= AIM
    return (_is_slight(earlier) or _is_slight(later)) and total <= AIM // 2


def _is_slight(pieces: Group) -> bool:
    """Too little to be found alone; a rule or a definition needs fewer words than other text."""
    whole = any(p.block.tied or pattern("modals").search(p.text) for p in pieces)
    return size(pieces) < (6 if whole else SHORT)
