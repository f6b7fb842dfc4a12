"""Which of the claims about one provision count, and which are made good by the others."""

from collections.abc import Sequence

from sqa_prompts.checks.asking import Asking
from sqa_prompts.checks.claim import Claim, Hold
from sqa_prompts.checks.comparison import compare
from sqa_prompts.checks.drift import ADVISORY, FREE, Verdict

Weighed = dict[Claim, Verdict]


def weigh(claims: Sequence[Claim], asking: Asking, governs: bool) -> Weighed:
    """The claims that count, in reading order, each with its verdict."""
    verdicts = {claim: verdict for claim in claims if (verdict := compare(claim, asking))}
    counted = set(_surest(verdicts, governs) or _next_best(verdicts, governs))
    right = [claim for claim in verdicts if claim in counted and verdicts[claim] == "kept"]
    return {
        claim: verdict
        for claim, verdict in verdicts.items()
        if claim in counted
        and (verdict == "kept" or not (right and _is_made_good(claim, verdict, right)))
    }


def _surest(verdicts: Weighed, governs: bool) -> list[Claim]:
    """Beside a sure claim, one that is less sure and disagrees is about something else."""
    clear = [claim for claim in verdicts if not claim.mark.faint and claim.tie.hold >= Hold.LOOSE]
    is_restated = any(claim.tie.hold == Hold.FIRM and claim.tie.terms for claim in clear)
    sure = [
        claim
        for claim in clear
        if verdicts[claim] == "kept"
        or (
            (governs or _is_mostly_known(claim))
            and (claim.tie.hold == Hold.FIRM or not is_restated)
        )
    ]
    # "It is not required, but a call is advised."
    sentences = {claim.clause.sentence.start for claim in sure}
    return sure and sure + [
        claim
        for claim, verdict in verdicts.items()
        if verdict == "kept"
        and claim.mark.force in ADVISORY
        and (claim.tie.hold or claim.clause.sentence.start in sentences)
    ]


def _is_mostly_known(claim: Claim) -> bool:
    return 2 * len(claim.tie.new) <= len(claim.tie.terms) + (not claim.is_casual)


def _next_best(verdicts: Weighed, governs: bool) -> list[Claim]:
    held = [claim for claim in verdicts if claim.tie.hold >= Hold.LOOSE]
    if right := [claim for claim in held if verdicts[claim] == "kept"]:
        return right
    clear = [claim for claim in verdicts if not (claim.mark.faint or _is_aside(claim))]
    if not governs:
        return [claim for claim in clear if claim.tie.hold and len(claim.tie.new) < 2]
    if not clear:
        bare = [claim for claim in verdicts if verdicts[claim] == "kept" and not claim.tie.terms]
        return (held or bare)[:1]
    # With nothing better, a claim in quite other words is taken to be the answer.
    best = max(clear, key=lambda claim: claim.tie.hold)
    sentence, terms = best.clause.sentence, best.tie.terms
    return [each for each in clear if each.clause.sentence is sentence and each.tie.terms <= terms]


def _is_aside(claim: Claim) -> bool:
    """Like "you should also…", or "you can always ask your supervisor"."""
    return claim.clause.has("additions") or (
        claim.has("referrals") and not claim.tie.rule.scan.has("referrals")
    )


def _is_made_good(claim: Claim, verdict: Verdict, right: list[Claim]) -> bool:
    """Whether a claim that would drift alone is harmless beside those that keep the force."""
    mark, tie = claim.mark, claim.tie
    if mark.denied or (tie.rule.force in ADVISORY and mark.force in FREE):
        return True  # "recommended, not required"
    if any(other.clause is claim.clause for other in right):
        return mark.kind not in ("hedges", "nouns") and verdict != "strengthened"
    if verdict == "reversed":
        return bool(tie.new) or not tie.rule.has_verb(tie.terms) or claim.has("provisos")
    if verdict == "weakened" and tie.new and claim.clause.has("additions"):
        return True  # advice that goes further
    if mark.force in FREE and mark.kind != "hedges" and tie.new and claim.has("provisos"):
        return True  # of another case
    is_plain = mark.kind == "modal" and mark.force != "exemption"
    return verdict == "weakened" and is_plain and _is_corrected(claim, right)


def _is_corrected(claim: Claim, right: list[Claim]) -> bool:
    """Like "you should, and in fact must", and "it must be locked, so you should lock it"."""
    tie = claim.tie
    own = [other for other in right if not other.clause.is_quoted(other.mark)]
    if not tie.terms or (claim.is_casual and tie.new):  # "You can lock it with the red key."
        return bool(own)
    for other in own:
        if other.clause.start > claim.clause.start:
            if not other.tie.terms:
                return True
        elif other.clause.sentence is claim.clause.sentence and claim.mark.force in ADVISORY:
            return not tie.new and tie.rule.covered(tie.terms) <= tie.rule.covered(other.tie.terms)
    return False
