"""Running headers and footers: the lines at a page's edge that other pages repeat."""

import re
from collections import Counter
from collections.abc import Sequence

from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.words import pattern

_EDGE = 4  # lines
_PAGE_NUMBER = re.compile(
    r"[\[\s/–—-]{0,3}(?:[A-Z\d]{1,2}-)?(?:\d{1,4}|[ivx]{1,5})(?: ?/ ?\d{1,4})?[\s\]–—-]{0,3}"
)


def furniture(pages: Sequence[Sequence[tuple[str, int]]]) -> list[set[int]]:
    """For each page of (text, height on the page), the indices of the lines to drop.

    Two spaces or more part a line's fields, of which one may change from chapter to chapter.
    """
    seen: Counter[tuple[str, int]] = Counter()
    counted: Counter[tuple[int, int]] = Counter()
    for number, page in enumerate(pages):
        edges = [*page[:_EDGE], *page[-_EDGE:]]
        keys = {(key, height) for text, height in edges for key in page_keys(text, number)}
        seen.update({(key, height + near) for key, height in keys for near in (-1, 0, 1)})
        for text, height in (*page[:1], *page[-1:]):
            if (count := _count_beside(text, -1)) is not None:
                counted.update((count - number, height + near) for near in (-1, 0, 1))
    least = max(2, min(sum(map(bool, pages)) // 4, 6))
    rules: dict[str, int] = {}

    def is_furniture(text: str, height: int, number: int, outermost: bool) -> bool:
        if outermost and _PAGE_NUMBER.fullmatch(pattern("page_words").sub("/", text)):
            return True
        counts = (_count_beside(text, side) for side in (0, -1)) if outermost else ()
        if any(n is not None and counted[n - number, height] >= max(least, 3) for n in counts):
            return True
        if pattern("binding").search(text) and rules.setdefault(text, number) == number:
            return False  # a rule that every page repeats is kept once
        # "Article 4" may stand at the top of the fourth page, and "Article 5" of the fifth.
        marker = marker_of(text)
        is_clause = marker and marker.kind in ("clause", "item", "dotted", "annex")
        return any(
            seen[key, height] >= least for key in ([text] if is_clause else page_keys(text, number))
        )

    dropped: list[set[int]] = [set() for _ in pages]
    for number, page in enumerate(pages):
        for order in (range(len(page)), range(len(page) - 1, -1, -1)):
            for step, index in enumerate(order[:_EDGE]):
                if not is_furniture(*page[index], number, outermost=step == 0):
                    break
                dropped[number].add(index)
    return dropped


def _count_beside(text: str, side: int) -> int | None:
    """The page's number, set apart from a title that may change on every page."""
    fields = re.split(r"\s{2,}", text[:300])
    count = fields.pop(side)
    title = " ".join(fields)
    is_title = re.search(r"[^\W\d]{3}", title) and not pattern("binding").search(title)
    named = (marker := marker_of(" ".join(text.split()))) and marker.end >= len(title) + 2
    is_count = count.isdecimal() and len(count) < 5
    return int(count) if is_count and is_title and not (side and named) else None


def page_keys(text: str, page: int) -> set[str]:
    """What is the same on every page: the text, with at most one number that counts the pages."""
    text = re.sub(r"\b[ivx]+$|^[ivx]+\b", "#", text[:300])
    forms = [text]
    for match in re.finditer(r"\d{1,5}", text):
        forms.append(f"{text[: match.start()]}<{int(match[0]) - page}>{text[match.end() :]}")
    keys = set()
    for fields in (re.split(r"\s{2,}", form) for form in forms):
        keys.add(" ".join(fields))
        outer = (fields[0], fields[-1]) if fields[1:] else ()
        keys.update(
            f"|{f}"
            for f in outer
            if len(f) > 3 and not f[0].islower() and f[-1] != "." and not marker_of(f)
        )
    return keys
