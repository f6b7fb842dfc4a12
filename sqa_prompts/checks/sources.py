"""The sentences of the passages, and which of them a response restates or copies."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from unicodedata import normalize

from sqa_prompts.checks.response import Clause
from sqa_prompts.checks.vocabulary import Rule, Terms, Vocabulary
from sqa_prompts.forces import Provision, Sentence, read_sentences
from sqa_prompts.forces.phrases import POWER, Tokens
from sqa_prompts.forces.relevance import own_words

# Punctuation that is part of a number, so that 1.5 differs from 15, and -20 from 20.
_OF_A_NUMBER = re.compile(
    r"(?<=\d)[.,:/–-](?=\d)|(?<![\w%°])[−–-](?=\d)|(?<=\S )[<>](?==? ?\d)|[≤≥$€£%]"
)
_AS_LETTERS = str.maketrans(".,:/−–-<≤>≥$€£%", "ppcfmmmllggdesh")

_CELL = re.compile(r"\s*\|\s*")
_LONGEST_PREMISE = 900  # characters; the entailment model reads 256 tokens


@dataclass(frozen=True, eq=False)
class Source:
    """One sentence, list item or table row."""

    sentence: Sentence
    passage_index: int
    lines: tuple[str, ...]  # any lead-in or antecedent, then its text; a row has column names
    terms: Terms
    facts: Terms  # the terms of the part that no modal governs

    @property
    def text(self) -> str:
        return " ".join(self.lines)


class Sources:
    """All the sentences of the passages. They are read on first use."""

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
            marked = vocabulary.terms(*map(clause.words, clause.marks))
            is_echo = shared > 1 and bool(marked) and marked <= fact.facts
            if is_echo or (shared > ruled and (shared > 1 or len(terms) < 4)):
                last = fact
            elif ruled:  # otherwise it is like "That is mandatory", and follows the last clause
                last = None
            if last:
                found[clause] = last
        return found

    @cached_property
    def _ruled(self) -> list[Terms]:
        return [
            self.vocabulary.terms(*own_words(each), each.antecedent, *each.exceptions)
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
                if previous and not context and first in vocabulary.language["pronoun"]:
                    context = [previous]
                terms = vocabulary.terms(*context, line)
                facts = vocabulary.terms(_ungoverned(sentence)) if sentence.forces else terms
                yield Source(sentence, index, (*context, line), terms, facts)
                previous = line


def _ungoverned(sentence: Sentence) -> str:
    """Return the parts between semicolons that hold no modal."""
    if sentence.inherited:
        return ""
    parts = re.finditer(r"[^;]+", sentence.text)
    starts = [modal.start for modal in sentence.modals]
    return " ".join(p[0] for p in parts if not any(p.start() <= at < p.end() for at in starts))


# Word-for-word copies.


def letters(text: str) -> str:
    """Return a text without what a copy may change: case, spacing and punctuation."""
    return _bare(_spelt_out(text))


def _spelt_out(text: str) -> str:
    """Replace the punctuation of numbers by letters, keeping the length of the text."""
    return _OF_A_NUMBER.sub(lambda mark: mark[0].translate(_AS_LETTERS), text)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", POWER.sub("e", text.casefold()))))


def copied_passages(passages: Sequence[str], response: str, labels: Set[str]) -> set[int]:
    """Return the indexes of the passages that the response copies.

    The result is empty if the response holds anything else, other than a label such as "Answer:".
    """
    rest, copied = letters(response), set()
    for index, passage in sorted(enumerate(map(letters, passages)), key=lambda p: -len(p[1])):
        if passage in rest and (passage or passages[index] == response):
            rest = rest.replace(passage, "")
            copied.add(index)
    return copied if not rest or (rest in labels and letters(response).startswith(rest)) else set()


class Copies:
    """Finds the provisions that a response quotes word for word. A quote cannot have drifted."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: dict[str, list[Rule]] = {}
        for rule in rules:
            self._rules.setdefault(letters(rule.provision.sentence.text), []).append(rule)

    def find(self, tokens: Tokens) -> tuple[range, list[Rule]]:
        """Return the range of tokens that copy a provision's sentence, and its rules."""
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
