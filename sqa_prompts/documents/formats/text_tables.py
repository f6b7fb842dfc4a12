"""Find the tables in plain text, whether drawn with bars or aligned with spaces or tabs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rcd_io.limits import refuse_above
from sqa_prompts.documents.cues import ends_mid_phrase, marker_of, pattern
from sqa_prompts.documents.document import BLOCKS

_BOX_DRAWING = str.maketrans(
    dict.fromkeys(range(0x2500, 0x2580), "+")
    | dict.fromkeys(map(ord, "─━═┄┅┈┉╌╍"), "-")
    | dict.fromkeys(map(ord, "│┃║┆┇┊┋╎╏¦"), "|")
)
_RULE = re.compile(r"(?=.*[-=_]{3})[-=_+|:.' ]+")
_BORDER = re.compile(r"(?<!\\)\||(?<=[-=]{2})\+|\+(?=[-=]{2})")
_PSQL_RULE = re.compile(r"-+(?:\+-+)+")
_FIELD = re.compile(r"\S+(?: \S+)*")
_ARROW = re.compile(r"--+>|<--|\+-\+-\+|\\__|__/")
_TICKS = re.compile(r"\|.?\|.?\|.?\|")
_WIDEST = 2000  # characters in a line of a table
_TITLE_WORDS = 4

# The text of each cell on one line, or None for a line that is blank or a rule.
_Cells = list[str] | None


@dataclass(frozen=True)
class TextTable:
    """A table that fills the lines from `start` up to `end`."""

    start: int
    end: int
    rows: list[list[str]]  # a cell has a line feed wherever it was wrapped
    drawn: bool  # it has bars or rules, so it is not just text that happens to line up


def find_tables(lines: Sequence[str]) -> Iterator[TextTable]:
    """Yield the tables among lines that still have their tabs."""
    plain = [line.translate(_BOX_DRAWING).rstrip(" ") * (len(line) < _WIDEST) for line in lines]
    at = 0
    while at < len(plain):
        end, table = at + 1, None
        if plain[at].strip():
            for read in (_barred, _tabbed, _aligned):
                end, table = read(plain, at)
                if end > at + 1 or table:
                    break
        if table and table.rows:
            yield table
        at = max(end, at + 1)


def is_drawing(text: str) -> bool:
    """Return whether a paragraph is a figure or a chart of ticks that is drawn in characters."""
    drawn = sum(map(text.count, "|+-=/\\")) + len(re.findall("_+", text))  # a blank counts once
    if drawn < 5 or drawn < sum(map(str.isalpha, text)) / 8:
        return False
    if re.search(r"\|[ x]?\|[ x]?\|", text):
        return True
    return drawn > sum(map(str.isalnum, text)) and not pattern("modals").search(text)


# Each of these returns how far it has looked, and the table that starts at `start`, if one does.


def _barred(lines: Sequence[str], start: int) -> tuple[int, TextTable | None]:
    end = start
    while end < len(lines) and ("|" in lines[end] or _RULE.fullmatch(lines[end])):
        end += 1
    refuse_above(end - start, BLOCKS, "lines in a table")
    region = [line.expandtabs() for line in lines[start:end]]
    if len(region) > 2 and _PSQL_RULE.fullmatch(region[1]):
        region[2:] = [_without_wrap_marks(line, region[1]) for line in region[2:]]
    texts = [line for line in region if not _RULE.fullmatch(line)]
    is_closed = all(line.lstrip().startswith(("|", "+")) for line in texts)
    is_ticked = not is_closed and sum(bool(_TICKS.search(t)) for t in texts) > len(texts) / 2
    if not texts:
        return max(start, end - 1), None
    if is_ticked or any(map(_ARROW.search, region)):
        return end, None
    bars = [tuple(bar.start() for bar in _BORDER.finditer(line)) for line in texts]
    usual, count = Counter(map(len, bars)).most_common(1)[0]
    is_regular = count == len(texts) > 1 and (is_closed or len(set(bars)) == 1 or usual > 1)
    if not (is_regular or len(texts) < len(region)):
        return end, None
    columns = max(bars, key=len)
    cells = [_between_bars(line, columns, is_closed) for line in region]
    return end, TextTable(start, end, _join_wrapped(cells), drawn=True)


def _without_wrap_marks(line: str, rule: str) -> str:
    """Remove the "+" that psql puts in a cell's right padding if the cell goes on below."""
    if not line.startswith(" "):  # the cells have no padding
        return line
    return re.sub(
        r"\+",
        lambda at: " " if rule[at.end() :][:1] in "+" and at.end() <= len(rule) else "+",
        line,
    )


def _between_bars(line: str, columns: tuple[int, ...], is_closed: bool) -> _Cells:
    """Split a line. If it has fewer bars than `columns`, their places show which cells span."""
    if _RULE.fullmatch(line):
        return None
    own = [bar.start() for bar in _BORDER.finditer(line)]
    cells = [each.strip().replace("\\|", "|") for each in _BORDER.split(line)]
    cells = ["" if re.fullmatch("[-=]{3,}", each) else each for each in cells]
    if set(own) < set(columns):
        placed = dict(zip(own, cells[1:], strict=True))
        cells = [cells[0], *(placed.get(column, "") for column in columns)]
    return (
        cells[1 : None if cells[-1] or len(cells) <= len(columns) else -1] if is_closed else cells
    )


def _tabbed(lines: Sequence[str], start: int) -> tuple[int, TextTable | None]:
    """Read cells that are separated by one tab each, or by as many as it takes to align them."""
    if "\t" not in lines[start].strip():
        return start, None
    for separator in ("\t", "\t+"):
        rows: list[list[str]] = []
        for at in range(start, len(lines)):
            cells = [cell.strip() for cell in re.split(separator, lines[at])]
            if rows and (len(cells) != len(rows[0]) or not any(cells)):
                break
            rows.append(cells)
        refuse_above(len(rows), BLOCKS, "lines in a table")
        end = start + len(rows)
        is_whole = end == len(lines) or "\t" not in lines[end].strip()
        if len(rows) > 1 and is_whole and not _is_list(rows):
            return end, TextTable(start, end, _join_wrapped([*rows]), drawn=False)
    return (end if _is_list(rows) else start), None


def _aligned(lines: Sequence[str], start: int) -> tuple[int, TextTable | None]:
    """Read columns. The gaps of the first line must stay open on each line below it."""
    first = start + bool(_RULE.fullmatch(lines[start]))
    fields = list(_FIELD.finditer(lines[first].expandtabs())) if first < len(lines) else []
    if len(fields) < 2 or _RULE.fullmatch(lines[first]):
        return start, None
    gaps = [_mask(a.end(), b.start()) for a, b in pairwise(fields)]
    titles = [field[0] for field in fields]
    has_titles = max(len(title.split()) for title in titles) <= _TITLE_WORDS
    end, is_ruled = first + 1, False
    for at in range(first + 1, len(lines)):
        line = lines[at].expandtabs()
        if not line.strip():
            if at > end or not (is_ruled or (has_titles and len(titles) > 2)):
                break
        elif _RULE.fullmatch(line):
            end, is_ruled = at + 1, is_ruled or at < first + 3
        else:
            left = _still_open(gaps, line, fields if is_ruled or at > first + 2 else ())
            is_alone = _FIELD.fullmatch(line.strip()) and not line.startswith(" " * fields[0].end())
            ends_table = at > end or _RULE.fullmatch(lines[at - 1]) or line.endswith((".", ":"))
            if not all(left) or (is_alone and ends_table):
                break
            gaps, end = left, at + 1
    refuse_above(end - start, BLOCKS, "lines in a table")
    # Cut at the right of each gap, where the next column starts.
    cuts = [0, *(gap.bit_length() for gap in gaps), None]
    cells = [
        None
        if not line.strip() or _RULE.fullmatch(line)
        else [line.expandtabs()[a:b].strip() for a, b in pairwise(cuts)]
        for line in lines[start:end]
    ]
    texts = [each for each in cells if each]
    full = sum(sum(map(bool, each)) > 1 for each in texts)
    if full < 2 or (len(texts) < 3 and not (is_ruled or len(titles) > 2)) or _is_list(texts):
        return (end if full > 1 else start), None
    return end, TextTable(start, end, _join_wrapped(cells), drawn=is_ruled)


def _still_open(gaps: list[int], line: str, columns: Sequence[re.Match[str]]) -> list[int]:
    """Narrow the gaps by a line's text. One space is enough before one of `columns`."""
    fields = [_mask(*field.span()) for field in _FIELD.finditer(line)]
    filled = sum(fields)
    for column in columns[1:] if len(fields) > 1 else ():
        if line[column.start() - 1 : column.start()] == " ":
            filled &= ~_mask(column.start() - 1, column.start())
    return [gap & ~filled for gap in gaps]


def _mask(start: int, end: int) -> int:
    return (1 << end) - (1 << start)


def _is_list(rows: list[list[str]]) -> bool:
    """Return whether the first of two columns only has the numbers or labels of paragraphs."""
    filled = [cells for row in rows if len(cells := [cell for cell in row if cell]) > 1]

    def is_label(text: str) -> bool:
        marker = marker_of(f"{text} ")
        is_number = marker is not None and marker.end >= len(text)
        return is_number or text in ("o", "+") or bool(re.fullmatch(r"\[.*\]|.*[:.]", text))

    labelled = [is_label(cells[0]) or bool(pattern("notes").match(cells[0])) for cells in filled]
    return all(labelled) or (any(labelled[:1]) and len(filled[0]) == 2)


# Lines to rows.


def _join_wrapped(lines: list[_Cells]) -> list[list[str]]:
    """Join the lines of each row. Where no rules separate the rows, their words must show it."""
    width = max(len(cells or ()) for cells in lines)
    groups: list[list[list[str]]] = [[]]
    for cells in lines:
        if cells and any(cells):
            groups[-1].append([*cells, *[""] * (width - len(cells))])
        elif groups[-1]:
            groups.append([])
    groups = [group for group in groups if group]
    rows: list[list[list[str]]] = []
    for number, group in enumerate(groups):
        is_header = number == 0 < len(groups) - 1 and len(group) < 4
        is_list = len(group) > 2 and all(map(all, group))  # a body between a header and a total
        is_one_row = width == 1 or is_header or (len(groups) > 2 and not is_list)
        for at, cells in enumerate(group):
            if at and (is_one_row or _continues(rows[-1], cells)):
                rows[-1].append(cells)
            else:
                rows.append([cells])
    return [["\n".join(filter(None, cell)) for cell in zip(*row, strict=True)] for row in rows]


def _continues(row: list[list[str]], cells: list[str]) -> bool:
    """Return whether a line continues the row whose lines are `row`."""
    wraps = [
        bool(cell and above) and _wraps(first, above, cell)
        for first, above, cell in zip(row[0], row[-1], cells, strict=True)
    ]
    if not cells[0]:  # or else the first cell is the same as in the row above
        return any(wraps) or len(cells) == 2 or not all(cells[1:])
    if not all(cells):
        return any(wraps)
    cut = any(ends_mid_phrase(above) and len(above.split()) > 1 for above in row[-1])
    return cut or (all(wraps) and any(len(above.split()) > 2 for above in row[-1]))


def _wraps(first: str, above: str, cell: str) -> bool:
    """Return whether `cell` seems to go on from `above`, in a cell whose first line is `first`."""
    if above.endswith((".", "!", "?")):
        return False
    is_cut = above.endswith((",", "-")) and len(above) > 1
    return (
        is_cut or ends_mid_phrase(above) or (cell.lstrip("(")[:1].islower() and first[:1].isupper())
    )
