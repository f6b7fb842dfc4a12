"""The word and check steps, with a scripted model that drifts on demand."""

import random
import re
import threading

import pytest

from sqa_prompts import EndpointSpec, InputError, Question, ask_many
from sqa_prompts.checks import entailment
from tests.answers.conftest import PLUGIN, assert_quoted
from tests.answers.reader import Reader, calls_of, case_in
from tests.endpoints.scripted import completion, error

QUESTION = "When should the till be counted?"
POLAR = "Do I have to count the till at closing?"
RULE = "The till shall be counted at closing, unless the shop stays open overnight."
PASSAGE = f"{RULE} Receipts should be filed."
DRIFTED = "The till should be counted at closing."
FAITHFUL = RULE.replace("shall", "must")


def test_a_drifted_answer_is_asked_for_again_with_the_finding(asked, server):
    answer = asked(QUESTION, [PASSAGE], Reader(answer=[DRIFTED, FAITHFUL]))
    assert (answer.route, answer.verdict, answer.calls) == ("retried", "kept", 2)
    assert answer.answer == FAITHFUL
    [rejected] = answer.rejected
    assert rejected.answer.startswith(DRIFTED) and rejected.verdict == "weakened"
    _, earlier, complaint = calls_of(server, "answer")[1]["messages"]
    assert DRIFTED in earlier["content"]
    assert rejected.findings[0].message in complaint["content"] and RULE in complaint["content"]


@pytest.mark.parametrize(
    "second", [DRIFTED, completion("1. Answer: The till", "length"), error(400, "No.")]
)
def test_after_two_failures_the_provision_is_quoted_without_the_decision(asked, second):
    answer = asked(POLAR, [PASSAGE], Reader(answer=[DRIFTED, second]))
    assert_quoted(answer, RULE)
    assert (answer.force, answer.calls, answer.findings) == ("obligation", 2, ())
    assert any("did not word" in note for note in answer.notes) == (second is not DRIFTED)
    assert [each.quote for each in answer.citations] == [RULE]


@pytest.mark.parametrize(
    "response",
    [
        completion("1. Answer: The till shall", "length"),
        completion("2. Confidence: 90"),
        completion("I don't know."),
        completion("1. Answer: " + "The till is counted. " * 1000),
    ],
)
def test_half_an_answer_gives_way_to_the_rule(asked, response):
    assert_quoted(asked(POLAR, [PASSAGE], Reader(answer=response)), RULE)


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        (POLAR, "No."),
        (POLAR, "**No**,"),
        (POLAR, "It depends."),
        (POLAR, "Absolutely not."),
        (POLAR, "The answer is no."),
        (QUESTION, "Yes."),
    ],
)
def test_wording_that_opens_with_another_decision_is_never_delivered(asked, question, opening):
    answer = asked(question, [PASSAGE], Reader(decision="Yes", answer=f"{opening} {RULE}"))
    assert_quoted(answer, RULE)
    assert "undecided" in {each.kind for each in answer.rejected[0].findings}


def test_a_yes_without_a_comma_is_not_put_after_a_no(asked):
    rule = "Guests may use the pool until six."
    model = Reader(decision="No", answer="Yes guests may use the pool until six.")
    assert "Yes" not in asked("Can guests use the pool at nine?", [rule], model).answer


def test_no_one_is_not_a_no(asked):
    rule = "No one may enter the vault alone."
    answer = asked("Who may enter the vault alone?", [rule])
    assert (answer.answer, answer.decision, answer.route) == (rule, None, "plain")


def test_a_dropped_exception_is_not_let_through(asked):
    model = Reader(answer=["The till must be counted at closing.", FAITHFUL])
    assert "unless the shop stays open overnight" in asked(QUESTION, [PASSAGE], model).answer


def test_under_the_guard_code_copies_the_rule_after_a_decision(asked, server):
    server.probed = PLUGIN
    answer = asked(POLAR, [PASSAGE], Reader(answer=DRIFTED))
    assert (answer.answer, answer.decision) == (f"Yes, it is required. “{RULE}”", "yes")
    assert (answer.route, answer.calls, answer.verdict) == ("quoted", 0, "kept")


def test_a_guarded_wording_that_fails_the_check_gives_the_rule_alone(asked, server):
    server.probed = PLUGIN
    model = Reader(answer=f"Yes, it is required. {RULE} {DRIFTED}")
    answer = asked(POLAR, [PASSAGE], model, method="M((Pssg),(R_Ans,R_Conf))")
    assert_quoted(answer, RULE)
    assert (answer.calls, len(answer.rejected)) == (1, 1)


def test_wording_that_reverses_the_rule_gets_no_second_try(asked):
    model = Reader(answer=["The till must not be counted at closing.", FAITHFUL])
    assert_quoted(asked(POLAR, [PASSAGE], model), RULE)


def test_an_exception_that_the_model_does_not_name_is_cited(asked):
    answer = asked(
        "Who wears a helmet?", ["Visitors shall wear a helmet. This does not apply to the office."]
    )
    assert [each.role for each in answer.citations] == ["governing", "exception"]


def test_a_rule_that_starts_like_a_warning_is_checked(asked):
    rule = "Warning signs shall be posted at each entrance."
    answer = asked("Where do signs go?", [rule], Reader(answer="Warning signs may be posted."))
    assert_quoted(answer, rule)
    assert not answer.warning


def test_a_list_that_is_too_long_to_check_is_quoted(asked):
    rule = "Staff shall check:\n" + "".join(f"- the valve with number {n};\n" for n in range(800))
    answer = asked("Must I check the valves?", [rule])
    assert (answer.route, answer.decision) == ("quoted", None)


def test_an_exception_in_the_next_sentence_is_given_with_its_rule(asked):
    rule, exception = "Staff shall wear gloves.", "This does not apply to office staff."
    model = Reader(cites=("not apply", "shall wear"), decision="No")
    answer = asked("Do office staff have to wear gloves?", [f"{rule} {exception}"], model)
    assert answer.decision == "no" and answer.answer == f"No. {rule} {exception}"


def test_meaning_is_checked_by_default(server, monkeypatch):
    monkeypatch.setattr(
        entailment, "predict", lambda _, pairs: [entailment.Scores(0, 1)] * len(pairs)
    )
    server.chat = Reader(answer="Cooks must wash the pans in cold water.")
    questions = [Question("How are pans washed?", ["Cooks shall wash the pans in hot water."])]
    [answer] = ask_many(questions, endpoint=EndpointSpec(base_url=server.url))
    assert_quoted(answer, *questions[0].passages)


def test_without_the_guard_the_first_answer_is_given_with_its_findings(asked, server):
    server.probed = PLUGIN
    answer = asked(QUESTION, [PASSAGE], Reader(answer=DRIFTED), guard=False)
    assert (answer.answer, answer.route, answer.verdict) == (DRIFTED, "plain", "weakened")
    [body] = calls_of(server, "answer")
    assert answer.findings[0].provision_words and "vllm_xargs" not in body


@pytest.mark.parametrize(("text", "decision"), [(f"No. {RULE}", "no"), (RULE, None)])
def test_without_the_guard_the_decision_is_what_the_answer_says(asked, text, decision):
    answer = asked(POLAR, [PASSAGE], Reader(decision="Yes", answer=text), guard=False)
    assert (answer.answer, answer.decision) == (text, decision)


@pytest.mark.parametrize(
    ("probed", "route"),
    [
        (PLUGIN, "guarded"),
        (completion("."), "plain"),
        (error(400, "Unknown parameter: vllm_xargs"), "plain"),
        (error(403, "This field is not allowed."), "plain"),
    ],
)
def test_a_guard_is_sent_and_claimed_only_where_the_plugin_is(asked, server, probed, route):
    server.probed = probed
    answer = asked(QUESTION, [PASSAGE])
    assert answer.route == route
    guarded = [call.body for call in server.calls if "vllm_xargs" in call.body]
    assert guarded == (calls_of(server, "answer") if route == "guarded" else [])
    assert all("The till shall be" in body["vllm_xargs"]["rcd_guard"] for body in guarded)
    assert any("no rcd plugin" in note for note in answer.notes) == (route == "plain")


def test_a_guard_is_not_claimed_if_the_server_ignored_it(asked, server):
    """One server behind a balancer has the plugin, and the one that answers does not."""
    server.probed = PLUGIN
    answer = asked(QUESTION, [PASSAGE], Reader(answer=FAITHFUL))
    assert (answer.answer, answer.route) == (FAITHFUL, "plain")
    assert any("the guard did not act" in note for note in answer.notes)


def test_a_guard_that_the_server_refuses_gives_the_rule(asked, server):
    server.probed = PLUGIN
    answer = asked(QUESTION, [PASSAGE], Reader(answer=error(400, "rcd_guard has too many rules")))
    assert_quoted(answer, RULE)
    assert any("refused the guard" in note for note in answer.notes)


def test_a_guard_is_never_sent_with_a_json_schema(asked, server):
    server.probed = PLUGIN
    assert asked(QUESTION, [PASSAGE], constrained=True).route == "guarded"
    sent = calls_of(server, "answer")[0]
    assert "regex" in sent["structured_outputs"] and "response_format" not in sent


def test_a_fact_is_answered_and_cited_without_a_force(asked):
    fact = "The spare key hangs in the back office."
    model = Reader(cites="spare key", answer="It hangs in the back office.")
    answer = asked("Where does the spare key hang?", [f"{RULE} {fact}"], model)
    assert (answer.answer, answer.force) == ("It hangs in the back office.", None)
    assert [each.quote for each in answer.citations] == [fact]


def test_a_fact_is_not_passed_off_as_a_rule(asked):
    model = Reader(answer="The gate must be red.")
    assert_quoted(
        asked("What colour is the gate?", ["The gate is red."], model), "The gate is red."
    )


def test_a_list_is_copied_whole_by_code(asked):
    passage = "The log shall include:\n- the date;\n- the total; and\n- a signature."
    answer = asked("What must the log include?", [passage], model := Reader())
    assert_quoted(answer, passage)
    assert "answer" not in model.steps


@pytest.mark.parametrize(
    ("question", "rule", "word", "opening"),
    [
        ("Må jeg låse døren?", "Døren skal låses om kvelden.", "Yes", "Ja, det er påbudt."),
        ("Darf ich hier rauchen?", "Im Lager darf nicht geraucht werden.", "No", "Nein, das ist"),
        ("Do I have to lock the door?", "Die Tür muss abgeschlossen werden.", "Yes", "Yes, it is"),
    ],
)
def test_norwegian_and_german_are_copied_by_code(asked, question, rule, word, opening):
    answer = asked(question, [rule], model := Reader(decision=word))
    assert answer.answer.startswith(opening) and answer.answer.endswith(f". “{rule}”")
    assert answer.decision == word.lower() and "answer" not in model.steps


@pytest.mark.parametrize("concurrency", [1, 7])
def test_answers_keep_their_order_whatever_route_each_takes(server, concurrency):
    failures = random.Random(0).choices([0, 1, 2], k=30)
    later_one_worded = threading.Event()

    def word(body):
        place = int(re.search(r"case (\d+)", case_in(body))[1])
        if place == 3:
            later_one_worded.set()
        if place == 0 and concurrency > 1:
            assert later_one_worded.wait(30)
        return DRIFTED if len(body["messages"]) // 2 < failures[place] else FAITHFUL

    server.chat = Reader(answer=word)
    names = [str(place) for place in range(len(failures))]
    questions = (Question(f"(case {name}) {QUESTION}", [PASSAGE], name) for name in names)
    endpoint = EndpointSpec(base_url=server.url, concurrency=concurrency, retries=0)
    answers = ask_many(questions, endpoint=endpoint, meaning=False)
    expected = [("plain", "retried", "quoted")[count] for count in failures]
    assert [(each.id, each.route) for each in answers] == list(zip(names, expected, strict=True))


def test_bad_settings_are_refused_by_the_call_itself():
    with pytest.raises(InputError, match="no index"):
        ask_many([], within="handbook")
    with pytest.raises(InputError, match="for one, call ask"):
        ask_many("Must I?")


def test_passages_too_long_to_check_are_refused_before_any_call(asked, server):
    with pytest.raises(InputError, match="longer than 100,000"):
        asked(QUESTION, [f"{RULE} " * 1400])
    assert server.calls == []
