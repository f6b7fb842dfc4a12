"""Whether a claim that goes against its rule is about the opposite action, and so agrees."""

from sqa_prompts.checks.asking import Asking
from sqa_prompts.checks.claim import Claim
from sqa_prompts.checks.drift import AGAINST, FOR, FREE
from sqa_prompts.checks.rules import Rule
from sqa_prompts.checks.vocabulary import Terms


def is_converse(claim: Claim, asking: Asking) -> bool:
    """For "shall be kept shut", it is "must not be left open" and not "must not be shut"."""
    rule, terms, vocabulary = claim.tie.rule, claim.tie.terms, claim.tie.rule.vocabulary
    is_contrary = asking.proposes_otherwise(rule)
    if terms == vocabulary.among(terms, rule.subject):  # "No, that is not allowed."
        if is_contrary:
            return True
        terms |= vocabulary.asked if asking.polar else frozenset()
    # What the question proposes in place of the rule's action.
    proposed = vocabulary.among(terms, vocabulary.asked) - vocabulary.among(terms, rule.terms)
    done = rule.covered(terms) & rule.action
    is_instead = (proposed and not rule.has_verb(terms)) or (
        done != rule.action and terms <= vocabulary.asked
    )
    if is_contrary and rule.force in FOR and is_instead:
        return True
    if claim.mark.force in FREE:
        return claim.adds("contraries") and not rule.scan.has("contraries")
    if (claim.has("contraries") or _is_negated_again(claim)) != rule.scan.has("contraries"):
        return True
    if rule.force in FREE:
        return False
    if rule.scan.has("limits") and (claim.has("limits") or not all(map(str.isalpha, terms))):
        is_turned = rule.scan.has("bounds") and not claim.has("bounds")  # "not less than"
        return claim.adds("limits") or is_turned or not claim.has("limits")
    if (claim.adds("gates") and rule.scan.has("gates")) or has_opposite(terms, rule):
        return True
    if not (done or claim.tie.new or rule.covered(terms) & rule.conditions):
        return False
    if proposed and not claim.tie.terms and not rule.covered(terms) & rule.subject:
        return True
    is_most = 2 * len(done) > len(rule.action)
    if (proposed or len(claim.tie.new) > 1) and done != rule.action:
        return bool(proposed) or not (is_most and rule.has_verb(terms))
    return not (is_most or rule.has_verb(terms))


def _is_negated_again(claim: Claim) -> bool:
    """Whether its clause has a "not" beyond the one that its force accounts for."""
    mark = claim.mark
    is_apart = mark.force in AGAINST and not claim.clause.scan.has("negators", mark.places)
    return len(claim.words("negators")) > (is_apart and mark.kind == "modal")


def has_opposite(terms: Terms, rule: Rule) -> bool:
    """Like "unlocked" for "locked"."""
    vocabulary = rule.vocabulary
    return any(
        term.startswith(prefix) and vocabulary.among([term[len(prefix) :]], bare)
        for words, bare in ((terms - rule.terms, rule.terms), (rule.terms - terms, terms))
        for term in words
        for prefix in vocabulary.wording.listed["negative_prefixes"]
        if len(term) > len(prefix) + 2
    )
