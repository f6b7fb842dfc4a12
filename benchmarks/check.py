"""Score `check` on labelled responses, and time it.

    python benchmarks/check.py benchmarks/cases/check-test.jsonl
    python benchmarks/check.py rulebook:dev --misses --no-meaning

A row has a question, passages, a response and its verdict, and may list the kinds of its other
findings. A row with `"canard": true` has a fault of meaning, and any finding catches it. In a
dataset, each answer should be clean and each canard caught.
"""

import argparse
import gc
import json
import time
from pathlib import Path
from typing import Any

from scipy.stats import binomtest

from sqa_prompts.checks import VERDICTS, Check, check
from sqa_prompts.datasets import load_dataset

Case = dict[str, Any]


def read_cases(source: str) -> list[Case]:
    if not source.startswith("rulebook"):
        lines = Path(source).read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines if line.strip()]
    return [
        {"id": row.id, "question": row.question, "passages": row.passages, "response": response}
        | labels
        for row in load_dataset(source)
        for response, labels in ((row.answer, {"verdict": "kept"}), (row.canard, {"canard": True}))
        if response
    ]


def run(cases: list[Case], meaning: bool | str) -> list[Check]:
    return [check(c["question"], c["passages"], c["response"], meaning=meaning) for c in cases]


def other_findings(result: Check) -> set[str]:
    return {finding.kind for finding in result.findings if finding.kind not in VERDICTS}


def is_miss(case: Case, result: Check) -> bool:
    if case.get("canard"):
        return not result.findings
    judged = "findings" in case or case["verdict"] == "kept"
    differ = judged and other_findings(result) != set(case.get("findings", ()))
    return result.verdict != case["verdict"] or differ


def rate(label: str, outcomes: list[bool]) -> None:
    if not outcomes:
        return
    test = binomtest(sum(outcomes), len(outcomes))
    low, high = test.proportion_ci(method="wilson")
    count = f"{test.k}/{test.n}"
    print(f"{label:24}{count:>9} {test.statistic:7.1%}  ({low:.1%} to {high:.1%})")


def score(cases: list[Case], results: list[Check]) -> None:
    pairs = list(zip(cases, results, strict=True))
    judged = [(case, result) for case, result in pairs if "verdict" in case]
    drifted = [result for case, result in judged if case["verdict"] != "kept"]
    faithful = [r for case, r in judged if case["verdict"] == "kept" and not case.get("findings")]
    rate("right verdict", [result.verdict == case["verdict"] for case, result in judged])
    rate("drifted, passed as kept", [result.verdict == "kept" for result in drifted])
    rate("drifted, no finding", [not result.findings for result in drifted])
    rate("faithful, flagged", [bool(result.findings) for result in faithful])
    rate("canards caught", [bool(result.findings) for case, result in pairs if "canard" in case])
    kinds = [(set(case["findings"]), other_findings(r)) for case, r in pairs if "findings" in case]
    rate("findings, precision", [kind in wanted for wanted, found in kinds for kind in found])
    rate("findings, recall", [kind in found for wanted, found in kinds for kind in wanted])


def show_miss(case: Case, result: Check) -> None:
    wanted = [case.get("verdict", "a finding"), *case.get("findings", ())]
    print(f"{case.get('id')}: wanted {', '.join(wanted)}; got {result.verdict}")
    print(f"  {case['question']!r} {list(case['passages'])}\n  {case['response']!r}")
    for finding in result.findings:
        print(f"    {finding.kind}: {finding.message}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cases", nargs="+", help="JSONL files, rulebook:dev or rulebook:test")
    parser.add_argument("--misses", action="store_true", help="list the rows that it gets wrong")
    parser.add_argument("--no-meaning", action="store_true", help="use the word rules alone")
    parser.add_argument("--meaning-model", help="another entailment model")
    options = parser.parse_args()
    meaning = not options.no_meaning and (options.meaning_model or True)
    cases = [case for source in options.cases for case in read_cases(source)]
    # Time a single pass, so that no cache helps. Only the word lists and the model are preloaded.
    for text in ("You must stop.", "Du må ikke stoppe.", "Sie müssen nicht halten."):
        check(text, [text], f"{text} {text[:9]} at the gate.", meaning=meaning)
    gc.collect()  # so that the garbage of the imports is not timed
    began = time.process_time()
    results = run(cases, meaning)
    speed = len(cases) / (time.process_time() - began)
    for case, result in zip(cases, results, strict=True):
        if options.misses and is_miss(case, result):
            show_miss(case, result)
    score(cases, results)
    print(f"{'responses a CPU second':24}{speed:9.1f}")


if __name__ == "__main__":
    main()
