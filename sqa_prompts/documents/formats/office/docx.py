"""Read Word documents as Word shows them, with tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above
from rcd_io.runs import Run, in_font, join
from rcd_io.text import whole_text
from sqa_prompts.documents.cues import voiding_stamp
from sqa_prompts.documents.document import BLOCKS, PAGE_TURN, Block, Content
from sqa_prompts.documents.formats.html import html_blocks, mhtml_blocks
from sqa_prompts.documents.formats.office.archive import Archive, Used, open_archive
from sqa_prompts.documents.formats.office.docx_fields import Field, fill_bound_controls, symbol_text
from sqa_prompts.documents.formats.office.docx_pictures import INVISIBLE, area_of, scanned_pages
from sqa_prompts.documents.formats.office.docx_styles import (
    Look,
    Numbering,
    Styles,
    has_shade,
    is_on,
    value_at,
)
from sqa_prompts.documents.formats.office.drawings import Drawings, is_arrow
from sqa_prompts.documents.formats.office.equations import office_math, spaced
from sqa_prompts.documents.formats.office.grids import Line, Placed, merged_table
from sqa_prompts.documents.formats.office.omissions import (
    ARROWS,
    MARK,
    Omissions,
    after,
    is_cell_value,
    is_in_rule,
    object_name,
    with_text,
)
from sqa_prompts.documents.formats.office.prose import (
    BLANK,
    LEFT_OUT_STYLE,
    apply_style,
    arranged,
    as_note,
    has_words,
    is_bold,
    running_rules,
    tidy,
)
from sqa_prompts.documents.formats.text import parse_plain
from sqa_prompts.documents.formats.tree import Element, whole_number

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_EMPTY_FIELD = "\u2002" * 5  # what Word stores for a text field with nothing in it
_NESTED_DOCUMENTS = 4
_OBJECTS = {"OLEObject": "", "objectEmbed": "", "control": "a form control", "chart": "a chart"}
_PICTURES = ("blip", "imagedata")
_DRAWN = ("txbxContent", "relIds", "textpath", "ln", *_OBJECTS, *_PICTURES)
_CROSSED = "tcPr/tcBorders[count((tl2br|tr2bl)[@val!='nil' and @val!='none'])=2]"
_MIME = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,20}?(?:mime-version|content-type):", re.I)


def read_docx(path: Path) -> Content:
    """Read a DOCX file."""
    return with_text(_read(path, Used(), 0))


def _read(file: Path | BinaryIO, used: Used, depth: int) -> Content:
    refuse_above(depth, _NESTED_DOCUMENTS, "documents inside each other")
    with open_archive(file, "a Word document", used) as archive:
        main = archive.main_part(".docx")
        if (document := archive.xml(main)) is None:
            raise InputError("broken, or not a Word document")
        refuse_above(int(document.xpath("count(//p[r/t])")), BLOCKS, "paragraphs")
        fill_bound_controls(archive, document)
        scans, scanned = scanned_pages(document)
        reader = _Reader(archive, main, document, scanned, depth)
        blocks = reader.blocks(document)
        blocks[:0] = reader.margins() if not depth else []
    return Content(blocks, reader.title, scans + reader.unread + reader.omissions.report(blocks))


class _Paragraph:
    """A paragraph that is being read."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.fields: list[Field] = []  # the open ones, outermost first
        self.boxes: list[Element] = []  # its text boxes and diagrams
        self.notes: list[Element] = []
        self.style: str | None = None
        self.is_title = False  # a heading or the title, where capitals are only decoration
        self.was_cut = False  # some of its text is struck through or hidden

    @property
    def text(self) -> str:
        """The end of the text so far."""
        return spaced(join(self.runs[-60:]))


class _Reader:
    """Turns the body of a document into blocks, counting pages and list numbers on the way."""

    def __init__(
        self, archive: Archive, main: str, document: Element, scanned: set[Element], nesting: int
    ) -> None:
        self.archive, self.main, self.document = archive, main, document
        self.scanned, self.nesting = scanned, nesting
        self.styles = Styles(archive.xml(self._part("styles")), archive.xml(self._part("theme")))
        self.numbering = Numbering(archive.xml(self._part("numbering")), self.styles)
        self.notes: dict[tuple[str, str], Element] = {}
        for kind in ("footnote", "endnote"):
            root = archive.xml(self._part(f"{kind}s"))
            self.notes |= {(kind, note.get("id")): note for note in (() if root is None else root)}
        self.omissions = Omissions()
        self.unread: list[tuple[int | None, str]] = []  # from embedded documents
        # Pages are known only if Word saved the page breaks of its last layout.
        self.page = 1 if document.find(".//lastRenderedPageBreak") is not None else None
        self.part = main  # the one being read
        self.title = self.last_text = ""
        self.table_style: str | None = None
        self.struck: list[str] = []  # the struck text since the latest cell began
        self.depth = 0  # of the latest numbered paragraph
        self.count = 0  # of blocks

    def _part(self, kind: str) -> str:
        return next(iter(self.archive.linked(self.main, kind)), f"word/{kind}.xml")

    @cached_property
    def _has_backdrop(self) -> bool:
        """Whether the pages may have a colour or a shape behind their text."""
        parts = [self.main, *self.archive.linked(self.main, "header")]
        behind = re.compile(rb'behindDoc="(?:1|true)"|z-index: ?-|:background ')
        return any(behind.search(self.archive.read(part)) for part in parts)

    def blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        children = list(_block_elements(parent))
        paragraph = _Paragraph()
        for child, following in zip(children, [*children[1:], None], strict=False):
            if child.tag == "p":
                self._read_runs(child, paragraph)
                if not self._runs_on(child, following):
                    own = list(self._paragraph(child, paragraph))
                    blocks += arranged(own, self._notes(paragraph), self._boxes(paragraph))
                    paragraph = _Paragraph()
            elif child.tag == "tbl":
                blocks += merged_table(self._lines(child), blocks[-1] if blocks else None)
            else:
                blocks += self._chunk(child)
        return tidy(blocks)

    def margins(self) -> list[Block]:
        """Return the rules in the headers and footers. Name a watermark such as "Withdrawn"."""
        settings = self.archive.xml(self._part("settings"))
        parts = dict.fromkeys(
            self.archive.link(self.main, link.get("rid"))
            for link in self.document.iter("headerReference", "footerReference")
            if link.get("type") != "first" or is_on(value_at(link.getparent(), "titlePg"))
            if link.get("type") != "even" or is_on(value_at(settings, "evenAndOddHeaders"))
        )
        blocks, omissions, title = [], self.omissions, self.title
        self.omissions = Omissions()  # logos and page numbers are not missed
        for self.part in parts:
            if (root := self.archive.xml(self.part)) is not None:
                blocks += self.blocks(root)
                stamps = (
                    r for text in root.xpath("//textpath/@string") for r in voiding_stamp(text)
                )
                self.unread += [(None, r) for r in stamps if (None, r) not in self.unread]
        self.omissions, self.title = omissions, title
        return running_rules(blocks)

    def _runs_on(self, element: Element, following: Element | None) -> bool:
        """Return whether the next paragraph joins this: a drop capital, or its end is not shown."""
        if following is None or following.tag != "p":
            return False
        frame = element.find("pPr/framePr")
        if frame is not None and frame.get("dropCap") in ("drop", "margin"):
            return True
        if (mark := element.find("pPr/rPr")) is None:
            return False
        is_alike = value_at(element, "pPr/pStyle") == value_at(following, "pPr/pStyle")
        is_deleted = mark.find("del") is not None or mark.find("moveFrom") is not None
        return is_deleted or (is_alike and is_on(value_at(mark, "vanish")))

    def _lines(self, table: Element) -> list[Line]:
        outer, self.table_style = self.table_style, value_at(table, "tblPr/tblStyle")
        lines = []
        for row in _block_elements(table, ("tr",)):
            if row.find("trPr/del") is not None or is_on(value_at(row, "trPr/hidden")):
                continue
            line: Line = []
            column = whole_number(value_at(row, "trPr/gridBefore"), 0)
            top, bottom = self.page, self.page
            for cell in _block_elements(row, ("tc",)):
                self.page = top  # every cell of a row records the same page break
                width = whole_number(value_at(cell, "tcPr/gridSpan"), 1) or 1
                if value_at(cell, "tcPr/hMerge") in ("", "continue") and line:
                    line[-1].width += width
                elif cell.find("tcPr/cellDel") is None:
                    continues = value_at(cell, "tcPr/vMerge") in ("", "continue")
                    self.struck.clear()
                    blocks = self.blocks(cell)
                    if cell.xpath(_CROSSED):
                        blocks, self.struck = [], [block.text for block in blocks]
                    struck = "" if blocks else "".join(self.struck)
                    line.append(Placed(blocks, column, width, continues, struck))
                column += width
                bottom = bottom and self.page and max(bottom, self.page)
            self.page = bottom
            lines.append(line)
        self.table_style = outer
        return lines

    def _chunk(self, element: Element) -> list[Block]:
        """Return the blocks of a file that is embedded as part of the text."""
        part = self.archive.link(self.part, element.get("rid"))
        data = self.archive.read(part)
        start = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        is_markup = start.startswith(b"<") and not part.endswith(".txt")
        if not data or start.startswith(b"{\\rtf") or b"mso-application" in start:
            what = "embedded RTF or XML (Word converts it when it saves the file)"
            self.omissions.add(
                self.page, what if data else "text in another file", after(self.last_text)
            )
            return []
        if data.startswith(b"PK\x03\x04"):
            content = _read(io.BytesIO(data), self.archive.used, self.nesting + 1)
        elif _MIME.match(start):
            content = mhtml_blocks(data)
        elif is_markup or part.endswith(("htm", "html")):
            content = html_blocks(data)
        else:
            content = parse_plain(whole_text(io.BytesIO(data), part))
        self.count += len(content.blocks)
        refuse_above(self.count, BLOCKS, "paragraphs")
        self.unread += [(self.page, reason) for _, reason in content.unread]
        for block in content.blocks:
            block.page, block.text = self.page, block.text.replace(PAGE_TURN, " ")
        return content.blocks

    # Paragraphs.

    def _paragraph(self, element: Element, paragraph: _Paragraph) -> Iterator[Block]:
        style = paragraph.style
        name = (self.styles.get(style, "name") or "").lower()
        text = spaced(join(paragraph.runs)).replace(_EMPTY_FIELD, BLANK)
        page = self.page and self.page + text[: len(text) - len(text.lstrip())].count(PAGE_TURN)
        self.page = self.page and self.page + text.count(PAGE_TURN)
        mark = self.styles.look(element.find("pPr/rPr"), style, self.table_style)
        unseen = mark.hidden or bool(element.xpath("pPr/rPr/del|pPr/rPr/moveFrom"))
        number = None if unseen and not text.strip() else self.numbering.next(element, style)
        level = self._level(element, style)
        if not has_words(text) and (paragraph.was_cut or BLANK in text):
            # Its number is used up. What stands under a struck heading is not under the one before.
            if level and not unseen:
                yield Block("", "heading", page, level)
        elif (text.strip() or (number and number[0] != "-")) and not LEFT_OUT_STYLE.match(name):
            block = Block(text.strip(), page=page, indent=self._indent(element, name, number))
            block.prominent = is_bold(paragraph.runs)
            if number and number[0]:
                block.text, block.numbered = f"{number[0]} {block.text}", True
            if level:
                block.kind, block.level = "heading", level
            else:
                apply_style(block, name)
            self.title = self.title or (block.text if name == "title" else "")
            self.last_text, self.count = block.text, self.count + 1
            refuse_above(self.count, BLOCKS, "paragraphs")
            yield block

    def _level(self, element: Element, style: str | None) -> int:
        """Return a heading's level, from 1, or 0 for any other paragraph."""
        named = re.fullmatch(r"heading (\d)", (self.styles.get(style, "name") or "").lower())
        stated = value_at(element, "pPr/outlineLvl") or self.styles.get(style, "pPr/outlineLvl")
        level = whole_number(stated, int(named[1]) - 1 if named else 9)
        return level + 1 if level < 9 else 0

    def _notes(self, paragraph: _Paragraph) -> Iterator[Block]:
        page, part = self.page, self.part
        for note in paragraph.notes:
            self.part = self._part(f"{note.tag}s")
            yield from as_note([replace(block, page=page) for block in self.blocks(note)])
            self.page, self.part = page, part

    def _boxes(self, paragraph: _Paragraph) -> Iterator[Block]:
        for box in paragraph.boxes:
            if box.tag == "relIds":
                drawings = Drawings(self.archive, self.part, self.omissions, page=self.page)
                yield from drawings.diagram(box)
            else:
                yield from self.blocks(box)

    def _indent(self, element: Element, name: str, number: tuple[str, int] | None) -> float:
        """Return the list level, plus a half for an indented paragraph that continues an item."""
        if number:
            self.depth = number[1] + 1
            return self.depth
        left = element.xpath("pPr/ind/@left|pPr/ind/@start")
        indented = "list" in name or any(re.match(r"[\d.]*[1-9]", length) for length in left)
        return self.depth + 0.5 if indented else 0

    # Runs.

    def _read_runs(self, element: Element, paragraph: _Paragraph) -> None:
        style = paragraph.style = value_at(element, "pPr/pStyle") or self.styles.default
        paragraph.is_title = bool(self._level(element, style)) or "title" in (style or "").lower()
        self._read_inline(element, paragraph)

    def _read_inline(self, parent: Element, paragraph: _Paragraph) -> None:
        for child in parent:
            if child.tag == "r":
                look = self.styles.look(child.find("rPr"), paragraph.style, self.table_style)
                is_live = not (
                    look.hidden or look.struck or (look.white and self._is_on_white(child))
                )
                self._read_run(child, look, is_live, paragraph)
            elif child.tag == "oMath":
                paragraph.runs.append(office_math(child, lambda run: self._text_of(run, paragraph)))
            elif child.tag == "sdt" and _is_placeholder(child):
                paragraph.runs.append(Run(BLANK))
            elif child.tag == "fldSimple" and child.find(".//r") is None:
                self._end_field(Field(child.find("ffData"), child.get("instr", "")), paragraph)
            elif child.tag == "subDoc":
                self.omissions.add(self.page, "text in another file", after(self.last_text))
            elif child.tag in ("del", "moveFrom"):
                paragraph.was_cut = True
                paragraph.runs += [
                    Run(PAGE_TURN) for _ in child.iterfind("r/lastRenderedPageBreak")
                ]
            elif child.tag not in INVISIBLE:
                self._read_inline(child, paragraph)

    def _text_of(self, run: Element, paragraph: _Paragraph) -> str:
        """Return the live text of a run in an equation, which has its tracked changes inside."""
        look = self.styles.look(([None, *run.iter("rPr")])[-1], paragraph.style, self.table_style)
        texts = run.xpath("t/text()|ins/t/text()")
        return "" if look.hidden or look.struck else in_font("".join(texts), look.fonts[0])

    def _is_on_white(self, run: Element) -> bool:
        """Return whether it is certain that nothing is behind a run."""
        if run.xpath("ancestor::txbxContent|ancestor::p/pPr/framePr"):
            return False
        settings = "(ancestor::p/pPr|ancestor::tc/tcPr|ancestor::tr/tblPrEx|ancestor::tbl/tblPr)"
        names = run.xpath(f"{settings}/*[self::pStyle or self::tblStyle]/@val")
        styles = (style for name in names for style in self.styles.chain(name))
        shades = [*run.xpath(f"{settings}/shd"), *(e for s in styles for e in s.iter("shd"))]
        return not any(map(has_shade, shades)) and not self._has_backdrop

    def _read_run(self, run: Element, look: Look, is_live: bool, paragraph: _Paragraph) -> None:
        for child in run:
            tag, fields = child.tag, paragraph.fields
            if tag == "lastRenderedPageBreak":
                paragraph.runs.append(Run(PAGE_TURN))
            elif tag == "fldChar":
                self._field_mark(child, is_live, paragraph)
            elif tag == "instrText" and fields:
                fields[-1].code += child.text or ""
            elif tag in INVISIBLE or any(field.hides_runs for field in fields[-20:]):
                continue
            elif not is_live:
                paragraph.was_cut = True
                self.struck += [child.text or ""] if look.struck else []
            elif tag in ("AlternateContent", "Choice"):
                self._read_run(child, look, is_live, paragraph)
            elif tag == "ruby":
                self._read_inline(child, paragraph)
            elif tag in ("drawing", "pict", "object"):
                self._drawing(child, paragraph)
            elif tag in ("footnoteReference", "endnoteReference"):
                note = self.notes.pop((tag.removesuffix("Reference"), child.get("id")), None)
                paragraph.notes += [] if note is None else [note]
            else:
                text = _run_text(child, look, capitals=look.capitals and not paragraph.is_title)
                paragraph.runs.append(Run(text, look.bold, look.shift, look.underlined))

    def _field_mark(self, mark: Element, is_live: bool, paragraph: _Paragraph) -> None:
        kind, fields = mark.get("fldCharType"), paragraph.fields
        if kind == "begin":
            fields.append(Field(mark.find("ffData")))
        elif kind == "separate" and fields:
            fields[-1].has_result = True
        elif kind == "end" and fields:
            ended = fields.pop()
            if is_live and not any(field.hides_runs for field in fields[-20:]):
                self._end_field(ended, paragraph)

    def _end_field(self, field: Field, paragraph: _Paragraph) -> None:
        if (text := field.text) is None:
            where = after(paragraph.text or self.last_text)
            self.omissions.add(self.page, "a field with no saved result", where)
            text = MARK if paragraph.text.strip() else ""
        paragraph.runs.append(Run(text))

    def _drawing(self, drawing: Element, paragraph: _Paragraph) -> None:
        """Keep a drawing's text for after the paragraph, and name what else it shows."""
        if drawing.xpath("*/docPr[@hidden='1']|*[contains(@style, 'visibility:hidden')]"):
            return
        before = paragraph.text
        page = self.page and self.page + sum(run.text == PAGE_TURN for run in paragraph.runs[-500:])
        where = after(before if before.strip() else self.last_text)
        parts = list(_block_elements(drawing, _DRAWN))
        paragraph.boxes += [e for e in parts if e.tag in ("txbxContent", "relIds")]
        paragraph.runs += [Run(e.get("string", "")) for e in parts if e.tag == "textpath"]
        for _ in filter(is_arrow, (e for e in parts if e.tag == "ln")):
            self.omissions.add(page, ARROWS, where)
        embedded = next((e for e in parts if e.tag in _OBJECTS), None)
        pictures = [e.get("rembed") or e.get("rid") for e in parts if e.tag in _PICTURES]
        is_inline = drawing.find("anchor") is None
        if embedded is not None:
            program = embedded.get("ProgID") or embedded.get("progId", "")
            what = _OBJECTS[embedded.tag] or object_name(program)
            self.omissions.add(page, what, where)
        elif not pictures or drawing in self.scanned:
            return
        elif is_inline and is_in_rule(before) and not before.rstrip().endswith(":"):
            self.omissions.add(page, "a picture inside a rule", where)
        elif is_cell_value(drawing, "tc"):
            self.omissions.add(page, "a picture in a table", where)
            return
        else:
            for link in pictures:
                part = self.archive.link(self.part, link)
                self.omissions.add_picture(page, self.archive, part, area_of(drawing), where)
            return
        paragraph.runs.append(Run(MARK if is_inline and before.strip() else ""))


def _block_elements(
    parent: Element, tags: tuple[str, ...] = ("p", "tbl", "altChunk")
) -> Iterator[Element]:
    """Yield the visible elements with these tags, through any content controls around them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag == "sdt" and _is_placeholder(child):
            # A control around a cell or a row keeps its place in the table.
            for text in child.iter("t"):
                text.text = ""
            yield from _block_elements(child, tags)
        elif child.tag not in INVISIBLE:
            yield from _block_elements(child, tags)


def _is_placeholder(control: Element) -> bool:
    """Return whether a content control shows its prompt ("Choose an item."), and not a value."""
    return is_on(value_at(control, "sdtPr/showingPlcHdr"))


def _run_text(element: Element, look: Look, *, capitals: bool) -> str:
    if element.tag in ("sym", "symEx"):
        code = element.get("char", "")
        is_hex = re.fullmatch(r"[\da-fA-F]{1,6}", code)
        return symbol_text(int(code, 16), element.get("font")) if is_hex else ""
    if element.tag != "t":
        return _CHARACTERS.get(element.tag, "")
    pieces = re.split(r"([^\x00-\x7f]+)", element.text or "")
    text = "".join(in_font(piece, look.fonts[at % 2]) for at, piece in enumerate(pieces))
    return re.sub("[a-zà-öø-þ]+", lambda word: word[0].upper(), text) if capitals else text
