"""Rules given as orders, as manuals give them: "Keep the lid shut"."""

from sqa_prompts.drafts.parts import Parts
from sqa_prompts.drafts.wording import any_of, capitalised, one_line, wordings
from sqa_prompts.forces import Provision


def imperative_parts(provision: Provision) -> Parts | None:
    """The order with a subject. None where its language's verb would have to change."""
    sentence, modal = provision.sentence, provision.modal
    wording = wordings()[sentence.language]
    entry = wording.get("imperatives")
    is_alone = all(other.subordinate for other in sentence.modals if other is not modal)
    front = one_line(sentence.text[: modal.start])
    if not (entry and is_alone and provision.force in entry["advice"]):
        return None
    if front and not (front.endswith(",") and any_of(wording["fronts"]).match(front)):
        return None
    order = one_line(sentence.text[modal.start :]).rstrip(" .!")
    opening = any_of(entry["openings"]).match(order)
    action = order[opening.end() :].lstrip() if opening else order
    is_negative = provision.force == "prohibition"
    if " " not in action or (is_negative and not opening):
        return None
    said = ["not"] if is_negative else []
    return Parts(front.rstrip(","), entry["subject"], "", said, action[0].lower() + action[1:])


def as_advice(provision: Provision, parts: Parts) -> str:
    """An order has no word of force to change, so its canard gets one."""
    sentence = provision.sentence
    advice = wordings()[sentence.language]["imperatives"]["advice"][provision.force]
    text = ", ".join(filter(None, [parts.front, f"{advice} {parts.action}"]))
    text = capitalised(text) + ("" if text.endswith(":") else ".")
    return one_line(provision.quote.replace(sentence.text, text, 1))
