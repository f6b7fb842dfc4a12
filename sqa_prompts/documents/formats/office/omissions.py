"""Name the parts of an office file that a person sees and the reader cannot read.

A picture is named if it may hold a rule. Logos and photographs are not, or nobody would heed it.
"""

import warnings
from collections import defaultdict

from rcd_io.errors import InputError
from rcd_io.runs import UNKNOWN
from sqa_prompts.documents.cues import has_modal
from sqa_prompts.documents.document import Block, Content, one_line
from sqa_prompts.documents.formats.office.archive import ZIP_ERRORS, Archive
from sqa_prompts.documents.formats.tree import Element

PAGE_AREA = 595 * 842  # A4, in square points
EMU = 12_700  # English Metric Units in a point
POINTS = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75}
MARK = "[…]"  # stands in a sentence for an object that is not read
ARROWS = "an arrow between shapes"

_SMALL = 0.02  # of a page; a smaller picture matters only inside a rule
_PIXELS = 40_000_000
_PICTURE_BYTES = 30_000_000
_LOOKS = 300  # further pictures are named without a look
_WIDTH = 1200  # pixels


class Omissions:
    """Collects what is not read, and reports each kind once for a page."""

    def __init__(self) -> None:
        self._found: dict[tuple[int | None, str], list[str]] = defaultdict(list)
        self._looked_at: dict[tuple[Archive, str], bool] = {}

    def add(self, page: int | None, what: str, where: str = "") -> None:
        """Record `what`, such as "a chart". `where` helps a person to find it: see `after`."""
        self._found[page, what].append(where)

    def add_picture(
        self, page: int | None, archive: Archive, part: str, area: float, where: str = ""
    ) -> None:
        """Record a picture that covers `area` square points, if it may hold text."""
        if area < _SMALL * PAGE_AREA:
            return
        if (archive, part) not in self._looked_at:
            unseen = len(self._looked_at) >= _LOOKS
            self._looked_at[archive, part] = unseen or _may_hold_text(archive, part)
        if self._looked_at[archive, part]:
            self.add(page, "a picture that may hold text", where)

    def report(self, blocks: list[Block]) -> list[tuple[int | None, str]]:
        """Return the value for `Content.unread`."""
        for block in blocks:
            if UNKNOWN in block.text:
                where = after(block.text.partition(UNKNOWN)[0])
                self.add(block.page, "a character in a symbol font", where)
        reasons = []
        for (page, what), places in self._found.items():
            more = f", and {len(places) - 1} more" if len(places) > 1 else ""
            reasons.append((page, f"not read: {what} {places[0]}".strip() + more))
        return reasons


def with_text(content: Content) -> Content:
    """Return a file's content, unless none of what it shows could be read."""
    if content.unread and not any(block.text for block in content.blocks):
        raise InputError("holds only pictures and objects; save it as PDF to have them read")
    return content


def after(text: str) -> str:
    """Describe a place by the words before it."""
    words = one_line(text[-200:].replace(MARK, "")).split()[-8:]
    return f"after “{' '.join(words)}”" if words else ""


def is_in_rule(before: str) -> bool:
    """Return whether an object that follows this text continues a sentence that has force."""
    return has_modal(before[-400:].rpartition(". ")[2]) and not before.rstrip().endswith(".")


def is_cell_value(picture: Element, cell_tag: str) -> bool:
    """Return whether a picture is all that a cell in a table's body holds, as a tick may be."""
    cell = next(picture.iterancestors(cell_tag), None)
    if cell is None or "".join(cell.itertext("t", "span", "p")).strip():
        return False
    row = cell.getparent()
    has_before = (
        next(e.itersiblings(e.tag, preceding=True), None) is not None for e in (cell, row)
    )
    return all(has_before)


def object_name(program: str) -> str:
    """Describe an embedded object by the name of its program, such as "Equation.3"."""
    if program.startswith(("Equation", "MathType")):
        return "an equation in the old format"
    name = program.partition(".")[0]
    return (
        f"an embedded object ({name})"
        if name.isalnum() and len(name) < 30
        else "an embedded object"
    )


def _may_hold_text(archive: Archive, part: str) -> bool:
    """Return whether a picture has lines of fine marks on a flat ground, or cannot be decoded."""
    import numpy as np  # these are slow to import, and most documents have no large picture
    from PIL import Image

    if not 0 < archive.size(part) < _PICTURE_BYTES:
        return True
    try:
        with archive.open(part) as file, warnings.catch_warnings(action="ignore"):
            picture = Image.open(file, formats=("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP"))
            if picture.width * picture.height > _PIXELS:
                return True
            picture.draft("RGB", (_WIDTH, _WIDTH))
            shown = picture.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError, *ZIP_ERRORS):
        return True
    shown = shown.reduce(max(1, min(shown.width // _WIDTH, shown.height)))
    on_white = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
    grey = np.asarray(on_white.convert("L"), dtype=np.int16)
    if grey.shape[1] < 40:
        return False
    steps = np.abs(grey[:, 2:] - grey[:, :-2])
    # The ground is paper, which may be grainy, or areas of exactly one colour each.
    if max((np.abs(grey - np.median(grey)) < 25).mean(), (steps == 0).mean()) < 0.55:
        return False
    strong = steps > 60
    edges = (strong[:, 1:] & ~strong[:, :-1]).sum(axis=1)
    # A row through a line of text crosses many strokes, and is flat between them.
    busy = (edges >= 30) & (edges > 0.25 * ((steps > 20) & ~strong).sum(axis=1))
    lines = np.count_nonzero(np.diff(busy, prepend=False) & busy)
    return bool(busy.sum() >= 5 and (lines >= 3 or edges.max() >= 50))
