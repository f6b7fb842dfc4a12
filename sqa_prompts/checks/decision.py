"""Read a response's Yes or No, and compare it with the force of the governing rule.

Word rules cannot tell what a rule means for the asker's case. So `judge_opening` faults a Yes or No
only when the question is clearly about the rule's own act.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sqa_prompts.checks.entailment import Entailment, hypotheses
from sqa_prompts.checks.findings import (
    ADVISORY,
    AGAINST,
    CONVERSE,
    DENIAL,
    FOR,
    FREE,
    Verdict,
    by_strength,
    drift,
)
from sqa_prompts.checks.response import Clause
from sqa_prompts.checks.sources import Sources
from sqa_prompts.checks.vocabulary import Rule, Terms, Vocabulary
from sqa_prompts.forces import Force
from sqa_prompts.forces.force import OF_OMISSION
from sqa_prompts.forces.questions import Stance, Wording, cues_for, read_wording
from sqa_prompts.forces.relevance import Matcher, Reading, limit_amounts, within

# "broader": the rule's act implies the question's, as "wear leather gloves" does "wear gloves".
Match = Literal["broader", "narrower"]

_SAME_ACT = 0.5  # the least probability of entailment

_FIRST_CLAUSES = 4  # in which a Yes or No is looked for
_LONGEST_LABEL = 4  # words of a heading or a greeting before the Yes or No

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


class Query:
    """The question of a check: the act that it asks about, and the case that it describes."""

    def __init__(self, question: str, reading: Reading, vocabulary: Vocabulary) -> None:
        self.polar, self.stance = reading.polar, reading.stance
        self.scan = vocabulary.lists.scan(question)
        self._vocabulary = vocabulary
        self._cues = cues_for(vocabulary.lexicon, reading.language)
        self._matcher = Matcher(vocabulary.lexicon, reading.language)
        self._question = self._cues["references"].sub("", question)
        self._actions = " ".join(provision.action for provision, _ in reading.ranked)

    @cached_property
    def wording(self) -> Wording:
        return read_wording(self._question, self._cues, self._actions)

    @cached_property
    def terms(self) -> Terms:
        """Its content terms, without those of its stance."""
        return self._vocabulary.content(self.wording.situation, self.wording.matter)

    @cached_property
    def circumstances(self) -> Terms:
        """The terms that describe the asker's case, and not the act asked about."""
        vocabulary, wording = self._vocabulary, self.wording
        return vocabulary.content(wording.situation) | (
            self.terms - vocabulary.terms(wording.doing)
        )

    @cached_property
    def is_negated(self) -> bool:
        """Whether it has a "not" that makes Yes and No ambiguous, as "Don't I have to?" does."""
        negations = self._cues["negations"].findall(self.wording.doing)
        return len(negations) > len(self._cues["undoing"].findall(self.wording.asking))

    @property
    def names_asker(self) -> bool:
        """Whether the asker says who they are, as in "I am a cadet"."""
        # The opening words are left out: "Can I work" does not say where the asker works.
        rest = self.wording.asking.split()[2:]
        return bool(self._cues["identities"].search(" ".join([self.wording.situation, *rest])))

    def may_be_about_another(self, rule: Rule) -> bool:
        """Return whether it describes its own case and does not name the rule's subject.

        Words cannot tell whether "I am 40" is covered by a rule for "minors".
        """
        is_named = rule.covered(self.terms) >= rule.subject
        return not is_named and bool(self._vocabulary.without(self.circumstances, rule.terms))

    def omitted(self, rule: Rule) -> str | None:
        """Return what it asks about leaving undone: "a badge" of "Can I enter without a badge?"."""
        cues, wording = self._cues, self.wording
        if undoing := cues["undoing"].search(wording.asking):
            return wording.asking[undoing.end() :]
        for name in ("omitting", "lacking"):
            found = cues[name].search(wording.doing, wording.verb if name == "lacking" else 0)
            if found and not cues[name].search(rule.text):
                rest = wording.doing[found.end() :]
                return rest if self._vocabulary.content(rest) else cues[name].sub("", wording.doing)
        return None

    def match(self, rule: Rule, model: Entailment | None) -> Match | None:
        """Return how the act asked about (or omitted) relates to the rule's; None if it differs.

        The model is not needed if the question uses only the rule's words.
        """
        vocabulary, omitted = self._vocabulary, self.omitted(rule)
        act = self._without_auxiliary(omitted or self.wording.doing)
        if not (terms := vocabulary.content(act)):  # "Is it mandatory?"
            return None if vocabulary.without(self.terms, rule.terms) else "broader"
        if terms == vocabulary.among(terms, rule.terms):
            named = rule.covered(terms)
            return "broader" if omitted or named & rule.action or named == rule.subject else None
        if model is None:
            is_whole = rule.covered(terms) >= rule.action | rule.subject
            return "narrower" if is_whole else None
        ours, theirs = _acts(act, rule)
        broader, narrower = model.scores([(theirs, ours), (ours, theirs)])
        if broader.entailment > _SAME_ACT:
            return "broader"
        return "narrower" if narrower.entailment > _SAME_ACT else None

    def is_other_act(self, rule: Rule, model: Entailment) -> bool:
        """Return whether the model is sure that the act asked about is not the rule's."""
        if self.match(rule, model) or self.omitted(rule):
            return False
        ours, theirs = _acts(self._without_auxiliary(self.wording.doing), rule)
        scores = model.scores([(theirs, ours), (ours, theirs)])
        # An act that contradicts a duty may be the very thing that the duty rules out.
        differs = max(each.contradiction for each in scores) > _SAME_ACT
        return differs if rule.force in AGAINST else not (differs or rule.has_verb(self.terms))

    def within(self, rule: Rule) -> bool | None:
        """Return whether its number is within the rule's limit; None if there is no such pair."""
        asked, stated = (
            limit_amounts(t, self._cues, self._matcher) for t in (self._question, rule.text)
        )
        new = [each for each in asked if not any(map(each.equals, stated))]
        return within(new, stated, self._matcher) if new and stated else None

    def is_outside(self, rule: Rule) -> bool:
        """Return whether it gives a number beyond the rule's limit, or names its exception."""
        special = rule.exceptions - rule.action - rule.subject
        is_excepted = 2 * len(rule.covered(self.terms) & special) > len(special)
        return self.polar and (is_excepted or self.within(rule) is False)

    def proposes_otherwise(self, rule: Rule) -> bool:
        """Return whether "No, that is not allowed" could be about something the rule excludes."""
        if not self.polar:
            return False
        if self.omitted(rule) or (rule.force in AGAINST and self.scan.has("contraries")):
            return True
        is_other = self.terms != self._vocabulary.among(self.terms, rule.terms)
        return rule.force in FOR and self.stance == "allowed" and is_other

    def statement(self) -> str:
        """Return an English yes/no question as the statement that Yes would affirm."""
        auxiliary, _, rest = self.wording.asking.rstrip("?").partition(" ")
        if auxiliary.lower() in ("do", "does"):
            return f"{rest[:1].upper()}{rest[1:]}."
        subject = 1 + bool(self._cues["determiners"].match(rest) or re.match(r"an? ", rest))
        words = rest.split()
        return " ".join([*words[:subject], auxiliary.lower(), *words[subject:]]).capitalize() + "."

    def _without_auxiliary(self, text: str) -> str:
        text = " ".join(text.split()).rstrip("? ")
        first = self._cues["auxiliaries"].match(text)
        return text[first.end() :].lstrip() if first else text


def _acts(asked: str, rule: Rule) -> tuple[str, str]:
    """Return the question's act and the rule's as sentences of one force, for the model.

    The model does not know that "I" am one of the "guests", so both get the same subject.
    """
    provision, language = rule.provision, rule.vocabulary.language
    subject = (provision.antecedent or provision.subject).split()
    subject = [word for word in subject if word.lower() not in language["negation"]]
    action = " ".join([provision.action, ", ".join(provision.items)]).strip(" .")
    if language.code != "en":
        return f"{asked}.", " ".join([*subject, action]) + "."
    frame, asker = hypotheses()["act"], hypotheses()["asker"]
    if not action:  # "Smoking is prohibited."
        subject, action = [], " ".join(["be", *subject]).lower()
    first, _, rest = asked.partition(" ")
    if first.lower() in language["person"] or first.lower() in language["empty_subject"]:
        asked = frame.format(subject=asker, action=rest.removeprefix("to "))
        if any(word.lower() in language["agent"] for word in subject[:3]):
            subject = []
    return f"{asked.rstrip('.')}.", frame.format(subject=" ".join(subject) or asker, action=action)


@dataclass(frozen=True)
class Opening:
    """The Yes or No at the start of a response."""

    yes: bool
    words: str
    qualified: bool  # "Yes, but only once it is locked."
    end: int  # where the rest of the response begins


def read_opening(clauses: Sequence[Clause]) -> Opening | None:
    """Return the response's Yes or No. A heading or a greeting may come before it."""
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


def agrees(opening: Opening, query: Query, rule: Rule) -> bool | None:
    """Return whether the force table gives this answer, were the question about the rule's act."""
    force = OF_OMISSION[rule.force] if query.omitted(rule) else rule.force
    yes, no = (force in forces.split() for forces in _ANSWERS.get(query.stance, ("", "")))
    return opening.yes == yes if yes or no else None


def judge_opening(
    opening: Opening,
    query: Query,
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
    if reading.asked is None or query.is_negated or rule.force == "possibility":
        return "kept", None
    implied = reading.asked if opening.yes else DENIAL[reading.asked]
    if query.stance == "merely" and not opening.yes:
        implied = "obligation"
    force = CONVERSE[implied] if query.omitted(rule) else implied
    verdict = (by_strength if query.stance == "merely" else drift)(rule.force, force)
    is_wrong = agrees(opening, query, rule) is False

    if (is_within := query.within(rule)) is not None:
        is_broken = _breaks_limit(opening, query, rule, is_within)
        if is_broken or verdict != "strengthened":
            return ("reversed" if is_broken else "kept"), implied
    if verdict == "kept" or (is_restated and (not is_wrong or _is_loose(opening, query))):
        return "kept", implied
    if rule.is_matter_of_fact and not is_wrong:
        return "kept", implied
    # Advice binds nobody, whatever their case. If the response restates it, the act is the same.
    is_strengthened = verdict == "strengthened" and rule.force in ADVISORY
    if is_strengthened and (is_restated or is_within is not None):
        return verdict, implied
    if not is_strengthened and _may_not_apply(opening, query, rule, sources, is_restated):
        return "kept", implied
    # An asker outside the rule's subject may be free of it, but gains no duty from it.
    if verdict != "strengthened" and query.may_be_about_another(rule):
        return "kept", implied
    match = query.match(rule, model)
    if match is None or (match == "narrower" and not is_strengthened and _is_wider(query, rule)):
        return "kept", implied
    # A bare "Yes" to "Should I?" does not contradict a requirement, but does not state it.
    return (verdict if reading.about_force or verdict == "reversed" else "unstated"), implied


def _breaks_limit(opening: Opening, query: Query, rule: Rule, is_within: bool) -> bool:
    """Return whether a Yes allows a number that the rule's limit does not."""
    if not opening.yes or query.stance != "allowed" or query.omitted(rule) or rule.exceptions:
        return False
    if not rule.has_verb(query.terms) or opening.qualified:
        return False
    if rule.force == "prohibition":
        return is_within
    return not is_within and rule.force in ("obligation", "permission")


def _may_not_apply(
    opening: Opening, query: Query, rule: Rule, sources: Sources, is_restated: bool
) -> bool:
    """Return whether a condition, an exception or another sentence may decide the asker's case."""
    vocabulary = rule.vocabulary
    if query.names_asker or query.is_outside(rule):
        return True
    if query.scan.has("whole_questions") and query.stance != "merely":
        return True  # "Is it enough to sign?" asks what else there is
    provisos = rule.conditions | rule.exceptions | vocabulary.terms(*rule.approvals)
    is_narrow = bool(provisos) or rule.is_restricted or rule.scan.has("terms")
    extra = vocabulary.without(query.terms, rule.terms)
    others = (each for each in sources.all if each.sentence.text not in rule.provision.quote)
    if any(vocabulary.among(extra, each.terms) for each in others):
        return True
    if not is_narrow:
        return False
    if opening.qualified or query.circumstances & extra or (rule.force in FREE and is_restated):
        return True
    if rule.force in FREE or rule.exceptions or rule.approvals:
        lifting = rule.exceptions | vocabulary.terms(*rule.approvals, rule.restriction)
        named = rule.covered(query.terms) & (lifting - rule.verb - rule.subject)
        return bool(named or extra) or is_restated
    return is_restated and not rule.covered(query.terms) & rule.conditions


def _is_wider(query: Query, rule: Rule) -> bool:
    """Return whether the rule may not cover a narrower act. A ban always does."""
    return rule.force not in AGAINST and not query.omitted(rule)


def _is_loose(opening: Opening, query: Query) -> bool:
    """Return whether the Yes or No may be loose, like "No, it is required" to "Should I?"."""
    if query.stance == "allowed" and not opening.yes:
        return True
    return opening.qualified or query.stance in ("should", "advised", "discouraged")
