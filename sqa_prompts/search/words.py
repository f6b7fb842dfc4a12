"""Match text against the lists in `words.yaml`: phrases, clause numbers and prompt injections."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from rcd_io.text import read_packaged

_PIECE_LETTERS = 4

Parts = tuple[str, ...]  # of a clause number


class Reference(NamedTuple):
    """A clause number in a question or a rule."""

    text: str
    parts: Parts
    certain: bool  # "section 7" and "(f)(4)" must be clauses; "SHA-256" may be something else


def word_list(name: str) -> list[Any]:
    return read_packaged(__file__, "words.yaml")[name]


def any_of(name: str) -> str:
    """Return a list as a group, for use inside a larger regular expression."""
    return f"(?:{'|'.join(word_list(name))})"


@cache
def pattern(name: str) -> re.Pattern[str]:
    return whole_words(word_list(name))


def whole_words(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?!\w)", re.IGNORECASE)


def pieces_of(term: str) -> list[str]:
    """Return a term's four-letter pieces, which match parts of compounds without a dictionary.

    A number or a code is one piece, so that it only matches exactly.
    """
    if not term.isalpha():
        return [term]
    marked = f"_{term}_"
    starts = range(max(1, len(marked) - _PIECE_LETTERS + 1))
    return [marked[at : at + _PIECE_LETTERS] for at in starts]


def injections(text: str) -> list[tuple[int, int]]:
    """Return the spans of `text` that give instructions to a language model.

    A span runs to the end of its paragraph, or of the list that the paragraph introduces.
    """
    return [
        (line.start() + found.start(), len(text) if line[0].endswith(":") else line.end())
        for line in re.finditer(".+", text)
        if (found := pattern("addressing").search(line[0]))
    ]


def parts_of(number: str) -> Parts:
    """Split a clause number. "§ 22 Abs. 3", "22(3)" and "section 22.3" all give ("22", "3")."""
    bare = pattern("subdivision").sub(" ", pattern("clause").sub(" ", number.replace("§", " ")))
    return tuple(re.findall(r"\d+[a-z]?|[^\W\d_]+", bare.lower()))


def references(text: str) -> Iterator[Reference]:
    """Yield the clause numbers in `text`, but not quantities such as "1.5 hours"."""
    for found in _reference_pattern().finditer(text):
        number, after = found[0], text[found.end() : found.end() + 40].lstrip()
        certain = bool(found["word"] or found["annex"] or "(" in number)
        is_code = number[0].isalpha() or number.count(".") > 1
        has_no_unit = not after[:1].isalnum() or pattern("pointing").match(after)
        if certain or is_code or ("." in number and has_no_unit and not after.startswith("%")):
            yield Reference(number, parts_of(number), certain)


@cache
def _reference_pattern() -> re.Pattern[str]:
    number = r"\d{1,5}[a-z]?(?:[.-]\d{1,5}){0,8}(?![^\W_])"
    bracket = r"\((?:\d{1,3}|[a-z]{1,2}|[ivx]{1,5})\)"
    return re.compile(
        rf"(?<![\w.-])(?:(?P<annex>{any_of('annex')}\s(?:\d{{1,2}}|(?-i:[A-Z]|[IVX]{{2,4}}))\b)"
        rf"|(?P<word>{any_of('clause')}\s?)?(?:(?-i:[A-Z]{{1,8}}[-.]){{0,3}}{number}|{bracket}))"
        rf"(?:\s?{bracket}|,?\s{any_of('subdivision')}\s?(?:{number}|[a-z]\b|{bracket})){{0,8}}",
        re.IGNORECASE,
    )
