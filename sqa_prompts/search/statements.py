"""What is searched: each sentence or list item, in words that can be read alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqa_prompts.documents import Document, Passage
from sqa_prompts.forces import Force, Lexicon, Sentence, read_sentences
from sqa_prompts.search.abbreviations import Abbreviations
from sqa_prompts.search.words import pattern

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
