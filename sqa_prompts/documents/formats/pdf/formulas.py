"""Read the signs and fractions that a PDF page makes from several pieces and a line."""

import re
from bisect import bisect
from dataclasses import replace

from rcd_io.runs import UNDERLINED
from sqa_prompts.documents.formats.pdf.sheet import Rect, Sheet, Word, text_of
from sqa_prompts.documents.formats.pdf.words import join_pieces

_LONGEST_BAR = 150  # points
_MAX_BARS = 300  # a page with more short lines has a table or a figure


def join_formulas(sheet: Sheet) -> None:
    """Write an underlined "<" as "≤", and each fraction as one piece, such as "L/360"."""
    replaced: dict[Word, Word | None] = {}
    for top, slash, bottom in zip(sheet.words, sheet.words[1:], sheet.words[2:], strict=False):
        if slash.text == "/" and _is_slanted_fraction(top, slash, bottom):
            text = f"{top.text}/{bottom.text}"
            whole = replace(slash, text=text, left=top.left, right=bottom.right, glued=False)
            replaced |= {top: whole, slash: None, bottom: None}
    bars = [rule for rule in sheet.rules if 2 * rule.height < rule.width < _LONGEST_BAR]
    if 0 < len(bars) <= _MAX_BARS:
        upright = (word for word in sheet.words if not (word.frame.direction or word.struck))
        words = sorted(upright, key=lambda word: word.base)
        bases = [word.base for word in words]
        for bar in bars:
            near = words[bisect(bases, bar.top - 18) : bisect(bases, bar.top + 20)]
            replaced |= _read_at(bar, near)
    if replaced:
        sheet.words = [kept for word in sheet.words if (kept := replaced.get(word, word))]


def _is_slanted_fraction(top: Word, slash: Word, bottom: Word) -> bool:
    return (
        (top.text + bottom.text).isdecimal()
        and top.base + 1 < slash.base <= bottom.base
        and max(top.size, bottom.size) < 0.9 * slash.size
        and bottom.left - top.right < slash.size
    )


def _read_at(bar: Rect, near: list[Word]) -> dict[Word, Word | None]:
    """Return what replaces the pieces that are right above and below a short line."""
    y = bar.middle[1]
    over = [word for word in near if word.left < bar.right - 1 and word.right > bar.left + 1]
    above = [word for word in over if -0.1 < (y - word.base) / word.size < 0.8]
    if len(above) == 1 and (sign := above[0]).text[0] in UNDERLINED:
        fits = abs(bar.left - sign.left) < 0.35 * sign.size and bar.width < 0.95 * sign.size
        if fits and y - sign.base < 0.35 * sign.size:
            return {sign: replace(sign, text=UNDERLINED[sign.text[0]] + sign.text[1:])}
    below = [word for word in over if 0.6 < (word.base - y) / word.size < 1.4]
    if above:  # with its exponents
        top, size = min(word.base for word in above), max(word.size for word in above)
        above += [w for w in over if 0 < top - w.base < 0.6 * size and w.size < 0.9 * size]
    parts = above + below
    if not (above and below) or any(
        w.left < bar.left - 1 or w.right > bar.right + 1 for w in parts
    ):
        return {}
    # Unlike an underline or the side of a cell, it is level with the middle of the text beside it.
    beside = [
        word
        for word in near
        if 0.15 < (word.base - y) / word.size < 0.5
        and -0.1 < max(word.left - bar.right, bar.left - word.right) / word.size < 1.2
    ]
    width = max(word.right for word in parts) - min(word.left for word in parts)
    if not beside or width < bar.width - beside[0].size:
        return {}
    text = f"{_term(above)}/{_term(below)}"
    whole = replace(beside[0], text=text, left=bar.left, right=bar.right, glued=False)
    return dict.fromkeys(parts) | {min(parts, key=lambda word: word.start): whole}


def _term(pieces: list[Word]) -> str:
    text = text_of(join_pieces(sorted(map(replace, pieces), key=lambda word: word.left)))
    is_single = re.fullmatch(r"[\d.,]+!?|[^\W\d]+[⁰¹²³⁴-⁹]*", text)
    return text if is_single else f"({text})"
