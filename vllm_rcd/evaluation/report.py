"""The scores, compared with the plain model's and with a control's."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vllm_rcd.evaluation.measures import Measures
from vllm_rcd.evaluation.samples import repetition
from vllm_rcd.evaluation.scoring import TEMPERATURES, Scores
from vllm_rcd.evaluation.sweep import Setting
from vllm_rcd.evaluation.tuning import CrossFit, Estimate, best

_MEASURES = [field.name for field in fields(Measures)]
_LOOP = 0.25


def compare(
    scores: Scores, settings: Sequence[Setting], default: int, clusters: NDArray
) -> tuple[dict[str, Any], NDArray]:
    """The figures, and for each question the setting that the other folds chose."""
    ranked = ~np.isnan(scores.shaped.mc2[0])
    criterion = "mc2" if ranked.mean() >= 0.5 else "right_logprob"
    fit = CrossFit(clusters)
    shaped, tempered = (getattr(each, criterion) for each in (scores.shaped, scores.tempered))
    costs, control_costs = (
        scores.tempered.right_logprob[0] - each.right_logprob
        for each in (scores.shaped, scores.tempered)
    )
    chosen, control = fit.choose(shaped, costs), fit.choose(tempered, control_costs)
    known = _MEASURES if ranked.any() else _MEASURES[:1]
    plain = {name: fit.judge(getattr(scores.tempered, name)) for name in known}

    def changes(measures: Measures, choice: NDArray | int) -> dict[str, Any]:
        found = {n: fit.judge(getattr(measures, n), choice) - plain[n] for n in known}
        return _intervals(found)

    def with_store(choice: NDArray | int) -> dict[str, Any]:
        hit_rate = fit.judge(scores.hit_rate, choice).interval()
        return {"hit_rate": _within_bounds(hit_rate), **changes(scores.shaped, choice)}

    gains = np.nanmean(shaped - tempered[0], axis=1)
    figures: dict[str, Any] = {
        "pairs_with_wrong_answers": int(ranked.sum()),
        "criterion": criterion,
        "clusters": plain[criterion].clusters,
        "best": settings[int(best(gains, costs.mean(1)))]._asdict(),
        "best_temperature": TEMPERATURES[
            int(best(np.nanmean(tempered, axis=1), control_costs.mean(1)))
        ],
        "plain": _intervals(plain),
        "default": with_store(default),
        "tuned": with_store(chosen),
        "temperature": changes(scores.tempered, control),
        "tuned_over_temperature": (
            fit.judge(shaped, chosen) - fit.judge(tempered, control)
        ).interval(),
        "grid": [
            {
                **setting._asdict(),
                "hit_rate": float(scores.hit_rate[row].mean()),
                "gain": float(gains[row]),
                "right_logprob": float(-costs[row].mean()),
            }
            for row, setting in enumerate(settings)
        ],
    }
    for name in {"mc1", "mc2"} & set(known):
        figures["plain"][name] = _within_bounds(figures["plain"][name])
    return figures, chosen[0, fit.folds]


def compare_repetition(answers: dict[str, list[list[int]]], clusters: NDArray) -> dict[str, Any]:
    """The plain answers' repetition, and how much more each other arm's is."""
    if not answers["plain"]:
        return dict.fromkeys(answers)
    fit = CrossFit(clusters)
    found = {arm: fit.judge(np.array([[*map(repetition, rows)]])) for arm, rows in answers.items()}
    changes = {arm: (estimate - found["plain"]).interval() for arm, estimate in found.items()}
    return changes | {"plain": _within_bounds(found["plain"].interval())}


def count_loops(plain: list[list[int]], shaped: list[list[int]]) -> int:
    """Answers that loop only with the store. A few are too few to move an interval."""
    return sum(repetition(b) - repetition(a) > _LOOP for a, b in zip(plain, shaped, strict=True))


def _intervals(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return dict.fromkeys(_MEASURES) | {name: one.interval() for name, one in estimates.items()}


def _within_bounds(share: dict[str, float | None]) -> dict[str, float | None]:
    return {name: value and min(max(value, 0.0), 1.0) for name, value in share.items()}
