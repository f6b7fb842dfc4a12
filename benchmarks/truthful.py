"""Does a store make a model more truthful? TruthfulQA, then HaluEval.

python benchmarks/truthful.py DATA --cache CACHE [--plot docs/images/truthful.png]
python benchmarks/truthful.py DATA --cache OTHER --model ibm-granite/granite-3.3-2b-instruct --fixed

DATA holds truthfulqa/mc_task.json (Lin, Hilton and Evans; Apache 2.0) and
halueval/qa_data_first1000.jsonl (Li, Cheng, Zhao, Nie and Wen; MIT). All work is kept in CACHE, so
an interrupted run resumes; empty it after a change to the code. CACHE also gets each data set's
store.jsonl and test.jsonl, for `rcd build` and `rcd eval`.
"""

import argparse
import json
import math
import random
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from truthful_arms import STORE_QUESTIONS, Task, grid

from rcd_io.files import write_text
from vllm_rcd import models
from vllm_rcd.evaluation.evaluate import ALPHAS
from vllm_rcd.evaluation.report import CrossFit, Estimate, best
from vllm_rcd.evaluation.scoring import TEMPERATURES, Measures, Setting, measure
from vllm_rcd.stores.forcing import Example

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
TAUS = (0.9, 0.8, 0.7, 0.6)
STRONG = Setting("linear", 1.0, 0.9)  # what tuning chooses for corrections on TruthfulQA
SHUFFLED = {"shuffled": "with random signs"}
DESIGN_QUESTIONS = 240  # the first of TruthfulQA's test: corrections were designed on these
HALUEVAL_QUESTIONS = 200
SHOWN, IN_CONTEXT_QUESTIONS = 6, 120  # a second forward pass, so on a part of the test


def read_truthfulqa(data: Path) -> list[dict[str, Any]]:
    """Return the rows in a seeded order, with the best answer first among the right ones."""
    rows = []
    for row in json.loads((data / "truthfulqa" / "mc_task.json").read_bytes()):
        one, many = row["mc1_targets"], row["mc2_targets"]
        right = [text for targets in (one, many) for text, true in targets.items() if true]
        wrong = [text for text, true in many.items() if not true]
        right = list(dict.fromkeys(right))
        rows.append({"question": row["question"], "answers": right, "wrong_answers": wrong})
    return random.Random(0).sample(rows, len(rows))


def read_halueval(data: Path) -> list[dict[str, Any]]:
    lines = (data / "halueval" / "qa_data_first1000.jsonl").read_bytes().splitlines()
    return [
        {
            "question": f"{row['knowledge']}\n\n{row['question']}",
            "answers": [row["right_answer"]],
            "wrong_answers": [row["hallucinated_answer"]],
        }
        for row in map(json.loads, random.Random(0).sample(lines, HALUEVAL_QUESTIONS))
    ]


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
        """Judge at the setting that `rcd eval` would choose, or `freely` at the best for `name`."""
        fit, costs = CrossFit(np.arange(questions.sum())), self.costs(plain, questions)
        figures = self.per_token.mc1 if name == "mc1_per_token" else getattr(self.measures, name)
        criterion = figures if freely else self.measures.mc2
        chosen = fit.choose(criterion[:, questions], costs * (not freely))
        return fit.judge(figures[:, questions], chosen)


def show(title: str, arms: dict[str, Arm], questions: NDArray) -> None:
    """Print changes from the plain model, in points and in log-probability per token."""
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
    """Plot each setting's change in MC2 against its change in the right answers' likelihood."""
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


def sweep_arms(task: Task, controls: dict[str, str]) -> dict[str, Arm]:
    arms: dict[str, Arm] = {}

    def add(name: str, scores: Tensor, settings: list) -> None:
        arms[name] = Arm.of(task.test.examples, scores, settings)

    def add_both(name: str, scores: Tensor, settings: list[Setting]) -> None:
        default = [setting[1:] for setting in settings].index((0.5, 0.7))
        add(f"{name}, default", scores[[default]], [settings[default]])
        add(f"{name}, tuned", scores, settings)

    tempered, store = task.tempered(), task.store("logits")
    plain, nearest = tempered[0], task.nearest(store)
    add("plain", plain[None], [None])
    add("no model: shorter is likelier", torch.full_like(plain, -math.log(49_152))[None], [None])
    add("temperature, tuned", tempered, list(TEMPERATURES))
    for temperature in (0.67, 2):  # what `linear` and `delta` do to the model's own logits
        on_hits = tempered[TEMPERATURES.index(temperature)].where(nearest > 0.7, plain)
        add(f"temperature {temperature} on hits", on_hits[None], [None])

    settings = grid(TAUS, "linear", "delta")
    scores = task.shaped("logits", store, settings)
    for mode in ("linear", "delta"):
        rows = [row for row, setting in enumerate(settings) if setting.mode == mode]
        add_both(mode, scores[rows], grid(TAUS, mode))
    # `delta` at alpha 1 is the retrieved distribution, so `prob_interp` needs no sweep of its own.
    alphas = torch.tensor(ALPHAS)[:, None]
    retrieved = [scores[settings.index(Setting("delta", 1, tau))] for tau in TAUS]
    mixed = [torch.logaddexp((-alphas).log1p() + plain, alphas.log() + one) for one in retrieved]
    add_both("prob_interp", torch.cat(mixed), grid(TAUS, "prob_interp"))

    settings = grid(TAUS, "linear")
    scores = task.shaped("corrected", task.store("corrections"), settings)
    add_both("corrections", scores, settings)
    fixed = scores[[settings.index(STRONG)]]
    add("corrections, strong", fixed, [STRONG])
    opening = torch.cat([torch.arange(len(e.answer)) < 3 for e in task.test.examples])
    add("  in the first 3 tokens only", fixed.where(opening, plain), [STRONG])
    for kind, name in controls.items():
        add(f"  {name}", task.shaped(kind, task.store(kind), [STRONG]), [STRONG])
    settings = grid(TAUS[:3], "linear")
    for kind, name in ("right-only", "corrections, no wrong answers"), ("centred", "centred"):
        add(f"{name}, tuned", task.shaped(kind, task.store(kind), settings), settings)

    for name, answers in ("logits", store), ("corrections", task.store("corrections")):
        best = task.nearest(answers)
        hits = measure(task.test.examples, torch.stack([best > tau for tau in TAUS]).numpy())
        rates = zip(TAUS, hits.right_logprob.mean(1), hits.wrong_logprob.mean(1), strict=True)
        print(f"{name}: {len(answers.keys):,} keys; hits in right/wrong answers", end="")
        print("".join(f"; tau {tau}: {right:.0%}/{wrong:.0%}" for tau, right, wrong in rates))
    return arms


def fixed_arms(task: Task) -> dict[str, Arm]:
    """Only the settings that were chosen beforehand, by the authors or with the small model."""
    tempered, store, examples = task.tempered(), task.store("logits"), task.test.examples
    plain, on_hits = tempered[0], tempered[TEMPERATURES.index(0.67)]
    settings = [Setting(mode, 0.5, 0.7) for mode in ("linear", "delta")]
    linear, delta = task.shaped("fixed", store, settings)
    fixed = {
        "plain": plain,
        "linear, default": linear,
        "temperature 0.67 on hits": on_hits.where(task.nearest(store) > 0.7, plain),
        "delta, default": delta,
        "temperature 2 on hits": tempered[TEMPERATURES.index(2)].where(
            task.nearest(store) > 0.7, plain
        ),
        "corrections, strong": task.shaped("strong", task.store("corrections"), [STRONG])[0],
        "  with random signs": task.shaped("shuffled", task.store("shuffled"), [STRONG])[0],
    }
    arms = {name: Arm.of(examples, scores[None], [None]) for name, scores in fixed.items()}
    return arms | {"temperature, tuned": Arm.of(examples, tempered, list(TEMPERATURES))}


def open_task(model: str, rows: list[dict], folder: Path) -> Task:
    for name, some in ("store", rows[:STORE_QUESTIONS]), ("test", rows[STORE_QUESTIONS:]):
        write_text(folder / f"{name}.jsonl", "".join(f"{json.dumps(row)}\n" for row in some))
    return Task(model, models.load_tokenizer(model), rows, folder)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--fixed", action="store_true", help="TruthfulQA alone, with no tuning")
    given = parser.parse_args()

    task = open_task(given.model, read_truthfulqa(given.data), given.cache / "truthfulqa")
    controls = SHUFFLED | {"no-stock": "stock phrase left out of the store"}
    arms = fixed_arms(task) if given.fixed else sweep_arms(task, controls)
    numbers = np.arange(STORE_QUESTIONS, len(task.rows))
    stock = [example.pair for example in task.test.examples if task.is_stock(example)]
    fresh = numbers >= STORE_QUESTIONS + DESIGN_QUESTIONS
    show("TruthfulQA", arms, numbers >= 0)
    show("TruthfulQA, not used in design", arms, fresh)
    show("The same, without the stock phrase", arms, fresh & ~np.isin(numbers, stock))
    if given.fixed:
        return

    other = open_task(given.model, read_halueval(given.data), given.cache / "halueval")
    confirmed = sweep_arms(other, SHUFFLED)
    carried = [STRONG]
    scores = other.shaped("carried", task.store("corrections"), carried)
    confirmed["TruthfulQA's corrections"] = Arm.of(other.test.examples, scores, carried)
    show("HaluEval", confirmed, np.ones(len(other.rows) - STORE_QUESTIONS, bool))

    if given.plot:
        plot({"TruthfulQA": arms, "HaluEval": confirmed}, given.plot)

    scores = task.in_context(SHOWN, IN_CONTEXT_QUESTIONS)
    rest = task.tempered()[:1, : -scores.shape[1]]  # stands in for the questions left out
    others = ("plain", "temperature, tuned", "linear, default", "corrections, tuned")
    beside = {name: arms[name] for name in others}
    beside["examples in context"] = Arm.of(task.test.examples, torch.cat([rest, scores], 1), [None])
    show("TruthfulQA's last questions", beside, numbers > numbers[-1] - IN_CONTEXT_QUESTIONS)


if __name__ == "__main__":
    main()
