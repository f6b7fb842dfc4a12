"""Score the reading of force on labelled sentences, by language, and time it.

python benchmarks/forces.py benchmarks/cases/sentences-test.jsonl [--misses] [--words FILE]
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

from scipy.stats import binomtest

from sqa_prompts.forces import Lexicon, read_forces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSONL with text, lang and forces")
    parser.add_argument("--misses", action="store_true", help="list the rows read wrongly")
    parser.add_argument("--words", action="append", default=[], help="a word list to lay over")
    arguments = parser.parse_args()
    lexicon = Lexicon.load(*arguments.words)
    lines = [line for file in arguments.files for line in file.read_text("utf-8").splitlines()]
    rows = [json.loads(line) for line in lines if line.strip()]

    scores = defaultdict(list)
    for row in rows:
        # The row's language only groups the scores: the reader has to recognise it.
        read = read_forces(row["text"], lexicon=lexicon)
        for group in (row.get("lang", "?"), "all"):
            scores[group].append(read == row["forces"])
        if arguments.misses and read != row["forces"]:
            print(f"{row['text']!r}\n    labelled {row['forces']}, read {read}")

    print("| language | sentences | exactly right | 95% interval |\n|---|---|---|---|")
    for group in sorted(scores, key=lambda group: (group == "all", group)):
        right, count = sum(scores[group]), len(scores[group])
        low, high = binomtest(right, count).proportion_ci(method="wilson")
        print(f"| {group} | {count} | {right} ({right / count:.1%}) | {low:.1%} to {high:.1%} |")

    started = time.process_time()
    for row in rows:
        read_forces(row["text"], lexicon=lexicon)
    print(f"\n{len(rows) / (time.process_time() - started):,.0f} sentences a second on one core")


if __name__ == "__main__":
    main()
