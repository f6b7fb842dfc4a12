"""Write right answers to other people's questions as cases for benchmarks/check.py.

    python benchmarks/check_alarms.py labelled QUESTIONS.jsonl --rows 60 --skip 0 > cases.jsonl
    python benchmarks/check_alarms.py workplace QUESTIONS.jsonl DOCUMENTS... > cases.jsonl

`labelled` rows have a question, passages and a decision. The response is the decision followed by
the provision or sentence that shares the most words with the question. `workplace` rows have a
question, an answer, a document and an anchor; the passage is the one that holds the anchor.
Every decision is right, so a finding is a false alarm unless the response goes beyond its passage.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqa_prompts.documents import read_document
from sqa_prompts.forces import Lexicon, read_provisions, read_sentences

OPENINGS = {"yes": "Yes.", "no": "No.", "depends": "It depends."}
# In "shall not apply", "shall mean" and "shall be entitled", "must" would change the sense.
DUTY = re.compile(r"\bshall(?! (?:not )?(?:apply|mean|include|be entitled))\b")
Row = dict[str, Any]


def labelled(rows: list[Row]) -> Iterator[Row]:
    lexicon = Lexicon.load()
    for row in rows:
        asked, passages = set(lexicon.terms(row["question"], "en")), row["passages"]
        quotes = [each.quote for each in read_provisions(passages)]
        sentences = [each.text for passage in passages for each in read_sentences(passage)]
        texts = quotes + [text for text in sentences if not any(text in each for each in quotes)]
        best = max(texts, key=lambda text: len(asked & set(lexicon.terms(text, "en"))))
        yield row | {"response": f"{OPENINGS[row['decision']]} {best}"}


def workplace(rows: list[Row], paths: list[Path], quote: bool) -> Iterator[Row]:
    wanted = {row["document"] for row in rows}
    files = [each for path in paths for each in (path.iterdir() if path.is_dir() else [path])]
    documents = {file.name: read_document(file) for file in files if file.name in wanted}
    for row in rows:
        if row["anchor"]:
            passages = (each.text for each in documents[row["document"]].passages)
            found = [text for text in passages if row["anchor"] in " ".join(text.split())]
            if found:
                response = quoted(row, found[0]) if quote else row["answer"]
                yield row | {"passages": found[:1], "response": response}


def quoted(row: Row, passage: str) -> str:
    texts = [each.quote for each in read_provisions([passage])]
    texts += [each.text for each in read_sentences(passage)]
    text = next((each for each in texts if row["anchor"] in " ".join(each.split())), passage)
    return f"{OPENINGS.get(row['decision'], '')} {text}".strip()


def reworded(response: str) -> str:
    """Change a quotation a little, so that the check cannot pass it as a copy."""
    opening = next((each for each in OPENINGS.values() if response.startswith(each)), "")
    text = response.removeprefix(opening).strip()
    changed = DUTY.sub("must", text)
    if changed == text:
        changed = f"According to the rules, {text[:1].lower()}{text[1:]}"
    return f"{opening} {changed}".strip()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=["labelled", "workplace"])
    parser.add_argument("questions", type=Path)
    parser.add_argument("documents", type=Path, nargs="*", help="files or folders")
    parser.add_argument("--rows", type=int, default=60, help="labelled rows to take, shuffled")
    parser.add_argument("--skip", type=int, default=0, help="labelled rows to pass over first")
    parser.add_argument(
        "--quote", action="store_true", help="answer with the decision and the anchor's sentence"
    )
    parser.add_argument("--reword", action="store_true", help="change each quotation a little")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.questions.read_text("utf-8").splitlines()]
    if options.kind == "labelled":
        rows = [row for row in rows if row["decision"] in OPENINGS]
        random.Random(0).shuffle(rows)
        cases = labelled(rows[options.skip : options.skip + options.rows])
    else:
        cases = workplace(rows, options.documents, options.quote)
    for case in cases:
        if options.reword:
            case["response"] = reworded(case["response"])
        fields = {name: case[name] for name in ("id", "question", "passages", "response")}
        print(json.dumps(fields | {"verdict": "kept"}))


if __name__ == "__main__":
    main()
