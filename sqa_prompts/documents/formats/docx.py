"""Read Word documents as Word shows them, with tracked changes accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rcd_io.errors import InputError
from rcd_io.limits import PACKING_RATIO, refuse_above
from sqa_prompts.documents.cues import has_modal, marker_of, pattern
from sqa_prompts.documents.document import PAGE_TURN, UNPACKED_BYTES, Block, Content
from sqa_prompts.documents.formats.tables import Row, table_blocks
from sqa_prompts.documents.formats.tree import Element, counter_text, join_runs, whole_number
from sqa_prompts.documents.formats.xml import parse_xml

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)
# Elements with no visible text: tracked deletions, a drawing's fallback form, and properties.
_INVISIBLE = ("del", "moveFrom", "Fallback", "pPr", "rPr")
_CHARACTERS = {
    "tab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "lastRenderedPageBreak": PAGE_TURN,
}
# The characters of the Symbol font that can change the meaning of a limit.
_SYMBOLS = {
    "A3": "≤",
    "B3": "≥",
    "B1": "±",
    "B0": "°",
    "B4": "×",
    "6D": "µ",
    "2D": "−",
    "3C": "<",
    "3E": ">",
}
_CODE_STYLE = re.compile(r"\b(?:code|source ?code|preformatted|listing|verbatim)\b")
_LEFT_OUT_STYLE = re.compile(r"toc ?\d|toc heading|table of figures|index \d")
_NUMBER_FORMATS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
}
_LEVELS = 9

# Tables that are typed with tabs.
_MIN_ROWS = 3
_CELL_WORDS = 12

# Sizes of pictures.
_PAGE_AREA = 595 * 842  # A4, in square points
_POINTS = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75}
_EMU = 12_700  # English Metric Units in a point


def read_docx(path: Path) -> Content:
    """Read a DOCX file."""
    document, styles, numbering, footnotes = _read_parts(path)
    reader = _Reader(document, _Styles(styles), numbering, footnotes)
    blocks = reader.blocks(document)
    if not blocks and document.find(".//drawing") is not None:
        raise InputError("holds only pictures; if they are scanned pages, run OCR on them first")
    return Content(blocks, reader.title, list(_scanned_pages(document).items()))


def _read_parts(path: Path) -> tuple[Element, Element | None, Element | None, Element | None]:
    """Return the XML of the document, its styles, its numbering and its footnotes."""
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":
            raise InputError("encrypted with a password, or an old .doc file under a new name")
    try:
        with zipfile.ZipFile(path) as archive:
            main = next(
                (n for n in archive.namelist() if re.fullmatch(r"word/document\d?\.xml", n)), ""
            )
            names = (main, "word/styles.xml", "word/numbering.xml", "word/footnotes.xml")
            document, styles, numbering, footnotes = (_read_part(archive, name) for name in names)
    except _ZIP_ERRORS:
        raise InputError("broken, or not a Word document") from None
    if document is None:
        raise InputError("broken, or not a Word document")
    return document, styles, numbering, footnotes


def _read_part(archive: zipfile.ZipFile, name: str) -> Element | None:
    """Unpack one XML part within the limits. Remove namespaces, since Word has two sets of them."""
    if name not in archive.namelist():
        return None
    info = archive.getinfo(name)
    refuse_above(info.file_size, UNPACKED_BYTES, "bytes when unpacked")
    if info.file_size > 1_000_000:
        ratio = info.file_size // max(info.compress_size, 1)
        refuse_above(ratio, PACKING_RATIO, "times its packed size when unpacked")
    with archive.open(info) as part:
        root = parse_xml(part.read(info.file_size))
    for element in root.iter("*"):
        element.tag = element.tag.rpartition("}")[2]
        for key, text in element.items():
            if key.endswith(("}val", "Id", "}ilvl", "}id", "}left", "}font", "}char")):
                element.set(key.rpartition("}")[2], text)
    return root


def _value(element: Element | None, path: str) -> str | None:
    """Return the w:val attribute at `path`: "" if the element has none, None if it is missing."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "")


def _is_on(setting: str | None) -> bool:
    return setting is not None and setting not in ("0", "false", "off")


class _Styles:
    """The document's styles, with inheritance."""

    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("style")
        self._styles = {style.get("styleId"): style for style in styles}
        self._values: dict[tuple[str | None, str], str | None] = {}

    def chain(self, name: str | None) -> Iterator[Element]:
        """Yield a style and then the styles that it is based on."""
        for _ in range(20):
            if (style := self._styles.get(name)) is None:
                return
            yield style
            name = _value(style, "basedOn")

    def get(self, name: str | None, path: str) -> str | None:
        if (name, path) not in self._values:
            values = (_value(style, path) for style in self.chain(name))
            self._values[name, path] = next((v for v in values if v is not None), None)
        return self._values[name, path]


class _Reader:
    """Turns the body of a document into blocks, counting pages and list numbers on the way."""

    def __init__(
        self,
        document: Element,
        styles: _Styles,
        numbering: Element | None,
        footnotes: Element | None,
    ) -> None:
        self.styles, self.numbering = styles, _Numbering(numbering, styles)
        self.footnotes = {} if footnotes is None else {note.get("id"): note for note in footnotes}
        # Pages are known only if Word saved the page breaks of its last layout.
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
            elif child.tag not in _INVISIBLE:
                blocks += self.blocks(child)
        return list(_with_tabbed_tables(blocks))

    def _rows(self, table: Element) -> Iterator[Row]:
        above: Row = []
        for row in table.xpath("tr|sdt/sdtContent/tr"):
            if row.find("trPr/del") is not None:
                continue
            cells: Row = []
            top, bottom = self.page, self.page
            for at, cell in enumerate(row.xpath("tc|sdt/sdtContent/tc")):
                self.page = top  # every cell of a row records the same page break
                merged = _value(cell, "tcPr/vMerge") in ("", "continue") and at < len(above)
                short = merged and sum(block.words for block in above[at]) < 10
                cells.append([b.part(0) for b in above[at]] if short else self.blocks(cell))
                bottom = bottom and self.page and max(bottom, self.page)
            self.page = bottom
            yield (above := cells)

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        style = _value(paragraph, "pPr/pStyle")
        name = (self.styles.get(style, "name") or "").lower()
        runs = list(_read_runs(paragraph, style, self.styles))
        text = join_runs((run.text, run.raised) for run in runs)
        page = self.page and self.page + text[: len(text) - len(text.lstrip())].count(PAGE_TURN)
        self.page = self.page and self.page + text.count(PAGE_TURN)
        deleted = paragraph.find("pPr/rPr/del") is not None
        unseen = deleted or _is_on(_value(paragraph, "pPr/rPr/vanish"))
        number = None if unseen and not text.strip() else self.numbering.next(paragraph, style)
        if (text.strip() or (number and number[0] != "-")) and not _LEFT_OUT_STYLE.match(name):
            block = Block(text.strip(), page=page, indent=self._indent(paragraph, name, number))
            block.prominent = all(run.bold for run in runs if any(map(str.isalpha, run.text)))
            if number and number[0]:
                block.text, block.numbered = f"{number[0]} {block.text}", True
            inherited = self.styles.get(style, "pPr/outlineLvl")
            self._apply_style(block, name, _value(paragraph, "pPr/outlineLvl") or inherited)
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
        """Yield the blocks of a paragraph's text boxes and footnotes."""
        for child in element:
            if child.tag == "txbxContent":
                yield from self.blocks(child)
            elif child.tag == "footnoteReference":
                note = self.footnotes.pop(child.get("id"), None)
                for block in [] if note is None else self.blocks(note):
                    yield replace(block, informative=True, footnote=True, prominent=False)
            elif child.tag not in _INVISIBLE and len(child):
                yield from self._attached(child)

    def _indent(self, paragraph: Element, name: str, number: tuple[str, int] | None) -> float:
        """Return the list level, plus a half for an indented paragraph that continues an item."""
        if number:
            self.depth = number[1] + 1
            return self.depth
        left = paragraph.find("pPr/ind")
        indented = "list" in name or (left is not None and whole_number(left.get("left"), 0) > 0)
        return self.depth + 0.5 if indented else 0


class _Run(NamedTuple):
    text: str
    bold: bool
    raised: bool


def _read_runs(parent: Element, style: str | None, styles: _Styles) -> Iterator[_Run]:
    """Yield a paragraph's runs of text, without hidden and struck-through ones."""
    for child in parent:
        if child.tag == "r":
            marks = _marks(child, style, styles)
            if not marks & {"vanish", "strike", "dstrike"}:
                raised = "raised" in marks or parent.tag == "sup"  # in a formula
                yield _Run("".join(map(_run_text, child)), "b" in marks, raised)
        elif child.tag not in _INVISIBLE:
            if child.tag == "den":  # of a fraction
                yield _Run("/", False, False)
            yield from _read_runs(child, style, styles)


def _marks(run: Element, style: str | None, styles: _Styles) -> set[str]:
    """Return the formatting of a run, whether its own or from a style."""
    properties = run[0] if len(run) and run[0].tag == "rPr" else ()
    own = {child.tag: child.get("val", "") for child in properties}

    def setting(mark: str) -> str | None:
        inherited = (styles.get(name, f"rPr/{mark}") for name in (own.get("rStyle"), style))
        return own[mark] if mark in own else next((v for v in inherited if v is not None), None)

    marks = {mark for mark in ("vanish", "strike", "dstrike", "b") if _is_on(setting(mark))}
    if setting("vertAlign") == "superscript" or whole_number(own.get("position"), 0) > 3:
        marks.add("raised")
    return marks


def _run_text(element: Element) -> str:
    if element.tag == "sym" and element.get("font") == "Symbol":
        return _SYMBOLS.get(element.get("char", "")[-2:].upper(), "")
    return (element.text or "") if element.tag == "t" else _CHARACTERS.get(element.tag, "")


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


# Automatic numbering.


class _Numbering:
    """Computes the numbers that Word shows before paragraphs. The file stores only their format."""

    def __init__(self, root: Element | None, styles: _Styles) -> None:
        self._styles = styles
        self._abstract, self._lists = {}, {}
        if root is not None:
            self._abstract = {e.get("abstractNumId"): e for e in root.findall("abstractNum")}
            self._lists = {e.get("numId"): e for e in root.findall("num")}
        self._counts: dict[Element, dict[int, int]] = {}  # shared by lists of one definition
        self._restarted: set[tuple[str, int]] = set()

    def next(self, paragraph: Element, style: str | None) -> tuple[str, int] | None:
        """Count the paragraph, and return its displayed number and its level."""
        name = _value(paragraph, "pPr/numPr/numId") or self._styles.get(style, "pPr/numPr/numId")
        if name is None or (abstract := self._definition(name)) is None:
            return None
        levels = {whole_number(e.get("ilvl"), 0): e for e in abstract.findall("lvl")}
        starts = {}
        for override in self._lists[name].findall("lvlOverride"):
            at = whole_number(override.get("ilvl"), 0)
            if (own := override.find("lvl")) is not None:
                levels[at] = own
            if (start := _value(override, "startOverride")) is not None:
                starts[at] = whole_number(start, 1)
        depth = self._depth(paragraph, style, levels)
        if depth not in levels:
            return None
        counts = self._counts.setdefault(abstract, {})
        for above in range(depth):
            counts.setdefault(above, whole_number(_value(levels.get(above), "start"), 1))
        if depth in starts and (name, depth) not in self._restarted:
            self._restarted.add((name, depth))
            counts[depth] = starts[depth]
        else:
            first = starts.get(depth, whole_number(_value(levels[depth], "start"), 1))
            counts[depth] = counts.get(depth, first - 1) + 1
        for below in range(depth + 1, _LEVELS):
            if depth < whole_number(_value(levels.get(below), "lvlRestart"), below):
                counts.pop(below, None)
        return _format_number(levels, depth, counts), depth

    def _definition(self, name: str) -> Element | None:
        abstract = self._abstract.get(_value(self._lists.get(name), "abstractNumId"))
        if link := _value(abstract, "numStyleLink"):
            linked = self._lists.get(self._styles.get(link, "pPr/numPr/numId"))
            return self._abstract.get(_value(linked, "abstractNumId"))
        return abstract

    def _depth(self, paragraph: Element, style: str | None, levels: dict[int, Element]) -> int:
        if own := _value(paragraph, "pPr/numPr/ilvl"):
            return whole_number(own, 0)
        for based_on in self._styles.chain(style):
            for depth, level in levels.items():
                if _value(level, "pStyle") == based_on.get("styleId"):
                    return depth
            if stated := _value(based_on, "pPr/numPr/ilvl"):
                return whole_number(stated, 0)
        return 0


def _format_number(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    if _value(levels[depth], "numFmt") == "bullet":
        return "-"
    all_digits = _value(levels[depth], "isLgl") is not None

    def counter(match: re.Match[str]) -> str:
        at = int(match[1]) - 1
        kind = _value(levels.get(at), "numFmt") or ""
        style = "1" if all_digits else _NUMBER_FORMATS.get(kind, "1")
        return "" if kind == "none" else counter_text(counts.get(at, 1), style)

    return re.sub(r"%([1-9])", counter, (_value(levels[depth], "lvlText") or "")[:80]).strip()


# Pictures that may be scanned pages.


def _scanned_pages(document: Element) -> dict[int, str]:
    """Return a reason for each page that a picture fills, or that has little else on it."""
    laid_out = document.find(".//lastRenderedPageBreak") is not None
    pages: list[int] = []
    page, letters = 1, 0
    shares: list[float] = []
    for element in (*_visible_elements(document), None):
        if element is None or _is_page_break(element):
            filled = sum(share > 0.4 for share in shares)
            alone = sum(shares) > (0.2 if letters else 0.05) and letters < 80
            count = min(filled, 1) if laid_out else filled
            pages += range(page, page + max(count, alone))
            turned = element is not None and element.tag == "lastRenderedPageBreak"
            page += turned if laid_out else max(count, 1)
            letters, shares = 0, []
        elif element.tag == "t":
            letters += len((element.text or "").strip())
        elif element.tag in ("drawing", "pict"):
            shares.append(_area(element) / _PAGE_AREA)
    # If Word saved no layout, only the manual page breaks can be counted.
    where = "" if laid_out else " (or a later page is)"
    return dict.fromkeys(pages, f"mostly a picture{where}; if it is a scan, run OCR on it first")


def _visible_elements(parent: Element) -> Iterator[Element]:
    """Yield the visible elements in order, with the properties that start a new page."""
    for child in parent:
        if child.tag == "pPr":
            yield from child.iterfind("pageBreakBefore")
        elif child.tag not in _INVISIBLE:
            yield child
            yield from _visible_elements(child)
    yield from parent.iterfind("pPr/sectPr") if parent.tag == "p" else ()


def _is_page_break(element: Element) -> bool:
    if element.tag == "br":
        return "page" in element.values()
    if element.tag == "sectPr":
        return element.find("type[@val='continuous']") is None
    if element.tag == "pageBreakBefore":
        return _is_on(element.get("val", ""))
    return bool(element.tag == "lastRenderedPageBreak")


def _area(drawing: Element) -> float:
    """Return a picture's area in square points, or 0 for a shape or a text box."""
    if (extent := drawing.find("*/extent")) is not None and drawing.find(".//blip") is not None:
        sides = [extent.get(side, "") for side in ("cx", "cy")]
        known = all(re.fullmatch(r"\d{1,12}", side) for side in sides)
        return int(sides[0]) * int(sides[1]) / _EMU**2 if known else 0
    shape = drawing.find("*[imagedata]")
    style = "" if shape is None else shape.get("style", "")
    found = re.findall(r"(?<![\w-])(?:width|height): ?(\d{1,5}(?:\.\d+)?)(pt|in|cm|mm|px)", style)
    lengths = [float(number) * _POINTS[unit] for number, unit in found]
    return lengths[0] * lengths[1] if len(lengths) == 2 else 0
