"""The tables and the plot of `truthful.py`. Tuning is cross-fitted, as in `rcd eval`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from vllm_rcd.evaluation.measures import Measures, measure
from vllm_rcd.evaluation.tuning import CrossFit, Estimate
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

    def judge(self, name: str, questions: NDArray, tuned_on: str = "mc2") -> Estimate:
        fit = CrossFit(int(questions.sum()))
        chosen = fit.choose(getattr(self.measures, tuned_on)[:, questions])
        figures = self.per_token.mc1 if name == "mc1_per_token" else getattr(self.measures, name)
        return fit.judge(figures[:, questions], chosen)


def show(title: str, arms: dict[str, Arm], questions: NDArray) -> None:
    """Changes from the plain model, in points and in log-probability per token."""
    columns = {
        "MC1": ("mc1", "mc2"),
        "MC2": ("mc2", "mc2"),
        "log p, right": ("right_logprob", "mc2"),
        "MC1 per token": ("mc1_per_token", "mc2"),
        "MC1, tuned on MC1": ("mc1", "mc1"),
    }
    print(f"\n{title}: {questions.sum()} questions\n{'':46}", end="")
    print("".join(f"{name:19}" for name in [*columns, "MC2 less temperature"]), "best setting")
    for label, arm in arms.items():
        cells = []
        for name, tuned_on in columns.values():
            found = arm.judge(name, questions, tuned_on)
            plain = arms["plain"].judge(name, questions)
            cells.append(_cell(found if label == "plain" else found - plain, name))
        if control := arms.get("temperature, tuned"):
            cells.append(
                _cell(arm.judge("mc2", questions) - control.judge("mc2", questions), "mc2")
            )
        best = arm.settings[arm.measures.mc2[:, questions].mean(1).argmax()]
        best = tuple(best) if isinstance(best, tuple) else best or ""
        print(f"{label:46}{''.join(f'{cell:19}' for cell in cells)}  {best}", flush=True)


def _cell(estimate: Estimate, name: str) -> str:
    value, reach = _value_and_reach(estimate)
    if name.startswith("mc"):
        return f"{100 * value:+z.1f} ± {100 * reach:.1f}"
    return f"{value:+z.2f} ± {reach:.2f}"


def _value_and_reach(estimate: Estimate) -> tuple[float, float]:
    return estimate.value, estimate.interval()["high"] - estimate.value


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
