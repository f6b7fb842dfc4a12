"""Work out how an element's text looks: struck, unseen, raised, bold, or in a symbol font."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sqa_prompts.documents.formats.html.css import Style, colour, pixels

_WHITE = (1.0, 1.0, 1.0, 1.0)
_FAR = -900  # pixels; an element that starts further up or left is off the screen
_INHERITED = ("inherit", "unset", "currentcolor")


@dataclass(frozen=True)
class Look:
    """What an element passes on to the text inside it."""

    struck: bool = False  # an inner element cannot undo this
    invisible: bool = False
    tiny: bool = False
    colour: tuple[float, ...] | None = (0.0, 0.0, 0.0, 1.0)  # None if it is not known
    background: tuple[float, ...] | None = _WHITE
    font: str = ""
    bold: bool = False
    shift: str = "inline"  # or "raised" or "lowered"
    keeps_lines: bool = False
    list_style: str = "disc"
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_live(self) -> bool:
        return not (self.struck or self.invisible or self.tiny)

    @property
    def blends_in(self) -> bool:
        """Whether the text has the colour of its background, or is transparent."""
        if self.colour is None or self.background is None:
            return False
        return not self.colour[3] or self.colour == self.background

    def resolve(self, style: Style) -> Style:
        """Return the style with each var() replaced by its value, if it has one."""
        if not any("var(" in value for value in style.values()):
            return style
        known = {**self.variables, **style}
        variable = re.compile(r"var\( ?(--[\w-]+) ?(?:,([^()]*))?\)")
        return {
            name: variable.sub(lambda use: known.get(use[1], use[2] or use[0])[:200], value).strip()
            for name, value in style.items()
        }

    def inside(self, style: Style, is_inline: bool) -> "Look":
        """Return the look of a child element that has this style."""
        look = self if is_inline or self.shift == "inline" else replace(self, shift="inline")
        style = {name: value for name, value in style.items() if value not in _INHERITED}
        if not style:
            return look
        size, weight = style.get("font-size", ""), style.get("font-weight")
        tiny = look.tiny
        if re.fullmatch(r"[0.]+[a-z%]*", size):
            tiny = True
        elif size and not re.search(r"\dem|%|smaller|larger", size):
            tiny = (pixels(size) or 16) < 2
        family = style.get("font-family", look.font).partition(",")[0]
        variables = {name: value for name, value in style.items() if name.startswith("--")}
        return Look(
            struck=look.struck or _is_struck(style),
            invisible=style.get("visibility", "hidden" * look.invisible) in ("hidden", "collapse"),
            tiny=tiny,
            colour=colour(style["color"]) if "color" in style else look.colour,
            background=_background(style, look.background),
            font=family.strip("\"' "),
            bold=bool(re.fullmatch(r"bold(er)?|[6-9]\d\d", weight)) if weight else look.bold,
            shift=(_shift(style) if is_inline else None) or look.shift,
            keeps_lines=style.get("white-space", "pre" * look.keeps_lines).startswith(
                ("pre", "break")
            ),
            list_style=style.get("list-style-type") or look.list_style,
            variables={**look.variables, **variables} if variables else look.variables,
        )


def is_concealed(style: Style) -> bool:
    """Return whether an element is laid out, but none of it can be seen."""
    if not style:
        return False
    moved = ["text-indent", "margin-left"]
    moved += ["left", "top"] if style.get("position", "static") != "static" else []
    sizes = (pixels(style.get(name, "")) for name in ("width", "height", "max-width", "max-height"))
    # A picture or a video is often given a height of 0, and its real height as padding.
    is_cut = style.get("overflow") in ("hidden", "clip") and "padding-bottom" not in style
    return (
        bool(re.fullmatch(r"[0.]+%?", style.get("opacity", "")) and "animation" not in style)
        or any((pixels(style.get(name, "")) or 0) < _FAR for name in moved)
        or (is_cut and any(size is not None and size <= 1 for size in sizes))
        or bool(re.fullmatch(r"rect\((?:[01](?:px)?[, ]*){4}\)", style.get("clip", "")))
        or bool(re.fullmatch(r"scale\([0.]+\)", style.get("transform", "")))
        or style.get("content-visibility") == "hidden"
        or style.get("mso-hide") == "all"
    )


def _is_struck(style: Style) -> bool:
    """Word marks a double strike-through with a property of its own. A gradient may draw a line."""
    lines = style.get("text-decoration-line", "")
    drawn = style.get("background-image") or style.get("background", "")
    band = re.match(r"linear-gradient\([^,]*,? ?transparent.*transparent[^,]*\)", drawn[:300])
    stops = [float(stop) for stop in re.findall(r"(\d+(?:\.\d+)?)%", band[0])] if band else []
    inner = [stop for stop in stops if 0 < stop < 100]
    return (
        "line-through" in lines
        or style.get("text-line-through", "none") != "none"
        or (bool(inner) and all(map(_is_middle, inner)))
    )


def draws_strike(style: Style) -> bool:
    """Return whether a ::before or an ::after is a thin line across the middle of its element."""
    if style.get("content") not in ('""', "''", '" "', "' '") or is_concealed(style):
        return False
    top = re.search(r"(\d+)%", style.get("top") or style.get("bottom", ""))
    is_across = style.get("width", "100%" * ("left" in style and "right" in style)) == "100%"
    height = pixels(style.get("height", "0"))
    return (
        style.get("position") == "absolute"
        and style.get("display") != "none"
        and "scale" not in style.get("transform", "")  # it grows when it is pointed at
        and bool(top and _is_middle(int(top[1])))
        and is_across
        and height is not None
        and height < 4
    )


def _is_middle(percent: float) -> bool:
    return 38 <= percent <= 62


def _background(style: Style, behind: tuple[float, ...] | None) -> tuple[float, ...] | None:
    """Return the colour behind the text, or None if that may be a picture or another element."""
    drawn = ("background-image", "box-shadow", "text-shadow")
    if any(style.get(name, "none") != "none" for name in drawn):
        return None
    if (value := style.get("background", "none")) in ("none", "transparent", "initial"):
        return None if style.get("position") in ("absolute", "fixed") else behind
    own = colour(value)
    return own if own and own[3] == 1 else None


def _shift(style: Style) -> str | None:
    stated = style.get("font-variant-position") or style.get("vertical-align", "")
    lift = pixels(stated.replace("%", "px")) or 0
    if style.get("position") == "relative":
        lift += (pixels(style.get("bottom", "")) or 0) - (pixels(style.get("top", "")) or 0)
    if stated == "super" or lift > 2 or (stated in ("top", "text-top") and "font-size" in style):
        return "raised"
    return "lowered" if stated == "sub" else None
