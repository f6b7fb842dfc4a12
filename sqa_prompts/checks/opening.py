"""A response's Yes or No. It is faulted only on good evidence, since words cannot tell much."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqa_prompts.checks.asking import Asking
from sqa_prompts.checks.clauses import Clause
from sqa_prompts.checks.drift import (
    ADVISORY,
    AGAINST,
    CONVERSE,
    DENIAL,
    FREE,
    Verdict,
    by_strength,
    drift,
)
from sqa_prompts.checks.entailment import Entailment
from sqa_prompts.checks.rules import Rule
from sqa_prompts.checks.sources import Sources
from sqa_prompts.forces import Force
from sqa_prompts.forces.force import OF_OMISSION
from sqa_prompts.questions import Reading
from sqa_prompts.questions.wording import Stance

_FIRST_CLAUSES = 4
_LONGEST_LABEL = 4  # words of a heading or a greeting before it

# The force table. For each stance of a question, the forces of the act asked about that make the
# answer Yes, and those that make it No. Any other force leaves it open.
_ANSWERS: dict[Stance | None, tuple[str, str]] = {
    "required": ("obligation", "recommendation discouragement permission exemption"),
    "forbidden": ("prohibition", "recommendation discouragement permission exemption"),
    "merely": ("recommendation discouragement", "obligation prohibition"),
    "optional": ("recommendation permission exemption", "obligation prohibition"),
    "advised": ("obligation recommendation", "prohibition discouragement"),
    "should": ("obligation recommendation", "prohibition discouragement exemption"),
    "discouraged": ("prohibition discouragement", "obligation recommendation permission"),
    "allowed": ("obligation recommendation discouragement permission exemption", "prohibition"),
}


@dataclass(frozen=True)
class Opening:
    yes: bool
    words: str
    qualified: bool  # "Yes, but only once it is locked."
    end: int  # where the rest of the response begins


def read_opening(clauses: Sequence[Clause]) -> Opening | None:
    for clause in clauses[:_FIRST_CLAUSES]:
        if clause.sentence.text.endswith("?"):
            continue
        scan, preambles = clause.scan, clause.scan.places("preambles")
        for at in clause.places:
            if opening := _opening_at(clause, at):
                return opening
            if scan.tokens.is_word(at) and at not in preambles:
                if clause.marks or len(clause.places) > _LONGEST_LABEL:
                    return None
                break
    return None


def _opening_at(clause: Clause, at: int) -> Opening | None:
    scan = clause.scan
    for first, last in scan["conditional_openings"]:
        if first == at:
            return Opening(True, scan.text(range(at, last + 1)), True, clause.start)
    found = [
        (last, name == "affirmations")
        for name in ("affirmations", "refusals")
        for first, last in scan[name]
        if first == at
        and (not scan.tokens.is_word(last + 1) or at in scan.places("plain_affirmations"))
    ]
    if not found:
        return None
    last, yes = max(found)
    if scan.has("assents", range(at, at + 1)) and scan.tokens.at(last + 1) == "!" and yes:
        return None  # "Sure!" only agrees to answer
    qualified = scan.has("qualifiers", range(last, len(scan.tokens.words)))
    end = clause.sentence.start + scan.tokens.spans[last][1]
    return Opening(yes, scan.text(range(at, last + 1)), qualified, end)


def agrees(opening: Opening, asking: Asking, rule: Rule) -> bool | None:
    """Return whether the force table gives this answer, were the question about the rule's act."""
    force = OF_OMISSION[rule.force] if asking.omitted(rule) else rule.force
    yes, no = (force in forces.split() for forces in _ANSWERS.get(asking.stance, ("", "")))
    return opening.yes == yes if yes or no else None


def weigh_opening(
    opening: Opening,
    asking: Asking,
    reading: Reading,
    rule: Rule,
    sources: Sources,
    model: Entailment | None,
    *,
    is_restated: bool,
) -> tuple[Verdict, Force | None]:
    """Return the verdict on a Yes or No, and the force that it implies.

    `is_restated` is whether the rest of the response states the rule's force.
    """
    if reading.asked is None or asking.is_negated or rule.force == "possibility":
        return "kept", None
    implied = reading.asked if opening.yes else DENIAL[reading.asked]
    if asking.stance == "merely" and not opening.yes:
        implied = "obligation"
    force = CONVERSE[implied] if asking.omitted(rule) else implied
    verdict = (by_strength if asking.stance == "merely" else drift)(rule.force, force)
    is_wrong = agrees(opening, asking, rule) is False

    if (is_within := asking.within(rule)) is not None:
        is_broken = _breaks_limit(opening, asking, rule, is_within)
        if is_broken or verdict != "strengthened":
            return ("reversed" if is_broken else "kept"), implied
    if verdict == "kept" or (is_restated and (not is_wrong or _is_loose(opening, asking))):
        return "kept", implied
    if rule.is_matter_of_fact and not is_wrong:
        return "kept", implied
    # Advice binds nobody in any case. A response that gives it as its reason has named the act.
    is_hardened = verdict == "strengthened" and rule.force in ADVISORY
    if is_hardened and (is_restated or is_within is not None):
        return verdict, implied
    if not is_hardened and _may_not_apply(opening, asking, rule, sources, is_restated):
        return "kept", implied
    match = asking.match(rule, model)
    if match is None or (match == "narrower" and not is_hardened and _is_wider(asking, rule)):
        return "kept", implied
    # A bare "Yes" to "Should I?" is not wrong of a requirement, but does not state it.
    return (verdict if reading.about_force or verdict == "reversed" else "unstated"), implied


def _breaks_limit(opening: Opening, asking: Asking, rule: Rule, is_within: bool) -> bool:
    """Return whether a Yes allows a number that the rule's limit does not."""
    if not opening.yes or asking.stance != "allowed" or asking.omitted(rule) or rule.exceptions:
        return False
    if not rule.has_verb(asking.terms) or opening.qualified:
        return False
    if rule.force == "prohibition":
        return is_within
    return not is_within and rule.force in ("obligation", "permission")


def _may_not_apply(
    opening: Opening, asking: Asking, rule: Rule, sources: Sources, is_restated: bool
) -> bool:
    """Return whether a condition, an exception or another sentence may decide the asker's case."""
    vocabulary, wording = rule.vocabulary, asking.wording
    if asking.names_asker or asking.is_outside(rule):
        return True
    if asking.scan.has("whole_questions") and asking.stance != "merely":
        return True  # "Is it enough to sign?" asks what else there is
    provisos = rule.conditions | rule.exceptions | vocabulary.own(*rule.approvals)
    is_narrow = bool(provisos) or rule.is_restricted or rule.scan.has("terms")
    extra = asking.terms - vocabulary.among(asking.terms, rule.terms)
    others = (each for each in sources.all if each.sentence.text not in rule.provision.quote)
    if any(vocabulary.among(extra, each.terms) for each in others):
        return True
    if not is_narrow:
        return False
    told = vocabulary.content(wording.situation) | (asking.terms - vocabulary.own(wording.doing))
    if opening.qualified or told & extra or (rule.force in FREE and is_restated):
        return True
    if rule.force in FREE or rule.exceptions or rule.approvals:
        lifting = rule.exceptions | vocabulary.own(*rule.approvals, rule.restriction)
        named = rule.covered(asking.terms) & (lifting - rule.verb - rule.subject)
        return bool(named or extra) or is_restated
    return is_restated and not rule.covered(asking.terms) & rule.conditions


def _is_wider(asking: Asking, rule: Rule) -> bool:
    """A ban covers every way of doing the act. A duty or a permission need not."""
    return rule.force not in AGAINST and not asking.omitted(rule)


def _is_loose(opening: Opening, asking: Asking) -> bool:
    """ "No, it is required" may answer "Should I?", and "No, you should not" may "Can I?"."""
    if asking.stance == "allowed" and not opening.yes:
        return True
    return opening.qualified or asking.stance in ("should", "advised", "discouraged")
