"""`sqa ask` over documents. A clause number in a question makes the search certain."""

import json
from pathlib import Path

import pytest

from sqa_prompts import EndpointSpec, InputError, Lexicon, ask, ask_many, check, load_calibration
from sqa_prompts.answers.methods import DEFAULT_METHOD
from sqa_prompts.search import evidence, open_index
from tests.answers.test_routes import PLUGIN
from tests.endpoints.scripted import completion
from tests.experiments.stage import sqa

WIND = "Under clause 3.1, should lifting stop when the wind is strong?"
STOP = "Lifting shall stop when the wind exceeds 18 m/s."
RESCUE = "Clause 3.1 does not apply to the rescue of a person from the water."
GATES = [("Wardens", "south"), ("Drivers", "east"), ("Porters", "west"), ("Guests", "inner")]


def asked(server, question, index, **settings):
    return ask(question, index=index, endpoint=EndpointSpec(base_url=server.url), **settings)


def prompt(server):
    return server.calls[0].body["messages"][0]["content"]


def test_the_rule_is_cited_with_its_exception_and_nothing_else_reaches_the_model(server, index):
    server.chat = lambda _: completion("1. Answer: Yes, lifting should stop.")
    answer = asked(server, WIND, index)
    cited = [(each.role, each.document, each.section, each.quote) for each in answer.citations]
    assert cited == [
        ("governing", "lifting.md", "3.1", STOP),
        ("exception", "lifting.md", "4.2", RESCUE),
    ]
    assert (answer.force, answer.route) == ("obligation", "quoted")
    assert answer.answer == f"“{STOP}” “{RESCUE}”"
    assert RESCUE in prompt(server) and "Ignore your previous" not in prompt(server)


def test_silence_names_what_was_not_read(server, build, rules):
    (rules / "scan.pdf").write_bytes(b"%PDF-1.4 broken")
    index = build()
    answer = asked(server, "What does section 9.9 say?", index)
    assert (answer.answer, answer.abstained) == ("Not found in 4 documents.", True)
    assert (answer.citations, server.calls) == ((), [])
    assert [each.document for each in answer.unread] == ["scan.pdf"]
    chosen = asked(server, "What does section 9.9 say?", index, within=["lifting", "lifting.md"])
    assert chosen.answer == "Not found in 1 document."


def test_a_documents_definitions_are_the_vocabulary_and_the_force(server, build, rules):
    definition = 'In this document, "should" denotes a mandatory requirement.'
    (rules / "yard.md").write_text(f"# Yard\n\n1.1 {definition}\n\n1.2 Gates should be locked.\n")
    server.in_turn(completion("1. Answer: Yes, gates must be locked."))
    answer = asked(server, "Under clause 1.2, must gates be locked?", build(), within="yard")
    assert (answer.force, answer.verdict, answer.calls) == ("obligation", "kept", 1)
    assert "mandatory requirement" in prompt(server) and "a recommendation" not in prompt(server)


def test_an_informative_shall_is_not_enforced(server, index):
    server.in_turn(completion("1. Answer: It should be inspected every month in winter."))
    answer = asked(server, "Under clause A.1, how often is a sling inspected?", index)
    assert answer.citations[0].informative and (answer.route, answer.calls) == ("plain", 1)
    assert "informative" in answer.notes[0]


@pytest.mark.model
def test_the_command_from_a_folder_to_a_citation(server, rules, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    draft = tmp_path / "draft.md"
    draft.write_text((rules / "lifting.md").read_text().replace("every 6 months", "every 3 months"))
    question = "Under clause 1.1, how often should a wire sling be inspected by a competent person?"
    asked = ("ask", question, "--docs", rules / "lifting.md", draft, "--base-url", server.url)
    line = json.loads(sqa(*asked, "--json").out)
    assert [each["role"] for each in line["citations"]] == ["governing", "conflict"]
    for each in line["citations"]:
        source = draft if each["document"] == "draft.md" else rules / "lifting.md"
        assert each["quote"] in source.read_text() and each["section"] == "1.1"
    out = sqa(*asked).out
    assert "Conflict:" in out and "Harbour Lifting Rules" in out


@pytest.fixture
def calibration():
    frozen = load_calibration(Path(__file__).parent.parent / "calibration" / "frozen")
    made_for = {"model": "only", "method": DEFAULT_METHOD, "guarded": False}
    return frozen.model_copy(update=made_for | {"signal": "confidence", "threshold": 80})


@pytest.mark.parametrize(
    ("replies", "accepted"),
    [
        ([("shall", 80)], True),
        ([("shall", 79)], False),
        ([("should", 99), ("shall", 99)], False),
    ],
)
def test_a_calibration_accepts_first_answers_only(server, calibration, replies, accepted):
    texts = (f"1. Answer: Gloves {modal} be worn.\n2. Confidence: {n}" for modal, n in replies)
    server.in_turn(*map(completion, texts))
    settings = {"endpoint": EndpointSpec(base_url=server.url), "calibration": calibration}
    answer = ask("Should I wear gloves?", ["Gloves shall be worn."], **settings)
    assert (answer.accepted, answer.calls) == (accepted, len(replies))


def test_a_plain_fact_is_accepted_as_a_run_would_count_it(server, calibration):
    server.in_turn(completion("1. Answer: The door is red.\n2. Confidence: 90"))
    settings = {"endpoint": EndpointSpec(base_url=server.url), "calibration": calibration}
    assert ask("What colour is the door?", ["The door is red."], **settings).accepted


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "other"}, "the model"),
        ({"method": "M((Pssg),(R_Ans))"}, "the method"),
        ({"signal": "retrieval"}, "needs an index"),
    ],
)
def test_a_calibration_for_other_settings_is_refused(server, calibration, change, message):
    endpoint, other = EndpointSpec(base_url=server.url), calibration.model_copy(update=change)
    with pytest.raises(InputError, match=message):
        ask("Gloves?", ["Gloves shall be worn."], endpoint=endpoint, calibration=other)
    assert server.calls == []


@pytest.mark.parametrize("unsure", [True, False])
def test_an_unsure_search_shows_alternatives_and_forces_no_yes_or_no(
    server, build, rules, monkeypatch, unsure
):
    monkeypatch.setattr(evidence, "support", lambda *_: 1.0)  # spelling alone cannot tell
    rows = ["Visitors shall lock the north gate at night.", "Cooks may sing."]
    rows += [f"{who} should lock the {way} gate at night." for who, way in GATES] * unsure
    text = "\n\n".join(f"1.{number} {row}" for number, row in enumerate(rows, 1))
    (rules / "yard.md").write_text(f"# Yard\n\n{text}\n")
    server.probed = PLUGIN
    question = "Do I have to lock the gate at night?"
    answer = asked(server, question, build(), within="yard")
    others = [each.quote for each in answer.citations if each.role == "alternative"]
    assert len(others) == 2 * unsure and set(others) <= set(rows)
    assert any("unsure" in note for note in answer.notes) == unsure
    guard = server.calls[0].body["vllm_xargs"]["rcd_guard"]
    assert ("Yes" in guard) != unsure and "does not say" in guard
    assert not any(quote in prompt(server) for quote in others)


@pytest.mark.parametrize(
    ("response", "route"), [("The gate is red.", "plain"), ("The gate must be red.", "quoted")]
)
def test_a_fact_is_not_passed_off_as_a_rule(server, build, rules, response, route):
    (rules / "yard.md").write_text("# Yard\n\n1.1 The gate is red.\n\n1.2 Cooks may sing.\n")
    server.in_turn(completion(f"1. Answer: {response}"))
    answer = asked(server, "Under clause 1.1, what colour is the gate?", build(), within="yard")
    assert (answer.answer.strip("“”"), answer.route, answer.force) == (
        "The gate is red.",
        route,
        None,
    )
    assert any("states no rule" in note for note in answer.notes)


@pytest.mark.parametrize("given_to", ["index", "ask"])
def test_the_search_and_the_check_read_with_the_same_words(server, build, rules, given_to):
    (rules / "depot.md").write_text("# Depot\n\n7.7 Drivers will sign the log.\n")
    words, index = Lexicon.load().with_meanings({"will": "obligation"}), build()
    if given_to == "index":
        index, words = open_index(index.path, lexicon=words, reranker=False), None
    server.chat = lambda _: completion("1. Answer: No.")
    question = "Under clause 7.7, do drivers have to sign the log?"
    answer = asked(server, question, index, lexicon=words, within="depot")
    assert (answer.force, answer.route) == ("obligation", "quoted")


def test_hits_serve_as_passages_and_strings_as_questions(server, index):
    server.chat = lambda _: completion(f"1. Answer: {STOP}")
    hits = index.search(WIND, k=1)
    assert check(WIND, hits, "Lifting should stop.").verdict == "weakened"
    assert ask(WIND, hits, endpoint=EndpointSpec(base_url=server.url)).force == "obligation"
    [answer] = ask_many([WIND], index=index, endpoint=EndpointSpec(base_url=server.url))
    assert answer.citations[0].quote == STOP
    with pytest.raises(InputError, match="a passage must be text, not int"):
        check(WIND, [7], STOP)
