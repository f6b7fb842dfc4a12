"""The number or bullet at the start of a text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal

from sqa_prompts.documents.document import PAGE_TURN, Block, any_of, pattern, words

BULLETS = "-–—•·▪■□●○◦‣⁃*−➢►✓"
_ROMAN = re.compile(r"(?=.)(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")
_NUMERALS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_TOKEN = r"\d{1,3}[a-zA-Z]?|[a-z]{1,2}|[A-Z]{1,2}|[ivxl]{3,7}|[IVXL]{3,7}"
_ITEM = re.compile(
    rf"\((?P<a>(?:{_TOKEN})(?:\.\d{{1,2}})?)\)(?=[\s(]|$)|(?P<b>{_TOKEN})(?P<close>[.)])(?=\s|$)"
)
_DOTTED = re.compile(
    r"((?:\d{1,3}|[A-Z]\d{0,2}|[A-Z]{2})(?:\.\d{1,3}){1,8}(?:\.?[a-z])?)[.:]?(?=\s|$|\()"
)
_BARE = re.compile(r"(\.?\d{1,3}[A-Z]?)(?=\s|$)|(\d{1,3}[A-Z]?)\.?[—–]?(?=\(1\))")
_CODE = re.compile(
    r"\[([A-Z]{1,8}(?:[-_.][A-Z]{1,8}){0,3}[-_]\d[\d.]{0,8})\]:?\s|"
    r"([A-Z]{1,8}(?:[-_.][A-Z]{1,8}){0,3}[-_]\d[\d.]{0,8})(?::\s|\s(?=[A-Z][a-z ]))"
)
_NUMBER = r"\d{1,4}(?:[-.–/]\d{1,4}){0,4}(?:[a-zA-Z]\b|\s[a-z](?=\.\s|$))?"
_NAME = rf"(?:{_NUMBER}|(?-i:[IVXL]{{1,7}}(?:-\d)?|[A-Z]\d?))"


@dataclass(frozen=True)
class Marker:
    kind: Literal["annex", "division", "clause", "dotted", "bare", "code", "item", "bullet"]
    label: str  # "Annex A", "§ 5", "4.2.1", or an item's token: "ii"
    end: int  # in the text
    rank: float = 0  # among annexes, divisions, clauses and dotted numbers: lower holds higher
    brackets: str = ""  # of an item: "()", ")" or "."

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.label.split("."))

    def is_under(self, other: "Marker") -> bool:
        return self.label.startswith(f"{other.label}.")

    def title(self, text: str) -> str:
        """What follows this marker in `text`."""
        return text[self.end :].lstrip()

    def readings(self) -> list[tuple[str, int]]:
        """An item's style and its place in that style: (i) is the ninth or the first."""
        token = self.label.partition(".")[0]
        if token[0].isdigit():
            return [("1", int(re.sub(r"\D", "", token)))]
        found, low = [], token.lower()
        if len(set(low)) == 1 and len(low) < 3:
            found.append(("a" * len(low), ord(low[0]) - ord("a") + 1))
        if _ROMAN.fullmatch(low):
            values = [_NUMERALS[letter] for letter in low]
            pairs = zip(values, [*values[1:], 0], strict=True)
            found.append(("i", sum(-v if v < after else v for v, after in pairs)))
        return [(style.upper() if token.isupper() else style, n) for style, n in found]


@cache
def _named() -> list[tuple[re.Pattern[str], Literal["annex", "division", "clause"]]]:
    def named(names: list[str]) -> re.Pattern[str]:
        return re.compile(rf"((?:{'|'.join(names)})\s{_NAME})(?!\w)\.?", re.IGNORECASE)

    annex = rf"({any_of('annexes')}(?:\s{_NAME}(?!\w)|(?=\s?$|\s?[(:—–])))\.?"
    return [
        (re.compile(annex, re.IGNORECASE), "annex"),
        *((named(names), "division") for names in words()["divisions"]),
        *((named(names), "clause") for names in words()["clauses"]),
        (re.compile(rf"(§§?\s?{_NUMBER})\.?"), "clause"),
    ]


NUMBER_RANK = 20


def marker_of(text: str) -> Marker | None:
    """What the text may start with; whether it is truly a number depends on its neighbours."""
    return _marker_of(text[:48])


@lru_cache(maxsize=4096)
def _marker_of(text: str) -> Marker | None:
    if text[:1] in BULLETS and text[1:2].isspace():
        return Marker("bullet", "", 1)
    if match := _DOTTED.match(text):
        return Marker("dotted", match[1], match.end(), NUMBER_RANK + match[1].count("."))
    if (match := _BARE.match(text)) and not pattern("months").match(text, match.end() + 1):
        return Marker("bare", match[1] or match[2], match.end(), NUMBER_RANK)
    if match := _ITEM.match(text):
        item = Marker("item", match["a"] or match["b"], match.end(), 0, match["close"] or "()")
        is_date = item.brackets == "." and pattern("months").match(text, match.end() + 1)
        if item.readings() and not is_date:
            return item
    for rank, (named, kind) in enumerate(_named()):
        if match := named.match(text):
            if pattern("parts_cited").match(text, match.end() + 1):
                return None  # "§ 57 Abs. 4 gilt entsprechend"
            word, *number = re.sub(r"§\s?(?=\d)", "§ ", match[1]).split()
            return Marker(kind, " ".join([word.capitalize(), *number]), match.end(), rank)
    if match := _CODE.match(text):
        return Marker("code", match[1] or match[2], match.end())
    return None


def follows(number: tuple[str, ...], before: tuple[str, ...]) -> bool:
    """Whether 4.2.1 can come straight after `before`: 4.2, 4.1.7 or the like."""
    shared = next((i for i, (a, b) in enumerate(zip(number, before)) if a != b), None)  # noqa: B905
    if shared is None:
        return len(number) > len(before) and all(p in ("0", "1") for p in number[len(before) :])
    step = _value(number[shared]) - _value(before[shared])
    return 0 <= step <= 2 and all(part in ("0", "1") for part in number[shared + 1 :])


def _value(part: str) -> int:
    digits = re.sub(r"\D", "", part)
    return int(digits) if digits else ord(part[:1] or "\0") + 1000


# Wrapped lines joined into paragraphs, and numbers parted from or joined to their text.

_INVISIBLE = re.compile(
    "\x1b\\[[\\d;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_BROKEN_WORD = re.compile(r"(?<!\w)(\w+)([-\u2010\u2013\xad])([\n\f])(\w+)")
# "(a) Scope—(1) General. (i) This standard": a short title, then the first of a deeper level.
_RUN_IN = re.compile(
    r"\s?(?:[^.:;()]{1,120}(?:\([^()]{1,60}\))?(?:\.\s|\.?\s?[—–]\s?))?(?=\([1aiA]\)[\s(])"
)


def unwrap(blocks: list[Block]) -> list[Block]:
    for block in blocks:
        text = _INVISIBLE.sub("", unicodedata.normalize("NFC", block.text)).translate(_LIGATURES)
        block.text = re.sub(r"\s+", _strongest_space, text).strip()
    whole = _BROKEN_WORD.sub(" ", " ".join(block.text for block in blocks).lower())
    known = {*re.findall(r"\w+", whole), *re.findall(r"(?<!\w)(?=(\w+-\w+))", whole)}
    parted = [part for block in blocks for part in _items(block)]
    for block in parted:
        if block.kind != "code":
            text = _BROKEN_WORD.sub(lambda match: _mend(match, known), block.text)
            block.text = text.replace("\n", " ").replace("\xad", "")
    kept = (block for block in parted if block.text or block.kind == "heading")
    return [part for block in _with_numbers(kept) for part in _run_ins(block)]


def opens_item(line: str, before: str, last: Marker | None, ended_early: bool) -> bool:
    """Whether a line starts an item or a clause, and not just with a cross-reference.

    `last` opened the paragraph so far, whose latest line is `before`.
    """
    if not (marker := marker_of(line)):
        return False
    rest = line[marker.end :].lstrip()
    closed = before.endswith((".", ":", ";", "—"))
    if marker.kind == "bullet":
        return closed or ended_early or line[0] not in "-–—" or bool(last and last.kind == "bullet")
    if marker.kind == "item":
        if last and last.kind == "item" and last.brackets == marker.brackets:
            successors = {(style, place + 1) for style, place in last.readings()}
            if successors & set(marker.readings()):
                return ended_early or rest[:1].isupper() or _pauses(before)
        is_first = any(place == 1 for _, place in marker.readings())
        return closed or (ended_early and (is_first or _pauses(before)))
    if marker.kind == "dotted" and last and last.kind in ("dotted", "bare"):
        in_order = follows(marker.parts, last.parts)
        return in_order and (ended_early or _pauses(before) or rest[:1].isupper())
    if marker.label.startswith("."):
        return ended_early or _pauses(before)
    return (closed or ended_early) and (not rest or rest[0].isupper() or rest[0] == "(")


def _pauses(line: str) -> bool:
    last_word = line.rpartition(" ")[2]
    return line.endswith(tuple(".:;,")) or bool(pattern("conjunctions").fullmatch(last_word))


def _strongest_space(match: re.Match[str]) -> str:
    return PAGE_TURN if PAGE_TURN in match[0] else "\n" if "\n" in match[0] else " "


def _items(block: Block) -> Iterator[Block]:
    """List items that were typed on lines of their own, with no empty line between them."""
    if block.kind != "text" or "\n" not in block.text:
        yield block
        return
    lines = re.split(r"(?<=[\n\f])", block.text)
    width = max(70, *map(len, lines))
    start, page, last = 0, block.page, marker_of(block.text)
    for at in range(1, len(lines) + 1):
        before = lines[at - 1].rstrip()
        if at == len(lines) or opens_item(
            lines[at].rstrip(), before, last, len(before) < width - 20
        ):
            text = "".join(lines[start:at])
            yield replace(block, text=text.strip(), page=page, tied=block.tied and not start)
            start, page = at, page and page + text.count(PAGE_TURN)
            last = marker_of(lines[at]) if at < len(lines) else None


def _mend(match: re.Match[str], known: set[str]) -> str:
    """The document's other uses of a word tell a line-end hyphen from the word's own."""
    head, hyphen, space, tail = match.groups()
    turn = space.replace("\n", "")
    is_open = hyphen != "\xad" and pattern("after_open_hyphen").fullmatch(tail)
    if is_open and (head + tail).lower() not in known:
        return match[0]
    own = (
        hyphen == "\u2013"
        or not (head[-1].isalpha() and tail[0].islower())
        or f"{head}-{tail}".lower() in known
    )
    if not own and (head + tail).lower() not in known:
        own = head.isupper() or (len(tail) > 3 and {head.lower(), tail} <= known)
    return head + (hyphen if own and hyphen != "\xad" else "") + tail + turn


def _with_numbers(blocks: Iterable[Block]) -> Iterator[Block]:
    """A number that stands alone, as in a table used for layout, joined to its text."""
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


def _run_ins(block: Block) -> Iterator[Block]:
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
