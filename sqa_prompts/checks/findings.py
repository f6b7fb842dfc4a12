"""The results of a check, and the tables that compare two forces."""

from dataclasses import dataclass
from typing import Literal

from rcd_io.text import read_packaged
from sqa_prompts.forces import Force, Provision
from sqa_prompts.forces.force import OF_OMISSION

Verdict = Literal["reversed", "weakened", "strengthened", "unstated", "kept"]
VERDICTS: tuple[Verdict, ...] = ("reversed", "weakened", "strengthened", "unstated", "kept")

BINDING: tuple[Force, ...] = ("obligation", "prohibition")
ADVISORY: tuple[Force, ...] = ("recommendation", "discouragement")
FREE: tuple[Force, ...] = ("permission", "exemption", "possibility")
FOR: tuple[Force, ...] = ("obligation", "recommendation")
AGAINST: tuple[Force, ...] = ("prohibition", "discouragement")

# The force on an action, given the force on omitting it. "Can skip" is an exemption.
CONVERSE: dict[Force, Force] = OF_OMISSION | {"possibility": "exemption"}
# The force that results from denying one: "not required", "not allowed".
DENIAL: dict[Force, Force] = {
    "obligation": "exemption",
    "prohibition": "permission",
    "recommendation": "discouragement",
    "discouragement": "permission",
    "permission": "prohibition",
    "exemption": "obligation",
    "possibility": "possibility",
}
# For each force of a rule, the stated forces that reverse it.
_OPPOSED: dict[Force, tuple[Force, ...]] = {
    "obligation": ("prohibition", "discouragement"),
    "recommendation": ("prohibition", "discouragement"),
    "prohibition": ("obligation", "recommendation", "permission", "possibility"),
    "discouragement": ("obligation", "recommendation"),
    "permission": ("prohibition", "discouragement"),
    "exemption": ("prohibition",),
    "possibility": ("prohibition",),
}

_LONGEST = 160  # characters of a quotation in a message


@dataclass(frozen=True)
class Finding:
    """One fault in a response."""

    # A verdict other than kept, or missing_item, dropped_condition, dropped_exception,
    # wrong_number, wrong_actor, wrong_order, contradicted or unsupported.
    kind: str
    message: str  # one sentence, for a person or for a model's retry prompt
    response_words: str | None
    provision_words: str | None
    response_force: Force | None
    provision_force: Force | None


@dataclass(frozen=True)
class Check:
    """The result of checking one response."""

    verdict: Verdict  # on force; `kept` means that no drift was found, not that the answer is right
    findings: tuple[Finding, ...]  # empty when no fault was found
    force: Force | None  # the governing provision's
    provisions: tuple[Provision, ...]  # those that the response restates, the governing one first
    meaning: bool = False  # whether meaning was judged; if not, the word rules alone were used


def make_finding(
    kind: str,
    provision: Provision | None,
    *,
    message: str | None = None,
    said: Force | None = None,
    words: str | None = None,
    clause: str | None = None,
    source: str | None = None,
) -> Finding:
    """Return a finding with its message from `messages.yaml`.

    `message` names the template, which is `kind` by default. `said`, `words` and `clause` are the
    response's force, its faulty words and their clause. `source` is the passage's words.
    """
    messages = read_packaged(__file__, "messages.yaml")
    names = messages["forces"]
    text = messages["findings"][message or kind].format(
        said=names.get(said),
        words=_short(words),
        source=_short(source),
        force=provision and names[provision.force],
        modal=provision and provision.modal.words,
    )
    if provision is None:
        return Finding(kind, text, clause or words, source, said, None)
    source = source or provision.sentence.text[slice(*provision.modal.clause)]
    return Finding(kind, text, clause or words, source, said, provision.force)


def _short(text: str | None) -> str:
    text = " ".join((text or "").split()).rstrip(".")
    return text if len(text) <= _LONGEST else text[:_LONGEST].rsplit(" ", 1)[0] + " …"


def _strength(force: Force) -> int:
    return 2 if force in BINDING else 1 if force in ADVISORY else 0


def drift(rule: Force, stated: Force) -> Verdict:
    """Return the verdict on stating one force where the rule has another for the same action."""
    return "reversed" if stated in _OPPOSED[rule] else by_strength(rule, stated)


def by_strength(rule: Force, stated: Force) -> Verdict:
    """Return the verdict from strength alone, whether the forces are for or against the action."""
    gap = _strength(stated) - _strength(rule)
    return "strengthened" if gap > 0 else "weakened" if gap < 0 else "kept"
