"""Whether a model's wording of a question may stand in for the framed one."""

import re

from sqa_prompts.drafts.frames import Framed
from sqa_prompts.drafts.rules import Rule
from sqa_prompts.drafts.wording import any_of, wordings
from sqa_prompts.forces import Lexicon
from sqa_prompts.metrics.overlap import words
from sqa_prompts.questions import read_question
from sqa_prompts.questions.cues import cues_for

_LEAST_OWN = 0.7  # of its content words, the share that must be the framed question's
_SAME = ("language", "polar", "stance")
# Cues that turn a question round, as "without" or "skip" does.
_TURNS = ("omitting", "lacking", "negations")
_NUMBER = re.compile(r"\d+")


def is_rewording(question: str, framed: Framed, rule: Rule, lexicon: Lexicon) -> bool:
    """It asks the same of the same provision, so that the row's answer still holds."""
    said, negation = iter(words(question)), any_of(wordings()[rule.language]["positives"])
    new, old = (lexicon.terms(text, rule.language) for text in (question, framed.question))
    cues = cues_for(lexicon, rule.language)
    kept = set(new) & set(old)
    after, before = (
        read_question(q, rule.neighbours, lexicon) for q in (question, framed.question)
    )
    return (
        all(word in said for word in words(framed.frame))  # in their order
        and len(question) <= 1.2 * len(framed.question)  # a small model loops
        and len(kept) >= max(_LEAST_OWN * len(set(new)), len(set(old)) / 2)
        and not (set(new) - kept) & set(lexicon.terms(framed.gap, rule.language))
        and set(_NUMBER.findall(question)) <= set(_NUMBER.findall(framed.question))
        and negation.findall(question) == negation.findall(framed.question)
        and after.governing is rule.provision
        and all(getattr(after, name) == getattr(before, name) for name in _SAME)
        and all(_count(cues[n], question) == _count(cues[n], framed.question) for n in _TURNS)
    )


def _count(pattern: re.Pattern[str], text: str) -> int:
    return len(pattern.findall(text))
