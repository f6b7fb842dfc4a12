"""How often `sqa ask` is right, beside the same model with the same candidates and a plain prompt.

    python benchmarks/answers.py SHARED workplace passages:80 [--model M] [--plot FILE]
    python benchmarks/answers.py SHARED passages-dev:70 leaning-dev:20 --fit

`SET:N` takes the first N rows. Every reply is kept in `--out`, so a run can be stopped and resumed.
The questions are written there too, as SET.questions.jsonl. If another release's
`sqa ask --json` output is saved as SET.other.jsonl, it is scored beside the two arms.
"""

import argparse
import json
import re
import resource
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from statistics import fmean, median

import numpy as np
from answer_sets import Row, decision_of, question_sets, read, scores
from scipy.special import logit
from scipy.stats import binomtest

from sqa_prompts import (
    Endpoint,
    EndpointSpec,
    Index,
    Lexicon,
    Question,
    Reply,
    Request,
    ask,
    build_index,
    check,
    open_endpoint,
)
from sqa_prompts.answers.choosing import MARGIN
from sqa_prompts.answers.reading import DECISIONS
from sqa_prompts.documents.citations import candidates_of
from sqa_prompts.experiments.calls import digest

PLAIN = """Answer an employee's question from these numbered rules, and from nothing else.

{rules}

Question: {question}

Keep each rule's force: "shall" and "must" are requirements, "should" is advice, "may" is a \
permission. Answer in one or two sentences, and end with the rule's number, as in [2]. If the \
rules do not answer the question, reply "Not found." If it is a yes/no question, your first word \
must be Yes, No or Depends."""


class Replies:
    """Keeps each reply of an endpoint on disk, with the seconds that it took."""

    def __init__(self, endpoint: Endpoint, path: Path) -> None:
        self._call, self._model, self._path = endpoint.complete, endpoint.model, path
        self._saved = {key: rest for key, *rest in read(path)} if path.exists() else {}
        self.seconds = 0.0  # that the saved replies would have taken
        self.decided: dict[str, float] | None = None  # the last decide step's probabilities
        endpoint.complete = self.complete

    def complete(self, request: Request) -> Reply:
        if (key := digest([self._model, asdict(request)])) in self._saved:
            self.seconds += self._saved[key][1]
        else:
            start = time.perf_counter()
            self._saved[key] = [asdict(self._call(request)), time.perf_counter() - start]
            with self._path.open("a") as file:
                print(json.dumps([key, *self._saved[key]]), file=file)
        reply = Reply(**self._saved[key][0] | {"usage": None})
        if request.choices == DECISIONS and reply.probabilities:
            total = sum(reply.probabilities.values())
            self.decided = {word.lower(): p / total for word, p in reply.probabilities.items()}
        return reply


def ours(row: Row, endpoint: Endpoint, index: Index | None) -> Row:
    return asdict(ask(row["question"], row.get("passages", ()), endpoint=endpoint, index=index))


def plain(row: Row, endpoint: Endpoint, index: Index | None) -> Row:
    question = Question(row["question"], row.get("passages", ()))
    if index:
        candidates = index.candidates(question.question, margin=MARGIN)
    else:
        candidates = candidates_of(question.texts, Lexicon.load())
    numbers, numbered, lines = count(1), {}, []
    for place in candidates:
        own = {next(numbers): each for each in (*place.provisions, *place.context)}
        lines += [place.heading, *(f"[{n}] {each.quote}" for n, each in own.items())]
        numbered |= own
    prompt = PLAIN.format(rules="\n".join(filter(None, lines)), question=question.question)
    request = Request([{"role": "user", "content": prompt}], max_tokens=110, thinking=False)
    if "set" in row:  # only the decision is scored, so the first word will do
        reply = endpoint.complete(replace(request, max_tokens=3, choices=DECISIONS))
    else:
        reply = endpoint.complete(request)
    named = map(int, re.findall(r"(?:\[|[Rr]ule )(\d+)", reply.text))
    weights = {word.lower(): p for word, p in (reply.probabilities or {}).items()}
    return {
        "answer": reply.text,
        "abstained": "not found" in reply.text.lower(),
        "citations": [asdict(numbered[n]) for n in named if n in numbered],
        "decided": weights or None,
    }


def run(
    arm: Callable[..., Row], rows: list[Row], replies: Replies, *arguments: object
) -> list[Row]:
    answers = []
    for row in rows:
        replies.seconds, replies.decided, start = 0.0, None, time.perf_counter()
        answer = arm(row, *arguments)
        seconds = time.perf_counter() - start + replies.seconds
        answers.append({"decided": replies.decided, **answer, "seconds": seconds})
        said = " ".join((answer["answer"] or "").split())
        route, faults = answer.get("route"), len(answer.get("rejected", ()))
        print(row["id"], f"{seconds:.0f} s", row.get("decision"), route, faults, said, flush=True)
    return answers


def share(values: list[bool]) -> str:
    if not values:
        return "–"
    low, high = binomtest(sum(values), len(values)).proportion_ci(method="wilson")
    return f"{fmean(values):.0%} ({100 * low:.0f}–{100 * high:.0f}), {sum(values)}/{len(values)}"


def print_table(name: str, rows: list[Row], arms: dict[str, list[Row]]) -> None:
    scored = {arm: list(map(scores, rows, answers)) for arm, answers in arms.items()}
    if name.startswith("leaning"):
        for arm, answers in arms.items():
            for row, answer, found in zip(rows, answers, scored[arm], strict=False):
                verdict = check(row["question"], row["passages"], answer["answer"] or "").verdict
                found["force kept"] = verdict == "kept" and not found["opposite"]
    print(f"\n| {name} | {' | '.join(arms)} |\n|---|{'---|' * len(arms)}")
    for measure in sorted({key for found in scored.values() for each in found for key in each}):
        cells = (share([each[measure] for each in scored[a] if measure in each]) for a in arms)
        print(f"| {measure} | {' | '.join(cells)} |")
    times = (
        [each["seconds"] for each in answers if "seconds" in each] for answers in arms.values()
    )
    print(f"| median seconds | {' | '.join(f'{median(t):.1f}' if t else '–' for t in times)} |")
    stated = [
        (answer["confidence"], answer["decision"] == row["decision"])
        for row, answer in zip(rows, arms.get("ask", ()), strict=False)
        if answer["confidence"] and row.get("decision")
    ]
    if stated:
        mean, right = map(fmean, zip(*stated, strict=True))
        print(f"mean confidence {mean:.0f}%, right {right:.0%}, of {len(stated)}")


def leanings(rows: list[Row], answers: list[Row]) -> list[tuple[float, bool]]:
    """The probability of each Yes or No that the model leant to, and whether it was right."""
    found = []
    for row, answer in zip(rows, answers, strict=False):
        weights = answer.get("decided") if row.get("decision") else None
        if weights and (word := max(weights, key=weights.get)) != "depends":
            found.append((weights[word], word == row["decision"]))
    return found


def print_fit(rows: list[Row], answers: list[Row]) -> None:
    from sklearn.linear_model import LogisticRegression

    probabilities, right = zip(*leanings(rows, answers), strict=True)
    fitted = LogisticRegression().fit(logit(np.minimum(probabilities, 0.999))[:, None], right)
    print(f"slope {fitted.coef_[0, 0]:.2f}, intercept {fitted.intercept_[0]:.2f}, of {len(right)}")


def plot(rows: list[Row], arms: dict[str, list[Row]], path: Path) -> None:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6, 3.8), layout="constrained").subplots()
    for number, (arm, answers) in enumerate(arms.items()):
        given = [(decision_of(a), r["decision"]) for r, a in zip(rows, answers, strict=False)]
        wrong = [ours != theirs for ours, theirs in given if ours in ("yes", "no")]
        axes.plot(100 * len(wrong) / len(given), 100 * fmean(wrong), f"oC{number}", label=arm)
        errors = [not right for _, right in sorted(leanings(rows, answers), reverse=True)]
        taken = np.arange(1, len(errors) + 1)
        axes.plot(100 * taken / len(given), 100 * np.cumsum(errors) / taken, f"C{number}")
    axes.set(xlabel="questions given a Yes or No (%)", ylabel="of those, wrong (%)", xlim=(0, 100))
    axes.set_title("Dots: as delivered. Lines: surest first, before the check.", fontsize=10)
    axes.legend()
    axes.figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shared", type=Path, help="the folder that holds cases/ and data/")
    parser.add_argument("sets", nargs="+", metavar="SET[:N]")
    parser.add_argument("--out", type=Path, default=Path("runs/answers"))
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--arms", nargs="*", default=["ask", "plain"], choices=["ask", "plain"])
    parser.add_argument("--fit", action="store_true", help="print values for confidence.yaml")
    parser.add_argument("--plot", type=Path, help="errors against coverage, of the last set")
    options = parser.parse_args()
    out, all_rows, all_answers = options.out, [], []
    out.mkdir(parents=True, exist_ok=True)
    with open_endpoint(EndpointSpec(model=options.model, base_url=options.base_url)) as endpoint:
        replies = Replies(endpoint, out / "replies.jsonl")
        for name, _, size in (each.partition(":") for each in options.sets):
            chosen = question_sets(options.shared, out)[name]()
            rows, arms = chosen.rows[: int(size) if size else None], {}
            asked = ({key: row.get(key) for key in ("id", "question", "passages")} for row in rows)
            (out / f"{name}.questions.jsonl").write_text("\n".join(map(json.dumps, asked)))
            index = (
                build_index(chosen.documents, out / f"{name}.index") if chosen.documents else None
            )
            for arm in options.arms:
                arms[arm] = run({"ask": ours, "plain": plain}[arm], rows, replies, endpoint, index)
                (out / f"{name}.{arm}.jsonl").write_text("\n".join(map(json.dumps, arms[arm])))
            if (other := out / f"{name}.other.jsonl").exists():
                arms["other release"] = read(other)
            print_table(name, rows, arms)
            all_rows += rows
            all_answers += arms.get("ask", [])
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
    if options.fit:
        print_fit(all_rows, all_answers)
    if options.plot:
        plot(rows, arms, options.plot)


if __name__ == "__main__":
    main()
