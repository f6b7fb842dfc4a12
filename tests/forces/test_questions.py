import random

import pytest

from rcd_io.errors import InputError
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.relevance import read_passages

RULE = "Guests shall sign the logbook."


def read(question, passage, lexicon=None):
    return read_passages(question, [passage], lexicon or Lexicon.load())


@pytest.mark.parametrize(
    ("question", "polar", "stance"),
    [
        ("Do I have to sign the logbook?", True, "required"),
        ("Is it forbidden to sign the logbook?", True, "forbidden"),
        ("May I sign the logbook?", True, "allowed"),
        ("Should I sign the logbook?", True, "should"),
        ("Is signing the logbook optional?", True, "optional"),
        ("Is it only a recommendation to sign the logbook?", True, "merely"),
        ("Do I have to sign the logbook or not?", True, "required"),
        ("When it rains, may we sign?", True, "allowed"),
        ("Can I sign if I have to?", True, "allowed"),
        ("Should I use the required form?", True, "should"),
        ("Must I sign the logbook, or is a card enough?", False, "required"),
        ("Can you tell me where to sign the logbook?", False, "allowed"),
        ("Må jeg dusje først?", True, "required"),
        ("Ist das Rauchen verboten?", True, "forbidden"),
    ],
)
def test_the_wording_gives_the_kind_of_question_and_its_stance(question, polar, stance):
    reading = read(question, RULE)
    assert (reading.polar, reading.stance) == (polar, stance)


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


def test_where_words_cannot_tell_there_is_a_rival():
    reading = read("Must I get the jab?", "Staff shall be screened. Staff should be vaccinated.")
    assert len(reading.rivals) == 1


def test_a_company_can_add_a_way_of_asking(tmp_path):
    (words := tmp_path / "words.yaml").write_text("en:\n  questions:\n    required: [a gate item]")
    asked = ("Is the logbook a gate item?", RULE)
    assert (read(*asked).stance, read(*asked, Lexicon.load(words)).stance) == (None, "required")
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


def test_a_clause_number_names_a_provision_and_is_no_quantity():
    passage = "4.1 Dogs shall be leashed. 4.2 Dogs should carry at most 3 tags."
    assert read("What does clause 4.2 say about dogs?", passage).governing.force == "recommendation"
    assert read("Under section 9, must dogs be leashed?", passage).governing.force == "obligation"


@pytest.mark.parametrize("question", ["Where is the ladder?", "Where can I find the ladder?"])
def test_no_provision_governs_a_question_of_fact(question):
    assert read(question, "The ladder is in the shed. Staff shall report falls.").governing is None
