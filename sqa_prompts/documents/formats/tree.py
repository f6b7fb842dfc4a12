"""Turn a tree of HTML or XML elements into blocks.

Each format gives each element a role; markup.yaml lists them.
Other readers also use the functions for list numbers.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from lxml import etree

from rcd_io.limits import refuse_above
from rcd_io.runs import Run, join
from rcd_io.text import read_packaged
from sqa_prompts.documents.cues import marker_of
from sqa_prompts.documents.document import BLOCKS, DEPTH, Block, one_line
from sqa_prompts.documents.formats.tables import Row, cell_text, table_blocks
from sqa_prompts.documents.formats.text import preformatted

Element = Any  # of lxml or of ElementTree

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_SHIFTS = {"raised": 1, "lowered": -1}
_SPAN = 100  # the most rows or columns that a cell covers
_REPEATED_WORDS = 14  # a longer cell is not repeated in each row or column that it covers
_HEADING_WORDS = 30


class Tree:
    """Collects the blocks of an element tree.

    `role` returns an element's role: skip, inline, bold, raised, lowered, break, block, heading,
    label, term, note, code, list, ordered, item, table, row or cell. An empty element may also be
    the number or the indent of the paragraph that follows. `level` returns a heading's level.
    """

    def __init__(self, role: Callable[[Element], str], level: Callable[[Element], int]) -> None:
        self.role, self.level = role, level
        self.blocks: list[Block] = []
        self._text: list[Run] = []  # of the current block
        self._label = ""  # a number or bullet to put before the next block
        # How many list items, notes and bold elements are open.
        self._depth = self._notes = self._bold = 0
        self._shift = 0  # as in `Run`
        self._plain = False  # some of the text so far is not bold
        self._tied = False
        self._indent = 0  # of the next block, in list levels
        self._counts: list[tuple[str, int]] = []  # each open list's style and last number

    def read(self, root: Element) -> list[Block]:
        self._visit(root)
        self._flush()
        return self.blocks

    def _inside(self, element: Element) -> None:
        self._add(element.text)
        for child in element:
            if isinstance(child.tag, str):
                self._visit(child)
            self._add(child.tail)

    def _add(self, text: str | None) -> None:
        if text:
            self._text.append(Run(re.sub(r"\s", " ", text), shift=self._shift))
            self._plain = self._plain or (not self._bold and any(map(str.isalpha, text)))

    def _visit(self, element: Element) -> None:
        role = self.role(element)
        if role in ("inline", "bold", "raised", "lowered"):
            outer = self._bold, self._shift
            self._bold, self._shift = self._bold + (role == "bold"), _SHIFTS.get(role, self._shift)
            self._inside(element)
            self._bold, self._shift = outer
        elif role == "break":
            self._text.append(Run("\n"))
        elif role == "number":
            self._label = f"{self._label.strip('-')} {element.get('label')}".strip()
        elif role == "indent":
            self._indent = int(element.get("level"))
        elif role != "skip":
            self._flush()
            readers: dict[str, Callable[[Element], None]] = {
                "heading": self._heading_element,
                "label": self._label_element,
                "term": self._term_element,
                "note": self._note_element,
                "code": self._code_element,
                "list": self._list_element,
                "ordered": self._ordered_element,
                "item": self._item_element,
                "table": self._table_element,
            }
            readers.get(role, self._block_element)(element)

    def _flush(self) -> None:
        """End the current block."""
        for text in re.split(r"\n ?\n", re.sub(" +", " ", join(self._text))):
            if text := text.strip():
                self._emit(Block(text, prominent=not self._plain))
        self._text, self._plain = [], False

    def _emit(self, block: Block) -> None:
        block.indent = self._depth + (0.5 if self._depth and not self._label else 0)
        block.indent, self._indent = block.indent + self._indent, 0
        block.informative = self._notes > 0
        block.tied, self._tied = self._tied, False
        if self._label:
            block.text, block.numbered = f"{self._label} {block.text}", True
            self._label = ""
        self.blocks.append(block)
        refuse_above(len(self.blocks), BLOCKS, "paragraphs")

    def _line(self, element: Element) -> str:
        return one_line(" ".join(block.text for block in self._blocks_in(element)))

    def _blocks_in(self, element: Element) -> list[Block]:
        """Return the blocks inside an element, without adding them to `self.blocks`."""
        tree = Tree(self.role, self.level)
        tree._notes, tree._depth = self._notes, self._depth
        tree._inside(element)
        tree._flush()
        return tree.blocks

    def _block_element(self, element: Element) -> None:
        self._inside(element)
        self._flush()

    def _heading_element(self, element: Element) -> None:
        if self._label == "-":
            self._label = ""
        blocks, rest = self._blocks_in(element), []
        if sum(block.words for block in blocks) > _HEADING_WORDS:  # its end tag is missing
            blocks, rest = blocks[:1], blocks[1:]
        text = one_line(" ".join(block.text for block in blocks))
        if text or self._label or element.get("closes"):
            self._emit(Block(text, "text" if self._notes else "heading", level=self.level(element)))
        self.blocks += rest

    def _label_element(self, element: Element) -> None:
        self._label = f"{self._label.strip('-')} {self._line(element)}".strip()

    def _term_element(self, element: Element) -> None:
        if text := self._line(element):
            self._emit(Block(text))
            self._tied = True

    def _note_element(self, element: Element) -> None:
        self._notes += 1
        self._block_element(element)
        self._notes -= 1

    def _code_element(self, element: Element) -> None:
        for block in preformatted(join(self._raw(element))):
            if block.kind == "code":
                self._emit(block)
            else:
                self.blocks.append(block)  # prose keeps its own indents

    def _raw(self, element: Element, shift: int = 0) -> Iterator[Run]:
        """Yield the runs of text inside an element, with their white space unchanged."""
        yield Run(element.text or "", shift=shift)
        for child in element:
            role = self.role(child) if isinstance(child.tag, str) else "skip"
            if role == "break" or (role == "block" and not (len(child) or child.text)):
                yield Run("\n")
            elif role != "skip":
                yield from self._raw(child, _SHIFTS.get(role, shift))
            yield Run(child.tail or "", shift=shift)

    def _list_element(self, element: Element, style: str = "") -> None:
        self._counts.append((style, whole_number(element.get("start"), 1) - 1))
        self._block_element(element)
        self._counts.pop()

    def _ordered_element(self, element: Element) -> None:
        self._list_element(element, element.get("type") or "1")

    def _item_element(self, element: Element) -> None:
        style, last = self._counts[-1] if self._counts else ("", 0)
        if self._label not in ("", "-"):
            self._emit(Block(""))
        self._label, before = element.get("label", "-"), len(self.blocks)
        if style:
            value = whole_number(element.get("value"), last + 1)
            self._counts[-1] = (style, value)
            shape = re.fullmatch(r"(\(?)(\w)([.)]?)", style) or ("", "", "1", "")
            self._label = f"{shape[1]}{counter_text(value, shape[2])}{shape[3] or '.'}"
        self._depth += 1
        self._block_element(element)
        # An item that is struck out has used up its number, which must not pass to the next text.
        is_struck = len(self.blocks) == before and element.get("struck")
        if self._label not in ("", "-") and not is_struck:
            self._emit(Block(""))
        self._depth -= 1
        self._label = ""

    def _table_element(self, element: Element) -> None:
        cells: list[list[Element]] = []
        self._find_rows(element, cells)
        rows = list(self._rows(cells))
        self.blocks += table_blocks(rows, self.blocks[-1] if self.blocks else None)

    def _find_rows(self, element: Element, rows: list[list[Element]]) -> None:
        """Collect the cells of each row, and read what is outside the rows, such as a caption."""
        for child in _children(element):
            role = self.role(child)
            if role == "row":
                cells = [each for each in _children(child) if self.role(each) != "skip"]
                rows.append([each for each in cells if each.tag == "cell"] or cells)
            elif role != "skip" and any(self.role(e) == "row" for e in child.iter("*")):
                self._find_rows(child, rows)
            else:
                self._visit(child)
        self._flush()

    def _rows(self, rows: list[list[Element]]) -> Iterator[Row]:
        """Yield rows in which each value is in its own column, although cells span several."""
        above: dict[int, tuple[int, list[Block]]] = {}  # by column: the last row covered, the cell
        count = 0
        for number, elements in enumerate(rows):
            cells = [self._blocks_in(element) for element in elements]
            filled = [text for cell in cells if (text := cell_text(cell))]
            has_values = len(filled) > 1 and not marker_of(f"{filled[0]} ")
            row: Row = []
            for element, cell in [*zip(elements, cells, strict=True), (None, [])]:
                while above.get(len(row), (-1,))[0] >= number:
                    row.append(_repeated(above[len(row)][1]) if filled else [])
                if element is not None:
                    down = whole_number(element.get("morerows"), 0) + 1
                    down = whole_number(element.get("rowspan"), down) or _SPAN
                    for at in range(min(whole_number(element.get("colspan"), 1) or 1, _SPAN)):
                        own = _repeated(cell) if at and has_values else [] if at else cell
                        above[len(row)] = (number + down - 1, own)
                        row.append(own)
            refuse_above(count := count + len(row), 10 * BLOCKS, "cells in a table")
            yield row


def _children(element: Element) -> Iterator[Element]:
    return (child for child in element if isinstance(child.tag, str))


def _repeated(cell: list[Block]) -> list[Block]:
    is_short = sum(block.words for block in cell) <= _REPEATED_WORDS
    return [replace(block) for block in cell if is_short]


def markup() -> dict[str, Any]:
    """Return the contents of markup.yaml."""
    return read_packaged(__file__, "markup.yaml")


@cache
def roles(table: str) -> dict[str, str]:
    """Return the role of each name in one table of markup.yaml."""
    return {name: role for role, names in markup()[table].items() for name in names}


def refuse_deep(root: Element) -> None:
    """Raise InputError if the elements are nested too deeply."""
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        refuse_above(depth, DEPTH, "levels of nesting")


def counter_text(value: int, style: str) -> str:
    """Format a list number in the style whose first number is `style`: 1, 01, a, A, i or I."""
    if style.lower() not in ("a", "i") or not 0 < value < 4000:
        return str(value).zfill(len(style))
    if style.lower() == "a":
        text = chr(ord("a") + (value - 1) % 26) * ((value - 1) // 26 + 1)
    else:
        text = ""
        for worth, letters in _ROMAN:
            count, value = divmod(value, worth)
            text += letters * count
    return text.upper() if style.isupper() else text


def whole_number(text: str | None, default: int) -> int:
    """Parse an attribute as a small non-negative integer, or return `default`."""
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 7 else default
