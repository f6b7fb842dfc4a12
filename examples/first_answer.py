"""Answer questions from a real document, the Apache License, with no GPU, server or key."""

from pathlib import Path

from sqa_prompts import ask_many, cached_index

LICENSE = Path(__file__).resolve().parent.parent / "LICENSE"
QUESTIONS = [
    "Should I mark the files that I changed before I pass them on?",
    "Can I charge my customers for support?",
    "What counts as a derivative work?",
    "Which country's courts settle a dispute?",
]

for answer in ask_many(QUESTIONS, index=cached_index(LICENSE)):
    print(f"\nQ: {answer.question}\nA: {answer.answer or answer.error}")
    for rule in answer.citations[:1]:
        print(f"   [{rule.document}, {rule.section}; force: {answer.force or 'none'}]", flush=True)
