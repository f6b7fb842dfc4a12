"""What a single HTML element is: its role, its usual style, and the value that it shows."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sqa_prompts.documents.cues import pattern
from sqa_prompts.documents.formats.html.css import Style, pixels
from sqa_prompts.documents.formats.tree import markup, roles

Attributes = dict[str, str]

_MAIN_CHARACTERS = 200
_BLANK = "____"


def usual_style(tag: str, attributes: Attributes) -> Style:
    """Return the style that a browser gives an element for its tag and its attributes."""
    style = dict(markup()["html_styles"].get(tag, ()))
    for attribute, name in markup()["html_style_attributes"].items() if attributes else ():
        if attribute in attributes:
            style[name] = attributes[attribute].lower().strip()
    if "hidden" in attributes or (tag == "dialog" and "open" not in attributes):
        style["display"] = "none"
    if tag in ("ol", "ul", "li") and "type" in attributes:
        first = attributes["type"]
        named = (name for name, each in markup()["css_list_styles"].items() if each == first)
        style["list-style-type"] = next(named, "decimal" if tag == "ol" else "disc")
    if tag == "menclose" and "strike" in attributes.get("notation", ""):
        style["text-decoration-line"] = "line-through"
    if tag == "a" and "href" in attributes and "color" not in style:
        style["color"] = "blue"
    return style


def role_of(tag: str, attributes: Attributes, style: Style, within: str) -> str:
    """Return an element's role. `within` is that of the list, table or heading around it."""
    role = roles("html").get(tag, "inline")
    if tag == "button" and ("aria-expanded" in attributes or within == "heading"):
        return "inline"  # the title of a fold
    if tag == "input" and attributes.get("type", "").lower() in markup()["html_unread_inputs"]:
        return "skip"
    if part := style.get("mso-element"):  # Word's
        return "note" if part.endswith("note") else "skip" if part.startswith("comment") else role
    if role not in ("inline", "block"):
        return role
    display = style.get("display", "")
    by_role, by_display = roles("html_aria"), roles("css_displays")
    stated = by_role.get(attributes.get("role", "")) or by_display.get(display)
    if stated == "table" and "role" not in attributes:
        return "block"  # more often a trick of layout; its rows are read as lines
    if stated in ("row", "cell") and within != ("table" if stated == "row" else "row"):
        return "block" if stated == "row" else "inline"
    return stated or role


def is_apart(style: Style, kinds: tuple[str, ...] = ("inline-", "table-cell")) -> bool:
    """Return whether an inline element has a box of its own, so that its words touch no others."""
    floats = "flex" not in kinds and style.get("float", "none") != "none"
    return any(kind in style.get("display", "") for kind in kinds) or (
        floats and "font-size" not in style  # a drop capital is part of its word
    )


def has_rule(node: LexborNode) -> bool:
    return bool(pattern("binding").search(node.text(separator=" ")))


def is_anchor(node: LexborNode) -> bool:
    """Return whether the element is a link to its own heading or paragraph."""
    first = node.first_child if node.tag == "a" else None
    return first is not None and (first.text_content or "").strip() in ("¶", "#", "🔗")


def field_value(node: LexborNode, attributes: Attributes) -> str:
    """Return what a form field shows. An empty one is a blank."""
    if node.tag == "select":
        chosen = node.css("option[selected]")
        if "multiple" not in attributes:
            chosen = chosen[-1:] or node.css("option")[:1]
        return (
            ", ".join(each.attrs.get("label") or each.text().strip() for each in chosen) or _BLANK
        )
    if attributes.get("type", "").lower() in ("checkbox", "radio"):
        return "☒" if "checked" in attributes else "☐"
    return (
        node.text() if node.tag == "textarea" else attributes.get("value", "")
    ).strip() or _BLANK


def sizes_of(style: Style, attributes: Attributes) -> list[float | None]:
    """Return the width and the height in pixels, where they are stated."""
    stated = (style.get(side) or attributes.get(side) for side in ("width", "height"))
    return [pixels(each or "") for each in stated]


def integer(text: str | None, default: int) -> int:
    found = re.match(r"\s*([-+]?\d{1,8})", text or "", re.ASCII)
    return int(found[1]) if found else default


def main_path(page: LexborHTMLParser) -> dict[int, int]:
    """If the page marks its main content, return the child that leads to it, by ancestor.

    The rest of the page is then the site's navigation.
    """
    marked = page.css("main:not([hidden], [hidden] *), [role=main]:not(main, [hidden] *)")
    mains = [node for node in marked[:10] if len(node.text()) > _MAIN_CHARACTERS]
    path, node = {}, mains[0] if len(mains) == 1 else None
    while node is not None and (parent := node.parent) is not None and parent.is_element_node:
        path[parent.mem_id], node = node.mem_id, parent
    return path


def panel_ids(page: LexborHTMLParser) -> set[str]:
    """Return the ids of the elements that a tab or a button opens."""
    ids: set[str] = set()
    for node in page.css("[aria-controls], [data-toggle], [data-bs-toggle], [role=tab]"):
        for name in ("aria-controls", "data-target", "data-bs-target", "href"):
            ids.update((node.attrs.get(name) or "").replace("#", " ").split())
    return ids
