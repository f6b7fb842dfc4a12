"""Words that a PDF holds in pieces: spaced letters, and accents set apart from their vowels."""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

from sqa_prompts.documents.formats.pdf_page import Word

# TeX's old fonts have no å or ü, and draw the accent first.
_ACCENTS = {"¨": "\u0308", "˚": "\u030a", "´": "\u0301"}
_ACCENTED = re.compile(r"([¨˚´])([aeiouyAEIOUYı])")


def mend_letters(row: list[Word]) -> list[Word]:
    gaps = [(b.left - a.right) / b.size for a, b in pairwise(row)]
    within = _letter_gap(row, gaps)
    words = row[:1]
    for word, gap in zip(row[1:], gaps, strict=True):
        last = words[-1]
        if gap < within or (gap < 0 and last.text[-1] in _ACCENTS):
            words[-1] = replace(last, text=last.text + word.text, right=word.right)
        else:
            words.append(word)
    for word in words:
        word.text = _ACCENTED.sub(_composed, word.text)
    return words


def _composed(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])


def _letter_gap(row: list[Word], gaps: list[float]) -> float:
    """In a row of spaced letters, the gap in ems below which two pieces are one word."""
    lone = sum(len(word.text) == 1 and word.text.isalpha() for word in row)
    pieces = [word for word in row if word.text[0].isalpha()]
    cut_number = len(row) > 2 and row[0].text.isdigit() and re.match(r"\.\d|\.$", row[1].text)
    if not (lone >= 3 or cut_number) or sum(len(w.text) for w in pieces) > 3 * len(pieces):
        return float("-inf")
    return 0.3 if lone == len(pieces) else min(0.3, 0.6 * max(gaps))
