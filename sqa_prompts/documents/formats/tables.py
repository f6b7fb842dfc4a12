"""Turn a table's cells into blocks, for all formats.

A row of values becomes one line, "a | b | c", below the header. A row of prose becomes paragraphs,
each with a `Cell` that has the row's number. A table that is only used for layout becomes text.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise, zip_longest

from sqa_prompts.documents.cues import heads_list, marker_of, pattern, reads_as_rule
from sqa_prompts.documents.document import Block, Cell, one_line

Row = list[list[Block]]  # cells, each with its blocks

_CODE = re.compile(r"\[?([A-Z]{1,8}(?:[-_. ]?[A-Z]{1,8}){0,3}[-_.]?\d[\d.-]{0,10}[a-z]?)\]?")
_NUMBER = re.compile(r"(?:[A-Z]\.)?\d{1,4}(?:\.\d{1,3}){0,6}[a-z]?\.?")
_ID = re.compile(r"(?=.*\d)[\w§#][\w.()/#\-–]{0,24}(?: [\w.()\-–]{1,12})?")
_PROSE_WORDS = 14  # a longer cell is prose


def table_blocks(rows: list[Row], before: Block | None = None) -> Iterator[Block]:
    """Yield a table's blocks. `before` is the block above it, which may be its lead-in."""
    rows = [row for row in rows if any(map(cell_text, row))]
    if lists := _lists_in_columns(rows):
        yield from lists
        return
    header = [cell_text(cell) for cell in rows[0]] if _has_header(rows) else []
    body = rows[1:] if header else rows
    margin = min((next(at for at, c in enumerate(row) if cell_text(c)) for row in rows), default=0)
    prose = [is_prose(row) or reads_as_rule(_lone_text(row)) for row in body]
    titles = _subheadings(body, prose) if header else set()
    lead_in = before if before and before.kind == "text" and _introduces(before) else None
    if header and not all(is_rule or at in titles for at, is_rule in enumerate(prose)):
        yield (lead_in := _value_row(rows[0], lead_in, margin))
    counting = _counting_columns([row for at, row in enumerate(body) if prose[at]])
    subheading: tuple[str, ...] = ()
    for at, row in enumerate(body):
        filled = [cell for cell in row if cell_text(cell)]
        if not header and (len(filled) == 1 or _is_numbered_paragraph(filled)):
            yield from _layout_row(filled)
        elif prose[at]:
            yield from _prose_row(row, header, subheading, counting)
        elif at in titles:
            above = subheading[-3:] if at - 1 in titles else ()
            subheading = (*above, " ".join(map(cell_text, filled)))
        else:
            yield _value_row(row, lead_in, margin)


def _lists_in_columns(rows: list[Row]) -> list[Block]:
    """Return a table such as "You must | You must not" as lists, each below its own lead-in.

    The first column may name a topic for each row. Return nothing for any other table.
    """
    leads = [heads_list(cell_text(cell)) for cell in rows[0]] if len(rows) > 1 else []
    if sum(leads) < 2 or not all(leads[1:]) or any(len(row) > len(leads) for row in rows):
        return []
    first = 0 if leads[0] else 1
    cells = [text for row in rows[1:] for cell in row[first:] if (text := cell_text(cell))]
    if 2 * sum(len(re.findall(r"[^\W\d]{2,}", text)) > 1 for text in cells) < len(cells):
        return []  # a chart of ticks
    blocks = []
    for group in ([row] for row in rows[1:]) if first else [rows[1:]]:
        topic = cell_text(group[0][0]) if first else ""
        for at, head in list(enumerate(rows[0]))[first:]:
            if items := [block for row in group if at < len(row) for block in row[at]]:
                own = Cell(None, (topic,)) if topic else None
                lead_in = f"{cell_text(head).rstrip(':!… ')}:"
                blocks.append(Block(lead_in, page=items[0].page, cell=own))
                for item in items:
                    text = item.text if marker_of(item.text) else f"- {item.text}"
                    indent = max(item.indent, 1)
                    blocks.append(replace(item, text=text, indent=indent, numbered=True, cell=own))
    return blocks


def register_blocks(rows: list[Row]) -> Iterator[Block]:
    """Yield the blocks of a spreadsheet's table. If a column has IDs, each row is a clause."""
    has_header = _has_header(rows) or (len(rows) > 1 and heads_register(rows[0]))
    header = [cell_text(cell) for cell in rows[0]] if has_header else []
    body = rows[1:] if header else rows
    full = [row for row in body if not _lone_text(row)] or body
    if (ids := _id_column(header, full)) is None:
        yield from table_blocks(rows)
        return
    # "Wear gloves." is too short to look like a rule, but its column shows that it is one.
    columns = enumerate(zip(*full[:200], strict=True))
    rules = {at for at, cells in columns if 2 * sum(map(_is_sentence, cells)) >= len(cells)}
    titles = [_title_in(row, below, ids) for row, below in zip_longest(body, body[1:])]
    subheading: tuple[str, ...] = ()
    for at, row in enumerate(body):
        if not titles[at]:
            yield from _prose_row(row, header, subheading, set(), ids, rules)
        elif all(titles[at : at + 4]):  # with no rule close below, it is no heading
            yield from _layout_row([cell for cell in row if cell_text(cell)])
            subheading = ()
        else:
            subheading = (*(subheading if at and titles[at - 1] else ()), titles[at])


def _title_in(row: Row, below: Row | None, ids: int) -> str:
    """Return the text of a register's row that is only a title: "Lifting", or "4" above "4.1"."""
    texts = [text for cell in row if (text := cell_text(cell))]
    has_parts = below and cell_text(below[ids]).startswith(f"{cell_text(row[ids]).rstrip('.')}.")
    title = " ".join(texts) if len(texts) == 2 and has_parts else _lone_text(row)
    return "" if is_prose(row) or reads_as_rule(title) or title.endswith(".") else title


def heads_register(row: Row) -> bool:
    """Return whether a row names a column of IDs, and others such as "What you must do"."""
    texts = [text for cell in row if (text := cell_text(cell))]
    names_ids = any(
        len(text.split()) <= 2 and (text == "#" or pattern("number_columns").search(text))
        for text in texts[:2]
    )
    are_names = all(
        len(text.split()) <= 10 and not re.search(r"\d|\w{4}\.$", text) for text in texts
    )
    return len(texts) > 1 and names_ids and are_names


def _id_column(header: list[str], rows: list[Row]) -> int | None:
    """Return the column that identifies the rows. A code such as PS-7 is better than a number."""
    if 5 * sum(any(map(_is_sentence, row)) for row in rows) < len(rows):
        return None  # a table of values
    found = []
    for at, cells in enumerate(zip(*rows, strict=True)):
        name, texts = header[at] if header else "", [text for c in cells if (text := cell_text(c))]
        is_named = "#" in name or "§" in name or bool(pattern("number_columns").search(name))
        are_codes = sum(bool(_CODE.fullmatch(text)) for text in texts) > 0.8 * len(texts)
        are_ids = sum(bool(_ID.fullmatch(text)) for text in texts) > 0.6 * len(texts)
        # "Number of guards" is no ID, and a column with few different values is a reference.
        is_own = 2 * len(set(texts)) > len(rows) and " of " not in name
        if are_ids and is_own and (is_named or (at == 0 and are_codes)):
            found.append((name.upper().split()[-1:] != ["ID"], not are_codes, at))
    return min(found)[2] if found else None


def _is_sentence(cell: list[Block]) -> bool:
    return is_prose([cell]) or (bool(cell) and cell[-1].ends_sentence and cell[-1].words > 1)


def cell_text(cell: list[Block]) -> str:
    return one_line(" ".join([block.text for block in cell]))


def _introduces(block: Block) -> bool:
    return block.text.rstrip().endswith(":") or bool(pattern("captions").match(block.text.lstrip()))


def _has_header(rows: list[Row]) -> bool:
    if len(rows) < 2 or is_prose(rows[0]):
        return False
    filled = [cell for cell in rows[0] if cell_text(cell)]
    return len(filled) > 1 and not _is_numbered_paragraph(filled)


def is_prose(row: Row) -> bool:
    texts = [cell_text(cell) for cell in row]
    counts = [len(text.split()) for text in texts]
    return any(cell and cell[-1].ends_sentence and _own_number(cell) for cell in row) or any(
        count > _PROSE_WORDS or (count > 3 and pattern("modals").search(text))
        for text, count in zip(texts, counts, strict=True)
    )


def _lone_text(row: Row) -> str:
    """Return the text of a row that has only one filled cell, apart from a number before it."""
    texts = [text for cell in row if (text := cell_text(cell))]
    alone = len(texts) == 1 or (len(texts) == 2 < len(row) and _NUMBER.fullmatch(texts[0]))
    return texts[-1] if alone else ""


def _subheadings(body: list[Row], prose: list[bool]) -> set[int]:
    """Return the indices of the rows that are titles above a row of prose."""
    found, over_prose = set(), False
    for at in reversed(range(len(body))):
        title = _lone_text(body[at]) if over_prose and not prose[at] else ""
        if title and not title.endswith("."):
            found.add(at)
        else:
            over_prose = prose[at]
    return found


def _counting_columns(rows: list[Row]) -> set[int]:
    """Return the columns that count 4.1, 4.2, 4.3. They number the rules, whatever their header."""
    found = set()
    for at in range(2):
        texts = [cell_text(row[at]).rstrip(".") for row in rows if at < len(row)]
        numbers = [text.rpartition(".") for text in texts if _NUMBER.fullmatch(text)]
        steps = sum(
            a[0] == b[0] != "" and a[2].isdecimal() and b[2] == str(int(a[2]) + 1)
            for a, b in pairwise(numbers)
        )
        if steps >= max(2, len(rows) / 2):
            found.add(at)
    return found


def _is_numbered_paragraph(filled: Row) -> bool:
    """Return whether a row is a number in one cell and its text in another."""
    first = cell_text(filled[0])
    marker = marker_of(f"{first} ")
    return (
        len(filled) == 2
        and marker is not None
        and marker.end >= len(first)
        and marker.kind != "code"
    )


def _layout_row(filled: Row) -> Iterator[Block]:
    first, *rest = filled[-1]
    if len(filled) == 2:
        first = replace(first, text=f"{cell_text(filled[0])} {first.text}", numbered=True)
    yield from (first, *rest)


def _value_row(row: Row, lead_in: Block | None, margin: int) -> Block:
    first = next(block for cell in row for block in cell)
    # An empty first cell keeps its place, or the values would move to the wrong columns.
    text = " | ".join(map(cell_text, row[margin:])).rstrip(" |").lstrip()
    return Block(
        text, "row", first.page, informative=first.informative, lead_in=lead_in, indent=first.indent
    )


def _prose_row(
    row: Row,
    header: list[str],
    subheading: tuple[str, ...],
    counting: set[int],
    ids: int | None = None,
    rules: Collection[int] = (),
) -> Iterator[Block]:
    """Yield the blocks of a row of prose. Short cells are tied to the rule beside them.

    In a register, `ids` is the column of IDs, and `rules` are the columns of sentences.
    """
    names = header if len(header) == len(row) else [""] * len(row)
    numbers = {
        at: n
        for at, cell in enumerate(row[:3])
        if (n := _row_number(cell_text(cell), names[at], at))
    }
    numbers |= {
        at: text.rstrip(".")
        for at in counting - numbers.keys()
        if at < len(row) and "(" not in names[at] and _NUMBER.fullmatch(text := cell_text(row[at]))
    }
    if ids is not None:
        text = cell_text(row[ids])
        own_id = _row_number(text, names[ids], ids) or (_ID.fullmatch(text) and text.rstrip("."))
        numbers = {ids: own_id} if own_id else {}
    # A requirement's code is a more exact citation than the clause that it comes from.
    section = max(numbers.values(), key=lambda n: bool(_CODE.fullmatch(n)), default=None)
    opening = next(filter(None, map(_own_number, row)), None)
    long_before = None  # whether an earlier cell was prose; None before the first cell
    for at, blocks in enumerate(row):
        if at in numbers or not cell_text(blocks):
            continue
        own = _own_number(blocks)
        long = bool(own) or is_prose([blocks]) or cell_text(blocks) == _lone_text(row)
        long = long or (at in rules and _is_sentence(blocks))
        headings = (*subheading, *([names[at]] if names[at] and long else []))
        cell = Cell(section or (None if own else opening), headings)
        if long and at and pattern("explaining_columns").fullmatch(names[at]):
            blocks = [replace(block, informative=True) for block in blocks]
        is_subject = at == 0 and not any(map(str.isdigit, cell_text(blocks)))
        shown = blocks if long or is_subject else _with_column_name(blocks, names[at])
        stays = ids is not None or not (long and long_before)  # a register's row is one rule
        for index, block in enumerate(shown):
            tied = index > 0 or (long_before is not None and stays)
            kind = "text" if block.kind == "heading" else block.kind
            if kind != "row":
                block = replace(block, kind=kind, cell=block.cell or cell, tied=tied or block.tied)
            yield block
        long_before = long or bool(long_before)


def _own_number(cell: list[Block]) -> str | None:
    """Return the clause number that the cell's sentence starts with."""
    text = cell_text(cell)
    marker = marker_of(text)
    if not marker or marker.kind != "dotted" or len(text.split()) < 4:
        return None
    word = marker.title(text).split()[0].rstrip(",:")
    return marker.label if word.isalpha() and word.istitle() else None  # not "2.5 MPa"


def _with_column_name(blocks: list[Block], name: str) -> list[Block]:
    """Put the column's name before a short cell, since "6" alone has no meaning or unit."""
    first, *rest = blocks
    # A sentence needs no name, and "Note:" would separate the cell from its rule.
    if not name or (first.ends_sentence and first.words > 5) or pattern("notes").fullmatch(name):
        return blocks
    if rest or first.kind != "text":
        return [Block(f"{name.rstrip(':')}:", page=first.page), *blocks]
    return [replace(first, text=f"{name.rstrip(':')}: {first.text}", numbered=False)]


def _row_number(text: str, name: str, column: int) -> str | None:
    """Return the row's number if this cell has it. Under the header "SWE #", 219 is SWE-219."""
    named = "#" in name or "§" in name or pattern("number_columns").search(name)
    if (code := _CODE.fullmatch(text)) and (named or (column == 0 and "-" in text)):
        return code[1]
    if not _NUMBER.fullmatch(text) or not (named or (column == 0 and text.count(".") > 1)):
        return None
    series = re.fullmatch(r"([A-Z]{2,8})\s?(?:#|[Nn][or]\.?|ID)", name)
    return f"{series[1]}-{text}" if series else text.rstrip(".")
