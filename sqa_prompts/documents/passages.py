"""Groups of blocks written out as passages, with a span for each block and page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from sqa_prompts.documents.document import PAGE_TURN, PASSAGE_WORDS, Block, Passage, Span, pattern
from sqa_prompts.documents.markers import BULLETS, marker_of
from sqa_prompts.documents.noise import makes_exception, points_to

# Long paragraphs and lists, cut so that each part can be read alone.

AIM = 150  # words; retrieval does better on passages of about this length or less
WHOLE = 220  # a paragraph or a list up to this length is not cut
SHORT = 25
_LEAD_IN = 70  # of a longer lead-in, only the last sentence is repeated
_SENTENCE_END = re.compile(
    r"(?<=[^\W\d_]{3}[.!?])\s(?=[A-ZÆØÅÄÖÜ(\"“])|(?<=[)\]\"”][.!?])\s(?=[A-ZÆØÅÄÖÜ])"
)


@dataclass(frozen=True)
class Piece:
    """A stretch of a block."""

    block: Block
    start: int
    end: int
    repeated: bool = False  # a lead-in that an earlier passage holds too

    @cached_property
    def text(self) -> str:
        return self.block.text[self.start : self.end]

    @cached_property
    def words(self) -> int:
        return len(self.text.split())


Group = list[Piece]
Items = dict[Block, list[Block]]


def size(pieces: Group) -> int:
    return sum(piece.words for piece in pieces)


def cut(block: Block, items: Items, above: Group | None = None, depth: int = 0) -> list[Group]:
    """The block and its list in one group if they fit, else in several that repeat the lead-in."""
    above, whole = above or [], _whole(block, items)
    terse = len(whole) > 1 and size(whole) / len(whole) < 12
    # Conditions hold together or not at all.
    conditions = len(whole) > 1 and pattern("conditions").search(block.text[-40:])
    if size(above) + size(whole) <= (PASSAGE_WORDS if terse or conditions else WHOLE):
        return [above + whole]
    groups = [[*above, piece] for piece in _pieces(block, PASSAGE_WORDS - size(above))]
    children = items.get(block, [])
    if not children:
        return groups
    lead = _repeatable([*above, _last_sentence(block)])
    tail = _tail(children, items)
    room = AIM + size(lead) // 2
    for at, child in enumerate(children[: len(children) - len(tail)]):
        pieces = _whole(child, items)
        limit = WHOLE if at == 0 else room
        if groups[-1] and size(groups[-1]) + size(pieces) <= limit:
            groups[-1] += pieces
        elif depth < 30:
            groups += [*cut(child, items, lead, depth + 1)]
            if size(lead) + size(pieces) > room:
                groups.append([])
        else:
            groups += [[part] for piece in pieces for part in _pieces(piece.block, PASSAGE_WORDS)]
    groups = [pieces for pieces in groups if pieces]
    ended = [g + tail if size(g + tail) <= PASSAGE_WORDS else g for g in groups]
    return ended if not tail or tail[0] in ended[-1] else [*ended, lead + tail]


def _whole(block: Block, items: Items) -> Group:
    pieces, waiting = [], [block]
    while waiting:
        block = waiting.pop()
        pieces.append(Piece(block, 0, len(block.text)))
        waiting += reversed(items.get(block, ()))
    return pieces


def _tail(children: list[Block], items: Items) -> Group:
    """The end of a sentence that its list interrupts: "... shall be tested"."""
    last = children[-1]
    is_tail = last.kind == "text" and last.text[:1].islower() and not marker_of(last.text)
    short = last.words <= _LEAD_IN and last not in items and len(children) > 1
    return [Piece(last, 0, len(last.text))] if is_tail and short else []


def _last_sentence(block: Block) -> Piece:
    start = 0
    if block.words > _LEAD_IN:
        start = max((match.end() for match in _SENTENCE_END.finditer(block.text)), default=0)
        spaces = [match.end() for match in re.finditer(r"\s", block.text)]
        start = max(start, spaces[-120] if len(spaces) >= 120 else 0)
    return Piece(block, start, len(block.text))


def _repeatable(lead: Group) -> Group:
    while size(lead) > PASSAGE_WORDS // 2:
        lead = lead[1:]
    return [Piece(piece.block, piece.start, piece.end, repeated=True) for piece in lead]


def _pieces(block: Block, most: int) -> Iterator[Piece]:
    """A long paragraph, cut between sentences but not before an exception."""
    text, total = block.text, block.words
    if total <= min(most, WHOLE):
        yield Piece(block, 0, len(text))
        return
    aim = total / -(-total // AIM)
    start = count = 0
    for begin, end in _sentences(text, most):
        length = len(text[begin:end].split())
        full = count + length / 2 > aim and not makes_exception(text[begin:end])
        if count and (full or count + length > most):
            yield Piece(block, start, begin - 1)
            start, count = begin, 0
        count += length
    yield Piece(block, start, len(text))


def _sentences(text: str, most: int) -> Iterator[tuple[int, int]]:
    starts = [0, *(match.end() for match in _SENTENCE_END.finditer(text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        count, too_long = 0, len(text[start:end].split()) > most
        for word in re.compile(r"\S+\s").finditer(text, start, end - 1) if too_long else ():
            count += 1
            if count >= most // 2 or (count > SHORT and word[0][-2] == ";"):
                yield start, word.end()
                start, count = word.end(), 0
        yield start, end


# Which blocks share a passage: a rule, its list, and the exceptions that follow it.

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


def make_passages(blocks: list[Block], name: str) -> tuple[Passage, ...]:
    places = {block: at for at, block in enumerate(blocks)}
    return tuple(_passage(pieces, name, places) for pieces in group(blocks))


def _passage(pieces: Group, name: str, places: dict[Block, int]) -> Passage:
    pieces = [_without_bare_number(pieces[0]), *pieces[1:]]
    text, spans = "", []
    before: Piece | None = None
    for piece in pieces:
        block = piece.block
        gap = before is not None and not (
            places[block] == places[before.block] + 1
            and (before.end, piece.start) == (len(before.block.text), 0)
        )
        if before:
            listed = block.kind == "row" or marker_of(block.text) or block.text[0].islower()
            text += "\n" if block.lead_in and listed else "\n\n"
            text += "  " * _bullets_above(block) if block.text[0] in BULLETS else ""
        for page, stretch in _by_page(piece):
            start = len(text) + stretch.startswith(" ")
            text += stretch
            spans.append(
                Span(start, len(text), block.section, page, block.informative, gap, piece.repeated)
            )
            gap = False
        before = piece
    own = [piece.block for piece in pieces if not piece.repeated]
    first = next(at for at, piece in enumerate(pieces) if not piece.repeated)
    page = next(_by_page(pieces[first]))[0]
    # Several items under a repeated lead-in are cited by the lead-in's number.
    several = first and any(
        b.lead_in is own[0].lead_in and b.section != own[0].section for b in own
    )
    section = (pieces[first - 1].block.section if several else None) or own[0].section
    informative = all(block.informative for block in own)
    return Passage(text, name, section, page, own[0].headings, informative, tuple(spans))


def _without_bare_number(piece: Piece) -> Piece:
    """Out of its margin, the number of "67 No person shall" reads as part of the sentence."""
    marker = marker_of(piece.block.text)
    if piece.start or not marker or marker.kind != "bare" or marker.end + 1 >= piece.end:
        return piece
    is_cited = (piece.block.section or "").rpartition(" ")[2] == marker.label
    return replace(piece, start=marker.end + 1) if is_cited else piece


def _bullets_above(block: Block) -> int:
    count = 0
    while block.lead_in and block.lead_in.text[:1] in BULLETS:
        count, block = count + 1, block.lead_in
    return count


def _by_page(piece: Piece) -> Iterator[tuple[int | None, str]]:
    part = piece.block.part(piece.start, piece.end)
    for turns, stretch in enumerate(part.text.split(PAGE_TURN)):
        # Punctuation stays with a word that the page cut in two.
        space = " " if turns and not re.match(r"[.,;:)]", stretch) else ""
        if stretch := stretch.strip():
            yield part.page and part.page + turns, space + stretch
