import pytest

from rcd_io.errors import InputError
from rcd_io.records import Row


def test_names_match_whatever_their_spelling():
    row = Row("f", {" Best-Answer ": "a", "answer": " ", "answers": [], "count": 0})
    assert row.get("answer", "answers", "best_answer") == "a"
    assert row.get("COUNT") == 0
    assert row.get("absent") is None


def test_text_is_plain():
    row = Row("f", {"a": " shall\xa0not \n", "b": False, "c": 2.5, "d": None})
    assert [row.text(name) for name in "abcd"] == ["shall not", "false", "2.5", None]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"a": ["x"]}, "'a' must be text, not a list"),
        ({"a": {"x": 1}}, "'a' must be text, not an object"),
        ({"a": "x", "A": "y"}, "'a' and 'A' name the same column"),
    ],
)
def test_errors_name_the_row(fields, cause):
    with pytest.raises(InputError, match=f"f, line 7: {cause}"):
        Row("f, line 7", fields).text("a")
