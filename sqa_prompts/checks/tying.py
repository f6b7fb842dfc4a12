"""Which provision each claim of a response restates."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sqa_prompts.checks.claim import Claim, Hold, Tie
from sqa_prompts.checks.clauses import Clause
from sqa_prompts.checks.copies import Copies
from sqa_prompts.checks.drift import AGAINST
from sqa_prompts.checks.holding import FITTING, tie_to
from sqa_prompts.checks.rules import Rule
from sqa_prompts.checks.vocabulary import Terms, Vocabulary

# What speaks for a rule, in units of one shared word that no other rule has.
_KIN = 0.7  # a synonym, or a part of a compound
_SUBJECT = 0.7  # a word that is in the subject on both sides, besides
_ASKED = 0.6  # a word of the question that the passages lack
_COVERED = 0.8  # all of the rule's words
_FIT = 0.45  # the best fit to the question
_AGREES = 0.4  # the same force
_TOPIC = 0.3  # the rule of the clause before


class Tying:
    """Follows a response clause by clause. `rules` has the governing one first."""

    def __init__(
        self, rules: Sequence[Rule], vocabulary: Vocabulary, clauses: Sequence[Clause]
    ) -> None:
        self.claims: list[Claim] = []
        self.ties: list[tuple[Clause, Tie]] = []
        self._rules, self._vocabulary = rules, vocabulary
        self._topic = Tie(rules[0], Hold.FIRM)
        self._candidates = rules
        self._kept: set[Rule] = set()  # whose own force has been stated
        self.quoted: set[Rule] = set()  # whose sentence the response has word for word
        copies = Copies(rules)
        for _, group in groupby(clauses, key=lambda clause: clause.sentence.start):
            sentence = list(group)
            copied, sources = copies.find(sentence[0].scan.tokens)
            self.quoted.update(sources)
            for clause in sentence:
                is_copy = bool(clause.marks) and clause.marks[0].first in copied
                self._candidates = sources if is_copy else rules
                self._follow(clause, copied)

    def _follow(self, clause: Clause, copied: range) -> None:
        ties = list(self._ties(clause))
        self.ties += [(clause, tie) for tie in ties]
        self.claims += [
            Claim(clause, mark, tie, mark.first in copied) for mark in clause.marks for tie in ties
        ]
        forces = {mark.force for mark in clause.marks}
        self._kept |= {tie.rule for tie in ties if tie.terms and tie.rule.force in forces}
        if any(not mark.faint for mark in clause.marks) or ties[0].hold >= Hold.LOOSE:
            self._topic = ties[0]

    def _ties(self, clause: Clause) -> Iterator[Tie]:
        own = self._terms(clause, clause.places)
        listed = [self._terms(item, item.places) for item in clause.items]
        terms = own.union(*listed)
        whole = self._tie(terms, clause)
        if listed and len(own) > 2 and (lead := self._tie(own, clause)).hold == Hold.FIRM:
            whole = tie_to(lead.rule, terms) if lead.rule is whole.rule else lead
        if clause.marks and whole.hold < Hold.LOOSE and (not terms or _points_back(clause)):
            whole = Tie(self._topic.rule, self._topic.hold)
        # One force over several things may merge provisions.
        parts = [self._terms(clause, part) for part in clause.parts()] + listed
        found = {whole.rule: whole}
        for part in parts if clause.marks and len(parts) > 1 else ():
            tie = self._tie(part, clause)
            if tie.rule not in found and _stands_apart(tie, whole.rule):
                found[tie.rule] = tie
        if len(found) > 1:
            others = frozenset().union(*(tie.terms for tie in found.values() if tie is not whole))
            found[whole.rule] = tie_to(whole.rule, terms - (others - whole.rule.terms))
        yield from found.values()

    def _terms(self, clause: Clause, places: range) -> Terms:
        return self._vocabulary.content(clause.without_marks(places))

    def _tie(self, terms: Terms, clause: Clause) -> Tie:
        scores = self._shared(terms, clause)
        forces, governing, topic = {m.force for m in clause.marks}, self._rules[0], self._topic.rule
        if terms and not any(scores.values()) and governing in scores:
            # In quite other words, a new sentence is more likely the answer than an aside's sequel.
            is_sequel = bool(self.ties) and self.ties[-1][0].sentence is clause.sentence
            is_answer = governing.force in forces and topic.force not in forces
            goes_on = (is_sequel or clause.has("pronouns")) and not is_answer
            return tie_to(topic if goes_on else governing, terms)
        # A clause that names its own subject is less likely to go on with the last one.
        goes_on = not any(scores.values()) or clause.has("pronouns")
        for rule, shared in scores.items():
            prior = _FIT * rule.fit + _TOPIC * (rule is topic)
            scores[rule] += prior if shared or goes_on else prior / 2
            if shared:
                covered = len(rule.covered(terms)) / max(len(rule.terms), 1)
                scores[rule] += _AGREES * (rule.force in forces) + _COVERED * covered
        best = max(scores, key=scores.__getitem__)
        if best in self._kept and best.force not in forces and (known := best.covered(terms)):
            # A response is less likely to contradict itself than to go on to a like rule.
            best = next((r for r in scores if r.force in forces and known <= r.terms), best)
        return tie_to(best, terms)

    def _shared(self, terms: Terms, clause: Clause) -> dict[Rule, float]:
        """For each rule, the weight of the words that it shares with the clause."""
        vocabulary, rules, start = self._vocabulary, self._candidates, clause.places.start
        scores = dict.fromkeys(rules, 0.0)
        before = range(start, clause.marks[0].first if clause.marks else start)
        subject = self._terms(clause, before)
        for term in sorted(terms):  # so that sums round alike in every process
            kin = vocabulary.kin(term)
            holders = [rule for rule in rules if not kin.isdisjoint(rule.terms)]
            for rule in holders:
                scores[rule] += (1 if term in rule.terms else _KIN) / len(holders) ** 0.5
                scores[rule] += _SUBJECT * (term in subject and term in rule.subject) / len(holders)
            if not holders and not kin.isdisjoint(vocabulary.asked):
                for rule in rules:  # the question's own word for something
                    scores[rule] += _ASKED * rule.fit * (rule.fit > FITTING)
        return scores


def _stands_apart(tie: Tie, other: Rule) -> bool:
    vocabulary = other.vocabulary
    own = vocabulary.among(tie.terms, tie.rule.terms) - vocabulary.among(tie.terms, other.terms)
    # "Must not use the phone" is no ban on carrying it.
    is_opposed = (tie.rule.force in AGAINST) != (other.force in AGAINST)
    if tie.rule.force == "possibility" or (is_opposed and other.has_verb(tie.new)):
        return False
    return bool(own) and tie.hold >= Hold.LOOSE and len(own) >= len(tie.new)


def _points_back(clause: Clause) -> bool:
    """Whether it is like "that is a firm requirement", and not "it is required to sign"."""
    mark = clause.marks[0]
    before, after = range(clause.places.start, mark.first), range(mark.last + 1, clause.places.stop)
    if mark.kind not in ("nouns", "adjectives") or not clause.scan.has("pointers", before):
        return False
    return not clause.scan.has("complements", range(mark.last, mark.last + 2)) or len(after) < 2
