"""The words and pieces that show an answer and its source, for the pages and the API."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, groupby

from sqa_prompts.answers import Answer
from sqa_prompts.answers.choosing import without_other_editions
from sqa_prompts.answers.pipeline import DISPUTED, RETRACTED, UNCHOSEN, UNREAD
from sqa_prompts.answers.precedents import REWORDED
from sqa_prompts.documents import Passage
from sqa_prompts.documents.citations import Citation
from sqa_prompts.forces import Force

FORCE_WORDS: dict[Force, str] = {
    "obligation": "Required",
    "prohibition": "Not allowed",
    "recommendation": "Recommended",
    "discouragement": "Not recommended",
    "permission": "Allowed",
    "exemption": "Not required",
}
GUIDANCE = "Guidance only"
ROLE_WORDS = {
    "governing": "The rule",
    "restated": "Also",
    "exception": "Exception",
    "definition": "Definition",
    "conflict": "Another document differs",
    "superseded": "An older edition said",
}
OCR = "This was read from a scan, so a word or a number may be wrong. Check it in the source."
_CELL = re.compile(r" \|(?: |$)")
_REACH = 20_000  # characters around its sentence in which the rest of a quote is looked for

Marked = list[tuple[str, bool]]  # pieces of text, each with whether it is marked


@dataclass(frozen=True)
class Line:
    pieces: Marked

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)

    @property
    def is_marked(self) -> bool:
        return any(marked for _, marked in self.pieces)

    @property
    def cells(self) -> list[str]:
        """The cells, if the line is a table's row."""
        return _CELL.split(self.text) if _CELL.search(self.text) else []


def force_words(forces: Iterable[Force | None], informative: bool) -> str:
    """Return a rule's force in plain words, or nothing for a plain fact."""
    words = dict.fromkeys(FORCE_WORDS[each] for each in forces if each in FORCE_WORDS)
    return GUIDANCE if informative else ", ".join(words)


def place(citation: Citation) -> str:
    section = citation.section or ""
    clause = f"clause {section}" if section[:1].isdigit() or section[:1] == "(" else section
    return ", ".join(filter(None, [clause, f"page {citation.page}" * bool(citation.page)]))


def lead(answer: Answer) -> str:
    """Return the answer's own words, without the Yes or No and the quotes, which stand apart."""
    text = " ".join(without_other_editions(answer).split())
    for quote in (" ".join(each.quote.split()) for each in answer.citations):
        text = text.replace(f"“{quote}”", "")
        text = re.sub(rf"(?:^|(?<=[.!?] )){re.escape(quote)}(?= |$)", "", text)
    if answer.decision in ("yes", "no"):
        text = re.sub(rf"^{answer.decision}[.,!:;](?: |$)", "", text, flags=re.IGNORECASE)
    text = " ".join(text.split())
    return text[:1].upper() + text[1:]


def is_owners(answer: Answer) -> bool:
    """Return whether the owner approved this answer for this very question."""
    return answer.route == "approved" and REWORDED not in answer.notes


def cautions(answer: Answer) -> list[str]:
    """Return those of the answer's notes that a reader needs. The others are about the endpoint."""
    starts = DISPUTED, UNCHOSEN, UNREAD, REWORDED, RETRACTED.partition("{")[0]
    return [f"{note[0].upper()}{note[1:]}." for note in answer.notes if note.startswith(starts)]


def lines(text: str, marks: Sequence[tuple[int, int]] = ()) -> list[tuple[bool, list[Line]]]:
    """Return the text's lines in groups, each with whether it is a table. `marks` are in order."""
    found = []
    for match in re.finditer(r"[^\n]*\S[^\n]*", text):
        pieces, at = [], match.start()
        for start, end in marks:
            if match.start() <= start < match.end():
                pieces += [(text[at:start], False), (text[start:end], True)]
                at = end
        found.append(Line([*pieces, (text[at : match.end()], False)]))
    groups = groupby(found, lambda line: bool(line.cells))
    return [(is_table, [*group]) for is_table, group in groups]


def locate(citation: Citation, passages: Sequence[Passage]) -> dict[int, list[tuple[int, int]]]:
    """Return where each line of the quote is, by the position of its passage."""
    whole = "\n".join(each.text for each in passages)
    starts = [0, *accumulate(len(each.text) + 1 for each in passages)]
    quoted = [line.strip() for line in citation.quote.splitlines() if line.strip(" …")]
    opening = citation.sentence.strip().partition("\n")[0]
    own = next((at for at, line in enumerate(quoted) if opening in line), 0)

    def fit(offset: int) -> tuple[bool, ...]:
        """The same words may stand in several clauses."""
        number = bisect_right(starts, offset) - 1
        span = passages[number].span_at(offset - starts[number] + max(quoted[own].find(opening), 0))
        return span.section == citation.section, span.page == citation.page, not span.repeated

    matches = (
        [each.start() for each in re.finditer(re.escape(quoted[own]), whole)] if quoted else []
    )
    if not matches:
        return {}
    anchor = max(matches, key=fit)
    found = [(anchor, anchor + len(quoted[own]))]
    for line in reversed(quoted[:own]):
        if (at := whole.rfind(line, max(found[0][0] - _REACH, 0), found[0][0])) >= 0:
            found.insert(0, (at, at + len(line)))
    for line in quoted[own + 1 :]:
        if (at := whole.find(line, found[-1][1], found[-1][1] + _REACH)) >= 0:
            found.append((at, at + len(line)))
    marks: dict[int, list[tuple[int, int]]] = {}
    for start, end in found:
        number = bisect_right(starts, start) - 1
        marks.setdefault(number, []).append((start - starts[number], end - starts[number]))
    return marks


def differing(text: str, other: str) -> Marked:
    """Return `text` with the words marked that `other` lacks."""
    words = text.split()
    codes = SequenceMatcher(None, words, other.split(), autojunk=len(words) > 500).get_opcodes()
    return [(" ".join(words[a:b]), code != "equal") for code, a, b, _, _ in codes if a < b]
