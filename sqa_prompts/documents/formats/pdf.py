"""PDF, through PDFium: pages of words, then lines, tables and paragraphs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import pypdfium2

from rcd_io.errors import InputError
from sqa_prompts.documents import document as limits
from sqa_prompts.documents.document import GUESSED, PAGE_TURN, Block, Content, pattern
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
from sqa_prompts.documents.formats.pdf_page import Page, Word, mend_letters, read_page
from sqa_prompts.documents.formats.text import Line, furniture, page_keys, paragraphs
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.noise import title_of

# A PDF's table of contents, known by page numbers that lead to its titles.

_PAGE = re.compile(r"(?:\s{2}|[.·_…] ?[.·_…] ?)(\d{1,4}|[ivx]{1,5})$")
_APART = 12  # rows between two entries: titles with no page, wrapped lines, a note at the foot
_LEAST = 4
_LETTERS = 24  # of a title, by which it is known


class _Entry(NamedTuple):
    at: int
    title: str
    page: int  # 0 in the front matter


def drop_contents_rows(pages: list[list[Row]]) -> None:
    """Before rows are taken for tables and headings, both of which its entries look like."""
    placed = [(number, row) for number, rows in enumerate(pages) for row in rows]
    texts = [text_of(row) for _, row in placed]
    entries = [
        _Entry(at, _key(text[: match.start()]), int(match[1]) if match[1].isdigit() else 0)
        for at, text in enumerate(texts)
        if (match := _PAGE.search(text, max(0, len(text) - 12)))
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
        # An excerpt lacks most of what its contents list.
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
    cuts = [n + 1 for n, (a, b) in enumerate(pairwise(entries)) if b.at - a.at > _APART]
    for start, end in pairwise([0, *cuts, len(entries)]):
        if end - start >= _LEAST:
            yield entries[start:end]


def _leads_to_titles(run: list[_Entry], found: dict[str, set[int]]) -> bool:
    """Printed pages differ from the file's by one constant, which three of them must show."""
    offsets = Counter(
        page - entry.page
        for entry in {entry.page: entry for entry in reversed(run)}.values()
        for page in sorted(found.get(entry.title, ()))[:20]
    )
    return max(offsets.values(), default=0) >= 3 and _ascends(run)


def _ascends(run: list[_Entry]) -> bool:
    """A list of figures after it starts again."""
    return sum(b.page < a.page for a, b in pairwise(run)) <= len(run) // 8


def _is_prose(text: str) -> bool:
    return len(text.split()) > 12 or (text.endswith(".") and not marker_of(text))


# A PDF's rows and grids as lines and tables, in reading order.

_FOOTNOTE = re.compile(r"(?:\d{1,3}\)?|[*†]) ?[^\W\d]")


@dataclass(frozen=True)
class _Body:
    size: float
    leading: float  # from one baseline to the next, in sizes


def body_type(rows: list[list[Row]]) -> _Body:
    sizes = Counter(round(word.size, 1) for page in rows for row in page for word in row)
    size = sizes.most_common(1)[0][0] if sizes else 10
    steps = Counter(
        round((below[0].base - row[0].base) / row[0].size, 1)
        for page in rows
        for column in columns_of(page)
        for row, below in pairwise(column)
        if below[0].text[0].islower() and not marker_of(text_of(below))
    )
    return _Body(size, steps.most_common(1)[0][0] if steps else 1.2)


def page_flow(
    page: int, rows: list[Row], grids: list[Grid], body: _Body
) -> Iterator[Line | tuple[int, Grid]]:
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
                    for line in lines[_footnotes(part, body) :] if not grid else ():
                        line.footnote = True
                    yield from lines
        if grid:
            yield page, grid
        top = bottom


def _footnotes(rows: list[Row], body: _Body) -> int:
    """Where the small type at the foot of a column begins, if that is with a footnote's mark."""
    start = len(rows)
    while start and max(word.size for word in rows[start - 1]) < 0.93 * body.size:
        start -= 1
    marks = (at for at in range(start, len(rows)) if _opens_footnote(rows[at]))
    return next(marks, len(rows)) if start else len(rows)


def _opens_footnote(row: Row) -> bool:
    """A mark such as "(1)" opens an item of small print instead, unless it is set smaller still."""
    text, size = text_of(row), max(word.size for word in row)
    raised = any(word.size < 0.85 * size for word in row[:2])
    return bool(_FOOTNOTE.match(text) or (raised and re.match(r"[(\[]? ?\d", text)))


def _lines(rows: list[Row], page: int, left: float, right: float, body: _Body) -> Iterator[Line]:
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


def whole_table(parts: list[tuple[int, Grid]], body: _Body) -> list[tables.Row]:
    """One table from its parts on several pages, less the repeated header, with cut rows mended."""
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
        texts = [list(map(tables.text_of, row)) for row in rows[:3]]
        while index and found and list(map(tables.text_of, found[0])) in texts:
            found.pop(0)
        if (
            index
            and found
            and rows
            and page != parts[index - 1][0]
            and _is_rest(found[0], rows[-1])
        ):
            for cell, rest in zip(rows[-1], found.pop(0), strict=True):
                if cell and rest and not cell[-1].ends_sentence and not marker_of(rest[0].text):
                    cell[-1].text += PAGE_TURN + rest.pop(0).text
                cell += rest
        rows += found
    return rows


def _is_rest(row: tables.Row, above: tables.Row) -> bool:
    if len(row) != len(above):
        return False
    cut = any(
        a and b and not a[-1].ends_sentence and b[0].text[0].islower() and a[-1].words > 5
        for a, b in zip(above, row, strict=True)
    )
    return not row[0] or (cut and not any(map(str.isdigit, tables.text_of(row[0])[:8])))


# Clause numbers that a PDF holds as small pictures, as Word exports numbers with text effects.

_DIGIT, _DOT = 0.5, 0.25  # widths, in ems


def count_pictured(pages: list[Page], rows: list[list[Row]]) -> None:
    """Count on from the last number in the text; a picture's width tells how deep its number is."""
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
                    row.insert(
                        0,
                        Word(
                            ".".join(map(str, last)),
                            box.left,
                            box.right,
                            first.base,
                            first.size,
                            first.bold,
                        ),
                    )
                    break


def _width(number: list[int]) -> float:
    return _DIGIT * len("".join(map(str, number))) + _DOT * (len(number) - 1) - 0.1


# A PDF's title, from the look of its first page.


def title_on(words: list[Word]) -> str:
    """The longest text in the largest type that has one like a title."""
    for size in sorted({round(word.size) for word in words}, reverse=True)[:3]:
        rows = rows_of([word for word in words if round(word.size) == size])
        titles = [""]
        for above, row in zip([None, *rows], rows, strict=False):
            if above and row[0].base - above[0].base > 1.6 * row[0].size:
                titles.append("")
            titles[-1] += f" {text_of(row)}"
        fitting = [title for title in map(str.strip, titles) if _is_title(title)]
        # In the type of the running text, only its first line can be the title.
        if any(len(title.split()) >= 40 for title in titles):
            return next((title for title in fitting if title == titles[0].strip()), "")
        if fitting or any(marker_of(title.strip()) for title in titles):
            return max(fitting, key=len, default="")
    return ""


def _is_title(text: str) -> bool:
    # A sentence, a label, or an entry of the contents.
    is_other = re.search(r"(?:\s[a-z\d]{3,}\.|:|\s\s\d+)$", text[-40:])
    fits = len(text.split()) < 25 and re.search(r"[^\W\d]{3}", text)
    return bool(fits and not (is_other or marker_of(text) or pattern("contents").fullmatch(text)))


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
