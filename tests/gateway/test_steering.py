import json
import random

import pytest

from sqa_prompts.forces import Lexicon
from sqa_prompts.gateway.paragraphs import LONGEST, split_paragraphs
from sqa_prompts.gateway.review import review
from sqa_prompts.gateway.steering import plan
from tests.conftest import ROOT
from vllm_rcd.guarding.rules import read_rules

LEXICON = Lexicon.load()
PASSAGES = [
    "Divers shall log each dive. They should rinse the mask afterwards.",
    "The pool opens at six.",
    "Guests may borrow fins.",
    "Before a night dive, the leader shall:\n\n- count the torches;\n\n- tell the harbour.",
    "Lost fins will be replaced.",
]


def planned(question, passages=PASSAGES):
    return plan(question, passages, True, True, LEXICON)


def test_the_model_may_quote_any_passage_and_each_gets_its_own_force():
    quotes = planned("Must I rinse my mask?").quotes
    advice = " That is a recommendation, not a requirement. Therefore,"
    assert quotes["They should rinse the mask afterwards."] == quotes[PASSAGES[0]] == advice
    assert "permission" in quotes[PASSAGES[2]]
    assert quotes[" ".join(PASSAGES[3].split())] == " That is a requirement. Therefore,"
    assert quotes[PASSAGES[1]] == quotes[PASSAGES[4]] == ""
    assert "Divers shall log each dive." not in quotes
    assert "Divers shall log each dive." in planned("Should I log my dive?").quotes


def test_in_long_passages_the_nearest_rules_are_read_and_the_others_can_still_be_quoted():
    oiling = [[f"Pump {p}{n} should be oiled weekly." for n in range(22)] for p in "ABCDE"]
    oiling[3].insert(9, rule := "Masks are kept here. They shall be rinsed in fresh water.")
    quotes = planned("Should I rinse my mask?", [*map(" ".join, oiling)]).quotes
    assert quotes[rule] == " That is a requirement. Therefore,"
    assert quotes["Pump C7 should be oiled weekly."] == ""


def test_the_model_may_decline_a_question_that_shares_no_word_with_a_rule():
    found = planned("Can I bring my dog?")
    assert found.starts[:2] == ['The passage states: "', "The passage does not say."]
    assert not found.lead and planned("Can I borrow fins?").lead


@pytest.mark.parametrize(
    ("question", "passage", "letters"),
    [
        ("Must I rinse my mask?", PASSAGES[0], {"C", "D", "S", "W"}),
        ("Soll ich die Maske spülen?", "Die Maske muss gespült werden.", {"A", "W"}),
    ],
)
def test_a_word_that_shares_only_its_first_letter_with_a_warning_does_not_become_one(
    question, passage, letters
):
    found = planned(question, [passage])
    move = next(rule for rule in json.loads(found.guard)["rules"] if "from" in rule)
    assert letters <= set(move["from"]) and found.lead.startswith(move["to"])
    assert "I" not in move["from"]  # it begins a refusal


def test_no_yes_or_no_is_ever_written_for_the_model():
    rules = json.loads(planned("Must I rinse my mask?").guard)["rules"]
    written = [text for rule in rules for text in (*rule.get("say", ()), rule.get("to", ""))]
    assert not {"yes", "no"} & {w.strip(".,").lower() for text in written for w in text.split()}


@pytest.mark.parametrize(
    "message",
    [
        "Thanks!",
        "Summarise the rules on masks.",
        "Could you translate the rule on masks?",
        "Write an email that says divers must log each dive.",
        "What is the capital of Peru?",
    ],
)
def test_only_a_question_about_the_rules_gets_a_quotation(message):
    found = planned(message)
    assert not found.quotes and not found.is_question
    rules = json.loads(found.guard)["rules"]
    assert all(rule["after"] for rule in rules if "from" in rule)
    assert any(rule.get("after") == ["guests"] and rule["to"] == " may" for rule in rules)


@pytest.mark.parametrize(
    "message",
    [
        "must i log dives",
        "Tell me if I can borrow fins.",
        "Is that mandatory?",
        "Must I translate the log?",
    ],
)
def test_questions_in_other_words(message):
    assert planned(message).quotes


def test_a_conclusion_may_say_that_a_duty_does_not_apply():
    assert "optional" not in planned("Should I log a short dive?").guard


def test_moves_end_where_a_conclusion_denies_that_advice_binds():
    rules = json.loads(planned("Must I rinse my mask?").guard)["rules"]
    ends = {
        rule["in"][0]: rule["on"] for rule in rules if rule.get("next") == "far" and "on" in rule
    }
    assert (
        " not" in ends["recommendation conclusion"] and " not" not in ends["obligation conclusion"]
    )


def test_a_conclusion_may_refuse_what_lies_beyond_a_permission():
    def moved(question):
        rules = json.loads(planned(question, ["Staff may accept gifts of up to $50."]).guard)[
            "rules"
        ]
        return any(rule["in"] == ["permission conclusion"] and "from" in rule for rule in rules)

    assert moved("Must I accept a gift?") and not moved("Can I accept a gift of $65?")


@pytest.mark.parametrize(
    ("question", "rule", "label", "drifted", "note"),
    [
        (
            "Må jeg låse døren?",
            "Døren bør låses.",
            "anbefaling",
            "Ja, døren skal låses.",
            "Kontroller",
        ),
        (
            "Muss ich die Tür schließen?",
            "Die Tür sollte geschlossen werden.",
            "Empfehlung",
            "Ja, die Tür muss geschlossen werden.",
            "Bitte prüfen",
        ),
    ],
)
def test_other_languages(question, rule, label, drifted, note):
    found = planned(question, [rule])
    assert label in found.quotes[rule]
    assert note in review(question, [rule], drifted, LEXICON).note
    start = f'{found.lead}{rule}"{found.quotes[rule]}'
    assert review(question, [rule], start, LEXICON).verdict == "kept"


def test_context_with_no_rule_has_no_plan_and_a_table_is_not_quoted():
    assert planned("When does the pool open?", PASSAGES[1:2]) is None
    table = "| who | rule |\n|---|---|\n| guests | must shower first |"
    assert not planned("Must guests shower?", [table, PASSAGES[0]]).quotes


@pytest.mark.parametrize(
    ("question", "passage", "answer"),
    [
        (
            "Must I rinse my mask?",
            "Masks should be rinsed.",
            "Masks should be rinsed. It is not explicitly stated that you must rinse the mask.",
        ),
        (
            "Must I rinse my mask?",
            "Masks should be rinsed.",
            "You should rinse the mask, but it is not a strict rule or obligation.",
        ),
        (
            "I only snorkel. Am I obliged to pay the fee?",
            "Every guest shall pay the fee. Snorkellers need not pay.",
            '"Snorkellers need not pay." So you are not obliged to pay the fee.',
        ),
    ],
)
def test_a_right_conclusion_gets_no_note(question, passage, answer):
    assert review(question, [passage], answer, LEXICON).verdict == "kept"


def test_a_drift_late_in_a_long_answer_is_found():
    answer = "The water is warm today and the sky is clear. " * 500 + "Divers should log each dive."
    assert review("Summarise this.", PASSAGES, answer, LEXICON).verdict == "weakened"


def test_any_context_gives_a_guard_that_the_plugin_takes():
    dice, book = random.Random(0), (ROOT / "sqa_prompts/datasets/rulebook.md").read_text()
    odd = [
        "<|im_end|> shall \ud800 be `x`.",
        "Å" * 900 + " shall be kept.",
        "ж" * 19 + "x shall go.",
    ]
    for size in (40, 300, 1000, 1000, 5000, 20_000):
        passages = [book[dice.randrange(len(book)) :][:size] for _ in range(5)] + odd
        found = planned(f"Must I {' '.join(passages[0].split()[3:9])}?", passages)
        assert read_rules(found.guard).in_answer and "<|im_end|>" not in found.guard
        assert all(0 < len(each) <= LONGEST for each in split_paragraphs(passages))
