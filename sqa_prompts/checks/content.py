"""Unsupported claims of force, found by words where no entailment model reads the response."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from sqa_prompts.checks.claims import Claim, Hold, Source, Sources
from sqa_prompts.checks.decision import Asking
from sqa_prompts.checks.findings import AGAINST, BINDING, FREE, Finding, make_finding
from sqa_prompts.checks.response import Clause
from sqa_prompts.checks.verdict import Judging, Restatement
from sqa_prompts.checks.vocabulary import Rule, Vocabulary, Wording
from sqa_prompts.checks.vocabulary import VocabularyTerms as Terms
from sqa_prompts.forces.phrases import Scan
from sqa_prompts.forces.quantities import OTHER_SIDE, Quantity, quantity_words, read_quantities

# Items that are missing from a list which the question asks for.

_ENDS = ("conditions", "exceptions", "breaks", "examples")  # of a list within a sentence


def missing_items(restated: Restatement) -> Iterator[Finding]:
    rule, provision = restated.rule, restated.rule.provision
    if not restated.answers or rule.force in FREE:
        return
    if not (provision.items or rule.scan.has("joins")):
        return
    if not _wants_list(restated) or _offers_choice(restated):
        return
    wording, asking = restated.vocabulary.wording, restated.asking
    inline = [members(text, wording) for text in (provision.action, provision.subject)]
    # "At what heat?" of "kept at 5 °C and checked daily" asks for no list.
    fewest = 2 if provision.items or restated.reading.polar or asking.has("broad_questions") else 3
    for items in [provision.items] if provision.items else inline:
        for item in _absent(items, restated) if len(items) >= fewest else ():
            yield make_finding("missing_item", provision, source=item)


def _absent(items: Sequence[str], restated: Restatement) -> list[str]:
    vocabulary, rule, asking = restated.vocabulary, restated.rule, restated.asking
    lead = rule.subject | rule.conditions | vocabulary.own(rule.provision.action)
    terms = _own_terms(items, rule)
    named = [own for own in terms if vocabulary.covered(own - lead, vocabulary.asked)]
    absent, present = [], 0
    for item, own in zip(items, terms, strict=True):
        asked, said = (vocabulary.covered(own, t) for t in (vocabulary.asked, restated.said))
        if not own:
            continue
        if asked == own or (rule.provision.items and named == [own]):
            if not (asking.has("whole_questions") or asking.has("additions")):
                return []  # the question is about this one
            continue
        head = next(term for term in vocabulary.in_order(item) if term in own)
        if said - asked or head in said or 2 * len(said) > len(own):
            present += 1
        else:
            absent.append(item)
    return absent if present and len(absent) > _paraphrases(restated) else []


def _own_terms(items: Sequence[str], rule: Rule) -> list[Terms]:
    """For each item, the terms that tell it from the others."""
    terms = [rule.vocabulary.own(item) for item in items]
    counts = Counter(term for each in terms for term in each)
    common = {term for term, count in counts.items() if count > 1}
    if not rule.provision.items and terms[0] > rule.verb:
        common |= rule.verb
    return [each - common or each for each in terms]


def _wants_list(restated: Restatement) -> bool:
    asking = restated.asking
    if restated.reading.polar:
        return asking.has("whole_questions") or asking.has("open_questions")
    return asking.has("list_questions") or not asking.has("narrow_questions")


def _offers_choice(restated: Restatement) -> bool:
    against = restated.rule.force in AGAINST
    scan = restated.rule.scan
    return scan.has("examples") or (
        not against and scan.has("alternatives") and not scan.has("conjunctions")
    )


def members(text: str, wording: Wording) -> list[str]:
    """The members of "a, b and c"."""
    scan = wording.scan(text)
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
    """How many parts of the response might be an item in other words."""
    vocabulary, rule = restated.vocabulary, restated.rule
    listed = (vocabulary.own(*rule.provision.items) or rule.action - rule.verb) - vocabulary.asked
    count = 0
    for clause in restated.clauses:
        for part in () if clause.items else clause.parts():
            terms = vocabulary.content(clause.without_marks(part))
            count += bool(terms & restated.new) and not vocabulary.among(terms, listed)
    return count


# Numbers that differ from the provision's, and limits that are turned round.

_MOST = 100  # numbers that are each compared with all of a provision's
_NEGATIVE = (*AGAINST, "exemption")
_SIDES = ("above", "below", "or_above", "or_below")


def wrong_numbers(restated: Restatement) -> Iterator[Finding]:
    """A number is wrong if it stands in the place of one of the provision's."""
    language, rule = restated.vocabulary.wording.language, restated.rule
    said, stated = _said_and_stated(restated)
    if not (other := [each for each in said if not any(map(each.equals, stated))]):
        return
    everywhere = read_quantities(restated.response, language)
    lost = [each for each in stated if not any(map(each.equals, everywhere))]
    asked = read_quantities(restated.question, language)
    # "Yes, you must do it every 2 days" makes the question's number the rule's.
    forces = [mark.force for clause in restated.clauses for mark in clause.marks]
    is_adopted = forces == [restated.reading.asked] == [rule.force] and not rule.scan.has("limits")
    is_adopted = is_adopted and not rule.conditions and rule.force == "obligation"
    for quantity in [*dict.fromkeys(other)][:_MOST]:
        if any(map(quantity.equals, asked)) and not is_adopted:
            continue
        if source := next((each for each in lost if _alike(quantity, each, restated)), None):
            lost.remove(source)
            yield make_finding(
                "wrong_number", rule.provision, words=quantity.words, source=source.words
            )


def wrong_facts(
    facts: Mapping[Clause, Source], question: str, passages: Sequence[str], vocabulary: Vocabulary
) -> Iterator[Finding]:
    """Yield each amount that is nowhere in the passages and replaces one of a plain fact."""
    language = vocabulary.wording.language
    known = read_quantities(" ; ".join([question, *passages]), language) if facts else ()
    numbers = {value for each in known for value in each.values}  # a table's have no unit
    for clause, source in facts.items():
        said = read_quantities(clause.text, language)[:_MOST]
        stated = read_quantities(source.lines[-1], language)[:_MOST]
        lost = [each for each in stated if not any(map(each.equals, said))]
        for quantity in said:
            alike = [each for each in lost if each.unit and each.dimension == quantity.dimension]
            if (
                alike
                and numbers.isdisjoint(quantity.values)
                and not any(map(quantity.equals, known))
            ):
                yield make_finding(
                    "wrong_number", None, words=quantity.words, source=alike[0].words
                )


def wrong_rows(clauses: Iterable[Clause], question: str, sources: Sources) -> Iterator[Finding]:
    """Yield each amount that a clause takes from another row of a table than the one it names."""
    vocabulary = sources.vocabulary
    language = vocabulary.wording.language
    rows = [each for each in sources.all if "|" in each.sentence.text][:_MOST]

    def numbers(text: str) -> set[float]:
        return {value for each in read_quantities(text, language) for value in each.values}

    holders = Counter(term for row in rows for term in row.terms if term.isalpha())
    names = {row: frozenset(term for term in row.terms if holders[term] == 1) for row in rows}
    for clause in clauses if rows else ():
        terms = vocabulary.content(clause.content)
        named = [
            row for row in rows if 2 * len(vocabulary.covered(names[row], terms)) > len(names[row])
        ]
        if len(named) != 1 or not (own := numbers(named[0].text)):
            continue
        # A column's name may hold a number too: "per hour", "2 nights".
        others = [numbers(row.text) for row in rows if row is not named[0]]
        said = numbers(clause.text) - numbers(question) - own.intersection(*others)
        if said.isdisjoint(own) and any(said & each for each in others):
            yield make_finding("wrong_number", None, words=clause.text, source=named[0].text)


def turned_limits(restated: Restatement) -> Iterator[Finding]:
    """The right number on its wrong side: "must be at most 5" for "shall be at least 5"."""
    rule, (said, stated) = restated.rule, _said_and_stated(restated)
    marks = [mark for clause in restated.clauses for mark in clause.marks]
    if not (said and len(stated) <= _MOST and len(marks) == 1):
        return
    if marks[0].force == "possibility" or not _keeps_the_sense(restated):
        return
    # "Shall not be over 5" is "must be under 5", and "need not" turns a limit as "not" does.
    is_turned = (marks[0].force in _NEGATIVE) != (rule.force in _NEGATIVE)
    for limit in stated:
        ours, theirs = ({q.side for q in each if q.equals(limit)} for each in (said, stated))
        if (
            limit.side
            and len(theirs) == 1
            and ours == {limit.side if is_turned else OTHER_SIDE[limit.side]}
        ):
            words, source = restated.text, rule.clause
            yield make_finding(
                "wrong_number", rule.provision, message="turned", words=words, source=source
            )


def _said_and_stated(restated: Restatement) -> tuple[Sequence[Quantity], Sequence[Quantity]]:
    language, rule = restated.vocabulary.wording.language, restated.rule
    stated = read_quantities(f"{rule.provision.subject}; {rule.text}", language)
    return (read_quantities(restated.text, language) if stated else ()), stated


def _keeps_the_sense(restated: Restatement) -> bool:
    """Nothing else could turn it back, as "unless", "before" or another verb may."""
    rule, turning = restated.rule, ("gates", "contraries", "exceptions")
    if any(rule.scan.has(name) or restated.has(name) for name in turning):
        return False
    vocabulary = restated.vocabulary
    if not _side_words(rule.text, vocabulary).isdisjoint(vocabulary.wording.listed["releases"]):
        return False  # "replaced after 500 hours" often means "at the latest"
    return set(filter(str.isalpha, restated.new)) <= vocabulary.own(
        *_side_words(restated.text, vocabulary)
    )


def _side_words(text: str, vocabulary: Vocabulary) -> set[str]:
    scan = quantity_words(vocabulary.wording.language).scan(text)
    return {scan.tokens.words[at] for name in _SIDES for at in scan.places(name)}


def _alike(said: Quantity, stated: Quantity, restated: Restatement) -> bool:
    if said.dimension == stated.dimension and said.unit:
        return True
    vocabulary = restated.vocabulary
    if vocabulary.among(vocabulary.own(said.unit), vocabulary.own(stated.unit)):
        return True
    # What is counted may go by another name, or be left out.
    in_digits = any(map(str.isdigit, said.words))
    return in_digits and not (said.is_measure or (stated.is_measure and said.unit))


# Conditions and exceptions that a response drops.


def dropped_provisos(restated: Restatement) -> Iterator[Finding]:
    provision = restated.rule.provision
    for find in (_conditions, _approvals, _restriction, _measures):
        yield from (make_finding("dropped_condition", provision, source=t) for t in find(restated))
    for text in _exceptions(restated):
        yield make_finding("dropped_exception", provision, source=text)


def _exceptions(restated: Restatement) -> Iterator[str]:
    rule, vocabulary = restated.rule, restated.vocabulary
    can_lift = rule.force not in FREE and not restated.asking.has("gates")  # "without consent"
    for text in (*rule.provision.exceptions, *(rule.approvals if can_lift else ())):
        own = _provisos_own_terms(text, restated)
        is_asked = vocabulary.covered(own, vocabulary.asked)
        if own and not is_asked and not _is_said(own, restated, "exceptions"):
            yield text


def _conditions(restated: Restatement) -> Iterator[str]:
    """Those that say if the rule holds. "Before" and "after" only say when."""
    is_if = is_term = False
    for text in restated.rule.provision.conditions:
        scan, own = restated.vocabulary.wording.scan(text), _provisos_own_terms(text, restated)
        # The second half of "provided that a and b" is of the first one's kind.
        if any(scan.has(name, range(1)) for name in ("provisos", "conditions", "gates")):
            is_if, is_term = scan.has("conditions", range(2)), scan.has("terms", range(2))
        if not own or not is_if or _only_describes(scan, restated.rule):
            continue
        is_asked = scan.has("gates", range(1)) and restated.asking.has("gates")  # "until"
        if _is_said(own, restated, "provisos"):
            yield from _halves(text, own, restated)
        elif not (is_asked or _is_supplied(own, restated, is_term)):
            yield text


def _only_describes(condition: Scan, rule: Rule) -> bool:
    """Like "in June, when demand is low", or a "when" within a reason."""
    sentence, text = rule.provision.sentence.text, condition.tokens.text
    if condition.has("afterthoughts", range(1)) and f", {text}" in sentence:
        return True
    before = sentence[rule.provision.modal.end : max(sentence.find(text), 0)]
    return rule.vocabulary.wording.scan(before).has("reasons")


def _halves(text: str, own: Terms, restated: Restatement) -> Iterator[str]:
    """What is missing of "a and b", where the response keeps to the provision's own words."""
    vocabulary = restated.vocabulary
    if not restated.new and not restated.rule.scan.has("alternatives"):
        for part in members(text, vocabulary.wording):
            terms = vocabulary.own(part) & own
            given = vocabulary.covered(terms, restated.said | vocabulary.asked)
            if len(terms) > max(2 * len(given), 1):
                yield part


def _approvals(restated: Restatement) -> Iterator[str]:
    for text in restated.rule.approvals if restated.rule.force in FREE else ():
        own = _provisos_own_terms(text, restated)
        is_given = _is_said(own, restated, "provisos") or _is_supplied(own, restated, is_term=True)
        if own and not is_given:
            yield text


def _restriction(restated: Restatement) -> Iterator[str]:
    """The "only with a permit" of a permission that the response gives outright."""
    rule, vocabulary = restated.rule, restated.vocabulary
    is_outright = all(mark.force in FREE for clause in restated.clauses for mark in clause.marks)
    if is_outright and not (rule.conditions or restated.has("gates") or restated.new):
        own = vocabulary.content(rule.restriction)
        own = own - rule.verb or own
        if own and own.isdisjoint(restated.said | vocabulary.asked):
            yield rule.restriction


def _measures(restated: Restatement) -> Iterator[str]:
    """The amounts that an answer to "How is it done?" leaves out."""
    if restated.governs and restated.asking.has("manner_questions") and not restated.new:
        language, provision = restated.vocabulary.wording.language, restated.rule.provision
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
    return bool(restated.new) and (is_marked or len(restated.new) > 3)  # in other words, perhaps


def _is_supplied(own: Terms, restated: Restatement, is_term: bool) -> bool:
    """Whether the question sets the scene that the condition describes."""
    vocabulary = restated.vocabulary
    shared = len(vocabulary.covered(own, vocabulary.asked))
    if not all(map(str.isalpha, own)) and not all(map(str.isalpha, vocabulary.asked)):
        return True  # it gives its own figure for the condition's
    has_scene = restated.asking.has("situations")
    if is_term or restated.rule.force in FREE:
        return 2 * shared > len(own) or bool(shared and has_scene)
    unmatched = vocabulary.asked - vocabulary.among(vocabulary.asked, vocabulary.known)
    return bool(shared) or (
        bool(unmatched) and (has_scene or not restated.reading.polar or len(unmatched) > 1)
    )


def _provisos_own_terms(text: str, restated: Restatement) -> Terms:
    """The terms of a proviso that the rest of its provision lacks."""
    vocabulary, rule = restated.vocabulary, restated.rule
    scan = vocabulary.wording.scan(text)
    markers = scan.places("conditions") | scan.places("exceptions")
    terms = vocabulary.content(
        " ".join(w for at, w in enumerate(scan.tokens.words) if at not in markers)
    )
    rest = vocabulary.own(rule.clause.replace(text, " "), rule.provision.antecedent)
    return terms - vocabulary.among(terms, rest)


# Steps that a response gives in another order than its passage.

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


def unsupported_claims(
    judging: Judging | None, clauses: Sequence[Clause], vocabulary: Vocabulary
) -> Iterator[Finding]:
    """Yield the duties, bans and permissions in words that are mostly not the passages'."""
    if judging is None:
        for clause in clauses:
            marks = [mark for mark in clause.marks if not (mark.faint or clause.has("referrals"))]
            if marks and _is_new(clause, vocabulary):
                yield make_finding("unsupported", None, said=marks[0].force, words=clause.text)
        return
    counted = {each.clause for weighed in judging.weighed.values() for each in weighed}
    for claim in judging.tying.claims:
        if claim.clause in counted or claim.tie.hold == Hold.FIRM or claim.copied:
            continue
        if _passes_for_rule(claim) and _is_new(claim.clause, vocabulary):
            counted.add(claim.clause)
            yield make_finding("unsupported", None, said=claim.mark.force, words=claim.clause.text)


def added_items(restated: Restatement) -> Iterator[Finding]:
    """Items beyond those of a required list that is all there."""
    vocabulary, rule = restated.vocabulary, restated.rule
    if rule.force not in BINDING:
        return
    for clause in restated.clauses:
        lines = {
            item.sentence.text: None
            for item in clause.items
            if item.sentence is not clause.sentence
        }
        terms = {line: vocabulary.content(line) for line in lines}
        added = [
            line
            for line in lines
            if len(terms[line]) > 1 and vocabulary.unknown(line) == terms[line]
        ]
        wanted = len(rule.provision.items or members(rule.provision.action, vocabulary.wording))
        if 1 < wanted <= len(lines) - len(added):
            for line in added:
                yield make_finding("unsupported", None, said=clause.marks[-1].force, words=line)


def _passes_for_rule(claim: Claim) -> bool:
    """A model's own advice does not, unless it is put in the mouth of the rules."""
    clause, mark = claim.clause, claim.mark
    if mark.faint or mark.denied or claim.is_casual:
        return False
    if clause.scan.has("inferences") and not clause.has("additions"):
        return False
    if mark.force == "permission" and mark.kind == "modal":  # "Local law may differ."
        return claim.has("additions", "addressees") and not claim.has("contraries", "referrals")
    if mark.force != "obligation" and clause.has("contraries"):
        return clause.has("additions")  # else the other side of a duty
    return mark.force in (*BINDING, "permission") or clause.has("sources")


def _is_new(clause: Clause, vocabulary: Vocabulary) -> bool:
    texts = [clause.content, *(item.content for item in clause.items)]
    new = vocabulary.unknown(*texts)
    return len(new) >= 2 - clause.has("additions") and 2 * len(new) >= len(
        vocabulary.content(*texts)
    )
