"""Find amounts in a response that differ from those of the passages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from sqa_prompts.checks.findings import AGAINST, Finding, make_finding
from sqa_prompts.checks.response import Clause
from sqa_prompts.checks.sources import Source, Sources
from sqa_prompts.checks.verdict import Restatement
from sqa_prompts.checks.vocabulary import Vocabulary
from sqa_prompts.forces.quantities import OTHER_SIDE, Quantity, quantity_words, read_quantities

_MOST = 100  # amounts that are compared, because each is compared with all the others
_NEGATIVE = (*AGAINST, "exemption")
_SIDES = ("above", "below", "or_above", "or_below")


def wrong_numbers(restated: Restatement) -> Iterator[Finding]:
    """Yield a finding for each amount that replaces one of the provision's."""
    language, rule = restated.vocabulary.language, restated.rule
    said, stated = _said_and_stated(restated)
    if not (other := [each for each in said if not any(map(each.equals, stated))]):
        return
    everywhere = read_quantities(restated.response, language)
    lost = [each for each in stated if not any(map(each.equals, everywhere))]
    asked = read_quantities(restated.question, language)
    # "Yes, you must do it every 2 days" presents the question's number as the rule's.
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
    language = vocabulary.language
    known = read_quantities(" ; ".join([question, *passages]), language) if facts else ()
    numbers = {value for each in known for value in each.values}  # amounts in a table have no unit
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
    language = vocabulary.language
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
    """Yield a finding for a limit on the wrong side: "at most 5" for "at least 5"."""
    rule, (said, stated) = restated.rule, _said_and_stated(restated)
    marks = [mark for clause in restated.clauses for mark in clause.marks]
    if not (said and len(stated) <= _MOST and len(marks) == 1):
        return
    if marks[0].force == "possibility" or not _is_comparable(restated):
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
    language, rule = restated.vocabulary.language, restated.rule
    stated = read_quantities(f"{rule.provision.subject}; {rule.text}", language)
    return (read_quantities(restated.text, language) if stated else ()), stated


def _is_comparable(restated: Restatement) -> bool:
    """Return False if "unless", "before" or another verb could flip the limit back."""
    rule, turning = restated.rule, ("gates", "contraries", "exceptions")
    if any(rule.scan.has(name) or restated.has(name) for name in turning):
        return False
    vocabulary = restated.vocabulary
    if not _side_words(rule.text, vocabulary).isdisjoint(vocabulary.lists.listed["releases"]):
        return False  # "replaced after 500 hours" often means "at the latest"
    return set(filter(str.isalpha, restated.new)) <= vocabulary.terms(
        *_side_words(restated.text, vocabulary)
    )


def _side_words(text: str, vocabulary: Vocabulary) -> set[str]:
    scan = quantity_words(vocabulary.language).scan(text)
    return {scan.tokens.words[at] for name in _SIDES for at in scan.places(name)}


def _alike(said: Quantity, stated: Quantity, restated: Restatement) -> bool:
    """Return whether two amounts measure or count the same thing."""
    if said.dimension == stated.dimension and said.unit:
        return True
    vocabulary = restated.vocabulary
    if vocabulary.among(vocabulary.terms(said.unit), vocabulary.terms(stated.unit)):
        return True
    # What is counted may go by another name, or be left out.
    in_digits = any(map(str.isdigit, said.words))
    return in_digits and not (said.is_measure or (stated.is_measure and said.unit))
