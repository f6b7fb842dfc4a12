"""Read OpenDocument texts (ODT) and spreadsheets (ODS), with tracked changes accepted."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.limits import COLUMNS, refuse_above
from rcd_io.runs import Run, in_font, join
from sqa_prompts.documents.cues import voiding_stamp
from sqa_prompts.documents.document import BLOCKS, PAGE_TURN, Block, Content
from sqa_prompts.documents.formats.office.archive import Archive, open_archive
from sqa_prompts.documents.formats.office.equations import mathml, spaced
from sqa_prompts.documents.formats.office.grids import Line, Placed, Sheets, merged_table
from sqa_prompts.documents.formats.office.odf_styles import Counter, Look, Styles
from sqa_prompts.documents.formats.office.omissions import (
    MARK,
    POINTS,
    Omissions,
    after,
    is_cell_value,
    is_in_rule,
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
from sqa_prompts.documents.formats.tree import Element, whole_number

# Elements with no text on the page. "number" is a copy of the automatic number.
_UNSEEN = ("tracked-changes", "annotation", "forms", "number", "ruby-text", "script", "binary-data")
_INDEXES = re.compile(r"table-of-content|[a-z]+-index|bibliography")
_SHAPES = ("frame", "custom-shape", "rect", "ellipse", "circle", "polygon", "path", "caption", "g")
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n", "soft-page-break": PAGE_TURN}
_FORM_FIELD = re.compile(r".*\.FORM(DROPDOWN|CHECKBOX)")


def read_odf(path: Path) -> Content:
    """Read an ODT or ODS file."""
    with open_archive(path, "an OpenDocument file") as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise InputError("encrypted with a password; save a copy without one")
        root = archive.xml("content.xml")
        if root is None or (body := root.find("body/*")) is None:
            raise InputError("broken, or not an OpenDocument file")
        refuse_above(_paragraphs_in(body), BLOCKS, "paragraphs and cells")
        styles = Styles([e for e in (archive.xml("styles.xml"), root) if e is not None])
        if body.tag == "spreadsheet":
            sheets = Sheets()
            _Reader(archive, styles, body, sheets.omissions).add_sheets(sheets)
            return sheets.content()
        reader = _Reader(archive, styles, body, Omissions())
        blocks = reader.blocks(body, Look(shaded=styles.has_backdrop))
        meta = archive.xml("meta.xml")
        # Logos and page numbers are not missed, so this reader's omissions are ignored.
        in_margins = _Reader(archive, styles, body, Omissions())
        running = [block for each in styles.margins for block in in_margins.blocks(each)]
    blocks[:0] = running_rules(running)
    unread = reader.omissions.report(blocks)
    reasons = dict.fromkeys(reason for block in running for reason in voiding_stamp(block.text))
    unread += [(None, reason) for reason in reasons]
    # The saved page breaks are trusted only if they add up to the saved number of pages.
    if meta is None or meta.xpath("meta/document-statistic/@page-count") != [str(reader.page)]:
        unread = [(None, reason) for _, reason in unread]
        for block in blocks:
            block.page, block.text = None, block.text.replace(PAGE_TURN, " ")
    return with_text(Content(blocks, reader.title, unread))


@dataclass
class _Paragraph:
    """A paragraph that is being read."""

    runs: list[Run] = field(default_factory=list)
    notes: list[Element] = field(default_factory=list)
    boxes: list[Element] = field(default_factory=list)
    cut: str = ""  # its struck text


@dataclass
class _List:
    counter: Counter
    style: Element | None
    level: int


class _Reader:
    """Turns the body of a document into blocks, counting pages and list numbers on the way."""

    def __init__(
        self, archive: Archive, styles: Styles, body: Element, omissions: Omissions
    ) -> None:
        self.archive, self.styles, self.body, self.omissions = archive, styles, body, omissions
        self.page: int | None = 1 if body.tag == "text" else None
        self.title = self.last_text = self.cut = ""
        self.count = 0  # of blocks
        self.headings = Counter()
        self.counters: dict[object, Counter] = {}  # by a list's id, and the latest for each style
        self.deletions = set(body.xpath("tracked-changes/changed-region[deletion]/@id"))
        self.deleting = False  # between the marks of a tracked deletion
        self.controls = {each.get("id"): each for each in body.iterfind("forms//*[@id]")}

    def blocks(self, parent: Element, look: Look | None = None) -> list[Block]:
        blocks: list[Block] = []
        self._add_blocks(parent, blocks, look or Look())
        return tidy(blocks)

    def _add_blocks(self, parent: Element, blocks: list[Block], look: Look) -> None:
        for child in parent:
            if child.tag in ("p", "h"):
                blocks += self._paragraph(child, look)
            elif child.tag == "list":
                blocks += self._list(child, look, None)
            elif child.tag == "numbered-paragraph":
                level = whole_number(child.get("level"), 1)
                counter = self.counters.setdefault(child.get("list-id"), Counter())
                own = _List(counter, self.styles.lists.get(child.get("style-name")), level)
                blocks += self._item(child, look, own)
            elif child.tag == "table":
                self._turn_page("table", child)
                blocks += merged_table(list(self._lines(child)), blocks[-1] if blocks else None)
            elif child.tag in _SHAPES:
                self._shape(child, paragraph := _Paragraph())
                blocks += self._with_attached([], paragraph)
            elif child.tag == "soft-page-break":
                self.page = self.page and self.page + 1
            elif _INDEXES.fullmatch(child.tag):
                self.blocks(child)  # for its page breaks
            elif not self._is_unseen(child):
                self._add_blocks(child, blocks, look)

    def _is_unseen(self, element: Element) -> bool:
        """Return whether an element is not shown. Also follow the marks of tracked deletions."""
        if (
            element.tag in ("change-start", "change-end")
            and element.get("change-id") in self.deletions
        ):
            self.deleting = element.tag == "change-start"
        is_hidden = element.tag == "section" and element.get("display") == "none"
        return element.tag in _UNSEEN or is_hidden or element.get("is-hidden") == "true"

    def _turn_page(self, family: str, element: Element) -> None:
        name = element.get("style-name")
        breaks = self.styles.get(family, name, "break-before") == "page"
        if (
            self.page
            and self.count
            and (breaks or self.styles.get(family, name, "master-page-name"))
        ):
            self.page += 1

    # Lists.

    def _list(self, element: Element, look: Look, outer: _List | None) -> Iterator[Block]:
        first = element.find("*/*[@style-name]")
        name = element.get("style-name")
        if not (name or outer or first is None):
            name = self.styles.get("paragraph", first.get("style-name"), "list-style-name")
        style = self.styles.lists.get(name, outer.style if outer else None)
        if outer:
            own = _List(outer.counter, style, outer.level + 1)
        else:
            latest = style if element.get("continue-numbering") == "true" else ""
            counter = self.counters.get(element.get("continue-list", latest)) or Counter()
            own = _List(
                self.headings if style is not None and style is self.styles.outline else counter,
                style,
                1,
            )
            self.counters[style] = self.counters[element.get("id")] = own.counter
        for item in element:
            yield from self._item(item, look, own)

    def _item(self, item: Element, look: Look, own: _List) -> Iterator[Block]:
        is_first = item.tag != "list-header"
        for child in item:
            if child.tag == "list":
                yield from self._list(child, look, own)
            elif child.tag == "soft-page-break":
                self.page = self.page and self.page + 1
            elif child.tag in ("p", "h"):
                yield from self._paragraph(child, look, own, item if is_first else None)
                is_first = False

    # Paragraphs.

    def _paragraph(
        self, element: Element, look: Look, inside: _List | None = None, item: Element | None = None
    ) -> Iterator[Block]:
        """Yield a paragraph's blocks. `item` is the list item, if the paragraph has its number."""
        style = element.get("style-name")
        look = self.styles.look("paragraph", style, look)
        if element.find(".//hidden-paragraph[@is-hidden='true']") is not None:
            return
        self._turn_page("paragraph", element)
        self._read_inline(element, look, paragraph := _Paragraph())
        text = spaced(join(paragraph.runs))
        page = self.page and self.page + text[: len(text) - len(text.lstrip())].count(PAGE_TURN)
        self.page = self.page and self.page + text.count(PAGE_TURN)
        self.cut += paragraph.cut
        self.count += 1
        refuse_above(self.count, 5 * BLOCKS, "paragraphs")  # with empty ones
        level = whole_number(element.get("outline-level"), 1) if element.tag == "h" else 0
        number = ""
        if look.hidden and not text.strip():
            return
        if inside and item is not None:
            number = inside.counter.next(inside.style, inside.level, item.get("start-value"))
        elif level and not inside:
            number = self._outline_number(element, level)
        name, own = self.styles.name(style), []
        is_left = has_words(text) or (text.strip() and not paragraph.cut and BLANK not in text)
        if is_left and not LEFT_OUT_STYLE.match(name):
            block = Block(f"{number} {text.strip()}".strip(), page=page, numbered=bool(number))
            block.indent = (inside.level + 0.5 * (item is None)) if inside else 0
            block.prominent = is_bold(paragraph.runs)
            if level:
                block.kind, block.level = "heading", level
            else:
                apply_style(block, name)
            self.title = self.title or (block.text if name == "title" else "")
            self.last_text = block.text
            own = [block]
        elif level and paragraph.cut:  # what stands under it is not under the heading before
            own = [Block("", "heading", page, level)]
        yield from self._with_attached(own, paragraph)
        if self.page and self.styles.get("paragraph", style, "break-after") == "page":
            self.page += 1

    def _outline_number(self, heading: Element, level: int) -> str:
        own = self.styles.get("paragraph", heading.get("style-name"), "list-style-name")
        if own == "" or heading.get("is-list-header") == "true":
            return ""
        start = (
            heading.get("start-value", "1") if heading.get("restart-numbering") == "true" else None
        )
        return self.headings.next(self.styles.outline, level, start).removeprefix("-")

    def _with_attached(self, own: list[Block], paragraph: _Paragraph) -> list[Block]:
        notes = [block for note in paragraph.notes for block in as_note(self.blocks(note))]
        return arranged(own, notes, [b for box in paragraph.boxes for b in self.blocks(box)])

    def _read_inline(self, parent: Element, look: Look, paragraph: _Paragraph) -> None:
        self._add_text(parent.text, look, paragraph)
        for child in parent:
            is_live = not (look.hidden or look.struck or self.deleting)
            if child.tag == "soft-page-break":
                paragraph.runs.append(Run(PAGE_TURN))
            elif self._is_unseen(child):
                pass
            elif child.tag == "note":
                paragraph.notes += child.findall("note-body") if is_live else []
            elif child.tag in _SHAPES:
                if is_live or child.get("anchor-type") != "as-char":
                    self._shape(child, paragraph)
            elif (text := self._fixed_text(child)) is not None:
                self._add_text(text, look._replace(font=None), paragraph)
            else:
                inner = self.styles.look("text", child.get("style-name"), look)
                self._read_inline(child, inner, paragraph)
            self._add_text(child.tail, look, paragraph)

    def _add_text(self, text: str | None, look: Look, paragraph: _Paragraph) -> None:
        if text and look.struck:
            paragraph.cut += text
        elif text and not (look.hidden or self.deleting or (look.white and not look.shaded)):
            shown = text if text in _CHARACTERS.values() else re.sub(r"[ \t\r\n]+", " ", text)
            shown = in_font(shown, look.font)
            paragraph.runs.append(Run(shown, look.bold, look.shift, look.underlined))

    def _fixed_text(self, element: Element) -> str | None:
        """Return the text of a space, a form field or a placeholder, or None for other elements."""
        if element.tag == "placeholder" or element.get("showing-place-holder") == "true":
            return BLANK
        if (
            element.tag == "control"
            and (control := self.controls.get(element.get("control"))) is not None
        ):
            if control.tag in ("checkbox", "radio"):
                is_set = (
                    control.get("current-state") == "checked"
                    or control.get("current-selected") == "true"
                )
                return f"{'☒' if is_set else '☐'} {control.get('label', '')}"
            chosen = control.xpath("@current-value|option[@current-selected='true']/@label")
            return ", ".join(chosen) or control.get("label") or BLANK
        if element.tag.startswith("fieldmark") and (
            kind := _FORM_FIELD.fullmatch(element.get("type", ""))
        ):
            settings = {each.get("name"): each.get("value") for each in element}
            if kind[1] == "CHECKBOX":
                return "☒" if settings.get("Checkbox_Checked") == "true" else "☐"
            entries = element.xpath("param[@name='Dropdown_ListEntry']/@value")
            return (
                "".join(entries[whole_number(settings.get("Dropdown_Selected"), 0) :][:1]) or BLANK
            )
        return _CHARACTERS.get(element.tag)

    def _shape(self, shape: Element, paragraph: _Paragraph) -> None:
        """Read a frame's formula, keep its text for later, and name what else it shows."""
        before = spaced(join(paragraph.runs[-60:]))
        where = after(before if before.strip() else self.last_text)
        is_inline = shape.get("anchor-type") == "as-char"
        shown = next(shape.iterchildren("text-box", "object", "object-ole", "image"), None)
        if shown is None or shown.tag == "text-box":
            paragraph.boxes.append(shape if shown is None else shown)
            return
        part = posixpath.normpath(shown.get("href", ""))
        if shown.tag != "image":
            root = shown.find("math") if len(shown) else self.archive.xml(f"{part}/content.xml")
            if root is not None and root.tag == "math":
                paragraph.runs.append(mathml(root))
                return
            is_chart = root is not None and root.find("body/chart") is not None
            self.omissions.add(self.page, "a chart" if is_chart else "an embedded object", where)
        elif is_inline and is_in_rule(before):
            self.omissions.add(self.page, "a picture inside a rule", where)
        elif self.page and is_cell_value(shape, "table-cell"):
            self.omissions.add(self.page, "a picture in a table", where)
        else:
            area = _points(shape.get("width")) * _points(shape.get("height"))
            self.omissions.add_picture(self.page, self.archive, part, area, where)
            return
        paragraph.runs.append(Run(MARK if is_inline and before.strip() else ""))

    # Tables and sheets.

    def add_sheets(self, sheets: Sheets) -> None:
        for table in self.body.iterfind("table"):
            if self.styles.get("table", table.get("style-name"), "display") == "false":
                continue
            name = table.get("name", "")
            where = f"on sheet {name!r}"
            if table.xpath(
                ".//table-row[@visibility='filter']|.//table-row-group[@display='false']"
            ):
                self.omissions.add(None, f"cells hidden by a filter or a closed group {where}")
            for applied in set(table.xpath("conditional-formats//@apply-style-name")):
                if self.styles.look(
                    "table-cell", applied.replace("_", "_5f_").replace(" ", "_20_"), Look()
                ).struck:
                    what = "a conditional format that may strike rows through"
                    self.omissions.add(None, what, where)
            for _ in table.xpath(".//table-cell[@formula and not(p) and not(@value-type)]"):
                self.omissions.add(None, "a formula with no saved result", where)
            lines = list(self._lines(table, sheets))
            sheets.add(
                name, lines, [b for each in table.iterfind("shapes") for b in self.blocks(each)]
            )

    def _lines(self, table: Element, sheets: Sheets | None = None) -> Iterator[Line]:
        """Yield the visible cells of each visible row. In a sheet, empty cells are left out."""
        columns: list[Element] = []
        for column in _descend(table, "table-column"):
            repeats = whole_number(column.get("number-columns-repeated"), 1)
            columns += [column] * min(repeats, COLUMNS - len(columns))
        merged: dict[int, tuple[int, Placed]] = {}  # by column: the last row, and the cell
        number = 0
        for row in _descend(table, "table-row", "soft-page-break"):
            if row.tag == "soft-page-break":
                self.page = self.page and self.page + 1
                continue
            is_blank = not row.xpath("*/*")
            repeats = whole_number(row.get("number-rows-repeated"), 1)
            for _ in range(1 if is_blank else repeats):
                number += repeats if is_blank else 1
                merged = {at: span for at, span in merged.items() if span[0] >= number}
                line = [Placed([], at, c.width, True, c.struck) for at, (_, c) in merged.items()]
                if row.get("visibility", "visible") == "visible":
                    for cell, height in self._cells(row, columns, bool(sheets)):
                        line.append(cell)
                        merged |= {cell.left: (number + height - 1, cell)} if height > 1 else {}
                    if sheets:
                        sheets.count(len(line))
                    yield sorted(line, key=lambda cell: cell.left)
                self.count += 1 + len(line)
                refuse_above(self.count, 5 * BLOCKS, "paragraphs and cells")

    def _cells(
        self, row: Element, columns: list[Element], is_sheet: bool
    ) -> Iterator[tuple[Placed, int]]:
        """Yield a row's cells, each with the number of rows that it covers."""
        at, top, bottom = 0, self.page, self.page
        behind = Look(shaded=self.styles.is_tinted(row))
        for cell in row:
            repeats = min(whole_number(cell.get("number-columns-repeated"), 1), COLUMNS - at)
            is_read = cell.tag == "table-cell" and (len(cell) or not is_sheet)
            for left in range(at, at + repeats) if is_read else ():
                column = columns[left].attrib if left < len(columns) else {}
                if column.get("visibility", "visible") != "visible":
                    continue
                usual = row.get("default-cell-style-name") or column.get("default-cell-style-name")
                style = cell.get("style-name", usual)
                look = self.styles.look("table-cell", style, behind)
                look = look if is_sheet else Look(shaded=look.shaded)
                look = look._replace(struck=True) if self.styles.is_crossed(style) else look
                self.page, self.cut = top, ""
                blocks = self.blocks(cell, look)
                bottom = bottom and self.page and max(bottom, self.page)
                width = whole_number(cell.get("number-columns-spanned"), 1) or 1
                placed = Placed(blocks, left, width, struck="" if blocks else self.cut)
                yield placed, whole_number(cell.get("number-rows-spanned"), 1)
            at += repeats
        self.page = bottom


def _paragraphs_in(body: Element) -> int:
    """Count the paragraphs with text. A cell or a row may be stored once, with its repeats."""
    count = int(body.xpath("count(.//p[text() or span])"))
    for cell in body.xpath(
        ".//table-cell[p][@number-columns-repeated or ../@number-rows-repeated]"
    ):
        rows = whole_number(cell.getparent().get("number-rows-repeated"), 1)
        count += rows * whole_number(cell.get("number-columns-repeated"), 1) - 1
    return count


def _descend(parent: Element, *tags: str) -> Iterator[Element]:
    """Yield a table's rows or columns, through the groups around them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag.endswith(("-rows", "-columns", "-group")):
            yield from _descend(child, *tags)


def _points(length: str | None) -> float:
    found = re.fullmatch(r"(\d{1,5}(?:\.\d+)?)(pt|in|cm|mm|px)", length or "")
    return float(found[1]) * POINTS[found[2]] if found else 0
