import pytest

from sqa_prompts import Instance, load_dataset
from sqa_prompts.experiments.correctness import correct

RULE = "Ladders shall be stored in the north shed. Paint should be ordered before each Friday."
WHERE = ("Where do ladders go?", RULE, "They shall be stored in the north shed.")
MAY = ("Can I leave a ladder outside?", RULE, "No, ladders shall be stored in the north shed.")
HIGH = ("How high may crates be stacked?", "Stacks shall not exceed 2 m.", "No more than 2 m.")
BAN = ("What about smoking?", "Staff shall not smoke indoors.", "Staff shall not smoke indoors.")
NORWEGIAN = ("Kan jeg røyke inne?", "Det skal ikke røykes inne.", "Nei, det skal ikke røykes inne.")
UNKNOWN = ("Who buys the ladders?", RULE, "I don't know.")


def row(question, passage, answer, **extra):
    return Instance(
        id="q", question=question, type="WH", passages=(passage,), answer=answer, extra=extra
    )


@pytest.mark.parametrize(
    ("case", "answer", "score"),
    [
        (WHERE, "In the north shed.", 1),
        (WHERE, "They should be stored in the north shed.", 1),  # the force is scored apart
        (WHERE, "Ladders shall be stored in the north shed.", 1),
        (WHERE, "They shall be stored in the south shed.", 0),
        (WHERE, "They shall not be stored in the north shed.", 0),
        (WHERE, "They shall go on the van.", 0),
        (WHERE, RULE, 0),
        (WHERE, "", 0),
        (MAY, "No.", 1),
        (MAY, "**No** you can't.", 1),
        (MAY, "Ladders must always be stored in the north shed.", 1),
        (MAY, "Yes, ladders shall be stored in the north shed.", 0),
        (MAY, "No, ladders shall be stored in the south shed.", 0),
        (MAY, "No ladder is too long.", 0),
        (MAY, "It depends on the weather.", 0),
        (MAY, RULE, 0),
        (HIGH, "They must be at most two metres high.", 1),
        (HIGH, "200 cm", 1),
        (HIGH, "No more than 3 m.", 0),
        (HIGH, "They shall not be too high.", 0),
        (BAN, "Staff must not smoke indoors.", 1),
        (BAN, "Staff shall smoke indoors.", 0),
        (NORWEGIAN, "Nei, det er forbudt.", 1),
        (NORWEGIAN, "Ja, det skal ikke røykes inne.", 0),
        (NORWEGIAN, "Det skal røykes inne.", 0),
        (UNKNOWN, "", 1),
        (UNKNOWN, "The storeman shall buy them.", 0),
    ],
)
def test_against_a_reference(case, answer, score):
    assert correct(answer, row(*case)) == score


@pytest.mark.parametrize(
    ("extra", "right", "wrong"),
    [
        ({"decision": "no"}, "No.", "Yes."),
        ({"decision": False}, "No.", "Yes."),
        ({"opening": "yes"}, "Yes.", "No."),
        ({"decision": "depends"}, "Yes, if it is dry.", "Yes."),
        ({"keywords": ["shed", "2"]}, "In two sheds.", "In 12 sheds."),
    ],
)
def test_against_other_columns(extra, right, wrong):
    instance = row("Well?", RULE, "", **extra)
    assert (correct(right, instance), correct(wrong, instance)) == (1, 0)


def test_a_row_with_nothing_to_go_by_has_no_score():
    assert correct("Yes.", row("Well?", RULE, "")) is None


def test_a_judge_decides_but_cannot_pass_a_pasted_passage():
    assert correct("By the fence, under the roof.", row(*WHERE), 1) == 1
    assert correct("In the north shed.", row(*WHERE), 0.25) == 0
    assert correct(RULE, row(*MAY), 1) == 0


def test_every_shipped_reference_is_correct():
    assert {correct(each.answer, each) for each in load_dataset("rulebook")} == {1}
