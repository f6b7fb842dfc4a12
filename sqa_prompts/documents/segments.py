"""Cut passages into segments (sentences, list items and table rows), linked to their lead-ins.

Search scores segments, and a citation quotes the segments of one provision.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from sqa_prompts.documents.cues import makes_exception, pattern
from sqa_prompts.documents.document import Passage, Span
from sqa_prompts.forces import Lexicon, Sentence, read_sentences
from sqa_prompts.forces.lexicon import language_for

GAP = "\n…\n"  # marks omitted text in a quote
_CAPTION_WORDS, _HEADER_WORDS = 7, 15
_TABLE_RULE = re.compile(r"[-|:+ \t]+")


@dataclass(eq=False)
class Segment:
    """A sentence with its marker and caption, a list item's sentence, or a table row."""

    passage: Passage
    number: int  # the index of its passage in the argument of `read_segments`
    start: int
    end: int
    sentence: Sentence
    kind: Literal["sentence", "item", "row"] = "sentence"  # "item" is an item's first sentence
    parent: "Segment | None" = None  # its lead-in, or its table's header
    children: list["Segment"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def words(self) -> int:
        return len(self.text.replace("|", " ").split())

    @property
    def span(self) -> Span:
        return self.passage.span_at(self.sentence.start)

    @property
    def ancestors(self) -> list["Segment"]:
        """Its lead-ins, outermost first."""
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @property
    def family(self) -> list["Segment"]:
        """The segment and all its descendants, in order."""
        return [self, *(each for child in self.children for each in child.family)]

    @property
    def is_caption(self) -> bool:
        """Whether it is an item that is only the title of its sub-items."""
        is_bare = self.words <= _CAPTION_WORDS + 1 and not self.sentence.modals
        return self.kind == "item" and bool(self.children) and is_bare

    @property
    def is_header(self) -> bool:
        return self.kind == "row" and bool(self.children) and self.words <= _HEADER_WORDS

    @property
    def leads_steps(self) -> bool:
        """Whether it introduces steps that must be taken in order."""
        return len(self.children) > 1 and bool(pattern("sequence").search(self.text))

    @property
    def head(self) -> "Segment":
        """The first segment of its provision.

        A table is one provision. So is a list, unless each item is a rule that can be read alone.
        """
        return next((each for each in self.ancestors if each._is_one_provision), self)

    @property
    def _is_one_provision(self) -> bool:
        items = [child for child in self.children if child.kind != "sentence"]
        alone = all(_stands_alone(item) for item in items or self.children)
        return self.kind == "row" or self.leads_steps or self.is_caption or not alone


def _stands_alone(item: Segment) -> bool:
    own = any(not (modal.imperative or modal.subordinate) for modal in item.sentence.modals)
    return item.sentence.text[:1].isupper() and (own or item.is_caption)


def read_segments(
    passages: Sequence[Passage], lexicon: Lexicon, language: str | None = None
) -> list[Segment]:
    """Cut consecutive passages into segments. A list or table may span several passages.

    All of the text is in exactly one segment, except the lead-ins that a passage repeats.
    """
    segments: list[Segment] = []
    for number, passage in enumerate(passages):
        by_sentence: dict[int, Segment] = {}
        last: Segment | None = None
        for segment, starts in _cut(passage, number, lexicon, language):
            earlier = (each for each in reversed(segments) if each.text == segment.text)
            original = next(earlier, None) if segment.span.repeated else None
            if not original:
                lead_in = segment.sentence.lead_in
                stated = by_sentence.get(lead_in.start) if lead_in else None
                is_open = not last or stated in (last, *last.ancestors)
                segment.parent = _parent(segment, stated if is_open else None, last, segments)
                # A passage may have sub-items of a list that ended in an earlier passage.
                above = segment.parent
                late = above and above.parent and above.parent.family[-1] is not above.family[-1]
                at = segments.index(above.family[-1]) + 1 if above and late else len(segments)
                segments.insert(at, segment)
                if segment.parent:
                    segment.parent.children.append(segment)
            last = original or segment
            by_sentence |= dict.fromkeys(starts, last)
    return segments


def quote_of(shown: Sequence[Segment], segments: Sequence[Segment]) -> str:
    """Return the text of `shown`, with a line "…" wherever some of `segments` are omitted."""
    quote = _verbatim(shown[0].passage, shown[0].start, shown[0].end)
    for before, segment in pairwise(shown):
        if segments.index(segment) != segments.index(before) + 1:
            quote += GAP + _verbatim(segment.passage, segment.start, segment.end)
        elif segment.passage is before.passage:
            quote += _verbatim(segment.passage, before.end, segment.end)
        else:
            quote += "\n" + _verbatim(segment.passage, segment.start, segment.end)
    return quote.strip()


def _verbatim(passage: Passage, start: int, end: int) -> str:
    """Return a slice of the passage, with a line "…" wherever the source has other text."""
    text = ""
    for span in passage.spans:
        if span.gap and start < span.start < end:
            text += passage.text[start : span.start].rstrip() + GAP
            start = span.start
    return text + passage.text[start:end]


def leans_back(text: str) -> bool:
    """Return whether a sentence needs the one before it: "However, ...", "They may ..."."""
    return makes_exception(text) or bool(pattern("carrying_on").match(text))


def unnumbered(passage: Passage) -> str:
    """Blank out bare clause numbers: in "67 No operator shall", the number would hide the "No"."""
    text = passage.text
    for span in passage.spans:
        number = (span.section or "").rpartition(" ")[2]
        if number.isdigit() and text.startswith(f"{number} ", span.start):
            text = text[: span.start] + " " * len(number) + text[span.start + len(number) :]
    return text


def _cut(
    passage: Passage, number: int, lexicon: Lexicon, language: str | None
) -> Iterator[tuple[Segment, list[int]]]:
    """Yield each segment of a passage, with the start offsets of the sentences in it."""
    text = passage.text
    parts = [
        (each, is_row)
        for sentence, is_row in _sentences_and_rows(unnumbered(passage), lexicon, language)
        for each in _split_at_gaps(sentence, passage, lexicon)
    ]
    if not parts and text.strip():
        parts = [(Sentence(text.strip(), 0, len(text), None, language or "en", ()), False)]
    done, held = 0, []
    for at, (sentence, is_row) in enumerate(parts):
        held.append(sentence)
        start = done + len(text[done : sentence.start]) - len(text[done : sentence.start].lstrip())
        is_item = any(_is_item(each, text) for each in held)
        after, after_is_row = parts[at + 1] if at + 1 < len(parts) else (None, False)
        opens_line = not done or "\n" in text[done:start] or len(held) > 1
        line = text[text.rfind("\n", 0, sentence.start) + 1 : sentence.start]
        if after and not after_is_row and line.startswith("#") and not sentence.modals:
            continue  # a Markdown heading, in a passage that the user supplied
        if after and opens_line and not (is_row or after_is_row or after.label):
            between = text[sentence.end : after.start]
            # A short last item is not the caption of the paragraph after its list.
            beside = "\n" not in between or not (is_item or sentence.lead_in or between.strip())
            has_gap = passage.span_at(after.start).gap and "\n" in between
            if beside and not has_gap and _is_caption(sentence, lexicon):
                continue
        done = sentence.end if after else len(text.rstrip())
        segment = Segment(passage, number, start, done, sentence)
        segment.kind = "row" if is_row else "item" if is_item else "sentence"
        yield segment, [each.start for each in held]
        held = []


def _sentences_and_rows(
    text: str, lexicon: Lexicon, language: str | None
) -> list[tuple[Sentence, bool]]:
    """Return each sentence in order, with whether it is a table row. A row is one sentence."""
    lines = [line for line in re.finditer(r"\S.*", text) if re.search(r"^\|| \|( |$)", line[0])]
    rows, prose = [], list(text)
    for line in lines:
        prose[line.start() : line.end()] = " " * len(line[0])
        if not _TABLE_RULE.fullmatch(line[0]):
            code, row = language or lexicon.language_of(text), line[0].rstrip()
            read = read_sentences(row, lexicon, code)
            modals = next((each.modals for each in read if each.modals), ())
            own = next((each.text for each in read if each.modals), row)
            rows.append(Sentence(own, line.start(), line.start() + len(row), None, code, modals))
    sentences = read_sentences("".join(prose), lexicon, language)
    parts = [*((row, True) for row in rows), *((each, False) for each in sentences)]
    return sorted(parts, key=lambda part: part[0].start)


def _split_at_gaps(sentence: Sentence, passage: Passage, lexicon: Lexicon) -> list[Sentence]:
    """Split a repeated lead-in without a colon from its item, if they were read as one."""
    gaps = (s.start for s in passage.spans if s.gap and sentence.start < s.start < sentence.end)
    if (gap := next(gaps, None)) is None:
        return [sentence]
    text = sentence.text[: gap - sentence.start].rstrip()
    modals = tuple(modal for modal in sentence.modals if modal.end <= len(text))
    lead_in = replace(sentence, text=text, end=sentence.start + len(text), modals=modals)
    items = [
        replace(
            each,
            start=each.start + gap,
            end=each.end + gap,
            lead_in=lead_in,
            inherited=None if each.modals else next(reversed(lead_in.forces), None),
        )
        for each in read_sentences(passage.text[gap : sentence.end], lexicon, sentence.language)
    ]
    return [lead_in, *(part for item in items for part in _split_at_gaps(item, passage, lexicon))]


def _is_item(sentence: Sentence, text: str) -> bool:
    marker = text[text.rfind("\n", 0, sentence.start) + 1 : sentence.start].strip()
    return not marker.startswith("#") and bool(sentence.label or marker in tuple("-*+–—•·▪◦●‣"))


def _is_caption(sentence: Sentence, lexicon: Lexicon) -> bool:
    words = re.findall(r"\w+", sentence.text.lower())
    has_verb = not language_for(lexicon, sentence.language).finite.isdisjoint(words)
    is_open = sentence.text.endswith((":", ";", ",", "—"))
    return len(words) <= _CAPTION_WORDS and not (sentence.modals or has_verb or is_open)


def _parent(
    segment: Segment, stated: Segment | None, last: Segment | None, earlier: list[Segment]
) -> Segment | None:
    """Return the segment's lead-in or table header.

    `stated` is the lead-in that the sentence reader found, `last` is the previous segment in the
    same passage, and `earlier` has all the segments so far.
    """
    if segment.kind == "row":
        if last and last.kind == "row" and "\n\n" not in _between(last, segment):
            return last.parent or last
        return None
    if segment.kind == "sentence":
        same_line = last and last.kind != "row" and "\n" not in _between(last, segment)
        return last.parent if last and same_line else stated
    before = last or (earlier[-1] if earlier else None)
    if not before:
        return stated
    # Clause numbers show which lists are nested, or cut into several passages.
    lists = [*before.ancestors, before][0].family if not last else []
    items = sorted((e for e in lists if e.kind == "item"), key=lambda e: -len(e.ancestors))
    for above in [*items, before, *reversed(before.ancestors)]:
        leads = above.children or above.kind == "item" or pattern("sequence").search(above.text)
        if above is stated or (leads and _is_under(segment.span.section, above.span.section)):
            return above
    is_first = (segment.sentence.label or "").strip("().") in ("1", "a")
    if not stated and is_first and pattern("sequence").search(before.text):
        return before
    follows_step = before.kind == "item" and before.parent and before.parent.span.section is None
    return stated or (before.parent if follows_step and not is_first else None)


def _between(before: Segment, after: Segment) -> str:
    if before.passage is after.passage:
        return after.passage.text[before.end : after.start]
    return "\n"  # a repeated lead-in or header


def _is_under(section: str | None, above: str | None) -> bool:
    return bool(section and above and re.match(rf"{re.escape(above)}[(. ]", section))
