"""A response, checked against the provisions of its passages."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from rcd_io.errors import InputError
from sqa_prompts.checks.clauses import Clause, read_clauses
from sqa_prompts.checks.copies import copied_passages
from sqa_prompts.checks.drift import Verdict
from sqa_prompts.checks.finding import Check, Finding, make_finding
from sqa_prompts.checks.judging import Judging
from sqa_prompts.checks.lists import missing_items
from sqa_prompts.checks.markdown import plain_text
from sqa_prompts.checks.numbers import turned_limits, wrong_numbers
from sqa_prompts.checks.provisos import dropped_provisos
from sqa_prompts.checks.restatement import Restatement
from sqa_prompts.checks.support import added_items, unsupported_claims
from sqa_prompts.checks.vocabulary import Vocabulary
from sqa_prompts.checks.wording import require_valid, wording_of
from sqa_prompts.forces import Lexicon, read_provisions
from sqa_prompts.forces.lexicon import in_any_case
from sqa_prompts.forces.passages import Passages, texts_of
from sqa_prompts.prompts.fields import without_thinking
from sqa_prompts.questions import Reading, read_question
from sqa_prompts.questions.wording import LONGEST as LONGEST_QUESTION

LONGEST_RESPONSE, LONGEST_PASSAGES = 20_000, 100_000  # characters


def check(
    question: str, passages: Passages, response: str, *, lexicon: Lexicon | None = None
) -> Check:
    """Whether `response` keeps the force and the content of the provisions that it restates."""
    lexicon = lexicon or Lexicon.load()
    passages = texts_of(passages)
    question, response = question[-LONGEST_QUESTION:], without_thinking(response)
    if len(response) > LONGEST_RESPONSE:
        raise InputError(f"the response is longer than {LONGEST_RESPONSE:,} characters")
    require_checkable(passages)
    require_valid(lexicon)
    reading = _reading(question, passages, lexicon)
    provisions = [provision for provision, _ in reading.ranked]
    labels = (wording_of(lexicon, code).listed["labels"] for code in ("en", reading.language))
    if copied := copied_passages(passages, response, {*chain(*labels)}):
        quoted = tuple(each for each in provisions if each.passage_index in copied)
        return Check("kept", (), quoted[0].force if quoted else None, quoted)
    text = plain_text(response)
    language = lexicon.language_of(text, reading.language)
    clauses = read_clauses(text, in_any_case(lexicon), language, provisions)
    if not provisions:
        return _without_provisions(reading, clauses)
    vocabulary = Vocabulary(question, passages, lexicon, wording_of(lexicon, language))
    judging = Judging(question, reading, clauses, vocabulary)
    verdict, findings = judging.verdict()
    rules = list(dict.fromkeys([judging.governing, *judging.weighed]))
    if language == judging.governing.provision.sentence.language:  # else no words compare
        for rule in rules:
            findings += _other_findings(Restatement(rule, judging, question, text), verdict)
        findings += unsupported_claims(judging, vocabulary)
    restated = tuple(rule.provision for rule in rules)
    return Check(verdict, tuple(dict.fromkeys(findings)), judging.governing.force, restated)


def _other_findings(restated: Restatement, verdict: Verdict) -> Iterator[Finding]:
    yield from wrong_numbers(restated)
    if verdict == "kept":  # any other tells of the same fault
        yield from turned_limits(restated)
    if verdict not in ("unstated", "reversed"):
        yield from missing_items(restated)
        yield from added_items(restated)
        yield from dropped_provisos(restated)


@lru_cache(maxsize=64)  # an experiment checks many responses to one question
def _reading(question: str, passages: tuple[str, ...], lexicon: Lexicon) -> Reading:
    return read_question(question, read_provisions(passages, lexicon=lexicon), lexicon)


def _without_provisions(reading: Reading, clauses: list[Clause]) -> Check:
    """Nothing can vouch for a force here, so only an answer on plain facts is kept."""
    stated = [
        (c, mark) for c in clauses for mark in c.marks[:1] if not (mark.faint or c.has("referrals"))
    ]
    if clauses and not (stated or reading.stance or clauses[0].has("abstentions")):
        return Check("kept", (), None, ())
    findings = [make_finding("unstated", None, message="no_force")]
    findings += [make_finding("unsupported", None, said=m.force, words=c.text) for c, m in stated]
    return Check("unstated", tuple(findings), None, ())


def require_checkable(passages: Sequence[str]) -> None:
    if sum(map(len, passages)) > LONGEST_PASSAGES:
        raise InputError(f"the passages are longer than {LONGEST_PASSAGES:,} characters in all")
