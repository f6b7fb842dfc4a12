"""The verdict on a response's force."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from sqa_prompts.checks.asking import Asking
from sqa_prompts.checks.claim import Claim, Hold
from sqa_prompts.checks.clauses import Clause
from sqa_prompts.checks.drift import ADVISORY, FREE, Verdict
from sqa_prompts.checks.entailment import Entailment
from sqa_prompts.checks.finding import Finding, make_finding
from sqa_prompts.checks.opening import Opening, agrees, weigh_opening
from sqa_prompts.checks.rules import Rule
from sqa_prompts.checks.sources import Sources
from sqa_prompts.checks.tying import Tying
from sqa_prompts.checks.vocabulary import Vocabulary
from sqa_prompts.checks.weighing import weigh
from sqa_prompts.questions import Reading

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
