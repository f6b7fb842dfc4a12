"""Split the rows of a PDF page into columns, and take side notes out of its sentences."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from sqa_prompts.documents.cues import BULLETS, ends_mid_phrase, heads_list, marker_of
from sqa_prompts.documents.formats.pdf.sheet import Row, rows_of, text_of

OUTER_MARGIN = 0.07  # of a page's height: where ordinary text is not
_GUTTER = 1.2  # ems; the least gap between short columns
_LINE_WORDS = 5  # a line with fewer may be a side note


def page_columns(rows: list[Row], height: float) -> list[list[Row]]:
    """Split a page's rows into columns. A header or footer does not come between two of them."""
    if len(columns := list(columns_of(rows))) < 2 or len(rows) < 4:
        return columns

    def stands_apart(row: Row, beside: Row) -> bool:
        base = row[0].base
        is_outer = min(base, height - base) < OUTER_MARGIN * height
        return is_outer and abs(base - beside[0].base) > 2.5 * row[0].size

    start = int(rows[0] != columns[0][0] and stands_apart(rows[0], rows[1]))
    end = len(rows) - (rows[-1] != columns[-1][-1] and stands_apart(rows[-1], rows[-2]))
    if end - start == len(rows):
        return columns
    return list(filter(None, [rows[:start], *columns_of(rows[start:end]), rows[end:]]))


def columns_of(rows: list[Row], splits: int = 2) -> Iterator[list[Row]]:
    """Split the rows into text columns, in reading order. Full-width rows stay whole."""
    gutter = _gutter(rows) if splits else None
    if gutter is None:
        yield from _short_columns(rows)
        return
    whole: list[Row] = []
    for crossing, grouped in groupby(rows, key=lambda row: _crosses(row, gutter)):
        band = list(grouped)
        words = [word for row in band for word in row]
        sides = [rows_of([w for w in words if (w.left < gutter) == left]) for left in (True, False)]
        if crossing or not all(sum(len(row) > 3 for row in side) > 1 for side in sides):
            whole += band
            continue
        if whole:
            yield from _short_columns(whole)
        whole = []
        for side in sides:
            yield from columns_of(side, splits - 1)
    if whole:
        yield from _short_columns(whole)


def _crosses(row: Row, x: float) -> bool:
    return any(word.left - 0.3 * word.size < x < word.right + 0.3 * word.size for word in row)


def _gutter(rows: list[Row]) -> float | None:
    """Return an x near the middle that has full lines of prose on both sides and few across it."""
    # Rows of numbers are a table's, however well they fill the page.
    worded = sum(2 * sum(word.text[-1].isdigit() for word in row) <= len(row) for row in rows)
    if len(rows) < 3 or worded < len(rows) / 5:
        return None
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    starts = [b.left for row in rows for a, b in pairwise(row) if b.left - a.right > 0.8 * b.size]
    starts += [row[0].left for row in rows]
    middle = [round(x) for x in starts if 0.3 < (x - left) / (right - left + 1) < 0.7]
    size = median(word.size for row in rows for word in row)
    best, most = None, 0
    for start in sorted(set(middle), key=middle.count, reverse=True)[:6]:
        x = start - 0.5 * size
        clear = [row for row in rows if not _crosses(row, x)]
        lefts = sum(_fills([w for w in row if w.left < x], x - left) for row in clear)
        rights = sum(
            _fills([w for w in row if w.left > x], min(right - x, x - left)) for row in clear
        )
        if lefts >= max(3, len(clear) / 5) and rights >= 2 and lefts + rights > most:
            best, most = x, lefts + rights
    return best


def _fills(words: Row, width: float) -> bool:
    return len(words) > 3 and sum(word.right - word.left for word in words) > 0.55 * width


def runs_on(row: Row, below: Row) -> bool:
    """Return whether a sentence seems to go on from one row to the next."""
    is_open = not row[-1].text.endswith((".", ":", ";", "!", "?"))
    return is_open and below[0].text[0].islower() and not marker_of(text_of(below[:2]))


def _short_columns(rows: list[Row]) -> Iterator[list[Row]]:
    """Split off paragraphs that stand side by side for only a few lines."""
    start = at = 0
    while at < len(rows) - 1:
        end, sides = _side_by_side(rows, at)
        if not sides:
            at += 1
            continue
        left_edge = min(row[0].left for row in sides[1]) - rows[at][0].size
        while (
            at > start and rows[at - 1][0].left > left_edge and runs_on(rows[at - 1], sides[1][0])
        ):
            at -= 1  # the right column starts higher
            sides[1].insert(0, rows[at])
        if at > start:
            yield rows[start:at]
        for left, right in _pairs(*sides):
            yield left
            yield from _short_columns(right)
        start = at = end
    if start < len(rows):
        yield rows[start:]


def _side_by_side(rows: list[Row], top: int) -> tuple[int, list[list[Row]]]:
    """Return the end of the columns that start at this row, and the rows on their two sides."""
    row, below = rows[top : top + 2]
    is_beside = below[0].left > row[-1].right or below[-1].right < row[0].left
    if is_beside and below[0].base - row[0].base < 0.9 * row[0].size:  # their lines are not level
        row = sorted(row + below, key=lambda word: word.left)
    gaps = (
        at for at in range(1, len(row)) if row[at].left - row[at - 1].right > _GUTTER * row[at].size
    )
    cuts = [0, *gaps, len(row)]
    if len(cuts) < 3:
        return top, []
    # A number or a bullet is set off from its text by a gap too.
    cuts = [
        at
        for before, at in pairwise(cuts)
        if at - before > 1 or not marker_of(f"{row[before].text} x")
    ]
    texts = [row[a:b] for a, b in pairwise([0, *cuts])]
    are_lists = all(map(_opens_list, texts))
    are_short = any(sum(word.text[0].isalpha() for word in text) < 3 for text in texts)
    if len(cuts) < 2 or (are_short and not are_lists):
        return top, []
    size, x = row[0].size, row[cuts[0]].left - 0.5 * row[0].size
    end = top + 1
    while end < len(rows) and not _crosses(rows[end], x):
        step = rows[end][0].base - rows[end - 1][0].base
        is_item = are_lists and rows[end][0].text in BULLETS
        if step > (2.8 if rows[end][-1].left > x or is_item else 1.7) * size:
            break
        end += 1
    words = [word for row in rows[top:end] for word in row]
    sides = [rows_of(w for w in words if (w.left < x) == left) for left in (True, False)]
    if are_lists:
        # Below "Must  Must not" there may be ticks, which belong to their rows.
        return end, sides if all(any(len(row) > 1 for row in side[1:]) for side in sides) else []
    wraps = [
        any(
            len(a) > 2 and (runs_on(a, b) or ends_mid_phrase(text_of(a))) for a, b in pairwise(side)
        )
        for side in sides
    ]
    ends = [side[-1][-1].text.endswith(".") for side in sides]
    # If only the right side wraps, the left may be its label, which belongs on the same line.
    is_prose = wraps[0] or (wraps[1] and ends[0]) or (all(ends) and min(map(len, sides)) > 1)
    return end, sides if is_prose and (wraps[1] or ends[1] or len(sides[1]) > 1) else []


def _opens_list(words: Row) -> bool:
    return (len(words) > 1 and words[0].text in BULLETS) or heads_list(text_of(words))


def _pairs(left: list[Row], right: list[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
    """Cut two columns where both start a paragraph after a gap: they are then a table's rows."""
    if runs_on(left[-1], right[0]) or marker_of(text_of(left[0])) or _opens_list(left[0]):
        yield left, right
        return
    level = {round(row[0].base): at for at, row in enumerate(right)}
    cuts = [(0, 0)]
    for at, row in enumerate(left[1:], 1):
        if other := level.get(round(row[0].base)):
            above = max(left[at - 1][0].base, right[other - 1][0].base)
            if row[0].base - above > 1.7 * row[0].size and not runs_on(left[at - 1], row):
                cuts.append((at, other))
    for (a, c), (b, d) in pairwise([*cuts, (len(left), len(right))]):
        yield left[a:b], right[c:d]


# Side notes.


def without_side_notes(rows: list[Row], body_size: float) -> Iterator[list[Row]]:
    """Yield the rows in parts, so that no note or label beside a sentence comes inside it.

    A note on the left then comes before its paragraph, and one on the right after it.
    """
    stretches = [stretch for row in rows for stretch in _stretches(row)]
    long = [s for s in stretches if len(s) >= _LINE_WORDS and s[0].size > 0.9 * body_size]
    left = min((stretch[0].left for stretch in long), default=-1e9) - 0.6 * body_size
    right = max((stretch[-1].right for stretch in long), default=1e9) + 0.6 * body_size
    outside = {
        word
        for stretch in stretches
        if stretch[0].left > right
        or (stretch[-1].right < left and not marker_of(f"{text_of(stretch)} x"))
        for word in stretch
    }
    if not outside:
        yield rows
        return
    main = rows_of(word for row in rows for word in row if word not in outside)
    breaks = [at for at in range(1, len(main)) if not _is_wrapped(main[at - 1], main[at], right)]
    held: list[Row] = []
    bottom = float("-inf")
    for start, end in pairwise([0, *breaks, len(main)]):
        own, size = main[start:end], main[start][0].size
        top, bottom = bottom, main[end][0].base - 0.5 * size if end < len(main) else float("inf")
        notes = [word for word in outside if top <= word.base < bottom]
        before, after = (rows_of(w for w in notes if (w.left < left) == side) for side in (1, 0))
        cuts_in = any(row[0].base > own[0][0].base + 0.5 * size for row in before) or any(
            row[0].base < own[-1][0].base - 0.5 * size for row in after
        )
        if cuts_in and len(own) > 1:
            yield from filter(None, [held, before, own, after])
            held = []
        else:
            held += rows_of([*notes, *(word for row in own for word in row)])
    if held:
        yield held


def _stretches(row: Row) -> Iterator[Row]:
    """Cut a row at its wide gaps."""
    start = 0
    for at in range(1, len(row)):
        if row[at].left - row[at - 1].right > 0.9 * row[at].size:
            yield row[start:at]
            start = at
    yield row[start:]


def _is_wrapped(row: Row, below: Row, right: float) -> bool:
    """Return whether the second row goes on with the first's paragraph."""
    if below[0].base - row[0].base > 2.2 * row[0].size or marker_of(text_of(below[:2])):
        return False
    is_full = right - row[-1].right < below[0].right - below[0].left + 2 * row[0].size
    return runs_on(row, below) or (is_full and not row[-1].text.endswith((".", ":", ";")))
