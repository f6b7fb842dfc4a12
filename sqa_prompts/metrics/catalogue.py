"""Metrics by name: the built-in ones, and the user's own."""

import importlib
import math
import runpy
from collections.abc import Callable, Sequence
from pathlib import Path

from rcd_io.errors import InputError
from sqa_prompts.datasets import Instance
from sqa_prompts.metrics.correctness import grade
from sqa_prompts.metrics.harm import harm
from sqa_prompts.metrics.keywords import ADVISORY, BINDING, Keywords
from sqa_prompts.metrics.overlap import bleu, rouge_l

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
