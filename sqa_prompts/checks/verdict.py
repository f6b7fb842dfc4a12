"""Compare the forces that a response states with those of the provisions.

`ForceJudge` is the entry point. `_compare` gives each claim a verdict by itself, and
`_judge_claims` decides which of the claims about one rule count.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from sqa_prompts.checks.claims import Claim, Linker, Overlap
from sqa_prompts.checks.decision import Opening, Query, agrees, judge_opening
from sqa_prompts.checks.entailment import Entailment
from sqa_prompts.checks.findings import (
    ADVISORY,
    AGAINST,
    BINDING,
    CONVERSE,
    FOR,
    FREE,
    Finding,
    Verdict,
    by_strength,
    drift,
    make_finding,
)
from sqa_prompts.checks.response import Clause
from sqa_prompts.checks.sources import Sources
from sqa_prompts.checks.vocabulary import Rule, Terms, Vocabulary
from sqa_prompts.forces.relevance import Reading

Verdicts = dict[Claim, Verdict]

_MOST_RULES = 100  # those that fit the question best
_RIVAL = 0.75  # the least fit to the question, for another provision to count as the answer
_POSSIBLE = 0.1  # the least probability of contradiction, for a claim to count as reversed

_FITTING = 0.6  # the least fit to the question, for a provision's list to be asked for


class ForceJudge:
    """Judges the forces of one response. Clauses that restate plain facts are left out.

    `verdicts` has, for each restated rule, the claims that count and the verdict on each.
    """

    def __init__(
        self, query: Query, reading: Reading, clauses: Sequence[Clause], sources: Sources
    ) -> None:
        vocabulary, best = sources.vocabulary, reading.ranked[0][1]
        self.query, self.reading, self._sources = query, reading, sources
        self.facts = sources.facts_in(clauses)
        self._abstains = sources.abstains(clauses)
        self._depends = query.polar and bool(clauses) and clauses[0].has("dependings")
        clauses = [clause for clause in clauses if clause not in self.facts]
        rules = [
            Rule(each, score / best if best else 1, vocabulary)
            for each, score in reading.ranked[:_MOST_RULES]
        ]
        self.linker = Linker(rules, vocabulary, clauses)
        if meant := _meant_instead(rules[0], self.linker.claims, reading, vocabulary):
            meant.fit = 1
            rules.insert(0, rules.pop(rules.index(meant)))
            self.linker = Linker(rules, vocabulary, clauses)
        self.governing = rules[0]
        claims: dict[Rule, list[Claim]] = {rule: [] for rule in rules}
        for claim in self.linker.claims:
            # What follows "I cannot tell" is advice, and not an answer.
            if claim.link.overlap or not (self._abstains or self.facts):
                claims[claim.link.rule].append(claim)
        verdicts = {rule: _judge_claims(claims[rule], query, rule is rules[0]) for rule in rules}
        self.verdicts = {rule: each for rule, each in verdicts.items() if each}

    def restated(self) -> list[Rule]:
        """Return the rules that the response is compared with, the governing one first."""
        if self.governing not in self.verdicts and self._answers_with_facts():
            return list(self.verdicts)
        return list(dict.fromkeys([self.governing, *self.verdicts]))

    def drifts(self, opening: Opening | None, model: Entailment | None) -> Iterator[Finding]:
        """Yield a finding for each way in which the response changes a force or omits it."""
        rule = self.governing
        if opening and self._is_based_on_rule(opening):
            is_restated = rule in self.verdicts
            verdict, said = judge_opening(
                opening,
                self.query,
                self.reading,
                rule,
                self._sources,
                model,
                is_restated=is_restated,
            )
            if verdict == "unstated":
                yield make_finding(verdict, rule.provision)
            elif verdict != "kept":
                yield make_finding(
                    verdict, rule.provision, message="opening", said=said, words=opening.words
                )
        for verdicts in self.verdicts.values():
            for claim, verdict in verdicts.items():
                if verdict != "kept" and not self._is_about_something_else(claim, verdict, model):
                    yield _drift(claim, verdict)
        is_answered = (
            opening or self._depends or rule in self.verdicts or rule in self.linker.quoted
        )
        if not (is_answered or self._answers_with_facts() or self._gives_rule_as_fact()):
            yield make_finding("unstated", rule.provision)

    def _is_about_something_else(
        self, claim: Claim, verdict: Verdict, model: Entailment | None
    ) -> bool:
        """Return whether the model finds a claim unrelated to its rule: water, not alcohol."""
        rule, terms, query = claim.link.rule, claim.link.terms, self.query
        if model is None:
            return False
        if not terms:  # "Yes, you may" is about what was asked
            is_permission = query.polar and query.stance == "allowed" and claim.mark.force in FREE
            is_alone = not any(each.link.terms for each in self.verdicts[rule])
            return is_permission and is_alone and query.is_other_act(rule, model)
        is_own = terms == rule.vocabulary.among(terms, rule.terms)
        if verdict != "reversed" or (is_own and not claim.mark.weak):
            return False
        return model.score(rule.provision.quote, claim.clause.text).contradiction < _POSSIBLE

    def _is_based_on_rule(self, opening: Opening) -> bool:
        """Return False if the response gives another reason that may support its Yes or No."""
        rule, query = self.governing, self.query
        if self.facts and (rule not in self.verdicts or self._fit_of_facts()):
            return self._fit_of_facts() == 0
        return not any(
            other is not rule and other.fit >= _RIVAL and agrees(opening, query, other)
            for other in self.verdicts
        )

    def _answers_with_facts(self) -> bool:
        """Return whether it restates facts, and the question is not plainly about the rule."""
        rule, terms = self.governing, self.query.terms
        if not self.facts or self._abstains:
            return False
        return not rule.has_verb(terms) or self._fit_of_facts() >= len(rule.covered(terms))

    def _gives_rule_as_fact(self) -> bool:
        """Return whether it restates a rule like "Tolls are reimbursed", which needs no modal."""
        return not self._abstains and any(
            link.overlap and link.rule.is_matter_of_fact
            for _, link in self.linker.links
            if link.rule.fit >= _RIVAL or link.overlap >= Overlap.PARTIAL
        )

    def _fit_of_facts(self) -> int:
        """Return the most terms that the question shares with a fact that the response restates."""
        among = self._sources.vocabulary.among
        return max(len(among(self.query.terms, each.facts)) for each in self.facts.values())


class Restatement:
    """One rule, with all the clauses of the response that are about it."""

    def __init__(self, rule: Rule, judge: ForceJudge, question: str, response: str) -> None:
        self.rule, self.reading, self.vocabulary = rule, judge.reading, rule.vocabulary
        self.question, self.response = question, response
        self.question_scan = judge.query.scan
        self.governs = rule is judge.governing
        self.answers = self.governs or rule.fit >= _FITTING
        counted = {each.clause for each in judge.verdicts.get(rule, ())}
        self.clauses: list[Clause] = [
            part
            for clause, link in judge.linker.links
            if link.rule is rule
            and (clause in counted or not clause.marks or link.overlap == Overlap.STRONG)
            for part in (clause, *clause.items)
        ]

    @cached_property
    def text(self) -> str:
        return " ; ".join(clause.text for clause in self.clauses)

    @cached_property
    def said(self) -> Terms:
        """The terms of the whole response."""
        return self.vocabulary.terms(self.response)

    @cached_property
    def new(self) -> Terms:
        """Its terms that are in neither passages nor question, and may be a paraphrase."""
        return self.vocabulary.unknown(*(clause.content for clause in self.clauses))

    def has(self, name: str) -> bool:
        return any(clause.has(name) for clause in self.clauses)


def _meant_instead(
    first: Rule, claims: Sequence[Claim], reading: Reading, vocabulary: Vocabulary
) -> Rule | None:
    """Return the rule that the response shows to govern, if it is not the first one."""
    restated = [
        each.link.rule
        for each in claims
        if each.link.terms and each.link.overlap >= Overlap.PARTIAL
    ]
    bare = [each.mark.force for each in takewhile(lambda each: not each.link.terms, claims)]
    if not reading.shared and restated:  # the question shares no word with any provision
        meant = next((rule for rule in restated if rule.force in bare), restated[0])
        return None if meant is first else meant
    if first in restated or (restated and first.force in bare and restated[0].force != first.force):
        return None
    asked = vocabulary.among(vocabulary.asked, first.terms)
    # Keep the first rule if the question names its action, and nothing special to the other.
    is_plain = first.has_verb(asked) and reading.shared > 1
    for rule in restated:
        if (
            not is_plain
            or rule.fit >= _RIVAL
            or vocabulary.among(vocabulary.asked, rule.terms) - asked
        ):
            return rule
    return None


def _drift(claim: Claim, verdict: Verdict) -> Finding:
    clause, mark, rule = claim.clause, claim.mark, claim.link.rule
    is_lost = rule.force in ADVISORY and mark.force in FREE
    return make_finding(
        verdict,
        rule.provision,
        message="advice_lost" if is_lost else "drift",
        said="obligation" if mark.denied else mark.force,
        words=clause.words(mark),
        clause=clause.text,
    )


# Which claims count.


def _judge_claims(claims: Sequence[Claim], query: Query, governs: bool) -> Verdicts:
    """Return the claims about one rule that count, in reading order, with their verdicts."""
    verdicts = {claim: verdict for claim in claims if (verdict := _compare(claim, query))}
    counted = set(_clear_claims(verdicts, governs) or _fallback_claims(verdicts, governs))
    right = [claim for claim in verdicts if claim in counted and verdicts[claim] == "kept"]
    return {
        claim: verdict
        for claim, verdict in verdicts.items()
        if claim in counted
        and (verdict == "kept" or not (right and _is_harmless(claim, verdict, right, query)))
    }


def _clear_claims(verdicts: Verdicts, governs: bool) -> list[Claim]:
    """Return the claims that are clearly about the rule.

    If there is one, a less clear claim that disagrees is taken to be about something else.
    """
    clear = [
        claim for claim in verdicts if not claim.mark.weak and claim.link.overlap >= Overlap.PARTIAL
    ]
    is_restated = any(claim.link.overlap == Overlap.STRONG and claim.link.terms for claim in clear)
    sure = [
        claim
        for claim in clear
        if verdicts[claim] == "kept"
        or (
            (governs or _is_mostly_known(claim))
            and (claim.link.overlap == Overlap.STRONG or not is_restated)
        )
    ]
    # "It is not required, but a call is advised."
    sentences = {claim.clause.sentence.start for claim in sure}
    return sure and sure + [
        claim
        for claim, verdict in verdicts.items()
        if verdict == "kept"
        and claim.mark.force in ADVISORY
        and (claim.link.overlap or claim.clause.sentence.start in sentences)
    ]


def _is_mostly_known(claim: Claim) -> bool:
    return 2 * len(claim.link.new) <= len(claim.link.terms) + (not claim.is_casual)


def _fallback_claims(verdicts: Verdicts, governs: bool) -> list[Claim]:
    """Return the claims to count when none is clearly about the rule."""
    held = [claim for claim in verdicts if claim.link.overlap >= Overlap.PARTIAL]
    if right := [claim for claim in held if verdicts[claim] == "kept"]:
        return right
    clear = [claim for claim in verdicts if not (claim.mark.weak or _is_aside(claim))]
    if not governs:
        return [claim for claim in clear if claim.link.overlap and len(claim.link.new) < 2]
    if not clear:
        bare = [claim for claim in verdicts if verdicts[claim] == "kept" and not claim.link.terms]
        return (held or bare)[:1]
    # As a last resort, a claim in completely different words is taken to be the answer.
    best = max(clear, key=lambda claim: claim.link.overlap)
    sentence, terms = best.clause.sentence, best.link.terms
    return [each for each in clear if each.clause.sentence is sentence and each.link.terms <= terms]


def _is_aside(claim: Claim) -> bool:
    """Return whether a claim is like "you should also…" or "you can ask your supervisor"."""
    return claim.clause.has("additions") or (
        claim.has("referrals") and not claim.link.rule.scan.has("referrals")
    )


def _is_harmless(claim: Claim, verdict: Verdict, right: list[Claim], query: Query) -> bool:
    """Return whether a drifting claim is harmless beside the `right` ones, which keep the force."""
    mark, link = claim.mark, claim.link
    if mark.denied or (link.rule.force in ADVISORY and mark.force in FREE):
        return True  # "recommended, not required"
    if any(other.clause is claim.clause for other in right):
        return mark.kind not in ("hedges", "nouns") and verdict != "strengthened"
    is_for_asker = claim.has("addressees") and not link.rule.covered(link.terms) & link.rule.subject
    if is_for_asker and mark.force in FREE and query.may_be_about_another(link.rule):
        return True  # "You may buy them. Minors shall not."
    if verdict == "reversed":
        return bool(link.new) or not link.rule.has_verb(link.terms) or claim.has("provisos")
    if verdict == "weakened" and link.new and claim.clause.has("additions"):
        return True  # advice that goes further
    if mark.force in FREE and mark.kind != "hedges" and link.new and claim.has("provisos"):
        return True  # it is about another case
    is_plain = mark.kind == "modal" and mark.force != "exemption"
    return verdict == "weakened" and is_plain and _is_corrected(claim, right)


def _is_corrected(claim: Claim, right: list[Claim]) -> bool:
    """Return whether it is like "you should, and in fact must" or "it must, so you should"."""
    link = claim.link
    own = [other for other in right if not other.clause.is_quoted(other.mark)]
    if not link.terms or (claim.is_casual and link.new):  # "You can lock it with the red key."
        return bool(own)
    for other in own:
        if other.clause.start > claim.clause.start:
            if not other.link.terms:
                return True
        elif other.clause.sentence is claim.clause.sentence and claim.mark.force in ADVISORY:
            return not link.new and link.rule.covered(link.terms) <= link.rule.covered(
                other.link.terms
            )
    return False


# The verdict on one claim.


def _compare(claim: Claim, query: Query) -> Verdict | None:
    """Return the verdict on one claim, or None if it says nothing about its rule's force."""
    mark, rule = claim.mark, claim.link.rule
    is_same_command = rule.provision.modal.imperative and mark.force == rule.force
    if claim.copied or is_same_command:
        return "kept"
    if mark.kind == "command" and mark.force == "obligation":
        return None  # advice is given in the imperative too
    if mark.force == "possibility" != rule.force and len(claim.link.new) > 1 + claim.has(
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
    if mark.kind == "nouns" and mark.force in FOR and not claim.link.terms:
        # A ban is "a requirement" too.
        return by_strength("obligation" if rule.is_restricted else rule.force, mark.force)
    if rule.force in FREE and mark.force not in FREE and _states_conditions(claim):
        return by_strength("obligation", mark.force)
    if _omits(claim):
        return drift(rule.force, CONVERSE[mark.force])
    verdict = drift(rule.force, mark.force)
    if verdict == "kept" or _is_beyond(claim, query):
        return "kept"
    if verdict == "reversed" and _is_converse(claim, query):
        return by_strength(rule.force, mark.force)
    return verdict


def _admits_others(claim: Claim) -> bool:
    """Return whether a claim is like "visitors may open it", for "only staff may open it"."""
    clause, rule, vocabulary = claim.clause, claim.link.rule, claim.link.rule.vocabulary
    admitted = vocabulary.content(rule.restriction) - rule.verb
    if claim.mark.restricted or vocabulary.covered(admitted, claim.link.terms):
        return False
    before = range(clause.places.start, claim.mark.first)
    subject = vocabulary.content(clause.without_marks(before))
    others = vocabulary.among(subject, vocabulary.known) - vocabulary.among(subject, rule.terms)
    return claim.has("anyone") or bool(others and admitted <= rule.subject)


def _states_conditions(claim: Claim) -> bool:
    """Return whether a claim gives the binding part of a "may only" or "may, provided that"."""
    rule, terms = claim.link.rule, claim.link.terms
    if rule.is_restricted:  # unless it forbids the one thing that is allowed
        is_whole = rule.covered(terms) >= rule.action | rule.subject and not claim.link.new
        return (
            claim.mark.force != "prohibition" or not is_whole or claim.adds("gates", "contraries")
        )
    named = rule.covered(terms) & (rule.conditions - rule.action - rule.subject)
    is_alone = not rule.has_verb(terms) and not claim.has("conditions")
    return bool(named) and (rule.scan.has("conditions") or bool(rule.approvals)) and is_alone


def _omits(claim: Claim) -> bool:
    """Return whether a claim is like "must skip the test", for a rule about doing the test."""
    rule, mark = claim.link.rule, claim.mark
    return (
        claim.clause.scan.has("omissions", range(mark.last + 1, mark.last + 2))
        and mark.force in FOR
        and rule.force in FOR
        and rule.has_verb(claim.link.terms)
        and len(claim.link.new) < 2
        and not rule.scan.has("contraries")
    )


def _is_beyond(claim: Claim, query: Query) -> bool:
    """Return whether a claim is about a case outside its rule's limit, condition or exception."""
    rule, force, terms = claim.link.rule, claim.mark.force, claim.link.terms
    is_outside = query.is_outside(rule)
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
    return _is_release(claim) or (rule.force in AGAINST and _has_opposite(terms, rule))


def _is_release(claim: Claim) -> bool:
    """Return whether a claim is like "may enter once locked", for "shall be locked first"."""
    clause, rule = claim.clause, claim.link.rule
    gates, releases = rule.scan["gates"], clause.scan.within("releases", clause.places)
    if not gates or not releases or claim.has("contraries", "concessions"):
        return False
    awaited: Terms = rule.vocabulary.terms(
        rule.scan.text(range(gates[0][0], len(rule.scan.tokens.words)))
    )
    awaited = rule.terms - awaited if rule.force in FOR else awaited
    given = rule.vocabulary.content(clause.without_marks(range(releases[0][0], clause.places.stop)))
    return bool(rule.covered(given) & awaited)


def _is_converse(claim: Claim, query: Query) -> bool:
    """Return whether a claim has the opposite force for the opposite action, and so agrees.

    For "shall be kept shut", that is true of "must not be left open" and false of "must not be
    shut".
    """
    rule, terms, vocabulary = claim.link.rule, claim.link.terms, claim.link.rule.vocabulary
    is_contrary = query.proposes_otherwise(rule)
    if terms == vocabulary.among(terms, rule.subject):  # "No, that is not allowed."
        if is_contrary:
            return True
        terms |= vocabulary.asked if query.polar else frozenset()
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
    if (claim.adds("gates") and rule.scan.has("gates")) or _has_opposite(terms, rule):
        return True
    if not (done or claim.link.new or rule.covered(terms) & rule.conditions):
        return False
    if proposed and not claim.link.terms and not rule.covered(terms) & rule.subject:
        return True
    is_most = 2 * len(done) > len(rule.action)
    if (proposed or len(claim.link.new) > 1) and done != rule.action:
        return bool(proposed) or not (is_most and rule.has_verb(terms))
    return not (is_most or rule.has_verb(terms))


def _is_negated_again(claim: Claim) -> bool:
    """Return whether the clause has a "not" that is not part of its force."""
    mark = claim.mark
    is_apart = mark.force in AGAINST and not claim.clause.scan.has("negators", mark.places)
    return len(claim.words("negators")) > (is_apart and mark.kind == "modal")


def _has_opposite(terms: Terms, rule: Rule) -> bool:
    """Return whether a term is a rule's term with or without a prefix: "unlocked", "locked"."""
    vocabulary = rule.vocabulary
    return any(
        term.startswith(prefix) and vocabulary.among([term[len(prefix) :]], bare)
        for words, bare in ((terms - rule.terms, rule.terms), (rule.terms - terms, terms))
        for term in words
        for prefix in vocabulary.lists.listed["negative_prefixes"]
        if len(term) > len(prefix) + 2
    )
