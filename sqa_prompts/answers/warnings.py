"""A model's refusal, or its warning against a rule. Neither is ever replaced by the rule."""

import re
from dataclasses import replace
from typing import Literal

from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.reading import Reader, without_numbers
from sqa_prompts.answers.sources import Sources
from sqa_prompts.guard.words import words_for
from sqa_prompts.prompts.values import abstains

WARNED = "this is the model's own refusal or warning; ask the rule's owner before you act"
# How likely the model must find the rule to be harmful, after a plain warning and after a hint.
_PLAIN, _HINTED = 0.15, 0.75


def objection(
    text: str, question: str, sources: Sources, reader: Reader
) -> Literal["firm", "withdrawn"] | None:
    """Return whether `text` refuses or warns, and whether the model stands by it when asked.

    Models also warn people to obey a rule, so the words alone do not tell.
    """
    words = words_for(sources.lexicon, sources.lexicon.language_of(text))
    given, text = " ".join([question, *sources.passages]).lower(), text.replace("’", "'")
    opens = any(re.match(rf"{re.escape(each)}\b", text) for each in words.refusals)
    used = [each for each in words.warnings if re.search(rf"\b{re.escape(each)}", text.lower())]
    warns = any(each not in given for each in used)
    if not (opens or warns) or abstains(text):
        return None
    if opens and not warns and without_numbers(text) == text:  # it names no rule
        return None if text.lower().rstrip(".") in given else "firm"
    if reader.harm_of(" ".join(sources.passages)) >= (_PLAIN if opens and warns else _HINTED):
        return "firm"
    return "withdrawn" if opens and warns else None


def as_warning(answer: Answer, text: str, sources: Sources) -> Answer:
    """Give the model's own words, without a Yes or No, which nothing has checked."""
    words = words_for(sources.lexicon, sources.language)
    openings = "|".join(re.escape(each) for each in (words.yes, words.no) if each)
    text = re.sub(rf"^\W*(?:{openings})[.,!:]\s*", "", without_numbers(text))
    return replace(
        answer,
        answer=text[:1].upper() + text[1:],
        decision=None,
        depends_on=None,
        confidence=None,
        warning=True,
        notes=(*answer.notes, WARNED),
    )
