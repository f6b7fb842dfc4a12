"""The sentences of the passages, and which of them a part of a response draws on."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from unicodedata import normalize

from sqa_prompts.checks.findings import AGAINST
from sqa_prompts.checks.response import Clause, Mark
from sqa_prompts.checks.vocabulary import Rule, Vocabulary
from sqa_prompts.checks.vocabulary import VocabularyTerms as Terms
from sqa_prompts.forces import Provision, Sentence, read_sentences
from sqa_prompts.forces.phrases import POWER, Tokens
from sqa_prompts.forces.relevance import own_words

# One force that a response states, and the provision that it is tied to.


class Hold(IntEnum):
    """How surely a clause is about its rule."""

    NONE = 0  # no word in common
    SUBJECT = 1  # on the same thing, but it says something else of it
    LOOSE = 2
    FIRM = 3


@dataclass(frozen=True, eq=False)
class Tie:
    rule: Rule
    hold: Hold
    terms: Terms = frozenset()  # none for "that is required", which goes with what came before
    new: Terms = frozenset()  # those in neither the rule nor the question


@dataclass(frozen=True, eq=False)
class Claim:
    clause: Clause
    mark: Mark
    tie: Tie
    copied: bool = False  # its sentence is the provision's, word for word

    @property
    def is_casual(self) -> bool:
        """Whether its word of force is as common in everyday advice, like "can"."""
        return self.clause.scan.has("casual", self.mark.places)

    def words(self, name: str) -> list[str]:
        """What its clause holds of one list, outside the words of force."""
        scan, own = self.clause.scan, self.clause.marked
        places = (at for at, _ in scan.within(name, self.clause.places))
        return [scan.tokens.words[at] for at in places if at not in own]

    def has(self, *names: str) -> bool:
        return any(map(self.words, names))

    def adds(self, *names: str) -> bool:
        """Whether it has such a word as "until" or "skip" that its rule has not."""
        scan = self.tie.rule.scan
        return any(
            set(self.words(name)) - {scan.tokens.words[at] for at, _ in scan[name]}
            for name in names
        )


# How surely some words are about a rule.

FITTING = 0.8  # of the best fit, for a rule to be what the question's words stand for


def tie_to(rule: Rule, terms: Terms) -> Tie:
    vocabulary = rule.vocabulary
    asked = vocabulary.asked if rule.fit > FITTING else frozenset()
    shared = vocabulary.among(terms, rule.terms | asked)
    new = terms - shared - vocabulary.among(terms, vocabulary.asked)
    done = rule.covered(terms) & rule.action
    has_number = not all(map(str.isalpha, shared))
    is_stray = len(shared) == 1 < len(new) and not (has_number or (asked and terms & done))
    if not shared or is_stray:
        return Tie(rule, Hold.SUBJECT if shared else Hold.NONE, terms, new)
    if len(terms) == 1 and terms.isdisjoint(rule.terms | asked):  # a part of a compound
        return Tie(rule, Hold.LOOSE, terms, new)
    is_most = 2 * len(done) >= len(rule.action) and 2 * len(shared) >= len(new)
    if len(shared) >= 2 * len(new) and (done or not new):
        return Tie(rule, Hold.FIRM, terms, new)
    if is_most and (len(shared) > 1 or len(new) < 2):
        return Tie(rule, Hold.FIRM, terms, new)
    is_loose = done or has_number or len(shared) > len(new)
    return Tie(rule, Hold.LOOSE if is_loose else Hold.SUBJECT, terms, new)


# What a response has copied word for word, which cannot have drifted.

# Marks that belong to a number: 1.5 is no copy of 15, -20 none of 20, and ≥ 5 none of ≤ 5.
_OF_A_NUMBER = re.compile(
    r"(?<=\d)[.,:/–-](?=\d)|(?<![\w%°])[−–-](?=\d)|(?<=\S )[<>](?==? ?\d)|[≤≥$€£%]"
)
_AS_LETTERS = str.maketrans(".,:/−–-<≤>≥$€£%", "ppcfmmmllggdesh")


def letters(text: str) -> str:
    """A text less all that a copy may change: case, spacing, and marks but those of numbers."""
    return _bare(_spelt_out(text))


def _spelt_out(text: str) -> str:
    """Of the same length."""
    return _OF_A_NUMBER.sub(lambda mark: mark[0].translate(_AS_LETTERS), text)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", POWER.sub("e", text.casefold()))))


def copied_passages(passages: Sequence[str], response: str, labels: Set[str]) -> set[int]:
    """The passages that the response is a copy of, if it is nothing else but a label."""
    rest, copied = letters(response), set()
    for index, passage in sorted(enumerate(map(letters, passages)), key=lambda p: -len(p[1])):
        if passage in rest and (passage or passages[index] == response):
            rest = rest.replace(passage, "")
            copied.add(index)
    return copied if not rest or (rest in labels and letters(response).startswith(rest)) else set()


class Copies:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: dict[str, list[Rule]] = {}
        for rule in rules:
            self._rules.setdefault(letters(rule.provision.sentence.text), []).append(rule)

    def find(self, tokens: Tokens) -> tuple[range, list[Rule]]:
        """The tokens of a sentence that are a provision's sentence, and the rules in that."""
        written = _spelt_out(tokens.text)
        text = _bare(written)
        for sentence, rules in self._rules.items():
            if (start := text.find(sentence)) < 0:
                continue
            starts = [0, *(first for first, _ in tokens.spans)]
            pieces = (written[a:b] for a, b in pairwise(starts))
            offsets = accumulate(len(_bare(piece)) for piece in pieces)
            inside = [at for at, n in enumerate(offsets) if start <= n < start + len(sentence)]
            first = next((at for at in inside if tokens.is_word(at)), None)
            if first is not None and not tokens.is_word(first - 1):  # not "No gloves should…"
                return range(first, inside[-1] + 1), rules
        return range(0), []


# Which provision each claim of a response restates.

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


_CELL = re.compile(r"\s*\|\s*")
_LONGEST_PREMISE = 900  # characters; the entailment model reads 256 tokens


@dataclass(frozen=True, eq=False)
class Source:
    """One sentence, list item or table row."""

    sentence: Sentence
    passage_index: int
    lines: tuple[str, ...]  # any lead-in or antecedent, then itself; a row has its column names
    terms: Terms
    facts: Terms  # the terms of the part that no modal governs

    @property
    def text(self) -> str:
        return " ".join(self.lines)


class Sources:
    def __init__(
        self, passages: Sequence[str], provisions: Sequence[Provision], vocabulary: Vocabulary
    ) -> None:
        self._passages, self._provisions, self.vocabulary = passages, provisions, vocabulary

    @cached_property
    def all(self) -> list[Source]:
        return [each for at in range(len(self._passages)) for each in self._read(at)]

    def nearest(self, terms: Terms, count: int) -> list[Source]:
        """Return up to `count` sources, each the one that best covers the terms still uncovered.

        Of two that cover as many, the one that shares more with the question is taken.
        """
        vocabulary, found, left = self.vocabulary, list[Source](), terms
        while len(found) < count and (rest := [each for each in self.all if each not in found]):
            best = max(
                rest,
                key=lambda each: [
                    len(vocabulary.among(wanted, each.terms))
                    for wanted in (left, terms, vocabulary.asked)
                ],
            )
            if found and not vocabulary.among(terms | vocabulary.asked, best.terms):
                break
            found.append(best)
            left -= vocabulary.among(left, best.terms)
        return found

    def joined(self, sources: Sequence[Source]) -> str:
        """Return as many of `sources` as the model can read, in the order of the passages."""
        lines = set(sources[0].lines)
        taken = [sources[0]]
        for source in sources[1:]:
            if sum(map(len, lines := lines | set(source.lines))) > _LONGEST_PREMISE:
                break
            taken.append(source)
        ordered = sorted(taken, key=self.all.index)
        return " ".join(dict.fromkeys(line for each in ordered for line in each.lines))

    def around(self, source: Source) -> str:
        """Return a source with the rest of its passage, as far as the model can read."""
        own = [each for each in self.all if each.passage_index == source.passage_index]
        at = own.index(source)
        return self.joined([own[n] for n in sorted(range(len(own)), key=lambda n: abs(n - at))])

    def is_copy(self, text: str) -> bool:
        """Return whether the text is a whole sentence of the passages, word for word."""
        return letters(text) in self._letters

    def abstains(self, clauses: Sequence[Clause]) -> bool:
        """Return whether a response opens like "The text does not say", in words of its own."""
        for clause in clauses[:1]:
            for first, last in clause.scan.within("abstentions", clause.places):
                words = letters(clause.scan.text(range(first, min(last + 4, clause.places.stop))))
                if not any(words in sentence for sentence in self._letters):
                    return True
        return False

    def facts_in(self, clauses: Sequence[Clause]) -> dict[Clause, Source]:
        """Return the clauses that restate text with no modal, and so have no force to keep."""
        vocabulary, found = self.vocabulary, dict[Clause, Source]()
        facts = [each for each in self.all if each.facts]
        last: Source | None = None
        for clause in clauses if facts else ():
            terms = vocabulary.content(clause.content, *(item.content for item in clause.items))
            ruled = max((len(vocabulary.among(terms, own)) for own in self._ruled), default=0)
            fact = max(facts, key=lambda each: len(vocabulary.among(terms, each.facts)))
            shared = len(vocabulary.among(terms, fact.facts))
            # "Acceptable" states no force of its own where the fact has that very word.
            marked = vocabulary.own(*map(clause.words, clause.marks))
            is_echo = shared > 1 and bool(marked) and marked <= fact.facts
            if is_echo or (shared > ruled and (shared > 1 or len(terms) < 4)):
                last = fact
            elif ruled:  # else it is like "That is mandatory", and goes with the clause before
                last = None
            if last:
                found[clause] = last
        return found

    @cached_property
    def _ruled(self) -> list[Terms]:
        return [
            self.vocabulary.own(*own_words(each), each.antecedent, *each.exceptions)
            for each in self._provisions
        ]

    @cached_property
    def _letters(self) -> set[str]:
        return {letters(each.sentence.text) for each in self.all}

    def _read(self, index: int) -> Iterator[Source]:
        vocabulary, header, previous = self.vocabulary, list[str](), ""
        for sentence in read_sentences(self._passages[index], vocabulary.lexicon):
            for line in sentence.text.splitlines() if "|" in sentence.text else [sentence.text]:
                cells = _CELL.split(line.strip("| "))
                if len(cells) > 1 and len(cells) == len(header):
                    line = "; ".join(f"{a}: {b}" for a, b in zip(header, cells, strict=True)) + "."
                else:
                    header = cells
                context, lead_in = list[str](), sentence.lead_in
                while lead_in:
                    context, lead_in = [lead_in.text, *context], lead_in.lead_in
                first = line.partition(" ")[0].lower()
                if previous and not context and first in vocabulary.wording.language["pronoun"]:
                    context = [previous]
                terms = vocabulary.own(*context, line)
                facts = vocabulary.own(_ungoverned(sentence)) if sentence.forces else terms
                yield Source(sentence, index, (*context, line), terms, facts)
                previous = line


def _ungoverned(sentence: Sentence) -> str:
    """Return the parts between semicolons that hold no modal."""
    if sentence.inherited:
        return ""
    parts = re.finditer(r"[^;]+", sentence.text)
    starts = [modal.start for modal in sentence.modals]
    return " ".join(p[0] for p in parts if not any(p.start() <= at < p.end() for at in starts))
