"""Tables: a row of values as one line under its header, and a row of prose as paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from sqa_prompts.documents.document import Block, Cell, one_line, pattern
from sqa_prompts.documents.headings import reads_as_rule
from sqa_prompts.documents.markers import marker_of

Row = list[list[Block]]  # cells, each with its blocks
_CODE = re.compile(r"\[?([A-Z]{1,8}(?:[-_. ]?[A-Z]{1,8}){0,3}[-_.]?\d[\d.-]{0,10}[a-z]?)\]?")
_NUMBER = re.compile(r"(?:[A-Z]\.)?\d{1,4}(?:\.\d{1,3}){0,6}[a-z]?\.?")
_PROSE_WORDS = 14


def text_of(cell: list[Block]) -> str:
    return one_line(" ".join(block.text for block in cell))


def table_blocks(rows: list[Row], before: Block | None = None) -> Iterator[Block]:
    """`before` is the block above the table, which may lead it in."""
    rows = [row for row in rows if any(map(text_of, row))]
    header = [text_of(cell) for cell in rows[0]] if _has_header(rows) else []
    body = rows[1:] if header else rows
    prose = [_is_prose(row) or reads_as_rule(_lone_text(row)) for row in body]
    titles = _subheadings(body, prose) if header else set()
    lead_in = before if before and before.kind == "text" and _introduces(before) else None
    if header and not all(is_prose or at in titles for at, is_prose in enumerate(prose)):
        yield (lead_in := _line(rows[0], lead_in))
    counting = _counting_columns([row for at, row in enumerate(body) if prose[at]])
    subheading: tuple[str, ...] = ()
    for at, row in enumerate(body):
        filled = [cell for cell in row if text_of(cell)]
        if not header and (len(filled) == 1 or _is_numbered_paragraph(filled)):
            yield from _layout(filled)
        elif prose[at]:
            yield from _prose(row, header, subheading, counting)
        elif at in titles:
            above = subheading[-3:] if at - 1 in titles else ()
            subheading = (*above, " ".join(map(text_of, filled)))
        else:
            yield _line(row, lead_in)


def _subheadings(body: list[Row], prose: list[bool]) -> set[int]:
    """The titles that have a row of prose to head; any other is a row like the rest."""
    found, over_prose = set(), False
    for at in reversed(range(len(body))):
        if over_prose and not prose[at] and _is_title(body[at]):
            found.add(at)
        else:
            over_prose = prose[at]
    return found


def _counting_columns(rows: list[Row]) -> set[int]:
    """Whatever its header, a column that runs 4.1, 4.2, 4.3 numbers the rules."""
    found = set()
    for at in range(2):
        texts = [text_of(row[at]).rstrip(".") for row in rows if at < len(row)]
        numbers = [text.rpartition(".") for text in texts if _NUMBER.fullmatch(text)]
        steps = sum(
            a[0] == b[0] != "" and a[2].isdecimal() and b[2] == str(int(a[2]) + 1)
            for a, b in pairwise(numbers)
        )
        if steps >= max(2, len(rows) / 2):
            found.add(at)
    return found


def _introduces(block: Block) -> bool:
    return block.text.rstrip().endswith(":") or bool(pattern("captions").match(block.text.lstrip()))


def _has_header(rows: list[Row]) -> bool:
    if len(rows) < 2 or _is_prose(rows[0]):
        return False
    filled = [cell for cell in rows[0] if text_of(cell)]
    return len(filled) > 1 and not _is_numbered_paragraph(filled)


def _is_prose(row: Row) -> bool:
    texts = [text_of(cell) for cell in row]
    counts = [len(text.split()) for text in texts]
    return any(_own_number(cell) and cell[-1].ends_sentence for cell in row) or any(
        count > _PROSE_WORDS or (count > 3 and pattern("modals").search(text))
        for text, count in zip(texts, counts, strict=True)
    )


def _lone_text(row: Row) -> str:
    """The text of a row that has only one, with or without a number before it."""
    texts = [text for cell in row if (text := text_of(cell))]
    alone = len(texts) == 1 or (len(texts) == 2 < len(row) and _NUMBER.fullmatch(texts[0]))
    return texts[-1] if alone else ""


def _is_title(row: Row) -> bool:
    """A few words between the rows of a table of requirements."""
    return bool(text := _lone_text(row)) and not text.endswith(".")


def _is_numbered_paragraph(filled: Row) -> bool:
    first = text_of(filled[0])
    marker = marker_of(f"{first} ")
    return (
        len(filled) == 2
        and marker is not None
        and marker.end >= len(first)
        and marker.kind != "code"
    )


def _layout(filled: Row) -> Iterator[Block]:
    first, *rest = filled[-1]
    if len(filled) == 2:
        first = replace(first, text=f"{text_of(filled[0])} {first.text}", numbered=True)
    yield from (first, *rest)


def _line(row: Row, lead_in: Block | None) -> Block:
    first = next(block for cell in row for block in cell)
    text = " | ".join(map(text_of, row)).strip(" |")
    return Block(
        text, "row", first.page, informative=first.informative, lead_in=lead_in, indent=first.indent
    )


def _prose(
    row: Row, header: list[str], subheading: tuple[str, ...], counting: set[int]
) -> Iterator[Block]:
    names = header if len(header) == len(row) else [""] * len(row)
    numbers = {
        at: n for at, cell in enumerate(row[:3]) if (n := _number(text_of(cell), names[at], at))
    }
    numbers |= {
        at: text.rstrip(".")
        for at in counting - numbers.keys()
        if at < len(row) and "(" not in names[at] and _NUMBER.fullmatch(text := text_of(row[at]))
    }
    # A requirement's own code is a finer citation than the clause that it comes from.
    section = max(numbers.values(), key=lambda n: bool(_CODE.fullmatch(n)), default=None)
    opening = next(filter(None, map(_own_number, row)), None)
    long_before = None
    for at, blocks in enumerate(row):
        if at in numbers or not text_of(blocks):
            continue
        own = _own_number(blocks)
        long = bool(own) or _is_prose([blocks]) or text_of(blocks) == _lone_text(row)
        headings = (*subheading, *([names[at]] if names[at] and long else []))
        cell = Cell(section or (None if own else opening), headings)
        if long and at and pattern("explaining_columns").fullmatch(names[at]):
            blocks = [replace(block, informative=True) for block in blocks]
        is_subject = at == 0 and not any(map(str.isdigit, text_of(blocks)))
        shown = blocks if long or is_subject else _named(blocks, names[at])
        for index, block in enumerate(shown):
            tied = index > 0 or (long_before is not None and not (long and long_before))
            kind = "text" if block.kind == "heading" else block.kind
            yield (
                replace(block, kind=kind, cell=block.cell or cell, tied=tied or block.tied)
                if block.kind != "row"
                else block
            )
        long_before = long or bool(long_before)


def _own_number(cell: list[Block]) -> str | None:
    """The clause number with which a cell's sentence begins."""
    text = text_of(cell)
    marker = marker_of(text)
    if not marker or marker.kind != "dotted" or len(text.split()) < 4:
        return None
    word = marker.title(text).split()[0].rstrip(",:")
    return marker.label if word.isalpha() and word.istitle() else None  # not "2.5 MPa"


def _named(blocks: list[Block], name: str) -> list[Block]:
    """A short cell under its column's name, without which "6" has no meaning and no unit."""
    first, *rest = blocks
    # A sentence speaks for itself, and "Note:" would part the cell from its rule.
    if not name or (first.ends_sentence and first.words > 5) or pattern("notes").fullmatch(name):
        return blocks
    if rest or first.kind != "text":
        return [Block(f"{name.rstrip(':')}:", page=first.page), *blocks]
    return [replace(first, text=f"{name.rstrip(':')}: {first.text}", numbered=False)]


def _number(text: str, name: str, column: int) -> str | None:
    """The row's number, if this cell holds it. Under "SWE #", 219 is SWE-219."""
    named = "#" in name or "§" in name or pattern("number_columns").search(name)
    if (code := _CODE.fullmatch(text)) and (named or (column == 0 and "-" in text)):
        return code[1]
    if not _NUMBER.fullmatch(text) or not (named or (column == 0 and text.count(".") > 1)):
        return None
    series = re.fullmatch(r"([A-Z]{2,8})\s?(?:#|[Nn][or]\.?|ID)", name)
    return f"{series[1]}-{text}" if series else text.rstrip(".")
