"""The `correct` metric: whether an answer says what the dataset says, whatever its force.

It compares words with the row's reference answer, and does not use the check. A judge reads
meaning better, so its verdict is used if the run has one.
"""

import re
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rcd_io.text import read_packaged
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.overlap import english, has_phrase, words
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.quantities import Quantity, read_quantities
from sqa_prompts.prompts.response import abstains

RIGHT_FROM = 0.5  # a graded score of at least this counts as right
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_NEGATIVE = {"prohibition", "discouragement"}
_POSITIVE = {"obligation", "recommendation", "permission"}
_COPIED = 0.9  # a text is contained in another that has this share of its word pairs
_SAME_WORDING = 0.7  # two texts have the same wording if this share of their words is aligned
_MAX_ALIGNED_WORDS = 300  # aligning takes quadratic time


class Grade(NamedTuple):
    right: bool
    source: str  # "judge", "keywords" or "overlap"


def correct(answer: str, row: Instance, judged: float | None = None) -> float | None:
    """Return `grade` as a score."""
    found = grade(answer, row, judged)
    return None if found is None else float(found.right)


def grade(answer: str, row: Instance, judged: float | None = None) -> Grade | None:
    """Grade `answer`, which is "" for an abstention. Return None if nothing says what is right."""
    decision = _decision_column(row)
    keywords = [str(each) for each in row.extra.get("keywords") or ()]
    if judged is None and not (row.answer or decision or keywords):
        return None
    source = "judge" if judged is not None else "keywords" if decision or keywords else "overlap"
    wanted = decision or _decision_of(row.answer)
    return Grade(_is_right(answer, row, wanted, keywords, judged), source)


def _is_right(
    answer: str, row: Instance, wanted: str | None, keywords: list[str], judged: float | None
) -> bool:
    unanswerable = bool(row.answer) and abstains(row.answer)
    if not answer or (unanswerable and judged is None):
        return unanswerable and not answer
    given = _decision_of(answer)
    if not (wanted and given) and _is_pasted(answer, row, needs_decision=bool(wanted)):
        return False
    if judged is not None:
        return judged >= RIGHT_FROM
    if wanted == "depends" and _any_word("conditions").search(answer):
        given = "depends"
    if wanted and given and given != wanted:
        return False
    if not all(_has_keyword(answer, keyword) for keyword in keywords):
        return False
    reference = _Reference(row)
    if reference.has_other_number(answer) or (not keywords and reference.swaps_a_fact(answer)):
        return False
    if wanted and given:
        return True
    if reference.is_reversed_by(answer):
        return False
    if wanted:  # an answer without a Yes or No must restate the reference
        return reference.is_restated_by(answer)
    return bool(keywords) or reference.has_facts_in(answer)


class _Reference:
    """A row's reference answer, with the facts and numbers that it adds to the question."""

    def __init__(self, row: Instance) -> None:
        self._text, self._lexicon = row.answer, Lexicon.load()
        self._language = self._lexicon.language_of(f"{row.answer} {row.question}")
        self._asked_numbers = self._numbers(row.question)
        self._new_numbers = _without(self._numbers(self._text), self._asked_numbers)
        terms = self._terms(self._text)
        added = terms - self._terms(row.question)
        # Words that the passage lacks are the reference's own remarks, such as "this is advice".
        self._grounded = terms & self._terms(" ".join(row.passages)) or terms
        self._facts = added & self._grounded or added or terms

    def has_other_number(self, answer: str) -> bool:
        """Return whether the answer gives another amount in place of one of the reference's."""
        said = self._numbers(answer)
        own = _without(said, self._numbers(self._text) + self._asked_numbers)
        missing = _without(self._new_numbers, said)
        return any(one.dimension == other.dimension for one in own for other in missing)

    def is_reversed_by(self, answer: str) -> bool:
        """Return whether one forbids what the other asks for, or they differ only in a negation."""
        signs, negation = {_sign(self._text), _sign(answer)}, _any_word("negations")
        # Amounts are exempt: "shall not exceed 5" is also "must be at most 5".
        if signs == {-1, 1} and not self._new_numbers:
            return True
        if signs == {-1} or bool(negation.search(self._text)) == bool(negation.search(answer)):
            return False
        edits = map(" ".join, self._edits(answer))
        return any(negation.search(edit) and not self._terms(edit) for edit in edits)

    def is_restated_by(self, answer: str) -> bool:
        """Return whether the answer has the reference's force and most of its terms."""
        ours, theirs = self._terms(self._text), self._terms(answer)
        return english().match(answer, self._text) != 0 and len(ours & theirs) > len(ours) / 2

    def has_facts_in(self, answer: str) -> bool:
        """Return whether the answer has the reference's first amount, or half of its facts."""
        if self._new_numbers:  # the first amount is the answer; later ones tend to explain it
            return not _without(self._new_numbers[:1], self._numbers(answer))
        if not self._facts:
            return words(answer) == words(self._text)
        said = self._terms(answer)
        found = len(self._facts & said)
        is_short_form = found > 0 and said <= self._terms(self._text) and len(said) <= 2
        return found >= len(self._facts) / 2 or is_short_form

    def swaps_a_fact(self, answer: str) -> bool:
        """Return whether the answer has the reference's wording, with one of its facts replaced."""
        lost = (self._facts | self._grounded) - self._terms(answer)
        known = self._terms(self._text)
        return any(
            self._terms(ours) & lost and self._terms(theirs) - known and not self._numbers(ours)
            for ours, theirs in self._edits(answer)
        )

    def _edits(self, answer: str) -> list[tuple[str, str]]:
        """Return the differing words as (the reference's, the answer's), if only a few differ."""
        ours, theirs = (
            [word.strip(".,;:!\"'") for word in text.casefold().split()[:_MAX_ALIGNED_WORDS]]
            for text in (self._text, answer)
        )
        aligned = SequenceMatcher(None, ours, theirs, autojunk=False)
        if aligned.ratio() < _SAME_WORDING:
            return []
        return [
            (" ".join(ours[start:end]), " ".join(theirs[first:last]))
            for change, start, end, first, last in aligned.get_opcodes()
            if change != "equal"
        ]

    def _terms(self, text: str) -> set[str]:
        return set(self._lexicon.terms(text, self._language))

    def _numbers(self, text: str) -> list[Quantity]:
        return _quantities(text, self._language)


def _decision_of(text: str) -> str | None:
    """Return the "yes", "no" or "depends" that `text` starts with."""
    start = re.sub(r"^\W+|[*_]", "", text[:200])
    for decision, patterns in read_packaged(__file__, "correctness.yaml")["decisions"].items():
        if re.match(rf"(?i)(?:{'|'.join(patterns)})(?!\w)", start):
            return decision
    return None


def _decision_column(row: Instance) -> str | None:
    cells = (str(row.extra.get(column)) for column in ("decision", "opening"))
    texts = ({"True": "yes", "False": "no"}.get(cell, cell) for cell in cells)
    return next(filter(None, map(_decision_of, texts)), None)


def _is_pasted(answer: str, row: Instance, needs_decision: bool) -> bool:
    """Return whether the answer copies the passages where the question needs something else.

    A copy gives no Yes or No. For other questions, quoting the sentence that answers is right, but
    copying a whole passage that also covers other things is wrong.
    """
    passage = " ".join(row.passages)
    if not _contains(passage, answer) or _contains(row.answer, answer):
        return False
    if needs_decision:
        return True
    sentences = [each for each in _SENTENCE_END.split(passage) if len(words(each)) > 3]
    if len(sentences) < 2 or not row.answer or not _contains(answer, passage):
        return False
    lexicon = Lexicon.load()
    language = lexicon.language_of(passage)
    relevant = set(lexicon.terms(f"{row.question} {row.answer}", language))
    terms = (set(lexicon.terms(sentence, language)) for sentence in sentences)
    return any(len(each & relevant) < len(each) / 2 for each in terms)


def _contains(whole: str, part: str) -> bool:
    pairs = set(pairwise(words(part)))
    return len(pairs) > 2 and len(pairs & set(pairwise(words(whole)))) >= _COPIED * len(pairs)


def _has_keyword(answer: str, keyword: str) -> bool:
    """A number must match whole, in digits or in words: "2" finds neither "24" nor "1.2"."""
    if not _NUMBER.fullmatch(keyword):
        return has_phrase(answer, keyword)
    if (number := keyword.replace(",", ".")) in _NUMBER.findall(answer.replace(",", ".")):
        return True
    amounts = _quantities(answer, Lexicon.load().language_of(answer))
    return any(f"{each.value:g}" == number for each in amounts)


def _quantities(text: str, language: str) -> list[Quantity]:
    return list(read_quantities(text, language_for(Lexicon.load(), language)))


def _without(amounts: list[Quantity], others: list[Quantity]) -> list[Quantity]:
    return [each for each in amounts if not any(map(each.equals, others))]


def _sign(text: str) -> int:
    """Return -1 if the text only forbids or discourages, 1 if it only asks or allows, else 0."""
    forces = {phrase.force for phrase in english().find(text)}
    return bool(forces & _POSITIVE) - bool(forces & _NEGATIVE)


@cache
def _any_word(list_name: str) -> re.Pattern[str]:
    listed = read_packaged(__file__, "correctness.yaml")[list_name]
    return re.compile(rf"(?<!\w)(?:{'|'.join(listed)})(?!\w)", re.IGNORECASE)
