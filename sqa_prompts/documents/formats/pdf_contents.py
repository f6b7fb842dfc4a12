"""A PDF's table of contents, known by page numbers that lead to its titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sqa_prompts.documents.formats.pdf_columns import Row, text_of
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.noise import title_of
from sqa_prompts.documents.words import pattern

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
