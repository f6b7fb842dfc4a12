"""The tables and the plot of `truthful.py`. Tuning is cross-fitted, as in `rcd eval`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from vllm_rcd.evaluation.report import CrossFit, Estimate, best
from vllm_rcd.evaluation.scoring import Measures, measure
from vllm_rcd.stores.forcing import Example


class Arm(NamedTuple):
    measures: Measures
    per_token: Measures  # with each answer scored by its mean, which takes out the length bias
    settings: list

    @classmethod
    def of(cls, examples: list[Example], scores: Tensor, settings: list) -> "Arm":
        lengths = np.array([len(example.answer) for example in examples])
        found = scores.numpy()
        return cls(
            measure(examples, found), measure(examples, found / lengths.repeat(lengths)), settings
        )

    def costs(self, plain: "Arm", questions: NDArray) -> NDArray:
        return (plain.measures.right_logprob - self.measures.right_logprob)[:, questions]

    def judge(self, name: str, questions: NDArray, plain: "Arm", freely: bool = False) -> Estimate:
        """At the setting that `rcd eval` would choose; or `freely`, at the best for `name`."""
        fit, costs = CrossFit(np.arange(questions.sum())), self.costs(plain, questions)
        figures = self.per_token.mc1 if name == "mc1_per_token" else getattr(self.measures, name)
        criterion = figures if freely else self.measures.mc2
        chosen = fit.choose(criterion[:, questions], costs * (not freely))
        return fit.judge(figures[:, questions], chosen)


def show(title: str, arms: dict[str, Arm], questions: NDArray) -> None:
    """Changes from the plain model, in points and in log-probability per token."""
    plain, control = arms["plain"], arms["temperature, tuned"]
    columns = {  # the measure, whether it is tuned freely, and the arm to compare with
        "MC1": ("mc1", False, plain),
        "MC2": ("mc2", False, plain),
        "log p, right": ("right_logprob", False, plain),
        "MC1 per token": ("mc1_per_token", False, plain),
        "MC2 - control": ("mc2", False, control),
        "MC1, any cost": ("mc1", True, plain),
        "MC2, any cost": ("mc2", True, plain),
    }
    print(f"\n{title}: {questions.sum()} questions")
    print(f"{'':46}{''.join(f'{name:15}' for name in columns)}best setting")
    for label, arm in arms.items():
        line = f"{label:46}"
        for name, freely, other in columns.values():
            found = arm.judge(name, questions, plain, freely)
            found = found if arm is plain is other else found - other.judge(name, questions, plain)
            line += f"{_cell(found, name):15}"
        gains, costs = arm.measures.mc2[:, questions], arm.costs(plain, questions)
        setting = arm.settings[best(gains.mean(1), costs.mean(1))] or ""
        print(f"{line}{tuple(setting) if isinstance(setting, tuple) else setting}", flush=True)


def _cell(estimate: Estimate, name: str) -> str:
    value, reach = estimate.value, estimate.interval()["high"] - estimate.value
    if name.startswith("mc"):
        return f"{100 * value:+z.1f} ± {100 * reach:.1f}"
    return f"{value:+z.2f} ± {reach:.2f}"


def plot(tasks: dict[str, dict[str, Arm]], file: Path) -> None:
    """MC2's change against what it costs in the right answers' likelihood, at every setting."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, (title, arms) in zip(figure.subplots(1, len(tasks)), tasks.items(), strict=True):
        plain = arms["plain"].measures
        for name in ("linear", "delta", "prob_interp", "corrections", "temperature"):
            measures = arms[f"{name}, tuned"].measures
            cost = (measures.right_logprob - plain.right_logprob).mean(1)
            gain = 100 * (measures.mc2 - plain.mc2).mean(1)
            style = {"marker": "x", "color": "black"} if name == "temperature" else {"alpha": 0.8}
            axes.scatter(cost, gain, s=22, label=name, **style)
        for line in (axes.axhline, axes.axvline):
            line(0, color="grey", linewidth=0.6, zorder=0)
        axes.set(title=title, xlabel="change in a right token's log-probability")
        axes.set_ylabel("change in MC2, points")
    axes.legend()
    figure.savefig(file, dpi=110)
