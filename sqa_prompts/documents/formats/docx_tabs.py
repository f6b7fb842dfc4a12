"""Tables that are typed with tabs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from sqa_prompts.documents.block import Block
from sqa_prompts.documents.formats.tables import table_blocks
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.noise import has_modal

_LEAST_ROWS = 3
_CELL_WORDS = 12


def with_tabbed_tables(blocks: list[Block]) -> Iterator[Block]:
    before = None
    for columns, grouped in groupby(blocks, key=lambda block: len(_cells(block))):
        run = list(grouped)
        if columns < 2 or len(run) < _LEAST_ROWS:
            yield from run
        else:
            rows = [[[replace(block, text=text)] for text in _cells(block)] for block in run]
            yield from table_blocks(rows, before)
        before = run[-1]


def _cells(block: Block) -> list[str]:
    """None for a rule, or for a paragraph with a tab after its number."""
    if block.kind != "text" or block.numbered or block.cell or "\t" not in block.text:
        return []
    cells = [cell.strip() for cell in re.split(r"\t+", block.text) if cell.strip()]
    marker = marker_of(f"{cells[0]} ")
    is_numbered = marker is not None and marker.end >= len(cells[0])
    is_long = any(len(cell.split()) > _CELL_WORDS for cell in cells)
    return [] if is_numbered or is_long or has_modal(block) else cells
