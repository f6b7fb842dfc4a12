"""What each sentence of a response asserts, in the form that the entailment model is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from sqa_prompts.checks.claim import Claim
from sqa_prompts.checks.clauses import Clause
from sqa_prompts.checks.drift import ADVISORY, FREE
from sqa_prompts.checks.sources import Source, Sources
from sqa_prompts.checks.vocabulary import Terms, Vocabulary

_WINDOW = 3  # sentences of the passages that one statement may draw on
_MARKS = " ,.:;!—–-"


@dataclass(frozen=True)
class Statement:
    text: str
    clauses: list[Clause]
    terms: Terms
    sources: list[Source]  # the nearest first


def read_statements(
    clauses: Sequence[Clause], start: int, sources: Sources, claims: Sequence[Claim]
) -> Iterator[Statement]:
    """Yield the statements after offset `start`. Copies of a passage's sentence are left out."""
    vocabulary = sources.vocabulary
    # The model takes "not required" to contradict "should". The word rules have judged these.
    judged = {
        claim.clause
        for claim in claims
        if claim.tie.rule.force in ADVISORY and (claim.mark.force in FREE or claim.mark.denied)
    }
    parts = (part for clause in clauses for part in (clause, *clause.items))
    for sentence, group in groupby(parts, key=lambda clause: clause.sentence):
        whole = sentence.text[max(start - sentence.start, 0) :].lstrip(_MARKS)
        own = list(group)
        kept = [each for each in own if each not in judged and _asserts(each, vocabulary)]
        if not (whole and kept) or whole.endswith(("?", ":")) or sources.is_copy(whole):
            continue
        if len(kept) < len(own):
            whole = ", ".join(filter(None, (_text_after(each, start) for each in kept))) + "."
        text = whole[:1].upper() + whole[1:]
        if sentence.lead_in and not sentence.modals:
            text = f"{sentence.lead_in.text} {text}"
        terms = vocabulary.content(*(each.content for each in kept))
        is_known = bool(vocabulary.among(terms, vocabulary.known))
        if not is_known and whole.endswith("!") and not any(each.marks for each in kept):
            continue  # "Enjoy your stay!"
        if terms and (nearest := sources.nearest(terms, _WINDOW)):
            yield Statement(text, kept, terms, nearest)


def _asserts(clause: Clause, vocabulary: Vocabulary) -> bool:
    """Return False for a clause that claims nothing about the subject of the passages."""
    if any(map(clause.has, ("abstentions", "dependings", "courtesies"))):
        return False
    terms = vocabulary.content(clause.content)
    if clause.has("referrals") and 2 * len(vocabulary.unknown(clause.content)) >= len(terms):
        return False  # "Ask your supervisor."
    is_label = clause.scan.tokens.at(clause.places.start) == ":"  # "Smoking: prohibited"
    return bool(terms) or not clause.marks or is_label  # not "That is mandatory."


def _text_after(clause: Clause, start: int) -> str:
    spans, sentence = clause.scan.tokens.spans, clause.sentence
    first, last = spans[clause.places.start][0], spans[clause.places.stop - 1][1]
    return sentence.text[max(first, start - sentence.start) : last].strip(_MARKS)
