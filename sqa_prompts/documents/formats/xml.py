"""Read XML in the schemas of laws and standards.

Elements are recognised by name (see markup.yaml), so one reader serves all the schemas.
"""

import re
from html.entities import html5
from pathlib import Path

from lxml import etree

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above
from sqa_prompts.documents.cues import marker_of
from sqa_prompts.documents.document import DEPTH, TAGS, TEXT_BYTES, Content, one_line
from sqa_prompts.documents.formats.html import parse_html
from sqa_prompts.documents.formats.tree import (
    Element,
    Tree,
    counter_text,
    markup,
    refuse_deep,
    roles,
)


def read_xml(path: Path) -> Content:
    """Read an XML file."""
    root = parse_xml(path.read_bytes())
    for element in root.iter("*"):
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag == "html":
        return parse_html(etree.tostring(root, encoding="unicode", method="html"))
    titles = (root.find(f".//{name}") for name in markup()["xml_titles"])
    title = next((one_line(" ".join(e.itertext())) for e in titles if e is not None), "")
    _insert_numbers(root)
    _remove_struck(root)
    lines = {element for element in root.iter("*") if _has_inline_children(element)}
    _close_headings(root, lines)
    tree = Tree(lambda element: _role(element, lines), _level)
    return Content(tree.read(root), title)


def markup_suffix(path: Path) -> str | None:
    """Return ".xml" or ".html" if a file is wholly one element, whatever its name says."""
    with path.open("rb") as file:
        start = file.read(1024).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not start.startswith(b"<") or path.stat().st_size > TEXT_BYTES:
        return None
    try:
        root = parse_xml(path.read_bytes())
    except InputError:
        is_page = re.search(rb"<(?:!doctype html|html|body)", start, re.IGNORECASE)
        return ".xml" if start.startswith(b"<?xml") and not is_page else None
    names = [element.tag.rpartition("}")[2].lower() for element in root.iter("*")]
    foreign = {roles("xml").get(name) for name in {*names} - {*roles("html"), "title"}}
    if names[0] in roles("html") and foreign.isdisjoint(("label", "heading", "paragraph")):
        return ".html"
    return None if (root.text or "").strip() else ".xml"  # text with a tag around it is still text


def parse_xml(raw: bytes) -> Element:
    """Parse untrusted XML. Nothing is fetched, and only single-character entities are expanded."""
    refuse_above(raw.count(b"<"), TAGS, "tags")
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(raw.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg.lower() and "entity" not in error.msg.lower():
            refuse_above(DEPTH + 1, DEPTH, "levels of nesting")
        if b"<!ENTITY" in raw and "entit" in error.msg.lower():
            raise InputError("declares XML entities, which are not expanded") from None
        raise InputError(f"broken XML: {error.msg}") from None
    dtd = root.getroottree().docinfo.internalDTD
    declared = {} if dtd is None else {each.name: each.content for each in dtd.iterentities()}
    if any(value is None or len(value) > 1 for value in declared.values()):
        raise InputError("declares XML entities, which are not expanded")
    for entity in list(root.iter(etree.Entity)):
        character = declared.get(entity.name) or html5.get(f"{entity.name};", " ")
        entity.tail = character + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    refuse_deep(root)
    return root


def _remove_struck(root: Element) -> None:
    """Empty the elements that an attribute marks as deleted. A list item keeps its number."""
    names, struck = markup()["xml_status_attributes"], set(markup()["xml_struck"])
    for element in list(root.iter("*")):
        values = " ".join(element.get(name, "") for name in names) if element.attrib else ""
        if not struck.isdisjoint(re.findall(r"[\w-]+", values.lower())):
            element[:], element.text = [], None
            element.set("struck", "yes")


def _named_role(element: Element) -> str | None:
    return roles("xml").get(element.tag)


def _has_inline_children(element: Element) -> bool:
    """Return whether the element's children are part of a line of text."""
    if any(text and text.strip() for text in (element.text, *(child.tail for child in element))):
        return True
    if _named_role(element) == "heading":
        # A <Heading> may contain a label and a title, and a <title> a whole part of a law.
        return not any(_named_role(child) in ("heading", "label") for child in element)
    return _named_role(element) in ("paragraph", "label", "term", "raised")


def _role(element: Element, lines: set[Element]) -> str:
    """Return the element's role for `Tree`. `lines` has the elements with inline children."""
    role, parent = _named_role(element), element.getparent()
    if role == "heading" and element not in lines:
        return "block"
    if role == "term" and re.fullmatch(r"\(?\w{1,3}[.)]|[-–•]", (element.text or "").strip()):
        return "label"
    if role in (None, "heading", "label") and parent in lines:
        opens = element.getprevious() is None and not (parent.text or "").strip()
        return "label" if role == "label" and opens else "inline"
    if role == "list" and element.get("type"):
        return "ordered"
    if role in (None, "paragraph"):
        marks = " ".join(element.get(name, "") for name in ("type", "role", "class"))
        return "note" if "note" in map(roles("html_marks").get, marks.lower().split()) else "block"
    return role


def _level(element: Element) -> int:
    parent = element.getparent()
    stated = element.get("level") or (parent.get("level") if parent is not None else None) or ""
    depth = sum(1 for _ in element.iterancestors())
    return 10 * depth + (int(stated) if re.fullmatch(r"[0-8]", stated) else 9)


def _close_headings(root: Element, lines: set[Element]) -> None:
    """Add an empty heading at the end of each titled element, so that its title ends there."""
    for element in list(root.iter("*")):
        if element in lines or _named_role(element) or element.tag in markup()["xml_front"]:
            continue
        headings = [child for child in element if _named_role(child) == "heading"]
        body = (c for c in element if _named_role(c) not in ("heading", "label", "skip"))
        if len(headings) == 1 and headings[0] in lines and any(len(c) or c.text for c in body):
            lines.add(etree.SubElement(element, "heading", closes="yes"))


# Numbers and titles that a printed page would show, but that are not in the text of the XML.


def _insert_numbers(root: Element) -> None:
    """Give each numbered element a label in printed form, such as "Article 5" or "(2)"."""
    labels = [e for e in root.iter("*") if _named_role(e) == "label"]
    for element in list(root.iter("*")):
        _expand_attributes(element)
    if root.tag in markup()["xml_numbered_roots"] and not labels:
        _count_sections(root, "", [0, 0])
    elif not labels:
        for element in list(root.iter("*")):
            _label_from_attribute(element)
    clauses: set[Element] = set()
    for label in labels:
        unit, text = label.getparent(), "".join(label.itertext()).strip()
        if unit is None or not text:
            continue
        if re.fullmatch(r"\w{1,5}\.?", text):
            named = marker_of(f"{unit.tag} {text}")
            below = any(above in clauses for above in unit.iterancestors())
            if named and unit.tag != "section" and not below:
                text = named.label
            elif below and not text.endswith("."):
                text = f"({text})"
            label[:], label.text = [], text
        marker = marker_of(text)
        if not marker or marker.kind not in ("annex", "division"):
            clauses.add(unit)
        if marker and marker.kind in ("annex", "division", "clause"):
            following = label.getnext()
            if following is None or _named_role(following) not in ("heading", "skip"):
                label.addnext(etree.Element("heading"))


def _expand_attributes(element: Element) -> None:
    """Rewrite titles, cross-references and list styles that are stated in attributes."""
    if element.tag == "section" and element.get("title"):
        _put_first(element, "heading", element.get("title"))
    elif element.tag == "xref" and not (element.text or len(element)):
        target = element.get("derivedContent") or element.get("target") or element.get("linkend")
        element.text = f"[{target}]" if target else ""
    elif _named_role(element) in ("list", "ordered"):
        stated = element.get("numeration") or element.get("style") or element.get("list-type")
        style = markup()["xml_list_styles"].get(stated) or element.attrib.pop("type", "")
        for code, first in {"%d": "1", "%c": "a", "%C": "A", "%i": "i", "%I": "I"}.items():
            style = style.replace(code, first)
        labelled = any(_named_role(e) == "label" for item in element for e in item)
        if labelled:
            element.tag = "dl"
        elif re.fullmatch(r"\(?[1aAiI][.)]?", style):
            element.set("type", style)
        for item in element.iterchildren("t"):
            item.tag = "li"


def _label_from_attribute(element: Element) -> None:
    for name in markup()["xml_number_attributes"]:
        stated = element.get(name, "")
        for label in (stated, f"[{stated}]"):
            marker = marker_of(f"{label} ")
            # A plain integer in "id" is a database key, not a clause number.
            if marker and marker.end >= len(label) and (name != "id" or marker.kind != "bare"):
                _put_first(element, "label", label)
                return


def _count_sections(element: Element, above: str, counts: list[int]) -> None:
    """Number nested sections. `counts` has the sections and the annexes so far at this level."""
    for child in list(element):
        if child.tag not in markup()["xml_sections"]:
            if child.tag in ("middle", "back", "part"):
                _count_sections(child, above, counts)
        elif child.get("numbered") != "false":
            is_annex = not above and (child.tag == "appendix" or element.tag == "back")
            counts[is_annex] += 1
            number = above + counter_text(counts[is_annex], "A" if is_annex else "1")
            _count_sections(child, f"{number}.", [0, 0])
            _put_first(child, "label", f"Appendix {number}" if is_annex else number)


def _put_first(element: Element, tag: str, text: str) -> None:
    element.insert(0, child := etree.Element(tag))
    child.text, child.tail, element.text = text, element.text, None
