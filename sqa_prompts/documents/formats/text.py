"""Plain text, wrapped or not, with pages where it has form feeds."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rcd_io.text import read_text
from sqa_prompts.documents import limits
from sqa_prompts.documents.block import GUESSED, Block, Content
from sqa_prompts.documents.formats.furniture import furniture
from sqa_prompts.documents.formats.lines import Line, paragraphs
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.words import pattern

_UNDERLINE = re.compile(r"([=\-~*_])\1{2,}")
_PARAGRAPH_END = re.compile(r"\n *+\n\s*+")
_WIDEST = 130  # text with longer lines is not wrapped


def read(path: Path) -> Content:
    blocks = read_plain(read_text(path))
    return Content(blocks, _title(blocks))


def preformatted(text: str) -> list[Block]:
    """Code, unless it is prose that keeps its line ends."""
    tokens = text.split()
    plain = sum(token.strip(".,;:()").isalpha() for token in tokens)
    is_prose = len(tokens) > 5 and plain > 0.75 * len(tokens) and pattern("modals").search(text)
    if is_prose and not re.search(r"[{}]|^\s?(?:#|//)", text, re.MULTILINE):
        return read_plain(text)
    return [Block(text, "code")] if tokens else []


def refuse_large(text: str) -> None:
    """Before the text is parsed, which takes a hundred times as long."""
    limits.refuse_above(text.count("\n"), 10 * limits.BLOCKS, "lines")
    limits.refuse_above(len(text), limits.CHARACTERS, "characters")
    ends = sum(1 for _ in islice(_PARAGRAPH_END.finditer(text), limits.BLOCKS + 1))
    limits.refuse_above(ends, limits.BLOCKS, "paragraphs")
    limits.refuse_long_sentence(text)


def read_plain(text: str) -> list[Block]:
    refuse_large(text)
    limits.refuse_above(text.count("\f"), limits.PAGES, "pages")
    pages = [[row.rstrip() for row in page.expandtabs().split("\n")] for page in text.split("\f")]
    if len(pages) > 1:
        _blank_furniture(pages)
    lengths = sorted(len(row) for page in pages for row in page if row)
    width = max(lengths[len(lengths) * 95 // 100], 60) if lengths else 0
    underlines: dict[str, int] = {}  # each kind ranks by its first use
    lines = [
        line
        for number, page in enumerate(pages, 1)
        for line in _lines(page, number if len(pages) > 1 else None, width, underlines)
    ]
    blocks = [block for block in paragraphs(lines) if not _is_drawing(block.text)]
    for at, block in enumerate(blocks):
        # A line at the margin over indented text heads it.
        over_indented = at + 1 < len(blocks) and block.indent == 0 < blocks[at + 1].indent
        if over_indented and block.words < 7 and block.ends_bare:
            block.prominent = not marker_of(blocks[at + 1].text)
        lesser = block.indent > 0 and not marker_of(block.text)
        block.level = block.level or GUESSED + 2 * int(block.indent) + lesser
    _mark_footnotes(blocks)
    return blocks


def _mark_footnotes(blocks: list[Block]) -> None:
    """ "[3] It is…" with what is indented under it, if the text above called it with a "[3]"."""
    called: set[str] = set()
    note: Block | None = None
    for block in blocks:
        mark = re.match(r"\[\d{1,3}\](?=\s)", block.text)
        if mark and mark[0] in called and block.level >= GUESSED:
            note = block
        elif note and block.indent <= note.indent:
            note = None
        if note:
            block.informative = block.footnote = True
        called.update(re.findall(r"(?<=[.,;:] )\[\d{1,3}\]", " ".join(block.text.split())))


def _blank_furniture(pages: list[list[str]]) -> None:
    filled = [[at for at, row in enumerate(page) if row] for page in pages]
    texts = [
        [(page[at].strip(), 0) for at in rows] for page, rows in zip(pages, filled, strict=True)
    ]
    for page, rows, dropped in zip(pages, filled, furniture(texts), strict=True):
        for index in dropped:
            page[rows[index]] = ""


def _lines(
    rows: list[str], page: int | None, width: int, underlines: dict[str, int]
) -> Iterator[Line]:
    spaced, first = True, True
    for row, below in zip(rows, [*rows[1:], ""], strict=True):
        text = row.strip()
        if not text or _UNDERLINE.fullmatch(text):
            spaced = True
            continue
        line = Line(text, page, len(row) - len(row.lstrip()), width - len(row), spaced, first)
        line.spaced = spaced or (width > _WIDEST and not text[0].islower())
        if _UNDERLINE.fullmatch(below.strip()) and abs(len(below.strip()) - len(text)) < 4:
            line.level = underlines.setdefault(below.strip()[0], len(underlines) + 1)
        yield line
        spaced = first = False


def _is_drawing(text: str) -> bool:
    """A figure or a chart of ticks, drawn in characters; a table of words is kept."""
    drawn = sum(map(text.count, "|+-_=/\\"))
    if drawn < 5 or drawn < sum(map(str.isalpha, text)) / 8:
        return False
    return bool(re.search(r"\|[ x]?\|[ x]?\|", text)) or drawn > sum(map(str.isalnum, text))


def _title(blocks: list[Block]) -> str:
    """The first line that is centred or underlined, or else a short first line."""
    for block in blocks[:8]:
        if 1 < block.words < 20 and block.ends_bare and (4 < block.indent < 35 or block.level == 1):
            return block.text
    first = blocks[0] if blocks else None
    return (
        first.text
        if first and first.words < 20 and first.ends_bare and not marker_of(first.text)
        else ""
    )
