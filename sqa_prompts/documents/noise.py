"""Drop the blocks that are not part of the rules.

`drop_contents` removes tables of contents. `drop_stubs` removes repealed clauses, amendment notes,
lists of references, and headings, which by then are recorded in each block's `headings`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from sqa_prompts.documents.cues import (
    has_modal,
    marker_of,
    opens_clause,
    pattern,
    reads_as_rule,
    title_of,
)
from sqa_prompts.documents.document import Block
from sqa_prompts.forces import read_forces

# Leader dots and a page number: "Scope ...... 3".
_LEADER = re.compile(r"(?:[.·_] ?){4}\s?(?:\d{1,4}|[ivx]{1,5})(?!\S)|…\s?\d{1,4}$")
_PAGE_NUMBER = re.compile(r"\s(?:\d{1,4}|[ivx]{1,5})$")
_LETTERS = 60  # titles are compared by this many letters
# Signs of a bibliography entry: a [key], a year, a standard's number or an address.
_CITATION = re.compile(r"^\[|\d{3}|[A-Z]{2}[ -]?\d|://|www\.|\w@\w")
_QUOTED = re.compile(r'["“„«][^"“”„«»]{1,300}["”“»]')


def drop_contents(blocks: list[Block]) -> list[Block]:
    """Return the blocks without tables of contents.

    A list of goods or values can look the same, so the entries must also occur as titles.
    """
    blocks = _drop_unpaged_contents(blocks)
    titles = _count_titles(blocks)
    kept: list[Block] = []
    at = 0
    while at < len(blocks):
        block, end = blocks[at], at + 1
        name = block.text.strip(" :")
        if block.kind != "row" and pattern("contents").fullmatch(name):
            end = _end_of_contents(blocks, end)
            entries = blocks[at + 1 : end]
            if entries and pattern("contents_of_anything").fullmatch(name):
                dropped = _recur_as_titles(entries, titles)
            else:
                dropped = True
        elif _has_leader(block):
            while end < len(blocks) and _has_leader(blocks[end]):
                end += 1
            led_in = bool(kept) and kept[-1].text.endswith(":") and has_modal(kept[-1].text)
            dropped = not led_in and _recur_as_titles(blocks[at:end], titles)
        else:
            dropped = False
        kept += [] if dropped else blocks[at:end]
        at = end
    return kept


def _drop_unpaged_contents(blocks: list[Block]) -> list[Block]:
    """Drop contents without page numbers: a run of numbered titles that each recur above text."""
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


def _end_of_contents(blocks: list[Block], start: int) -> int:
    """Return the index after the last entry that has a page number.

    Without page numbers, return the index at which one of the first entries recurs.
    """
    listed: set[str] = set()
    first: set[str] = set()  # the title keys of the first entry with a page number
    end, paged = start, False
    for at in range(start, len(blocks)):
        block = blocks[at]
        title = title_of(block.text)
        if _LEADER.search(title) or (_PAGE_NUMBER.search(title) and not has_modal(block.text)):
            if block.kind == "heading" and not _LEADER.search(title):
                break
            end, paged, first = at + 1, True, first or _title_keys(block) - {""}
        elif first & _title_keys(block):
            break
        elif (_key(block.text) in listed and not paged) or (
            block.kind == "heading" and len(block.text) > 1
        ):
            return at
        elif block.text.startswith("- ") and not block.ends_sentence:
            end = at + 1
        elif (
            not block.ends_bare
            or block.words > 25
            or has_modal(block.text)
            or (paged and at > end + 2)
        ):
            break
        if len(listed) < 3 and _key(block.text):
            listed.add(_key(block.text))
    return end


def _has_leader(block: Block) -> bool:
    return bool(_LEADER.search(block.text[-200:])) and not has_modal(block.text)


def _recur_as_titles(entries: list[Block], titles: Counter[str]) -> bool:
    """Return whether over a quarter of the entries start with a title that occurs elsewhere."""
    own = _count_titles(entries)

    def points(entry: Block) -> bool:
        starts = (key[:end] for key in _title_keys(entry) for end in range(4, len(key) + 1))
        return any(titles[start] > own[start] for start in starts)

    return sum(map(points, entries)) > len(entries) / 4


def _count_titles(blocks: list[Block]) -> Counter[str]:
    """Count the title keys of the blocks that could be headings."""
    short = (b for b in blocks if b.kind != "row" and b.words < 25 and not b.text.startswith("- "))
    return Counter(
        key for b in short if not _LEADER.search(b.text[-200:]) for key in _title_keys(b)
    )


def _title_keys(block: Block) -> set[str]:
    """Return the text's letters with and without its marker, since an entry may omit the marker."""
    texts = (block.text[:200], title_of(block.text[:200]))
    return {re.sub(r"[\W\d_]", "", text).lower()[:_LETTERS] for text in texts}


def _key(text: str) -> str:
    return re.sub(r"\W", "", text).lower()


def drop_stubs(blocks: list[Block]) -> Iterator[Block]:
    """Yield the blocks without headings, repealed clauses, amendment notes and references."""
    kept = [block for block in _drop_headings(blocks) if not _is_stub(block)]
    listed = {block for block in kept if _is_under_references(block)}
    rules = {b for b in listed if _is_rule(b) and not b.text.startswith("[")}
    # A section "References" may instead have rules, for example on a tenant's references.
    ruled = Counter(block.headings for block in rules)
    citing = Counter(block.headings for block in listed - rules if _CITATION.search(block.text))
    for block in kept:
        if block.lead_in in rules:
            rules.add(block)
        if block not in listed or block in rules or ruled[block.headings] > citing[block.headings]:
            yield block


def _drop_headings(blocks: list[Block]) -> Iterator[Block]:
    """Drop headings and captions, except those that state a rule or have no text under them."""
    headed = {h for b in blocks if b.kind in ("text", "row", "code") for h in b.headings}
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind in ("heading", "caption"):
            title = title_of(block.text)
            if {block.text, block.text.rstrip(".—– ")} & headed:
                # Above subsections, a heading only summarises them and omits their conditions.
                summarises = after and opens_clause(after.text) and has_modal(after.text)
                if summarises or not reads_as_rule(title):
                    continue
            elif len(title.split()) < 2:
                continue
            else:  # with no text under it, it is a short rule or a list item
                block.headings = block.headings[:-1]
            block.kind = "text"
        yield block


def _is_stub(block: Block) -> bool:
    """Return whether the block is empty, a repealed clause or an amendment note."""
    if not re.search(r"\w", block.text):
        return True
    text = title_of(block.text).strip("[]()<> .")
    stub = pattern("repealed").match(text)
    if stub and (stub.end() == len(text) or block.text.endswith("]")):
        return True
    return bool(pattern("history").match(block.text.lstrip("[("))) and not _is_rule(block)


def _is_under_references(block: Block) -> bool:
    return any(pattern("references").fullmatch(title_of(heading)) for heading in block.headings)


def _is_rule(block: Block) -> bool:
    """Return whether the block has force, ignoring the wording of any title that it quotes."""
    unquoted = re.sub(r"\bMay\b", "", _QUOTED.sub("", block.text))
    return has_modal(block.text) or bool(read_forces(unquoted))
