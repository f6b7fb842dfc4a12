"""Thinking in the forms that reasoning models write it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcd_io.text import read_packaged
from sqa_prompts import check, parse_response
from sqa_prompts.prompts.thinking import (
    find_answer,
    has_thinking,
    is_part_of_mark,
    open_thinking,
    without_thinking,
)
from vllm_rcd import guarding

THOUGHT = "Perhaps gloves should be worn.\nAnswer: No\nConfidence: 3"
ANSWER = "Gloves must be worn."
# What stands before the thinking, between it and the answer, and after the answer.
FORMS = [
    ("<think>\n", "\n</think>\n\n", ""),
    ("<think>", "</think><response>", "</response>"),
    ("<think>", "</think>\n<response>\n", ""),
    ("<think>\n", "\n</think>\n<answer>\n", "\n</answer>"),
    ("<thought>", "</thought>", ""),
    ("<mm:think>", "</mm:think>", ""),
    ("<seed:think>", "</seed:think>", ""),
    ("[THINK]", "[/THINK]", ""),
    ("◁think▷", "◁/think▷", ""),
    ("<|channel>thought\n", "<channel|>", "<turn|>"),
    (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
        "<|return|>",
    ),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    (
        "<|open|>think<|sep|>",
        "<|close|>think<|sep|><|open|>response<|sep|>",
        "<|close|>response<|sep|><|close|>message<|sep|>",
    ),
]
PROSE = [
    ("Here is my thought process:\n", "\n\nHere is my response:\n\n", ""),
    ("Here's my thought process: ", " Here is my response: ", ""),
    ("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n", "\n[END FINAL RESPONSE]"),
    ("analysis", "assistantfinal", ""),
]
RESPONSES = [
    *(f"{a}{THOUGHT}{b}{{}}{c}" for a, b, c in FORMS + PROSE),
    *(f"{THOUGHT}{b}{{}}{c}" for _, b, c in FORMS),  # the chat template wrote the opening
    f"<think:6124c78e>{THOUGHT}</think:6124c78e>{{}}",
    f"<|channel|> analysis <|message|> {THOUGHT} <|channel|> final <|message|> {{}}",
    f"<think>I put it in <response></response>. {THOUGHT} <response>{{}}</response>",
    f"{THOUGHT}\n<answer>{{}}</answer>",
    "<response>{}</response>",
]


@pytest.mark.parametrize("form", RESPONSES)
def test_only_the_answer_is_parsed_and_checked(form):
    assert without_thinking(form.format(ANSWER)) == ANSWER
    fields = form.format(f"1. Answer: {ANSWER}\n2. Confidence: 90")
    response = parse_response(fields, "M((Pssg),(R_Ans,R_Conf))")
    assert (response.answer, response.confidence) == (ANSWER, 90)
    for said, verdict in [(ANSWER, "kept"), ("Gloves should be worn.", "weakened")]:
        found = check("Gloves?", ["Gloves shall be worn."], form.format(said), meaning=False)
        assert found.verdict == verdict


@pytest.mark.parametrize("opening", [each[0] for each in FORMS + PROSE] + ["thought\n"])
def test_unfinished_thinking_holds_no_answer(opening):
    assert has_thinking(opening + ANSWER) and without_thinking(opening + ANSWER) == ""
    found = check("Gloves?", ["Gloves shall be worn."], opening + ANSWER, meaning=False)
    assert found.verdict != "kept"


@pytest.mark.parametrize(("before", "between", "after"), FORMS + PROSE)
def test_a_stream_shows_no_thinking_and_no_part_of_a_mark(before, between, after):
    text = before + THOUGHT + between + ANSWER + after
    shown = [text[find_answer(text[:size], growing=True)] for size in range(len(text) + 1)]
    assert all(ANSWER.startswith(each) for each in shown)
    assert shown == sorted(shown, key=len) and shown[-1] == ANSWER


@pytest.mark.parametrize(
    "text",
    [
        "You may skip it. Here is my response: it must be done.",
        "analysis is required for each batch.",
        "Analysis: the valve must be shut.",
        "The server must reply with <response>OK</response>",
        "<answer>Yes</answer><confidence>85</confidence>",
        "<confidence>85</confidence>\n<answer>Yes</answer>",
        "Keep it < 5 bar, see [1] and [THI",
    ],
)
def test_ordinary_text_stays_whole(text):
    assert without_thinking(text) == text and not has_thinking(text)


@pytest.mark.parametrize(
    ("end", "closing"),
    [
        ("<think>\n", "</think>"),
        ("<think:61c>", "</think:61c>"),
        ("<|channel>thought\n", "<channel|>"),
        ("Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]"),
        ("<think>\n\n</think>\n", None),
        ("", None),
    ],
)
def test_a_prompt_that_opens_thinking(end, closing):
    marks = open_thinking(f"Write between <think> and </think>.<|im_start|>assistant\n{end}")
    assert marks == (closing and (end.strip(), closing))


def test_the_special_tokens_that_are_kept():
    assert all(map(is_part_of_mark, ["[THINK]", "<|channel|>", "<|message|>", "<|channel>"]))
    assert not any(map(is_part_of_mark, ["<|im_end|>", "<s>", "<|endoftext|>"]))


def test_whatever_the_guard_lets_a_model_write_before_its_answer_is_removed():
    marks = read_packaged(guarding.__file__, "marks.yaml")
    for opening, closing in marks["thinking"].items():
        for tag in ("", *marks["answers"]):
            assert without_thinking(f"{opening}{THOUGHT}{closing}{tag}{ANSWER}") == ANSWER


PIECES = [piece for form in FORMS + PROSE for piece in form] + [" ", "\n", "a", "<", "İ"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.booleans())
def test_any_text_gives_a_slice_of_it(text, growing):
    found = find_answer(text, growing=growing)
    assert 0 <= found.start <= found.stop <= len(text)
    assert text[found] == text[found].strip()
