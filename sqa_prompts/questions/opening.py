"""Whether a provision answers a question with a yes or a no."""

from dataclasses import dataclass
from typing import Literal

from sqa_prompts.forces import Provision
from sqa_prompts.forces.force import OF_OMISSION
from sqa_prompts.questions.cues import Cues
from sqa_prompts.questions.matching import Matcher
from sqa_prompts.questions.scope import Scope
from sqa_prompts.questions.wording import Stance, Wording

Opening = Literal["yes", "no"]

# For each stance, the forces that say yes and those that say no. Any other leaves it open.
_ANSWERS: dict[Stance, tuple[str, str]] = {
    # "Shall not exceed 30" requires something, and "shall be kept shut" forbids something.
    "required": ("obligation", "recommendation discouragement permission exemption"),
    "forbidden": ("prohibition", "recommendation discouragement permission exemption"),
    "merely": ("recommendation discouragement", "obligation prohibition"),
    "optional": ("recommendation permission exemption", "obligation prohibition"),
    "advised": ("obligation recommendation", "prohibition discouragement"),
    "should": ("obligation recommendation", "prohibition discouragement exemption"),
    "discouraged": ("prohibition discouragement", "obligation recommendation permission"),
    "allowed": ("obligation recommendation discouragement permission exemption", "prohibition"),
}
_ABOUT_STRENGTH = ("required", "forbidden", "merely", "optional")
# A Yes to these tells nobody to go ahead, so it needs no closer match than a No does.
_CAUTIOUS = ("forbidden", "discouraged", "merely", "optional")
_LENIENT = ("recommendation", "discouragement", "permission")


@dataclass(frozen=True)
class Bearing:
    opening: Opening | None = None
    contrary: bool = False  # the question is about leaving the action undone
    applies: bool | None = None  # False if a limit or an exception takes the question's case out
    unsure: bool = False  # the provision may not be about the question's case at all


def bearing(wording: Wording, provision: Provision, matcher: Matcher, cues: Cues) -> Bearing:
    """The guard overrules a model with this, so whatever is in doubt is left open."""
    if not wording.polar or wording.stance is None or provision.force == "possibility":
        return Bearing()
    stance, scope = wording.stance, Scope(wording, provision, matcher, cues)
    contrary = scope.contrary()
    # To "Don't I have to?" either word misleads.
    if contrary is None or cues["negations"].match(wording.asking) or scope.turns_on_a_proviso():
        return Bearing()
    if scope.swaps.the_time() or scope.swaps.the_party():
        return Bearing(contrary=contrary, unsure=True)
    force = OF_OMISSION[provision.force] if contrary else provision.force
    applies = scope.applies()
    yes, no = (force in forces.split() for forces in _ANSWERS[stance])
    if stance in _ABOUT_STRENGTH and provision.force in _LENIENT:
        # What a rule does not require or forbid, it does not in any case.
        return Bearing("yes" if yes else "no" if no else None, contrary, applies)
    opening: Opening | None = None
    if applies is False:
        exceeds = stance == "allowed" and not contrary and force in ("obligation", "permission")
        opening = "no" if exceeds else None
    elif applies and no:
        opening = "no"
    elif applies and yes and (contrary or stance in _CAUTIOUS):
        opening = "yes"
    elif applies and yes and scope.swaps.the_action():
        return Bearing(unsure=True)
    elif applies and yes and scope.is_plain():
        opening = "yes"
    return Bearing(opening, contrary, applies if opening or not yes else applies and None)
