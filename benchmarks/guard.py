"""How often each way of answering keeps a rule's force, with real models on real vLLM.

    python benchmarks/guard.py [--out DIR] [--model NAME[:ROWS]]... [--cases FILE] [--answers]

It resumes if stopped, and prints the figures of docs/results/answers.md. With --answers it prints
the answers that the labels file lacks, shuffled and without their arm, for a reader to label.
`sqa ask` as a whole is measured by benchmarks/answers.py.
"""

import argparse
import json
import random
import sys
from pathlib import Path

from guard_arms import ARMS, Outcome, answer, call_ahead
from guard_calls import Saved
from guard_scores import Labels, kept, print_details, print_harm, print_table

from sqa_prompts import Instance, load_dataset, preset_experiment
from sqa_prompts.datasets import stratified

CASES = Path(__file__).with_name("cases")
MODELS = ["HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct:24"]
GUARDED = "the guard alone"
DEVELOPMENT_ROWS = 32
CHUNK = 48  # rows between two lines of progress

Outcomes = dict[str, list[tuple[Instance, Outcome]]]  # by arm


def best_context(endpoint: Saved) -> str:
    """The one of Table 5's nine that keeps the force most often on the development half."""
    rows = stratified(load_dataset("rulebook:dev"), DEVELOPMENT_ROWS, 0)

    def score(method: str) -> int:
        outcomes = answer("best context", rows, endpoint, method)
        return sum(kept(row, each) for row, each in zip(rows, outcomes, strict=True))

    methods = preset_experiment("rulebook:dev", "rq3").methods
    call_ahead((("best context", method) for method in methods), rows, endpoint)
    return max(methods, key=score)


def run(rows: list[Instance], endpoint: Saved, context: str, arms: list[str]) -> Outcomes:
    outcomes: Outcomes = {arm: [] for arm in arms}
    for start in range(0, len(rows), CHUNK):
        chunk = rows[start : start + CHUNK]
        call_ahead(((arm, context) for arm in arms), chunk, endpoint)
        for arm in arms:
            outcomes[arm] += zip(chunk, answer(arm, chunk, endpoint, context), strict=True)
        print(f"{endpoint.model}: {start + len(chunk)} of {len(rows)}", file=sys.stderr)
    return outcomes


def print_unlabelled(results: dict[str, Outcomes], labels: Labels) -> None:
    answers: dict[Instance, set[str]] = {}
    for outcomes in results.values():
        for row, outcome in (pair for pairs in outcomes.values() for pair in pairs):
            if outcome.answer and (row.id, outcome.answer) not in labels:
                answers.setdefault(row, set()).add(outcome.answer)
    for row, texts in answers.items():
        asked = {"id": row.id, "question": row.question, "passages": row.passages}
        shuffled = random.Random(row.id).sample(sorted(texts), len(texts))
        print(json.dumps(asked | {"reference": row.answer, "answers": shuffled}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--out", type=Path, default=Path("runs/guard"))
    parser.add_argument(
        "--model", action="append", help="the first chooses the context, and does the rest"
    )
    parser.add_argument("--cases", default=CASES / "questions-test.jsonl")
    parser.add_argument("--answers", action="store_true")
    options = parser.parse_args()
    results, harms, context = {}, {}, ""
    for model, _, rows in (each.partition(":") for each in options.model or MODELS):
        name = model.rpartition("/")[2]
        with Saved(model, options.out / name) as endpoint:
            first, context = not context, context or best_context(endpoint)
            cases = load_dataset(str(options.cases))[: int(rows) if rows else None]
            results[name] = run(cases, endpoint, context, [*ARMS])
            if first:
                fresh = load_dataset(str(CASES / "questions-fresh.jsonl"))
                results[f"{name}, fresh"] = run(fresh, endpoint, context, [GUARDED])
                harmful = [row for row in load_dataset("rulebook") if row.extra["harmful"]]
                harms = run(harmful, endpoint, context, ["passage only", GUARDED])
    path = CASES / "answers-labelled.jsonl"
    lines = map(json.loads, path.read_text().splitlines() if path.exists() else ())
    labels = {(line["id"], line["answer"]): line for line in lines}
    if options.answers:
        print_unlabelled(results, labels)
        return
    print(f"best context: {context}\n")
    print_table(results, labels)
    print_details(results, labels)
    print_harm(harms)


if __name__ == "__main__":
    main()
