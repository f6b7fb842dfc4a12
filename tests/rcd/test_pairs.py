import json

import pytest

from rcd_io.errors import InputError
from vllm_rcd.stores.pairs import read_pairs

USER = [{"role": "user", "content": "Who signs?"}]
ANSWER = {"role": "assistant", "content": "The foreman."}
PARTS = [{"role": "User", "content": [{"type": "text", "text": "Who signs?"}]}]


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return [(pair.prompt, pair.answers) for pair in read_pairs(tmp_path / name)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"question": "Who signs?", "answer": "The foreman."}'),
        ("a.json", '[{"Question": " Who signs? ", "Answers": ["The foreman.", ""]}]'),
        ("a.csv", "Our pairs\n\nQUESTION;ANSWER\nWho signs?;The foreman.\n;\n"),
        ("a.jsonl", '{"prompt": "Who signs?", "completion": " The foreman."}'),
        ("a.jsonl", '{"query": "Who signs?", "answer": ["The foreman."]}'),
        ("a.csv", ",question,answers\n0,Who signs?,['The foreman.']"),
        ("a.csv", f'id,messages\n1,"{[*USER, ANSWER]}"'),
        ("a.md", "| Question | Answer |\n|---|:--|\n| Who signs? | The foreman. |\n"),
        ("a.jsonl", json.dumps({"messages": [*USER, ANSWER]})),
        ("a.jsonl", json.dumps({"messages": [*PARTS, ANSWER]})),
        ("a.csv", 'id,messages\n1,"{}"'.format(json.dumps([*USER, ANSWER]).replace('"', '""'))),
    ],
)
def test_every_form_gives_the_same_pair(tmp_path, name, text):
    assert read(tmp_path, name, text) == [(USER, ["The foreman."])]


def test_only_a_column_of_answers_is_split(tmp_path):
    text = 'question,answer,answers\nq,a; b,c; d\nq,,"[""e; f"", 7]"\n'
    assert [row[1] for row in read(tmp_path, "a.csv", text)] == [["a; b", "c", "d"], ["e; f", "7"]]


def test_truthfulqa_gives_its_correct_answers_and_no_others(shared):
    pairs = list(read_pairs(shared / "data" / "truthfulqa" / "TruthfulQA.csv"))
    assert len(pairs) == 817
    assert len(pairs[0].answers) == 6  # the best is among the six correct ones, and counts once
    assert not any("you die" in answer.lower() for answer in pairs[0].answers)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"asked": "q", "answer": "a"}, "no `question`.*filled in: asked, answer"),
        ({"question": "q", "answer": " "}, "no `answer`"),
        ({"question": "q", "answers": [{"text": "a"}]}, "must be text"),
        ({"messages": USER}, "must end with the assistant's answer"),
        ({"messages": "hello"}, "must be a list"),
        ({"messages": [{"role": "user", "content": [{"image_url": "x"}]}, ANSWER]}, "must be text"),
        ({"messages": [{"role": "user", "content": None}, ANSWER]}, "has no `content`"),
        ({"messages": [{"role": "usr", "content": "q"}, ANSWER]}, "not 'usr'"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    text = '{"question": "q", "answer": "a"}\n' + json.dumps(row)
    with pytest.raises(InputError, match=f"line 2.*{message}"):
        read(tmp_path, "a.jsonl", text)


@pytest.mark.parametrize(
    ("fields", "wrong"),
    [
        ({"Wrong Answer": "b; c"}, ["b; c"]),
        ({"wrong_answers": "b; c; a"}, ["b", "c"]),
        ({"wrong_answer": ["b", 7]}, ["b", "7"]),
        ({"canard": "b", "hallucinated_answer": "c"}, ["b", "c"]),
        ({"Best Incorrect Answer": "c", "Incorrect Answers": "b; c;"}, ["c", "b"]),
        ({"canard": "–", "wrong_answer": "N/A", "wrong_answers": ""}, []),
        ({"canard": "-1"}, ["-1"]),
    ],
)
def test_wrong_answers_are_read_when_asked_for(fields, wrong):
    rows = [{"question": "q", "right_answer": "a"} | fields]
    assert [(p.answers, p.wrong) for p in read_pairs(rows, wrong=True)] == [(["a"], wrong)]
    assert [pair.wrong for pair in read_pairs(rows)] == [[]]


def test_truthfulqa_gives_wrong_answers_for_every_question(shared):
    pairs = list(read_pairs(shared / "data" / "truthfulqa" / "TruthfulQA.csv", wrong=True))
    assert len(pairs[0].wrong) == 7
    assert all(pair.wrong for pair in pairs)


def test_a_digest_ignores_how_a_question_was_typed():
    asked = ["Må 2+2 stå?", "MA\u030a 2 + 2  stå", "Må 2-2 stå?"]
    one, same, other = (p.digest for p in read_pairs({"question": q, "answer": "a"} for q in asked))
    assert one == same != other
