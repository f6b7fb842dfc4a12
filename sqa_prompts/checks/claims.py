"""Link each force that a response states to the provision that it is about.

`Linker` is the entry point. It links by shared terms, and its result is a list of `Claim`s.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from sqa_prompts.checks.findings import AGAINST
from sqa_prompts.checks.response import Clause, Mark
from sqa_prompts.checks.sources import Copies
from sqa_prompts.checks.vocabulary import Rule, Terms, Vocabulary

_FITTING = 0.8  # above this fit, the question's own words count as words of the rule

# Score weights for linking. A shared word that no other rule has scores 1.
_VARIANT = 0.7  # a synonym, or a part of a compound
_SUBJECT = 0.7  # extra, for a word that is in both subjects
_ASKED = 0.6  # a word of the question that the passages lack
_COVERED = 0.8  # all of the rule's words
_FIT = 0.45  # the best fit to the question
_AGREES = 0.4  # the same force
_TOPIC = 0.3  # the rule of the clause before


class Overlap(IntEnum):
    """How much a clause has in common with a rule."""

    NONE = 0  # no word in common
    SUBJECT = 1  # the same topic, but it says something else about it
    PARTIAL = 2
    STRONG = 3


@dataclass(frozen=True, eq=False)
class Link:
    """A rule, and the terms of the clause that is linked to it."""

    rule: Rule
    overlap: Overlap
    terms: Terms = frozenset()  # empty for "that is required", which refers to the last topic
    new: Terms = frozenset()  # the terms that are in neither the rule nor the question


@dataclass(frozen=True, eq=False)
class Claim:
    """One force that a response states about one rule."""

    clause: Clause
    mark: Mark
    link: Link
    copied: bool = False  # its sentence is the provision's, word for word

    @property
    def is_casual(self) -> bool:
        """Whether its word of force is also common in everyday advice, like "can"."""
        return self.clause.scan.has("casual", self.mark.places)

    def words(self, name: str) -> list[str]:
        """Return the clause's words from the list `name`, other than those of its marks."""
        scan, own = self.clause.scan, self.clause.marked
        places = (at for at, _ in scan.within(name, self.clause.places))
        return [scan.tokens.words[at] for at in places if at not in own]

    def has(self, *names: str) -> bool:
        return any(map(self.words, names))

    def adds(self, *names: str) -> bool:
        """Return whether it has a word from these lists, such as "until", that its rule lacks."""
        scan = self.link.rule.scan
        return any(
            set(self.words(name)) - {scan.tokens.words[at] for at, _ in scan[name]}
            for name in names
        )


def link_to(rule: Rule, terms: Terms) -> Link:
    """Return a link from a clause's terms to a rule, with their overlap."""
    vocabulary = rule.vocabulary
    asked = vocabulary.asked if rule.fit > _FITTING else frozenset()
    shared = vocabulary.among(terms, rule.terms | asked)
    new = terms - shared - vocabulary.among(terms, vocabulary.asked)
    done = rule.covered(terms) & rule.action
    has_number = not all(map(str.isalpha, shared))
    is_stray = len(shared) == 1 < len(new) and not (has_number or (asked and terms & done))
    if not shared or is_stray:
        return Link(rule, Overlap.SUBJECT if shared else Overlap.NONE, terms, new)
    if len(terms) == 1 and terms.isdisjoint(rule.terms | asked):  # a part of a compound
        return Link(rule, Overlap.PARTIAL, terms, new)
    is_most = 2 * len(done) >= len(rule.action) and 2 * len(shared) >= len(new)
    if len(shared) >= 2 * len(new) and (done or not new):
        return Link(rule, Overlap.STRONG, terms, new)
    if is_most and (len(shared) > 1 or len(new) < 2):
        return Link(rule, Overlap.STRONG, terms, new)
    is_loose = done or has_number or len(shared) > len(new)
    return Link(rule, Overlap.PARTIAL if is_loose else Overlap.SUBJECT, terms, new)


class Linker:
    """Links a response's clauses to `rules` in reading order. The governing rule comes first."""

    def __init__(
        self, rules: Sequence[Rule], vocabulary: Vocabulary, clauses: Sequence[Clause]
    ) -> None:
        self.claims: list[Claim] = []
        self.links: list[tuple[Clause, Link]] = []
        self._rules, self._vocabulary = rules, vocabulary
        self._topic = Link(rules[0], Overlap.STRONG)
        self._candidates = rules
        self._kept: set[Rule] = set()  # rules whose force has been stated correctly
        self.quoted: set[Rule] = set()  # rules that the response quotes word for word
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
        links = list(self._links(clause))
        self.links += [(clause, link) for link in links]
        self.claims += [
            Claim(clause, mark, link, mark.first in copied)
            for mark in clause.marks
            for link in links
        ]
        forces = {mark.force for mark in clause.marks}
        self._kept |= {link.rule for link in links if link.terms and link.rule.force in forces}
        if any(not mark.weak for mark in clause.marks) or links[0].overlap >= Overlap.PARTIAL:
            self._topic = links[0]

    def _links(self, clause: Clause) -> Iterator[Link]:
        """Yield the clause's links. One force over several things can link to several rules."""
        own = self._terms(clause, clause.places)
        listed = [self._terms(item, item.places) for item in clause.items]
        terms = own.union(*listed)
        whole = self._link(terms, clause)
        if listed and len(own) > 2 and (lead := self._link(own, clause)).overlap == Overlap.STRONG:
            whole = link_to(lead.rule, terms) if lead.rule is whole.rule else lead
        if clause.marks and whole.overlap < Overlap.PARTIAL and (not terms or _points_back(clause)):
            whole = Link(self._topic.rule, self._topic.overlap)
        # One force over several things may merge provisions.
        parts = [self._terms(clause, part) for part in clause.parts()] + listed
        found = {whole.rule: whole}
        for part in parts if clause.marks and len(parts) > 1 else ():
            link = self._link(part, clause)
            if link.rule not in found and _stands_apart(link, whole.rule):
                found[link.rule] = link
        if len(found) > 1:
            others = frozenset().union(
                *(link.terms for link in found.values() if link is not whole)
            )
            found[whole.rule] = link_to(whole.rule, terms - (others - whole.rule.terms))
        yield from found.values()

    def _terms(self, clause: Clause, places: range) -> Terms:
        return self._vocabulary.content(clause.without_marks(places))

    def _link(self, terms: Terms, clause: Clause) -> Link:
        """Return the link to the rule that fits `terms` best."""
        scores = self._shared(terms, clause)
        forces, governing, topic = {m.force for m in clause.marks}, self._rules[0], self._topic.rule
        if terms and not any(scores.values()) and governing in scores:
            # With no shared word, a new sentence more likely answers than continues an aside.
            is_sequel = bool(self.links) and self.links[-1][0].sentence is clause.sentence
            is_answer = governing.force in forces and topic.force not in forces
            goes_on = (is_sequel or clause.has("pronouns")) and not is_answer
            return link_to(topic if goes_on else governing, terms)
        # A clause that names its own subject is less likely to continue the last topic.
        goes_on = not any(scores.values()) or clause.has("pronouns")
        for rule, shared in scores.items():
            prior = _FIT * rule.fit + _TOPIC * (rule is topic)
            scores[rule] += prior if shared or goes_on else prior / 2
            if shared:
                covered = len(rule.covered(terms)) / max(len(rule.terms), 1)
                scores[rule] += _AGREES * (rule.force in forces) + _COVERED * covered
        best = max(scores, key=scores.__getitem__)
        if best in self._kept and best.force not in forces and (known := best.covered(terms)):
            # A response is less likely to contradict itself than to move to a similar rule.
            best = next((r for r in scores if r.force in forces and known <= r.terms), best)
        return link_to(best, terms)

    def _shared(self, terms: Terms, clause: Clause) -> dict[Rule, float]:
        """Return, for each rule, the weight of the terms that it shares with the clause."""
        vocabulary, rules, start = self._vocabulary, self._candidates, clause.places.start
        scores = dict.fromkeys(rules, 0.0)
        before = range(start, clause.marks[0].first if clause.marks else start)
        subject = self._terms(clause, before)
        for term in sorted(terms):  # so that sums round alike in every process
            variants = vocabulary.variants(term)
            holders = [rule for rule in rules if not variants.isdisjoint(rule.terms)]
            for rule in holders:
                scores[rule] += (1 if term in rule.terms else _VARIANT) / len(holders) ** 0.5
                scores[rule] += _SUBJECT * (term in subject and term in rule.subject) / len(holders)
            if not holders and not variants.isdisjoint(vocabulary.asked):
                for rule in rules:  # the question's own word for something
                    scores[rule] += _ASKED * rule.fit * (rule.fit > _FITTING)
        return scores


def _stands_apart(link: Link, other: Rule) -> bool:
    """Return whether a part of a clause is clearly about another rule than `other`."""
    vocabulary = other.vocabulary
    own = vocabulary.among(link.terms, link.rule.terms) - vocabulary.among(link.terms, other.terms)
    # "Must not use the phone" is no ban on carrying it.
    is_opposed = (link.rule.force in AGAINST) != (other.force in AGAINST)
    if link.rule.force == "possibility" or (is_opposed and other.has_verb(link.new)):
        return False
    return bool(own) and link.overlap >= Overlap.PARTIAL and len(own) >= len(link.new)


def _points_back(clause: Clause) -> bool:
    """Return whether a clause is like "that is required", and not "it is required to sign"."""
    mark = clause.marks[0]
    before, after = range(clause.places.start, mark.first), range(mark.last + 1, clause.places.stop)
    if mark.kind not in ("nouns", "adjectives") or not clause.scan.has("pointers", before):
        return False
    return not clause.scan.has("complements", range(mark.last, mark.last + 2)) or len(after) < 2
