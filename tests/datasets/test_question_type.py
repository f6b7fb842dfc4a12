import pytest

from sqa_prompts.datasets.instance import question_type


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("When it rains, may we paint?", "B"),
        ("When do we paint, may I ask?", "WH"),
        ("If it is wet, what should we do?", "WH"),
        ("What a mess. Shouldn’t we sweep?", "B"),
        ("so can i go", "B"),
        ("To what depth do we dig?", "WH"),
        ("Do I know who signs?", "B"),
        ("Can you tell me who signs?", "WH"),
        ("Can you tell me whether I must sign?", "B"),
        ("ok can we paint", "B"),
        ("Darf ich hier parken?", "B"),
        ("Hvor kan jeg parkere?", "WH"),
        ("List the checks.", "WH"),
        ("", "WH"),
    ],
)
def test_the_clause_that_asks_decides(question, expected):
    assert question_type(question) == expected
