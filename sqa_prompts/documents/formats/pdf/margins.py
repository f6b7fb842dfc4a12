"""Drop what is in the margins of a PDF's pages: line numbers, running headers and footers."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sqa_prompts.documents.cues import ends_mid_phrase, has_modal, marker_of, pattern
from sqa_prompts.documents.formats.lines import page_keys, running_lines
from sqa_prompts.documents.formats.pdf.columns import OUTER_MARGIN, runs_on
from sqa_prompts.documents.formats.pdf.layout import Page
from sqa_prompts.documents.formats.pdf.sheet import Row, Word, rows_of, text_of
from sqa_prompts.documents.formats.pdf.tables import Grid, heads_table

MARGIN = 0.12  # of a page's height: where headers and footers can be
_STEPS = (1, 2, 3, 4, 5, 10)  # between line numbers
_NUMBER = re.compile(r"[\[(L]?(\d{1,5})[\]).:|]?")
_MAX_LANES = 40  # columns of numbers that are tested on a page


# Line numbers.


class _Lane(NamedTuple):
    """A column of numbers that no text crosses."""

    numbers: list[Word]
    on_left: bool  # of their text
    x: float


def drop_line_numbers(pages: list[Page]) -> None:
    """Drop the numbers that count lines, and keep those of paragraphs, items and table rows."""
    lanes = [list(_lanes(page)) for page in pages]
    counting = [
        [lane for lane in own if _counts_lines(lane, page)]
        for page, own in zip(pages, lanes, strict=True)
    ]
    # A page with few lines proves nothing itself, but has its numbers where other pages do.
    known = {_place(lane) for own in counting for lane in own}
    for page, own, proved in zip(pages, lanes, counting, strict=True):
        following = {_value(lane.numbers[-1]) + 1 for lane in proved}  # in the other margin
        dropped = {
            number
            for lane in own
            if lane in proved
            or (len(lane.numbers) > 14 and _value(lane.numbers[0]) in following)
            or any(_place(lane, near) in known for near in range(-3, 4))
            for number in lane.numbers
        }
        if dropped:
            bars = {
                row[1] for row in page.rows if row[0] in dropped and text_of(row[1:2] or row) == "|"
            }
            page.remove(dropped | bars)


def _place(lane: _Lane, shift: int = 0) -> tuple[object, ...]:
    first = lane.numbers[0]
    return (
        lane.on_left,
        round(lane.x) + shift,
        round(first.size),
        first.text.strip("0123456789")[-1:],
    )


def _value(number: Word) -> int:
    return int(number.text.strip("[(L]).:|"))


def _lanes(page: Page) -> Iterator[_Lane]:
    numbers = [
        word
        for row in page.rows
        for at, word in enumerate(row)
        if (word.text.isdecimal() and len(word.text) < 6)
        or (at == 0 and _NUMBER.fullmatch(word.text))
        if at == 0 or word.left - row[at - 1].right > 0.4 * word.size
        if at == len(row) - 1
        or row[at + 1].text == "|"
        or row[at + 1].left - word.right > 0.4 * word.size
    ]
    groups: list[list[Word]] = []
    for word in sorted(numbers, key=lambda word: word.left):
        if not groups or word.left > groups[-1][0].right + 0.7 * word.size:
            groups.append([])
        groups[-1].append(word)
    counted = set(numbers)
    texts = (
        [w for w in page.words if not (w.text.isdecimal() or w.text == "|" or w in counted)]
        if groups
        else []
    )
    uprights = [rule for rule in page.rules if rule.height > 5] if groups else []
    for group in groups[:_MAX_LANES]:
        group = _longest_count(sorted(group, key=lambda word: word.base))
        left, right = min(word.left for word in group), max(word.right for word in group)
        top, bottom = group[0].base - 4 * group[0].size, group[-1].base + 3 * group[0].size
        walls = [r.left for r in uprights if r.top < group[0].base < r.bottom]
        in_cells = any(0 < left - x < 60 for x in walls) and any(0 < x - right < 60 for x in walls)
        if in_cells:
            continue
        near = [word for word in texts if top < word.base < bottom]
        crossing = {round(word.base) for word in near if word.left < right and word.right > left}
        if near and len(crossing) <= len(group) // 8:
            if any(word.left > right for word in near):
                yield _Lane(group, True, right)
            if any(word.right < left for word in near):
                yield _Lane(group, False, left)


def _longest_count(numbers: list[Word]) -> list[Word]:
    """Return the numbers without a first or last that breaks the count, as a page number does."""
    values = list(map(_value, numbers))
    steps = [b - a for a, b in pairwise(values)]
    if len(steps) < 3:
        return numbers
    step = Counter(steps).most_common(1)[0][0]
    return numbers[steps[0] != step : len(numbers) - (steps[-1] != step)]


def _counts_lines(lane: _Lane, page: Page) -> bool:
    numbers, own = lane.numbers, set(lane.numbers)
    values = list(map(_value, numbers))
    steps = Counter(b - a for a, b in pairwise(values) if b > a)
    step, regular = steps.most_common(1)[0] if steps else (5, 0)
    if step not in _STEPS or regular < 0.7 * (len(values) - 1) or values[-1] % step:
        return False
    text = [w for w in page.words if w not in own and (w.left > lane.x - 1) == lane.on_left]
    text = [word for word in text if word.text != "|"]
    if not (rows := rows_of(text)):
        return False
    bases = [max(row, key=lambda word: word.size).base for row in rows]
    beside = [bisect_left(bases, word.base - 0.4 * word.size) for word in numbers]
    lined = [
        at
        for at, word in zip(beside, numbers, strict=True)
        if at < len(rows) and bases[at] < word.base + 0.4 * word.size
    ]
    # A paragraph's or an item's number never stands in the middle of a sentence.
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    inside = sum(
        at > 0
        and runs_on(rows[at - 1], rows[at])
        and len(rows[at - 1]) > 4
        and rows[at - 1][-1].right > left + 0.7 * (right - left)
        for at in lined
    )
    if not all(word.text.isdecimal() for word in numbers):
        # "2." is more often an item's number, and items may be parts of one sentence.
        cut = sum(ends_mid_phrase(text_of(rows[at - 1])) for at in lined[1:] if at)
        return step == 1 and inside > 0 and cut > 1 and len(lined) >= lined[-1] - lined[0]
    gaps = [b.base - a.base for a, b in pairwise(numbers)]
    is_even = step == 1 and len(numbers) > 14 and max(gaps) < 1.15 * min(gaps)
    is_ruler = (values[0] == 1 and lane.on_left) or len(numbers[0].text) > 2
    if is_even and is_ruler and (inside > 1 or len(lined) < 0.8 * len(numbers)):
        return True  # pleading paper or a ruler, whose numbers the lines need not follow
    counts = [b - a for a, b in pairwise(beside)]
    fitting = sum(count <= step and (count > step / 2 or step == 1) for count in counts)
    if fitting < 0.7 * len(counts):
        return False
    if inside >= max(1, len(numbers) / 12):
        return True
    if not lane.on_left and step == 1:
        return False  # perhaps a table of contents
    # Lines that have their own numbers, or none at all, need no item numbers.
    marked = sum(
        bool((marker := marker_of(text_of(rows[at]))) and marker.kind != "bullet")
        and any(word.text[0].isalpha() for word in rows[at][1:2])
        for at in lined
    )
    empty = len(numbers) - len(lined)
    is_outer = all(
        (word.left > lane.x - 1) == lane.on_left for word in page.words if word not in own
    )
    if step > 1:
        counted = len(numbers) > 1 and all(count == step for count in counts)
        return is_outer and (counted or bool(lined and abs(lined[0] + 1 - values[0]) <= 1))
    return is_outer and len(numbers) > 3 and marked + empty >= max(2, len(numbers) / 4)


# Running headers and footers.


def drop_running_rows(pages: list[Page], body_size: float) -> list[Page]:
    """Remove each page's header and footer from its rows. Return each rule in them once."""
    directions: dict[int, dict[int, Page]] = defaultdict(dict)
    for page in pages:
        if not page.aside:
            directions[page.direction][page.number] = page
    noted: set[str] = set()
    notes, first_rows = [], pages[0].rows if pages else []
    for own in directions.values():
        rows = [own[n].rows if n in own else [] for n in range(1, max(own) + 1)]
        # `running_lines` spares a rule the first time. Here its place on the page decides.
        rules = pattern("binding")
        edges = running_lines(
            [
                [(rules.sub("_", text_of(row)), round(row[0].base / 6)) for row in page]
                for page in rows
            ]
        )
        for page in own.values():
            edge, dropped = edges[page.number - 1], set()
            for group in _paragraphs(page.rows, edge):
                text = " ".join(text_of(page.rows[at]) for at in group)
                if _is_body(page, group, text, body_size, edge.issuperset(range(group[0]))):
                    continue
                dropped.update(group)
                # Only the page's number may differ between two copies of a rule.
                keys = {key for key in page_keys(text, page.number) if not key.startswith("|")}
                if rules.search(text) and noted.isdisjoint(keys):
                    noted |= keys
                    kept = [page.rows[at] for at in group]
                    notes.append(replace(page, rows=kept, grids=[], aside=True))
            page.rows = [row for at, row in enumerate(page.rows) if at not in dropped]
    if pages and not notes and not any(page.rows or page.grids for page in pages):
        pages[0].rows = first_rows  # the pages are copies of each other
    return notes


def _paragraphs(rows: list[Row], chosen: set[int]) -> Iterator[list[int]]:
    """Group the chosen rows' indices where a row's sentence goes on in the next."""
    group: list[int] = []
    for at in sorted(chosen):
        if group and not (
            at == group[-1] + 1
            and rows[at][0].base - rows[at - 1][0].base < 1.7 * rows[at][0].size
            and runs_on(rows[at - 1], rows[at])
        ):
            yield group
            group = []
        group.append(at)
    if group:
        yield group


def _is_body(page: Page, group: list[int], text: str, body_size: float, is_first: bool) -> bool:
    """Return whether rows that other pages repeat are content, by their place and their type."""
    rows, first, last = page.rows, page.rows[group[0]][0], page.rows[group[-1]][0]
    top, bottom = first.base / (page.height or 1), last.base / (page.height or 1)
    if 0.25 < top < 0.75 or heads_table(rows, group[0]):
        return True
    is_sentence = has_modal(text) or text.endswith((".", ":", ";"))
    if top < OUTER_MARGIN or bottom > 1 - OUTER_MARGIN:
        return False
    in_margin = top < MARGIN or bottom > 1 - MARGIN
    if first.size < 0.93 * body_size:
        return is_sentence and not in_margin
    if top > 0.5:  # a footer stands apart from the text above it
        is_apart = group[0] == 0 or first.base - rows[group[0] - 1][0].base > 3 * first.size
        return is_sentence and not (in_margin and is_apart)
    return is_sentence or not is_first  # the last row of a short page is no footer


def drop_title_blocks(pages: list[Page]) -> None:
    """Drop small tables in the margin that are the same on each page, except for its number."""

    def keys(page: Page, grid: Grid) -> set[tuple[str, int]]:
        if grid.bottom - grid.top >= 120 or not in_margin(page, grid.top, grid.bottom):
            return set()
        text = " ".join(word.text for word in grid.words)
        return {(key, round(grid.top / 6)) for key in page_keys(text, page.number)}

    seen = Counter(key for page in pages for grid in page.grids for key in keys(page, grid))
    least = max(2, min(len({page.number for page in pages}) / 2, 6))
    for page in pages:
        page.grids = [g for g in page.grids if all(seen[key] < least for key in keys(page, g))]


def in_margin(page: Page, top: float, bottom: float) -> bool:
    return top < MARGIN * page.height or bottom > (1 - MARGIN) * page.height
