"""Decide which blocks are headings, and track the headings above each block.

Files are unreliable in both directions: a heading may be typed as plain text, and a whole rule may
have a heading style.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from sqa_prompts.documents.cues import (
    NUMBER_RANK,
    Marker,
    follows,
    marker_of,
    opens_clause,
    pattern,
    states_force,
)
from sqa_prompts.documents.document import GUESSED, Block, one_line

_MINOR = 2 * GUESSED  # the level of a heading that has no style or type size to rank it
_TITLE_WORDS = 18


def find_headings(blocks: list[Block]) -> list[Block]:
    """Correct each block's `kind`, and join titles that are split over several blocks."""
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        marker = marker_of(block.text)
        if (
            after
            and marker_of(after.text)
            and pattern("bare_bans").fullmatch(block.text.strip(":!… "))
        ):
            block.kind = "text"
        elif block.kind == "heading":
            block.text = one_line(block.text)
            if _is_rule(block):
                block.kind, block.numbered = "text", True
            elif marker and marker.brackets in ("()", ")"):
                block.kind = "caption"
        elif block.kind != "text" or block.cell:
            continue
        elif _is_heading(block, marker, before, after):
            lesser = not marker and not block.text.isupper()
            block.kind, block.level = "heading", block.level or _MINOR + lesser
        elif after and not marker and _is_term(block, after):
            following = marker_of(after.text)
            announced = before is not None and before.text.endswith(":")
            if following and following.kind in ("bare", "dotted") and not announced:
                block.kind, block.level = "heading", _MINOR + 2
            elif not following and after.kind == "text":
                after.tied = True
        elif after and marker and marker.kind == "item" and _is_term(block, after):
            # "(1) (Main holiday)" is the title of the paragraph below it.
            bracketed = bool(re.fullmatch(r"\([^()]+\)", marker.title(block.text)))
            after.tied |= bracketed and after.kind == "text"
    return list(_join_titles(_join_captions(blocks)))


def _is_rule(block: Block) -> bool:
    """Return whether a styled heading is a rule. Contracts often style all paragraphs so."""
    has_modal = bool(pattern("modals").search(block.text))
    # "Visitors shall:" is a lead-in, and must stay with its list.
    leads_in = block.text.endswith(":") and not pattern("topic_openings").match(block.text)
    if block.words > 30 or (has_modal and leads_in):
        return True
    closed = block.ends_sentence or block.text.endswith((":", ";"))
    return (
        closed
        and not block.text.endswith("?")
        and block.words > 4
        and (block.words > 14 or has_modal)
    )


def _is_heading(
    block: Block, marker: Marker | None, before: Block | None, after: Block | None
) -> bool:
    """Return whether a block that is styled as text is a heading."""
    if block.words > _TITLE_WORDS or block.informative or block.text.endswith((":", ";", ",")):
        return False
    title = block.text[marker.end if marker else 0 :].lstrip(" .:-–—")
    stands_out = block.prominent or (title.isupper() and len(title) > 3)
    has_modal = pattern("modals").search(title)
    if marker and marker.kind in ("annex", "division", "clause"):
        if title[:1].islower() and marker.kind != "annex":
            return False
        is_title = block.ends_bare or (marker.label[0] == "§" and not title.startswith("("))
        return stands_out or not title or title.endswith("?") or (is_title and not has_modal)
    if not re.search(r"[^\W\d]{2}", title) or pattern("captions").match(title):
        return False
    if not marker:
        is_title = stands_out and block.ends_bare and not pattern("notes").fullmatch(title)
        return is_title and not states_force(title.lower())
    if marker.kind in ("bullet", "code") or marker.brackets in ("()", ")"):
        return False
    if stands_out and block.ends_bare and after and opens_clause(after.text):
        return True  # "80 Regulator must review notice", then its subsection (1)
    if stands_out:
        return (block.ends_bare or block.words < 7) and not (block.words > 4 and has_modal)
    if not after or not block.ends_bare or has_modal or title[0].islower():
        return False
    return _is_plain_heading(block, marker, before, after)


def _is_plain_heading(block: Block, marker: Marker, before: Block | None, after: Block) -> bool:
    """Return whether a short numbered line in plain type is a heading rather than a list item."""
    if after.text[:1].islower():
        return False
    following = marker_of(after.text)
    in_a_row = following and following.kind == marker.kind and following.rank == marker.rank
    above = before if before and before.kind == "text" else None
    if marker.kind == "dotted":
        return not (in_a_row and above and above.text.endswith((":", ";", ",")))
    if not marker.label.isdigit() or block.words > 8 or states_force(block.text):
        return False
    if following and following.kind == "dotted":
        return following.is_under(marker)
    led_in = above is not None and not above.ends_sentence
    return not (led_in or in_a_row or block.numbered) and after.words > 4


def _is_term(block: Block, after: Block) -> bool:
    """Return whether the block is a few words above a paragraph: a defined term or a subheading."""
    if block.tied or not block.ends_bare or block.words > 8 or after.words < 3:
        return False
    return not pattern("modals").search(block.text) and not pattern("conjunctions").fullmatch(
        block.text.rpartition(" ")[2]
    )


def _join_captions(blocks: list[Block]) -> list[Block]:
    """Join an item's title and its text into one block, as they are printed."""
    joined: list[Block] = []
    for block in blocks:
        title = joined[-1] if joined and joined[-1].kind == "caption" else None
        if title and block.kind == "text" and not (block.informative or marker_of(block.text)):
            space = "\n" if title.ends_bare else " "
            title.text, title.kind = f"{title.text}{space}{block.text}", "text"
        else:
            joined.append(block)
    return joined


def _join_titles(blocks: list[Block]) -> Iterator[Block]:
    """Join "Annex A", "(informative)" and the title into one heading, if each has its own line."""
    held: Block | None = None
    for block in blocks:
        short = block.text and block.words <= _TITLE_WORDS and block.ends_bare
        if held and short and block.kind in ("heading", "text") and not block.cell:
            titled = block.kind == "heading" or not pattern("modals").search(block.text)
            if titled and not marker_of(block.text):
                block = replace(held, text=f"{held.text} {one_line(block.text)}")
                held = None
        if held:
            yield held
        marker = marker_of(block.text) if block.kind == "heading" else None
        rest = block.text[marker.end :].strip() if marker else "title"
        held = block if not rest or re.fullmatch(r"\([^()]*\)", rest) else None
        if not held:
            yield block
    if held:
        yield held


class HeadingPath:
    """The stack of headings above the block being read."""

    def __init__(self) -> None:
        self._open: list[tuple[Block, Marker | None]] = []

    @property
    def titles(self) -> list[str]:
        return [block.text for block, _ in self._open]

    @property
    def markers(self) -> list[Marker]:
        return [marker for _, marker in self._open if marker]

    def enter(self, block: Block, marker: Marker | None) -> None:
        """Close the headings that this one ends, and open it."""
        if marker and marker.kind == "item":
            # A heading "II." contains a heading "1.".
            rank = NUMBER_RANK if marker.label.isdigit() else NUMBER_RANK - 1
            marker = Marker("bare", marker.label, marker.end, rank)
        if marker:
            self.leave_front_matter()
        while self._open and self._closes(block, marker):
            self._open.pop()
        if block.text:
            self._open.append((block, marker))

    def leave_front_matter(self) -> None:
        """Close any foreword. It ends at the first clause, whatever that clause's style."""
        front = pattern("informative_headings")
        self._open = [(block, m) for block, m in self._open if not front.fullmatch(block.text)]

    def leave_before(self, paragraph: Marker) -> None:
        """Close the headings that a numbered paragraph ends: paragraph 4.2 ends heading 4.1.3."""
        while paragraph.kind == "dotted" and self._open and (top := self._open[-1][1]):
            beside = top.rank >= NUMBER_RANK and not paragraph.is_under(top)
            if not (beside and follows(paragraph.parts, top.parts)):
                break
            self._open.pop()

    def _closes(self, block: Block, marker: Marker | None) -> bool:
        """Return whether a new heading closes the innermost open one.

        If both have numbers, these decide, since styles and type sizes are often inconsistent.
        """
        top, top_marker = self._open[-1]
        if marker and any(_ends(above, marker) for above in self.markers):
            return True
        if top_marker and top_marker.kind == "annex" and top.level >= GUESSED:
            return bool(pattern("references").fullmatch(block.text))
        return not (marker and top_marker) and top.level >= block.level


def _ends(above: Marker, new: Marker) -> bool:
    if new.kind == "dotted" and above.rank >= NUMBER_RANK:
        return not new.is_under(above)
    return above.rank >= new.rank
