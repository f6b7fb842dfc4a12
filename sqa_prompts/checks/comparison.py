"""The verdict on one claim, taken alone."""

from sqa_prompts.checks.asking import Asking
from sqa_prompts.checks.claim import Claim
from sqa_prompts.checks.converse import has_opposite, is_converse
from sqa_prompts.checks.drift import (
    ADVISORY,
    AGAINST,
    BINDING,
    CONVERSE,
    FOR,
    FREE,
    Verdict,
    by_strength,
    drift,
)
from sqa_prompts.checks.vocabulary import Terms


def compare(claim: Claim, asking: Asking) -> Verdict | None:
    """None for a claim that says nothing on its rule's force."""
    mark, rule = claim.mark, claim.tie.rule
    is_same_command = rule.provision.modal.imperative and mark.force == rule.force
    if claim.copied or is_same_command:
        return "kept"
    if mark.kind == "command" and mark.force == "obligation":
        return None  # advice is given in the imperative too
    if mark.force == "possibility" != rule.force and len(claim.tie.new) > 1 + claim.has(
        "addressees"
    ):
        return None  # "Dust can cause fires."
    if mark.denied:  # "more than advice"
        if mark.force not in ADVISORY or rule.force in FREE:
            return None
        return by_strength(rule.force, "obligation")
    if rule.force in ADVISORY and claim.clause.scan.has("vague", mark.places):
        return "kept" if (mark.force in FOR) == (rule.force in FOR) else None
    if rule.restriction and mark.force == "permission" and _admits_others(claim):
        return "reversed"
    if mark.restricted and rule.force not in FREE:
        return by_strength(rule.force, "prohibition")
    if mark.kind == "nouns" and mark.force in FOR and not claim.tie.terms:
        # A ban is "a requirement" too.
        return by_strength("obligation" if rule.is_restricted else rule.force, mark.force)
    if rule.force in FREE and mark.force not in FREE and _states_terms(claim):
        return by_strength("obligation", mark.force)
    if _omits(claim):
        return drift(rule.force, CONVERSE[mark.force])
    verdict = drift(rule.force, mark.force)
    if verdict == "kept" or _is_beyond(claim, asking):
        return "kept"
    if verdict == "reversed" and is_converse(claim, asking):
        return by_strength(rule.force, mark.force)
    return verdict


def _admits_others(claim: Claim) -> bool:
    """Whether it is "visitors may open it", for "only staff may open it"."""
    clause, rule, vocabulary = claim.clause, claim.tie.rule, claim.tie.rule.vocabulary
    admitted = vocabulary.content(rule.restriction) - rule.verb
    if claim.mark.restricted or vocabulary.covered(admitted, claim.tie.terms):
        return False
    before = range(clause.places.start, claim.mark.first)
    subject = vocabulary.content(clause.without_marks(before))
    others = vocabulary.among(subject, vocabulary.known) - vocabulary.among(subject, rule.terms)
    return claim.has("anyone") or bool(others and admitted <= rule.subject)


def _states_terms(claim: Claim) -> bool:
    """Whether it gives the binding half of a "may only" or a "may, provided that"."""
    rule, terms = claim.tie.rule, claim.tie.terms
    if rule.is_restricted:  # unless it forbids the one thing that is allowed
        is_whole = rule.covered(terms) >= rule.action | rule.subject and not claim.tie.new
        return (
            claim.mark.force != "prohibition" or not is_whole or claim.adds("gates", "contraries")
        )
    named = rule.covered(terms) & (rule.conditions - rule.action - rule.subject)
    is_alone = not rule.has_verb(terms) and not claim.has("conditions")
    return bool(named) and (rule.scan.has("conditions") or bool(rule.approvals)) and is_alone


def _omits(claim: Claim) -> bool:
    """Whether it is like "must skip the test", said of a rule about doing the test."""
    rule, mark = claim.tie.rule, claim.mark
    return (
        claim.clause.scan.has("omissions", range(mark.last + 1, mark.last + 2))
        and mark.force in FOR
        and rule.force in FOR
        and rule.has_verb(claim.tie.terms)
        and len(claim.tie.new) < 2
        and not rule.scan.has("contraries")
    )


def _is_beyond(claim: Claim, asking: Asking) -> bool:
    """Whether it speaks of what lies beyond its rule's limit, condition or exception."""
    rule, force, terms = claim.tie.rule, claim.mark.force, claim.tie.terms
    is_outside = asking.is_outside(rule)
    if rule.force in FREE and force in BINDING:
        if rule.scan.has("limits") and claim.has("limits"):
            return force == "prohibition" or (claim.has("bounds") and not rule.has_verb(terms))
        is_narrow = bool(rule.conditions or rule.exceptions) or rule.scan.has("provisos")
        is_other = is_outside or (is_narrow and claim.adds("gates", "contraries"))
        return force == "prohibition" and is_other
    if rule.force in FREE or force not in FREE:
        return False
    if is_outside:
        return True
    if rule.covered(terms) & (rule.exceptions - rule.action - rule.subject):
        return not claim.has("exceptions", "contraries", "negators")
    if force == "exemption" or any(mark.kind == "hedges" for mark in claim.clause.marks):
        return False
    if rule.force in AGAINST and rule.scan.has("limits") and claim.has("limits", "bounds"):
        return claim.has("bounds") or claim.has("uppers") != rule.scan.has("uppers")
    return _is_release(claim) or (rule.force in AGAINST and has_opposite(terms, rule))


def _is_release(claim: Claim) -> bool:
    """Whether it is "may enter once it is locked", for "shall be locked before entry"."""
    clause, rule = claim.clause, claim.tie.rule
    gates, releases = rule.scan["gates"], clause.scan.within("releases", clause.places)
    if not gates or not releases or claim.has("contraries", "concessions"):
        return False
    awaited: Terms = rule.vocabulary.own(
        rule.scan.text(range(gates[0][0], len(rule.scan.tokens.words)))
    )
    awaited = rule.terms - awaited if rule.force in FOR else awaited
    given = rule.vocabulary.content(clause.without_marks(range(releases[0][0], clause.places.stop)))
    return bool(rule.covered(given) & awaited)
