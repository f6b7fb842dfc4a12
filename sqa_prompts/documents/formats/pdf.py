"""PDF, through PDFium: pages of words, then lines, tables and paragraphs."""

import re
from collections import Counter
from itertools import groupby
from pathlib import Path

import pypdfium2

from rcd_io.errors import InputError
from sqa_prompts.documents import limits
from sqa_prompts.documents.block import Block, Content
from sqa_prompts.documents.formats import tables
from sqa_prompts.documents.formats.furniture import furniture, page_keys
from sqa_prompts.documents.formats.lines import Line, paragraphs
from sqa_prompts.documents.formats.pdf_aligned import heads_table
from sqa_prompts.documents.formats.pdf_columns import Row, rows_of, text_of
from sqa_prompts.documents.formats.pdf_contents import drop_contents_rows
from sqa_prompts.documents.formats.pdf_flow import body_type, page_flow, whole_table
from sqa_prompts.documents.formats.pdf_letters import mend_letters
from sqa_prompts.documents.formats.pdf_numbers import count_pictured
from sqa_prompts.documents.formats.pdf_page import Page, read_page
from sqa_prompts.documents.formats.pdf_tables import Grid, take_tables
from sqa_prompts.documents.formats.pdf_title import title_on

_SCANNED = "scanned, with no text to read; run OCR on it first"
_PICTURED = "mostly a picture; if it is a scan, run OCR on it first"
_MARGIN = 0.12  # of a page's height


def read(path: Path) -> Content:
    pages, unread = _pages(path)
    for page in pages:
        page.words = [word for row in rows_of(page.words) for word in mend_letters(row)]
    title = title_on(pages[0].words) if pages else ""
    grids = [take_tables(page) for page in pages]
    rows = [rows_of(page.words) for page in pages]
    edges = furniture([[(text_of(row), round(row[0].base / 6)) for row in page] for page in rows])
    rows = [
        [r for at, r in enumerate(own) if at not in edge or _is_body(page, own, at)]
        for page, own, edge in zip(pages, rows, edges, strict=True)
    ]
    _drop_ruled_furniture(pages, grids)
    for page, page_rows, page_grids in zip(pages, rows, grids, strict=True):
        if _is_cover(page, page_rows) and any(rows[1:]):
            continue
        if not page_grids and (reason := _fault(page, page_rows)):
            unread[page.number] = reason
            page_rows.clear()
        elif _is_mostly_picture(page, page_rows, page_grids):
            unread[page.number] = _PICTURED  # its few words may be a stamp or a rule, so they stay
    if unread and not any(rows) and not any(grids):
        raise InputError(next(iter(unread.values())))
    drop_contents_rows(rows)
    count_pictured(pages, rows)
    body = body_type(rows)
    flow = [
        part
        for at, page in enumerate(pages)
        for part in page_flow(page.number, rows[at], grids[at], body)
    ]
    blocks: list[Block] = []
    for is_text, parts in groupby(flow, key=lambda part: isinstance(part, Line)):
        if is_text:
            blocks += paragraphs(part for part in parts if isinstance(part, Line))
        else:
            found = whole_table([part for part in parts if not isinstance(part, Line)], body)
            blocks += tables.table_blocks(found, blocks[-1] if blocks else None)
    return Content(blocks, title, dict(sorted(unread.items())))


def _pages(path: Path) -> tuple[list[Page], dict[int, str]]:
    try:
        source = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        locked = re.search("password|security", str(error), re.IGNORECASE)
        raise InputError(
            "encrypted; save a copy without a password" if locked else "broken, or not a PDF"
        ) from None
    pages, unread, words = [], {}, 0
    try:
        limits.refuse_above(len(source), limits.PAGES, "pages")
        for at in range(len(source)):
            try:
                sheet = source[at]
                pages.append(read_page(sheet, at + 1))
                sheet.close()
            except pypdfium2.PdfiumError:
                unread[at + 1] = "broken"
                continue
            words += sum(len(word.text) for word in pages[-1].words)
            limits.refuse_above(words, limits.CHARACTERS, "characters")
    finally:
        source.close()
    return pages, unread


def _pictured(page: Page) -> float:
    area = sum((box.right - box.left) * (box.bottom - box.top) for box in page.shapes.pictures)
    return area / (page.width * page.height or 1)


def _in_margin(page: Page, top: float, bottom: float) -> bool:
    return top < _MARGIN * page.height or bottom > (1 - _MARGIN) * page.height


def _is_body(page: Page, rows: list[Row], at: int) -> bool:
    """On a page with few lines, the first or the last may be far from its edge."""
    return 0.25 < rows[at][0].base / (page.height or 1) < 0.75 or heads_table(rows, at)


def _is_cover(page: Page, rows: list[Row]) -> bool:
    """A title in large type over a picture; a stamp on a scan is smaller or shorter."""
    large = [
        w for row in rows for w in row if w.size >= 18 and not _in_margin(page, w.base, w.base)
    ]
    return page.number == 1 and len(large) >= 4 and all(word.text.isprintable() for word in large)


def _is_mostly_picture(page: Page, rows: list[Row], grids: list[Grid]) -> bool:
    cells = [cell for grid in grids for row in grid.rows for _, cell in row]
    words = [word for row in (*rows, *cells) for word in row]
    letters = sum(len(w.text) for w in words if not _in_margin(page, w.base, w.base))
    return not page.recognised and letters < 400 and _pictured(page) > 0.7


def _fault(page: Page, rows: list[Row]) -> str | None:
    text, pictured = "".join(word.text for row in rows for word in row), _pictured(page)
    # A stamp stands nearer to the edge than a page's text begins.
    stamped = all(abs(row[0].base / (page.height or 1) - 0.5) > 0.43 for row in rows)
    if (pictured > 0.5 and (len(text) < 80 or stamped) and not (page.recognised and text)) or (
        not text and (pictured > 0.05 or page.shapes.paths > 200)
    ):
        return _SCANNED
    if sum(not c.isprintable() or c == "\ufffd" for c in text) > 0.3 * len(text):
        return "its fonts do not say which letters they show; run OCR on it first"
    return None


def _drop_ruled_furniture(pages: list[Page], grids: list[list[Grid]]) -> None:
    """A company's title block: a small table in the margin, the same but for the page's number."""

    def keys(page: Page, grid: Grid) -> set[tuple[str, int]]:
        if grid.bottom - grid.top >= 120 or not _in_margin(page, grid.top, grid.bottom):
            return set()
        text = " ".join(word.text for row in grid.rows for _, cell in row for word in cell)
        return {(key, round(grid.top / 6)) for key in page_keys(text, page.number)}

    paged = list(zip(pages, grids, strict=True))
    seen = Counter(key for page, own in paged for grid in own for key in keys(page, grid))
    least = max(2, min(len(pages) / 2, 6))
    for page, own in paged:
        own[:] = [grid for grid in own if all(seen[key] < least for key in keys(page, grid))]
