"""Small files that other readers have misread, each with what must be read from it."""

import json
from pathlib import Path

import pytest

from sqa_prompts.documents import read_document
from sqa_prompts.documents.reading import Statement, document_statements
from sqa_prompts.forces import Lexicon


def plain(text):
    return " ".join(text.replace("μ", "µ").split())


def faults_in(path: Path, case) -> list[str]:
    document = read_document(path)
    read = document_statements(document, Lexicon.load())
    statements = [each for each in read if isinstance(each, Statement)]
    whole = plain(" ".join(passage.text for passage in document.passages))
    faults = [f"has {words!r}" for words in case["must_not_have"] if plain(words) in whole]
    for wanted in case["must_have"]:
        found = [each for each in statements if plain(wanted["text"]) in plain(each.text)]
        if not any(
            wanted["force"] in each.forces and wanted["section"] in (None, each.section)
            for each in found
        ):
            faults.append(f"{wanted} is read as {[(e.section, e.forces) for e in found]}")
    return faults


@pytest.mark.parametrize("scans", [False, pytest.param(True, marks=pytest.mark.model)])
def test_every_saved_file_is_read_right(shared, scans):
    folder = shared / "cases" / "saved"
    rows = map(json.loads, (folder / "expected.jsonl").read_text().splitlines())
    cases = {row["file"]: row for row in rows}
    chosen = [name for name in cases if name.startswith("scan") == scans]
    faults = {name: faults_in(folder / name, cases[name]) for name in chosen}
    assert chosen and faults == {name: [] for name in chosen}
