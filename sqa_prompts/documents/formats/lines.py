"""Paragraphs from lines, for the formats that hold only a page's look: PDF and plain text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from sqa_prompts.documents.block import GUESSED, PAGE_TURN, Block
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.wrapping import opens_item


@dataclass
class Line:
    text: str
    page: int | None
    indent: float  # in characters, from the column's edge
    room: float  # characters that would have fitted after it
    spaced: bool = False  # set off from the line above
    first: bool = False  # of its page or column, where space tells nothing
    level: int = 0  # of a line that is bold or large
    footnote: bool = False


def paragraphs(lines: Iterable[Line]) -> Iterator[Block]:
    held: list[Line] = []
    footnotes: list[list[Line]] = []  # they wait for the end of a paragraph that the page cuts
    for line in lines:
        line.text = re.sub(r"^o(?:\s{2,}|\s(?=[A-Z]))", "- ", line.text)  # a letter as a bullet
        if line.footnote:
            if not footnotes or (not line.text[0].isalpha() and footnotes[-1][-1].room > 3):
                footnotes.append([])
            footnotes[-1].append(line)
            continue
        if held and _parts(held, line):
            yield from map(_block, [held, *footnotes])
            held, footnotes = [], []
        held.append(line)
    yield from map(_block, filter(None, [held, *footnotes]))


def _parts(held: list[Line], line: Line) -> bool:
    last = held[-1]
    marker = marker_of(held[0].text)
    if line.page != last.page and line.page != (last.page or 0) + 1:
        return True
    closed = last.text.rstrip("\"”')").endswith((".", ":", "!", "?"))
    goes_on = line.text[0].islower() and not closed and not marker_of(line.text)
    # "… from the" is never the end of a paragraph.
    goes_on = goes_on or bool(
        re.search(r"\s[a-zæøåäöü]{2,3}$", last.text) and not marker_of(line.text)
    )
    if line.level != last.level:
        return not goes_on or (line.spaced and not line.first) or last.room > 20
    if line.spaced and not line.first:
        return True
    if opens_item(line.text, last.text, marker, last.room > 16) or (
        line.level and marker_of(line.text)
    ):
        return True
    if line.level:
        return line.first
    short = last.room > len(line.text.split()[0]) + 2
    if line.first:
        number = marker_of(line.text)
        rest = number.title(line.text) if number else ""
        opens = number is not None and (rest[:1].isupper() or (not rest and line.room > 16))
        return closed or opens or ((short or last.text.endswith("|")) and not goes_on)
    if short and closed:
        return (
            last.text.endswith(":")
            or last.room > 16
            or line.indent != last.indent
            or len(held) == 1
        )
    if closed and len(held) > 1 and abs(line.indent - last.indent) > 1:
        return True
    return short and last.room > 16 and not goes_on and not last.text.endswith((",", "-"))


def _block(lines: list[Line]) -> Block:
    text = [lines[0].text]
    for before, line in pairwise(lines):
        text += ["\n" if line.page == before.page else PAGE_TURN, line.text]
    indent = lines[0].indent if marker_of(text[0]) else min(line.indent for line in lines)
    level = min(line.level for line in lines)
    if level >= GUESSED and not marker_of(text[0]):
        level += 1  # in the same type as a numbered heading, it stands under it
    return Block(
        "".join(text),
        page=lines[0].page,
        indent=indent,
        level=level,
        prominent=level > 0,
        informative=lines[0].footnote,
        footnote=lines[0].footnote,
    )
