import json

import pytest

from tests.answers.reader import calls_of
from tests.experiments.stage import sqa

METHOD = ("--method", "M((Pssg,Vocab),(R_Ans,R_Conf,R_Expl))")
ROW = {"id": "a", "question": "Gloves?", "passages": ["Gloves shall be worn."], "answer": "Yes."}


def dataset(folder, *rows):
    path = folder / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_pairs_hold_the_very_prompts_that_ask_sends(server, tmp_path):
    path, out = dataset(tmp_path, ROW), tmp_path / "pairs.jsonl"
    assert sqa("pairs", path, "--out", out, *METHOD).status == 0
    sqa("ask", "--questions", path, "--base-url", server.url, "--no-meaning", *METHOD)
    *prompt, response = json.loads(out.read_text())["messages"]
    assert prompt == calls_of(server, "answer")[0]["messages"]
    assert response == {"role": "assistant", "content": "1. Answer: Yes."}


def test_further_fields_come_from_the_row(tmp_path):
    path = dataset(tmp_path, ROW | {"Confidence": 0, "explanation": "Rule\n4."})
    sqa("pairs", path, "--out", tmp_path / "pairs.jsonl", *METHOD)
    response = json.loads((tmp_path / "pairs.jsonl").read_text())["messages"][-1]["content"]
    assert response == "1. Answer: Yes.\n2. Confidence: 0\n3. Explanation: Rule 4."


@pytest.mark.parametrize(
    ("out", "message"), [("old.jsonl", "has no answer"), ("rows.jsonl", "itself"), ("", "folder")]
)
def test_a_refusal_leaves_every_file_as_it_was(tmp_path, out, message):
    path = dataset(tmp_path, ROW, ROW | {"id": "b", "answer": ""})
    (tmp_path / "old.jsonl").write_text("old")
    before = {file: file.read_text() for file in tmp_path.iterdir()}
    status, _, err = sqa("pairs", path, "--out", tmp_path / out)
    assert status == 2 and message in err
    assert {file: file.read_text() for file in tmp_path.iterdir()} == before


def test_a_canard_is_written_as_a_response_too(tmp_path):
    row, out = ROW | {"canard": "No."}, tmp_path / "pairs.jsonl"
    sqa("pairs", dataset(tmp_path, row, row | {"id": "b", "confidence": 90}), "--out", out, *METHOD)
    alone, with_confidence = map(json.loads, out.read_text().splitlines())
    assert alone["canard"] == "1. Answer: No." and "canard" not in with_confidence


def test_questions_on_one_passage_are_one_cluster(tmp_path):
    rows = ROW, ROW | {"id": "b", "question": "Mitts?"}, ROW | {"id": "c", "passages": ["Go."]}
    sqa("pairs", dataset(tmp_path, *rows), "--out", out := tmp_path / "pairs.jsonl")
    first, second, third = (json.loads(line)["cluster"] for line in out.read_text().splitlines())
    assert first == second != third
