"""Steps that a response gives in another order than its passage."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from sqa_prompts.checks.asking import Asking
from sqa_prompts.checks.clauses import Clause
from sqa_prompts.checks.finding import Finding, make_finding
from sqa_prompts.checks.sources import Source, Sources
from sqa_prompts.checks.vocabulary import Terms, Vocabulary

_MARKER = re.compile(r"\(\w{1,4}\)|;")  # between the items of a list within a sentence
_MOST_STEPS = 50


def wrong_order(clauses: Sequence[Clause], sources: Sources, asking: Asking) -> Iterator[Finding]:
    """Yield the first pair of steps that is turned round in each procedure.

    An entailment model reads one sentence at a time, and so cannot see the order of a list.
    """
    vocabulary = sources.vocabulary
    for steps in _procedures(sources, asking):
        terms = [vocabulary.own(step) - vocabulary.wording.terms("sequences") for step in steps]
        counts = Counter(term for each in terms for term in each)
        own = [frozenset(term for term in each if counts[term] == 1) for each in terms]
        if len(steps) < 2:
            continue
        given = dict.fromkeys(_steps_in(clauses, terms, own, vocabulary))
        for earlier, later in pairwise(given):
            if later < earlier:
                yield make_finding("wrong_order", None, words=steps[earlier], source=steps[later])
                break


def _procedures(sources: Sources, asking: Asking) -> Iterator[list[str]]:
    """Yield the lists of steps whose order the passage or the question speaks of."""
    scan = sources.vocabulary.wording.scan

    def is_ordered(*texts: str) -> bool:
        return any(scan(text).has("sequences") for text in texts)

    def list_of(source: Source) -> tuple[int, int | None]:
        lead_in = source.sentence.lead_in
        return source.passage_index, lead_in.start if lead_in else None

    for (_, lead_in), group in groupby(sources.all, key=list_of):
        listed = list(group)[:_MOST_STEPS]
        texts = [each.sentence.text for each in listed]
        if lead_in is not None or all(each.sentence.label for each in listed):
            is_numbered = all(each.sentence.label for each in listed)
            is_commands = all(m.imperative for each in listed for m in each.sentence.modals[:1])
            is_steps = is_commands and all(each.sentence.modals for each in listed)
            if is_ordered(listed[0].text) or (
                is_numbered and (is_steps or asking.scan.has("sequences"))
            ):
                yield texts
        elif sum(map(is_ordered, texts)) > 1:  # "First ... Then ..."
            yield [text for text in texts if is_ordered(text)]
        for text in texts:
            lead, *items = _MARKER.split(text)
            if len(items) > 1 and is_ordered(lead):
                yield [item.strip() for item in items if item.strip()][:_MOST_STEPS]


def _steps_in(
    clauses: Sequence[Clause], steps: Sequence[Terms], own: Sequence[Terms], vocabulary: Vocabulary
) -> Iterator[int]:
    """Yield the index of each step that the response names, as it comes.

    `steps` has the terms of each step, and `own` those that no other step has.
    """
    for clause in (part for each in clauses for part in (each, *each.items)):
        # "B after A" names its steps out of order, and a lead-in may name any of them.
        if clause.scan.has("turns") or clause.sentence.text.endswith(":"):
            continue
        for places in clause.parts():
            terms = vocabulary.own(clause.without_marks(places))
            shares = [len(vocabulary.covered(each, terms)) / max(len(each), 1) for each in own]
            best = shares.index(max(shares))
            is_about = 2 * len(vocabulary.among(terms, steps[best])) >= len(terms)
            if shares[best] >= 0.5 and shares.count(shares[best]) == 1 and is_about:
                yield best
