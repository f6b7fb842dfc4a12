"""The decide step: yes, no or depends, and how likely a Yes or No is to be right."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rcd_io.text import read_yaml
from sqa_prompts.answers.reading import Notes, Reader
from sqa_prompts.answers.sources import Sources
from sqa_prompts.checks.drift import BINDING
from sqa_prompts.guard.starts import Decision
from sqa_prompts.guard.words import words_for
from sqa_prompts.questions.cues import cues_for
from sqa_prompts.questions.wording import Stance, asks_yes_or_no, read_wording

_SURE = 0.8  # the least probability of being right for which a Yes or No is given
_DEPENDS = 0.7  # the least probability for which "depends" is given

# Models lean on questions about force alone. Once the model has named the provision that covers
# the case, its force answers these.
_BY_FORCE: dict[tuple[Stance | None, str | None], Decision] = {
    ("required", "recommendation"): "no",
    ("forbidden", "discouragement"): "no",
    ("optional", "recommendation"): "yes",
    ("merely", "recommendation"): "yes",
    ("merely", "discouragement"): "yes",
    ("merely", "obligation"): "no",
    ("merely", "prohibition"): "no",
}


@dataclass(frozen=True)
class Ruling:
    """An open question gets an empty one."""

    decision: Decision | None = None
    depends_on: str | None = None
    confidence: float | None = None  # in percent; None for a model that was not calibrated
    unsure: bool = False


def decide(reader: Reader, notes: Notes, sources: Sources, model: str) -> Ruling:
    cues = cues_for(sources.lexicon, sources.language)
    words = words_for(sources.lexicon, sources.language)
    if not (words.yes and words.no and asks_yes_or_no(notes.question, cues)):
        return Ruling()
    wording = read_wording(notes.question, cues)
    if cues["either"].search(wording.asking) and reader.offers_a_choice(notes):
        return Ruling()

    fitted = _fitted(model)
    if settled := _by_force(wording.stance, sources):
        return Ruling(settled, confidence=round(100 * fitted["by_force"]) if fitted else None)

    probabilities = reader.decide(notes)
    word = max(probabilities, key=probabilities.__getitem__)
    probability = probabilities[word]
    if word == "Depends":
        if probability < _DEPENDS or not words.depends:
            return Ruling(unsure=True)
        return Ruling("depends", reader.condition(notes, words.depends))

    decision: Decision = "yes" if word == "Yes" else "no"
    if fitted and reader.has_probabilities:
        probability = calibrated(probability, fitted["slope"], fitted["intercept"])
        if probability >= _SURE:
            return Ruling(decision, confidence=round(100 * probability))
    elif probability >= _SURE and reader.confirms(notes, word):
        return Ruling(decision)
    return Ruling(unsure=True)


def _by_force(stance: Stance | None, sources: Sources) -> Decision | None:
    """Advice settles nothing while a binding provision is chosen too."""
    first, *rest = (None if each.informative else each.force for each in sources.chosen)
    if first not in BINDING and any(force not in (None, first) for force in rest):
        return None
    return _BY_FORCE.get((stance, first))


def calibrated(probability: float, slope: float, intercept: float) -> float:
    """Platt scaling of the model's probability for its own choice."""
    probability = min(probability, 0.999)
    return 1 / (1 + math.exp(-slope * math.log(probability / (1 - probability)) - intercept))


def _fitted(model: str) -> dict[str, float] | None:
    return _calibrations().get(model.rstrip("/").rpartition("/")[2].lower())


@cache
def _calibrations() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("confidence.yaml"))
