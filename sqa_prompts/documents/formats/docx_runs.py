"""The text that a Word paragraph shows."""

from collections.abc import Iterator
from typing import NamedTuple

from sqa_prompts.documents.block import PAGE_TURN
from sqa_prompts.documents.formats.counters import whole_number
from sqa_prompts.documents.formats.docx_numbers import Styles
from sqa_prompts.documents.formats.tree import Element

# Tracked deletions, a drawing's second form, and settings.
UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "rPr")
_CHARACTERS = {
    "tab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "lastRenderedPageBreak": PAGE_TURN,
}
# The codes of the Symbol font that can change what a limit says.
_SYMBOLS = {
    "A3": "≤",
    "B3": "≥",
    "B1": "±",
    "B0": "°",
    "B4": "×",
    "6D": "µ",
    "2D": "−",
    "3C": "<",
    "3E": ">",
}


class Run(NamedTuple):
    text: str
    bold: bool
    raised: bool


def is_on(setting: str | None) -> bool:
    return setting is not None and setting not in ("0", "false", "off")


def read_runs(parent: Element, style: str | None, styles: Styles) -> Iterator[Run]:
    for child in parent:
        if child.tag == "r":
            marks = _marks(child, style, styles)
            if not marks & {"vanish", "strike", "dstrike"}:
                raised = "raised" in marks or parent.tag == "sup"  # in a formula
                yield Run("".join(map(_shown, child)), "b" in marks, raised)
        elif child.tag not in UNSEEN:
            if child.tag == "den":  # of a fraction
                yield Run("/", False, False)
            yield from read_runs(child, style, styles)


def _marks(run: Element, style: str | None, styles: Styles) -> set[str]:
    properties = run[0] if len(run) and run[0].tag == "rPr" else ()
    own = {child.tag: child.get("val", "") for child in properties}

    def setting(mark: str) -> str | None:
        inherited = (styles.value(name, f"rPr/{mark}") for name in (own.get("rStyle"), style))
        return own[mark] if mark in own else next((v for v in inherited if v is not None), None)

    marks = {mark for mark in ("vanish", "strike", "dstrike", "b") if is_on(setting(mark))}
    if setting("vertAlign") == "superscript" or whole_number(own.get("position"), 0) > 3:
        marks.add("raised")
    return marks


def _shown(element: Element) -> str:
    if element.tag == "sym" and element.get("font") == "Symbol":
        return _SYMBOLS.get(element.get("char", "")[-2:].upper(), "")
    return (element.text or "") if element.tag == "t" else _CHARACTERS.get(element.tag, "")
