import random

import pytest

from rcd_io.errors import InputError
from sqa_prompts.forces import Lexicon
from sqa_prompts.questions import read_passages

RULES = {
    "obligation": "Guests shall sign the logbook.",
    "recommendation": "Guests should sign the logbook.",
    "permission": "Guests may sign the logbook.",
    "exemption": "Guests need not sign the logbook.",
    "discouragement": "Guests should not sign the logbook.",
    "prohibition": "Guests shall not sign the logbook.",
}


def read(question, passage, lexicon=None):
    return read_passages(question, [passage], lexicon or Lexicon.load())


@pytest.mark.parametrize(
    ("question", "openings"),
    [
        ("Do I have to sign the logbook?", "yes no no no no -"),
        ("Is it forbidden to sign the logbook?", "- no no no no yes"),
        ("May I sign the logbook?", "yes yes yes yes yes no"),
        ("Should I sign the logbook?", "yes yes - no no no"),
        ("Is signing the logbook optional?", "no yes yes yes - no"),
        ("Is it only a recommendation to sign the logbook?", "no yes - - yes no"),
        ("Can I skip signing the logbook?", "no yes yes yes yes yes"),
        ("Is it OK if I don't sign the logbook?", "no yes yes yes yes yes"),
        ("Must we avoid signing the logbook?", "- no no no no yes"),
        ("Don't I have to sign the logbook?", "- - - - - -"),
        ("Do I have to sign the logbook or not?", "yes no no no no -"),
        ("Do guests with no car have to sign the logbook?", "- - - - - -"),
        ("Is signing the logbook mandatory or optional?", "- - - - - -"),
        ("Must I sign the logbook, or is a card enough?", "- - - - - -"),
        ("Can you tell me where to sign the logbook?", "- - - - - -"),
    ],
)
def test_the_opening_follows_from_stance_and_force(question, openings):
    found = [read(question, rule).opening or "-" for rule in RULES.values()]
    assert found == openings.split()


@pytest.mark.parametrize(
    ("question", "passage", "opening"),
    [
        ("Can I stack 5 crates?", "Staff shall not stack more than 3 crates.", "no"),
        ("Can I give 2 g a day?", "The daily dose must not exceed 500 mg.", "no"),
        ("Can I give 200 mg a day?", "The daily dose must not exceed 1 g.", None),
        ("Can I take fifteen guests?", "Pilots shall not take more than nineteen guests.", None),
        ("Can I lend $3 million?", "Staff shall not lend more than $2,000,000.", "no"),
        ("Darf ich 5 Kisten stapeln?", "Man darf nicht mehr als 3 Kisten stapeln.", "no"),
        ("Darf ich 2 Kisten stapeln?", "Man darf nicht mehr als 3 Kisten stapeln.", None),
        ("Can I stack two crates?", "Staff shall not stack more than 3 crates.", None),
        ("Can I stack 3 crates?", "Staff shall not stack more than 3 crates.", None),
        ("Can I stack 5 metres of crates?", "Staff shall not stack more than 3 crates.", None),
        ("Can I park 8 metres away?", "Cars shall be parked at least 5 metres away.", "yes"),
        ("Can I park 2 metres away?", "Cars shall be parked at least 5 metres away.", "no"),
        ("Must I park 8 metres away?", "Cars shall be parked at least 5 metres away.", None),
        ("Can I pay after 30 days?", "Fees must be paid within 30 days.", None),
        ("Can I pay at 10:00?", "Fees must be paid by 11:00.", None),
        ("Can ice be kept at -10 °C?", "Ice must be kept below -18 °C.", "no"),
        ("Kan dosen være 0,5 mg?", "Dosen skal ikke overstige 0,125 mg.", "no"),
        ("Can I run in a fire?", "Pupils shall not run, except in a fire.", None),
        ("Can I run at break?", "Pupils shall not run, except in a fire.", "no"),
        ("Can I run outside the hall?", "Pupils shall not run in the hall.", None),
        ("Should gates be kept open?", "Gates must be kept closed.", None),
        ("Should phones be switched on?", "Phones must be switched off.", None),
        ("Must I show a passport?", "Guests must show a passport or a licence.", None),
        ("Can I leave without approval?", "Staff may leave with their manager's approval.", None),
        ("Do I need approval to leave?", "Staff may leave with their manager's approval.", None),
        ("Can I keep a pet with consent?", "Tenants must not keep pets without consent.", None),
        ("Can I keep a pet without consent?", "Tenants must not keep pets without consent.", "no"),
        ("Must I wear gloves to avoid burns?", "Staff must wear gloves.", None),
        ("Darf ich hier nicht rauchen?", "Hier darf nicht geraucht werden.", None),
        ("Can I enter without a badge?", "Visitors shall wear a badge.", "no"),
        ("Can I keep the milk on the shelf?", "Milk shall be refrigerated.", "no"),
        ("Can a guest reset the alarm?", "The alarm may only be reset by the warden.", None),
        ("Do I only have to sign?", "Guests shall sign and pay.", None),
        ("When it rains, may we mow?", "The lawn shall not be mown in rain.", "no"),
        ("Can I leave if I have to?", "Pupils may leave at noon.", "yes"),
        ("Should I use the required form?", "The form should be used.", "yes"),
        ("Must I keep oil in the shed?", "Oil shall be kept in the cellar.", None),
        ("Is it forbidden to keep oil in the shed?", "Oil shall be kept in the cellar.", None),
        ("Must I keep oil in the cellar?", "Oil shall be kept in the cellar.", "yes"),
        ("Do I have to stop smoking here?", "Smoking is prohibited here.", "yes"),
        ("May we require a deposit?", "The club may require a deposit.", "yes"),
        ("Is the recommended tip mandatory?", "A tip should be left.", "no"),
        ("Is mowing the verge a legal duty?", "Owners should mow the verge.", "no"),
        ("Is eating in the shop banned?", "Food shall not be eaten in any outlet.", "yes"),
        ("Can I camp without a permit?", "No permit is needed for one night.", "yes"),
        ("Are hats merely advised if I only watch?", "Everyone shall wear a hat.", "no"),
        ("Can my pet dog come in?", "Small dogs are allowed inside the hall.", "yes"),
        ("Må jeg dusje først?", "Gjestene bør dusje først.", "no"),
        ("Kan jeg droppe dusjen?", "Gjestene skal dusje først.", "no"),
        ("Ist das Rauchen verboten?", "Im Hof darf nicht geraucht werden.", "yes"),
        ("Muss ich vorher duschen?", "Gäste sollten vorher duschen.", "no"),
    ],
)
def test_limits_exceptions_and_other_languages(question, passage, opening):
    assert read(question, passage).opening == opening


HERD = (
    "Calves shall be tagged at birth. Calves should be weighed every 2 weeks. "
    "Calves shall not be tethered. Bulls need not be tagged."
)


@pytest.mark.parametrize(
    ("question", "force"),
    [
        ("When should calves be tagged?", "obligation"),
        ("How often must we put the calves on the scales?", "recommendation"),
        ("What is it unwise to do with calves?", "prohibition"),
        ("Do bulls have to be tagged?", "exemption"),
    ],
)
def test_the_lean_does_not_choose_the_provision(question, force):
    assert read(question, HERD).governing.force == force


def test_where_words_cannot_tell_there_is_no_opening():
    reading = read("Must I get the jab?", "Staff shall be screened. Staff should be vaccinated.")
    assert (reading.opening, len(reading.rivals)) == (None, 1)


def test_a_company_can_add_a_way_of_asking(tmp_path):
    (words := tmp_path / "words.yaml").write_text("en:\n  questions:\n    required: [a gate item]")
    asked = ("Is the logbook a gate item?", RULES["recommendation"])
    assert (read(*asked).opening, read(*asked, Lexicon.load(words)).opening) == (None, "no")
    words.write_text("en:\n  questions:\n    requird: [x]")
    with pytest.raises(InputError, match="unknown key 'requird'"):
        read(*asked, Lexicon.load(words))


def test_any_text_is_read_without_a_fault():
    rng = random.Random(0)
    parts = "can I not must , ? . 3 1,000 2.5 without only if the ( ) sign logbook må muss % \n"
    for _ in range(500):
        question = " ".join(rng.choices(parts.split(" "), k=rng.randrange(14)))
        reading = read(question, HERD)
        scores = [score for _, score in reading.ranked]
        assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] <= scores[0] < 1
        assert reading.polar or reading.opening is None


def test_a_clause_number_names_a_provision_and_is_no_quantity():
    passage = "4.1 Dogs shall be leashed. 4.2 Dogs should carry at most 3 tags."
    assert read("What does clause 4.2 say about dogs?", passage).governing.force == "recommendation"
    assert read("Under section 9, must dogs be leashed?", passage).opening == "yes"


@pytest.mark.parametrize("question", ["Where is the ladder?", "Where can I find the ladder?"])
def test_no_provision_governs_a_question_of_fact(question):
    assert read(question, "The ladder is in the shed. Staff shall report falls.").governing is None


@pytest.mark.parametrize(
    ("same", "other", "passage"),
    [
        ("Must doors close?", "Must doors be of steel?", "Doors shall be self-closing."),
        (
            "Can I drink before the flight?",
            "Can I drink after the flight?",
            "Crew shall not drink before a flight.",
        ),
        (
            "May I trade during the blackout?",
            "May I trade after the blackout?",
            "Staff shall not trade during a blackout.",
        ),
        (
            "Can I enter the cockpit?",
            "Can passengers enter the cockpit?",
            "Inspectors may enter the cockpit.",
        ),
        (
            "Darf ich vor dem Flug trinken?",
            "Darf ich nach dem Flug trinken?",
            "Piloten dürfen vor dem Flug nicht trinken.",
        ),
    ],
)
def test_a_rule_on_another_time_party_or_action_settles_no_yes_or_no(same, other, passage):
    assert read(same, passage).opening is not None
    assert (read(other, passage).opening, read(other, passage).unsure) == (None, True)
