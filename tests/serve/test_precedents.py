"""An approved answer, and the same question in other words."""

import pytest

from sqa_prompts.serve import approvals
from tests.answers.reader import calls_of, case_in, rules_in
from tests.serve.conftest import BONUS, NOTHING, VISITORS, model

RIGHT = "Visitors shall sign in, also at night."
OTHER_WORDS = "Is a guest's signature needed?"


@pytest.fixture(autouse=True)
def always_near(monkeypatch):
    """The tests' embedder compares only spelling."""
    monkeypatch.setattr(approvals, "_NEAR", -1)


def correct(asker, owner, question, *answer, **fields):
    asker.ask(question)
    assert owner.correct(asker.turn, *answer, **fields).status_code == 200


@pytest.mark.parametrize(("same", "is_shown"), [(0.8, True), (0.7, False)])
def test_the_model_sees_it_only_for_the_same_question(site, server, same, is_shown):
    ann = site.person()
    correct(ann, ann, VISITORS, RIGHT, "Visitors shall", decision="yes")
    server.chat = model(same={"Same": same, "Opposite": 1 - same}, cites="", covered="Yes")
    ann.ask(OTHER_WORDS)
    assert calls_of(server, "same")[0]["messages"][-1]["content"].endswith(OTHER_WORDS)
    notes = calls_of(server, "notes")[-1]
    assert (RIGHT in case_in(notes)) == is_shown
    if is_shown:
        [number] = [n for n, rule in rules_in(notes).items() if "Visitors shall" in rule]
        assert f"{RIGHT} [{number}]" in case_in(notes)


def test_its_rule_is_read_even_if_the_search_misses_it(site, server, monkeypatch):
    ann = site.person()
    correct(ann, ann, VISITORS, RIGHT, "Visitors shall", decision="yes")
    monkeypatch.setattr("sqa_prompts.search.Index.candidates", lambda *_, **__: [])
    server.chat = model(same="Same", cites="Visitors shall", covered="Yes")
    card = ann.ask(OTHER_WORDS)
    assert card.startswith("Yes") and "Visitors shall" in card
    assert "Approved" not in card  # it is the model's own answer


@pytest.mark.parametrize(
    ("same", "logprobs", "is_given"), [(0.97, True, True), (0.9, True, False), (0.97, False, False)]
)
def test_one_that_cites_no_rule_is_given_with_a_caution(site, server, same, logprobs, is_given):
    ann, bob = site.person(), site.person()
    correct(ann, ann, NOTHING, "By the slipway.")
    server.chat = model(same={"Same": same, "Different": 1 - same}, logprobs=logprobs)
    card = bob.ask("Where do canoes go?")
    assert ("By the slipway." in card, "in other words" in card) == (is_given, is_given)
    said = bob.chat("Where do canoes go?").json()["choices"][0]["message"]["content"]
    assert said.count("in other words") == is_given
    assert "kayak" not in card and "Approved" not in card


def test_a_model_compares_no_language_that_it_cannot_read(site, server, monkeypatch):
    ann = site.person()
    correct(ann, ann, NOTHING, "By the slipway.")
    monkeypatch.setattr("sqa_prompts.answers.deciding._fitted", lambda _: {"cannot_read": ["no"]})
    server.chat = model(same="Same")
    assert "slipway" not in ann.ask("Hvor kan jeg sette fra meg kajakken min når jeg er på jobb?")


def test_it_reaches_neither_the_model_nor_a_person_without_its_source(company, server, docs):
    ann, bob = company.person("ann", "HR"), company.person("bob")
    correct(ann, company.owner, BONUS, "It is capped, says Olga.", "zephyr", everyone=True)
    server.chat = model(same="Same")
    before = len(server.calls)
    assert "Olga" not in bob.ask("Is there a limit to the pool?")
    assert not any("zephyr" in str(call.body).lower() for call in server.calls[before:])

    ann.ask("Is there a limit to the pool?")
    assert "says Olga" in case_in(calls_of(server, "notes")[-1])
    company.write(docs / "pay.md", "The zephyr bonus pool may be of any size.")
    ann.ask("Is there a limit to the pool?")
    assert "says Olga" not in case_in(calls_of(server, "notes")[-1])
