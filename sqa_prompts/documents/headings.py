"""Headings that are only typed as such, and paragraphs that are only styled as headings."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sqa_prompts.documents.document import GUESSED, Block, one_line, pattern
from sqa_prompts.documents.markers import NUMBER_RANK, Marker, follows, marker_of
from sqa_prompts.forces import read_forces, read_provisions

_MINOR = 2 * GUESSED  # the level of a heading that nothing ranks
_TITLE_WORDS = 18


def settle_headings(blocks: list[Block]) -> list[Block]:
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        marker = marker_of(block.text)
        if block.kind == "heading":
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
            after.tied = after.tied or (after.kind == "text" and _is_bracketed(block, marker))
    return list(_with_titles(_run_in(blocks)))


def _is_bracketed(block: Block, marker: Marker) -> bool:
    """ "(1) (Main holiday)" is the title of the paragraph under it."""
    return bool(re.fullmatch(r"\([^()]+\)", marker.title(block.text)))


def _run_in(blocks: list[Block]) -> list[Block]:
    """An item's title and its text as one block, as they are printed."""
    joined: list[Block] = []
    for block in blocks:
        title = joined[-1] if joined and joined[-1].kind == "caption" else None
        if title and block.kind == "text" and not (block.informative or marker_of(block.text)):
            space = "\n" if title.ends_bare else " "
            title.text, title.kind = f"{title.text}{space}{block.text}", "text"
        else:
            joined.append(block)
    return joined


def states_force(text: str) -> bool:
    return bool(pattern("modals").search(text) or read_forces(text))


def reads_as_rule(title: str) -> bool:
    """ "Visitors must sign in" does; "Who must sign in" and "Prohibited goods" name a topic."""
    if len(title.split()) < 3 or title.endswith("?") or pattern("topic_openings").match(title):
        return False
    return any(
        provision.force != "possibility"
        and not pattern("relatives").search(title[: provision.modal.start][-12:])
        for provision in read_provisions([title])
    )


def _is_rule(block: Block) -> bool:
    """Contracts often number every paragraph with a heading style."""
    if block.words > 30 or (block.text.endswith(":") and _leads_in(block.text)):
        return True
    closed = block.ends_sentence or block.text.endswith((":", ";"))
    return (
        closed
        and not block.text.endswith("?")
        and block.words > 4
        and (block.words > 14 or bool(pattern("modals").search(block.text)))
    )


def _leads_in(title: str) -> bool:
    """ "Visitors shall:" does, and needs its list."""
    return bool(pattern("modals").search(title)) and not pattern("topic_openings").match(title)


def _is_heading(
    block: Block, marker: Marker | None, before: Block | None, after: Block | None
) -> bool:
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
    if stands_out and block.ends_bare and after and opens_clause(after):
        return True  # "80 Regulator must review notice", then its subsection (1)
    if stands_out:
        return (block.ends_bare or block.words < 7) and not (block.words > 4 and has_modal)
    if not after or not block.ends_bare or has_modal or title[0].islower():
        return False
    return _heads(block, marker, before, after)


def opens_clause(block: Block) -> bool:
    """Whether it is a subsection (1), and no first item of a list."""
    marker = marker_of(block.text)
    first = marker is not None and (marker.label, marker.brackets) == ("1", "()")
    return marker is not None and first and marker.title(block.text)[:1].isupper()


def _heads(block: Block, marker: Marker, before: Block | None, after: Block) -> bool:
    """Whether a short numbered line in plain type is a heading, and no item of a list."""
    if after.text[:1].islower():
        return False
    following = marker_of(after.text)
    in_a_row = following is not None and (following.kind, following.rank) == (
        marker.kind,
        marker.rank,
    )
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
    """A few words over a paragraph: a defined term, or a small heading."""
    if block.tied or not block.ends_bare or block.words > 8 or after.words < 3:
        return False
    return not pattern("modals").search(block.text) and not pattern("conjunctions").fullmatch(
        block.text.rpartition(" ")[2]
    )


def _with_titles(blocks: list[Block]) -> Iterator[Block]:
    """ "Annex A", "(informative)" and the title, each on a line of its own, as one heading."""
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


# The headings that stand over the place being read.


class HeadingPath:
    def __init__(self) -> None:
        self._open: list[tuple[Block, Marker | None]] = []

    @property
    def titles(self) -> list[str]:
        return [block.text for block, _ in self._open]

    @property
    def markers(self) -> list[Marker]:
        return [marker for _, marker in self._open if marker]

    def enter(self, block: Block, marker: Marker | None) -> None:
        if marker and marker.kind == "item":
            # "II." holds "1."
            rank = NUMBER_RANK if marker.label.isdigit() else NUMBER_RANK - 1
            marker = Marker("bare", marker.label, marker.end, rank)
        if marker:
            self.leave_front_matter()
        while self._open and self._closes(block, marker):
            self._open.pop()
        if block.text:
            self._open.append((block, marker))

    def leave_front_matter(self) -> None:
        """A foreword ends where the first clause begins, however that is set."""
        front = pattern("informative_headings")
        self._open = [(block, m) for block, m in self._open if not front.fullmatch(block.text)]

    def leave_before(self, paragraph: Marker) -> None:
        """Under the heading 4.1.3, a paragraph 4.2 shows that the heading has ended."""
        while paragraph.kind == "dotted" and self._open and (top := self._open[-1][1]):
            beside = top.rank >= NUMBER_RANK and not paragraph.is_under(top)
            if not (beside and follows(paragraph.parts, top.parts)):
                break
            self._open.pop()

    def _closes(self, block: Block, marker: Marker | None) -> bool:
        """Numbers decide where both have them, as styles and type sizes are often careless."""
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
