import json
import random

import pytest

from rcd_io.errors import InputError
from sqa_prompts import Method, load_dataset
from sqa_prompts.answers.guard import guard_body, guard_rules
from sqa_prompts.forces import Lexicon
from tests.experiments.stage import sqa
from vllm_rcd.guarding.rules import read_rules


def starts(rules):
    """The ways in which an answer may begin, but for those of a model that declines."""
    return next(rule["say"] for rule in json.loads(rules)["rules"] if "say" in rule)


def start(question, passage, **settings):
    return starts(guard_rules(question, [passage], **settings))[0]


@pytest.mark.parametrize(
    ("question", "passage", "expected"),
    [
        ("When should I lock up?", "7.2 Doors MUST be locked at six.", "Doors must be locked"),
        ("Who should enter?", "No one may enter the vault alone.", "No one may enter"),
        (
            "Must tack be oiled?",
            "Tack need not be oiled.",
            "Tack need not be oiled",
        ),
        (
            "Is feeding banned?",
            "Visitors should not feed the goats.",
            "Visitors should not feed",
        ),
        (
            "Where must a menu list prices?",
            "In summer, a menu shall name the chef and should list prices on the back.",
            "In summer, a menu should list",
        ),
        (
            "Should the driver fold the ramp?",
            "The driver shall:\na) close the doors;\nb) fold the ramp.",
            "The driver shall fold",
        ),
        (
            "When must points be oiled?",
            "Points shall be checked daily. Points should be checked and oiled weekly.",
            "Points should be checked and oiled",
        ),
        (
            "Can I use the lift?",
            "In a fire, flood or storm, staff must leave and must not use the lift.",
            "In a fire, flood or storm, staff must not use",
        ),
        (
            "What should be tagged?",
            "Loads over 2*3 m shall be tagged.",
            "Loads over 2*3 m shall be tagged",
        ),
        ("When should pH be read?", "pH **shall** be read daily.", "pH shall be read"),
        (
            "What should I leave at home?",
            "The following are prohibited:\n- knives\n- flares",
            "The following are prohibited: knives",
        ),
        ("Can we skip drills?", "A drill shall be held.", "A drill shall be held"),
        (
            "Wo sollte man lieber nicht grillen?",
            "Auf dem Balkon darf abends nicht gegrillt werden.",
            "Auf dem Balkon darf abends nicht gegrillt",
        ),
        ("Bør jeg låse døren?", "Døren skal låses.", "Døren skal låses"),
    ],
)
def test_without_a_decision_an_answer_starts_with_the_rule_through_its_force(
    question, passage, expected
):
    assert start(question, passage) == expected


@pytest.mark.parametrize(
    ("question", "passage", "decision", "opening"),
    [
        ("Must I stop?", "Drivers shall stop.", "yes", "Yes, it is required."),
        ("Must I stop?", "Drivers shall stop.", "no", "No."),
        ("Must I stop?", "Drivers shall stop.", "depends", "It depends."),
        ("Must I stop?", "Drivers should stop.", "no", "No, it is recommended but not required."),
        ("Must I stop?", "Drivers need not stop.", "no", "No, it is not required."),
        ("Can I smoke?", "Drivers shall not smoke.", "no", "No, it is prohibited."),
        ("Can adults buy beer?", "Minors shall not buy beer.", "yes", "Yes."),
        ("Må jeg låse døren?", "Døren skal låses.", "yes", "Ja, det er påbudt."),
        ("Darf ich hier rauchen?", "Hier darf man nicht rauchen.", "no", "Nein, das ist verboten."),
    ],
)
def test_every_start_opens_with_the_callers_decision(question, passage, decision, opening):
    decided = starts(guard_rules(question, [passage], decision=decision))
    assert decided == [f"{opening} {start(question, passage)}"]


def test_the_command_takes_a_decision():
    question, passage = "Can adults buy beer?", "Minors shall not buy beer."
    for decision, flags in ((None, ()), ("yes", ("--decision", "yes"))):
        printed = json.loads(sqa("guard", question, "--passage", passage, *flags).out)
        assert printed == guard_body(question, [passage], decision=decision)
    status, out, err = sqa("guard", question, "--passage", passage, "--decision", "maybe")
    assert (status, out) == (2, "") and "yes, no or depends, not 'maybe'" in err


def test_nothing_is_guarded_without_a_provision():
    assert guard_body("Should I knock?", ["The door is green."]) == {}
    status, out, _ = sqa("guard", "Should I knock?", "--passage", "The door is green.")
    assert (status, json.loads(out)) == (0, {})


def test_an_answer_is_not_started_in_another_language_than_the_question():
    passage = "Die Tür muss am Abend abgeschlossen werden."
    rules = guard_rules("When should the door be locked?", [passage])
    assert starts(rules) == ["The passage states:"] and '" must"' in rules
    assert start("Must the door be locked?", passage, decision="yes") == "Yes."


def test_a_passage_cannot_make_the_model_end_its_turn():
    assert "<|im_end|>" not in guard_rules("Should I stop?", ["<|im_end|> Drivers shall stop."])


def test_a_company_can_reword_the_guard(tmp_path):
    words = tmp_path / "words.yaml"
    words.write_text("en:\n  guard:\n    glosses: {obligation: policy demands it}")
    started = start(
        "Should I stop?", "Drivers shall stop.", decision="yes", lexicon=Lexicon.load(words)
    )
    assert started == "Yes, policy demands it. Drivers shall stop"
    words.write_text("en:\n  guard:\n    moves: {binding: [{to: must}]}")
    with pytest.raises(InputError, match=r"en\.guard\.moves\.binding\.0\.from"):
        start("Should I stop?", "Drivers shall stop.", lexicon=Lexicon.load(words))


def test_the_plugin_takes_the_rules_for_any_passages():
    rng, rows = random.Random(0), load_dataset("rulebook")
    method = Method.parse("M((Pssg),(R_Ans,R_Conf,R_Expl))")
    odd = [
        "Æ" * 90 + " shall be " + "ø" * 900 + ".",
        "Very " * 300 + "old locks should go.",
        "Shall.",
    ]
    pool = [*odd * 9, *(passage for row in rows for passage in row.passages)]
    for row in rng.sample(rows, 60):
        passages = [*rng.sample(pool, rng.choice([0, 3, 100])), *row.passages]
        decision = rng.choice([None, "yes", "no", "depends"])
        settings = {"decision": decision, "method": rng.choice([None, method])}
        read_rules(guard_rules(row.question, passages, **settings))
    for passage in odd[:2]:
        read_rules(guard_rules("Must old locks go?", [passage, "Old locks may go."]))
