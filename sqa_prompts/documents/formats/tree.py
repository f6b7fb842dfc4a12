"""The blocks in a tree of elements. HTML and XML differ only in what each element is for."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from rcd_io.text import read_yaml
from sqa_prompts.documents import document as limits
from sqa_prompts.documents.document import Block, one_line
from sqa_prompts.documents.formats.tables import Row, table_blocks
from sqa_prompts.documents.formats.text import preformatted

# The numbers that a list shows, where the file holds only their style.

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


def counter_text(value: int, style: str) -> str:
    """`style` is the first number as it is shown: 1, 01, a, A, i or I."""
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
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 7 else default


# Exponents and footnote marks, kept from running into the number before them.

_RAISED = str.maketrans("0123456789+-−–()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ")
_NUMBER_END = re.compile(r"\d[.,]?\Z")


def superscript(text: str) -> str:
    """Raised text as it is written after a number. The "th" of "4th" changes no number."""
    if re.fullmatch(r"[0-9+\-−–()n]+\s*", text):
        return text.translate(_RAISED)
    return f"^{text}" if re.match(r"[\d+\-−–]|[^\W\d](?![^\W\d])", text) else text


def join_runs(runs: Iterable[tuple[str, bool]]) -> str:
    """The text of some runs, each given with whether it is raised."""
    parts = [""]
    for raised, alike in groupby((run for run in runs if run[0]), key=lambda run: run[1]):
        text = "".join(text for text, _ in alike)
        parts.append(superscript(text) if raised and _NUMBER_END.search(parts[-1][-2:]) else text)
    return "".join(parts)


# The roles of elements, from markup.yaml.


@cache
def markup() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("markup.yaml"))


@cache
def roles(table: str) -> dict[str, str]:
    return {name: role for role, names in markup()[table].items() for name in names}


Element = Any  # lxml's
# One of skip, inline, bold, raised, break, block, heading, label, term, note, code, list, ordered,
# item, table, row and cell.
Role = Callable[[Element], str]


def refuse_deep(root: Element) -> None:
    from lxml import etree

    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        limits.refuse_above(depth, limits.DEPTH, "levels of nesting")


class Tree:
    def __init__(self, role: Role, level: Callable[[Element], int]) -> None:
        self.role, self.level = role, level
        self.blocks: list[Block] = []
        self._text: list[tuple[str, bool]] = []  # and whether it is raised
        self._label = ""  # waits for the text that it numbers
        self._depth = 0
        self._notes = 0
        self._bold = 0
        self._raised = 0
        self._plain = False  # some of the text so far is not bold
        self._tied = False
        self._counts: list[tuple[str, int]] = []  # of the open lists: style, last number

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
            self._text.append((re.sub(r"\s", " ", text), self._raised > 0))
            self._plain = self._plain or (not self._bold and any(map(str.isalpha, text)))

    def _visit(self, element: Element) -> None:
        role = self.role(element)
        if role in ("inline", "bold", "raised"):
            self._bold += role == "bold"
            self._raised += role == "raised"
            self._inside(element)
            self._bold -= role == "bold"
            self._raised -= role == "raised"
        elif role == "break":
            self._text.append(("\n", False))
        elif role != "skip":
            self._flush()
            getattr(self, f"_{role}_element", self._block_element)(element)

    def _flush(self) -> None:
        for text in re.split(r"\n ?\n", re.sub(" +", " ", join_runs(self._text))):
            if text := text.strip():
                self._emit(Block(text, prominent=not self._plain))
        self._text, self._plain = [], False

    def _emit(self, block: Block) -> None:
        block.indent = self._depth + (0.5 if self._depth and not self._label else 0)
        block.informative = self._notes > 0
        block.tied, self._tied = self._tied, False
        if self._label:
            block.text, block.numbered = f"{self._label} {block.text}", True
            self._label = ""
        self.blocks.append(block)
        limits.refuse_above(len(self.blocks), limits.BLOCKS, "paragraphs")

    def _line(self, element: Element) -> str:
        return one_line(" ".join(block.text for block in self._apart(element)))

    def _apart(self, element: Element) -> list[Block]:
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
        kind = "text" if self._notes else "heading"
        text = self._line(element)
        if text or self._label or element.get("closes"):
            self._emit(Block(text, kind, level=self.level(element)))  # type: ignore[arg-type]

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
        for block in preformatted(join_runs(self._raw(element))):
            self._emit(block) if block.kind == "code" else self.blocks.append(block)

    def _raw(self, element: Element, raised: bool = False) -> Iterator[tuple[str, bool]]:
        yield element.text or "", raised
        for child in element:
            role = self.role(child) if isinstance(child.tag, str) else "skip"
            if role == "break":
                yield "\n", False
            elif role != "skip":
                yield from self._raw(child, raised or role == "raised")
            yield child.tail or "", raised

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
        self._label = "-"
        if style:
            value = whole_number(element.get("value"), last + 1)
            self._counts[-1] = (style, value)
            shape = re.fullmatch(r"(\(?)(\w)([.)]?)", style) or ("", "", "1", "")
            self._label = f"{shape[1]}{counter_text(value, shape[2])}{shape[3] or '.'}"
        self._depth += 1
        self._block_element(element)
        if self._label not in ("", "-"):
            self._emit(Block(""))
        self._depth -= 1
        self._label = ""

    def _table_element(self, element: Element) -> None:
        rows: list[Row] = []
        self._rows(element, rows)
        self.blocks += table_blocks(rows, self.blocks[-1] if self.blocks else None)

    def _rows(self, element: Element, rows: list[Row]) -> None:
        for child in element.iterchildren("*"):
            role = self.role(child)
            if role == "row":
                cells = [cell for cell in child.iterchildren("*") if self.role(cell) != "skip"]
                rows.append([self._apart(cell) for cell in cells])
            elif role != "skip" and any(self.role(e) == "row" for e in child.iter("*")):
                self._rows(child, rows)
            elif role != "skip":
                self._block_element(child)
