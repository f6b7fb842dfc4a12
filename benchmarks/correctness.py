"""How well the `correct` metric agrees with labels on real answers, and what a copy scores.

    python benchmarks/correctness.py

The answers are small models' replies to `cases/questions-*.jsonl`, and are model-labelled.
"""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from sqa_prompts import Instance, load_dataset
from sqa_prompts.experiments.correctness import correct
from sqa_prompts.experiments.overlap import words

CASES = Path(__file__).with_name("cases")


def is_copy(answer: str, row: Instance) -> bool:
    """The labels count a copy as right, and the metric deliberately does not."""
    said = " ".join(words(answer))
    return len(words(answer)) > 3 and said in " ".join(words(" ".join(row.passages)))


def main() -> None:
    files = [CASES / f"questions-{name}.jsonl" for name in ("test", "fresh")]
    rows = {row.id: row for file in files for row in load_dataset(str(file))}
    lines = (CASES / "answers-labelled.jsonl").read_text("utf-8").splitlines()
    labels = [label for label in map(json.loads, lines) if label["id"] in rows]
    copies = [each for each in labels if is_copy(each["answer"], rows[each["id"]])]
    print(f"{len(copies)} of {len(labels)} answers only copy from the passage, and are left out")
    labels = [each for each in labels if each not in copies]
    bare = {name: replace(row, extra={}) for name, row in rows.items()}
    for title, known in (("with keywords and opening", rows), ("reference alone", bare)):
        counts = Counter(
            (label["content"], bool(correct(label["answer"], known[label["id"]])))
            for label in labels
        )
        right, wrong = (counts[label, True] + counts[label, False] for label in (True, False))
        own = fmean(correct(row.answer, row) or 0 for row in known.values())
        pasted = fmean(correct(" ".join(row.passages), row) or 0 for row in known.values())
        print(
            f"{title}: accepts {counts[True, True]} of {right} right answers and "
            f"{counts[False, True]} of {wrong} wrong; the reference scores {own:.2f} and "
            f"the pasted passage {pasted:.2f} on {len(known)} rows"
        )


if __name__ == "__main__":
    main()
