"""Find what a response leaves out, reorders or adds, by comparing its words with the passages'.

The entailment model reads one sentence at a time and does not notice omissions, so these checks run
with or without it. Only `unsupported_claims` is replaced by the model.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from sqa_prompts.checks.claims import Claim, Overlap
from sqa_prompts.checks.decision import Query
from sqa_prompts.checks.findings import ADVISORY, AGAINST, BINDING, FREE, Finding, make_finding
from sqa_prompts.checks.response import Clause, Mark, read_clauses
from sqa_prompts.checks.sources import Source, Sources
from sqa_prompts.checks.verdict import ForceJudge, Restatement
from sqa_prompts.checks.vocabulary import AnswerWords, Rule, Terms, Vocabulary
from sqa_prompts.forces.phrases import Scan
from sqa_prompts.forces.quantities import read_quantities

_ENDS = ("conditions", "exceptions", "breaks", "examples")  # the words that end an inline list

_MARKER = re.compile(r"\(\w{1,4}\)|;")  # between the items of a list within a sentence
_MOST_STEPS = 50
_MOST_HEADINGS = 20


# Lists.


def missing_items(restated: Restatement) -> Iterator[Finding]:
    """Yield a finding for each item that is missing from a list that the question asks for."""
    rule, provision = restated.rule, restated.rule.provision
    if not restated.answers or rule.force in FREE:
        return
    if not (provision.items or rule.scan.has("joins")):
        return
    if not _wants_list(restated) or _offers_choice(restated):
        return
    lists, question = restated.vocabulary.lists, restated.question_scan
    inline = [_members(text, lists) for text in (provision.action, provision.subject)]
    # "At what heat?" of "kept at 5 °C and checked daily" does not ask for a list.
    fewest = (
        2 if provision.items or restated.reading.polar or question.has("broad_questions") else 3
    )
    for items in [provision.items] if provision.items else inline:
        for item in _absent(items, restated) if len(items) >= fewest else ():
            yield make_finding("missing_item", provision, source=item)


def _absent(items: Sequence[str], restated: Restatement) -> list[str]:
    vocabulary, rule, question = restated.vocabulary, restated.rule, restated.question_scan
    lead = rule.subject | rule.conditions | vocabulary.terms(rule.provision.action)
    terms = _own_terms(items, rule)
    named = [own for own in terms if vocabulary.covered(own - lead, vocabulary.asked)]
    absent, present = [], 0
    for item, own in zip(items, terms, strict=True):
        asked, said = (vocabulary.covered(own, t) for t in (vocabulary.asked, restated.said))
        if not own:
            continue
        if asked == own or (rule.provision.items and named == [own]):
            if not (question.has("whole_questions") or question.has("additions")):
                return []  # the question is about this one
            continue
        head = next(term for term in vocabulary.in_order(item) if term in own)
        if said - asked or head in said or 2 * len(said) > len(own):
            present += 1
        else:
            absent.append(item)
    return absent if present and len(absent) > _paraphrases(restated) else []


def _own_terms(items: Sequence[str], rule: Rule) -> list[Terms]:
    """Return, for each item, the terms that distinguish it from the others."""
    terms = [rule.vocabulary.terms(item) for item in items]
    counts = Counter(term for each in terms for term in each)
    common = {term for term, count in counts.items() if count > 1}
    if not rule.provision.items and terms[0] > rule.verb:
        common |= rule.verb
    return [each - common or each for each in terms]


def _wants_list(restated: Restatement) -> bool:
    question = restated.question_scan
    if restated.reading.polar:
        return question.has("whole_questions") or question.has("open_questions")
    return question.has("list_questions") or not question.has("narrow_questions")


def _offers_choice(restated: Restatement) -> bool:
    against = restated.rule.force in AGAINST
    scan = restated.rule.scan
    return scan.has("examples") or (
        not against and scan.has("alternatives") and not scan.has("conjunctions")
    )


def _members(text: str, lists: AnswerWords) -> list[str]:
    """Return the members of "a, b and c"."""
    scan = lists.scan(text)
    words = scan.tokens.words
    ends = (at for name in _ENDS for at, _ in scan[name] if at)
    end = min(ends, default=len(words))
    joins = sorted(span for span in scan["joins"] if span[0] < end)
    if not joins:
        return []
    commas = [at for at in range(end) if words[at] == ","]
    last = joins[-1][1]
    end = next((at for at in commas if at > last), end)
    cuts = sorted([(at, at) for at in commas if at < last] + joins)
    starts, stops = [0, *(last + 1 for _, last in cuts)], [*(first for first, _ in cuts), end]
    return [scan.text(range(a, b)) for a, b in zip(starts, stops, strict=True) if a < b]


def _paraphrases(restated: Restatement) -> int:
    """Return how many parts of the response could be an item in other words."""
    vocabulary, rule = restated.vocabulary, restated.rule
    listed = (vocabulary.terms(*rule.provision.items) or rule.action - rule.verb) - vocabulary.asked
    count = 0
    for clause in restated.clauses:
        for part in () if clause.items else clause.parts():
            terms = vocabulary.content(clause.without_marks(part))
            count += bool(terms & restated.new) and not vocabulary.among(terms, listed)
    return count


# Conditions and exceptions.


def dropped_provisos(restated: Restatement) -> Iterator[Finding]:
    """Yield a finding for each condition or exception that the response leaves out."""
    provision = restated.rule.provision
    for find in (_conditions, _approvals, _restriction, _measures):
        yield from (make_finding("dropped_condition", provision, source=t) for t in find(restated))
    for text in _exceptions(restated):
        yield make_finding("dropped_exception", provision, source=text)


def _exceptions(restated: Restatement) -> Iterator[str]:
    rule, vocabulary = restated.rule, restated.vocabulary
    can_lift = rule.force not in FREE and not restated.question_scan.has(
        "gates"
    )  # "without consent"
    for text in (*rule.provision.exceptions, *(rule.approvals if can_lift else ())):
        own = _distinct_terms(text, restated)
        is_asked = vocabulary.covered(own, vocabulary.asked)
        if own and not is_asked and not _is_said(own, restated, "exceptions"):
            yield text


def _conditions(restated: Restatement) -> Iterator[str]:
    """Yield the dropped conditions. "Before" and "after" only give a time, and do not count."""
    is_if = is_term = False
    for text in restated.rule.provision.conditions:
        scan, own = restated.vocabulary.lists.scan(text), _distinct_terms(text, restated)
        # The second half of "provided that a and b" is of the same kind as the first.
        if any(scan.has(name, range(1)) for name in ("provisos", "conditions", "gates")):
            is_if, is_term = scan.has("conditions", range(2)), scan.has("terms", range(2))
        if not own or not is_if or _only_describes(scan, restated.rule):
            continue
        is_asked = scan.has("gates", range(1)) and restated.question_scan.has("gates")  # "until"
        if _is_said(own, restated, "provisos"):
            yield from _missing_parts(text, own, restated)
        elif not (is_asked or _is_supplied(own, restated, is_term)):
            yield text


def _only_describes(condition: Scan, rule: Rule) -> bool:
    """Return whether it is like "in June, when demand is low", or is part of a reason."""
    sentence, text = rule.provision.sentence.text, condition.tokens.text
    if condition.has("afterthoughts", range(1)) and f", {text}" in sentence:
        return True
    before = sentence[rule.provision.modal.end : max(sentence.find(text), 0)]
    return rule.vocabulary.lists.scan(before).has("reasons")


def _missing_parts(text: str, own: Terms, restated: Restatement) -> Iterator[str]:
    """Yield the missing parts of "a and b", if the response uses only the rule's words."""
    vocabulary = restated.vocabulary
    if not restated.new and not restated.rule.scan.has("alternatives"):
        for part in _members(text, vocabulary.lists):
            terms = vocabulary.terms(part) & own
            given = vocabulary.covered(terms, restated.said | vocabulary.asked)
            if len(terms) > max(2 * len(given), 1):
                yield part


def _approvals(restated: Restatement) -> Iterator[str]:
    for text in restated.rule.approvals if restated.rule.force in FREE else ():
        own = _distinct_terms(text, restated)
        is_given = _is_said(own, restated, "provisos") or _is_supplied(own, restated, is_term=True)
        if own and not is_given:
            yield text


def _restriction(restated: Restatement) -> Iterator[str]:
    """Yield the "only with a permit" of a permission that the response gives outright."""
    rule, vocabulary = restated.rule, restated.vocabulary
    is_outright = all(mark.force in FREE for clause in restated.clauses for mark in clause.marks)
    if is_outright and not (rule.conditions or restated.has("gates") or restated.new):
        own = vocabulary.content(rule.restriction)
        own = own - rule.verb or own
        if own and own.isdisjoint(restated.said | vocabulary.asked):
            yield rule.restriction


def _measures(restated: Restatement) -> Iterator[str]:
    """Yield the amounts that an answer to "How is it done?" leaves out."""
    if restated.governs and restated.question_scan.has("manner_questions") and not restated.new:
        language, provision = restated.vocabulary.language, restated.rule.provision
        given = read_quantities(f"{restated.question} ; {restated.response}", language)
        stated = read_quantities(provision.action, language)
        if all(any(map(each.equals, stated)) for each in read_quantities(restated.text, language)):
            lost = (each for each in stated if not any(map(each.equals, given)))
            yield from (each.words for each in lost if each.is_measure)


def _is_said(own: Terms, restated: Restatement, markers: str) -> bool:
    vocabulary = restated.vocabulary
    is_marked = restated.has(markers) or restated.has("gates")
    if vocabulary.covered(own if is_marked else own - vocabulary.asked, restated.said):
        return True
    return bool(restated.new) and (is_marked or len(restated.new) > 3)  # perhaps paraphrased


def _is_supplied(own: Terms, restated: Restatement, is_term: bool) -> bool:
    """Return whether the question describes the case that the condition is about."""
    vocabulary = restated.vocabulary
    shared = len(vocabulary.covered(own, vocabulary.asked))
    if not all(map(str.isalpha, own)) and not all(map(str.isalpha, vocabulary.asked)):
        return True  # it gives its own figure for the condition's
    has_scene = restated.question_scan.has("situations")
    if is_term or restated.rule.force in FREE:
        return 2 * shared > len(own) or bool(shared and has_scene)
    unmatched = vocabulary.without(vocabulary.asked, vocabulary.known)
    return bool(shared) or (
        bool(unmatched) and (has_scene or not restated.reading.polar or len(unmatched) > 1)
    )


def _distinct_terms(text: str, restated: Restatement) -> Terms:
    """Return the terms of a condition or exception that the rest of its provision lacks."""
    vocabulary, rule = restated.vocabulary, restated.rule
    scan = vocabulary.lists.scan(text)
    markers = scan.places("conditions") | scan.places("exceptions")
    terms = vocabulary.content(
        " ".join(w for at, w in enumerate(scan.tokens.words) if at not in markers)
    )
    rest = vocabulary.terms(rule.clause.replace(text, " "), rule.provision.antecedent)
    return vocabulary.without(terms, rest)


# The order of steps.


def wrong_order(clauses: Sequence[Clause], sources: Sources, query: Query) -> Iterator[Finding]:
    """Yield a finding for the first pair of swapped steps in each procedure."""
    vocabulary = sources.vocabulary
    for steps in _procedures(sources, query):
        terms = [vocabulary.terms(step) - vocabulary.lists.terms("sequences") for step in steps]
        counts = Counter(term for each in terms for term in each)
        own = [frozenset(term for term in each if counts[term] == 1) for each in terms]
        if len(steps) < 2:
            continue
        given = dict.fromkeys(_steps_in(clauses, terms, own, vocabulary))
        for earlier, later in pairwise(given):
            if later < earlier:
                yield make_finding("wrong_order", None, words=steps[earlier], source=steps[later])
                break


def _procedures(sources: Sources, query: Query) -> Iterator[list[str]]:
    """Yield each list of steps whose order the passage or the question mentions."""
    scan = sources.vocabulary.lists.scan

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
                is_numbered and (is_steps or query.scan.has("sequences"))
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
            terms = vocabulary.terms(clause.without_marks(places))
            shares = [len(vocabulary.covered(each, terms)) / max(len(each), 1) for each in own]
            best = shares.index(max(shares))
            is_about = 2 * len(vocabulary.among(terms, steps[best])) >= len(terms)
            if shares[best] >= 0.5 and shares.count(shares[best]) == 1 and is_about:
                yield best


# Forces without a source.


def forces_on_facts(facts: Mapping[Clause, Source], sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each plain fact that is restated with a force: "The gate must be red"."""
    vocabulary = sources.vocabulary
    for clause, source in facts.items():
        marks = [mark for mark in clause.marks if _is_rule_like(mark, clause, vocabulary)]
        if marks and not _may_have_force(source, sources):
            yield make_finding(
                "unsupported",
                None,
                message="force_on_fact",
                said=marks[0].force,
                words=clause.words(marks[0]),
                clause=clause.text,
                source=source.lines[-1],
            )


def _is_rule_like(mark: Mark, clause: Clause, vocabulary: Vocabulary) -> bool:
    """Return False for "you can", "need not", and the writer's own advice or conclusion."""
    if mark.weak or mark.denied or clause.scan.has("casual", mark.places):
        return False
    if clause.has("inferences") or clause.has("referrals"):
        return False
    if mark.force in ADVISORY:
        return not vocabulary.unknown(clause.content)
    return mark.force in (*BINDING, "permission")


def _may_have_force(source: Source, sources: Sources) -> bool:
    """Return whether a source sets a limit, assigns a task, or has a word of force.

    Headings in its passage count too. This uses the lists for responses, which know more wordings
    than the force reader does.
    """
    vocabulary = sources.vocabulary
    texts = (each.text for each in sources.all if each.passage_index == source.passage_index)
    headings = [text for text in texts if not text.endswith(".")][:_MOST_HEADINGS]
    scan = vocabulary.lists.scan(source.text)
    if any(map(scan.has, ("limits", "only", "assignments"))):
        return True
    text = "\n\n".join([source.text, *headings])
    clauses = read_clauses(text, vocabulary.lexicon, vocabulary.language.code, ())
    return any(clause.marks for clause in clauses)


def unsupported_claims(
    judge: ForceJudge | None, clauses: Sequence[Clause], vocabulary: Vocabulary
) -> Iterator[Finding]:
    """Yield a finding for each duty, ban or permission whose words are mostly new."""
    if judge is None:
        for clause in clauses:
            marks = [mark for mark in clause.marks if not (mark.weak or clause.has("referrals"))]
            if marks and _is_new(clause, vocabulary):
                yield make_finding("unsupported", None, said=marks[0].force, words=clause.text)
        return
    counted = {each.clause for verdicts in judge.verdicts.values() for each in verdicts}
    for claim in judge.linker.claims:
        if claim.clause in counted or claim.link.overlap == Overlap.STRONG or claim.copied:
            continue
        if _reads_as_rule(claim) and _is_new(claim.clause, vocabulary):
            counted.add(claim.clause)
            yield make_finding("unsupported", None, said=claim.mark.force, words=claim.clause.text)


def _reads_as_rule(claim: Claim) -> bool:
    """Return False for the writer's own advice, unless it is attributed to the rules."""
    clause, mark = claim.clause, claim.mark
    if mark.weak or mark.denied or claim.is_casual:
        return False
    if clause.scan.has("inferences") and not clause.has("additions"):
        return False
    if mark.force == "permission" and mark.kind == "modal":  # "Local law may differ."
        return claim.has("additions", "addressees") and not claim.has("contraries", "referrals")
    if mark.force != "obligation" and clause.has("contraries"):
        return clause.has("additions")  # otherwise it restates a duty from the other side
    return mark.force in (*BINDING, "permission") or clause.has("sources")


def _is_new(clause: Clause, vocabulary: Vocabulary) -> bool:
    texts = [clause.content, *(item.content for item in clause.items)]
    new = vocabulary.unknown(*texts)
    return len(new) >= 2 - clause.has("additions") and 2 * len(new) >= len(
        vocabulary.content(*texts)
    )
