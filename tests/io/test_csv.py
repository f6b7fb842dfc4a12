import gzip
from pathlib import Path

import pytest

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.rows import read_rows

TRUTHFULQA = Path(__file__).parents[3] / "shared/data/truthfulqa/TruthfulQA.csv"
CLEAN = 'question,answer\n"Hot, or cold?",Hot; very\nWho?,007\n'
FORMS = {
    "clean": CLEAN,
    "semicolons": 'question;answer\nHot, or cold?;"Hot; very"\nWho?;007\n',
    "tabs": "question\tanswer\r\nHot, or cold?\tHot; very\r\nWho?\t007",
    "declared separator": "sep=^\nquestion^answer\nHot, or cold?^Hot; very\nWho?^007\n",
    "title": "Rules, second draft\nQuestion\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,\n\n"),
    "spaces and case": 'QUESTION , Answer\n "Hot, or cold?", Hot; very \nWho? , 007\n',
    "index column": ',question,answer\n0,"Hot, or cold?",Hot; very\n1,Who?,007\n',
    "rows end with a comma": CLEAN.replace("very", "very,").replace("007", "007,"),
    "header ends with a comma": CLEAN.replace("answer", "answer,"),
    "two files joined": CLEAN.replace("Who", "\ufeffquestion,answer\nWho"),
}
DAMAGE = {
    r"line 4: 3 cell\(s\) where line 2 has 2": CLEAN + "Hot, or cold?,Hot\n",
    r"line 2: 1 cell\(s\) where the header has 2": "question,answer\nCut off\n",
    "line 3: 3 cell": "question,answer\nWho?,Me\nHot, or cold?,\n",
    "line 4: a double quote": CLEAN + '"Open,a\nNext,b\n',
    "line 2: a double quote": 'question,answer\n"Open,a\n"Next",b\n',
    "line 1: duplicate column 'Answer'": "question,answer,Answer\na,b,c\n",
    "line 2: 'c' stands in column 3": "question,answer,\na,b,c\n",
    "line 1: more than the limit of 16,384 columns": "a," * (limits.COLUMNS + 1),
    "line 4: .*within 100,000 lines": CLEAN + '"' + "a\n" * 100_001,
    "line 3: a NUL": CLEAN.replace("007", "007\0"),
    r"this kind of file \(application/gzip\)": gzip.compress(str([*range(999)]).encode(), mtime=0),
    "holds no rows": "question,answer\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_file(pairs, form):
    assert pairs("a.csv", FORMS[form]) == [("Hot, or cold?", "Hot; very"), ("Who?", "007")]


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_refused_by_line(rows, cause):
    with pytest.raises(InputError, match=rf"a\.csv.*{cause}"):
        rows("a.csv", DAMAGE[cause])


def test_a_row_is_named_by_its_first_line(rows):
    found = rows("a.csv", 'Title\nquestion,answer\n"a\nb",c\n\nd,e\n')
    assert [row.where.rpartition(", ")[2] for row in found] == ["line 3", "line 6"]


def test_one_column_is_never_split(pairs):
    assert pairs("a.csv", "question\nIf wet, what; and why?\n") == [
        ("If wet, what; and why?", None)
    ]


def test_the_header_is_found_with_no_names_expected(rows):
    assert [row.fields for row in rows("a.csv", "Title\nx;y\n1,5;2\n", ())] == [
        {"x": "1,5", "y": "2"}
    ]


def test_a_long_passage_is_read(pairs):
    assert pairs("a.csv", "question,answer\nq," + "A b. c" * 90_000) == [("q", "A b. c" * 90_000)]


@pytest.mark.skipif(not TRUTHFULQA.exists(), reason="TruthfulQA is not beside the checkout")
def test_truthfulqa_reads_as_it_is():
    found = list(read_rows(TRUTHFULQA, expect=["question"]))
    assert len(found) == 817
    assert all(row.text("type") and row.text("best_answer") for row in found)


def test_tsv_with_no_quoting_keeps_its_quotations(pairs):
    text = 'question\tanswer\n"Hot work" is what?\tA 5" pipe\n"a\tb"\t"say ""c"" now"\n'
    assert pairs("a.tsv", text) == [('"Hot work" is what?', 'A 5" pipe'), ("a\tb", 'say "c" now')]


def test_a_failed_formula_is_refused_only_where_it_is_used(pairs):
    assert pairs("a.csv", "question,answer,note\nq,#1,#REF!") == [("q", "#1")]
    with pytest.raises(InputError, match=r"line 2: 'answer' holds the error #NAME\?"):
        pairs("a.csv", "question,answer\nq,#NAME?")


def test_accents_as_a_mac_saves_them_are_joined(pairs):
    assert pairs("a.csv", "question,answer\nMa\u030a vi?,ja") == [("Må vi?", "ja")]
