import json

import pytest

from rcd_io.errors import InputError

ROWS = [{"question": "Is NaN hot?", "answer": "No"}, {"question": "Who?", "answer": "Me"}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
YAML = "- question: Is NaN hot?\n  answer: No\n- question: Who?\n  answer: Me\n"
FORMS = {
    "lines.jsonl": LINES,
    "loose.jsonl": "# pairs\n\n" + LINES.replace("\n", ",\r\n\n{}\n"),
    "list.jsonl": json.dumps(ROWS, indent=1),
    "indented.jsonl": "\n".join(json.dumps(row, indent=1) for row in ROWS),
    "lines.json": LINES,
    "lines.txt": LINES,
    "list.JSON": json.dumps(ROWS),
    "commented.json": "// pairs\n" + json.dumps(ROWS),
    "nan.json": json.dumps([row | {"n": float("nan")} for row in ROWS], indent=1),
    "wrapped.json": json.dumps({"tags": ["a"], "data": ROWS, "meta": {"by": [{"a": 1}]}}),
    "list.yaml": YAML,
    "wrapped.yml": "tags: [a]\ndata:\n" + YAML,
    "documents.yaml": "---\n" + LINES.replace("\n", "\n---\n"),
}
DAMAGE = {
    "cut.jsonl": (LINES + '{"question": "Wh', "line 3: not valid JSON"),
    "cut.json": (json.dumps(ROWS, indent=1)[:-9], "line 8: not valid JSON"),
    "comma.json": ('[{"question": "a"},\n]', "line 2: .*remove the comma"),
    "twice.jsonl": ('{"a": 1, "a": 2}', "line 1: duplicate key 'a'"),
    "twice.json": ('[{"a": 1,\n"a": 2}]', "line 2: duplicate key 'a'"),
    "twice.yaml": ("- a: 1\n  a: 2", "line 2: duplicate key 'a'"),
    "scalar.jsonl": (LINES + "7", "line 3: a row must be an object"),
    "scalar.json": ('[{"a": 1}, "x"]', "item 2: a row must be an object"),
    "scalar.yaml": (YAML + "- x", "line 5: a row must be an object"),
    "two.json": (json.dumps({"dev": ROWS, "test": ROWS}), "both 'dev' and 'test'"),
    "two.yaml": (f"dev:\n{YAML}test:\n{YAML}", "both 'dev' and 'test'"),
    "half.jsonl": ('{"a": "\\ud83d"}', "line 1: .*half of a character"),
    "deep.jsonl": ('{"a":' * 65 + "1" + "}" * 65, "line 1: nested"),
    "deeper.jsonl": ('{"a":' * 100_000, "line 1: nested"),
    "deep.json": ("[" * 100_000, "line 1: nested"),
    "huge.json": ('[{"a": ' + "9" * 9_000 + "}]", "line 1: a number too large"),
    "fenced.json": ("```json\n[]\n```", "Markdown fence"),
    "empty.json": ("\n", "holds no rows"),
    "none.json": ('{"data": []}', "holds no rows"),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_rows(pairs, name):
    assert pairs(name, FORMS[name]) == [("Is NaN hot?", "No"), ("Who?", "Me")]


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_refused_with_its_place(rows, name):
    content, cause = DAMAGE[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        rows(name, content)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.yaml"])
def test_a_lone_row_is_not_taken_for_the_holder_of_its_list(rows, name):
    chat = {"messages": [{"role": "user"}, {"role": "assistant"}]}
    assert [row.fields for row in rows(name, json.dumps(chat), ["messages"])] == [chat]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.yaml"])
def test_numbers_keep_their_type_unless_that_loses_their_spelling(rows, name):
    [row] = rows(name, '{"question": 1.10, "a": 14, "b": 0.5, "c": true, "d": null}')
    assert row.fields == {"question": "1.10", "a": 14, "b": 0.5, "c": True, "d": None}


@pytest.mark.parametrize("typed", ["No", "off", "007", "0x1F", "12:30", "1_000", "2024-13-45", "="])
def test_yaml_scalars_stay_as_typed(rows, typed):
    [row] = rows("a.yaml", f"- answer: {typed}\n  answers:\n  - {typed}\n")
    assert (row.text("answer"), row.get("answers")) == (typed, [typed])


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("open valve #3?", 3),
        ("open valve  #3?", 3),
        ("open valve # 3?", 3),
        ("#3 valve open?", 3),
        ("Is tag #A7 valid?", 3),
        ("What is the # of bolts?", 3),
        ("open valve\n    #3?", 4),
        ("\n    - open valve #3?", 4),
    ],
)
def test_yaml_text_that_a_comment_would_cut_is_refused(rows, question, line):
    with pytest.raises(InputError, match=f"a.yaml, line {line}: the # is ambiguous"):
        rows("a.yaml", f"- id: blåbær 😀\n  answer: No\n  question: {question}\n")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("'open valve #3?'", "open valve #3?"),
        (">-\n    open valve #3?", "open valve #3?"),
        ("Is C# allowed?", "Is C# allowed?"),
        ("Is it open? # asked twice", "Is it open?"),
        ("is it open  # asked twice", "is it open"),
        ("is it open\n  #2 is the answer", "is it open"),
    ],
)
def test_yaml_quotes_and_clear_comments_are_read(pairs, written, read):
    assert pairs("a.yaml", f"- question: {written}\n  answer: No\n") == [(read, "No")]
