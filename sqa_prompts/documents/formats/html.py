"""Read HTML without the parts that a browser hides, and read Markdown by converting it to HTML."""

import codecs
import re
from pathlib import Path

from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.token import Token

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above
from rcd_io.text import read_text
from sqa_prompts.documents.cues import any_of
from sqa_prompts.documents.document import DEPTH, TAGS, Content
from sqa_prompts.documents.formats.text import parse_plain, refuse_large
from sqa_prompts.documents.formats.tree import Element, Tree, markup, refuse_deep, roles

_CHARSET = re.compile(rb"(?:charset|encoding)=[\"']?([\w-]{3,20})")

# CSS.
_HIDING = re.compile(
    r"display\s?:\s?none|visibility\s?:\s?(?:hidden|collapse)"
    r"|(?<![\w-])(?:font-size|opacity)\s?:\s?0(?:\.0+)?(?:px|pt|em|rem|%)?\s?(?:;|!|$)"
    r"|(?<![\w-])(?:left|top|text-indent)\s?:\s?-\d{4}",
    re.IGNORECASE,
)
_RAISING = re.compile(r"vertical-align\s?:\s?super", re.IGNORECASE)
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s?:\s?(lower|upper)-(alpha|latin|roman)")

# Markdown.
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)((?:.*\n){1,80}?)(?:---|\.\.\.)\n")
_NESTING = 60
_TAG = re.compile(r"(?<!\]\()(?<!\\)<(?=(/?)([A-Za-z][A-Za-z\d-]{0,40})(?=[\s/>])([^<>]{0,300}))")
_PICTURE = re.compile(r"data:[\w/+.-]{1,80};base64,[\w+/=]{200,}")  # as word processors export them
_TIMES = re.compile(r"(?<=\d)\*(?=\d)")
# Unicode noncharacters that replace a literal < and * during parsing. Escapes would show in code.
_LESS, _STAR = "\ufdd0", "\ufdd1"


def read_html(path: Path) -> Content:
    """Read an HTML file. One without tags is misnamed text, whose paragraphs must not be merged."""
    text = read_text(path, _declared_encoding(path))
    return parse_html(text) if re.search("<[A-Za-z!]", text) else parse_plain(text)


def _declared_encoding(path: Path) -> str | None:
    """Return the encoding that the page declares, if it is a known superset of ASCII."""
    with path.open("rb") as file:
        declared = _CHARSET.search(file.read(2048))
    try:
        name = codecs.lookup(declared[1].decode() if declared else "utf-8").name
        if "<p>".encode(name) != b"<p>":
            return None
    except (LookupError, UnicodeError):
        return None
    return "cp1252" if name == "iso8859-1" else name  # as browsers read Latin-1


def parse_html(text: str) -> Content:
    """Return the visible content of an HTML text."""
    refuse_above(text.count("<"), TAGS, "tags")
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(text.encode(), parser) if text.strip() else None
    if root is None:
        raise InputError("holds no text to read")
    if any("depth" in error.message.lower() for error in parser.error_log):
        refuse_above(DEPTH + 1, DEPTH, "levels of nesting")
    refuse_deep(root)
    hidden = _hidden_selectors(root)
    for element in root.iter("ol"):
        if style := _LIST_STYLE.search(element.get("style", "")):
            first = "i" if style[2] == "roman" else "a"
            element.set("type", first.upper() if style[1] == "upper" else first)
    # If the page marks its main content, the rest is the site's navigation.
    mains = [e for e in root.xpath("//main|//*[@role='main']") if len("".join(e.itertext())) > 200]
    shown = [e for e in mains if all(_role(a, hidden) != "skip" for a in e.iterancestors())]
    tree = Tree(lambda element: _role(element, hidden), lambda element: int(element.tag[1]))
    return Content(
        tree.read(shown[0] if len(shown) == 1 else root), root.findtext("head/title") or ""
    )


def _hidden_selectors(root: Element) -> set[str]:
    """Return the selectors (.a, #b, p.c) that the page's style sheets hide on every screen."""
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


def read_markdown(path: Path) -> Content:
    """Read a Markdown file: CommonMark with tables, strikethrough and front matter."""
    text, title = read_text(path).replace("\xa0", " "), ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        found = re.search(rf"(?im)^{any_of('title_keys')}: *(.*)", front[1])
        title = found[1].strip("\"' ") if found else ""
    text = re.sub(r"\[\^[\w-]{1,80}\]:?", "", text)  # footnote marks
    refuse_large(text := _PICTURE.sub("picture", text))
    refuse_above(sum(map(text.count, "\n*_`[<|")), TAGS, "marks and lines")
    # In a rulebook, indented text is a sub-clause far more often than it is code.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": _NESTING + 2})
    parser.enable(["table", "strikethrough"]).disable("code")
    tokens = _parse_markdown(parser, _TIMES.sub(_STAR, _escape_placeholders(text)))
    refuse_above(max((t.level for t in tokens), default=0), _NESTING, "levels of nesting")
    _keep_numbers(tokens)
    html = parser.renderer.render(tokens, parser.options, {})
    content = parse_html("<body>" + html.replace(_LESS, "&lt;").replace(_STAR, "*"))
    content.title = title
    return content


def _parse_markdown(parser: MarkdownIt, text: str) -> list[Token]:
    """Parse Markdown, ignoring an unclosed fence, which would turn all later rules into code."""
    tokens = parser.parse(text)
    if tokens and (last := tokens[-1]).type == "fence" and last.map:
        start, end = last.map
        if len(last.content.removesuffix("\n").split("\n")) >= end - start - 1:
            lines = text.split("\n")
            lines[start] = last.info if " " in last.info.strip() else ""
            return parser.parse("\n".join(lines))
    return tokens


def _escape_placeholders(text: str) -> str:
    """Escape each "<" that starts no real tag: "<safety officer>", or an unclosed "<address>"."""
    last_end = {tag[2].lower(): tag.start() for tag in _TAG.finditer(text) if tag[1]}

    def is_html(tag: re.Match[str]) -> bool:
        name, rest = tag[2].lower(), tag[3].lstrip()
        role = roles("html").get(name)
        has_values = "=" in rest
        if not role or not (has_values or {*rest.strip("/ ").split()} <= {*markup()["html_flags"]}):
            return False
        closed = last_end.get(name, -1) >= tag.start() or name in markup()["html_unclosed"]
        return closed or ((has_values or rest.endswith("/")) and role not in ("skip", "code"))

    return _TAG.sub(lambda tag: "<" if is_html(tag) else _LESS, text)


def _keep_numbers(tokens: list[Token]) -> None:
    """Keep the numbers that were typed in ordered lists, unless an item repeats the one before."""
    last: dict[int, str] = {}
    for token in tokens:
        if token.type == "ordered_list_open":
            token.attrSet("type", f"1{token.markup}")
            last.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            if token.info != last.get(token.level):
                token.attrSet("value", token.info)
            last[token.level] = token.info
