"""A text's paragraphs, headings and list items, with wrapped lines joined."""

import re
from dataclasses import dataclass

from sqa_prompts.forces.language import Language

WRAPPED = 45  # characters; a shorter line was ended on purpose
WRAPPED_ITEM = 62
_OPENERS = ("stop", "negation", "negative_subject")
FIRST_COUNTERS = ("1", "a", "A", "i", "I")

_COUNTER = r"(?:\*?\d{1,3}[a-z]?\*?|[a-zA-Z]|[a-z]{2}(?=\))|[ivx]{2,5}|[IVX]{2,5})"
_NUMBER = r"(?:[A-Z]\.?|[A-Z]{2}\.)?\d{1,4}(?:[.-]\d{1,4}){1,7}(?:\.?[a-z])?\.?"
_SECTION = r"§ ?\d{1,4}(?:[.-]\d{1,4})?[a-z]?\.?(?=\s+[A-ZÆØÅÄÖÜ(])"
_CODE = r"\[[A-Z]{1,8}-?\d{1,5}(?:\.\d{1,3})?\]|[A-Z]{1,8}-\d{1,5}(?:\.\d{1,3})?:"
_LEAD = re.compile(
    r"(?P<indent>[ \t\xa0>]*)(?P<heading>#{1,6}[ \t]+)?"
    r"(?P<bullet>o\s{2,}|[-*+–—]\s+|[•·▪◦●‣\uf0b7]\s*)?(?:\[[ xX]\]\s+)?"
)
_LABEL = re.compile(
    rf"[*_]{{0,2}}((?:\d{{1,4}}(?:\.\d{{1,4}}){{0,5}})?(?:\({_COUNTER}(?:\.\d{{1,2}})?\)){{1,5}}|{_COUNTER}[.)]|(?P<number>{_NUMBER})"
    rf"|{_SECTION}|{_CODE}|(?P<bare>\d{{1,3}}))[*_]{{0,2}}(?:\s+|$)"
)
_LINE = re.compile(r"[^\n\r\f\u2028]*(?:\r\n|[\n\r\f\u2028]|$)")
_RULE = re.compile(r"[-=_*~`|:+> \t]*")


@dataclass
class Block:
    start: int
    end: int
    label: str | None = None
    bullet: str = ""
    indent: int = 0
    heading: bool = False

    @property
    def is_item(self) -> bool:
        return bool(self.label or self.bullet)


def read_blocks(text: str, language: Language) -> list[Block]:
    blocks: list[Block] = []
    previous = ""  # the line above, or "" after an empty one
    for found in _LINE.finditer(text):
        line = found[0].rstrip()
        if _RULE.fullmatch(line):
            previous = ""
            continue
        last = blocks[-1] if blocks else None
        block = _block(line, found.start(), last, text, language)
        if last and last.start == last.end and not block.label:  # a marker on a line of its own
            last.start, last.end = block.start, block.end
        elif last and previous and _continues(previous, line, block, last, language):
            last.end = block.end
        else:
            blocks.append(block)
        previous = line
    if blocks and blocks[-1].start == blocks[-1].end and (label := blocks[-1].label):
        # With nothing after it, "12." is an answer and no marker.
        blocks[-1] = Block(
            text.rindex(label[0], 0, blocks[-1].end - len(label) + 1), blocks[-1].end
        )
    return [block for block in blocks if block.start < block.end]


def _block(line: str, start: int, last: Block | None, text: str, language: Language) -> Block:
    lead = _LEAD.match(line)
    assert lead
    label = _LABEL.match(line, lead.end())
    if label and not _is_label(label, line[label.end() : label.end() + 30], last, text, language):
        label = None
    return Block(
        start + (label or lead).end(),
        start + len(line),
        label[1] if label else None,
        (lead["bullet"] or "").strip(),
        len(lead["indent"].expandtabs(4)),
        bool(lead["heading"]),
    )


def _is_label(
    label: re.Match[str], rest: str, last: Block | None, text: str, language: Language
) -> bool:
    """Not in "2.5 mm is enough", "1. Mai", "z. B." or "E. coli"."""
    word = rest.split(" ")[0]
    if label["bare"]:  # "67 No operator shall", but not "3 Personen müssen"
        return word.istitle() and any(word.lower() in language[each] for each in _OPENERS)
    if label["number"]:
        if not word[:1].islower() and word[:1] not in ("%", "°"):
            return True
        stem, _, counter = label[1].rstrip(".").rpartition(".")
        is_first = counter == "1" and last is not None and text[last.end - 1] == ":"
        return (
            "." in stem
            or is_first
            or bool(stem and last and (last.label or "").startswith(f"{stem}."))
        )
    if label[1].endswith("."):
        if word.lower().strip(",.") in language["month"] and language.word_order != "subject_first":
            return False
        is_initial = label[1][0].isalpha() and len(label[1]) == 2
        return not is_initial or not (
            word[1:2] == "." or (label[1].isupper() and word.islower() and not last)
        )
    return True


def _continues(previous: str, line: str, block: Block, last: Block, language: Language) -> bool:
    if block.bullet or block.heading or last.heading or line.lstrip().startswith("|"):
        return False
    previous = previous.strip().rstrip("*_") or previous
    word = previous.rsplit(None, 1)[-1]
    is_link = word in language["coordinator"]
    is_cut = word in language["stop"] and not is_link
    if block.label:
        # A reference that a line break has put first: "... as in clause\n7.3. The ..."
        is_wrapped = len(previous) >= WRAPPED and previous[-1].isalpha() and not is_link
        is_first = block.label.strip("().") in FIRST_COUNTERS
        is_like = last.label is not None and _shape(last.label) == _shape(block.label)
        is_number = block.label[-1].isdigit() and not is_cut and last.label is not None
        return is_wrapped and not (is_first or is_like or is_number)
    if previous.endswith(":"):
        return False
    if line[block.start - block.end].islower():
        return not previous.endswith(";") or len(previous) >= WRAPPED
    if previous[-1] in ".;!?":
        is_short_form = len(word) <= 6 and not word.islower()
        return not last.is_item or block.indent > last.indent or is_short_form
    if is_cut or is_link or previous[-1] in ",-":
        return True
    is_flush = last.is_item and block.indent <= last.indent
    return (
        len(previous) + len(line.split()[0]) >= (WRAPPED_ITEM if is_flush else WRAPPED)
        and not previous.isupper()
    )


def _shape(label: str) -> tuple[bool, str]:
    return label.strip("(")[0].isdigit(), re.sub(r"\w", "", label)
