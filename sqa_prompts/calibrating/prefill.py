"""A first guess at whether an answer is right, for an expert to correct.

It never asks the check: a label that came from a signal would only confirm that signal.
"""

from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.result import Result
from sqa_prompts.metrics.catalogue import JUDGE
from sqa_prompts.metrics.correctness import Grade, grade
from sqa_prompts.metrics.keywords import Keywords


def prefill(result: Result, instance: Instance, keywords: Keywords) -> tuple[bool, str]:
    """The guess and its source. Without a judge, the answer must also keep the force."""
    answer = result.stated
    right, source = grade(answer, instance, result.scores.get(JUDGE)) or Grade(False, "overlap")
    return right and (source == "judge" or keywords.match(answer, instance.answer) != 0), source
