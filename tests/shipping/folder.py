"""Small real files, under the names that the docs use."""

import csv
import json
import shutil

import docx
import openpyxl

from tests.conftest import ROOT

RULES = [
    ("When should slings be inspected?", "Slings shall be inspected before each use."),
    ("Should visitors sign in?", "Visitors shall sign in at the gate."),
    ("Must slings be stored on a rack?", "Slings should be stored on a rack."),
    ("Who should remove a lock?", "A lock shall be removed by the person who fitted it."),
]
QUESTIONS = [
    {
        "question": question,
        "passage": rule,
        "answer": rule,
        "canard": rule.replace("shall", "may").replace("should", "shall"),
    }
    for question, rule in RULES
]
WORDS = "version: 1\nen:\n  meanings: {will: obligation}\n"


def lay_out(folder):
    examples = shutil.copytree(ROOT / "examples", folder / "examples")
    for name in ("rules", "standards"):
        shutil.copytree(examples / "rules", folder / name)
    document = docx.Document()
    for line in (examples / "rules" / "site-rules.md").read_text().split("\n\n"):
        level = len(line) - len(text := line.lstrip("#"))
        document.add_paragraph(text.strip(), f"Heading {level}" if level else None)
    document.save(folder / "site-rules.docx")
    (folder / "company.yaml").write_text(WORDS)

    pairs = [json.loads(line) for line in (examples / "pairs.jsonl").read_text().splitlines()]
    tables = {
        "questions.xlsx questions.csv questions.jsonl held-out.csv": QUESTIONS,
        "pairs.csv pairs.jsonl": pairs,
        "sentences.jsonl": [{"id": n, "text": rule} for n, (_, rule) in enumerate(RULES)],
        "responses.jsonl": [row | {"response": row["answer"]} for row in QUESTIONS],
        "fragen.xlsx": [
            {"Frage": question, "Regel": rule, "Anhang": rule, "Ausnahme": rule, "answer": rule}
            for question, rule in RULES
        ],
    }
    for names, rows in tables.items():
        for name in names.split():
            _write_rows(folder / name, rows)


def _write_rows(path, rows):
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(table)
    else:
        book = openpyxl.Workbook()
        for line in table:
            book.active.append(line)
        book.save(path)
