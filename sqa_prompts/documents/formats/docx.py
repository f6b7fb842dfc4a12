"""Word documents, as Word would show them with tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rcd_io.errors import InputError
from sqa_prompts.documents.block import PAGE_TURN, Block, Content
from sqa_prompts.documents.formats.counters import whole_number
from sqa_prompts.documents.formats.docx_numbers import Numbering, Styles, value
from sqa_prompts.documents.formats.docx_parts import read_parts
from sqa_prompts.documents.formats.docx_runs import UNSEEN, is_on, read_runs
from sqa_prompts.documents.formats.docx_scans import scanned_pages
from sqa_prompts.documents.formats.docx_tabs import with_tabbed_tables
from sqa_prompts.documents.formats.superscripts import join_runs
from sqa_prompts.documents.formats.tables import Row, table_blocks
from sqa_prompts.documents.formats.tree import Element
from sqa_prompts.documents.words import pattern

_CODE_STYLE = re.compile(r"\b(?:code|source ?code|preformatted|listing|verbatim)\b")
_LEFT_OUT_STYLE = re.compile(r"toc ?\d|toc heading|table of figures|index \d")


def read(path: Path) -> Content:
    document, styles, numbering, footnotes = read_parts(path)
    reader = _Reader(document, Styles(styles), numbering, footnotes)
    blocks = reader.blocks(document)
    if not blocks and document.find(".//drawing") is not None:
        raise InputError("holds only pictures; if they are scanned pages, run OCR on them first")
    return Content(blocks, reader.title, scanned_pages(document))


class _Reader:
    def __init__(
        self,
        document: Element,
        styles: Styles,
        numbering: Element | None,
        footnotes: Element | None,
    ) -> None:
        self.styles, self.numbering = styles, Numbering(numbering, styles)
        self.footnotes = {} if footnotes is None else {note.get("id"): note for note in footnotes}
        # Pages are known only where Word has noted how it last laid them out.
        self.page = 1 if document.find(".//lastRenderedPageBreak") is not None else None
        self.title = ""
        self.depth = 0  # of the latest numbered paragraph

    def blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        for child in parent:
            if child.tag == "p":
                for block in self._paragraph(child):
                    if block.kind == "code" and blocks and blocks[-1].kind == "code":
                        blocks[-1].text += f"\n{block.text}"
                    else:
                        blocks.append(block)
            elif child.tag == "tbl":
                blocks += table_blocks(list(self._rows(child)), blocks[-1] if blocks else None)
            elif child.tag not in UNSEEN:
                blocks += self.blocks(child)
        return list(with_tabbed_tables(blocks))

    def _rows(self, table: Element) -> Iterator[Row]:
        above: Row = []
        for row in table.xpath("tr|sdt/sdtContent/tr"):
            if row.find("trPr/del") is not None:
                continue
            cells: Row = []
            top, bottom = self.page, self.page
            for at, cell in enumerate(row.xpath("tc|sdt/sdtContent/tc")):
                self.page = top  # each cell of a row notes the same turn of the page
                merged = value(cell, "tcPr/vMerge") in ("", "continue") and at < len(above)
                short = merged and sum(block.words for block in above[at]) < 10
                cells.append([b.part(0) for b in above[at]] if short else self.blocks(cell))
                bottom = bottom and self.page and max(bottom, self.page)
            self.page = bottom
            yield (above := cells)

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        style = value(paragraph, "pPr/pStyle")
        name = (self.styles.value(style, "name") or "").lower()
        runs = list(read_runs(paragraph, style, self.styles))
        text = join_runs((run.text, run.raised) for run in runs)
        page = self.page and self.page + text[: len(text) - len(text.lstrip())].count(PAGE_TURN)
        self.page = self.page and self.page + text.count(PAGE_TURN)
        unseen = paragraph.find("pPr/rPr/del") is not None or is_on(
            value(paragraph, "pPr/rPr/vanish")
        )
        number = None if unseen and not text.strip() else self.numbering.next(paragraph, style)
        if (text.strip() or (number and number[0] != "-")) and not _LEFT_OUT_STYLE.match(name):
            block = Block(text.strip(), page=page, indent=self._indent(paragraph, name, number))
            block.prominent = all(run.bold for run in runs if any(map(str.isalpha, run.text)))
            if number and number[0]:
                block.text, block.numbered = f"{number[0]} {block.text}", True
            outline = value(paragraph, "pPr/outlineLvl") or self.styles.value(
                style, "pPr/outlineLvl"
            )
            self._apply_style(block, name, outline)
            yield block
        yield from self._attached(paragraph)

    def _apply_style(self, block: Block, name: str, outline: str | None) -> None:
        named = re.fullmatch(r"heading (\d)", name)
        if (level := whole_number(outline, int(named[1]) - 1 if named else 9)) < 9:
            block.kind, block.level = "heading", level + 1
        elif _CODE_STYLE.search(name):
            block.kind = "code"
        elif name.endswith("term"):
            block.prominent = False
        elif name == "title":
            self.title = self.title or block.text
        elif pattern("notes").match(name):
            block.informative = True

    def _attached(self, element: Element) -> Iterator[Block]:
        """A paragraph's text boxes and footnotes."""
        for child in element:
            if child.tag == "txbxContent":
                yield from self.blocks(child)
            elif child.tag == "footnoteReference":
                note = self.footnotes.pop(child.get("id"), None)
                for block in [] if note is None else self.blocks(note):
                    yield replace(block, informative=True, footnote=True, prominent=False)
            elif child.tag not in UNSEEN and len(child):
                yield from self._attached(child)

    def _indent(self, paragraph: Element, name: str, number: tuple[str, int] | None) -> float:
        """A list's level; half a level more for an indented paragraph that goes on with an item."""
        if number:
            self.depth = number[1] + 1
            return self.depth
        left = paragraph.find("pPr/ind")
        indented = "list" in name or (left is not None and whole_number(left.get("left"), 0) > 0)
        return self.depth + 0.5 if indented else 0
