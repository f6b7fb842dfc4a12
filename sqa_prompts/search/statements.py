"""Cut a document into statements, the units that are indexed and ranked.

A statement is a sentence or a list item, with enough of its context to be read alone.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqa_prompts.documents import Document, Passage
from sqa_prompts.forces import Force, Lexicon, Sentence, read_sentences
from sqa_prompts.search.words import injections

_MAX_CAPTION_WORDS = 5
_MAX_LEAD_IN_WORDS = 30
_MAX_WORDS = 110
_TOKEN = re.compile(r"\w+(?:[&/-]\w+)*")


@dataclass(frozen=True)
class IndexedStatement:
    """The field names are part of the index's format."""

    passage: int  # its position among the document's passages
    start: int  # of the sentence or item itself, in the passage
    end: int
    text: str  # with its caption and lead-ins, or with its list
    terms: str  # the stems of its text and headings, separated by spaces
    ruling: bool  # it has a force other than possibility, and is no aside
    addressing: bool  # it is part of a prompt injection


def searchable_statements(document: Document) -> Iterator[IndexedStatement]:
    lexicon = Lexicon.load().with_meanings(document.meanings, capitals_only=document.capitals_only)
    abbreviations = _Abbreviations(document.abbreviations, document.language)
    read = [read_sentences(each.text, lexicon, document.language) for each in document.passages]
    asides = _asides([sentence for sentences in read for sentence in sentences])
    for number, (passage, sentences) in enumerate(zip(document.passages, read, strict=True)):
        injected, heading = injections(passage.text), heading_of(passage)
        found = list(_with_context(sentences)) or [(0, len(passage.text), passage.text.split(), ())]
        for start, end, words, forces in found:
            text = " ".join(words[:_MAX_WORDS])
            terms = lexicon.terms(" ".join([*words, heading]), document.language)
            terms += abbreviations.other_forms(f"{text} {heading}", terms)
            ruling = any(force != "possibility" for force in forces)
            ruling = ruling and passage.text[start:end] not in asides
            addressing = any(first < end and start < last for first, last in injected)
            yield IndexedStatement(number, start, end, text, " ".join(terms), ruling, addressing)


def _asides(sentences: Sequence[Sentence]) -> set[str]:
    """Return the sentences with only a lower-case "can" or "may", if most rules use capitals.

    In such a document they usually describe, so they get no advantage over its rules.
    """
    binding = [m.words.isupper() for s in sentences for m in s.modals if m.force == "obligation"]
    if 2 * sum(binding) <= len(binding):
        return set()
    return {
        each.text
        for each in sentences
        if each.modals
        and not each.inherited
        and all(m.words.islower() and m.force in ("permission", "possibility") for m in each.modals)
    }


def heading_of(passage: Passage) -> str:
    return " / ".join(passage.headings[-2:])


def lead_ins(sentence: Sentence) -> list[Sentence]:
    """Return the sentences that introduce this one's list, the outermost first."""
    return [*lead_ins(sentence.lead_in), sentence.lead_in] if sentence.lead_in else []


def items_of(sentences: Sequence[Sentence], at: int) -> Sequence[Sentence]:
    """Return the list that the sentence at `at` introduces, with its sublists."""
    end = at + 1
    while end < len(sentences) and any(s is sentences[at] for s in lead_ins(sentences[end])):
        end += 1
    return sentences[at + 1 : end]


def _with_context(
    sentences: Sequence[Sentence],
) -> Iterator[tuple[int, int, list[str], tuple[Force, ...]]]:
    """Yield each statement's start, end, words and forces. A caption joins the next sentence."""
    caption = ""
    for at, sentence in enumerate(sentences):
        items = items_of(sentences, at)
        is_short = len(sentence.text.split()) <= _MAX_CAPTION_WORDS
        is_caption = is_short and not (sentence.forces or sentence.lead_in or items)
        if is_caption and at + 1 < len(sentences) and not caption:
            caption = sentence.text
            continue
        # An item with its own modal verb is complete. A lead-in would only dilute its vector.
        is_complete = sentence.modals and not sentence.inherited and sentence.text[:1].isupper()
        above = [] if is_complete else lead_ins(sentence)
        words = caption.split()
        words += [word for each in above for word in each.text.split()[-_MAX_LEAD_IN_WORDS:]]
        below = [item for item in items if item.inherited or not item.modals]
        words += [word for each in (sentence, *below) for word in each.text.split()]
        yield sentence.start, sentence.end, words, sentence.forces
        caption = ""


class _Abbreviations:
    """One document's abbreviations. Each form matches the other, but only in that document."""

    def __init__(self, meanings: Mapping[str, str], language: str) -> None:
        terms = Lexicon.load().terms
        self._long = {short: terms(long, language) for short, long in meanings.items()}
        self._by_first_term = defaultdict(list)
        for short, long in self._long.items():
            if long:
                self._by_first_term[long[0]].append((long, terms(short, language)))

    def other_forms(self, text: str, terms: Sequence[str]) -> list[str]:
        """Return the terms of the forms that `text` lacks. Case matters: "MAC" is not "Mac"."""
        tokens = [*_TOKEN.findall(text), *re.findall(r"\w+", text)]
        found = [self._long.get(word) or self._long.get(word.removesuffix("s")) for word in tokens]
        for at, term in enumerate(terms):
            for long, short in self._by_first_term.get(term, ()):
                if list(terms[at : at + len(long)]) == long:
                    found.append(short)
        forms = dict.fromkeys(term for form in found for term in form or ())
        return [term for term in forms if term not in terms]
