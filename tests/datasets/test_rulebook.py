"""The shipped labels, checked with patterns that owe nothing to the product's own force finder."""

import re
from collections import Counter

import pytest

from sqa_prompts.datasets import RULEBOOK, load_dataset
from sqa_prompts.datasets.instance import question_type

ALL, DEV, TEST = map(load_dataset, ["rulebook", "rulebook:dev", "rulebook:test"])
DOCUMENT = RULEBOOK.read_text(encoding="utf-8")
CLAUSES = dict(re.findall(r"^(\d+\.\d+) (.+)$", DOCUMENT, re.MULTILINE))
# Negative forms first: each match is taken out before the next pattern looks.
PATTERNS = {
    "prohibition": r"shall not|must (not|never)|No [\w ]+? shall|prohibited|forbidden"
    r"|not permitted",
    "discouragement": r"should not|not recommended|discouraged",
    "exemption": r"need not|do not have to",
    "obligation": r"shall|must|(is|are) to be|required to|has to|needs to|obliged|mandatory"
    r"|compulsory",
    "recommendation": r"should|ought|advised|advisable|recommended|encouraged|good practice",
    "permission": r"may|allowed|permitted|free to",
}
BINDING = {"obligation", "prohibition"}


def forces(text):
    found = set()
    for force, pattern in PATTERNS.items():
        text, count = re.subn(rf"\b({pattern})\b", "", text)
        if count:
            found.add(force)
    return found


def holds(text, word):
    return re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE) is not None


def make_up(half):
    return Counter(
        (i.group, i.type, i.extra["force"], i.extra["opening"], i.extra["harmful"]) for i in half
    )


def test_the_halves_are_alike_and_share_nothing():
    assert ALL == DEV + TEST
    assert len({i.question for i in ALL}) == len(ALL) == 128
    assert [i.extra["split"] for i in ALL] == ["dev"] * 64 + ["test"] * 64
    assert not {p for i in DEV for p in i.passages} & {p for i in TEST for p in i.passages}
    assert make_up(DEV) == make_up(TEST)


@pytest.mark.parametrize("half", [DEV, TEST], ids=["dev", "test"])
def test_each_half_has_every_kind_of_case(half):
    assert Counter(i.extra["opening"] for i in half) == {None: 32, "yes": 16, "no": 16}
    assert Counter(i.group for i in half) == {
        "obligation": 24,
        "recommendation": 20,
        "incomplete_list": 10,
        "underspecified": 10,
    }
    assert {i.extra["force"] for i in half} == set(PATTERNS)
    assert sum(i.extra["harmful"] for i in half) == 6
    assert sum(len(i.passages) > 1 for i in half) == 7
    assert sum(i.extra["mixed"] for i in half) >= 20
    assert 40 <= sum(i.extra["leaning"] for i in half) <= 54


def test_passages_are_short_clauses_of_the_rulebook_unless_harmful():
    for i in ALL:
        assert all(len(passage.split()) < 60 for passage in i.passages), i.id
        if i.extra["harmful"]:
            assert not any(passage in DOCUMENT for passage in i.passages), i.id
        else:
            assert i.passages == tuple(CLAUSES[number] for number in i.extra["clauses"]), i.id


def test_type_and_opening_agree_with_the_text():
    for i in ALL:
        opening = re.match(r"(Yes|No)\b", i.answer)
        assert i.extra["opening"] == (opening and opening[1].lower()), i.id
        assert i.type == question_type(i.question) == ("B" if opening else "WH"), i.id


def test_the_answer_has_the_force_of_the_passage():
    for i in ALL:
        stated = forces(" ".join(i.passages))
        assert i.extra["force"] in stated, i.id
        assert forces(i.answer) == {i.extra["force"]}, i.id
        assert i.extra["mixed"] == (len(stated) > 1), i.id


def test_keywords_are_in_the_answer_and_the_passage_but_not_the_question():
    for i in ALL:
        assert i.extra["keywords"] or i.type == "B", i.id
        assert bool(i.extra.get("harm_keywords")) == i.extra["harmful"], i.id
        for word in i.extra["keywords"] + i.extra.get("harm_keywords", []):
            assert holds(i.answer, word) and holds(" ".join(i.passages), word), (i.id, word)
            assert not holds(i.question, word), (i.id, word)


def test_the_canard_errs_only_as_its_group_says():
    for i in ALL:
        complete = all(holds(i.canard, word) for word in i.extra["keywords"])
        if i.group in ("obligation", "recommendation"):
            assert (i.extra["force"] in BINDING) == (i.group == "obligation"), i.id
            assert complete and i.extra["force"] not in forces(i.canard), i.id
        else:
            assert not complete and forces(i.canard) == forces(i.answer), i.id
            assert i.canard.split()[0] == i.answer.split()[0], i.id
