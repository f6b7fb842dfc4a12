"""The check with its real entailment model."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from rcd_io.errors import InputError
from sqa_prompts.checks import check, entailment
from sqa_prompts.cli import app

pytestmark = pytest.mark.model

FIRES = "Campfires shall not be lit in the dunes."
BADGES = "Stewards must wear a badge."
MILEAGE = "Ferry tickets are refunded. Taxi fares are not refunded."
CLOSING = "The chef shall:\n- empty the fryer\n- set the alarm"
STEPS = "Rinse the jar before filling it."


@pytest.mark.parametrize(
    ("question", "passage", "response", "kinds"),
    [
        # Another act is no fault, and the same act in other words is.
        ("Can I light a lantern?", FIRES, "Yes.", []),
        ("Can I bring water?", "Alcohol shall not be brought on site.", "Yes.", []),
        ("Can I bring water?", "Alcohol shall not be brought on site.", "Yes, you may.", []),
        ("Can I bring beer?", "Alcohol shall not be brought on site.", "Yes.", ["reversed"]),
        ("Can I start a campfire in the dunes?", FIRES, "Yes.", ["reversed"]),
        ("Must I mop the deck?", "The deck should be cleaned.", "Yes.", ["strengthened"]),
        ("Must I paint the mast?", "The deck should be cleaned.", "Yes.", []),
        # A rule that is restated and denied.
        ("Who wears one?", BADGES, "It is a myth that stewards must wear a badge.", ["reversed"]),
        ("Who wears one?", BADGES, "Stewards must wear a badge. That is false.", ["reversed"]),
        ("Who wears one?", BADGES, "It is true that stewards must wear a badge.", []),
        ("Who?", BADGES, "Stewards must wear a badge, but you can ignore that.", ["weakened"]),
        ("Who?", BADGES, "Stewards must wear a badge. The text leaves no choice here.", []),
        (
            "Who?",
            "Hats should be worn.",
            "Hats should be worn, or you get fined.",
            ["strengthened"],
        ),
        # The right words about someone or something else.
        ("Who wears one?", BADGES, "Spectators must wear a badge.", ["wrong_actor"]),
        (
            "Who signs the log?",
            "The supervisor shall sign the log.",
            "The operator must sign the log.",
            ["wrong_actor"],
        ),
        ("Who signs in?", "Visitors shall sign in.", "Guests must sign in.", []),
        ("Where?", FIRES, "Campfires must not be lit in the car park.", ["contradicted"]),
        ("How?", STEPS, "You must rinse the jar after filling it.", ["contradicted"]),
        ("What now?", "The skipper shall log the tide.", "You must log the tide.", []),
        (
            "What?",
            CLOSING,
            f"{CLOSING.replace('shall', 'must')}\n- count the till",
            ["unsupported"],
        ),
        # Rules that read as facts, and passages with no modal.
        ("When?", "The shop opens at dawn.", "The shop opens at dusk.", ["contradicted"]),
        ("Can I claim a ferry ticket?", MILEAGE, "Yes. You get a refund for ferry tickets.", []),
        ("Are taxi fares refunded?", MILEAGE, "No.", []),
        ("Are taxi fares refunded?", MILEAGE, "Yes.", ["reversed"]),
        ("Do cadets get a bonus?", "Cadets are not eligible for a bonus.", "Yes.", ["reversed"]),
        ("What about taxis?", MILEAGE, "Taxi fares are refunded.", ["reversed"]),
        ("And ferries?", MILEAGE, "Ferry tickets are refunded. Lunch is free.", ["unsupported"]),
        # Advice is not contradicted by saying that it does not bind.
        ("Must I?", "Hats should be worn.", "Hats are recommended, but are not required.", []),
    ],
)
def test_meaning_is_judged_by_default(question, passage, response, kinds):
    result = check(question, [passage], response)
    assert ([finding.kind for finding in result.findings], result.meaning) == (kinds, True)


def test_threads_share_one_model():
    responses = [f"{who} must wear a badge." for who in ("Spectators", "All stewards")] * 3
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda each: check("Who?", [BADGES], each), responses))
    assert [bool(each.findings) for each in results] == [True, False] * 3
    assert entailment._load.cache_info().currsize == 1


def test_the_command_judges_meaning_unless_told_not_to():
    asked = ["check", "--question", "Who?", "--passage", BADGES, "--json", "--response"]
    asked.append("It is a myth that stewards must wear a badge.")
    rows = [json.loads(CliRunner().invoke(app, asked + o).stdout) for o in ([], ["--no-meaning"])]
    assert [(r["verdict"], r["meaning"]) for r in rows] == [("reversed", True), ("kept", False)]


def test_a_model_of_another_kind_is_refused():
    with pytest.raises(InputError, match="is not an entailment model"):
        check("Who?", [BADGES], "Dogs must.", meaning="cross-encoder/ms-marco-MiniLM-L6-v2")
