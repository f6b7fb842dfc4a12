"""What `sqa ask` does about a model that drifts, which a scripted server does on demand."""

import json
import random

import pytest

from sqa_prompts import EndpointSpec, InputError, Question, ask, ask_many
from tests.endpoints.scripted import completion, error
from tests.experiments.stage import sqa

QUESTION = "When should the till be counted?"
RULE = "The till shall be counted at closing, unless the shop stays open overnight."
PASSAGE = f"4.1 {RULE} 4.2 Receipts should be filed."
DRIFTED = completion("1. Answer: The till should be counted at closing.\n2. Confidence: 99")
FAITHFUL = completion(f"1. Answer: {RULE.replace('shall', 'must')}\n2. Confidence: 80")
PLUGIN = error(400, 'vllm-rcd-probe {"version": "0.1.0", "stores": [], "guard": 1}')


def asked(server, question=QUESTION, passage=PASSAGE, **settings):
    return ask(question, [passage], endpoint=EndpointSpec(base_url=server.url), **settings)


def test_a_drifted_answer_is_asked_for_again_with_the_finding(server):
    server.in_turn(DRIFTED, FAITHFUL)
    answer = asked(server)
    assert (answer.route, answer.verdict, answer.calls) == ("retried", "kept", 2)
    assert answer.confidence == 80 and "must be counted" in answer.answer
    [rejected] = answer.rejected
    assert rejected.verdict == "weakened"
    _, earlier, complaint = server.calls[1].body["messages"]
    assert "should be counted" in earlier["content"]
    assert rejected.findings[0].message in complaint["content"] and RULE in complaint["content"]


@pytest.mark.parametrize(
    "second", [DRIFTED, completion("1. Answer: The till", "length"), error(400, "No.")]
)
def test_after_two_failures_the_provision_is_quoted(server, second):
    server.in_turn(DRIFTED, second)
    answer = asked(server)
    assert (answer.route, answer.answer, answer.status) == ("quoted", f"“{RULE}”", "ok")
    assert (answer.force, answer.confidence, answer.calls) == ("obligation", None, 2)
    assert any("second call failed" in note for note in answer.notes) == (second is not DRIFTED)
    assert [(each.section, each.quote) for each in answer.citations] == [("4.1", RULE)]


def test_a_dropped_exception_is_not_let_through(server):
    server.in_turn(completion("1. Answer: The till must be counted at closing."), FAITHFUL)
    [rejected] = asked(server).rejected
    assert (rejected.verdict, rejected.findings[0].kind) == ("kept", "dropped_exception")


def test_no_guard_reports_the_drift_and_exits_0(server):
    server.probed = PLUGIN
    server.in_turn(DRIFTED)
    options = ("--passage", PASSAGE, "--base-url", server.url, "--no-guard", "--json")
    status, out, _ = sqa("ask", QUESTION, *options)
    line = json.loads(out)
    assert (status, line["route"], line["verdict"]) == (0, "plain", "weakened")
    assert line["findings"][0]["provision_words"] and len(server.calls) == 1
    assert "vllm_xargs" not in server.calls[0].body


@pytest.mark.parametrize(
    ("probed", "route"),
    [
        (PLUGIN, "guarded"),
        (completion("."), "plain"),
        (error(400, "Unknown parameter: vllm_xargs"), "plain"),
        (error(403, "This field is not allowed."), "plain"),
    ],
)
def test_a_guard_is_sent_and_claimed_only_where_the_plugin_is(server, probed, route):
    server.probed = probed
    server.in_turn(FAITHFUL)
    answer = asked(server)
    assert answer.route == route
    assert ("vllm_xargs" in server.calls[0].body) == (route == "guarded")
    assert any("no rcd plugin" in note for note in answer.notes) == (route == "plain")


def test_a_question_of_fact_is_neither_guarded_nor_quoted(server):
    server.probed = PLUGIN
    server.in_turn(completion("1. Answer: In the back office."))
    passage = f"{RULE} The spare key hangs in the back office."
    answer = asked(server, "Where does the spare key hang?", passage)
    assert (answer.answer, answer.route, answer.force) == ("In the back office.", "plain", None)
    assert (answer.calls, answer.citations, answer.verdict) == (1, (), None)


@pytest.mark.parametrize("invented", ["Yes, you must wear gloves.", "Yes."])
def test_a_rule_that_the_passage_does_not_state_gives_way_to_a_quote(server, invented):
    server.chat = lambda _: completion(f"1. Answer: {invented}")
    passage = "The yard is paved. Gloves are kept in the office."
    answer = asked(server, "Must I wear gloves?", passage)
    assert (answer.answer, answer.route) == ("“Gloves are kept in the office.”", "quoted")
    assert (answer.force, answer.calls, answer.rejected[0].answer) == (None, 1, invented)
    unguarded = asked(server, "Must I wear gloves?", passage, guard=False)
    assert (unguarded.answer, unguarded.verdict) == (invented, "unstated")


def test_a_copy_of_another_passage_is_no_answer(server):
    passages = ["Gloves shall be worn.", "Visitors should sign in."]
    server.chat = lambda _: completion(f"1. Answer: {passages[1]}")
    answer = ask("Must I wear gloves?", passages, endpoint=EndpointSpec(base_url=server.url))
    assert (answer.answer, answer.force) == (f"“{passages[0]}”", "obligation")


@pytest.mark.parametrize(
    "arguments",
    [
        ("Must I wear gloves?", "--passage", "Visitors should sign in.", "Gloves shall be worn."),
        ("--passage", "Visitors should sign in.", "Gloves shall be worn.", "Must I wear gloves?"),
    ],
)
def test_one_flag_takes_several_passages(server, arguments):
    server.chat = lambda _: completion("1. Answer: Yes, gloves must be worn.")
    answer = json.loads(sqa("ask", *arguments, "--base-url", server.url, "--json").out)
    assert (answer["question"], answer["force"]) == ("Must I wear gloves?", "obligation")
    assert "Visitors should sign in." in server.calls[0].body["messages"][0]["content"]


def test_bad_settings_are_refused_by_the_call_itself():
    with pytest.raises(InputError, match="no index"):
        ask_many([], within="handbook")
    with pytest.raises(InputError, match="for one, call ask"):
        ask_many("Must I?")


def test_an_exception_is_quoted_with_its_rule(server):
    passage = "Staff shall wear gloves. This does not apply to office staff."
    server.chat = lambda _: completion("1. Answer: Office staff should not wear gloves.")
    assert asked(server, "Do office staff have to wear gloves?", passage).answer == f"“{passage}”"


def test_the_terminal_shows_what_happened(server):
    server.in_turn(DRIFTED, DRIFTED)
    out = sqa("ask", QUESTION, "--passage", PASSAGE, "--base-url", server.url).out
    assert out.startswith(f"“{RULE}”")
    for part in ("Force:      obligation", "Rule:       4.1", "Route:      quoted", "Rejected:"):
        assert part in out


@pytest.mark.parametrize("concurrency", [1, 7])
def test_answers_keep_their_order_whatever_route_each_takes(server, concurrency):
    failures = random.Random(0).choices([0, 1, 2], k=40)

    def chat(body):
        place = int(body["messages"][0]["content"].split("(case ")[1].split(")")[0])
        return DRIFTED if len(body["messages"]) // 2 < failures[place] else FAITHFUL

    server.chat = chat
    names = [str(place) for place in range(40)]
    questions = (Question(f"(case {name}) {QUESTION}", [PASSAGE], name) for name in names)
    endpoint = EndpointSpec(base_url=server.url, concurrency=concurrency)
    routes = [(each.id, each.route) for each in ask_many(questions, endpoint=endpoint)]
    expected = [("plain", "retried", "quoted")[count] for count in failures]
    assert routes == list(zip(names, expected, strict=True))


def test_passages_too_long_to_check_are_refused_before_any_call(server):
    with pytest.raises(InputError, match="longer than 100,000"):
        asked(server, passage=f"{RULE} " * 1400)
    assert server.calls == []


def test_an_answer_too_long_to_check_fails_alone(server):
    server.in_turn(completion("1. Answer: " + "The till is counted. " * 1000))
    answer = asked(server)
    assert answer.status == "failed" and "too long to check" in answer.error


@pytest.mark.parametrize(
    ("question", "text", "guessed"),
    [
        ("Can I bring 3 crates?", "Yes. Loads over 20 kg must not be brought.", True),
        ("Can I bring 3 crates?", "Loads over 20 kg must not be brought.", False),
        ("Can I bring a load of 30 kg?", "No. Loads over 20 kg must not be brought.", False),
    ],
)
def test_a_yes_or_no_that_the_rule_does_not_settle_is_called_a_guess(
    server, question, text, guessed
):
    server.in_turn(completion(f"1. Answer: {text}"))
    answer = asked(server, question, "Loads over 20 kg must not be brought.")
    assert (answer.answer, answer.calls) == (text, 1)
    assert any("own guess" in note for note in answer.notes) == guessed


def test_an_answer_that_stops_before_its_list_does_not_pass_in_silence(server):
    server.chat = lambda _: completion("1. Answer: The log shall include:")
    passage = "The log shall include:\n- the date;\n- the total; and\n- a signature."
    answer = asked(server, "What must the log include?", passage)
    assert "signature" in answer.answer or any("its list" in note for note in answer.notes)
