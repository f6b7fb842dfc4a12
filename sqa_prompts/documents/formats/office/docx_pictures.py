"""Find the pictures in a Word document that may be scanned pages."""

import re
from collections.abc import Iterator

from sqa_prompts.documents.formats.office.docx_styles import is_on
from sqa_prompts.documents.formats.office.omissions import EMU, PAGE_AREA, POINTS
from sqa_prompts.documents.formats.tree import Element

# Elements with no visible text: tracked deletions, a drawing's fallback form, phonetic guides, and
# properties.
INVISIBLE = ("del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr")


def scanned_pages(document: Element) -> tuple[list[tuple[int | None, str]], set[Element]]:
    """Return the pages that a picture fills, or that have little else, and those pictures."""
    laid_out = document.find(".//lastRenderedPageBreak") is not None
    pages: list[int] = []
    page, letters = 1, 0
    shares: dict[Element, float] = {}
    pictures: set[Element] = set()
    for element in (*_visible_elements(document), None):
        if element is None or _is_page_break(element):
            filled = sum(share > 0.4 for share in shares.values())
            alone = sum(shares.values()) > (0.2 if letters else 0.05) and letters < 80
            count = min(filled, 1) if laid_out else filled
            pages += range(page, page + max(count, alone))
            pictures.update(each for each, share in shares.items() if alone or share > 0.4)
            turned = element is not None and element.tag == "lastRenderedPageBreak"
            page += turned if laid_out else max(count, 1)
            letters, shares = 0, {}
        elif element.tag == "t":
            letters += len((element.text or "").strip())
        elif element.tag in ("drawing", "pict"):
            shares[element] = area_of(element) / PAGE_AREA
    # If Word saved no layout, only the manual page breaks can be counted.
    where = "" if laid_out else " (or a later page is)"
    reason = f"mostly a picture{where}; if it is a scan, save the file as PDF to have it read"
    return [(page, reason) for page in pages], pictures


def _visible_elements(parent: Element) -> Iterator[Element]:
    """Yield the visible elements in order, with the properties that start a new page."""
    for child in parent:
        if child.tag == "pPr":
            yield from child.iterfind("pageBreakBefore")
        elif child.tag not in INVISIBLE:
            yield child
            yield from _visible_elements(child)
    yield from parent.iterfind("pPr/sectPr") if parent.tag == "p" else ()


def _is_page_break(element: Element) -> bool:
    if element.tag == "br":
        return "page" in element.values()
    if element.tag == "sectPr":
        return element.find("type[@val='continuous']") is None
    if element.tag == "pageBreakBefore":
        return is_on(element.get("val", ""))
    return bool(element.tag == "lastRenderedPageBreak")


def area_of(drawing: Element) -> float:
    """Return a picture's area in square points, or 0 for a shape or a text box."""
    if (extent := drawing.find("*/extent")) is not None and drawing.find(".//blip") is not None:
        sides = [extent.get(side, "") for side in ("cx", "cy")]
        known = all(re.fullmatch(r"\d{1,12}", side) for side in sides)
        return int(sides[0]) * int(sides[1]) / EMU**2 if known else 0
    shape = drawing.find("*[imagedata]")
    style = "" if shape is None else shape.get("style", "")
    found = re.findall(r"(?<![\w-])(?:width|height): ?(\d{1,5}(?:\.\d+)?)(pt|in|cm|mm|px)", style)
    lengths = [float(number) * POINTS[unit] for number, unit in found]
    return lengths[0] * lengths[1] if len(lengths) == 2 else 0
