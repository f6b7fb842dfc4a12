"""Markdown, by way of the HTML that it stands for."""

import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rcd_io.text import read_text
from sqa_prompts.documents import limits
from sqa_prompts.documents.block import Content
from sqa_prompts.documents.formats.html import read_html
from sqa_prompts.documents.formats.markup import markup, roles
from sqa_prompts.documents.formats.text import refuse_large
from sqa_prompts.documents.words import any_of

_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)((?:.*\n){1,80}?)(?:---|\.\.\.)\n")
_NESTING = 60
_TAG = re.compile(r"(?<!\]\()(?<!\\)<(?=(/?)([A-Za-z][A-Za-z\d-]{0,40})(?=[\s/>])([^<>]{0,300}))")
_PICTURE = re.compile(r"data:[\w/+.-]{1,80};base64,[\w+/=]{200,}")  # as word processors export them
_TIMES = re.compile(r"(?<=\d)\*(?=\d)")
# Noncharacters that stand for a literal < and * while the text is parsed, also in code.
_LESS, _STAR = "\ufdd0", "\ufdd1"


def read(path: Path) -> Content:
    text, title = read_text(path).replace("\xa0", " "), ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        found = re.search(rf"(?im)^{any_of('title_keys')}: *(.*)", front[1])
        title = found[1].strip("\"' ") if found else ""
    text = re.sub(r"\[\^[\w-]{1,80}\]:?", "", text)  # the marks of footnotes
    refuse_large(text := _PICTURE.sub("picture", text))
    limits.refuse_above(sum(map(text.count, "\n*_`[<|")), limits.TAGS, "marks and lines")
    # In a rulebook, indented text is a sub-clause far more often than it is code.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": _NESTING + 2})
    parser.enable(["table", "strikethrough"]).disable("code")
    tokens = _parse(parser, _TIMES.sub(_STAR, _shield_placeholders(text)))
    limits.refuse_above(max((t.level for t in tokens), default=0), _NESTING, "levels of nesting")
    _keep_numbers(tokens)
    html = parser.renderer.render(tokens, parser.options, {})
    content = read_html("<body>" + html.replace(_LESS, "&lt;").replace(_STAR, "*"))
    content.title = title
    return content


def _parse(parser: MarkdownIt, text: str) -> list[Token]:
    """A fence that nothing closes is a slip, and would turn the rest of the rules into code."""
    tokens = parser.parse(text)
    if tokens and (last := tokens[-1]).type == "fence" and last.map:
        start, end = last.map
        if len(last.content.removesuffix("\n").split("\n")) >= end - start - 1:
            lines = text.split("\n")
            lines[start] = last.info if " " in last.info.strip() else ""
            return parser.parse("\n".join(lines))
    return tokens


def _shield_placeholders(text: str) -> str:
    """ "Send it to <safety officer>" holds no tag, nor does "<address>" unless it is closed."""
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
    """An item is cited by the number that was typed, unless all were typed as the same."""
    last: dict[int, str] = {}
    for token in tokens:
        if token.type == "ordered_list_open":
            token.attrSet("type", f"1{token.markup}")
            last.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            if token.info != last.get(token.level):
                token.attrSet("value", token.info)
            last[token.level] = token.info
