"""What is searched: each sentence or list item, in words that can be read alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rcd_io.text import read_yaml
from sqa_prompts.documents import Document, Passage
from sqa_prompts.forces import Force, Lexicon, Sentence, read_sentences

# The word lists that questions and documents are searched with.


@cache
def words() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words.yaml"))


def any_of(name: str) -> str:
    return f"(?:{'|'.join(words()[name])})"


@cache
def pattern(name: str) -> re.Pattern[str]:
    return whole_words(words()[name])


def wanted_by(question: str) -> re.Pattern[str] | None:
    """What the answer must hold: a time for "how often", a number for "how deep"."""
    kinds = (kind for kind in words()["quantities"] if whole_words(kind["asks"]).search(question))
    return next((whole_words(kind["gives"]) for kind in kinds), None)


def whole_words(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?!\w)", re.IGNORECASE)


# One document's abbreviations, so that either form finds the other there and nowhere else.

_TOKEN = re.compile(r"\w+(?:[&/-]\w+)*")


class Abbreviations:
    def __init__(self, meanings: Mapping[str, str], language: str) -> None:
        terms = Lexicon.load().terms
        self._long = {short: terms(long, language) for short, long in meanings.items()}
        self._by_first_term = defaultdict(list)
        for short, long in self._long.items():
            if long:
                self._by_first_term[long[0]].append((long, terms(short, language)))

    def other_forms(self, text: str, terms: Sequence[str]) -> list[str]:
        """The terms of the forms that `text` leaves out. Case counts: "MAC" is not "Mac"."""
        tokens = [*_TOKEN.findall(text), *re.findall(r"\w+", text)]
        found = [self._long.get(word) or self._long.get(word.removesuffix("s")) for word in tokens]
        for at, term in enumerate(terms):
            for long, short in self._by_first_term.get(term, ()):
                if list(terms[at : at + len(long)]) == long:
                    found.append(short)
        forms = dict.fromkeys(term for form in found for term in form or ())
        return [term for term in forms if term not in terms]


_CAPTION_WORDS = 5
_LEAD_IN_WORDS = 30
_MOST_WORDS = 110
_Standing = tuple[int, int, list[str], tuple[Force, ...]]  # start, end, words, forces


@dataclass(frozen=True)
class IndexedStatement:
    passage: int  # index into its document's passages
    start: int  # of its own sentence or item
    end: int
    text: str  # with its caption and lead-ins, or with its list
    terms: str  # of its text and headings, between spaces
    ruling: bool  # it has a force, and not just possibility
    addressing: bool  # it speaks to a language model, or follows in its paragraph one that does


def searchable_statements(document: Document) -> Iterator[IndexedStatement]:
    lexicon = Lexicon.load().with_meanings(document.meanings, capitals_only=document.capitals_only)
    abbreviations = Abbreviations(document.abbreviations, document.language)
    for number, passage in enumerate(document.passages):
        sentences = read_sentences(passage.text, lexicon, document.language)
        spans = addressed(passage.text)
        for start, end, words, forces in list(_alone(sentences)) or [_whole(passage)]:
            text = " ".join(words[:_MOST_WORDS])
            terms = lexicon.terms(" ".join([*words, heading_of(passage)]), document.language)
            terms += abbreviations.other_forms(f"{text} {heading_of(passage)}", terms)
            ruling = any(force != "possibility" for force in forces)
            addressing = any(first < end and start < last for first, last in spans)
            yield IndexedStatement(number, start, end, text, " ".join(terms), ruling, addressing)


def heading_of(passage: Passage) -> str:
    return " / ".join(passage.headings[-2:])


def _alone(sentences: Sequence[Sentence]) -> Iterator[_Standing]:
    caption = ""
    for at, sentence in enumerate(sentences):
        items = items_of(sentences, at)
        if _is_caption(sentence) and not items and at + 1 < len(sentences) and not caption:
            caption = sentence.text
            continue
        # An item with words of force of its own is whole, and a lead-in would only blur it.
        whole = sentence.modals and not sentence.inherited and sentence.text[:1].isupper()
        above = [] if whole else [_last_words(lead_in.text) for lead_in in lead_ins(sentence)]
        items = [item for item in items if item.inherited or not item.modals]
        words = " ".join([caption, *above, sentence.text, *(item.text for item in items)]).split()
        yield sentence.start, sentence.end, words, sentence.forces
        caption = ""


def addressed(text: str) -> list[tuple[int, int]]:
    """From words that speak to a model to the end of their paragraph, or of the list under it."""
    found = ((line, pattern("addressing").search(line[0])) for line in re.finditer(".+", text))
    return [
        (line.start() + words.start(), len(text) if line[0].endswith(":") else line.end())
        for line, words in found
        if words
    ]


def _whole(passage: Passage) -> _Standing:
    return 0, len(passage.text), passage.text.split(), ()


def lead_ins(sentence: Sentence) -> list[Sentence]:
    """The outermost first."""
    return [*lead_ins(sentence.lead_in), sentence.lead_in] if sentence.lead_in else []


def items_of(sentences: Sequence[Sentence], at: int) -> Sequence[Sentence]:
    end = at + 1
    while end < len(sentences) and any(s is sentences[at] for s in lead_ins(sentences[end])):
        end += 1
    return sentences[at + 1 : end]


def _is_caption(sentence: Sentence) -> bool:
    return (
        not (sentence.forces or sentence.lead_in) and len(sentence.text.split()) <= _CAPTION_WORDS
    )


def _last_words(text: str) -> str:
    return " ".join(text.split()[-_LEAD_IN_WORDS:])
