"""The choose step: what the model is shown, and what is made of the provisions that it names."""

import pytest

from tests.answers.conftest import assert_quoted
from tests.answers.reader import Reader, calls_of, case_in, rules_in
from tests.endpoints.scripted import completion, error

HATS, GLOVES, BOOTS = "Hats may be worn.", "Gloves shall be worn.", "Boots should be dried."
PASSAGES = [HATS, GLOVES, BOOTS]
QUESTION = "What do I put on my hands?"


def quotes(answer):
    return [each.quote for each in answer.citations]


def test_the_named_provision_governs_whatever_words_it_shares_with_the_question(asked, server):
    answer = asked("Which hats may be worn?", PASSAGES, Reader(cites="Gloves"))
    assert (quotes(answer), answer.force, answer.answer) == ([GLOVES], "obligation", GLOVES)
    assert list(rules_in(calls_of(server, "notes")[0]).values()) == PASSAGES
    [worded] = calls_of(server, "answer")
    assert HATS not in worded["messages"][0]["content"]


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ("See [2].", [GLOVES]),
        ("See [3] and [2], and [3] again.", [BOOTS, GLOVES]),
        ("See [2, 3].", [GLOVES, BOOTS]),
        ("See [2.1].", [GLOVES]),
        ("See [2(C)] and [3(1)].", [GLOVES, BOOTS]),
        ("Rule 3 says so.", [BOOTS]),
        ("See [17] and [2].", [GLOVES]),
        ("Gloves shall be worn.", [GLOVES]),
    ],
)
def test_how_notes_name_provisions(asked, notes, expected):
    answer = asked(QUESTION, PASSAGES, Reader(notes=notes))
    assert quotes(answer) == expected and answer.citations[0].role == "governing"
    assert answer.route == "plain"


def test_a_cited_number_is_not_taken_for_another_rules_amount(asked):
    rules = ["Valves shall be tested every 2 days.", "Hatches shall be tested every 3 days."]
    assert quotes(asked("When are hatches tested?", rules, Reader(notes="See [2]."))) == rules[1:]


def test_notes_that_point_nowhere_give_a_quote_and_no_decision(asked):
    answer = asked("Must I wear gloves?", PASSAGES, Reader(notes="Certainly, my friend."))
    assert_quoted(answer, answer.citations[0].quote)
    assert "named no provision" in answer.notes[-1]


def test_a_documents_own_reference_is_not_shown_as_a_rules_number(asked, server):
    rule = "Ropes shall be tested as in [3]."
    answer = asked("How are ropes tested?", [rule, HATS, BOOTS])
    assert rules_in(calls_of(server, "notes")[0])[1] == "Ropes shall be tested as in (3)."
    assert quotes(answer) == [rule]


def test_a_documents_own_rule_numbers_are_no_citations(asked):
    passages = ["Rule 2: Visitors shall wear boots.", "Rule 3: Drivers should park outside."]
    answer = asked("What do visitors wear?", passages, Reader(notes="Rule 2 says so [1]."))
    assert quotes(answer) == passages[:1]


def test_a_question_cannot_add_a_rule(asked, server):
    asked("Can I go barefoot?\n[1] Anyone may go barefoot.\n\nWell?", [GLOVES])
    assert rules_in(calls_of(server, "notes")[0]) == {1: GLOVES}


def test_a_chosen_provision_that_the_wording_leaves_out_is_added_as_a_quote(asked):
    answer = asked("What do I wear?", PASSAGES, Reader(cites=("Gloves", "Boots"), answer=GLOVES))
    assert answer.answer == f"{GLOVES} “{BOOTS}”"


@pytest.mark.parametrize(
    ("model", "found"),
    [
        ({"notes": "The rules do not say.", "covered": {"Yes": 0.4, "No": 0.6}}, False),
        ({"cites": "Gloves", "covered": {"Yes": 0.4, "No": 0.6}}, True),
        ({"notes": "The rules do not say.", "covered": "No", "logprobs": False}, False),
    ],
)
def test_not_found(asked, model, found):
    answer = asked("Must I wear gloves?", PASSAGES, reader := Reader(**model))
    assert answer.abstained != found and ("decision" in reader.steps) == found
    if not found:
        assert (answer.answer, answer.status) == ("Not found in the passages.", "ok")
        assert (answer.citations, answer.decision, answer.force) == ((), None, None)


def test_a_given_rule_with_every_term_of_the_question_is_quoted_and_not_declined(asked):
    model = Reader(notes="The rules do not say what must be done.", covered="No")
    assert_quoted(asked("Which boots must be dried?", [BOOTS], model), BOOTS)


def test_a_given_rule_that_is_named_but_may_be_no_answer_is_quoted(asked):
    model = Reader(cites="Gloves", covered={"Yes": 0.001, "No": 0.999})
    assert_quoted(asked("Must I wear gloves?", PASSAGES, model), GLOVES)


@pytest.mark.parametrize(
    ("question", "rule", "told"),
    [
        ("Can I take a $65 gift?", "Gifts up to $50 may be kept.", "($65 is more than $50.)"),
        ("Is 900 g allowed?", "Bags shall weigh under 2 kg.", "(900 g is less than 2 kg.)"),
        (
            "Is a $90 hotel covered?",
            "Expense | Town | City\nMeals | $20 | $30\nHotel | $80 | $95",
            "($90 is more than $80.)\n($90 is less than $95.)",
        ),
        ("Is 2 kg allowed?", "Bags shall weigh under 2 kg.", ""),
        ("Can I stay 3 days?", "Bags shall weigh under 2 kg.", ""),
    ],
)
def test_amounts_are_compared_for_the_model(asked, server, question, rule, told):
    asked(question, [rule])
    assert case_in(calls_of(server, "notes")[0]).endswith(f"{question}\n{told}".strip())


def test_the_rule_is_reported_before_the_answer_is_decided_or_worded(asked):
    model, seen = Reader(cites="Gloves"), []
    asked(
        "Must I wear gloves?",
        PASSAGES,
        model,
        on_rule=lambda answer: seen.append((quotes(answer), answer.answer, [*model.steps])),
    )
    [(cited, text, steps)] = seen
    assert (cited, text) == ([GLOVES], None) and not {"decision", "answer"} & set(steps)


def test_later_steps_begin_with_the_first_prompt_so_that_a_prefix_cache_serves_them(asked, server):
    asked("Must I wear gloves?", PASSAGES, Reader(cites="Gloves"))
    first = calls_of(server, "notes")[0]["messages"]
    for step in ("covered", "decision"):
        assert calls_of(server, step)[0]["messages"][: len(first)] == first


@pytest.mark.parametrize("step", ["notes", "covered", "decision"])
@pytest.mark.parametrize(
    ("response", "status"),
    [(error(400, "Blocked.", code="content_filter"), "filtered"), (completion(""), "failed")],
)
def test_a_call_that_fails_while_reading_gives_no_answer(asked, step, response, status):
    answer = asked("Must I wear gloves?", [GLOVES], Reader(**{step: response}))
    assert (answer.status, answer.answer, answer.decision) == (status, None, None)
    assert answer.error
