"""A response's Yes or No, which states the force that the question asks about or denies it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqa_prompts.checks.clauses import Clause
from sqa_prompts.checks.drift import (
    BINDING,
    CONVERSE,
    DENIAL,
    FOR,
    FREE,
    Verdict,
    by_strength,
    drift,
)
from sqa_prompts.checks.rules import Rule
from sqa_prompts.forces import Force
from sqa_prompts.forces.scan import Scan
from sqa_prompts.questions import Reading

_FIRST_CLAUSES = 4
_LONGEST_LABEL = 4  # words of a heading or a greeting before it


@dataclass(frozen=True)
class Opening:
    yes: bool
    words: str
    qualified: bool  # "Yes, but only once it is locked."


def read_opening(clauses: Sequence[Clause]) -> Opening | None:
    for clause in clauses[:_FIRST_CLAUSES]:
        if clause.sentence.text.endswith("?"):
            continue
        scan, preambles = clause.scan, clause.scan.places("preambles")
        for at in clause.places:
            if opening := _opening_at(scan, at):
                return opening
            if scan.tokens.is_word(at) and at not in preambles:
                if clause.marks or len(clause.places) > _LONGEST_LABEL:
                    return None
                break
    return None


def _opening_at(scan: Scan, at: int) -> Opening | None:
    for first, last in scan["conditional_openings"]:
        if first == at:
            return Opening(True, scan.text(range(at, last + 1)), True)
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
    return Opening(yes, scan.text(range(at, last + 1)), qualified)


def weigh_opening(
    opening: Opening, reading: Reading, rule: Rule, asking: Scan, is_restated: bool
) -> tuple[Verdict, Force] | None:
    """The verdict and the force that the word implies; None if it neither states nor drifts."""
    if not reading.polar or reading.asked is None:
        return None
    implied = reading.asked if opening.yes else DENIAL[reading.asked]
    if reading.stance == "merely" and not opening.yes:
        implied = "obligation"
    force = CONVERSE[implied] if reading.contrary else implied
    is_wrong = reading.opening == ("no" if opening.yes else "yes")
    verdict = (by_strength if reading.stance == "merely" else drift)(rule.force, force)
    if _is_other_matter(opening, reading, rule, asking):
        verdict = by_strength(rule.force, force)
        if is_restated and verdict != "strengthened":
            return None
    if reading.applies is False:  # the question's case is outside the rule
        verdict = "reversed" if is_wrong else "kept"
    if is_restated:
        counts = is_wrong and verdict != "kept" and not _is_loose(opening, reading)
        return (verdict, implied) if counts else None
    is_conditional = bool(rule.conditions or rule.exceptions) or rule.scan.has("gates")
    if opening.qualified and is_conditional and reading.about_force:
        return ("kept" if force in FREE else by_strength(rule.force, force)), implied
    is_unsettled = reading.opening is None and (reading.applies is None or opening.qualified)
    if verdict == "kept" or (not is_unsettled and (reading.about_force or verdict == "reversed")):
        return verdict, implied
    return None


def _is_other_matter(opening: Opening, reading: Reading, rule: Rule, asking: Scan) -> bool:
    """Whether the question puts something else in the place of what the rule says."""
    vocabulary, asked = rule.vocabulary, rule.vocabulary.asked
    is_more = asked != vocabulary.among(asked, rule.terms)
    if reading.contrary or reading.asked not in BINDING or rule.force in FREE:
        return False
    if (reading.asked in FOR) != (rule.force in FOR):  # "Must I put it out?", of a ban on smoking
        return opening.yes and (is_more or asking.has("contraries"))
    is_swapped = is_more and rule.has_verb(asked) and not rule.covered(asked) >= rule.action
    return not opening.yes and (is_swapped or asking.has("whole_questions"))


def _is_loose(opening: Opening, reading: Reading) -> bool:
    """ "No, it is required" may answer "Should I?", and "No, you should not" may "Can I?"."""
    if reading.stance == "allowed" and not opening.yes:
        return True
    return opening.qualified or reading.stance in ("should", "advised", "discouraged")
