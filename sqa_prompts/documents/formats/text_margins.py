"""Remove what is in the margins of a plain text, and would otherwise be read into its sentences.

That is line numbers, as in a bill or a draft, page numbers, and the marks of quoted or boxed text.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from sqa_prompts.documents.cues import ends_mid_phrase, marker_of, pattern

_MARGINS = (re.compile(r"^\s{0,40}(\d{1,6}[:|]?)(?=\s|$)"), re.compile(r"\s\s(\d{1,6})$"))
_FRAMES = (
    re.compile(r" {0,8}(?:> ?)++(?!=? ?[-+]?\d)(?P<text>.*)"),  # not "> 5 kg"
    re.compile(r" *+([*#])\1? (?P<text>.*) \1\1?"),
)
_PAGE_NUMBER = re.compile(r"[-–] ?\d{1,4} ?[-–]|\[?/ \d{1,4}(?: / \d{1,4})?\]?")
_STEPS = (1, 2, 5, 10)  # every line is numbered, or every fifth, and so on
_SHARE = 0.5  # of the lines, that must be in numbered runs


class _Number(NamedTuple):
    row: int
    value: int
    span: tuple[int, int]


def without_margins(rows: list[str]) -> list[str]:
    """Return as many rows, with nothing in their margins."""
    rows = _without_line_numbers(rows)
    for frame in _FRAMES:
        found = [
            frame.fullmatch(row) if row[-1:] in "*#" or ">" in row[:9] else None for row in rows
        ]
        rows = [
            own["text"] if own and any(found[max(at - 1, 0) : at] + found[at + 1 : at + 2]) else row
            for at, (row, own) in enumerate(zip(rows, found, strict=True))
        ]
    return rows


def without_page_numbers(rows: list[str]) -> list[str]:
    """Remove "- 3 -" and "Page 3 of 9" from a text that has no form feeds to mark its pages."""
    kept: list[str] = []
    is_cut = False
    for row in rows:
        if len(row) < 200 and _PAGE_NUMBER.fullmatch(pattern("page_words").sub("/", row.strip())):
            while kept and not kept[-1]:
                kept.pop()
            is_cut = True
        elif row or not is_cut:
            goes_on = kept and (ends_mid_phrase(kept[-1]) or row.lstrip()[:1].islower())
            kept += [row] if goes_on or not is_cut else ["", row]
            is_cut = False
    return kept


def _without_line_numbers(rows: list[str]) -> list[str]:
    """Return the rows with spaces in place of line numbers. Numbers of clauses or items stay."""
    filled = [0, *accumulate(bool(row.strip()) for row in rows)]  # before each row
    for margin in _MARGINS:
        found = ((at, margin.search(row[:400].rstrip())) for at, row in enumerate(rows))
        numbers = [_Number(at, int(m[1].rstrip(":|")), m.span(1)) for at, m in found if m]
        # Blank lines may be counted or not.
        counts = [list(_runs(numbers, places)) for places in (filled, range(len(rows)))]
        runs = max(counts, key=lambda runs: sum(len(run) ** 2 for run in runs))
        long = [run for run in runs if len(run) > 2]
        covered = sum(
            filled[run[-1].row] - filled[run[0].row] + run[1].value - run[0].value for run in long
        )
        if not long or covered < _SHARE * filled[-1]:
            continue
        cleared = rows.copy()
        for run in runs:
            for number in run if _fits(run, long[0]) else ():  # a last page may have only one
                cleared[number.row] = _blank(rows[number.row], *number.span)
        if any(_counts_lines(run, cleared) for run in long):
            return cleared
    return rows


def _runs(numbers: list[_Number], places: Sequence[int]) -> Iterator[list[_Number]]:
    """Yield each series of numbers that rise by as much as there are lines between them."""
    series: dict[int, list[_Number]] = defaultdict(list)
    for number in numbers:
        run = series[number.value - places[number.row]]
        step = number.value - run[-1].value if run else 1
        if step not in _STEPS or (run[1:] and step != run[1].value - run[0].value):
            yield run.copy()
            run.clear()
        run.append(number)
    yield from series.values()


def _fits(run: list[_Number], model: list[_Number]) -> bool:
    """Return whether a run is numbered in the same steps and the same column as `model`."""
    step = model[1].value - model[0].value
    in_column = run[0].span[0] == model[0].span[0] or run[0].span[1] == model[0].span[1]
    if len(run) == 1:
        return in_column and run[0].value == step
    return run[1].value - run[0].value == step and (in_column or len(run) > 2)


def _blank(row: str, start: int, end: int) -> str:
    """The text's indent must not change between line 9 and line 10."""
    if row[:start].strip():
        return row[:start].rstrip()
    is_flush = not start and row[end : end + 2].strip()
    return row[end + 1 :] if is_flush else " " * end + row[end:]


def _counts_lines(run: list[_Number], rows: list[str]) -> bool:
    """Return whether sentences run across the numbers, which they would not do in a list."""
    if run[1].value - run[0].value > 1:
        return True
    texts = [rows[number.row].strip() for number in run]
    has_capital = any(text[:1].isupper() for text in texts) or any(map(marker_of, texts))
    broken = sum(
        ends_mid_phrase(before) or (after[:1].islower() and has_capital)
        for before, after in pairwise(texts)
        if len(before.split()) > 2
        and before[-1] not in ".:;,"
        and not pattern("conjunctions").fullmatch(before.split()[-1])
    )
    empty = sum(not text for text in texts)
    numbered = sum(bool((marker := marker_of(text)) and marker.kind != "bare") for text in texts)
    is_prose = any(text.endswith(".") for text in texts)
    return is_prose and broken + empty + numbered >= max(1, len(texts) / 10)
