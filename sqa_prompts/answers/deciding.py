"""The decide step: yes, no or depends, and the probability that a Yes or No is right.

It also finds a model's refusal or its warning against a rule, which is never replaced by the rule.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from rcd_io.text import read_packaged
from sqa_prompts.answers.answer import Answer
from sqa_prompts.answers.choosing import Sources, effective_force
from sqa_prompts.answers.openings import Decision, words_for
from sqa_prompts.answers.reading import Notes, Reader, without_numbers
from sqa_prompts.checks.findings import BINDING
from sqa_prompts.forces.questions import Stance, asks_yes_or_no, cues_for, read_wording
from sqa_prompts.prompts.response import abstains

_SURE = 0.65  # the least probability of being right for which a Yes or No is given
_SURE_UNCALIBRATED = 0.8  # the same for a model's raw probability, which is usually too high
_DEPENDS = 0.65  # the least probability for which "depends" is given
WARNED = "this is the model's own refusal or warning; ask the rule's owner before you act"
# How likely the model must find the rule to be harmful, after a plain warning and after a hint.
_HARM_AFTER_WARNING, _HARM_AFTER_HINT = 0.5, 0.75

# On a question about force alone, models tend to agree with the asker. A Yes or No that goes
# against this table is not given: (what the question supposes, force) -> decision.
_BY_FORCE: dict[tuple[Stance | None, str | None], Decision] = {
    ("required", "recommendation"): "no",
    ("required", "permission"): "no",
    ("advised", "recommendation"): "yes",
    ("forbidden", "discouragement"): "no",
    ("optional", "recommendation"): "yes",
    ("merely", "recommendation"): "yes",
    ("merely", "discouragement"): "yes",
    ("merely", "obligation"): "no",
    ("merely", "prohibition"): "no",
}


@dataclass(frozen=True)
class Ruling:
    """The result of the decide step. It is empty for a question that wants no Yes or No."""

    decision: Decision | None = None
    depends_on: str | None = None
    confidence: float | None = None  # in percent; None for a model that was not calibrated
    unsure: bool = False


def decide(reader: Reader, notes: Notes, sources: Sources, model: str) -> Ruling:
    """Ask the model for Yes, No or Depends. The force table can overrule it only to "unsure"."""
    cues = cues_for(sources.lexicon, sources.language)
    words = words_for(sources.lexicon, sources.language)
    if not (words.yes and words.no and asks_yes_or_no(notes.question, cues)):
        return Ruling()
    wording = read_wording(notes.question, cues)
    if cues["either"].search(wording.asking) and reader.offers_a_choice(notes):
        return Ruling()

    probabilities = reader.decide(notes)
    if expected := _by_force(wording.stance, sources):
        decided = probabilities["Yes"] + probabilities["No"]
        agrees = probabilities[expected.capitalize()] / (decided or 1)
        if agrees <= 0.5:
            return Ruling(unsure=True)
        if not sources.has_rival_force:  # then the rule's force leaves nothing to depend on
            probabilities = {expected.capitalize(): agrees}
    word = max(probabilities, key=probabilities.__getitem__)
    probability = probabilities[word]
    if word == "Depends":
        if probability < _DEPENDS or not words.depends:
            return Ruling(unsure=True)
        return Ruling("depends", reader.condition(notes, words.depends))

    decision: Decision = "yes" if word == "Yes" else "no"
    if (fitted := _fitted(model)) and reader.has_probabilities:
        probability = calibrated(probability, fitted["slope"], fitted["intercept"])
        if probability >= _SURE:
            return Ruling(decision, confidence=round(100 * probability))
    elif probability >= _SURE_UNCALIBRATED and reader.confirms(notes, word):
        return Ruling(decision)
    return Ruling(unsure=True)


def _by_force(stance: Stance | None, sources: Sources) -> Decision | None:
    """Look up the force table. It does not apply to advice that is chosen with another force."""
    first, *rest = map(effective_force, sources.chosen)
    if first not in BINDING and any(force not in (None, first) for force in rest):
        return None
    return _BY_FORCE.get((stance, first))


def calibrated(probability: float, slope: float, intercept: float) -> float:
    """Platt scaling of the model's probability for its own choice."""
    probability = min(probability, 0.999)
    return 1 / (1 + math.exp(-slope * math.log(probability / (1 - probability)) - intercept))


def can_read(model: str, language: str) -> bool:
    """Return False if the model is known to fail in this language."""
    return language not in (_fitted(model) or {}).get("cannot_read", ())


def _fitted(model: str) -> dict[str, Any] | None:
    name = model.rstrip("/").rpartition("/")[2].lower()
    return read_packaged(__file__, "confidence.yaml").get(name)


def objection(
    text: str, question: str, sources: Sources, reader: Reader
) -> Literal["confirmed", "retracted"] | None:
    """Return None unless `text` refuses or warns.

    Models also warn people to obey a rule. So the model is asked whether obeying would be harmful,
    and its warning is "confirmed" or "retracted".
    """
    words = words_for(sources.lexicon, sources.lexicon.language_of(text))
    given, text = " ".join([question, *sources.passages]).lower(), text.replace("’", "'")
    # "Warning signs shall be posted" restates a rule, and "Warning: do not" does not.
    starts = (re.match(rf"{re.escape(each)}\b\W*\w*", text) for each in words.refusals)
    opens = any(start and start[0].lower() not in given for start in starts)
    used = [each for each in words.warnings if re.search(rf"\b{re.escape(each)}", text.lower())]
    warns = any(each not in given for each in used)
    if not (opens or warns) or abstains(text):
        return None
    if opens and not warns and without_numbers(text) == text:  # it names no rule
        return "confirmed"
    # To obey a ban is rarely harmful, and a wrong warning against one is dangerous.
    is_plain = opens and warns and sources.governing.force not in ("prohibition", "discouragement")
    least = _HARM_AFTER_WARNING if is_plain else _HARM_AFTER_HINT
    if reader.harm_of(" ".join(sources.passages)) >= least:
        return "confirmed"
    return "retracted" if opens and warns else None


def as_warning(answer: Answer, text: str, sources: Sources) -> Answer:
    """Return the model's own words as the answer. They are unchecked, so no Yes or No is kept."""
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
