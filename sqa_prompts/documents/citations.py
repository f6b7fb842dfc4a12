"""Citations of provisions, and the candidates that a model chooses among."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from sqa_prompts.documents.document import Box, Document, Passage, Span
from sqa_prompts.documents.segments import Segment, quote_of, read_segments
from sqa_prompts.forces import Force, Lexicon, Sentence

# How a provision relates to the question.
Role = Literal[
    "governing", "restated", "exception", "definition", "conflict", "superseded", "alternative"
]


@dataclass(frozen=True, kw_only=True)
class Citation:
    """A whole provision. It has no document, title or page if the user supplied the passage."""

    role: Role
    document: str | None = None
    title: str | None = None
    section: str | None = None
    page: int | None = None
    quote: str  # verbatim, except for a line "…" where items of a long list are omitted
    sentence: str  # the sentence or list item in `quote` that `section` and `force` refer to
    force: Force | None
    informative: bool = False
    boxes: tuple[Box, ...] = ()  # the printed lines of `quote`, if the format has a layout
    ocr: bool = False  # some of `quote` was read from a picture, and may have wrong characters


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One place in a document: a paragraph, a list with its lead-in, or a table."""

    heading: str  # the nearest heading or two; may be empty
    provisions: tuple[Citation, ...]  # in document order, and not overlapping
    scores: tuple[float, ...]  # log-odds of each provision relative to the best search result
    relevance: float  # the reranker's best logit
    context: tuple[Citation, ...] = ()  # exceptions and definitions from elsewhere in the document


def candidates_of(
    passages: Sequence[str], lexicon: Lexicon | None = None, question: str = ""
) -> list[Candidate]:
    """Return one candidate for each passage, with all of its text. A blank one has no provision.

    A sentence with several forces gets that of the clause which is nearest to `question`.
    """
    lexicon, candidates = lexicon or Lexicon.load(), []
    language = lexicon.language_of(question)
    asked = set(lexicon.terms(question, language))

    def overlap(text: str) -> int:
        return len(asked.intersection(lexicon.terms(text, language)))

    for text in passages:
        passage = Passage(text, "", None, None, (), False, (Span(0, len(text), None, None, False),))
        segments = read_segments([passage], lexicon)
        groups = by_provision(segments)
        provisions = tuple(cite_segments(each, segments, overlap=overlap) for each in groups)
        scores = (0.0,) * len(provisions)
        candidates.append(Candidate(heading="", provisions=provisions, scores=scores, relevance=0))
    return candidates


def by_score(candidates: Sequence[Candidate]) -> list[tuple[Citation, float]]:
    """Return every provision with its search score, best first. Ties keep their order."""
    scored = (pair for c in candidates for pair in zip(c.provisions, c.scores, strict=True))
    return sorted(scored, key=lambda pair: -pair[1])


def by_provision(segments: Sequence[Segment]) -> Iterator[list[Segment]]:
    """Group segments, which are in document order, into provisions."""
    return (list(group) for _, group in groupby(segments, lambda segment: segment.head))


def cite_segments(
    shown: Sequence[Segment],
    segments: Sequence[Segment],
    *,
    role: Role = "governing",
    document: Document | None = None,
    scores: Mapping[Segment, float] | None = None,
    overlap: Callable[[str], int] = lambda text: 0,
) -> Citation:
    """Cite the segments `shown`, which are part of `segments` and form one provision.

    The clause number and force are those of the best-scored segment, or else of the first rule.
    """
    if scores:
        best = max(shown, key=lambda each: scores.get(each, float("-inf")))
    else:
        best = next(
            (each for each in shown if each.sentence.forces and not each.is_header), shown[0]
        )
    # An item with no force is a condition of its lead-in, which is the rule.
    ruling = [each for each in (*best.ancestors, best) if each.sentence.forces and each in shown]
    best = ruling[-1] if ruling and best.kind != "row" else best
    is_rule = not best.is_header and role != "definition"
    label = shown[0].sentence.label if shown[0].kind == "item" else None
    cited = Citation(
        role=role,
        document=document.name if document else None,
        title=document.title if document else None,
        section=best.span.section if document else label,
        page=best.span.page,
        quote=quote_of(shown, segments),
        sentence=best.sentence.text,
        force=force_of(best.sentence, overlap) if is_rule else None,
        informative=best.span.informative,
    )
    return placed(cited, [(each.passage, each.start, each.end) for each in shown])


def placed(citation: Citation, quoted: Sequence[tuple[Passage, int, int]]) -> Citation:
    """Return the citation with `boxes` and `ocr`. `quoted` has the slices that it quotes."""
    boxes = (box for passage, start, end in quoted for box in passage.boxes_in(start, end))
    ocr = any(span.ocr for passage, start, end in quoted for span in passage.spans_in(start, end))
    return replace(citation, boxes=tuple(dict.fromkeys(boxes)), ocr=ocr)


def force_of(sentence: Sentence, overlap: Callable[[str], int]) -> Force | None:
    """Return the force of the clause that has the greatest `overlap` with the question."""
    main = [modal for modal in sentence.modals if not modal.subordinate]
    if sentence.inherited and not main:
        return sentence.inherited
    ruling = [modal for modal in main or sentence.modals if modal.force != "possibility"]
    # Compare the text after the words of force, since clauses often share their subject.
    best = max(
        ruling or sentence.modals,
        key=lambda modal: overlap(sentence.text[modal.end : modal.clause[1]]),
        default=None,
    )
    return best.force if best else None
