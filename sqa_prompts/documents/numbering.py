"""Each block's clause number, headings and lead-in."""

import re
from collections import defaultdict
from dataclasses import replace

from sqa_prompts.documents.block import Block, one_line
from sqa_prompts.documents.citation import cite
from sqa_prompts.documents.heading_path import HeadingPath
from sqa_prompts.documents.headings import states_force
from sqa_prompts.documents.levels import Level, as_lead_in, place_item
from sqa_prompts.documents.markers import Marker, follows, marker_of
from sqa_prompts.documents.sequence import true_markers

_LOOK_AHEAD = 60  # blocks


def number(blocks: list[Block], language: str) -> None:
    markers = true_markers(blocks)
    # Within one section of a federal code, a paragraph is cited without the section's number.
    clauses = [at for at, m in enumerate(markers) if m and m.kind in ("clause", "dotted")]
    if clauses == [0] and re.match(r"§ ?\d+\.\d", blocks[0].text) and any(markers[1:]):
        markers[0] = None
    outline, in_cell, cell = _Outline(language), _Outline(language), None
    divisions = []
    for at, (block, marker) in enumerate(zip(blocks, markers, strict=True)):
        ahead = list(filter(None, markers[at + 1 : at + _LOOK_AHEAD]))
        if block.cell:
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
    _tell_apart(blocks, divisions)


def _division(path: list[Marker]) -> str:
    """The chapters over a clause, or else the article over a section."""
    outer = [m for m in path if m.kind == "clause"][:-1]
    return " ".join(m.label for m in [m for m in path if m.kind == "division"] or outer)


def _tell_apart(blocks: list[Block], divisions: list[str]) -> None:
    """Where every chapter numbers its rules from 1, a citation names the chapter."""
    placed = [(b, d) for b, d in zip(blocks, divisions, strict=True) if d and b.section]
    placed = [(b, d) for b, d in placed if b.kind == "text" and not d.endswith(str(b.section))]
    uses = defaultdict(set)
    for block, division in placed:
        uses[block.section].add(division)
    if sum(len(places) > 1 for places in uses.values()) > len(uses) / 4:
        for block, division in placed:
            block.section = f"{division}, {block.section}"


class _Outline:
    def __init__(self, language: str) -> None:
        self.language = language
        self.headings = HeadingPath()
        self.paragraphs: list[tuple[Marker, Block]] = []  # numbered ones: 4, then 4.2
        self.levels: list[Level] = []
        self.before: Block | None = None  # the latest block that could lead a list in
        self.interrupted: tuple[list[tuple[Marker, Block]], list[Level]] = ([], [])

    @property
    def path(self) -> list[Marker]:
        return self.headings.markers + [marker for marker, _ in self.paragraphs]

    @property
    def has_clause(self) -> bool:
        return any(
            m.kind == "dotted" and m.title(b.text)[:2].istitle() for m, b in self.paragraphs[:1]
        )

    def add(self, block: Block, marker: Marker | None, ahead: list[Marker]) -> None:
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
        block.section = cite(self.path, self.levels, self.language)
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
        place_item(self.levels, block, marker, self.before, ahead)

    def _is_first_clause(self, block: Block, marker: Marker, ahead: list[Marker]) -> bool:
        """After "The parties agree as follows:" come clauses, and no list."""
        if self.path or (marker.label, marker.brackets) != ("1", ".") or not self.before:
            return False
        if marker_of(self.before.text) or not marker.title(block.text)[:1].isupper():
            return False
        has_parts = bool(ahead) and ahead[0].brackets != "."
        is_full = block.words >= 8 and (block.ends_sentence or block.text.endswith(":"))
        return (has_parts or is_full) and not states_force(self.before.text.rpartition(". ")[2])

    def _is_next_clause(self, marker: Marker) -> bool:
        """After 2.4, a "3." is the next clause, unless it goes on with a list."""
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
            marker = self._in_full(marker)
        above = [(m, b) for m, b in self.paragraphs if marker.is_under(m)]
        if siblings := self.paragraphs[len(above) :]:
            sibling = siblings[0][1]
            listed = not sibling.ends_sentence or marker.title(block.text)[:1].islower()
            block.lead_in = sibling.lead_in if above or listed else None
        elif above:
            block.lead_in = as_lead_in(above[-1][1], block, marker)
        elif self.before and self.before.text.endswith(":"):
            block.lead_in = as_lead_in(self.before, block, marker)
        self.headings.leave_before(marker)
        self.paragraphs, self.levels = [*above, (marker, block)], []

    def _in_full(self, marker: Marker) -> Marker:
        """Under 4.2, the ".1" of a maritime code is 4.2.1."""
        above = [m for m, b in self.paragraphs if not b.text.startswith(".")]
        above = above or [m for m in self.headings.markers if m.kind in ("dotted", "bare")]
        label = (above[-1].label if above else "") + marker.label
        return replace(marker, kind="dotted", label=label.lstrip("."))

    def _plain(self, block: Block, upcoming: Marker | None) -> None:
        """Text after a list belongs to the list's lead-in, unless the list goes on."""
        closed = None
        while self.levels and block.kind == "text" and not self.levels[-1].holds(block, upcoming):
            closed = self.levels.pop()
        if closed and not closed.block.ends_sentence and block.text[:1].islower():
            block.lead_in = closed.lead_in  # the end of a sentence that the list interrupts
        elif self.levels and self.levels[-1].lead_in and not (block.informative or block.lead_in):
            block.lead_in = self.levels[-1].block
