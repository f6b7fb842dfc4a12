"""A provision beside all that a response says of it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from sqa_prompts.checks.claims import Claim, Hold, Sources, Tying
from sqa_prompts.checks.decision import Asking, Opening, agrees, weigh_opening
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
from sqa_prompts.checks.vocabulary import Rule, Vocabulary
from sqa_prompts.checks.vocabulary import VocabularyTerms as Terms
from sqa_prompts.forces.relevance import Reading

# Whether a claim that goes against its rule is about the opposite action, and so agrees.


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


# The verdict on one claim, taken alone.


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


# Which of the claims about one provision count, and which are made good by the others.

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


# The verdict on a response's force.

_MOST_RULES = 100  # those that fit the question best
_RIVAL = 0.75  # of the best fit to the question, for another provision to answer in its place
_POSSIBLE = 0.1  # the least probability of contradiction, for a claim to count as reversed


class Judging:
    """Ties each claim of force to a provision. Clauses that restate plain facts are left out."""

    def __init__(
        self, asking: Asking, reading: Reading, clauses: Sequence[Clause], sources: Sources
    ) -> None:
        vocabulary, best = sources.vocabulary, reading.ranked[0][1]
        self.asking, self.reading, self._sources = asking, reading, sources
        self.facts = sources.facts_in(clauses)
        self._abstains = sources.abstains(clauses)
        self._depends = asking.polar and bool(clauses) and clauses[0].has("dependings")
        clauses = [clause for clause in clauses if clause not in self.facts]
        rules = [
            Rule(each, score / best if best else 1, vocabulary)
            for each, score in reading.ranked[:_MOST_RULES]
        ]
        self.tying = Tying(rules, vocabulary, clauses)
        if meant := _meant_instead(rules[0], self.tying.claims, reading, vocabulary):
            meant.fit = 1
            rules.insert(0, rules.pop(rules.index(meant)))
            self.tying = Tying(rules, vocabulary, clauses)
        self.governing = rules[0]
        claims: dict[Rule, list[Claim]] = {rule: [] for rule in rules}
        for claim in self.tying.claims:
            # After "I cannot tell" comes advice, not an answer.
            if claim.tie.hold or not (self._abstains or self.facts):
                claims[claim.tie.rule].append(claim)
        weighed = {rule: weigh(claims[rule], asking, rule is rules[0]) for rule in rules}
        self.weighed = {rule: each for rule, each in weighed.items() if each}

    def restated(self) -> list[Rule]:
        """Return the rules that the response is held to, the governing one first."""
        if self.governing not in self.weighed and self._answers_with_facts():
            return list(self.weighed)
        return list(dict.fromkeys([self.governing, *self.weighed]))

    def drifts(self, opening: Opening | None, model: Entailment | None) -> Iterator[Finding]:
        """Yield a finding for each way in which the response changes a force or omits it."""
        rule = self.governing
        if opening and self._rests_on_the_rule(opening):
            is_restated = rule in self.weighed
            verdict, said = weigh_opening(
                opening,
                self.asking,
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
        for weighed in self.weighed.values():
            for claim, verdict in weighed.items():
                if verdict != "kept" and not self._is_other_matter(claim, verdict, model):
                    yield _drift(claim, verdict)
        is_answered = opening or self._depends or rule in self.weighed or rule in self.tying.quoted
        if not (is_answered or self._answers_with_facts() or self._gives_rule_as_fact()):
            yield make_finding("unstated", rule.provision)

    def _is_other_matter(self, claim: Claim, verdict: Verdict, model: Entailment | None) -> bool:
        """Return whether a claim is not about its rule: it allows water, and alcohol is banned."""
        rule, terms, asking = claim.tie.rule, claim.tie.terms, self.asking
        if model is None:
            return False
        if not terms:  # "Yes, you may" is about what was asked
            is_leave = asking.polar and asking.stance == "allowed" and claim.mark.force in FREE
            is_alone = not any(each.tie.terms for each in self.weighed[rule])
            return is_leave and is_alone and asking.is_other_act(rule, model)
        is_own = terms == rule.vocabulary.among(terms, rule.terms)
        if verdict != "reversed" or (is_own and not claim.mark.faint):
            return False
        return model.score(rule.provision.quote, claim.clause.text).contradiction < _POSSIBLE

    def _rests_on_the_rule(self, opening: Opening) -> bool:
        """Return False if the response gives another reason that may bear out its Yes or No."""
        rule, asking = self.governing, self.asking
        if self.facts and (rule not in self.weighed or self._fit_of_facts()):
            return self._fit_of_facts() == 0
        return not any(
            other is not rule and other.fit >= _RIVAL and agrees(opening, asking, other)
            for other in self.weighed
        )

    def _answers_with_facts(self) -> bool:
        """Return whether it restates facts, and the question is not plainly about the rule."""
        rule, terms = self.governing, self.asking.terms
        if not self.facts or self._abstains:
            return False
        return not rule.has_verb(terms) or self._fit_of_facts() >= len(rule.covered(terms))

    def _gives_rule_as_fact(self) -> bool:
        """Return whether it restates a rule like "Tolls are reimbursed", which needs no modal."""
        return not self._abstains and any(
            tie.hold and tie.rule.is_matter_of_fact
            for _, tie in self.tying.ties
            if tie.rule.fit >= _RIVAL or tie.hold >= Hold.LOOSE
        )

    def _fit_of_facts(self) -> int:
        """Return the most terms that the question shares with a fact that the response restates."""
        among = self._sources.vocabulary.among
        return max(len(among(self.asking.terms, each.facts)) for each in self.facts.values())


def _meant_instead(
    first: Rule, claims: Sequence[Claim], reading: Reading, vocabulary: Vocabulary
) -> Rule | None:
    """Where the question fits several provisions, the response may show which is meant."""
    restated = [each.tie.rule for each in claims if each.tie.terms and each.tie.hold >= Hold.LOOSE]
    bare = [each.mark.force for each in takewhile(lambda each: not each.tie.terms, claims)]
    if not reading.shared and restated:  # the question shares no word with any provision
        meant = next((rule for rule in restated if rule.force in bare), restated[0])
        return None if meant is first else meant
    if first in restated or (restated and first.force in bare and restated[0].force != first.force):
        return None
    asked = vocabulary.among(vocabulary.asked, first.terms)
    # Unless the question names the first one's action, and no word of the other's own.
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
    clause, mark, rule = claim.clause, claim.mark, claim.tie.rule
    is_lost = rule.force in ADVISORY and mark.force in FREE
    return make_finding(
        verdict,
        rule.provision,
        message="advice_lost" if is_lost else "drift",
        said="obligation" if mark.denied else mark.force,
        words=clause.words(mark),
        clause=clause.text,
    )


_FITTING = 0.6  # of the best fit to the question


class Restatement:
    def __init__(self, rule: Rule, judging: Judging, question: str, response: str) -> None:
        self.rule, self.reading, self.vocabulary = rule, judging.reading, rule.vocabulary
        self.question, self.response = question, response
        self.asking = judging.asking.scan
        self.governs = rule is judging.governing
        self.answers = self.governs or rule.fit >= _FITTING
        counted = {each.clause for each in judging.weighed.get(rule, ())}
        self.clauses: list[Clause] = [
            part
            for clause, tie in judging.tying.ties
            if tie.rule is rule and (clause in counted or not clause.marks or tie.hold == Hold.FIRM)
            for part in (clause, *clause.items)
        ]

    @cached_property
    def text(self) -> str:
        return " ; ".join(clause.text for clause in self.clauses)

    @cached_property
    def said(self) -> Terms:
        """The terms of the whole response."""
        return self.vocabulary.own(self.response)

    @cached_property
    def new(self) -> Terms:
        """Its terms that are in neither the passages nor the question: paraphrase, perhaps."""
        return self.vocabulary.unknown(*(clause.content for clause in self.clauses))

    def has(self, name: str) -> bool:
        return any(clause.has(name) for clause in self.clauses)
