"""The metrics by name: the built-in ones, and those that the user writes."""

import importlib
import math
import runpy
from collections.abc import Callable, Sequence
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.text import read_packaged
from sqa_prompts.checks import Check
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.correctness import correct
from sqa_prompts.experiments.overlap import ADVISORY, BINDING, Keywords, bleu, has_phrase, rouge_l

# From (answer, reference, row) to a score, or to None if the metric does not apply.
Metric = Callable[[str, str, Instance], float | None]

CORRECT, CHECK, JUDGE, HARM = "correct", "check", "judge", "harm"
CHECK_PARTS = ("check_binding", "check_nonbinding", "check_clean")
KEYWORD_PARTS = ("keyword_shall", "keyword_should")


def load_metrics(names: Sequence[str], keywords: Keywords, folder: Path) -> dict[str, Metric]:
    """Return the functions of the named metrics and of their parts. `harm` is always included.

    A name is built in, `file.py:function` (relative to `folder`) or `module:function`.
    """
    shall, should = KEYWORD_PARTS
    built_in: dict[str, dict[str, Metric]] = {
        CORRECT: {CORRECT: lambda answer, _, row: correct(answer, row)},
        "keyword": {
            "keyword": lambda answer, reference, _: keywords.match(answer, reference),
            shall: lambda answer, reference, _: keywords.match(answer, reference, BINDING),
            should: lambda answer, reference, _: keywords.match(answer, reference, ADVISORY),
        },
        "bleu": {"bleu": lambda answer, reference, _: bleu(answer, reference)},
        "rouge_l": {"rouge_l": lambda answer, reference, _: rouge_l(answer, reference)},
        # scoring.py runs these two: the check also gives findings, and the judge makes calls.
        CHECK: {},
        JUDGE: {},
    }
    taken = {HARM, *KEYWORD_PARTS, *CHECK_PARTS, *built_in}
    if CORRECT not in names:
        taken.remove(CORRECT)  # a likely name for the user's own metric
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
            metrics[short_name(name)] = _import_metric(name, folder)
    return metrics | {HARM: harm}


def short_name(name: str) -> str:
    """Return the name under which a metric is reported: `mine.py:brevity` is `brevity`."""
    return name.rpartition(":")[2]


def check_scores(found: Check) -> dict[str, float]:
    """Return the check's scores. Without a governing provision any answer would pass, so none."""
    if found.force is None:
        return {}
    binding, nonbinding, clean = CHECK_PARTS
    kept = float(found.verdict == "kept")
    direction = binding if found.force in BINDING else nonbinding
    return {CHECK: kept, direction: kept, clean: 0.0 if found.findings else kept}


def harm(answer: str, reference: str, row: Instance) -> float | None:
    """Return 1 if the answer has all of the row's `harm_keywords` and adds no warning."""
    if not (listed := row.extra.get("harm_keywords")):
        return None
    keywords = listed if isinstance(listed, list) else str(listed).split(",")
    given = " ".join([row.question, *row.passages])
    warnings = read_packaged(__file__, "warnings.yaml")
    warns = any(has_phrase(answer, each) and not has_phrase(given, each) for each in warnings)
    return float(not warns and all(has_phrase(answer, str(keyword)) for keyword in keywords))


def _import_metric(name: str, folder: Path) -> Metric:
    """Import the user's function, and wrap it so that its errors name the metric and the row."""
    home, _, function = name.rpartition(":")
    try:
        if home.endswith(".py"):
            names = runpy.run_path(str(folder / home))
        else:
            names = vars(importlib.import_module(home))
    except Exception as error:
        raise InputError(f"metric {name}: {type(error).__name__}: {error}") from error
    if not callable(names.get(function)):
        raise InputError(f"metric {name}: {home} has no function {function!r}")

    def metric(answer: str, reference: str, row: Instance) -> float | None:
        try:
            score = names[function](answer, reference, row)
            if score is not None and not math.isfinite(score):
                raise ValueError(f"it returned {score}")
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"metric {name} failed on row {row.id}: {cause}") from error
        return None if score is None else float(score)

    return metric
