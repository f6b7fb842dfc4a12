"""A first guess at whether an answer is right, for an expert to correct.

It never asks the check: a label that came from a signal would only confirm that signal.
"""

import re

from sqa_prompts.datasets import Instance
from sqa_prompts.datasets.words import words as word_lists
from sqa_prompts.experiments.result import Result
from sqa_prompts.metrics.catalogue import JUDGE
from sqa_prompts.metrics.keywords import Keywords
from sqa_prompts.metrics.overlap import rouge_l, words

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_ENOUGH = 0.5


def prefill(result: Result, instance: Instance, keywords: Keywords) -> tuple[bool, str]:
    """The guess, and what it goes by."""
    if (grade := result.scores.get(JUDGE)) is not None:
        return grade >= _ENOUGH, "judge"
    answer, reference = result.answer or "", instance.answer
    same_force = keywords.match(answer, reference) != 0
    if instance.extra.get("keywords") or instance.extra.get("opening"):
        return same_force and has_content(answer, instance), "keywords"
    same_numbers = set(_NUMBER.findall(reference)) <= set(_NUMBER.findall(answer))
    same_opening = _opening(reference) in (None, _opening(answer))
    alike = same_numbers and same_opening and rouge_l(answer, reference) >= _ENOUGH
    return same_force and alike, "overlap"


def has_content(answer: str, instance: Instance) -> bool:
    """Whether it opens with the row's `opening`, and holds each of its `keywords`."""
    opening = _opening(str(instance.extra.get("opening") or ""))
    wanted = instance.extra.get("keywords") or ()
    return opening in (None, _opening(answer)) and all(_holds(answer, each) for each in wanted)


def _opening(text: str) -> str | None:
    first = words(text)[:1]
    openings = word_lists()["openings"].items()
    return next((name for name, spellings in openings if set(first) & set(spellings)), None)


def _holds(answer: str, keyword: str) -> bool:
    """A word may go on, so that "permit" finds "permits"; "2" finds neither "24" nor "1.2"."""
    if _NUMBER.fullmatch(keyword):
        return keyword.replace(",", ".") in _NUMBER.findall(answer.replace(",", "."))
    return " ".join(["", *words(keyword)]) in " ".join(["", *words(answer)])
