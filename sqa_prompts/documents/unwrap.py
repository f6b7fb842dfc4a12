"""Normalise the text of blocks, so that each is one paragraph with at most one marker.

Wrapped lines and hyphenated words are joined. List items that share a block are split, and a number
that is alone in its block is joined to its text. So are the parts of a sentence that was typed
as several paragraphs.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from sqa_prompts.documents.cues import (
    ends_mid_phrase,
    marker_of,
    opens_item,
    pattern,
    starts_with_quantity,
)
from sqa_prompts.documents.document import PAGE_TURN, Block

# Terminal colour codes, control characters and zero-width characters.
_INVISIBLE = re.compile(
    "\x1b\\[[\\d;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_STRUCK = re.compile("(?:.[\u0335\u0336])+")  # Unicode's own strike-through
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_BROKEN_WORD = re.compile(r"(?<!\w)(\w+)([-\u2010\u2013\xad])([\n\f])(\w+)")
# A short title, then the first item of a deeper level: "(a) Scope—(1) General. (i) This ...".
_RUN_IN = re.compile(
    r"\s?(?:[^.:;()]{1,120}(?:\([^()]{1,60}\))?(?:\.\s|\.?\s?[—–]\s?))?(?=\([1aiA]\)[\s(])"
)


def unwrap(blocks: list[Block]) -> list[Block]:
    """Return the normalised blocks."""
    for block in blocks:
        text = _INVISIBLE.sub("", unicodedata.normalize("NFC", block.text)).translate(_LIGATURES)
        text = _STRUCK.sub("", text) if "\u0336" in text or "\u0335" in text else text
        block.text = re.sub(r"\s+", _collapse_space, text).strip()
    whole = _BROKEN_WORD.sub(" ", " ".join(block.text for block in blocks).lower())
    known = {*re.findall(r"\w+", whole), *re.findall(r"(?<!\w)(?=(\w+-\w+))", whole)}
    split = [part for block in _join_broken(blocks) for part in _split_items(block)]
    for block in split:
        if block.kind != "code":
            text = _BROKEN_WORD.sub(lambda match: _join_word(match, known), block.text)
            block.text = text.replace("\n", " ").replace("\xad", "")
    kept = (block for block in split if block.text or block.kind == "heading")
    return [part for block in _join_lone_numbers(kept) for part in _split_run_ins(block)]


def _collapse_space(match: re.Match[str]) -> str:
    """Reduce white space to one character, keeping a page break or else a line break."""
    return PAGE_TURN if PAGE_TURN in match[0] else "\n" if "\n" in match[0] else " "


def _join_broken(blocks: list[Block]) -> Iterator[Block]:
    """Join a sentence that has a paragraph for each line, as text pasted from a PDF does."""
    cuts = [at for at in range(1, len(blocks)) if not _goes_on(blocks[at - 1], blocks[at])]
    for start, end in pairwise([0, *cuts, len(blocks)]):
        run = blocks[start:end]
        if len(run) > 1 and run[-1].ends_sentence and run[0].words > 3:
            turns = ((PAGE_TURN if a.page != b.page else "\n") + b.text for a, b in pairwise(run))
            yield replace(run[0], text=run[0].text + "".join(turns))
        else:  # a list without bullets
            yield from run


def _goes_on(block: Block, below: Block) -> bool:
    """Return whether the words show that a sentence continues in the next block."""
    if not (block.kind == below.kind == "text" and block.ends_bare) or below.numbered:
        return False
    is_alike = (block.informative, block.prominent) == (below.informative, below.prominent)
    if not is_alike or block.cell is not below.cell or below.indent > block.indent + 0.5:
        return False
    if ends_mid_phrase(block.text) and starts_with_quantity(below.text):
        return True
    # What follows a list's last item may end the sentence of its lead-in.
    marker = marker_of(block.text)
    is_item = marker is not None and marker.kind in ("item", "bullet")
    is_prose = block.words > 5 and not is_item and below.indent >= block.indent
    starts_lower = below.text[:1].islower() and below.text.partition(" ")[0].islower()
    return starts_lower and (is_prose or ends_mid_phrase(block.text)) and not marker_of(below.text)


def _split_items(block: Block) -> Iterator[Block]:
    """Split list items that were typed on consecutive lines, with no empty line between them."""
    if block.kind != "text" or "\n" not in block.text:
        yield block
        return
    lines = re.split(r"(?<=[\n\f])", block.text)
    width = max(70, *map(len, lines))
    start, page = 0, block.page
    for at in range(1, len(lines) + 1):
        before = lines[at - 1].rstrip()
        if at == len(lines) or opens_item(
            lines[at].rstrip(), before, lines[start], len(before) < width - 20
        ):
            text = "".join(lines[start:at])
            yield replace(block, text=text.strip(), page=page, tied=block.tied and not start)
            start, page = at, page and page + text.count(PAGE_TURN)


def _join_word(match: re.Match[str], known: set[str]) -> str:
    """Join a word that a line break splits, and decide whether to keep its hyphen.

    `known` has the words and hyphenated pairs that the document uses elsewhere.
    """
    head, hyphen, space, tail = match.groups()
    turn = space.replace("\n", "")
    is_open = hyphen != "\xad" and pattern("after_open_hyphen").fullmatch(tail)
    if is_open and (head + tail).lower() not in known:
        return match[0]  # "Öl- und Gas"
    keep_hyphen = (
        hyphen == "\u2013"
        or not (head[-1].isalpha() and tail[0].islower())
        or f"{head}-{tail}".lower() in known
    )
    if not keep_hyphen and (head + tail).lower() not in known:
        keep_hyphen = head.isupper() or (len(tail) > 3 and {head.lower(), tail} <= known)
    return head + (hyphen if keep_hyphen and hyphen != "\xad" else "") + tail + turn


def _join_lone_numbers(blocks: Iterable[Block]) -> Iterator[Block]:
    """Join a number that is alone in its block, as in a layout table, to the next block."""
    waiting: Block | None = None
    for block in blocks:
        marker = marker_of(block.text)
        if marker and marker.kind == "bullet":
            inner = marker_of(block.text[2:])
            if waiting or (inner and inner.kind in ("item", "dotted")):
                block.text, marker = block.text[2:], inner
        if waiting and block.kind == "text" and not marker and block.cell is waiting.cell:
            joined = f"{waiting.text} {block.text}"
            block = replace(block, text=joined, indent=waiting.indent, numbered=True)
        elif waiting:
            yield waiting
        waiting = None
        alone = marker and marker.end == len(block.text) and marker.kind in ("item", "dotted")
        if alone and block.kind == "text":
            waiting = block
        else:
            yield block
    if waiting:
        yield waiting


def _split_run_ins(block: Block) -> Iterator[Block]:
    """Split "(a) Scope. (1) Text" into the caption "(a) Scope." and the item "(1) Text"."""
    for _ in range(6):
        marker = marker_of(block.text)
        if block.kind != "text" or not marker or marker.kind in ("bullet", "code", "annex"):
            break
        match = _RUN_IN.match(block.text, marker.end)
        title = match[0] if match else ""
        if not match or pattern("modals").search(title):
            break
        if marker.kind in ("clause", "division") and not block.text[marker.end].isspace():
            break  # "Article 5(1) applies"
        yield replace(block.part(0, match.end()), kind="caption", numbered=True)
        block = replace(block.part(match.end()), numbered=True)
    yield block
