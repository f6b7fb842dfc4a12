import pytest

from tests.checks.words_only import check


@pytest.mark.parametrize(
    ("stated", "said"), [("10⁵", "105"), ("1.5", "15"), ("15", "1.5"), ("-5", "5"), ("1/2", "12")]
)
def test_a_copy_with_another_number_is_no_copy(stated, said):
    rule = "The count shall stay below {} units."
    asked = ("How high can the count be?", [rule.format(stated)])
    assert check(*asked, rule.format(stated)).findings == ()
    assert [each.kind for each in check(*asked, rule.format(said)).findings] == ["wrong_number"]
