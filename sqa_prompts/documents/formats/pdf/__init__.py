"""Read PDF files and pictures of pages: what a person sees on the page is what is read.

PDFium parses the file, and RapidOCR reads pictures. First each page becomes a `Sheet` of words:

- `annotations` adds form values, `drawing` lists lines and pictures, and `words` gets the text,
  with `fonts` for glyphs that the file does not explain;
- `visibility` drops hidden words, and `overprint` finds struck words and watermarks;
- `formulas` joins fractions, and `scans` has `ocr` read what is left.

Then `layout`, `columns` and `tables` arrange the words, `margins` and `outline` drop what belongs
to the page and not to the text, and `blocks` makes paragraphs.
"""

from itertools import groupby
from pathlib import Path
from typing import Any

import pypdfium2

from rcd_io.errors import InputError, name_of
from rcd_io.limits import refuse_above
from sqa_prompts.documents.cues import has_modal
from sqa_prompts.documents.document import CHARACTERS, PAGES, Content
from sqa_prompts.documents.formats.pages import (
    PDFIUM,
    BrokenPage,
    image_page,
    open_image,
    open_pdf,
    pdf_page,
)
from sqa_prompts.documents.formats.pdf import annotations, margins, outline, overprint, scans
from sqa_prompts.documents.formats.pdf.blocks import body_size, content_of
from sqa_prompts.documents.formats.pdf.drawing import read_drawing
from sqa_prompts.documents.formats.pdf.formulas import join_formulas
from sqa_prompts.documents.formats.pdf.layout import Page, pages_of, take_tables
from sqa_prompts.documents.formats.pdf.sheet import Rect, Sheet, text_of
from sqa_prompts.documents.formats.pdf.visibility import (
    drop_hidden_rules,
    show_text,
    visible_pieces,
)
from sqa_prompts.documents.formats.pdf.words import PageText, join_pieces


def read_pdf(path: Path) -> Content:
    """Read a PDF file."""
    sheets, characters = [], 0
    with open_pdf(path) as (source, count):
        refuse_above(count, PAGES, "pages")
        with PDFIUM:
            if source.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
                raise InputError("an XFA form, which only Adobe's viewers show; print it to a PDF")
        for number in range(1, count + 1):
            sheets.append(_read_sheet(source, number))
            characters += sum(len(word.text) for word in sheets[-1].words)
            refuse_above(characters, CHARACTERS, "characters")
        overprint.drop_recurring_watermarks(sheets)
        scans.add_ocr(source, sheets, name_of(path.name))
    return _arrange(sheets)


def read_image(path: Path) -> Content:
    """Read a PNG, JPEG or TIFF file by OCR."""
    sheets = []
    with open_image(path) as (source, count):
        refuse_above(count, scans.SCANNED_PAGES, "scanned pages")
        with scans.scan_progress(name_of(path.name), count) as advance:
            for number in range(1, count + 1):
                try:
                    sheets.append(scans.read_image_page(image_page(source, number), number))
                except InputError as error:
                    sheets.append(Sheet(number, Rect(0, 0, 1, 1), doubts=[str(error)]))
                advance(1)
    return _arrange(sheets)


def _read_sheet(source: Any, number: int) -> Sheet:
    """Return what a page shows as text."""
    try:
        with pdf_page(source, number) as page:
            added = annotations.flatten_annotations(page)
            if not added.flattened:
                sheet = _seen_on(page, number, added)
        if added.flattened:
            with pdf_page(source, number) as page:
                sheet = _seen_on(page, number, added)
    except (pypdfium2.PdfiumError, BrokenPage):
        return Sheet(number, Rect(0, 0, 1, 1), doubts=["broken"])
    annotations.place_typed(sheet, added)
    overprint.drop_overprint(sheet)
    join_formulas(sheet)
    sheet.words = join_pieces(sheet.words)
    return sheet


def _seen_on(page: Any, number: int, added: annotations.Annotations) -> Sheet:
    width, height = page.get_size()
    drawing = read_drawing(page, added.printed)
    sheet = Sheet(number, Rect(0, 0, max(width, 1), max(height, 1)), page.get_rotation())
    sheet.rules, sheet.white_rules = drawing.rules, drawing.white_rules
    sheet.pictures = drawing.pictures
    sheet.strikes, sheet.doubts = added.strikes, added.doubts
    text = PageText(page, sheet, drawing)
    sheet.words = visible_pieces(page, text, drawing, sheet)
    drop_hidden_rules(page, drawing, sheet)
    if hidden := text.owners - {word.owner for word in sheet.words}:
        # PDFium skips text that repeats what is in the same place, even if that is hidden.
        show_text(drawing, set(drawing.texts) - hidden)
        text = PageText(page, sheet, drawing)
        sheet.words = visible_pieces(page, text, drawing, sheet)
    overprint.mark_struck(sheet, added.strokes + drawing.waves, text.letters)
    overprint.doubt_crossed_out(sheet, added.slashes + drawing.slashes)
    return sheet


def _arrange(sheets: list[Sheet]) -> Content:
    pages = [page for sheet in sheets for page in pages_of(sheet)]
    first = max((page for page in pages if page.number == 1), key=_length, default=None)
    margins.drop_line_numbers(pages)
    title = outline.find_title([word for word in first.words if not word.struck]) if first else ""
    for _, own in groupby(pages, key=lambda page: page.number):
        take_tables(list(own))
    notes = margins.drop_running_rows(pages, body_size(pages))
    margins.drop_title_blocks(pages)
    pages = [
        kept for _, own in groupby(pages, lambda page: page.number) for kept in _sort_out([*own])
    ]
    running = [page for page in pages if not page.aside]
    outline.drop_contents(running)  # first, since its entries look like tables and headings
    outline.insert_pictured_numbers(running)
    content = content_of([*pages, *notes])
    content.title = title
    doubts = [(sheet.number, list(dict.fromkeys(sheet.doubts))) for sheet in sheets]
    content.unread = [(number, "; ".join(own)) for number, own in doubts if own]
    if content.unread and not content.blocks:
        raise InputError(content.unread[0][1])
    return content


def _length(page: Page) -> int:
    return sum(map(len, page.rows)) + sum(len(grid.words) for grid in page.grids)


def _sort_out(pages: list[Page]) -> list[Page]:
    """Return a sheet's parts that are content. Turned text is set aside, unless it is most."""
    pages = [page for page in pages if _length(page)]
    main = max((page for page in pages if not page.aside), key=_length, default=None)
    kept = []
    for page in pages:
        if page is main or not (page.aside or page.frame.direction):
            kept.append(page)
            continue
        # Up the edge of the page it is a stamp, and a few words are the label of a chart.
        is_stamp = all(margins.in_margin(page, row[0].base, row[0].base) for row in page.rows)
        is_label = all(len(row) < 3 for row in page.rows) and not page.aside
        is_rule = any(has_modal(text_of(row)) for row in page.rows)
        if page.grids or is_rule or not (is_label or (is_stamp and not page.aside)):
            page.aside = True
            kept.append(page)
    return kept
