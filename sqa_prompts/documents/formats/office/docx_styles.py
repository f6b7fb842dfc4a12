"""Word's styles, and the automatic numbers that it shows before paragraphs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rcd_io.runs import is_symbol_font
from sqa_prompts.documents.formats.tree import Element, counter_text, whole_number

_NUMBER_FORMATS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
}
_LEVELS = 9


def value_at(element: Element | None, path: str) -> str | None:
    """Return the w:val attribute at `path`: "" if the element has none, None if it is missing."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "")


def is_on(setting: str | None) -> bool:
    return setting is not None and setting not in ("0", "false", "off")


class Look(NamedTuple):
    """How a run of text is shown."""

    hidden: bool
    struck: bool
    white: bool  # and without a shade or highlight of its own
    bold: bool
    capitals: bool
    shift: int
    underlined: bool
    fonts: tuple[str | None, str | None]  # for ASCII, and for other characters


class Styles:
    """The document's styles, with inheritance."""

    def __init__(self, root: Element | None, theme: Element | None) -> None:
        styles = [] if root is None else root.findall("style")
        self._styles = {style.get("styleId"): style for style in styles}
        self._defaults = [] if root is None else root.findall("docDefaults/rPrDefault/rPr/*")
        usual = (s for s in styles if is_on(s.get("default")) and s.get("type") == "paragraph")
        self.default: str | None = next((style.get("styleId") for style in usual), None)
        fonts = [] if theme is None else theme.findall("themeElements/fontScheme/*/latin")
        self._theme_fonts = {font.getparent().tag[:5]: font.get("typeface") for font in fonts}
        self._values: dict[tuple[str | None, str], str | None] = {}
        self._looks: dict[tuple[object, ...], Look] = {}

    def chain(self, name: str | None) -> Iterator[Element]:
        """Yield a style and then the styles that it is based on."""
        for _ in range(20):
            if (style := self._styles.get(name)) is None:
                return
            yield style
            name = value_at(style, "basedOn")

    def get(self, name: str | None, path: str) -> str | None:
        if (name, path) not in self._values:
            values = (value_at(style, path) for style in self.chain(name))
            self._values[name, path] = next((v for v in values if v is not None), None)
        return self._values[name, path]

    def look(self, properties: Element | None, paragraph: str | None, table: str | None) -> Look:
        """Return the look of a run, given the styles of its paragraph and its table."""
        own = [] if properties is None else list(properties)
        key = (paragraph, table, *((e.tag, *e.items()) for e in own))
        if key not in self._looks:
            names = (value_at(properties, "rStyle"), paragraph, table)
            styled = [[e for s in self.chain(name) for e in s.iterfind("rPr/*")] for name in names]
            self._looks[key] = self._look(own, styled)
        return self._looks[key]

    def _look(self, own: list[Element], styled: list[list[Element]]) -> Look:
        settings = [*own, *(e for each in styled for e in each), *self._defaults]

        def first(tag: str, among: list[Element] = settings) -> str | None:
            return next((e.get("val", "") for e in among if e.tag == tag), None)

        def toggled(tag: str) -> bool:
            """A setting that is on in both the character and the paragraph style is off."""
            if (direct := first(tag, own)) is not None:
                return is_on(direct)
            stated = [v for each in styled if (v := first(tag, each)) is not None]
            if is_on(first(tag, self._defaults)):
                return not stated or is_on(stated[0])
            return sum(map(is_on, stated)) % 2 == 1

        position = re.match(r"-?\d{1,4}", first("position", own) or "")
        height = int(position[0]) if position else 0  # in half points
        shift = {"superscript": 1, "subscript": -1}.get(first("vertAlign") or "", 0)
        is_shaded = any(e.tag == "highlight" or has_shade(e) for e in settings)
        return Look(
            hidden=toggled("vanish"),
            struck=toggled("strike") or is_on(first("dstrike")),
            white=(first("color") or "").upper() == "FFFFFF" and not is_shaded,
            bold=is_on(first("b")),
            capitals=toggled("caps"),
            shift=shift or int(height > 3),
            underlined=first("u") not in (None, "none"),
            fonts=self._fonts([e for e in settings if e.tag == "rFonts"]),
        )

    def _fonts(self, settings: list[Element]) -> tuple[str | None, str | None]:
        def font(slot: str) -> str | None:
            names = (
                self._theme_fonts.get(e.get(f"{slot}Theme", "")[:5]) or e.get(slot)
                for e in settings
            )
            return next(filter(None, names), None)

        plain, other = font("ascii"), font("hAnsi")
        is_stated = bool(settings) and "hAnsi" in settings[0].attrib
        return plain, plain if is_symbol_font(plain) and not is_stated else other


def has_shade(setting: Element) -> bool:
    fill, pattern = setting.get("fill", "auto").upper(), setting.get("val", "clear")
    return setting.tag == "shd" and (
        fill not in ("AUTO", "FFFFFF") or pattern not in ("clear", "nil")
    )


class Numbering:
    """Computes the numbers that Word shows before paragraphs. The file stores only their format."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._abstract, self._lists = {}, {}
        if root is not None:
            self._abstract = {e.get("abstractNumId"): e for e in root.findall("abstractNum")}
            self._lists = {e.get("numId"): e for e in root.findall("num")}
        self._counts: dict[Element, dict[int, int]] = {}  # shared by lists of one definition
        self._restarted: set[tuple[str, int]] = set()

    def next(self, paragraph: Element, style: str | None) -> tuple[str, int] | None:
        """Count the paragraph, and return its displayed number and its level."""
        name = value_at(paragraph, "pPr/numPr/numId") or self._styles.get(style, "pPr/numPr/numId")
        if name is None or name not in self._lists or (abstract := self._definition(name)) is None:
            return None
        levels = {whole_number(e.get("ilvl"), 0): e for e in abstract.findall("lvl")}
        starts = {}
        for override in self._lists[name].findall("lvlOverride"):
            at = whole_number(override.get("ilvl"), 0)
            if (own := override.find("lvl")) is not None:
                levels[at] = own
            if (start := value_at(override, "startOverride")) is not None:
                starts[at] = whole_number(start, 1)
        depth = self._depth(paragraph, style, levels)
        if depth not in levels:
            return None
        counts = self._counts.setdefault(abstract, {})
        for above in range(depth):
            counts.setdefault(above, whole_number(value_at(levels.get(above), "start"), 1))
        if depth in starts and (name, depth) not in self._restarted:
            self._restarted.add((name, depth))
            counts[depth] = starts[depth]
        else:
            first = starts.get(depth, whole_number(value_at(levels[depth], "start"), 1))
            counts[depth] = counts.get(depth, first - 1) + 1
        for below in range(depth + 1, _LEVELS):
            if depth < whole_number(value_at(levels.get(below), "lvlRestart"), below):
                counts.pop(below, None)
        return _format_number(levels, depth, counts), depth

    def _definition(self, name: str) -> Element | None:
        abstract = self._abstract.get(value_at(self._lists.get(name), "abstractNumId"))
        if link := value_at(abstract, "numStyleLink"):
            linked = self._lists.get(self._styles.get(link, "pPr/numPr/numId"))
            return self._abstract.get(value_at(linked, "abstractNumId"))
        return abstract

    def _depth(self, paragraph: Element, style: str | None, levels: dict[int, Element]) -> int:
        if own := value_at(paragraph, "pPr/numPr/ilvl"):
            return whole_number(own, 0)
        for based_on in self._styles.chain(style):
            for depth, level in levels.items():
                if value_at(level, "pStyle") == based_on.get("styleId"):
                    return depth
            if stated := value_at(based_on, "pPr/numPr/ilvl"):
                return whole_number(stated, 0)
        return 0


def _format_number(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    if value_at(levels[depth], "numFmt") == "bullet":
        return "-"
    all_digits = value_at(levels[depth], "isLgl") is not None

    def counter(match: re.Match[str]) -> str:
        at = int(match[1]) - 1
        kind = value_at(levels.get(at), "numFmt") or ""
        style = "1" if all_digits else _NUMBER_FORMATS.get(kind, "1")
        return "" if kind == "none" else counter_text(counts.get(at, 1), style)

    return re.sub(r"%([1-9])", counter, (value_at(levels[depth], "lvlText") or "")[:80]).strip()
