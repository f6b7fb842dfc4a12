import math

import pytest

from sqa_prompts.endpoints.endpoint import logprob_confidence


def test_only_the_answers_tokens_count():
    tokens = [("1. Answer:", -9), (" It", -1), (",", -2), (" shall", -3), ("\n2. Confidence", -9)]
    assert logprob_confidence("It, shall", tokens) == pytest.approx(100 * math.exp(-2))


def test_an_answer_that_repeats_the_label_or_the_thinking_is_found_after_them():
    tokens = [("<think>", 0), ("1", -9), ("</think>", 0), ("1. Answer:", -9), (" 1", -1)]
    assert logprob_confidence("1", tokens) == pytest.approx(100 * math.exp(-1))


def test_characters_split_between_tokens():
    tokens = [("b", -1), ("\ufffd", -1), ("\ufffd", -1), ("r", -1), ("\n2.", -9)]
    assert logprob_confidence("bør", tokens) == pytest.approx(100 * math.exp(-1))


def test_another_script():
    tokens = [("1. Answer:", -9), (" Да", -1), (",", -1), (" надо", -1), ("\n2.", -9)]
    assert logprob_confidence("Да, надо", tokens) == pytest.approx(100 * math.exp(-1))


def test_an_answer_that_is_not_there_has_none():
    assert logprob_confidence("Yes", [("No", -1)]) is None
