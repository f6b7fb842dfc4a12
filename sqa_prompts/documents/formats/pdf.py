"""Read PDF files.

`pdf_page` gets each page's words from PDFium, and `pdf_layout` arranges them in rows, columns and
tables. This module works across pages: it drops running headers and the table of contents, reports
scanned pages, joins tables, and makes the blocks.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import pypdfium2

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above
from sqa_prompts.documents.cues import marker_of, pattern, title_of
from sqa_prompts.documents.document import CHARACTERS, GUESSED, PAGE_TURN, PAGES, Block, Content
from sqa_prompts.documents.formats import tables
from sqa_prompts.documents.formats.pdf_layout import (
    Grid,
    Row,
    aligned_tables,
    columns_of,
    heads_table,
    rows_of,
    take_tables,
    text_of,
)
from sqa_prompts.documents.formats.pdf_page import Page, Word, join_letters, read_page
from sqa_prompts.documents.formats.text import Line, page_keys, paragraphs, running_lines

_SCANNED = "scanned, with no text to read; run OCR on it first"
_PICTURED = "mostly a picture; if it is a scan, run OCR on it first"
_MARGIN = 0.12  # of a page's height
_FOOTNOTE = re.compile(r"(?:\d{1,3}\)?|[*†]) ?[^\W\d]")
_DIGIT, _DOT = 0.5, 0.25  # widths, in ems

# The table of contents.
_ENTRY_PAGE = re.compile(r"(?:\s{2}|[.·_…] ?[.·_…] ?)(\d{1,4}|[ivx]{1,5})$")
_ENTRY_GAP = 12  # most rows between two entries: titles with no page, wrapped lines, a footer
_MIN_ENTRIES = 4
_LETTERS = 24  # titles are compared by this many letters


@dataclass(frozen=True)
class _BodyFont:
    """The type size and line spacing of the document's ordinary text."""

    size: float
    leading: float  # distance between baselines, as a multiple of `size`


class _Entry(NamedTuple):
    """An entry of the table of contents."""

    at: int  # the index of its row in the whole document
    title: str
    page: int  # 0 in the front matter


def read_pdf(path: Path) -> Content:
    """Read a PDF file."""
    pages, unread = _read_pages(path)
    for page in pages:
        page.words = [word for row in rows_of(page.words) for word in join_letters(row)]
    title = _title(pages[0].words) if pages else ""
    grids = [take_tables(page) for page in pages]  # by page, as are the rows
    rows = _body_rows(pages)
    _drop_title_blocks(pages, grids)
    for page, page_rows, page_grids in zip(pages, rows, grids, strict=True):
        if _is_cover(page, page_rows) and any(rows[1:]):
            continue
        if not page_grids and (reason := _why_unreadable(page, page_rows)):
            unread[page.number] = reason
            page_rows.clear()
        elif _is_mostly_picture(page, page_rows, page_grids):
            unread[page.number] = _PICTURED  # its few words are kept, since they may be a rule
    if unread and not any(rows) and not any(grids):
        raise InputError(next(iter(unread.values())))
    _drop_contents(rows)  # first, since its entries look like tables and headings
    _insert_pictured_numbers(pages, rows)
    return Content(_blocks(pages, rows, grids), title, sorted(unread.items()))


def _read_pages(path: Path) -> tuple[list[Page], dict[int, str]]:
    """Return the pages that PDFium can read, and the numbers of those that it cannot."""
    try:
        source = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        locked = re.search("password|security", str(error), re.IGNORECASE)
        raise InputError(
            "encrypted; save a copy without a password" if locked else "broken, or not a PDF"
        ) from None
    pages, unread, characters = [], {}, 0
    try:
        refuse_above(len(source), PAGES, "pages")
        for at in range(len(source)):
            try:
                sheet = source[at]
                pages.append(read_page(sheet, at + 1))
                sheet.close()
            except pypdfium2.PdfiumError:
                unread[at + 1] = "broken"
                continue
            characters += sum(len(word.text) for word in pages[-1].words)
            refuse_above(characters, CHARACTERS, "characters")
    finally:
        source.close()
    return pages, unread


def _title(words: list[Word]) -> str:
    """Return the longest title-like text in the largest type on the first page that has one."""
    for size in sorted({round(word.size) for word in words}, reverse=True)[:3]:
        rows = rows_of([word for word in words if round(word.size) == size])
        titles = [""]
        for above, row in zip([None, *rows], rows, strict=False):
            if above and row[0].base - above[0].base > 1.6 * row[0].size:
                titles.append("")
            titles[-1] += f" {text_of(row)}"
        fitting = [title for title in map(str.strip, titles) if _is_title(title)]
        # In the type size of the body text, only the first line can be the title.
        if any(len(title.split()) >= 40 for title in titles):
            return next((title for title in fitting if title == titles[0].strip()), "")
        if fitting or any(marker_of(title.strip()) for title in titles):
            return max(fitting, key=len, default="")
    return ""


def _is_title(text: str) -> bool:
    # Reject a sentence, a label, or an entry of the table of contents.
    is_other = re.search(r"(?:\s[a-z\d]{3,}\.|:|\s\s\d+)$", text[-40:])
    fits = len(text.split()) < 25 and re.search(r"[^\W\d]{3}", text)
    return bool(fits and not (is_other or marker_of(text) or pattern("contents").fullmatch(text)))


# Blocks, in reading order.


def _blocks(pages: list[Page], rows: list[list[Row]], grids: list[list[Grid]]) -> list[Block]:
    body = _body_font(rows)
    flow = [
        part
        for at, page in enumerate(pages)
        for part in _page_flow(page.number, rows[at], grids[at], body)
    ]
    blocks: list[Block] = []
    for is_text, parts in groupby(flow, key=lambda part: isinstance(part, Line)):
        if is_text:
            blocks += paragraphs(part for part in parts if isinstance(part, Line))
        else:
            found = _join_table([part for part in parts if not isinstance(part, Line)], body)
            blocks += tables.table_blocks(found, blocks[-1] if blocks else None)
    return blocks


def _body_font(rows: list[list[Row]]) -> _BodyFont:
    sizes = Counter(round(word.size, 1) for page in rows for row in page for word in row)
    size = sizes.most_common(1)[0][0] if sizes else 10
    steps = Counter(
        round((below[0].base - row[0].base) / row[0].size, 1)
        for page in rows
        for column in columns_of(page)
        for row, below in pairwise(column)
        if below[0].text[0].islower() and not marker_of(text_of(below))
    )
    return _BodyFont(size, steps.most_common(1)[0][0] if steps else 1.2)


def _page_flow(
    page: int, rows: list[Row], grids: list[Grid], body: _BodyFont
) -> Iterator[Line | tuple[int, Grid]]:
    """Yield a page's lines and tables in reading order. A table comes with its page number."""
    top = float("-inf")
    for grid in [*grids, None]:
        bottom = grid.top if grid else float("inf")
        above = [row for row in rows if top <= row[0].base < bottom]
        for column in columns_of(above) if above else ():
            left = min(row[0].left for row in column)
            right = max(row[-1].right for row in column)
            for part in aligned_tables(column, body.leading):
                if isinstance(part, Grid):
                    yield page, part
                else:
                    lines = list(_lines(part, page, left, right, body))
                    for line in lines[_footnotes_start(part, body) :] if not grid else ():
                        line.footnote = True
                    yield from lines
        if grid:
            yield page, grid
        top = bottom


def _lines(
    rows: list[Row], page: int, left: float, right: float, body: _BodyFont
) -> Iterator[Line]:
    """Measure each row within the column that runs from `left` to `right`."""
    above = None
    for row in rows:
        main = max(row, key=lambda word: len(word.text))
        letter = main.size / 2
        line = Line(
            text_of(row),
            page,
            round((row[0].left - left) / body.size) * 2,
            (right - row[-1].right) / letter,
        )
        line.first = above is None
        line.spaced = above is not None and main.base - above > (body.leading + 0.25) * main.size
        bold = all(word.bold for word in row if any(map(str.isalpha, word.text)))
        if (bold and any(word.bold for word in row)) or main.size > 1.12 * body.size:
            line.level = GUESSED + max(0, 200 - 2 * round(main.size))
        yield line
        above = main.base


def _footnotes_start(rows: list[Row], body: _BodyFont) -> int:
    """Return the index of the first footnote in the small type at the bottom of a column."""
    start = len(rows)
    while start and max(word.size for word in rows[start - 1]) < 0.93 * body.size:
        start -= 1
    marks = (at for at in range(start, len(rows)) if _opens_footnote(rows[at]))
    return next(marks, len(rows)) if start else len(rows)


def _opens_footnote(row: Row) -> bool:
    """Return whether the row starts with a footnote mark.

    "(1)" starts an item of small print instead, unless it is smaller than the rest of the row.
    """
    text, size = text_of(row), max(word.size for word in row)
    raised = any(word.size < 0.85 * size for word in row[:2])
    return bool(_FOOTNOTE.match(text) or (raised and re.match(r"[(\[]? ?\d", text)))


def _join_table(parts: list[tuple[int, Grid]], body: _BodyFont) -> list[tables.Row]:
    """Join a table's parts from several pages. Drop repeated headers, and rejoin split rows."""
    rows: list[tables.Row] = []
    for index, (page, grid) in enumerate(parts):
        found = [
            [
                list(paragraphs(_lines(rows_of(words), page, box.left, box.right - 5, body)))
                for box, words in row
            ]
            for row in grid.rows
        ]
        for block in (block for row in found for cell in row for block in cell):
            block.prominent, block.level = False, 0
        texts = [list(map(tables.cell_text, row)) for row in rows[:3]]
        while index and found and list(map(tables.cell_text, found[0])) in texts:
            found.pop(0)
        new_page = index > 0 and page != parts[index - 1][0]
        if new_page and found and rows and _continues_row(found[0], rows[-1]):
            for cell, rest in zip(rows[-1], found.pop(0), strict=True):
                if cell and rest and not cell[-1].ends_sentence and not marker_of(rest[0].text):
                    cell[-1].text += PAGE_TURN + rest.pop(0).text
                cell += rest
        rows += found
    return rows


def _continues_row(row: tables.Row, above: tables.Row) -> bool:
    """Return whether the first row on a page is the rest of the last row on the previous page."""
    if len(row) != len(above):
        return False
    cut = any(
        a and b and not a[-1].ends_sentence and b[0].text[0].islower() and a[-1].words > 5
        for a, b in zip(above, row, strict=True)
    )
    return not row[0] or (cut and not any(map(str.isdigit, tables.cell_text(row[0])[:8])))


# Running headers and footers.


def _body_rows(pages: list[Page]) -> list[list[Row]]:
    """Return each page's rows without its running header and footer."""
    rows = [rows_of(page.words) for page in pages]
    edges = running_lines(
        [[(text_of(row), round(row[0].base / 6)) for row in page] for page in rows]
    )
    return [
        [row for at, row in enumerate(own) if at not in edge or _is_body(page, own, at)]
        for page, own, edge in zip(pages, rows, edges, strict=True)
    ]


def _is_body(page: Page, rows: list[Row], at: int) -> bool:
    """Return whether a repeated row is content: it is in mid-page, or is a table's header."""
    return 0.25 < rows[at][0].base / (page.height or 1) < 0.75 or heads_table(rows, at)


def _drop_title_blocks(pages: list[Page], grids: list[list[Grid]]) -> None:
    """Drop small tables in the margin that are the same on each page, except for its number."""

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


def _in_margin(page: Page, top: float, bottom: float) -> bool:
    return top < _MARGIN * page.height or bottom > (1 - _MARGIN) * page.height


# Pages that cannot be read.


def _why_unreadable(page: Page, rows: list[Row]) -> str | None:
    """Return the reason that the page has no usable text, if there is one."""
    text, pictured = "".join(word.text for row in rows for word in row), _picture_share(page)
    # A stamp on a scan is closer to the edge than ordinary text is.
    stamped = all(abs(row[0].base / (page.height or 1) - 0.5) > 0.43 for row in rows)
    if (pictured > 0.5 and (len(text) < 80 or stamped) and not (page.recognised and text)) or (
        not text and (pictured > 0.05 or page.shapes.paths > 200)
    ):
        return _SCANNED
    if sum(not c.isprintable() or c == "\ufffd" for c in text) > 0.3 * len(text):
        return "its fonts do not say which letters they show; run OCR on it first"
    return None


def _is_mostly_picture(page: Page, rows: list[Row], grids: list[Grid]) -> bool:
    cells = [cell for grid in grids for row in grid.rows for _, cell in row]
    words = [word for row in (*rows, *cells) for word in row]
    letters = sum(len(w.text) for w in words if not _in_margin(page, w.base, w.base))
    return not page.recognised and letters < 400 and _picture_share(page) > 0.7


def _is_cover(page: Page, rows: list[Row]) -> bool:
    """Return whether the page has a title in large type. A stamp is smaller or shorter."""
    large = [
        w for row in rows for w in row if w.size >= 18 and not _in_margin(page, w.base, w.base)
    ]
    return page.number == 1 and len(large) >= 4 and all(word.text.isprintable() for word in large)


def _picture_share(page: Page) -> float:
    """Return the share of the page's area that pictures cover."""
    area = sum((box.right - box.left) * (box.bottom - box.top) for box in page.shapes.pictures)
    return area / (page.width * page.height or 1)


# The table of contents.


def _drop_contents(pages: list[list[Row]]) -> None:
    """Remove the table of contents, recognised by page numbers that lead to its titles."""
    placed = [(number, row) for number, rows in enumerate(pages) for row in rows]
    texts = [text_of(row) for _, row in placed]
    entries = [
        _Entry(at, _key(text[: match.start()]), int(match[1]) if match[1].isdigit() else 0)
        for at, text in enumerate(texts)
        if (match := _ENTRY_PAGE.search(text, max(0, len(text) - 12)))
    ]
    listed = {entry.at for entry in entries}
    found: dict[str, set[int]] = defaultdict(set)
    for at, text in enumerate(texts):
        if at not in listed and (key := _key(text)):
            found[key].add(placed[at][0])
    dropped = set()
    for run in _runs(entries):
        above = range(run[0].at - 1, max(run[0].at - 5, -1), -1)
        name = next((at for at in above if pattern("contents").fullmatch(texts[at])), None)
        numbered = sum(bool(marker_of(texts[entry.at])) for entry in run) > len(run) / 2
        # The second test is for an excerpt, which lacks most of the titles in its contents.
        if _leads_to_titles(run, found) or (name is not None and numbered and _ascends(run)):
            start = run[0].at if name is None else name
            rows = range(start, run[-1].at + 1)
            dropped |= {
                id(placed[at][1]) for at in rows if at in listed or not _is_prose(texts[at])
            }
    for page in pages:
        page[:] = [row for row in page if id(row) not in dropped]


def _key(text: str) -> str:
    return re.sub(r"[\W\d_]", "", title_of(text[:200])).lower()[:_LETTERS]


def _runs(entries: list[_Entry]) -> Iterator[list[_Entry]]:
    """Yield the groups of entries that are close enough together to be a table of contents."""
    cuts = [n + 1 for n, (a, b) in enumerate(pairwise(entries)) if b.at - a.at > _ENTRY_GAP]
    for start, end in pairwise([0, *cuts, len(entries)]):
        if end - start >= _MIN_ENTRIES:
            yield entries[start:end]


def _leads_to_titles(run: list[_Entry], found: dict[str, set[int]]) -> bool:
    """Return whether three entries lead to their titles, with the same page offset."""
    offsets = Counter(
        page - entry.page
        for entry in {entry.page: entry for entry in reversed(run)}.values()
        for page in sorted(found.get(entry.title, ()))[:20]
    )
    return max(offsets.values(), default=0) >= 3 and _ascends(run)


def _ascends(run: list[_Entry]) -> bool:
    """Return whether the page numbers mostly rise. A list of figures may start again."""
    return sum(b.page < a.page for a, b in pairwise(run)) <= len(run) // 8


def _is_prose(text: str) -> bool:
    return len(text.split()) > 12 or (text.endswith(".") and not marker_of(text))


# Clause numbers stored as small pictures, which is how Word exports numbers with text effects.


def _insert_pictured_numbers(pages: list[Page], rows: list[list[Row]]) -> None:
    """Count on from the last number in the text. A picture's width shows its number's depth."""
    last: list[int] = []
    for page, page_rows in zip(pages, rows, strict=True):
        for row in page_rows:
            first = row[0]
            marker = marker_of(text_of(row))
            if marker and marker.kind == "dotted" and all(map(str.isdigit, marker.parts)):
                if text_of(row)[marker.end :].lstrip()[:1].isupper():
                    last = list(map(int, marker.parts))
                continue
            for box in page.shapes.pictures:
                low = 0.5 < (box.bottom - box.top) / first.size < 1.3
                beside = (
                    0 < first.left - box.right < 4 * first.size
                    and abs(box.bottom - first.base) < first.size / 3
                )
                width = (box.right - box.left) / first.size
                if last and low and beside and width > 1.2:
                    options = [[*last[:n], last[n] + 1] for n in range(1, len(last))] + [[*last, 1]]
                    last = min(options, key=lambda number: abs(_width(number) - width))
                    text = ".".join(map(str, last))
                    row.insert(0, replace(first, text=text, left=box.left, right=box.right))
                    break


def _width(number: list[int]) -> float:
    """Estimate the printed width of a dotted number, in ems."""
    return _DIGIT * len("".join(map(str, number))) + _DOT * (len(number) - 1) - 0.1
