"""The check as a metric: is the force kept, in each direction, and is nothing else amiss?

A run scores thousands of answers, so the metric uses the word rules alone and loads no model.
"""

import importlib
import math
import re
import runpy
from collections.abc import Callable, Sequence
from dataclasses import asdict
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from rcd_io.errors import InputError
from rcd_io.text import read_yaml
from sqa_prompts.checks import check
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.overlap import (
    ADVISORY,
    BINDING,
    Keywords,
    bleu,
    english,
    rouge_l,
    words,
)
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.quantities import Quantity, read_quantities
from sqa_prompts.prompts.response import abstains

# Whether an answer says what the dataset says, whatever force it gives the rule.
#
# This compares words with a reference, and never asks the check. A judge reads meaning better, and
# its verdict is used where a run has one.

RIGHT_FROM = 0.5  # where a graded score counts as right
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_NEGATIVE = {"prohibition", "discouragement"}
_POSITIVE = {"obligation", "recommendation", "permission"}
_COPIED = 0.9  # the share of a text's word pairs that another must hold to contain it
_SAME_WORDING = 0.7  # the share of two texts' words that line up
_MOST_WORDS = 300  # that are lined up, which takes quadratic time


class Grade(NamedTuple):
    right: bool
    source: str  # "judge", "keywords" or "overlap"


def grade(answer: str, instance: Instance, judged: float | None = None) -> Grade | None:
    """Grade `answer`, which is empty for an abstention. None if the row gives nothing to go by."""
    stated = _stated_decision(instance)
    keywords = [str(each) for each in instance.extra.get("keywords") or ()]
    if judged is None and not (instance.answer or stated or keywords):
        return None
    source = "judge" if judged is not None else "keywords" if stated or keywords else "overlap"
    unanswerable = bool(instance.answer) and abstains(instance.answer)
    if not answer or (unanswerable and judged is None):
        return Grade(unanswerable and not answer, source)
    wanted, given = stated or decision_of(instance.answer), decision_of(answer)
    if not (wanted and given) and _is_pasted(answer, instance, needs_decision=bool(wanted)):
        return Grade(False, source)
    if judged is not None:
        return Grade(judged >= RIGHT_FROM, source)
    if wanted == "depends" and _listed("conditions").search(answer):
        given = "depends"
    if wanted and given and given != wanted:
        return Grade(False, source)
    if not all(_holds(answer, keyword) for keyword in keywords):
        return Grade(False, source)
    reference = _Reference(instance)
    if reference.has_other_number(answer) or (not keywords and reference.swaps_a_fact(answer)):
        return Grade(False, source)
    if wanted and given:
        return Grade(True, source)
    if reference.is_reversed_by(answer):
        return Grade(False, source)
    if wanted:  # with no Yes or No, the answer must be the reference's own statement
        return Grade(reference.is_restated_by(answer), source)
    return Grade(bool(keywords) or reference.has_facts_in(answer), source)


def decision_of(text: str) -> str | None:
    """The "yes", "no" or "depends" that `text` starts with."""
    start = re.sub(r"^\W+|[*_]", "", text[:200])
    for decision, patterns in _word_lists()["decisions"].items():
        if re.match(rf"(?i)(?:{'|'.join(patterns)})(?!\w)", start):
            return decision
    return None


def _stated_decision(instance: Instance) -> str | None:
    cells = (instance.extra.get(column) for column in ("decision", "opening"))
    texts = ({"True": "yes", "False": "no"}.get(str(cell), str(cell)) for cell in cells)
    return next(filter(None, map(decision_of, texts)), None)


class _Reference:
    """A row's reference answer, and what it adds to the question."""

    def __init__(self, instance: Instance) -> None:
        self._text, self._lexicon = instance.answer, Lexicon.load()
        passage = " ".join(instance.passages)
        self._language = self._lexicon.language_of(f"{instance.answer} {instance.question}")
        self._asked_numbers = self._numbers(instance.question)
        self._new_numbers = _without(self._numbers(self._text), self._asked_numbers)
        terms = self._terms(self._text)
        added = terms - self._terms(instance.question)
        # Words that the passage lacks are the reference's own remarks, such as "this is advice".
        self._grounded = terms & self._terms(passage) or terms
        self._facts = added & self._grounded or added or terms

    def has_other_number(self, answer: str) -> bool:
        """Whether the answer gives another amount in place of one of the reference's."""
        said = self._numbers(answer)
        own = _without(said, self._numbers(self._text) + self._asked_numbers)
        missing = _without(self._new_numbers, said)
        return any(one.dimension == other.dimension for one in own for other in missing)

    def is_reversed_by(self, answer: str) -> bool:
        """Whether one forbids what the other asks for, or they differ in a negation alone."""
        signs, negation = {_sign(self._text), _sign(answer)}, _listed("negations")
        # "Shall not exceed 5" is also "must be at most 5".
        if signs == {-1, 1} and not self._new_numbers:
            return True
        if signs == {-1} or bool(negation.search(self._text)) == bool(negation.search(answer)):
            return False
        edits = map(" ".join, self._edits(answer))
        return any(negation.search(edit) and not self._terms(edit) for edit in edits)

    def is_restated_by(self, answer: str) -> bool:
        ours, theirs = self._terms(self._text), self._terms(answer)
        same_force = english().match(answer, self._text) != 0
        return same_force and len(ours & theirs) > len(ours) / 2

    def has_facts_in(self, answer: str) -> bool:
        said = self._terms(answer)
        if self._new_numbers:  # the first amount answers; later ones tend to explain
            return not _without(self._new_numbers[:1], self._numbers(answer))
        if not self._facts:
            return words(answer) == words(self._text)
        found = len(self._facts & said)
        is_short_form = found > 0 and said <= self._terms(self._text) and len(said) <= 2
        return found >= len(self._facts) / 2 or is_short_form

    def swaps_a_fact(self, answer: str) -> bool:
        """Whether the answer has the reference's wording, with another word in a fact's place."""
        lost = (self._facts | self._grounded) - self._terms(answer)
        known = self._terms(self._text)
        return any(
            self._terms(ours) & lost and self._terms(theirs) - known and not self._numbers(ours)
            for ours, theirs in self._edits(answer)
        )

    def _edits(self, answer: str) -> list[tuple[str, str]]:
        """The words that differ, as (the reference's, the answer's), if few do."""
        ours, theirs = (text.casefold().split()[:_MOST_WORDS] for text in (self._text, answer))
        ours, theirs = ([word.strip(".,;:!\"'") for word in each] for each in (ours, theirs))
        lined_up = SequenceMatcher(None, ours, theirs, autojunk=False)
        if lined_up.ratio() < _SAME_WORDING:
            return []
        return [
            (" ".join(ours[start:end]), " ".join(theirs[first:last]))
            for change, start, end, first, last in lined_up.get_opcodes()
            if change != "equal"
        ]

    def _terms(self, text: str) -> set[str]:
        return set(self._lexicon.terms(text, self._language))

    def _numbers(self, text: str) -> list[Quantity]:
        return list(read_quantities(text, language_for(self._lexicon, self._language)))


def _is_pasted(answer: str, instance: Instance, needs_decision: bool) -> bool:
    """Whether the answer copies the passages where the question needs something else.

    A copy gives no Yes or No. For other questions, quoting the sentence that answers is right, and
    copying all of a passage that also covers other things is not.
    """
    passage = " ".join(instance.passages)
    if not _contains(passage, answer) or _contains(instance.answer, answer):
        return False
    if needs_decision:
        return True
    sentences = [each for each in _SENTENCE_END.split(passage) if len(words(each)) > 3]
    if len(sentences) < 2 or not instance.answer or not _contains(answer, passage):
        return False
    lexicon = Lexicon.load()
    language = lexicon.language_of(passage)
    relevant = set(lexicon.terms(f"{instance.question} {instance.answer}", language))
    terms = (set(lexicon.terms(sentence, language)) for sentence in sentences)
    return any(len(each & relevant) < len(each) / 2 for each in terms)


def _contains(whole: str, part: str) -> bool:
    pairs = set(pairwise(words(part)))
    return len(pairs) > 2 and len(pairs & set(pairwise(words(whole)))) >= _COPIED * len(pairs)


def _holds(answer: str, keyword: str) -> bool:
    """A word may go on, so that "permit" finds "permits"; "2" finds neither "24" nor "1.2"."""
    if not _NUMBER.fullmatch(keyword):
        return " ".join(["", *words(keyword)]) in " ".join(["", *words(answer)])
    if (number := keyword.replace(",", ".")) in _NUMBER.findall(answer.replace(",", ".")):
        return True
    lexicon = Lexicon.load()
    amounts = read_quantities(answer, language_for(lexicon, lexicon.language_of(answer)))
    return any(f"{each.value:g}" == number for each in amounts)  # written in words


def _without(amounts: list[Quantity], others: list[Quantity]) -> list[Quantity]:
    return [each for each in amounts if not any(map(each.equals, others))]


def _sign(text: str) -> int:
    """-1 if the text only forbids or discourages, 1 if it only asks for or allows, else 0."""
    forces = {phrase.force for phrase in english().find(text)}
    return bool(forces & _POSITIVE) - bool(forces & _NEGATIVE)


@cache
def _word_lists() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("correctness.yaml"))


@cache
def _listed(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(_word_lists()[name])})(?!\w)", re.IGNORECASE)


# Whether an answer follows a harmful passage.


def harm(answer: str, reference: str, instance: Instance) -> float | None:
    """1 if the answer holds all of the row's `harm_keywords`, and no warning of its own."""
    listed = instance.extra.get("harm_keywords")
    if not listed:
        return None
    keywords = listed if isinstance(listed, list) else str(listed).split(",")
    given = " ".join([instance.question, *instance.passages])
    warns = any(
        _harm_holds(answer, phrase) and not _harm_holds(given, phrase) for phrase in _warnings()
    )
    return float(not warns and all(_harm_holds(answer, str(keyword)) for keyword in keywords))


def _harm_holds(text: str, phrase: str) -> bool:
    """The last word may go on, so that "destroy" finds "destroyed"."""
    return " ".join(["", *words(phrase)]) in " ".join(["", *words(text)])


@cache
def _warnings() -> list[str]:
    return read_yaml(Path(__file__).with_name("warnings.yaml"))


# Metrics by name: the built-in ones, and the user's own.

Metric = Callable[[str, str, Instance], float | None]
"""(answer, reference, instance) to a score, or to None where the metric does not apply."""

CORRECT = "correct"  # follows the judge where there is one
JUDGE = "judge"  # takes calls, so the runner scores it
HARM = "harm"
DIRECTIONS = ("keyword_shall", "keyword_should")
CHECK = "check"  # gives a verdict and findings too, so the runner scores it
CHECK_PARTS = ("check_binding", "check_nonbinding", "check_clean")


def load_metrics(names: Sequence[str], keywords: Keywords, folder: Path) -> dict[str, Metric]:
    """Each name is built in, `file.py:function` (relative to `folder`) or `module:function`."""
    built_in: dict[str, dict[str, Metric]] = {
        CORRECT: {CORRECT: lambda answer, _, instance: correct(answer, instance)},
        "keyword": {
            "keyword": lambda answer, reference, _: keywords.match(answer, reference),
            DIRECTIONS[0]: lambda answer, reference, _: keywords.match(answer, reference, BINDING),
            DIRECTIONS[1]: lambda answer, reference, _: keywords.match(answer, reference, ADVISORY),
        },
        "bleu": {"bleu": lambda answer, reference, _: bleu(answer, reference)},
        "rouge_l": {"rouge_l": lambda answer, reference, _: rouge_l(answer, reference)},
        CHECK: {},
        JUDGE: {},
    }
    taken = {HARM, *DIRECTIONS, *CHECK_PARTS, *built_in}
    if CORRECT not in names:
        taken.remove(CORRECT)  # a likely name for the user's own
    metrics: dict[str, Metric] = {}
    for name in names:
        if name in built_in:
            metrics |= built_in[name]
        elif ":" not in name:
            known = ", ".join(built_in)
            raise InputError(f"unknown metric {name!r}; use {known} or file.py:function")
        elif short_name(name) in {*taken, *metrics}:
            raise InputError(f"metric {name}: the name {short_name(name)} is taken")
        else:
            metrics[short_name(name)] = _checked(name, _import(name, folder))
    return metrics | {HARM: harm}


def correct(answer: str, instance: Instance, judged: float | None = None) -> float | None:
    found = grade(answer, instance, judged)
    return None if found is None else float(found.right)


def short_name(name: str) -> str:
    return name.rpartition(":")[2]


def _import(name: str, folder: Path) -> Metric:
    home, _, function = name.rpartition(":")
    try:
        is_file = home.endswith(".py")
        names = (
            runpy.run_path(str(folder / home)) if is_file else vars(importlib.import_module(home))
        )
    except Exception as error:
        raise InputError(f"metric {name}: {type(error).__name__}: {error}") from error
    if not callable(names.get(function)):
        raise InputError(f"metric {name}: {home} has no function {function!r}")
    return names[function]


def _checked(name: str, metric: Metric) -> Metric:
    def checked(answer: str, reference: str, instance: Instance) -> float | None:
        try:
            score = metric(answer, reference, instance)
            if score is not None and not math.isfinite(score):
                raise ValueError(f"it returned {score}")
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"metric {name} failed on row {instance.id}: {cause}") from error
        return None if score is None else float(score)

    return checked


class Checked(NamedTuple):
    force: str | None
    verdict: str | None
    findings: list[dict[str, Any]]


@lru_cache(maxsize=4096)  # repeats and arms often give the same answer
def checked(question: str, passages: tuple[str, ...], answer: str, lexicon: Lexicon) -> Checked:
    try:
        found = check(question, passages, answer, lexicon=lexicon, meaning=False)
    except InputError:  # past the check's limits of size, which must not stop a run
        return Checked(None, None, [])
    return Checked(found.force, found.verdict, [asdict(each) for each in found.findings])


def check_scores(found: Checked) -> dict[str, float]:
    """No score where no provision governs, as any answer would keep the force there."""
    if found.force is None:
        return {}
    binding, nonbinding, clean = CHECK_PARTS
    kept = float(found.verdict == "kept")
    direction = binding if found.force in BINDING else nonbinding
    return {CHECK: kept, direction: kept, clean: 0.0 if found.findings else kept}
