"""Read what a model concludes from the rule that it has just quoted.

The check accepts a vague sentence beside the rule, but a reader acts on that sentence.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqa_prompts.answers.openings import STRENGTHS
from sqa_prompts.checks import Check
from sqa_prompts.checks.findings import BINDING, make_finding
from sqa_prompts.documents.cues import makes_exception
from sqa_prompts.forces import Force, Lexicon, Provision, read_forces
from sqa_prompts.forces.questions import cues_for
from sqa_prompts.forces.relevance import read_question
from sqa_prompts.gateway.steering import phrases_for

_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_NUMBER = re.compile(r"(?<![\[\d])\d+")  # other than that of a citation


class Conclusion(NamedTuple):
    rule: Provision
    quotation: str  # the answer up to the rule's label
    sentences: list[str]  # all that follows the connective
    forces: frozenset[Force]  # of the first of those


def read_conclusions(
    provisions: Sequence[Provision], answer: str, language: str, lexicon: Lexicon
) -> Iterator[Conclusion]:
    """Yield a conclusion for each provision that the answer quotes and labels."""
    phrases = phrases_for(language)
    for rule in (each for each in provisions if each.force in phrases.labels):
        ending = f" {phrases.labels[rule.force]} {phrases.connective}"
        quotation, is_labelled, rest = answer.partition(ending)
        if is_labelled and rule.sentence.text in quotation:
            sentences = _SENTENCE_END.split(rest.strip())
            forces = read_forces(sentences[0], lexicon=lexicon, language=language)
            yield Conclusion(rule, quotation, sentences, frozenset(forces))


def with_softening(
    found: Check, conclusions: Sequence[Conclusion], language: str, lexicon: Lexicon
) -> Check:
    """Fault a conclusion from a binding rule that has words of advice, and none that bind."""
    cues = cues_for(lexicon, language)
    for rule, quotation, (text, *_), forces in conclusions:
        soft = cues["advised"].search(text) or cues["discouraged"].search(text)
        binds = not forces.isdisjoint(BINDING) or cues["required"].search(text)
        if (
            rule.force in BINDING
            and soft
            and not binds
            and soft[0].lower() not in quotation.lower()
        ):
            finding = make_finding(
                "weakened", rule, message="drift", said="recommendation", words=soft[0], clause=text
            )
            return replace(found, verdict="weakened", findings=(finding, *found.findings))
    return found


def is_in_doubt(conclusion: Conclusion, question: str, language: str, lexicon: Lexicon) -> bool:
    """Return whether a conclusion goes along with a question that suggests another force.

    It is not in doubt if it denies something, or if it adds what the quotation lacks: a number, an
    exception, or a force that the question did not suggest. A permission or an exemption would read
    as a Yes if it stood alone, so its conclusion stays too.
    """
    rule, quotation, sentences, forces = conclusion
    asked = read_question(question, [rule], lexicon).asked
    if asked is None or rule.force not in STRENGTHS or _strength(rule.force) == _strength(asked):
        return False
    if any(_strength(each) != _strength(asked) for each in forces):
        return False
    text = " ".join(sentences)
    return not (
        cues_for(lexicon, language)["negations"].search(sentences[0])
        or {*_NUMBER.findall(text)} - {*_NUMBER.findall(quotation)}
        or re.search(rf"(?i)\b(?:{'|'.join(phrases_for(language).turns)})\b", text)
        or any(map(makes_exception, sentences))
    )


def _strength(force: Force) -> str:
    return STRENGTHS.get(force, "free")
