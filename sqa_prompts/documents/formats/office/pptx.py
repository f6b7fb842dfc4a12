"""Read PowerPoint files as the audience sees them: without hidden slides and speaker notes."""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above
from sqa_prompts.documents.document import BLOCKS, GUESSED, PAGES, Block, Content, one_line
from sqa_prompts.documents.formats.office.archive import open_archive
from sqa_prompts.documents.formats.office.drawings import (
    TITLES,
    Drawings,
    Frame,
    colour_name,
    painted_frames,
)
from sqa_prompts.documents.formats.office.omissions import PAGE_AREA, Omissions, with_text
from sqa_prompts.documents.formats.tree import Element


def read_pptx(path: Path) -> Content:
    """Read a PPTX file. Each slide is a page, and its title is a heading."""
    blocks: list[Block] = []
    omissions = Omissions()
    with open_archive(path, "a PowerPoint file") as archive:
        main = archive.main_part(".pptx")
        presentation = archive.xml(main)
        slides = [] if presentation is None else presentation.findall("sldIdLst/sldId")
        parts = [archive.link(main, entry.get("rid")) for entry in slides]
        if presentation is None or (parts and not any(part in archive for part in parts)):
            raise InputError("broken, or not a PowerPoint file")
        refuse_above(len(slides), PAGES, "slides")
        template = cache(archive.xml)
        for page, part in enumerate(parts, 1):
            if (slide := archive.xml(part)) is None or (tree := slide.find("cSld/spTree")) is None:
                omissions.add(page, "a slide that is missing from the file")
            elif slide.get("show") not in ("0", "false"):
                layout = "".join(archive.linked(part, "slideLayout")[:1])
                master = "".join(archive.linked(layout, "slideMaster")[:1])
                inherited = partial(_inherited, template(layout), template(master))
                canvas = _canvas(presentation)
                theme = template("".join(archive.linked(master, "theme")[:1]))
                unseen = _unseen([slide, template(layout), template(master)], theme, canvas)
                reader = Drawings(
                    archive,
                    part,
                    omissions,
                    page=page,
                    canvas=canvas,
                    inherited=inherited,
                    unseen=unseen,
                )
                shapes = reader.read(tree)
                for link in slide.xpath("cSld/bg//blip/@rembed"):
                    omissions.add_picture(page, archive, archive.link(part, link), PAGE_AREA)
                blocks += _slide_blocks(one_line(reader.title), shapes, page)
                refuse_above(len(blocks), BLOCKS, "paragraphs")
    return with_text(Content(blocks, unread=omissions.report(blocks)))


def _slide_blocks(title: str, shapes: list[Block], page: int) -> list[Block]:
    """Return a slide's blocks, after an empty heading that ends the slide before."""
    for block, below in pairwise(shapes):
        if below.numbered and not block.numbered:
            block.prominent = False  # "Never" is its list's lead-in, and not a heading
    # At a guessed level, the 3 of "3 rules for ladders" is a clause number only in a series.
    level = GUESSED if re.match(r"\d+ ", title) else 1
    heading = [Block(title, "heading", page, level)] if title else []
    return [Block("", "heading", page, 1), *heading, *shapes]


def _canvas(presentation: Element) -> Frame | None:
    sides = [side for side in presentation.xpath("sldSz/@cx|sldSz/@cy") if side.isdecimal()]
    if len(sides) != 2:
        return None
    size = presentation.find("sldSz")
    return Frame(0, 0, float(size.get("cx")), float(size.get("cy")))


def _unseen(
    layers: list[Element | None], theme: Element | None, canvas: Frame | None
) -> Callable[[Frame], set[str]]:
    """Return a function that names the background's colour, for a frame with nothing else in it.

    `layers` are a slide, its layout and its master.
    """
    roots = [layer for layer in layers if layer is not None]
    backgrounds = [e for root in roots for e in root.iterfind("cSld/bg")]
    fills = backgrounds[0].xpath("bgPr/solidFill|bgRef[@idx=1001]") if backgrounds else []
    maps = [e for root in roots for e in root.xpath("clrMapOvr/overrideClrMapping|clrMap")]
    if not (fills and maps and canvas) or theme is None:
        return lambda _: set()
    values = {e.tag: colour_name(e) for e in theme.iterfind("themeElements/clrScheme/*")}
    values |= {name: values.get(meant, "") for name, meant in maps[0].items()}
    colour = values.get(name := colour_name(fills[0]), name)
    names = {colour, *(name for name, value in values.items() if value == colour)}
    painted = [frame for root in roots for frame in painted_frames(root, canvas)]

    def at(frame: Frame) -> set[str]:
        is_bare = frame.right > frame.left and not any(
            all(other[n] <= frame[n + 2] and frame[n] <= other[n + 2] for n in (0, 1))
            for other in painted
        )
        return names if colour and is_bare else set()

    return at


def _inherited(layout: Element | None, master: Element | None, holder: Element) -> list[Element]:
    """Return a placeholder's shapes in the layout and the master, then the master's text style."""
    is_title = holder.get("type") in TITLES
    in_layout = [e for e in _placeholders(layout) if e.get("idx", "0") == holder.get("idx", "0")]
    wanted = TITLES if is_title else ("body",)
    in_master = [e for e in _placeholders(master) if e.get("type") in wanted]
    shapes = [next(e.iterancestors("sp")) for e in in_layout[:1] + in_master[:1]]
    style = "txStyles/titleStyle" if is_title else "txStyles/bodyStyle"
    return shapes + ([] if master is None else master.findall(style))


def _placeholders(template: Element | None) -> list[Element]:
    return [] if template is None else template.findall("cSld/spTree/sp/nvSpPr/nvPr/ph")
