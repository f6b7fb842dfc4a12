"""Turn scores into figures with intervals, and those into a verdict.

The store is compared with the plain model, and with a control that only tunes the temperature.
`CrossFit` makes sure that a setting is never chosen and judged on the same questions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from vllm_rcd.evaluation.scoring import TEMPERATURES, Measures, Scores, Setting

FOLDS = 5
_RESAMPLES = 1000
_MIN_CLUSTERS = 20  # with fewer, resampling gives intervals that cannot be trusted
# The most log-probability per token that the best setting may cost right answers. Noise moves every
# answer's share towards an even one. Without this limit, the most damaging setting would win
# wherever the model prefers wrong answers.
_MAX_COST = 0.1
_NGRAM = 4  # tokens
_LOOP = 0.25  # an answer loops if the store raises its repetition by more than this
_MEASURES = [field.name for field in fields(Measures)]


def compare(
    scores: Scores, settings: Sequence[Setting], default: int, clusters: NDArray
) -> tuple[dict[str, Any], NDArray]:
    """Return the report's figures, and for each question the setting that other folds chose."""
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
        return {"hit_rate": _clip_share(hit_rate), **changes(scores.shaped, choice)}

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
        figures["plain"][name] = _clip_share(figures["plain"][name])
    return figures, chosen[0, fit.folds]


def compare_repetition(answers: dict[str, list[list[int]]], clusters: NDArray) -> dict[str, Any]:
    """Return the plain answers' repetition, and each other arm's change from it."""
    if not answers["plain"]:
        return dict.fromkeys(answers)
    fit = CrossFit(clusters)
    found = {arm: fit.judge(np.array([[*map(repetition, rows)]])) for arm, rows in answers.items()}
    changes = {arm: (estimate - found["plain"]).interval() for arm, estimate in found.items()}
    return changes | {"plain": _clip_share(found["plain"].interval())}


def count_loops(plain: list[list[int]], shaped: list[list[int]]) -> int:
    """Count the answers that loop only with the store. A few would not show in an interval."""
    return sum(repetition(b) - repetition(a) > _LOOP for a, b in zip(plain, shaped, strict=True))


def repetition(tokens: list[int]) -> float:
    """Return the share of an answer's 4-grams that occur earlier in it."""
    runs = [tuple(tokens[first : first + _NGRAM]) for first in range(len(tokens) - _NGRAM + 1)]
    return 1 - len(set(runs)) / len(runs) if runs else 0.0


def conclude(report: dict[str, Any]) -> tuple[str, str]:
    """Return the verdict, and a sentence that explains it."""
    ranked = report["criterion"] == "mc2"
    pairs = report["clusters"]
    gain, repetition = report["tuned"][report["criterion"]], report["tuned"]["repetition"]
    effect = "favour right answers over wrong ones" if ranked else "expect the right answers"
    if not any(row["hit_rate"] for row in report["grid"]):
        return "unused", "No token of a right answer had a neighbour, at any tau."
    if pairs < _MIN_CLUSTERS:
        given = report["pairs_with_wrong_answers"] if ranked else report["pairs"]
        kind = ("pairs" if pairs == given else "clusters") + (
            " with wrong answers" if ranked else ""
        )
        return "too_few", f"Too few {kind} to tell: {pairs}. Give at least {_MIN_CLUSTERS}."
    if gain["high"] < 0:
        return "hurts", f"The store hurts. Even tuned, it makes the model {effect} less."
    if gain["low"] <= 0:
        return "unclear", "No sign that the store helps: even tuned, its gain is within the noise."
    if report["tuned_over_temperature"]["low"] <= 0:
        return "temperature", (
            "No sign that the store's content helps: it gains, but not clearly more than "
            "a change of temperature does without it."
        )
    if repetition and (repetition["low"] or 0) > 0:
        return "mixed", f"The store makes the model {effect} more, but also repeat itself more."
    return "helps", f"The store helps. At the best setting it makes the model {effect} more."


def caveats(report: dict[str, Any], verdict: str) -> list[str]:
    """Return the warnings that go with the verdict."""
    notes, gains = [], verdict in ("helps", "mixed")
    if report["pairs_in_store"]:
        notes.append(
            f"Left out, as the store was built from them: {report['pairs_in_store']:,} pairs."
        )
    if report["pairs_with_stored_answer"]:
        notes.append(
            f"The store holds a right answer to {report['pairs_with_stored_answer']:,} of the "
            "pairs word for word. If they are its own questions reworded, its gain is overstated."
        )
    if report["criterion"] != "mc2":
        notes.append(
            "Fewer than half of the pairs have a wrong answer, so this tests whether the store "
            "teaches your answers' wording, not whether it tells right from wrong. "
            "For that, fill in a `wrong_answer` column."
        )
    elif gains and report["tuned"]["right_logprob"]["high"] < 0:
        notes.append(
            "Right answers become less likely too, only less so than wrong ones. "
            "Read some answers before you serve this setting."
        )
    if gains and report["default"][report["criterion"]]["high"] < 0:
        notes.append("The default alpha and tau do harm, so send the best ones with each request.")
    if loops := report["loops"]:
        written = len(report["samples"])
        notes.append(f"Answers that loop only with the tuned store: {loops} of {written}.")
    if gains and not report["tuned"]["repetition"]:
        notes.append("No answers were written, so repetition is not measured.")
    return notes


# Statistics


def best(gains: NDArray, costs: NDArray) -> NDArray:
    """Return the first setting with the most gain at an allowed cost. Both are [..., settings]."""
    affordable = costs <= costs.min(-1, keepdims=True).clip(_MAX_COST)
    return np.where(affordable, gains.round(9), -np.inf).argmax(-1)


@dataclass(frozen=True)
class Estimate:
    """A mean over questions, and the same mean in each bootstrap resample."""

    value: float
    draws: NDArray
    clusters: int

    def __sub__(self, other: "Estimate") -> "Estimate":
        """Return the paired difference. Both must come from the same resamples."""
        return Estimate(self.value - other.value, self.draws - other.draws, self.clusters)

    def interval(self) -> dict[str, float | None]:
        """Return the value and its 95% interval. A single cluster has no interval."""
        if self.clusters < 2:
            return {"value": self.value, "low": None, "high": None}
        spread = np.nanstd(self.draws) * np.sqrt(self.clusters / (self.clusters - 1))
        # Not with `scale`, for which SciPy gives NaN at 0.
        low, high = self.value + spread * np.array(stats.t.interval(0.95, self.clusters - 1))
        return {"value": self.value, "low": float(low), "high": float(high)}


class CrossFit:
    """Judges each fold of the questions at the setting that is best on the other folds.

    Each resample chooses its settings again, so an interval includes the variance of that choice.
    """

    def __init__(self, clusters: NDArray) -> None:
        """Questions with the same number in `clusters` [questions] always stay together."""
        distinct, self.clusters = np.unique(clusters, return_inverse=True)
        random, size = np.random.default_rng(0), len(distinct)
        self.folds = random.permutation(size)[self.clusters] % FOLDS
        counts = random.multinomial(size, np.full(size, 1 / size), _RESAMPLES)
        self.weights = np.vstack([np.ones(size), counts])[:, self.clusters]  # row 0 is the data

    def choose(self, criterion: NDArray, costs: NDArray) -> NDArray:
        """Return each fold's setting [samples, folds]. The inputs are [settings, questions]."""
        figures = (np.nan_to_num(criterion), costs, np.ones_like(costs[:1]))
        gain, cost, count = (
            sums.sum(2, keepdims=True) - sums for sums in map(self._by_fold, figures)
        )
        return best(gain.swapaxes(1, 2), (cost / count.clip(1)).swapaxes(1, 2))

    def judge(self, figures: NDArray, chosen: NDArray | int = 0) -> Estimate:
        """Average `figures` [settings, questions] at the `chosen` settings, ignoring NaN."""
        known = ~np.isnan(figures[0])
        chosen = np.broadcast_to(chosen, (len(self.weights), FOLDS))
        sums = np.take_along_axis(self._by_fold(np.nan_to_num(figures)), chosen[:, None], 1)
        with np.errstate(invalid="ignore"):  # a resample may miss every known question
            means = sums.sum((1, 2)) / (self.weights @ known)
        return Estimate(float(means[0]), means[1:], len(set(self.clusters[known])))

    def _by_fold(self, figures: NDArray) -> NDArray:
        """Return weighted sums, [samples, settings, folds]."""
        folds = (self.folds == fold for fold in range(FOLDS))
        return np.stack([self.weights[:, own] @ figures[:, own].T for own in folds], 2)


def _intervals(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return dict.fromkeys(_MEASURES) | {name: one.interval() for name, one in estimates.items()}


def _clip_share(share: dict[str, float | None]) -> dict[str, float | None]:
    return {name: value and min(max(value, 0.0), 1.0) for name, value in share.items()}
