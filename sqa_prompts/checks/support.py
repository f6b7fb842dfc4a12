"""Unsupported claims of force, found by words where no entailment model reads the response."""

from collections.abc import Iterator, Sequence

from sqa_prompts.checks.claim import Claim, Hold
from sqa_prompts.checks.clauses import Clause
from sqa_prompts.checks.drift import BINDING
from sqa_prompts.checks.finding import Finding, make_finding
from sqa_prompts.checks.judging import Judging
from sqa_prompts.checks.lists import members
from sqa_prompts.checks.restatement import Restatement
from sqa_prompts.checks.vocabulary import Vocabulary


def unsupported_claims(
    judging: Judging | None, clauses: Sequence[Clause], vocabulary: Vocabulary
) -> Iterator[Finding]:
    """Yield the duties, bans and permissions in words that are mostly not the passages'."""
    if judging is None:
        for clause in clauses:
            marks = [mark for mark in clause.marks if not (mark.faint or clause.has("referrals"))]
            if marks and _is_new(clause, vocabulary):
                yield make_finding("unsupported", None, said=marks[0].force, words=clause.text)
        return
    counted = {each.clause for weighed in judging.weighed.values() for each in weighed}
    for claim in judging.tying.claims:
        if claim.clause in counted or claim.tie.hold == Hold.FIRM or claim.copied:
            continue
        if _passes_for_rule(claim) and _is_new(claim.clause, vocabulary):
            counted.add(claim.clause)
            yield make_finding("unsupported", None, said=claim.mark.force, words=claim.clause.text)


def added_items(restated: Restatement) -> Iterator[Finding]:
    """Items beyond those of a required list that is all there."""
    vocabulary, rule = restated.vocabulary, restated.rule
    if rule.force not in BINDING:
        return
    for clause in restated.clauses:
        lines = {
            item.sentence.text: None
            for item in clause.items
            if item.sentence is not clause.sentence
        }
        terms = {line: vocabulary.content(line) for line in lines}
        added = [
            line
            for line in lines
            if len(terms[line]) > 1 and vocabulary.unknown(line) == terms[line]
        ]
        wanted = len(rule.provision.items or members(rule.provision.action, vocabulary.wording))
        if 1 < wanted <= len(lines) - len(added):
            for line in added:
                yield make_finding("unsupported", None, said=clause.marks[-1].force, words=line)


def _passes_for_rule(claim: Claim) -> bool:
    """A model's own advice does not, unless it is put in the mouth of the rules."""
    clause, mark = claim.clause, claim.mark
    if mark.faint or mark.denied or claim.is_casual:
        return False
    if clause.scan.has("inferences") and not clause.has("additions"):
        return False
    if mark.force == "permission" and mark.kind == "modal":  # "Local law may differ."
        return claim.has("additions", "addressees") and not claim.has("contraries", "referrals")
    if mark.force != "obligation" and clause.has("contraries"):
        return clause.has("additions")  # else the other side of a duty
    return mark.force in (*BINDING, "permission") or clause.has("sources")


def _is_new(clause: Clause, vocabulary: Vocabulary) -> bool:
    texts = [clause.content, *(item.content for item in clause.items)]
    new = vocabulary.unknown(*texts)
    return len(new) >= 2 - clause.has("additions") and 2 * len(new) >= len(
        vocabulary.content(*texts)
    )
