"""HTML, without what a browser would hide."""

import re
from pathlib import Path

from lxml import etree

from rcd_io.errors import InputError
from rcd_io.text import read_text
from sqa_prompts.documents import limits
from sqa_prompts.documents.block import Content
from sqa_prompts.documents.formats.markup import roles
from sqa_prompts.documents.formats.tree import Element, Tree, refuse_deep

_HIDING = re.compile(
    r"display\s?:\s?none|visibility\s?:\s?(?:hidden|collapse)"
    r"|(?<![\w-])(?:font-size|opacity)\s?:\s?0(?:\.0+)?(?:px|pt|em|rem|%)?\s?(?:;|!|$)"
    r"|(?<![\w-])(?:left|top|text-indent)\s?:\s?-\d{4}",
    re.IGNORECASE,
)
_RAISING = re.compile(r"vertical-align\s?:\s?super", re.IGNORECASE)
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s?:\s?(lower|upper)-(alpha|latin|roman)")


def read(path: Path) -> Content:
    return read_html(_decode(path))


def read_html(text: str) -> Content:
    limits.refuse_above(text.count("<"), limits.TAGS, "tags")
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(text.encode(), parser) if text.strip() else None
    if root is None:
        raise InputError("holds no text to read")
    if any("depth" in error.message.lower() for error in parser.error_log):
        limits.refuse_above(limits.DEPTH + 1, limits.DEPTH, "levels of nesting")
    refuse_deep(root)
    hidden = _hidden_selectors(root)
    for element in root.iter("ol"):
        if style := _LIST_STYLE.search(element.get("style", "")):
            first = "i" if style[2] == "roman" else "a"
            element.set("type", first.upper() if style[1] == "upper" else first)
    # Where a page says which part is its content, the rest is the site's.
    mains = [e for e in root.xpath("//main|//*[@role='main']") if len("".join(e.itertext())) > 200]
    shown = [e for e in mains if all(_role(a, hidden) != "skip" for a in e.iterancestors())]
    tree = Tree(lambda element: _role(element, hidden), lambda element: int(element.tag[1]))
    return Content(
        tree.read(shown[0] if len(shown) == 1 else root), root.findtext("head/title") or ""
    )


def _decode(path: Path) -> str:
    raw = path.read_bytes()
    declared = re.search(rb"(?:charset|encoding)=[\"']?([\w-]{3,20})", raw[:2048])
    try:
        raw.decode()
    except UnicodeDecodeError:
        # Browsers read Latin-1 as its Windows superset.
        name = declared[1].decode().lower() if declared else "utf-8"
        try:
            return raw.decode("cp1252" if name in ("iso-8859-1", "latin1") else name)
        except (LookupError, UnicodeError):
            pass
    return read_text(path)


def _hidden_selectors(root: Element) -> set[str]:
    """The simple selectors (.a, #b, p.c) that the page's own styles hide on any screen."""
    hidden: set[str] = set()
    for style in root.iter("style"):
        if "print" in style.get("media", ""):
            continue
        css = "".join(part.partition("*/")[2] for part in f"*/{style.text or ''}".split("/*"))
        opened: list[str] = []
        for text, brace in re.findall(r"([^{}]*)([{}]|$)", re.sub(r"\s+", " ", css)):
            if brace == "{":
                opened.append(text.rpartition(";")[2])
            elif opened:
                selectors = opened.pop()
                if not opened and _HIDING.search(text.strip()):
                    hidden.update(selector.strip() for selector in selectors.split(","))
    return hidden


def _role(element: Element, hidden: set[str]) -> str:
    role = roles("html").get(element.tag, "inline")
    if not element.attrib or element.tag in ("html", "body"):
        return role
    classes, name = element.get("class", "").split(), element.get("id", "")
    own = [f"#{name}", *(f".{c}" for c in classes)]
    if hidden.intersection(own + [element.tag + selector for selector in own]):
        return "skip"
    style = " ".join(element.get("style", "").split())
    if element.get("hidden") is not None or _HIDING.search(style):
        return "skip"
    if element.tag == "a" and (element.text or "").strip() in ("¶", "#", "🔗"):
        return "skip"
    marks = {roles("html_marks").get(m.lower()) for m in (*classes, name, element.get("role", ""))}
    if "skip" in marks:
        return "skip"
    if role == "inline" and _RAISING.search(style):
        return "raised"
    return "note" if "note" in marks and role == "block" else role
