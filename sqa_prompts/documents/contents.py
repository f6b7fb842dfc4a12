"""Tables of contents, told from lists of goods and values by the headings that they point to."""

import re
from collections import Counter
from itertools import pairwise

from sqa_prompts.documents.block import Block
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.noise import has_modal, title_of
from sqa_prompts.documents.words import pattern

_LEADER = re.compile(r"(?:[.·_] ?){4}\s?(?:\d{1,4}|[ivx]{1,5})(?!\S)|…\s?\d{1,4}$")
_PAGE_NUMBER = re.compile(r"\s(?:\d{1,4}|[ivx]{1,5})$")
_LETTERS = 60  # of a title, by which it is known


def drop_contents(blocks: list[Block]) -> list[Block]:
    """Before headings are settled, as an entry looks like the heading that it points to."""
    blocks = _without_outline(blocks)
    titles = _titles(blocks)
    kept: list[Block] = []
    at = 0
    while at < len(blocks):
        block, end = blocks[at], at + 1
        name = block.text.strip(" :")
        if block.kind != "row" and pattern("contents").fullmatch(name):
            end = _end_of_contents(blocks, end)
            entries = blocks[at + 1 : end]
            if entries and pattern("contents_of_anything").fullmatch(name):
                dropped = _point_to(entries, titles)
            else:
                dropped = True
        elif _has_leader(block):
            while end < len(blocks) and _has_leader(blocks[end]):
                end += 1
            led_in = bool(kept) and kept[-1].text.endswith(":") and has_modal(kept[-1])
            dropped = not led_in and _point_to(blocks[at:end], titles)
        else:
            dropped = False
        kept += [] if dropped else blocks[at:end]
        at = end
    return kept


def _without_outline(blocks: list[Block]) -> list[Block]:
    """Contents with no pages: numbered titles in a row that each come again, over some text."""
    keys = [
        _key(b.text) if b.kind == "text" and b.words < 25 and not b.cell else "" for b in blocks
    ]
    last = {key: at for at, key in enumerate(keys)}
    last |= {_key(b.text): at for at, b in enumerate(blocks) if b.kind == "heading"}
    dropped: set[int] = set()
    run: dict[str, int] = {}
    for at, key in enumerate([*keys, ""]):
        if key and last[key] > at and key not in run and not blocks[at].text.endswith((":", ";")):
            run[key] = at
            continue
        numbered = sum(marker_of(blocks[n].text) is not None for n in run.values())
        spread = sum(last[b] > last[a] + 1 for a, b in pairwise(run))
        titles = sum(blocks[n].ends_bare for n in run.values())
        if len(run) >= 4 and min(numbered, spread + 1, titles) > 0.6 * len(run):
            first = min(run.values())
            named = first > 0 and pattern("contents").fullmatch(blocks[first - 1].text)
            dropped.update(run.values(), [first - 1] if named else [])
        run = {}
    return [block for at, block in enumerate(blocks) if at not in dropped]


def _has_leader(block: Block) -> bool:
    return bool(_LEADER.search(block.text[-200:])) and not has_modal(block)


def _letters(block: Block) -> set[str]:
    """With and without its number, which an entry may leave out."""
    texts = (block.text[:200], title_of(block.text[:200]))
    return {re.sub(r"[\W\d_]", "", text).lower()[:_LETTERS] for text in texts}


def _titles(blocks: list[Block]) -> Counter[str]:
    """The letters of each block that could be a heading."""
    short = (b for b in blocks if b.kind != "row" and b.words < 25 and not b.text.startswith("- "))
    return Counter(key for b in short if not _LEADER.search(b.text[-200:]) for key in _letters(b))


def _point_to(entries: list[Block], titles: Counter[str]) -> bool:
    """Whether a fair share of the entries begin with a title that stands elsewhere too."""
    own = _titles(entries)

    def points(entry: Block) -> bool:
        starts = (key[:end] for key in _letters(entry) for end in range(4, len(key) + 1))
        return any(titles[start] > own[start] for start in starts)

    return sum(map(points, entries)) > len(entries) / 4


def _key(text: str) -> str:
    return re.sub(r"\W", "", text).lower()


def _end_of_contents(blocks: list[Block], start: int) -> int:
    """After the last entry with a page; with no pages, where the first entry comes again."""
    listed: set[str] = set()
    first: set[str] = set()  # the letters of the first entry with a page
    end, paged = start, False
    for at in range(start, len(blocks)):
        block = blocks[at]
        title = title_of(block.text)
        if _LEADER.search(title) or (_PAGE_NUMBER.search(title) and not has_modal(block)):
            if block.kind == "heading" and not _LEADER.search(title):
                break
            end, paged, first = at + 1, True, first or _letters(block) - {""}
        elif first & _letters(block):
            break
        elif (_key(block.text) in listed and not paged) or (
            block.kind == "heading" and len(block.text) > 1
        ):
            return at
        elif block.text.startswith("- ") and not block.ends_sentence:
            end = at + 1
        elif (
            not block.ends_bare or block.words > 25 or has_modal(block) or (paged and at > end + 2)
        ):
            break
        if len(listed) < 3 and _key(block.text):
            listed.add(_key(block.text))
    return end
