"""A provision taken apart so that it can be turned into a question."""

import re
from dataclasses import dataclass
from typing import Any

from sqa_prompts.drafts.capitals import Capitals
from sqa_prompts.drafts.wording import any_of, one_line, wordings
from sqa_prompts.forces import Provision

_LONGEST_SUBJECT = 14  # words


@dataclass(frozen=True)
class Parts:
    front: str  # "If it snows"
    subject: str  # empty where a front has moved it behind the verb, into the action
    verb: str
    said: list[str]  # the words of force
    action: str


def parts_of(provision: Provision, capitals: Capitals) -> Parts | None:
    """None for a provision whose grammar no frame fits."""
    wording, modals = wordings()[provision.sentence.language], provision.sentence.modals
    modal, text = provision.modal, provision.sentence.text
    said = text[modal.start : modal.end].lower().split()
    is_alone = all(other.subordinate for other in modals if other is not modal)
    action = one_line(text[modal.end : None if is_alone else modal.clause[1]]).rstrip(" .,;")
    if not (is_alone or _ends_cleanly(provision, wording)):
        return None
    action = re.sub(wording.get("reason", "$"), "", action)
    verb, action = _plain_infinitive(said[0], action, wording)
    start = _front_and_subject(one_line(text[: modal.start]), provision, wording)
    if not start or not _is_simple(verb, said, wording) or len(start[1].split()) > _LONGEST_SUBJECT:
        return None
    front, subject = start
    if subject.lower() in wording["impersonal"] and verb in wording["copulas"]:
        return None
    first, last = action.partition(" ")[0], action.rpartition(" ")[2]
    if (
        not first[:1].isalnum()
        or last in wording["clause_words"]
        or (" " not in action and not is_alone)
    ):
        return None  # cut off in the middle
    if first in wording.get("hedges", ()):
        return None  # "may wish to" advises
    if wording.get("verb_second") and first in wording["vague"]:
        return None  # a pronoun is the subject, and stands behind the verb
    subject = subject if front else capitals.within_sentence(subject, wording)
    return Parts(front, subject, verb, said, action)


def _ends_cleanly(provision: Provision, wording: dict[str, Any]) -> bool:
    """Whether a whole clause follows its own; in "…as this could fail" the cut is mid-clause."""
    sentence, end = provision.sentence, provision.modal.clause[1]
    later = [m for m in sentence.modals if m.start >= end and not m.subordinate]
    if not later or ";" in sentence.text[end - 1 : end + 2]:
        return True
    finite = (*wording["verbs"], *wording.get("plural_verbs", ()), *wording["copulas"])
    joined = any_of(wording["joiners"] + wording["contrasts"]).match(
        sentence.text[end:].lstrip(", ")
    )
    return bool(joined) and later[0].words.split()[0].lower() in finite


def _is_simple(verb: str, said: list[str], wording: dict[str, Any]) -> bool:
    """Whether a bare infinitive follows its words of force."""
    if said[-1] == wording.get("infinitive_marker"):
        return True
    is_modal = verb in (*wording["verbs"], *wording.get("plural_verbs", ()))
    return is_modal and all(word in wording["positives"] for word in said[1:])


def _plain_infinitive(verb: str, action: str, wording: dict[str, Any]) -> tuple[str, str]:
    if verb in wording.get("passive_verbs", ()):
        return (verb if re.search(wording["plain_infinitive"]["pattern"], action) else ""), action
    if verb not in wording.get("plain_infinitive", {}).get("verbs", ()):
        return verb, action
    plain, count = re.subn(wording["plain_infinitive"]["pattern"], r"\1\2", action)
    return wording["plain_infinitive"]["verbs"][verb] if count == 1 else "", plain


def _front_and_subject(
    before: str, provision: Provision, wording: dict[str, Any]
) -> tuple[str, str] | None:
    """Where the verb comes second, a fronted phrase leaves the subject in the action."""
    if not before:
        return None
    if wording.get("verb_second"):
        if before.split()[0].lower() in wording["fronts"]:
            return (before.rstrip(","), "") if "," not in before[:-1] else None
        return ("", before) if before.count(",") % 2 == 0 else None
    subject = one_line(provision.subject)
    front = before.removesuffix(subject).rstrip()
    if not subject or front == before or front[-1:] not in ("", ",") or "," in subject[-1:]:
        return None
    is_front = any_of(wording["fronts"]).match
    if (front and not is_front(front)) or is_front(subject):
        return None
    if "," in subject and not any_of(wording["joiners"]).search(subject.rpartition(",")[2]):
        return None  # no list, so the comma ends something else
    return front.rstrip(","), subject
