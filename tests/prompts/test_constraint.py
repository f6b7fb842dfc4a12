import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqa_prompts import InputError, Method, constraint_for, parse_response

FULL = Method.parse("M((Pssg),(R_Ans,R_Conf,R_Expl))")
LETTERS = st.sampled_from("abcXYZ0123456789 .,:%\n" + "AnswerConfidenceExplanationJudgmentGradeyN")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.from_regex(constraint_for(FULL, max_chars=12).regex, fullmatch=True, alphabet=LETTERS))
def test_whatever_the_regex_allows_has_its_confidence_read(text):
    written = int(text.split("\n")[1].removeprefix("2. Confidence: "))
    assert parse_response(text, FULL).confidence == written


def test_a_label_inside_a_constrained_answer_is_text():
    text = "1. Answer: Yes. Confidence: high\n2. Confidence: 40\n3. Explanation: Rule 4."
    assert re.fullmatch(constraint_for(FULL).regex, text)
    assert parse_response(text, FULL).confidence == 40


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("1. Answer: 12345\n2. Confidence: 100\n3. Explanation: x", True),
        ("1. Answer: 123456\n2. Confidence: 100\n3. Explanation: x", False),
        ("1. Answer: x\n2. Confidence: 101\n3. Explanation: x", False),
        ("1. Answer: \n2. Confidence: 1\n3. Explanation: x", False),
    ],
)
def test_the_regex_bounds_text_and_numbers(text, allowed):
    assert bool(re.fullmatch(constraint_for(FULL, max_chars=5).regex, text)) is allowed


def test_a_field_that_the_bound_ended_is_named():
    constraint = constraint_for(FULL, max_chars=10)
    text = "1. Answer: It shall b\n2. Confidence: 9\n3. Explanation: Rule 4."
    assert constraint.clipped(text) == ["Answer"]
    assert constraint.clipped('{"answer": "Yes.", "explanation": "Because it"}') == ["Explanation"]


def test_the_schema_is_strict():
    schema = constraint_for(FULL, max_chars=50).schema()
    assert (
        schema["required"] == list(schema["properties"]) == ["answer", "confidence", "explanation"]
    )
    assert schema["properties"]["answer"]["maxLength"] == 50
    assert schema["additionalProperties"] is False


@pytest.mark.parametrize("bound", [0, 10**6])
def test_an_impossible_bound_is_refused(bound):
    with pytest.raises(InputError, match="max_chars"):
        constraint_for(FULL, max_chars=bound)
