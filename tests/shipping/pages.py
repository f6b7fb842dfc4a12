"""The README and the manual, as blocks of code, commands and links."""

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile
from string import Template

from markdown_it import MarkdownIt

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHELLS = ("sh", "bash", "shell", "console")


@dataclass
class Block:
    place: str
    language: str
    text: str
    exempt: bool  # by `<!-- not run: WHY -->` on the line before
    shown: str  # the `text` block that follows it directly

    @property
    def starts_vllm(self):
        return self.language == "python" and bool(re.search(r"\bLLM\(", self.text))


@dataclass
class Command:
    line: str
    shown: str = ""

    def split(self, variables):
        """Its leading NAME=VALUE words, and the rest."""
        words = shlex.split(self.line, comments=True)
        words = [Template(word).safe_substitute(variables) for word in words]
        words = words[1:] if words[0] == "export" else words
        settings = list(takewhile(re.compile(r"[A-Z_]+=").match, words))
        return dict(word.split("=", 1) for word in settings), words[len(settings) :]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def read_blocks(page):
    tokens = _tokens(page)
    for at, token in enumerate(tokens):
        if token.type == "fence":
            before = tokens[at - 1].content if at else ""
            after = [each.content for each in tokens[at + 1 : at + 2] if each.info == "text"]
            exempt = bool(re.match(r"\s*<!-- not run: \S", before))
            place = f"{name_of(page)}:{token.map[0] + 1}"
            yield Block(place, token.info.strip(), token.content, exempt, "".join(after))


def read_commands(block):
    commands, unfinished = [], ""
    for line in block.text.replace("\\\n", " ").splitlines():
        if block.language == "console" and not unfinished and not line.startswith("$ "):
            commands[-1].shown += f"{line}\n"
            continue
        unfinished += line.removeprefix("$ ") + "\n"
        try:
            if shlex.split(unfinished, comments=True):
                commands.append(Command(unfinished.strip()))
            unfinished = ""
        except ValueError:
            pass  # the quotation goes on
    assert not unfinished, f"{block.place}: a quotation is never closed"
    return commands


def read_links(page):
    inline = [child for token in _tokens(page) for child in token.children or ()]
    return [token.attrs[key] for token in inline for key in ("href", "src") if key in token.attrs]


def read_anchors(page):
    """As GitHub makes them."""
    tokens, anchors = _tokens(page), []
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[at + 1].children)
            anchors.append(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-"))
    repeats = [anchors[:at].count(anchor) for at, anchor in enumerate(anchors)]
    return {f"{anchor}-{n}" if n else anchor for anchor, n in zip(anchors, repeats, strict=True)}


def shows(shown, printed):
    """Whether the lines shown stand together in the output, where a line `...` skips any."""
    rest = _trimmed(printed)
    for part in re.split(r"(?m)^ *(?:\.\.\.|…)$", shown):
        if part.strip():
            _, found, rest = rest.partition(_trimmed(part))
            if not found:
                return False
            rest = "\n" + rest
    return True


def _trimmed(text):
    return "\n" + "".join(f"{line.rstrip()}\n" for line in text.strip("\n").splitlines())


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))
