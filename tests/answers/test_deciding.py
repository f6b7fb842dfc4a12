"""The decide step: a Yes or No is the model's, and is given only when the model is sure."""

import pytest

from rcd_io.text import read_packaged
from sqa_prompts import Lexicon
from sqa_prompts.answers import deciding
from sqa_prompts.forces.questions import asks_yes_or_no, cues_for
from tests.answers.conftest import assert_quoted
from tests.answers.reader import Reader, calls_of, one_word, step_of
from tests.endpoints.scripted import completion, error, models

RULE = "Minors shall not buy fireworks."
QUESTION = "Can adults buy fireworks?"


@pytest.mark.parametrize(
    ("question", "word", "opening"),
    [
        (QUESTION, "Yes", "Yes. "),
        ("I am 12. Can I buy fireworks?", "No", "No, it is prohibited. "),
    ],
)
def test_the_answer_opens_with_the_models_decision(asked, question, word, opening):
    answer = asked(question, [RULE], Reader(decision=word))
    assert (answer.decision, answer.answer) == (word.lower(), opening + RULE)
    assert (answer.force, answer.verdict) == ("prohibition", "kept")


def test_a_yes_stands_for_an_asker_whom_the_rule_does_not_cover(asked):
    assert asked("I am 40. Can I buy fireworks?", [RULE]).decision == "yes"


def test_an_opening_that_the_model_writes_itself_is_not_repeated(asked):
    answer = asked(QUESTION, [RULE], Reader(answer=f"Yes. {RULE}"))
    assert (answer.decision, answer.answer) == ("yes", f"Yes. {RULE}")


@pytest.mark.parametrize(
    "decision",
    [
        {"Yes": 0.55, "No": 0.45},
        {"No": 0.5, "Depends": 0.3, "Yes": 0.2},
        {"Depends": 0.4, "No": 0.3, "Yes": 0.3},
        {"Perhaps": 0.98, "Yes": 0.01},
    ],
)
def test_an_unsure_model_gives_the_rule_alone(asked, decision):
    answer = asked(QUESTION, [RULE], model := Reader(decision=decision))
    assert_quoted(answer, RULE)
    assert "not sure" in answer.notes[-1] and "answer" not in model.steps


@pytest.mark.parametrize("logprobs", [True, False])
@pytest.mark.parametrize("word", ["Yes", "No"])
def test_a_model_that_always_says_one_word_decides_nothing(asked, word, logprobs):
    model = Reader(decision=word, confirm=word, logprobs=logprobs)
    assert_quoted(asked(QUESTION, [RULE], model), RULE)


def test_depends_says_on_what(asked):
    model = Reader(decision="Depends", condition="It depends on your age [1]. Anything else?")
    answer = asked("Can I buy fireworks?", [RULE], model)
    assert (answer.decision, answer.depends_on) == ("depends", "It depends on your age.")
    assert (answer.answer, answer.confidence) == (f"It depends on your age. “{RULE}”", None)


def test_depends_with_a_condition_in_another_form_still_opens_with_the_decision(asked):
    answer = asked("Can I buy fireworks?", [RULE], Reader(decision="Depends", condition="Yes!"))
    assert (answer.decision, answer.depends_on) == ("depends", None)
    assert answer.answer == f"It depends. “{RULE}”"


@pytest.mark.parametrize(
    ("question", "rule", "decision"),
    [
        ("Do I have to dry my boots?", "Boots should be dried.", "no"),
        ("Is it forbidden to feed the goats?", "Visitors should not feed the goats.", "no"),
        ("Is drying boots optional?", "Boots should be dried.", "yes"),
        ("Is drying boots just a recommendation?", "Boots should be dried.", "yes"),
        ("Is not feeding goats just advice?", "Visitors should not feed goats.", "yes"),
        ("Is drying boots just a recommendation?", "Boots shall be dried.", "no"),
        ("Is not feeding goats just advice?", "Visitors shall not feed goats.", "no"),
    ],
)
def test_the_force_table_stops_a_leaning_model_and_backs_a_hesitant_one(
    asked, question, rule, decision
):
    word, other = ("Yes", "No") if decision == "yes" else ("No", "Yes")
    assert_quoted(asked(question, [rule], Reader(decision=other)), rule)
    answer = asked(question, [rule], Reader(decision={word: 0.45, "Depends": 0.5, other: 0.05}))
    assert answer.decision == decision and answer.answer.lower().startswith(decision)
    assert answer.answer.endswith(rule)


@pytest.mark.parametrize(
    ("question", "rule"),
    [
        ("Can I wear a cap as needed?", "Workers should wear a cap."),
        ("Is it true that I don't have to wear a cap?", "Workers should wear a cap."),
        ("Can I just request leave by email?", "Leave shall be requested by email."),
    ],
)
def test_a_misread_question_never_gets_the_tables_no(asked, question, rule):
    assert asked(question, [rule], Reader(decision="Yes")).decision != "no"


def test_a_sentence_with_two_forces_has_that_of_the_clause_asked_about(asked):
    answer = asked("Do I have to wear boots?", ["Workers should wear a cap and shall wear boots."])
    assert (answer.decision, answer.force) == ("yes", "obligation")


def test_force_does_not_settle_whether_a_duty_applies_to_the_asker(asked):
    question = "I am a guest. Do I have to sign the log?"
    answer = asked(question, ["Drivers shall sign the log."], model := Reader(decision="No"))
    assert "decision" in model.steps and answer.decision != "yes"


def test_force_does_not_settle_a_question_on_provisions_of_two_forces(asked):
    passages = ["Boots should be dried.", "In winter, boots shall be dried."]
    model = Reader(cites=("should", "winter"), decision="Yes")
    assert asked("Do I have to dry my boots in winter?", passages, model).decision == "yes"


def test_force_does_not_settle_a_question_that_a_binding_neighbour_matches_better(asked):
    advice = "Work should be planned for nights."
    passage = f"{advice} A lookout shall be posted on an open line."
    model = Reader(cites="planned", decision={"Yes": 0.55, "Depends": 0.4, "No": 0.05})
    assert_quoted(asked("Is posting a lookout just advice?", [passage], model), advice)


def test_an_open_question_gets_no_decision(asked):
    answer = asked("Who may not buy fireworks?", [RULE], model := Reader())
    assert (answer.answer, answer.decision, answer.confidence) == (RULE, None, None)
    assert "decision" not in model.steps


@pytest.mark.parametrize(("choice", "decision"), [("A", "yes"), ("B", None)])
def test_the_model_tells_whether_or_offers_a_choice(asked, choice, decision):
    rule = "Fees may be paid by card or cash."
    assert asked("Can I pay by card or cash?", [rule], Reader(choice=choice)).decision == decision


@pytest.mark.parametrize(
    ("question", "language", "expected"),
    [
        ("Can I park here?", "en", True),
        ("can i park here", "en", True),
        ("ok to park here?", "en", True),
        ("My van is small. When it rains, may I park inside?", "en", True),
        ("im new here do i need a badge", "en", True),
        ('My boss asked "who parked there?" Do I have to tell her?', "en", True),
        ("Where can I park?", "en", False),
        ("Can you tell me where to park?", "en", False),
        ("Can I park here? Who do I ask?", "en", False),
        ("Can I park here, and who do I ask?", "en", False),
        ("Is a badge mandatory or optional?", "en", False),
        ("Tell me about parking.", "en", False),
        ("Kan jeg parkere her?", "no", True),
        ("Hvor kan jeg parkere?", "no", False),
        ("Kan jeg parkere her, og hvem spør jeg?", "no", False),
        ("Darf ich hier parken?", "de", True),
        ("Wo darf ich parken?", "de", False),
        ("Darf ich hier parken, und wer entscheidet das?", "de", False),
    ],
)
def test_which_questions_want_a_yes_or_no(question, language, expected):
    assert asks_yes_or_no(question, cues_for(Lexicon.load(), language)) == expected


def test_a_language_without_words_for_yes_and_no_gets_no_decision(asked, tmp_path):
    (words := tmp_path / "dutch.yaml").write_text(
        "nl:\n  stemmer: dutch\n  word_order: verb_last\n  permission: [mogen]\n"
        "  words: {stop: de het hier in, modal: mogen, negation: niet}\n"
    )
    question, rule = "Mogen de honden hier in het meer?", "Honden mogen hier niet in het meer."
    answer = asked(question, [rule], Reader(decision="No"), lexicon=Lexicon.load(words))
    assert_quoted(answer, rule)


def test_the_models_own_claim_is_no_confidence(asked):
    answer = asked(QUESTION, [RULE])
    assert "Confidence: 90" in answer.response
    assert (answer.decision, answer.confidence) == ("yes", None)


@pytest.fixture
def fitted(server, monkeypatch):
    """The server's model has a calibration that halves the log-odds."""
    server.routes["/v1/models"] = models("maker/Fitted")
    fits = read_packaged(deciding.__file__, "confidence.yaml")
    monkeypatch.setitem(fits, "fitted", {"slope": 0.5, "intercept": 0})


@pytest.mark.usefixtures("fitted")
def test_a_calibrated_models_confidence_is_its_scaled_probability(asked):
    sure = asked(QUESTION, [RULE], Reader(decision={"Yes": 0.9, "No": 0.9 / 361}))
    assert (sure.decision, sure.confidence) == ("yes", 95)  # odds of 19 to 1
    assert_quoted(asked(QUESTION, [RULE], Reader(decision={"Yes": 0.75, "No": 0.25})), RULE)
    assert asked(QUESTION, [RULE], Reader(logprobs=False)).confidence is None


@pytest.mark.parametrize(("said", "decision"), [("Yes", "yes"), ("**yes**", "yes"), ("Hm", None)])
def test_a_server_without_logprobs_is_taken_at_its_word(asked, said, decision):
    answer = asked(QUESTION, [RULE], Reader(decision=said, logprobs=False))
    assert (answer.decision, answer.confidence, answer.status) == (decision, None, "ok")


@pytest.mark.parametrize("field", ["logprobs", "top_logprobs", "chat_template_kwargs"])
def test_a_field_that_the_server_refuses_is_left_out_from_then_on(asked, server, field):
    server.routes["/v1/models"], model = models("only", owner="vllm"), Reader()

    def chat(body):
        refusal = error(400, f"Unsupported parameter: '{field}'.", param=field)
        return refusal if field in body else model(body)

    assert asked(QUESTION, [RULE], chat).answer == f"Yes. {RULE}"
    assert sum(field in call.body for call in server.calls) == 1


def test_a_choice_is_one_token_with_thinking_off(asked, server):
    server.routes["/v1/models"] = models("only", owner="vllm")
    asked(QUESTION, [RULE])
    [body] = calls_of(server, "decision")
    assert (body["max_tokens"], body["logprobs"], body["top_logprobs"]) == (1, True, 20)
    assert body["chat_template_kwargs"] == {"enable_thinking": False, "thinking": False}


def thinker(model, tokens, apart):
    """A model that thinks for so many tokens first, in a field of its own or in its text."""

    def chat(body):
        _, whole, _ = model(body)
        text = whole["choices"][0]["message"]["content"]
        first = one_word("<think>", "top_logprobs" in body)[1]["choices"][0]["logprobs"]
        if body.get("max_tokens", tokens + 1) <= tokens:
            return completion(None if apart else "<think>", "length", logprobs=first)
        thought = "No, wait. See [9]."
        if apart:
            return completion(text, logprobs=first, reasoning=thought)
        return completion(f"<think>{thought}</think>\n{text}", logprobs=first)

    return chat


@pytest.mark.parametrize("apart", [True, False])
@pytest.mark.parametrize("tokens", [20, 2000])
def test_a_model_that_always_thinks_is_given_room(asked, server, tokens, apart):
    answer = asked(QUESTION, [RULE], thinker(Reader(), tokens, apart))
    assert (answer.decision, answer.answer) == ("yes", f"Yes. {RULE}")
    assert "wait" not in str([call.body for call in server.calls if step_of(call.body) != "notes"])


def test_a_thinking_model_that_max_tokens_cuts_off_gives_no_answer(asked):
    answer = asked(QUESTION, [RULE], thinker(Reader(), 2000, False), max_tokens=300)
    assert (answer.status, answer.answer) == ("cut_off", None)
