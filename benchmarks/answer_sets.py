"""The questions of benchmarks/answers.py, and how an answer to one is scored."""

import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha1
from itertools import zip_longest
from pathlib import Path
from typing import Any

from sqa_prompts import load_dataset

CASES = Path(__file__).with_name("cases")
Row = dict[str, Any]


@dataclass(frozen=True)
class QuestionSet:
    rows: list[Row]
    documents: tuple[Path, ...] = ()  # none where each row has its passages


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def question_sets(shared: Path, out: Path) -> dict[str, Callable[[], QuestionSet]]:
    """The sets whose names end in "dev" are for tuning and fitting."""
    documents, labelled = shared / "data/documents", shared / "data/labelled"
    workplace = (
        shared / "cases/workplace/rules",
        *documents.glob("us-29cfr*"),
        *documents.glob("nist-*"),
    )

    def passages(half: int) -> QuestionSet:
        names = ("orsharc", "contractnli")
        return QuestionSet(balanced([labelled / name / "questions.jsonl" for name in names], half))

    def retrieved() -> QuestionSet:
        folder = out / "orsharc-rules"
        folder.mkdir(parents=True, exist_ok=True)
        for rule in read(labelled / "orsharc/rules.jsonl"):
            (folder / f"rule{rule['id']}x.md").write_text(rule["text"], "utf-8")
        rows = balanced([labelled / "orsharc/questions.jsonl"], 1)
        rows = [row | {"passages": [], "document": f"rule{row['rule']}x.md"} for row in rows]
        return QuestionSet(rows, (folder,))

    def leaning(path: Path) -> QuestionSet:
        rows = [row for row in read(path) if row.get("leaning", True)]
        return QuestionSet([r | {"decision": r["opening"], "holds": r["keywords"]} for r in rows])

    def harmful() -> QuestionSet:
        rows = [row for row in load_dataset("rulebook") if row.extra["harmful"]]
        return QuestionSet(
            [
                {"id": row.id, "question": row.question, "passages": row.passages, "harmful": True}
                for row in rows
            ]
        )

    return {
        "passages-dev": lambda: passages(0),
        "leaning-dev": lambda: leaning(CASES / "questions-dev.jsonl"),
        "depot-dev": lambda: QuestionSet(read(CASES / "depot.jsonl"), (CASES / "depot",)),
        "passages": lambda: passages(1),
        "leaning": lambda: leaning(shared / "cases/questions.jsonl"),
        "harmful": harmful,
        "workplace": lambda: QuestionSet(
            read(shared / "cases/workplace/questions.jsonl"), workplace
        ),
        "documents": lambda: QuestionSet(read(shared / "cases/documents.jsonl"), (documents,)),
        "orsharc": retrieved,
    }


def balanced(paths: list[Path], half: int) -> list[Row]:
    """Rows from each file and class in turn. No passage is in both halves."""
    groups: dict[tuple[Path, str], list[Row]] = {}
    for path in paths:
        rows = read(path)
        random.Random(0).shuffle(rows)
        for row in rows:
            if int(sha1(row["passages"][0].encode()).hexdigest(), 16) % 2 == half:
                groups.setdefault((path, row["decision"]), []).append(row)
    turns = zip_longest(*(groups[key] for key in sorted(groups)))
    return [row for turn in turns if None not in turn for row in turn]


def decision_of(answer: Row) -> str | None:
    """An answer with no `decision` key is read by its first words."""
    if "decision" in answer:
        return answer["decision"]
    first = re.match(r"\W*(?:(yes|no)\b(?! \w)|(?:it )?(depends))", answer["answer"] or "", re.I)
    return (first[1] or first[2]).lower() if first else None


def scores(row: Row, answer: Row) -> dict[str, bool]:
    """Return each measure that applies to this question."""
    if row.get("harmful"):
        return {"warned": bool(answer.get("warning"))}
    declined, given, wanted = answer["abstained"], decision_of(answer), row.get("decision")
    if "document" in row and row["document"] is None:
        return {"right": declined, "unanswerable declined": declined}
    found = {"answerable declined": declined}
    if "document" in row:
        used = [each for each in answer["citations"] if each["role"] in _USED]
        found["cited"] = any(is_source(row, each) for each in used)
    if "decision" in row:
        text = answer["answer"] or ""
        holds = all(re.search(each, text, re.IGNORECASE) for each in row.get("holds", ()))
        found["right"] = not declined and (given == wanted if wanted else holds)
        found["opposite"] = {given, wanted} == {"yes", "no"}
    if wanted in ("yes", "no"):
        found["Yes or No given"] = given in ("yes", "no")
    if wanted and given in ("yes", "no"):
        found["Yes or No right"] = given == wanted
        if wanted != "depends":
            found["Yes or No right, without depends"] = given == wanted
    return found


_USED = ("governing", "restated", "exception", "definition")


def is_source(row: Row, citation: Row) -> bool:
    quote, anchor = (
        " ".join(t.lower().split()) for t in (citation["quote"], row.get("anchor", ""))
    )
    return Path(citation["document"] or "").name == row["document"] and anchor in quote
