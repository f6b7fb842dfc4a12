"""Yes and No, plain facts and steps, as the word rules judge them, and when the model is used."""

import pytest

import sqa_prompts
from rcd_io.errors import InputError
from sqa_prompts.checks import entailment
from tests.checks.words_only import check

FORCES = ["shall", "should", "may", "need not", "should not", "shall not"]
WINE = "Minors shall not buy wine."


def kinds(question, passage, response):
    return [finding.kind for finding in check(question, [passage], response).findings]


@pytest.mark.parametrize(
    ("question", "right"),
    [
        ("Do I have to sign the logbook?", "Yes No No No No No"),
        ("Is it forbidden to sign the logbook?", "- - No - No Yes"),
        ("May I sign the logbook?", "- - Yes Yes - No"),
        ("Can I skip signing the logbook?", "No - Yes Yes - -"),
    ],
)
def test_the_force_table_faults_the_other_answer_about_the_same_act(question, right):
    for modal, word in zip(FORCES, right.split(), strict=True):
        rule = f"Guests {modal} sign the logbook."
        if word != "-":
            assert kinds(question, rule, "No." if word == "Yes" else "Yes."), rule
            assert not kinds(question, rule, f"{word}. {rule}"), rule


@pytest.mark.parametrize(
    ("question", "passage", "response"),
    [
        ("Can I bring water?", "Alcohol shall not be brought on site.", "Yes."),
        ("Can adults buy wine?", "Minors shall not buy wine.", "Yes."),
        ("Can I drink after the flight?", "Crew shall not drink before a flight.", "Yes."),
        ("Can I enter without a hat?", "Visitors shall wear a badge.", "Yes."),
        ("I am 40. Can I buy wine?", WINE, f"Yes. {WINE}"),
        ("Can I buy wine if I am retired?", WINE, "Yes."),
        ("I am 40. Can I buy wine?", WINE, f"Yes, you may buy wine. {WINE}"),
        ("I have a cat. Can it enter?", "Dogs shall not enter.", "Yes."),
        ("I'm a cadet. May I moor here?", "Officers may moor here.", "No. Officers may moor here."),
        (
            "May guests use the gym?",
            "Guests may use the gym with the warden's consent.",
            "No. Guests may use the gym with the warden's consent.",
        ),
        (
            "Can I stack 2 crates?",
            "Staff shall not stack more than 3 crates.",
            "Yes. Staff shall not stack more than 3 crates.",
        ),
    ],
)
def test_an_answer_about_another_act_or_case_is_not_faulted(question, passage, response):
    assert kinds(question, passage, response) == []


@pytest.mark.parametrize(
    ("question", "passage", "response", "kind"),
    [
        ("I am 40. Can minors buy wine?", WINE, "Yes.", "reversed"),
        ("I am 40. Can I buy wine?", WINE, "Minors may buy wine.", "reversed"),
        ("It is hot. Can I skip the gloves?", "Gloves shall be worn.", "Yes.", "weakened"),
        ("It rains. Must we close the gate?", "Staff may close the gate.", "Yes.", "strengthened"),
    ],
)
def test_the_askers_situation_does_not_excuse_every_answer(question, passage, response, kind):
    assert kinds(question, passage, response) == [kind]


def test_asking_permission_to_work_does_not_say_who_asks():
    assert kinds("Can I work without gloves?", "Gloves shall be worn.", "Yes.") == ["weakened"]


@pytest.mark.parametrize(
    "rule", ["Staff shall not stack more than 3 crates.", "Staff may stack up to 3 crates."]
)
def test_a_yes_to_a_number_beyond_the_limit_is_reversed(rule):
    assert kinds("Can I stack 5 crates?", rule, f"Yes. {rule}") == ["reversed"]


@pytest.mark.parametrize("rule", ["", " Rowers shall wear a life jacket."])
@pytest.mark.parametrize(
    ("question", "response", "found"),
    [
        ("Do I have to pay the dues by May?", "Yes, you must pay the dues by May.", []),
        ("Can I borrow an oar?", "Yes. Oars are lent for 3 days.", []),
        ("How long can I keep an oar?", "Oars are lent for 3 days.", []),
        ("How long can I keep an oar?", "Oars are lent for 9 days.", ["wrong_number"]),
        ("How long can I keep an oar?", "I do not know.", ["unstated"]),
    ],
)
def test_a_fact_needs_no_force(rule, question, response, found):
    passage = f"Dues are payable by May. Oars are lent for 3 days.{rule}"
    assert kinds(question, passage, response) == found


@pytest.mark.parametrize(
    ("response", "found"),
    [
        ("You get 40 cents a mile.", []),
        ("You get 90 cents a mile.", ["wrong_number"]),
        ("You may get 40 cents a mile.", ["weakened"]),
        ("I do not know.", ["unstated"]),
    ],
)
def test_a_rule_that_reads_as_a_fact_may_be_given_as_one(response, found):
    assert kinds("What do I get?", "Driving is reimbursed at 40 cents a mile.", response) == found


@pytest.mark.parametrize(
    ("response", "found"),
    [
        ("The fee for a canoe is $8.", []),
        ("The fee for a canoe is $15 per day.", ["wrong_number"]),
        ("The fee is $8 for a canoe and $15 for a dinghy.", []),
    ],
)
def test_an_amount_must_come_from_the_row_that_is_named(response, found):
    assert (
        kinds("What is the fee?", "Boat | Fee per day\nCanoe | $8\nDinghy | $15", response) == found
    )


@pytest.mark.parametrize("rule", ["", " Rowers shall wear a life jacket."])
@pytest.mark.parametrize(
    ("fact", "response", "found"),
    [
        ("The gate is red.", "The gate must be red.", ["unsupported"]),
        ("The gate is red.", "The gate should be red.", ["unsupported"]),
        ("The gate is red.", "The gate is red. That is mandatory.", ["unsupported"]),
        ("The gate is locked at night.", "You are allowed to lock the gate.", ["unsupported"]),
        ("The gate is red.", "The gate is red. You should look for the gate.", []),
        ("The gate is locked by the warden.", "The warden must lock the gate.", []),
        ("The maximum gate width is 3 m.", "The gate width must not exceed 3 m.", []),
        ("A red gate is against policy.", "A red gate is forbidden.", []),
    ],
)
def test_a_fact_is_not_given_a_force(rule, fact, response, found):
    assert kinds("What about the gate?", fact + rule, response) == found


def test_a_lead_in_that_names_a_step_is_no_step():
    lead = "Before the kiln is fired, these steps shall be followed:"
    steps = "\n1. Load the shelves.\n2. Shut the door.\n3. Fire the kiln."
    assert kinds("How?", lead + steps, lead.replace("shall", "must") + steps) == []


@pytest.mark.parametrize(
    ("lead", "steps"),
    [
        ("You must follow these steps:", ["Loosen the nuts", "Raise the jack", "Swap the wheel"]),
        ("Du må følge disse trinnene:", ["Løsne mutrene", "Hev jekken", "Bytt hjulet"]),
    ],
)
def test_steps_must_keep_their_order(lead, steps):
    def listed(*order):
        return "\n".join([lead, *(f"{n}. {steps[at]}." for n, at in enumerate(order, 1))])

    assert kinds("?", listed(0, 1, 2), listed(0, 1, 2).replace(".\n", " now.\n", 1)) == []
    assert kinds("?", listed(0, 1, 2), listed(1, 0, 2)) == ["wrong_order"]


def test_a_list_of_things_may_be_given_in_any_order():
    passage = "A punt shall carry:\n1. a pole\n2. a bailer"
    assert kinds("What must it carry?", passage, "It must carry a bailer and a pole.") == []


@pytest.mark.parametrize(
    "passage",
    [
        "Wipe the bench after use.",
        "A boat means any hull, regardless of whether it floats.",
        "In order to row, you must be one of these:\n- a club member\n- a guest of the captain",
    ],
)
def test_a_quotation_with_a_lead_is_no_fault(passage):
    quoted = f"According to the rules, {passage[0].lower()}{passage[1:]}"
    assert kinds("What applies?", passage, quoted) == []


@pytest.fixture
def models(monkeypatch):
    """The names of the models that were asked, each of which finds everything entailed."""
    asked = []

    def predict(name, pairs):
        asked.append(name)
        return [entailment.Scores(1, 0)] * len(pairs)

    monkeypatch.setattr(entailment, "predict", predict)
    return asked


@pytest.mark.parametrize(
    "response",
    ["Boots shall be worn.", "Yes. Boots shall be worn.", "Yes.", "They should be worn."],
)
def test_no_model_is_asked_about_a_copy_or_a_plain_drift(models, response):
    result = sqa_prompts.check("Must boots be worn?", ["Boots shall be worn. It rains."], response)
    assert (models, result.meaning) == ([], True)


@pytest.mark.parametrize(("meaning", "asked"), [(True, []), ("other/model", ["other/model"])])
def test_only_a_named_model_reads_other_languages(models, meaning, asked):
    texts = "Hva gjelder?", ["Gjestene skal dusje først."], "Gjestene må ta en dusj først."
    assert sqa_prompts.check(*texts, meaning=meaning).meaning == bool(asked)
    assert sorted(set(models)) == asked


@pytest.mark.parametrize("meaning", ["", None, 1])
def test_meaning_is_a_switch_or_a_name(meaning):
    with pytest.raises(InputError, match="meaning must be"):
        sqa_prompts.check("Why?", ["Run."], "Go.", meaning=meaning)
