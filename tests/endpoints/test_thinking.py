"""Models that think, on servers that do or do not take the thinking out."""

import math

import pytest

from sqa_prompts import EndpointSpec, Request, ask, constraint_for, guard_rules, parse_response
from sqa_prompts.endpoints.endpoint import GUARD_MISSED
from tests.answers.conftest import PLUGIN
from tests.answers.reader import Reader, one_word
from tests.endpoints.scripted import CHAT, completion, models

METHOD = "M((Pssg),(R_Ans))"
QUESTION, RULE = "Do I have to wear gloves?", "Gloves shall be worn."
CHOICE = Request(CHAT, choices=("Yes", "No"))


def opens_thinking(server, owner="vllm"):
    """Give the server a chat template that ends with the opening mark."""
    prompt = 200, {"prompt": "assistant\n<think>\n"}, {}
    server.routes |= {
        "/v1/models": models("only", owner=owner),
        "/tokenize": (200, {"tokens": [1, 2]}, {}),
        "/detokenize": prompt,
        "/apply-template": prompt,
    }


def logprobs(*tokens):
    """Each token has a probability of 0.8, and a Yes or No has the other word beside it."""
    others = {"Yes": "No", "No": "Yes"}
    entries = []
    for token in tokens:
        own = {"token": token, "logprob": math.log(0.8)}
        other = {"token": others.get(token.strip(), "."), "logprob": math.log(0.2)}
        entries.append(own | {"top_logprobs": [own, other]})
    return {"content": entries}


THOUGHT_THEN_YES = logprobs("No", ", wait", "</think>", "\n\n", "Yes", "<|im_end|>")


@pytest.mark.parametrize(
    ("answer", "yes"),
    [
        (completion("No, wait</think>\n\nYes", logprobs=THOUGHT_THEN_YES), 0.8),
        (completion("Yes", logprobs=THOUGHT_THEN_YES, reasoning="No, wait"), 0.8),
        (completion("Yes", logprobs=logprobs("Yes"), reasoning_content="No, wait"), 0.8),
        (completion("Yes", logprobs=logprobs("No", " Yes", " hm"), reasoning="No Yes hm"), None),
        (completion(None, "length", logprobs=logprobs("No"), reasoning="No"), None),
        (completion("No", "length", logprobs=logprobs("No")), None),
    ],
)
def test_a_choice_is_read_after_the_thinking(server, connect, answer, yes):
    opens_thinking(server)
    server.in_turn(answer)
    reply = connect().complete(CHOICE)
    assert reply.thought and reply.status == ("ok" if "Yes" in reply.text else "cut_off")
    assert reply.probabilities == (yes and pytest.approx({"Yes": yes, "No": 1 - yes}))


def test_thinking_that_the_template_opened_and_the_model_never_closed(server, connect):
    opens_thinking(server)
    server.in_turn(completion("1. Answer: Maybe not."), completion("Yes.", reasoning=""))
    endpoint = connect()
    assert [endpoint.complete(Request(CHAT)).status for _ in range(2)] == ["failed", "ok"]
    assert server.calls[0].body["skip_special_tokens"] is False


def unmarked_thinker(model, tokens=200):
    """Its template opens the thinking, which starts with a No and names a wrong rule."""

    def chat(body):
        first = one_word("No", "top_logprobs" in body)[1]["choices"][0]["logprobs"]
        if body.get("max_tokens", tokens + 1) <= tokens:
            return completion("No" if first else "No rule fits, not [9].", "length", logprobs=first)
        text = model(body)[1]["choices"][0]["message"]["content"]
        return completion(f"No rule fits, not [9].</think>{text}", logprobs=first)

    return chat


@pytest.mark.parametrize("owner", ["vllm", "llamacpp", "sglang"])
def test_no_step_of_ask_reads_unmarked_thinking(server, owner):
    opens_thinking(server, owner)
    server.probed, server.chat = completion("."), unmarked_thinker(Reader())
    settings = {"endpoint": EndpointSpec(base_url=server.url), "meaning": False}
    answer = ask(QUESTION, [RULE], **settings)
    assert (answer.decision, answer.answer) == ("yes", f"Yes, it is required. {RULE}")
    assert "No rule fits" not in str([call.body for call in server.calls])
    answer = ask(QUESTION, [RULE], max_tokens=100, **settings)
    assert (answer.status, answer.answer) == ("cut_off", None)


def test_long_notes_of_a_model_that_does_not_think_are_used(server):
    def notes(body):
        cut = body.get("max_tokens", 1000) < 1000
        return completion("That is laid down in [1].", "length" if cut else "stop")

    server.probed, server.chat = completion("."), Reader(notes=notes)
    endpoint = EndpointSpec(base_url=server.url)
    assert ask(QUESTION, [RULE], endpoint=endpoint, meaning=False, max_tokens=50).decision == "yes"
    assert all(call.body["max_tokens"] <= 50 for call in server.calls[2:])


@pytest.mark.parametrize(
    "constrained",
    [
        completion("1. Answer: Gloves shall be worn, I guess."),  # it only looks guarded
        completion("1. Answer: They are optional.", reasoning="Hm."),
        completion("", reasoning_content="1. Answer: They are optional."),
    ],
)
def test_a_constraint_that_clashes_with_thinking_is_left_out(server, connect, constrained):
    opens_thinking(server)
    free = completion(f"Hm.</think>\n\n1. Answer: {RULE}")
    server.probed = PLUGIN
    server.chat = lambda body: constrained if "structured_outputs" in body else free
    guard = guard_rules(QUESTION, [RULE], method=METHOD)
    endpoint = connect()
    for _ in range(2):
        reply = endpoint.complete(Request(CHAT, guard=guard, constraint=constraint_for(METHOD)))
        assert parse_response(reply.text, METHOD).answer == RULE
        assert reply.notes == ("the model thinks before it answers, so the format is not enforced",)
        assert "structured_outputs" not in reply.sent
    assert len(server.calls) == 3


@pytest.mark.parametrize(
    ("text", "max_chars", "acted"),
    [
        (f"1. Answer: Yes, it is required. {RULE}", None, True),
        (f"<think>Hm.</think>\n\n1. Answer: Yes, it is required. {RULE}", None, True),
        ("1. Answer: Yes, i", 6, True),
        (f"1. Answer: {RULE}", None, False),
        (f"1. Answer: No. Yes, it is required. {RULE}", None, False),
        (f"<think>1. Answer: Yes, it is required. {RULE}</think>1. Answer: No.", None, False),
    ],
)
def test_a_guard_is_known_to_have_acted_by_its_opening(server, connect, text, max_chars, acted):
    server.probed, server.chat = PLUGIN, lambda body: completion(text)
    guard = guard_rules(QUESTION, [RULE], decision="yes", method=METHOD)
    constraint = max_chars and constraint_for(METHOD, max_chars=max_chars)
    reply = connect().complete(Request(CHAT, guard=guard, constraint=constraint))
    assert (GUARD_MISSED not in reply.notes) == acted
