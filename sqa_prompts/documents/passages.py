"""Group numbered blocks into passages that can each be read alone.

A passage is a rule with its list and its exceptions. A long paragraph or list is cut into several
passages, and each part of a list repeats the lead-in.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property

from sqa_prompts.documents.cues import BULLETS, makes_exception, marker_of, pattern
from sqa_prompts.documents.document import PAGE_TURN, Block, Passage, PrintedLine, Span

# Lengths, in words.
_MAX_WORDS = 300
_UNCUT_WORDS = 220  # a paragraph or a list up to this length is not cut
_TARGET_WORDS = 150  # retrieval works better on passages of about this length or less
_SHORT_WORDS = 25
_LEAD_IN_WORDS = 70  # of a longer lead-in, only the last sentence is repeated
_EXAMPLE_CODE_WORDS = 40  # a longer listing in an example is left out

_SENTENCE_END = re.compile(
    r"(?<=[^\W\d_]{3}[.!?])\s(?=[A-ZÆØÅÄÖÜ(\"“])|(?<=[)\]\"”][.!?])\s(?=[A-ZÆØÅÄÖÜ])"
)


@dataclass(frozen=True)
class _Piece:
    """A slice of a block's text."""

    block: Block
    start: int
    end: int
    repeated: bool = False  # a lead-in that is also in an earlier passage

    @cached_property
    def text(self) -> str:
        return self.block.text[self.start : self.end]

    @cached_property
    def words(self) -> int:
        return len(self.text.split())


_Group = list[_Piece]  # the pieces of one passage
_Items = dict[Block, list[Block]]  # the items of each lead-in


def make_passages(blocks: list[Block], name: str, ocr: Set[int]) -> tuple[Passage, ...]:
    """Return the passages of the document called `name`. `ocr` has the pages read by OCR."""
    places = {block: at for at, block in enumerate(blocks)}
    return tuple(_passage(pieces, name, places, ocr) for pieces in _group(blocks))


def _size(pieces: _Group) -> int:
    return sum(piece.words for piece in pieces)


# Which blocks share a passage.


def _group(blocks: list[Block]) -> list[_Group]:
    groups: list[_Group] = []
    binding: _Group = []  # the latest binding group: its exception may come after notes
    for pieces in _units(list(_without_long_examples(blocks))):
        informative = pieces[0].block.informative
        earlier = groups[-1] if groups and informative else binding
        was_cut = pieces[0].repeated or pieces[0].start
        if earlier and not was_cut and _belong_together(earlier, pieces):
            earlier += pieces
        else:
            groups.append(pieces)
            binding = binding if informative else pieces
    return groups


def _units(blocks: list[Block]) -> list[_Group]:
    """Return each paragraph with its list, and with the blocks that are `tied` to it."""
    present = set(blocks)
    items: _Items = defaultdict(list)
    for block in blocks:
        if block.lead_in and block.lead_in in present:
            items[block.lead_in].append(block)
    units: list[_Group] = []
    for root in (block for block in blocks if block.lead_in not in present):
        first, *rest = _cut(root, items)
        if root.tied and units and _are_alike(units[-1][0].block, root):
            held = _size(units[-1])
            if held + _size(first) <= (_MAX_WORDS if held < _SHORT_WORDS else _TARGET_WORDS):
                first = units.pop() + first
        units += [first, *rest]
    return units


def _are_alike(one: Block, other: Block) -> bool:
    return one.informative == other.informative and bool(
        other.cell or one.headings == other.headings
    )


def _without_long_examples(blocks: list[Block]) -> Iterator[Block]:
    """Drop long code listings in examples, with a label such as "Example:" above them."""
    dropped = [b.kind == "code" and b.informative and b.words > _EXAMPLE_CODE_WORDS for b in blocks]
    for block, own, below in zip(blocks, dropped, [*dropped[1:], False], strict=False):
        if not own and not (below and block.words < 3):
            yield block


def _belong_together(earlier: _Group, later: _Group) -> bool:
    """Return whether `later` should be added to the passage `earlier`."""
    first, last, block = earlier[0].block, earlier[-1].block, later[0].block
    total = _size(earlier) + _size(later)
    if total > _MAX_WORDS or block.informative != first.informative:
        return False
    if block.cell is not last.cell or block.headings != first.headings:
        return False
    if makes_exception(block.text) or _is_subject_to(earlier[0].text, block.text):
        return True
    if block.section not in (first.section, last.section):
        return False
    ends_list = last.text.endswith(";") and not marker_of(block.text)
    if last.text.endswith((":", ",")) or ends_list or block.kind == "code":
        return total <= _UNCUT_WORDS
    if block.text[0].islower() and (
        last.kind == "code" or (last.ends_bare and earlier[-1].words < 8 and not last.tied)
    ):
        return total <= _UNCUT_WORDS  # a sentence that continues after a formula
    if pattern("carrying_on").match(block.text):
        return total <= _TARGET_WORDS
    return (_is_too_short(earlier) or _is_too_short(later)) and total <= _TARGET_WORDS // 2


def _is_subject_to(rule: str, later: str) -> bool:
    """Return whether the rule says "subject to subsection (2)" and the later text is (2)."""
    marker = marker_of(later)
    if not marker or not (proviso := pattern("subject_to").search(rule)):
        return False
    return marker.label in re.findall(r"\w+(?:\.\w+)*", rule[proviso.end() :][:30])


def _is_too_short(pieces: _Group) -> bool:
    """Return whether the text is too short to be found alone. Rules and definitions need less."""
    whole = any(p.block.tied or pattern("modals").search(p.text) for p in pieces)
    return _size(pieces) < (6 if whole else _SHORT_WORDS)


# Cutting long paragraphs and lists.


def _cut(block: Block, items: _Items, above: _Group | None = None, depth: int = 0) -> list[_Group]:
    """Return a block with its list as one group, or as several that each repeat the lead-in.

    `above` has the lead-ins of the enclosing lists.
    """
    above, whole = above or [], _with_items(block, items)
    terse = len(whole) > 1 and _size(whole) / len(whole) < 12
    # A list of conditions is misleading unless it is complete.
    conditions = len(whole) > 1 and pattern("conditions").search(block.text[-40:])
    if _size(above) + _size(whole) <= (_MAX_WORDS if terse or conditions else _UNCUT_WORDS):
        return [above + whole]
    groups = [[*above, piece] for piece in _cut_paragraph(block, _MAX_WORDS - _size(above))]
    children = items.get(block, [])
    if not children:
        return groups
    lead = _as_repeated([*above, _last_sentence(block)])
    tail = _tail(children, items)
    room = _TARGET_WORDS + _size(lead) // 2
    for at, child in enumerate(children[: len(children) - len(tail)]):
        pieces = _with_items(child, items)
        limit = _UNCUT_WORDS if at == 0 else room
        if groups[-1] and _size(groups[-1]) + _size(pieces) <= limit:
            groups[-1] += pieces
        elif depth < 30:
            groups += _cut(child, items, lead, depth + 1)
            if _size(lead) + _size(pieces) > room:
                groups.append([])
        else:
            groups += [
                [part] for piece in pieces for part in _cut_paragraph(piece.block, _MAX_WORDS)
            ]
    groups = [pieces for pieces in groups if pieces]
    ended = [g + tail if _size(g + tail) <= _MAX_WORDS else g for g in groups]
    return ended if not tail or tail[0] in ended[-1] else [*ended, lead + tail]


def _with_items(block: Block, items: _Items) -> _Group:
    """Return the block and all the items below it, in order."""
    pieces, waiting = [], [block]
    while waiting:
        block = waiting.pop()
        pieces.append(_Piece(block, 0, len(block.text)))
        waiting += reversed(items.get(block, ()))
    return pieces


def _tail(children: list[Block], items: _Items) -> _Group:
    """Return the end of a sentence that its list interrupts ("... shall be tested"), if any."""
    last = children[-1]
    is_tail = last.kind == "text" and last.text[:1].islower() and not marker_of(last.text)
    short = last.words <= _LEAD_IN_WORDS and last not in items and len(children) > 1
    return [_Piece(last, 0, len(last.text))] if is_tail and short else []


def _last_sentence(block: Block) -> _Piece:
    """Return the part of a lead-in to repeat: all of it, or its last sentence if it is long."""
    start = 0
    if block.words > _LEAD_IN_WORDS:
        start = max((match.end() for match in _SENTENCE_END.finditer(block.text)), default=0)
        spaces = [match.end() for match in re.finditer(r"\s", block.text)]
        start = max(start, spaces[-120] if len(spaces) >= 120 else 0)
    return _Piece(block, start, len(block.text))


def _as_repeated(lead: _Group) -> _Group:
    """Mark lead-ins as repeated, and drop the outermost if they exceed half a passage."""
    while _size(lead) > _MAX_WORDS // 2:
        lead = lead[1:]
    return [_Piece(piece.block, piece.start, piece.end, repeated=True) for piece in lead]


def _cut_paragraph(block: Block, most: int) -> Iterator[_Piece]:
    """Cut a long paragraph between sentences, but not directly before an exception."""
    text, total = block.text, block.words
    if total <= min(most, _UNCUT_WORDS):
        yield _Piece(block, 0, len(text))
        return
    aim = total / -(-total // _TARGET_WORDS)
    start = count = 0
    for begin, end in _sentences(text, most):
        length = len(text[begin:end].split())
        full = count + length / 2 > aim and not makes_exception(text[begin:end])
        if count and (full or count + length > most):
            yield _Piece(block, start, begin - 1)
            start, count = begin, 0
        count += length
    yield _Piece(block, start, len(text))


def _sentences(text: str, most: int) -> Iterator[tuple[int, int]]:
    """Yield each sentence's offsets. One over `most` words is cut, if possible at semicolons."""
    starts = [0, *(match.end() for match in _SENTENCE_END.finditer(text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        count, too_long = 0, len(text[start:end].split()) > most
        for word in re.compile(r"\S+\s").finditer(text, start, end - 1) if too_long else ():
            count += 1
            if count >= most // 2 or (count > _SHORT_WORDS and word[0][-2] == ";"):
                yield start, word.end()
                start, count = word.end(), 0
        yield start, end


# The text and spans of a passage.


def _passage(pieces: _Group, name: str, places: dict[Block, int], ocr: Set[int]) -> Passage:
    """Join the pieces, with one span for each block and page. `places` has each block's index."""
    pieces = [_without_bare_number(pieces[0]), *pieces[1:]]
    text, spans = "", []
    before: _Piece | None = None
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
        offset = piece.start  # in the block
        for page, stretch in _by_page(piece):
            start = len(text) + stretch.startswith(" ")
            text += stretch
            offset = block.text.index(text[start:], offset)
            lines = _lines(block, offset, offset := offset + len(text) - start)
            is_ocr = page in ocr or any(line.box.page in ocr for line in lines)
            place = block.section, page, block.informative
            spans.append(Span(start, len(text), *place, gap, piece.repeated, is_ocr, lines))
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
    is_ocr = any(span.ocr for span in spans)
    return Passage(text, name, section, page, own[0].headings, informative, (*spans,), ocr=is_ocr)


def _lines(block: Block, start: int, end: int) -> tuple[PrintedLine, ...]:
    """Return the printed lines of a slice of a block, with offsets in that slice."""
    first = bisect_right(block.lines, start, key=lambda line: line.end)
    last = bisect_left(block.lines, end, key=lambda line: line.start)
    return tuple(
        PrintedLine(max(line.start, start) - start, min(line.end, end) - start, line.box)
        for line in block.lines[first:last]
    )


def _without_bare_number(piece: _Piece) -> _Piece:
    """Remove the 67 of "67 No person shall", which would read as part of the sentence."""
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


def _by_page(piece: _Piece) -> Iterator[tuple[int | None, str]]:
    """Yield the page number and text of each part of the piece."""
    part = piece.block.part(piece.start, piece.end)
    for turns, stretch in enumerate(part.text.split(PAGE_TURN)):
        # After a word that was joined across the page break, punctuation gets no space.
        space = " " if turns and not re.match(r"[.,;:)]", stretch) else ""
        if stretch := stretch.strip():
            yield part.page and part.page + turns, space + stretch
