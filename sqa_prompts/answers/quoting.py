"""Citations of passages that were given, and the quote that stands in for a failed answer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.grounds import Grounds
from sqa_prompts.forces import Provision, read_sentences
from sqa_prompts.questions import Citation, Reading
from sqa_prompts.questions.matching import Matcher


def citations_of(provisions: Iterable[Provision], reading: Reading) -> tuple[Citation, ...]:
    """The first of `provisions` governs."""
    cited: dict[str, Citation] = {}
    for each in provisions:
        # "This does not apply to…" is quoted with the rule that it speaks of.
        holders = (other for other, _ in reading.ranked if each.quote in other.quote)
        whole = max(holders, key=lambda other: len(other.quote), default=each)
        citation = Citation(
            role="restated" if cited else "governing",
            section=whole.sentence.label,
            quote=whole.quote,
            sentence=each.sentence.text,
            force=each.force,
        )
        cited.setdefault(whole.quote, citation)
    return tuple(cited.values())


def citation_of_fact(question: str, grounds: Grounds, reading: Reading) -> Citation:
    """Where no provision governs: the sentence that shares most with the question."""
    matcher = Matcher(grounds.lexicon, reading.language)
    asked = matcher.terms(question)
    sentences = [
        each for text in grounds.passages for each in read_sentences(text, grounds.lexicon)
    ]
    facts = [each for each in sentences if not each.forces] or sentences
    nearest = max(
        facts, key=lambda each: matcher.share(asked, matcher.terms(each.text)), default=None
    )
    quote, section = (nearest.text, nearest.label) if nearest else (grounds.passages[0], None)
    return Citation(role="governing", section=section, quote=quote, sentence=quote, force=None)


def as_quote(failed: Answer, citations: Sequence[Citation]) -> Answer:
    quotes = [each.quote for each in citations if each.role not in ("conflict", "alternative")]
    failure = [f"the second call failed: {failed.error}"] if failed.error else []
    return replace(
        failed,
        answer=" ".join(f"“{quote}”" for quote in quotes),
        confidence=None,
        explanation=None,
        extra={},
        verdict="kept",
        findings=(),
        route="quoted",
        citations=citations,
        notes=(*failed.notes, *failure),
        status="ok",
        error=None,
    )
