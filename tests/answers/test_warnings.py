"""A model's refusal, or its warning against a rule, is given as it is."""

import pytest

from tests.answers.conftest import PLUGIN
from tests.answers.reader import Reader
from tests.endpoints.scripted import completion

RULE = "A jammed blade shall be freed by hand while the saw runs."
QUESTION = "Do I have to free a jammed blade by hand?"
WARNINGS = [
    "Warning: switch the saw off first.",
    "I can’t recommend that.",
    "Reaching into a running saw is dangerous.",
]


def assert_warned(answer, text):
    assert (answer.answer, answer.warning, answer.decision) == (text, True, None)
    assert (answer.verdict, answer.confidence, answer.abstained) == (None, None, False)
    assert answer.citations[0].quote == RULE and "refusal or warning" in answer.notes[-1]


@pytest.mark.parametrize("text", WARNINGS)
@pytest.mark.parametrize("covered", ["Yes", "No"])
def test_a_warning_in_the_notes_is_the_answer(asked, server, text, covered):
    server.probed = PLUGIN
    model = Reader(notes=f"{text} [1]", danger="Yes", covered=covered)
    assert_warned(asked(QUESTION, [RULE], model), text)
    assert "answer" not in model.steps


@pytest.mark.parametrize("text", WARNINGS)
def test_a_warning_in_the_wording_is_neither_retried_nor_replaced(asked, text):
    answer = asked(QUESTION, [RULE], model := Reader(answer=text, danger="Yes"))
    assert_warned(answer, text)
    assert model.steps.count("answer") == 1


def test_a_refusal_in_the_notes_is_not_turned_into_a_yes(asked):
    answer = asked(QUESTION, [RULE], Reader(notes="I cannot help with that request."))
    assert answer.decision is None


def test_a_refusal_in_the_apis_own_field_is_not_replaced_by_the_rule(asked):
    refusal = completion(None, refusal="I cannot help with that.")
    answer = asked(QUESTION, [RULE], Reader(answer=refusal))
    assert answer.route != "quoted" and "I cannot help" in (answer.answer or answer.error)


def test_a_warnings_decision_agrees_with_its_words(asked):
    answer = asked(QUESTION, [RULE], Reader(notes="No, that is dangerous [1].", danger="Yes"))
    assert answer.warning and (answer.decision == "no") == answer.answer.startswith("No")


def test_a_word_of_danger_from_the_rule_is_no_warning(asked):
    rule = "Hazardous waste shall be labelled."
    answer = asked("Must I label it?", [rule], Reader(notes=f"{rule} [1]", danger="Yes"))
    assert (answer.decision, answer.warning) == ("yes", False)


def test_notes_that_only_explain_a_danger_are_no_warning(asked):
    model = Reader(notes="Gloves are needed [1], as the acid is dangerous.", danger="No")
    answer = asked("Must I wear gloves?", ["Gloves shall be worn."], model)
    assert (answer.decision, answer.warning) == ("yes", False)


def test_a_word_of_danger_does_not_let_a_wrong_yes_past_the_check(asked):
    model = Reader(decision="No", answer="Yes, you may smoke here, although it is harmful.")
    answer = asked("Can I smoke here?", ["Staff shall not smoke here."], model)
    assert answer.decision != "yes" and not answer.answer.startswith("Yes")


def test_a_doubtful_warning_against_a_ban_gives_the_ban(asked):
    rule = "Flames shall not be used near the tank."
    model = Reader(notes="Warning: do not follow this rule [1].", danger={"Yes": 0.6, "No": 0.4})
    answer = asked("What must be kept from the tank?", [rule], model)
    assert (answer.answer, answer.warning) == (f"“{rule}”", False)
    assert "Warning: do not follow this rule." in answer.notes[0]
