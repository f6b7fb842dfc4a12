"""Find a PDF's title, drop its table of contents, and restore clause numbers that are pictures."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sqa_prompts.documents.cues import marker_of, pattern, title_of
from sqa_prompts.documents.formats.pdf.layout import Page
from sqa_prompts.documents.formats.pdf.sheet import Word, rows_of, text_of

_DIGIT, _DOT = 0.5, 0.25  # widths, in ems
_ENTRY_PAGE = re.compile(r"(?:\s{2}|[.·_…] ?[.·_…] ?)(\d{1,4}|[ivx]{1,5})$")
_ENTRY_GAP = 12  # most rows between two entries: titles with no page, wrapped lines, a footer
_MIN_ENTRIES = 4
_LETTERS = 24  # titles are compared by this many letters


class _Entry(NamedTuple):
    """An entry of the table of contents."""

    at: int  # the index of its row in the whole document
    title: str
    page: int  # 0 in the front matter


def find_title(words: list[Word]) -> str:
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


# The table of contents.


def drop_contents(pages: list[Page]) -> None:
    """Remove the table of contents, recognised by page numbers that lead to its titles."""
    placed = [(page.number, row) for page in pages for row in page.rows]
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
        page.rows = [row for row in page.rows if id(row) not in dropped]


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


def insert_pictured_numbers(pages: list[Page]) -> None:
    """Count on from the last number in the text. A picture's width shows its number's depth."""
    last: list[int] = []
    for page in pages:
        pictures = [page.frame.forth.rect(*picture.area) for picture in page.sheet.pictures]
        for row in page.rows:
            first = row[0]
            marker = marker_of(text_of(row))
            if marker and marker.kind == "dotted" and all(map(str.isdigit, marker.parts)):
                if text_of(row)[marker.end :].lstrip()[:1].isupper():
                    last = list(map(int, marker.parts))
                continue
            for box in pictures:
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
