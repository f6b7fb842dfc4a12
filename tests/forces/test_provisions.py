"""The parts of a provision."""

import pytest

from sqa_prompts.forces import read_provisions


@pytest.mark.parametrize(
    ("text", "subject", "action"),
    [
        ("4.1 The vet shall sign the card.", "The vet", "sign the card"),
        ("In winter, the vet need not call.", "the vet", "call"),
        ("If it snows the vet shall drive at 50%.", "the vet", "drive at 50%"),
        ("No dog that bites may enter.", "No dog that bites", "enter"),
        ("In no case shall the side gate be tied.", "the side gate", "be tied"),
        ("Wear boots in the yard.", "", "Wear boots in the yard"),
        ("Do not feed the goats.", "", "feed the goats"),
        ("Im Winter darf der Halter früher füttern.", "der Halter", "früher füttern"),
        ("Das Reiten ist im Wald verboten.", "Das Reiten", "im Wald"),
        ("Om vinteren skal bonden måke tunet.", "bonden", "måke tunet"),
    ],
)
def test_subject_and_action(text, subject, action):
    (provision,) = read_provisions([text])
    assert (provision.subject, provision.action) == (subject, action)


def test_a_subject_is_carried_over_and_a_pronoun_traced():
    text = "Goats shall be wormed and should be weighed. They may graze. It is forbidden to ride."
    read = [(p.subject, p.antecedent) for p in read_provisions([text])]
    assert read == [("Goats", ""), ("Goats", ""), ("They", "Goats"), ("It", "")]


@pytest.mark.parametrize(
    ("text", "conditions", "exceptions"),
    [
        ("Should the pump fail, the vet shall call.", ["Should the pump fail"], []),
        ("If oil, gas or water leaks, staff shall go.", ["If oil, gas or water leaks"], []),
        (
            "Boots shall be worn when mucking out, unless it is dry.",
            ["when mucking out"],
            ["unless it is dry"],
        ),
        (
            "Boots shall be worn. This does not apply to guests.",
            [],
            ["This does not apply to guests."],
        ),
        ("Play shall stop if:\n- it hails; or\n- it is dark.", ["it hails", "it is dark"], []),
        ("If the bell rings:\n- staff must leave", ["If the bell rings"], []),
        (
            "Vor dem Melken ist zu lüften, es sei denn, es friert.",
            ["Vor dem Melken"],
            ["es sei denn, es friert"],
        ),
        (
            "Ved brann skal dyra ut, med mindre det er farlig.",
            ["Ved brann"],
            ["med mindre det er farlig"],
        ),
    ],
)
def test_conditions_and_exceptions(text, conditions, exceptions):
    provision = read_provisions([text])[0]
    assert (list(provision.conditions), list(provision.exceptions)) == (conditions, exceptions)


def test_an_opening_condition_holds_for_both_modals_and_a_closing_one_for_its_own():
    text = "If it snows, staff shall grit the yard and may close it when it is dark."
    read = [provision.conditions for provision in read_provisions([text])]
    assert read == [("If it snows",), ("If it snows", "when it is dark")]


@pytest.mark.parametrize(
    "text",
    [
        "Keepers shall: a) switch off the lamp; b) empty the trough; and c) lock up.",
        "Keepers shall: switch off the lamp; empty the trough; and lock up.",
        "Keepers shall:\n(a) switch off the lamp;\n(b) empty the trough, and\n(c) lock up.",
    ],
)
def test_items(text):
    (provision,) = read_provisions([text])
    assert provision.items == ("switch off the lamp", "empty the trough", "lock up")


def test_the_quote_holds_the_list_and_the_exception_and_no_more():
    rule = "Keepers shall bring:\n- boots;\n- a torch.\n\nHowever, guests need not bring either."
    provision = read_provisions(["The farm is old.", f"2.1 {rule}\n\nThe shop is shut."])[0]
    assert (provision.passage_index, provision.quote) == (1, rule)


def test_an_item_with_a_modal_takes_its_subject_from_the_lead_in():
    read = read_provisions(["The supplier:\na) shall deliver;\nb) may subcontract."])
    assert [(p.subject, p.force) for p in read] == [
        ("The supplier", "obligation"),
        ("The supplier", "permission"),
    ]
