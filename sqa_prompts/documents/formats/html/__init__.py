"""Read a web page, alone or saved as one file (MHTML), as a browser shows it.

Lexbor parses the page, `css.py` applies its style sheets and `rendering.py` keeps what is shown.
Nothing is fetched: a style sheet or a frame is read only if it was saved with the page.
"""

import codecs
import email
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from email.message import Message
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above
from rcd_io.text import whole_text
from sqa_prompts.documents.document import BLOCKS, OPEN_TAGS, TAGS, TEXT_BYTES, Content, one_line
from sqa_prompts.documents.formats.html.css import Cascade, Loader, join
from sqa_prompts.documents.formats.html.rendering import Rendering
from sqa_prompts.documents.formats.text import parse_plain
from sqa_prompts.documents.formats.tree import Tree, markup

_CHARSET = re.compile(rb"(?:charset|encoding)=[\"']?([\w-]{3,20})", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,40}+)([^<>]*+)>")
_SHEET = re.compile(
    rb"(?:<link\b[^<>]{0,300}?\bhref\s*=|@import\s*(?:url\()?)\s*(?:\"([^\"<>]+)|'([^'<>]+)|([^\s<>)]+))",
    re.IGNORECASE,
)
_SHEETS = 200
_FRAME_DEPTH = 3
_NAMED = 3  # pictures or frames that a message names


def read_html(path: Path) -> Content:
    """Read an HTML file, with the style sheets that were saved beside it."""
    sheets = saved_sheets(path)

    def load(address: str) -> str | None:
        if address in sheets:
            return _sheet_text(sheets[address].read_bytes())
        # A browser would not find a missing file either, but it would fetch any other sheet.
        is_elsewhere = re.match(r"[\w+.-]+:|/|\.\.", address)
        return None if is_elsewhere or not re.search(r"\.css\b", address) else ""

    return _html_or_text(_decode(path.read_bytes(), path.name), load)


def html_blocks(data: bytes) -> Content:
    """Read the bytes of an HTML file."""
    return _html_or_text(_decode(data, "the page"), _nothing)


def read_mhtml(path: Path) -> Content:
    """Read a page that was saved as one file."""
    return mhtml_blocks(path.read_bytes())


def mhtml_blocks(data: bytes) -> Content:
    """Read the bytes of an MHTML file, with the style sheets and frames in it."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    # MIME allows spaces at the end of any line, but Python's decoder does not.
    lines = data.removeprefix(codecs.BOM_UTF8).lstrip().splitlines()
    message = email.message_from_bytes(b"\n".join(line.rstrip(b" \t") for line in lines))
    parts = [part for part in message.walk() if part.get_content_maintype() == "text"]
    pages = [part for part in parts if part.get_content_subtype() == "html"]
    if not pages:
        raise InputError("holds no web page; save it again as a single file, or as HTML")
    start = message.get_param("start")
    page = next((part for part in pages if start and part["Content-ID"] == start), pages[0])
    base = _location(page)
    saved = {join(base, _location(part)): part for part in reversed(parts) if _location(part)}
    saved |= {f"cid:{str(part['Content-ID']).strip('<> ')}": part for part in parts}

    def load(address: str) -> str | None:
        part = saved.get(address) or saved.get(unquote(address))
        return None if part is None else _part_text(part)

    content = parse_html(_part_text(page), load, base)
    if any("Boundary" in type(defect).__name__ for defect in message.defects):
        content.unread.append((None, "its end is missing; save or download it again"))
    return content


def saved_sheets(path: Path) -> dict[str, Path]:
    """Return a page's style sheets that are .css files in its folder or below it, by address."""
    folder = path.parent.resolve()
    found: dict[str, Path] = {}
    waiting, size = [("", path)] if path.is_file() else [], path.stat().st_size
    refuse_above(size, TEXT_BYTES, "bytes")
    while waiting:
        base, file = waiting.pop()
        for link in _SHEET.findall(file.read_bytes().replace(b"\0", b"")):
            address = join(base, b"".join(link).decode(errors="replace").replace("&amp;", "&"))
            name = unquote(address.partition("?")[0]).replace("\\", "/")
            if address in found or not re.fullmatch(r"(?i)[^\0]{1,250}\.css", name):
                continue
            if (sheet := (folder / name).resolve()).is_relative_to(folder) and sheet.is_file():
                found[address] = sheet
                waiting.append((address, sheet))
                size += sheet.stat().st_size
                refuse_above(size, TEXT_BYTES, "bytes, with its style sheets")
                refuse_above(len(found), _SHEETS, "style sheets")
    return found


def _nothing(address: str) -> None:
    return None


def _html_or_text(text: str, load: Loader) -> Content:
    """A file without tags is misnamed text, whose paragraphs must not be merged."""
    return parse_html(text, load) if re.search("<[A-Za-z!]", text) else parse_plain(text)


def parse_html(text: str, load: Loader = _nothing, address: str = "") -> Content:
    """Return what a browser shows of an HTML text. `load` has what was saved with it."""
    renderings: list[tuple[Rendering, Cascade]] = []
    seen, titles = {address}, []

    def render(text: str, address: str, depth: int) -> Element:
        page = LexborHTMLParser(_checked(text))
        titles.append(title.text() if (title := page.css_first("head > title")) else "")
        if base := page.css_first("base[href]"):
            address = join(address, base.attrs.get("href") or "")

        def read_frame(link: str, own_text: str) -> Element | None:
            source = join(address, link)
            inside = own_text or (load(source) if source not in seen else None)
            seen.add(source)
            return render(inside, source, depth + 1) if inside and depth < _FRAME_DEPTH else None

        cascade = Cascade(page, address, load)
        renderings.append((rendering := Rendering(page, cascade, read_frame), cascade))
        return rendering.root

    root = render(text, address, 0)
    blocks = Tree(lambda element: element.tag, lambda element: int(element.get("level"))).read(root)
    reasons = list(_left_unread(renderings))
    if reasons and not blocks:
        raise InputError(f"holds no text to read, only {reasons[0]}")
    return Content(blocks, titles[0], [(None, reason) for reason in reasons])


def _left_unread(renderings: list[tuple[Rendering, Cascade]]) -> Iterator[str]:
    if frames := [name for each, _ in renderings for name in each.frames]:
        yield f"{_listed(frames, 'frame')} that the file does not hold"
    if pictures := [name for each, _ in renderings for name in each.pictures]:
        yield f"{_listed(pictures, 'picture')} that may hold text"
    sheets = [name for each, cascade in renderings if each.unstyled for name in cascade.missing]
    if sheets := [name for name in sheets if "font" not in name.lower()]:
        yield f"{_listed(sheets, 'style sheet')} that may strike out or hide text"
    if any(each.blended for each, _ in renderings):
        yield "text in the colour of its background"


def _listed(names: list[str], noun: str) -> str:
    """Return "2 frames (a.html, b.html)". An address is cut to its file's name."""
    short = (n if " " in n else n.partition("?")[0].rstrip("/").rpartition("/")[2] for n in names)
    shown = list(dict.fromkeys(one_line(name)[:40] for name in short if name))
    listed = ", ".join([*shown[:_NAMED], *["…"] * (len(shown) > _NAMED)])
    counted = f"{len(names)} {noun}s" if names[1:] else f"a {noun}"
    return f"{counted} ({listed})" if listed else counted


def _checked(text: str) -> str:
    """Enforce the limits, and close the tags that XHTML closes with a slash, as in <script/>.

    The parser's time grows with the square of the number of open tags. It also opens each distinct
    tag of formatting again in every later paragraph.
    """
    refuse_above(text.count("<"), TAGS, "tags")
    unclosed, formatting = set(markup()["html_unclosed"]), markup()["html_formatting"]
    opened: dict[str, list[str]] = defaultdict(list)
    count = paragraphs = divisions = 0

    def check(tag: re.Match[str]) -> str:
        nonlocal count, paragraphs, divisions
        if (name := tag[2].lower()) in unclosed:
            paragraphs += name in ("p", "li", "dd", "dt", "tr") and not tag[1]
            refuse_above(paragraphs, BLOCKS, "paragraphs")
        elif tag[3].endswith("/"):
            return f"{tag[0]}</{name}>" if name not in ("svg", "path") else tag[0]
        elif not tag[1]:
            opened[name].append(tag[3])
            divisions += name not in formatting
            refuse_above(count := count + 1, OPEN_TAGS, "tags left open (levels of nesting)")
        elif opened[name]:
            opened[name].pop()
            count -= 1
        return tag[0]

    text = _TAG.sub(check, text)
    kinds = sum(len(set(opened[name])) for name in formatting)
    refuse_above(
        kinds * (paragraphs + divisions) // 2, TAGS, "tags, once those left open are repeated"
    )
    return text


# Bytes to text.


def _decode(data: bytes, name: str, stated: str | None = None) -> str:
    """Decode a page. `stated` is the encoding in its MIME header, which outranks the page's own."""
    declared = _CHARSET.search(data[:4096])
    try:
        encoding = codecs.lookup(stated or (declared[1].decode() if declared else "utf-8")).name
        known = encoding if "<p>".encode(encoding) == b"<p>" else None
    except (LookupError, UnicodeError):
        known = None
    # Browsers read Latin-1 and ASCII as Windows-1252.
    return whole_text(
        io.BytesIO(data), name, "cp1252" if known in ("iso8859-1", "ascii") else known
    )


def _sheet_text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _part_text(part: Message) -> str:
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    if part.get_content_subtype() == "css":
        return _sheet_text(data)
    return _decode(data, "the page", part.get_content_charset())


def _location(part: Message) -> str:
    return "".join(str(part.get("Content-Location", "")).splitlines()).strip()
