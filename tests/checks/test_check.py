import pytest

from rcd_io.errors import InputError
from sqa_prompts.checks import Finding
from tests.checks.words_only import check

KILN = "The kiln shall be vented for ten minutes. Shelves should be coated."


def test_a_drift_gives_the_words_and_the_force_on_both_sides():
    result = check("How long should I vent the kiln?", [KILN], "You should vent it for 10 minutes.")
    assert (result.verdict, result.force) == ("weakened", "obligation")
    assert result.findings == (
        Finding(
            "weakened",
            'The response states a recommendation ("should"), '
            'but the passage states a requirement ("shall").',
            "You should vent it for 10 minutes.",
            "The kiln shall be vented for ten minutes",
            "recommendation",
            "obligation",
        ),
    )


def test_the_governing_provision_comes_first_wherever_the_response_puts_it():
    response = "The kiln must be vented for ten minutes, and the shelves should be coated."
    result = check("Must the shelves be coated?", [KILN], response)
    assert [each.force for each in result.provisions] == ["recommendation", "obligation"]
    assert (result.force, result.findings) == ("recommendation", ())


def test_the_verdict_is_the_first_that_applies_and_each_drift_is_a_finding():
    response = "The shelves must be coated. The kiln should be vented for ten minutes."
    result = check("What about the kiln and its shelves?", [KILN], response)
    assert result.verdict == "weakened"
    assert [finding.kind for finding in result.findings] == ["weakened", "strengthened"]


@pytest.mark.parametrize(
    ("passage", "response", "message"),
    [
        (
            "A punt shall carry a pole, a paddle and a bailer.",
            "It must carry a pole and a bailer.",
            'The response leaves "a paddle" out of the list.',
        ),
        (
            "A punt shall carry a lamp if dusk has fallen.",
            "It must carry a lamp.",
            'The response leaves out the condition "if dusk has fallen".',
        ),
        (
            "A punt shall carry a lamp unless it is moored.",
            "It must carry a lamp.",
            'The response leaves out the exception "unless it is moored".',
        ),
        (
            "A punt shall carry 2 litres of water.",
            "It must carry 500 ml of water.",
            'The response says "500 ml", but the passage says "2 litres".',
        ),
        (
            "A punt shall carry a lamp.",
            "It must carry a lamp. Hirers must also pay a deposit.",
            'No provision supports "Hirers must also pay a deposit".',
        ),
    ],
)
def test_a_finding_names_what_is_wrong_and_leaves_the_verdict_alone(passage, response, message):
    result = check("What must a punt carry?", [passage], response)
    assert (result.verdict, [finding.message for finding in result.findings]) == ("kept", [message])


def test_a_neighbour_restated_in_place_of_the_answer_leaves_the_force_unstated():
    result = check("Must the kiln be vented?", [KILN], "Shelves should be coated.")
    assert (result.verdict, result.force) == ("unstated", "obligation")


def test_one_passage_may_be_given_as_text():
    assert check("Vent the kiln?", KILN, "You may vent it.").verdict == "weakened"


@pytest.mark.parametrize(
    ("passage", "response", "cause"),
    [(KILN, "a" * 20_001, "response is longer than 20,000"), (KILN * 2000, "", "100,000")],
    ids=["response", "passages"],
)
def test_too_much_text_is_refused(passage, response, cause):
    with pytest.raises(InputError, match=cause):
        check("Why?", [passage], response)


def test_thinking_is_neither_checked_nor_counted():
    response = f"<think>{'It should be vented. ' * 2000}</think>It must be vented."
    assert check("Must the kiln be vented?", [KILN], response).findings == ()


@pytest.mark.parametrize(
    ("stated", "said"), [("10⁵", "105"), ("1.5", "15"), ("15", "1.5"), ("-5", "5"), ("1/2", "12")]
)
def test_a_copy_with_another_number_is_no_copy(stated, said):
    rule = "The count shall stay below {} units."
    asked = ("How high can the count be?", [rule.format(stated)])
    assert check(*asked, rule.format(stated)).findings == ()
    assert [each.kind for each in check(*asked, rule.format(said)).findings] == ["wrong_number"]
