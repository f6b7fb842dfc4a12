"""Which numbers at the start of a block are clause numbers, told by the numbers around them."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from sqa_prompts.documents.block import GUESSED, Block
from sqa_prompts.documents.markers import Marker, follows, marker_of
from sqa_prompts.documents.words import pattern

_Number = tuple[str, ...]


def true_markers(blocks: list[Block]) -> list[Marker | None]:
    """A marker for each block; None for "2.5 mm is the least" and "Article 5 applies"."""
    markers = [
        None if b.kind in ("code", "row") or b.footnote else marker_of(b.text) for b in blocks
    ]
    numbers = [at for at, m in enumerate(markers) if m and _is_number(m, blocks[at])]
    later = {at: markers[after] for at, after in pairwise(numbers)}
    last: _Number = ()
    heading: Marker | None = None
    for at, (block, marker) in enumerate(zip(blocks, markers, strict=True)):
        if marker and _is_number(marker, block):
            under_heading = at > 0 and blocks[at - 1].kind == "heading"
            fits = _fits(block, marker, last, later.get(at), under_heading)
            if not fits or _goes_back(block, marker, heading):
                markers[at] = None
            elif not marker.label.startswith("."):
                last = marker.parts
        elif marker and block.kind == "text" and _is_reference(block, marker, blocks[at - 1 : at]):
            markers[at] = None
        if block.kind == "heading":
            heading = markers[at]
    _unmark_early_annexes(blocks, markers)
    return _with_articles_on_top(markers)


def _unmark_early_annexes(blocks: list[Block], markers: list[Marker | None]) -> None:
    """An annex that is named before the first clause, and again later, begins only there."""
    last = {m.label: at for at, m in enumerate(markers) if m and blocks[at].kind == "heading"}
    for at, marker in enumerate(markers[:-1]):
        if marker and marker.kind == "annex":
            if blocks[at + 1].kind == "heading" and last.get(marker.label, at) > at:
                markers[at] = None
        elif marker and blocks[at].kind == "heading":
            return


def _with_articles_on_top(markers: list[Marker | None]) -> list[Marker | None]:
    """A treaty's sections hold articles, but the articles of bylaws hold sections."""
    named = [(at, m) for at, m in enumerate(markers) if m and m.kind == "clause"]
    steps = Counter(
        (a.rank > b.rank, a.rank, b.rank)
        for (at, a), (after, b) in pairwise(named)
        if after == at + 1 and a.rank != b.rank
    )
    if not steps or not (usual := steps.most_common(1)[0][0])[0]:
        return markers
    _, outer, inner = usual
    return [
        replace(m, rank=inner - 0.5) if m and m.kind == "clause" and m.rank == outer else m
        for m in markers
    ]


def _is_number(marker: Marker, block: Block) -> bool:
    if marker.kind == "item":
        return marker.brackets == "." and marker.label.isdigit() and block.kind == "heading"
    return marker.kind in ("dotted", "bare")


def _is_reference(block: Block, marker: Marker, before: list[Block]) -> bool:
    if marker.kind == "code":
        return not pattern("modals").search(block.text)  # a standard in a list of them
    if marker.kind != "clause":
        return marker.kind in ("annex", "division")
    rest = block.text[marker.end :]
    opens = rest[:1].isspace() and rest.lstrip(" :-–—")[:1].isupper()
    cut = any(b.kind == "text" and b.ends_bare and b.words > 8 for b in before)
    return not block.numbered and (cut or not opens)


def _goes_back(block: Block, marker: Marker, heading: Marker | None) -> bool:
    """Under the heading 4.2, a line that starts with 1.5 holds a version or a measure."""
    if block.numbered or block.kind != "text" or not heading or heading.kind != "dotted":
        return False
    pairs = zip(marker.parts, heading.parts, strict=False)
    own, above = next(((a, b) for a, b in pairs if a != b), ("", ""))
    return own.isdecimal() and above.isdecimal() and int(own) < int(above)


def _fits(block: Block, marker: Marker, last: _Number, later: Marker | None, first: bool) -> bool:
    styled = block.kind != "text" and (marker.kind != "bare" or block.level < GUESSED)
    if block.numbered or styled or marker.label.startswith("."):
        return True
    capital = not marker.title(block.text)[:1].islower()
    in_order = bool(last) and follows(marker.parts, last)
    goes_on = later is not None and follows(later.parts, marker.parts)
    if marker.kind == "dotted":
        return in_order or capital or goes_on
    if block.informative or not capital:
        return False
    if block.kind == "heading":
        return in_order or goes_on or marker.label == "1"
    # A footnote's 1 stands between 4 and 5; a new series goes on from its own first number.
    resumed = bool(last) and later is not None and follows(later.parts, last) and not first
    starts = not last or marker.label in ("1", "2")
    return in_order or (starts and goes_on and not resumed)
