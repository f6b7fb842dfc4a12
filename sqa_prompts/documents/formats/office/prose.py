"""What the readers share in making blocks: a paragraph's runs, its style's name, and its notes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from rcd_io.runs import Run
from sqa_prompts.documents.cues import has_modal, makes_exception, marker_of, pattern
from sqa_prompts.documents.document import Block
from sqa_prompts.documents.formats.tables import table_blocks
from sqa_prompts.forces import read_forces

BLANK = "_____"  # a field that nobody has filled in
LEFT_OUT_STYLE = re.compile(r"(?:toc|contents) ?(?:\d|heading)|table of figures|index \d")
_CODE_STYLE = re.compile(r"\b(?:code|source ?code|preformatted|listing|verbatim)\b")

# Tables that are typed with tabs.
_MIN_ROWS = 3
_CELL_WORDS = 12


def has_words(text: str) -> bool:
    """Return whether text is more than blanks, and the punctuation left around struck words."""
    return bool(re.search(r"[^\s_.,;:]", text))


def is_bold(runs: Iterable[Run]) -> bool:
    return all(run.bold for run in runs if any(map(str.isalpha, run.text)))


def apply_style(block: Block, name: str) -> None:
    """Set what the name of a paragraph's style, in lower case, says about it."""
    if _CODE_STYLE.search(name):
        block.kind = "code"
    elif name.endswith("term"):
        block.prominent = False
    elif pattern("notes").match(name):
        block.informative = True


def as_note(blocks: list[Block]) -> Iterator[Block]:
    """Mark the blocks of a footnote or endnote. An exception binds, and stays with its rule."""
    text = " ".join(block.text for block in blocks)
    binds = bool(
        makes_exception(text)
        or pattern("setting_aside").search(text)
        or "exemption" in read_forces(text[:2000])
    )
    for block in blocks:
        yield replace(block, informative=not binds, tied=binds, footnote=True, prominent=False)


def running_rules(blocks: Iterable[Block]) -> list[Block]:
    """Return each rule among the blocks of a document's headers and footers, once."""
    fields = (text.strip() for block in blocks for text in block.text.split("\t"))
    return [Block(text) for text in dict.fromkeys(filter(pattern("binding").search, fields))]


def arranged(own: list[Block], notes: Iterable[Block], boxes: Iterable[Block]) -> list[Block]:
    """Order a paragraph, its notes and its text boxes. No box parts a lead-in from its list."""
    notes, boxes = list(notes), list(boxes)
    leads_in = bool(own) and own[0].text.endswith(":")
    is_its_list = bool(boxes) and (
        boxes[0].kind == "row" or not boxes[0].ends_sentence or marker_of(boxes[0].text)
    )
    return [*boxes, *own, *notes] if leads_in and not is_its_list else [*own, *notes, *boxes]


def tidy(blocks: list[Block]) -> list[Block]:
    """Join the lines of each code listing, and read tables that are typed with tabs."""
    joined: list[Block] = []
    for is_code, alike in groupby(blocks, key=lambda block: block.kind == "code"):
        run = list(alike)
        joined += [replace(run[0], text="\n".join(b.text for b in run))] if is_code else run
    return list(_with_tabbed_tables(joined))


def _with_tabbed_tables(blocks: list[Block]) -> Iterator[Block]:
    """Read consecutive paragraphs with the same number of tab-separated cells as a table."""
    before = None
    for columns, grouped in groupby(blocks, key=lambda block: len(_cells(block))):
        run = list(grouped)
        if columns < 2 or len(run) < _MIN_ROWS:
            yield from run
        else:
            rows = [[[replace(block, text=text)] for text in _cells(block)] for block in run]
            yield from table_blocks(rows, before)
        before = run[-1]


def _cells(block: Block) -> list[str]:
    """Split a paragraph at its tabs. Return no cells for a rule, or for a number and its text."""
    if block.kind != "text" or block.numbered or block.cell or "\t" not in block.text:
        return []
    cells = [cell.strip() for cell in re.split(r"\t+", block.text) if cell.strip()]
    marker = marker_of(f"{cells[0]} ")
    is_numbered = marker is not None and marker.end >= len(cells[0])
    is_long = any(len(cell.split()) > _CELL_WORDS for cell in cells)
    return [] if is_numbered or is_long or has_modal(block.text) else cells
