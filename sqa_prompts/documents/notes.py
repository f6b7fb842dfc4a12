"""Mark informative text, which explains and does not bind.

`mark_notes` finds notes and examples by their labels. `mark_informative_parts` finds whole clauses
and annexes, and needs the headings and lead-ins that `numbering` sets.
"""

import re
from collections.abc import Iterator
from functools import cache

from sqa_prompts.documents.cues import any_of, marker_of, pattern, title_of
from sqa_prompts.documents.document import Block

# "Note 1 to entry:" is the word, an optional number, an optional target, and a separator.
_LABEL = (
    r"(?P<word>{})(?:\s\d{{1,2}})?(?:\s{}\s[^:]{{1,60}}(?=:))?"
    r"(?P<end>\s?[:.—–]|\s-\s|\s|$)"
)


def mark_notes(blocks: list[Block]) -> Iterator[Block]:
    """Yield the blocks with notes marked. A label that is alone is joined to the next block."""
    label: Block | None = None  # the current note, which includes the text indented under it
    alone: Block | None = None  # a label with no text yet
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
                block.informative, label = False, None  # an exception binds, even in a note
        alone = block if match and match.end() == len(block.text) else None
        if not alone:
            yield block
    if alone:
        yield alone


def _note_label(text: str) -> re.Match[str] | None:
    """Match the label that the text starts with, if the text is a note."""
    match = _label_pattern().match(text)
    if not match or text[0].islower():
        return None
    if match["end"].strip() in (":", "—", "–", "-") or match.end() == len(text):
        return match
    # "NOTE The valve" and "Note 2 The valve", but not "Note that" or "Examples of".
    marked = match["word"].isupper() or match["end"] == "." or any(map(str.isdigit, match[0]))
    return match if marked and not text[match.end() :].lstrip()[:1].islower() else None


@cache
def _label_pattern() -> re.Pattern[str]:
    return re.compile(_LABEL.format(any_of("notes"), any_of("note_to")), re.IGNORECASE)


def mark_informative_parts(blocks: list[Block]) -> None:
    """Mark informative clauses and annexes, and the lists and code that continue a note."""
    parts: set[tuple[str, ...]] = set()
    declared = {label for block in blocks for label in _declared_annexes(block)}
    announced = False
    before: Block | None = None
    for block in blocks:
        if block.kind == "heading" and block.text:
            marker = marker_of(block.text)
            annex = marker.label.lower() if marker and marker.kind == "annex" else None
            if (
                _is_informative_heading(block.text, bool(annex))
                or (annex and announced)
                or annex in declared
            ):
                parts.add(block.headings)
            announced = announced and not annex
        elif pattern("informative").search(block.text[:200]):
            announced = announced or bool(pattern("next_annex").search(block.text[:80]))
            if block.headings and _calls_itself_informative(block.text):
                parts.add(block.headings)
        if block.lead_in and block.lead_in.informative:
            block.informative = True
        if block.kind == "code" and before and before.informative:
            block.informative = True
        before = block
    for block in blocks:
        if any(block.headings[: n + 1] in parts for n in range(len(block.headings))):
            block.informative = True


def _calls_itself_informative(text: str) -> bool:
    """Return whether the text starts like "This section is informative" or "(informative)"."""
    first = re.split(r"\.\s", text.lstrip("("), maxsplit=1)[0]
    found = pattern("informative").search(first)
    if not found or pattern("normative").search(first[: found.start()]):
        return False
    return found[0] == first.strip("(). ") or bool(pattern("this_part").match(first))


def _is_informative_heading(heading: str, is_annex: bool) -> bool:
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
    label = _label_pattern().fullmatch(title)
    explains = label is not None and label["word"].lower() != "implementation"
    if (marker := marker_of(heading)) and marker.kind == "clause":
        return False  # "§ 13 Guidance" is a rule about who gives guidance
    return explains or bool(pattern("informative_headings").fullmatch(title))


def _declared_annexes(block: Block) -> Iterator[str]:
    """Yield the annexes that the block declares informative: "Annex B is informative"."""
    if block.kind == "text" and pattern("informative").search(block.text):
        for match in pattern("annexes").finditer(block.text):
            said = re.split(r"[.;,]\s", block.text[match.start() : match.start() + 60])[0]
            marker, found = marker_of(said), pattern("informative").search(said)
            if marker and found and len(said[marker.end : found.start()].split()) <= 2:
                yield marker.label.lower()
