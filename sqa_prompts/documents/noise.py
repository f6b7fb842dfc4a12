"""What is left out: headings, lists of references, repealed clauses and history."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from sqa_prompts.documents.document import Block, any_of, pattern
from sqa_prompts.documents.headings import opens_clause, reads_as_rule
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.forces import read_forces

# A key, a year, a standard's number or an address.
_CITATION = re.compile(r"^\[|\d{3}|[A-Z]{2}[ -]?\d|://|www\.|\w@\w")
_QUOTED = re.compile(r'["“„«][^"“”„«»]{1,300}["”“»]')


def title_of(text: str) -> str:
    """A heading without its number."""
    marker = marker_of(text)
    return text[marker.end if marker else 0 :].strip(" .:-–—")


def drop_stubs(blocks: list[Block]) -> Iterator[Block]:
    """After numbering, so that a repealed item still counts."""
    kept = [block for block in _without_headings(blocks) if not _is_stub(block)]
    listed = {block for block in kept if _is_under_references(block)}
    rules = {b for b in listed if _states_force(b) and not b.text.startswith("[")}
    # "References" may also head the rules on taking up references.
    ruled = Counter(block.headings for block in rules)
    citing = Counter(block.headings for block in listed - rules if _CITATION.search(block.text))
    for block in kept:
        if block.lead_in in rules:
            rules.add(block)
        if block not in listed or block in rules or ruled[block.headings] > citing[block.headings]:
            yield block


def _without_headings(blocks: list[Block]) -> Iterator[Block]:
    headed = {h for b in blocks if b.kind in ("text", "row", "code") for h in b.headings}
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind in ("heading", "caption"):
            title = title_of(block.text)
            if {block.text, block.text.rstrip(".—– ")} & headed:
                # Over subsections it only sums them up, and without their conditions.
                if not reads_as_rule(title) or (after and opens_clause(after) and has_modal(after)):
                    continue
            elif len(title.split()) < 2:
                continue
            else:  # what heads nothing was no heading: a short rule, or an item of a list
                block.headings = block.headings[:-1]
            block.kind = "text"
        yield block


def _is_stub(block: Block) -> bool:
    if not re.search(r"\w", block.text):
        return True
    text = title_of(block.text).strip("[]()<> .")
    stub = pattern("repealed").match(text)
    if stub and (stub.end() == len(text) or block.text.endswith("]")):
        return True
    return bool(pattern("history").match(block.text.lstrip("[("))) and not _states_force(block)


def _is_under_references(block: Block) -> bool:
    return any(pattern("references").fullmatch(title_of(heading)) for heading in block.headings)


def _states_force(block: Block) -> bool:
    """In any wording, but for that of a title which it cites."""
    return has_modal(block) or bool(
        read_forces(re.sub(r"\bMay\b", "", _QUOTED.sub("", block.text)))
    )


def has_modal(block: Block) -> bool:
    # "May" is a month in a reference.
    return any(match[0] != "May" for match in pattern("modals").finditer(block.text))


# Tables of contents, told from lists of goods and values by the headings that they point to.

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


# Text that explains and does not bind: notes, examples, and annexes that say so.

# The label, a number, "to entry" or "to paragraph (a)", and what ends it.
_LABEL = (
    r"(?P<word>{})(?:\s\d{{1,2}})?(?:\s{}\s[^:]{{1,60}}(?=:))?"
    r"(?P<end>\s?[:.—–]|\s-\s|\s|$)"
)


@cache
def _label() -> re.Pattern[str]:
    return re.compile(_LABEL.format(any_of("notes"), any_of("note_to")), re.IGNORECASE)


def _note_label(text: str) -> re.Match[str] | None:
    match = _label().match(text)
    if not match or text[0].islower():
        return None
    if match["end"].strip() in (":", "—", "–", "-") or match.end() == len(text):
        return match
    # "NOTE The valve" and "Note 2 The valve", but not "Note that" or "Examples of".
    marked = match["word"].isupper() or match["end"] == "." or any(map(str.isdigit, match[0]))
    return match if marked and not text[match.end() :].lstrip()[:1].islower() else None


def mark_notes(blocks: list[Block]) -> list[Block]:
    """Before numbering, as a note does not interrupt a list."""
    return list(_notes(blocks))


def _notes(blocks: list[Block]) -> Iterator[Block]:
    label: Block | None = None  # whose indented text is still going on
    alone: Block | None = None
    for block in blocks:
        if block.kind == "heading":
            label = alone = None
        match = _note_label(block.text) if block.kind == "text" else None
        if alone and block.kind == "text" and not marker_of(block.text) and not match:
            block.text, block.page = f"{alone.text} {block.text}", alone.page
            match, block.tied = _note_label(block.text), False
            block.informative = True
        elif alone:
            yield alone
        if label and not alone and block.indent <= label.indent and block.kind != "code":
            label = None
        if match or label:
            block.informative = True
        if match:
            label = label or block
            if pattern("exception_labels").match(block.text[match.end() :].lstrip()):
                block.informative, label = False, None  # an exception binds, wherever it is put
        alone = block if match and match.end() == len(block.text) else None
        if not alone:
            yield block
    if alone:
        yield alone


def mark_parts(blocks: list[Block]) -> None:
    """After numbering: whole clauses and annexes, and what completes a note."""
    parts: set[tuple[str, ...]] = set()
    declared = {label for block in blocks for label in _declared_annexes(block)}
    announced = False
    before: Block | None = None
    for block in blocks:
        if block.kind == "heading" and block.text:
            marker = marker_of(block.text)
            annex = marker.label.lower() if marker and marker.kind == "annex" else None
            if (
                _is_informative(block.text, bool(annex))
                or (annex and announced)
                or annex in declared
            ):
                parts.add(block.headings)
            announced = announced and not annex
        elif pattern("informative").search(block.text[:200]):
            announced = announced or bool(pattern("next_annex").search(block.text[:80]))
            if block.headings and _says_so(block.text):
                parts.add(block.headings)
        if block.lead_in and block.lead_in.informative:
            block.informative = True
        if block.kind == "code" and before and before.informative:
            block.informative = True
        before = block
    for block in blocks:
        if any(block.headings[: n + 1] in parts for n in range(len(block.headings))):
            block.informative = True


def _says_so(text: str) -> bool:
    first = re.split(r"\.\s", text.lstrip("("), maxsplit=1)[0]
    found = pattern("informative").search(first)
    if not found or pattern("normative").search(first[: found.start()]):
        return False
    return found[0] == first.strip("(). ") or bool(pattern("this_part").match(first))


def _is_informative(heading: str, is_annex: bool) -> bool:
    title = title_of(heading)
    if found := pattern("informative").search(title):
        return (
            is_annex
            or "(" in title[: found.start()]
            or found.start() == 0
            or found.end() == len(title)
        )
    if is_annex and pattern("guidance").search(title):
        return not pattern("normative").search(title)
    label = _label().fullmatch(title)
    explains = label is not None and label["word"].lower() != "implementation"
    if (marker := marker_of(heading)) and marker.kind == "clause":
        return False  # "§ 13 Guidance" is a rule on who gives it
    return explains or bool(pattern("informative_headings").fullmatch(title))


def _declared_annexes(block: Block) -> Iterator[str]:
    """ "Annex B is informative", wherever it is said."""
    if block.kind == "text" and pattern("informative").search(block.text):
        for match in pattern("annexes").finditer(block.text):
            said = re.split(r"[.;,]\s", block.text[match.start() : match.start() + 60])[0]
            marker, found = marker_of(said), pattern("informative").search(said)
            if marker and found and len(said[marker.end : found.start()].split()) <= 2:
                yield marker.label.lower()


# Text that makes an exception to a rule next to it.


def makes_exception(text: str) -> bool:
    opening = re.sub(r"^\w+:\s", "", title_of(text[:240]), count=1)
    if pattern("exception_openings").match(opening) or pattern("exception_labels").match(text):
        return True
    aside = pattern("setting_aside").search(opening.partition(". ")[0])
    return aside is not None and bool(
        pattern("backward_references").search(opening[: aside.start()])
    )


def points_to(rule: str, later: str) -> bool:
    """Whether the rule is "subject to subsection (2)", and the later text is (2)."""
    marker = marker_of(later)
    if not marker or not (proviso := pattern("subject_to").search(rule)):
        return False
    return marker.label in re.findall(r"\w+(?:\.\w+)*", rule[proviso.end() :][:30])
