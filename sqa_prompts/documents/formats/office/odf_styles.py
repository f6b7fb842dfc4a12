"""OpenDocument's styles, and the automatic numbers of its lists and headings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sqa_prompts.documents.formats.tree import Element, counter_text, whole_number

_LEVELS = 10
_WHITE = "#ffffff"
_BEHIND = (
    "page-layout-properties",
    "drawing-page-properties",
    "section-properties",
    "graphic-properties",
)
_TINTS = "body/spreadsheet/table/conditional-formats|body/spreadsheet//*[@table-background]"
_MARGINS = (
    "master-styles/master-page/*[not(@display='false')]"
    "[starts-with(name(), 'header') or starts-with(name(), 'footer')]"
)
_DIAGONALS = ("diagonal-bl-tr", "diagonal-tl-br")
_LINE_THROUGH = ("text-line-through-style", "text-line-through-type")


class Look(NamedTuple):
    """How text is shown."""

    hidden: bool = False
    struck: bool = False
    bold: bool = False
    shift: int = 0
    font: str | None = None
    underlined: bool = False
    white: bool = False
    shaded: bool = True  # something may be behind it


class Styles:
    """The styles of a document, from both its parts, with inheritance."""

    def __init__(self, roots: list[Element]) -> None:
        self._styles: dict[tuple[str, str | None], Element] = {}
        self._fonts: dict[str, str] = {}
        self.lists: dict[str | None, Element] = {}
        self.outline: Element | None = None
        # The headers and footers that are shown.
        self.margins = [e for root in roots for e in root.xpath(_MARGINS)]
        # Whether a page or a section has a colour, or a shape or a condition may add one.
        self.has_backdrop = any(root.xpath(_TINTS) for root in roots) or any(
            e.get("run-through") == "background" if e.tag == "graphic-properties" else _has_shade(e)
            for root in roots
            for each in root.iterfind("automatic-styles")
            for e in each.iter(*_BEHIND)
        )
        for root in roots:
            for each in root.xpath("font-face-decls/*|styles/*|automatic-styles/*"):
                if each.tag in ("style", "default-style"):
                    self._styles[each.get("family"), each.get("name")] = each
                elif each.tag == "font-face":
                    self._fonts[each.get("name")] = each.get("font-family", "")
                elif each.tag in ("list-style", "outline-style"):
                    self.lists[each.get("name")] = each
                    self.outline = each if each.tag == "outline-style" else self.outline
        self._looks: dict[tuple[str, str | None, Look], Look] = {}

    def chain(self, family: str, name: str | None) -> Iterator[Element]:
        """Yield a style and then the styles that it is based on."""
        for _ in range(20):
            if not name or (style := self._styles.get((family, name))) is None:
                return
            yield style
            name = style.get("parent-style-name")

    def get(self, family: str, name: str | None, setting: str) -> str | None:
        """Return the nearest value of a setting, in a style or in its properties."""
        values = (e.get(setting) for style in self.chain(family, name) for e in (style, *style))
        return next((value for value in values if value is not None), None)

    def name(self, name: str | None) -> str:
        """Return the name that the user sees for a paragraph style, in lower case."""
        named = (s for s in self.chain("paragraph", name) if s.getparent().tag == "styles")
        return next((s.get("display-name", s.get("name")) for s in named), name or "").lower()

    def look(self, family: str, name: str | None, outer: Look) -> Look:
        """Return the look of text in this style, inside text that has the look `outer`."""
        if (family, name, outer) not in self._looks:
            look = outer
            for style in reversed(list(self.chain(family, name))):
                look = look._replace(shaded=look.shaded or any(map(_has_shade, style)))
                for properties in style.iterfind("text-properties"):
                    look = self._changed(look, dict(properties.attrib))
            self._looks[family, name, outer] = look
        return self._looks[family, name, outer]

    def is_tinted(self, row: Element) -> bool:
        """Return whether a colour may be behind a table's row."""
        return self.has_backdrop or any(
            outer.tag in ("text-box", "custom-shape")
            or self.look(outer.tag, outer.get("style-name"), Look(shaded=False)).shaded
            for outer in (row, *row.iterancestors())
        )

    def is_crossed(self, cell_style: str | None) -> bool:
        lines = (self.get("table-cell", cell_style, side) for side in _DIAGONALS)
        return all(line not in (None, "none") for line in lines)

    def _changed(self, look: Look, settings: dict[str, str]) -> Look:
        if lines := [settings[k] for k in _LINE_THROUGH if k in settings]:
            look = look._replace(struck="none" not in lines)
        if "color" in settings or "use-window-font-color" in settings:
            is_automatic = settings.get("use-window-font-color") == "true"
            look = look._replace(
                white=settings.get("color", "").lower() == _WHITE and not is_automatic
            )
        if line := settings.get("text-underline-style"):
            look = look._replace(underlined=line != "none")
        if "display" in settings:
            look = look._replace(hidden=settings["display"] == "none")
        if "font-weight" in settings:
            look = look._replace(
                bold=settings["font-weight"] in ("bold", "600", "700", "800", "900")
            )
        if position := settings.get("text-position"):
            is_level = re.match(r"-?0+%", position)
            look = look._replace(
                shift=0 if is_level else -1 if position.startswith(("sub", "-")) else 1
            )
        if font := settings.get("font-name") or settings.get("font-family"):
            look = look._replace(font=self._fonts.get(font, font))
        return look


def _has_shade(properties: Element) -> bool:
    colour = properties.get("background-color", _WHITE).lower()
    has_fill = properties.get("fill", "none") != "none" or bool(
        properties.xpath("background-image[@href or *]")
    )
    is_conditional = properties.tag == "map" and "condition" in properties.attrib
    return has_fill or is_conditional or colour not in (_WHITE, "transparent")


class Counter:
    """The numbers of one list, or of the headings."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def next(self, style: Element | None, level: int, start: str | None = None) -> str:
        """Count an item at `level`, from 1. Return its number, or "-" for a bullet."""
        levels = {} if style is None else {whole_number(e.get("level"), 1): e for e in style}
        level = min(level, _LEVELS)
        for above in range(1, level + 1):
            first = whole_number(levels[above].get("start-value"), 1) if above in levels else 1
            self._counts.setdefault(above, first - (above == level))
        self._counts[level] = whole_number(start, self._counts[level] + 1)
        self._counts = {at: count for at, count in self._counts.items() if at <= level}
        if (own := levels.get(level)) is None or own.tag.endswith(("bullet", "image")):
            return "-"

        def number(at: int) -> str:
            kind = levels[at].get("num-format", "")[:1] if at in levels else ""
            return counter_text(self._counts.get(at, 1), kind) if kind else ""

        if pattern := own.get("num-list-format"):  # LibreOffice's: "%1%.%2%"
            return re.sub(r"%(\d\d?)%", lambda at: number(int(at[1])), pattern[:80]).strip()
        shown = range(max(level - whole_number(own.get("display-levels"), 1), 0) + 1, level + 1)
        numbers = ".".join(filter(None, map(number, shown))) if number(level) else ""
        return f"{own.get('num-prefix', '')[:40]}{numbers}{own.get('num-suffix', '')[:40]}".strip()
