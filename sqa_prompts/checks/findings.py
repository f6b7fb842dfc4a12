"""What a check returns."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from rcd_io.text import read_yaml
from sqa_prompts.forces import Force, Provision
from sqa_prompts.forces.force import OF_OMISSION

# The logic of forces: what it means to state one where the provision has another.

Verdict = Literal["reversed", "weakened", "strengthened", "unstated", "kept"]
VERDICTS: tuple[Verdict, ...] = ("reversed", "weakened", "strengthened", "unstated", "kept")

BINDING: tuple[Force, ...] = ("obligation", "prohibition")
ADVISORY: tuple[Force, ...] = ("recommendation", "discouragement")
FREE: tuple[Force, ...] = ("permission", "exemption", "possibility")
FOR: tuple[Force, ...] = ("obligation", "recommendation")
AGAINST: tuple[Force, ...] = ("prohibition", "discouragement")

# To say that something can be left undone is to exempt from it.
CONVERSE: dict[Force, Force] = OF_OMISSION | {"possibility": "exemption"}
# What is left of a force that is denied: "not required", "not allowed".
DENIAL: dict[Force, Force] = {
    "obligation": "exemption",
    "prohibition": "permission",
    "recommendation": "discouragement",
    "discouragement": "permission",
    "permission": "prohibition",
    "exemption": "obligation",
    "possibility": "possibility",
}
_OPPOSED: dict[Force, tuple[Force, ...]] = {
    "obligation": ("prohibition", "discouragement"),
    "recommendation": ("prohibition", "discouragement"),
    "prohibition": ("obligation", "recommendation", "permission", "possibility"),
    "discouragement": ("obligation", "recommendation"),
    "permission": ("prohibition", "discouragement"),
    "exemption": ("prohibition",),
    "possibility": ("prohibition",),
}


def strength(force: Force) -> int:
    return 2 if force in BINDING else 1 if force in ADVISORY else 0


def drift(rule: Force, stated: Force) -> Verdict:
    """For a force that is stated of the very action that the rule is about."""
    return "reversed" if stated in _OPPOSED[rule] else by_strength(rule, stated)


def by_strength(rule: Force, stated: Force) -> Verdict:
    gap = strength(stated) - strength(rule)
    return "strengthened" if gap > 0 else "weakened" if gap < 0 else "kept"


_LONGEST = 160  # characters of a quotation in a message


@dataclass(frozen=True)
class Finding:
    # A verdict other than kept, or missing_item, dropped_condition, dropped_exception,
    # wrong_number, wrong_actor, wrong_order, contradicted or unsupported.
    kind: str
    message: str  # one sentence, for a person or for asking a model again
    response_words: str | None
    provision_words: str | None
    response_force: Force | None
    provision_force: Force | None


@dataclass(frozen=True)
class Check:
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
    """`words` are the response's, within its `clause`; `source` is a part of the provision."""
    names = _messages()["forces"]
    text = _messages()["findings"][message or kind].format(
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


@cache
def _messages() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("messages.yaml"))
