"""Conditions and exceptions that a response drops."""

from collections.abc import Iterator

from sqa_prompts.checks.drift import FREE
from sqa_prompts.checks.finding import Finding, make_finding
from sqa_prompts.checks.lists import members
from sqa_prompts.checks.restatement import Restatement
from sqa_prompts.checks.rules import Rule
from sqa_prompts.checks.vocabulary import Terms
from sqa_prompts.forces.scan import Scan
from sqa_prompts.quantities import read_quantities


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
        own = _own_terms(text, restated)
        is_asked = vocabulary.covered(own, vocabulary.asked)
        if own and not is_asked and not _is_said(own, restated, "exceptions"):
            yield text


def _conditions(restated: Restatement) -> Iterator[str]:
    """Those that say if the rule holds. "Before" and "after" only say when."""
    is_if = is_term = False
    for text in restated.rule.provision.conditions:
        scan, own = restated.vocabulary.wording.scan(text), _own_terms(text, restated)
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
        own = _own_terms(text, restated)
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


def _own_terms(text: str, restated: Restatement) -> Terms:
    """The terms of a proviso that the rest of its provision lacks."""
    vocabulary, rule = restated.vocabulary, restated.rule
    scan = vocabulary.wording.scan(text)
    markers = scan.places("conditions") | scan.places("exceptions")
    terms = vocabulary.content(
        " ".join(w for at, w in enumerate(scan.tokens.words) if at not in markers)
    )
    rest = vocabulary.own(rule.clause.replace(text, " "), rule.provision.antecedent)
    return terms - vocabulary.among(terms, rest)
