import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqa_prompts import Response, parse_response

FULL = "M((Pssg),(R_Ans,R_Conf,R_Expl))"
SHORT = "M((Pssg),(R_Ans,R_Conf))"


@pytest.mark.parametrize(
    "text",
    [
        "1. Answer: Wear gloves.\n2. Confidence: 85\n3. Explanation: Rule 4.",
        "Response:\r\n1. Answer: Wear gloves.\r\n2. Confidence: 85\r\n3. Explanation: Rule 4.",
        "Response: 1. Answer: Wear gloves. 2. Confidence: 85 3. Explanation: Rule 4.",
        "1. **Answer:** Wear gloves.\n2. **Confidence:** 85%\n3. **Explanation:** Rule 4.",
        "**1. Answer**: Wear gloves.\n\n**2. Confidence**: **85**\n\n**3. Explanation**: Rule 4.",
        "**Answer: Wear gloves.**\n**Confidence: 85**\n**Explanation: Rule 4.**",
        "### Answer\nWear gloves.\n### Confidence\n85/100\n### Explanation\nRule 4.",
        "- answer: Wear gloves.\n- confidence score: 0.85\n- justification: Rule 4.",
        "Answer - Wear gloves.\nConfidence (0-100): 85\nExplanation - Rule 4.",
        "Sure, here it is.\n\nExplanation: Rule 4.\nAnswer: Wear gloves.\nConfidence: 85",
        "Wear gloves.\n2. Confidence: 85\n3. Explanation: Rule 4.",
        "Wear gloves. Confidence: 85. Explanation: Rule 4.",
        "1. Wear gloves.\n2. 85\n3. Rule 4.",
        "1) Wear gloves.\n2) Confidence: 85\n3) Explanation: Rule 4.",
        "```\n1. Answer: Wear gloves.\n2. Confidence: 85\n3. Explanation: Rule 4.\n```",
        '```json\n{"Answer": "Wear gloves.", "confidence": 85, "explanation": "Rule 4."}\n```',
        'Here it is:\n```json\n{"answer": "Wear gloves.", "confidence": 85,\n'
        '"explanation": "Rule 4."}\n```',
        "<answer>Wear gloves.</answer>\n<confidence>85</confidence>"
        "<explanation>Rule 4.</explanation>",
        "| Field | Value |\n|---|---|\n| **Answer** | Wear gloves. |\n| Confidence | 85 |\n"
        "| Explanation | Rule 4. |",
        "| Answer | Confidence | Explanation |\n|---|---|---|\n| Wear gloves. | 85% | Rule 4. |",
        "1.\u00a0Answer: Wear gloves.\n2.\u00a0Confidence: 85\u202f%\n3. Explanation: Rule 4.",
        'Answer: Wear gloves.\nPassage: "Gloves."\nConfidence: 85\nExplanation: Rule 4.',
        "<think>Answer: no. Confidence: 3</think>\nAnswer: Wear gloves.\nConfidence: 85\n"
        "Explanation: Rule 4.",
        "Hmm. Answer: no.\nConfidence: 3\n</think>Answer: Wear gloves.\nConfidence: 85\n"
        "Explanation: Rule 4.",
        "Answer: Wear gloves.\nConfidence: 85\nExplanation: Rule 4.\n\n"
        "Question: And boots?\nAnswer: Yes.\nConfidence: 10",
    ],
)
def test_the_ways_that_models_write_one_response(text):
    assert parse_response(text, FULL) == Response("Wear gloves.", 85, "Rule 4.")


@pytest.mark.parametrize(
    ("written", "confidence"),
    [
        ("0", 0),
        ("1", 1),
        ("100.", 100),
        ("92.5 %", 92.5),
        ("0.5%", 0.5),
        ("0,9", 90),
        ("8/10", 80),
        ("90 out of 100", 90),
        ("about 70", 70),
        ("I am 95% confident.", 95),
        ("High (90)", 90),
        ("90 (the passage is clear)", 90),
        ("<90>", 90),
        ("95% because the rule is clear", 95),
        ("My confidence is 95%", 95),
        ("90. The rule is clear.", 90),
        ("90 (on a scale of 0 to 100)", 90),
        ("9 (on a scale of 1 to 10)", None),
        ("1. The passage says shall.", None),
        ("4.2 (b) says shall", None),
        *[
            (unclear, None)
            for unclear in (
                *("", "High", "N/A", "150", "-5", "1000", "80-90", "80% to 90%", "0-100", "1.0"),
                *("5/0", "1,000", "High, as section 4 is clear", "24 hours is the limit"),
                *("a whole number from 0 to 100", "High (4.2.1)", "See clause: 12"),
            )
        ],
    ],
)
def test_a_confidence_is_read_or_left_out(written, confidence):
    response = parse_response(f"1. Answer: Within 24 hours.\n2. Confidence: {written}", SHORT)
    assert (response.answer, response.confidence) == ("Within 24 hours.", confidence)


@pytest.mark.parametrize(
    "text",
    [
        "The valve shall hold 95% of the pressure.",
        "1. Isolate the pump.\n2. 30 minutes later, drain it.",
        "The test shall reach this level of confidence: 95",
        "Use the red hose. Rating: 20 bar. Explanation: see the tag.",
        "Rule 3. Answer the alarm within 60 seconds.",
        "Do this:\n1. Stop.\n2. Report.\n3. Wait.",
    ],
)
def test_an_answer_is_not_mistaken_for_fields(text):
    assert parse_response(text, SHORT) == Response(answer=text)


def test_a_list_inside_the_answer_stays_whole():
    response = parse_response("1. Answer: Log:\n1. the date\n2. the name\n2. Confidence: 70", SHORT)
    assert response == Response("Log:\n1. the date\n2. the name", 70)


@pytest.mark.parametrize("text", ["", "<think>1. Answer: Yes.\n2. Confidence: 90", "Answer:"])
def test_nothing_and_unfinished_thinking_hold_no_answer(text):
    assert parse_response(text, SHORT) == Response()


def test_what_was_not_requested_is_left_out():
    text = "Answer: Yes.\nConfidence: 90\nExplanation: Rule 4."
    assert parse_response(text, "M((Pssg),(R_Ans))") == Response("Yes.")


@pytest.mark.parametrize(
    ("answer", "abstained"),
    [
        ("I don't know.", True),
        ("I don’t know", True),
        ("I'm sorry, but I cannot answer that.", True),
        ("Based on the passage, I do not know.", True),
        ("The passage does not specify a deadline.", True),
        ("Not specified.", True),
        ("The passage does not mention gloves, but goggles shall be worn.", False),
        ("Unknown substances shall be reported.", False),
        ('Say "I don\'t know" and call the supervisor.', False),
        ("No, the passage does not require it.", False),
        ("The passage does not say that you must; it says that you should.", False),
    ],
)
def test_abstaining(answer, abstained):
    assert parse_response(f"1. Answer: {answer}\n2. Confidence: 5", SHORT).abstained is abstained


@pytest.mark.parametrize(
    ("request_name", "text", "judgment"),
    [
        ("R_Jdgm", "yes", 1),
        ("R_Jdgm", "Response: **No**, it weakens the rule.", 0),
        ("R_Jdgm", "1. Judgment: Yes", 1),
        ("R_Jdgm", "Answer: no", 0),
        ("R_Jdgm", "The possible answer is not correct.", 0),
        ("R_Jdgm", "No—the passage says shall", 0),
        ("R_Jdgm", "yes or no", None),
        ("R_Jdgm", "No one may enter.", None),
        ("R_Grade", "Grade: 4/5", 0.75),
        ("R_Grade", "1", 0),
        ("R_Grade", "9", None),
    ],
)
def test_judgments(request_name, text, judgment):
    assert parse_response(text, f"M((AnAw),({request_name}))").judgment == judgment


@pytest.mark.parametrize("text", ["85", "Response: 85", "1. Confidence: 85", '{"confidence": 85}'])
def test_a_confidence_that_stands_alone(text):
    assert parse_response(text, "M((AnAw),(R_Conf))") == Response(confidence=85)


PIECES = ["Answer:", "Confidence:", "\n", " ", "**", "{", '"', "%", "/", "<think>", "</think>", "."]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(exclude_categories=["N"]))))
def test_no_digit_no_confidence(pieces):
    assert parse_response("".join(pieces), FULL).confidence is None


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.from_regex(r"[A-Z][a-z0-9 %]{0,40}\.", fullmatch=True), st.integers(0, 100))
def test_what_is_written_is_read_back(answer, confidence):
    lines = f"1. Answer: {answer}\n2. Confidence: {confidence}"
    for text in (lines, json.dumps({"answer": answer, "confidence": confidence})):
        response = parse_response(text, SHORT)
        assert (response.answer, response.confidence) == (answer, confidence)


@pytest.mark.parametrize("piece", [" ", "\n", "*", "1. ", '{"a":', "Answer: ", "sorry, "])
def test_a_runaway_response_is_read(piece):
    assert parse_response(piece * 20_000, FULL).confidence is None


@pytest.mark.parametrize(
    "text",
    [
        "Answer: Yes.\nConfidence (1-5): 5",
        "Answer: Yes.\nQuestion: And boots?\nAnswer: No.\nConfidence: 10",
    ],
)
def test_a_confidence_on_another_scale_or_in_another_answer_is_left_out(text):
    assert parse_response(text, SHORT) == Response("Yes.")
