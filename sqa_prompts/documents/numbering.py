"""Give each block its clause number, its headings and its lead-in.

`number_blocks` first decides which markers are real clause numbers. It then passes the blocks
through an `_Outline`, which tracks the open headings, numbered paragraphs and list levels.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from sqa_prompts.documents.cues import (
    Marker,
    follows,
    marker_of,
    pattern,
    starts_with_quantity,
    states_force,
    words,
)
from sqa_prompts.documents.document import GUESSED, Block, one_line
from sqa_prompts.documents.headings import HeadingPath

_LOOK_AHEAD = 60  # blocks
_LIST_DEPTH = 12  # deeper items are placed at this depth

_Number = tuple[str, ...]


def number_blocks(blocks: list[Block], language: str) -> None:
    """Set `section`, `headings` and `lead_in` on every block."""
    markers = _true_markers(blocks)
    # If the file is one section of a US federal code, paragraphs are cited without its number.
    clauses = [at for at, m in enumerate(markers) if m and m.kind in ("clause", "dotted")]
    if clauses == [0] and re.match(r"§ ?\d+\.\d", blocks[0].text) and any(markers[1:]):
        markers[0] = None
    outline, in_cell, cell = _Outline(language), _Outline(language), None
    divisions = []
    for at, (block, marker) in enumerate(zip(blocks, markers, strict=True)):
        ahead = list(filter(None, markers[at + 1 : at + _LOOK_AHEAD]))
        if block.cell:  # each table cell has an outline of its own
            if block.cell is not cell:
                in_cell, cell = _Outline(language), block.cell
            in_cell.add(block, marker, ahead)
            own = block.section if in_cell.has_clause else None
            outline.label(block)
            block.section = block.cell.section or own or block.section
            block.headings += block.cell.headings
        elif block.footnote:
            outline.label(block)
        else:
            outline.add(block, marker, ahead)
        divisions.append(_division(outline.path))
    _add_divisions(blocks, divisions)


def _division(path: list[Marker]) -> str:
    """Return the chapters above a clause, or else the article above a section."""
    outer = [m for m in path if m.kind == "clause"][:-1]
    return " ".join(m.label for m in [m for m in path if m.kind == "division"] or outer)


def _add_divisions(blocks: list[Block], divisions: list[str]) -> None:
    """Add the chapter to clause numbers if each chapter numbers its rules from 1."""
    placed = [(b, d) for b, d in zip(blocks, divisions, strict=True) if d and b.section]
    placed = [(b, d) for b, d in placed if b.kind == "text" and not d.endswith(str(b.section))]
    uses = defaultdict(set)
    for block, division in placed:
        uses[block.section].add(division)
    if sum(len(places) > 1 for places in uses.values()) > len(uses) / 4:
        for block, division in placed:
            block.section = f"{division}, {block.section}"


class _Outline:
    """The open headings, numbered paragraphs and list levels at the block being read."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.headings = HeadingPath()
        self.paragraphs: list[tuple[Marker, Block]] = []  # numbered ones: 4, then 4.2
        self.levels: list[_Level] = []
        self.before: Block | None = None  # the latest block that could be a lead-in
        # The paragraphs and levels that were open before the latest unnumbered heading.
        self.interrupted: tuple[list[tuple[Marker, Block]], list[_Level]] = ([], [])

    @property
    def path(self) -> list[Marker]:
        return self.headings.markers + [marker for marker, _ in self.paragraphs]

    @property
    def has_clause(self) -> bool:
        """Whether the outermost paragraph starts with a dotted number and a capitalised word."""
        return any(
            m.kind == "dotted" and m.title(b.text)[:2].istitle() for m, b in self.paragraphs[:1]
        )

    def add(self, block: Block, marker: Marker | None, ahead: list[Marker]) -> None:
        """Update the outline with the next block, and label it. `ahead` has the next markers."""
        if marker and marker.brackets != "()" and marker.parts[0] == "1" and not block.indent:
            self.headings.leave_front_matter()
        if block.kind == "heading":
            self._heading(block, marker)
        elif not marker:
            self._plain(block, ahead[0] if ahead else None)
        elif marker.kind in ("item", "bullet") and not self._is_next_clause(marker):
            self._item(block, marker, ahead)
        else:
            self._paragraph(block, marker)
        self.label(block)
        in_note = self.before is not None and self.before.informative
        aside = block.informative and not in_note and block.ends_sentence
        if block.kind not in ("code", "row") and not aside:
            self.before = block

    def label(self, block: Block) -> None:
        """Set the block's section and headings from the current state."""
        block.section = _cite(self.path, self.levels, self.language)
        above = [b for _, b in self.paragraphs] + [level.block for level in self.levels]
        captions = [b.text.rstrip(".—– ") for b in above if b.kind == "caption" and b.words > 1]
        block.headings = (*self.headings.titles, *map(one_line, captions))

    def _heading(self, block: Block, marker: Marker | None) -> None:
        self.headings.enter(block, marker)
        if marker or self.paragraphs or self.levels:
            self.interrupted = ([], []) if marker else (self.paragraphs, self.levels)
        self.paragraphs, self.levels = [], []

    def _item(self, block: Block, marker: Marker, ahead: list[Marker]) -> None:
        # A side heading between (1) and (2) does not end their clause.
        paragraphs, levels = self.interrupted
        if not (self.levels or self.paragraphs) and any(v.continued_by(marker) for v in levels):
            self.paragraphs, self.levels = paragraphs, levels
        if self._is_first_clause(block, marker, ahead):
            self.levels, self.before = [], None
        _place_item(self.levels, block, marker, self.before, ahead)

    def _is_first_clause(self, block: Block, marker: Marker, ahead: list[Marker]) -> bool:
        """Return whether a "1." starts the clauses, as after "The parties agree as follows:"."""
        if self.path or (marker.label, marker.brackets) != ("1", ".") or not self.before:
            return False
        if marker_of(self.before.text) or not marker.title(block.text)[:1].isupper():
            return False
        has_parts = bool(ahead) and ahead[0].brackets != "."
        is_full = block.words >= 8 and (block.ends_sentence or block.text.endswith(":"))
        return (has_parts or is_full) and not states_force(self.before.text.rpartition(". ")[2])

    def _is_next_clause(self, marker: Marker) -> bool:
        """Return whether an item is the next clause: "3." after 2.4, unless it continues a list."""
        if marker.brackets != "." or marker.label == "1" or not (path := self.path):
            return False
        listed = any(level.continued_by(marker) for level in self.levels)
        numbered = path[-1].kind in ("bare", "dotted")
        return numbered and not listed and follows(marker.parts, path[-1].parts)

    def _paragraph(self, block: Block, marker: Marker) -> None:
        if marker.kind == "item":
            marker = replace(marker, kind="bare")
        outermost = next((level for level in self.levels if level.style), None)
        if outermost and not self.paragraphs and outermost.marker.brackets == ".":
            self.paragraphs = [(replace(outermost.marker, kind="bare"), outermost.block)]
        if marker.label.startswith("."):
            marker = self._expand(marker)
        above = [(m, b) for m, b in self.paragraphs if marker.is_under(m)]
        if siblings := self.paragraphs[len(above) :]:
            sibling = siblings[0][1]
            listed = not sibling.ends_sentence or marker.title(block.text)[:1].islower()
            block.lead_in = sibling.lead_in if above or listed else None
        elif above:
            block.lead_in = _as_lead_in(above[-1][1], block, marker)
        elif self.before and self.before.text.endswith(":"):
            block.lead_in = _as_lead_in(self.before, block, marker)
        self.headings.leave_before(marker)
        self.paragraphs, self.levels = [*above, (marker, block)], []

    def _expand(self, marker: Marker) -> Marker:
        """Expand a relative number, as maritime codes use: under 4.2, ".1" is 4.2.1."""
        above = [m for m, b in self.paragraphs if not b.text.startswith(".")]
        above = above or [m for m in self.headings.markers if m.kind in ("dotted", "bare")]
        label = (above[-1].label if above else "") + marker.label
        return replace(marker, kind="dotted", label=label.lstrip("."))

    def _plain(self, block: Block, upcoming: Marker | None) -> None:
        """Close the lists that an unnumbered block ends. It then belongs to their lead-in."""
        closed = None
        while (
            self.levels and block.kind == "text" and not self.levels[-1].contains(block, upcoming)
        ):
            closed = self.levels.pop()
        if closed and not closed.block.ends_sentence and block.text[:1].islower():
            block.lead_in = closed.lead_in  # the end of a sentence that the list interrupts
        elif self.levels and self.levels[-1].lead_in and not (block.informative or block.lead_in):
            block.lead_in = self.levels[-1].block


# List levels below a clause, such as (c)(5)(ii)(D).


@dataclass
class _Level:
    """One open level of a list."""

    marker: Marker
    style: str  # its first marker: "1", "a", "i", "A"; empty for bullets
    place: int  # the position of the latest item, from 1
    block: Block  # the latest item
    lead_in: Block | None  # the unfinished sentence that its items complete

    def contains(self, block: Block, upcoming: Marker | None) -> bool:
        """Return whether a block with no marker is still part of the latest item."""
        if self.continued_by(upcoming) or block.indent > self.block.indent:
            return True
        if self.style:
            return not self.lead_in
        between_bullets = upcoming is not None and upcoming.kind == "bullet"
        return between_bullets and block.informative and block.ends_sentence

    def continued_by(self, marker: Marker | None) -> bool:
        """Return whether the marker is the next item of this level."""
        if not marker or marker.kind != "item" or marker.brackets != self.marker.brackets:
            return False
        # The inserted items (2a) and (b.1) have the same position as (2) and (b).
        inserted = re.search(r"\d[a-zA-Z]|\.", marker.label)
        return (self.style, self.place + (not inserted)) in marker.readings()


def _place_item(
    levels: list[_Level],
    block: Block,
    marker: Marker,
    before: Block | None,
    ahead: Sequence[Marker],
) -> None:
    """Add an item to one of the open `levels`, or open a new level. Set the item's lead-in."""
    if marker.kind == "bullet":
        depth, style, place = _bullet_depth(levels, block), "", 0
    else:
        depth, style, place = _item_depth(levels, block, marker, ahead)
    depth = min(depth, _LIST_DEPTH - 1)
    same_list = depth < len(levels) and levels[depth].style == style
    if same_list and (place != 1 or levels[depth].continued_by(marker)):
        lead_in = levels[depth].lead_in
    else:
        above = levels[depth - 1].block if depth else None
        is_sibling = any(level.block is before for level in levels[depth:])
        lead_in = _as_lead_in(above if is_sibling else before, block, marker)
    levels[depth:] = [_Level(marker, style, place, block, lead_in)]
    block.lead_in = lead_in
    if lead_in:
        block.kind = "text"  # a caption inside a list is an item of that list


def _as_lead_in(before: Block | None, block: Block, marker: Marker) -> Block | None:
    """Return `before` if the item cannot be understood without it."""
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


def _bullet_depth(levels: list[_Level], block: Block) -> int:
    """Return the depth of the first open bullet level that is indented at least as far."""
    for depth, level in enumerate(levels):
        if not level.style and level.block.indent >= block.indent:
            return depth
    return len(levels)


def _item_depth(
    levels: list[_Level], block: Block, marker: Marker, ahead: Sequence[Marker]
) -> tuple[int, str, int]:
    """Return the depth, style and position of a numbered item."""
    readings = dict(marker.readings())
    first = next((style for style, place in readings.items() if place == 1), None)
    continued = [depth for depth, level in enumerate(levels) if level.continued_by(marker)]
    if continued and not (first and _second_item_follows(first, marker, ahead)):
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
        # A style is reused only several levels below its first use: (a)(1)(i)(A)(1).
        nested = not alike or len(levels) - alike[-1] > 2
        if nested or block.indent > levels[alike[-1]].block.indent:
            return _bullet_depth(levels, block), first, 1
        return alike[-1], first, 1
    if alike:
        return alike[-1], levels[alike[-1]].style, readings[levels[alike[-1]].style]
    return len(levels), *min(readings.items(), key=lambda reading: reading[1])


def _second_item_follows(style: str, marker: Marker, ahead: Sequence[Marker]) -> bool:
    """Return whether item 2 of `style` comes next: (i) is a numeral if (ii) precedes (i) or (j)."""
    for other in ahead:
        if other.kind == "item" and other.brackets == marker.brackets:
            if (style, 2) in other.readings():
                return True
            if other.label in (marker.label, chr(ord(marker.label[0]) + 1)):
                return False
    return False


# Clause numbers as they are cited.


def _cite(path: Sequence[Marker], levels: Sequence[_Level], language: str) -> str | None:
    """Return the clause number in the language's citation style, such as "§ 22 Abs. 2 Nr. 3".

    `path` has the markers of the open headings and paragraphs, outermost first.
    """
    forms = words()["citing"].get(language, words()["citing"]["en"])
    clause = next((m for m in reversed(path) if m.kind not in ("annex", "division")), None)
    items = _cited_items(clause, levels)
    text = clause.label if clause else ""
    is_number = clause is not None and clause.kind != "clause"
    if not clause and items and items[0].marker.brackets == ".":
        text, is_number = items.pop(0).marker.label, True
    for level in items:
        style = "(1)" if level.style == "1" and level.marker.brackets == "()" else level.style
        text += forms.get(style, "({})").format(level.marker.label)
    text = text.strip()
    # These need no prefix: A.2 includes its annex, and a requirement's code is unique.
    if clause and (clause.kind == "code" or (clause.kind == "dotted" and text[0].isalpha())):
        return text
    for part in _parts_above(path, text, is_number):
        form = forms["within"] if is_number else "{part} {number}"
        text, is_number = form.format(part=part, number=text).strip(), False
    return text or (path[-1].label if path else None)


def _cited_items(clause: Marker | None, levels: Sequence[_Level]) -> list[_Level]:
    """Return the list levels that appear in the citation."""
    # Inside a clause, the items below a bullet cannot be cited.
    items = list((takewhile if clause else filter)(lambda level: level.style, levels))
    steps = items and items[0].style == "1" and items[0].lead_in
    if clause and clause.kind == "dotted" and (steps or len(clause.parts) > 2):
        return []  # a standard's clause may have several lists, so only the clause is cited
    return items


def _parts_above(path: Sequence[Marker], text: str, is_number: bool) -> list[str]:
    """Return the clause and annex that the number must be prefixed with.

    Paragraph 2.1 of Regulation 19 needs its prefix, but paragraph 5.1 of Article 5 does not.
    """
    named = [m.label for m in path if m.kind == "clause"][-1:] if is_number else []
    unsaid = [label for label in named if not text.startswith(label.split()[-1] + ".")]
    return unsaid + [marker.label for marker in path if marker.kind == "annex"][-1:]


# Which markers are clause numbers, judged by the numbers around them.


def _true_markers(blocks: list[Block]) -> list[Marker | None]:
    """Return each block's marker, or None for "2.5 mm is the least" and "Article 5 applies"."""
    markers = [
        None if b.kind in ("code", "row") or b.footnote else marker_of(b.text) for b in blocks
    ]
    numbers = [at for at, m in enumerate(markers) if m and _is_number(m, blocks[at])]
    later = {at: markers[after] for at, after in pairwise(numbers)}
    last: _Number = ()
    heading: Marker | None = None
    for at, (block, marker) in enumerate(zip(blocks, markers, strict=True)):
        if marker and _is_number(marker, block):
            under_heading = at > 0 and blocks[at - 1].kind == "heading"
            fits = _fits_sequence(block, marker, last, later.get(at), under_heading)
            if not fits or _goes_back(block, marker, heading):
                markers[at] = None
            elif not marker.label.startswith("."):
                last = marker.parts
        elif marker and block.kind == "text" and _is_reference(block, marker, blocks[at - 1 : at]):
            markers[at] = None
        if block.kind == "heading":
            heading = markers[at]
    _unmark_early_annexes(blocks, markers)
    return _rank_articles(markers)


def _is_number(marker: Marker, block: Block) -> bool:
    if marker.kind == "item":
        return marker.brackets == "." and marker.label.isdigit() and block.kind == "heading"
    return marker.kind in ("dotted", "bare")


def _fits_sequence(
    block: Block, marker: Marker, last: _Number, later: Marker | None, first: bool
) -> bool:
    """Return whether a number fits between the `last` clause number and the `later` marker.

    `first` says that the block is directly below a heading.
    """
    styled = block.kind != "text" and (marker.kind != "bare" or block.level < GUESSED)
    if block.numbered or styled or marker.label.startswith("."):
        return True
    if starts_with_quantity(block.text) and not (
        later and later.label != marker.label and follows(later.parts, marker.parts)
    ):
        return False
    if later and later.label == marker.label and marker.title(block.text)[:1].islower():
        return False  # the clause with this number is still to come
    capital = not marker.title(block.text)[:1].islower()
    in_order = bool(last) and follows(marker.parts, last)
    goes_on = later is not None and follows(later.parts, marker.parts)
    if marker.kind == "dotted":
        return in_order or capital or goes_on
    if block.informative or not capital:
        return False
    if block.kind == "heading":
        return in_order or goes_on or marker.label == "1"
    # A 1 between 4 and 5 is a footnote. A 1 that is followed by 2 starts a new series.
    resumed = bool(last) and later is not None and follows(later.parts, last) and not first
    starts = not last or marker.label in ("1", "2")
    return in_order or (starts and goes_on and not resumed)


def _goes_back(block: Block, marker: Marker, heading: Marker | None) -> bool:
    """Return whether the number is below its heading's: under 4.2, 1.5 is a version or quantity."""
    if block.numbered or block.kind != "text" or not heading or heading.kind != "dotted":
        return False
    pairs = zip(marker.parts, heading.parts, strict=False)
    own, above = next(((a, b) for a, b in pairs if a != b), ("", ""))
    return own.isdecimal() and above.isdecimal() and int(own) < int(above)


def _is_reference(block: Block, marker: Marker, before: list[Block]) -> bool:
    """Return whether a marker such as "Article 5" is a cross-reference."""
    if marker.kind == "code":
        return not pattern("modals").search(block.text)  # an entry in a list of standards
    if marker.kind != "clause":
        return marker.kind in ("annex", "division")
    rest = block.text[marker.end :]
    opens = rest[:1].isspace() and rest.lstrip(" :-–—")[:1].isupper()
    cut = any(b.kind == "text" and b.ends_bare and b.words > 8 for b in before)
    return not block.numbered and (cut or not opens)


def _unmark_early_annexes(blocks: list[Block], markers: list[Marker | None]) -> None:
    """Ignore an annex heading before the first clause if the same annex appears again later."""
    last = {m.label: at for at, m in enumerate(markers) if m and blocks[at].kind == "heading"}
    for at, marker in enumerate(markers[:-1]):
        if marker and marker.kind == "annex":
            if blocks[at + 1].kind == "heading" and last.get(marker.label, at) > at:
                markers[at] = None
        elif marker and blocks[at].kind == "heading":
            return


def _rank_articles(markers: list[Marker | None]) -> list[Marker | None]:
    """Rank articles above sections if the document nests them so.

    In a treaty, sections contain articles. In bylaws, articles contain sections.
    """
    named = [(at, m) for at, m in enumerate(markers) if m and m.kind == "clause"]
    steps = Counter(
        (a.rank > b.rank, a.rank, b.rank)
        for (at, a), (after, b) in pairwise(named)
        if after == at + 1 and a.rank != b.rank
    )
    if not steps or not (usual := steps.most_common(1)[0][0])[0]:
        return markers
    _, outer, inner = usual
    return [
        replace(m, rank=inner - 0.5) if m and m.kind == "clause" and m.rank == outer else m
        for m in markers
    ]
