"""Turn a parsed web page into what a browser shows, as a tree that `tree.Tree` can read.

Each tag of the new tree is a role. Only lists, tables, headings and notes have elements inside
them, so the new tree is shallow even if the page leaves thousands of tags open.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element, SubElement

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rcd_io.limits import refuse_above
from rcd_io.runs import UNDERLINED, in_font, is_symbol_font
from sqa_prompts.documents.cues import marker_of
from sqa_prompts.documents.document import DEPTH
from sqa_prompts.documents.formats.html.appearance import Look, draws_strike, is_concealed
from sqa_prompts.documents.formats.html.counters import Counters
from sqa_prompts.documents.formats.html.css import Cascade, Style
from sqa_prompts.documents.formats.html.elements import (
    Attributes,
    field_value,
    has_rule,
    integer,
    is_anchor,
    is_apart,
    main_path,
    panel_ids,
    role_of,
    sizes_of,
    usual_style,
)
from sqa_prompts.documents.formats.tree import markup, roles

# Returns the tree of a frame that was saved with the page, from its address or its own text.
FrameReader = Callable[[str, str], Element | None]

_NESTED = ("heading", "term", "note", "code", "list", "item", "table", "row", "cell")
_PICTURE_WIDTH, _PICTURE_HEIGHT = 200, 30  # pixels; a smaller picture is an icon or a logo
_SHOWN_WHEN_WIDE = re.compile(r"d-(?:sm|md|lg|xl)-(?!none)")  # Bootstrap's classes


@dataclass
class _Open:
    """An element whose children are being read."""

    node: LexborNode
    attributes: Attributes
    children: Iterator[LexborNode]
    look: Look
    out: Element  # where its text goes
    depth: int = 0  # of `out`
    role: str = "block"
    style: Style = field(default_factory=dict)
    step: int = 1  # of the numbers in the list that it is in
    in_note: bool = False
    in_section: bool = False


class Rendering:
    """One page as it is shown, and the parts of it that could not be read."""

    def __init__(self, page: LexborHTMLParser, cascade: Cascade, read_frame: FrameReader) -> None:
        self.root = Element("block")
        self.pictures: list[str] = []  # the address or description of each
        self.frames: list[str] = []
        self.blended = False  # some words were left out for having their background's colour
        self.unstyled = False  # some text has a class that no available style sheet names
        self._cascade, self._read_frame = cascade, read_frame
        self._counters = Counters()
        self._line = ""  # the end of the current paragraph so far
        self._waiting: list[str] = []  # small pictures, which matter if a sentence is around them
        self._main = main_path(page)
        self._panels = panel_ids(page)
        assert page.root is not None
        stack = [_Open(page.root, {}, iter([page.root]), Look(), self.root)]
        while stack:
            top = stack[-1]
            if (node := next(top.children, None)) is None:
                self._close(stack.pop(), len(stack))
            elif node.is_text_node:
                self._text(node.text_content or "", top)
            elif node.is_element_node and (opened := self._open(node, top, len(stack))):
                stack.append(opened)

    def _open(self, node: LexborNode, parent: _Open, depth: int) -> _Open | None:
        """Start an element. Return None if its children are not to be read."""
        tag = node.tag or ""
        attributes = {name: value or "" for name, value in node.attributes.items()}
        names = f"{attributes.get('class', '')} {attributes.get('id', '')}".lower().split()
        marks = set(map(roles("html_marks").get, [*names, attributes.get("role", "")]))
        marks = set() if tag in ("html", "body") else marks
        is_beside_main = depth > 1 and self._main.get(parent.node.mem_id) not in (None, node.mem_id)
        is_site = "site" in marks or (tag == "footer" and not parent.in_section)
        if (is_site or is_beside_main) and not has_rule(node):
            return None
        style = usual_style(tag, attributes)
        if "hidden" in marks and not any(map(_SHOWN_WHEN_WIDE.match, names)):
            style["display"] = "none"
        if "struck" in marks:
            style["text-decoration-line"] = "line-through"
        style |= self._cascade.style_of(node, attributes.get("style", ""))
        style = parent.look.resolve(style)
        role = role_of(tag, attributes, style, parent.out.tag)
        if role == "skip" or "skip" in marks or is_anchor(node):
            return None
        # A closed tab or fold is read, since a click opens it. A script reveals a hidden body.
        opens = "folded" in marks or attributes.get("id") in self._panels or depth < 3
        if opens or attributes.get("hidden") == "until-found":
            style.pop("visibility", None)
        elif style.get("display") == "none" or is_concealed(style):
            return None
        if "note" in marks and role == "block":
            role = "note"
        if role == "note" and parent.in_note:
            role = "block"
        look = parent.look.inside(style, role == "inline")
        drawn = (self._cascade.style_of(node, pseudo=each) for each in ("before", "after"))
        has_line = role == "inline" and "position" in style and any(map(draws_strike, drawn))
        look = replace(look, struck=True) if tag == "del" or has_line else look
        children = node.iter(include_text=True)
        opened = _Open(node, attributes, children, look, parent.out, parent.depth, role, style)
        opened.step = -1 if "reversed" in attributes else 1 if role == "list" else parent.step
        opened.in_note = parent.in_note or role == "note"
        opened.in_section = parent.in_section or tag in markup()["html_sections"]
        if tag in ("span", "p", "li", "font", "td", "tr") and not self.unstyled:
            self.unstyled = not self._cascade.styled.issuperset(attributes.get("class", "").split())
        if role in ("picture", "frame", "field", "break") or style.get("mso-list") == "ignore":
            if look.is_live:
                self._replaced(opened)
            return None
        self._start(opened, parent, depth)
        return opened

    def _start(self, opened: _Open, parent: _Open, depth: int) -> None:
        """Write the start of an element: a new paragraph or a space, its number, its ::before."""
        role, attributes = opened.role, opened.attributes
        if role != "inline":
            self._end_paragraph(parent.out)
        elif is_apart(opened.style) or is_apart(parent.style, ("flex", "grid")):
            self._text(" ", parent)
        if role in _NESTED:
            opened.out, opened.depth = SubElement(parent.out, role), parent.depth + 1
            refuse_above(opened.depth, DEPTH, "levels of nesting")
            opened.out.attrib = {
                n: attributes[n] for n in ("colspan", "rowspan") if n in attributes
            }
        if role == "heading":
            level = attributes.get("aria-level") or (opened.node.tag or "")[1:]
            opened.out.set("level", level if level in tuple("123456") else "2")
        elif level_in_word := re.search(r"level(\d)", opened.style.get("mso-list", "")):
            SubElement(opened.out, "indent", level=level_in_word[1])
        self._count(opened, depth)
        if role == "item":
            marker = self._cascade.style_of(opened.node, pseudo="marker").get("content", "normal")
            number = self._counters.text(f"counter(list-item, {opened.look.list_style})", {})
            label = number + parent.attributes.get("data-mark", ".") if number else ""
            label = label if marker == "normal" else self._counters.text(marker, attributes)
            label = "" if opened.look.list_style[:1] in "\"'" else label.strip()
            opened.out.set("label", label if marker_of(f"{label} ") else "-")
        self._generated(opened, "before", depth)
        self._formula(opened, parent)

    def _count(self, opened: _Open, depth: int) -> None:
        """Update the counters. Lists use the counter "list-item"."""
        node, style = opened.node, opened.style
        if opened.role == "list":
            items = sum(child.tag == "li" for child in node.iter()) if opened.step < 0 else 1
            start = integer(opened.attributes.get("start"), items)
            self._counters.update({"counter-reset": f"list-item {start - opened.step}"}, depth + 1)
        elif opened.role == "item" and "list-item" not in style.get("counter-increment", ""):
            self._counters.update({"counter-increment": f"list-item {opened.step}"}, depth)
            if (value := integer(opened.attributes.get("value"), 10**9)) < 10**9:
                self._counters.update({"counter-set": f"list-item {value}"}, depth)
        if style:
            self._counters.update(style, depth)

    def _close(self, opened: _Open, depth: int) -> None:
        self._generated(opened, "after", depth)
        self._counters.leave(depth)
        if opened.node.tag in ("msqrt", "mroot") or "bracketed" in opened.attributes:
            self._text(")", opened)
        if opened.role != "inline":
            self._end_paragraph(opened.out)
        elif is_apart(opened.style):
            self._text(" ", opened)

    def _generated(self, opened: _Open, pseudo: str, depth: int) -> None:
        """Write the text of a ::before or an ::after."""
        style = opened.look.resolve(self._cascade.style_of(opened.node, pseudo=pseudo))
        if "content" not in style or style.get("display") == "none" or is_concealed(style):
            return
        self._counters.update(style, depth + 1)
        text = self._counters.text(style["content"], opened.attributes)
        if not any(map(str.isalnum, text)) and not re.search("[<>≤≥±%°€$£]", text):
            return  # a bullet or an ornament
        look = opened.look.inside(style, True)
        if pseudo == "before" and opened.role != "inline" and marker_of(f"{text.strip()} "):
            if look.is_live:
                SubElement(opened.out, "number", label=text.strip())
        else:
            space = " " * (opened.role != "inline")
            self._text(f"{space}{text}{space}", replace(opened, look=look))

    def _formula(self, opened: _Open, parent: _Open) -> None:
        """Write a part of a MathML formula on one line: L/360, 10⁵, √(2)."""
        outer, node = parent.node.tag, opened.node
        if outer in ("mfrac", "msup", "msub", "msubsup"):
            place = [child.mem_id for child in parent.node.iter()].index(node.mem_id)
            if outer == "mfrac":
                self._text("/" * bool(place), parent)
                if node.tag == "mrow" and len(list(node.iter())) > 1:
                    opened.attributes["bracketed"] = ""
                    self._text("(", parent)
            elif place:
                is_raised = outer == "msup" or place == 2
                opened.look = replace(opened.look, shift="raised" if is_raised else "lowered")
        if node.tag in ("msqrt", "mroot"):
            self._text("√(", opened)

    def _replaced(self, opened: _Open) -> None:
        """Write an element that a browser draws itself."""
        node, attributes = opened.node, opened.attributes
        if opened.role == "break":
            SubElement(opened.out, "break")
        elif opened.role == "field":
            self._text(f" {field_value(node, attributes)} ", opened)
        elif opened.role == "picture":
            self._picture(opened)
        elif opened.role == "frame":
            address = attributes.get("src") or attributes.get("data", "")
            sizes = sizes_of(opened.style, attributes)
            if any(size is not None and size < 10 for size in sizes):
                return  # it counts visitors
            if (inside := self._read_frame(address, attributes.get("srcdoc", ""))) is not None:
                opened.out.append(inside)
            elif address and not address.startswith(("about:", "javascript:")):
                self.frames.append(address)
        else:  # Word writes out a list's number or bullet, and marks it
            label = "".join(node.text().split())
            is_number = len(label) > 1 or label.isdigit()
            SubElement(opened.out, "number", label=label if is_number else "-")

    def _picture(self, opened: _Open) -> None:
        """Read a picture's alternative text if it stands for words, or else note the picture."""
        attributes = opened.attributes
        alternative = " ".join(attributes.get("alt", "").split())
        if box := re.match(r"(?:Text Box|Textfeld|Tekstboks): (.*)", alternative):  # Word's
            self._end_paragraph(opened.out)
            self._text(box[1], opened)
            self._end_paragraph(opened.out)
            return
        source = attributes.get("src", "")
        name = alternative or ("" if source.startswith("data:") else source)
        clues = re.findall("[a-z]+", f"{name} {source[:200]} {attributes.get('class', '')}".lower())
        width, height = sizes_of(opened.style, attributes)
        if opened.node.tag == "svg":
            if len(opened.node.text(separator=" ").split()) > 5 and opened.node.css_first("text"):
                self.pictures.append("")
        elif alternative and not re.search(r"[^\W\d]{3}", alternative):  # "≤" or "50 µg"
            self._text(alternative, opened)
        elif (
            not set(clues).isdisjoint(markup()["html_ornaments"])
            or min(width or 9, height or 9) < 5
        ):
            return
        elif (width or 999) >= _PICTURE_WIDTH and (height or 999) >= _PICTURE_HEIGHT:
            self.pictures.append(name)
        elif re.search(r"\w\s*\Z", self._line) and len(self._line.split()) > 2:
            self._waiting.append(name)

    def _text(self, text: str, opened: _Open) -> None:
        look = opened.look
        if not (text and look.is_live):
            opened.out.set("struck", "yes")
            return
        if look.blends_in and not self._cascade.missing and text.strip():
            self.blended = self.blended or any(map(str.isalnum, text))
            text = " "
        if is_symbol_font(look.font):
            text = in_font(text.replace("\n", " "), look.font)
        is_sign = (sign := text.strip()) in UNDERLINED and opened.node.tag != "a"
        if is_sign and "underline" in opened.style.get("text-decoration-line", ""):
            text = text.replace(sign, UNDERLINED[sign])
        if self._waiting and re.match(r"\s*[\w.,;]", text):
            self.pictures += self._waiting
            text, self._waiting = f" […] {text}", []
        self._line = (self._line + text)[-100:]
        out = SubElement(opened.out, "bold") if look.bold else opened.out
        for at, line in enumerate(text.split("\n") if look.keeps_lines else [text]):
            if at:
                SubElement(out, "break")
            SubElement(out, look.shift).text = line

    def _end_paragraph(self, out: Element) -> None:
        self._line, self._waiting = "", []
        if len(out) and out[-1].tag not in ("block", "indent"):
            SubElement(out, "block")
