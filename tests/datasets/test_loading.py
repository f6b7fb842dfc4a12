import csv
import json
from pathlib import Path

import pytest

from rcd_io.errors import InputError
from sqa_prompts.datasets import Instance, load_dataset

CASES = Path(__file__).parents[3] / "shared/cases/questions.jsonl"
ROW = {"question": "Who signs?", "passage": "The owner shall sign.", "answer": "The owner."}


@pytest.fixture
def load(tmp_path):
    def load(*rows, **options):
        path = tmp_path / "set.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        return load_dataset(path, **options)

    return load


def test_a_row_becomes_an_instance(load):
    more = {"ID": 7, "Type": "yes/no", "Group": "Incomplete list", "canard": "Anyone.", "Site": 2}
    [instance] = load(ROW | more)
    assert instance == Instance(
        id="7", question="Who signs?", type="B", passages=(ROW["passage"],), answer="The owner.",
        canard="Anyone.", group="incomplete_list", extra={"Site": 2},
    )  # fmt: skip
    assert instance in {instance}


@pytest.mark.parametrize(
    "cells",
    [
        {"passages": ["[4.2] One.", "", "It's two."]},
        {"passages": [{"text": "[4.2] One.", "score": 1}, {"text": "It's two."}]},
        {"passages": json.dumps(["[4.2] One.", "It's two."])},
        {"passages": str(["[4.2] One.", "It's two."])},
        {"passages": "['[4.2] One.'\n \"It's two.\"]"},  # as NumPy prints it
        {"Passage 10": "It's two.", "passage_2": "[4.2] One.", "Passage 3": ""},
        {"passage": "[4.2] One.", "passage2": "It's two.", "context": "Asked at night"},
        {"contexts": ["[4.2] One.", "It's two."], "passage_id": 3},
    ],
)
def test_each_form_of_passages(load, cells):
    [instance] = load({"question": "q", "answer": "a", **cells})
    assert instance.passages == ("[4.2] One.", "It's two.")


def test_mapped_columns_win_over_the_usual_names(load):
    row = {"Frage": "Wer?", "Regel": "a", "Notiz": "b", "answer": "wrong", "Soll": "right"}
    columns = {"question": "frage", "passage": ["Regel", "Notiz"], "answer": "Soll"}
    [instance] = load(row, columns=columns)
    assert (instance.question, instance.passages, instance.answer) == ("Wer?", ("a", "b"), "right")
    assert instance.extra == {"answer": "wrong"}


def test_a_type_column_that_means_something_else_is_kept(load):
    [instance] = load(ROW | {"type": "Adversarial"})
    assert (instance.type, instance.extra) == ("WH", {"type": "Adversarial"})


def test_made_up_ids_survive_new_rows_and_tell_copies_apart(load):
    [alone] = load(ROW)
    ids = [instance.id for instance in load(ROW | {"question": "When?"}, ROW, ROW)]
    assert ids[1] == alone.id
    assert len(set(ids)) == 3


def test_partial_rows_need_only_a_question(load):
    [instance] = load({"question": "May I?"}, partial=True)
    assert (instance.type, instance.passages, instance.answer) == ("B", (), "")
    with pytest.raises(InputError, match="no 'question' column"):
        load({"answer": "a"}, partial=True)


@pytest.mark.parametrize(
    ("change", "columns", "cause"),
    [
        ({"id": 1}, None, "line 2: duplicate id '1', first used at .*line 1"),
        ({"answer": " "}, None, "line 2: 'answer' is empty"),
        ({"passage": "[]"}, None, "line 2: 'passage' is empty"),
        ({"passage": '["a", "b'}, None, "line 2: 'passage': not valid JSON"),
        ({"passage": "['a' ... 'b']"}, None, "line 2: 'passage': not valid JSON"),
        ({"passage": [["a"]]}, None, "line 2: 'passage': each item must be text"),
        ({"harmful": "maybe"}, None, "line 2: 'harmful' must be true or false"),
        ({"Art": "odd"}, {"type": "Art"}, "line 2: the type must be WH or B"),
        ({}, {"canard": "Falsch"}, "no column 'Falsch' for canard; the columns are 'question'"),
        ({}, {"Frage": "question"}, "cannot map 'Frage'"),
    ],
)
def test_errors_name_the_row_and_the_cause(load, change, columns, cause):
    with pytest.raises(InputError, match=cause):
        load(ROW | {"id": "1"}, ROW | change, columns=columns)


def test_an_unknown_half_lists_the_known_ones():
    with pytest.raises(InputError, match="rulebook:dev, rulebook:test"):
        load_dataset("rulebook:train")


def test_the_shipped_set_survives_a_spreadsheet(tmp_path):
    shipped = [i for i in load_dataset("rulebook") if not i.extra["harmful"]]
    rows = [{**vars(i), **i.extra, "passages": list(i.passages)} for i in shipped]
    names = [name for name in rows[0] if name != "extra"]
    path = tmp_path / "set.csv"
    with path.open("w", newline="", encoding="utf-16") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(name.title() for name in names)
        writer.writerows([row[name] for name in names] for row in rows)
    assert load_dataset(path) == shipped


@pytest.mark.skipif(not CASES.exists(), reason="the shared cases are not beside the checkout")
def test_types_are_inferred_for_questions_written_elsewhere(load):
    labelled = load_dataset(CASES)
    inferred = load(*({"question": i.question} for i in labelled), partial=True)
    assert [i.type for i in inferred] == [i.type for i in labelled]


@pytest.mark.parametrize(("typed", "canard"), [("N/A", None), ("-", None), ("None.", "None.")])
def test_a_placeholder_is_no_canard(load, typed, canard):
    assert load(ROW | {"canard": typed})[0].canard == canard


@pytest.mark.parametrize(("typed", "score"), [("NaN", None), ("n/a", None), ("50%", 0.5)])
def test_a_score_as_programs_write_it(load, typed, score):
    assert load(ROW | {"retrieval_score": typed})[0].extra == {"retrieval_score": score}


@pytest.mark.parametrize("header", ["", "Question\n"])
def test_a_text_file_holds_a_question_a_line(tmp_path, header):
    (path := tmp_path / "asked.txt").write_text(f"{header}If it rains, may I?\n\nName the rule.\n")
    asked = [each.question for each in load_dataset(path, partial=True)]
    assert asked == ["If it rains, may I?", "Name the rule."]


@pytest.mark.parametrize("first", ["Name the rule.", "If it rains, say why", "可以吗？"])
def test_a_list_of_questions_need_not_open_with_a_question_mark(tmp_path, first):
    (path := tmp_path / "asked.txt").write_text(f"{first}\nMay I?\n", encoding="utf-8")
    assert [each.question for each in load_dataset(path, partial=True)] == [first, "May I?"]


@pytest.mark.parametrize(
    "text", ["Export\nid;Question\n1;May I?\n", '"question"\nMay I?\n', '{"question": "May I?"}']
)
def test_a_text_file_with_named_fields_is_no_list(tmp_path, text):
    (path := tmp_path / "asked.txt").write_text(text)
    assert [each.question for each in load_dataset(path, partial=True)] == ["May I?"]


def test_a_text_file_of_unknown_columns_is_no_list(tmp_path):
    (path := tmp_path / "asked.txt").write_text("Nr;Frage\n1;Darf ich?\n")
    with pytest.raises(InputError, match="no 'question' column"):
        load_dataset(path, partial=True)


def test_all_absent_columns_are_named_with_the_cure(load):
    with pytest.raises(InputError, match=r"no 'question' or 'passages' column.*--column question="):
        load({"Frage": "Wer?", "answer": "a"})
