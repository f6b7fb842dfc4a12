"""Check one response against its passages, and read a file of responses to check."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from rcd_io.errors import InputError
from rcd_io.records import Row, fold
from rcd_io.rows import read_rows
from sqa_prompts.checks.content import (
    dropped_provisos,
    forces_on_facts,
    missing_items,
    unsupported_claims,
    wrong_order,
)
from sqa_prompts.checks.decision import Query, read_opening
from sqa_prompts.checks.entailment import entailment_for
from sqa_prompts.checks.findings import VERDICTS, Check, Finding, Verdict, make_finding
from sqa_prompts.checks.meaning import MeaningJudge, contradicted_opening, read_statements
from sqa_prompts.checks.numbers import turned_limits, wrong_facts, wrong_numbers, wrong_rows
from sqa_prompts.checks.response import Clause, plain_text, read_clauses
from sqa_prompts.checks.sources import Sources, copied_passages
from sqa_prompts.checks.verdict import ForceJudge, Restatement
from sqa_prompts.checks.vocabulary import Vocabulary, answer_words, require_valid
from sqa_prompts.datasets.loading import Columns, texts
from sqa_prompts.forces import Lexicon, read_provisions
from sqa_prompts.forces.force import Passages, texts_of
from sqa_prompts.forces.questions import LONGEST as LONGEST_QUESTION
from sqa_prompts.forces.relevance import Reading, read_question
from sqa_prompts.prompts.thinking import without_thinking

LONGEST_RESPONSE, LONGEST_PASSAGES = 20_000, 100_000  # characters
_SAMPLE = 2_000  # characters of a passage from which its language is recognised

# The names of a response column. Not `answer`, which is a dataset's reference answer.
_RESPONSE = ("response", "model answer", "output", "completion")


def check(
    question: str,
    passages: Passages,
    response: str,
    *,
    lexicon: Lexicon | None = None,
    meaning: bool | str = True,
) -> Check:
    """Look for places where `response` changes the force or the meaning of `passages`.

    Word rules judge force and numbers, and an entailment model judges meaning. `meaning` may name
    another model, and False uses only the word rules. The default model reads English only. A check
    that finds no fault does not show that the response is right.
    """
    lexicon = lexicon or Lexicon.load()
    passages = texts_of(passages)
    require_checkable(passages, response)
    question, response = question[-LONGEST_QUESTION:], without_thinking(response)
    require_valid(lexicon)
    reading = _reading(question, passages, lexicon)
    provisions = [provision for provision, _ in reading.ranked]
    text = plain_text(response)
    language = lexicon.language_of(text, reading.language)
    written_in = {lexicon.language_of(each[:_SAMPLE], reading.language) for each in passages}
    model = entailment_for(meaning, {language, *written_in})

    # A word-for-word copy of the passages cannot have drifted.
    lists = (answer_words(lexicon, code) for code in ("en", reading.language))
    labels = {label for each in lists for label in each.listed["labels"]}
    if copied := copied_passages(passages, response, labels):
        quoted = tuple(each for each in provisions if each.passage_index in copied)
        return Check("kept", (), quoted[0].force if quoted else None, quoted, bool(model))

    vocabulary = Vocabulary(question, passages, lexicon, answer_words(lexicon, language))
    query = Query(question, reading, vocabulary)
    sources = Sources(passages, provisions, vocabulary)
    # A document's convention that only capitals bind does not apply to the response.
    any_case = lexicon.with_meanings({}, capitals_only=False)
    clauses = read_clauses(text, any_case, language, provisions)
    said = read_opening(clauses)
    opening, start = said if reading.polar else None, said.end if said else 0
    judge = ForceJudge(query, reading, clauses, sources) if provisions else None
    rules, claims = (judge.restated(), judge.linker.claims) if judge else ([], [])

    # Force, and the Yes or No.
    findings = list(judge.drifts(opening, model) if judge else _without_answer(clauses, sources))
    is_copy = bool(said and copied_passages(passages, text[start:], labels))
    if said and is_copy:
        findings = [each for each in findings if each.response_words == said.words]
    if model and opening and not findings:
        findings += contradicted_opening(opening, query, clauses, sources, model)
    verdict = _verdict(findings)

    # Numbers, lists, conditions and steps. These compare words, so the language must be the same.
    if language in written_in and not is_copy:
        is_bare = opening and not vocabulary.content(text[start:])
        for rule in rules:
            # A bare Yes or No may be about another rule, and then leaves nothing out of this one.
            if judge and (not is_bare or rule in judge.verdicts or query.match(rule, model)):
                findings += _other_findings(Restatement(rule, judge, question, text), verdict)
        facts = judge.facts if judge else sources.facts_in(clauses)
        findings += wrong_facts(facts, question, passages, vocabulary)
        findings += wrong_rows(facts, question, sources)
        findings += forces_on_facts(facts, sources)
        findings += wrong_order(clauses, sources, query)
        if not model:
            reported = [each.response_words for each in findings if each.kind == "unsupported"]
            added = unsupported_claims(judge, clauses, vocabulary)
            findings += [each for each in added if each.response_words not in reported]

    # Meaning. The model is not asked about what is already faulted.
    if model and not is_copy and verdict in ("kept", "unstated"):
        meaning_judge = MeaningJudge(query, sources, claims, model)
        findings += meaning_judge.afterthoughts(clauses)
        faulted = [each.response_words for each in findings if each.response_words]
        statements = [
            each
            for each in read_statements(clauses, start, sources, claims)
            if not any(words.rstrip(".").lower() in each.text.lower() for words in faulted)
        ]
        findings += meaning_judge.findings(statements)

    restated = tuple(rule.provision for rule in rules)
    force = restated[0].force if restated else None
    return Check(_verdict(findings), _in_order(findings), force, restated, bool(model))


def opening_of(response: str, lexicon: Lexicon) -> Literal["yes", "no"] | None:
    """Return the Yes or No that a response starts with, in any words, such as "Absolutely not"."""
    text = plain_text(response)
    opening = read_opening(read_clauses(text, lexicon, lexicon.language_of(text), []))
    return ("yes" if opening.yes else "no") if opening else None


def _verdict(findings: Sequence[Finding]) -> Verdict:
    kinds = {finding.kind for finding in findings}
    return next((each for each in VERDICTS if each in kinds), "kept")


def _in_order(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Return the drifts first, the most serious first, and one of each kind per provision."""
    drifts: dict[tuple[str, str | None], Finding] = {}
    for kind in VERDICTS:
        for finding in (each for each in findings if each.kind == kind):
            drifts.setdefault((kind, finding.provision_words), finding)
    others = dict.fromkeys(each for each in findings if each.kind not in VERDICTS)
    return (*drifts.values(), *others)


def _other_findings(restated: Restatement, verdict: Verdict) -> Iterator[Finding]:
    yield from wrong_numbers(restated)
    if verdict == "kept":  # any other verdict already reports this fault
        yield from turned_limits(restated)
    if verdict not in ("unstated", "reversed"):
        yield from missing_items(restated)
        yield from dropped_provisos(restated)


@lru_cache(maxsize=64)  # an experiment checks many responses to one question
def _reading(question: str, passages: tuple[str, ...], lexicon: Lexicon) -> Reading:
    return read_question(question, read_provisions(passages, lexicon=lexicon), lexicon)


def _without_answer(clauses: Sequence[Clause], sources: Sources) -> Iterator[Finding]:
    """Yield `unstated` if a response to passages with no provision gives no answer."""
    if not clauses or sources.abstains(clauses):
        yield make_finding("unstated", None, message="no_answer")


def require_checkable(passages: Sequence[str], response: str = "") -> None:
    """Raise InputError if the passages or the response are too long to check."""
    if len(without_thinking(response)) > LONGEST_RESPONSE:
        raise InputError(f"the response is longer than {LONGEST_RESPONSE:,} characters")
    if sum(map(len, passages)) > LONGEST_PASSAGES:
        raise InputError(f"the passages are longer than {LONGEST_PASSAGES:,} characters in all")


# Files of responses.


class ResponseRow(NamedTuple):
    id: str
    question: str
    passages: tuple[str, ...]
    response: str


class BadRow(NamedTuple):
    id: str
    error: str  # names the file, the line and the cause


def read_responses(
    path: str | os.PathLike[str],
    passages: Sequence[str] = (),
    mapping: Mapping[str, Sequence[str]] | None = None,
) -> list[ResponseRow | BadRow]:
    """Return every row. `passages` and the row number are the defaults for missing ones.

    A bad row does not stop the others. If all rows are bad, the file is refused.
    """
    mapped = {fold(ours): theirs for ours, theirs in (mapping or {}).items()}
    responses = mapped.pop("response", None) or _RESPONSE
    columns = Columns(mapped)
    expect = [*columns.names["question"], *columns.names["passages"], *responses]
    rows: list[ResponseRow | BadRow] = []
    for number, row in enumerate(read_rows(path, expect=expect), 1):
        keys, name = columns.keys(row), str(number)
        try:
            name = row.text(*keys["id"]) or name
            rows.append(_read_row(row, name, keys, responses, passages))
        except InputError as error:
            rows.append(BadRow(name, str(error)))
    bad = [row for row in rows if isinstance(row, BadRow)]
    if bad and len(bad) == len(rows):
        raise InputError(bad[0].error)
    return rows


def _read_row(
    row: Row,
    name: str,
    keys: Mapping[str, Sequence[str]],
    responses: Sequence[str],
    passages: Sequence[str],
) -> ResponseRow:
    written = set(map(fold, row.fields))
    response = next((each for each in responses if fold(each) in written), None)
    if response is None:
        raise _missing_column(row, responses[0])
    if not (question := row.text(*keys["question"])):
        raise _missing_column(row, "question", keys["question"])
    own = [
        text for key in keys["passages"] for text in texts(row.get(key), f"{row.where}: {key!r}")
    ]
    if not (own or passages):
        raise _missing_column(row, "passages", keys["passages"])
    found = ResponseRow(name, question, (*(own or passages),), row.text(response) or "")
    try:
        require_checkable(found.passages, found.response)
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from None
    return found


def _missing_column(row: Row, name: str, keys: Sequence[str] = ()) -> InputError:
    if keys:
        return InputError(f"{row.where}: {keys[0]!r} is empty")
    columns = ", ".join(repr(key[:40]) for key in list(row.fields)[:20])
    return InputError(
        f"{row.where}: no {name!r} column; the columns are {columns}. "
        f"Rename yours, or name it with --column {name}=YOURS"
    )
