import csv

import openpyxl
import pytest

from rcd_io.errors import InputError
from rcd_io.rows import read_rows
from sqa_prompts.calibration import calibrate
from sqa_prompts.calibration.labels import prefill
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.overlap import english
from sqa_prompts.experiments.results import Result
from tests.calibration.conftest import edit, replying, rows

pytestmark = pytest.mark.usefixtures("no_plot")


@pytest.fixture
def sheet(run, out):
    run(rows(10))
    assert (
        "10 of the 10 labels that count are still uncorrected"
        in calibrate(out, risk=0.6).caveats[0]
    )
    return out / "labels.xlsx"


def test_an_experts_labels_count_and_their_sheet_is_left_alone(sheet, run, out):
    edit(sheet, lambda row: {"correct": "No"} if row["id"] == "q3" else {"reviewed": "KH 3 May"})
    saved, made = sheet.read_bytes(), calibrate(out, risk=0.6)
    assert (made.accepted, made.wrong, made.reviewed, made.caveats) == (10, 1, 10, ())
    run(rows(12))
    made = calibrate(out, risk=0.6)
    assert (made.accepted, made.wrong, made.reviewed, sheet.read_bytes()) == (12, 1, 10, saved)
    assert [row.text("id") for row in read_rows(out / "labels-2.xlsx")] == ["q10", "q11"]


def test_a_label_does_not_pass_to_another_answer_to_the_same_question(sheet, run, stage, out):
    edit(sheet, lambda row: {"reviewed": "yes"})
    stage.weights, stage.script = "second", replying(lambda at: "must" if at < 4 else "shall")
    run(rows(10))
    assert calibrate(out, risk=0.6).reviewed == 6


def test_a_sheet_saved_as_csv_beside_the_workbook_counts(sheet, out):
    listed = [row.fields for row in read_rows(sheet)][::-1]
    listed[0]["correct"] = "nei"
    with (out / "labels.csv").open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, listed[0], delimiter=";")
        writer.writeheader()
        writer.writerows(listed)
    assert calibrate(out, risk=0.6).wrong == 1
    edit(sheet, lambda row: {"reviewed": "yes"})
    with pytest.raises(InputError, match=r"row 11 and .*labels.csv, line 2 disagree"):
        calibrate(out, risk=0.6)


def test_a_renamed_sheet_is_read_and_an_unreadable_one_is_named(sheet, out, caplog):
    edit(sheet, lambda row: {"reviewed": "yes"})
    sheet.rename(out / "labels (1).xlsx")
    (out / "labels.ods").touch()
    assert calibrate(out, risk=0.6).reviewed == 10 and "labels.ods is not read" in caplog.text


def test_an_untouched_guess_follows_a_corrected_dataset(sheet, run, out):
    edit(sheet, lambda row: {"reviewed": "yes"} if row["id"] != "q3" else {})
    run([row | {"keywords": ["owner"]} for row in rows(10)])
    assert calibrate(out, risk=0.6).wrong == 1


def test_an_emptied_label_is_left_out_and_named(sheet, out):
    edit(sheet, lambda row: {"correct": None} if row["id"] == "q3" else {"reviewed": "yes"})
    made = calibrate(out, risk=0.6)
    assert (made.questions, made.accepted) == (9, 9) and "empty label: 1" in made.caveats[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": "Valve 0 shall be shut by the owner."}, "row 2: the answer is not the one"),
        ({"answer": "Valve -0 shall be shut by the fitter."}, "row 2: the answer is not the one"),
        ({"correct": "maybe"}, "row 2: 'correct' must be true or false"),
        ({"key": None}, "row 2: no key"),
        ({"correct": None}, "no answer has a yes or a no"),
    ],
)
def test_a_spoilt_sheet_is_refused_with_the_place(sheet, out, change, cause):
    edit(sheet, lambda row: change)
    with pytest.raises(InputError, match=cause):
        calibrate(out, risk=0.6)


def test_text_stays_text_and_no_signal_is_shown(run, stage, out):
    stage.script = replying(answer='=HYPERLINK("x")\x07 ø')
    run(
        [row | {"id": "@id", "answer": "#N/A"} for row in rows(1)],
        decodings={"a": {"guard": False}},
    )
    calibrate(out)
    cells = [*openpyxl.load_workbook(out / "labels.xlsx").active[2]]
    assert {cell.data_type for cell in cells if cell.value} == {"s"}
    assert cells[4].value.startswith("=HYPERLINK")
    assert not {"90", "unstated"} & {cell.value for cell in cells}


@pytest.mark.parametrize(
    ("answer", "extra", "scores", "guess"),
    [
        ("Yes, 2 permits must be signed.", {"keywords": ["2", "permit"]}, {"check": 0}, True),
        ("Yes, 24 permits must be signed.", {"keywords": ["2", "permit"]}, {"check": 1}, False),
        ("Yes, 2 permits should be signed.", {"keywords": ["2"]}, {"check": 1}, False),
        ("Nobody must sign them.", {"opening": "no"}, {}, False),
        ("Yes, the 2 permits must be signed.", {}, {}, True),
        ("No, 2 permits shall be signed.", {}, {}, False),
        ("Yes, 3 permits shall be signed.", {}, {}, False),
        ("Yes, 2 permits shall be signed.", {}, {"judge": 0.25}, False),
    ],
)
def test_the_first_guess_does_not_follow_the_check(answer, extra, scores, guess):
    gold = "Yes, 2 permits shall be signed."
    row = Instance(id="q", question="?", type="B", passages=(), answer=gold, extra=extra)
    result = Result("q", "arm", answer=answer, scores=scores, verdict="kept")
    assert prefill(row, result, english()).right is guess
