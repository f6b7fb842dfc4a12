"""Read Markdown by converting it to HTML."""

import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rcd_io.limits import refuse_above
from rcd_io.text import read_text
from sqa_prompts.documents.cues import any_of
from sqa_prompts.documents.document import TAGS, Content
from sqa_prompts.documents.formats.html import parse_html
from sqa_prompts.documents.formats.text import refuse_large
from sqa_prompts.documents.formats.text_tables import find_tables
from sqa_prompts.documents.formats.tree import markup, roles

_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)((?:.*\n){1,80}?)(?:---|\.\.\.)\n")
_NESTING = 60
_TAG = re.compile(r"(?<!\]\()(?<!\\)<(?=(/?)([A-Za-z][A-Za-z\d-]{0,40})(?=[\s/>])([^<>]{0,300}))")
_PICTURE = re.compile(r"data:[\w/+.-]{1,80};base64,[\w+/=]{200,}")  # as word processors export them
# Editors' marks: {--deleted--}, {++added++}, {~~old~>new~~} and {>>comment<<}.
_CRITIC_MARKUP = re.compile(
    r"\{(?:--[^{}]+--|>>[^{}]+<<|\+\+(?P<added>[^{}]+)\+\+|~~[^{}~]*~>(?P<new>[^{}]*)~~)\}"
)
_TIMES = re.compile(r"(?<=\d)\*(?=\d)")
# A blank to fill in, which is not emphasis or a line between paragraphs.
_BLANK = re.compile(
    r"(?<![^\W_])(?<![\\_\n])_{2,}+(?![^\W_])(?=[/:-]_)|(?<=_[/:-])_{2,}|(?<![\\_\n])_{4,}"
    r"|(?<=[a-z]\n)_{3,}(?= *\n *[a-z])"
)
_FORMULA = re.compile(
    r"(?<![\\$])\$(?=[^\s$])[^$\n]{0,200}?\\[^$\n]{0,200}(?<=[^\s\\])\$"
)  # in TeX
_FENCE = re.compile(r" *(?:```|~~~)")
# Unicode noncharacters that replace a literal <, *, _ and \ in parsing. Escapes show in code.
_LESS, _STAR, _LINE, _BACK = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_PROTECTED = str.maketrans({"*": _STAR, "_": _LINE, "\\": _BACK})
_RESTORED = str.maketrans({_LESS: "&lt;", _STAR: "*", _LINE: "_", _BACK: "\\"})


def read_markdown(path: Path) -> Content:
    """Read a Markdown file: CommonMark with tables, strikethrough and front matter."""
    text, title = read_text(path).replace("\xa0", " "), ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        found = re.search(rf"(?im)^{any_of('title_keys')}: *(.*)", front[1])
        title = found[1].strip("\"' ") if found else ""
    text = re.sub(r"\[\^[\w-]{1,80}\]:?", "", text)  # footnote marks
    text = _CRITIC_MARKUP.sub(lambda edit: edit["added"] or edit["new"] or "", text)
    refuse_large(text := _PICTURE.sub("picture", text))
    refuse_above(sum(map(text.count, "\n*_`[<|")), TAGS, "marks and lines")
    # In a rulebook, indented text is a sub-clause far more often than it is code.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": _NESTING + 2})
    parser.enable(["table", "strikethrough"]).disable("code")
    text = _BLANK.sub(lambda blank: _LINE * len(blank[0]), _with_pipe_tables(text))
    text = _FORMULA.sub(lambda formula: formula[0].translate(_PROTECTED), text)
    tokens = _parse_markdown(parser, _TIMES.sub(_STAR, _escape_placeholders(text)))
    refuse_above(max((t.level for t in tokens), default=0), _NESTING, "levels of nesting")
    _keep_numbers(tokens)
    html = parser.renderer.render(tokens, parser.options, {})
    content = parse_html("<body>" + html.translate(_RESTORED))
    content.title = title
    return content


def _with_pipe_tables(text: str) -> str:
    """Rewrite the tables that are drawn or aligned in other ways, as Pandoc allows."""
    lines, outside, fenced = text.split("\n"), [], False
    for line in lines:
        fenced ^= bool(_FENCE.match(line))
        outside.append("" if fenced else line)
    for table in reversed(list(find_tables(outside))):
        own = lines[table.start : table.end]
        is_pipe_table = len(own) > 1 and re.fullmatch(r"[-|: >]*\|[-|: ]*", own[1].strip())
        if is_pipe_table or any(line.lstrip().startswith(("<", "#", ">")) for line in own):
            continue
        cells = ([cell.replace("|", "\\|").replace("\n", "<br>") for cell in r] for r in table.rows)
        head, *body = (f"|{'|'.join(row)}|" for row in cells)
        lines[table.start : table.end] = ["", head, "|-" * len(table.rows[0]) + "|", *body, ""]
    return "\n".join(lines)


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
            token.attrSet("data-mark", token.markup)
            last.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            if token.info != last.get(token.level):
                token.attrSet("value", token.info)
            last[token.level] = token.info
