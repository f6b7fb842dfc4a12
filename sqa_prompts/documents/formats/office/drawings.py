"""Read DrawingML: the shapes of a slide or a sheet, in reading order, and SmartArt."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rcd_io.runs import Run, in_font, is_symbol_font, join
from sqa_prompts.documents.document import Block
from sqa_prompts.documents.formats.office.archive import Archive
from sqa_prompts.documents.formats.office.equations import office_math, spaced
from sqa_prompts.documents.formats.office.grids import Line, Placed, merged_table
from sqa_prompts.documents.formats.office.omissions import ARROWS, EMU, Omissions, object_name
from sqa_prompts.documents.formats.office.prose import has_words, is_bold
from sqa_prompts.documents.formats.tree import Element, counter_text, whole_number

_SHAPES = ("sp", "pic", "graphicFrame", "cxnSp")
_CONTAINERS = ("grpSp", "AlternateContent", "twoCellAnchor", "oneCellAnchor", "absoluteAnchor")
_FURNITURE = ("dt", "ftr", "hdr", "sldNum")  # placeholders that repeat on every slide
TITLES = ("title", "ctrTitle")
_NUMBER_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_NUMBER_SHAPES = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_ORDERED_SHAPES = 150  # more than this are read from the top down
_OPAQUE = (  # an upright rectangle with a solid fill, of its own or from its style
    "self::sp[spPr/prstGeom/@prst='rect' and not(spPr/xfrm/@rot!=0 or spPr//alpha)]"
    "[spPr/solidFill or (style/fillRef/@idx>0 and not(spPr/*[contains(name(), 'Fill')]))]"
)
_PAINTED = (
    ".//pic|.//graphicFrame|.//cxnSp"
    "|.//sp[style or spPr/*[contains(name(), 'Fill') and not(self::noFill)]]"
)
_CELL = (64 * EMU, 15 * EMU)  # the usual width and height of a sheet's cell


class Frame(NamedTuple):
    """A shape's place, in English Metric Units."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(eq=False)
class _Shape:
    frame: Frame
    blocks: list[Block]
    opaque: bool  # it hides what is behind its frame


class Drawings:
    """Reads the shapes in one part of a file.

    `inherited` gives the elements from which a placeholder takes its place and its list style,
    nearest first. Shapes outside `canvas` are not seen, and nor is text in one of the colours that
    `unseen` gives for its shape's frame.
    """

    def __init__(
        self,
        archive: Archive,
        part: str,
        omissions: Omissions,
        *,
        page: int | None = None,
        where: str = "",
        canvas: Frame | None = None,
        inherited: Callable[[Element], list[Element]] = lambda _: [],
        unseen: Callable[[Frame], set[str]] = lambda _: set(),
    ) -> None:
        self.archive, self.part, self.omissions = archive, part, omissions
        self.page, self.where, self.canvas, self.inherited = page, where, canvas, inherited
        self.unseen, self.title = unseen, ""

    def read(self, tree: Element) -> list[Block]:
        """Return the blocks of all shapes but the title, which goes into `self.title`."""
        shapes = list(self._shapes(tree, lambda frame: frame))
        # An animation may uncover any shape.
        if len(shapes) <= _ORDERED_SHAPES and not tree.xpath("/*/timing//spTgt"):
            shapes = [s for at, s in enumerate(shapes, 1) if not _is_covered(s.frame, shapes[at:])]
        shapes = [shape for shape in shapes if shape.blocks]
        top = min(shapes, key=lambda shape: shape.frame.top, default=None)
        if top and self.canvas and not self.title and _is_title(top, shapes):
            self.title = top.blocks[0].text
            shapes.remove(top)
        return [block for shape in _in_reading_order(shapes) for block in shape.blocks]

    def _shapes(self, parent: Element, place: Callable[[Frame], Frame]) -> Iterator[_Shape]:
        """Yield the visible shapes. `place` turns a frame in a group into one on the page."""
        for child in parent[:1] if parent.tag == "AlternateContent" else parent:
            if child.xpath("*/cNvPr[@hidden='1' or @hidden='true']"):
                continue
            if child.tag in (*_CONTAINERS, "Choice", "Fallback"):
                yield from self._shapes(child, _within(child.find("grpSpPr/xfrm"), place))
            elif child.tag in _SHAPES:
                holder = child.find("*/nvPr/ph")
                above = [] if holder is None else self.inherited(holder)
                own = _anchor(parent) or next(filter(None, map(_frame, [child, *above])), None)
                frame = place(own or Frame(0, 0, 0, 0))
                role = None if holder is None else holder.get("type")
                if role in _FURNITURE or (self.canvas and _is_outside(frame, self.canvas)):
                    continue
                blocks = self._content(child, above, frame)
                if role in TITLES and not self.title:
                    self.title = " ".join(block.text.removeprefix("- ") for block in blocks)
                else:
                    yield _Shape(frame, blocks, bool(child.xpath(_OPAQUE)))

    def _content(self, shape: Element, above: list[Element], frame: Frame) -> list[Block]:
        if any(map(is_arrow, shape.iterfind("spPr/ln"))):
            self.omissions.add(self.page, ARROWS, self.where)
        data = shape.find("graphic/graphicData")
        if data is not None and (table := data.find("tbl")) is not None:
            return list(merged_table([self._line(row) for row in table.iterfind("tr")], None))
        if data is not None and (links := data.find("relIds")) is not None:
            return self.diagram(links)
        if data is not None:
            embedded = data.find(".//oleObj")
            what = object_name("" if embedded is None else embedded.get("progId", ""))
            self.omissions.add(
                self.page, "a chart" if "chart" in data.get("uri", "") else what, self.where
            )
        elif (picture := shape.find("blipFill/blip")) is not None:
            area = (frame.right - frame.left) * (frame.bottom - frame.top) / EMU**2
            part = self.archive.link(self.part, picture.get("rembed"))
            self.omissions.add_picture(self.page, self.archive, part, area, self.where)
        for run in shape.xpath(
            "txBody/p/r[rPr[solidFill and not(highlight|ln/solidFill|effectLst/*)]]"
        ):
            if colour_name(run.find("rPr/solidFill")) in self.unseen(frame):
                for text in run.iter("t"):
                    text.text = " "
        styles = [e.find("txBody/lstStyle") if e.tag == "sp" else e for e in (shape, *above)]
        return self._text(shape.find("txBody"), [e for e in styles if e is not None])

    def _line(self, row: Element) -> Line:
        line = []
        for column, cell in enumerate(row.iterfind("tc")):
            if cell.get("hMerge") not in ("1", "true"):
                blocks = self._text(cell.find("txBody"), [])
                width, continues = (
                    whole_number(cell.get("gridSpan"), 1),
                    cell.get("vMerge") in ("1", "true"),
                )
                struck = (
                    "" if blocks else "".join(cell.xpath(".//r[rPr/@strike!='noStrike']/t/text()"))
                )
                line.append(Placed(blocks, column, width, continues, struck))
        return line

    def diagram(self, links: Element) -> list[Block]:
        """Return the text of a SmartArt diagram as the nested list from which it is drawn."""
        model = self.archive.xml(self.archive.link(self.part, links.get("rdm")))
        if model is None:
            self.omissions.add(self.page, "a diagram", self.where)
            return []
        points = {point.get("modelId"): point for point in model.iterfind("ptLst/pt")}
        children = defaultdict(list)
        for link in model.iterfind("cxnLst/cxn"):
            if link.get("type", "parOf") == "parOf":
                children[link.get("srcId")].append(link)
        blocks = []
        waiting = [(name, 0) for name, point in points.items() if point.get("type") == "doc"]
        while waiting:
            name, depth = waiting.pop()
            if (point := points.pop(name, None)) is not None:
                for block in self._text(point.find("t"), []):
                    block.text, block.indent, block.numbered = f"- {block.text}", depth, True
                    blocks.append(block)
                order = sorted(children[name], key=lambda e: -whole_number(e.get("srcOrd"), 0))
                waiting += [(link.get("destId"), depth + 1) for link in order]
        return blocks

    def _text(self, body: Element | None, styles: list[Element]) -> list[Block]:
        """Return the paragraphs of a text body, with their bullets and numbers."""
        blocks = []
        counts: dict[int, tuple[tuple[str, str], int]] = {}  # by level: the list's kind, its number
        for paragraph in () if body is None else body.iterfind("p"):
            own = paragraph.find("pPr")
            level = min(whole_number(None if own is None else own.get("lvl"), 0), 8)
            inherited = [e for s in styles if (e := s.find(f"lvl{level + 1}pPr")) is not None]
            if not "".join(paragraph.itertext("t")).strip():
                continue  # an empty line has no number
            label = _label([e for e in (own, *inherited) if e is not None], level, counts)
            defaults = [e for each in inherited for e in each.iterfind("defRPr")]
            runs = list(_runs(paragraph, defaults))
            if has_words(text := spaced(join(runs)).strip()):
                block = Block(f"{label} {text}".strip(), page=self.page, numbered=bool(label))
                block.indent = level + 1 if label else level and level + 0.5
                block.prominent = is_bold(runs)
                blocks.append(block)
        return blocks


def colour_name(fill: Element | None) -> str:
    """Return a plain colour as the file names it, such as "ffffff" or "bg1", or else nothing."""
    if fill is None or len(fill) != 1 or len(fill[0]):
        return ""
    name: str = fill[0].get("lastClr") or fill[0].get("val", "")
    return name.lower().replace("white", "ffffff")


def painted_frames(tree: Element, canvas: Frame) -> list[Frame]:
    """Return the places of the shapes that may have a colour. An unknown place is the canvas."""
    return [
        canvas if shape.xpath("ancestor::grpSp|*/xfrm[@rot!=0]") else _frame(shape) or canvas
        for shape in tree.xpath(_PAINTED)
    ]


def is_arrow(line: Element) -> bool:
    """Return whether a shape's outline has an arrowhead, as in a flow chart."""
    return bool(line.xpath("headEnd[@type!='none']|tailEnd[@type!='none']"))


def _label(
    properties: list[Element], level: int, counts: dict[int, tuple[tuple[str, str], int]]
) -> str:
    """Count a paragraph, and return its number, "-" for a bullet, or nothing."""
    kinds = ("buNone", "buChar", "buBlip", "buAutoNum")
    bullet = next((e for each in properties for e in each.iterchildren(*kinds)), None)
    before = counts.get(level)
    for deeper in range(level, 9):
        counts.pop(deeper, None)
    if bullet is None or bullet.tag == "buNone":
        return ""
    if bullet.tag != "buAutoNum":
        return "-"
    scheme, start = kind = bullet.get("type", ""), bullet.get("startAt", "1")
    value = before[1] + 1 if before and before[0] == kind else whole_number(start, 1)
    counts[level] = kind, value
    shape = next((text for end, text in _NUMBER_SHAPES.items() if scheme.endswith(end)), "{}.")
    return shape.format(counter_text(value, _NUMBER_STYLES.get(scheme[:7], "1")))


def _runs(parent: Element, defaults: list[Element]) -> Iterator[Run]:
    for child in parent[:1] if parent.tag == "AlternateContent" else parent:
        if child.tag in ("r", "fld"):
            yield _run(child, defaults)
        elif child.tag == "br":
            yield Run("\n")
        elif child.tag == "oMath":
            yield office_math(child, lambda run: _run(run, defaults).text)
        else:
            yield from _runs(child, defaults)


def _run(run: Element, defaults: list[Element]) -> Run:
    properties = [*run.iterfind("rPr"), *defaults]
    settings = {key: text for each in reversed(properties) for key, text in each.items()}
    if settings.get("strike", "noStrike") != "noStrike":
        return Run("")
    latin, symbol = (
        next((e.get("typeface") for each in properties for e in each.iterfind(tag)), None)
        for tag in ("latin", "sym")
    )
    pieces = re.split("([\uf020-\uf0ff]+)", run.findtext("t") or "")
    fonts = (latin, symbol if is_symbol_font(symbol) else latin)
    text = "".join(in_font(piece, fonts[at % 2]) for at, piece in enumerate(pieces))
    baseline = _length(settings.get("baseline", "").rstrip("%"))
    bold, shift = settings.get("b") in ("1", "true"), (baseline > 0) - (baseline < 0)
    return Run(text, bold, shift, settings.get("u", "none") != "none")


# Places, and the order of reading.


def _length(text: str | None) -> float:
    return float(text) if text and re.fullmatch(r"-?\d{1,15}(?:\.\d+)?", text) else 0


def _rectangle(corner: Element | None, size: Element | None) -> Frame | None:
    if corner is None or size is None:
        return None
    left, top = _length(corner.get("x")), _length(corner.get("y"))
    return Frame(left, top, left + _length(size.get("cx")), top + _length(size.get("cy")))


def _frame(shape: Element) -> Frame | None:
    found = shape.xpath("spPr/xfrm|xfrm")
    return _rectangle(found[0].find("off"), found[0].find("ext")) if found else None


def _anchor(anchor: Element) -> Frame | None:
    """Return the rough place of a shape that is anchored to the cells of a sheet."""
    corners = [
        [
            _length(corner.findtext(axis)) * size
            for axis, size in zip(("col", "row"), _CELL, strict=True)
        ]
        for corner in (anchor.iterchildren("from", "to") if anchor.tag.endswith("Anchor") else ())
    ]
    if len(corners) == 1 and (size := anchor.find("ext")) is not None:
        (left, top), width, height = corners[0], _length(size.get("cx")), _length(size.get("cy"))
        return Frame(left, top, left + width, top + height)
    return Frame(*corners[0], *corners[1]) if len(corners) == 2 else None


def _within(group: Element | None, place: Callable[[Frame], Frame]) -> Callable[[Frame], Frame]:
    """Return the `place` for a group's shapes, which have coordinates of their own."""
    outer = None if group is None else _rectangle(group.find("off"), group.find("ext"))
    inner = None if group is None else _rectangle(group.find("chOff"), group.find("chExt"))
    if not outer or not inner or inner.right <= inner.left or inner.bottom <= inner.top:
        return place
    scales = [(outer[axis + 2] - outer[axis]) / (inner[axis + 2] - inner[axis]) for axis in (0, 1)]
    return lambda frame: place(
        Frame(*(outer[n % 2] + (frame[n] - inner[n % 2]) * scales[n % 2] for n in range(4)))
    )


def _is_title(top: _Shape, shapes: list[_Shape]) -> bool:
    """Return whether a text box serves as the title: a few words above everything else."""
    block, middle = top.blocks[0], (top.frame.top + top.frame.bottom) / 2
    is_short = len(top.blocks) == 1 and block.words <= 12 and block.ends_bare and not block.indent
    is_alone = len(shapes) > 1 and all(s is top or s.frame.top > middle for s in shapes)
    return is_short and is_alone and block.kind == "text"


def _is_covered(frame: Frame, above: list[_Shape]) -> bool:
    return frame.right > frame.left and any(
        shape.opaque
        and all(shape.frame[n] <= frame[n] <= frame[n + 2] <= shape.frame[n + 2] for n in (0, 1))
        for shape in above
    )


def _is_outside(frame: Frame, canvas: Frame) -> bool:
    return (
        min(frame.right, frame.bottom) < 0 or frame.left > canvas.right or frame.top > canvas.bottom
    )


def _in_reading_order(shapes: list[_Shape]) -> list[_Shape]:
    """Read columns one after the other, so that "Do" and "Don't" each keep their list."""
    shapes = sorted(shapes, key=lambda shape: (shape.frame.top, shape.frame.left))
    if not 1 < len(shapes) <= _ORDERED_SHAPES:
        return shapes
    columns, bands = _apart(shapes, 0), _apart(shapes, 1)
    if len(columns) > 1 and not (len(bands) > 1 and _are_labels(columns[0], columns[1])):
        parts = columns
    else:
        parts = bands[:1]
        for band in bands[1:]:
            together = _apart(parts[-1] + band, 0)
            if len(columns) == 1 < len(together) and len(_apart(parts[-1], 0)) > 1:
                parts[-1] = parts[-1] + band
            else:
                parts.append(band)
    return [s for part in parts for s in _in_reading_order(part)] if len(parts) > 1 else shapes


def _apart(shapes: list[_Shape], axis: int) -> list[list[_Shape]]:
    """Cut shapes into columns (axis 0) or bands (axis 1) at each gap, or slight overlap."""
    groups: list[list[_Shape]] = []
    reached = float("-inf")
    for shape in sorted(shapes, key=lambda shape: shape.frame[axis]):
        start, end = shape.frame[axis], shape.frame[axis + 2]
        margin = (end - start) * 0.05
        if start + margin >= reached:
            groups.append([])
        groups[-1].append(shape)
        reached = max(reached, end - margin)
    return groups


def _are_labels(column: list[_Shape], beside: list[_Shape]) -> bool:
    """Return whether a column only has a short label for each text beside it."""
    are_short = all(len(shape.blocks) == 1 and shape.blocks[0].words <= 4 for shape in column)
    widths = [max(s.frame.right - s.frame.left for s in each) for each in (column, beside)]
    return are_short and len(column) == len(beside) and widths[0] < 0.7 * widths[1]
