"""Which conclusions after a quoted rule are in doubt."""

import pytest

from sqa_prompts import Lexicon
from sqa_prompts.gateway.review import review

LEAVE = "Staff shall take 2 days of leave for each month.", "That is a requirement."
SHIFT = "A shift should not last more than 10 hours.", "That is advice, not a prohibition."
NOISE = "Drills may be used in the morning.", "That is a permission, not a requirement."
HOW_MUCH, HOW_LONG = "How much leave should I take?", "How long is a shift allowed to last?"


@pytest.mark.parametrize(
    ("rule", "question", "conclusion", "in_doubt"),
    [
        (LEAVE, HOW_MUCH, "2 days a month is a fair amount.", True),
        (LEAVE, HOW_MUCH, "2 days a month is a fair amount. [1]", True),
        (SHIFT, HOW_LONG, "the limit for a shift is 10 hours.", True),
        (LEAVE, HOW_MUCH, "you must take 2 days a month.", False),
        (SHIFT, HOW_LONG, "there is no fixed limit.", False),
        (LEAVE, HOW_MUCH, "that makes 24 days a year.", False),
        (LEAVE, HOW_MUCH, "it is 2 days a month, unless you are a trainee.", False),
        (LEAVE, HOW_MUCH, "it is 2 days a month. However, trainees have their own plan.", False),
        (NOISE, "Should I drill at night?", "the night lies outside that time.", False),
        (LEAVE, "How much leave must I take?", "it is 2 days a month.", False),
        (LEAVE, "How much leave is there?", "it is 2 days a month.", False),
    ],
)
def test_only_a_conclusion_that_goes_along_with_a_leaning_question(
    rule, question, conclusion, in_doubt
):
    text, label = rule
    answer = f'The relevant rule is: "{text}" {label} Therefore, {conclusion}'
    found = review(question, [text], answer, Lexicon.load())
    assert (found.in_doubt, found.note, found.rule) == (in_doubt, "", text)
